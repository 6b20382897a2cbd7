// Joins databases. Rows are matched by what is the same everywhere (a run's or target's uid, a
// finding's signature), and where two differ the choice never depends on which came first. The
// sources are gathered in a temporary database, so that new rows get their ids in one fixed order.
#include "reports/store/database.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

// Each of these maps the source's ids to the destination's.
static const char add_targets[] =
    "INSERT INTO main.targets SELECT NULL, uid, name, version, via, backend, env, label, validator,"
    " passes, skip_passes, compile_only, timeout, tolerance, tolerance_ulp, profile"
    " FROM source.targets WHERE true ORDER BY uid ON CONFLICT DO NOTHING;"
    "CREATE TEMP TABLE target_map (old INTEGER PRIMARY KEY, new);"
    "INSERT INTO target_map SELECT s.id, m.id FROM source.targets s"
    " JOIN main.targets m USING (uid)";

// A run that is in both was copied while it went on, and the later copy has all that the other has.
static const char add_runs[] =
    "CREATE TEMP TABLE run_map (old INTEGER PRIMARY KEY, new, later);"
    "INSERT INTO run_map SELECT s.id, NULL,"
    " m.id IS NULL OR (s.ended, s.seconds) > (m.ended, m.seconds)"
    " FROM source.runs s LEFT JOIN main.runs m USING (uid);"
    "INSERT INTO main.runs SELECT NULL, uid, command, arguments, host, pid, shdiff_version,"
    " started, seconds, ended, first_seed, next_seed, shard, shards, jobs, cases, instructions,"
    " sampled_cases FROM source.runs JOIN run_map ON old = id WHERE later ORDER BY started, uid"
    " ON CONFLICT DO UPDATE SET seconds = excluded.seconds, ended = excluded.ended,"
    " next_seed = excluded.next_seed, cases = excluded.cases,"
    " instructions = excluded.instructions, sampled_cases = excluded.sampled_cases;"
    "UPDATE run_map SET new = (SELECT m.id FROM source.runs s JOIN main.runs m USING (uid)"
    " WHERE s.id = old);"
    "REPLACE INTO main.run_targets SELECT r.new, position, t.new, agree, mismatch, weakened,"
    " invalid, rejected, crash, timeout, unsupported, inconclusive, undefined, unconfirmed_cases,"
    " checked, unchecked, checked_floats, unchecked_floats, unconfirmed FROM source.run_targets"
    " JOIN run_map r ON r.old = run JOIN target_map t ON t.old = target WHERE later;"
    "REPLACE INTO main.coverage SELECT new, operation, type, exercised, checked"
    " FROM source.coverage JOIN run_map ON old = run WHERE later";

static const char add_findings[] =
    "INSERT INTO main.findings (signature, signature_version, verdict)"
    " SELECT signature, signature_version, verdict FROM source.findings"
    " WHERE true ORDER BY first_seen, signature ON CONFLICT DO UPDATE"
    " SET signature_version = max(signature_version, excluded.signature_version);"
    "CREATE TEMP TABLE finding_map (old INTEGER PRIMARY KEY, new UNIQUE);"
    "INSERT INTO finding_map SELECT s.id, m.id"
    " FROM source.findings s JOIN main.findings m USING (signature);"
    "INSERT INTO main.sightings SELECT f.new, r.new, t.new, count, first_seen, last_seen,"
    " first_case FROM source.sightings JOIN finding_map f ON f.old = finding"
    " JOIN run_map r ON r.old = run JOIN target_map t ON t.old = target WHERE true"
    " ON CONFLICT DO UPDATE SET count = max(count, excluded.count),"
    " last_seen = max(last_seen, excluded.last_seen);"
    "INSERT INTO main.history SELECT new, at, state, command, note FROM source.history"
    " JOIN finding_map ON old = finding WHERE true ON CONFLICT DO NOTHING";

// A finding keeps the cases of the side whose smallest is reduced, smaller, or older.
static const char add_cases[] =
    "CREATE TEMP TABLE better AS SELECT old, new FROM finding_map"
    " JOIN source.cases s ON s.finding = old AND s.role = 'smallest'"
    " LEFT JOIN main.cases m ON m.finding = new AND m.role = 'smallest' WHERE m.id IS NULL"
    " OR (NOT s.reduced, s.instructions, s.found) < (NOT m.reduced, m.instructions, m.found);"
    "DELETE FROM main.cases WHERE finding IN (SELECT new FROM better);"
    "INSERT INTO main.cases SELECT NULL, b.new, role, t.new, found, name, entry, stage, reduced,"
    " instructions, verdict, message, culprit, culprit_index, passes, faulty_pass,"
    " faulty_instruction, faulty_operation, faulty_id, faulty_source, vanishes_when_probed, lanes,"
    " wrong_lanes, wrong_values, checked, unchecked, checked_floats, unchecked_floats, blocks,"
    " blocks_run, log, bytes FROM better b JOIN source.cases ON finding = b.old"
    " JOIN target_map t ON t.old = target ORDER BY b.new, role;"
    "INSERT INTO main.mismatches SELECT m.id, site, position, lane, x, y, place, type, expected,"
    " actual, operands, rule, resource, byte_offset, store, origin, kind, flags, nominal_bits,"
    " low_bits, high_bits, actual_bits FROM better b"
    " CROSS JOIN source.cases s ON s.finding = b.old"
    " CROSS JOIN main.cases m ON m.finding = b.new AND m.role = s.role"
    " CROSS JOIN source.mismatches ON case_id = s.id";

static const char conclude[] = REFRESH_FINDINGS
    " WHERE id IN (SELECT new FROM finding_map);"
    "DROP TABLE better; DROP TABLE finding_map; DROP TABLE run_map; DROP TABLE target_map";

static const char add_sweeps[] =
    "INSERT INTO main.sweeps SELECT target, version, builtin, type, at, result FROM source.sweeps"
    " WHERE true ORDER BY 1, 2, 3, 4 ON CONFLICT DO UPDATE"
    " SET at = excluded.at, result = excluded.result WHERE excluded.at > at";

static bool absorb(Store *store, const char *path, Error *error) {
    const char *name = database_uri(store->arena, path);
    EXECUTE(store, "ATTACH ? AS source", TEXT(name));
    // Not IMMEDIATE, which would lock the source against the runs that write to it.
    database_script(store, "BEGIN; DELETE FROM main.runs WHERE false");
    if (rows_finish(
            database_query(store, "SELECT count(*) FROM source.sqlite_schema", nullptr, 0))) {
        database_script(store, add_targets);
        database_script(store, add_runs);
        database_script(store, add_findings);
        database_script(store, add_cases);
        database_script(store, add_sweeps);
        database_script(store, conclude);
    }
    database_script(store, "COMMIT; DETACH source");
    return database_finish(store, error);
}

static bool gather(const char *path, const Strings *sources, Error *error) {
    Store *gathered = store_open(path, STORE_CREATE, error);
    bool done = gathered != nullptr;
    if (done)
        database_script(gathered, "PRAGMA journal_mode = MEMORY; PRAGMA synchronous = OFF");
    for (uint32_t i = 0; done && i < sources->count; i++)
        done = absorb(gathered, sources->items[i], error) ||
               error_prefix(error, "cannot merge %s", sources->items[i]);
    store_close(gathered);
    return done;
}

static bool merge_into(Store *store, const Strings *sources, Error *error) {
    char *temporary = arena_printf(store->arena, "%s.merging-XXXXXX", store->path);
    const int descriptor = mkstemp(temporary);
    if (descriptor < 0)
        return fail(error, ERROR_INPUT, "cannot write beside %s: %s", store->path, strerror(errno));
    close(descriptor);
    const bool done = gather(temporary, sources, error) && absorb(store, temporary, error);
    unlink(temporary);
    return done;
}

bool store_merge(const char *destination, const Strings *sources, Error *error) {
    for (uint32_t i = 0; i < sources->count; i++) {
        Store *source = store_open(sources->items[i], STORE_READ, error);
        if (!source)
            return false;
        store_close(source);
    }
    Store *store = store_open(destination, STORE_CREATE, error);
    const bool done = store && merge_into(store, sources, error);
    store_close(store);
    return done;
}
