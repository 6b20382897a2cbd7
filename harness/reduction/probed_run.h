// One run of a failing case with probes on some of its instructions, and what those showed.
#pragma once

#include "core/probe.h"
#include "harness/check/check.h"

typedef struct {
    Arena *arena;
    const Target *target;
    Probes probes;
    const Probe **by_instruction; // of the original module; null where there is none
    Case probed;
    Evidence evidence;
    bool fails; // with a mismatch; if not, nothing more can be read
} ProbedRun;

// Each of the instructions has a result, and probe_is_possible for it.
ProbedRun *probed_run(Arena *arena, const Case *test_case, Target *target,
                      const uint32_t *instructions, uint32_t count, uint32_t occurrences);

// A scalar that lies outside its set.
typedef struct {
    const Cell *cell; // null if the whole value is right
    uint32_t leaf;
    uint64_t actual;
} WrongLeaf;

// `slot` is the occurrence, or the last slot for the last one.
WrongLeaf probed_run_wrong_leaf(const ProbedRun *run, uint32_t instruction, uint32_t lane,
                                uint32_t slot);
// Whether the target never got there.
bool probed_run_is_unwritten(const ProbedRun *run, uint32_t instruction, uint32_t lane,
                             uint32_t slot);
