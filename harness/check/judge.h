// Holds memory to what the reference allows, and to what a script expects.
#pragma once

#include "core/results.h"
#include "core/verdict.h"

typedef struct {
    Tally tally;
    Mismatches wrong;       // the first VERDICT_MAX_MISMATCHES
    Mismatches unconfirmed; // likewise; `tally` counts them all
    uint64_t wrong_count;
    uint32_t wrong_lanes;
    const char *message; // if an expectation failed
} Judgement;

typedef struct {
    const Prepared *prepared;
    const Memory *actual;
    Tolerance tolerance;
    // If `actual` is the reference's run of a translation: its lanes with faults are not compared.
    const Prediction *translation;
    bool cannot_retry; // with NoContraction added, so the translation's own sets must confirm
} Hearing;

Judgement judge(Arena *arena, const Hearing *hearing);

// Under `exact` and `Nulp` the user sets the bound, around the nominal value; otherwise it stays.
Allowed judge_allowed(const Allowed *allowed, Tolerance tolerance);

// Adds a mismatch at a cell to a list, unless the list is full.
void mismatches_add(Arena *arena, Mismatches *list, const Case *test_case, uint32_t resource,
                    const Cell *cell, uint64_t actual);
// "color.r", or "0:1+16" where no variable lies.
const char *place_name(Arena *arena, const Case *test_case, uint32_t resource, uint32_t offset);
// Whether the backend could read these bytes back, and kept the fragment that they belong to.
bool cell_is_observed(const Resource *resource, const Memory *actual, const Cells *cells,
                      const Cell *cell);
