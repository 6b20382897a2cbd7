// That `shdiff bench` measures and checks. How fast anything is belongs to tests/bench/.
#include "tests/reports/helpers.h"

Test(bench, gives_both_figures_for_each_target) {
    const Finished run =
        SHDIFF("bench", test_source_path("tests/bench/kernels/tuned/hash.comp"), "-b", "jit", "-b",
               "ref", "--groups", "8", "--rounds", "1", "--json");
    cr_assert_eq(run.status, 0, "%s%s", run.out, run.err);
    json_t *results = json_at(parse_json(run.out), "results");
    cr_assert_eq(json_array_size(results), 2);
    cr_expect_str_eq(json_text(results, "1/target"), "\"ref\"");
    for (size_t i = 0; i < 2; i++) {
        json_t *result = json_array_get(results, i);
        cr_expect_gt(json_real_value(json_at(result, "first_result_ms")), 0);
        cr_expect_gt(json_real_value(json_at(result, "ns_per_invocation")), 0);
        cr_expect_str_eq(json_text(result, "checked"), "512");
    }
}

Test(bench, a_fast_wrong_answer_is_a_finding) {
    need_program("spirv-dis");
    const Finished run =
        SHDIFF("bench", test_source_path("tests/bench/kernels/tuned/hash.comp"), "--groups", "2",
               "--via", "sh -c 'spirv-dis $0 | sed s/OpIMul/OpIAdd/ > $1' {in} {out}");
    cr_expect_eq(run.status, 1, "%s%s", run.out, run.err);
    expect_has(run.out, "mismatch");
}

Test(bench, a_shader_for_one_workgroup_is_timed_on_one) {
    const Finished run =
        SHDIFF("bench",
               test_file("a.comp", "#version 450\nlayout(binding = 0) buffer B { uint n; };\n"
                                   "void main() { n += gl_WorkGroupID.x + 1u; }\n"),
               "--json");
    cr_assert_eq(run.status, 0, "%s%s", run.out, run.err);
    cr_expect_str_eq(json_text(parse_json(run.out), "results/0/invocations"), "1");
}
