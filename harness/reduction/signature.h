// Groups findings by cause, and recognises a known bug without reducing it again.
#pragma once

#include "core/verdict.h"
#include "harness/check/prepare.h"

enum { SIGNATURE_VERSION = 1 }; // a signature starts with "v1 "

// What a verdict shows before reduction: the target, the kind, the link at fault, and the message
// less its numbers and names. Failures with different keys are different bugs, but one key can
// cover many: all the mismatches of a target have the same.
const char *signature_key(Arena *arena, const Verdict *verdict);

// One line that names the cause, for a reduced case. Of the verdict it reads kind, target, the
// link, message, location.op and location.pass, so it can be computed again from what is stored.
const char *signature_of(Arena *arena, const Case *reduced, const Verdict *verdict);

// Which of the known signatures accounts for a fresh failure, or NONE if it needs reducing. Those
// of other targets or versions are passed over. It runs the target a few times at most. If the case
// still fails with the known bugs taken out of it, `prepared` and `verdict` become that case.
uint32_t signature_recognise(Arena *arena, const Strings *known, Target *target, Prepared *prepared,
                             Verdict *verdict);

// Some known bugs cannot be taken out of a case: those of control flow, and any in GLSL. This gives
// the first of them that the case has everything for, or NONE, and runs nothing. It is for a
// campaign that has no time to reduce every failure that is not recognised.
uint32_t signature_guess(Arena *arena, const Strings *known, const Target *target,
                         const Case *test_case, const Verdict *verdict);

// Recognition can take a new bug for a known one that needs the same operations. So a case that
// makes a finding's count of sightings `seen` is reduced all the same when this says so.
bool signature_is_due(uint64_t seen);

// Adds to `avoided` an operation that the bug needs, unless programs can hardly do without it.
// Steer only some of the cases by it, or other bugs in that operation are never found.
void signature_avoid(const char *signature, OpSet *avoided);
