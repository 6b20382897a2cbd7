// Reads the operands of an image instruction.
#include "backends/jit/lower/image/texture.h"

// Up to `most` leaves of a value, from `first` on, each as an f32 or an i32.
static void read_numbers(Lowering *lowering, Id id, uint32_t first, uint32_t most, Value *numbers) {
    const Type *type = lower_type_of(lowering, id);
    const Bits *leaves = lower_value(lowering, id);
    for (uint32_t i = 0; i < most && first + i < type->leaf_count; i++) {
        const Floats floats = floats_plain(lowering->ir, type_leaf(type, first + i)->scalar);
        if (scalar_is_float(floats.scalar)) {
            const Real real = real_from_bits(&floats, leaves[first + i]);
            numbers[i] = real.second ? real_narrow(&floats, real) : real.first;
        } else {
            numbers[i] = integer_extend(lowering->ir, floats.scalar, leaves[first + i],
                                        scalar_is_signed(floats.scalar), false)
                             .low;
        }
    }
}

// They follow their mask, in the order of its bits.
static void read_optional(Lowering *lowering, const Id *operands, Request *request) {
    const uint32_t mask = *operands++;
    if (mask & SpvImageOperandsBiasMask)
        read_numbers(lowering, *operands++, 0, 1, &request->bias);
    if (mask & SpvImageOperandsLodMask)
        read_numbers(lowering, *operands++, 0, 1, &request->lod);
    for (int axis = 0; axis < 2 && (mask & SpvImageOperandsGradMask); axis++)
        read_numbers(lowering, *operands++, 0, 3, request->gradients[axis]);
    if (mask & (SpvImageOperandsConstOffsetMask | SpvImageOperandsOffsetMask))
        read_numbers(lowering, *operands++, 0, 3, request->offsets[0]);
    if (mask & SpvImageOperandsConstOffsetsMask) {
        for (uint32_t i = 0; i < 4; i++)
            read_numbers(lowering, *operands, 2 * i, 2, request->offsets[i]);
        operands++;
    }
    if (mask & SpvImageOperandsSampleMask)
        read_numbers(lowering, *operands++, 0, 1, &request->sample);
    if (mask & SpvImageOperandsMinLodMask)
        read_numbers(lowering, *operands, 0, 1, &request->min_lod);
    if (mask & SpvImageOperandsOffsetsMask)
        UNSUPPORTED(lowering, "the Offsets image operand is not supported");
}

Request texture_read_request(Lowering *lowering, const Instruction *instruction) {
    const Op op = instruction->op;
    const Id *operands = instruction->operands;
    Request request = {.op = op,
                       .projects = op == OP_ImageSampleProjImplicitLod ||
                                   op == OP_ImageSampleProjExplicitLod ||
                                   op == OP_ImageSampleProjDrefImplicitLod ||
                                   op == OP_ImageSampleProjDrefExplicitLod};
    if (instruction->operand_count > 1)
        read_numbers(lowering, operands[1], 0, op == OP_ImageQuerySizeLod ? 1 : 4,
                     op == OP_ImageQuerySizeLod ? &request.lod : request.coordinates);
    // The table of operations says where the mask of optional operands is, if there can be one.
    const char *pattern = operations[op].operands, *mask = strchr(pattern, 'l');
    const uint32_t required = mask ? (uint32_t)(mask - pattern) : instruction->operand_count;
    uint64_t component = 0;
    if (op == OP_ImageGather && !module_constant(lowering->module, operands[2], &component))
        UNSUPPORTED(lowering, "the component that %%%u gathers is not a constant",
                    instruction->result);
    request.component = component % 4;
    if (required == 3 && op != OP_ImageGather && op != OP_ImageWrite)
        read_numbers(lowering, operands[2], 0, 1,
                     op == OP_ImageTexelPointer ? &request.sample : &request.reference);
    if (required < instruction->operand_count)
        read_optional(lowering, operands + required, &request);
    return request;
}
