// One run of a failing case with probes on some of its instructions, and what those showed.
#pragma once

#include "core/probe.h"
#include "harness/check/check.h"

// How probes tell the occurrences of a value apart.
typedef enum {
    COUNT_IN_VARIABLE,
    COUNT_ATOMICALLY,
    COUNT_NOTHING, // each overwrites the one before
} Counting;

typedef struct {
    const Case *test_case;
    Target *target;
    const uint32_t *instructions; // each has a result, and probe_is_possible for it
    uint32_t count;
    Counting counting;
    uint32_t occurrences;
} ProbeRequest;

typedef struct {
    Arena *arena;
    const Target *target;
    Probes probes;
    const Probe **by_instruction; // of the original module; null where there is none
    Case probed;
    Evidence evidence;
    VerdictKind verdict; // unless it is a mismatch, nothing more can be read
} ProbedRun;

ProbedRun *probed_run(Arena *arena, const ProbeRequest *request);

// A scalar that lies outside its set.
typedef struct {
    bool is_wrong; // false if the whole value is right
    Cell cell;
    uint32_t leaf;
    uint64_t actual;
} WrongLeaf;

// `row` is the occurrence, or the last row for the last one. A leaf of 64 bits is stored in halves,
// so it is judged as a whole only if the value's `traced` sets are given.
WrongLeaf probed_run_wrong_leaf(const ProbedRun *run, uint32_t instruction, uint32_t lane,
                                uint32_t row, const Allowed *traced);
// Whether the target never got there.
bool probed_run_is_unwritten(const ProbedRun *run, uint32_t instruction, uint32_t lane,
                             uint32_t row);

// Probes are code too, and the bug may strike them. These two put probes on a constant, in a shader
// that does nothing else, and say whether the target gets that right.
bool probes_can_count(const Case *test_case, Target *target, Counting counting);
// With null leaves, each is 1.
bool probes_can_show(const Case *test_case, Target *target, const Type *type,
                     const Allowed *leaves);
