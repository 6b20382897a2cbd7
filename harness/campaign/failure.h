// A failing case, from the moment that it is found until it has a signature.
#pragma once

#include "core/finding.h"
#include "harness/reduction/reduction.h"

enum { DEFAULT_REDUCE_SECONDS = 60 };

// A case and its verdict as bytes, to pass between processes or to keep in a queue.
Bytes failure_pack(Arena *arena, const Case *test_case, const Verdict *verdict);
// Leaves the target and `reduced` zero.
bool failure_unpack(Arena *arena, Bytes packed, FindingCase *out, Error *error);

// Its text is copied, so it outlives the target.
TargetRecord target_record(Arena *arena, const Target *target);
// Opens the targets only to describe them, which also shows that they can be opened.
TargetRecord *target_records(Arena *arena, const TargetSpecs *specs, Error *error);

// Failures that are not reduced are grouped by what their verdicts show.
const char *signature_unreduced(Arena *arena, const Verdict *verdict);

typedef struct {
    const char *signature;
    Bytes smallest;     // packed; empty if the failure was recognised as a known finding
    Bytes original;     // packed; empty if it is the smallest
    bool reduced;       // to the end
    LIST(Bytes) others; // packed: failures of other kinds, met while reducing
} Diagnosis;

void codec_diagnosis(Codec *codec, Diagnosis *diagnosis);
// The failure as it is.
Diagnosis diagnosis_unreduced(Arena *arena, Bytes packed, const Verdict *verdict);

typedef struct {
    Strings signatures;
    bool may_guess; // a failure that only looks like one of them counts as that
} KnownBugs;

// Recognises the failure as one of `known`, or else reduces it if `options` is not null.
bool diagnose(Arena *arena, Bytes packed, Target *target, const KnownBugs *known,
              const ReductionOptions *options, Diagnosis *diagnosis, Error *error);
