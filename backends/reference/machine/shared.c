// Loads and stores of one scalar of shared memory, for all active lanes.
#include "backends/reference/machine/machine.h"

INLINE bool find_place(const Wave *wave, uint64_t lane, uint64_t pointer, uint32_t size,
                       Place *place) {
    const Region *const region = region_of(wave->machine, pointer);
    *place = (Place){region->storage, region->base + (uint32_t)pointer +
                                          wave->workgroups[lane] * region->workgroup_stride};
    return (uint64_t)(uint32_t)pointer + size <= region->size;
}

bool wave_place(Wave *wave, uint64_t lane, uint64_t pointer, uint32_t size, Place *place) {
    const bool is_inside = find_place(wave, lane, pointer, size, place);
    if (!is_inside)
        wave_fault(wave, lanes_only(lane), REASON_OUT_OF_BOUNDS, true);
    return is_inside;
}

Lanes wave_check_pointers(Wave *wave, const Column *pointers, bool writes) {
    FOR_LANES (lane, pointers->inexact & wave->active) {
        const Cause cause = column_cause(pointers, lane);
        const bool is_out = cause_reason(cause) == REASON_OUT_OF_BOUNDS;
        if (cause_is_poison(cause))
            wave_fault(wave, lanes_only(lane), is_out ? REASON_OUT_OF_BOUNDS : REASON_INDEX_POISON,
                       true);
        else if (writes || !cause_is_bounded(cause))
            wave_fault(wave, lanes_only(lane), is_out ? REASON_OUT_OF_BOUNDS : REASON_INEXACT_INDEX,
                       false);
    }
    return wave->active & ~pointers->inexact;
}

// Of the lanes with inexact pointers, those that still have a nominal place to go to.
static Lanes nominally_placed(const Wave *wave, const Column *pointers) {
    Lanes lanes = 0;
    FOR_LANES (lane, pointers->inexact & wave->active)
        lanes |= lanes_if(!cause_is_poison(column_cause(pointers, lane)), lane);
    return lanes;
}

// An index into a runtime array is bounded only by the buffer, which the far end of its range may
// lie beyond.
static void check_furthest_places(Wave *wave, const Column *pointers, Lanes lanes, uint32_t size) {
    FOR_LANES (lane, lanes) {
        const uint64_t furthest = column_get(pointers, lane).high.integer;
        if ((uint64_t)(uint32_t)furthest + size > region_of(wave->machine, furthest)->size)
            wave_fault(wave, lanes_only(lane), REASON_OUT_OF_BOUNDS, false);
    }
}

static Value read_lane(Wave *wave, uint64_t lane, uint64_t pointer, Scalar scalar) {
    Place place;
    if (!wave_place(wave, lane, pointer, scalar_size(scalar), &place))
        return value_of_bits(0, POISON(OUT_OF_BOUNDS) | wave->pool->here);
    const bool is_stable =
        !place.storage->watched || wave_note_read(wave, lane, place, scalar_size(scalar), 0);
    const Value word = storage_read(place.storage, place.offset, scalar, wave->pool->here);
    return is_stable ? word
                     : value_of_bits(word.nominal.integer, LOOSE(DATA_RACE) | wave->pool->here);
}

// The highest offset among the lanes, or more than any region holds if one is in another region.
VECTORISED static uint64_t furthest_offset(const Plane *pointers, uint64_t start, Lanes lanes,
                                           uint32_t extent) {
    uint64_t furthest = 0;
    FOR_EXTENT (lane, extent) {
        const uint64_t offset = lanes_have_each(lanes, lane) ? pointers->bits[lane] - start : 0;
        furthest = MAX(furthest, offset);
    }
    return furthest;
}

// The commonest load by far: in bounds, and from one region that nothing writes.
static bool load_constant_memory(const Wave *wave, const Column *pointers, uint32_t offset,
                                 Column *words) {
    const Machine *const machine = wave->machine;
    const uint64_t index = pointers->nominal.bits[lanes_first(wave->active)] >> 32;
    if ((pointers->inexact & wave->active) || index >= machine->regions.count)
        return false;
    const Region *const region = &machine->regions.items[index];
    if (!region->storage || region->storage->watched || region->storage->pages)
        return false;
    const uint64_t furthest =
        furthest_offset(&pointers->nominal, index << 32, wave->active, wave->pool->extent);
    if (furthest > region->size || furthest + offset + scalar_size(words->scalar) > region->size)
        return false;
    const uint8_t *const data = region->storage->data + region->base + offset;
    const uint64_t mask = scalar_mask(words->scalar);
    FOR_LANES (lane, pointers->uniform ? 1 : wave->active) {
        uint64_t bits; // MEMORY_SLACK lets any scalar be read as eight bytes
        memcpy(&bits, data + (uint32_t)pointers->nominal.bits[lane], sizeof bits);
        words->nominal.bits[lane] = bits & mask;
    }
    if (pointers->uniform)
        column_spread(wave->pool, words);
    return true;
}

Column *wave_load_word(Wave *wave, const Column *pointers, uint32_t offset, Scalar scalar) {
    Column *const words = column_new(wave->pool, scalar);
    if (load_constant_memory(wave, pointers, offset, words))
        return words;
    const Lanes exact = wave_check_pointers(wave, pointers, false);
    const Lanes placed = exact | nominally_placed(wave, pointers);
    check_furthest_places(wave, pointers, placed & ~exact, offset + scalar_size(scalar));
    FOR_LANES (lane, wave->active) {
        Value word = lanes_have(placed, lane)
                         ? read_lane(wave, lane, pointers->nominal.bits[lane] + offset, scalar)
                         : value_of_bits(0, column_cause(pointers, lane));
        if (!lanes_have(exact, lane))
            word.cause = cause_worsen(word.cause, LOOSE(INEXACT_INDEX) | wave->pool->here);
        column_set(wave->pool, words, lane, word);
    }
    return words;
}

void wave_write(Wave *wave, uint64_t lane, Place place, Scalar scalar, Value word) {
    Machine *const machine = wave->machine;
    const Cause here = wave->pool->here;
    wave->pool->work++;
    if (lanes_have(wave_doubtful(wave) | wave->maybe_helpers, lane)) {
        const Scalar integer = scalar_integer(scalar_width(scalar), false);
        const Value old = storage_read(place.storage, place.offset, scalar, here);
        const bool happens = lanes_have(wave->real & ~wave->helpers, lane);
        word = value_either(integer, happens ? word : old, happens ? old : word,
                            REASON_UNDECIDED_BRANCH, here);
    }
    storage_write(machine->arena, place.storage, place.offset, scalar, word,
                  (Writer){wave->numbers[lane], (uint32_t)(here >> CAUSE_ORIGIN_SHIFT),
                           machine->step->shader});
}

void wave_store_lane(Wave *wave, uint64_t lane, Place place, Scalar scalar, Value word) {
    const uint32_t size = scalar_size(scalar);
    const bool is_same =
        scalar_load(scalar, place.storage->data + place.offset) == word.nominal.integer;
    if (wave_note_write(wave, lane, place, size, 0, is_same) && is_same)
        word = value_either(scalar_integer(8 * size, false), word,
                            storage_read(place.storage, place.offset, scalar, wave->pool->here),
                            REASON_DATA_RACE, wave->pool->here);
    wave_write(wave, lane, place, scalar, word);
}

// The commonest store by far: certain, in bounds, and to memory that no other lane has touched in
// this step, so that there can be no race. Does those of `lanes`, and gives the rest.
INLINE Lanes store_unshared(Wave *wave, Lanes lanes, const Column *pointers, uint32_t offset,
                            Scalar scalar, const Column *words) {
    const Machine *const machine = wave->machine;
    const uint32_t size = scalar_size(scalar);
    const uint32_t store = (uint32_t)(wave->pool->here >> CAUSE_ORIGIN_SHIFT);
    Lanes rest = 0;
    FOR_LANES (lane, lanes) {
        Place place;
        bool is_alone = find_place(wave, lane, pointers->nominal.bits[lane] + offset, size, &place);
        if (is_alone)
            FOR_SHADOWS (shadow, at, machine->arena, place.storage, place.offset, size)
                is_alone &= wave_is_alone(wave, lane, shadow->writes) &&
                            wave_is_alone(wave, lane, shadow->reads);
        rest |= lanes_if(!is_alone, lane);
        if (!is_alone)
            continue;
        const Writer writer = {wave->numbers[lane], store, machine->step->shader};
        FOR_SHADOWS (shadow, at, machine->arena, place.storage, place.offset, size) {
            shadow_write(place.storage, shadow, scalar, at - place.offset, column_get(words, lane),
                         writer);
            shadow->writes = (Accesses){.time = machine->clock, .lane = writer.lane};
        }
        scalar_store(scalar, place.storage->data + place.offset, words->nominal.bits[lane]);
    }
    wave->pool->work += (uint64_t)__builtin_popcountll(lanes);
    return rest;
}

void wave_store_word(Wave *wave, const Column *pointers, uint32_t offset, Scalar scalar,
                     const Column *words) {
    const Lanes placed =
        wave_check_pointers(wave, pointers, true) | nominally_placed(wave, pointers);
    const Lanes storing = placed & (~wave->helpers | wave->maybe_helpers);
    const Lanes doubtful = storing & (wave_doubtful(wave) | wave->maybe_helpers);
    const Lanes rest = store_unshared(wave, storing & ~doubtful, pointers, offset, scalar, words);
    FOR_LANES (lane, doubtful | rest) {
        Place place;
        if (wave_place(wave, lane, pointers->nominal.bits[lane] + offset, scalar_size(scalar),
                       &place))
            wave_store_lane(wave, lane, place, scalar, column_get(words, lane));
    }
}
