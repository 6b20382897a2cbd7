// The operations that a reduced case still holds are the ones that its bug needs.
#pragma once

#include "core/profile.h"
#include "core/results.h"

// One operation, or a run of related ones in the table.
typedef struct {
    Op first, last;
    uint32_t width; // the bits of its result or first operand, whichever are not 32; or 0
} Ingredient;

typedef LIST(Ingredient) Ingredients;

typedef struct {
    Op first_wrong; // the operation that location blames, or OP_UNKNOWN
    // What the compiler at fault does not tell apart.
    bool is_front_end;         // ways to spell control flow, variables and composites in SPIR-V
    bool promotes_variables;   // a variable and a phi
    bool shares_integer_order; // the integer minima, maxima and clamps
} EssenceOptions;

// Sorted, each once, and without what only carries inputs and outputs, or could have been any other
// operation.
Ingredients essence_of(Arena *arena, const Case *reduced, const EssenceOptions *options);
// Words for the forms of control flow that no operation stands for, each after a space.
const char *essence_shapes(Arena *arena, const Case *reduced);

// "FAdd", "IMul.64" or "derivative"; and back, where false means that the word is none of these.
const char *ingredient_name(Arena *arena, Ingredient ingredient);
bool ingredient_parse(Arena *arena, const char *word, Ingredient *ingredient);

// How many instructions of the case are this ingredient.
uint32_t essence_count(const Case *test_case, Ingredient ingredient);
// Whether essence_remove can take it out.
bool essence_is_removable(Ingredient ingredient);
// The case with a value like the one that it held in place of each such instruction. The trace is
// of any one lane.
bool essence_remove(Arena *arena, const Case *test_case, const Trace *trace,
                    const Ingredients *ingredients, Case *out);
