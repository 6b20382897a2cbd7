// The reference interpreter: for every scalar that a case writes, the results that are allowed.
#pragma once

#include "core/profile.h"
#include "core/results.h"

typedef struct {
    const Profile *profile;
    bool ignore_relaxed;  // treat RelaxedPrecision as full precision
    uint64_t lane_steps;  // after this many instructions a lane is endless; 0 is LIMIT_LANE_STEPS
    uint32_t trace_limit; // the most events to record; 0 for no trace
    bool trace_one_lane;  // record only `traced_lane`
    uint32_t traced_lane;
} ReferenceOptions;

// The case is parsed and bound. Undefined behaviour is no failure: it is listed in the prediction,
// and the other lanes run on. Failure is ERROR_UNSUPPORTED.
bool reference_run(Arena *arena, const Case *test_case, const ReferenceOptions *options,
                   Prediction *prediction, Error *error);
