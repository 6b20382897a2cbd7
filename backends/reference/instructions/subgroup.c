// Subgroup operations. A subgroup is an aligned run of lanes, which is known only in compute, and
// only where it is certain which of them are running together. Elsewhere the results are loose.
#include "backends/reference/instructions/instructions.h"

enum { BALLOT_WORDS = 4 };

static uint32_t subgroup_size(const Wave *wave) {
    return wave->machine->subgroup_size;
}

static Lanes subgroup_of(const Wave *wave, uint64_t lane) {
    return lanes_around(lane, subgroup_size(wave));
}

// The operand that gives the same result whichever lanes take part, if all have one value; or NONE.
static uint32_t idempotent_operand(const Instruction *instruction) {
    switch (instruction->op) {
    case OP_GroupNonUniformAll:
    case OP_GroupNonUniformAny:
    case OP_GroupNonUniformAllEqual:
    case OP_GroupNonUniformBroadcastFirst: return 1;
    case OP_GroupNonUniformSMin:
    case OP_GroupNonUniformUMin:
    case OP_GroupNonUniformFMin:
    case OP_GroupNonUniformSMax:
    case OP_GroupNonUniformUMax:
    case OP_GroupNonUniformFMax:
    case OP_GroupNonUniformBitwiseAnd:
    case OP_GroupNonUniformBitwiseOr:
    case OP_GroupNonUniformLogicalAnd:
    case OP_GroupNonUniformLogicalOr:
        return instruction->operands[1] == SpvGroupOperationExclusiveScan ? NONE : 2;
    default: return NONE;
    }
}

// That can be known only if this wave holds every lane that might take part.
static bool is_unanimous(const Wave *wave) {
    const Machine *const machine = wave->machine;
    const uint32_t operand = idempotent_operand(wave->instruction);
    const bool is_compute = wave->program->entry->stage == STAGE_COMPUTE;
    if (operand == NONE || wave->forked ||
        (is_compute ? machine->workgroup_size : machine->lane_count) > WAVE_LANES)
        return false;
    for (uint32_t i = 0; i < wave_operand_count(wave, operand); i++)
        if (!wave_operand(wave, operand)[i]->uniform || wave_operand(wave, operand)[i]->inexact)
            return false;
    return true;
}

static Lanes uncertain_lanes(const Wave *wave, Op op) {
    const Stage stage = wave->program->entry->stage;
    const bool is_quad = op == OP_GroupNonUniformQuadBroadcast || op == OP_GroupNonUniformQuadSwap;
    if (is_quad && stage == STAGE_FRAGMENT)
        return lanes_whole_quads(~wave->active | wave_doubtful(wave));
    if (op == OP_GroupNonUniformBallotBitExtract || op == OP_GroupNonUniformBallotFindLSB ||
        op == OP_GroupNonUniformBallotFindMSB)
        return 0; // these look at their operand alone
    if (is_unanimous(wave))
        return wave->helpers | wave->maybe_helpers; // which may count as inactive
    Lanes lanes = wave->machine->knows_subgroups ? 0 : ALL_LANES;
    FOR_LANES (lane, (wave->scattered & wave->active) | wave->forked)
        lanes |= subgroup_of(wave, lane);
    return lanes;
}

// The lane of its subgroup that a lane reads, which may be past the end.
static uint64_t source_of(const Wave *wave, Op op, uint64_t lane, uint64_t operand) {
    const uint64_t own = lane % subgroup_size(wave);
    switch (op) {
    case OP_GroupNonUniformBroadcastFirst:
        return lanes_first(wave->active & subgroup_of(wave, lane)) % subgroup_size(wave);
    case OP_GroupNonUniformShuffleXor: return own ^ operand;
    case OP_GroupNonUniformShuffleUp: return operand <= own ? own - operand : UINT64_MAX;
    case OP_GroupNonUniformShuffleDown: return operand < WAVE_LANES ? own + operand : UINT64_MAX;
    case OP_GroupNonUniformQuadBroadcast: return operand < 4 ? (own & ~3U) | operand : UINT64_MAX;
    case OP_GroupNonUniformQuadSwap: return own ^ (operand % 3 + 1);
    default: return operand;
    }
}

// Broadcasts, shuffles and swaps. Reading a lane that is not active gives poison.
static void exchange(Wave *wave, Op op, Column **results) {
    Pool *const pool = wave->pool;
    const Column *const operand =
        *wave_operand(wave, op == OP_GroupNonUniformBroadcastFirst ? 0 : 2);
    uint8_t sources[WAVE_LANES] = {};
    Lanes missing = 0;
    FOR_LANES (lane, wave->active) {
        const uint64_t bits = operand->nominal.bits[lane];
        const uint64_t source = source_of(wave, op, lane, bits);
        const uint64_t first = lanes_first(subgroup_of(wave, lane));
        const bool exists =
            source < subgroup_size(wave) && lanes_have(wave->active, first + source);
        sources[lane] = (uint8_t)(exists ? first + source : lane);
        missing |= lanes_if(!exists, lane);
        const Lanes peers = op == OP_GroupNonUniformBroadcast       ? subgroup_of(wave, lane)
                            : op == OP_GroupNonUniformQuadBroadcast ? lanes_around(lane, 4)
                                                                    : lanes_only(lane);
        if (operand->nominal.bits[lanes_first(peers & wave->active)] != bits)
            wave_fault(wave, lanes_only(lane), REASON_NOT_UNIFORM, !(operand->inexact & peers));
    }
    const Lanes unsure = (operand->inexact | uncertain_lanes(wave, op)) & wave->active;
    for (uint32_t i = 0; i < wave_result_count(wave); i++) {
        results[i] = column_permute(pool, wave_operand(wave, 1)[i], sources);
        column_worsen(pool, results[i], operand->inexact & wave->active,
                      LOOSE(INEXACT_INDEX) | pool->here);
        column_worsen(pool, results[i], missing & ~unsure, POISON(INACTIVE_LANE) | pool->here);
    }
}

static const Op combining_ops[OP_COUNT] = {
    [OP_GroupNonUniformIAdd] = OP_IAdd,
    [OP_GroupNonUniformFAdd] = OP_FAdd,
    [OP_GroupNonUniformIMul] = OP_IMul,
    [OP_GroupNonUniformFMul] = OP_FMul,
    [OP_GroupNonUniformSMin] = OP_SMin,
    [OP_GroupNonUniformUMin] = OP_UMin,
    [OP_GroupNonUniformFMin] = OP_FMin,
    [OP_GroupNonUniformSMax] = OP_SMax,
    [OP_GroupNonUniformUMax] = OP_UMax,
    [OP_GroupNonUniformFMax] = OP_FMax,
    [OP_GroupNonUniformBitwiseAnd] = OP_BitwiseAnd,
    [OP_GroupNonUniformBitwiseOr] = OP_BitwiseOr,
    [OP_GroupNonUniformBitwiseXor] = OP_BitwiseXor,
    [OP_GroupNonUniformLogicalAnd] = OP_LogicalAnd,
    [OP_GroupNonUniformLogicalOr] = OP_LogicalOr,
    [OP_GroupNonUniformLogicalXor] = OP_LogicalNotEqual,
};

static Value identity_of(Op op, Scalar scalar) {
    const uint64_t mask = value_mask(scalar);
    switch (op) {
    case OP_FAdd: return value_of_real(0, CAUSE_EITHER_ZERO);
    case OP_FMul: return value_of_real(1, 0);
    case OP_FMin: return value_of_real(INFINITY, 0);
    case OP_FMax: return value_of_real(-INFINITY, 0);
    case OP_IMul: return value_of_bits(1, 0);
    case OP_SMin: return value_of_bits(mask / 2, 0);
    case OP_SMax: return value_of_bits(mask / 2 + 1, 0);
    case OP_UMin:
    case OP_BitwiseAnd:
    case OP_LogicalAnd: return value_of_bits(mask, 0);
    default: return value_of_bits(0, 0);
    }
}

typedef struct {
    Wave *wave;
    Op op;
    Scalar scalar;
    Floats f;
} Reduction;

static Column *combine(const Reduction *reduction, Column *a, Column *b) {
    switch (reduction->op) {
    case OP_FAdd: return reals_add(reduction->f, a, b);
    case OP_FMul: return reals_multiply(reduction->f, a, b);
    case OP_FMin: return reals_minimum(reduction->f, a, b);
    case OP_FMax: return reals_maximum(reduction->f, a, b);
    default:
        return integers_apply(reduction->wave, reduction->op, reduction->scalar, reduction->scalar,
                              (Column *const[]){a, b});
    }
}

// Each lane combines the active lanes of its cluster, or for a scan those up to itself.
static Column *reduce(const Reduction *reduction, Column *x, SpvGroupOperation how,
                      uint32_t cluster) {
    Wave *const wave = reduction->wave;
    Pool *const pool = wave->pool;
    Column *const result =
        column_of(pool, reduction->scalar, identity_of(reduction->op, reduction->scalar));
    Lanes begun = 0;
    for (uint32_t member = 0; member < cluster; member++) {
        uint8_t sources[WAVE_LANES] = {};
        Lanes takers = 0;
        FOR_LANES (lane, wave->active) {
            const uint64_t source = lane / cluster * cluster + member;
            const bool counts = how == SpvGroupOperationInclusiveScan   ? source <= lane
                                : how == SpvGroupOperationExclusiveScan ? source < lane
                                                                        : true;
            takers |= lanes_if(counts && lanes_have(wave->active, source), lane);
            sources[lane] = (uint8_t)(lanes_have(takers, lane) ? source : lane);
        }
        Column *const term = column_permute(pool, x, sources);
        if (takers & begun)
            column_overlay(pool, result, combine(reduction, result, term), takers & begun);
        column_overlay(pool, result, term, takers & ~begun);
        begun |= takers;
    }
    return result;
}

// Floats may be combined in any order, which is the freedom that a formula has.
static Column *reduce_floats(Reduction reduction, Column *x, SpvGroupOperation how,
                             uint32_t cluster) {
    if (reduction.op == OP_FMin || reduction.op == OP_FMax)
        return reduce(&reduction, reals_vet(reduction.f, x), how, cluster);
    Formula formula = formula_begin(reduction.f, FORMULA_SEALED);
    reduction.f = formula.steps;
    x = formula_operand(&formula, x);
    formula.inexact = formula.inexact & reduction.wave->active ? ALL_LANES : 0;
    return formula_end(&formula, reduce(&reduction, x, how, cluster), nullptr, REASON_TEXTBOOK);
}

static void arithmetic(Wave *wave, const Action *action, Column **results) {
    const SpvGroupOperation how = action->instruction->operands[1];
    const Reduction reduction = {wave, combining_ops[action->instruction->op],
                                 wave_result_type(wave)->scalar, wave_floats(wave, action)};
    uint64_t cluster = subgroup_size(wave);
    if (how == SpvGroupOperationClusteredReduce) {
        const uint64_t given = (*wave_operand(wave, 3))->nominal.bits[0];
        if (given >= 1 && given <= cluster && !(given & (given - 1)))
            cluster = given;
        else
            wave_fault(wave, wave->active, REASON_CLUSTER_SIZE, true);
    }
    for (uint32_t i = 0; i < wave_result_count(wave); i++) {
        Column *x = wave_operand(wave, 2)[i];
        if (action->relaxed && (reduction.scalar == SCALAR_I32 || reduction.scalar == SCALAR_U32))
            x = integers_relaxed(wave->pool, x, reduction.scalar == SCALAR_I32);
        results[i] = scalar_is_float(reduction.scalar)
                         ? reduce_floats(reduction, x, how, (uint32_t)cluster)
                         : reduce(&reduction, x, how, (uint32_t)cluster);
    }
}

static Column *vote(Wave *wave, Op op, Column *predicate) {
    const Reduction reduction = {wave, op, SCALAR_BOOL, {}};
    return reduce(&reduction, predicate, SpvGroupOperationReduce, subgroup_size(wave));
}

static Column *all_equal(Wave *wave, const Action *action) {
    const Scalar scalar = wave_operand_type(wave, 1)->scalar;
    uint8_t firsts[WAVE_LANES] = {};
    FOR_LANES (lane, wave->active)
        firsts[lane] = (uint8_t)lanes_first(wave->active & subgroup_of(wave, lane));
    Column *same = column_of(wave->pool, SCALAR_BOOL, value_of_bits(1, 0));
    for (uint32_t i = 0; i < wave_operand_count(wave, 1); i++) {
        Column *const pair[] = {wave_operand(wave, 1)[i],
                                column_permute(wave->pool, wave_operand(wave, 1)[i], firsts)};
        Column *const equal =
            scalar_is_float(scalar)
                ? reals_compare(wave_floats(wave, action), OP_FOrdEqual, pair[0], pair[1])
                : integers_apply(wave, OP_IEqual, SCALAR_BOOL, scalar, pair);
        same = integers_apply(wave, OP_LogicalAnd, SCALAR_BOOL, SCALAR_BOOL,
                              (Column *const[]){same, equal});
    }
    return vote(wave, OP_LogicalAnd, same);
}

static void ballot(const Wave *wave, Column **results) {
    const Column *const predicate = *wave_operand(wave, 1);
    const Lanes voters = wave->active & ~column_lanes_equal(wave->pool, predicate, 0);
    for (uint32_t word = 0; word < BALLOT_WORDS; word++) {
        results[word] = column_new(wave->pool, SCALAR_U32);
        FOR_LANES (lane, wave->active) {
            const Lanes subgroup = subgroup_of(wave, lane);
            const uint32_t first = lanes_first(subgroup) + 32 * word;
            const Lanes members = first < WAVE_LANES ? subgroup & (Lanes)UINT32_MAX << first : 0;
            Cause cause = 0;
            FOR_LANES (member, members & predicate->inexact & wave->active)
                cause = cause_join(
                    cause, value_scrambled(column_get(predicate, member), wave->pool->here));
            column_set(wave->pool, results[word], lane,
                       value_of_bits((voters & members) >> (first % WAVE_LANES), cause));
        }
    }
}

// The instructions that read a ballot. Only the bits of the subgroup's lanes count.
static Value read_ballot(Wave *wave, Op op, uint64_t lane) {
    const Cause here = wave->pool->here;
    const Cause undefined = POISON(UNDEFINED_OPERAND) | here;
    const uint64_t own = lane % subgroup_size(wave);
    Column **const words = wave_operand(wave, op == OP_GroupNonUniformBallotBitCount ? 2 : 1);
    Lanes bits = 0;
    Cause cause = 0;
    for (uint32_t word = 0; 32 * word < subgroup_size(wave); word++) {
        bits |= words[word]->nominal.bits[lane] << 32 * word & lanes_below(subgroup_size(wave));
        cause = cause_join(cause, value_scrambled(column_get(words[word], lane), here));
    }
    switch (op) {
    case OP_GroupNonUniformInverseBallot: return value_of_bits(lanes_have(bits, own), cause);
    case OP_GroupNonUniformBallotBitExtract: {
        const Value index = column_get(*wave_operand(wave, 2), lane);
        cause = cause_join(cause, value_scrambled(index, here));
        return index.nominal.integer < subgroup_size(wave)
                   ? value_of_bits(lanes_have(bits, index.nominal.integer), cause)
                   : value_of_bits(0, cause ? cause : undefined);
    }
    case OP_GroupNonUniformBallotBitCount: {
        const SpvGroupOperation how = wave->instruction->operands[1];
        if (how != SpvGroupOperationReduce)
            bits &= lanes_below(own + (how == SpvGroupOperationInclusiveScan));
        return value_of_bits((uint64_t)__builtin_popcountll(bits), cause);
    }
    default:
        if (!bits)
            return value_of_bits(0, cause ? cause : undefined);
        return value_of_bits(op == OP_GroupNonUniformBallotFindLSB
                                 ? lanes_first(bits)
                                 : 63 - (uint32_t)__builtin_clzll(bits),
                             cause);
    }
}

static Column *lane_by_lane(Wave *wave, Op op) {
    Column *const result = column_new(wave->pool, wave_result_type(wave)->scalar);
    FOR_LANES (lane, wave->active)
        column_set(
            wave->pool, result, lane,
            op == OP_GroupNonUniformElect
                ? value_of_bits(lane == lanes_first(wave->active & subgroup_of(wave, lane)), 0)
                : read_ballot(wave, op, lane));
    return result;
}

static void compute(Wave *wave, const Action *action, Column **results) {
    const Op op = action->instruction->op;
    switch (op) {
    case OP_GroupNonUniformAll: *results = vote(wave, OP_LogicalAnd, *wave_operand(wave, 1)); break;
    case OP_GroupNonUniformAny: *results = vote(wave, OP_LogicalOr, *wave_operand(wave, 1)); break;
    case OP_GroupNonUniformAllEqual: *results = all_equal(wave, action); break;
    case OP_GroupNonUniformBallot: ballot(wave, results); break;
    case OP_GroupNonUniformElect:
    case OP_GroupNonUniformInverseBallot:
    case OP_GroupNonUniformBallotBitExtract:
    case OP_GroupNonUniformBallotBitCount:
    case OP_GroupNonUniformBallotFindLSB:
    case OP_GroupNonUniformBallotFindMSB: *results = lane_by_lane(wave, op); break;
    default:
        if (combining_ops[op])
            arithmetic(wave, action, results);
        else
            exchange(wave, op, results);
    }
}

// The nominal results are those of the lanes that are really here, without the copies that took the
// other side of an undecided branch.
void interpret_subgroup(Wave *wave, const Action *action) {
    Column **const results = wave->machine->results;
    const Lanes active = wave->active;
    const Lanes uncertain = uncertain_lanes(wave, action->instruction->op) & active;
    wave->pool->active = wave->active = wave->real ? wave->real : active;
    compute(wave, action, results);
    const Lanes left_out = active & ~wave->active;
    wave->pool->active = wave->active = active;
    const Cause unknown = LOOSE(SUBGROUP_LANES) | wave->pool->here;
    for (uint32_t i = 0; (uncertain | left_out) && i < wave_result_count(wave); i++) {
        results[i] = column_copy(wave->pool, results[i]);
        column_worsen(wave->pool, results[i], uncertain, unknown);
        FOR_LANES (lane, left_out)
            column_set(wave->pool, results[i], lane, value_of_bits(0, unknown));
    }
}
