// Failing cases for the tests of reduction, location and grouping.
#pragma once

#include "harness/reduction/reduction.h"
#include "tests/support/support.h"
#include "tests/tools/planted/faults/hunt.h"

typedef struct {
    Target *target;
    Prepared prepared;
    Verdict verdict;
} Failing;

// The reference behind these planted faults, such as "IAdd=ISub".
Target *planted_target(const char *faults);
// The linked spirv-opt with these flags. Skips the test unless that is the release with known bugs.
Target *old_optimiser(const char *via);
// What triage finds in a file, which must be a finding. It is located.
Failing failing_file(Target *target, const char *path);
// The same for the body of a compute shader of eight lanes. It has `lane`, the inputs `u`, `f` and
// `d`, and the outputs `uo`, `fo` and `dout`: arrays of uint, float and double.
Failing failing_glsl(Target *target, const char *declarations, const char *body);
// The first generated case from a seed that fails. Moves the seed past it.
Failing failing_seed(const char *faults, uint64_t *seed);

Reduction reduced(const Failing *failing);
// Without the version and the symptom.
const char *cause_of(const Reduction *reduction);
