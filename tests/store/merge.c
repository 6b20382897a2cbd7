// Merging gives the same rows in any order and any number of times.
#include "tests/store/fixtures.h"

#define MERGE(destination, ...) merge(destination, (const char *[]){__VA_ARGS__, nullptr})

static void merge(const char *destination, const char *const *names) {
    Strings sources = {};
    for (; *names; names++)
        LIST_PUSH(test_arena(), &sources, path_of(*names));
    Error error;
    SUCCEEDS(store_merge(path_of(destination), &sources, &error));
}

static const char *everything(const char *name) {
    return sql(name, "PRAGMA foreign_key_check; SELECT * FROM targets; SELECT * FROM runs;"
                     "SELECT * FROM run_targets; SELECT * FROM coverage; SELECT * FROM findings;"
                     "SELECT * FROM sightings; SELECT * FROM history; SELECT * FROM sweeps;"
                     "SELECT *, hex(bytes) FROM cases; SELECT * FROM mismatches");
}

static void make_shard(const char *name, const char *own_bug, uint32_t shared_bug_size) {
    Store *store = open_store(name, STORE_CREATE);
    Run run = start_run(store);
    discover(store, &run, own_bug, 3);
    discover(store, &run, "shared", shared_bug_size);
    run.cases = 100;
    run.ended = true;
    Error error;
    SUCCEEDS(store_update_run(store, &run, &(Coverages){&(Coverage){"IAdd", "i32", 9, 7}, 1, 1},
                              &error));
    SUCCEEDS(store_add_sweeps(store, &(SweepRecord){"jit", "1", "Sin", "f32", name, 0}, 1, &error));
    store_close(store);
}

static void make_shards(void) {
    make_shard("a.db", "first", 8);
    make_shard("b.db", "second", 2);
    make_shard("c.db", "third", 2);
}

Test(merge, order_and_repeats_make_no_difference, .init = make_shards) {
    MERGE("abc.db", "a.db", "b.db", "c.db");
    MERGE("cba.db", "c.db", "b.db", "a.db", "c.db");
    MERGE("cb.db", "c.db", "b.db");
    MERGE("nested.db", "cb.db", "a.db");
    const char *expected = everything("abc.db");
    cr_expect_str_eq(everything("cba.db"), expected);
    cr_expect_str_eq(everything("nested.db"), expected);
    MERGE("abc.db", "b.db", "cba.db", "abc.db");
    cr_expect_str_eq(everything("abc.db"), expected);
    cr_expect_str_eq(sql("abc.db", "SELECT signature, seen FROM findings ORDER BY id;"
                                   "SELECT sum(cases) FROM runs; SELECT sum(checked) FROM coverage;"
                                   "SELECT count(*) FROM mismatches; SELECT result FROM sweeps"),
                     "first|1\nshared|3\nsecond|1\nthird|1\n300\n21\n16\nc.db\n");
}

Test(merge, keeps_the_destinations_ids_and_the_smallest_case, .init = make_shards) {
    MERGE("b.db", "a.db");
    MERGE("a.db", "b.db");
    cr_expect_str_eq(sql("b.db", "SELECT signature FROM findings ORDER BY id"),
                     "second\nshared\nfirst\n");
    Store *store = open_store("a.db", STORE_READ);
    cr_expect_eq(finding_named(store, "shared").instructions,
                 finding_named(store, "first").instructions - 1);
    store_close(store);
}

Test(merge, a_later_sighting_elsewhere_undoes_a_fix, .init = make_shards) {
    Store *store = open_store("a.db", STORE_UPDATE);
    mark(store, "shared", FINDING_FIXED, "upstream");
    store_close(store);
    MERGE("a.db", "b.db");
    cr_expect_str_eq(sql("a.db", "SELECT state FROM findings WHERE signature = 'shared'"),
                     "fixed\n");
    make_shard("tonight.db", "fourth", 5);
    MERGE("tonight.db", "a.db");
    cr_expect_str_eq(
        sql("tonight.db", "SELECT state, note FROM findings WHERE signature = 'shared'"),
        "regressed|upstream\n");
}

Test(merge, a_run_copied_twice_counts_once) {
    Store *store = open_store("live.db", STORE_CREATE);
    Run run = start_run(store);
    discover(store, &run, "bug", 1);
    MERGE("early.db", "live.db");
    discover(store, &run, "bug", 1);
    run.cases = 40;
    run.seconds = 2;
    Error error;
    SUCCEEDS(store_update_run(store, &run, nullptr, &error));
    store_close(store);
    MERGE("both.db", "live.db", "early.db");
    cr_expect_str_eq(sql("both.db", "SELECT cases FROM runs; SELECT seen FROM findings"),
                     "40\n2\n");
}

Test(merge, a_bad_source_changes_nothing, .init = make_shards) {
    const char *before = everything("a.db");
    const char *sources[] = {path_of("b.db"), test_file("notes.txt", "notes")};
    Error error;
    cr_expect_not(store_merge(path_of("a.db"), &(Strings){sources, 2, 2}, &error));
    cr_expect(strstr(error.message, "notes.txt"), "%s", error.message);
    cr_expect_str_eq(everything("a.db"), before);
}
