// The subgroup is one register's lanes, however many the code runs at once.
#include "backends/jit/jit.h"
#include "tests/jit/run.h"

Test(subgroup, a_large_step_keeps_the_size_that_the_profile_states) {
    static const char *const sizes[] = {"gl_SubgroupSize", "subgroupAdd(one)",
                                        "bitCount(gl_SubgroupLtMask.x | gl_SubgroupGeMask.x)"};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        const Case kernel =
            test_kernel("", arena_printf(test_arena(), "words[lane] = %s;", sizes[i]), TEST_LANES);
        FOR_EACH_JIT(jit) {
            jit_set_checks(jit, (JitChecks){.validates = true, .always_hot = true});
            const uint32_t *words = test_jit_run(jit, &kernel, nullptr);
            for (uint32_t lane = 0; lane < TEST_LANES; lane++)
                cr_assert_eq(words[lane], jit->profile.subgroup_size, "%s: %s", jit->name,
                             sizes[i]);
        }
    }
}
