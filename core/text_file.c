// Turns a user's bytes into the one form of text that the readers know.
#include "core/text_file.h"

#include <iconv.h>

static bool has_mark(Bytes bytes, const char *mark) {
    return bytes.size >= strlen(mark) && memcmp(bytes.data, mark, strlen(mark)) == 0;
}

static bool from_utf16(Arena *arena, Bytes *bytes) {
    char *in = (char *)bytes->data;
    size_t in_left = bytes->size, out_left = 2 * bytes->size;
    char *const converted = arena_alloc(arena, out_left);
    char *out = converted;
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if ((intptr_t)converter == -1)
        return false;
    const bool whole = iconv(converter, &in, &in_left, &out, &out_left) != (size_t)-1;
    iconv_close(converter);
    *bytes = (Bytes){(const uint8_t *)converted, (size_t)(out - converted)};
    return whole;
}

bool text_decode(Arena *arena, Bytes bytes, char **text, Error *error) {
    if (has_mark(bytes, "\xef\xbb\xbf"))
        bytes = (Bytes){bytes.data + 3, bytes.size - 3};
    else if ((has_mark(bytes, "\xff\xfe") || has_mark(bytes, "\xfe\xff")) &&
             !from_utf16(arena, &bytes))
        return fail(error, ERROR_INPUT, "it starts as UTF-16 text, but does not go on as that");

    char *out = *text = arena_alloc(arena, bytes.size + 1);
    for (size_t i = 0; i < bytes.size; i++) {
        if (bytes.data[i] == '\0')
            return fail(error, ERROR_INPUT, "it is not UTF-8 text: byte %zu is zero", i);
        if (bytes.data[i] != '\r')
            *out++ = (char)bytes.data[i];
        else if (i + 1 == bytes.size || bytes.data[i + 1] != '\n')
            *out++ = '\n';
    }
    return true;
}

Strings text_lines(Arena *arena, char *text) {
    Strings lines = {};
    while (text && *text) {
        const char *line = strsep(&text, "\n");
        LIST_PUSH(arena, &lines, line);
    }
    return lines;
}

const char *path_beside(Arena *arena, const char *file, const char *mentioned) {
    const char *slash = file && mentioned[0] != '/' ? strrchr(file, '/') : nullptr;
    return slash ? arena_printf(arena, "%.*s/%s", (int)(slash - file), file, mentioned) : mentioned;
}
