// Small findings and runs for the store's tests.
#include "tests/store/fixtures.h"

#include <sqlite3.h>

const char *path_of(const char *name) {
    return path_join(test_arena(), test_folder(), name);
}

Store *open_store(const char *name, StoreMode mode) {
    Error error;
    Store *store = store_open(path_of(name), mode, &error);
    SUCCEEDS(store);
    return store;
}

TargetRecord some_target(void) {
    static const char *via[] = {"opt \"it's\" {in} -o {out}", "spirv-cross"}, *env[] = {"A=]]>"};
    return (TargetRecord){.name = "opt'; DROP TABLE runs; --",
                          .version = "1.0 <script>",
                          .via = {via, 2, 2},
                          .backend = "ref",
                          .env = {env, 1, 1},
                          .timeout = 2.5,
                          .tolerance = {TOLERANCE_ULP, 4},
                          .profile = profile_full()};
}

Run start_run(Store *store) {
    Run run = {.command = "fuzz", .shards = 1, .jobs = 1};
    LIST_PUSH(test_arena(), &run.targets, (RunTarget){.target = some_target()});
    Error error;
    SUCCEEDS(store_start_run(store, &run, true, &error));
    return run;
}

FindingCase some_case(uint32_t statements) {
    Arena *arena = test_arena();
    Text text = {};
    text_append(arena, &text,
                "OpCapability Shader\nOpMemoryModel Logical GLSL450\n"
                "OpEntryPoint GLCompute %%main \"main\"\nOpExecutionMode %%main LocalSize 1 1 1\n"
                "%%void = OpTypeVoid\n%%function = OpTypeFunction %%void\n%%int = OpTypeInt 32 1\n"
                "%%one = OpConstant %%int 1\n%%main = OpFunction %%void None %%function\n"
                "%%entry = OpLabel\n");
    for (uint32_t i = 0; i < statements; i++)
        text_append(arena, &text, "%%sum%u = OpIAdd %%int %%one %%one\n", i);
    text_append(arena, &text, "OpReturn\nOpFunctionEnd\n");
    FindingCase found = {.test_case = test_case_of(test_assemble(text_string(&text))),
                         .verdict = {.kind = VERDICT_MISMATCH,
                                     .entry = "main",
                                     .passes = "--ccp",
                                     .location = {.op = OP_IAdd, .pass = "--ccp"}},
                         .target = some_target(),
                         .reduced = true};
    found.test_case.name = "seed 7";
    LIST_PUSH(arena, &found.test_case.steps, step_run(0));
    const Allowed half = {.nominal = 0x3f000000,
                          .low.real = 0.25,
                          .high.real = 0.75,
                          .origin = NONE,
                          .scalar = SCALAR_F32,
                          .kind = ALLOWED_RANGE,
                          .reason = REASON_STATED};
    for (uint32_t lane = 3; lane < 5; lane++)
        LIST_PUSH(arena, &found.verdict.mismatches,
                  (Mismatch){.lane = lane,
                             .store = NONE,
                             .place = "o.x",
                             .allowed = half,
                             .actual = 0x40000000});
    return found;
}

void discover(Store *store, const Run *run, const char *signature, uint32_t statements) {
    const FindingCase smallest = some_case(statements), original = some_case(statements + 50);
    Error error;
    SUCCEEDS(
        store_discovery(store, run->id, &(Discovery){signature, 1, &smallest, &original}, &error));
}

Finding finding_named(Store *store, const char *name) {
    Finding finding;
    Error error;
    SUCCEEDS(store_finding(store, test_arena(), name, &finding, &error));
    return finding;
}

void mark(Store *store, const char *name, FindingState state, const char *note) {
    Error error;
    SUCCEEDS(store_change_state(store, finding_named(store, name).id, state, "mark", note, &error));
}

static int append_row(void *text, int count, char **values, char **names) {
    (void)names;
    for (int i = 0; i < count; i++)
        text_append(test_arena(), text, "%s%c", values[i] ? values[i] : "",
                    i + 1 < count ? '|' : '\n');
    return 0;
}

const char *sql(const char *name, const char *statement) {
    sqlite3 *database;
    Text text = {};
    cr_assert_eq(sqlite3_open(path_of(name), &database), SQLITE_OK);
    cr_assert_eq(sqlite3_exec(database, statement, append_row, &text, nullptr), SQLITE_OK, "%s",
                 sqlite3_errmsg(database));
    sqlite3_close(database);
    return text_string(&text);
}
