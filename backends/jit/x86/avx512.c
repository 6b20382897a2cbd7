// AVX-512: 16 lanes, with masks in registers of their own.
#include "backends/jit/x86/x86.h"

// k0 cannot be a write mask, and k7 is kept for the gathers and scatters that use theirs up.
enum { SPARE_MASK = FIRST_MASK_REGISTER, SCRATCH_MASK = 7 };

static bool is_supported(void) {
#ifdef __x86_64__
    return __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
           __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("bmi");
#else
    return false;
#endif
}

static uint8_t mask_number(Location location) {
    return (uint8_t)(location.index - FIRST_MASK_REGISTER);
}

static Operand mask_at(Location location) {
    return location.kind == IN_REGISTER ? x86_mask(mask_number(location))
                                        : x86_memory(FRAME, INDEX_NONE, location.index, 2);
}

static void load_mask(Emitter *emitter, Operand to, Location from) {
    if (from.kind != IN_LITERAL) {
        EMIT(emitter, KMOVW, to, mask_at(from));
        return;
    }
    const Node *literal = ir_node(emitter->ir, from.index);
    uint32_t bits = literal->opcode == IR_CONSTANT ? literal->immediate : 0;
    for (uint32_t lane = 0; literal->opcode == IR_PATTERN && lane < 16; lane++)
        bits |= emitter->ir->patterns.items[literal->immediate].words[lane] & 1U << lane;
    EMIT(emitter, KMOVW, to, x86_memory(LITERALS, INDEX_NONE, emitter_row(emitter, bits), 2));
}

static void move(Emitter *emitter, Location to, Location from, bool is_mask) {
    if (!is_mask) {
        x86_move_row(emitter, to, from);
    } else if (to.kind == IN_REGISTER || from.kind == IN_REGISTER) {
        load_mask(emitter, mask_at(to), from);
    } else {
        load_mask(emitter, x86_mask(SCRATCH_MASK), from);
        EMIT(emitter, KMOVW, mask_at(to), x86_mask(SCRATCH_MASK));
    }
}

static bool is_mask_logic(const Node *node) {
    return (node->flags & NODE_MASK) && node->opcode >= IR_AND && node->opcode <= IR_CLEAR;
}

static bool is_negation(const Node *node) {
    return node->opcode == IR_XOR && node->args[1] == IR_TRUE;
}

static uint32_t memory_arguments(const Node *node) {
    if (is_mask_logic(node))
        return is_negation(node) ? 2 : 0;
    return x86_memory_arguments(node);
}

static void mask_logic(Emitter *emitter, const Node *node, Location result, const Location *args) {
    static const ZydisMnemonic names[] = {ZYDIS_MNEMONIC_KANDW, ZYDIS_MNEMONIC_KORW,
                                          ZYDIS_MNEMONIC_KXORW, ZYDIS_MNEMONIC_KANDNW};
    if (is_negation(node))
        EMIT(emitter, KNOTW, mask_at(result), mask_at(args[0]));
    else
        EMIT_AS(emitter, names[node->opcode - IR_AND], mask_at(result), mask_at(args[0]),
                mask_at(args[1]));
}

static void compare(Emitter *emitter, const Node *node, Operand result, const Location *args) {
    static const uint8_t predicates[] = {[EQUAL] = 0,   [LESS] = 1,     [AT_MOST] = 2,
                                         [UNEQUAL] = 4, [AT_LEAST] = 5, [GREATER] = 6};
    const bool is_integer = node->opcode == IR_SCOMPARE || node->opcode == IR_UCOMPARE;
    const ZydisMnemonic name = node->opcode == IR_SCOMPARE   ? ZYDIS_MNEMONIC_VPCMPD
                               : node->opcode == IR_UCOMPARE ? ZYDIS_MNEMONIC_VPCMPUD
                               : node->opcode == IR_FCOMPARE ? ZYDIS_MNEMONIC_VCMPPS
                                                             : ZYDIS_MNEMONIC_VCMPPD;
    EMIT_AS(emitter, name, result, x86_row(emitter, args[0]), x86_row(emitter, args[1]),
            is_integer ? x86_byte(predicates[node->detail]) : x86_float_predicate(node->detail));
}

static void gather(Emitter *emitter, const Node *node, Location result, Location offsets) {
    const Location into = result.index == offsets.index ? x86_scratch(emitter, 0) : result;
    const Operand words = x86_row(emitter, into), spare = x86_mask(0);
    EMIT(emitter, VPXORD, words, words, words); // or it would wait for the old value
    EMIT(emitter, KXNORW, x86_mask(SCRATCH_MASK), spare, spare);
    x86_encode(emitter, &(X86Instruction){ZYDIS_MNEMONIC_VPGATHERDD,
                                          {words, x86_scattered(node, offsets)},
                                          .write_mask = SCRATCH_MASK});
    if (into.index != result.index)
        x86_move_row(emitter, result, into);
}

static void scatter(Emitter *emitter, const Node *node, const Location *args) {
    EMIT(emitter, KMOVW, x86_mask(SCRATCH_MASK), mask_at(args[2]));
    x86_encode(emitter, &(X86Instruction){ZYDIS_MNEMONIC_VPSCATTERDD,
                                          {x86_scattered(node, args[0]), x86_row(emitter, args[1])},
                                          .write_mask = SCRATCH_MASK});
}

static void operate(Emitter *emitter, const Node *node, Location result, const Location *args) {
    const Operand whole = x86_vector(result.index, 64), half = x86_vector(result.index, 32);
    switch (node->opcode) {
    case IR_SCOMPARE:
    case IR_UCOMPARE:
    case IR_FCOMPARE: compare(emitter, node, mask_at(result), args); break;
    case IR_DCOMPARE:
        compare(emitter, node, x86_mask(SCRATCH_MASK), args);
        EMIT(emitter, VPMOVM2Q, whole, x86_mask(SCRATCH_MASK));
        break;
    case IR_SELECT:
        x86_encode(emitter,
                   &(X86Instruction){ZYDIS_MNEMONIC_VPBLENDMD,
                                     {whole, x86_row(emitter, args[2]), x86_row(emitter, args[1])},
                                     .write_mask = mask_number(args[0])});
        break;
    case IR_FROM_HALF:
        EMIT(emitter, VPMOVDW, half, x86_row(emitter, args[0]));
        EMIT(emitter, VCVTPH2PS, whole, half);
        break;
    case IR_WIDEN:
        EMIT(emitter, VPMOVQD, half, x86_row(emitter, args[0]));
        EMIT(emitter, VCVTPS2PD, whole, half);
        break;
    case IR_GATHER: gather(emitter, node, result, args[0]); break;
    case IR_SCATTER:
        if (node->detail == 4) {
            scatter(emitter, node, args);
            break;
        }
        [[fallthrough]];
    case IR_BALLOT:
    case IR_CALL:
        EMIT(emitter, KMOVW, x86_general(RAX, 4),
             mask_at(args[ir_opcodes[node->opcode].arity - 1]));
        x86_operate(emitter, node, result, args);
        break;
    default:
        if (is_mask_logic(node))
            mask_logic(emitter, node, result, args);
        else
            x86_operate(emitter, node, result, args);
    }
}

static Branch branch_if(Emitter *emitter, Location mask, bool any) {
    EMIT(emitter, KORTESTW, mask_at(mask), mask_at(mask));
    return x86_branch_as(emitter, any ? ZYDIS_MNEMONIC_JNZ : ZYDIS_MNEMONIC_JZ);
}

const InstructionSet instruction_set_avx512 = {
    .name = "avx512",
    .lanes = 16,
    .vector_registers = (1U << 30) - 1,
    .mask_registers = UINT64_C(0x7E) << FIRST_MASK_REGISTER,
    .spare_vector = 31,
    .spare_mask = SPARE_MASK,
    .is_supported = is_supported,
    .create_encoder = x86_create_encoder,
    .disassemble = x86_disassemble,
    .memory_arguments = memory_arguments,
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
