// Linked in place of backends/jit/runtime/processor.c: AVX-512 is emulated where it is missing.
#include "backends/jit/runtime/processor.h"

#include "tests/jit/emulator.h"

bool processor_runs(const InstructionSet *set) {
    return set == &instruction_set_avx512 || set->is_supported();
}

int32_t processor_call(const InstructionSet *set, const uint8_t *code, Frame *frame,
                       uint8_t *memory, const void *literals) {
    return set->is_supported() ? ((CompiledCode *)code)(frame, memory, literals)
                               : emulator_call(code, frame, memory, literals);
}
