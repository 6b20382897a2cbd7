#include "backends/jit/runtime/space.h"

#include "backends/jit/runtime/frame.h"

#include <stdlib.h>
#include <sys/mman.h>

enum { MAX_SPACE_BYTES = 1 << 30, HUGE_PAGE_BYTES = 2 << 20 };

// A large draw passes a small page of records every few vectors, and would wait on each.
static uint8_t *allocate(Arena *arena, size_t size) {
    uint8_t *bytes = arena_alloc_raw(arena, size);
    const size_t unaligned = -(uintptr_t)bytes % HUGE_PAGE_BYTES;
    if (size >= unaligned + HUGE_PAGE_BYTES)
        madvise(bytes + unaligned, (size - unaligned) / HUGE_PAGE_BYTES * HUGE_PAGE_BYTES,
                MADV_HUGEPAGE); // only advice
    return bytes;
}

// With the guard after it, rounded up so that what follows starts a cache line.
static uint64_t footprint(uint64_t size) {
    return (size + GUARD_BYTES + 63) / 64 * 64;
}

static uint64_t workgroup_footprint(const EntryPoint *entry) {
    uint64_t size = 0;
    for (uint32_t i = 0; i < entry->variables.count; i++)
        if (entry->variables.items[i]->kind == VARIABLE_WORKGROUP)
            size += footprint(entry->variables.items[i]->layout->size);
    return size;
}

bool space_create(Arena *arena, const Case *test_case, Space *space, Error *error) {
    const uint32_t resource_count = test_case->resources.count;
    uint64_t workgroup_size = 0, own_regions = 0;
    for (uint32_t i = 0; i < test_case->steps.count; i++) {
        const Step *step = &test_case->steps.items[i];
        if (step->kind != STEP_RUN)
            continue;
        const EntryPoint *entry = test_case->shaders.items[step->shader].entry_point;
        workgroup_size = MAX(workgroup_size, workgroup_footprint(entry));
        own_regions = MAX(own_regions, (uint64_t)step->bindings.count + entry->variables.count);
    }
    const uint64_t table_start = footprint(0);
    const uint64_t workgroup_start =
        table_start + footprint((1 + resource_count + own_regions) * sizeof(Region));
    uint64_t size = workgroup_start + workgroup_size;
    for (uint32_t i = 0; i < resource_count; i++)
        size += footprint(test_case->resources.items[i].data.size);
    if (size > MAX_SPACE_BYTES)
        return fail(error, ERROR_UNSUPPORTED,
                    "buffers, images and workgroup memory come to more than the JIT's limit of %d "
                    "MiB",
                    MAX_SPACE_BYTES >> 20);

    uint8_t *bytes = allocate(arena, size + GUARD_BYTES);
    *space = (Space){.bytes = bytes,
                     .size = (uint32_t)size,
                     .memory = NEW_ARRAY(arena, Memory, resource_count),
                     .regions = (Region *)(bytes + table_start),
                     .first_binding_region = 1 + resource_count,
                     .workgroup_start = (uint32_t)workgroup_start};
    uint32_t start = (uint32_t)(workgroup_start + workgroup_size);
    memset(bytes, 0, start);
    memset(bytes + size, 0, GUARD_BYTES);
    for (uint32_t i = 0; i < resource_count; i++) {
        const uint32_t resource_size = (uint32_t)test_case->resources.items[i].data.size;
        space->memory[i].data = bytes + start;
        space->regions[1 + i] = (Region){start, resource_size};
        start += (uint32_t)footprint(resource_size);
    }
    space_reset(space, test_case);
    return true;
}

void space_reset(Space *space, const Case *test_case) {
    for (uint32_t i = 0; i < test_case->resources.count; i++) {
        const Bytes data = test_case->resources.items[i].data;
        if (data.size)
            memcpy(space->memory[i].data, data.data, data.size);
        memset(space->memory[i].data + data.size, 0, footprint(data.size) - data.size);
    }
}

static int compare_bindings(const void *first, const void *second) {
    const Binding *a = first, *b = second;
    if (a->set != b->set)
        return a->set < b->set ? -1 : 1;
    if (a->binding != b->binding)
        return a->binding < b->binding ? -1 : 1;
    return (a->element > b->element) - (a->element < b->element);
}

void space_enter_step(Arena *arena, Space *space, const Case *test_case, const Step *step) {
    const uint32_t count = step->bindings.count;
    Binding *bindings = arena_copy(arena, step->bindings.items, count * sizeof(Binding));
    qsort(bindings, count, sizeof(Binding), compare_bindings);
    space->bindings = bindings;
    space->binding_count = count;
    uint32_t region = space->first_binding_region;
    for (const Binding *each = bindings; each < bindings + count; each++)
        space->regions[region++] =
            each->resource == NONE
                ? (Region){}
                : (Region){space->regions[1 + each->resource].start + each->offset,
                           binding_size(test_case, each)};

    const Shader *shader = &test_case->shaders.items[step->shader];
    const EntryPoint *entry = shader->entry_point;
    space->first_workgroup_region = region;
    space->workgroup_size = 0;
    for (uint32_t i = 0; i < entry->variables.count; i++) {
        const Variable *variable = entry->variables.items[i];
        if (variable->kind != VARIABLE_WORKGROUP)
            continue;
        const uint32_t size = variable->layout->size;
        // Blocks of workgroup memory all start at its first byte, by the rules of explicit layout.
        const bool aliases = shader->module->ids[variable->type->id].flags & ID_BLOCK;
        space->regions[region++] =
            (Region){space->workgroup_start + (aliases ? 0 : space->workgroup_size), size};
        space->workgroup_size += (uint32_t)footprint(size);
    }
    space->region_count = region;
}

uint32_t space_descriptor(const Space *space, const Variable *variable, uint32_t *count) {
    Binding key = {.set = variable->set, .binding = variable->binding};
    const Binding *first =
        bsearch(&key, space->bindings, space->binding_count, sizeof(Binding), compare_bindings);
    *count = 0;
    if (!first)
        return 0;
    while (first + key.element < space->bindings + space->binding_count &&
           compare_bindings(first + key.element, &key) == 0)
        key.element++;
    *count = key.element;
    return space->first_binding_region + (uint32_t)(first - space->bindings);
}

const Binding *space_binding(const Space *space, uint32_t region) {
    const uint32_t index = region - space->first_binding_region;
    return index < space->binding_count ? &space->bindings[index] : nullptr;
}
