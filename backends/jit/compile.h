// The compiler, from one step of a case to machine code.
#pragma once

#include "backends/jit/jit.h"
#include "backends/jit/machine/machine.h"
#include "backends/jit/runtime/space.h"

typedef struct {
    const InstructionSet *set;
    void *encoder;
    JitChecks checks;
} Compiler;

extern const char *const jit_pass_names[PASS_COUNT];

// Only the result is in `arena`. The space has entered the step. Of the options, this heeds the
// dump and the skipped pass.
bool jit_compile(Arena *scratch, Arena *arena, const Compiler *compiler, const Case *test_case,
                 const Step *step, const Space *space, const RunOptions *options, MachineCode *code,
                 Error *error);
