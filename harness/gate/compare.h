// What a gate's worker does: runs cases on the candidates, and decides which failures are new.
#pragma once

#include "harness/gate/gate.h"

typedef LIST(Comparison) Comparisons;

// `targets` holds the candidates, then the bases. Fails only by a fault of shdiff's.
bool compare_case(Arena *arena, const Gate *gate, Target *const *targets, Origin origin,
                  uint32_t index, Comparisons *comparisons, Error *error);
void codec_comparison(Codec *codec, Comparison *comparison);

// The candidates, then the bases.
TargetSpecs gate_targets(Arena *arena, const Gate *gate);
// Stands for both when a seed's case is made, so that each can take it. `base` may be null.
Target common_target(const Target *candidate, const Target *base);
// Of two verdicts for one case: whether the base fails too, and no less than the candidate.
bool fails_no_worse(Arena *arena, const Verdict *candidate, const Verdict *base);
