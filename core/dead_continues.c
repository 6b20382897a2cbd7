// Finds the blocks that are not "structurally reachable", and cuts their branches to continue
// targets.
#include "core/dead_continues.h"

#include "core/spirv_tools.h"

typedef struct {
    Arena *arena;
    const Module *module;
    bool *reached, *continues; // by label
    LIST(Id) pending;
} Walk;

static void reach(Walk *walk, Id label) {
    if (label && !walk->reached[label])
        LIST_PUSH(walk->arena, &walk->pending, label);
    walk->reached[label] = true;
}

// A header leads to its merge block and continue target too.
static void walk_blocks(Walk *walk) {
    const Module *module = walk->module;
    for (uint32_t i = 0; i < module->functions.count; i++)
        if (module->functions.items[i].block_count)
            reach(walk, module->blocks.items[module->functions.items[i].first_block].label);
    while (walk->pending.count) {
        const Block *block = module_block(module, walk->pending.items[--walk->pending.count]);
        const Instruction *last = &module->instructions[block->last];
        for (uint32_t i = 0; i < instruction_target_count(module, last); i++)
            reach(walk, instruction_target(module, last, i));
        reach(walk, block->merge);
        reach(walk, block->continue_target);
        walk->continues[block->continue_target] = true;
    }
}

static bool is_cut(const Walk *walk, Id label) {
    const Module *module = walk->module;
    const Instruction *definition = label < module->bound ? module->ids[label].definition : nullptr;
    if (!definition || definition->op != OP_Label || walk->reached[label])
        return false;
    const Instruction *last = &module->instructions[module_block(module, label)->last];
    return last->op == OP_Branch && walk->continues[last->operands[0]];
}

Words without_dead_continues(Arena *arena, Words words) {
    const Module *module = module_parse(arena, words, nullptr, &(Error){});
    if (!module)
        return words;
    Walk walk = {arena, module, NEW_ARRAY(arena, bool, module->bound),
                 .continues = NEW_ARRAY(arena, bool, module->bound)};
    walk_blocks(&walk);
    uint32_t *data = arena_copy(arena, words.data, words.count * sizeof *data);
    uint32_t count = HEADER_WORDS;
    Id label = 0;
    for (uint32_t i = 0; i < module->instruction_count; i++) {
        const Instruction *instruction = &module->instructions[i];
        const uint32_t start = count, length = instruction->words[0] >> SpvWordCountShift;
        label = instruction->op == OP_Label ? instruction->result : label;
        if (instruction->op == OP_Branch && is_cut(&walk, label)) {
            data[count++] = 1 << SpvWordCountShift | SpvOpUnreachable;
            continue;
        }
        for (uint32_t at = 0; at < length; at++) {
            data[count++] = instruction->words[at];
            const bool is_parent = instruction->op == OP_Phi && at >= 4 && at % 2 == 0;
            count -= is_parent && is_cut(&walk, instruction->words[at]) ? 2 : 0;
        }
        data[start] = (count - start) << SpvWordCountShift | instruction->opcode;
    }
    return (Words){data, count};
}
