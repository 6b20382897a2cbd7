// Reads the tables back into the plain data of core/finding.h. The file may have been edited, so a
// name that stands for an enum is looked up, and one that is unknown is an error.
#include "reports/store/database.h"

#include <stdlib.h>

static const char *row_name(Rows *rows) {
    const char *name = (const char *)sqlite3_column_text(rows->statement, rows->column++);
    return name ? name : "";
}

static uint32_t unknown(Rows *rows, const char *what, const char *name) {
    database_damaged(rows->store, arena_printf(rows->store->scratch, "'%s' is no %s", name, what));
    return 0;
}

static uint32_t row_choice(Rows *rows, const char *what, const char *const *names, size_t count) {
    const char *name = row_name(rows);
    for (uint32_t i = 0; i < count; i++)
        if (strcmp(name, names[i]) == 0)
            return i;
    return unknown(rows, what, name);
}

static VerdictKind row_verdict(Rows *rows) {
    const char *name = row_name(rows);
    VerdictKind kind;
    return verdict_from_name(name, &kind) ? kind : unknown(rows, "verdict", name);
}

static FindingState row_state(Rows *rows) {
    const char *name = row_name(rows);
    FindingState state;
    Error error;
    return finding_state_parse(name, &state, &error) ? state : unknown(rows, "state", name);
}

static Stage row_stage(Rows *rows) {
    const char *name = row_name(rows);
    Stage stage = STAGE_COMPUTE;
    while (stage < STAGE_OTHER && strcmp(name, stage_name(stage)) != 0)
        stage++;
    return stage;
}

static Scalar row_scalar(Rows *rows) {
    const char *name = row_name(rows);
    for (Scalar scalar = 0; scalar < SCALAR_COUNT; scalar++)
        if (strcmp(name, scalar_name(scalar)) == 0)
            return scalar;
    return unknown(rows, "type", name);
}

// A rule that has been reworded since is given as the plainest one.
static Reason row_reason(Rows *rows) {
    const char *text = row_name(rows);
    for (Reason reason = 0; reason < REASON_COUNT; reason++)
        if (strcmp(text, reason_text(reason)) == 0)
            return reason;
    return REASON_NONE;
}

static TargetRecord read_target(Store *store, Arena *arena, int64_t id) {
    Rows rows = QUERY(store,
                      "SELECT name, version, via, backend, env, label, validator, passes,"
                      " skip_passes, compile_only, timeout, tolerance, tolerance_ulp, profile"
                      " FROM targets WHERE id = ?",
                      INTEGER(id));
    TargetRecord target = {};
    while (rows_next(&rows)) {
        target.name = row_required_text(&rows, arena);
        target.version = row_required_text(&rows, arena);
        target.via = strings_from_json(arena, row_name(&rows));
        target.backend = row_required_text(&rows, arena);
        target.env = strings_from_json(arena, row_name(&rows));
        target.label = row_text(&rows, arena);
        target.validator = row_text(&rows, arena);
        target.passes = row_text(&rows, arena);
        target.skip_passes = row_text(&rows, arena);
        target.compile_only = row_integer(&rows);
        target.timeout = row_real(&rows);
        target.tolerance.kind =
            row_choice(&rows, "tolerance", tolerance_names, COUNT_OF(tolerance_names));
        target.tolerance.ulp = (uint32_t)row_integer(&rows);
        if (!profile_from_json(row_name(&rows), &target.profile))
            database_damaged(store, "a target's profile cannot be read");
    }
    if (!target.name)
        database_damaged(store, "a target is missing");
    return target;
}

#define SELECT_FINDINGS                                                                            \
    "SELECT f.id, signature, f.verdict, state, note, seen, first_seen, last_seen, first_run,"      \
    " t.name, version, message, faulty_pass, faulty_instruction, stage, instructions, reduced"     \
    " FROM findings f JOIN cases c ON c.finding = f.id AND role = 'smallest'"                      \
    " JOIN targets t ON t.id = c.target"

static Finding row_finding(Rows *rows, Arena *arena) {
    Finding finding = {.id = row_integer(rows)};
    finding.signature = row_required_text(rows, arena);
    finding.verdict = row_verdict(rows);
    finding.state = row_state(rows);
    finding.note = row_text(rows, arena);
    finding.seen = (uint64_t)row_integer(rows);
    finding.first_seen = row_real(rows);
    finding.last_seen = row_real(rows);
    finding.first_run = row_integer(rows);
    finding.target = row_required_text(rows, arena);
    finding.version = row_required_text(rows, arena);
    finding.message = row_text(rows, arena);
    finding.pass = row_text(rows, arena);
    finding.instruction = row_text(rows, arena);
    finding.stage = row_stage(rows);
    finding.instructions = (uint32_t)row_integer(rows);
    finding.reduced = row_integer(rows);
    return finding;
}

static int compare_findings(const void *first, const void *second) {
    const Finding *a = first, *b = second;
    return a->state != b->state ? (int)a->state - (int)b->state : (a->id > b->id) - (a->id < b->id);
}

bool store_findings(Store *store, Arena *arena, Findings *findings, Error *error) {
    *findings = (Findings){};
    for (Rows rows = database_query(store, SELECT_FINDINGS, nullptr, 0); rows_next(&rows);)
        LIST_PUSH(arena, findings, row_finding(&rows, arena));
    if (findings->count)
        qsort(findings->items, findings->count, sizeof(Finding), compare_findings);
    return database_finish(store, error);
}

bool store_finding(Store *store, Arena *arena, const char *name, Finding *finding, Error *error) {
    *finding = (Finding){};
    Rows rows = QUERY(store, SELECT_FINDINGS " WHERE f.id = ?1 OR signature = ?1", TEXT(name));
    while (rows_next(&rows))
        *finding = row_finding(&rows, arena);
    return database_finish(store, error) &&
           (finding->signature ||
            fail(error, ERROR_INPUT, "%s has no finding %s: `shdiff findings` lists them",
                 store->path, name));
}

bool store_findings_named(Store *store, Arena *arena, const Strings *names, Findings *findings,
                          Error *error) {
    if (!names->count)
        return store_findings(store, arena, findings, error);
    *findings = (Findings){NEW_ARRAY(arena, Finding, names->count), names->count, names->count};
    for (uint32_t i = 0; i < names->count; i++)
        if (!store_finding(store, arena, names->items[i], &findings->items[i], error))
            return false;
    return true;
}

static Mismatches read_mismatches(Store *store, Arena *arena, int64_t case_id, const char *site) {
    Rows rows = QUERY(store,
                      "SELECT lane, x, y, place, operands, resource, byte_offset, store,"
                      " actual_bits, type, rule, origin, kind, flags, nominal_bits, low_bits,"
                      " high_bits FROM mismatches WHERE case_id = ? AND site = ? ORDER BY position",
                      INTEGER(case_id), TEXT(site));
    Mismatches mismatches = {};
    while (rows_next(&rows)) {
        Mismatch wrong = {.lane = row_index(&rows)};
        wrong.x = row_index(&rows);
        wrong.y = row_index(&rows);
        wrong.place = row_text(&rows, arena);
        wrong.operands = row_text(&rows, arena);
        wrong.resource = row_index(&rows);
        wrong.offset = row_index(&rows);
        wrong.store = row_index(&rows);
        wrong.actual = (uint64_t)row_integer(&rows);
        wrong.allowed.scalar = row_scalar(&rows);
        wrong.allowed.reason = row_reason(&rows);
        wrong.allowed.origin = row_index(&rows);
        wrong.allowed.kind =
            row_choice(&rows, "kind of set", allowed_kind_names, COUNT_OF(allowed_kind_names));
        wrong.allowed.flags = (uint8_t)row_integer(&rows);
        wrong.allowed.nominal = (uint64_t)row_integer(&rows);
        wrong.allowed.low.integer = (uint64_t)row_integer(&rows);
        wrong.allowed.high.integer = (uint64_t)row_integer(&rows);
        LIST_PUSH(arena, &mismatches, wrong);
    }
    return mismatches;
}

static void row_verdict_fields(Rows *rows, Arena *arena, Verdict *verdict) {
    verdict->kind = row_verdict(rows);
    verdict->file = row_required_text(rows, arena);
    verdict->entry = row_required_text(rows, arena);
    verdict->stage = row_stage(rows);
    verdict->message = row_text(rows, arena);
    verdict->culprit = row_text(rows, arena);
    verdict->culprit_index = row_index(rows);
    verdict->passes = row_text(rows, arena);
    verdict->log = row_text(rows, arena);
    verdict->location.pass = row_text(rows, arena);
    verdict->location.instruction = row_text(rows, arena);
    verdict->location.op = op_from_name(row_name(rows));
    verdict->location.id = (Id)row_integer(rows);
    verdict->location.source = row_text(rows, arena);
    verdict->location.vanishes_when_probed = row_integer(rows);
    verdict->lanes = (uint32_t)row_integer(rows);
    verdict->wrong_lanes = (uint32_t)row_integer(rows);
    verdict->mismatch_count = (uint64_t)row_integer(rows);
    verdict->blocks = (uint32_t)row_integer(rows);
    verdict->blocks_run = (uint32_t)row_integer(rows);
}

static void row_tally(Rows *rows, Tally *tally) {
    tally->checked = (uint64_t)row_integer(rows);
    tally->unchecked = (uint64_t)row_integer(rows);
    tally->checked_floats = (uint64_t)row_integer(rows);
    tally->unchecked_floats = (uint64_t)row_integer(rows);
}

bool store_case(Store *store, Arena *arena, int64_t finding, WhichCase which, FindingCase *out,
                Error *error) {
    Rows rows = QUERY(store,
                      "SELECT id, target, reduced, verdict, name, entry, stage, message, culprit,"
                      " culprit_index, passes, log, faulty_pass, faulty_instruction,"
                      " faulty_operation, faulty_id, faulty_source, vanishes_when_probed, lanes,"
                      " wrong_lanes, wrong_values, blocks, blocks_run, checked, unchecked,"
                      " checked_floats, unchecked_floats, bytes FROM cases"
                      " WHERE id = (SELECT id FROM cases WHERE finding = ?"
                      "  ORDER BY role != ? LIMIT 1)",
                      INTEGER(finding), TEXT(which == CASE_ORIGINAL ? "original" : "smallest"));
    *out = (FindingCase){};
    Error decoding = {.message = "it is missing"};
    bool decoded = false;
    while (rows_next(&rows)) {
        const int64_t id = row_integer(&rows);
        out->target = read_target(store, arena, row_integer(&rows));
        out->reduced = row_integer(&rows);
        row_verdict_fields(&rows, arena, &out->verdict);
        row_tally(&rows, &out->verdict.tally);
        decoded = case_decode(arena, row_blob(&rows), &out->test_case, &decoding);
        out->verdict.target = out->target.name;
        out->verdict.version = out->target.version;
        out->verdict.compile_only = out->target.compile_only;
        out->verdict.mismatches = read_mismatches(store, arena, id, "output");
        out->verdict.location.lanes = read_mismatches(store, arena, id, "instruction");
    }
    if (!decoded)
        database_damaged(store, arena_printf(arena, "the case of finding %lld: %s",
                                             (long long)finding, decoding.message));
    return database_finish(store, error);
}

bool store_sightings(Store *store, Arena *arena, int64_t finding, Sightings *sightings,
                     Error *error) {
    Rows rows = QUERY(store,
                      "SELECT run, name, version, count, first_seen, last_seen, first_case"
                      " FROM sightings JOIN targets ON targets.id = target WHERE finding = ?"
                      " ORDER BY first_seen",
                      INTEGER(finding));
    *sightings = (Sightings){};
    while (rows_next(&rows)) {
        Sighting sighting = {.run = row_integer(&rows)};
        sighting.target = row_required_text(&rows, arena);
        sighting.version = row_required_text(&rows, arena);
        sighting.count = (uint64_t)row_integer(&rows);
        sighting.first_seen = row_real(&rows);
        sighting.last_seen = row_real(&rows);
        sighting.first_case = row_required_text(&rows, arena);
        LIST_PUSH(arena, sightings, sighting);
    }
    return database_finish(store, error);
}

bool store_history(Store *store, Arena *arena, int64_t finding, StateChanges *history,
                   Error *error) {
    Rows rows =
        QUERY(store, "SELECT at, state, command, note FROM history WHERE finding = ? ORDER BY at",
              INTEGER(finding));
    *history = (StateChanges){};
    while (rows_next(&rows)) {
        StateChange change = {.at = row_real(&rows)};
        change.state = row_state(&rows);
        change.command = row_required_text(&rows, arena);
        change.note = row_text(&rows, arena);
        LIST_PUSH(arena, history, change);
    }
    return database_finish(store, error);
}

static void read_run_targets(Store *store, Arena *arena, Run *run) {
    static const VerdictKind columns[] = {
        VERDICT_AGREE,        VERDICT_MISMATCH,  VERDICT_WEAKENED, VERDICT_INVALID,
        VERDICT_REJECTED,     VERDICT_CRASH,     VERDICT_TIMEOUT,  VERDICT_UNSUPPORTED,
        VERDICT_INCONCLUSIVE, VERDICT_UNDEFINED,
    };
    Rows rows = QUERY(store,
                      "SELECT target, agree, mismatch, weakened, invalid, rejected, crash, timeout,"
                      " unsupported, inconclusive, undefined, unconfirmed_cases, checked,"
                      " unchecked, checked_floats, unchecked_floats, unconfirmed"
                      " FROM run_targets WHERE run = ? ORDER BY position",
                      INTEGER(run->id));
    while (rows_next(&rows)) {
        RunTarget entry = {.target = read_target(store, arena, row_integer(&rows))};
        for (size_t i = 0; i < COUNT_OF(columns); i++)
            entry.totals.verdicts[columns[i]] = (uint64_t)row_integer(&rows);
        entry.totals.unconfirmed_cases = (uint64_t)row_integer(&rows);
        row_tally(&rows, &entry.totals.tally);
        entry.totals.tally.unconfirmed = (uint64_t)row_integer(&rows);
        LIST_PUSH(arena, &run->targets, entry);
    }
}

bool store_runs(Store *store, Arena *arena, Runs *runs, Error *error) {
    Rows rows = database_query(
        store,
        "SELECT id, command, arguments, host, shdiff_version, started, seconds, ended, first_seed,"
        " next_seed, shard, shards, jobs, cases, instructions, sampled_cases,"
        " (SELECT count(DISTINCT finding) FROM sightings WHERE run = runs.id),"
        " (SELECT count(*) FROM findings WHERE first_run = runs.id) FROM runs ORDER BY started",
        nullptr, 0);
    *runs = (Runs){};
    while (rows_next(&rows)) {
        Run run = {.id = row_integer(&rows)};
        run.command = row_required_text(&rows, arena);
        run.arguments = strings_from_json(arena, row_name(&rows));
        run.host = row_required_text(&rows, arena);
        run.shdiff_version = row_required_text(&rows, arena);
        run.started = row_real(&rows);
        run.seconds = row_real(&rows);
        run.ended = row_integer(&rows);
        run.first_seed = (uint64_t)row_integer(&rows);
        run.next_seed = (uint64_t)row_integer(&rows);
        run.shard = (uint32_t)row_integer(&rows);
        run.shards = (uint32_t)row_integer(&rows);
        run.jobs = (uint32_t)row_integer(&rows);
        run.cases = (uint64_t)row_integer(&rows);
        run.instructions = (uint64_t)row_integer(&rows);
        run.sampled_cases = (uint64_t)row_integer(&rows);
        run.findings = (uint64_t)row_integer(&rows);
        run.new_findings = (uint64_t)row_integer(&rows);
        read_run_targets(store, arena, &run);
        LIST_PUSH(arena, runs, run);
    }
    return database_finish(store, error);
}

bool store_coverage(Store *store, Arena *arena, int64_t run, Coverages *coverage, Error *error) {
    Rows rows = QUERY(store,
                      "SELECT operation, type, sum(exercised), sum(checked) FROM coverage"
                      " WHERE ?1 = 0 OR run = ?1 GROUP BY 1, 2 ORDER BY 1, 2",
                      INTEGER(run));
    *coverage = (Coverages){};
    while (rows_next(&rows)) {
        Coverage row = {.operation = row_required_text(&rows, arena)};
        row.type = row_required_text(&rows, arena);
        row.exercised = (uint64_t)row_integer(&rows);
        row.checked = (uint64_t)row_integer(&rows);
        LIST_PUSH(arena, coverage, row);
    }
    return database_finish(store, error);
}

bool store_sweeps(Store *store, Arena *arena, SweepRecords *sweeps, Error *error) {
    Rows rows = database_query(
        store, "SELECT target, version, builtin, type, result, at FROM sweeps ORDER BY 1, 2, 3, 4",
        nullptr, 0);
    *sweeps = (SweepRecords){};
    while (rows_next(&rows)) {
        SweepRecord sweep = {.target = row_required_text(&rows, arena)};
        sweep.version = row_required_text(&rows, arena);
        sweep.builtin = row_required_text(&rows, arena);
        sweep.type = row_required_text(&rows, arena);
        sweep.result = row_required_text(&rows, arena);
        sweep.at = row_real(&rows);
        LIST_PUSH(arena, sweeps, sweep);
    }
    return database_finish(store, error);
}
