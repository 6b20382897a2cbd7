// Times one shader on several targets, for `shdiff bench` and the project's own benchmarks. Every
// target's results are checked first. Targets take turns, and each figure is the least CPU time of
// its rounds, so that other work on the machine counts against none of them.
#pragma once

#include "harness/triage/triage.h"

typedef struct {
    Verdict verdict;             // the figures are 0 unless the target ran
    double first_result_seconds; // from SPIR-V words to the results of the smallest dispatch
    double invocation_seconds;   // what one more invocation adds to a large dispatch
    uint32_t lanes;              // of that dispatch
} Timing;

// Keeps this process, and the drivers that it opens afterwards, to one thread on one core.
void timing_use_one_core(void);

typedef struct {
    DrawOptions draw; // an extent given here is that of the large dispatch
    uint32_t rounds;
    bool first_result_only;
} TimingOptions;

// `loaded` is from load_file, or has its steps already and then runs as it is. Fills one Timing for
// each target. Fails if the reference cannot run the shader.
bool timing_measure(Arena *arena, const Case *loaded, const TimingOptions *options,
                    Target *const *targets, uint32_t target_count, Timing *timings, Error *error);
