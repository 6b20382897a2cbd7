// Mutations of operands: constants become inputs, inputs constants, and constants other constants.
// So code that a compiler folded must be run, and code that it ran can be folded.
#include "corpus/mutator/mutation.h"

// The first operand that is a constant number, or NONE.
static uint32_t constant_operand(const Module *module, const Instruction *instruction) {
    const Op op = instruction->op;
    const bool is_store = op == OP_Store;
    if (!operations[op].signature[0] && !is_store && op != OP_Select && op != OP_CompositeConstruct)
        return NONE;
    for (uint32_t i = is_store; i < (is_store ? 2 : instruction->operand_count); i++) {
        const Instruction *const definition = module->ids[instruction->operands[i]].definition;
        if (operations[definition->op].family == FAMILY_CONSTANT &&
            is_number_type(module, definition->type) &&
            type_of_id(module, definition->type)->scalar != SCALAR_BOOL)
            return i;
    }
    return NONE;
}

static bool has_constant(const Module *module, const Instruction *instruction) {
    return constant_operand(module, instruction) != NONE;
}

static void replace_operand(const Mutation *mutation, const Instruction *site, uint32_t operand,
                            Id value) {
    Id *const operands =
        arena_copy(mutation->arena, site->operands, site->operand_count * sizeof(Id));
    operands[operand] = value;
    redefine(mutation, site, site->op, (Words){operands, site->operand_count});
}

// A lane adds from 0 to 3 to the constant, so it mostly stays fit for its use.
bool mutate_constant_to_input(const Mutation *mutation) {
    const Instruction *const site = seek_site(mutation, has_constant);
    if (!site)
        return false;
    Editor *const editor = mutation->editor;
    const uint32_t operand = constant_operand(mutation->module, site);
    const Type *const type = type_of_id(mutation->module, site->operands[operand]);
    const Scalar scalar = type->scalar;
    const Op conversion = scalar_is_float(scalar)      ? OP_ConvertUToF
                          : scalar_width(scalar) == 32 ? OP_Bitcast
                                                       : OP_SConvert;
    Id change = emit_lane_bits(mutation, site, 1 + random_below(mutation->random, 2));
    if (scalar != SCALAR_U32)
        change = editor_emit(editor, conversion, editor_type(editor, scalar, 1), WORDS(change));
    if (type->count > 1)
        change = editor_emit(editor, OP_CompositeConstruct, type->id,
                             (Words){(const Id[]){change, change, change, change}, type->count});
    replace_operand(mutation, site, operand,
                    editor_emit(editor, scalar_is_float(scalar) ? OP_FAdd : OP_IAdd, type->id,
                                WORDS(site->operands[operand], change)));
    return true;
}

bool mutate_constant(const Mutation *mutation) {
    const Instruction *const site = seek_site(mutation, has_constant);
    if (!site)
        return false;
    const uint32_t operand = constant_operand(mutation->module, site);
    const Type *const type = type_of_id(mutation->module, site->operands[operand]);
    replace_operand(mutation, site, operand, notable_constant(mutation, type->scalar, type->count));
    return true;
}

// Not of a built-in integer, since lanes that lose their own number race.
static bool loads_input(const Module *module, const Instruction *instruction) {
    if (instruction->op != OP_Load || !is_number_type(module, instruction->type))
        return false;
    const SpvStorageClass storage = type_of_id(module, instruction->operands[0])->storage;
    if (storage == SpvStorageClassInput)
        return scalar_is_float(type_of_id(module, instruction->type)->scalar);
    return storage == SpvStorageClassUniform || storage == SpvStorageClassPushConstant ||
           storage == SpvStorageClassStorageBuffer;
}

bool mutate_input_to_constant(const Mutation *mutation) {
    const Instruction *const site = seek_site(mutation, loads_input);
    if (!site)
        return false;
    const Type *const type = type_of_id(mutation->module, site->type);
    redefine(mutation, site, OP_CopyObject,
             WORDS(notable_constant(mutation, type->scalar, type->count)));
    return true;
}
