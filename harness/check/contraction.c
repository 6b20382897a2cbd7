#include "harness/check/contraction.h"

#include "core/editor.h"

typedef bool Rewrite(Editor *editor, const Shader *shader);

static bool can_be_rearranged(const Instruction *instruction) {
    const Family family = operations[instruction->op].family;
    return family >= FAMILY_FLOAT && family <= FAMILY_MATRIX;
}

static bool add_decorations(Editor *editor, const Shader *shader) {
    const Module *const module = shader->module;
    const uint32_t *const defaults = shader->entry_point->fast_math;
    if (defaults[0] != NONE || defaults[1] != NONE || defaults[2] != NONE)
        return false;
    bool changed = false;
    for (uint32_t i = module->first_function; i < module->instruction_count; i++) {
        const Instruction *const instruction = &module->instructions[i];
        if (can_be_rearranged(instruction) &&
            !(module->ids[instruction->result].flags & (ID_NO_CONTRACTION | ID_FAST_MATH_MODE))) {
            editor_decorate(editor, instruction->result, SpvDecorationNoContraction, NO_WORDS);
            changed = true;
        }
    }
    return changed;
}

static bool remove_decorations(Editor *editor, const Shader *shader) {
    const Module *const module = shader->module;
    bool changed = false;
    for (uint32_t i = 0; i < module->first_function; i++) {
        const Instruction *const decoration = &module->instructions[i];
        if (decoration->op != OP_Decorate || decoration->operands[1] != SpvDecorationNoContraction)
            continue;
        const Instruction *const target = module->ids[decoration->operands[0]].definition;
        if (target && operations[target->op].family == FAMILY_FLOAT &&
            !operations[target->op].extended) {
            editor_remove(editor, i);
            changed = true;
        }
    }
    return changed;
}

static bool rewrite_shaders(Arena *arena, const Case *original, Rewrite *rewrite, Case *out) {
    bool changed = false;
    *out = *original;
    for (uint32_t i = 0; i < original->shaders.count; i++) {
        Editor *const editor = editor_open(arena, original->shaders.items[i].module);
        if (!rewrite(editor, &original->shaders.items[i]))
            continue;
        const Case before = *out;
        Error error;
        if (!case_with_words(arena, &before, i, editor_write(editor), out, &error))
            return false;
        changed = true;
    }
    return changed;
}

bool case_with_no_contraction(Arena *arena, const Case *original, Case *out) {
    return rewrite_shaders(arena, original, add_decorations, out);
}

bool case_without_no_contraction(Arena *arena, const Case *original, Case *out) {
    return rewrite_shaders(arena, original, remove_decorations, out);
}
