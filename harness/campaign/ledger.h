// A run's account of findings: what the database knows, and what this run has added. A finding is
// announced only once it is on disk. Further sightings are gathered until the next save.
#pragma once

#include "harness/campaign/failure.h"
#include "reports/store/store.h"

typedef struct Ledger Ledger;

typedef void (*Announce)(void *context, const Finding *finding, bool is_discovery);

// `run` has been started, and outlives the ledger. `announce` is called when the run first sees a
// finding, and may be null.
Ledger *ledger_open(Arena *arena, Store *store, const Run *run, Announce announce, void *context,
                    Error *error);
// The signatures to recognise failures by. A fixed finding is not among them: only a reduced case
// may say that it is back.
Strings ledger_known(const Ledger *ledger, Arena *arena);
// Those of them that are hangs, and that this run has seen.
Strings ledger_hangs(const Ledger *ledger);
// Sightings of a signature in every run.
uint64_t ledger_seen(const Ledger *ledger, const char *signature);

// Counts one sighting on the run's target of that index.
bool ledger_enter(Ledger *ledger, Arena *arena, uint32_t target, const char *case_name,
                  const Diagnosis *diagnosis, Error *error);

// An open finding whose reduction was cut short or left out, on one of this run's targets.
typedef struct {
    const char *signature;
    uint32_t target;
    Bytes packed;
} Leftover;

typedef LIST(Leftover) Leftovers;

bool ledger_leftovers(const Ledger *ledger, Arena *arena, Leftovers *leftovers, Error *error);
// As ledger_enter. If the diagnosis names the cause, the leftover is closed in favour of that.
bool ledger_enter_leftover(Ledger *ledger, Arena *arena, uint32_t target, const char *leftover,
                           const Diagnosis *diagnosis, Error *error);

// Writes the gathered sightings and the run's progress together.
bool ledger_save(Ledger *ledger, const Coverages *coverage, Error *error);

typedef struct {
    Finding finding; // as the database has it now
    uint64_t seen;   // in this run
} Seen;

typedef LIST(Seen) SeenList;

// The findings that this run saw, in the order of store_findings.
bool ledger_summary(const Ledger *ledger, Arena *arena, SeenList *seen, Error *error);
