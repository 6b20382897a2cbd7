// Campaigns, from the command line.
#include "core/process.h"
#include "tests/campaign/fixtures.h"

#include <sqlite3.h>

static int64_t query(const char *sql) {
    sqlite3 *database;
    sqlite3_stmt *statement;
    sqlite3_open(path_join(test_arena(), test_folder(), "shdiff.db"), &database);
    cr_assert_eq(sqlite3_prepare_v2(database, sql, -1, &statement, nullptr), SQLITE_OK, "%s", sql);
    cr_assert_eq(sqlite3_step(statement), SQLITE_ROW, "%s", sql);
    const int64_t value = sqlite3_column_int64(statement, 0);
    sqlite3_finalize(statement);
    sqlite3_close(database);
    return value;
}

Test(fuzz, finds_a_planted_fault_logs_it_once_and_reduces_it) {
    const json_t *run = JSON(1, "fuzz", "--via", planted(FREQUENT_FAULT), "--cases", "60", "-j2");
    cr_expect_eq(number_at(run, "cases"), 60);
    cr_expect_eq(number_at(run, "findings"), 1);
    const json_t *findings = JSON(0, "findings"), *finding = json_array_get(findings, 0);
    cr_assert_eq(json_array_size(findings), 1);
    cr_expect_str_eq(text_at(finding, "verdict"), "mismatch");
    cr_expect_str_eq(text_at(finding, "state"), "new");
    cr_expect_geq(number_at(finding, "seen"), 2);
    cr_expect_geq(number_at(finding, "seen"),
                  number_at(json_object_get(run, "verdicts"), "mismatch"));
    cr_expect_leq(number_at(finding, "instructions"), 25);
    cr_expect_gt(
        query("SELECT count(*) FROM mismatches WHERE lane IS NOT NULL AND expected != actual"), 0);
    cr_expect(strstr(SHDIFF("show", "1").out, " FClamp %"));
}

Test(fuzz, passes_the_jit_and_counts_what_it_checked) {
    const json_t *run = JSON(0, "fuzz", "--cases", "100", "--instructions", "100");
    cr_expect_gt(number_at(run, "checked"), 9 * number_at(run, "unchecked"));
    cr_expect_gt(number_at(run, "checked_floats"), 0);
    cr_expect_float_eq(json_number_value(json_object_get(run, "mean_instructions")), 100, 60);
    cr_expect_eq(query("SELECT checked FROM run_targets"), number_at(run, "checked"));
    cr_expect_gt(query("SELECT checked FROM coverage WHERE operation = 'FMul' AND type = 'f32'"),
                 0);
    cr_expect_eq(query("SELECT count(*) FROM coverage WHERE checked > exercised"), 0);
    cr_expect_str_eq(SHDIFF("findings").out, "no findings\n");
}

Test(fuzz, resumes_unless_it_is_given_a_seed) {
    const int64_t first = number_at(JSON(0, "fuzz", "-bref", "--cases", "20"), "checked");
    const json_t *second = JSON(0, "fuzz", "-bref", "--cases", "20");
    cr_expect_eq(number_at(second, "first_seed"), 20);
    cr_expect_neq(number_at(second, "checked"), first);
    cr_expect_eq(number_at(JSON(0, "fuzz", "-bref", "--cases", "20", "--seed", "0"), "checked"),
                 first);
    cr_expect_eq(number_at(JSON(0, "fuzz", "-bref", "--cases", "1"), "first_seed"), 40);
}

Test(fuzz, shards_share_out_the_seeds) {
    int64_t sum = 0;
    static const char *const shards[] = {"1/3", "2/3", "3/3"};
    for (size_t i = 0; i < COUNT_OF(shards); i++)
        sum += number_at(
            JSON(0, "fuzz", "-bref", "--cases", "10", "--seed", "7", "--shard", shards[i]),
            "checked");
    cr_expect_eq(number_at(JSON(0, "fuzz", "-bref", "--cases", "30", "--seed", "7"), "checked"),
                 sum);
    static const char *const wrong[] = {"4/3", "1/0", "1", "/2", "-1/2", "1/2x"};
    for (size_t i = 0; i < COUNT_OF(wrong); i++)
        expect_status(SHDIFF("fuzz", "--cases", "1", "--shard", wrong[i]), 2);
}

Test(fuzz, checking_nothing_is_no_pass) {
    const char *refuses = "sh -c 'echo this feature is not supported >&2; exit 1' {in} {out}";
    cr_expect_eq(number_at(JSON(3, "fuzz", "--via", refuses, "--cases", "3"), "checked"), 0);
    expect_status(SHDIFF("fuzz", "--via", "./absent {in} {out}", "--cases", "3"), 2);
}

Test(fuzz, a_compiler_that_stops_working_ends_the_run_as_no_pass) {
    install_script(GIVES_UP);
    const json_t *run =
        JSON(3, "fuzz", "--via", COMPILER, "--instructions=80", "--cases=5000", "-j1");
    cr_expect_gt(number_at(run, "checked"), 0);
    cr_expect_lt(number_at(run, "cases"), 5000);
}

Test(fuzz, a_compiler_that_goes_missing_half_way_is_no_pass) {
    install_script(VANISHES);
    cr_expect_gt(number_at(JSON(2, "fuzz", "--via", COMPILER, "--cases=5", "-j1"), "checked"), 0);
}

#define ONE_FINDING "fuzz", "--via", COMPILER, SMALL_SHADERS, "--findings=1", "--cases=5000", "-j1"

Test(fuzz, reduces_what_an_earlier_run_left_over) {
    install_compiler(FREQUENT_FAULT);
    JSON(1, ONE_FINDING, "--no-reduce");
    JSON(0, "merge", "shdiff.db", "-o", "old.db");
    JSON(1, ONE_FINDING);
    JSON(0, "merge", "old.db", "-o", "shdiff.db");
    const json_t *reduced = JSON(0, "show", "2");
    cr_expect_leq(number_at(reduced, "instructions"), 25);
    cr_expect_str_eq(state_of_first_finding(), "ignored");
    cr_expect(strstr(text_at(JSON(0, "show", "1"), "note"), text_at(reduced, "signature")));
    // The next failure that is not reduced may be any other bug, so it is not ignored too.
    JSON(0, "mark", "2", "fixed");
    JSON(1, ONE_FINDING, "--no-reduce");
    cr_expect_str_eq(text_at(JSON(0, "show", "3"), "state"), "new");
}

Test(fuzz, mutates_a_corpus_into_shaders_that_show_a_bug_which_it_does_not) {
    test_file("shaders/broken.spvasm", "OpNonsense");
    test_file("shaders/sum.comp",
              "#version 450\nlayout(local_size_x = 8) in;\n"
              "layout(binding = 0) buffer B { uint a[8], b[8]; };\n"
              "void main() { uint i = gl_LocalInvocationIndex; a[i] += b[i]; }");
    const char *faulty = planted("ISub=IAdd");
    expect_status(SHDIFF("shaders/sum.comp", "--via", faulty), 0);
    const Finished run =
        SHDIFF("fuzz", "--corpus=shaders", "--via", faulty, "--findings=1", "--cases=3000", "-j1");
    expect_status(run, 1);
    cr_expect(strstr(run.out, "ISub") && strstr(run.err, "broken.spvasm"), "%s%s", run.out,
              run.err);
    expect_status(SHDIFF("fuzz", "--corpus=shaders", "--stage=vertex", "--cases=1"), 2);
    expect_status(SHDIFF("fuzz", "--corpus=absent", "--cases=1"), 2);
}

Test(fuzz, groups_by_message_when_it_does_not_reduce) {
    const char *crashes = "sh -c 'kill -SEGV $$' {in} {out}";
    JSON(1, "fuzz", "--via", crashes, "--cases", "10", "--no-reduce");
    const json_t *findings = JSON(0, "findings");
    cr_assert_eq(json_array_size(findings), 1);
    cr_expect_str_eq(text_at(json_array_get(findings, 0), "verdict"), "crash");
    cr_expect_eq(number_at(json_array_get(findings, 0), "seen"), 10);
    cr_expect(json_is_false(json_object_get(json_array_get(findings, 0), "reduced")));
}

Test(fuzz, survives_kills_and_loses_nothing_announced) {
    const char *words[] = {test_source_path("tests/campaign/kills.sh"), test_program_path(""), "4"};
    ProcessRequest request = {.words = {words, COUNT_OF(words)}, .timeout = 600};
    ProcessResult result;
    Error error;
    cr_assert(process_run(test_arena(), &request, &result, &error), "%s", error.message);
    cr_expect(result.log && strstr(result.log, "announced findings were kept"), "%s", result.log);
}
