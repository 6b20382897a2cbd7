// Images and samplers, drawn or given. Drawn ones keep to formats and settings that every Vulkan
// device has, and that suit any use which the shader's types allow.
#include "core/limits.h"
#include "core/resolve.h"
#include "corpus/inputs/drawing.h"

enum { LEAST_SIDE = 16, SMALL_SIDE = 8, LAYERS = 4, SAMPLES = 4, TEXEL_BUFFER_WIDTH = 1024 };

static const Type *image_type(const Variable *variable) {
    return variable->type->kind == TYPE_SAMPLED_IMAGE ? variable->type->element : variable->type;
}

static VkFormat drawn_format(const Type *type, const Hints *hints) {
    const Format *declared = format_from_spirv(type->image.format);
    if (declared)
        return declared->format;
    if (scalar_size(type->scalar) == 8)
        return scalar_is_signed(type->scalar) ? VK_FORMAT_R64_SINT : VK_FORMAT_R64_UINT;
    if (scalar_is_integer(type->scalar))
        return scalar_is_signed(type->scalar) ? VK_FORMAT_R32G32B32A32_SINT
                                              : VK_FORMAT_R32G32B32A32_UINT;
    if (hints->flags & USE_DEPTH)
        return VK_FORMAT_D32_SFLOAT;
    // Halves are the widest floats that every device filters.
    const bool filtered = !type->image.storage && type->image.dim != SpvDimBuffer;
    return filtered ? VK_FORMAT_R16G16B16A16_SFLOAT : VK_FORMAT_R32G32B32A32_SFLOAT;
}

static uint32_t covering(uint32_t lanes, uint32_t least) {
    while (least < lanes && least < 4096)
        least *= 2;
    return least;
}

static uint32_t full_levels(const Image *image) {
    return 32 - (uint32_t)__builtin_clz(image->width | image->height | image->depth);
}

static bool may_have_levels(const ImageType *type) {
    return !type->storage && !type->multisampled && type->dim != SpvDimBuffer &&
           type->dim != SpvDimSubpassData;
}

// Large enough for a texel a lane, and wider than high, so that swapped axes show.
static Image drawn_shape(const Drawing *drawing, const ImageType *type, const Dice *dice) {
    const uint32_t deep = drawing->step.extent[2] * drawing->entry->local_size[2];
    const bool is_vertex = drawing->entry->stage == STAGE_VERTEX;
    const uint32_t across = is_vertex ? 1 : dice->across;
    Image image = {
        .dim = type->dim, .height = 1, .depth = 1, .layers = 1, .levels = 1, .samples = 1};
    switch (type->dim) {
    case SpvDimBuffer: image.width = MAX(drawing->lanes, TEXEL_BUFFER_WIDTH); break;
    case SpvDim1D: image.width = covering(across, LEAST_SIDE); break;
    case SpvDimCube:
        image.width = image.height = covering(MAX(across, dice->down), SMALL_SIDE);
        image.layers = 6;
        break;
    case SpvDimSubpassData:
        image.width = dice->across;
        image.height = dice->down;
        break;
    case SpvDim3D:
        image.width = covering(across, LEAST_SIDE);
        image.height = covering(dice->down, SMALL_SIDE);
        image.depth = covering(deep, LAYERS);
        break;
    default:
        image.width = covering(across, 2 * LEAST_SIDE);
        image.height = covering(dice->down, LEAST_SIDE);
    }
    if (type->arrayed)
        image.layers *= covering(deep, LAYERS);
    if (type->multisampled)
        image.samples = SAMPLES;
    if (may_have_levels(type))
        image.levels = full_levels(&image);
    return image;
}

static void check_given_shape(Drawing *drawing, const Given *given, const Type *type,
                              const Image *image) {
    const Format *format = format_find(image->format);
    const Format *declared = format_from_spirv(type->image.format);
    const SpvDim dim = type->image.dim;
    if (format_is_integer(format) == scalar_is_float(type->scalar) ||
        (declared && declared != format))
        refuse_given(drawing, given, "the shader's image cannot be %s", format->name);
    const uint32_t faces = dim == SpvDimCube ? 6 : 1;
    const char *fault = image->height > 1 && (dim == SpvDim1D || dim == SpvDimBuffer) ? "a height"
                        : image->depth > 1 && dim != SpvDim3D                         ? "a depth"
                        : dim == SpvDimCube && image->width != image->height
                            ? "faces that are not square"
                        : image->layers % faces || (image->layers > faces && !type->image.arrayed)
                            ? "that many layers"
                        : image->levels > (may_have_levels(&type->image) ? full_levels(image) : 1)
                            ? "that many levels"
                        : (image->samples > 1) != type->image.multisampled || image->samples > 64 ||
                                (image->samples & (image->samples - 1))
                            ? "that many samples"
                            : nullptr;
    if (fault)
        refuse_given(drawing, given, "the shader's image cannot have %s", fault);
}

static void apply_given_shape(const Given *given, const Type *type, Image *image) {
    const Image *asked = &given->image;
    if (given->is_picture && !format_from_spirv(type->image.format) &&
        image->format != VK_FORMAT_D32_SFLOAT)
        image->format = scalar_is_float(type->scalar)    ? VK_FORMAT_R8G8B8A8_UNORM
                        : scalar_is_signed(type->scalar) ? VK_FORMAT_R16G16B16A16_SINT
                                                         : VK_FORMAT_R8G8B8A8_UINT;
    if (asked->format)
        image->format = asked->format;
    if (asked->width) {
        image->width = asked->width;
        image->height = MAX(asked->height, 1);
        image->depth = MAX(asked->depth, 1);
        image->layers = type->image.dim == SpvDimCube ? 6 : 1;
        image->levels = 1;
    }
    image->layers = asked->layers ? asked->layers : image->layers;
    image->levels = asked->levels ? asked->levels : image->levels;
    image->samples = asked->samples ? asked->samples : image->samples;
}

// `value` is what a shader would write: an integer, or the bits of an f32.
static void store_channel(const Format *format, uint8_t *texel, uint32_t channel, uint64_t value) {
    texel_store(format, texel, channel,
                format_is_integer(format) ? value
                                          : resolve_channel(format, channel, (uint32_t)value));
}

static Scalar channel_scalar(const Format *format) {
    if (!format_is_integer(format))
        return SCALAR_F32;
    return scalar_integer(MAX(format->bits[0], 32), format->numeric == NUMERIC_SINT);
}

// Texels are colours for the most part, and one NaN would spread to all that is filtered with it.
static void draw_texels(Dice *dice, const Format *format, const Hints *hints, uint8_t *memory,
                        uint64_t count) {
    const Scalar scalar = channel_scalar(format);
    const bool is_signed =
        format->numeric == NUMERIC_SNORM ||
        (format->numeric == NUMERIC_SFLOAT && !format->depth && dice->style == STYLE_EDGES);
    const uint32_t steps = dice->style == STYLE_SHORT || dice->tameness == TAME_FULLY ? 8 : 256;
    for (uint64_t i = 0; i < count; i++) {
        if (scalar != SCALAR_F32)
            dice_start_row(dice, (uint32_t)i);
        for (uint32_t channel = 0; channel < format->channel_count; channel++) {
            const double unit = (1.0 + random_below(&dice->random, steps)) / steps;
            store_channel(format, memory + i * format->size, channel,
                          scalar == SCALAR_F32
                              ? scalar_from_double(scalar, is_signed ? 2 * unit - 1 : unit)
                              : dice_scalar(dice, scalar, hints));
        }
    }
}

// Every layer and sample shows the picture, and each level a coarser copy.
static void spread_picture(const Given *given, const Image *image, uint8_t *texel) {
    const Format *format = format_find(image->format);
    const bool is_plain = format_is_integer(format);
    for (uint32_t level = 0; level < image->levels; level++) {
        const uint32_t width = image_level_extent(image->width, level);
        const uint32_t height = image_level_extent(image->height, level);
        const uint64_t count =
            (image_level_offset(image, level + 1) - image_level_offset(image, level)) /
            format->size;
        for (uint64_t i = 0; i < count; i++, texel += format->size) {
            const uint64_t pixel = i / image->samples;
            const uint64_t x = pixel % width << level, y = pixel / width % height << level;
            const uint8_t *source = given->memory.data + 4 * (y * image->width + x);
            for (uint32_t channel = 0; channel < format->channel_count; channel++) {
                if (is_plain || format->numeric == NUMERIC_SRGB)
                    texel_store(format, texel, channel, source[channel]);
                else
                    store_channel(format, texel, channel,
                                  scalar_from_double(SCALAR_F32, source[channel] / 255.0));
            }
        }
    }
}

static void apply_given_texels(Drawing *drawing, const Given *given, const Resource *resource) {
    const Format *format = format_find(resource->image.format);
    uint8_t *memory = (uint8_t *)resource->data.data;
    const size_t room = resource->data.size;
    if (given->is_picture) {
        spread_picture(given, &resource->image, memory);
        return;
    }
    if (given->memory.size > ((room + 3) & ~(size_t)3) ||
        given->numbers.count > room / format->size * format->channel_count)
        refuse_given(drawing, given, "more is given than its %zu texels of %s hold",
                     room / format->size, format->name);
    if (given->memory.size)
        memcpy(memory, given->memory.data, MIN(given->memory.size, room));
    for (uint32_t i = 0; i < given->numbers.count; i++)
        store_channel(format, memory + (size_t)(i / format->channel_count) * format->size,
                      i % format->channel_count,
                      drawing_given_bits(drawing, given, i, channel_scalar(format)));
}

uint32_t draw_image(Drawing *drawing, const Request *request) {
    const Type *type = image_type(request->variable);
    const Hints hints = hints_within(use_of_variable(&drawing->uses, request->variable));
    const Given *given = request->given;
    Dice dice = drawing_dice(drawing, request->name);
    Resource resource = {RESOURCE_IMAGE, request->name,
                         .image = drawn_shape(drawing, &type->image, &dice)};
    Image *image = &resource.image;
    image->format = drawn_format(type, &hints);
    if (given) {
        apply_given_shape(given, type, image);
        check_given_shape(drawing, given, type, image);
    }
    const double texels =
        (double)image->width * image->height * image->depth * image->layers * image->samples;
    const uint64_t size = texels > LIMIT_RESOURCE_BYTES ? (uint64_t)MIN(texels, 0x1p62)
                                                        : image_level_offset(image, image->levels);
    uint8_t *memory = drawing_memory(drawing, request->name, size);
    resource.data = (Bytes){memory, size};
    resource.given = given && (given->has_memory || given->has_numbers);
    if (resource.given) {
        apply_given_texels(drawing, given, &resource);
    } else {
        const Format *format = format_find(image->format);
        // In an image of one colour, no doubt about which texels are read reaches the result.
        const size_t drawn =
            dice.tameness == TAME_FULLY && !type->image.storage ? format->size : size;
        draw_texels(&dice, format, &hints, memory, drawn / format->size);
        for (size_t at = drawn; at < size; at += drawn)
            memcpy(memory + at, memory, drawn);
        drawing->drew = true;
    }
    return case_add_resource(drawing->arena, drawing->test_case, resource);
}

// A lone sampler may meet any image, and no device need filter integers or depths.
static bool may_filter(const Drawing *drawing, const Variable *sampler) {
    for (uint32_t i = 0; i < drawing->entry->variables.count; i++) {
        const Variable *variable = drawing->entry->variables.items[i];
        if (variable->kind != VARIABLE_HANDLE || variable->type->kind == TYPE_SAMPLER ||
            (sampler->type->kind != TYPE_SAMPLER && variable != sampler))
            continue;
        const Type *type = image_type(variable);
        const Hints hints = hints_within(use_of_variable(&drawing->uses, variable));
        if (!type->image.storage && type->image.dim != SpvDimBuffer &&
            drawn_format(type, &hints) != VK_FORMAT_R16G16B16A16_SFLOAT)
            return false;
    }
    return true;
}

// Filtering has only a few bits of precision, so most draws take single texels, which are exact.
// A level that is worked out is as rough, so half of the draws keep to one level.
uint32_t draw_sampler(Drawing *drawing, const Request *request) {
    Resource resource = {RESOURCE_SAMPLER, request->name, .sampler = default_sampler};
    Sampler *sampler = &resource.sampler;
    Dice dice = drawing_dice(drawing, request->name);
    Random *random = &dice.random;
    resource.given = request->given && request->given->has_sampler;
    drawing->drew |= !resource.given;
    if (resource.given) {
        *sampler = request->given->sampler;
    } else if (dice.attempt > 0) {
        if (dice.style == STYLE_EDGES && dice.tameness != TAME_FULLY &&
            may_filter(drawing, request->variable)) {
            sampler->mag_filter = sampler->min_filter = VK_FILTER_LINEAR;
            sampler->mipmap_mode = random_below(random, 2);
        }
        for (uint32_t axis = 0; axis < 3; axis++)
            sampler->address[axis] =
                random_below(random, VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE + 1);
        sampler->compare =
            random_chance(random, 1, 2) ? VK_COMPARE_OP_LESS_OR_EQUAL : VK_COMPARE_OP_GREATER;
        if (dice.style == STYLE_SHORT)
            sampler->min_lod = sampler->max_lod = (float)random_below(random, 3);
    } else {
        sampler->max_lod = 0;
    }
    return case_add_resource(drawing->arena, drawing->test_case, resource);
}
