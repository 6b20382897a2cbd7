#include "harness/triage/pair.h"

typedef struct {
    Translator translator;
    const Shader *second;
    Words served;
} Fixed;

static bool serve(Translator *translator, Arena *arena, const TranslateRequest *request,
                  Translation *translation, Error *error) {
    (void)arena, (void)request, (void)error;
    *translation = (Translation){.words = ((const Fixed *)translator)->served};
    return true;
}

Target *pair_target(Arena *arena, const Target *base, const Case *second) {
    Fixed *const fixed = NEW(arena, Fixed);
    *fixed = (Fixed){{.name = second->name, .profile = base->profile, .translate = serve},
                     &second->shaders.items[0],
                     second->shaders.items[0].words};
    Target *const pair = arena_copy(arena, base, sizeof *base);
    pair->is_pair = true;
    pair->reads_glsl = false;
    pair->name = base->is_reference && base->translators.count == 0
                     ? second->name
                     : arena_printf(arena, "%s | %s", second->name, base->name);
    pair->translators.count = pair->translators.capacity = 0;
    LIST_PUSH(arena, &pair->translators, &fixed->translator);
    for (uint32_t i = 0; i < base->translators.count; i++)
        LIST_PUSH(arena, &pair->translators, base->translators.items[i]);
    return pair;
}

static const char *variable_name(const Module *module, const Probe *probe) {
    const char *const name = module->ids[probe_variable(module, probe->instruction)].name;
    return name && name[0] ? name : nullptr;
}

static bool names_one_variable(const Module *module, const char *name) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < module->instruction_count; i++) {
        const char *const other = module->ids[module->instructions[i].result].name;
        count += module->instructions[i].op == OP_Variable && other && strcmp(other, name) == 0;
    }
    return count == 1;
}

// The one probe of a variable of this name; null if there are several, whose order means nothing.
static const Probe *sole_probe(const Module *module, const Probes *probes, const char *name) {
    const Probe *found = nullptr;
    for (uint32_t i = 0; name && i < probes->list.count; i++) {
        const char *const other = variable_name(module, &probes->list.items[i]);
        if (!other || strcmp(other, name) != 0)
            continue;
        if (found)
            return nullptr;
        found = &probes->list.items[i];
    }
    return found && names_one_variable(module, name) ? found : nullptr;
}

static bool same_leaves(const Type *first, const Type *second) {
    for (uint32_t leaf = 0; leaf < MIN(first->leaf_count, second->leaf_count); leaf++)
        if (type_leaf(first, leaf)->scalar != type_leaf(second, leaf)->scalar)
            return false;
    return first->leaf_count == second->leaf_count;
}

// The type, if the store is to the whole variable; otherwise null.
static const Type *whole_type(const Module *module, const Probe *probe) {
    const Id variable = probe_variable(module, probe->instruction);
    return module->instructions[probe->instruction].operands[0] == variable
               ? module->ids[variable].type->element
               : nullptr;
}

static void match_probes(Arena *arena, const Shader *const shaders[2], Probes *const matched[2]) {
    Probes found[2] = {};
    for (uint32_t side = 0; side < 2; side++)
        probes_find_unobserved(arena, shaders[side], &found[side]);
    for (uint32_t i = 0; i < found[0].list.count; i++) {
        const char *const name = variable_name(shaders[0]->module, &found[0].list.items[i]);
        const Probe *const first = sole_probe(shaders[0]->module, &found[0], name);
        const Probe *const second = sole_probe(shaders[1]->module, &found[1], name);
        const Type *const first_type = first ? whole_type(shaders[0]->module, first) : nullptr;
        const Type *const second_type = second ? whole_type(shaders[1]->module, second) : nullptr;
        if (first_type && second_type && same_leaves(first_type, second_type)) {
            LIST_PUSH(arena, &matched[0]->list, *first);
            LIST_PUSH(arena, &matched[1]->list, *second);
        }
    }
}

bool pair_probe(Arena *arena, Target *pair, const Case *first, Probes *probes, Case *probed) {
    Fixed *const fixed = (Fixed *)pair->translators.items[0];
    Case second = case_copy(arena, first);
    Shader *const shader = &second.shaders.items[0];
    shader->words = fixed->second->words;
    shader->entry = fixed->second->entry;
    Error error;
    if (!shader_parse(arena, shader, &error))
        return false;
    Probes second_probes = {.occurrences = probes->occurrences};
    match_probes(arena, (const Shader *const[]){&first->shaders.items[0], shader},
                 (Probes *const[]){probes, &second_probes});
    Case second_probed;
    if (probes->list.count == 0 || !probes_add(arena, first, probes, probed, &error) ||
        !probes_add(arena, &second, &second_probes, &second_probed, &error))
        return false;
    // Each buffer must have got the same binding.
    second = *probed;
    second.shaders = second_probed.shaders;
    if (!case_is_bound(&second, &error))
        return false;
    fixed->served = second_probed.shaders.items[0].words;
    return true;
}

void pair_unprobe(Target *pair) {
    Fixed *const fixed = (Fixed *)pair->translators.items[0];
    fixed->served = fixed->second->words;
}

static bool is_interface(const Variable *variable) {
    return variable->kind > VARIABLE_BUILTIN_INPUT;
}

static bool has_variable_like(const EntryPoint *entry, const Variable *wanted) {
    for (uint32_t i = 0; i < entry->variables.count; i++) {
        const Variable *const variable = entry->variables.items[i];
        if (variable->kind == wanted->kind && variable->set == wanted->set &&
            variable->binding == wanted->binding &&
            variable->record_offset == wanted->record_offset &&
            variable->layout->size == wanted->layout->size)
            return true;
    }
    return false;
}

static bool has_interface_of(const EntryPoint *entry, const EntryPoint *other) {
    for (uint32_t i = 0; i < other->variables.count; i++)
        if (is_interface(other->variables.items[i]) &&
            !has_variable_like(entry, other->variables.items[i]))
            return false;
    return true;
}

static bool same_set(const Allowed *first, const Allowed *second) {
    if (first->kind != second->kind || first->scalar != second->scalar)
        return false;
    return (first->kind == ALLOWED_POISON || first->nominal == second->nominal) &&
           (first->kind != ALLOWED_RANGE || (first->low.integer == second->low.integer &&
                                             first->high.integer == second->high.integer));
}

bool runs_differ(const Prepared *first, const Prepared *second) {
    const EntryPoint *const before = first->test_case.shaders.items[0].entry_point;
    const EntryPoint *const after = second->test_case.shaders.items[0].entry_point;
    if (!after || !has_interface_of(before, after) || !has_interface_of(after, before))
        return true;
    for (uint32_t r = 0; r < first->test_case.resources.count; r++) {
        const Cells *const old = &first->prediction.cells[r];
        const Cells *const new = &second->prediction.cells[r];
        if (old->count != new->count)
            return true;
        for (uint32_t i = 0; i < old->count; i++)
            if (old->items[i].offset != new->items[i].offset ||
                !same_set(&old->items[i].allowed, &new->items[i].allowed))
                return true;
    }
    return false;
}
