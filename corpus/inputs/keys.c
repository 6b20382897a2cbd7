// The keys of an inputs file: which name what, and which name nothing.
#include "core/record.h"
#include "core/text_file.h"
#include "corpus/inputs/given.h"

// The index of the first whose key is not below this one.
static uint32_t lower_bound(const GivenInputs *given, const char *key) {
    uint32_t low = 0, high = given->list.count;
    while (low < high) {
        const uint32_t middle = (low + high) / 2;
        if (strcmp(given->list.items[middle].key, key) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static const Given *find(const GivenInputs *given, const char *key, bool is_option) {
    if (!given)
        return nullptr;
    for (uint32_t i = lower_bound(given, key);
         i < given->list.count && strcmp(given->list.items[i].key, key) == 0; i++)
        if (given->list.items[i].is_option == is_option)
            return &given->list.items[i];
    return nullptr;
}

static const Given *find_any(const GivenInputs *given, const Strings *keys, bool is_option) {
    const Given *found = nullptr;
    for (uint32_t i = 0; i < keys->count && !found; i++)
        found = find(given, keys->items[i], is_option);
    return found;
}

const Given *given_find(const GivenInputs *given, const char *key) {
    return find(given, key, false);
}

const Given *given_find_any(const GivenInputs *given, const Strings *keys) {
    return find_any(given, keys, false);
}

const Given *given_specialisation(const GivenInputs *given, const Strings *keys) {
    const Given *option = find_any(given, keys, true);
    return option ? option : find_any(given, keys, false);
}

static const char *location_key(Arena *arena, uint32_t record_offset) {
    const uint32_t offset = record_offset - RECORD_LOCATIONS;
    const uint32_t location = offset / RECORD_LOCATION_BYTES;
    const uint32_t component = offset % RECORD_LOCATION_BYTES / 4;
    return component ? arena_printf(arena, "location:%u.%u", location, component)
                     : arena_printf(arena, "location:%u", location);
}

const char *binding_key(Arena *arena, const Variable *variable, uint32_t element) {
    if (variable->kind == VARIABLE_PUSH_CONSTANTS)
        return KEY_PUSH;
    if (variable->kind == VARIABLE_INPUT) {
        const Layout *layout = variable->layout;
        const bool is_block = layout->members && variable->type->count;
        return location_key(arena,
                            variable->record_offset + (is_block ? layout->members[0].offset : 0));
    }
    return element == NONE
               ? arena_printf(arena, "%u:%u", variable->set, variable->binding)
               : arena_printf(arena, "%u:%u[%u]", variable->set, variable->binding, element);
}

// The variable's own name, and its block's.
static Strings names_of(Arena *arena, const Module *module, const Variable *variable) {
    Strings names = {};
    const char *own = module->ids[variable->id].name;
    const char *block = module->ids[variable->type->id].name;
    if (own && own[0])
        LIST_PUSH(arena, &names, own);
    if (block && block[0] && variable->type->kind == TYPE_STRUCT)
        LIST_PUSH(arena, &names, block);
    return names;
}

Strings variable_keys(Arena *arena, const Module *module, const Variable *variable,
                      uint32_t element) {
    const Strings names = names_of(arena, module, variable);
    Strings keys = {};
    LIST_PUSH(arena, &keys, binding_key(arena, variable, element));
    for (uint32_t i = 0; i < names.count; i++)
        LIST_PUSH(arena, &keys,
                  element == NONE ? names.items[i]
                                  : arena_printf(arena, "%s[%u]", names.items[i], element));
    return keys;
}

Strings member_keys(Arena *arena, const Module *module, const Variable *variable, uint32_t member) {
    const char *name = variable->type->members[member].name;
    Strings keys = {};
    if (name && name[0]) {
        const Strings names = names_of(arena, module, variable);
        for (uint32_t i = 0; i < names.count; i++)
            LIST_PUSH(arena, &keys, arena_printf(arena, "%s.%s", names.items[i], name));
        LIST_PUSH(arena, &keys, name);
    }
    if (variable->kind == VARIABLE_INPUT && member > 0)
        LIST_PUSH(arena, &keys, location_key(arena, variable->layout->members[member].offset));
    return keys;
}

uint32_t specialisation_id(const Module *module, const Instruction *instruction) {
    const Op op = instruction->op;
    if (op != OP_SpecConstant && op != OP_SpecConstantTrue && op != OP_SpecConstantFalse)
        return NONE;
    return module_decoration(module, instruction->result, NONE, SpvDecorationSpecId, NONE);
}

Strings specialisation_keys(Arena *arena, const Module *module, Id id) {
    Strings keys = {};
    LIST_PUSH(
        arena, &keys,
        arena_printf(arena, "spec:%u", specialisation_id(module, module->ids[id].definition)));
    if (module->ids[id].name)
        LIST_PUSH(arena, &keys, module->ids[id].name);
    return keys;
}

typedef struct {
    Arena *arena;
    const GivenInputs *given;
    bool *matched; // for each of the given
} Matching;

static void match(const Matching *matching, Strings keys, bool is_option) {
    for (uint32_t i = 0; i < keys.count; i++) {
        const Given *found = find(matching->given, keys.items[i], is_option);
        if (found)
            matching->matched[found - matching->given->list.items] = true;
    }
}

static void match_elements(const Matching *matching, const Strings *keys) {
    const GivenInputs *given = matching->given;
    for (uint32_t k = 0; k < keys->count; k++) {
        const char *prefix = arena_printf(matching->arena, "%s[", keys->items[k]);
        for (uint32_t i = lower_bound(given, prefix);
             i < given->list.count && starts_with(given->list.items[i].key, prefix); i++)
            matching->matched[i] = true;
    }
}

// A variable that no entry point uses still counts: its key is no mistake.
static void match_module(const Matching *matching, const Module *module) {
    Arena *arena = matching->arena;
    for (uint32_t i = 0; i < module->variables.count; i++) {
        const Variable *variable = &module->variables.items[i];
        if (variable->kind != VARIABLE_INPUT &&
            (variable->kind < VARIABLE_PUSH_CONSTANTS || variable->kind > VARIABLE_HANDLE))
            continue;
        const Strings keys = variable_keys(arena, module, variable, NONE);
        match(matching, keys, false);
        if (variable->is_descriptor_array)
            match_elements(matching, &keys);
        for (uint32_t m = 0; variable->type->kind == TYPE_STRUCT && m < variable->type->count; m++)
            match(matching, member_keys(arena, module, variable, m), false);
    }
    for (uint32_t i = 0; i < module->first_function; i++) {
        if (specialisation_id(module, &module->instructions[i]) == NONE)
            continue;
        const Strings keys = specialisation_keys(arena, module, module->instructions[i].result);
        match(matching, keys, false);
        match(matching, keys, true);
    }
}

static bool names_state(const char *key) {
    static const char *const keys[] = {KEY_EXTENT, KEY_COVERED, KEY_INSTANCE, KEY_VIEW, KEY_DEPTH};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (strcmp(key, keys[i]) == 0)
            return true;
    return starts_with(key, KEY_MEMORY);
}

Strings inputs_unmatched(Arena *arena, const GivenInputs *given, const Cases *cases) {
    Strings unmatched = {};
    if (!given)
        return unmatched;
    const Matching matching = {arena, given, NEW_ARRAY(arena, bool, given->list.count)};
    for (uint32_t i = 0; i < cases->count; i++) {
        const Case *test_case = &cases->items[i];
        if (test_case->shaders.count == 1 && test_case->shaders.items[0].module)
            match_module(&matching, test_case->shaders.items[0].module);
    }
    for (uint32_t i = 0; i < given->list.count; i++)
        if (!matching.matched[i] && !names_state(given->list.items[i].key))
            LIST_PUSH(arena, &unmatched, given->list.items[i].key);
    return unmatched;
}

const char *inputs_default_path(Arena *arena, const char *shader_path) {
    // For blur.frag.spv, that is blur.frag.json and then blur.json.
    char *stem = arena_strdup(arena, shader_path);
    for (char *dot; (dot = strrchr(basename(stem), '.')) && dot != basename(stem);) {
        *dot = '\0';
        const char *path = arena_printf(arena, "%s.json", stem);
        if (file_exists(path))
            return path;
    }
    return nullptr;
}
