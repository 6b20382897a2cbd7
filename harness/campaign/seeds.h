// From a seed to the case that a target is given.
#pragma once

#include "core/verdict.h"
#include "harness/check/prepare.h"

// All that a case depends on beside its seed and its target.
typedef struct {
    uint32_t stages, instructions; // as in GenerateOptions
    OpSet avoided;
    Cases parents;     // if there are any, a seed gives a mutant of one of them
    Strings artifacts; // if there are any, seed N stands for the bytes of the Nth of these files
} Recipe;

// `name` is the value of --stage, or null for all.
bool recipe_set_stages(Recipe *recipe, const char *name, Error *error);
GenerateOptions recipe_options(const Recipe *recipe, const Target *target);

// Targets that can take the same cases share the work of making them.
typedef struct {
    const Target *made_for; // null at first
    Prepared prepared;
} SeedCase;

// Gives `out` the seed's case for the target, with its passes. `out` is zero, or holds the same
// seed's case for an earlier target. Failure is a fault of shdiff's, or else ERROR_UNSUPPORTED for
// a mutant that is past its limits.
bool seed_case(Arena *arena, const Recipe *recipe, uint64_t seed, const Target *target,
               SeedCase *out, Error *error);
// Checks what that gave. A module is validated only if it fails, since that is slow; if it is
// invalid, the fault is shdiff's, and this fails.
bool seed_check(Arena *arena, const SeedCase *made, Target *target, Verdict *verdict, Error *error);
// As seed_case, for a fuzzer's bytes.
bool bytes_case(Arena *arena, Bytes bytes, const Target *target, SeedCase *out, Error *error);
const char *seed_name(Arena *arena, const Recipe *recipe, uint64_t seed); // "seed 17", or a file
