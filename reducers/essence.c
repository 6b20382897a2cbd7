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

typedef struct {
    const char *name;
    Op first, last;
} Kin;

// Operations that fail together.
static const Kin kindred[] = {{"AccessChain", OP_AccessChain, OP_InBoundsAccessChain},
                              {"derivative", OP_DPdx, OP_FwidthCoarse},
                              {"integer-min-max", OP_SMin, OP_UClamp}};

// Widths count only where the operation looks at the bits, and could have done so at 32 alone.
static uint32_t telling_width(const Module *module, const Instruction *instruction) {
    const Family family = operations[instruction->op].family;
    if (family < FAMILY_CONVERSION || family > FAMILY_PACK || instruction->op == OP_UConvert ||
        instruction->op == OP_SConvert || instruction->op == OP_Bitcast)
        return 0;
    const uint32_t width = unusual_width(module->ids[instruction->result].type);
    return width ? width : unusual_width(module->ids[instruction->operands[0]].type);
}

static Ingredient ingredient_of(const Module *module, const Instruction *instruction,
                                const EssenceOptions *options) {
    const Op op = instruction->op;
    for (const Kin *kin = kindred; kin < kindred + COUNT_OF(kindred); kin++)
        if (op >= kin->first && op <= kin->last &&
            (kin->first != OP_SMin || options->shares_integer_order))
            return (Ingredient){kin->first, kin->last, 0};
    return (Ingredient){op, op, telling_width(module, instruction)};
}

const char *ingredient_name(Arena *arena, Ingredient ingredient) {
    for (const Kin *kin = kindred; kin < kindred + COUNT_OF(kindred); kin++)
        if (ingredient.first == kin->first && ingredient.last == kin->last)
            return kin->name;
    const char *const name = operations[ingredient.first].name;
    return ingredient.width ? arena_printf(arena, "%s.%u", name, ingredient.width) : name;
}

bool ingredient_parse(Arena *arena, const char *word, Ingredient *ingredient) {
    const char *const width = strchrnul(word, '.');
    const Op op = op_from_name(arena_strndup(arena, word, (size_t)(width - word)));
    *ingredient = (Ingredient){op, op, *width ? (uint32_t)strtoul(width + 1, nullptr, 10) : 0};
    for (const Kin *kin = kindred; kin < kindred + COUNT_OF(kindred); kin++)
        if (strcmp(word, kin->name) == 0)
            *ingredient = (Ingredient){kin->first, kin->last, 0};
    return ingredient->first != OP_UNKNOWN;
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
    case OP_Switch: return instruction_target_count(module, instruction) == 1;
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
    const int names = strcmp(operations[left->first].name, operations[right->first].name);
    return names ? names : (int)left->width - (int)right->width;
}

static bool contains(const Ingredients *list, Ingredient ingredient) {
    for (uint32_t i = 0; i < list->count; i++)
        if (by_operation(&list->items[i], &ingredient) == 0)
            return true;
    return false;
}

// What a module has that other things are only there to serve.
typedef struct {
    bool has_branches, has_loop, has_switch, has_atomic;
} Outline;

static Outline outline_of(const Module *module) {
    Outline outline = {.has_branches = module->blocks.count > 1};
    for (uint32_t i = module->first_function; i < module->instruction_count; i++) {
        const Instruction *const each = &module->instructions[i];
        outline.has_loop |= each->op == OP_LoopMerge;
        outline.has_switch |= each->op == OP_Switch && !is_commonplace(module, each);
        outline.has_atomic |= operations[each->op].family == FAMILY_ATOMIC;
    }
    return outline;
}

// Whether phis or loads only carry a value that went wrong elsewhere.
static bool only_carries(Op op, const EssenceOptions *options) {
    return options->promotes_variables ||
           (options->first_wrong != OP_UNKNOWN && options->first_wrong != op);
}

static bool blames_flow(const EssenceOptions *options) {
    const Family family = operations[options->first_wrong].family;
    return options->first_wrong != OP_UNKNOWN &&
           (family == FAMILY_CONTROL || family == FAMILY_MEMORY);
}

// A backend merges values in one way, whether after an if, a switch, a call or a discard.
static bool loses_merged_value(const EssenceOptions *options) {
    return options->promotes_variables &&
           (options->first_wrong == OP_Phi || options->first_wrong == OP_Load);
}

// A bug in control flow needs something to decide, to compute and to keep, but any will do. An
// atomic needs a place, and a way to show it.
static bool is_scaffolding(const Module *module, const Instruction *instruction, Outline outline,
                           const EssenceOptions *options) {
    if (options->is_front_end && operations[instruction->op].family <= FAMILY_COMPOSITE)
        return true;
    if (loses_merged_value(options) && outline.has_branches &&
        operations[instruction->op].family == FAMILY_CONTROL)
        return instruction->op != (outline.has_loop ? OP_LoopMerge : OP_SelectionMerge);
    switch (instruction->op) {
    case OP_SelectionMerge: return outline.has_loop || outline.has_switch;
    case OP_Phi: return only_carries(OP_Phi, options);
    case OP_Variable:
        return outline.has_atomic || (outline.has_branches && only_carries(OP_Load, options));
    case OP_CopyMemory:
    case OP_Modf:
    case OP_Frexp: return outline.has_branches && instruction->op != options->first_wrong;
    case OP_AccessChain:
    case OP_InBoundsAccessChain: return outline.has_atomic || outline.has_branches;
    case OP_ImageTexelPointer:
    case OP_ControlBarrier:
    case OP_MemoryBarrier: return outline.has_atomic;
    default:
        return outline.has_branches &&
               (plainest_operation(module, instruction) == instruction->op ||
                (blames_flow(options) && (op_is_pure(instruction->op) ||
                                          operations[instruction->op].family == FAMILY_ATOMIC)));
    }
}

static void add_ingredients(Arena *arena, const Module *module, const EssenceOptions *options,
                            Ingredients *found) {
    const bool *const plumbing = find_plumbing(arena, module);
    const bool *const counts = find_counters(arena, module);
    const Outline outline = outline_of(module);
    for (uint32_t i = 0; i < module->instruction_count; i++) {
        const Instruction *const each = &module->instructions[i];
        const bool is_blamed = each->op == options->first_wrong && op_is_pure(each->op);
        const bool only_counts = counts[i] && each->op != OP_Switch &&
                                 (each->op != options->first_wrong || options->promotes_variables);
        if (!is_blamed && (is_commonplace(module, each) || plumbing[each->result] || only_counts ||
                           is_scaffolding(module, each, outline, options)))
            continue;
        if (!contains(found, ingredient_of(module, each, options)))
            LIST_PUSH(arena, found, ingredient_of(module, each, options));
    }
}

Ingredients essence_of(Arena *arena, const Case *reduced, const EssenceOptions *options) {
    Ingredients found = {};
    for (uint32_t s = 0; s < reduced->shaders.count; s++)
        add_ingredients(arena, reduced->shaders.items[s].module, options, &found);
    if (found.count > 1)
        qsort(found.items, found.count, sizeof(Ingredient), by_operation);
    return found;
}

static bool is_in_loop(const Module *module, const FlowBlock *flow, uint32_t block) {
    do
        block = flow[block].header;
    while (block != NONE && !module->blocks.items[block].continue_target);
    return block != NONE;
}

// Whether one case of the switch that ends a block goes on into another.
static bool falls_through(const Module *module, const FlowBlock *flow, uint32_t block) {
    const Instruction *const choice = flow_terminator(module, block);
    for (uint32_t t = 0; choice->op == OP_Switch && t < instruction_target_count(module, choice);
         t++) {
        const FlowBlock *const target =
            &flow[flow_index(module, instruction_target(module, choice, t))];
        if (target->owner == NONE && target->predecessors.count > 1 &&
            !module_block(module, instruction_target(module, choice, t))->continue_target)
            return true;
    }
    return false;
}

const char *essence_shapes(Arena *arena, const Case *reduced) {
    bool nests = false;
    bool falls = false;
    for (uint32_t s = 0; s < reduced->shaders.count; s++) {
        const Module *const module = reduced->shaders.items[s].module;
        const FlowBlock *const flow = flow_analyse(arena, module);
        for (uint32_t b = 0; b < module->blocks.count; b++) {
            nests |= module->blocks.items[b].continue_target && is_in_loop(module, flow, b);
            falls |= flow[b].reachable && falls_through(module, flow, b);
        }
    }
    return arena_printf(arena, "%s%s", falls ? " fall-through" : "", nests ? " nested-loops" : "");
}

static bool is_ingredient(const Module *module, const Instruction *instruction,
                          Ingredient ingredient) {
    return instruction->op >= ingredient.first && instruction->op <= ingredient.last &&
           (!ingredient.width || telling_width(module, instruction) == ingredient.width);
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
    return operations[ingredient.first].family >= FAMILY_COMPOSITE &&
           operations[ingredient.first].family <= FAMILY_DERIVATIVE;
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
