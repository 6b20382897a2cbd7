// Chooses what to probe.
#include "core/probe.h"

#include <stdlib.h>

enum {
    MAX_PROBED_LEAVES = 64,
    MAX_PROBED_COMPARISONS = 64,
    MAX_ROUNDS = 8, // of following values backwards; stopping early only adds probes
};

static bool is_made_of_scalars(const Type *type) {
    if (type->leaf_count == 0 || type->leaf_count > MAX_PROBED_LEAVES)
        return false;
    for (uint32_t leaf = 0; leaf < type->leaf_count; leaf++)
        if (type_leaf(type, leaf)->kind != TYPE_SCALAR)
            return false;
    return true;
}

Id probe_value(const Module *module, uint32_t instruction) {
    const Instruction *const site = &module->instructions[instruction];
    if (site->op == OP_Store || site->op == OP_AtomicStore)
        return site->operands[site->op == OP_Store ? 1 : 3];
    return site->type ? site->result : 0;
}

bool probe_is_possible(const Shader *shader, uint32_t instruction) {
    const Id value = probe_value(shader->module, instruction);
    const bool is_parameter = shader->module->instructions[instruction].op == OP_FunctionParameter;
    return value && (is_parameter || module_block_at(shader->module, instruction)) &&
           is_made_of_scalars(shader->module->ids[value].type);
}

static bool derives_pointer(const Instruction *instruction) {
    return instruction->op == OP_AccessChain || instruction->op == OP_InBoundsAccessChain;
}

// The variable or parameter that a pointer leads into, if access chains alone made it.
static const Instruction *root_of(const Module *module, Id pointer) {
    const Instruction *root = module->ids[pointer].definition;
    while (derives_pointer(root))
        root = module->ids[root->operands[0]].definition;
    return root;
}

Id probe_variable(const Module *module, uint32_t instruction) {
    const Instruction *const store = &module->instructions[instruction];
    if (store->op != OP_Store)
        return 0;
    const Instruction *const root = root_of(module, store->operands[0]);
    return root->op == OP_Variable ? root->result : 0;
}

static void add_probe(Arena *arena, const Shader *shader, uint32_t instruction, Probes *probes) {
    if (probe_is_possible(shader, instruction))
        LIST_PUSH(arena, &probes->list, (Probe){.instruction = instruction});
}

// What is known of each id.
typedef struct {
    const Module *module;
    LIST(uint32_t) body; // the instructions of the entry point's functions
    // A pointer counts as read unless all that is done with it is to store through it.
    bool *read;
    // An output is computed from it. A branch or a selection shows just one bit of what it
    // compared, so its condition does not count, unless it ends a loop.
    bool *shown;
    bool *ends_loop;
    bool has_output, changed;
} Survey;

static bool points_inside(const Module *module, Id pointer) {
    const SpvStorageClass storage = module->ids[pointer].type->storage;
    return storage == SpvStorageClassFunction || storage == SpvStorageClassPrivate ||
           storage == SpvStorageClassWorkgroup;
}

static void note_reads(Survey *survey, const Instruction *user) {
    const bool writes_only =
        user->op == OP_Store || (derives_pointer(user) && !survey->read[user->result]);
    for (uint32_t i = writes_only; i < user->operand_count; i++)
        if (operations[user->op].family != FAMILY_META &&
            instruction_operand_is_id(survey->module, user, i))
            survey->read[user->operands[i]] = true;
    if (user->op == OP_LoopMerge)
        survey->ends_loop[user->operands[0]] = true;
}

static void show_if(Survey *survey, bool condition, Id id) {
    survey->changed |= condition && !survey->shown[id];
    survey->shown[id] |= condition;
}

static void follow_call(Survey *survey, const Instruction *call) {
    const Module *const module = survey->module;
    const Function *const callee = module_function(module, call->operands[0]);
    show_if(survey, survey->shown[call->result], callee->id);
    for (uint32_t i = 0; i < callee->parameter_count; i++) {
        const Id argument = call->operands[i + 1], parameter = callee->parameters[i];
        show_if(survey, survey->shown[parameter], argument);
        if (module->ids[argument].type->kind == TYPE_POINTER)
            show_if(survey, survey->shown[root_of(module, argument)->result], parameter);
    }
}

static bool is_shown(Survey *survey, const Instruction *instruction) {
    const uint32_t *const operands = instruction->operands;
    const Op op = instruction->op;
    if (op == OP_ReturnValue) {
        const Module *const module = survey->module;
        const Block *const block = module_block_at(module, module_index_of(module, instruction));
        return survey->shown[module->functions.items[block->function].id];
    }
    if (op == OP_BranchConditional)
        return survey->ends_loop[operands[1]] || survey->ends_loop[operands[2]];
    const bool writes = op == OP_Store || op == OP_CopyMemory || op == OP_ImageWrite ||
                        (operations[op].family == FAMILY_ATOMIC && op != OP_AtomicLoad);
    if (!writes)
        return survey->shown[instruction->result];
    const bool is_output = op == OP_ImageWrite || !points_inside(survey->module, operands[0]);
    survey->has_output |= is_output;
    return is_output || survey->shown[instruction->result] ||
           survey->shown[root_of(survey->module, operands[0])->result];
}

static void follow(Survey *survey, const Instruction *instruction) {
    if (instruction->op == OP_FunctionCall)
        follow_call(survey, instruction);
    else if (is_shown(survey, instruction))
        for (uint32_t i = instruction->op == OP_Select; i < instruction->operand_count; i++)
            if (instruction_operand_is_id(survey->module, instruction, i))
                show_if(survey, true, instruction->operands[i]);
}

static Survey survey_ids(Arena *arena, const Shader *shader) {
    const Module *const module = shader->module;
    Survey survey = {module, .read = NEW_ARRAY(arena, bool, module->bound),
                     .shown = NEW_ARRAY(arena, bool, module->bound),
                     .ends_loop = NEW_ARRAY(arena, bool, module->bound), .changed = true};
    for (uint32_t f = 0; f < shader->entry_point->functions.count; f++) {
        const Function *const function = shader->entry_point->functions.items[f];
        for (uint32_t i = function->first; i < function->last; i++)
            LIST_PUSH(arena, &survey.body, i);
    }
    for (uint32_t i = survey.body.count; i-- > 0;)
        note_reads(&survey, &module->instructions[survey.body.items[i]]);
    for (uint32_t round = 0; round < MAX_ROUNDS && survey.changed; round++) {
        survey.changed = false;
        for (uint32_t i = survey.body.count; i-- > 0;)
            follow(&survey, &module->instructions[survey.body.items[i]]);
    }
    return survey;
}

// In a shader with no output, that is true of all that it stores.
static bool is_unused(const Survey *survey, uint32_t index) {
    const Instruction *const instruction = &survey->module->instructions[index];
    if (instruction->op != OP_Store && instruction->op != OP_AtomicStore)
        return instruction->type && !survey->read[instruction->result] &&
               operations[instruction->op].family != FAMILY_CONSTANT &&
               instruction->op != OP_FunctionParameter;
    const Id variable = probe_variable(survey->module, index);
    return !survey->has_output ||
           (variable && !survey->read[variable] && points_inside(survey->module, variable));
}

// A test that compares its results with the expected ones takes the same branch for nearly all
// inputs, right or wrong. So the comparison is probed, with what was computed for it.
static void choose_comparison(const Survey *survey, uint32_t index, bool *chosen) {
    const Module *const module = survey->module;
    const Instruction *const comparison = &module->instructions[index];
    chosen[index] = true;
    for (uint32_t i = 0; i < comparison->operand_count; i++) {
        const Instruction *const source = module->ids[comparison->operands[i]].definition;
        const bool is_input = source->op == OP_Load && !points_inside(module, source->operands[0]);
        chosen[module_index_of(module, source)] |= !survey->shown[source->result] && !is_input;
    }
}

void probes_find_unobserved(Arena *arena, const Shader *shader, Probes *probes) {
    const Module *const module = shader->module;
    const Survey survey = survey_ids(arena, shader);
    bool *const chosen = NEW_ARRAY(arena, bool, module->instruction_count);
    uint32_t comparisons = 0;
    for (uint32_t at = 0; at < survey.body.count; at++) {
        const uint32_t i = survey.body.items[at];
        const Instruction *const instruction = &module->instructions[i];
        chosen[i] |= is_unused(&survey, i);
        if (operations[instruction->op].family == FAMILY_COMPARISON &&
            !survey.shown[instruction->result] && comparisons++ < MAX_PROBED_COMPARISONS)
            choose_comparison(&survey, i, chosen);
    }
    for (uint32_t at = 0; at < survey.body.count; at++)
        if (chosen[survey.body.items[at]])
            add_probe(arena, shader, survey.body.items[at], probes);
}

static bool has_name(const Module *module, Id id, const char *name) {
    const char *const bare = name + (name[0] == '%');
    char *end = nullptr;
    if (id != 0 && strtoul(bare, &end, 10) == id && *end == '\0')
        return true;
    return module->ids[id].name && strcmp(module->ids[id].name, bare) == 0;
}

void probes_find_named(Arena *arena, const Shader *shader, const char *name, Probes *probes) {
    const Module *const module = shader->module;
    for (uint32_t f = 0; f < shader->entry_point->functions.count; f++) {
        const Function *const function = shader->entry_point->functions.items[f];
        for (uint32_t i = function->first; i < function->last; i++)
            if (has_name(module, module->instructions[i].result, name) ||
                has_name(module, probe_variable(module, i), name))
                add_probe(arena, shader, i, probes);
    }
}

const char *probe_name(Arena *arena, const Module *module, const Probe *probe) {
    const Id variable = probe_variable(module, probe->instruction);
    const Id id = variable ? variable : probe_value(module, probe->instruction);
    const char *const name = module->ids[id].name;
    return name && name[0] ? name : arena_printf(arena, "%%%u", id);
}
