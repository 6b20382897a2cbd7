// Operations that look at how a number is represented: bit casts, packing, results in two parts,
// and single operations on floats of every size.
#include "corpus/generator/build/builder.h"

#include <math.h>

static const Node *masked(Builder *builder, const Node *value, uint64_t keep, uint64_t set) {
    const Shape *shape = value->shape;
    value = make_operation(builder, OP_BitwiseAnd, shape,
                           NODES(value, make_bits(builder, shape, keep)));
    return make_operation(builder, OP_BitwiseOr, shape,
                          NODES(value, make_bits(builder, shape, set)));
}

// With its sign, the last bit of its exponent and three more bits free, a float is from 2 to 8.
static const uint64_t FREE_BITS[] = {0x8780, 0x80f00000, 0x801e000000000000};
static const uint64_t TWO[] = {0x4000, 0x40000000, 0x4000000000000000};

static const Node *float_from_bits(Builder *builder, Op op, const Shape *shape, const Node *bits) {
    Node *node = make_operation(builder, op, shape, NODES(bits));
    node->fact = fact_grid(-8, 8, -2);
    return node;
}

static const Node *gen_unpacked(Builder *builder, const Shape *shape, const Fact *want,
                                uint32_t depth) {
    const bool is_signed = chance(builder, 50);
    const Node *word = gen_exact(builder, vector_of(builder, SCALAR_U32, 1), depth);
    if (shape->count == 2 && (want->grade == GRADE_EXACT || chance(builder, 35)))
        return float_from_bits(builder, OP_UnpackHalf2x16, shape,
                               masked(builder, word, FREE_BITS[0] * 0x10001, TWO[0] * 0x10001));
    const Op op = shape->count == 2 ? (is_signed ? OP_UnpackSnorm2x16 : OP_UnpackUnorm2x16)
                                    : (is_signed ? OP_UnpackSnorm4x8 : OP_UnpackUnorm4x8);
    return make_operation(builder, op, shape, NODES(word));
}

static const Node *gen_float_from_integer(Builder *builder, const Shape *shape, const Fact *want,
                                          uint32_t depth) {
    const Scalar scalar = shape->scalar;
    const bool unpacks = shape->count == 2 || (shape->count == 4 && want->grade != GRADE_EXACT);
    if (scalar == SCALAR_F32 && unpacks && chance(builder, 70))
        return gen_unpacked(builder, shape, want, depth);
    if (scalar == SCALAR_F64 && shape->count == 1 && chance(builder, 60)) {
        const Shape *word = vector_of(builder, SCALAR_U32, 1);
        const Node *high =
            masked(builder, gen_exact(builder, word, depth), FREE_BITS[2] >> 32, TWO[2] >> 32);
        const Node *words = make_construct(builder, vector_of(builder, SCALAR_U32, 2),
                                           NODES(make_bits(builder, word, 0), high));
        return float_from_bits(builder, OP_PackDouble2x32, shape, words);
    }
    const Scalar integer = scalar_integer(scalar_width(scalar), chance(builder, 50));
    if (!computes_with(builder, integer))
        return nullptr;
    const Node *bits = gen_exact(builder, vector_of(builder, integer, shape->count), depth);
    const uint32_t width = scalar - SCALAR_F16;
    return float_from_bits(builder, OP_Bitcast, shape,
                           masked(builder, bits, FREE_BITS[width], TWO[width]));
}

static const Node *gen_packed(Builder *builder, const Shape *shape, uint32_t depth) {
    static const Op packs[] = {OP_PackHalf2x16, OP_PackSnorm2x16, OP_PackUnorm2x16, OP_PackSnorm4x8,
                               OP_PackUnorm4x8};
    const Op op = CHOOSE_FROM(builder->chooser, packs);
    const uint32_t count = op == OP_PackSnorm4x8 || op == OP_PackUnorm4x8 ? 4 : 2;
    const Fact want =
        op == OP_PackHalf2x16 ? fact_grid(-1024, 1024, -12) : fact_grid(-1.5, 1.5, -8);
    const Node *value =
        gen_expression(builder, vector_of(builder, SCALAR_F32, count), &want, depth);
    Node *node = make_operation(builder, op, shape, NODES(value));
    node->fact.grade = GRADE_COARSE; // each field may be rounded either way
    return node;
}

// The sign of a zero may be lost, so the bits of a float are known only away from it.
static const Node *gen_nonzero(Builder *builder, const Shape *shape, uint32_t depth) {
    return chance(builder, 30) ? gen_in_range(builder, shape, -64, -0.25, depth)
                               : gen_in_range(builder, shape, 0.25, 64, depth);
}

static const Node *gen_integer_from_bits(Builder *builder, const Shape *shape, uint32_t depth) {
    const uint32_t bits = scalar_width(shape->scalar) * shape->count;
    const Scalar other_sign =
        scalar_integer(scalar_width(shape->scalar), !scalar_is_signed(shape->scalar));
    const Scalar drawn =
        chance(builder, 35) ? gen_float_scalar(builder) : gen_integer_scalar(builder);
    const Scalar from = drawn == shape->scalar || bits % scalar_width(drawn) ? other_sign : drawn;
    const uint32_t count = bits / scalar_width(from);
    if (count > 4)
        return nullptr;
    const Shape *source = vector_of(builder, from, count);
    if (from == SCALAR_F64 && shape->scalar == SCALAR_U32 && count == 1)
        return make_operation(builder, OP_UnpackDouble2x32, shape,
                              NODES(gen_nonzero(builder, source, depth)));
    // GLSL can change the width only between a scalar integer and a vector.
    const bool is_packing = scalar_is_integer(from) && (count == 1 || shape->count == 1) &&
                            MAX(count, shape->count) != 3;
    if (count != shape->count &&
        (builder->options->glsl ? !is_packing : count % shape->count && shape->count % count))
        return nullptr;
    const Fact any = fact_any(from, GRADE_EXACT);
    const Node *value = scalar_is_float(from) ? gen_nonzero(builder, source, depth)
                        : chance(builder, 25) ? gen_constant(builder, source, &any)
                                              : gen_expression(builder, source, &any, depth);
    return make_operation(builder, OP_Bitcast, shape, NODES(value));
}

const Node *gen_reinterpretation(Builder *builder, const Shape *shape, const Fact *want,
                                 uint32_t depth) {
    if (!may_use(builder, OP_Bitcast))
        return nullptr;
    if (scalar_is_float(shape->scalar))
        return gen_float_from_integer(builder, shape, want, depth);
    if (shape->scalar == SCALAR_U32 && shape->count == 1 && want->grade == GRADE_COARSE)
        return gen_packed(builder, shape, depth);
    return gen_integer_from_bits(builder, shape, depth);
}

// A new variable, or a swizzle or component of one.
static const Node *gen_fresh_place(Builder *builder, const Shape *shape, const Fact *fact) {
    const uint32_t drawn = gen_component_count(builder), count = MAX(shape->count, drawn);
    const Shape *whole = vector_of(builder, shape->scalar, count);
    const bool in_part = count > shape->count;
    Symbol *symbol = symbol_declare(builder, whole,
                                    in_part ? gen_constant(builder, whole, fact) : nullptr, true);
    symbol->fact = *fact;
    const Node *place = make_symbol(builder, symbol);
    if (count == 1)
        return place;
    uint8_t components[4];
    const uint32_t turn = pick(builder, count);
    for (uint32_t i = 0; i < shape->count; i++)
        components[i] = (uint8_t)((turn + count - i) % count);
    return in_part || turn ? make_swizzle(builder, place, components, shape->count) : place;
}

void gen_split(Builder *builder) {
    static const Op splits[] = {OP_Modf,      OP_Frexp,      OP_Modf,         OP_Frexp,
                                OP_IAddCarry, OP_ISubBorrow, OP_UMulExtended, OP_SMulExtended};
    const Op op = CHOOSE_FROM(builder->chooser, splits);
    if (!may_use(builder, op))
        return;
    const uint32_t count = gen_component_count(builder);
    const bool is_float = op == OP_Modf || op == OP_Frexp;
    const uint32_t width = builder->options->glsl ? 32 : scalar_width(gen_integer_scalar(builder));
    const Scalar scalar =
        is_float ? gen_float_scalar(builder) : scalar_integer(width, op == OP_SMulExtended);
    const Shape *shape = vector_of(builder, scalar, count);
    const Fact want = fact_standard(scalar);
    const Node *operands[2];
    for (uint32_t i = 0; i < (is_float ? 1 : 2); i++)
        operands[i] = gen_expression(builder, shape, &want, pick(builder, 3));
    const Fact first = op == OP_Frexp ? fact_grid(-1, 1, scalar == SCALAR_F16 ? -6 : -11) : want;
    const Fact second = op == OP_Frexp ? fact_range(-8, 8) : want;
    const Node *places[2];
    places[0] = gen_fresh_place(builder, shape, &first);
    places[1] = gen_fresh_place(
        builder, op == OP_Frexp ? vector_of(builder, SCALAR_I32, count) : shape, &second);
    const Node *operation = make_operation(builder, op, nullptr, operands, is_float ? 1 : 2);
    memcpy(add_statement(builder, STATEMENT_SPLIT, operation)->places, places, sizeof places);
    builder->size += 4;
}

// Infinity and NaN have a meaning only where they are preserved.
static const Node *gen_special_constant(Builder *builder, const Shape *shape) {
    static const double specials[] = {0, -0.0, INFINITY, -INFINITY, NAN};
    const Fact standard = fact_standard(shape->scalar);
    if (chance(builder, 50) &&
        builder->program->float_modes[shape->scalar - SCALAR_F16] & FLOAT_PRESERVE_SPECIALS)
        return make_number(builder, shape, CHOOSE_FROM(builder->chooser, specials));
    return gen_constant(builder, shape, &standard);
}

// Nothing is known of these operands, so the result goes straight out.
void gen_extreme_result(Builder *builder) {
    static const Op ops[] = {OP_FAdd,  OP_FSub,      OP_FMul,        OP_FDiv,         OP_FNegate,
                             OP_FAbs,  OP_FMin,      OP_FMax,        OP_Floor,        OP_Ceil,
                             OP_Trunc, OP_RoundEven, OP_FSign,       OP_Fract,        OP_FConvert,
                             OP_Step,  OP_Sqrt,      OP_InverseSqrt, OP_Log2,         OP_Atan,
                             OP_Atan2, OP_NMin,      OP_NMax,        OP_QuantizeToF16};
    const Op op = chance(builder, 45) ? OP_FOrdEqual + pick(builder, OP_IsInf - OP_FOrdEqual + 1)
                                      : CHOOSE_FROM(builder->chooser, ops);
    const Scalar scalar = gen_float_scalar(builder), other = gen_float_scalar(builder);
    const Shape *shape = vector_of(builder, scalar, gen_component_count(builder));
    const char *signature = operations[op].signature;
    const bool unspeakable = builder->options->glsl && !operations[op].glsl[0] && op != OP_FConvert;
    if (!(builder->stored_scalars >> scalar & 1) || !may_use(builder, op) || unspeakable ||
        (op == OP_FConvert && scalar == other) || (signature[0] == 'g' && scalar == SCALAR_F64) ||
        (signature[0] == 'h' && scalar != SCALAR_F32))
        return;
    const Node *operands[2];
    const uint32_t count = (uint32_t)strlen(signature) - 1;

    operands[0] = gen_lane_input(builder, shape, fact_extreme());
    if (op == OP_Sqrt || op == OP_InverseSqrt || op == OP_Log2)
        operands[0] = make_operation(builder, OP_FAbs, shape, operands, 1);
    if (count > 1)
        operands[1] = chance(builder, 45) ? gen_special_constant(builder, shape)
                                          : gen_lane_input(builder, shape, fact_extreme());
    const Scalar result = signature[0] == 'b' ? SCALAR_BOOL : op == OP_FConvert ? other : scalar;
    const Node *value =
        make_operation(builder, op, vector_of(builder, result, shape->count), operands, count);
    if (result == SCALAR_BOOL && shape->count == 1 && chance(builder, 35))
        value = make_operation(builder, OP_LogicalNot, value->shape, NODES(value));
    gen_result(builder, value);
}
