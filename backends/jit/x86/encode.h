// Encodes x86-64 instructions with Zydis.
//
// Asking Zydis takes far longer than the rest of compiling a node, so it is asked once for each
// form: a mnemonic and the shapes of its operands. Later instructions of that form copy the answer,
// and fill in their own vector registers, displacement and immediate where Zydis says those lie.
#pragma once

#include "backends/jit/machine/machine.h"

#include <Zydis/Zydis.h>

// The general registers that the code uses, as x86 numbers them. None is allocated.
typedef enum {
    RAX = 0,
    RCX = 1,
    LITERALS = 2, // rdx, rsi and rdi are the arguments of CompiledCode
    MEMORY = 6,
    FRAME = 7,
    FUEL = 8,
    R9 = 9,
    R10 = 10,
    R11 = 11,
} General;

typedef enum {
    OPERAND_NONE,
    OPERAND_GENERAL,
    OPERAND_VECTOR,
    OPERAND_MASK,
    OPERAND_MEMORY,
    OPERAND_IMMEDIATE,
} OperandKind;

typedef enum {
    INDEX_NONE,
    INDEX_RAX,
    INDEX_RCX_WORDS,
    INDEX_FRAME,
    INDEX_MEMORY,
    INDEX_VECTOR
} Index;

typedef struct {
    uint16_t shape; // see SHAPE
    uint8_t number; // of a vector or mask register; of a vector index
    int32_t value;  // the displacement or immediate
} Operand;

// `size` is in bytes, and `general` is a general register or the base of an address.
enum { SHAPE_BITS = 13 };
#define SHAPE(kind, size, general, index)                                                          \
    (uint16_t)((kind) | __builtin_ctz(size) << 3 | (general) << 6 | (index) << 10)

static inline Operand x86_general(General general, uint32_t size) {
    return (Operand){SHAPE(OPERAND_GENERAL, size, general, 0), 0, 0};
}

static inline Operand x86_vector(uint32_t number, uint32_t size) {
    return (Operand){SHAPE(OPERAND_VECTOR, size, 0, 0), (uint8_t)number, 0};
}

static inline Operand x86_mask(uint32_t number) {
    return (Operand){SHAPE(OPERAND_MASK, 1, 0, 0), (uint8_t)number, 0};
}

static inline Operand x86_memory(General base, Index index, uint32_t offset, uint32_t size) {
    return (Operand){SHAPE(OPERAND_MEMORY, size, base, index), 0, (int32_t)offset};
}

// `size` bytes of memory, `distance` beyond where an operand starts.
static inline Operand x86_displaced(Operand memory, uint32_t distance, uint32_t size) {
    return x86_memory((General)(memory.shape >> 6 & 15), (Index)(memory.shape >> 10),
                      (uint32_t)memory.value + distance, size);
}

static inline Operand x86_byte(uint32_t value) {
    return (Operand){SHAPE(OPERAND_IMMEDIATE, 1, 0, 0), 0, (int32_t)value};
}

static inline Operand x86_word(uint32_t value) {
    return (Operand){SHAPE(OPERAND_IMMEDIATE, 4, 0, 0), 0, (int32_t)value};
}

typedef struct {
    ZydisMnemonic mnemonic;
    Operand operands[4];
    uint8_t write_mask; // k1 to k7, or 0 for none
} X86Instruction;

void *x86_create_encoder(Arena *arena);
void x86_encode(Emitter *emitter, const X86Instruction *instruction);
void x86_disassemble(Bytes code, FILE *file);

#define M(NAME) ZYDIS_MNEMONIC_##NAME
#define EMIT_AS(emitter, mnemonic, ...)                                                            \
    x86_encode(emitter, &(X86Instruction){mnemonic, {__VA_ARGS__}, 0})
#define EMIT(emitter, NAME, ...) EMIT_AS(emitter, ZYDIS_MNEMONIC_##NAME, __VA_ARGS__)
#define NO_OPERANDS ((Operand){})
