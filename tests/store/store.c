// What goes into the database comes out again, and what is not our database is left alone.
#include "tests/store/fixtures.h"

#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

Test(store, gives_back_a_finding_whole) {
    Store *store = open_store("a.db", STORE_CREATE);
    const Run run = start_run(store);
    discover(store, &run, "v1 it's \"odd\"", 2);
    store_close(store);

    store = open_store("a.db", STORE_READ);
    const Finding finding = finding_named(store, "1");
    cr_expect_str_eq(finding.signature, "v1 it's \"odd\"");
    cr_expect(finding.state == FINDING_NEW && finding.seen == 1 && finding.reduced);
    FindingCase found;
    Error error;
    SUCCEEDS(store_case(store, test_arena(), 1, CASE_SMALLEST, &found, &error));
    const FindingCase given = some_case(2);
    cr_expect(words_equal(found.test_case.shaders.items[0].words,
                          given.test_case.shaders.items[0].words));
    cr_expect_str_eq(found.target.name, given.target.name);
    cr_expect_str_eq(found.target.via.items[0], given.target.via.items[0]);
    cr_expect_str_eq(found.target.env.items[0], "A=]]>");
    cr_expect_eq(found.target.tolerance.ulp, 4);
    cr_expect_eq(found.target.profile.subgroup_size, given.target.profile.subgroup_size);
    cr_expect_eq(found.target.profile.float_modes[2], given.target.profile.float_modes[2]);
    cr_expect_eq(found.verdict.location.op, OP_IAdd);
    cr_assert_eq(found.verdict.mismatches.count, 2);
    const Mismatch *wrong = &found.verdict.mismatches.items[1];
    cr_expect(wrong->lane == 4 && wrong->store == NONE && wrong->actual == 0x40000000);
    cr_expect(wrong->allowed.high.real == 0.75 && wrong->allowed.reason == REASON_STATED);
    SUCCEEDS(store_case(store, test_arena(), 1, CASE_ORIGINAL, &found, &error));
    cr_expect_gt(module_body_size(found.test_case.shaders.items[0].module), 50);
    store_close(store);
    cr_expect_str_eq(sql("a.db", "SELECT lane, place, actual FROM mismatches WHERE case_id = 1"),
                     "3|o.x|2\n4|o.x|2\n");
}

Test(store, keeps_the_smallest_case_and_does_not_grow_with_sightings) {
    Store *store = open_store("a.db", STORE_CREATE);
    const Run run = start_run(store);
    discover(store, &run, "bug", 9);
    const uint32_t first = finding_named(store, "bug").instructions;
    discover(store, &run, "bug", 4);
    discover(store, &run, "bug", 6);
    cr_expect_eq(finding_named(store, "bug").instructions, first - 5);
    cr_expect_eq(finding_named(store, "bug").seen, 3);
    store_close(store);
    cr_expect_str_eq(sql("a.db",
                         "SELECT count(*) FROM cases UNION ALL SELECT count(*) FROM mismatches"
                         " UNION ALL SELECT count(*) FROM sightings"),
                     "2\n4\n1\n");
}

Test(store, only_a_fixed_finding_regresses) {
    Store *store = open_store("a.db", STORE_CREATE);
    const Run run = start_run(store);
    for (FindingState state = 0; state < FINDING_STATE_COUNT; state++) {
        const char *name = finding_state_name(state);
        discover(store, &run, name, 1);
        mark(store, name, state, "a note");
        mark(store, name, state, nullptr);
        cr_expect_eq(finding_named(store, name).state, state);
        discover(store, &run, name, 1);
        cr_expect_eq(finding_named(store, name).state,
                     state == FINDING_FIXED ? FINDING_REGRESSED : state);
        cr_expect_str_eq(finding_named(store, name).note, "a note");
    }
    store_close(store);
}

Test(store, resumes_after_an_ended_run_and_far_from_a_live_one) {
    Store *store = open_store("a.db", STORE_CREATE);
    Run first = start_run(store);
    Error error;
    first.next_seed = 500;
    first.ended = true;
    SUCCEEDS(store_update_run(store, &first, nullptr, &error));
    cr_expect_eq(start_run(store).first_seed, 500);
    cr_expect_gt(start_run(store).first_seed, UINT32_MAX);
    store_close(store);
}

Test(store, a_reader_keeps_its_view_while_a_run_writes) {
    Store *writer = open_store("a.db", STORE_CREATE);
    const Run run = start_run(writer);
    discover(writer, &run, "bug", 9);
    Store *reader = open_store("a.db", STORE_READ);
    discover(writer, &run, "bug", 1);
    cr_expect_eq(finding_named(reader, "bug").seen, 1);
    cr_expect_eq(finding_named(writer, "bug").seen, 2);
    store_close(reader);
    store_close(writer);
}

static void expect_refused_untouched(const char *name, const char *cause) {
    Bytes before, after;
    Error error;
    SUCCEEDS(file_read(test_arena(), path_of(name), &before, &error));
    for (StoreMode mode = STORE_READ; mode <= STORE_CREATE; mode++) {
        cr_assert_null(store_open(path_of(name), mode, &error), "%s", name);
        cr_expect(strstr(error.message, cause) && strstr(error.message, name), "%s", error.message);
    }
    SUCCEEDS(file_read(test_arena(), path_of(name), &after, &error));
    cr_expect_not(file_exists(arena_printf(test_arena(), "%s-wal", path_of(name))), "%s", name);
    cr_expect(before.size == after.size && memcmp(before.data, after.data, after.size) == 0);
}

Test(store, refuses_what_is_not_its_own_untouched) {
    test_file("byte", "x");
    expect_refused_untouched("byte", "not a database");
    test_file("text", arena_printf(test_arena(), "%4096s", "notes"));
    expect_refused_untouched("text", "not a database");
    sql("foreign.db", "PRAGMA journal_mode = WAL; CREATE TABLE findings (x)");
    expect_refused_untouched("foreign.db", "not one of shdiff's");
    store_close(open_store("newer.db", STORE_CREATE));
    sql("newer.db", "PRAGMA user_version = 999");
    expect_refused_untouched("newer.db", "newer shdiff");
}

Test(store, takes_any_path_for_a_files_name) {
    const char *name = "file:a b%20?mode=memory#.db";
    store_close(open_store(name, STORE_CREATE));
    cr_expect_str_eq(sql(name, "SELECT count(*) FROM findings"), "0\n");
}

Test(store, reads_a_copy_in_a_folder_that_it_may_not_write) {
    enum { NOBODY = 65534 };
    Store *store = open_store("a.db", STORE_CREATE);
    const Run run = start_run(store);
    discover(store, &run, "bug", 1);
    store_close(store);
    const bool is_root = getuid() == 0;
    cr_assert(chmod(path_of("a.db"), 0444) == 0 && chmod(test_folder(), 0555) == 0);
    cr_assert(!is_root || setresuid(NOBODY, NOBODY, 0) == 0);
    store = open_store("a.db", STORE_READ);
    cr_expect_eq(finding_named(store, "bug").seen, 1);
    store_close(store);
    cr_assert((!is_root || setresuid(0, 0, 0) == 0) && chmod(test_folder(), 0700) == 0);
}

Test(store, reading_makes_no_file) {
    Error error;
    cr_expect_null(store_open(path_of("absent.db"), STORE_READ, &error));
    cr_expect_not(file_exists(path_of("absent.db")));
}

Test(store, reports_rows_that_were_edited_wrongly) {
    static const char *const edits[] = {"UPDATE cases SET bytes = substr(bytes, 1, 40)",
                                        "UPDATE mismatches SET type = 'f7'",
                                        "UPDATE targets SET tolerance = ''",
                                        "UPDATE targets SET profile = '[]'", "DELETE FROM cases"};
    for (size_t i = 0; i < COUNT_OF(edits); i++) {
        const char *name = arena_printf(test_arena(), "%zu.db", i);
        Store *store = open_store(name, STORE_CREATE);
        const Run run = start_run(store);
        discover(store, &run, "bug", 1);
        sql(name, edits[i]);
        FindingCase found;
        Error error;
        cr_assert_not(store_case(store, test_arena(), 1, CASE_SMALLEST, &found, &error), "%s",
                      edits[i]);
        cr_expect(strstr(error.message, "damaged"), "%s", error.message);
        store_close(store);
    }
}

Test(store, a_write_that_finds_no_room_fails_whole) {
    Store *store = open_store("a.db", STORE_CREATE);
    const Run run = start_run(store);
    discover(store, &run, "kept", 1);
    FindingCase large = some_case(1);
    large.verdict.log = arena_printf(test_arena(), "%2000000s", "");
    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){1 << 20, usual.rlim_max});
    Error error;
    const bool stored =
        store_discovery(store, run.id, &(Discovery){"lost", 1, &large, nullptr}, &error);
    setrlimit(RLIMIT_FSIZE, &usual);
    cr_assert_not(stored);
    cr_expect(strstr(error.message, "a.db"), "%s", error.message);
    discover(store, &run, "later", 1);
    store_close(store);
    cr_expect_str_eq(
        sql("a.db", "PRAGMA integrity_check; SELECT signature FROM findings ORDER BY id"),
        "ok\nkept\nlater\n");
}
