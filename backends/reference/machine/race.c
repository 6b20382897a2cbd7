// Data races. Two accesses are ordered if one lane makes both, if they are in different steps, or
// if a barrier that covers their memory and both lanes lies between them.
#include "backends/reference/machine/machine.h"

static Distance distance(const Machine *machine, uint32_t first, uint32_t second) {
    const uint32_t size = machine->workgroup_size;
    if (first == second)
        return SAME_LANE;
    if (first / size != second / size)
        return UNRELATED;
    return first % size / machine->subgroup_size == second % size / machine->subgroup_size
               ? SAME_SUBGROUP
               : SAME_WORKGROUP;
}

static Distance furthest(const Wave *wave, uint64_t lane, Accesses accesses) {
    const Distance own = distance(wave->machine, accesses.lane, wave->numbers[lane]);
    return MAX(own, (Distance)accesses.spread);
}

bool wave_is_ordered(const Wave *wave, uint64_t lane, const Storage *storage, Accesses earlier) {
    if (wave_is_alone(wave, lane, earlier))
        return true;
    const Fence fence = storage->is_workgroup ? FENCE_WORKGROUP_MEMORY : FENCE_BUFFERS;
    if (storage->is_workgroup && earlier.time < wave->fences[1][fence][lane])
        return true;
    const Distance apart = furthest(wave, lane, earlier);
    return apart != UNRELATED && earlier.time < wave->fences[apart - SAME_SUBGROUP][fence][lane];
}

// Lanes may also synchronise through atomics, by release and acquire. That is not followed, so
// where a shader could be doing it a race is only suspected.
static void report_race(Wave *wave, uint64_t lane) {
    const bool may_synchronise = wave->program->has_atomics && wave->program->orders_memory;
    wave_fault(wave, lanes_only(lane), REASON_DATA_RACE, !may_synchronise);
}

// Adds an access to those that it is not ordered after, or else replaces them.
static bool record(const Wave *wave, uint64_t lane, const Storage *storage, Accesses *accesses,
                   uint32_t atomic) {
    const bool ordered = wave_is_ordered(wave, lane, storage, *accesses);
    const uint32_t both = accesses->atomic == atomic   ? atomic
                          : accesses->atomic && atomic ? ATOMIC_MIXED
                                                       : 0;
    *accesses = (Accesses){.time = wave->machine->clock,
                           .lane = wave->numbers[lane],
                           .spread = ordered ? SAME_LANE : furthest(wave, lane, *accesses),
                           .atomic = ordered ? atomic : both};
    return ordered;
}

static bool conflicts(const Wave *wave, uint64_t lane, const Storage *storage, Accesses earlier,
                      uint32_t atomic) {
    return !(atomic && earlier.atomic) && !wave_is_ordered(wave, lane, storage, earlier);
}

// Helpers exist whether or not a shader wants them, and store nothing, so theirs is no fault.
bool wave_note_read(Wave *wave, uint64_t lane, Place place, uint32_t size, uint32_t atomic) {
    const bool is_helper = lanes_have(wave->helpers & ~wave->maybe_helpers, lane);
    bool races = false;
    wave->pool->work += 2;
    FOR_SHADOWS (shadow, at, wave->machine->arena, place.storage, place.offset, size) {
        races |= conflicts(wave, lane, place.storage, shadow->writes, atomic);
        if (!is_helper)
            record(wave, lane, place.storage, &shadow->reads, atomic);
    }
    if (races && !is_helper)
        report_race(wave, lane);
    return !races;
}

bool wave_note_write(Wave *wave, uint64_t lane, Place place, uint32_t size, uint32_t atomic,
                     bool same_value) {
    bool unordered = false;
    wave->pool->work += 2;
    FOR_SHADOWS (shadow, at, wave->machine->arena, place.storage, place.offset, size) {
        if (conflicts(wave, lane, place.storage, shadow->reads, atomic) ||
            (!same_value && conflicts(wave, lane, place.storage, shadow->writes, atomic)))
            report_race(wave, lane);
        unordered |= !record(wave, lane, place.storage, &shadow->writes, atomic);
    }
    return unordered;
}

static uint64_t constant_operand(const Wave *wave, uint32_t operand) {
    return (*wave_operand(wave, operand))->nominal.bits[0];
}

void wave_fence(Wave *wave, uint32_t semantics_operand) {
    const uint64_t semantics = constant_operand(wave, semantics_operand);
    if (semantics & (SpvMemorySemanticsUniformMemoryMask | SpvMemorySemanticsImageMemoryMask))
        wave->fenced[FENCE_BUFFERS] |= wave->active;
    if (semantics & SpvMemorySemanticsWorkgroupMemoryMask)
        wave->fenced[FENCE_WORKGROUP_MEMORY] |= wave->active;
}

// Within the wave. A workgroup of several waves is checked when they have all stopped.
static void check_arrivals(Wave *wave) {
    uint64_t incomplete = 0; // a bit for each of the wave's workgroups
    FOR_LANES (lane, wave->present & ~wave->active & ~wave->faulted)
        incomplete |= UINT64_C(1) << wave->workgroups[lane];
    FOR_LANES (lane, incomplete ? wave->active : 0)
        if (incomplete >> wave->workgroups[lane] & 1)
            wave_fault(wave, lanes_only(lane), REASON_DIVERGENT_BARRIER, true);
    wave_fault(wave, wave->active & wave->forked, REASON_DIVERGENT_BARRIER, false);
}

void wave_pass_barrier(Wave *wave, Lanes lanes, Distance scope, const bool fences[FENCE_COUNT]) {
    for (Fence fence = 0; fence < FENCE_COUNT; fence++) {
        FOR_LANES (lane, fences[fence] ? lanes : 0) {
            wave->fences[0][fence][lane] = wave->machine->clock;
            if (scope == SAME_WORKGROUP)
                wave->fences[1][fence][lane] = wave->machine->clock;
        }
        if (scope == SAME_WORKGROUP)
            wave->fenced[fence] &= ~lanes;
    }
}

bool wave_barrier(Wave *wave) {
    wave_fence(wave, 2);
    if (constant_operand(wave, 0) == SpvScopeWorkgroup) {
        check_arrivals(wave);
        return true;
    }
    const bool fences[FENCE_COUNT] = {wave->fenced[0] != 0, wave->fenced[1] != 0};
    wave->machine->clock++;
    wave_pass_barrier(wave, wave->active, SAME_SUBGROUP, fences);
    return false;
}
