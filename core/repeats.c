#include "core/repeats.h"

#include "core/spirv_tools.h"

#include <stdlib.h>

typedef struct {
    uint32_t key[3]; // the id, the member or NONE, and the decoration
    uint32_t instruction;
} Use;

static int compare_keys(const void *first, const void *second) {
    return memcmp(((const Use *)first)->key, ((const Use *)second)->key, sizeof(Use){}.key);
}

bool module_repeats_no_decoration(Arena *arena, const Module *module, Error *error) {
    LIST(Use) uses = {};
    for (uint32_t i = 0; i < module->first_function; i++) {
        const Instruction *at = &module->instructions[i];
        const bool of_member = at->opcode == SpvOpMemberDecorate;
        if (!of_member && at->opcode != SpvOpDecorate)
            continue;
        const uint32_t kind = at->operands[1 + of_member];
        if (kind != SpvDecorationUserSemantic && kind != SpvDecorationFuncParamAttr)
            LIST_PUSH(arena, &uses,
                      (Use){{at->operands[0], of_member ? at->operands[1] : NONE, kind}, i});
    }
    if (uses.count > 1)
        qsort(uses.items, uses.count, sizeof(Use), compare_keys);
    for (uint32_t i = 1; i < uses.count; i++) {
        if (compare_keys(&uses.items[i - 1], &uses.items[i]) != 0)
            continue;
        const char *const *lines = spirv_disassemble_lines(arena, module->words, error);
        return fail(error, ERROR_INVALID, "a decoration is given twice: %s",
                    lines ? lines[uses.items[i].instruction] : "");
    }
    return true;
}
