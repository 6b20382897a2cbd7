// Reduces a user's GLSL file of which glslang makes an invalid module. With no module there is no
// case to check or export, so the text is all that is worked on and written.
#pragma once

#include "harness/reduction/reduction.h"
#include "harness/triage/triage.h"

typedef struct {
    const char *path, *folder;
    const TriageOptions *triage;
    Target *target;
    const Verdict *verdict;          // that triage gave
    const ReductionOptions *options; // of these it heeds `seconds` and `stop`
} FrontEndJob;

typedef struct {
    Verdict verdict;
    uint32_t lines_before, lines, attempts;
    bool finished;
} FrontEndReduction;

// Writes the GLSL and a README.md to the folder, which must exist.
bool reduce_for_front_end(Arena *arena, const FrontEndJob *job, FrontEndReduction *result,
                          Error *error);
