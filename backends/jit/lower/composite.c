// Constants, and the instructions that only rearrange leaves. Most of these make no code.
#include "backends/jit/lower/lowering.h"

static void concatenate(Lowering *lowering, const Instruction *instruction, Bits *result) {
    const uint32_t total = lower_type_of(lowering, instruction->result)->leaf_count;
    for (uint32_t i = 0, filled = 0; i < instruction->operand_count; i++) {
        const uint32_t count =
            MIN(lower_type_of(lowering, instruction->operands[i])->leaf_count, total - filled);
        memcpy(result + filled, lower_operand(lowering, instruction, i), count * sizeof(Bits));
        filled += count;
    }
}

void lower_constant(Lowering *lowering, const Instruction *instruction) {
    const IdInfo *info = &lowering->module->ids[instruction->result];
    if (instruction->op == OP_Undef || instruction->op == OP_ConstantNull)
        lowering->definitions[instruction->result] =
            (Definition){.leaves = lower_zeros(lowering, info->type)};
    else if (type_is_composite(info->type))
        concatenate(lowering, instruction, lower_result(lowering, instruction));
    else
        *lower_result(lowering, instruction) =
            bits_constant(lowering->ir, info->type->scalar, info->bits);
}

// The first leaf of the part that literal indices name, from the operand `first` on.
static uint32_t first_leaf(Lowering *lowering, const Instruction *instruction, uint32_t first) {
    const Type *type = lower_type_of(lowering, instruction->operands[first - 1]);
    uint32_t leaf = 0;
    for (uint32_t i = first; i < instruction->operand_count; i++) {
        // The validator cannot see this when a specialisation constant gives the length.
        if (!type_is_composite(type) || instruction->operands[i] >= type->count)
            bail(lowering->ir->bailout, ERROR_INVALID, "an index of %%%u selects nothing",
                 instruction->result);
        leaf += type_child_first_leaf(type, instruction->operands[i]);
        type = type_child(type, instruction->operands[i]);
    }
    return leaf;
}

static void insert(Lowering *lowering, const Instruction *instruction, Bits *result,
                   uint32_t count) {
    memcpy(result, lower_operand(lowering, instruction, 1), count * sizeof(Bits));
    memcpy(result + first_leaf(lowering, instruction, 2), lower_operand(lowering, instruction, 0),
           lower_type_of(lowering, instruction->operands[0])->leaf_count * sizeof(Bits));
}

static void shuffle(Lowering *lowering, const Instruction *instruction, Bits *result,
                    uint32_t count) {
    const Bits *first = lower_operand(lowering, instruction, 0);
    const Bits *second = lower_operand(lowering, instruction, 1);
    const uint32_t split = lower_type_of(lowering, instruction->operands[0])->count;
    const uint32_t total = split + lower_type_of(lowering, instruction->operands[1])->count;
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t index = instruction->operands[2 + i]; // or all ones, for an undefined value
        result[i] = index >= total  ? first[0]
                    : index < split ? first[index]
                                    : second[index - split];
    }
}

static void index_vector(Lowering *lowering, const Instruction *instruction, Bits *result) {
    Ir *ir = lowering->ir;
    const bool inserts = instruction->op == OP_VectorInsertDynamic;
    const Bits *vector = lower_operand(lowering, instruction, 0);
    const Value index = lower_index(lowering, instruction->operands[inserts ? 2 : 1]);
    result[0] = vector[0];
    for (uint32_t i = !inserts; i < lower_type_of(lowering, instruction->operands[0])->count; i++) {
        const Value chosen = ir_is(ir, index, EQUAL, i);
        if (inserts)
            result[i] =
                bits_select(ir, chosen, *lower_operand(lowering, instruction, 1), vector[i]);
        else
            result[0] = bits_select(ir, chosen, vector[i], result[0]);
    }
}

static void transpose(const Type *type, const Bits *matrix, Bits *result) {
    const uint32_t rows = type->element->count;
    for (uint32_t i = 0; i < type->leaf_count; i++)
        result[i] = matrix[i % rows * type->count + i / rows];
}

static Bits select_leaf(Lowering *lowering, const Component *component) {
    return bits_select(lowering->ir, component->args[0].low, component->args[1],
                       component->args[2]);
}

void lower_composite(Lowering *lowering, const Instruction *instruction) {
    Definition *definition = &lowering->definitions[instruction->result];
    if (instruction->op == OP_Select) {
        lower_componentwise(lowering, instruction, select_leaf);
        return;
    }
    if (instruction->op == OP_CopyObject || instruction->op == OP_CopyLogical ||
        instruction->op == OP_CompositeExtract) {
        *definition = lowering->definitions[instruction->operands[0]];
        definition->leaves =
            lower_operand(lowering, instruction, 0) + first_leaf(lowering, instruction, 1);
        definition->carriers = nullptr;
        return;
    }
    const Type *type = lower_type_of(lowering, instruction->result);
    Bits *result = lower_result(lowering, instruction);
    switch (instruction->op) {
    case OP_CompositeConstruct: concatenate(lowering, instruction, result); break;
    case OP_CompositeInsert: insert(lowering, instruction, result, type->leaf_count); break;
    case OP_VectorShuffle: shuffle(lowering, instruction, result, type->leaf_count); break;
    case OP_Transpose: transpose(type, lower_operand(lowering, instruction, 0), result); break;
    default: index_vector(lowering, instruction, result);
    }
}
