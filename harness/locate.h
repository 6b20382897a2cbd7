// Finds where a finding starts: the first wrong value, by probes, and the first pass at fault.
#pragma once

#include "core/verdict.h"
#include "harness/prepare.h"

// Fills in verdict->location, as far as it can, with a few more runs of the target. `verdict` is
// what `check` gave for `prepared`; one that is no finding is left alone.
void locate(Arena *arena, const Prepared *prepared, Target *target, Verdict *verdict);
