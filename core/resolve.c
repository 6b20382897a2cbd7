#include "core/resolve.h"

#include <math.h>

uint64_t resolve_channel(const Format *format, uint32_t channel, uint32_t output) {
    const uint32_t bits = format->bits[channel];
    const uint64_t mask = UINT64_MAX >> (64 - bits);
    const double value = scalar_to_double(SCALAR_F32, output);
    const double unit = fmin(fmax(value, 0), 1);
    switch (format->numeric) {
    case NUMERIC_SRGB:
        return (uint64_t)lrint((channel < 3 ? linear_to_srgb(unit) : unit) * (double)mask);
    case NUMERIC_UNORM: return (uint64_t)lrint(unit * (double)mask);
    case NUMERIC_SNORM:
        return (uint64_t)lrint(fmin(fmax(value, -1), 1) * (double)(mask >> 1)) & mask;
    case NUMERIC_SFLOAT: return bits == 32 ? output : scalar_from_double(scalar_float(bits), value);
    case NUMERIC_UFLOAT:
        return scalar_from_double(SCALAR_F16, fmax(value, 0)) >> (15 - bits) & mask;
    case NUMERIC_UINT: return MIN(output, mask);
    default:
        return (uint64_t)MIN(MAX((int32_t)output, -(int64_t)(mask >> 1) - 1),
                             (int64_t)(mask >> 1)) &
               mask;
    }
}

static void write_texel(const Format *format, const uint8_t *outputs, uint8_t *texel) {
    memset(texel, 0, format->size);
    for (uint32_t channel = 0; channel < format->channel_count; channel++) {
        const uint32_t output = (uint32_t)scalar_load(SCALAR_U32, outputs + 4 * channel);
        texel_store(format, texel, channel, resolve_channel(format, channel, output));
    }
}

void memory_resolve(const Case *test_case, const Step *step, Memory *memory) {
    const Resource *const records = &test_case->resources.items[step->source];
    const Image *const image = &test_case->resources.items[step->target].image;
    const Format *const format = format_find(image->format);
    const Step draw = {.extent = {(image->width + 1) & ~1U}};
    const uint64_t location = RECORD_LOCATIONS + (uint64_t)step->location * RECORD_LOCATION_BYTES;
    if (location + RECORD_LOCATION_BYTES > records->lane_stride)
        return;
    for (uint32_t y = 0; y < image->height; y++)
        for (uint32_t x = 0; x < image->width; x++) {
            const uint64_t at = (uint64_t)step_pixel_lane(&draw, x, y) * records->lane_stride;
            if (at + records->lane_stride > records->data.size)
                return;
            const uint8_t *const record = memory[step->source].data + at;
            if (scalar_load(SCALAR_U32, record + RECORD_COVERED))
                write_texel(format, record + location,
                            memory[step->target].data +
                                ((size_t)y * image->width + x) * format->size);
        }
}
