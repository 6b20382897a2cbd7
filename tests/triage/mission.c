// The four shapes that the project began from.
#include "tests/triage/fixtures.h"

static const char *mission(const char *name) {
    return test_shared_path(arena_printf(test_arena(), "cases/mission/%s", name));
}

static void expect_agreement(const char *backend) {
    static const struct {
        const char *name;
        size_t entry_points;
    } files[] = {{"tint-atanh-f16.spvasm", 3},
                 {"swizzled-out-params.comp", 1},
                 {"indexed-swizzle-store.comp", 1},
                 {"quad-builtins.frag", 1}};
    for (size_t f = 0; f < COUNT_OF(files); f++) {
        const Finished finished = SHDIFF(mission(files[f].name), "-b", backend, "--json");
        json_t *const document = document_of(finished);
        cr_expect_eq(finished.status, 0, "%s: %s", files[f].name, finished.out);
        cr_expect_eq(json_array_size(json_object_get(document, "results")), files[f].entry_points);
        for (size_t i = 0; i < files[f].entry_points; i++) {
            cr_expect_str_eq(text_at(result_at(document, i), "verdict"), "agree");
            cr_expect_gt(number_at(result_at(document, i), "checked"), 0, "%s", files[f].name);
        }
    }
}

Test(mission, agrees_on_each_instruction_set) {
    json_t *const offers = json_object_get(document_of(SHDIFF("backends", "--json")), "backends");
    size_t tried = 0;
    for (size_t i = 0; i < json_array_size(offers); i++) {
        json_t *const offer = json_array_get(offers, i);
        if (strncmp(text_at(offer, "name"), "jit:", 4) == 0 &&
            json_is_true(json_object_get(offer, "usable"))) {
            expect_agreement(text_at(offer, "name"));
            tried++;
        }
    }
    if (tried == 0)
        cr_skip_test("the JIT does not serve this CPU");
}

Test(mission, a_wrong_value_that_reaches_no_output_is_caught_in_each_entry_point) {
    const Finished finished =
        SHDIFF(mission("tint-atanh-f16.spvasm"), "--via", via_sed("cos", "s/Atanh/Cos/"), "--json");
    expect_verdict(1, "mismatch", finished);
    for (size_t i = 0; i < 3; i++)
        cr_expect_str_eq(text_at(result_at(document_of(finished), i), "verdict"), "mismatch");
}

Test(mission, swizzled_out_parameters_have_the_stated_values) {
    json_t *const entries = json_object_get(
        document_of(SHDIFF("run", mission("swizzled-out-params.comp"), "--json")), "entries");
    json_t *const values =
        json_object_get(json_object_get(json_array_get(entries, 0), "outputs"), "0:1");
    static const double right[] = {2, -1, 3, 99, 2, 99, 99, 6, 0, 0.5, 0.75, 0.625, -0.75};
    cr_assert_eq(json_array_size(values), COUNT_OF(right));
    for (size_t i = 0; i < COUNT_OF(right); i++)
        cr_expect_eq(json_number_value(json_array_get(values, i)), right[i], "value %zu", i);
}
