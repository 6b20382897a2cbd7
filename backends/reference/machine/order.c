// Structured order is the reverse of a depth-first walk that visits a header's merge block first
// and its continue target second, so that they come after everything inside the construct.
#include "backends/reference/machine/program.h"

typedef struct {
    const Block *block;
    uint32_t next; // 0 is the merge block, 1 the continue target, and then the targets, last first
} Visit;

uint32_t order_structured_blocks(Arena *arena, const Module *module, const Function *function,
                                 uint32_t *order) {
    Visit *const stack = NEW_ARRAY(arena, Visit, function->block_count);
    bool *const seen = NEW_ARRAY(arena, bool, function->block_count);
    uint32_t depth = 0;
    uint32_t free_places = function->block_count;
    stack[depth++] = (Visit){&module->blocks.items[function->first_block], 0};
    seen[0] = true;
    while (depth) {
        Visit *const visit = &stack[depth - 1];
        const Instruction *const terminator = &module->instructions[visit->block->last];
        const uint32_t end = 2 + instruction_target_count(module, terminator);
        const uint32_t next = visit->next++;
        if (next == end) {
            order[--free_places] = module->ids[visit->block->label].index;
            depth--;
            continue;
        }
        const Id label = next == 0   ? visit->block->merge
                         : next == 1 ? visit->block->continue_target
                                     : instruction_target(module, terminator, end - 1 - next);
        if (label && !seen[module->ids[label].index - function->first_block]) {
            seen[module->ids[label].index - function->first_block] = true;
            stack[depth++] = (Visit){module_block(module, label), 0};
        }
    }
    const uint32_t count = function->block_count - free_places;
    memmove(order, order + free_places, count * sizeof *order);
    return count;
}
