// Subgroup operations, where every lane of a compute shader takes part and subgroups are full. In a
// fragment shader only quads are known.
#include "corpus/generator/build/builder.h"

#include <math.h>

// Lanes are named within the profile's size, and facts hold for any larger one too.
constexpr uint32_t LARGEST_SUBGROUP = 64;

static Node *make_collective(Builder *builder, Op op, const Shape *shape,
                             const Node *const *operands, uint32_t count) {
    Node *node = make_operation(builder, op, shape, operands, count);
    node->level = LEVEL_VARYING;
    node->is_stable = false;
    if (count && operands[0]->shape == shape && op < OP_GroupNonUniformBallotBitCount)
        node->fact = operands[0]->fact; // it moves a value between lanes
    return node;
}

static const Shape *gen_subgroup_shape(Builder *builder) {
    const Shape *shape = gen_plain_shape(builder);
    const Scalar scalar = shape->scalar;
    if (scalar_width(scalar) == 32 || scalar == SCALAR_F64 ||
        has_feature(builder, FEATURE_SUBGROUP_EXTENDED_TYPES))
        return shape;
    return vector_of(builder, scalar_is_float(scalar) ? SCALAR_F32 : SCALAR_U32, shape->count);
}

static const Node *gen_word_below(Builder *builder, uint32_t bound) {
    return make_bits(builder, vector_of(builder, SCALAR_U32, 1), pick(builder, bound));
}

static const Node *gen_vote(Builder *builder) {
    const Shape *truth = vector_of(builder, SCALAR_BOOL, 1);
    const uint32_t kind = pick(builder, 7);
    if (kind == 0)
        return make_collective(builder, OP_GroupNonUniformElect, truth, nullptr, 0);
    if (kind >= 5)
        return make_collective(builder, OP_GroupNonUniformAllEqual, truth,
                               NODES(gen_exact(builder, gen_subgroup_shape(builder), 1)));
    return make_collective(builder, kind % 2 ? OP_GroupNonUniformAll : OP_GroupNonUniformAny, truth,
                           NODES(gen_exact(builder, truth, 2)));
}

static const Node *gen_ballot(Builder *builder) {
    const Shape *truth = vector_of(builder, SCALAR_BOOL, 1),
                *word = vector_of(builder, SCALAR_U32, 1);
    const uint32_t size = builder->options->profile.subgroup_size;
    const Node *ballot =
        make_collective(builder, OP_GroupNonUniformBallot, vector_of(builder, SCALAR_U32, 4),
                        NODES(gen_exact(builder, truth, 2)));
    switch (pick(builder, 6)) {
    case 0: return ballot;
    case 1: return make_collective(builder, OP_GroupNonUniformInverseBallot, truth, NODES(ballot));
    case 2:
        return make_collective(builder, OP_GroupNonUniformBallotBitExtract, truth,
                               NODES(ballot, gen_in_range(builder, word, 0, size - 1, 0)));
    case 3: { // these need some bit to be set
        const Node *marked = make_with_number(builder, OP_BitwiseOr, ballot, MIN(size / 2, 8));
        return make_collective(builder,
                               chance(builder, 50) ? OP_GroupNonUniformBallotFindMSB
                                                   : OP_GroupNonUniformBallotFindLSB,
                               word, NODES(marked));
    }
    default: {
        Node *count =
            make_collective(builder, OP_GroupNonUniformBallotBitCount, word, NODES(ballot));
        count->literal = pick(builder, 3);
        count->fact = fact_range(0, LARGEST_SUBGROUP);
        return count;
    }
    }
}

static const Node *gen_broadcast(Builder *builder) {
    const Node *value = gen_exact(builder, gen_subgroup_shape(builder), 1);
    if (chance(builder, 50))
        return make_collective(builder, OP_GroupNonUniformBroadcastFirst, value->shape,
                               NODES(value));
    return make_collective(
        builder, OP_GroupNonUniformBroadcast, value->shape,
        NODES(value, gen_word_below(builder, builder->options->profile.subgroup_size)));
}

static const Node *gen_shuffle(Builder *builder) {
    const uint32_t size = builder->options->profile.subgroup_size;
    const Node *value = gen_exact(builder, gen_subgroup_shape(builder), 1);
    if (chance(builder, 40))
        return make_collective(builder, OP_GroupNonUniformShuffleXor, value->shape,
                               NODES(value, gen_word_below(builder, size)));
    return make_collective(
        builder, OP_GroupNonUniformShuffle, value->shape,
        NODES(value, gen_in_range(builder, vector_of(builder, SCALAR_U32, 1), 0, size - 1, 1)));
}

// A lane with no neighbour at that distance gets an undefined value, and so selects another.
static const Node *gen_relative_shuffle(Builder *builder) {
    const uint32_t size = builder->options->profile.subgroup_size;
    const Shape *shape = vector_of(builder, gen_subgroup_shape(builder)->scalar, 1);
    const Node *value = gen_exact(builder, shape, 1);
    const Node *distance = gen_word_below(builder, size);
    const bool up = chance(builder, 50);
    const Node *moved =
        make_collective(builder, up ? OP_GroupNonUniformShuffleUp : OP_GroupNonUniformShuffleDown,
                        shape, NODES(value, distance));
    moved = symbol_read(builder, symbol_declare(builder, shape, moved, false));
    moved->symbol->hidden = true;
    const Node *own = make_builtin(builder, SpvBuiltInSubgroupLocalInvocationId);
    const Node *limit = up ? distance : make_bits(builder, own->shape, size - distance->bits);
    const Node *has_one = make_operation(builder, up ? OP_UGreaterThanEqual : OP_ULessThan,
                                         vector_of(builder, SCALAR_BOOL, 1), NODES(own, limit));
    return make_operation(builder, OP_Select, shape, NODES(has_one, moved, value));
}

static const Node *gen_quad(Builder *builder) {
    const Node *value = gen_exact(builder, gen_subgroup_shape(builder), 1);
    const bool swaps = chance(builder, 60);
    return make_collective(builder,
                           swaps ? OP_GroupNonUniformQuadSwap : OP_GroupNonUniformQuadBroadcast,
                           value->shape, NODES(value, gen_word_below(builder, swaps ? 3 : 4)));
}

static Op gen_reducing_op(Builder *builder, Scalar scalar) {
    static const Op of_floats[] = {OP_GroupNonUniformFAdd, OP_GroupNonUniformFMin,
                                   OP_GroupNonUniformFMax, OP_GroupNonUniformFAdd,
                                   OP_GroupNonUniformFMul};
    static const Op of_integers[] = {OP_GroupNonUniformIAdd,       OP_GroupNonUniformIMul,
                                     OP_GroupNonUniformUMin,       OP_GroupNonUniformUMax,
                                     OP_GroupNonUniformBitwiseAnd, OP_GroupNonUniformBitwiseOr,
                                     OP_GroupNonUniformBitwiseXor};
    if (scalar == SCALAR_BOOL)
        return OP_GroupNonUniformLogicalAnd + pick(builder, 3);
    if (scalar_is_float(scalar))
        return CHOOSE_FROM(builder->chooser, of_floats);
    const Op op = CHOOSE_FROM(builder->chooser, of_integers);
    if (scalar_is_signed(scalar) && (op == OP_GroupNonUniformUMin || op == OP_GroupNonUniformUMax))
        return op == OP_GroupNonUniformUMin ? OP_GroupNonUniformSMin : OP_GroupNonUniformSMax;
    return op;
}

static const Node *gen_reduction(Builder *builder, bool clustered) {
    const uint32_t size = builder->options->profile.subgroup_size;
    const Shape *shape = gen_subgroup_shape(builder);
    const Op op = gen_reducing_op(builder, shape->scalar);
    Fact want = fact_standard(shape->scalar);
    if (scalar_is_float(shape->scalar) &&
        (op == OP_GroupNonUniformFMul || shape->scalar == SCALAR_F16))
        want = fact_range(-1, 1);
    const Node *operands[2] = {gen_expression(builder, shape, &want, 1)};
    if (clustered)
        operands[1] = make_bits(builder, vector_of(builder, SCALAR_U32, 1),
                                1U << pick(builder, (uint32_t)ilogb(size) + 1));
    Node *node = make_collective(builder, op, shape, operands, 1 + clustered);
    // An exclusive minimum or maximum starts from an infinity.
    const bool may_exclude = op != OP_GroupNonUniformFMin && op != OP_GroupNonUniformFMax;
    node->literal = clustered ? SpvGroupOperationClusteredReduce : pick(builder, 2 + may_exclude);
    node->fact = op == OP_GroupNonUniformFAdd ? fact_grid(want.low * LARGEST_SUBGROUP,
                                                          want.high * LARGEST_SUBGROUP, want.step)
                                              : want;
    return node;
}

static const Node *gen_scan(Builder *builder) {
    return gen_reduction(builder, false);
}

static const Node *gen_clustered(Builder *builder) {
    return gen_reduction(builder, true);
}

void gen_subgroup_operation(Builder *builder) {
    static const struct {
        const Node *(*generate)(Builder *builder);
        VkSubgroupFeatureFlags needs;
    } kinds[] = {
        {gen_quad, VK_SUBGROUP_FEATURE_QUAD_BIT},
        {gen_vote, VK_SUBGROUP_FEATURE_VOTE_BIT},
        {gen_ballot, VK_SUBGROUP_FEATURE_BALLOT_BIT},
        {gen_ballot, VK_SUBGROUP_FEATURE_BALLOT_BIT},
        {gen_broadcast, VK_SUBGROUP_FEATURE_BALLOT_BIT},
        {gen_shuffle, VK_SUBGROUP_FEATURE_SHUFFLE_BIT},
        {gen_relative_shuffle, VK_SUBGROUP_FEATURE_SHUFFLE_RELATIVE_BIT},
        {gen_scan, VK_SUBGROUP_FEATURE_ARITHMETIC_BIT},
        {gen_scan, VK_SUBGROUP_FEATURE_ARITHMETIC_BIT},
        {gen_scan, VK_SUBGROUP_FEATURE_ARITHMETIC_BIT},
        {gen_clustered, VK_SUBGROUP_FEATURE_CLUSTERED_BIT},
    };
    const uint32_t kind =
        pick(builder, builder->program->stage == STAGE_COMPUTE ? COUNT_OF(kinds) : 1);
    if (!(builder->options->profile.subgroup_operations & kinds[kind].needs))
        return;
    builder->relaxed = false;
    builder->frame->routine->is_collective = true;
    builder->is_bare = chance(builder, 60);
    const Node *node = kinds[kind].generate(builder);
    builder->is_bare = false;
    if (may_use(builder, node->op))
        symbol_declare(builder, node->shape, node, false);
}
