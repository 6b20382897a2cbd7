// See fixtures.h.
#include "tests/generator/fixtures.h"

#include "core/spirv_tools.h"

GenerateOptions full_options(bool glsl) {
    return (GenerateOptions){.profile = profile_full(), .glsl = glsl};
}

static Case vetted(Case test_case) {
    Error error;
    cr_assert(spirv_validate(shader_of(&test_case)->words, &error) &&
                  case_is_bound(&test_case, &error),
              "%s: %s", test_case.name, error.message);
    return test_case;
}

Case case_of_seed(uint64_t seed, const GenerateOptions *options) {
    Case generated;
    Error error;
    cr_assert(generate_from_seed(test_arena(), seed, options, &generated, &error), "%s",
              error.message);
    return vetted(generated);
}

Case case_of_bytes(Bytes bytes, const GenerateOptions *options) {
    const Choices choices = choices_from_bytes(test_arena(), bytes);
    Case generated;
    Error error;
    cr_assert(generate_from_choices(test_arena(), &choices, options, &generated, nullptr, &error),
              "%s", error.message);
    return vetted(generated);
}

Prediction predict(const Case *test_case, const Profile *profile) {
    Prepared prepared;
    Error error;
    cr_assert(prepare_frozen(test_arena(), test_case, &(PrepareOptions){.profile = *profile},
                             &prepared, &error),
              "%s: %s", test_case->name, error.message);
    return prepared.prediction;
}
