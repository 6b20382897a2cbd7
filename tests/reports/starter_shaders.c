// The shaders that the project ships must agree everywhere, and must not do so by checking nothing.
#include "tests/reports/helpers.h"

#include <stdio.h>

// `least` of them must run; a driver may lack the types that the others need.
static void expect_agreement(const char *backend, uint32_t least) {
    if (!strstr(SHDIFF("backends").out, backend)) {
        fprintf(stderr, "skipped: this machine has no %s\n", backend);
        cr_skip_test("this machine has no %s", backend);
    }
    const Finished run =
        SHDIFF(test_source_path("corpus/shaders"), "-b", backend, "--timeout", "100", "--json");
    cr_assert_eq(run.status, 0, "%s%s", run.out, run.err);
    json_t *results = json_at(parse_json(run.out), "results");
    uint32_t agreed = 0;
    for (size_t i = 0; i < json_array_size(results); i++) {
        json_t *result = json_array_get(results, i);
        if (strstr(json_text(result, "message"), "the device lacks"))
            continue;
        cr_expect_gt(json_integer_value(json_at(result, "checked")),
                     3 * json_integer_value(json_at(result, "unchecked")), "%s",
                     json_text(result, ""));
        agreed++;
    }
    cr_expect_geq(agreed, least);
}

Test(starter_shaders, agree_on_avx2) {
    expect_agreement("jit:avx2", 12);
}

Test(starter_shaders, agree_on_avx512) {
    expect_agreement("jit:avx512", 12);
}

Test(starter_shaders, agree_on_lavapipe) {
    expect_agreement("vulkan:llvmpipe", 12);
}

Test(starter_shaders, agree_on_swiftshader) {
    expect_agreement("vulkan:swiftshader", 10);
}

Test(starter_shaders, give_the_known_values) {
    json_t *frexp =
        parse_json(SHDIFF("run", test_source_path("corpus/shaders/frexp.comp"), "--json").out);
    expect_has(json_text(frexp, "entries/0/outputs/0:1"), "[0.5,-0.75,0.75,0.625,0.0,");
    expect_has(json_text(frexp, "entries/0/outputs/0:1"), ",1,3,-1,6,0,16,-8,100,");
    json_t *modf =
        parse_json(SHDIFF("run", test_source_path("corpus/shaders/modf.comp"), "--json").out);
    expect_has(json_text(modf, "entries/0/outputs/0:1"),
               "[0.5,-0.5,0.75,-0.125,0.0,0.5,0.0,-0.25,2.0,99.0,99.0,-2.0,");
}
