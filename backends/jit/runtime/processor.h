// All that the JIT asks of the processor. It is a file of its own so that tests can link an
// emulator in its place.
#pragma once

#include "backends/jit/machine/machine.h"
#include "backends/jit/runtime/frame.h"

bool processor_runs(const InstructionSet *set);
// `code` is CompiledCode of a set that it runs.
int32_t processor_call(const InstructionSet *set, const uint8_t *code, Frame *frame,
                       uint8_t *memory, const void *literals);
