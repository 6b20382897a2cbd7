// Worker processes, each with the targets open, that are given one task at a time. The JIT runs in
// the worker itself, for speed. So when a worker dies its task is done again carefully, with the
// JIT in a process of its own, where a crash is a verdict.
#pragma once

#include "core/codec.h"
#include "harness/check/target.h"

typedef struct Pool Pool;

// Runs in a worker, which has its own copy of `context`.
typedef void (*Work)(const void *context, Arena *arena, Target *const *targets, Codec *task,
                     Codec *result);

typedef struct {
    uint64_t ticket; // as given to pool_submit
    Codec result;    // to read
    bool careful;
    double seconds; // since it was submitted
    // ERROR_NONE if there is a result. ERROR_INPUT: the targets no longer open. Otherwise the task
    // kills or hangs every worker, however careful: a fault of shdiff's own.
    Error error;
} Completion;

// Workers start when they are first needed.
Pool *pool_create(Arena *arena, const TargetSpecs *specs, uint32_t jobs, Work work,
                  const void *context);
// Ends the workers, whatever they are doing. Only the counts of deaths may be asked for afterwards.
void pool_stop(Pool *pool);

bool pool_has_room(const Pool *pool);
bool pool_is_idle(const Pool *pool);
// There must be room. A worker that takes more than `seconds` is taken for hung.
void pool_submit(Pool *pool, uint64_t ticket, Bytes task, double seconds, bool careful);
// False if nothing was completed within the time, or a signal came first.
bool pool_wait(Pool *pool, Arena *arena, double seconds, Completion *completion);
uint64_t pool_deaths(const Pool *pool);
// Why the latest worker died, or "".
const char *pool_last_death(const Pool *pool);

// Far more than checking one case on every target can take.
double pool_case_allowance(const TargetSpecs *specs);
