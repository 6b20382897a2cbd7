// Atomics and barriers. One thread runs everything in order, so scopes and semantics ask nothing.
#include "backends/jit/lower/lowering.h"

static Helper helper_for(Op op) {
    switch (op) {
    case OP_AtomicExchange: return HELPER_EXCHANGE;
    case OP_AtomicCompareExchange: return HELPER_COMPARE_EXCHANGE;
    case OP_AtomicSMin: return HELPER_SMIN;
    case OP_AtomicUMin: return HELPER_UMIN;
    case OP_AtomicSMax: return HELPER_SMAX;
    case OP_AtomicUMax: return HELPER_UMAX;
    case OP_AtomicAnd: return HELPER_AND;
    case OP_AtomicOr: return HELPER_OR;
    case OP_AtomicXor: return HELPER_XOR;
    default: return HELPER_ADD;
    }
}

static Bits combined_value(Lowering *lowering, const Instruction *instruction, Scalar scalar) {
    Ir *ir = lowering->ir;
    switch (instruction->op) {
    case OP_AtomicIIncrement: return bits_constant(ir, scalar, 1);
    case OP_AtomicIDecrement: return bits_constant(ir, scalar, UINT64_MAX);
    case OP_AtomicISub:
        return integer_negate_if(ir, IR_TRUE, *lower_operand(lowering, instruction, 3));
    case OP_AtomicCompareExchange: return *lower_operand(lowering, instruction, 4);
    default: return *lower_operand(lowering, instruction, 3);
    }
}

void lower_atomic(Lowering *lowering, const Instruction *instruction) {
    Ir *ir = lowering->ir;
    const Id pointer = instruction->operands[0];
    if (instruction->op == OP_AtomicLoad) {
        lowering->definitions[instruction->result] =
            (Definition){.leaves = lower_load(lowering, pointer)};
        return;
    }
    if (instruction->op == OP_AtomicStore) {
        lower_store(lowering, pointer, lower_operand(lowering, instruction, 3));
        return;
    }
    const Scalar scalar = lower_type_of(lowering, instruction->result)->scalar;
    const Storage *storage = lowering->definitions[pointer].storage;
    if (scalar_size(scalar) < 4 || (storage && storage->kind != STORAGE_SHARED))
        UNSUPPORTED(lowering, "the atomic %%%u is not on 32 or 64 bits of shared memory",
                    instruction->result);
    const Bits value = combined_value(lowering, instruction, scalar);
    const Bits comparand = instruction->op == OP_AtomicCompareExchange
                               ? *lower_operand(lowering, instruction, 5)
                               : (Bits){};
    const Access access =
        lower_access(lowering, *lower_value(lowering, pointer), scalar_size(scalar));
    Bits old = value;
    if (access.in_bounds != IR_FALSE) {
        Value mask = ir_compare(ir, IR_UCOMPARE, access.offset, AT_MOST, access.limit);
        mask = ir_and(ir, mask, access.in_bounds);
        mask = ir_clear(ir, lower_helper_lanes(lowering), mask);
        old = lower_helper_call(lowering, helper_for(instruction->op), scalar, mask, value,
                                comparand, ir_with(ir, IR_ADD, access.offset, access.start));
    }
    *lower_result(lowering, instruction) = old;
}

// The lanes of one vector are always in step, so only a wider workgroup has any waiting to do.
void lower_barrier(Lowering *lowering, const Instruction *instruction) {
    const uint32_t *size = lowering->entry->local_size;
    uint64_t scope = SpvScopeWorkgroup;
    module_constant(lowering->module, instruction->operands[0], &scope);
    if (instruction->op == OP_ControlBarrier && scope != SpvScopeSubgroup &&
        lowering->entry->stage == STAGE_COMPUTE &&
        size[0] * size[1] * size[2] > lowering->ir->lanes)
        ir_append(lowering->ir, &(Node){.opcode = IR_BARRIER});
}
