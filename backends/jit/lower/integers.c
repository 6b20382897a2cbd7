// Integers of 8 to 64 bits, in 32-bit words.
#include "backends/jit/lower/numbers.h"

Bits bits_constant(Ir *ir, Scalar scalar, uint64_t bits) {
    if (scalar == SCALAR_BOOL)
        return bits_of(bits ? IR_TRUE : IR_FALSE);
    bits &= scalar_mask(scalar);
    return (Bits){ir_int(ir, (uint32_t)bits),
                  scalar_size(scalar) == 8 ? ir_int(ir, (uint32_t)(bits >> 32)) : 0};
}

Bits bits_select(Ir *ir, Value mask, Bits if_set, Bits if_clear) {
    return (Bits){ir_select(ir, mask, if_set.low, if_clear.low),
                  if_set.high ? ir_select(ir, mask, if_set.high, if_clear.high) : 0};
}

Bits bits_logic(Ir *ir, Opcode opcode, Bits first, Bits second) {
    return (Bits){ir_binary(ir, opcode, first.low, second.low),
                  first.high ? ir_binary(ir, opcode, first.high, second.high) : 0};
}

Bits bits_permute(Ir *ir, Value lane, Bits bits) {
    if (ir_is_mask(ir, bits.low))
        return bits_of(ir_is(ir, ir_permute(ir, lane, ir_mask_to_int(ir, bits.low)), UNEQUAL, 0));
    return bits_logic(ir, IR_PERMUTE, (Bits){lane, bits.high ? lane : 0}, bits);
}

Value word_field(Ir *ir, Value word, uint32_t shift, uint32_t width, bool is_signed) {
    if (is_signed)
        return ir_with(ir, IR_SAR, ir_with(ir, IR_SHL, word, 32 - shift - width), 32 - width);
    word = ir_with(ir, IR_SHR, word, shift);
    return shift + width == 32 ? word : ir_with(ir, IR_AND, word, (1U << width) - 1);
}

// A permutation looks among a register's worth of entries. Past the end, it gives one of them.
Value word_from_table(Ir *ir, const uint32_t *words, uint32_t count, Value index) {
    if (ir_is_constant(ir, index))
        return ir_int(ir, words[MIN(ir_node(ir, index)->immediate, count - 1)]);
    Value word = 0;
    for (uint32_t first = 0; first < count; first += ir->width) {
        Pattern entries = {};
        for (uint32_t lane = 0; lane < ir->lanes; lane++)
            entries.words[lane] = words[MIN(first + lane % ir->width, count - 1)];
        const Value entry = ir_permute(ir, index, ir_pattern(ir, &entries, false));
        word = first ? ir_select(ir, ir_is(ir, index, GREATER, first - 1), entry, word) : entry;
    }
    return word;
}

Bits integer_wrap(Ir *ir, Scalar scalar, Bits bits) {
    if (scalar_size(scalar) == 8)
        return bits;
    return bits_of(scalar_size(scalar) == 4
                       ? bits.low
                       : ir_with(ir, IR_AND, bits.low, (uint32_t)scalar_mask(scalar)));
}

Bits integer_extend(Ir *ir, Scalar scalar, Bits bits, bool is_signed, bool wide) {
    if (is_signed && scalar_size(scalar) < 4)
        bits.low = word_field(ir, bits.low, 0, scalar_width(scalar), true);
    if (wide && !bits.high)
        bits.high = is_signed ? ir_with(ir, IR_SAR, bits.low, 31) : IR_ZERO;
    return wide ? bits : bits_of(bits.low);
}

static Value one_if_below(Ir *ir, Value first, Value second) {
    return ir_mask_to_int(ir, ir_compare(ir, IR_UCOMPARE, first, LESS, second));
}

Bits integer_add(Ir *ir, Bits first, Bits second) {
    Bits sum = bits_logic(ir, IR_ADD, first, second);
    if (sum.high)
        sum.high = ir_add(ir, sum.high, one_if_below(ir, sum.low, first.low));
    return sum;
}

Bits integer_subtract(Ir *ir, Bits first, Bits second) {
    Bits difference = bits_logic(ir, IR_SUB, first, second);
    if (difference.high)
        difference.high = ir_sub(ir, difference.high, one_if_below(ir, first.low, second.low));
    return difference;
}

Bits integer_whole_product(Ir *ir, Value first, Value second) {
    if (ir_is_constant(ir, first) && ir_is_constant(ir, second))
        return bits_constant(ir, SCALAR_U64,
                             (uint64_t)ir_node(ir, first)->immediate *
                                 ir_node(ir, second)->immediate);
    Value halves[2];
    for (int half = 0; half < 2; half++) {
        const Opcode zip = half ? IR_ZIP_SECOND : IR_ZIP_FIRST;
        const Value spread = ir_binary(ir, zip, first, first);
        halves[half] = ir_wide_mul(ir, spread, ir_binary(ir, zip, second, second));
    }
    return (Bits){ir_unzip_low(ir, halves[0], halves[1]), ir_unzip_high(ir, halves[0], halves[1])};
}

Bits integer_multiply(Ir *ir, Bits first, Bits second) {
    if (!first.high)
        return bits_of(ir_mul(ir, first.low, second.low));
    Bits product = integer_whole_product(ir, first.low, second.low);
    product.high = ir_add(ir, product.high, ir_mul(ir, first.low, second.high));
    product.high = ir_add(ir, product.high, ir_mul(ir, first.high, second.low));
    return product;
}

Bits integer_negate_if(Ir *ir, Value mask, Bits bits) {
    const Bits zero = {IR_ZERO, bits.high ? IR_ZERO : 0};
    return bits_select(ir, mask, integer_subtract(ir, zero, bits), bits);
}

// A count that has wrapped below zero shifts every bit out, which covers the two ranges at once.
Bits integer_shift(Ir *ir, Opcode opcode, Bits bits, Value count) {
    if (!bits.high)
        return bits_of(ir_binary(ir, opcode, bits.low, count));
    const Value rest = ir_sub(ir, ir_int(ir, 32), count), excess = ir_with(ir, IR_SUB, count, 32);
    if (opcode == IR_SHL) {
        const Value near = ir_or(ir, ir_shl(ir, bits.high, count), ir_shr(ir, bits.low, rest));
        return (Bits){ir_shl(ir, bits.low, count), ir_or(ir, near, ir_shl(ir, bits.low, excess))};
    }
    const Value near = ir_or(ir, ir_shr(ir, bits.low, count), ir_shl(ir, bits.high, rest));
    const Value far = ir_binary(ir, opcode, bits.high, excess);
    return (Bits){ir_select(ir, ir_is(ir, count, LESS, 32), near, far),
                  ir_binary(ir, opcode, bits.high, count)};
}

Value integer_is_negative(Ir *ir, Bits bits) {
    return ir_is_negative(ir, bits.high ? bits.high : bits.low);
}

Value integer_compare(Ir *ir, Scalar scalar, bool is_signed, Bits first, Relation relation,
                      Bits second) {
    const Opcode compare = is_signed ? IR_SCOMPARE : IR_UCOMPARE;
    if (!first.high) {
        const Value left = integer_extend(ir, scalar, first, is_signed, false).low;
        return ir_compare(ir, compare, left, relation,
                          integer_extend(ir, scalar, second, is_signed, false).low);
    }
    const Value tied = ir_compare(ir, IR_UCOMPARE, first.high, EQUAL, second.high);
    const Value by_low = ir_compare(ir, IR_UCOMPARE, first.low, relation, second.low);
    return ir_select(ir, tied, by_low, ir_compare(ir, compare, first.high, relation, second.high));
}

Bits integer_extreme(Ir *ir, Scalar scalar, Opcode opcode, Bits first, Bits second) {
    const bool is_signed = opcode == IR_SMIN || opcode == IR_SMAX;
    if (scalar_size(scalar) == 4 || (!is_signed && !first.high))
        return bits_of(ir_binary(ir, opcode, first.low, second.low));
    const Relation wins = opcode == IR_SMIN || opcode == IR_UMIN ? LESS : GREATER;
    return bits_select(ir, integer_compare(ir, scalar, is_signed, first, wins, second), first,
                       second);
}

// Granlund and Montgomery's "Division by Invariant Integers using Multiplication", figure 4.1.
static Value divide_by_constant(Ir *ir, Value dividend, uint32_t divisor) {
    if ((divisor & (divisor - 1)) == 0)
        return ir_with(ir, IR_SHR, dividend, (uint32_t)__builtin_ctz(divisor));
    const uint32_t log = 32 - (uint32_t)__builtin_clz(divisor);
    const uint32_t factor = (uint32_t)((((UINT64_C(1) << log) - divisor) << 32) / divisor + 1);
    const Value high = integer_whole_product(ir, dividend, ir_int(ir, factor)).high;
    const Value half_rest = ir_with(ir, IR_SHR, ir_sub(ir, dividend, high), 1);
    return ir_with(ir, IR_SHR, ir_add(ir, high, half_rest), log - 1);
}

// An f64 quotient of two words is never so near a whole number that it rounds up to it.
Value integer_divide(Ir *ir, Value dividend, Value divisor) {
    if (ir_is_constant(ir, divisor) && divisor != IR_ZERO)
        return divide_by_constant(ir, dividend, ir_node(ir, divisor)->immediate);
    const Floats doubles = floats_plain(ir, SCALAR_F64);
    const Real whole = real_from_word(ir, dividend, false);
    const Real quotient = real_divide(&doubles, whole, real_from_word(ir, divisor, false));
    return real_to_word(ir, real_round(&doubles, ROUND_ZERO, quotient));
}

Value integer_remainder(Ir *ir, Value dividend, Value divisor) {
    const uint32_t constant = ir_node(ir, divisor)->immediate;
    if (ir_is_constant(ir, divisor) && (constant & (constant - 1)) == 0)
        return ir_with(ir, IR_AND, dividend, constant - 1);
    return ir_sub(ir, dividend, ir_mul(ir, integer_divide(ir, dividend, divisor), divisor));
}
