#include "reducers/essence.h"

#include "reducers/rewrite.h"

#include <ctype.h>
#include <stdlib.h>

static bool has_numbered_name(const Module *module, Id id, const char *stem) {
    const char *const name = module->ids[id].name;
    return name && strncmp(name, stem, strlen(stem)) == 0 &&
           isdigit((unsigned char)name[strlen(stem)]);
}

// By id: what reducers/realise.c added for ports, known by the names that it gives.
static const bool *find_plumbing(Arena *arena, const Module *module) {
    bool *const plumbing = NEW_ARRAY(arena, bool, module->bound);
    bool *const feeds_input = NEW_ARRAY(arena, bool, module->bound);
    for (uint32_t i = module->instruction_count; i-- > 0;) {
        const Instruction *const instruction = &module->instructions[i];
        const Id id = instruction->result;
        const char *const name = module->ids[id].name;
        feeds_input[id] |= has_numbered_name(module, id, "in") || (name && !strcmp(name, "lane"));
        plumbing[id] = feeds_input[id] || has_numbered_name(module, id, "out");
        for (uint32_t k = 0; id && feeds_input[id] && k < instruction->operand_count; k++)
            if (instruction_operand_is_id(module, instruction, k))
                feeds_input[instruction->operands[k]] = true;
    }
    return plumbing;
}

static uint32_t unusual_width(const Type *type) {
    const bool is_numeric = type && type->kind >= TYPE_SCALAR && type->kind <= TYPE_MATRIX;
    return is_numeric && scalar_width(type->scalar) != 32 ? scalar_width(type->scalar) : 0;
}

// Widths count only where the operation looks at the bits.
static Ingredient ingredient_of(const Module *module, const Instruction *instruction) {
    const Family family = operations[instruction->op].family;
    Ingredient ingredient = {instruction->op, 0};
    if (instruction->op == OP_InBoundsAccessChain)
        ingredient.op = OP_AccessChain;
    if (instruction->op >= OP_DPdx && instruction->op <= OP_FwidthCoarse) // they fail together
        ingredient.op = OP_DPdx;
    // A conversion between integers cannot be tried with 32 bits alone.
    if (family < FAMILY_CONVERSION || family > FAMILY_PACK || instruction->op == OP_UConvert ||
        instruction->op == OP_SConvert)
        return ingredient;
    ingredient.width = unusual_width(module->ids[instruction->result].type);
    if (!ingredient.width)
        ingredient.width = unusual_width(module->ids[instruction->operands[0]].type);
    return ingredient;
}

// Any case has these, or they come with another that says more.
static bool is_commonplace(const Module *module, const Instruction *instruction) {
    switch (instruction->op) {
    case OP_Load:
    case OP_Store:
    case OP_Function:
    case OP_FunctionParameter:
    case OP_FunctionEnd:
    case OP_Label:
    case OP_Branch:
    case OP_BranchConditional:
    case OP_Return:
    case OP_ReturnValue:
    case OP_Unreachable: return true;
    case OP_AccessChain:
    case OP_InBoundsAccessChain:
        return pointer_root(module, instruction->result)->op == OP_Variable &&
               !is_own_variable(pointer_root(module, instruction->result));
    case OP_Variable: return !is_own_variable(instruction);
    default: {
        const Family family = operations[instruction->op].family;
        return family == FAMILY_META || family == FAMILY_TYPE || family == FAMILY_CONSTANT;
    }
    }
}

static int by_operation(const void *first, const void *second) {
    const Ingredient *const left = first;
    const Ingredient *const right = second;
    const int names = strcmp(operations[left->op].name, operations[right->op].name);
    return names ? names : (int)left->width - (int)right->width;
}

static bool contains(const Ingredients *list, Ingredient ingredient) {
    for (uint32_t i = 0; i < list->count; i++)
        if (by_operation(&list->items[i], &ingredient) == 0)
            return true;
    return false;
}

static bool has_control_flow(const Module *module) {
    return module->blocks.count > 1;
}

Ingredients essence_of(Arena *arena, const Case *reduced, Op first_wrong) {
    Ingredients found = {};
    for (uint32_t s = 0; s < reduced->shaders.count; s++) {
        const Module *const module = reduced->shaders.items[s].module;
        const bool *const plumbing = find_plumbing(arena, module);
        const bool *const counts = find_counters(arena, module);
        for (uint32_t i = 0; i < module->instruction_count; i++) {
            const Instruction *const instruction = &module->instructions[i];
            // A bug in control flow needs something to count and to compute, but any will do.
            const bool is_filler = has_control_flow(module) && instruction->op != first_wrong &&
                                   (counts[i] || instruction->op == OP_AccessChain ||
                                    plainest_operation(module, instruction) == instruction->op);
            const bool is_plumbing = plumbing[instruction->result] &&
                                     !(instruction->op == first_wrong && op_is_pure(first_wrong));
            if (!is_filler && !is_commonplace(module, instruction) && !is_plumbing &&
                !contains(&found, ingredient_of(module, instruction)))
                LIST_PUSH(arena, &found, ingredient_of(module, instruction));
        }
    }
    if (found.count > 1)
        qsort(found.items, found.count, sizeof(Ingredient), by_operation);
    return found;
}

static bool is_ingredient(const Module *module, const Instruction *instruction,
                          Ingredient ingredient) {
    const Ingredient own = ingredient_of(module, instruction);
    return own.op == ingredient.op && (!ingredient.width || own.width == ingredient.width);
}

uint32_t essence_count(const Case *test_case, Ingredient ingredient) {
    uint32_t count = 0;
    for (uint32_t s = 0; s < test_case->shaders.count; s++) {
        const Module *const module = test_case->shaders.items[s].module;
        for (uint32_t i = 0; i < module->instruction_count; i++)
            count += is_ingredient(module, &module->instructions[i], ingredient);
    }
    return count;
}

bool essence_is_removable(Ingredient ingredient) {
    return operations[ingredient.op].family >= FAMILY_COMPOSITE &&
           operations[ingredient.op].family <= FAMILY_DERIVATIVE;
}

static bool replace_by_held(Rewrite *rewrite, const Trace *trace, const Ingredients *ingredients) {
    if (setjmp(rewrite->bailout.jump))
        return false;
    const Module *const module = rewrite->module;
    const TraceEvent **const last =
        NEW_ARRAY(rewrite->arena, const TraceEvent *, module->instruction_count);
    for (uint32_t e = 0; e < trace->events.count; e++)
        last[trace->events.items[e].instruction] = &trace->events.items[e];
    const bool *const counts = find_counters(rewrite->arena, module);
    for (uint32_t i = module->first_function; i < module->instruction_count; i++) {
        const Instruction *const instruction = &module->instructions[i];
        bool goes = false;
        for (uint32_t k = 0; k < ingredients->count; k++)
            goes |= is_ingredient(module, instruction, ingredients->items[k]);
        const Type *const type = module->ids[instruction->result].type;
        if (!goes || counts[i] || !type_fits_port(type))
            continue;
        uint64_t leaves[MAX_PORT_LEAVES];
        for (uint32_t leaf = 0; last[i] && leaf < type->leaf_count; leaf++)
            leaves[leaf] = trace->values.items[last[i]->first_value + leaf].nominal;
        editor_replace_uses(rewrite->editor, instruction->result,
                            constant_of(rewrite->editor, type, last[i] ? leaves : nullptr));
        editor_remove(rewrite->editor, i);
    }
    rewrite_commit(rewrite);
    return true;
}

bool essence_remove(Arena *arena, const Case *test_case, const Trace *trace,
                    const Ingredients *ingredients, Case *out) {
    Rewrite rewrite;
    rewrite_begin(&rewrite, arena, &(Draft){.test_case = *test_case});
    if (test_case->shaders.count != 1 || !replace_by_held(&rewrite, trace, ingredients))
        return false;
    *out = rewrite.draft.test_case;
    out->choices = (Choices){};
    out->shaders.items[0].glsl = nullptr;
    return true;
}
