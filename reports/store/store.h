// The SQLite database of runs and findings (docs/schema.md). Several processes may have one open.
// Each call that writes is one transaction, on disk when it returns. What is read goes into the
// caller's arena. Every failure is ERROR_INPUT, and names the file.
#pragma once

#include "core/finding.h"

typedef struct Store Store;

typedef enum {
    STORE_READ,   // it must exist; every call sees it as it was when opened
    STORE_UPDATE, // it must exist
    STORE_CREATE, // it is made if it does not
} StoreMode;

// A file that is not a database of shdiff's, or is from a newer release, is refused untouched.
Store *store_open(const char *path, StoreMode mode, Error *error);
void store_close(Store *store); // null is ignored

// Reading

// By state as FindingState has them, then by id.
bool store_findings(Store *store, Arena *arena, Findings *findings, Error *error);
// `name` is what a user typed: an id or a signature.
bool store_finding(Store *store, Arena *arena, const char *name, Finding *finding, Error *error);
// Each of those names; or all, if there are none.
bool store_findings_named(Store *store, Arena *arena, const Strings *names, Findings *findings,
                          Error *error);

typedef enum {
    CASE_SMALLEST, // reduced, if the finding has been
    CASE_ORIGINAL, // as it was found, if that is stored; otherwise the smallest
} WhichCase;

bool store_case(Store *store, Arena *arena, int64_t finding, WhichCase which, FindingCase *out,
                Error *error);
// These three give the oldest first.
bool store_sightings(Store *store, Arena *arena, int64_t finding, Sightings *sightings,
                     Error *error);
bool store_history(Store *store, Arena *arena, int64_t finding, StateChanges *history,
                   Error *error);
bool store_runs(Store *store, Arena *arena, Runs *runs, Error *error);
// Of one run, or summed over all of them if `run` is 0. By operation, then type.
bool store_coverage(Store *store, Arena *arena, int64_t run, Coverages *coverage, Error *error);
// By target, version, built-in, then type.
bool store_sweeps(Store *store, Arena *arena, SweepRecords *sweeps, Error *error);

// Writing

// The calls between these two are one transaction. If one of them fails, so does the commit.
void store_begin(Store *store);
bool store_commit(Store *store, Error *error);

// Sets the run's id and start. With `resume`, it also sets its first and next seed: past those of
// every run that may share seeds with it, and far past those of one that is still going.
bool store_start_run(Store *store, Run *run, bool resume, Error *error);
// Saves its progress. `coverage` holds the whole run's, or is null to leave that as it is.
bool store_update_run(Store *store, const Run *run, const Coverages *coverage, Error *error);

typedef struct {
    const char *signature;
    uint32_t signature_version;
    const FindingCase *smallest;
    const FindingCase *original; // or null
} Discovery;

// Adds the finding if its signature is new, and keeps its cases if they are the smallest so far.
// Counts one sighting.
bool store_discovery(Store *store, int64_t run, const Discovery *discovery, Error *error);
// Counts more sightings of a stored finding. One that was fixed has then regressed.
bool store_sighting(Store *store, int64_t run, const char *signature, const TargetRecord *target,
                    const char *case_name, uint64_t count, Error *error);
bool store_change_state(Store *store, int64_t finding, FindingState state, const char *command,
                        const char *note, Error *error);
bool store_add_sweeps(Store *store, const SweepRecord *sweeps, uint32_t count, Error *error);

// Adds all that the sources hold to the destination, which is made if need be, in one transaction.
// The order of the sources and any repeats make no difference.
bool store_merge(const char *destination, const Strings *sources, Error *error);
