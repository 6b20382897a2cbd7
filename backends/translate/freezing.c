// spirv-opt's --freeze-spec-const makes each specialisation constant its default, for good. Whoever
// asks for that has set the defaults first, so the tool gets the case's values as the defaults.
#include "backends/translate/kinds.h"
#include "core/editor.h"

static bool freezes(Strings arguments) {
    for (uint32_t i = 0; i < arguments.count; i++)
        if (strstr(arguments.items[i], "--freeze-spec-const"))
            return true;
    return false;
}

Words words_for_arguments(Arena *arena, const Shader *shader, Strings arguments) {
    if (shader->specialisations.count == 0 || !freezes(arguments))
        return shader->words;
    const Module *module = shader->module;
    Editor *editor = editor_open(arena, module);
    for (uint32_t i = 0; i < module->first_function; i++) {
        const Instruction *constant = &module->instructions[i];
        const IdInfo *info = &module->ids[constant->result];
        if (constant->opcode == SpvOpSpecConstant) {
            const Scalar scalar = info->type->scalar;
            const uint64_t bits = scalar_is_signed(scalar)
                                      ? (uint64_t)scalar_sign_extend(scalar, info->bits)
                                      : info->bits;
            const uint32_t literal[] = {(uint32_t)bits, (uint32_t)(bits >> 32)};
            editor_replace(editor, i, OP_SpecConstant, (Words){literal, constant->operand_count});
        } else if (constant->opcode == SpvOpSpecConstantTrue ||
                   constant->opcode == SpvOpSpecConstantFalse) {
            editor_replace(editor, i, info->bits ? OP_SpecConstantTrue : OP_SpecConstantFalse,
                           NO_WORDS);
        }
    }
    return editor_write(editor);
}
