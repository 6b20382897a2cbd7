// Finds the instructions that count the rounds of loops.
#include "reducers/flow.h"

enum { MAX_COUNTER_SIZE = 12 };

typedef LIST(uint32_t) Indices;

static bool is_within(const FlowBlock *flow, uint32_t block, uint32_t loop) {
    while (block != NONE && block != loop)
        block = flow[block].header;
    return block == loop;
}

typedef struct {
    Arena *arena;
    const Module *module;
    const FlowBlock *flow;
    const uint32_t *blocks_of;
    Indices *stores; // by id of a variable
    bool *counts;    // by instruction
} Counters;

static void add_to_slice(const Counters *counters, uint32_t loop, uint32_t index, Indices *slice) {
    const uint32_t block = counters->blocks_of[index];
    for (uint32_t i = 0; i < slice->count; i++)
        if (slice->items[i] == index)
            return;
    if (slice->count <= MAX_COUNTER_SIZE && block != NONE && is_within(counters->flow, block, loop))
        LIST_PUSH(counters->arena, slice, index);
}

// Marks what a loop's exit depends on within the loop, if that is as little as a counter is.
static void mark_counter(const Counters *counters, uint32_t loop, uint32_t branch) {
    const Module *const module = counters->module;
    Indices slice = {};
    add_to_slice(counters, loop, branch, &slice);
    for (uint32_t i = 0; i < slice.count; i++) {
        const Instruction *const user = &module->instructions[slice.items[i]];
        for (uint32_t k = 0; k < user->operand_count; k++) {
            const Instruction *const used = instruction_operand_is_id(module, user, k)
                                                ? module->ids[user->operands[k]].definition
                                                : nullptr;
            if (used && used->type)
                add_to_slice(counters, loop, module_index_of(module, used), &slice);
        }
        const Indices *const stores = &counters->stores[loaded_variable(module, user)];
        for (uint32_t s = 0; s < stores->count; s++)
            add_to_slice(counters, loop, stores->items[s], &slice);
    }
    if (slice.count > MAX_COUNTER_SIZE)
        return;
    for (uint32_t i = 0; i < slice.count; i++) {
        counters->counts[slice.items[i]] = true;
        const Indices *const stores =
            &counters->stores[loaded_variable(module, &module->instructions[slice.items[i]])];
        for (uint32_t s = 0; s < stores->count; s++)
            counters->counts[stores->items[s]] = true;
    }
}

const bool *find_counters(Arena *arena, const Module *module) {
    const Counters counters = {arena,
                               module,
                               flow_analyse(arena, module),
                               flow_blocks_of(arena, module),
                               NEW_ARRAY(arena, Indices, module->bound),
                               NEW_ARRAY(arena, bool, module->instruction_count)};
    for (uint32_t i = module->first_function; i < module->instruction_count; i++)
        if (module->instructions[i].op == OP_Store)
            LIST_PUSH(
                arena,
                &counters.stores[pointer_root(module, module->instructions[i].operands[0])->result],
                i);
    for (uint32_t loop = 0; loop < module->blocks.count; loop++) {
        if (!module->blocks.items[loop].continue_target)
            continue;
        const FlowBlock *const merge =
            &counters.flow[flow_index(module, module->blocks.items[loop].merge)];
        for (uint32_t p = 0; p < merge->predecessors.count; p++) {
            uint32_t exit = merge->predecessors.items[p];
            if (flow_terminator(module, exit)->op == OP_Branch && exit != loop)
                exit = counters.flow[exit].header;
            mark_counter(&counters, loop, module->blocks.items[exit].last);
        }
    }
    return counters.counts;
}
