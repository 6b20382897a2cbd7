// An interpreter for the AVX-512 code that the JIT emits, so that a processor without AVX-512 tests
// that back end too. Zydis decodes the code, which checks how it was encoded.
#pragma once

#include "backends/jit/runtime/frame.h"

#include <Zydis/Zydis.h>

typedef union {
    uint8_t bytes[64];
    uint16_t shorts[32];
    uint32_t words[16];
    int32_t integers[16];
    uint64_t longs[8];
    _Float16 halves[32];
    float singles[16];
    double doubles[8];
} Row;

// The operands of an instruction in Intel's order, less its write mask. Each has zeros beyond its
// size.
typedef struct {
    Row target; // as it was before
    Row first, second;
    uint32_t immediate;
    uint32_t mask;
} Inputs;

// What an instruction that only computes gives its first operand; false if it is not one of those.
bool emulator_compute(ZydisMnemonic mnemonic, const Inputs *inputs, Row *result);
// Runs CompiledCode. An instruction that it does not know ends the process.
int32_t emulator_call(const uint8_t *code, Frame *frame, uint8_t *memory, const void *literals);
