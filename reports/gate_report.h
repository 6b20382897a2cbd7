// The outcome of `shdiff gate`, as JUnit XML for a CI system and as Markdown for a job's summary.
#pragma once

#include "core/verdict.h"

#include <stdio.h>

// In the order that the summary shows them.
typedef enum {
    GATE_FAILED,  // a finding that is new
    GATE_FIXED,   // failed before, and passes now
    GATE_KNOWN,   // fails, as it did before
    GATE_SKIPPED, // could not run, or checked nothing
    GATE_PASSED,
    GATE_OUTCOME_COUNT
} GateOutcome;

typedef struct {
    GateOutcome outcome;
    const char *name; // "blur.spv main", "seed 17", "seeds 0-1999"
    const char *target;
    uint64_t cases; // how many this item stands for; 0 means 1
    double seconds;
    // Each of these may be null.
    const char *message; // one line; the verdict's summary is used without it
    const Verdict *verdict;
    const char *signature;
    const char *reproducer; // a folder
} GateItem;

typedef struct {
    LIST(GateItem) items;
    const char *candidate, *base; // with their versions; `base` may be null, or name a file
    // Why the gate as a whole is no pass though nothing failed, such as "nothing was checked"; or
    // null.
    const char *problem;
    Tally tally;
    double seconds;
} GateReport;

const char *gate_outcome_name(GateOutcome outcome);
void gate_report_junit(Arena *arena, FILE *out, const GateReport *report);
void gate_report_markdown(Arena *arena, FILE *out, const GateReport *report);
