// The instructions for each node, where AVX2 and AVX-512 differ only in width.
#include "backends/jit/x86/x86.h"

// The nodes that are one instruction, with the arguments in order: for AVX2, then for AVX-512 if
// that differs.
static const ZydisMnemonic plain[IR_OPCODE_COUNT][2] = {
    [IR_ADD] = {M(VPADDD)},
    [IR_SUB] = {M(VPSUBD)},
    [IR_MUL] = {M(VPMULLD)},
    [IR_AND] = {M(VPAND), M(VPANDD)},
    [IR_OR] = {M(VPOR), M(VPORD)},
    [IR_XOR] = {M(VPXOR), M(VPXORD)},
    [IR_CLEAR] = {M(VPANDN), M(VPANDND)},
    [IR_SHL] = {M(VPSLLVD)},
    [IR_SHR] = {M(VPSRLVD)},
    [IR_SAR] = {M(VPSRAVD)},
    [IR_SMIN] = {M(VPMINSD)},
    [IR_SMAX] = {M(VPMAXSD)},
    [IR_UMIN] = {M(VPMINUD)},
    [IR_UMAX] = {M(VPMAXUD)},
    [IR_ABS] = {M(VPABSD)},
    [IR_FADD] = {M(VADDPS)},
    [IR_FSUB] = {M(VSUBPS)},
    [IR_FMUL] = {M(VMULPS)},
    [IR_FDIV] = {M(VDIVPS)},
    [IR_FMIN] = {M(VMINPS)},
    [IR_FMAX] = {M(VMAXPS)},
    [IR_FSQRT] = {M(VSQRTPS)},
    [IR_FROUND] = {M(VROUNDPS), M(VRNDSCALEPS)},
    [IR_TO_INT] = {M(VCVTTPS2DQ)},
    [IR_FROM_INT] = {M(VCVTDQ2PS)},
    [IR_ZIP_FIRST] = {M(VPUNPCKLDQ)},
    [IR_ZIP_SECOND] = {M(VPUNPCKHDQ)},
    [IR_UNZIP_LOW] = {M(VSHUFPS)},
    [IR_UNZIP_HIGH] = {M(VSHUFPS)},
    [IR_WIDE_MUL] = {M(VPMULUDQ)},
    [IR_DADD] = {M(VADDPD)},
    [IR_DSUB] = {M(VSUBPD)},
    [IR_DMUL] = {M(VMULPD)},
    [IR_DDIV] = {M(VDIVPD)},
    [IR_DMIN] = {M(VMINPD)},
    [IR_DMAX] = {M(VMAXPD)},
    [IR_DSQRT] = {M(VSQRTPD)},
    [IR_DROUND] = {M(VROUNDPD), M(VRNDSCALEPD)},
    [IR_PERMUTE] = {M(VPERMD)},
};

Operand x86_float_predicate(uint32_t relation) {
    static const uint8_t predicates[16] = {0x0B, 0x11, 0x00, 0x12, 0x1E, 0x0C, 0x1D, 0x07,
                                           0x03, 0x19, 0x08, 0x1A, 0x16, 0x04, 0x15, 0x0F};
    return x86_byte(predicates[relation]);
}

uint32_t x86_memory_arguments(const Node *node) {
    const OpcodeInfo *info = &ir_opcodes[node->opcode];
    switch (node->opcode) {
    case IR_FMA: return 7;
    case IR_SELECT:
    case IR_SCOMPARE:
    case IR_UCOMPARE:
    case IR_FCOMPARE:
    case IR_DCOMPARE: return 2;
    case IR_BROADCAST:
    case IR_READ_ROW:
    case IR_WRITE_ROW: return 1;
    default:
        if (!plain[node->opcode][0])
            return 0;
        return info->traits & TRAIT_COMMUTES ? 3 : 1U << (info->arity - 1);
    }
}

void x86_move_row(Emitter *emitter, Location to, Location from) {
    if (to.kind != IN_REGISTER && from.kind != IN_REGISTER) {
        x86_move_row(emitter, x86_scratch(emitter, 0), from);
        from = x86_scratch(emitter, 0);
    }
    EMIT(emitter, VMOVUPS, x86_row(emitter, to), x86_row(emitter, from));
}

static void emit_plain(Emitter *emitter, const Node *node, Location result, const Location *args) {
    const ZydisMnemonic *names = plain[node->opcode];
    X86Instruction instruction = {names[emitter->set->lanes == 16 && names[1]],
                                  .operands[0] = x86_row(emitter, result)};
    const uint32_t arity = ir_opcodes[node->opcode].arity;
    const bool swapped = arity == 2 && args[0].kind != IN_REGISTER;
    for (uint32_t i = 0; i < arity; i++)
        instruction.operands[1 + i] = x86_row(emitter, args[swapped ? 1 - i : i]);
    if (node->opcode == IR_FROUND || node->opcode == IR_DROUND)
        instruction.operands[2] = x86_byte(node->detail | 8); // raises no exception
    else if (node->opcode == IR_UNZIP_LOW || node->opcode == IR_UNZIP_HIGH)
        instruction.operands[3] = x86_byte(node->opcode == IR_UNZIP_LOW ? 0x88 : 0xDD);
    x86_encode(emitter, &instruction);
}

static void emit_shift(Emitter *emitter, const Node *node, Location result, const Location *args) {
    static const ZydisMnemonic by_immediate[] = {M(VPSLLD), M(VPSRLD), M(VPSRAD)};
    const Node *count = ir_node(emitter->ir, node->args[1]);
    if (count->opcode == IR_CONSTANT)
        EMIT_AS(emitter, by_immediate[node->opcode - IR_SHL], x86_row(emitter, result),
                x86_row(emitter, args[0]), x86_byte(MIN(count->immediate, 32U)));
    else
        emit_plain(emitter, node, result, args);
}

static bool is_at(Location location, Location result) {
    return location.kind == IN_REGISTER && location.index == result.index;
}

// The result overwrites one operand, and only the last may be in memory: hence three forms.
static void emit_fma(Emitter *emitter, const Node *node, Location result, const Location *args) {
    static const ZydisMnemonic forms[][3] = {
        [FUSE_ADD] = {M(VFMADD132PS), M(VFMADD213PS), M(VFMADD231PS)},
        [FUSE_SUBTRACT] = {M(VFMSUB132PS), M(VFMSUB213PS), M(VFMSUB231PS)},
        [FUSE_SUBTRACT_FROM] = {M(VFNMADD132PS), M(VFNMADD213PS), M(VFNMADD231PS)},
    };
    Location first = args[0], second = args[1], addend = args[2];
    if (!is_at(first, result) && !is_at(second, result) && !is_at(addend, result)) {
        x86_move_row(emitter, result, addend);
        addend = result;
    }
    if (is_at(second, result) || (first.kind != IN_REGISTER)) {
        first = args[1];
        second = args[0];
    }
    const ZydisMnemonic *names = forms[node->detail];
    const Operand target = x86_row(emitter, result);
    if (is_at(addend, result))
        EMIT_AS(emitter, names[2], target, x86_row(emitter, first), x86_row(emitter, second));
    else if (second.kind == IN_REGISTER)
        EMIT_AS(emitter, names[1], target, x86_row(emitter, second), x86_row(emitter, addend));
    else
        EMIT_AS(emitter, names[0], target, x86_row(emitter, addend), x86_row(emitter, second));
}

void x86_operate(Emitter *emitter, const Node *node, Location result, const Location *args) {
    const uint32_t row = x86_row_bytes(emitter);
    const Operand whole = x86_vector(result.index, row), half = x86_vector(result.index, row / 2);
    x86_set_rounding(emitter, node);
    switch (node->opcode) {
    case IR_SHL:
    case IR_SHR:
    case IR_SAR: emit_shift(emitter, node, result, args); break;
    case IR_FMA: emit_fma(emitter, node, result, args); break;
    case IR_TO_HALF:
    case IR_ROUND_HALF:
        EMIT(emitter, VCVTPS2PH, half, x86_row(emitter, args[0]), x86_byte(node->detail));
        EMIT_AS(emitter, node->opcode == IR_TO_HALF ? M(VPMOVZXWD) : M(VCVTPH2PS), whole, half);
        break;
    case IR_NARROW:
        EMIT(emitter, VCVTPD2PS, half, x86_row(emitter, args[0]));
        EMIT(emitter, VPMOVZXDQ, whole, half);
        break;
    case IR_BALLOT:
        EMIT(emitter, VMOVD, x86_vector(result.index, 16), x86_general(RAX, 4));
        EMIT(emitter, VPBROADCASTD, whole, x86_vector(result.index, 16));
        break;
    case IR_CALL: x86_call(emitter, node); break;
    case IR_BARRIER: x86_barrier(emitter); break;
    default: (node->opcode >= IR_BROADCAST ? x86_access : emit_plain)(emitter, node, result, args);
    }
}
