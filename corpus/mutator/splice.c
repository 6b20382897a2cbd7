// Grafts an expression from another shader of the corpus onto a value. The expression's leaves
// become that value and others from before it in its block.
#include "corpus/mutator/mutation.h"

constexpr uint32_t MOST_DEPTH = 4;
constexpr uint32_t DONOR_ATTEMPTS = 8;

typedef struct {
    const Mutation *mutation;
    const Module *donor;
    const Instruction *site;
    Id value; // what the site computed
    bool has_used_value;
} Graft;

// Types that every module has.
static bool is_of_words(const Module *module, Id value) {
    const Type *const type = type_of_id(module, value);
    return (type->kind == TYPE_SCALAR || type->kind == TYPE_VECTOR) &&
           scalar_width(type->scalar) == 32;
}

// An integer division or a conversion would be undefined on values that were not made for it.
static bool may_move(const Module *module, const Instruction *instruction) {
    const Op op = instruction->op;
    if (!operations[op].signature[0] || operations[op].family == FAMILY_DERIVATIVE ||
        (op >= OP_UDiv && op <= OP_SMod) || op == OP_ConvertFToS || op == OP_ConvertFToU)
        return false;
    for (uint32_t i = 0; i < instruction->operand_count; i++)
        if (!is_of_words(module, instruction->operands[i]))
            return false;
    return is_of_words(module, instruction->result);
}

static bool may_bear_graft(const Module *module, const Instruction *instruction) {
    return (instruction->op == OP_Load || is_plain_operation(module, instruction)) &&
           is_of_words(module, instruction->result);
}

static bool is_same_type(const Type *first, const Type *second) {
    return first->kind == second->kind && first->scalar == second->scalar &&
           first->count == second->count;
}

static Id emit_leaf(Graft *graft, const Type *type) {
    const Mutation *const mutation = graft->mutation;
    const Module *const module = mutation->module;
    if (!graft->has_used_value && is_same_type(type_of_id(module, graft->site->type), type)) {
        graft->has_used_value = true;
        return graft->value;
    }
    Id chosen = 0;
    uint32_t seen = 0;
    for (const Instruction *earlier = graft->site - 1; earlier->op != OP_Label; earlier--)
        if (earlier->type && is_same_type(type_of_id(module, earlier->type), type) &&
            random_below(mutation->random, ++seen) == 0)
            chosen = earlier->result;
    return chosen ? chosen : notable_constant(mutation, type->scalar, type->count);
}

static Id emit_expression(Graft *graft, Id donated, uint32_t depth) {
    Editor *const editor = graft->mutation->editor;
    const IdInfo *const info = &graft->donor->ids[donated];
    const Instruction *const instruction = info->definition;
    if (instruction->op == OP_Constant)
        return editor_constant(editor, info->type->scalar, info->bits);
    if (depth == 0 || !may_move(graft->donor, instruction))
        return emit_leaf(graft, info->type);
    Id operands[4];
    for (uint32_t i = 0; i < instruction->operand_count; i++)
        operands[i] = emit_expression(graft, instruction->operands[i], depth - 1);
    return editor_emit(editor, instruction->op,
                       editor_type(editor, info->type->scalar, info->type->count),
                       (Words){operands, instruction->operand_count});
}

bool mutate_by_splicing(const Mutation *mutation) {
    const Instruction *const site = seek_site(mutation, may_bear_graft);
    for (uint32_t attempt = 0; site && attempt < DONOR_ATTEMPTS; attempt++) {
        const Cases *const corpus = mutation->corpus;
        const Shader *const donor =
            &corpus->items[random_below(mutation->random, corpus->count)].shaders.items[0];
        const Instruction *const root = pick_site(mutation, donor, donor->module->bound, may_move);
        if (!root || !is_same_type(type_of_id(donor->module, root->type),
                                   type_of_id(mutation->module, site->type)))
            continue;
        Graft graft = {mutation, donor->module, site, .value = emit_copy(mutation, site, nullptr)};
        redefine(mutation, site, OP_CopyObject,
                 WORDS(emit_expression(&graft, root->result, MOST_DEPTH)));
        return true;
    }
    return false;
}
