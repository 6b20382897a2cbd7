// AVX2: 8 lanes. A mask is a vector whose lanes are all ones or all zeros.
#include "backends/jit/x86/x86.h"

static bool is_supported(void) {
#ifdef __x86_64__
    // Every processor with these has F16C too, which not every compiler can ask about.
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
           __builtin_cpu_supports("bmi");
#else
    return false;
#endif
}

// There are only signed "greater" and "equal", so the rest go through a minimum or maximum.
static void compare_integers(Emitter *emitter, const Node *node, Operand result,
                             const Location *args) {
    const Operand first = x86_row(emitter, args[0]);
    Operand second = x86_row(emitter, args[1]);
    const bool is_signed = node->opcode == IR_SCOMPARE;
    const Operand scratch = x86_row(emitter, x86_scratch(emitter, 0));
    if (is_signed && node->detail == LESS) {
        const bool is_in_memory = args[1].kind != IN_REGISTER;
        if (is_in_memory)
            EMIT(emitter, VMOVUPS, scratch, second);
        EMIT(emitter, VPCMPGTD, result, is_in_memory ? scratch : second, first);
        return;
    }
    const bool inverted =
        node->detail == UNEQUAL || node->detail == LESS || (node->detail == GREATER && !is_signed);
    const uint32_t relation = inverted ? node->detail ^ (LESS | EQUAL | GREATER) : node->detail;
    if (relation == AT_MOST || relation == AT_LEAST) {
        static const ZydisMnemonic extremes[2][2] = {
            {ZYDIS_MNEMONIC_VPMAXUD, ZYDIS_MNEMONIC_VPMINUD},
            {ZYDIS_MNEMONIC_VPMAXSD, ZYDIS_MNEMONIC_VPMINSD}};
        EMIT_AS(emitter, extremes[is_signed][relation == AT_MOST], scratch, first, second);
        second = scratch;
    }
    EMIT_AS(emitter, relation == GREATER ? ZYDIS_MNEMONIC_VPCMPGTD : ZYDIS_MNEMONIC_VPCMPEQD,
            result, first, second);
    if (inverted)
        EMIT(emitter, VPXOR, result, result, x86_row(emitter, (Location){IN_LITERAL, IR_TRUE}));
}

static void gather(Emitter *emitter, const Node *node, Operand result, Location offsets) {
    const Operand words = x86_row(emitter, x86_scratch(emitter, 0));
    const Operand lanes = x86_row(emitter, x86_scratch(emitter, 1));
    EMIT(emitter, VPXOR, words, words, words); // or it would wait for the old value
    EMIT(emitter, VPCMPEQD, lanes, lanes, lanes);
    EMIT(emitter, VPGATHERDD, words, x86_scattered(node, offsets), lanes);
    EMIT(emitter, VMOVUPS, result, words);
}

// Brings the low half of each word, or of each wide value, into the low half of the scratch
// register.
static Operand pack_low_halves(Emitter *emitter, Location from, bool of_words) {
    const Operand packed = x86_part(emitter, x86_scratch(emitter, 0), 16);
    const Operand lower = x86_part(emitter, from, 16);
    EMIT(emitter, VEXTRACTI128, packed, x86_row(emitter, from), x86_byte(1));
    if (of_words)
        EMIT(emitter, VPACKUSDW, packed, lower, packed);
    else
        EMIT(emitter, VSHUFPS, packed, lower, packed, x86_byte(0x88));
    return packed;
}

static void operate(Emitter *emitter, const Node *node, Location result, const Location *args) {
    const Operand target = x86_row(emitter, result);
    switch (node->opcode) {
    case IR_SCOMPARE:
    case IR_UCOMPARE: compare_integers(emitter, node, target, args); break;
    case IR_FCOMPARE:
    case IR_DCOMPARE:
        EMIT_AS(emitter,
                node->opcode == IR_FCOMPARE ? ZYDIS_MNEMONIC_VCMPPS : ZYDIS_MNEMONIC_VCMPPD, target,
                x86_row(emitter, args[0]), x86_row(emitter, args[1]),
                x86_float_predicate(node->detail));
        break;
    case IR_SELECT:
        EMIT(emitter, VBLENDVPS, target, x86_row(emitter, args[2]), x86_row(emitter, args[1]),
             x86_row(emitter, args[0]));
        break;
    case IR_FROM_HALF:
        EMIT(emitter, VCVTPH2PS, target, pack_low_halves(emitter, args[0], true));
        break;
    case IR_WIDEN:
        EMIT(emitter, VCVTPS2PD, target, pack_low_halves(emitter, args[0], false));
        break;
    case IR_GATHER: gather(emitter, node, target, args[0]); break;
    case IR_BALLOT:
    case IR_CALL:
    case IR_SCATTER:
        EMIT(emitter, VMOVMSKPS, x86_general(RAX, 4),
             x86_row(emitter, args[ir_opcodes[node->opcode].arity - 1]));
        [[fallthrough]];
    default: x86_operate(emitter, node, result, args);
    }
}

static void move(Emitter *emitter, Location to, Location from, bool is_mask) {
    (void)is_mask;
    x86_move_row(emitter, to, from);
}

static Branch branch_if(Emitter *emitter, Location mask, bool any) {
    EMIT(emitter, VTESTPS, x86_row(emitter, mask), x86_row(emitter, mask));
    return x86_branch_as(emitter, any ? ZYDIS_MNEMONIC_JNZ : ZYDIS_MNEMONIC_JZ);
}

const InstructionSet instruction_set_avx2 = {
    .name = "avx2",
    .lanes = 8,
    .vector_registers = (1U << 14) - 1,
    .spare_vector = 15,
    .spare_mask = 15,
    .is_supported = is_supported,
    .create_encoder = x86_create_encoder,
    .disassemble = x86_disassemble,
    .memory_arguments = x86_memory_arguments,
    .spilled_arguments = x86_spilled_arguments,
    .operate = operate,
    .move = move,
    .enter = x86_enter,
    .finish = x86_finish,
    .settle = x86_settle,
    .branch = x86_branch,
    .branch_if = branch_if,
    .repeat = x86_repeat,
    .patch = x86_patch,
};
