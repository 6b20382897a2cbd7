// Arithmetic at every width, built from the IR's 32-bit words, so that each formula is written
// once.
#pragma once

#include "backends/jit/ir/ir.h"
#include "core/scalar.h"

// A leaf as it lies in memory, zero-extended. Only 64 bits have a `high`, and a bool is a mask.
typedef struct {
    Value low, high;
} Bits;

static inline Bits bits_of(Value word) {
    return (Bits){word, 0};
}

Bits bits_constant(Ir *ir, Scalar scalar, uint64_t bits);
Bits bits_select(Ir *ir, Value mask, Bits if_set, Bits if_clear);
Bits bits_logic(Ir *ir, Opcode opcode, Bits first, Bits second);
Bits bits_permute(Ir *ir, Value lane, Bits bits);

// ---- Integers (integers.c). Those that take no Scalar work on 32 or 64 bits.

Bits integer_wrap(Ir *ir, Scalar scalar, Bits bits); // clears what is beyond the width
// To 32 bits, or to 64 if `wide`; 64 bits are cut to 32 otherwise.
Bits integer_extend(Ir *ir, Scalar scalar, Bits bits, bool is_signed, bool wide);
Bits integer_add(Ir *ir, Bits first, Bits second);
Bits integer_subtract(Ir *ir, Bits first, Bits second);
Bits integer_multiply(Ir *ir, Bits first, Bits second);
Bits integer_whole_product(Ir *ir, Value first, Value second); // unsigned
Bits integer_negate_if(Ir *ir, Value mask, Bits bits);
Bits integer_shift(Ir *ir, Opcode opcode, Bits bits, Value count);
Value integer_is_negative(Ir *ir, Bits bits);
Value integer_compare(Ir *ir, Scalar scalar, bool is_signed, Bits first, Relation relation,
                      Bits second);
Bits integer_extreme(Ir *ir, Scalar scalar, Opcode opcode, Bits first, Bits second); // IR_SMIN...
Value integer_divide(Ir *ir, Value dividend, Value divisor);                         // unsigned
Value integer_remainder(Ir *ir, Value dividend, Value divisor);

// ---- Bits of a word (integers.c, bits.c)

Value word_field(Ir *ir, Value word, uint32_t shift, uint32_t width, bool is_signed);
Value word_from_table(Ir *ir, const uint32_t *words, uint32_t count, Value index);
Value word_bit_count(Ir *ir, Value word);
Value word_highest_bit(Ir *ir, Value word); // -1 for none
Value word_lowest_bit(Ir *ir, Value word);

// ---- Floats (reals.c)

// How one instruction computes.
typedef struct {
    Ir *ir;
    Scalar scalar;
    uint8_t flags; // NodeFlag
    bool flushes, keeps_denormals;
} Floats;

// A float on its way through a formula. An f16 is an f32 here, and an f64 is its two wide halves.
typedef struct {
    Value first, second;
} Real;

static inline Floats floats_plain(Ir *ir, Scalar scalar) {
    return (Floats){.ir = ir, .scalar = scalar};
}

static inline Real real_of(Value word) {
    return (Real){word, 0};
}

Real real_from_bits(const Floats *floats, Bits bits);
Bits real_to_bits(const Floats *floats, Real real); // rounded and flushed, as a result must be
Bits real_flush(const Floats *floats, Bits bits);   // if its mode says so
Real real_constant(const Floats *floats, double number);

// `opcode` is the one for f32.
Real real_operate(const Floats *floats, Opcode opcode, Real first, Real second);
Real real_round(const Floats *floats, Rounding rounding, Real real);
Real real_sqrt(const Floats *floats, Real real);
Real real_negate(const Floats *floats, Real real);
Real real_abs(const Floats *floats, Real real);
Real real_with_sign(const Floats *floats, Real magnitude, Real sign);
Real real_select(const Floats *floats, Value mask, Real if_set, Real if_clear);
Real real_clamp(const Floats *floats, Real real, double lowest, double highest);
Value real_compare(const Floats *floats, Real first, uint32_t relation, Real second);
Value real_is(const Floats *floats, Real first, uint32_t relation, double second);
Real real_extreme(const Floats *floats, Opcode opcode, Real first, Real second); // ignores a NaN
Real real_widen(Ir *ir, Value single);
Value real_narrow(const Floats *floats, Real wide);      // to an f32, rounding as `floats` says
Real real_from_word(Ir *ir, Value word, bool is_signed); // to f64, which is exact
Value real_to_word(Ir *ir, Real whole);                  // the low word of a whole f64 below 2^51

static inline Real real_add(const Floats *floats, Real first, Real second) {
    return real_operate(floats, IR_FADD, first, second);
}

static inline Real real_subtract(const Floats *floats, Real first, Real second) {
    return real_operate(floats, IR_FSUB, first, second);
}

static inline Real real_multiply(const Floats *floats, Real first, Real second) {
    return real_operate(floats, IR_FMUL, first, second);
}

static inline Real real_divide(const Floats *floats, Real first, Real second) {
    return real_operate(floats, IR_FDIV, first, second);
}

static inline Real real_scale(const Floats *floats, Real first, double factor) {
    return real_multiply(floats, first, real_constant(floats, factor));
}

// ---- Of f32 (elementary.c, pack.c)

Value single_exp2(const Floats *floats, Value x);
Value single_log2(const Floats *floats, Value x);
// A field of `width` bits to and from a fraction in [0, 1], or [-1, 1] if signed.
Value single_from_normalised(Ir *ir, Value field, uint32_t width, bool is_signed);
Value single_to_normalised(Ir *ir, Value x, uint32_t width, bool is_signed);
