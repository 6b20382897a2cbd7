// What the database remembers, as plain data: runs, their targets, and findings with their cases.
// Times are seconds since 1970, UTC. docs/schema.md describes the tables behind these.
#pragma once

#include "core/profile.h"
#include "core/system.h"
#include "core/verdict.h"

// A target as it was on the day. It is a description to show: nothing in it may be run or loaded.
typedef struct {
    const char *name, *version;
    Strings via;
    const char *backend; // as given to -b
    Strings env;         // "K=V"
    // Each of these four may be null.
    const char *label, *validator, *passes, *skip_passes;
    bool compile_only;
    double timeout;
    Tolerance tolerance;
    Profile profile;
} TargetRecord;

// What one target did in one run.
typedef struct {
    uint64_t verdicts[VERDICT_COUNT]; // cases of each kind
    uint64_t unconfirmed_cases;       // that agree but for values which may have been rearranged
    Tally tally;
} Totals;

typedef struct {
    TargetRecord target;
    Totals totals;
} RunTarget;

typedef struct {
    int64_t id;
    const char *command; // "fuzz", "libfuzzer", "artifacts", "reduce" or "triage"
    Strings arguments;   // what followed it, for a campaign; text to show, never to run
    const char *host, *shdiff_version;
    double started, seconds;
    bool ended; // false if it is still going, or was killed
    // It ran the seeds from first_seed, below next_seed, that leave `shard` when divided by
    // `shards`.
    uint64_t first_seed, next_seed;
    uint32_t shard, shards;
    uint32_t jobs;
    uint64_t cases;
    uint64_t instructions;  // in all modules together
    uint64_t sampled_cases; // those that Coverage counts
    LIST(RunTarget) targets;
    // Set on reading: findings that it saw, and those of them that no earlier run did.
    uint64_t findings, new_findings;
} Run;

typedef LIST(Run) Runs;

// How many sampled cases ran one operation on one type, and in how many it fed a checked value.
typedef struct {
    const char *operation; // Operation.name
    const char *type;      // scalar_name, or "" if it has no scalar type
    uint64_t exercised, checked;
} Coverage;

typedef LIST(Coverage) Coverages;

// In the order that lists show them.
typedef enum {
    FINDING_NEW,
    FINDING_REGRESSED,
    FINDING_CONFIRMED,
    FINDING_IGNORED,
    FINDING_FIXED,
    FINDING_STATE_COUNT
} FindingState;

// One bug. The fields after `first_run` are those of its smallest case.
typedef struct {
    int64_t id;
    const char *signature;
    VerdictKind verdict;
    FindingState state;
    const char *note; // the latest, or null
    uint64_t seen;
    double first_seen, last_seen;
    int64_t first_run;
    const char *target, *version;
    const char *message, *pass, *instruction; // each may be null
    Stage stage;
    uint32_t instructions; // in function bodies
    bool reduced;
} Finding;

typedef LIST(Finding) Findings;

// A case that shows a finding, with what the target made of it.
typedef struct {
    Case test_case;  // parsed
    Verdict verdict; // with its mismatches and location, but no remarks
    TargetRecord target;
    bool reduced;
} FindingCase;

// Every time that one run saw a finding on one target.
typedef struct {
    int64_t run;
    const char *target, *version;
    uint64_t count;
    double first_seen, last_seen;
    const char *first_case; // "seed 17", or a file
} Sighting;

typedef LIST(Sighting) Sightings;

typedef struct {
    double at;
    FindingState state;
    const char *command; // "mark", or "replay on" and the target's version
    const char *note;    // or null
} StateChange;

typedef LIST(StateChange) StateChanges;

// The latest result of `shdiff sweep` for one built-in and type on one target.
typedef struct {
    const char *target, *version, *builtin, *type;
    const char *result; // JSON
    double at;          // set by the store
} SweepRecord;

typedef LIST(SweepRecord) SweepRecords;

const char *finding_state_name(FindingState state);
bool finding_state_parse(const char *name, FindingState *state, Error *error);
bool finding_verdict_parse(const char *name, VerdictKind *kind, Error *error);
// Whether one bug may show as either: wrong code is `mismatch` or `weakened`, by its inputs.
bool finding_verdicts_alike(VerdictKind first, VerdictKind second);
// Whether it waits for a person: new or regressed.
bool finding_state_is_open(FindingState state);

uint64_t totals_cases(const Totals *totals);
uint64_t totals_failures(const Totals *totals); // cases whose verdict is a finding
void totals_count(Totals *totals, const Verdict *verdict);
void totals_add(Totals *sum, const Totals *part);
Totals run_totals(const Run *run); // of all its targets
