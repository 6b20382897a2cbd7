// A verdict as text, as JSON, and in the gate's reports.
#include "reports/gate_report.h"
#include "reports/text.h"
#include "reports/verdict_report.h"
#include "tests/reports/helpers.h"

static Verdict mismatch(const char *name) {
    Verdict verdict = {.kind = VERDICT_MISMATCH,
                       .file = name,
                       .entry = name,
                       .stage = STAGE_FRAGMENT,
                       .target = name,
                       .version = name,
                       .log = name,
                       .tally = {.checked = 244, .unchecked = 12},
                       .lanes = 64,
                       .wrong_lanes = 1,
                       .blocks = 3,
                       .blocks_run = 2,
                       .mismatch_count = 1,
                       .location = {.instruction = name, .pass = name}};
    const Allowed range = {.nominal = 0x3f800000,
                           .low.real = 1 - 0x1p-24,
                           .high.real = 1 + 0x1p-23,
                           .scalar = SCALAR_F32,
                           .kind = ALLOWED_RANGE};
    LIST_PUSH(test_arena(), &verdict.mismatches,
              (Mismatch){.lane = 5, .x = 3, .place = name, .allowed = range, .actual = 0x3f800008});
    LIST_PUSH(test_arena(), &verdict.unchecked, (Remark){name, name, name, name, 12});
    LIST_PUSH(test_arena(), &verdict.blocks_not_run, name);
    return verdict;
}

Test(verdicts, text_says_where_what_and_how_much_was_checked) {
    const Verdict verdict = mismatch("x");
    const char *text = verdict_text(test_arena(), &verdict);
    expect_has(text, "MISMATCH  x  x (fragment)  x  1 of 64 lanes\n");
    expect_has(text, "5  (3,0)  x      0.99999994 .. 1.0000001  1.000001  7 ulp outside\n");
    expect_has(text, "244 of 256 values checked, 2 of 3 blocks ran");
}

Test(verdicts, a_headline_names_each_link_and_its_release) {
    Verdict verdict = mismatch("x");
    verdict.target = "/usr/bin/spirv-opt -O {in} -o {out} | ref";
    verdict.version = "SPIRV-Tools v2023.1 unknown hash, build 04 | " SHDIFF_VERSION;
    verdict.culprit = "the first";
    const char *text = verdict_text(test_arena(), &verdict);
    expect_has(text, "(fragment)  spirv-opt -O 2023.1  1 of 64 lanes\n");
    expect_has(text, "  SPIRV-Tools v2023.1 unknown hash, build 04\n");
    expect_lacks(text, "at fault");
    verdict.target = "glslang | vulkan:llvmpipe";
    verdict.version = "glslang 12.0.0 | llvmpipe Mesa 22.3.6 (LLVM 15.0.6)";
    text = verdict_text(test_arena(), &verdict);
    expect_has(text, "  glslang 12.0.0 | vulkan:llvmpipe 22.3.6  ");
    expect_has(text, "at fault            the first\n");
}

Test(verdicts, no_name_reaches_the_terminal_raw) {
    const Verdict verdict = mismatch(HOSTILE);
    expect_lacks(verdict_text(test_arena(), &verdict), "\x1b");
}

Test(verdicts, json_has_the_documented_keys) {
    const Verdict verdict = mismatch(HOSTILE);
    Text text = {};
    FILE *stream = text_stream(test_arena(), &text);
    json_print(stream, verdict_json(test_arena(), &verdict));
    fclose(stream);
    json_t *item = parse_json(text_string(&text));
    cr_expect_str_eq(json_string_value(json_at(item, "file")), HOSTILE);
    cr_expect_str_eq(json_string_value(json_at(item, "entry")), HOSTILE);
    cr_expect_str_eq(json_string_value(json_at(item, "target")), HOSTILE);
    cr_expect_str_eq(json_text(item, "verdict"), "\"mismatch\"");
    cr_expect_str_eq(json_text(item, "checked"), "244");
    cr_expect_str_eq(json_text(item, "unchecked"), "12");
    cr_expect_str_eq(json_text(item, "blocks_run"), "2");
    cr_expect_str_eq(json_text(item, "blocks"), "3");
    cr_expect_str_eq(json_text(item, "mismatches/0/pixel"), "[3,0]");
    cr_expect_str_eq(json_text(item, "mismatches/0/ulp"), "7");
}

static const char *gate_text(void (*write)(Arena *, FILE *, const GateReport *), const char *name,
                             GateOutcome first, const char *problem) {
    const Verdict verdict = mismatch(name);
    GateReport report = {.candidate = name, .base = name, .problem = problem};
    for (GateOutcome outcome = first; outcome < GATE_OUTCOME_COUNT; outcome++)
        LIST_PUSH(test_arena(), &report.items,
                  (GateItem){outcome, name, name, 1, 0.5, nullptr, &verdict, name, name});
    Text text = {};
    FILE *stream = text_stream(test_arena(), &text);
    write(test_arena(), stream, &report);
    fclose(stream);
    return text_string(&text);
}

Test(verdicts, junit_counts_only_new_failures_and_keeps_names_as_text) {
    const char *xml = gate_text(gate_report_junit, HOSTILE, GATE_FAILED, nullptr);
    expect_has(xml, "tests=\"5\" failures=\"1\" errors=\"0\"");
    expect_lacks(xml, "<script");
    expect_lacks(xml, "]]>");
    need_program("xmllint");
    test_file("gate.xml", xml);
    const Finished parsed =
        shell("", "xmllint --xpath 'string(//testcase[failure]/@name)' gate.xml");
    cr_expect_eq(parsed.status, 0);
    expect_has(parsed.out, text_printable(test_arena(), HOSTILE));
}

Test(verdicts, a_gate_that_checked_nothing_is_no_pass) {
    expect_has(gate_text(gate_report_junit, "x", GATE_SKIPPED, "nothing ran"),
               "<error message=\"nothing ran\"/>");
    expect_has(gate_text(gate_report_markdown, "x", GATE_SKIPPED, "nothing ran"), ": not passed");
    expect_has(gate_text(gate_report_markdown, "x", GATE_FIXED, nullptr), "gate: passed");
}

Test(verdicts, markdown_has_no_markup_outside_its_fences) {
    const Strings lines = text_split_lines(
        test_arena(), gate_text(gate_report_markdown, HOSTILE, GATE_FAILED, nullptr));
    bool fenced = false;
    for (uint32_t i = 0; i < lines.count; i++) {
        fenced ^= strncmp(lines.items[i], "```", 3) == 0;
        if (!fenced)
            expect_lacks(lines.items[i], "<");
    }
    expect_has(lines.items[0], "1 new failure");
}
