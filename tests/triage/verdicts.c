// Each verdict, from a compiler made to deserve it; and silence for one that does not.
#include "tests/triage/fixtures.h"

#include <signal.h>
#include <stdlib.h>

static const char *sum_file(void) {
    return compute_file("sum.comp", "n[lane] = u + v;");
}

static const char *float_inputs(void) {
    return test_file("in.json", "{\"xs\": [1.1, 2.2, 3.3, 4.4], \"ys\": [0.3, 0.7, 1.3, 1.9]}");
}

Test(verdicts, a_faithful_translator_agrees) {
    json_t *const result = TRIAGE(0, "agree", sum_file(), "--via", "cp {in} {out}");
    cr_expect_geq(number_at(result, "checked"), 4);
    cr_expect_eq(number_at(result, "unchecked"), 0);
}

Test(verdicts, a_wrong_value_is_shown_lane_by_lane) {
    const char *const inputs = test_file("in.json", "{\"us\": [5, 6, 7, 8], \"vs\": [0, 0, 2, 0]}");
    json_t *const result = TRIAGE(1, "mismatch", sum_file(), "--inputs", inputs, "--via",
                                  via_sed("sub", "s/OpIAdd/OpISub/"));
    json_t *const mismatches = json_object_get(result, "mismatches");
    cr_assert_eq(json_array_size(mismatches), 1);
    cr_expect_eq(number_at(json_array_get(mismatches, 0), "lane"), 2);
    cr_expect_str_eq(text_at(json_array_get(mismatches, 0), "place"), "n[2]");
}

Test(verdicts, a_stray_store_is_a_mismatch) {
    TRIAGE(1, "mismatch", edited_file("a.spvasm", "n[lane] = 1u;", ""),
           edited_file("b.spvasm", "n[lane] = 1u; n[lane + 4u] += 1u;", ""));
}

Test(verdicts, a_chain_names_the_link_at_fault) {
    const char *const faulty = via_sed("sub", "s/OpIAdd/OpISub/");
    json_t *const result = TRIAGE(1, "mismatch", sum_file(), "--via", "cp {in} {out}", "--via",
                                  faulty, "--via", "cp {in} {out}");
    cr_expect_str_eq(text_at(result, "culprit"), faulty);
}

Test(verdicts, failures_of_a_tool) {
    TRIAGE(1, "rejected", sum_file(), "--via", via_script("no", "echo 'error: no' >&2; exit 1"));
    TRIAGE(1, "invalid", sum_file(), "--via", via_script("cut", "head -c 200 \"$1\" > \"$2\""));
    TRIAGE(1, "invalid", sum_file(), "--via", via_sed("float", "s/OpIAdd/OpFAdd/"));
    json_t *const crash =
        TRIAGE(1, "crash", sum_file(), "--via",
               via_script("die", "echo \"a.c:3: Assertion \\`x' failed.\" >&2; kill -ABRT $$"));
    expect_contains(text_at(crash, "message"), "SIGABRT");
    expect_contains(text_at(crash, "message"), "Assertion");
}

Test(verdicts, a_late_tool_is_tried_again_and_leaves_nothing_behind) {
    TRIAGE(1, "timeout", sum_file(), "--timeout", "300ms", "--via",
           via_script("hang", "sleep 600 & echo $! >> pids; wait"));
    Bytes pids;
    Error error;
    cr_assert(
        file_read(test_arena(), path_join(test_arena(), test_folder(), "pids"), &pids, &error));
    int count = 0;
    for (char *at = (char *)pids.data; *at; at++, count++)
        cr_expect_neq(kill((pid_t)strtol(at, &at, 10), 0), 0);
    cr_expect_geq(count, 2);
}

Test(verdicts, undefined_behaviour_on_given_inputs_is_the_shaders_fault) {
    const char *const file = compute_file("div.comp", "n[lane] = u / v;");
    json_t *const result =
        TRIAGE(3, "undefined", file, "--inputs", test_file("in.json", "{\"vs\": [1, 1, 0, 1]}"));
    expect_contains(text_at(result, "message"), "lane 2");
    TRIAGE(0, "agree", file);
}

Test(verdicts, nothing_checked_is_no_pass) {
    TRIAGE(3, "inconclusive", test_file("empty.comp", "#version 450\nvoid main() {}\n"));
    TRIAGE(3, "inconclusive",
           test_file("loose.comp", "#version 450\nlayout(binding = 0) buffer B { float x, y; };\n"
                                   "void main() { y = sin(x); }\n"),
           "--inputs", test_file("in.json", "{\"x\": [1000]}"));
}

Test(verdicts, a_fragment_that_cannot_be_dropped_checks_nothing_by_being_kept) {
    TRIAGE(3, "inconclusive",
           test_file("loose.frag", "#version 450\nlayout(location = 0) out float y;\n"
                                   "void main() { y = sin(1000.0 + gl_FragCoord.x); }\n"));
}

Test(verdicts, an_endless_loop_is_inconclusive) {
    TRIAGE(3, "inconclusive",
           test_file("loop.comp", "#version 450\nlayout(binding = 0) buffer B { uint n; };\n"
                                  "void main() { for (uint i = 1u; i != 0u; i += 2u) n = i; }\n"));
}

Test(verdicts, a_lost_no_contraction_is_weakened) {
    const char *const file = compute_file("p.comp", "precise float r = x * y + x; f[lane] = r;");
    json_t *const result = TRIAGE(1, "weakened", file, "--inputs", float_inputs(), "--via",
                                  via_sed("strip", "/NoContraction/d"));
    expect_contains(text_at(result, "message"), "NoContraction");
}

Test(verdicts, new_undefined_behaviour_is_weakened) {
    TRIAGE(1, "weakened", edited_file("a.spvasm", "n[lane] = u;", ""),
           edited_file(
               "b.spvasm",
               "n[lane] = u; f[lane + (u & 0u) + 0u] = f[lane] + 0.0 * float(u / (v & 0u));", ""));
}

Test(verdicts, a_wrong_float_is_confirmed_with_no_contraction) {
    const char *const file = compute_file("m.comp", "f[lane] = (x * y + x) * y;");
    TRIAGE(1, "mismatch", file, "--inputs", float_inputs(), "--via",
           via_sed("sub", "s/OpFAdd/OpFSub/"));
}

// This translator changes the result only where rearranging is allowed, so nothing confirms it.
Test(verdicts, what_only_undecorated_arithmetic_shows_is_unconfirmed) {
    const char *const file = compute_file("m.comp", "f[lane] = (x * y + x) * y;");
    const char *const via =
        via_sed("sub", "/NoContraction/h; /OpFAdd/{x; /./{x; b}; x; s/OpFAdd/OpFSub/}");
    json_t *const result = TRIAGE(0, "agree", file, "--inputs", float_inputs(), "--via", via);
    cr_expect_eq(number_at(result, "checked_floats"), 0);
    cr_expect_gt(number_at(result, "unconfirmed"), 0);
}

Test(verdicts, a_second_module_is_confirmed_by_its_own_sets) {
    const char *const first = edited_file("a.spvasm", "f[lane] = exp(x * y) * y + x;", "");
    TRIAGE(1, "mismatch", first, edited_file("wrong.spvasm", "f[lane] = exp(x * y) * y - x;", ""),
           "--inputs", float_inputs());
    json_t *const result = TRIAGE(
        0, "agree", first,
        edited_file("identity.spvasm", "f[lane] = ((exp(x * y) * y + 1e6 * x) + x) - 1e6 * x;", ""),
        "--inputs", float_inputs());
    cr_expect_gt(number_at(result, "unconfirmed"), 0);
}

Test(verdicts, added_operations_lose_no_decoration) {
    TRIAGE(0, "agree", edited_file("a.spvasm", "precise float r = x * y + x; f[lane] = r;", ""),
           edited_file("b.spvasm",
                       "precise float r = x * y + x; f[lane] = abs(r) < 1e-38 ? 0.0 : r;", ""),
           "--inputs", float_inputs());
}

Test(verdicts, tolerances) {
    const char *const first = edited_file("a.spvasm", "f[lane] = x / 3.0;", "");
    const char *const second = edited_file("b.spvasm", "f[lane] = x * 0.33333334;", "");
    const char *const inputs = test_file("in.json", "{\"xs\": [5, 7, 10, 11]}");
    TRIAGE(0, "agree", first, second, "--inputs", inputs);
    TRIAGE(0, "agree", first, second, "--inputs", inputs, "--tolerance", "1ulp");
    TRIAGE(1, "mismatch", first, second, "--inputs", inputs, "--tolerance", "exact");
}

Test(verdicts, draws_reach_a_block_behind_a_constant) {
    json_t *const result = TRIAGE(
        0, "agree", compute_file("c.comp", "n[lane] = 0u; if (u == 123456789u) n[lane] = v;"));
    cr_expect_eq(number_at(result, "blocks_run"), number_at(result, "blocks"));
}
