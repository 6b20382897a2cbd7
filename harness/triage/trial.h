// One entry point on one target: every draw of its inputs, as written and with probes.
#pragma once

#include "harness/triage/triage.h"

TriageResult trial(Arena *arena, const PreparedList *draws, Target *target,
                   const TriageOptions *options, const DrawOptions *draw);
