// Scalar types, and how their bits are held: in the low bits of a uint64_t, the rest zero.
#pragma once

#include "core/arena.h"

#include <string.h>

// Stored in cases: add at the end.
typedef enum {
    SCALAR_BOOL,
    SCALAR_I8,
    SCALAR_U8,
    SCALAR_I16,
    SCALAR_U16,
    SCALAR_I32,
    SCALAR_U32,
    SCALAR_I64,
    SCALAR_U64,
    SCALAR_F16,
    SCALAR_F32,
    SCALAR_F64,
    SCALAR_COUNT
} Scalar;

static inline bool scalar_is_float(Scalar scalar) {
    return scalar >= SCALAR_F16;
}

static inline bool scalar_is_integer(Scalar scalar) {
    return scalar != SCALAR_BOOL && scalar < SCALAR_F16;
}

static inline bool scalar_is_signed(Scalar scalar) {
    return scalar == SCALAR_I8 || scalar == SCALAR_I16 || scalar == SCALAR_I32 ||
           scalar == SCALAR_I64;
}

// In memory a bool is a 32-bit 0 or 1.
static inline uint32_t scalar_size(Scalar scalar) {
    static const uint8_t sizes[SCALAR_COUNT] = {4, 1, 1, 2, 2, 4, 4, 8, 8, 2, 4, 8};
    return sizes[scalar];
}

static inline uint32_t scalar_width(Scalar scalar) {
    return 8 * scalar_size(scalar);
}

static inline uint64_t scalar_mask(Scalar scalar) {
    return UINT64_MAX >> (64 - scalar_width(scalar));
}

static inline int64_t scalar_sign_extend(Scalar scalar, uint64_t bits) {
    const uint32_t unused = 64 - scalar_width(scalar);
    return (int64_t)(bits << unused) >> unused;
}

static inline uint64_t scalar_load(Scalar scalar, const uint8_t *memory) {
    uint64_t bits = 0;
    if (scalar_size(scalar) == 4) // by far the commonest, and one move once its size is constant
        memcpy(&bits, memory, 4);
    else
        memcpy(&bits, memory, scalar_size(scalar));
    return bits;
}

static inline void scalar_store(Scalar scalar, uint8_t *memory, uint64_t bits) {
    if (scalar_size(scalar) == 4)
        memcpy(memory, &bits, 4);
    else
        memcpy(memory, &bits, scalar_size(scalar));
}

Scalar scalar_integer(uint32_t width, bool is_signed); // width is 8, 16, 32 or 64
Scalar scalar_float(uint32_t width);                   // 16, 32 or 64
const char *scalar_name(Scalar scalar);                // "bool", "i8", "u32", "f16"

double scalar_to_double(Scalar scalar, uint64_t bits);
// Floats round to nearest even; integers truncate and saturate.
uint64_t scalar_from_double(Scalar scalar, double value);
// The shortest decimal that reads back as these bits; or "nan", "inf", "-inf", "true", "false".
const char *scalar_format(Arena *arena, Scalar scalar, uint64_t bits);
// How many representable values lie from one to the other.
uint64_t scalar_distance(Scalar scalar, uint64_t first, uint64_t second);
