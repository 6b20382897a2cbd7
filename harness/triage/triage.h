// Checks a user's file: every entry point, over several draws, as written and with probes.
#pragma once

#include "core/verdict.h"
#include "corpus/load.h"
#include "harness/check/prepare.h"

enum { MAX_DRAWS = 16 };

// The keys of an inputs file that no file so far has matched.
typedef struct {
    Arena *arena;
    bool any_file;
    Strings unmatched;
} KeyUse;

void key_use_add(KeyUse *use, const Strings *unmatched); // by one more file
void warn_of_unmatched(Arena *arena, const char *where, const Strings *keys);

typedef struct {
    LoadOptions load;
    const char *inputs; // --inputs, or null for the file's own NAME.json
    Strings specialisations;
    DrawOptions draw;
    bool quiet;      // no warnings about inputs that match nothing
    KeyUse *key_use; // gets the inputs that match nothing, in place of a warning; or null
    bool explain;    // fill in locations and remarks, which costs more runs
    bool brief;      // but remarks only for findings and unconfirmed values
} TriageOptions;

// One entry point on one target.
typedef struct {
    Verdict verdict;  // summed over the draws, and of the worst kind among them
    Prepared witness; // the draw that gave it, probed if it needed that; zero if nothing ran
    uint32_t target;
    bool changed; // a translator changed nominal values, precision or the interface
} TriageResult;

typedef LIST(TriageResult) TriageResults;

// Appends to `results`. Fails as load_file does, or if the inputs are unreadable.
bool triage_file(Arena *arena, const char *path, const TriageOptions *options,
                 Target *const *targets, uint32_t target_count, TriageResults *results,
                 Error *error);

// Judges the second file as a compilation of the first, entry point by entry point. A second file
// that is invalid is a finding.
bool triage_pair(Arena *arena, const char *first, const char *second, const TriageOptions *options,
                 Target *const *targets, uint32_t target_count, TriageResults *results,
                 Error *error);

// load_file, and then --validator if that was given.
bool triage_load(Arena *arena, const char *path, const TriageOptions *options, LoadedList *loaded,
                 Error *error);
// The options' draw, with the inputs given for this file. Warns of keys that match nothing.
bool triage_inputs(Arena *arena, const char *path, const LoadedList *loaded,
                   const TriageOptions *options, DrawOptions *draw, Error *error);

// Of two verdicts for one file, the one that decides its exit code.
VerdictKind verdict_worse(VerdictKind first, VerdictKind second);
