// The two things that a campaign asks of its workers: check a batch of seeds, and look into one
// failure. A case's position counts from 0 along the seeds of the run.
#pragma once

#include "harness/campaign/coverage.h"
#include "harness/campaign/failure.h"
#include "harness/campaign/seeds.h"

enum { STOP_OUT_OF_TIME = 1, STOP_DEVICE_LOST }; // in the stop flag

// What stays the same throughout a run.
typedef struct {
    Recipe recipe;
    uint64_t first_seed; // of position 0
    uint32_t stride;     // from one seed to the next
    uint32_t target_count;
    double reduce_seconds;
    bool stop_at_lost_device;
    volatile sig_atomic_t *stop;
} Assignment;

static inline uint64_t assignment_seed(const Assignment *assignment, uint64_t position) {
    return assignment->first_seed + position * assignment->stride;
}

typedef enum {
    TASK_BATCH,
    TASK_FAILURE,   // recognise it, or else reduce it
    TASK_OTHER_BUG, // the same, for one that was met while reducing
    TASK_AUDIT,     // reduce one that was recognised, in case that was wrong
    TASK_LEFTOVER,  // recognise or reduce one that an earlier run logged as it was
    TASK_SCOUT,     // reduce one to learn what to steer away from
} TaskKind;

typedef struct {
    TaskKind kind;
    uint64_t position;
    OpSet avoided;   // by the cases that are steered
    bool careful;    // see harness/campaign/pool.h
    KnownBugs known; // to recognise failures by; a batch gets only the hangs that the run has met
    // For a batch:
    uint32_t count;
    double usual_seconds; // that a case takes
    // For the rest:
    uint32_t target;
    Bytes failure; // packed
    bool may_reduce;
    const char *signature; // that an audit was recognised as, or a leftover logged under
} Task;

void codec_task(Codec *codec, Task *task);

typedef struct {
    uint64_t position;
    uint32_t target;
    Bytes packed;
    const char *known_hang; // the signature, if the batch recognised it; or null
} Failure;

typedef struct {
    Totals totals;
    uint32_t obstructed;       // cases that a missing tool or a full disk kept from running
    const char *why_unchecked; // the message of a case that showed nothing, or null
} TargetResult;

// A batch may end early, with `count` less than was asked for.
typedef struct {
    uint32_t count, sampled, steered;
    uint64_t instructions;
    double seconds;
    LIST(TargetResult) targets;
    LIST(Failure) failures;
    Uses uses;
    uint32_t lost; // cases that could not be made
    const char *why_lost;
} BatchResult;

void codec_batch_result(Codec *codec, BatchResult *result);

// The Work of a campaign's pool, whose context is an Assignment. A batch gives a BatchResult; the
// other tasks give a Diagnosis, with no signature if none could be made.
void task_run(const void *context, Arena *arena, Target *const *targets, Codec *request,
              Codec *reply);
