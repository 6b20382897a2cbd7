// The one way from a case and a target to a verdict.
#pragma once

#include "core/verdict.h"
#include "harness/check/target.h"

// What the target made of the case, for callers that look further. Parts not reached are zero.
typedef struct {
    Case translated;
    Prediction predicted; // for `translated`
    Observation observation;
    Prepared judged;        // whose allowed sets the observation was last held to
    Mismatches unconfirmed; // the first of them
} Evidence;

// `prepared` must have been made for this target's profile. `evidence` may be null.
Verdict check(Arena *arena, const Prepared *prepared, Target *target, Evidence *evidence);
// A verdict of `agree` that names the case and the target, and has counted nothing.
Verdict verdict_begin(const Case *test_case, const Target *target);
