// Stored findings on today's targets: which target is a finding's own, and what it makes of the
// case.
#pragma once

#include "core/finding.h"
#include "harness/check/target.h"

// Prepares a case whose inputs are settled, and checks it.
Verdict check_frozen(Arena *arena, const Case *test_case, Target *target);
// The same for the case of a finding of that kind. The smallest case of a crash may write nothing,
// and then agrees if the target gets through it.
Verdict check_stored(Arena *arena, const Case *test_case, VerdictKind found, Target *target);

// The same label; or with none, the same backend and commands, wherever their programs now lie.
bool target_is_recorded_one(Arena *arena, const Target *target, const TargetRecord *record);
// What about the target could make a bug of that kind go unseen, such as "another --env"; or null.
const char *target_difference(Arena *arena, const Target *target, const TargetRecord *record,
                              VerdictKind found);
// False if opening the target would run or load something that the database names.
bool target_spec_of_record(const TargetRecord *record, TargetSpec *spec);
