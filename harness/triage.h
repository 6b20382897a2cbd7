// Checks a user's file: every entry point, over several draws, as written and with probes.
#pragma once

#include "core/verdict.h"
#include "corpus/load.h"
#include "harness/prepare.h"

typedef struct {
    LoadOptions load;
    const char *inputs; // --inputs, or NULL for the file's own NAME.json
    Strings specialisations;
    DrawOptions draw;
    bool explain; // fill in locations and remarks, which costs more runs
} TriageOptions;

// One entry point on one target.
typedef struct {
    Verdict verdict;  // summed over the draws, and of the worst kind among them
    Prepared witness; // the draw that gave it, probed if it needed that; zero if nothing ran
    uint32_t target;
} TriageResult;

typedef LIST(TriageResult) TriageResults;

// Appends to `results`. Fails as load_file does, or if the inputs are unreadable.
bool triage_file(Arena *arena, const char *path, const TriageOptions *options,
                 Target *const *targets, uint32_t target_count, TriageResults *results,
                 Error *error);
