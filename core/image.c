// The texel formats: every one that SPIR-V can name, and those that scripts and files use.
#include "core/image.h"

#include <math.h>

// Channels of one width, in the order R, G, B, A.
#define PLAIN(name, spirv, numeric, channels, width)                                               \
    {                                                                                              \
        #name, VK_FORMAT_##name, SpvImageFormat##spirv, NUMERIC_##numeric, false,                  \
            (channels) * (width) / 8, channels, {0, width, 2 * (width), 3 * (width)}, {            \
            width, width, width, width                                                             \
        }                                                                                          \
    }
#define FOUR(a, b, c, d) {a, b, c, d}
#define PACKED(name, spirv, numeric, size, channels, shifts, widths)                               \
    {#name, VK_FORMAT_##name, SpvImageFormat##spirv, NUMERIC_##numeric, false,                     \
     size,  channels,         FOUR shifts,           FOUR widths}
#define DEPTH(name, numeric, width)                                                                \
    {                                                                                              \
        #name, VK_FORMAT_##name, SpvImageFormatUnknown, NUMERIC_##numeric, true, (width) / 8, 1,   \
            {}, {                                                                                  \
            width                                                                                  \
        }                                                                                          \
    }

static const Format formats[] = {
    PLAIN(R32G32B32A32_SFLOAT, Rgba32f, SFLOAT, 4, 32),
    PLAIN(R32G32B32_SFLOAT, Unknown, SFLOAT, 3, 32),
    PLAIN(R32G32_SFLOAT, Rg32f, SFLOAT, 2, 32),
    PLAIN(R32_SFLOAT, R32f, SFLOAT, 1, 32),
    PLAIN(R32G32B32A32_UINT, Rgba32ui, UINT, 4, 32),
    PLAIN(R32G32B32_UINT, Unknown, UINT, 3, 32),
    PLAIN(R32G32_UINT, Rg32ui, UINT, 2, 32),
    PLAIN(R32_UINT, R32ui, UINT, 1, 32),
    PLAIN(R32G32B32A32_SINT, Rgba32i, SINT, 4, 32),
    PLAIN(R32G32B32_SINT, Unknown, SINT, 3, 32),
    PLAIN(R32G32_SINT, Rg32i, SINT, 2, 32),
    PLAIN(R32_SINT, R32i, SINT, 1, 32),
    PLAIN(R16G16B16A16_SFLOAT, Rgba16f, SFLOAT, 4, 16),
    PLAIN(R16G16_SFLOAT, Rg16f, SFLOAT, 2, 16),
    PLAIN(R16_SFLOAT, R16f, SFLOAT, 1, 16),
    PLAIN(R16G16B16A16_UINT, Rgba16ui, UINT, 4, 16),
    PLAIN(R16G16_UINT, Rg16ui, UINT, 2, 16),
    PLAIN(R16_UINT, R16ui, UINT, 1, 16),
    PLAIN(R16G16B16A16_SINT, Rgba16i, SINT, 4, 16),
    PLAIN(R16G16_SINT, Rg16i, SINT, 2, 16),
    PLAIN(R16_SINT, R16i, SINT, 1, 16),
    PLAIN(R16G16B16A16_UNORM, Rgba16, UNORM, 4, 16),
    PLAIN(R16G16_UNORM, Rg16, UNORM, 2, 16),
    PLAIN(R16_UNORM, R16, UNORM, 1, 16),
    PLAIN(R16G16B16A16_SNORM, Rgba16Snorm, SNORM, 4, 16),
    PLAIN(R16G16_SNORM, Rg16Snorm, SNORM, 2, 16),
    PLAIN(R16_SNORM, R16Snorm, SNORM, 1, 16),
    PLAIN(R8G8B8A8_UNORM, Rgba8, UNORM, 4, 8),
    PLAIN(R8G8_UNORM, Rg8, UNORM, 2, 8),
    PLAIN(R8_UNORM, R8, UNORM, 1, 8),
    PLAIN(R8G8B8A8_SNORM, Rgba8Snorm, SNORM, 4, 8),
    PLAIN(R8G8_SNORM, Rg8Snorm, SNORM, 2, 8),
    PLAIN(R8_SNORM, R8Snorm, SNORM, 1, 8),
    PLAIN(R8G8B8A8_UINT, Rgba8ui, UINT, 4, 8),
    PLAIN(R8G8_UINT, Rg8ui, UINT, 2, 8),
    PLAIN(R8_UINT, R8ui, UINT, 1, 8),
    PLAIN(R8G8B8A8_SINT, Rgba8i, SINT, 4, 8),
    PLAIN(R8G8_SINT, Rg8i, SINT, 2, 8),
    PLAIN(R8_SINT, R8i, SINT, 1, 8),
    PLAIN(R8G8B8A8_SRGB, Unknown, SRGB, 4, 8),
    PLAIN(R8G8_SRGB, Unknown, SRGB, 2, 8),
    PLAIN(R8_SRGB, Unknown, SRGB, 1, 8),
    PLAIN(R8G8B8_UNORM, Unknown, UNORM, 3, 8),
    PLAIN(R8G8B8_SNORM, Unknown, SNORM, 3, 8),
    PLAIN(R8G8B8_SRGB, Unknown, SRGB, 3, 8),
    PLAIN(R16G16B16_SNORM, Unknown, SNORM, 3, 16),
    PLAIN(R64_UINT, R64ui, UINT, 1, 64),
    PLAIN(R64_SINT, R64i, SINT, 1, 64),
    PACKED(B8G8R8A8_UNORM, Unknown, UNORM, 4, 4, (16, 8, 0, 24), (8, 8, 8, 8)),
    PACKED(B8G8R8A8_SRGB, Unknown, SRGB, 4, 4, (16, 8, 0, 24), (8, 8, 8, 8)),
    PACKED(A8B8G8R8_UNORM_PACK32, Unknown, UNORM, 4, 4, (0, 8, 16, 24), (8, 8, 8, 8)),
    PACKED(A8B8G8R8_SNORM_PACK32, Unknown, SNORM, 4, 4, (0, 8, 16, 24), (8, 8, 8, 8)),
    PACKED(A8B8G8R8_UINT_PACK32, Unknown, UINT, 4, 4, (0, 8, 16, 24), (8, 8, 8, 8)),
    PACKED(A8B8G8R8_SINT_PACK32, Unknown, SINT, 4, 4, (0, 8, 16, 24), (8, 8, 8, 8)),
    PACKED(B8G8R8A8_SNORM, Unknown, SNORM, 4, 4, (16, 8, 0, 24), (8, 8, 8, 8)),
    PACKED(A2B10G10R10_SNORM_PACK32, Unknown, SNORM, 4, 4, (0, 10, 20, 30), (10, 10, 10, 2)),
    PACKED(A2B10G10R10_UNORM_PACK32, Rgb10A2, UNORM, 4, 4, (0, 10, 20, 30), (10, 10, 10, 2)),
    PACKED(A2B10G10R10_UINT_PACK32, Rgb10a2ui, UINT, 4, 4, (0, 10, 20, 30), (10, 10, 10, 2)),
    PACKED(B10G11R11_UFLOAT_PACK32, R11fG11fB10f, UFLOAT, 4, 3, (0, 11, 22, 0), (11, 11, 10, 0)),
    DEPTH(D16_UNORM, UNORM, 16),
    DEPTH(D32_SFLOAT, SFLOAT, 32),
};

const Format *format_find(VkFormat format) {
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (formats[i].format == format)
            return &formats[i];
    return nullptr;
}

const Format *format_named(const char *name) {
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (strcasecmp(formats[i].name, name) == 0)
            return &formats[i];
    return nullptr;
}

const Format *format_from_spirv(SpvImageFormat format) {
    for (size_t i = 0; i < COUNT_OF(formats) && format != SpvImageFormatUnknown; i++)
        if (formats[i].spirv == format)
            return &formats[i];
    return nullptr;
}

// A channel lies within the 8 bytes from its first one.
static size_t channel_bytes(const Format *format, uint32_t channel) {
    return (format->shift[channel] % 8U + format->bits[channel] + 7) / 8;
}

uint64_t texel_load(const Format *format, const uint8_t *texel, uint32_t channel) {
    uint64_t field = 0;
    memcpy(&field, texel + format->shift[channel] / 8, channel_bytes(format, channel));
    return field >> format->shift[channel] % 8 & UINT64_MAX >> (64 - format->bits[channel]);
}

void texel_store(const Format *format, uint8_t *texel, uint32_t channel, uint64_t bits) {
    const uint32_t shift = format->shift[channel] % 8;
    const uint64_t mask = UINT64_MAX >> (64 - format->bits[channel]) << shift;
    uint64_t field = 0;
    texel += format->shift[channel] / 8;
    memcpy(&field, texel, channel_bytes(format, channel));
    field = (field & ~mask) | (bits << shift & mask);
    memcpy(texel, &field, channel_bytes(format, channel));
}

double texel_value(const Format *format, const uint8_t *texel, uint32_t channel) {
    const uint32_t width = format->bits[channel];
    const uint64_t bits = texel_load(format, texel, channel), most = UINT64_MAX >> (64 - width);
    const double with_sign = (double)((int64_t)(bits << (64 - width)) >> (64 - width));
    const double unit = (double)bits / (double)most;
    switch (format->numeric) {
    case NUMERIC_UINT: return (double)bits;
    case NUMERIC_SINT: return with_sign;
    case NUMERIC_UNORM: return unit;
    case NUMERIC_SNORM: return fmax(with_sign / (double)(most >> 1), -1);
    case NUMERIC_SFLOAT: return scalar_to_double(scalar_float(width), bits);
    case NUMERIC_UFLOAT: return scalar_to_double(SCALAR_F16, bits << (15 - width));
    default:
        return channel == 3      ? unit
               : unit <= 0.04045 ? unit / 12.92
                                 : pow((unit + 0.055) / 1.055, 2.4);
    }
}

double linear_to_srgb(double linear) {
    return linear <= 0.0031308 ? 12.92 * linear : 1.055 * pow(linear, 1 / 2.4) - 0.055;
}

uint64_t image_level_offset(const Image *image, uint32_t level) {
    const uint64_t texel_bytes = (uint64_t)format_find(image->format)->size * image->samples;
    uint64_t offset = 0;
    for (uint32_t i = 0; i < level; i++)
        offset += texel_bytes * image->layers * image_level_extent(image->width, i) *
                  image_level_extent(image->height, i) * image_level_extent(image->depth, i);
    return offset;
}
