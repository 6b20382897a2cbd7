// A database that a release wrote opens whole, and its schema is the documented one.
#include "tests/store/fixtures.h"

static const char *source_text(const char *path) {
    Bytes text;
    Error error;
    SUCCEEDS(file_read(test_arena(), test_source_path(path), &text, &error));
    return (const char *)text.data;
}

static void restore_version_1(void) {
    sql("shdiff.db", source_text("tests/store/version1.sql"));
}

TestSuite(released, .init = restore_version_1);

static void expect_findings(Store *store) {
    Arena *arena = test_arena();
    Error error;
    const Finding wrong = finding_named(store, "1"), crash = finding_named(store, "2");
    cr_expect(wrong.state == FINDING_CONFIRMED && wrong.verdict == VERDICT_MISMATCH);
    cr_expect_str_eq(wrong.note, "it's reported");
    cr_expect(crash.state == FINDING_NEW && crash.verdict == VERDICT_CRASH);
    FindingCase found;
    SUCCEEDS(store_case(store, arena, 1, CASE_SMALLEST, &found, &error));
    cr_expect_eq(module_body_size(found.test_case.shaders.items[0].module), wrong.instructions);
    cr_expect_str_eq(found.target.env.items[0], "MODE=1");
    cr_expect_eq(found.target.profile.subgroup_size, 16);
    cr_assert_gt(found.verdict.mismatches.count, 0);
    cr_expect_eq(found.verdict.mismatches.items[0].allowed.kind, ALLOWED_RANGE);
    SUCCEEDS(store_case(store, arena, 2, CASE_ORIGINAL, &found, &error));
    cr_expect_gt(module_body_size(found.test_case.shaders.items[0].module), crash.instructions);
    cr_expect_not_null(found.test_case.passes);
    Sightings sightings;
    StateChanges history;
    SUCCEEDS(store_sightings(store, arena, 1, &sightings, &error) &&
             store_history(store, arena, 1, &history, &error));
    cr_expect(sightings.count == 1 && history.count == 1);
}

static void expect_whole(const char *name) {
    Arena *arena = test_arena();
    Store *store = open_store(name, STORE_READ);
    expect_findings(store);
    Runs runs;
    Coverages coverage;
    SweepRecords sweeps;
    Error error;
    SUCCEEDS(store_runs(store, arena, &runs, &error) &&
             store_coverage(store, arena, 0, &coverage, &error) &&
             store_sweeps(store, arena, &sweeps, &error));
    cr_assert(runs.count == 2 && coverage.count > 0 && sweeps.count == 1);
    cr_expect_eq(runs.items[1].first_seed, UINT64_C(18446744073709000000));
    cr_expect_str_eq(runs.items[1].arguments.items[1], "spirv-opt");
    cr_expect_eq(run_totals(&runs.items[1]).verdicts[VERDICT_CRASH], 1);
    store_close(store);
}

Test(released, version_1_is_read_and_merged_whole) {
    expect_whole("shdiff.db");
    cr_assert_eq(SHDIFF("merge", "shdiff.db", "-o", "merged.db").status, 0);
    expect_whole("merged.db");
}

Test(released, version_1_serves_every_command) {
    cr_expect_eq(SHDIFF("report", "-o", "report").status, 0);
    cr_expect_eq(SHDIFF("export", "1", "-o", "exported").status, 0);
    cr_expect_eq(SHDIFF("fuzz", "-bref", "--cases=2").status, 0);
    // Its case still means what it did.
    const char *faulty =
        arena_printf(test_arena(), "'%s' atanh-as-cos {in} {out}", test_program_path("planted"));
    cr_expect(strstr(SHDIFF("replay", "1", "--via", faulty).out, "still fails"));
    cr_expect(strstr(SHDIFF("replay", "1", "-bref").out, "passes"));
}

static const char list_columns[] = "SELECT t.name, c.name FROM sqlite_schema t,"
                                   " pragma_table_info(t.name) c WHERE t.type = 'table'"
                                   " ORDER BY t.name, cid";

Test(released, a_writer_leaves_it_with_todays_columns) {
    store_close(open_store("shdiff.db", STORE_UPDATE));
    store_close(open_store("fresh.db", STORE_CREATE));
    cr_expect_str_eq(sql("shdiff.db", list_columns), sql("fresh.db", list_columns));
}

Test(released, the_manual_names_every_column) {
    const char *manual = source_text("docs/schema.md");
    store_close(open_store("fresh.db", STORE_CREATE));
    char *rest = arena_strdup(test_arena(), sql("fresh.db", list_columns));
    while (*rest) {
        const char *table = strsep(&rest, "|"), *column = strsep(&rest, "\n");
        const char *section = strstr(manual, arena_printf(test_arena(), "### %s\n", table));
        cr_assert_not_null(section, "%s", table);
        const char *mention = strstr(section, arena_printf(test_arena(), "`%s`", column));
        cr_expect(mention && mention < strstr(section, "\n#"), "%s.%s", table, column);
    }
}
