// Finds where a finding starts: the first wrong value, by probes, and the first pass at fault.
#pragma once

#include "core/verdict.h"
#include "harness/check/prepare.h"

// Fills in verdict->location, as far as it can, with a few more runs of the target. `verdict` is
// what `check` gave for `prepared`; one that is no finding is left alone.
void locate(Arena *arena, const Prepared *prepared, Target *target, Verdict *verdict);

// The two halves. The first is for a mismatch; the second gives null if no pass is to blame.
Location locate_value(Arena *arena, const Prepared *prepared, Target *target,
                      const Verdict *verdict);
const char *locate_pass(Arena *arena, const Prepared *prepared, Target *target,
                        const Verdict *verdict);

// Whether some shorter start of a case's passes is a finding already; and if so, the shortest.
bool locate_earlier_failure(Arena *arena, const Prepared *prepared, Target *target,
                            Prepared *shorter, Verdict *verdict);
