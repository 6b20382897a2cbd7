// A column is one scalar in every lane of a wave. Columns are shared and counted, and never change
// once they are shared, so moving a value, however many lanes it has, moves a pointer.
#pragma once

#include "backends/reference/values/value.h"
#include "core/error.h"

typedef struct FloatRules FloatRules;

typedef union {
    uint64_t bits[WAVE_LANES];
    double real[WAVE_LANES];
} Plane;

typedef struct {
    Plane low, high;
    Cause cause[WAVE_LANES];
} Bounds;

// What any rearrangement of a sum of products could lose. See algebra.c.
typedef struct {
    double size[WAVE_LANES], reach[WAVE_LANES], grain[WAVE_LANES], roundings[WAVE_LANES];
} Terms;

typedef struct Column Column;
struct Column {
    Plane nominal;
    Bounds *bounds; // valid in the inexact lanes
    Terms *terms;   // valid in the pending lanes
    Lanes inexact;
    // Floats whose rounding errors are not in their bounds yet, because more arithmetic may be
    // fused with them. They count as inexact. reals_settle gives the bounds, by these rules.
    Lanes pending;
    const FloatRules *rules;
    // The same values in another form, kept for the next user: settled, vetted, or as the floats
    // that these words were cast from. In the free list, the next.
    Column *view;
    uint32_t origin; // the instruction that left lanes pending
    uint32_t references;
    uint8_t scalar;  // Scalar; its signedness means nothing
    uint8_t degree;  // the most factors in a term of the pending lanes
    uint8_t vetted;  // the FloatRules.operand_key for which it is an operand as it stands, or 0
    bool leaf_terms; // it is vetted, and `terms` describes each lane as an expression of no
                     // operations
    bool uniform;    // every lane is the same
};

// Where columns come from, and what making one needs to know of the instruction being run.
typedef struct {
    Arena *arena;
    Bailout *bailout;
    uint32_t extent; // the lanes that a column has: a multiple of VECTOR_LANES
    Lanes active;    // the others may be given any value
    Cause here;      // cause_at the instruction
    Column *unused;
    LIST(Column *) temporaries;
    LIST(FloatRules *) rules;
    uint64_t bytes;
    uint64_t
        work; // done so far, in units that each take about as long as adding two integer columns
} Pool;

// New columns are temporaries: they last until pool_sweep, unless they are assigned to a slot.
Column *column_new(Pool *pool, Scalar scalar); // exact, once its nominal values are filled in
Column *column_new_bounded(Pool *pool, Scalar scalar);
Column *column_of(Pool *pool, Scalar scalar, Value value);
Column *column_copy(Pool *pool, const Column *column);
// Lane i gets the lane `sources[i]`.
Column *column_permute(Pool *pool, Column *column, const uint8_t sources[WAVE_LANES]);
void column_add_bounds(Pool *pool, Column *column);
void column_add_terms(Pool *pool, Column *column);
void column_free(Pool *pool, Column *column);

INLINE void column_release(Pool *pool, Column *column) {
    if (column && --column->references == 0)
        column_free(pool, column);
}

INLINE void pool_sweep(Pool *pool) {
    while (pool->temporaries.count)
        column_release(pool, pool->temporaries.items[--pool->temporaries.count]);
}

// Keeps a column alive until pool_sweep.
INLINE void pool_hold(Pool *pool, Column *column) {
    column->references++;
    LIST_PUSH(pool->arena, &pool->temporaries, column);
}

// A slot is any place that holds a reference. `column` may be null.
INLINE void column_assign(Pool *pool, Column **slot, Column *column) {
    if (column)
        column->references++;
    column_release(pool, *slot);
    *slot = column;
}

// The lane is not pending.
INLINE Value column_get(const Column *column, uint64_t lane) {
    const Bound nominal = {.integer = column->nominal.bits[lane]};
    if (!lanes_have(column->inexact, lane))
        return (Value){nominal, nominal, nominal, 0};
    const Bounds *const bounds = column->bounds;
    return (Value){nominal,
                   {.integer = bounds->low.bits[lane]},
                   {.integer = bounds->high.bits[lane]},
                   bounds->cause[lane]};
}

INLINE Cause column_cause(const Column *column, uint64_t lane) {
    return lanes_have(column->inexact, lane) ? column->bounds->cause[lane] : 0;
}

// These change a column, which must be new or come from column_own.
void column_set(Pool *pool, Column *column, uint64_t lane, Value value);
void column_overlay(Pool *pool, Column *column, Column *source, Lanes lanes);
void column_worsen(Pool *pool, Column *column, Lanes lanes, Cause cause);
// Copies lane 0 to the others, and marks the column uniform.
void column_spread(const Pool *pool, Column *column);

void column_unshare(Pool *pool, Column **slot);

// The slot's column, first copied if anything else holds it.
INLINE Column *column_own(Pool *pool, Column **slot) {
    if ((*slot)->references > 1)
        column_unshare(pool, slot);
    return *slot;
}

// Writes some lanes of a slot.
void column_blend(Pool *pool, Column **slot, Column *source, Lanes lanes);
// In `lanes` the slot may keep its value or take the source's; in `nominally` it takes it.
void column_blend_maybe(Pool *pool, Column **slot, Column *source, Lanes lanes, Lanes nominally,
                        Reason reason);
// The column itself if `lanes` is empty, and otherwise a copy in which they are at least this bad.
Column *column_worsened(Pool *pool, Column *column, Lanes lanes, Cause cause);

// The lanes whose nominal value has these bits.
Lanes column_lanes_equal(const Pool *pool, const Column *column, uint64_t bits);
