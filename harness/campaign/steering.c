// Picks each round's scouts.
#include "harness/campaign/steering.h"

enum {
    FIRST_ROUND = 256,
    TOLERATED_ONE_IN = 25, // failures among a round's steered cases
    UNSTEERED_ONE_IN = 4,
    STEERING_PURPOSE = 0x737465,
};

bool steering_applies(uint64_t seed) {
    Random random = random_seeded(seed, STEERING_PURPOSE);
    return !random_chance(&random, 1, UNSTEERED_ONE_IN);
}

Steering steering_create(bool enabled) {
    return (Steering){.arena = arena_create(), .round_end = enabled ? FIRST_ROUND : UINT64_MAX};
}

void steering_destroy(Steering *steering) {
    arena_destroy(steering->arena);
}

static bool precedes(const Task *a, const Task *b) {
    return a->position != b->position ? a->position < b->position : a->target < b->target;
}

void steering_note_failure(Steering *steering, const Task *failure) {
    steering->failures++;
    uint32_t at = steering->scout_count;
    while (at > 0 && precedes(failure, &steering->scouts[at - 1]))
        at--;
    if (at == STEERING_SCOUTS)
        return;
    steering->scout_count = MIN(steering->scout_count + 1, STEERING_SCOUTS);
    Task *scout = &steering->scouts[at];
    memmove(scout + 1, scout, (steering->scout_count - 1 - at) * sizeof *scout);
    *scout = *failure;
    scout->kind = TASK_SCOUT;
    scout->failure.data = arena_copy(steering->arena, failure->failure.data, failure->failure.size);
}

uint32_t steering_take_scouts(Steering *steering) {
    const bool too_often = steering->failures * TOLERATED_ONE_IN > steering->steered;
    steering->failures = 0;
    return too_often ? steering->scout_count : 0;
}

void steering_start_round(Steering *steering) {
    arena_reset(steering->arena);
    steering->round_end *= 2;
    steering->steered = 0;
    steering->scout_count = 0;
}
