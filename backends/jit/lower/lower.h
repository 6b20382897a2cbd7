// Lowers an entry point to structured IR for one step: calls are inlined, composites are split into
// scalars, and variables are promoted. The step's extent, the sizes of its buffers and the shapes
// of its images are constants in the code; what they hold is not.
#pragma once

#include "backends/jit/ir/ir.h"
#include "backends/jit/runtime/space.h"

// Whether a loop is short enough to unroll is found by trying. One that is not keeps the rounds
// that were tried, which is right but wasteful, so the step is best lowered again.
typedef struct {
    bool *stays_a_loop; // for each block; null to unroll nothing
    bool overreached;   // it has just gained a mark
} Unrolling;

// Returns how many bytes of the frame the code uses. Failure leaves through ir->bailout.
uint32_t lower_step(Ir *ir, const Case *test_case, const Step *step, const Space *space,
                    Unrolling *unrolling);
