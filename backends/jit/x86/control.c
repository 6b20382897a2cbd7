// Branches, calls, and the ways in and out of compiled code, under the System V convention.
#include "backends/jit/runtime/frame.h"
#include "backends/jit/x86/x86.h"

#include <string.h>

enum { MXCSR_NEAREST = 0x1F80, MXCSR_TOWARD_ZERO = 0x7F80 }; // with every exception masked

static void round_toward_zero(Emitter *emitter, bool toward_zero) {
    if (emitter->toward_zero == toward_zero)
        return;
    emitter->toward_zero = toward_zero;
    const uint32_t row = emitter_row(emitter, toward_zero ? MXCSR_TOWARD_ZERO : MXCSR_NEAREST);
    EMIT(emitter, VLDMXCSR, x86_memory(LITERALS, INDEX_NONE, row, 4));
}

void x86_set_rounding(Emitter *emitter, const Node *node) {
    if (ir_opcodes[node->opcode].traits & TRAIT_ROUNDS)
        round_toward_zero(emitter, node->flags & NODE_TOWARD_ZERO);
}

void x86_settle(Emitter *emitter) {
    round_toward_zero(emitter, false);
}

static Operand saved_fuel(void) {
    return x86_memory(FRAME, INDEX_NONE, offsetof(Frame, fuel), 8);
}

void x86_enter(Emitter *emitter) {
    EMIT(emitter, MOV, x86_general(FUEL, 8), saved_fuel());
}

// Returns where the result ends in the code, so that it can be changed.
static uint32_t leave(Emitter *emitter, int32_t result) {
    x86_settle(emitter);
    EMIT(emitter, MOV, saved_fuel(), x86_general(FUEL, 8));
    EMIT(emitter, MOV, x86_general(RAX, 4), x86_word((uint32_t)result));
    const uint32_t end = emitter->code.count;
    EMIT(emitter, VZEROUPPER, NO_OPERANDS);
    EMIT(emitter, RET, NO_OPERANDS);
    return end;
}

void x86_finish(Emitter *emitter) {
    leave(emitter, CODE_FINISHED);
}

void x86_barrier(Emitter *emitter) {
    const uint32_t end = leave(emitter, 0);
    memcpy(emitter->code.items + end - 4, &emitter->code.count, 4);
    x86_enter(emitter);
}

void x86_call(Emitter *emitter, const Node *node) {
    // With the return address, an odd number of pushes keeps the stack aligned.
    static const General kept[] = {FRAME, MEMORY, LITERALS, FUEL, RAX};
    x86_settle(emitter);
    for (size_t i = 0; i < COUNT_OF(kept); i++)
        EMIT(emitter, PUSH, x86_general(kept[i], 8));
    EMIT(emitter, MOV, x86_general(LITERALS, 4), x86_word(node->immediate));
    EMIT(emitter, MOV, x86_general(RCX, 4), x86_word(node->detail));
    EMIT(emitter, MOV, x86_general(FUEL, 4), x86_general(RAX, 4));
    EMIT(emitter, SHL, x86_general(FUEL, 8), x86_byte(node->args[CALL_FIRST_LANE]));
    EMIT(emitter, VZEROUPPER, NO_OPERANDS);
    EMIT(emitter, CALL, x86_memory(FRAME, INDEX_NONE, offsetof(Frame, help), 8));
    for (size_t i = COUNT_OF(kept); i-- > 0;)
        EMIT(emitter, POP, x86_general(kept[i], 8));
}

Branch x86_branch_as(Emitter *emitter, ZydisMnemonic mnemonic) {
    EMIT_AS(emitter, mnemonic, x86_word(0));
    return emitter->code.count;
}

Branch x86_branch(Emitter *emitter) {
    return x86_branch_as(emitter, ZYDIS_MNEMONIC_JMP);
}

Branch x86_repeat(Emitter *emitter) {
    EMIT(emitter, SUB, x86_general(FUEL, 8), x86_byte(1));
    const Branch again = x86_branch_as(emitter, ZYDIS_MNEMONIC_JNL);
    leave(emitter, CODE_OUT_OF_FUEL);
    return again;
}

void x86_patch(Emitter *emitter, Branch branch, uint32_t target) {
    const uint32_t distance = target - branch;
    memcpy(emitter->code.items + branch - 4, &distance, 4);
}
