// Makes a failing case small: gives reducers/ the reference, the generator and the target.
#pragma once

#include "core/verdict.h"
#include "harness/check/prepare.h"

#include <signal.h>

typedef struct {
    const char *step;      // what is being tried, such as "cut instructions"
    uint32_t instructions; // in the function bodies of the best case so far
    uint32_t lanes;
    uint32_t attempts; // that reached the target
} ReductionProgress;

typedef struct {
    const GenerateOptions *generator; // what made the case, to shrink its choices; or null
    // A command that is given a shader and its inputs file, and exits with 0 while the bug is
    // there. It takes the target's place; or null.
    const char *test;
    uint32_t jobs;  // above 1, each is a process that opens the target's spec for itself
    double seconds; // after which the best so far is the result; 0 for no limit
    const volatile sig_atomic_t *stop; // likewise, once it is nonzero; may be null
    // Both may be null, and neither may keep its arguments. `other_bug` gets a valid and defined
    // case that fails in another way, once for each symptom.
    void (*progress)(void *context, const ReductionProgress *progress);
    void (*other_bug)(void *context, const Prepared *prepared, const Verdict *verdict);
    // Asked of a candidate that still fails; false turns it down. May be null.
    bool (*accepts)(void *context, const Prepared *prepared, const Verdict *verdict);
    void *context;
} ReductionOptions;

typedef struct {
    Prepared prepared;
    // Of the small case, already located. A weakening may have proved to be a wrong value.
    Verdict verdict;
    uint32_t attempts;
    bool finished; // false if it was stopped or ran out of time, or the bug went away
} Reduction;

// `verdict` is the finding that `check` gave for `prepared` on `target`. This cannot fail: at worst
// the result is the case as it came.
Reduction reduce_finding(Arena *arena, const Prepared *prepared, const Verdict *verdict,
                         Target *target, const ReductionOptions *options);

// Whether the command of ReductionOptions.test finds the bug in a case.
bool reduction_test_passes(Arena *arena, const Case *test_case, Target *target, const char *test);
