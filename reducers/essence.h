// The operations that a reduced case still holds are the ones that its bug needs.
#pragma once

#include "core/profile.h"
#include "core/results.h"

typedef struct {
    Op op;
    uint32_t width; // the bits of its result or first operand, whichever are not 32; or 0
} Ingredient;

typedef LIST(Ingredient) Ingredients;

// Sorted, each once, and without the loads, stores and conversions that only carry inputs and
// outputs. `first_wrong` is the operation that location blames, or OP_UNKNOWN.
Ingredients essence_of(Arena *arena, const Case *reduced, Op first_wrong);
// How many instructions of the case are this ingredient.
uint32_t essence_count(const Case *test_case, Ingredient ingredient);
// Whether essence_remove can take it out.
bool essence_is_removable(Ingredient ingredient);
// The case with a value like the one that it held in place of each such instruction. The trace is
// of any one lane.
bool essence_remove(Arena *arena, const Case *test_case, const Trace *trace,
                    const Ingredients *ingredients, Case *out);
