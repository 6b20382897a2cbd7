#include "harness/reduction/path.h"

#include "core/lane_index.h"

static uint32_t code_start(const Module *module, const Block *block) {
    uint32_t start = block->first + 1;
    for (uint32_t i = start; i < block->last; i++)
        if (module->instructions[i].op == OP_Phi || module->instructions[i].op == OP_Variable)
            start = i + 1;
    return start;
}

bool path_mark(Arena *arena, const Case *test_case, Case *marked, const bool **marks) {
    const Module *const module = test_case->shaders.items[0].module;
    Editor *const editor = editor_open(arena, module);
    const Id variable =
        declare_private_word(editor, module, editor_constant(editor, SCALAR_U32, 0));
    const Id word = editor_type(editor, SCALAR_U32, 1);
    Id *const loads = NEW_ARRAY(arena, Id, module->blocks.count);
    for (uint32_t b = 0; b < module->blocks.count; b++) {
        const Block *const block = &module->blocks.items[b];
        editor_seek(editor, code_start(module, block));
        loads[b] = editor_emit(editor, OP_Load, word, WORDS(variable));
        const Id sum = editor_emit(
            editor, OP_IAdd, word,
            WORDS(loads[b], editor_constant(editor, SCALAR_U32, block->label * block->label)));
        editor_emit(editor, OP_Store, 0, WORDS(variable, sum));
    }
    if (!case_with_words(arena, test_case, 0, editor_write(editor), marked, &(Error){}))
        return false;
    const Module *const edited = marked->shaders.items[0].module;
    bool *const is_mark = NEW_ARRAY(arena, bool, edited->instruction_count);
    for (uint32_t b = 0; b < module->blocks.count; b++)
        is_mark[module_index_of(edited, edited->ids[loads[b]].definition)] = true;
    *marks = is_mark;
    return true;
}

static const Block *block_entered(const History *history, uint32_t event) {
    const Instruction *const label =
        &history->module->instructions[history->trace.events.items[event].instruction];
    return label->op == OP_Label ? module_block(history->module, label->result) : nullptr;
}

uint32_t path_length(const History *history, uint32_t event) {
    uint32_t length = 0;
    for (uint32_t e = 0; e < MIN(event, history->trace.events.count); e++)
        length += block_entered(history, e) != nullptr;
    return length;
}

uint32_t path_branch(const History *history, uint32_t length, uint32_t lane) {
    const Module *const module = history->module;
    uint32_t event = 0;
    for (; length > 0 && event < history->trace.events.count; event++)
        length -= block_entered(history, event) != nullptr;
    const Block *missed = nullptr;
    while (event-- > 0) {
        const Block *const block = history->trace.events.items[event].lane == lane
                                       ? block_entered(history, event)
                                       : nullptr;
        if (block && missed && block->function == missed->function)
            return block->last;
        if (!block || missed)
            continue;
        missed = block;
        if (missed == &module->blocks.items[module->functions.items[missed->function].first_block])
            break;
    }
    return NONE;
}
