// Turns the first event that a probed run got wrong into a Location: the instruction to blame, and
// what it was given and gave in some of the lanes.
#pragma once

#include "harness/reduction/probed_run.h"

// What the reference did in one lane, with events for parameters too; or in all lanes.
typedef struct {
    const Case *test_case;
    const Module *module;
    uint32_t lane; // or NONE
    Trace trace;
    uint32_t *runs; // by instruction: the most that a lane ran it
} History;

// null for a parameter.
static inline const Allowed *event_leaves(const Trace *trace, const TraceEvent *event) {
    return event->value_count ? &trace->values.items[event->first_value] : nullptr;
}

History history_of(Arena *arena, const Case *test_case, const Target *target, uint32_t lane);
// The row of a run that holds an event; NONE if it has no probe, or a later one overwrote it.
uint32_t history_row(const History *history, const ProbedRun *run, const TraceEvent *event);
// For the history of one lane. Empty if the target never got there, which is a branch's fault.
Location blame_event(Arena *arena, const History *history, const ProbedRun *run, uint32_t event);
