// Conversions between numbers. Each rounds once, in the direction that the result's type asks for.
#include "backends/jit/lower/lowering.h"

static Value rounding(const Floats *floats, Opcode opcode, Value first, Value second, Value third) {
    return ir_build(floats->ir, &(Node){.opcode = opcode,
                                        .flags = floats->flags & NODE_TOWARD_ZERO,
                                        .args = {first, second, third}});
}

static Value single_from_word(const Floats *floats, Value word, bool is_signed) {
    Ir *ir = floats->ir;
    if (is_signed || ir_greatest(ir, word) <= INT32_MAX)
        return rounding(floats, IR_FROM_INT, word, 0, 0);
    const Value upper = ir_from_int(ir, word_field(ir, word, 16, 16, false));
    const Value lower = ir_from_int(ir, word_field(ir, word, 0, 16, false));
    return rounding(floats, IR_FMA, upper, ir_float(ir, 0x1p16F), lower);
}

// Makes a number of over 53 bits exact as an f64, keeping a trace of the bits that it drops, so
// that it still rounds to the same f32.
static Bits keep_53_bits(Ir *ir, Bits bits, bool is_signed) {
    const Value magnitude = is_signed ? ir_abs(ir, bits.high) : bits.high;
    const Value trace = ir_with(ir, IR_ADD, ir_with(ir, IR_AND, bits.low, 0x7FF), 0x7FF);
    const Value shortened = ir_with(ir, IR_AND, ir_or(ir, bits.low, trace), ~0x7FFU);
    bits.low = ir_select(ir, ir_is(ir, magnitude, AT_LEAST, 1 << 20), shortened, bits.low);
    return bits;
}

static Real real_from_integer(const Floats *floats, Scalar from, Bits bits, bool is_signed) {
    Ir *ir = floats->ir;
    const bool to_double = floats->scalar == SCALAR_F64;
    if (!bits.high) {
        const Value word = integer_extend(ir, from, bits, is_signed, false).low;
        return to_double
                   ? real_from_word(ir, word, is_signed)
                   : real_of(single_from_word(floats, word, is_signed || scalar_size(from) < 4));
    }
    if (!to_double)
        bits = keep_53_bits(ir, bits, is_signed);
    Floats doubles = *floats;
    doubles.scalar = SCALAR_F64;
    const Real upper = real_scale(&doubles, real_from_word(ir, bits.high, is_signed), 0x1p32);
    const Real sum = real_add(&doubles, upper, real_from_word(ir, bits.low, false));
    return to_double ? sum : real_of(real_narrow(floats, sum));
}

static Bits integer_from_real(const Floats *floats, Real real, Scalar to, bool is_signed) {
    Ir *ir = floats->ir;
    if (!real.second && scalar_size(to) < 8) {
        const Value word = ir_to_int(ir, real.first);
        if (is_signed || scalar_size(to) < 4)
            return integer_wrap(ir, to, bits_of(word));
        const Value excess = ir_to_int(ir, ir_fsub(ir, real.first, ir_float(ir, 0x1p31F)));
        return bits_of(ir_or(ir, word, ir_and(ir, excess, ir_with(ir, IR_SAR, word, 31))));
    }
    const Floats doubles = floats_plain(ir, SCALAR_F64);
    const Real whole =
        real_round(&doubles, ROUND_ZERO, real.second ? real : real_widen(ir, real.first));
    if (scalar_size(to) < 8)
        return integer_wrap(ir, to, bits_of(real_to_word(ir, whole)));
    const Real upper = real_round(&doubles, ROUND_DOWN, real_scale(&doubles, whole, 0x1p-32));
    const Real lower = real_subtract(&doubles, whole, real_scale(&doubles, upper, 0x1p32));
    return (Bits){real_to_word(ir, lower), real_to_word(ir, upper)};
}

// On the way to an f16, an inexact f32 is made odd, so that the second rounding is not misled.
static Value narrow_to_odd(Ir *ir, Real wide) {
    const Floats doubles = {.ir = ir, .scalar = SCALAR_F64, .flags = NODE_TOWARD_ZERO};
    const Value single = real_narrow(&doubles, wide);
    const Value inexact = real_compare(&doubles, real_widen(ir, single), UNEQUAL, wide);
    return ir_or(ir, single, ir_mask_to_int(ir, inexact));
}

static Real convert_real(const Floats *to, Scalar from, Bits bits) {
    const Floats source = floats_plain(to->ir, from);
    const Real real = real_from_bits(&source, bits);
    if ((from == SCALAR_F64) == (to->scalar == SCALAR_F64))
        return real;
    if (to->scalar == SCALAR_F64)
        return real_widen(to->ir, real.first);
    return real_of(to->scalar == SCALAR_F16 ? narrow_to_odd(to->ir, real) : real_narrow(to, real));
}

static Bits quantize(Ir *ir, Bits bits) {
    const Floats halves = {.ir = ir, .scalar = SCALAR_F16, .flushes = true};
    return bits_of(ir_from_half(ir, real_to_bits(&halves, real_of(bits.low)).low));
}

static Bits convert(Lowering *lowering, const Component *component) {
    Ir *ir = lowering->ir;
    const Floats *floats = &component->floats;
    const Scalar from = component->types[0], to = component->result;
    const Bits bits = component->args[0];
    const Op op = component->op;
    switch (op) {
    case OP_ConvertFToU:
    case OP_ConvertFToS:
        return integer_from_real(floats, real_from_bits(floats, bits), to, op == OP_ConvertFToS);
    case OP_ConvertUToF:
    case OP_ConvertSToF:
        return real_to_bits(floats, real_from_integer(floats, from, bits, op == OP_ConvertSToF));
    case OP_FConvert: return real_to_bits(floats, convert_real(floats, from, bits));
    case OP_QuantizeToF16: return quantize(ir, bits);
    default:
        return integer_wrap(
            ir, to, integer_extend(ir, from, bits, op == OP_SConvert, scalar_size(to) == 8));
    }
}

// Component 0 is the lowest bits. A word is made of as many whole pieces as fit, or is cut into
// them.
static void bitcast(Lowering *lowering, const Instruction *instruction) {
    Ir *ir = lowering->ir;
    const Type *from = lower_type_of(lowering, instruction->operands[0]);
    const Type *to = lower_type_of(lowering, instruction->result);
    const Bits *source = lower_operand(lowering, instruction, 0);
    const uint32_t from_width = scalar_width(from->scalar), to_width = scalar_width(to->scalar);
    const uint32_t piece = MIN(MIN(from_width, to_width), 32U);
    Bits *result = lower_result(lowering, instruction);
    for (uint32_t bit = 0; bit < to->leaf_count * to_width; bit += piece) {
        const Bits *read = &source[bit / from_width];
        Value value = bit % from_width < 32 ? read->low : read->high;
        if (piece < MIN(from_width, 32U))
            value = word_field(ir, value, bit % MIN(from_width, 32U), piece, false);
        Bits *written = &result[bit / to_width];
        Value *word = bit % to_width < 32 ? &written->low : &written->high;
        *word =
            *word ? ir_or(ir, *word, ir_with(ir, IR_SHL, value, bit % MIN(to_width, 32U))) : value;
    }
}

void lower_conversion(Lowering *lowering, const Instruction *instruction) {
    if (instruction->op == OP_Bitcast)
        bitcast(lowering, instruction);
    else
        lower_componentwise(lowering, instruction, convert);
}
