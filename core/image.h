// Images and samplers as data, and the table of texel formats. Numbers are Vulkan's own.
#pragma once

#include "core/type.h"

#include <vulkan/vulkan_core.h>

typedef enum {
    NUMERIC_UNORM,
    NUMERIC_SNORM,
    NUMERIC_UINT,
    NUMERIC_SINT,
    NUMERIC_SFLOAT,
    NUMERIC_UFLOAT,
    NUMERIC_SRGB,
} Numeric;

typedef struct {
    const char *name; // "R8G8B8A8_UNORM"
    VkFormat format;
    SpvImageFormat spirv; // or SpvImageFormatUnknown
    Numeric numeric;
    bool depth;
    uint8_t size; // bytes a texel
    uint8_t channel_count;
    uint8_t shift[4], bits[4]; // of the first `channel_count` of R, G, B and A; little-endian
} Format;

const Format *format_find(VkFormat format); // each gives null for one that is not in the table
const Format *format_named(const char *name);
const Format *format_from_spirv(SpvImageFormat format);

static inline bool format_is_integer(const Format *format) {
    return format->numeric == NUMERIC_UINT || format->numeric == NUMERIC_SINT;
}

// The bits of one channel of a texel, with no conversion.
uint64_t texel_load(const Format *format, const uint8_t *texel, uint32_t channel);
void texel_store(const Format *format, uint8_t *texel, uint32_t channel, uint64_t bits);
// The number that a channel stands for.
double texel_value(const Format *format, const uint8_t *texel, uint32_t channel);
double linear_to_srgb(double linear);

// Texels are tightly packed: level by level, then layer, z, y, x and sample. A cube has six layers
// a face set. A texel buffer has SpvDimBuffer and a width. Every count is at least 1.
typedef struct {
    VkFormat format;
    SpvDim dim;
    uint32_t width, height, depth, layers, levels, samples;
} Image;

static inline uint32_t image_level_extent(uint32_t extent, uint32_t level) {
    return level < 32 && extent >> level ? extent >> level : 1;
}

// Where a level starts; with `level` equal to image->levels, the size of the whole.
uint64_t image_level_offset(const Image *image, uint32_t level);

typedef struct {
    VkFilter mag_filter, min_filter;
    VkSamplerMipmapMode mipmap_mode;
    VkSamplerAddressMode address[3];
    VkBorderColor border;
    VkCompareOp compare; // used by the depth-compare instructions alone
    float min_lod, max_lod;
    bool unnormalised;
} Sampler;
