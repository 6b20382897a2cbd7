#include "harness/check/contraction.h"

#include "core/editor.h"

static bool is_affected(const Instruction *instruction, Redecoration how) {
    const Operation *const operation = &operations[instruction->op];
    if (how == DECORATE_ALL)
        return operation->family >= FAMILY_FLOAT && operation->family <= FAMILY_MATRIX;
    return operation->family == FAMILY_FLOAT && !operation->extended;
}

static bool add_decorations(Editor *editor, const Shader *shader, Redecoration how) {
    const Module *const module = shader->module;
    const uint32_t *const defaults = shader->entry_point->fast_math;
    if (defaults[0] != NONE || defaults[1] != NONE || defaults[2] != NONE)
        return false;
    bool changed = false;
    for (uint32_t i = module->first_function; i < module->instruction_count; i++) {
        const Instruction *const instruction = &module->instructions[i];
        if (is_affected(instruction, how) &&
            !(module->ids[instruction->result].flags & (ID_NO_CONTRACTION | ID_FAST_MATH_MODE))) {
            editor_decorate(editor, instruction->result, SpvDecorationNoContraction, NO_WORDS);
            changed = true;
        }
    }
    return changed;
}

static bool remove_decorations(Editor *editor, const Module *module) {
    bool changed = false;
    for (uint32_t i = 0; i < module->first_function; i++) {
        const Instruction *const decoration = &module->instructions[i];
        if (decoration->op != OP_Decorate || decoration->operands[1] != SpvDecorationNoContraction)
            continue;
        const Instruction *const target = module->ids[decoration->operands[0]].definition;
        if (target && is_affected(target, UNDECORATE_OPERATORS)) {
            editor_remove(editor, i);
            changed = true;
        }
    }
    return changed;
}

bool case_redecorated(Arena *arena, const Case *original, Redecoration how, Case *out) {
    bool changed = false;
    *out = *original;
    for (uint32_t i = 0; i < original->shaders.count; i++) {
        const Shader *const shader = &original->shaders.items[i];
        Editor *const editor = editor_open(arena, shader->module);
        if (!(how == UNDECORATE_OPERATORS ? remove_decorations(editor, shader->module)
                                          : add_decorations(editor, shader, how)))
            continue;
        const Case before = *out;
        Error error;
        if (!case_with_words(arena, &before, i, editor_write(editor), out, &error))
            return false;
        changed = true;
    }
    return changed;
}
