// The answers that Skia and Tint state for their own shaders, and a sample of the Amber scripts.
// The program in tests/bench/suites/ does the work, and names each file that is wrong.
#include "tests/support/support.h"

#include <stdlib.h>

#define SUITES(...)                                                                                \
    test_run("suites", (const char *const[]){test_shared_path("suites"), __VA_ARGS__, nullptr})

static void skip_without(const char *backend) {
    const Finished listed = SHDIFF("backends");
    if (!strstr(listed.out, backend))
        cr_skip_test("this CPU cannot run %s", backend);
}

static void expect_all_right(Finished finished, unsigned at_least) {
    cr_assert_eq(finished.status, 0, "%s%s", finished.out, finished.err);
    const char *of = strstr(finished.out, " of ");
    cr_assert_not_null(of, "%s", finished.out);
    cr_assert_geq(strtoul(of + 4, nullptr, 10), at_least, "%s", finished.out);
}

static void expect_answers(const char *backend) {
    skip_without(backend);
    expect_all_right(SUITES("--answers", "--only", "sksl", "-b", backend), 118);
    expect_all_right(SUITES("--answers", "--only", "tint", "-b", backend), 400);
}

Test(answers, reference) {
    expect_answers("ref");
}

Test(answers, jit_avx2) {
    expect_answers("jit:avx2");
}

Test(answers, jit_avx512) {
    expect_answers("jit:avx512");
}

Test(answers, amber_compute_scripts_hold) {
    const Finished finished = SUITES("--only", "amber/compute", "--every", "8");
    cr_assert_eq(finished.status, 0, "%s%s", finished.out, finished.err);
    const char *share = strchr(finished.out, '(');
    cr_assert(share && strtod(share + 1, nullptr) >= 90, "%s", finished.out);
}
