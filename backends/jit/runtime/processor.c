#include "backends/jit/runtime/processor.h"

bool processor_runs(const InstructionSet *set) {
    return set->is_supported();
}

int32_t processor_call(const InstructionSet *, const uint8_t *code, Frame *frame, uint8_t *memory,
                       const void *literals) {
    return ((CompiledCode *)code)(frame, memory, literals);
}
