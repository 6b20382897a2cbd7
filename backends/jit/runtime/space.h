// All the memory that a case's shaders can share, in one block, so that an address is 32 bits and
// one gather can reach any buffer. A pointer names a region of it, and is checked against that.
#pragma once

#include "core/results.h"

typedef struct {
    uint32_t start, size;
} Region;

typedef struct {
    uint8_t *bytes;
    uint32_t size;  // less the guard at its end
    Memory *memory; // each resource, where it lies in the block

    // For one step. Region 0 is empty, for null pointers. Then comes one for each resource, as
    // device addresses number them; one for each binding; and one for each workgroup variable.
    Region *regions; // in the block too, for pointers whose region is known only when they run
    uint32_t region_count;
    const Binding *bindings; // in order of set, binding and element
    uint32_t first_binding_region, binding_count;
    uint32_t first_workgroup_region; // in the order of EntryPoint.variables
    uint32_t workgroup_start, workgroup_size;
} Space;

bool space_create(Arena *arena, const Case *test_case, Space *space, Error *error);
void space_reset(Space *space, const Case *test_case); // to how the case starts
void space_enter_step(Arena *arena, Space *space, const Case *test_case, const Step *step);

// The region of a descriptor's element 0. `count` gets how many elements are bound from there on.
uint32_t space_descriptor(const Space *space, const Variable *variable, uint32_t *count);
const Binding *space_binding(const Space *space, uint32_t region); // or null
