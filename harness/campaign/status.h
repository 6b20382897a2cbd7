// What a running campaign shows on standard error: one line that is redrawn on a terminal, and
// otherwise plain lines that come less often as the run grows long.
#pragma once

#include "core/finding.h"

#include <stdio.h>

typedef struct {
    const Run *run;
    FILE *announcements;
    bool on_terminal, line_drawn;
    uint64_t findings, open_findings; // that this run has seen
    // In the run's seconds.
    double last_finding, last_shown;
} Status;

Status status_create(const Run *run, FILE *announcements);
// Shows the line if it is time to.
void status_update(Status *status, Arena *arena, uint32_t reducing, bool stopping);
void status_clear(Status *status);
// An Announce (harness/campaign/ledger.h) whose context is a Status.
void status_announce(void *context, const Finding *finding, bool is_discovery);
