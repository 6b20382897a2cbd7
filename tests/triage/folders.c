#include "tests/triage/fixtures.h"

static const char sum[] = "n[lane] = u + v; f[lane] = x / 3.0;";

static void add_pair(const char *name, const char *old_body, const char *new_body,
                     const char *edit) {
    edited_file(arena_printf(test_arena(), "old/%s", name), old_body, "");
    edited_file(arena_printf(test_arena(), "new/%s", name), new_body, edit);
}

static const char *state_of(json_t *document, const char *name) {
    json_t *const files = json_object_get(document, "files");
    for (size_t i = 0; i < json_array_size(files); i++)
        if (strcmp(text_at(json_array_get(files, i), "file"), name) == 0)
            return text_at(json_array_get(files, i), "state");
    return "not listed";
}

Test(folders, each_file_has_its_state) {
    add_pair("same.spvasm", sum, sum, "");
    add_pair("deep/renumbered.spvasm", sum, "n[lane] = v + u; f[lane] = x / 3.0;",
             "s/%([0-9]+)/%9\\1/g");
    add_pair("changed.spvasm", sum, "n[lane] = u + v; f[lane] = x * 0.33333334;", "");
    add_pair("wrong.spvasm", sum, sum, "s/OpIAdd/OpISub/");
    add_pair("invalid.spvasm", sum, sum, "s/OpIAdd/OpFAdd/");
    add_pair("fixed.spvasm", sum, sum, "");
    test_file("old/fixed.spvasm", "SKIP: FAILED\n\nerror: cannot compile this\n");
    test_file("old/both.spvasm", "error\n");
    test_file("new/both.spvasm", "another error\n");
    edited_file("old/removed.spvasm", sum, "");
    edited_file("new/added.spvasm", sum, "");
    const Finished finished = SHDIFF("old", "new/", "--json");
    json_t *const document = document_of(finished);
    cr_expect_eq(finished.status, 1);
    cr_expect_str_eq(state_of(document, "same.spvasm"), "identical");
    cr_expect_str_eq(state_of(document, "deep/renumbered.spvasm"), "identical");
    cr_expect_str_eq(state_of(document, "changed.spvasm"), "changed");
    cr_expect_str_eq(state_of(document, "wrong.spvasm"), "broken");
    cr_expect_str_eq(state_of(document, "invalid.spvasm"), "broken");
    cr_expect_str_eq(state_of(document, "fixed.spvasm"), "fixed");
    cr_expect_str_eq(state_of(document, "both.spvasm"), "both-invalid");
    cr_expect_str_eq(state_of(document, "removed.spvasm"), "removed");
    cr_expect_str_eq(state_of(document, "added.spvasm"), "added");
}

Test(folders, a_legal_change_passes) {
    add_pair("a.spvasm", sum, "n[lane] = v + u; f[lane] = x * 0.33333334;", "");
    const Finished finished = SHDIFF("old", "new");
    cr_expect_eq(finished.status, 0, "%s", finished.out);
    expect_contains(finished.out, "1 changed");
}

Test(folders, nothing_compared_is_no_pass) {
    edited_file("old/a.spvasm", sum, "");
    edited_file("new/b.spvasm", sum, "");
    cr_expect_eq(SHDIFF("old", "new").status, 3);
}

Test(folders, variables_of_one_name_are_probed) {
    add_pair("a.spvasm", "uint res = u + v;", "uint res = u + v;", "s/OpIAdd/OpISub/");
    json_t *const result = TRIAGE(1, "mismatch", "old/a.spvasm", "new/a.spvasm");
    expect_contains(text_at(json_array_get(json_object_get(result, "mismatches"), 0), "place"),
                    "res");
}

Test(folders, one_folder_goes_on_past_a_bad_file) {
    test_file("all/a.spvasm", "error\n");
    edited_file("all/b.spvasm", sum, "");
    const Finished finished = SHDIFF("all", "--json");
    cr_expect_str_eq(text_at(expect_verdict(2, "unsupported", finished), "verdict"), "unsupported");
    cr_expect_str_eq(text_at(result_at(document_of(finished), 1), "verdict"), "agree");
}

Test(folders, a_branch_that_only_the_new_module_has_is_opened) {
    add_pair("a.spvasm", "n[lane] = u;", "n[lane] = u; if (u == 123456u) n[lane] = 0u;", "");
    TRIAGE(1, "mismatch", "old/a.spvasm", "new/a.spvasm");
}

Test(folders, what_never_ran_is_shown) {
    add_pair("a.spvasm", "n[lane] = u; if (u * u == 2u) n[lane] = 1u;",
             "n[lane] = u; if (u * u == 2u) n[lane] = 2u;", "");
    expect_contains(SHDIFF("old", "new").out, "never ran");
}

Test(folders, a_loose_value_can_change) {
    add_pair("a.spvasm", "f[lane] = sin(99.0 + float(lane));", "f[lane] = cos(99.0 + float(lane));",
             "");
    cr_expect_str_eq(state_of(document_of(SHDIFF("old", "new", "--json")), "a.spvasm"), "changed");
}

Test(folders, variables_that_share_a_name_are_not_probed) {
    add_pair("a.spvasm", "{ uint t = u + 5u; } { uint t = u * 3u; n[lane] = t; }",
             "uint t = u * 3u; n[lane] = u * 3u;", "");
    TRIAGE(0, "agree", "old/a.spvasm", "new/a.spvasm");
}

Test(folders, unreadable_inputs_are_no_pass) {
    add_pair("a.spvasm", sum, sum, "");
    add_pair("b.spvasm", sum, sum, "s/OpIAdd/OpISub/");
    test_file("old/b.json", "{");
    cr_expect_eq(SHDIFF("old", "new").status, 2);
}

Test(folders, a_key_that_no_file_has_is_named) {
    add_pair("a.spvasm", sum, sum, "");
    const Finished finished =
        SHDIFF("old", "--inputs", test_file("in.json", "{\"us\": [1, 2, 3, 4], \"uss\": [1]}"));
    expect_contains(finished.err, "the input 'uss'");
}
