// Runs compiled code over every lane of a step, a vector at a time.
#pragma once

#include "backends/jit/machine/machine.h"
#include "backends/jit/runtime/space.h"

typedef struct {
    const InstructionSet *set;
    const uint8_t *code; // executable
    MachineCode compiled;
    uint64_t lane_steps; // the most instructions that a lane is expected to run
    double deadline;     // by clock_seconds, or 0 for none
} Program;

// Fails with ERROR_TIMEOUT if a vector runs out of fuel, or the deadline passes.
bool schedule_step(Arena *arena, const Program *program, const Case *test_case, const Step *step,
                   const Space *space, Error *error);
