// The control flow of a module's functions: what is reachable, what dominates, and what nests.
#pragma once

#include "core/module.h"

// Blocks are named by their index in Module.blocks. The rest means nothing unless `reachable`.
typedef struct {
    bool reachable;
    LIST(uint32_t) predecessors; // reachable ones, each once
    uint32_t dominator;          // the nearest, or NONE for a function's first block
    uint32_t header;             // of the innermost construct around it, or NONE
    uint32_t owner;              // the header whose merge or continue target it is, or NONE
    uint32_t rank, descendants;  // in a walk of the dominator tree
} FlowBlock;

const FlowBlock *flow_analyse(Arena *arena, const Module *module);

static inline bool flow_dominates(const FlowBlock *flow, uint32_t above, uint32_t below) {
    return flow[below].rank - flow[above].rank <= flow[above].descendants;
}

static inline uint32_t flow_index(const Module *module, Id label) {
    return module->ids[label].index;
}

static inline const Instruction *flow_terminator(const Module *module, uint32_t block) {
    return &module->instructions[module->blocks.items[block].last];
}

// The construct that a block's own instructions run in: for a loop's header, that loop.
static inline uint32_t flow_construct(const Module *module, const FlowBlock *flow, uint32_t block) {
    return module->blocks.items[block].continue_target ? block : flow[block].header;
}

// The merge instruction of a header.
uint32_t flow_merge_instruction(const Module *module, uint32_t block);
// The last place in a block where code may go, for editor_seek.
static inline uint32_t flow_code_end(const Module *module, uint32_t block) {
    return module->blocks.items[block].merge ? flow_merge_instruction(module, block)
                                             : module->blocks.items[block].last;
}

// For each instruction, its block or NONE.
const uint32_t *flow_blocks_of(Arena *arena, const Module *module);
// The variable or parameter that a pointer comes from, or whatever else made it.
const Instruction *pointer_root(const Module *module, Id pointer);
// Whether it is a variable that nothing outside the shader sees.
bool is_own_variable(const Instruction *root);
// The pointer through which an instruction writes, or 0.
Id written_pointer(const Instruction *instruction);
// The parameter, or the variable of the shader's own, that an instruction loads from; or 0.
Id loaded_variable(const Module *module, const Instruction *instruction);
// The operand that gives a hint such as Unroll or DontInline, or NONE if none is given.
uint32_t hint_operand(const Instruction *instruction);
// By instruction: whether a loop's exit depends on it, where that is as little as a counter is.
const bool *find_counters(Arena *arena, const Module *module);
