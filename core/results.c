#include "core/results.h"

#include "core/resolve.h"

Memory *memory_create(Arena *arena, const Case *test_case) {
    Memory *const memory = NEW_ARRAY(arena, Memory, test_case->resources.count);
    for (uint32_t i = 0; i < test_case->resources.count; i++) {
        const Bytes data = test_case->resources.items[i].data;
        // Zeros follow, so that a gather of a whole word at the last byte stays in the allocation.
        memory[i].data = arena_alloc_raw(arena, data.size + MEMORY_SLACK);
        if (data.size)
            memcpy(memory[i].data, data.data, data.size);
        memset(memory[i].data + data.size, 0, MEMORY_SLACK);
    }
    return memory;
}

void memory_transfer(const Case *test_case, const Step *step, Memory *memory) {
    if (step->kind == STEP_COPY)
        memmove(memory[step->target].data + step->target_offset,
                memory[step->source].data + step->source_offset, step->size);
    else
        memory_resolve(test_case, step, memory);
}

const Cell *cells_find(const Cells *cells, uint32_t offset) {
    uint32_t low = 0;
    uint32_t high = cells->count;
    while (low < high) {
        const uint32_t middle = low + (high - low) / 2;
        const Cell *const cell = &cells->items[middle];
        if (offset < cell->offset)
            high = middle;
        else if (offset >= cell->offset + scalar_size((Scalar)cell->allowed.scalar))
            low = middle + 1;
        else
            return cell;
    }
    return nullptr;
}

const Fault *prediction_certain_fault(const Prediction *prediction) {
    for (uint32_t i = 0; i < prediction->faults.count; i++)
        if (prediction->faults.items[i].certain)
            return &prediction->faults.items[i];
    return nullptr;
}
