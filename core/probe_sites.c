// Chooses what to probe.
#include "core/probe.h"

#include <stdlib.h>

enum { MAX_PROBED_LEAVES = 64 };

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
    return site->op == OP_Store ? site->operands[1] : site->type ? site->result : 0;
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

Id probe_variable(const Module *module, uint32_t instruction) {
    const Instruction *at = &module->instructions[instruction];
    if (at->op != OP_Store)
        return 0;
    do
        at = module->ids[at->operands[0]].definition;
    while (derives_pointer(at));
    return at->op == OP_Variable ? at->result : 0;
}

static void add_probe(Arena *arena, const Shader *shader, uint32_t instruction, Probes *probes) {
    if (probe_is_possible(shader, instruction))
        LIST_PUSH(arena, &probes->list, (Probe){.instruction = instruction});
}

// A pointer counts as read unless all that is done with it is to store through it.
static const bool *find_read_ids(Arena *arena, const Shader *shader) {
    const Module *const module = shader->module;
    bool *const read = NEW_ARRAY(arena, bool, module->bound);
    for (uint32_t f = 0; f < shader->entry_point->functions.count; f++) {
        const Function *const function = shader->entry_point->functions.items[f];
        for (uint32_t i = function->last; i-- > function->first;) {
            const Instruction *const user = &module->instructions[i];
            const bool writes_only =
                user->op == OP_Store || (derives_pointer(user) && !read[user->result]);
            for (uint32_t k = writes_only; k < user->operand_count; k++)
                if (operations[user->op].family != FAMILY_META &&
                    instruction_operand_is_id(module, user, k))
                    read[user->operands[k]] = true;
        }
    }
    return read;
}

static bool is_unobserved(const Module *module, const bool *read, uint32_t index) {
    const Instruction *const instruction = &module->instructions[index];
    const Id variable = probe_variable(module, index);
    if (!variable)
        return instruction->type && !read[instruction->result] &&
               operations[instruction->op].family != FAMILY_CONSTANT &&
               instruction->op != OP_FunctionParameter;
    const SpvStorageClass storage = module->ids[variable].type->storage;
    return !read[variable] &&
           (storage == SpvStorageClassFunction || storage == SpvStorageClassPrivate);
}

void probes_find_unobserved(Arena *arena, const Shader *shader, Probes *probes) {
    const bool *const read = find_read_ids(arena, shader);
    for (uint32_t f = 0; f < shader->entry_point->functions.count; f++) {
        const Function *const function = shader->entry_point->functions.items[f];
        for (uint32_t i = function->first; i < function->last; i++)
            if (is_unobserved(shader->module, read, i))
                add_probe(arena, shader, i, probes);
    }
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
