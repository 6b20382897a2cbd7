// Generates cases until one shows a planted fault.
#pragma once

#include "core/verdict.h"
#include "harness/check/prepare.h"
#include "tests/tools/planted/faults/faults.h"

typedef struct {
    Prepared prepared;
    Verdict verdict;
    uint64_t seed;
} Catch;

// Tries the seeds from `first` to below `end`. The arena is reset for each. `faults` are those of
// the target, or null for a real one.
bool hunt(Arena *arena, Target *target, const PlantedFaults *faults, const GenerateOptions *options,
          uint64_t first, uint64_t end, Catch *caught);
// Whether any of the faults would change the case, which is cheaper to learn than its verdict.
bool faults_would_strike(Arena *arena, const Case *test_case, const PlantedFaults *faults);
