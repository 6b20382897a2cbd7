#include "core/scalar.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

Scalar scalar_integer(uint32_t width, bool is_signed) {
    return (Scalar)(SCALAR_I8 + 2 * __builtin_ctz(width / 8) + !is_signed);
}

Scalar scalar_float(uint32_t width) {
    return (Scalar)(SCALAR_F16 + __builtin_ctz(width / 16));
}

const char *scalar_name(Scalar scalar) {
    static const char *const names[SCALAR_COUNT] = {"bool", "i8",  "u8",  "i16", "u16", "i32",
                                                    "u32",  "i64", "u64", "f16", "f32", "f64"};
    return names[scalar];
}

// By hand, because clang before 15 has no _Float16 on x86-64.
static double half_to_double(uint64_t bits) {
    const uint32_t exponent = (bits >> 10) & 31;
    const uint32_t fraction = bits & 1023;
    double magnitude = fraction * 0x1p-24;
    if (exponent == 31)
        magnitude = fraction ? NAN : INFINITY;
    else if (exponent > 0)
        magnitude = (1024 + fraction) * 0x1p-25 * (1U << exponent);
    return bits & 0x8000 ? -magnitude : magnitude;
}

static uint64_t half_from_double(double value) {
    const uint64_t sign = signbit(value) ? 0x8000 : 0;
    const double magnitude = fabs(value);
    if (isnan(value))
        return sign | 0x7e00;
    if (magnitude >= 65520)
        return sign | 0x7c00;
    const int exponent = magnitude < 0x1p-14 ? -14 : ilogb(magnitude);
    // A significand that rounds up to 2048 carries into the exponent, as it should.
    const uint64_t significand = (uint64_t)nearbyint(ldexp(magnitude, 10 - exponent));
    return sign | (((uint64_t)(exponent + 14) << 10) + significand);
}

typedef union {
    uint64_t bits;
    float single;
    double wide;
} FloatBits;

double scalar_to_double(Scalar scalar, uint64_t bits) {
    switch (scalar) {
    case SCALAR_F16: return half_to_double(bits);
    case SCALAR_F32: return (FloatBits){bits}.single;
    case SCALAR_F64: return (FloatBits){bits}.wide;
    default:
        return scalar_is_signed(scalar) ? (double)scalar_sign_extend(scalar, bits) : (double)bits;
    }
}

static uint64_t integer_from_double(Scalar scalar, double value) {
    const bool is_signed = scalar_is_signed(scalar);
    const uint64_t largest = scalar_mask(scalar) >> is_signed;
    if (isnan(value))
        return 0;
    if (value >= (double)largest)
        return largest;
    if (value >= 0)
        return (uint64_t)value;
    if (!is_signed)
        return 0;
    return -value >= (double)largest + 1 ? largest + 1
                                         : (uint64_t)(int64_t)value & scalar_mask(scalar);
}

uint64_t scalar_from_double(Scalar scalar, double value) {
    switch (scalar) {
    case SCALAR_BOOL: return value != 0;
    case SCALAR_F16: return half_from_double(value);
    case SCALAR_F32: return (uint32_t)(FloatBits){.single = (float)value}.bits;
    case SCALAR_F64: return (FloatBits){.wide = value}.bits;
    default: return integer_from_double(scalar, value);
    }
}

const char *scalar_format(Arena *arena, Scalar scalar, uint64_t bits) {
    if (scalar == SCALAR_BOOL)
        return bits ? "true" : "false";
    if (scalar_is_signed(scalar))
        return arena_printf(arena, "%" PRId64, scalar_sign_extend(scalar, bits));
    if (!scalar_is_float(scalar))
        return arena_printf(arena, "%" PRIu64, bits);
    const double value = scalar_to_double(scalar, bits);
    if (isnan(value))
        return "nan";
    if (value == trunc(value) && fabs(value) < 1e7) // 100, not 1e+02
        return arena_printf(arena, "%.0f", value);
    char digits[32];
    for (int precision = 1; precision <= 17; precision++) {
        snprintf(digits, sizeof digits, "%.*g", precision, value);
        if (scalar_from_double(scalar, strtod(digits, nullptr)) == bits)
            break;
    }
    return arena_strdup(arena, digits);
}

// A number that rises with the value.
static uint64_t rank(Scalar scalar, uint64_t bits) {
    const uint64_t sign = UINT64_C(1) << (scalar_width(scalar) - 1);
    if (scalar_is_float(scalar))
        return bits & sign ? sign - (bits ^ sign) : sign + bits;
    return scalar_is_signed(scalar) ? bits ^ sign : bits;
}

uint64_t scalar_distance(Scalar scalar, uint64_t first, uint64_t second) {
    const uint64_t from = rank(scalar, first);
    const uint64_t to = rank(scalar, second);
    return MAX(from, to) - MIN(from, to);
}
