// The gate: a fixed list of cases, run on a candidate compiler and held against the compiler before
// it or a file of known failures. Its outcome does not depend on the number of workers.
#pragma once

#include "harness/campaign/seeds.h"
#include "harness/gate/known.h"
#include "harness/triage/triage.h"
#include "reports/gate_report.h"

typedef struct {
    const char *path;
    const char *inputs; // an exported folder's, or null
    bool named;         // by the user, and not just met in a folder
} GateFile;

typedef struct {
    int64_t id;
    VerdictKind verdict;
    Case test_case;
} GateFinding;

typedef struct {
    // The cases, in this order.
    LIST(GateFile) files;
    LIST(GateFinding) findings;
    uint64_t first_seed;
    uint32_t seeds;
    Recipe recipe;
    TriageOptions triage;

    TargetSpecs candidates, bases; // one base for each candidate, or none
    Known known;
    uint32_t jobs;
    bool runs_to_the_end; // even through new hangs
} Gate;

// A shader, or the shaders below a folder.
bool gate_add_path(Arena *arena, Gate *gate, const char *path, Error *error);
// The findings of those names; with none, every finding that is not ignored.
bool gate_add_findings(Arena *arena, Gate *gate, const char *database, const Strings *names,
                       Error *error);

typedef enum { FROM_FILE, FROM_FINDING, FROM_SEED } Origin;

// One case on one candidate.
typedef struct {
    Origin origin;
    uint32_t index;   // among the gate's files, findings or seeds
    uint32_t target;  // among the candidates
    const char *name; // "blur.spv main", "finding 3", "seed 17"
    const char *key;  // in the file of known failures
    GateOutcome outcome;
    const char *message; // why it has that outcome, if the verdict does not say; or null
    bool known_by_signature;
    bool was_checked_before; // it is skipped, though the base passes it
    Verdict verdict;
    Bytes failure; // packed (harness/campaign/failure.h), if it is new and has a case
    double seconds;
    // Set by gate_write_reproducers, or null.
    const char *signature, *reproducer;
} Comparison;

typedef struct {
    LIST(Comparison) comparisons; // in the order of the cases, then of the candidates
    const char *fault;            // shdiff's own, which kept a case from being checked; or null
    uint32_t not_run;             // the last cases, left out because the candidate kept hanging
} GateResult;

bool gate_run(Arena *arena, const Gate *gate, GateResult *result, Error *error);

// Reduces new failures, and exports one of each cause below `folder`, up to `most`.
bool gate_write_reproducers(Arena *arena, const Gate *gate, GateResult *result, const char *folder,
                            uint32_t most, double seconds_each, Error *error);
