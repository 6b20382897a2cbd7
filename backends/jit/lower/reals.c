// Floats of 16 to 64 bits. An f16 is computed as an f32 and then rounded: with more than twice its
// precision, that gives the same sum, product, quotient and root as rounding once.
#include "backends/jit/lower/numbers.h"

static Real zip(Ir *ir, Value low, Value high) {
    return (Real){ir_zip_first(ir, low, high), ir_zip_second(ir, low, high)};
}

static Bits unzip(Ir *ir, Real real) {
    return (Bits){ir_unzip_low(ir, real.first, real.second),
                  ir_unzip_high(ir, real.first, real.second)};
}

Real real_from_bits(const Floats *floats, Bits bits) {
    if (floats->scalar == SCALAR_F64)
        return zip(floats->ir, bits.low, bits.high);
    return real_of(floats->scalar == SCALAR_F16 ? ir_from_half(floats->ir, bits.low) : bits.low);
}

Bits real_flush(const Floats *floats, Bits bits) {
    if (!floats->flushes)
        return bits;
    Ir *ir = floats->ir;
    const bool is_half = floats->scalar == SCALAR_F16;
    const uint32_t exponent = is_half ? 0x7C00 : bits.high ? 0x7FF00000 : 0x7F800000;
    const Value top = bits.high ? bits.high : bits.low;
    const Value sign = ir_with(ir, IR_AND, top, is_half ? 0x8000 : 0x80000000);
    const Value tiny = ir_is(ir, ir_with(ir, IR_AND, top, exponent), EQUAL, 0);
    return bits_select(ir, tiny, bits.high ? (Bits){IR_ZERO, sign} : bits_of(sign), bits);
}

Bits real_to_bits(const Floats *floats, Real real) {
    Bits bits = floats->scalar == SCALAR_F64 ? unzip(floats->ir, real) : bits_of(real.first);
    if (floats->scalar == SCALAR_F16)
        bits.low = ir_unary(floats->ir, IR_TO_HALF,
                            floats->flags & NODE_TOWARD_ZERO ? ROUND_ZERO : ROUND_EVEN, bits.low);
    return real_flush(floats, bits);
}

Real real_constant(const Floats *floats, double number) {
    Ir *ir = floats->ir;
    if (floats->scalar != SCALAR_F64)
        return real_of(ir_float(ir, (float)number));
    const Bits bits = bits_constant(ir, SCALAR_F64, scalar_from_double(SCALAR_F64, number));
    return zip(ir, bits.low, bits.high);
}

static Opcode for_doubles(Opcode opcode) {
    switch (opcode) {
    case IR_FADD: return IR_DADD;
    case IR_FSUB: return IR_DSUB;
    case IR_FMUL: return IR_DMUL;
    case IR_FDIV: return IR_DDIV;
    case IR_FMIN: return IR_DMIN;
    case IR_FMAX: return IR_DMAX;
    case IR_FSQRT: return IR_DSQRT;
    default: return opcode; // bitwise
    }
}

Real real_operate(const Floats *floats, Opcode opcode, Real first, Real second) {
    Ir *ir = floats->ir;
    const uint8_t flags = ir_opcodes[opcode].traits & TRAIT_ROUNDS ? floats->flags : 0;
    if (!first.second)
        return real_of(ir_build(
            ir, &(Node){.opcode = opcode, .flags = flags, .args = {first.first, second.first}}));
    opcode = for_doubles(opcode);
    return (Real){
        ir_build(ir,
                 &(Node){.opcode = opcode, .flags = flags, .args = {first.first, second.first}}),
        ir_build(ir,
                 &(Node){.opcode = opcode, .flags = flags, .args = {first.second, second.second}})};
}

Real real_round(const Floats *floats, Rounding rounding, Real real) {
    if (!real.second)
        return real_of(ir_unary(floats->ir, IR_FROUND, rounding, real.first));
    return (Real){ir_unary(floats->ir, IR_DROUND, rounding, real.first),
                  ir_unary(floats->ir, IR_DROUND, rounding, real.second)};
}

Real real_sqrt(const Floats *floats, Real real) {
    return real_operate(floats, IR_FSQRT, real, (Real){0, 0});
}

Real real_negate(const Floats *floats, Real real) {
    return real_operate(floats, IR_XOR, real, real_constant(floats, -0.0));
}

Real real_abs(const Floats *floats, Real real) {
    return real_operate(floats, IR_CLEAR, real_constant(floats, -0.0), real);
}

Real real_with_sign(const Floats *floats, Real magnitude, Real sign) {
    sign = real_operate(floats, IR_AND, sign, real_constant(floats, -0.0));
    return real_operate(floats, IR_OR, real_abs(floats, magnitude), sign);
}

Real real_select(const Floats *floats, Value mask, Real if_set, Real if_clear) {
    Ir *ir = floats->ir;
    if (!if_set.second)
        return real_of(ir_select(ir, mask, if_set.first, if_clear.first));
    const Bits first = unzip(ir, if_set);
    const Bits chosen = bits_select(ir, mask, first, unzip(ir, if_clear));
    return zip(ir, chosen.low, chosen.high);
}

// A NaN gives the lowest.
Real real_clamp(const Floats *floats, Real real, double lowest, double highest) {
    real = real_operate(floats, IR_FMAX, real, real_constant(floats, lowest));
    return real_operate(floats, IR_FMIN, real, real_constant(floats, highest));
}

Value real_compare(const Floats *floats, Real first, uint32_t relation, Real second) {
    Ir *ir = floats->ir;
    if (!first.second)
        return ir_compare(ir, IR_FCOMPARE, first.first, (Relation)relation, second.first);
    const Real holds = {
        ir_compare(ir, IR_DCOMPARE, first.first, (Relation)relation, second.first),
        ir_compare(ir, IR_DCOMPARE, first.second, (Relation)relation, second.second)};
    return ir_is(ir, ir_unzip_low(ir, holds.first, holds.second), UNEQUAL, 0);
}

Value real_is(const Floats *floats, Real first, uint32_t relation, double second) {
    return real_compare(floats, first, relation, real_constant(floats, second));
}

Real real_extreme(const Floats *floats, Opcode opcode, Real first, Real second) {
    const Real unless_nan = real_operate(floats, opcode, second, first);
    return real_select(floats, real_compare(floats, first, UNORDERED, first), second, unless_nan);
}

Real real_widen(Ir *ir, Value single) {
    const Real spread = zip(ir, single, single);
    return (Real){ir_widen(ir, spread.first), ir_widen(ir, spread.second)};
}

Value real_narrow(const Floats *floats, Real wide) {
    const Real spread = real_operate(floats, IR_NARROW, wide, (Real){0, 0});
    return ir_unzip_low(floats->ir, spread.first, spread.second);
}

// The low word of an f64 near 2^52 counts in ones.
Real real_from_word(Ir *ir, Value word, bool is_signed) {
    const Floats doubles = floats_plain(ir, SCALAR_F64);
    const Value biased = is_signed ? ir_with(ir, IR_XOR, word, 0x80000000) : word;
    const Real large = zip(ir, biased, ir_int(ir, 0x43300000));
    return real_subtract(&doubles, large,
                         real_constant(&doubles, 0x1p52 + (is_signed ? 0x1p31 : 0)));
}

Value real_to_word(Ir *ir, Real whole) {
    const Floats doubles = floats_plain(ir, SCALAR_F64);
    const Real large = real_add(&doubles, whole, real_constant(&doubles, 0x1.8p52));
    return ir_unzip_low(ir, large.first, large.second);
}
