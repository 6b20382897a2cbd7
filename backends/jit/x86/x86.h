// What AVX2 and AVX-512 have in common. Each of avx2.c and avx512.c adds how it does masks.
#pragma once

#include "backends/jit/x86/encode.h"

static inline uint32_t x86_row_bytes(const Emitter *emitter) {
    return 4 * emitter->set->lanes;
}

// A location as an operand of `size` bytes, or as a whole row.
static inline Operand x86_part(Emitter *emitter, Location location, uint32_t size) {
    if (location.kind == IN_REGISTER)
        return x86_vector(location.index, MAX(size, 16U));
    if (location.kind == IN_FRAME)
        return x86_memory(FRAME, INDEX_NONE, location.index, size);
    return x86_memory(LITERALS, INDEX_NONE, emitter_literal(emitter, location.index), size);
}

static inline Operand x86_row(Emitter *emitter, Location location) {
    return x86_part(emitter, location, x86_row_bytes(emitter));
}

// The two vector registers that are not allocated.
static inline Location x86_scratch(const Emitter *emitter, uint32_t which) {
    return (Location){IN_REGISTER, emitter->set->spare_vector - 1 + which};
}

// The memory that a node reaches with a vector of offsets.
Operand x86_scattered(const Node *node, Location offsets);
// The immediate of vcmpps and vcmppd.
Operand x86_float_predicate(uint32_t relation);

uint32_t x86_memory_arguments(const Node *node);
uint32_t x86_spilled_arguments(const Node *node);
void x86_move_row(Emitter *emitter, Location to, Location from);
// The nodes that both sets do alike. A ballot, call or scatter finds its mask's bits in eax.
void x86_operate(Emitter *emitter, const Node *node, Location result, const Location *args);
void x86_access(Emitter *emitter, const Node *node, Location result, const Location *args);
void x86_set_rounding(Emitter *emitter, const Node *node);

void x86_enter(Emitter *emitter);
void x86_finish(Emitter *emitter);
void x86_settle(Emitter *emitter);
void x86_call(Emitter *emitter, const Node *node);
void x86_barrier(Emitter *emitter);
Branch x86_branch_as(Emitter *emitter, ZydisMnemonic mnemonic);
Branch x86_branch(Emitter *emitter);
Branch x86_repeat(Emitter *emitter);
void x86_patch(Emitter *emitter, Branch branch, uint32_t target);
