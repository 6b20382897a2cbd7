// Bitwise and logical operations, and comparisons.
#include "backends/jit/lower/lowering.h"

#include <math.h>

Value word_bit_count(Ir *ir, Value word) {
    word = ir_sub(ir, word, ir_with(ir, IR_AND, ir_with(ir, IR_SHR, word, 1), 0x55555555));
    const Value pairs = ir_with(ir, IR_AND, word, 0x33333333);
    word = ir_add(ir, pairs, ir_with(ir, IR_AND, ir_with(ir, IR_SHR, word, 2), 0x33333333));
    word = ir_with(ir, IR_AND, ir_add(ir, word, ir_with(ir, IR_SHR, word, 4)), 0x0F0F0F0F);
    return ir_with(ir, IR_SHR, ir_with(ir, IR_MUL, word, 0x01010101), 24);
}

// From the exponent of the word as a float. With the bit below the highest cleared, that cannot
// round up; and a word with its top bit set is negative, which gives over 255.
Value word_highest_bit(Ir *ir, Value word) {
    const Value number = ir_from_int(ir, ir_clear(ir, ir_with(ir, IR_SHR, word, 1), word));
    const Value exponent = ir_with(ir, IR_SUB, ir_with(ir, IR_SHR, number, 23), 127);
    return ir_with(ir, IR_SMIN, ir_with(ir, IR_SMAX, exponent, UINT32_MAX), 31);
}

Value word_lowest_bit(Ir *ir, Value word) {
    return word_highest_bit(ir, ir_and(ir, word, ir_sub(ir, IR_ZERO, word)));
}

static Value reverse(Ir *ir, Value word) {
    static const uint32_t lower_groups[] = {0x55555555, 0x33333333, 0x0F0F0F0F, 0x00FF00FF, 0xFFFF};
    for (uint32_t i = 0; i < COUNT_OF(lower_groups); i++) {
        const Value up = ir_with(ir, IR_SHL, ir_with(ir, IR_AND, word, lower_groups[i]), 1U << i);
        word =
            ir_or(ir, up, ir_with(ir, IR_AND, ir_with(ir, IR_SHR, word, 1U << i), lower_groups[i]));
    }
    return word;
}

static Bits reverse_bits(Ir *ir, Scalar scalar, Bits bits) {
    if (bits.high)
        return (Bits){reverse(ir, bits.high), reverse(ir, bits.low)};
    return bits_of(ir_with(ir, IR_SHR, reverse(ir, bits.low), 32 - scalar_width(scalar)));
}

static Bits low_ones(Ir *ir, Scalar scalar, Value count) {
    const Bits ones = bits_constant(ir, scalar, UINT64_MAX);
    return bits_logic(ir, IR_CLEAR, integer_shift(ir, IR_SHL, ones, count), ones);
}

static Bits insert_field(Ir *ir, Scalar scalar, const Bits *args) {
    const Bits field = integer_shift(ir, IR_SHL, low_ones(ir, scalar, args[3].low), args[2].low);
    const Bits inserted =
        bits_logic(ir, IR_AND, field, integer_shift(ir, IR_SHL, args[1], args[2].low));
    return bits_logic(ir, IR_OR, inserted, bits_logic(ir, IR_CLEAR, field, args[0]));
}

static Bits extract_field(Ir *ir, Scalar scalar, const Bits *args, bool is_signed) {
    const Bits ones = low_ones(ir, scalar, args[2].low);
    const Bits field =
        bits_logic(ir, IR_AND, integer_shift(ir, IR_SHR, args[0], args[1].low), ones);
    if (!is_signed)
        return field;
    const Bits sign = bits_logic(ir, IR_XOR, ones, integer_shift(ir, IR_SHR, ones, ir_int(ir, 1)));
    return integer_subtract(ir, bits_logic(ir, IR_XOR, field, sign), sign);
}

// A count or position of bits, at the result's width.
static Bits measure(Ir *ir, const Component *component) {
    const bool is_signed = component->op == OP_FindSMsb;
    Bits bits = integer_extend(ir, component->types[0], component->args[0], is_signed,
                               component->args[0].high);
    if (is_signed) {
        const Value sign = ir_with(ir, IR_SAR, bits.high ? bits.high : bits.low, 31);
        bits = bits_logic(ir, IR_XOR, bits, (Bits){sign, sign});
    }
    Value (*const of_word)(Ir *, Value) = component->op == OP_BitCount   ? word_bit_count
                                          : component->op == OP_FindILsb ? word_lowest_bit
                                                                         : word_highest_bit;
    Value result = of_word(ir, bits.low);
    if (bits.high && component->op == OP_BitCount)
        result = ir_add(ir, result, of_word(ir, bits.high));
    else if (bits.high) // none is -1, which stays so
        result = ir_binary(ir, component->op == OP_FindILsb ? IR_UMIN : IR_SMAX, result,
                           ir_with(ir, IR_OR, of_word(ir, bits.high), 32));
    return integer_extend(ir, SCALAR_I32, bits_of(result), true,
                          scalar_size(component->result) == 8);
}

static Bits unwrapped(Ir *ir, const Component *component) {
    const Scalar scalar = component->result;
    const Bits *args = component->args;
    switch (component->op) {
    case OP_Not: return bits_logic(ir, IR_XOR, args[0], bits_constant(ir, scalar, UINT64_MAX));
    case OP_BitwiseAnd: return bits_logic(ir, IR_AND, args[0], args[1]);
    case OP_BitwiseOr: return bits_logic(ir, IR_OR, args[0], args[1]);
    case OP_BitwiseXor: return bits_logic(ir, IR_XOR, args[0], args[1]);
    case OP_ShiftLeftLogical: return integer_shift(ir, IR_SHL, args[0], args[1].low);
    case OP_ShiftRightLogical: return integer_shift(ir, IR_SHR, args[0], args[1].low);
    case OP_ShiftRightArithmetic:
        return integer_shift(ir, IR_SAR, integer_extend(ir, scalar, args[0], true, args[0].high),
                             args[1].low);
    case OP_BitFieldInsert: return insert_field(ir, scalar, args);
    case OP_BitFieldSExtract: return extract_field(ir, scalar, args, true);
    case OP_BitFieldUExtract: return extract_field(ir, scalar, args, false);
    case OP_BitReverse: return reverse_bits(ir, scalar, args[0]);
    default: return measure(ir, component);
    }
}

static Bits bitwise(Lowering *lowering, const Component *component) {
    return integer_wrap(lowering->ir, component->result, unwrapped(lowering->ir, component));
}

void lower_bits(Lowering *lowering, const Instruction *instruction) {
    lower_componentwise(lowering, instruction, bitwise);
}

static Bits logical(Lowering *lowering, const Component *component) {
    Ir *ir = lowering->ir;
    const Value a = component->args[0].low, b = component->args[1].low;
    switch (component->op) {
    case OP_LogicalNot: return bits_of(ir_not(ir, a));
    case OP_LogicalAnd: return bits_of(ir_and(ir, a, b));
    case OP_LogicalOr: return bits_of(ir_or(ir, a, b));
    case OP_LogicalEqual: return bits_of(ir_not(ir, ir_xor(ir, a, b)));
    default: return bits_of(ir_xor(ir, a, b));
    }
}

void lower_logic(Lowering *lowering, const Instruction *instruction) {
    if (instruction->op != OP_Any && instruction->op != OP_All) {
        lower_componentwise(lowering, instruction, logical);
        return;
    }
    const Bits *vector = lower_operand(lowering, instruction, 0);
    Bits result = vector[0];
    for (uint32_t i = 1; i < lower_type_of(lowering, instruction->operands[0])->count; i++)
        result =
            bits_logic(lowering->ir, instruction->op == OP_Any ? IR_OR : IR_AND, result, vector[i]);
    *lower_result(lowering, instruction) = result;
}

enum { SIGNED = 16 };

static const uint8_t relations[OP_COUNT] = {
    [OP_IEqual] = EQUAL,
    [OP_INotEqual] = UNEQUAL,
    [OP_ULessThan] = LESS,
    [OP_UGreaterThan] = GREATER,
    [OP_ULessThanEqual] = AT_MOST,
    [OP_UGreaterThanEqual] = AT_LEAST,
    [OP_SLessThan] = SIGNED | LESS,
    [OP_SGreaterThan] = SIGNED | GREATER,
    [OP_SLessThanEqual] = SIGNED | AT_MOST,
    [OP_SGreaterThanEqual] = SIGNED | AT_LEAST,
    [OP_FOrdEqual] = EQUAL,
    [OP_FOrdNotEqual] = UNEQUAL,
    [OP_FOrdLessThan] = LESS,
    [OP_FOrdGreaterThan] = GREATER,
    [OP_FOrdLessThanEqual] = AT_MOST,
    [OP_FOrdGreaterThanEqual] = AT_LEAST,
    [OP_FUnordEqual] = UNORDERED | EQUAL,
    [OP_FUnordNotEqual] = UNORDERED | UNEQUAL,
    [OP_FUnordLessThan] = UNORDERED | LESS,
    [OP_FUnordGreaterThan] = UNORDERED | GREATER,
    [OP_FUnordLessThanEqual] = UNORDERED | AT_MOST,
    [OP_FUnordGreaterThanEqual] = UNORDERED | AT_LEAST,
};

static Bits compare(Lowering *lowering, const Component *component) {
    const Floats *floats = &component->floats;
    const uint32_t relation = relations[component->op];
    if (!scalar_is_float(component->types[0]))
        return bits_of(integer_compare(lowering->ir, component->types[0], relation & SIGNED,
                                       component->args[0], (Relation)(relation & ~SIGNED),
                                       component->args[1]));
    const Real first = real_from_bits(floats, component->args[0]);
    if (component->op == OP_IsNan)
        return bits_of(real_compare(floats, first, UNORDERED, first));
    if (component->op == OP_IsInf)
        return bits_of(real_is(floats, real_abs(floats, first), EQUAL, INFINITY));
    return bits_of(
        real_compare(floats, first, relation, real_from_bits(floats, component->args[1])));
}

void lower_comparison(Lowering *lowering, const Instruction *instruction) {
    lower_componentwise(lowering, instruction, compare);
}
