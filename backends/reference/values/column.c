// Allocates, copies and blends columns.
#include "backends/reference/values/real.h"

enum { POOL_LIMIT_MIB = 1024, FEW_LANES = 4 };

#define FOUR_LANES(first) first, (first) << 1, (first) << 2, (first) << 3
#define SIXTEEN_LANES(first)                                                                       \
    FOUR_LANES(first), FOUR_LANES((first) << 4), FOUR_LANES((first) << 8), FOUR_LANES((first) << 12)
const Lanes lanes_each[WAVE_LANES] = {SIXTEEN_LANES(UINT64_C(1)), SIXTEEN_LANES(UINT64_C(1) << 16),
                                      SIXTEEN_LANES(UINT64_C(1) << 32),
                                      SIXTEEN_LANES(UINT64_C(1) << 48)};

static void *pool_take(Pool *pool, size_t size) {
    pool->bytes += size;
    if (pool->bytes >> 20 >= POOL_LIMIT_MIB)
        bail(pool->bailout, ERROR_UNSUPPORTED,
             "the variables of one workgroup need more than the limit of %d MiB", POOL_LIMIT_MIB);
    return arena_alloc_raw(pool->arena, size);
}

// A column keeps its bounds and terms while it is unused, and the last one freed is still cached.
Column *column_new(Pool *pool, Scalar scalar) {
    Column *column = pool->unused;
    if (column) {
        pool->unused = column->view;
    } else {
        column = pool_take(pool, sizeof *column);
        column->bounds = nullptr;
        column->terms = nullptr;
    }
    pool->work++;
    column->inexact = column->pending = 0;
    column->rules = nullptr;
    column->view = nullptr;
    column->references = 1;
    column->scalar = (uint8_t)scalar;
    column->degree = 1;
    column->vetted = 0;
    column->leaf_terms = column->uniform = false;
    LIST_PUSH(pool->arena, &pool->temporaries, column);
    return column;
}

void column_add_bounds(Pool *pool, Column *column) {
    if (!column->bounds)
        column->bounds = pool_take(pool, sizeof(Bounds));
}

void column_add_terms(Pool *pool, Column *column) {
    if (!column->terms)
        column->terms = pool_take(pool, sizeof(Terms));
}

Column *column_new_bounded(Pool *pool, Scalar scalar) {
    Column *const column = column_new(pool, scalar);
    column_add_bounds(pool, column);
    pool->work += pool->extent / 4;
    return column;
}

void column_free(Pool *pool, Column *column) {
    column_release(pool, column->view);
    column->view = pool->unused;
    pool->unused = column;
}

// Bounds and terms are rows of planes, and these loops treat them so.
typedef uint64_t __attribute__((may_alias)) AnyBits;
enum {
    BOUNDS_PLANES = sizeof(Bounds) / sizeof(Plane),
    TERMS_PLANES = sizeof(Terms) / sizeof(Plane)
};

VECTORISED static void spread_planes(void *planes, uint32_t count, uint32_t extent) {
    for (AnyBits *plane = planes; count--; plane += WAVE_LANES) {
        const uint64_t first = plane[0];
        FOR_EXTENT (lane, extent)
            plane[lane] = first;
    }
}

VECTORISED static void blend_planes(void *targets, const void *sources, uint32_t count, Lanes lanes,
                                    uint32_t extent) {
    AnyBits *const target = targets;
    const AnyBits *const source = sources;
    for (uint64_t at = 0; at < (uint64_t)count * WAVE_LANES; at += WAVE_LANES)
        FOR_EXTENT (lane, extent)
            target[at + lane] ^= (target[at + lane] ^ source[at + lane]) &
                                 (lanes_have_each(lanes, lane) ? UINT64_MAX : 0);
}

VECTORISED static void copy_planes(void *targets, const void *sources, uint32_t count,
                                   uint32_t extent) {
    for (uint64_t at = 0; at < (uint64_t)count * WAVE_LANES; at += WAVE_LANES)
        FOR_EXTENT (lane, extent)
            ((AnyBits *)targets)[at + lane] = ((const AnyBits *)sources)[at + lane];
}

static void overlay_planes(const Pool *pool, void *targets, const void *sources, uint32_t count,
                           Lanes lanes) {
    Lanes rest = lanes;
    for (uint32_t i = 0; i < FEW_LANES; i++)
        rest &= rest - 1;
    if (rest) {
        blend_planes(targets, sources, count, lanes, pool->extent);
        return;
    }
    FOR_LANES (lane, lanes)
        for (uint64_t at = lane; at < (uint64_t)count * WAVE_LANES; at += WAVE_LANES)
            ((AnyBits *)targets)[at] = ((const AnyBits *)sources)[at];
}

void column_spread(const Pool *pool, Column *column) {
    column->inexact = -(column->inexact & 1);
    column->pending = -(column->pending & 1);
    column->uniform = true;
    spread_planes(&column->nominal, 1, pool->extent);
    if (column->inexact || column->vetted)
        spread_planes(column->bounds, BOUNDS_PLANES, pool->extent);
    if (column->pending || column->leaf_terms)
        spread_planes(column->terms, TERMS_PLANES, pool->extent);
}

Column *column_of(Pool *pool, Scalar scalar, Value value) {
    Column *const column = column_new(pool, scalar);
    column_set(pool, column, 0, value);
    column_spread(pool, column);
    return column;
}

Column *column_copy(Pool *pool, const Column *column) {
    Column *const copy = column_new(pool, column->scalar);
    copy_planes(&copy->nominal, &column->nominal, 1, pool->extent);
    copy->inexact = column->inexact;
    copy->pending = column->pending;
    if (column->inexact) {
        column_add_bounds(pool, copy);
        copy_planes(copy->bounds, column->bounds, BOUNDS_PLANES, pool->extent);
    }
    if (column->pending) {
        column_add_terms(pool, copy);
        copy_planes(copy->terms, column->terms, TERMS_PLANES, pool->extent);
        copy->rules = column->rules;
        copy->origin = column->origin;
        copy->degree = column->degree;
    }
    return copy;
}

Column *column_permute(Pool *pool, Column *column, const uint8_t sources[WAVE_LANES]) {
    const Column *const settled = reals_settle(pool, column);
    Column *const result = column_new(pool, column->scalar);
    for (uint32_t lane = 0; lane < pool->extent; lane++) {
        result->nominal.bits[lane] = settled->nominal.bits[sources[lane]];
        if (lanes_have(settled->inexact, sources[lane]))
            column_set(pool, result, lane, column_get(settled, sources[lane]));
    }
    return result;
}

static void forget_what_was_derived(Pool *pool, Column *column) {
    if (column->view)
        column_assign(pool, &column->view, nullptr);
    column->vetted = 0;
    column->leaf_terms = column->uniform = false;
}

void column_set(Pool *pool, Column *column, uint64_t lane, Value value) {
    forget_what_was_derived(pool, column);
    pool->work++;
    column->nominal.bits[lane] = value.nominal.integer;
    column->pending &= ~lanes_only(lane);
    column->inexact = (column->inexact & ~lanes_only(lane)) | lanes_if(value.cause != 0, lane);
    if (!value.cause)
        return;
    column_add_bounds(pool, column);
    column->bounds->low.bits[lane] = value.low.integer;
    column->bounds->high.bits[lane] = value.high.integer;
    column->bounds->cause[lane] = value.cause;
}

void column_overlay(Pool *pool, Column *column, Column *source, Lanes lanes) {
    lanes &= lanes_below(pool->extent);
    const Lanes kept = lanes_below(pool->extent) & ~lanes;
    if ((source->pending & lanes) && (column->pending & kept) && source->rules != column->rules)
        source = reals_settle(pool, source);
    forget_what_was_derived(pool, column);
    pool->work++;
    overlay_planes(pool, &column->nominal, &source->nominal, 1, lanes);
    column->inexact = (column->inexact & kept) | (source->inexact & lanes);
    column->pending = (column->pending & kept) | (source->pending & lanes);
    column->degree = MAX((column->pending & kept) ? column->degree : 1,
                         (source->pending & lanes) ? source->degree : 1);
    if (source->inexact & lanes) {
        column_add_bounds(pool, column);
        overlay_planes(pool, column->bounds, source->bounds, BOUNDS_PLANES,
                       source->inexact & lanes);
    }
    if (source->pending & lanes) {
        column_add_terms(pool, column);
        overlay_planes(pool, column->terms, source->terms, TERMS_PLANES, source->pending & lanes);
        column->rules = source->rules;
        column->origin = source->origin;
    }
}

void column_worsen(Pool *pool, Column *column, Lanes lanes, Cause cause) {
    FOR_LANES (lane, lanes & lanes_below(pool->extent)) {
        const Cause worse = cause_worsen(column_cause(column, lane), cause);
        column_set(pool, column, lane, value_of_bits(column->nominal.bits[lane], worse));
    }
}

Column *column_worsened(Pool *pool, Column *column, Lanes lanes, Cause cause) {
    if (!lanes)
        return column;
    Column *const copy = column_copy(pool, column);
    column_worsen(pool, copy, lanes, cause);
    return copy;
}

void column_unshare(Pool *pool, Column **slot) {
    // The copy stops being a temporary, so that the slot is its only holder.
    Column *const copy = column_copy(pool, *slot);
    pool->temporaries.count--;
    column_release(pool, *slot);
    *slot = copy;
}

void column_blend(Pool *pool, Column **slot, Column *source, Lanes lanes) {
    if (!*slot || !(lanes_below(pool->extent) & ~lanes))
        column_assign(pool, slot, source);
    else if (*slot != source && lanes)
        column_overlay(pool, column_own(pool, slot), source, lanes);
}

void column_blend_maybe(Pool *pool, Column **slot, Column *source, Lanes lanes, Lanes nominally,
                        Reason reason) {
    if (!*slot)
        column_assign(pool, slot, source);
    if (*slot == source || !lanes)
        return;
    Value values[WAVE_LANES];
    const Column *const kept = reals_settle(pool, *slot);
    const Column *const taken = reals_settle(pool, source);
    FOR_LANES (lane, lanes) {
        const bool takes = lanes_have(nominally, lane);
        values[lane] = value_either(source->scalar, column_get(takes ? taken : kept, lane),
                                    column_get(takes ? kept : taken, lane), reason, pool->here);
    }
    Column *const column = column_own(pool, slot);
    FOR_LANES (lane, lanes)
        column_set(pool, column, lane, values[lane]);
}

VECTORISED static Lanes lanes_equal(const Plane *plane, uint64_t bits, uint32_t extent) {
    Lanes equal = 0;
    FOR_EXTENT (lane, extent)
        equal |= lanes_if_each(plane->bits[lane] == bits, lane);
    return equal;
}

Lanes column_lanes_equal(const Pool *pool, const Column *column, uint64_t bits) {
    if (column->uniform)
        return column->nominal.bits[0] == bits ? ALL_LANES : 0;
    return lanes_equal(&column->nominal, bits, pool->extent);
}
