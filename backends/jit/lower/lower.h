// Lowers an entry point to structured IR for one step: calls are inlined, composites are split into
// scalars, and variables are promoted. The step's extent, the sizes of its buffers and the shapes
// of its images are constants in the code; what they hold never is.
#pragma once

#include "backends/jit/ir/ir.h"
#include "backends/jit/runtime/space.h"

// Returns how many bytes of the frame the code uses. Failure leaves through ir->bailout.
uint32_t lower_step(Ir *ir, const Case *test_case, const Step *step, const Space *space);
