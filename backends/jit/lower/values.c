// From ids to the IR values of their leaves, and back.
#include "backends/jit/lower/lowering.h"

enum { MAX_LEAVES_MADE = 1 << 24 }; // copying composites takes memory, though it makes no nodes

Bits *lower_leaves(Lowering *lowering, uint32_t count) {
    lowering->leaves_made += count;
    if (lowering->leaves_made > MAX_LEAVES_MADE)
        ir_too_large(lowering->ir);
    return NEW_ARRAY(lowering->arena, Bits, count);
}

Bits *lower_result(Lowering *lowering, const Instruction *instruction) {
    Bits *leaves = lower_leaves(lowering, lower_type_of(lowering, instruction->result)->leaf_count);
    lowering->definitions[instruction->result] = (Definition){.leaves = leaves};
    return leaves;
}

const Bits *lower_value(Lowering *lowering, Id id) {
    const Definition *definition = &lowering->definitions[id];
    if (definition->carriers)
        return lower_read_variables(lowering, lower_type_of(lowering, id), definition->carriers);
    if (!definition->leaves)
        bail(lowering->ir->bailout, ERROR_INVALID, "%%%u is used where it has no value", id);
    return definition->leaves;
}

Value lower_index(Lowering *lowering, Id id) {
    const Scalar scalar = lower_type_of(lowering, id)->scalar;
    return integer_extend(lowering->ir, scalar, *lower_value(lowering, id), true, false).low;
}

Bits *lower_zeros(Lowering *lowering, const Type *type) {
    Bits *leaves = lower_leaves(lowering, type->leaf_count);
    for (uint32_t i = 0; i < type->leaf_count; i++) {
        const Type *leaf = type_leaf(type, i);
        leaves[i] =
            (Bits){leaf_is_mask(leaf) ? IR_FALSE : IR_ZERO, leaf_is_wide(leaf) ? IR_ZERO : 0};
    }
    return leaves;
}

Floats lower_floats(Lowering *lowering, const Instruction *instruction, Scalar scalar) {
    if (!scalar_is_float(scalar))
        return floats_plain(lowering->ir, scalar);
    const uint32_t modes = lowering->entry->float_modes[scalar - SCALAR_F16];
    const uint32_t decorations = lowering->module->ids[instruction->result].flags;
    const bool strict = (decorations & (ID_NO_CONTRACTION | ID_FAST_MATH_MODE)) ||
                        lowering->entry->fast_math[scalar - SCALAR_F16] != NONE;
    bool toward_zero = modes & FLOAT_ROUND_ZERO;
    if (decorations & ID_ROUNDING_MODE)
        toward_zero = module_decoration(lowering->module, instruction->result, NONE,
                                        SpvDecorationFPRoundingMode, 0) == SpvFPRoundingModeRTZ;
    return (Floats){.ir = lowering->ir,
                    .scalar = scalar,
                    .flags = toward_zero ? NODE_TOWARD_ZERO
                             : strict    ? 0
                                         : NODE_CONTRACT | (scalar == SCALAR_F16 ? NODE_HALF : 0),
                    .flushes = modes & FLOAT_DENORM_FLUSH,
                    .keeps_denormals = modes & FLOAT_DENORM_PRESERVE};
}

IrVariable **lower_variables(Lowering *lowering, const Type *type) {
    IrVariable **variables = NEW_ARRAY(lowering->arena, IrVariable *, 2 * type->leaf_count);
    if ((lowering->leaves_made += 8 * type->leaf_count) > MAX_LEAVES_MADE)
        ir_too_large(lowering->ir);
    for (uint32_t i = 0; i < type->leaf_count; i++) {
        const Type *leaf = type_leaf(type, i);
        variables[2 * i] = ir_variable(lowering->ir, leaf_is_mask(leaf));
        variables[2 * i + 1] = leaf_is_wide(leaf) ? ir_variable(lowering->ir, false) : nullptr;
    }
    return variables;
}

void lower_write_variables(Lowering *lowering, const Type *type, IrVariable **variables,
                           const Bits *leaves) {
    for (uint32_t i = 0; i < type->leaf_count; i++) {
        ir_write(lowering->ir, variables[2 * i], leaves[i].low);
        if (variables[2 * i + 1])
            ir_write(lowering->ir, variables[2 * i + 1], leaves[i].high);
    }
}

Bits *lower_read_variables(Lowering *lowering, const Type *type, IrVariable **variables) {
    Bits *leaves = lower_leaves(lowering, type->leaf_count);
    for (uint32_t i = 0; i < type->leaf_count; i++)
        leaves[i] = (Bits){ir_read(lowering->ir, variables[2 * i]),
                           variables[2 * i + 1] ? ir_read(lowering->ir, variables[2 * i + 1]) : 0};
    return leaves;
}

void lower_retire_variables(Lowering *lowering, const Type *type, IrVariable **variables) {
    for (uint32_t i = 0; i < 2 * type->leaf_count; i++)
        if (variables[i])
            ir_retire(lowering->ir, variables[i]);
}

void lower_componentwise(Lowering *lowering, const Instruction *instruction,
                         ComponentLowerer *lowerer) {
    const Type *type = lower_type_of(lowering, instruction->result);
    Component component = {.op = instruction->op, .result = type->scalar};
    const uint32_t count = MIN(instruction->operand_count, (uint32_t)COUNT_OF(component.args));
    const Bits *operands[COUNT_OF(component.args)];
    bool repeated[COUNT_OF(component.args)];
    for (uint32_t i = 0; i < count; i++) {
        const Type *operand_type = lower_type_of(lowering, instruction->operands[i]);
        operands[i] = lower_operand(lowering, instruction, i);
        component.types[i] = operand_type->scalar;
        repeated[i] = operand_type->leaf_count == 1;
    }
    component.floats = lower_floats(
        lowering, instruction, scalar_is_float(type->scalar) ? type->scalar : component.types[0]);
    Bits *result = lower_result(lowering, instruction);
    for (uint32_t leaf = 0; leaf < type->leaf_count; leaf++) {
        for (uint32_t i = 0; i < count; i++)
            component.args[i] = operands[i][repeated[i] ? 0 : leaf];
        result[leaf] = lowerer(lowering, &component);
    }
}
