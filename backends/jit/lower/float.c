// Float arithmetic that is exact, correctly rounded, or a short formula of those.
#include "backends/jit/lower/lowering.h"

#include <math.h>

// GLSL's rule: the first, unless the second is beyond it.
static Real extreme(const Floats *floats, Opcode opcode, Real first, Real second) {
    return real_operate(floats, opcode, second, first);
}

static Real modulo(const Floats *floats, Rounding rounding, Real x, Real y) {
    const Real whole = real_round(floats, rounding, real_divide(floats, x, y));
    return real_subtract(floats, x, real_multiply(floats, y, whole));
}

static Real sign(const Floats *floats, Real x) {
    const Real unit = real_with_sign(floats, real_constant(floats, 1), x);
    const Value is_signed = real_is(floats, x, UNEQUAL, 0);
    return real_select(floats, is_signed, unit, x);
}

static Real step(const Floats *floats, Real edge, Real x) {
    const Value below = real_compare(floats, x, LESS, edge);
    const Real zero = real_constant(floats, 0);
    return real_select(floats, below, zero, real_constant(floats, 1));
}

static Real mix(const Floats *floats, Real x, Real y, Real weight) {
    const Real rest = real_subtract(floats, real_constant(floats, 1), weight);
    const Real first = real_multiply(floats, x, rest);
    return real_add(floats, first, real_multiply(floats, y, weight));
}

static Real smooth_step(const Floats *floats, Real low, Real high, Real x) {
    const Real rise = real_subtract(floats, x, low);
    const Real t =
        real_clamp(floats, real_divide(floats, rise, real_subtract(floats, high, low)), 0, 1);
    const Real twice = real_scale(floats, t, 2);
    const Real bend = real_subtract(floats, real_constant(floats, 3), twice);
    return real_multiply(floats, real_multiply(floats, t, t), bend);
}

static Real power_of_two(const Floats *doubles, Value exponent) {
    Ir *ir = doubles->ir;
    const Value high = ir_with(ir, IR_SHL, ir_with(ir, IR_ADD, exponent, 1023), 20);
    return real_from_bits(doubles, (Bits){IR_ZERO, high});
}

// A narrower float is scaled exactly as an f64, and rounded once. An f64 is scaled in three steps,
// the largest last, so that only the last can reach the denormals and still matter.
static Real scale(const Floats *floats, Real x, Scalar exponent_type, Bits exponent_bits) {
    Ir *ir = floats->ir;
    const int32_t reach = x.second ? 2200 : 300;
    const Scalar signed_type = exponent_bits.high ? SCALAR_I64 : SCALAR_I32;
    Bits bits = integer_extend(ir, exponent_type, exponent_bits, true, exponent_bits.high);
    bits = integer_extreme(ir, signed_type, IR_SMIN, bits, bits_constant(ir, signed_type, reach));
    bits = integer_extreme(ir, signed_type, IR_SMAX, bits,
                           bits_constant(ir, signed_type, (uint64_t)(int64_t)-reach));
    if (!x.second) {
        const Floats doubles = floats_plain(ir, SCALAR_F64);
        const Real factor = power_of_two(&doubles, bits.low);
        return real_of(
            real_narrow(floats, real_multiply(&doubles, real_widen(ir, x.first), factor)));
    }
    Value steps[3], rest = bits.low;
    for (int i = 0; i < 3; i++) {
        steps[i] = ir_with(ir, IR_SMAX, ir_with(ir, IR_SMIN, rest, 1000), (uint32_t)-1000);
        rest = ir_sub(ir, rest, steps[i]);
    }
    for (int i = 3; i-- > 0;)
        x = real_multiply(floats, x, power_of_two(floats, steps[i]));
    return x;
}

static Real compute(const Floats *floats, Op op, Real x, Real y, Real z) {
    switch (op) {
    case OP_FNegate: return real_negate(floats, x);
    case OP_FAdd: return real_add(floats, x, y);
    case OP_FSub: return real_subtract(floats, x, y);
    case OP_FDiv: return real_divide(floats, x, y);
    case OP_FRem: return modulo(floats, ROUND_ZERO, x, y);
    case OP_FMod: return modulo(floats, ROUND_DOWN, x, y);
    case OP_Round:
    case OP_RoundEven: return real_round(floats, ROUND_EVEN, x);
    case OP_Trunc: return real_round(floats, ROUND_ZERO, x);
    case OP_Floor: return real_round(floats, ROUND_DOWN, x);
    case OP_Ceil: return real_round(floats, ROUND_UP, x);
    case OP_Fract: return real_subtract(floats, x, real_round(floats, ROUND_DOWN, x));
    case OP_FAbs: return real_abs(floats, x);
    case OP_FSign: return sign(floats, x);
    case OP_FMin: return extreme(floats, IR_FMIN, x, y);
    case OP_FMax: return extreme(floats, IR_FMAX, x, y);
    case OP_NMin: return real_extreme(floats, IR_FMIN, x, y);
    case OP_NMax: return real_extreme(floats, IR_FMAX, x, y);
    case OP_FClamp: return extreme(floats, IR_FMIN, extreme(floats, IR_FMAX, x, y), z);
    case OP_NClamp: return real_extreme(floats, IR_FMIN, real_extreme(floats, IR_FMAX, x, y), z);
    case OP_Step: return step(floats, x, y);
    case OP_FMix: return mix(floats, x, y, z);
    case OP_SmoothStep: return smooth_step(floats, x, y, z);
    case OP_Fma: return real_add(floats, real_multiply(floats, x, y), z);
    default: return real_multiply(floats, x, y); // also a vector or matrix times a scalar
    }
}

Bits lower_float_component(Lowering *lowering, const Component *component) {
    (void)lowering;
    const Floats *floats = &component->floats;
    Real reals[3] = {};
    for (int i = 0; i < 3 && component->args[i].low && scalar_is_float(component->types[i]); i++)
        reals[i] = real_from_bits(floats, component->args[i]);
    return real_to_bits(floats,
                        component->op == OP_Ldexp
                            ? scale(floats, reals[0], component->types[1], component->args[1])
                            : compute(floats, component->op, reals[0], reals[1], reals[2]));
}

static void split_whole(const Floats *floats, Real x, Bits *fraction, Bits *whole) {
    const Real truncated = real_round(floats, ROUND_ZERO, x);
    const Value infinite = real_is(floats, real_abs(floats, x), EQUAL, INFINITY);
    const Real rest = real_subtract(floats, x, truncated);
    const Real finite = real_select(floats, infinite, real_constant(floats, 0), rest);
    *fraction = real_to_bits(floats, real_with_sign(floats, finite, x));
    *whole = real_to_bits(floats, truncated);
}

static void split_exponent(const Floats *floats, Real x, Bits *significand, Value *exponent) {
    Ir *ir = floats->ir;
    const Floats exact = floats_plain(ir, x.second ? SCALAR_F64 : SCALAR_F32);
    const uint32_t shift = x.second ? 20 : 23, all_ones = x.second ? 0x7FF : 0xFF;
    const Value tiny = real_is(&exact, real_abs(&exact, x), LESS, 0x1p-126);
    Bits bits = real_to_bits(&exact, real_select(&exact, tiny, real_scale(&exact, x, 0x1p64), x));
    Value *top = bits.high ? &bits.high : &bits.low;
    const Value field = ir_with(ir, IR_AND, ir_with(ir, IR_SHR, *top, shift), all_ones);
    const Value special = ir_is(ir, ir_with(ir, IR_SUB, field, 1), AT_LEAST, all_ones - 1);
    const Value change =
        ir_select(ir, special, IR_ZERO, ir_with(ir, IR_SUB, field, all_ones / 2 - 1));
    *top = ir_sub(ir, *top, ir_with(ir, IR_SHL, change, shift));
    *significand = real_to_bits(floats, real_from_bits(&exact, bits));
    *exponent = ir_select(ir, ir_clear(ir, special, tiny), ir_with(ir, IR_SUB, change, 64), change);
}

// Modf and Frexp give their second part through a pointer, or in a struct.
static void lower_split(Lowering *lowering, const Instruction *instruction) {
    const Op op = instruction->op;
    const Type *type = lower_type_of(lowering, instruction->operands[0]);
    const bool by_pointer = op == OP_Modf || op == OP_Frexp;
    const Type *second_type = by_pointer
                                  ? lower_type_of(lowering, instruction->operands[1])->element
                                  : type_child(lower_type_of(lowering, instruction->result), 1);
    const Floats floats = lower_floats(lowering, instruction, type->scalar);
    const Bits *operand = lower_operand(lowering, instruction, 0);
    Bits *first = lower_leaves(lowering, 2 * type->leaf_count), *second = first + type->leaf_count;
    for (uint32_t i = 0; i < type->leaf_count; i++) {
        const Real x = real_from_bits(&floats, operand[i]);
        if (op == OP_Modf || op == OP_ModfStruct) {
            split_whole(&floats, x, &first[i], &second[i]);
            continue;
        }
        Value exponent;
        split_exponent(&floats, x, &first[i], &exponent);
        second[i] = integer_wrap(lowering->ir, second_type->scalar,
                                 integer_extend(lowering->ir, SCALAR_I32, bits_of(exponent), true,
                                                scalar_size(second_type->scalar) == 8));
    }
    lowering->definitions[instruction->result] = (Definition){.leaves = first};
    if (by_pointer)
        lower_store(lowering, instruction->operands[1], second);
}

void lower_float(Lowering *lowering, const Instruction *instruction) {
    const Op op = instruction->op;
    if (op == OP_Modf || op == OP_ModfStruct || op == OP_Frexp || op == OP_FrexpStruct)
        lower_split(lowering, instruction);
    else
        lower_componentwise(lowering, instruction, lower_float_component);
}
