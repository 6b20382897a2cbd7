// What the generator's and the mutator's tests share.
#pragma once

#include "harness/check/prepare.h"
#include "tests/support/support.h"

GenerateOptions full_options(bool glsl);
// Each fails the test, naming the case, unless it is valid and bound.
Case case_of_seed(uint64_t seed, const GenerateOptions *options);
Case case_of_bytes(Bytes bytes, const GenerateOptions *options);
// What the reference says of a case's first inputs.
Prediction predict(const Case *test_case, const Profile *profile);

static inline const Shader *shader_of(const Case *test_case) {
    return &test_case->shaders.items[0];
}
