// Two modules are compared as a translator's input and output, by a translator that always gives
// the second one.
#pragma once

#include "core/probe.h"
#include "core/results.h"
#include "harness/check/target.h"

// A target that puts `second` before the links of `base`, which it shares. It is never closed.
Target *pair_target(Arena *arena, const Target *base, const Case *second);
// Probes both modules at the variables that they name alike and never read, until pair_unprobe.
// False if there are none.
bool pair_probe(Arena *arena, Target *pair, const Case *first, Probes *probes, Case *probed);
void pair_unprobe(Target *pair);

// Whether two runs of one case differ in a nominal value, an allowed set or the interface.
bool runs_differ(const Prepared *first, const Prepared *second);
