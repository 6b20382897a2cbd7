// Puts a changed copy of a failing case to the target, for reduction, location and recognition.
#pragma once

#include "harness/check/check.h"
#include "harness/check/prepare.h"

// Runs the reference on a case made from `origin`, which bounds how long it may take. False if it
// has undefined behaviour, or might have where `origin` could not: no target may see it then.
bool attempt_prepare(Arena *arena, const Case *changed, const Prepared *origin,
                     const Target *target, Prepared *prepared);
// With a trace of one lane, or with NONE of all; empty if the reference cannot run the case.
Prediction attempt_predict(Arena *arena, const Case *test_case, const Target *target,
                           uint32_t lane);
// Whether two verdicts are findings with one signature_key.
bool attempt_fails_alike(Arena *arena, const Verdict *first, const Verdict *second);
