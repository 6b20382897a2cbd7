// Packing small floats into a word, and unpacking them.
#include "backends/jit/lower/lowering.h"

static float greatest_field(uint32_t width, bool is_signed) {
    return (float)((1U << (width - is_signed)) - 1);
}

Value single_from_normalised(Ir *ir, Value field, uint32_t width, bool is_signed) {
    const Value whole = ir_from_int(ir, field);
    const Value x = ir_fdiv(ir, whole, ir_float(ir, greatest_field(width, is_signed)));
    return is_signed ? ir_fmax(ir, x, ir_float(ir, -1)) : x;
}

Value single_to_normalised(Ir *ir, Value x, uint32_t width, bool is_signed) {
    const Floats singles = floats_plain(ir, SCALAR_F32);
    const Real clamped = real_clamp(&singles, real_of(x), is_signed ? -1 : 0, 1);
    const Real scaled = real_scale(&singles, clamped, greatest_field(width, is_signed));
    return word_field(ir, ir_to_int(ir, real_round(&singles, ROUND_EVEN, scaled).first), 0, width,
                      false);
}

void lower_pack(Lowering *lowering, const Instruction *instruction) {
    Ir *ir = lowering->ir;
    const Op op = instruction->op;
    const Bits *operand = lower_operand(lowering, instruction, 0);
    const uint32_t packed_count = lower_type_of(lowering, instruction->operands[0])->leaf_count;
    const uint32_t unpacked_count = lower_type_of(lowering, instruction->result)->leaf_count;
    Bits *result = lower_result(lowering, instruction);
    if (op == OP_PackDouble2x32) {
        result[0] = (Bits){operand[0].low, operand[1].low};
        return;
    }
    if (op == OP_UnpackDouble2x32) {
        result[0] = bits_of(operand->low);
        result[1] = bits_of(operand->high);
        return;
    }
    const bool is_half = op == OP_PackHalf2x16 || op == OP_UnpackHalf2x16;
    const bool is_signed = op == OP_PackSnorm4x8 || op == OP_PackSnorm2x16 ||
                           op == OP_UnpackSnorm4x8 || op == OP_UnpackSnorm2x16;
    const uint32_t count = MAX(packed_count, unpacked_count), width = 32 / count;
    const Floats halves = lower_floats(lowering, instruction, SCALAR_F16);
    result[0].low = IR_ZERO;
    for (uint32_t i = 0; i < count && packed_count > 1; i++) {
        const Value field = is_half ? ir_unary(ir, IR_TO_HALF, ROUND_EVEN, operand[i].low)
                                    : single_to_normalised(ir, operand[i].low, width, is_signed);
        result[0].low = ir_or(ir, result[0].low, ir_with(ir, IR_SHL, field, i * width));
    }
    for (uint32_t i = 0; i < count && unpacked_count > 1; i++) {
        const Value field = word_field(ir, operand->low, i * width, width, is_signed);
        result[i].low = is_half ? ir_from_half(ir, real_flush(&halves, bits_of(field)).low)
                                : single_from_normalised(ir, field, width, is_signed);
    }
}
