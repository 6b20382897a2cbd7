// The inputs of a sweep. Implementations go wrong at the ends of a type, at the poles and zeros of
// a function and where they switch formula, so half of all samples lie close to such a place.
#include "core/random.h"
#include "harness/sweep/sweep.h"

#include <math.h>

static uint64_t landmark(Random *random, Scalar scalar) {
    // Then where exp and exp2 leave f32 and f64, and where tanh saturates.
    static const double values[] = {0,      0.25,     0.5,      1,         1.5,      2,     M_PI_4,
                                    M_PI_2, M_PI,     M_E,      M_SQRT1_2, 0x1p-14,  65504, 0x1p23,
                                    0x1p24, 0x1p31,   0x1p52,   88.72284,  87.33655, 126,   128,
                                    9.01,   709.7827, INFINITY, NAN};
    const uint32_t fraction_bits = scalar == SCALAR_F64 ? 52 : scalar == SCALAR_F32 ? 23 : 10;
    const uint64_t exponents = scalar_mask(scalar) >> 1 >> fraction_bits;
    switch (random_below(random, 8)) {
    case 0: return (uint64_t)random_below(random, 3) << fraction_bits; // around the denormals
    case 1: return (random_next(random) & exponents) << fraction_bits; // a power of two
    case 2: return scalar_from_double(scalar, 0.5 * random_below(random, 512));
    default: return scalar_from_double(scalar, values[random_below(random, COUNT_OF(values))]);
    }
}

// At the value, or a number of steps from it that is equally likely to have any length.
static uint64_t near(Random *random, Scalar scalar, uint64_t bits) {
    const uint32_t length = random_below(random, scalar_width(scalar) * 5 / 8);
    const uint64_t steps = random_next(random) & ((UINT64_C(1) << length) - 1);
    const uint64_t magnitude = scalar_mask(scalar) >> 1;
    const bool down = random_chance(random, 1, 2) && steps <= (bits & magnitude);
    return (down ? bits - steps : bits + steps) & scalar_mask(scalar);
}

static uint64_t sample_float(Random *random, Scalar scalar) {
    const uint64_t sign = (random_next(random) & 1) << (scalar_width(scalar) - 1);
    switch (random_below(random, 8)) {
    case 0: return random_next(random) & scalar_mask(scalar);
    case 1: return sign | scalar_from_double(scalar, random_unit(random));
    case 2: return sign | scalar_from_double(scalar, 4 * random_unit(random));
    case 3: return sign | scalar_from_double(scalar, exp2(40 * random_unit(random) - 24));
    default: return sign ^ near(random, scalar, landmark(random, scalar));
    }
}

// Each half takes every value in 65,536 samples, in an order of its own for each position.
static uint64_t sample_half(uint64_t index, uint32_t position, uint64_t seed) {
    Random random = random_seeded(seed ^ (index >> 16), position);
    const uint64_t key = random_next(&random);
    uint32_t bits = (uint32_t)(index * (key | 1) + (key >> 32)) & 0xffff;
    bits = ((bits ^ bits >> 7) * 0x2c1bU) & 0xffff;
    return bits ^ bits >> 9;
}

// Most samples of a built-in with many scalars would hold a NaN or overflow, and check nothing.
static bool is_tame(Random *random, const Builtin *builtin) {
    return shape_scalars(builtin->operands[0]) > 1 && random_chance(random, 1, 2);
}

void builtin_inputs(const Builtin *builtin, uint64_t seed, uint64_t index, bool exhaustive,
                    uint64_t *values) {
    Random random = random_seeded(seed, index);
    const bool tame = is_tame(&random, builtin);
    uint32_t position = 0;
    for (uint32_t operand = 0; operand < builtin->operand_count; operand++) {
        const Scalar scalar = builtin->operands[operand].scalar;
        for (uint32_t i = 0; i < shape_scalars(builtin->operands[operand]); i++, position++) {
            uint64_t bits;
            if (exhaustive) {
                bits = index;
                index >>= scalar_width(scalar);
            } else if (scalar == SCALAR_U32) {
                bits = sample_half(index, 0, seed) | sample_half(index, 1, seed) << 16;
            } else if (scalar == SCALAR_I32) {
                const uint32_t reach = builtin->type == SCALAR_F16 ? 40 : 300;
                bits = random_below(&random, 2 * reach) - reach;
            } else if (scalar == SCALAR_F16 &&
                       (position == 0 || builtin_input_bits(builtin) < 64)) {
                bits = sample_half(index, position, seed);
            } else if (tame) {
                bits = scalar_from_double(scalar, 4 * random_unit(&random) - 2);
            } else if (position > 0 && random_chance(&random, 1, 8)) {
                bits = near(&random, scalar, values[position - 1]);
            } else {
                bits = sample_float(&random, scalar);
            }
            values[position] = bits & scalar_mask(scalar);
        }
    }
}
