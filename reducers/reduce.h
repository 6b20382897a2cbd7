// Makes a failing case smaller. Nothing here runs a shader: the caller's judge says which
// candidates still fail, and what values a case computes. See docs/reduction.md.
#pragma once

#include "core/profile.h"
#include "core/results.h"

// Where a failing case goes wrong, as far as its verdict tells.
typedef struct {
    uint32_t lane;    // or NONE
    uint32_t store;   // the instruction that wrote the first wrong result, or NONE
    uint64_t actual;  // what it wrote
    bool is_weakened; // no value is wrong, but something is undefined that was not
} Symptom;

constexpr Symptom NO_SYMPTOM = {NONE, NONE, 0, false};

// What a candidate must show, beyond failing as the original did.
typedef struct {
    bool wrong_value;       // in place of the original's weakening
    const uint64_t *actual; // the wrong result; or null for any
} Demand;

typedef struct {
    void *context;
    Profile profile;        // what candidates must keep within
    uint32_t batch;         // how many candidates `first_failing` can try at once
    bool keep_glsl;         // the target reads the GLSL, so the SPIR-V may not be edited
    const char *all_passes; // the case's passes with -O and the like spelt out, or null
    // The first candidate that is defined and has the same bug, or NONE. Each is valid and bound.
    uint32_t (*first_failing)(void *context, const Case *candidates, uint32_t count, Demand demand,
                              Symptom *symptom);
    // With the trace of one lane, or with NONE of all. Empty if the case cannot be run.
    Prediction (*predict)(void *context, Arena *arena, const Case *test_case, uint32_t lane);
    // null unless the case was generated. `spans` may be null.
    bool (*regenerate)(void *context, Arena *arena, const Choices *choices, Case *out,
                       Spans *spans);
    // Gives a shader the words of its GLSL; false if that is refused. Only for `keep_glsl`.
    bool (*compile)(void *context, Arena *arena, Shader *shader);
    // Called before each batch. False ends the reduction.
    bool (*proceed)(void *context, const char *step, const Case *best);
} Judge;

// One STEP_RUN of a script by itself, on the memory that the earlier steps leave.
Case case_of_step(Arena *arena, const Case *test_case, uint32_t index, const Memory *before);
// The instructions in the function bodies of all its shaders.
uint32_t case_body_size(const Case *test_case);
// The smallest case found, which is one that the judge accepted or else the original.
Case reduce_case(Arena *arena, const Case *original, Symptom symptom, const Judge *judge);

// For GLSL that no case can hold, as the front end makes no valid module of it.
typedef struct {
    void *context;
    bool (*fails)(void *context, const char *glsl);
    bool (*proceed)(void *context);
} TextJudge;

const char *reduce_text(Arena *arena, const char *glsl, const TextJudge *judge);
