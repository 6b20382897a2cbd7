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
void store_close(Store *store); // NULL is ignored

// Reading

// By state as FindingState has them, then by id.
bool store_findings(Store *store, Arena *arena, Findings *findings, Error *error);
// `name` is what a user typed: an id or a signature.
bool store_finding(Store *store, Arena *arena, const char *name, Finding *finding, Error *error);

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
