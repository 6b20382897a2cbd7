// A block must follow those that dominate it. Any search from the first block gives such an order,
// since it comes to a block only by a path through all of its dominators.
#include "corpus/reorder.h"

// Blocks are numbered from the function's first.
typedef struct {
    const Module *module;
    const Function *function;
    bool *is_found;
    uint32_t *out; // where the next block's words go
} Search;

// With any debug lines that lie between it and the next.
static void copy_block(Search *search, uint32_t number) {
    const Instruction *const instructions = search->module->instructions;
    const Block *const block =
        &search->module->blocks.items[search->function->first_block + number];
    const uint32_t end =
        number + 1 < search->function->block_count ? block[1].first : search->function->last;
    const size_t count = (size_t)(instructions[end].words - instructions[block->first].words);
    memcpy(search->out, instructions[block->first].words, count * sizeof(uint32_t));
    search->out += count;
}

static void reorder_function(Arena *arena, Search *search, Random *random) {
    const Module *const module = search->module;
    const uint32_t first = search->function->first_block;
    LIST(uint32_t) frontier = {};
    LIST_PUSH(arena, &frontier, 0);
    search->is_found[0] = true;
    while (frontier.count) {
        uint32_t *const drawn = &frontier.items[random_below(random, frontier.count)];
        const uint32_t number = *drawn;
        *drawn = frontier.items[--frontier.count];
        copy_block(search, number);
        const Instruction *const jump =
            &module->instructions[module->blocks.items[first + number].last];
        for (uint32_t i = 0; i < instruction_target_count(module, jump); i++) {
            const uint32_t target = module->ids[instruction_target(module, jump, i)].index - first;
            if (!search->is_found[target])
                LIST_PUSH(arena, &frontier, target);
            search->is_found[target] = true;
        }
    }
    for (uint32_t number = 0; number < search->function->block_count; number++)
        if (!search->is_found[number])
            copy_block(search, number);
}

Words reorder_blocks(Arena *arena, const Module *module, Random *random) {
    uint32_t *const words =
        arena_copy(arena, module->words.data, module->words.count * sizeof(uint32_t));
    for (uint32_t i = 0; i < module->functions.count; i++) {
        const Function *const function = &module->functions.items[i];
        if (function->block_count < 3)
            continue;
        const Instruction *const label =
            &module->instructions[module->blocks.items[function->first_block].first];
        Search search = {module, function, NEW_ARRAY(arena, bool, function->block_count),
                         words + (label->words - module->words.data)};
        reorder_function(arena, &search, random);
    }
    return (Words){words, module->words.count};
}
