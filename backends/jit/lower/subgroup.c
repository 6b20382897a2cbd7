// Subgroup operations. The subgroup is the vector, so they are ballots and permutations.
#include "backends/jit/lower/lowering.h"

#include <math.h>

enum { FIRST_VALUE = 1 }; // operand 0 is the scope

// The bits of the active lanes where the mask is set.
static Value ballot(Ir *ir, Value mask) {
    return ir_ballot(ir, ir_and(ir, mask, ir_active(ir)));
}

static Value holds_everywhere(Ir *ir, Value mask) {
    return ir_is(ir, ballot(ir, ir_not(ir, mask)), EQUAL, 0);
}

static Value first_active_lane(Ir *ir) {
    return word_lowest_bit(ir, ballot(ir, IR_TRUE));
}

static Value bit_at(Ir *ir, Value word, Value index) {
    return ir_is(ir, ir_with(ir, IR_AND, ir_shr(ir, word, index), 1), UNEQUAL, 0);
}

static Value all_equal(Lowering *lowering, const Instruction *instruction) {
    Ir *ir = lowering->ir;
    const Type *type = lower_type_of(lowering, instruction->operands[FIRST_VALUE]);
    const Floats floats = floats_plain(ir, type->scalar);
    const Bits *value = lower_operand(lowering, instruction, FIRST_VALUE);
    Value equal = IR_TRUE;
    for (uint32_t i = 0; i < type->leaf_count; i++) {
        const Bits first = bits_permute(ir, first_active_lane(ir), value[i]);
        Value same;
        if (type->scalar == SCALAR_BOOL) {
            same = ir_not(ir, ir_xor(ir, value[i].low, first.low));
        } else if (scalar_is_float(type->scalar)) {
            const Real own = real_from_bits(&floats, value[i]);
            same = real_compare(&floats, own, EQUAL, real_from_bits(&floats, first));
        } else {
            same = integer_compare(ir, type->scalar, false, value[i], EQUAL, first);
        }
        equal = ir_and(ir, equal, same);
    }
    return holds_everywhere(ir, equal);
}

static Value count_ballot(Lowering *lowering, const Instruction *instruction) {
    Ir *ir = lowering->ir;
    const SpvGroupOperation scan = (SpvGroupOperation)instruction->operands[1];
    Pattern counted;
    for (uint32_t lane = 0; lane < ir->lanes; lane++) {
        const uint32_t end = scan == SpvGroupOperationInclusiveScan   ? lane + 1
                             : scan == SpvGroupOperationExclusiveScan ? lane
                                                                      : ir->lanes;
        counted.words[lane] = (1U << end) - 1;
    }
    const Value bits = lower_operand(lowering, instruction, 2)->low;
    return word_bit_count(ir, ir_and(ir, bits, ir_pattern(ir, &counted, false)));
}

static Value ballot_bit(Lowering *lowering, const Instruction *instruction) {
    Ir *ir = lowering->ir;
    const Bits *words = lower_operand(lowering, instruction, FIRST_VALUE);
    const Value index = lower_operand(lowering, instruction, 2)->low;
    Value word = words[0].low;
    for (uint32_t i = 1; i < 4; i++)
        word = ir_select(ir, ir_is(ir, index, AT_LEAST, 32 * i), words[i].low, word);
    return bit_at(ir, word, ir_with(ir, IR_AND, index, 31));
}

// The first leaf of the result; any others are zero.
static Value vote(Lowering *lowering, const Instruction *instruction) {
    Ir *ir = lowering->ir;
    const Op op = instruction->op;
    if (op == OP_GroupNonUniformElect) {
        const Value first = first_active_lane(ir);
        return ir_compare(ir, IR_UCOMPARE, first, EQUAL, ir_ramp(ir, 1));
    }
    if (op == OP_GroupNonUniformBallotBitCount)
        return count_ballot(lowering, instruction);
    const Value value = lower_operand(lowering, instruction, FIRST_VALUE)->low;
    switch (op) {
    case OP_GroupNonUniformAll: return holds_everywhere(ir, value);
    case OP_GroupNonUniformAny: return ir_is(ir, ballot(ir, value), UNEQUAL, 0);
    case OP_GroupNonUniformAllEqual: return all_equal(lowering, instruction);
    case OP_GroupNonUniformBallot: return ballot(ir, value);
    case OP_GroupNonUniformInverseBallot: return bit_at(ir, value, ir_ramp(ir, 1));
    case OP_GroupNonUniformBallotBitExtract: return ballot_bit(lowering, instruction);
    case OP_GroupNonUniformBallotFindLSB:
        return word_lowest_bit(ir, word_field(ir, value, 0, ir->lanes, false));
    default: return word_highest_bit(ir, word_field(ir, value, 0, ir->lanes, false));
    }
}

// The lane that each lane reads from, or 0 for an instruction that is no shuffle.
static Value source_lane(Lowering *lowering, const Instruction *instruction) {
    Ir *ir = lowering->ir;
    Opcode opcode;
    switch (instruction->op) {
    case OP_GroupNonUniformBroadcastFirst: return first_active_lane(ir);
    case OP_GroupNonUniformBroadcast:
    case OP_GroupNonUniformShuffle: return lower_operand(lowering, instruction, 2)->low;
    case OP_GroupNonUniformShuffleUp: opcode = IR_SUB; break;
    case OP_GroupNonUniformShuffleDown: opcode = IR_ADD; break;
    case OP_GroupNonUniformShuffleXor:
    case OP_GroupNonUniformQuadSwap:
    case OP_GroupNonUniformQuadBroadcast: opcode = IR_XOR; break;
    default: return 0;
    }
    Value lane = ir_ramp(ir, 1), operand = lower_operand(lowering, instruction, 2)->low;
    if (instruction->op == OP_GroupNonUniformQuadSwap)
        operand = ir_with(ir, IR_ADD, operand, 1);
    else if (instruction->op == OP_GroupNonUniformQuadBroadcast)
        lane = ir_with(ir, IR_AND, lane, ~3U);
    return ir_binary(ir, opcode, lane, operand);
}

static Bits combine(const Floats *floats, Op op, Bits a, Bits b) {
    Ir *ir = floats->ir;
    const Scalar scalar = floats->scalar;
    if (scalar_is_float(scalar)) {
        const Real x = real_from_bits(floats, a), y = real_from_bits(floats, b);
        if (op == OP_GroupNonUniformFMin || op == OP_GroupNonUniformFMax)
            return real_to_bits(
                floats,
                real_extreme(floats, op == OP_GroupNonUniformFMin ? IR_FMIN : IR_FMAX, x, y));
        return real_to_bits(
            floats, real_operate(floats, op == OP_GroupNonUniformFAdd ? IR_FADD : IR_FMUL, x, y));
    }
    switch (op) {
    case OP_GroupNonUniformIAdd: return integer_wrap(ir, scalar, integer_add(ir, a, b));
    case OP_GroupNonUniformIMul: return integer_wrap(ir, scalar, integer_multiply(ir, a, b));
    case OP_GroupNonUniformSMin: return integer_extreme(ir, scalar, IR_SMIN, a, b);
    case OP_GroupNonUniformUMin: return integer_extreme(ir, scalar, IR_UMIN, a, b);
    case OP_GroupNonUniformSMax: return integer_extreme(ir, scalar, IR_SMAX, a, b);
    case OP_GroupNonUniformUMax: return integer_extreme(ir, scalar, IR_UMAX, a, b);
    case OP_GroupNonUniformBitwiseAnd:
    case OP_GroupNonUniformLogicalAnd: return bits_logic(ir, IR_AND, a, b);
    case OP_GroupNonUniformBitwiseOr:
    case OP_GroupNonUniformLogicalOr: return bits_logic(ir, IR_OR, a, b);
    default: return bits_logic(ir, IR_XOR, a, b);
    }
}

static uint64_t identity(Op op, Scalar scalar) {
    switch (op) {
    case OP_GroupNonUniformIMul: return 1;
    case OP_GroupNonUniformFMul: return scalar_from_double(scalar, 1);
    case OP_GroupNonUniformFMin: return scalar_from_double(scalar, INFINITY);
    case OP_GroupNonUniformFMax: return scalar_from_double(scalar, -INFINITY);
    case OP_GroupNonUniformSMin: return scalar_mask(scalar) / 2;
    case OP_GroupNonUniformSMax: return scalar_mask(scalar) / 2 + 1;
    case OP_GroupNonUniformUMin:
    case OP_GroupNonUniformBitwiseAnd:
    case OP_GroupNonUniformLogicalAnd: return UINT64_MAX;
    default: return 0;
    }
}

// What the lane `distance` before holds, or `fill` where there is none.
static Bits shifted_up(Ir *ir, Bits bits, uint32_t distance, Bits fill) {
    const Value lane = ir_ramp(ir, 1);
    const Bits moved = bits_permute(ir, ir_with(ir, IR_SUB, lane, distance), bits);
    return bits_select(ir, ir_is(ir, lane, AT_LEAST, distance), moved, fill);
}

// Idle lanes hold the identity, and each step doubles how many lanes have been combined.
static void reduce(Lowering *lowering, const Instruction *instruction, Bits *result) {
    Ir *ir = lowering->ir;
    const Op op = instruction->op;
    const Type *type = lower_type_of(lowering, instruction->result);
    const Floats floats = lower_floats(lowering, instruction, type->scalar);
    const SpvGroupOperation kind = (SpvGroupOperation)instruction->operands[1];
    const bool scans =
        kind == SpvGroupOperationInclusiveScan || kind == SpvGroupOperationExclusiveScan;
    if (kind > SpvGroupOperationClusteredReduce)
        UNSUPPORTED(lowering, "partitioned subgroup operations are not supported");
    uint64_t cluster = ir->lanes;
    if (kind == SpvGroupOperationClusteredReduce && instruction->operand_count > 3)
        module_constant(lowering->module, instruction->operands[3], &cluster);
    const Bits neutral = bits_constant(ir, type->scalar, identity(op, type->scalar));
    const Bits *value = lower_operand(lowering, instruction, 2);
    for (uint32_t i = 0; i < type->leaf_count; i++) {
        Bits total = bits_select(ir, ir_active(ir), value[i], neutral);
        for (uint32_t distance = 1; distance < MIN(cluster, ir->lanes); distance *= 2) {
            const Bits other =
                scans ? shifted_up(ir, total, distance, neutral)
                      : bits_permute(ir, ir_with(ir, IR_XOR, ir_ramp(ir, 1), distance), total);
            total = combine(&floats, op, other, total);
        }
        if (kind == SpvGroupOperationExclusiveScan)
            total = shifted_up(ir, total, 1, neutral);
        // Which makes it known to be uniform.
        result[i] = kind == SpvGroupOperationReduce ? bits_permute(ir, IR_ZERO, total) : total;
    }
}

void lower_subgroup(Lowering *lowering, const Instruction *instruction) {
    const Type *type = lower_type_of(lowering, instruction->result);
    Bits *result = lower_zeros(lowering, type);
    const Value source = source_lane(lowering, instruction);
    if (source) {
        const Bits *value = lower_operand(lowering, instruction, FIRST_VALUE);
        for (uint32_t i = 0; i < type->leaf_count; i++)
            result[i] = bits_permute(lowering->ir, source, value[i]);
    } else if (instruction->op >= OP_GroupNonUniformIAdd) {
        reduce(lowering, instruction, result);
    } else {
        result->low = vote(lowering, instruction);
    }
    lowering->definitions[instruction->result] = (Definition){.leaves = result};
}
