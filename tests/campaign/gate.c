// The gate, from the command line.
#include "tests/campaign/fixtures.h"

static void write_shaders(void) {
    static const char head[] = "#version 450\nlayout(local_size_x = 8) in;\n"
                               "layout(binding = 0) buffer B { float f[8]; uint u[8]; };\n"
                               "void main() { uint i = gl_LocalInvocationIndex;\n";
    const char *atanh = "f[i] = atanh(float(i) / 16.0);", *bit = "u[i] = findMSB(~i);";
    test_file("shaders/atanh.comp", arena_printf(test_arena(), "%s%s}\n", head, atanh));
    test_file("shaders/both.comp", arena_printf(test_arena(), "%s%s%s}\n", head, atanh, bit));
    test_file("shaders/plain.comp", arena_printf(test_arena(), "%su[i] = i;}\n", head));
}

TestSuite(gate, .init = write_shaders);

static int64_t count(const json_t *gate, const char *outcome) {
    return number_at(json_object_get(gate, "counts"), outcome);
}

static const char *first_reproducer(const json_t *gate) {
    const json_t *results = json_object_get(gate, "results");
    size_t at = 0;
    while (strcmp(text_at(json_array_get(results, at), "outcome"), "failed") != 0)
        at++;
    return text_at(json_array_get(results, at), "reproducer");
}

Test(gate, fails_on_a_new_bug_with_a_reproducer) {
    const char *faulty = planted(FREQUENT_FAULT);
    const json_t *gate = JSON(1, "gate", "--via", faulty, "--base", COPY, "--cases=40", "--junit",
                              "out/gate.xml", "--reproducers", "1");
    const char *reproducer = first_reproducer(gate);
    cr_expect(strstr(read_test_file("out/gate.xml"), "<failure type=\"mismatch\""));
    cr_expect(strstr(read_test_file("shdiff-gate/summary.md"), "new failure"));
    expect_status(SHDIFF("gate", "--bisect", reproducer, "--via", faulty), 1);
    expect_status(SHDIFF("gate", "--bisect", reproducer, "--via", planted("none")), 0);
}

Test(gate, passes_what_the_base_gets_wrong_too_and_reports_fixes) {
    const char *faulty = planted("atanh-as-cos");
    cr_expect_eq(
        count(JSON(0, "gate", "shaders", "--cases=0", "--via", faulty, "--base", faulty), "known"),
        2);
    cr_expect_eq(
        count(JSON(0, "gate", "shaders", "--cases=0", "--via", planted("none"), "--base", faulty),
              "fixed"),
        2);
}

Test(gate, an_old_bug_in_a_case_hides_no_new_one) {
    const json_t *gate =
        JSON(1, "gate", "shaders", "--cases=0", "--via", planted("atanh-as-cos,signed-leading-bit"),
             "--base", planted("atanh-as-cos"));
    cr_expect(count(gate, "failed") == 1 && count(gate, "known") == 1 &&
              count(gate, "passed") == 1);
    const char *reproducer = first_reproducer(gate);
    const char *text = read_test_file(path_join(test_arena(), reproducer, "case.spvasm"));
    cr_expect(strstr(text, "FindUMsb") && !strstr(text, "Atanh"), "%s", text);
}

#define KNOWN "gate", "shaders", "--cases=0", "--via", COMPILER, "--known", "known.txt"

Test(gate, keeps_a_file_of_known_failures) {
    install_compiler("signed-leading-bit");
    expect_status(SHDIFF(KNOWN), 2);
    test_file("known.txt", "\xef\xbb\xbf# ours\r\ncrash seed 5\r\n");
    expect_status(SHDIFF(KNOWN, "--reproducers=0"), 1);
    expect_status(SHDIFF(KNOWN, "--update-known"), 0);
    cr_expect_str_eq(read_test_file("known.txt"),
                     "# ours\ncrash seed 5\nmismatch shaders/both.comp\n");
    cr_expect_eq(count(JSON(0, KNOWN), "known"), 1);
    install_compiler("none");
    cr_expect_eq(count(JSON(0, KNOWN, "--update-known"), "fixed"), 1);
    cr_expect_str_eq(read_test_file("known.txt"), "# ours\ncrash seed 5\n");
    test_file("known.txt", "\nmishap seed 5\n");
    cr_expect(strstr(SHDIFF(KNOWN).err, "known.txt:2"));
}

Test(gate, runs_stored_findings_and_takes_their_signatures) {
    install_compiler("atanh-as-cos");
    expect_status(SHDIFF("shaders/atanh.comp", "--via", COMPILER, "--db", "shdiff.db"), 1);
    test_file("known.txt", "");
    cr_expect_eq(count(JSON(1, KNOWN, "--reproducers=0"), "failed"), 3);
    test_file("known.txt", text_at(JSON(0, "show", "1"), "signature"));
    cr_expect_eq(count(JSON(0, KNOWN), "known"), 3);
    expect_status(SHDIFF("gate", "--bisect", "--finding", "1", "--via", COMPILER), 1);
    expect_status(SHDIFF("gate", "--bisect", "--finding", "1", "--via", "false {in} {out}"), 125);
}

Test(gate, a_missing_compiler_or_nothing_checked_is_no_pass) {
    expect_status(SHDIFF("gate", "--via", "./absent {in} {out}", "--junit", "gate.xml"), 2);
    cr_expect(strstr(read_test_file("gate.xml"), "<error "));
    expect_status(SHDIFF("gate", "--via", planted("none"), "--base", "./absent {in} {out}"), 2);
    expect_status(SHDIFF("gate", "--cases=0"), 3);
    expect_status(
        SHDIFF("gate", "--cases=2", "--via", "false {in} {out}", "--base", "false {in} {out}"), 3);
    expect_status(SHDIFF("gate", "--cases=2", "absent.spv"), 2);
    expect_status(SHDIFF("gate", "--cases=2", "shaders", test_file("bad.spvasm", "OpNonsense")), 2);
    test_file("idle/idle.comp", "#version 450\nvoid main() {}\n");
    expect_status(SHDIFF("gate", "--cases=2", "idle"), 3);
}

Test(gate, a_candidate_that_refuses_most_of_what_the_base_takes_is_no_pass) {
    install_script(GIVES_UP);
    const json_t *gate = JSON(3, "gate", "--cases=10", "-j1", "--via", COMPILER, "--base", COPY);
    cr_expect(strstr(text_at(gate, "problem"), "most of what the base passes"));
}

Test(gate, a_compiler_that_goes_missing_half_way_is_no_pass) {
    install_script(VANISHES);
    expect_status(SHDIFF("gate", "--cases=5", "-j1", "--via", COMPILER), 2);
    install_script(VANISHES);
    expect_status(SHDIFF("gate", "--cases=5", "-j1", "--via", COPY, "--base", COMPILER), 2);
}

Test(gate, stops_at_the_third_new_hang) {
    install_script("[ -e \"$1\" ] && exec sleep 1000");
    const json_t *gate =
        JSON(1, "gate", "--via", COMPILER, "--timeout=10ms", "--reproducers=0", "-j4");
    cr_expect(count(gate, "failed") == 3 && count(gate, "skipped") == 997);
}

Test(gate, bisects_for_a_bug_or_its_fix) {
    const char *file = "shaders/atanh.comp", *faulty = planted("atanh-as-cos");
    expect_status(SHDIFF("gate", "--bisect", "shaders/plain.comp", "--via", faulty), 0);
    expect_status(SHDIFF("gate", "--bisect", file, "--via", faulty), 1);
    expect_status(SHDIFF("gate", "--bisect", "--find-fix", file, "--via", faulty), 0);
    expect_status(SHDIFF("gate", "--bisect", "--find-fix", file, "--via", planted("none")), 1);
    expect_status(SHDIFF("gate", "--bisect", file, "--verdict", "crash", "--via", faulty), 125);
    expect_status(SHDIFF("gate", "--bisect", file, "--via", "./absent {in} {out}"), 125);
    expect_status(SHDIFF("gate", "--bisect", "--via", faulty), 125);
}
