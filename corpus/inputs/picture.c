// Any kind of PNG file becomes four bytes a texel.
#include "corpus/inputs/picture.h"

#include "core/limits.h"

#include <png.h>

bool is_picture(Bytes file) {
    return file.size >= 8 && png_sig_cmp(file.data, 0, 8) == 0;
}

bool picture_decode(Arena *arena, Bytes *bytes, uint32_t *width, uint32_t *height, Error *error) {
    png_image picture = {.version = PNG_IMAGE_VERSION};
    if (!png_image_begin_read_from_memory(&picture, bytes->data, bytes->size))
        return fail(error, ERROR_INPUT, "the PNG file is damaged: %s", picture.message);
    picture.format = PNG_FORMAT_RGBA;
    picture.flags |= PNG_IMAGE_FLAG_16BIT_sRGB; // take the numbers as they are
    const uint64_t size = (uint64_t)picture.width * picture.height * 4;
    if (size > LIMIT_RESOURCE_BYTES) {
        png_image_free(&picture);
        return fail(error, ERROR_INPUT, "the picture is past the limit of %d bytes",
                    LIMIT_RESOURCE_BYTES);
    }
    uint8_t *texels = arena_alloc(arena, size);
    if (!png_image_finish_read(&picture, nullptr, texels, 0, nullptr))
        return fail(error, ERROR_INPUT, "the PNG file is damaged: %s", picture.message);
    *bytes = (Bytes){texels, size};
    *width = picture.width;
    *height = picture.height;
    return true;
}
