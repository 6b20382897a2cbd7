// What the image instructions share. They work a lane at a time, on ranges of coordinates: the
// result is the least set that holds the texel or the filtered value for every choice that Vulkan
// leaves open. Section names in these files are those of its "Sampling" and "Images" chapters.
#pragma once

#include "backends/reference/machine/machine.h"

// Arithmetic outside shaders is good "to about 1 part in 10^5" ("Floating-Point Computation").
static constexpr double FIXED_FUNCTION_ERROR = 1e-5;

// Floats are reals, and integers the bits of 64.
typedef struct {
    Value channels[4];
} Texel;

// One lane's image, and its sampler if it has one.
typedef struct {
    Wave *wave;
    uint64_t lane;
    uint32_t resource;
    const Image *image;
    const Format *format;
    const Sampler *sampler;
    Cause here;
} Access;

// The operands of an image instruction, by their index in it; 0 for one that it does not have.
typedef struct {
    uint32_t reference, component, texel;
    uint32_t bias, lod, gradients, offset, offsets, sample, least_lod;
    uint32_t axes; // of a position in one layer; 3 for a cube
    bool is_arrayed, is_projective;
} ImageOperands;

typedef struct {
    int64_t position[3], layer, sample, level;
} TexelPlace;

// --- operands.c

ImageOperands image_operands(const Wave *wave);
// Faults and gives false if the lane's handle names no image. `doubt` gets the cause, if the handle
// is not exact.
bool image_access(Wave *wave, uint64_t lane, Access *access, Cause *doubt);

// A float operand as the instruction may see it. What it does not have is null.
typedef struct {
    Column *leaves[4];
} Reals;

Reals image_reals(Wave *wave, const Action *action, uint32_t operand);

// Its ends as signed numbers; those of a value with no bounds are the widest.
typedef struct {
    int64_t nominal, low, high;
    Cause cause;
} Whole;

Whole image_integer(const Wave *wave, uint32_t operand, uint32_t leaf, uint64_t lane);
// Starts the result's columns, fills one lane of them, and rounds them.
void image_begin_result(Wave *wave);
void image_set_result(Wave *wave, uint64_t lane, const Texel *texel);
void image_end_result(Wave *wave, const Action *action);

// --- texels.c

// False if it is out of bounds.
bool texel_offset(const Access *access, const TexelPlace *place, uint32_t *offset);
Texel texel_read(const Access *access, uint32_t offset);
// "Component Substitution": the channels that a format lacks.
Texel texel_completed(const Format *format, Texel texel);
Texel texel_unknown(Cause cause);
// Widens `into` to hold `other` too.
void texel_include(const Access *access, Texel *into, const Texel *other, Reason reason);
void texel_worsen(Texel *texel, Cause cause);

// A texel is stored as one word for each channel, or as one in all if it is packed.
typedef struct {
    uint32_t offset;
    Scalar scalar;
    Value word;
} TexelWord;

uint32_t texel_encode(const Format *format, const Texel *texel, Cause here, TexelWord words[4]);

// --- direct.c

Handler image_fetch, image_write, image_texel_pointer;

// --- levels.c

typedef struct {
    double nominal, low, high;
} Interval;

// A lane's coordinates, after projection.
typedef struct {
    Interval axes[3], layer, reference;
    Cause cause; // the worst of them
} Coordinates;

// All that a sampling instruction's lanes need of its operands.
typedef struct {
    Wave *wave;
    ImageOperands operands;
    Coordinates coordinates[WAVE_LANES];
    Reals bias, lod, least_lod, gradients[2];
} Sampling;

void sampling_begin(Sampling *sampling, Wave *wave, const Action *action);
// λ', before it is clamped. It is of any size where derivatives are undefined.
Interval level_of_detail(const Sampling *sampling, const Access *access);
Interval level_clamped(const Sampling *sampling, const Access *access, Interval lod);

// --- cubes.c

// A point or a box on one face of a cube.
typedef struct {
    uint32_t face;
    Interval s, t;
} FacePlace;

// The faces that the direction may pick, the nominal one first. Returns how many.
uint32_t cube_faces(const Interval direction[3], FacePlace faces[6]);
// Moves a texel that is just beyond one edge of its face to the neighbouring face.
void cube_neighbour_texel(TexelPlace *place, int64_t side);
// The changes of s and t on a face, given the changes of the direction.
void cube_gradients(uint32_t face, const Interval direction[3], const Interval change[3],
                    Interval result[2]);

// --- sampling.c

Handler image_sample; // also gathers, and queries the level of detail

// --- Intervals

INLINE Interval interval_at(double point) {
    return (Interval){point, point, point};
}

INLINE Interval interval_hull(Interval a, Interval b) {
    return (Interval){a.nominal, fmin(a.low, b.low), fmax(a.high, b.high)};
}

INLINE Interval interval_scaled(Interval a, double factor) {
    return (Interval){a.nominal * factor, fmin(a.low * factor, a.high * factor),
                      fmax(a.low * factor, a.high * factor)};
}

INLINE Interval interval_sum(Interval a, Interval b) {
    return (Interval){a.nominal + b.nominal, a.low + b.low, a.high + b.high};
}

INLINE Interval interval_difference(Interval a, Interval b) {
    return interval_sum(a, interval_scaled(b, -1));
}

INLINE Interval interval_product(Interval a, Interval b) {
    Interval product = interval_hull(interval_scaled(a, b.low), interval_scaled(a, b.high));
    product.nominal = a.nominal * b.nominal;
    return product;
}

INLINE Interval interval_widened(Interval a, double margin) {
    return (Interval){a.nominal, a.low - margin, a.high + margin};
}

INLINE Interval interval_size(Interval a) {
    return (Interval){fabs(a.nominal), fmax(fmax(a.low, -a.high), 0), fmax(-a.low, a.high)};
}

// With the error that Vulkan allows a division, and a multiplication by a reciprocal.
INLINE Interval interval_quotient(Interval a, Interval b) {
    if (b.low <= 0 && b.high >= 0)
        return (Interval){a.nominal / b.nominal, -INFINITY, INFINITY};
    Interval quotient = interval_product(a, (Interval){0, 1 / b.high, 1 / b.low});
    quotient.nominal = a.nominal / b.nominal;
    return interval_widened(quotient, interval_size(quotient).high * 0x1p-21);
}

INLINE Interval interval_clamped(Interval a, double low, double high) {
    return (Interval){fmin(fmax(a.nominal, low), high), fmin(fmax(a.low, low), high),
                      fmin(fmax(a.high, low), high)};
}
