// Logs failures that were found outside a campaign, as one run: by triage, or while reducing.
#pragma once

#include "core/finding.h"
#include "harness/check/target.h"

typedef struct Recorder Recorder;

// The targets outlive the recorder. Each finding is named on standard error once it is stored.
Recorder *recorder_open(Arena *arena, const char *database, const char *command,
                        Target *const *targets, uint32_t target_count, Error *error);
// Counts the verdict. If it is a finding, its case is recognised or reduced, and logged.
// `test_case` is the one that gave the verdict, and may have no shaders if none was made.
bool recorder_add(Recorder *recorder, Arena *arena, uint32_t target, const Case *test_case,
                  const Verdict *verdict, Error *error);
bool recorder_close(Recorder *recorder, Error *error);

// Logs a run that was counted elsewhere and has just ended: its command, seconds, cases and
// targets.
bool record_finished_run(const char *database, Run *run, Error *error);
