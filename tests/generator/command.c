// shdiff gen.
#include "tests/support/support.h"

static bool wrote(const char *name) {
    return file_exists(path_join(test_arena(), test_folder(), name));
}

Test(gen, writes_shaders_that_agree_on_their_own_inputs) {
    cr_assert_eq(SHDIFF("gen", "--seed", "7", "--count", "12", "-o", "out").status, 0);
    cr_expect(wrote("out/7.spv") && wrote("out/18.json") && !wrote("out/19.spv"));
    for (uint32_t seed = 7; seed < 19; seed++) {
        const Finished triage = SHDIFF(arena_printf(test_arena(), "out/%u.spv", seed));
        cr_expect_eq(triage.status, 0, "%s%s", triage.out, triage.err);
    }
}

Test(gen, writes_glsl_beside_its_truth) {
    cr_assert_eq(
        SHDIFF("gen", "--seed", "3", "--lang", "glsl", "--stage", "fragment", "-o", "out").status,
        0);
    const Finished pair = SHDIFF("out/3.spv", "out/3.frag");
    cr_expect_eq(pair.status, 0, "%s%s", pair.out, pair.err);
}

Test(gen, names_a_mistake) {
    const Finished language = SHDIFF("gen", "--lang", "hlsl", "-o", "out");
    cr_expect(language.status == 2 && strstr(language.err, "spirv or glsl"));
    const Finished folder = SHDIFF("gen");
    cr_expect(folder.status == 2 && strstr(folder.err, "-o DIR"));
}
