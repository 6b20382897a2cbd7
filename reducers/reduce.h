// Makes a failing case smaller. Nothing here runs a shader: the caller's judge says which
// candidates still fail, and what values a case computes. See docs/reduction.md.
#pragma once

#include "core/profile.h"
#include "core/results.h"

// Where a failing case goes wrong, as far as its verdict tells.
typedef struct {
    uint32_t lane;   // or NONE
    uint32_t store;  // the instruction that wrote the first wrong result, or NONE
    uint64_t actual; // what it wrote
} Symptom;

#define NO_SYMPTOM ((Symptom){NONE, NONE, 0})

// One computing of one value.
typedef struct {
    Id id; // or 0
    uint32_t lane;
    uint32_t occurrence; // how often the lane computed it before; NONE for the last time
} Moment;

typedef struct {
    void *context;
    Profile profile;        // what candidates must keep within
    uint32_t batch;         // how many candidates `first_failing` can try at once
    bool keep_glsl;         // the target reads the GLSL, so the SPIR-V may not be edited
    const char *all_passes; // the case's passes with -O and the like spelt out, or null
    // The first candidate that is defined and has the same bug, or NONE. Each is valid and bound.
    // Unless `actual` is null, a wrong result must be that one.
    uint32_t (*first_failing)(void *context, const Case *candidates, uint32_t count,
                              const uint64_t *actual, Symptom *symptom);
    // Of one lane, or with NONE of all.
    Trace (*trace)(void *context, Arena *arena, const Case *test_case, uint32_t lane);
    // The first wrong value of a failing case. null unless the bug is a wrong value.
    Moment (*locate)(void *context, const Case *test_case);
    // null unless the case was generated. `spans` may be null.
    bool (*regenerate)(void *context, Arena *arena, const Choices *choices, Case *out,
                       Spans *spans);
    // Called before each batch. False ends the reduction.
    bool (*proceed)(void *context, const char *step, const Case *best);
} Judge;

// The smallest case found, which is one that the judge accepted or else the original.
Case reduce_case(Arena *arena, const Case *original, Symptom symptom, const Judge *judge);
