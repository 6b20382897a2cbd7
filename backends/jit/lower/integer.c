// Integer arithmetic.
#include "backends/jit/lower/lowering.h"

static Bits divide_unsigned(Lowering *lowering, Bits dividend, Bits divisor, bool remainder) {
    Ir *ir = lowering->ir;
    if (!dividend.high)
        return bits_of(remainder ? integer_remainder(ir, dividend.low, divisor.low)
                                 : integer_divide(ir, dividend.low, divisor.low));
    const Bits quotient =
        lower_helper_call(lowering, HELPER_DIVIDE, SCALAR_U64, IR_TRUE, dividend, divisor, 0);
    return remainder ? integer_subtract(ir, dividend, integer_multiply(ir, quotient, divisor))
                     : quotient;
}

static Bits magnitude(Ir *ir, Bits bits) {
    return bits.high ? integer_negate_if(ir, integer_is_negative(ir, bits), bits)
                     : bits_of(ir_abs(ir, bits.low));
}

static Bits divide_signed(Lowering *lowering, Op op, Bits dividend, Bits divisor) {
    Ir *ir = lowering->ir;
    const Value negative = integer_is_negative(ir, dividend);
    const Value opposed = ir_xor(ir, negative, integer_is_negative(ir, divisor));
    const Bits whole = magnitude(ir, dividend);
    const Bits part = divide_unsigned(lowering, whole, magnitude(ir, divisor), op != OP_SDiv);
    const Bits truncated = integer_negate_if(ir, op == OP_SDiv ? opposed : negative, part);
    if (op != OP_SMod)
        return truncated;
    const Value any_bits = part.high ? ir_or(ir, part.low, part.high) : part.low;
    const Value wrong_sign = ir_and(ir, opposed, ir_is(ir, any_bits, UNEQUAL, 0));
    return bits_select(ir, wrong_sign, integer_add(ir, truncated, divisor), truncated);
}

static Bits clamp(Ir *ir, Scalar scalar, bool is_signed, Bits bits, Bits lowest, Bits highest) {
    bits = integer_extreme(ir, scalar, is_signed ? IR_SMAX : IR_UMAX, bits, lowest);
    return integer_extreme(ir, scalar, is_signed ? IR_SMIN : IR_UMIN, bits, highest);
}

static Bits as_signed(Ir *ir, const Component *component, uint32_t operand) {
    const Bits bits = component->args[operand];
    return integer_extend(ir, component->result, bits, true, bits.high);
}

static Bits unwrapped(Lowering *lowering, const Component *component) {
    Ir *ir = lowering->ir;
    const Scalar scalar = component->result;
    const Bits a = component->args[0], b = component->args[1], c = component->args[2];
    switch (component->op) {
    case OP_SNegate: return integer_negate_if(ir, IR_TRUE, a);
    case OP_IAdd: return integer_add(ir, a, b);
    case OP_ISub: return integer_subtract(ir, a, b);
    case OP_IMul: return integer_multiply(ir, a, b);
    case OP_UDiv:
    case OP_UMod: return divide_unsigned(lowering, a, b, component->op == OP_UMod);
    case OP_SDiv:
    case OP_SRem:
    case OP_SMod: {
        const Bits dividend = as_signed(ir, component, 0);
        return divide_signed(lowering, component->op, dividend, as_signed(ir, component, 1));
    }
    case OP_SAbs: return magnitude(ir, as_signed(ir, component, 0));
    case OP_SSign:
        return clamp(ir, scalar, true, a, bits_constant(ir, scalar, UINT64_MAX),
                     bits_constant(ir, scalar, 1));
    case OP_SMin: return integer_extreme(ir, scalar, IR_SMIN, a, b);
    case OP_SMax: return integer_extreme(ir, scalar, IR_SMAX, a, b);
    case OP_UMin: return integer_extreme(ir, scalar, IR_UMIN, a, b);
    case OP_UMax: return integer_extreme(ir, scalar, IR_UMAX, a, b);
    default: return clamp(ir, scalar, component->op == OP_SClamp, a, b, c);
    }
}

static Bits arithmetic(Lowering *lowering, const Component *component) {
    return integer_wrap(lowering->ir, component->result, unwrapped(lowering, component));
}

static Bits upper_product_of_64_bits(Ir *ir, Bits a, Bits b) {
    const Bits lowest = integer_whole_product(ir, a.low, b.low);
    const Bits first =
        integer_add(ir, integer_whole_product(ir, a.high, b.low), (Bits){lowest.high, IR_ZERO});
    const Bits second =
        integer_add(ir, integer_whole_product(ir, a.low, b.high), (Bits){first.low, IR_ZERO});
    const Bits highest =
        integer_add(ir, integer_whole_product(ir, a.high, b.high), (Bits){first.high, IR_ZERO});
    return integer_add(ir, highest, (Bits){second.high, IR_ZERO});
}

static Bits upper_product(Ir *ir, Scalar scalar, bool is_signed, Bits a, Bits b) {
    Bits upper;
    if (a.high)
        upper = upper_product_of_64_bits(ir, a, b);
    else if (scalar_size(scalar) == 4)
        upper = bits_of(integer_whole_product(ir, a.low, b.low).high);
    else
        upper = bits_of(ir_with(ir, IR_SHR, ir_mul(ir, a.low, b.low), scalar_width(scalar)));
    // Read as unsigned, a negative factor is too large by 2^width, which adds the other up here.
    const Bits zero = bits_constant(ir, scalar, 0);
    for (int i = 0; is_signed && i < 2; i++) {
        const Value negative = integer_compare(ir, scalar, true, i ? b : a, LESS, zero);
        upper = integer_subtract(ir, upper, bits_select(ir, negative, i ? a : b, zero));
    }
    return integer_wrap(ir, scalar, upper);
}

// The instructions that give a struct of the low part and the high part.
static void lower_two_parts(Lowering *lowering, const Instruction *instruction) {
    Ir *ir = lowering->ir;
    const Type *type = lower_type_of(lowering, instruction->operands[0]);
    const Scalar scalar = type->scalar;
    const Bits *a = lower_operand(lowering, instruction, 0),
               *b = lower_operand(lowering, instruction, 1);
    Bits *low = lower_result(lowering, instruction), *high = low + type->leaf_count;
    for (uint32_t i = 0; i < type->leaf_count; i++) {
        if (instruction->op == OP_UMulExtended || instruction->op == OP_SMulExtended) {
            low[i] = integer_wrap(ir, scalar, integer_multiply(ir, a[i], b[i]));
            high[i] = upper_product(ir, scalar, instruction->op == OP_SMulExtended, a[i], b[i]);
            continue;
        }
        const bool adds = instruction->op == OP_IAddCarry;
        low[i] = integer_wrap(ir, scalar, (adds ? integer_add : integer_subtract)(ir, a[i], b[i]));
        const Value carry = integer_compare(ir, scalar, false, adds ? low[i] : a[i], LESS, b[i]);
        high[i] = (Bits){ir_mask_to_int(ir, carry), a[i].high ? IR_ZERO : 0};
    }
}

static Bits add_saturating(Ir *ir, Scalar scalar, bool is_signed, Bits a, Bits b) {
    const Bits sum = integer_wrap(ir, scalar, integer_add(ir, a, b));
    const Value fell = integer_compare(ir, scalar, is_signed, sum, LESS, a);
    const uint64_t all = scalar_mask(scalar);
    if (!is_signed)
        return bits_select(ir, fell, bits_constant(ir, scalar, all), sum);
    const Value negative = integer_compare(ir, scalar, true, b, LESS, bits_constant(ir, scalar, 0));
    const Bits highest = bits_constant(ir, scalar, all / 2);
    const Bits limit = bits_select(ir, negative, bits_constant(ir, scalar, all / 2 + 1), highest);
    return bits_select(ir, ir_xor(ir, fell, negative), limit, sum);
}

// A scalar operand is four packed bytes.
static Bits dot_factor(Lowering *lowering, const Instruction *dot, uint32_t operand, uint32_t index,
                       bool is_signed) {
    const Type *type = lower_type_of(lowering, dot->operands[operand]);
    const Bits *leaves = lower_operand(lowering, dot, operand);
    const bool wide = scalar_size(lower_type_of(lowering, dot->result)->scalar) == 8;
    const Bits bits = type->kind == TYPE_SCALAR
                          ? bits_of(word_field(lowering->ir, leaves->low, 8 * index, 8, is_signed))
                          : leaves[index];
    return integer_extend(lowering->ir, type->scalar, bits, is_signed, wide);
}

static void lower_dot(Lowering *lowering, const Instruction *dot) {
    Ir *ir = lowering->ir;
    const Op op = dot->op;
    const bool first_signed = op != OP_UDot && op != OP_UDotAccSat;
    const bool second_signed = op == OP_SDot || op == OP_SDotAccSat;
    const Type *type = lower_type_of(lowering, dot->operands[0]);
    const Scalar scalar = lower_type_of(lowering, dot->result)->scalar;
    Bits sum = bits_constant(ir, scalar, 0);
    for (uint32_t i = 0; i < (type->kind == TYPE_SCALAR ? 4 : type->count); i++) {
        const Bits first = dot_factor(lowering, dot, 0, i, first_signed);
        const Bits second = dot_factor(lowering, dot, 1, i, second_signed);
        sum = integer_add(ir, sum, integer_multiply(ir, first, second));
    }
    sum = integer_wrap(ir, scalar, sum);
    if (op == OP_SDotAccSat || op == OP_UDotAccSat || op == OP_SUDotAccSat)
        sum = add_saturating(ir, scalar, first_signed, sum, *lower_operand(lowering, dot, 2));
    *lower_result(lowering, dot) = sum;
}

void lower_integer(Lowering *lowering, const Instruction *instruction) {
    switch (instruction->op) {
    case OP_IAddCarry:
    case OP_ISubBorrow:
    case OP_UMulExtended:
    case OP_SMulExtended: lower_two_parts(lowering, instruction); break;
    case OP_SDot:
    case OP_UDot:
    case OP_SUDot:
    case OP_SDotAccSat:
    case OP_UDotAccSat:
    case OP_SUDotAccSat: lower_dot(lowering, instruction); break;
    default: lower_componentwise(lowering, instruction, arithmetic);
    }
}
