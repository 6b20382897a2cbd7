// The shaders that the project ships must agree everywhere, and must not do so by checking nothing.
#include "corpus/load.h"
#include "tests/reports/helpers.h"

static void expect_agreement(const char *folder, const char *backend) {
    Strings files = {};
    Error error;
    cr_assert(folder_list(test_arena(), test_source_path(folder), &files, &error));
    cr_assert_geq(files.count, 10);
    for (uint32_t i = 0; i < files.count; i++) {
        if (!load_wants(files.items[i]))
            continue;
        const Finished run =
            SHDIFF(path_join(test_arena(), test_source_path(folder), files.items[i]), "-b", backend,
                   "--json");
        cr_assert_eq(run.status, 0, "%s: %s%s", files.items[i], run.out, run.err);
        json_t *result = json_at(parse_json(run.out), "results/0");
        const json_int_t checked = json_integer_value(json_at(result, "checked"));
        cr_expect(checked > 3 * json_integer_value(json_at(result, "unchecked")), "%s", run.out);
    }
}

#if defined(__x86_64__)
Test(starter_shaders, agree_on_avx2) {
    if (!__builtin_cpu_supports("avx2"))
        cr_skip_test("this CPU has no AVX2");
    expect_agreement("corpus/shaders", "jit:avx2");
}

Test(starter_shaders, agree_on_avx512) {
    if (!__builtin_cpu_supports("avx512dq"))
        cr_skip_test("this CPU has no AVX-512");
    expect_agreement("corpus/shaders", "jit:avx512");
}
#endif

Test(starter_shaders, agree_on_the_reference) {
    expect_agreement("corpus/shaders", "ref");
}

Test(starter_shaders, give_the_values_worked_out_by_hand) {
    json_t *frexp =
        parse_json(SHDIFF("run", test_source_path("corpus/shaders/frexp.comp"), "--json").out);
    expect_has(json_text(frexp, "entries/0/outputs/0:1"), "[0.5,-0.75,0.75,0.625,0.0,");
    expect_has(json_text(frexp, "entries/0/outputs/0:1"), ",1,3,-1,6,0,16,-8,100,");
    json_t *modf =
        parse_json(SHDIFF("run", test_source_path("corpus/shaders/modf.comp"), "--json").out);
    expect_has(json_text(modf, "entries/0/outputs/0:1"),
               "[0.5,-0.5,0.75,-0.125,0.0,0.5,0.0,-0.25,2.0,99.0,99.0,-2.0,");
}
