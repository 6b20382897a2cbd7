// What the reference saw when it ran a draft: the value that each id held, and where branches went.
#pragma once

#include "reducers/draft.h"

typedef struct {
    Id target;    // the first one taken, or 0 if the block never ran
    bool several; // another was taken too
} Taken;

typedef struct {
    uint32_t first_lane, lanes; // those that were traced
    // By id: the leaves of each traced lane, or null if it never ran. Of a value in a loop, these
    // are the last before the lane computed the wrong value, or else the first.
    uint64_t **values;
    Taken *taken; // by label
    uint32_t bound;
} Held;

// `lane` is NONE for all of them.
const Held *held_trace(Arena *arena, const Draft *draft, const Case *realised, const Judge *judge,
                       uint32_t lane);
