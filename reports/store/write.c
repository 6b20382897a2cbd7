// Writes runs, findings and changes of state.
#include "reports/store/database.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <signal.h>
#include <time.h>
#include <unistd.h>
#include <xxhash.h>

// How far a run keeps from the seeds of another that is still going, and how long that one may
// stay silent before it is taken for dead, since its process id may have been used again.
static const uint64_t live_run_gap = UINT64_C(1) << 36;
enum { LIVE_RUN_SILENCE = 300 };

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_REALTIME, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

// The order of a finding's sightings and changes decides its state, even if the clock is set back.
static double next_moment(Store *store, int64_t finding) {
    double moment = now();
    Rows rows = QUERY(store,
                      "SELECT max(at) FROM history WHERE finding = ?1"
                      " UNION ALL SELECT last_seen FROM findings WHERE id = ?1",
                      INTEGER(finding));
    while (rows_next(&rows)) {
        const double after = row_real(&rows) + 1e-6;
        moment = MAX(moment, after);
    }
    return moment;
}

static const char *hash_of_values(Arena *arena, const Value *values, size_t count) {
    Codec codec = codec_writer(arena);
    for (size_t i = 0; i < count; i++) {
        Value value = values[i];
        if (value.kind == VALUE_TEXT)
            codec_string(&codec, &value.text);
        else
            CODEC_FIELD(&codec, value.integer);
    }
    const Bytes bytes = codec_result(&codec);
    return arena_printf(arena, "%016" PRIx64, (uint64_t)XXH3_64bits(bytes.data, bytes.size));
}

static int64_t target_id(Store *store, const TargetRecord *target) {
    Value values[] = {
        TEXT(nullptr),
        TEXT(target->name),
        TEXT(target->version ? target->version : ""),
        TEXT(strings_to_json(store->scratch, &target->via)),
        TEXT(target->backend),
        TEXT(strings_to_json(store->scratch, &target->env)),
        TEXT(target->label),
        TEXT(target->validator),
        TEXT(target->passes),
        TEXT(target->skip_passes),
        INTEGER(target->compile_only),
        REAL(target->timeout),
        TEXT(tolerance_names[target->tolerance.kind]),
        INTEGER(target->tolerance.ulp),
        TEXT(profile_to_json(store->scratch, &target->profile)),
    };
    values[0] = TEXT(hash_of_values(store->scratch, values, COUNT_OF(values)));
    rows_finish(database_query(
        store,
        "INSERT INTO targets VALUES (NULL,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?) ON CONFLICT DO NOTHING",
        values, COUNT_OF(values)));
    return EXECUTE(store, "SELECT id FROM targets WHERE uid = ?", values[0]);
}

static bool process_exists(pid_t pid) {
    return pid > 0 && (kill(pid, 0) == 0 || errno == EPERM);
}

static uint64_t first_unused_seed(Store *store, const Run *run, const char *host) {
    Rows rows = QUERY(store,
                      "SELECT next_seed, pid, host != ?, NOT ended AND started + seconds > ?"
                      " FROM runs WHERE command = ? AND (shards != ? OR shard = ?)",
                      TEXT(host), REAL(now() - LIVE_RUN_SILENCE), TEXT(run->command),
                      INTEGER(run->shards), INTEGER(run->shard));
    uint64_t seed = 0;
    while (rows_next(&rows)) {
        uint64_t next = (uint64_t)row_integer(&rows);
        const pid_t pid = (pid_t)row_integer(&rows);
        const bool elsewhere = row_integer(&rows); // such as in another container
        if (row_integer(&rows) && (elsewhere || process_exists(pid)))
            next += live_run_gap;
        seed = MAX(seed, next);
    }
    return seed;
}

bool store_start_run(Store *store, Run *run, bool resume, Error *error) {
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, HOST_NAME_MAX);
    store_begin(store);
    if (resume)
        run->first_seed = run->next_seed = first_unused_seed(store, run, host);
    run->started = now() - run->seconds;
    run->id = EXECUTE(
        store,
        "INSERT INTO runs (uid, command, arguments, host, pid, shdiff_version, started,"
        " first_seed, next_seed, shard, shards, jobs)"
        " VALUES (lower(hex(randomblob(16))),?,?,?,?,?,?,?,?,?,?,?) RETURNING id",
        TEXT(run->command), TEXT(strings_to_json(store->scratch, &run->arguments)), TEXT(host),
        INTEGER(getpid()), TEXT(SHDIFF_VERSION), REAL(run->started), INTEGER(run->first_seed),
        INTEGER(run->next_seed), INTEGER(run->shard), INTEGER(run->shards), INTEGER(run->jobs));
    store_update_run(store, run, nullptr, error);
    return store_commit(store, error);
}

static void write_run_target(Store *store, int64_t run, uint32_t position, const RunTarget *entry) {
    const uint64_t *cases = entry->totals.verdicts;
    const Tally *tally = &entry->totals.tally;
    const int64_t target = target_id(store, &entry->target);
    EXECUTE(store, "REPLACE INTO run_targets VALUES (?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?)",
            INTEGER(run), INTEGER(position), INTEGER(target), INTEGER(cases[VERDICT_AGREE]),
            INTEGER(cases[VERDICT_MISMATCH]), INTEGER(cases[VERDICT_WEAKENED]),
            INTEGER(cases[VERDICT_INVALID]), INTEGER(cases[VERDICT_REJECTED]),
            INTEGER(cases[VERDICT_CRASH]), INTEGER(cases[VERDICT_TIMEOUT]),
            INTEGER(cases[VERDICT_UNSUPPORTED]), INTEGER(cases[VERDICT_INCONCLUSIVE]),
            INTEGER(cases[VERDICT_UNDEFINED]), INTEGER(entry->totals.unconfirmed_cases),
            INTEGER(tally->checked), INTEGER(tally->unchecked), INTEGER(tally->checked_floats),
            INTEGER(tally->unchecked_floats), INTEGER(tally->unconfirmed));
}

bool store_update_run(Store *store, const Run *run, const Coverages *coverage, Error *error) {
    store_begin(store);
    EXECUTE(store,
            "UPDATE runs SET seconds = ?, ended = ?, next_seed = ?, cases = ?, instructions = ?,"
            " sampled_cases = ? WHERE id = ?",
            REAL(run->seconds), INTEGER(run->ended), INTEGER(run->next_seed), INTEGER(run->cases),
            INTEGER(run->instructions), INTEGER(run->sampled_cases), INTEGER(run->id));
    for (uint32_t i = 0; i < run->targets.count; i++)
        write_run_target(store, run->id, i, &run->targets.items[i]);
    for (uint32_t i = 0; coverage && i < coverage->count; i++) {
        const Coverage *row = &coverage->items[i];
        EXECUTE(store, "REPLACE INTO coverage VALUES (?,?,?,?,?)", INTEGER(run->id),
                TEXT(row->operation), TEXT(row->type), INTEGER(row->exercised),
                INTEGER(row->checked));
    }
    return store_commit(store, error);
}

static void write_mismatches(Store *store, int64_t case_id, const char *site,
                             const Mismatches *mismatches) {
    for (uint32_t i = 0; i < mismatches->count; i++) {
        const Mismatch *wrong = &mismatches->items[i];
        const Allowed *allowed = &wrong->allowed;
        const char *expected = allowed_format(store->scratch, allowed);
        const char *actual = scalar_format(store->scratch, allowed->scalar, wrong->actual);
        EXECUTE(
            store, "INSERT INTO mismatches VALUES (?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?)",
            INTEGER(case_id), TEXT(site), INTEGER(i), INDEX_OR_NULL(wrong->lane),
            INDEX_OR_NULL(wrong->x), INDEX_OR_NULL(wrong->y), TEXT(wrong->place),
            TEXT(scalar_name(allowed->scalar)), TEXT(expected), TEXT(actual), TEXT(wrong->operands),
            TEXT(reason_text(allowed->reason)), INDEX_OR_NULL(wrong->resource),
            INDEX_OR_NULL(wrong->offset), INDEX_OR_NULL(wrong->store),
            INDEX_OR_NULL(allowed->origin), TEXT(allowed_kind_names[allowed->kind]),
            INTEGER(allowed->flags), INTEGER(allowed->nominal), INTEGER(allowed->low.integer),
            INTEGER(allowed->high.integer), INTEGER(wrong->actual));
    }
}

static uint32_t body_size(const Case *test_case) {
    uint32_t size = 0;
    for (uint32_t i = 0; i < test_case->shaders.count; i++)
        size += module_body_size(test_case->shaders.items[i].module);
    return size;
}

static const char *name_of(const Case *test_case) {
    return test_case->name ? test_case->name : "";
}

static void write_case(Store *store, int64_t finding, const char *role, const FindingCase *shown) {
    const Verdict *verdict = &shown->verdict;
    const Location *location = &verdict->location;
    const int64_t target = target_id(store, &shown->target);
    const Bytes bytes = case_encode(store->scratch, &shown->test_case);
    const int64_t id = EXECUTE(
        store,
        "INSERT INTO cases VALUES"
        " (NULL,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?) RETURNING id",
        INTEGER(finding), TEXT(role), INTEGER(target), REAL(now()),
        TEXT(name_of(&shown->test_case)), TEXT(verdict->entry ? verdict->entry : ""),
        TEXT(stage_name(verdict->stage)), INTEGER(shown->reduced),
        INTEGER(body_size(&shown->test_case)), TEXT(verdict_name(verdict->kind)),
        TEXT(verdict->message), TEXT(verdict->culprit), INDEX_OR_NULL(verdict->culprit_index),
        TEXT(verdict->passes), TEXT(location->pass), TEXT(location->instruction),
        TEXT(location->op == OP_UNKNOWN ? nullptr : operations[location->op].name),
        location->id ? INTEGER(location->id) : TEXT(nullptr), TEXT(location->source),
        INTEGER(location->vanishes_when_probed), INTEGER(verdict->lanes),
        INTEGER(verdict->wrong_lanes), INTEGER(verdict->mismatch_count),
        INTEGER(verdict->tally.checked), INTEGER(verdict->tally.unchecked),
        INTEGER(verdict->tally.checked_floats), INTEGER(verdict->tally.unchecked_floats),
        INTEGER(verdict->blocks), INTEGER(verdict->blocks_run), TEXT(verdict->log), BLOB(bytes));
    write_mismatches(store, id, "output", &verdict->mismatches);
    write_mismatches(store, id, "instruction", &location->lanes);
}

static int64_t finding_id(Store *store, const char *signature) {
    return EXECUTE(store, "SELECT id FROM findings WHERE signature = ?", TEXT(signature));
}

static void refresh(Store *store, int64_t finding) {
    EXECUTE(store, REFRESH_FINDINGS " WHERE id = ?", INTEGER(finding));
}

bool store_discovery(Store *store, int64_t run, const Discovery *discovery, Error *error) {
    const FindingCase *smallest = discovery->smallest;
    store_begin(store);
    EXECUTE(store,
            "INSERT INTO findings (signature, signature_version, verdict) VALUES (?,?,?)"
            " ON CONFLICT DO NOTHING",
            TEXT(discovery->signature), INTEGER(discovery->signature_version),
            TEXT(verdict_name(smallest->verdict.kind)));
    const int64_t finding = finding_id(store, discovery->signature);
    if (!EXECUTE(store,
                 "SELECT 1 FROM cases WHERE finding = ? AND role = 'smallest'"
                 " AND (NOT reduced, instructions) <= (?, ?)",
                 INTEGER(finding), INTEGER(!smallest->reduced),
                 INTEGER(body_size(&smallest->test_case)))) {
        EXECUTE(store, "DELETE FROM cases WHERE finding = ?", INTEGER(finding));
        write_case(store, finding, "smallest", smallest);
        if (discovery->original)
            write_case(store, finding, "original", discovery->original);
    }
    store_sighting(store, run, discovery->signature, &smallest->target,
                   name_of(&smallest->test_case), 1, error);
    return store_commit(store, error);
}

bool store_sighting(Store *store, int64_t run, const char *signature, const TargetRecord *target,
                    const char *case_name, uint64_t count, Error *error) {
    store_begin(store);
    const int64_t finding = finding_id(store, signature);
    const int64_t seen_on = target_id(store, target);
    const double moment = next_moment(store, finding);
    EXECUTE(store,
            "INSERT INTO sightings VALUES (?1,?2,?3,?4,?5,?5,?6)"
            " ON CONFLICT DO UPDATE SET count = count + ?4, last_seen = ?5",
            INTEGER(finding), INTEGER(run), INTEGER(seen_on), INTEGER(count), REAL(moment),
            TEXT(case_name));
    refresh(store, finding);
    return store_commit(store, error);
}

bool store_change_state(Store *store, int64_t finding, FindingState state, const char *command,
                        const char *note, Error *error) {
    store_begin(store);
    const double moment = next_moment(store, finding);
    EXECUTE(store, "INSERT INTO history VALUES (?,?,?,?,?)", INTEGER(finding), REAL(moment),
            TEXT(finding_state_name(state)), TEXT(command), TEXT(note));
    refresh(store, finding);
    return store_commit(store, error);
}

bool store_add_sweeps(Store *store, const SweepRecord *sweeps, uint32_t count, Error *error) {
    store_begin(store);
    for (const SweepRecord *sweep = sweeps; sweep < sweeps + count; sweep++)
        EXECUTE(store, "REPLACE INTO sweeps VALUES (?,?,?,?,?,?)", TEXT(sweep->target),
                TEXT(sweep->version), TEXT(sweep->builtin), TEXT(sweep->type), REAL(now()),
                TEXT(sweep->result));
    return store_commit(store, error);
}
