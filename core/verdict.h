// What checking one case on one target found. It stands alone: reports need no module to show it.
#pragma once

#include "core/case.h"
#include "core/codec.h"

typedef enum {
    VERDICT_AGREE,
    VERDICT_MISMATCH,
    VERDICT_WEAKENED,
    VERDICT_INVALID,
    VERDICT_REJECTED,
    VERDICT_CRASH,
    VERDICT_TIMEOUT,
    VERDICT_UNSUPPORTED,
    VERDICT_INCONCLUSIVE,
    VERDICT_UNDEFINED,
    VERDICT_COUNT
} VerdictKind;

// Scalars that the shader or a probe wrote. The floats are counted in the totals too.
typedef struct {
    uint64_t checked, unchecked;
    uint64_t checked_floats, unchecked_floats;
    uint64_t unconfirmed; // outside their sets, but perhaps by a legal rearrangement
} Tally;

typedef struct {
    uint32_t resource, offset;
    uint32_t lane;     // NONE if no lane should have written here
    uint32_t x, y;     // the pixel of a fragment lane
    uint32_t store;    // the instruction that wrote it, or NONE
    const char *place; // "color.r"
    Allowed allowed;
    uint64_t actual;
    const char *operands; // in a Location: what the instruction was given; otherwise null
} Mismatch;

typedef LIST(Mismatch) Mismatches;

// Values that one rule at one instruction accounts for.
typedef struct {
    const char *rule;
    const char *instruction; // as text, or null
    const char *source;      // "blur.frag:22", or null
    const char *example;     // "color.r, lane 5: 0.5 on jit, 0.50001 on llvmpipe"; or null
    uint64_t count;
} Remark;

typedef LIST(Remark) Remarks;

// Where a finding starts. Each part is null or empty if it is not known.
typedef struct {
    const char *instruction; // the first wrong value, or the undefined behaviour, as text
    const char *source;
    Op op;
    Id id;
    Mismatches lanes;
    const char *pass; // the first one at fault
    bool vanishes_when_probed;
} Location;

enum { VERDICT_MAX_MISMATCHES = 256 };

typedef struct {
    VerdictKind kind;
    const char *file, *entry;
    Stage stage;
    const char *target, *version; // "spirv-opt -O {in} -o {out} | ref", and their versions
    const char *culprit;          // the link at fault, for a finding
    uint32_t culprit_index;       // among the translators; their count means the backend
    const char *passes;           // what {passes} was, or null
    const char *message;          // one line, for every kind but agree; may be null for a mismatch
    const char *log;              // what the compiler printed, capped; or null
    bool compile_only;
    bool obstructed; // unsupported through no fault of the case: a tool is gone, a disk is full
    Tally tally;
    uint32_t lanes, wrong_lanes;
    uint32_t blocks, blocks_run;
    uint64_t mismatch_count;
    Mismatches mismatches; // the first VERDICT_MAX_MISMATCHES
    // Filled in for people, by triage and once a finding is reduced.
    Location location;
    Remarks unchecked;   // why values were not checked, commonest first
    Remarks differences; // where backends differ and both are allowed
    Remarks unconfirmed;
    LIST(const char *) blocks_not_run;
} Verdict;

const char *verdict_name(VerdictKind kind);
VerdictKind verdict_of_error(ErrorKind kind); // when a link of a target gave it
bool verdict_from_name(const char *name, VerdictKind *kind);
bool verdict_is_finding(VerdictKind kind);
int verdict_exit_code(VerdictKind kind);
void tally_add(Tally *sum, const Tally *part);
// For passing between processes of one build; the database keeps columns instead.
void codec_verdict(Codec *codec, Verdict *verdict);
