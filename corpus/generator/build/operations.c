// Applies the operations of core/operations.def that have a signature. A new row there is generated
// with no more work; a row in `rules` below narrows its operands, and one in fact.c lets its result
// be used further.
#include "corpus/generator/build/builder.h"

#include <math.h>

typedef struct {
    double low, high; // both 0 for no limit
} Domain;

typedef struct {
    uint8_t grade;        // the best that it can give
    uint8_t extra_weight; // beyond 1
    bool jumps;           // it is discontinuous, so its operands must be exact
    Domain domains[3];    // where it is defined, and Vulkan bounds its error
} Rule;

#define EXACT(weight) {.extra_weight = (weight)}
#define WITHIN(...)                                                                                \
    {                                                                                              \
        .domains = { __VA_ARGS__ }                                                                 \
    }
#define STEPPED(...)                                                                               \
    {                                                                                              \
        .jumps = true, .domains = { __VA_ARGS__ }                                                  \
    }
#define FINE(weight, ...)                                                                          \
    {                                                                                              \
        .grade = GRADE_FINE, .extra_weight = (weight), .domains = { __VA_ARGS__ }                  \
    }
#define COARSE(...)                                                                                \
    {                                                                                              \
        .grade = GRADE_COARSE, .jumps = true, .domains = { __VA_ARGS__ }                           \
    }

static const Rule rules[OP_COUNT] = {
    [OP_IAdd] = EXACT(5),
    [OP_ISub] = EXACT(3),
    [OP_IMul] = EXACT(3),
    [OP_SNegate] = EXACT(1),
    [OP_BitwiseAnd] = EXACT(1),
    [OP_BitwiseXor] = EXACT(1),
    [OP_SClamp] = WITHIN({0, 0}, {-100, 1}, {1, 127}),
    [OP_UClamp] = WITHIN({0, 0}, {0, 7}, {7, 127}),
    [OP_FAdd] = EXACT(6),
    [OP_FSub] = EXACT(4),
    [OP_FMul] = EXACT(6),
    [OP_FNegate] = EXACT(1),
    [OP_Fma] = EXACT(1),
    [OP_Dot] = EXACT(1),
    [OP_FClamp] = WITHIN({0, 0}, {-16, 0.5}, {0.5, 16}),
    [OP_NClamp] = WITHIN({0, 0}, {-16, 0.5}, {0.5, 16}),
    [OP_FMix] = WITHIN({0, 0}, {0, 0}, {-1, 2}),
    [OP_Ldexp] = WITHIN({-64, 64}, {-3, 3}),
    [OP_Round] = STEPPED({0, 0}),
    [OP_RoundEven] = STEPPED({0, 0}),
    [OP_Trunc] = STEPPED({0, 0}),
    [OP_Floor] = STEPPED({0, 0}),
    [OP_Ceil] = STEPPED({0, 0}),
    [OP_Fract] = STEPPED({0, 0}),
    [OP_FSign] = STEPPED({0, 0}),
    [OP_Step] = STEPPED({0, 0}),
    [OP_FaceForward] = STEPPED({0, 0}),
    [OP_QuantizeToF16] = STEPPED({-64, 64}),
    [OP_FDiv] = FINE(4, {0, 0}, {0.25, 256}),
    [OP_Radians] = FINE(0, {0, 0}),
    [OP_Degrees] = FINE(0, {-32, 32}),
    [OP_Exp] = FINE(0, {-4, 4}),
    [OP_Exp2] = FINE(0, {-6, 6}),
    [OP_Log] = FINE(0, {0.125, 1024}),
    [OP_Log2] = FINE(0, {0.125, 1024}),
    [OP_Pow] = FINE(0, {0.125, 8}, {-2, 2}),
    [OP_Sqrt] = FINE(1, {0, 1024}),
    [OP_InverseSqrt] = FINE(0, {0.125, 1024}),
    [OP_Length] = FINE(0, {-64, 64}),
    [OP_Distance] = FINE(0, {-32, 32}, {-32, 32}),
    [OP_Normalize] = FINE(0, {0.25, 64}),
    [OP_FRem] = COARSE({-16, 16}, {0.25, 16}),
    [OP_FMod] = COARSE({-16, 16}, {0.25, 16}),
    [OP_SmoothStep] = COARSE({-4, 0}, {0.5, 4}, {-4, 4}),
    [OP_Refract] = COARSE({-1, 1}, {-1, 1}, {0, 2}),
    [OP_Sin] = COARSE({-3, 3}),
    [OP_Cos] = COARSE({-3, 3}),
    [OP_Tan] = COARSE({-1.25, 1.25}),
    [OP_Asin] = COARSE({-1, 1}),
    [OP_Acos] = COARSE({-1, 1}),
    [OP_Atan] = COARSE({-64, 64}),
    [OP_Atan2] = COARSE({-16, 16}, {0.25, 16}),
    [OP_Sinh] = COARSE({-4, 4}),
    [OP_Cosh] = COARSE({-4, 4}),
    [OP_Tanh] = COARSE({-4, 4}),
    [OP_Asinh] = COARSE({-4, 16}),
    [OP_Acosh] = COARSE({1, 64}),
    [OP_Atanh] = COARSE({-0.9375, 0.9375}),
};

static bool is_float_letter(char letter) {
    return letter == 'f' || letter == 'g' || letter == 'h' || letter == 'F';
}

static bool is_bool_letter(char letter) {
    return letter == 'b' || letter == 'B';
}

static bool has_two_widths(const Scalar palette[8]) {
    return scalar_width(palette[0]) != scalar_width(palette[7]);
}

static bool is_on_offer(const Builder *builder, Op op) {
    const Operation *operation = &operations[op];
    if (!operation->signature[0] || operation->family > FAMILY_GEOMETRY || !may_use(builder, op))
        return false;
    if (op == OP_IsNan || op == OP_IsInf) // always false, but for extreme floats
        return has_habit(builder, HABIT_EXTREME_FLOATS);
    if (op == OP_FConvert)
        return has_two_widths(builder->floats);
    if (op == OP_SConvert || op == OP_UConvert)
        return has_two_widths(builder->integers);
    const bool is_cast = operation->family == FAMILY_CONVERSION && op != OP_QuantizeToF16;
    return !builder->options->glsl || operation->glsl[0] || is_cast;
}

static MenuKind menu_of(Scalar scalar) {
    return scalar_is_float(scalar) ? MENU_FLOAT : scalar == SCALAR_BOOL ? MENU_BOOL : MENU_INTEGER;
}

// Operations must come in the order of their grades.
static void add_to_menu(Menu *menu, Op op, uint32_t weight) {
    for (; weight > 0 && menu->count[GRADE_COARSE] < MAX_MENU; weight--) {
        menu->ops[menu->count[GRADE_COARSE]] = op;
        for (Grade grade = rules[op].grade; grade < GRADE_COUNT; grade++)
            menu->count[grade]++;
    }
}

// Each program leaves out whole families, and a share of what remains.
void gen_menus(Builder *builder) {
    static const uint8_t kept_percents[] = {100, 100, 100, 70, 50, 25};
    uint32_t families = 1 << FAMILY_COMPARISON;
    for (Family family = FAMILY_CONVERSION; family <= FAMILY_GEOMETRY; family++)
        families |=
            (uint32_t)!chance(builder, family == FAMILY_INTEGER || family == FAMILY_FLOAT ? 4 : 22)
            << family;
    const uint32_t kept_percent = CHOOSE_FROM(builder->chooser, kept_percents);
    Random random = {choose_bits(builder->chooser, 2)};
    for (Grade grade = 0; grade < GRADE_COUNT; grade++)
        for (Op op = OP_ConvertFToU; op < OP_MatrixTimesScalar; op++) {
            const Rule *rule = &rules[op];
            if (rule->grade != grade || !is_on_offer(builder, op))
                continue;
            const char letter = operations[op].signature[0];
            const MenuKind kind = is_float_letter(letter)  ? MENU_FLOAT
                                  : is_bool_letter(letter) ? MENU_BOOL
                                                           : MENU_INTEGER;
            add_to_menu(&builder->whole_menus[kind], op,
                        1 + (operations[op].family == FAMILY_CONVERSION));
            if (random_below(&random, 100) < kept_percent + 8U * rule->extra_weight &&
                families >> operations[op].family & 1)
                add_to_menu(&builder->menus[kind], op,
                            1 + rule->extra_weight + (grade == GRADE_COARSE));
        }
}

static bool has_unsigned_result(Op op) {
    return op == OP_UDiv || op == OP_UMod || op == OP_UConvert || op == OP_ConvertFToU;
}

static bool gives(const Builder *builder, Op op, const Shape *shape) {
    const Scalar scalar = shape->scalar;
    const bool mixed = has_habit(builder, HABIT_MIXED_SIGNS);
    const bool glsl = builder->options->glsl;
    if (op == OP_Cross || op == OP_VectorTimesScalar)
        return op == OP_Cross ? shape->count == 3 : shape->count > 1;
    if (op == OP_LogicalAnd || op == OP_LogicalOr)
        return shape->count == 1 || !glsl;
    switch (operations[op].signature[0]) {
    case 'F':
    case 'B': return shape->count == 1;
    case 'g': return scalar != SCALAR_F64;
    case 'h': return scalar == SCALAR_F32;
    case 'w': return scalar_width(scalar) == 32;
    case 's': return scalar_is_signed(scalar) || mixed;
    case 'u': return !scalar_is_signed(scalar) || (mixed && !has_unsigned_result(op));
    default: return true;
    }
}

static Scalar gen_other_width(Builder *builder, const Scalar palette[8], Scalar unlike) {
    const Scalar scalar = palette[pick(builder, 8)];
    if (scalar_width(scalar) != scalar_width(unlike))
        return scalar;
    return scalar_width(unlike) == 32 ? palette[7] : palette[0];
}

// The type that the operands are based on.
static Scalar gen_base_scalar(Builder *builder, Op op, Scalar result) {
    const char letter = operations[op].signature[1];
    if (is_bool_letter(letter))
        return SCALAR_BOOL;
    if (op == OP_FConvert)
        return gen_other_width(builder, builder->floats, result);
    if (op == OP_SConvert || op == OP_UConvert)
        return gen_other_width(builder, builder->integers, result);
    if (is_float_letter(letter))
        return scalar_is_float(result) ? result : gen_float_scalar(builder);
    return scalar_is_integer(result) ? result : gen_integer_scalar(builder);
}

static const Shape *gen_operand_shape(Builder *builder, Op op, uint32_t index, Scalar base,
                                      uint32_t count) {
    const char letter = operations[op].signature[index + 1];
    if (!scalar_is_integer(base) && letter != 'w')
        return vector_of(builder, base, letter == 'F' ? 1 : count);
    if (letter == 'n')
        return vector_of(builder, gen_word_scalar(builder), 1);
    if (letter == 'k')
        return vector_of(builder, chance(builder, 30) ? gen_integer_scalar(builder) : base, count);
    if (op == OP_Ldexp)
        return vector_of(builder, SCALAR_I32, count);
    const bool same_type =
        op == OP_UDiv || op == OP_UMod || (op >= OP_BitFieldInsert && op <= OP_BitReverse);
    bool is_signed = letter == 's' || (letter != 'u' && scalar_is_signed(base));
    if (habit_chance(builder, HABIT_MIXED_SIGNS, 40) && !same_type)
        is_signed = !is_signed;
    return vector_of(builder, scalar_integer(scalar_width(base), is_signed), count);
}

static Fact limited(Fact want, double low, double high) {
    want.low = low;
    want.high = high;
    return want;
}

// A number must convert into the range of its new type, and be exact there if that is wanted.
static Fact conversion_want(Op op, const Shape *from, Scalar to, Fact want, Grade grade) {
    const bool to_half = to == SCALAR_F16;
    const double width = scalar_width(to);
    switch (op) {
    case OP_ConvertFToS:
        return limited(want, MAX(want.low, -exp2(width - 1)),
                       MIN(want.high, exp2(width - 1) - exp2(MAX(0, width - 12))));
    case OP_ConvertFToU:
        return limited(want, 0, MIN(want.high, exp2(width) - exp2(MAX(0, width - 12))));
    case OP_ConvertSToF:
    case OP_ConvertUToF: {
        const double limit = to_half ? 63 : grade == GRADE_EXACT ? 1023 : want.high;
        const double high = MIN(limit, fact_any(from->scalar, GRADE_EXACT).high);
        const bool is_whole = high == want.high;
        return is_whole ? want : limited(want, op == OP_ConvertSToF ? -high - 1 : 0, high);
    }
    case OP_FConvert: return to_half ? limited(want, -1024, 1024) : want;
    default: return want;
    }
}

static Fact gen_operand_want(Builder *builder, Op op, uint32_t index, const Shape *operand,
                             const Shape *result, Grade grade) {
    const Rule *rule = &rules[op];
    const bool exact =
        rule->jumps || !scalar_is_float(result->scalar) || !scalar_is_float(operand->scalar);
    const Fact want = fact_any(operand->scalar, exact ? GRADE_EXACT : MIN(grade, GRADE_FINE));
    switch (op) {
    case OP_ShiftLeftLogical:
    case OP_ShiftRightLogical:
    case OP_ShiftRightArithmetic:
        return index ? limited(want, 0, scalar_width(result->scalar) - 1) : want;
    case OP_SMod: // Vulkan leaves these undefined for negative operands
    case OP_SRem: return limited(want, index, want.high);
    case OP_UDiv:
    case OP_UMod:
    case OP_SDiv:
        if (index == 0)
            return want;
        return chance(builder, 25) ? limited(want, want.low, -2) : limited(want, 1, want.high);

    default: break;
    }
    if (operations[op].family == FAMILY_CONVERSION && op != OP_QuantizeToF16)
        return conversion_want(op, operand, result->scalar, want, grade);
    const Domain domain = rule->domains[MIN(index, 2)];
    if (domain.low == domain.high)
        return want;
    const bool may_mirror =
        op == OP_Normalize ||
        (index == 1 && (op == OP_FDiv || op == OP_Atan2 || op == OP_FRem || op == OP_FMod));
    return may_mirror && chance(builder, 30) ? limited(want, -domain.high, -domain.low)
                                             : limited(want, domain.low, domain.high);
}

// The operand to blame for a result with too many bits.
static uint32_t widest_operand(const Node *const *operands, uint32_t count) {
    uint32_t widest = 0;
    double most = -INFINITY;
    for (uint32_t i = 0; i < count; i++) {
        const Fact *fact = &operands[i]->fact;
        const double span =
            ldexp(fact->reach, fact->grade == GRADE_EXACT ? -MIN(fact->step, 0) : 0);
        if (span > most) {
            most = span;
            widest = i;
        }
    }
    return widest;
}

static bool is_acceptable(const Node *node, const Fact *want) {
    const double limit =
        node->shape->scalar == SCALAR_F16 || node->flags & ID_RELAXED ? 0x1p14 : 0x1p100;
    return node->fact.grade <= want->grade && node->fact.reach <= limit;
}

// Applies an operation, and narrows its operands while the result would be inexact or overflow.
const Node *gen_tamed(Builder *builder, Op op, const Shape *shape, const Fact *want,
                      const Node *const *operands, uint32_t count) {
    const Node *tamed[4];
    memcpy(tamed, operands, count * sizeof(const Node *));
    for (uint32_t attempt = 0;; attempt++) {
        const Node *node = make_operation(builder, op, shape, tamed, count);
        if (is_acceptable(node, want))
            return node;
        builder->size--;
        const uint32_t widest = widest_operand(tamed, count);
        const Domain domain = rules[op].domains[MIN(widest, 2)];
        if (attempt == count || domain.low != domain.high ||
            !scalar_is_float(tamed[widest]->shape->scalar))
            break;
        const bool narrow = shape->scalar == SCALAR_F16 || node->flags & ID_RELAXED;
        Fact small = narrow ? fact_grid(-4, 4, -1) : fact_grid(-32, 32, -3);
        small.grade = tamed[widest]->fact.grade;
        tamed[widest] = gen_fitted(builder, tamed[widest], &small);
    }
    return tamed[0]->shape == shape && is_acceptable(tamed[0], want) ? tamed[0] : nullptr;
}

const Node *gen_relative(Builder *builder, const Node *value, const Shape *shape) {
    constexpr uint32_t MAX_SIZE = 14;
    while (value->kind == NODE_OPERATION && value->count && chance(builder, 55))
        value = value->operands[pick(builder, value->count)];
    if (value->shape != shape || value->size > MAX_SIZE || value->has_effects)
        return nullptr;
    builder->size += value->size / 4;
    return value;
}

// Any constant but zero divides, save that -1 must not meet the least value.
static const Node *gen_divisor(Builder *builder, Op op, const Shape *shape, const Node *dividend) {
    const Fact any = fact_any(shape->scalar, GRADE_EXACT);
    const Node *divisor = gen_constant(builder, vector_of(builder, shape->scalar, 1), &any);
    const bool overflows =
        op == OP_SDiv && divisor->fact.low == -1 && dividend->fact.low == any.low;
    return make_bits(builder, shape, divisor->bits == 0 || overflows ? 2 : divisor->bits);
}

// One operand of an application, given those before it.
typedef struct {
    Op op;
    uint32_t index, count;
    const Shape *shape;
    Fact want;
    const Node *const *earlier;
} Operand;

static const Node *gen_constant_operand(Builder *builder, const Operand *operand) {
    const Op op = operand->op;
    if (operand->index == 1 && (op == OP_UDiv || op == OP_UMod || op == OP_SDiv) &&
        chance(builder, 70))
        return gen_divisor(builder, op, operand->shape, operand->earlier[0]);
    if ((op == OP_FClamp || op == OP_NClamp) && operand->index > 0 && chance(builder, 45))
        return make_number(builder, operand->shape, operand->index - 1); // as a saturation
    return gen_constant(builder, operand->shape, &operand->want);
}

static const Node *gen_operand(Builder *builder, const Operand *operand, uint32_t depth) {
    const bool is_related =
        operand->index > 0 && chance(builder, has_habit(builder, HABIT_REPEATS) ? 28 : 7);
    const Node *relative =
        is_related
            ? gen_relative(builder, operand->earlier[pick(builder, operand->index)], operand->shape)
            : nullptr;
    return relative ? gen_fitted(builder, relative, &operand->want)
                    : gen_expression(builder, operand->shape, &operand->want, depth);
}

// A bit field ends within its word, so the count rests on the offset.
static void limit_bit_field(Builder *builder, Operand *operand) {
    if (operand->index + 1 == operand->count)
        operand->want = fact_range(0, 32 - operand->earlier[operand->index - 1]->fact.high);
    else
        operand->want = fact_range(0, chance(builder, 30) ? 31 : 15);
}

// x op x, with x in the domain of the second operand, which is the narrower.
static const Node *gen_on_itself(Builder *builder, Op op, const Shape *shape, const Shape *operand,
                                 const Fact *want, uint32_t depth) {
    const char *signature = operations[op].signature;
    if (signature[1] != signature[2] && signature[2] != 'k')
        return nullptr;
    const Fact wanted = gen_operand_want(builder, op, 1, operand, shape, want->grade);
    const Node *value = gen_expression(builder, operand, &wanted, MIN(depth, 1));
    return gen_tamed(builder, op, shape, want, NODES(value, value));
}

const Node *gen_application(Builder *builder, Op op, const Shape *shape, const Fact *want,
                            const Node *first, uint32_t depth) {
    const char *signature = operations[op].signature;
    const uint32_t count = (uint32_t)strlen(signature) - 1;
    const bool reduces = signature[0] == 'F' || signature[0] == 'B';
    const uint32_t components = reduces ? 2 + pick(builder, 3) : shape->count;
    const Scalar base = gen_base_scalar(builder, op, shape->scalar);
    if (operations[op].family == FAMILY_COMPARISON && count == 2) {
        const Shape *left = gen_operand_shape(builder, op, 0, base, components);
        return gen_comparison(builder, op, shape, left,
                              gen_operand_shape(builder, op, 1, base, components), depth);
    }
    const uint32_t deep = chance(builder, first ? 40 : 70) ? pick(builder, count) : 0;
    const uint32_t constant_percent = first ? 70 : has_habit(builder, HABIT_CONSTANTS) ? 55 : 22;
    const Node *operands[4];
    if (count == 2 && !first && chance(builder, 7))
        return gen_on_itself(builder, op, shape,
                             gen_operand_shape(builder, op, 0, base, components), want, depth);
    for (uint32_t i = 0; i < count; i++) {
        Operand operand = {op, i, count, gen_operand_shape(builder, op, i, base, components),
                           .earlier = operands};
        operand.want = gen_operand_want(builder, op, i, operand.shape, shape, want->grade);
        if (signature[i + 1] == 'n')
            limit_bit_field(builder, &operand);
        if (i == deep && first && first->shape == operand.shape)
            operands[i] = gen_fitted(builder, first, &operand.want);
        else if (chance(builder, i != deep ? constant_percent : depth ? 2 : constant_percent / 4))
            operands[i] = gen_constant_operand(builder, &operand);
        else
            operands[i] =
                gen_operand(builder, &operand, i == deep ? depth : pick(builder, depth + 1));
    }
    return gen_tamed(builder, op, shape, want, operands, count);
}

const Node *gen_operation(Builder *builder, const Shape *shape, const Fact *want, uint32_t depth) {
    const Menu *menu = &builder->menus[menu_of(shape->scalar)];
    const uint32_t count = menu->count[want->grade];
    uint32_t index = pick(builder, MAX(count, 1));
    for (uint32_t attempt = 0; count && attempt < 6; attempt++, index = (index + 7) % count)
        if (gives(builder, menu->ops[index], shape))
            return gen_application(builder, menu->ops[index], shape, want, nullptr, depth);
    return shape->scalar == SCALAR_BOOL ? nullptr : gen_chain(builder, shape, want, depth);
}

static Op of_same_sign(const Builder *builder, Op op, const Shape *shape) {
    static const Op pairs[][2] = {{OP_SDiv, OP_UDiv},
                                  {OP_SMin, OP_UMin},
                                  {OP_SMax, OP_UMax},
                                  {OP_SMod, OP_UMod},
                                  {OP_ShiftRightArithmetic, OP_ShiftRightLogical}};
    for (uint32_t i = 0; i < COUNT_OF(pairs) && !gives(builder, op, shape); i++)
        if (op == pairs[i][0] || op == pairs[i][1])
            return pairs[i][op == pairs[i][0]];
    return op;
}

// Operations around one value, often alike and mostly with constants: what algebraic rules look
// for.
const Node *gen_chain(Builder *builder, const Shape *shape, const Fact *want, uint32_t depth) {
    static const Op float_kinds[][4] = {
        {OP_FAdd, OP_FSub, OP_FNegate, OP_FAdd}, {OP_FMul, OP_FDiv, OP_FNegate, OP_FMul},
        {OP_FMul, OP_FAdd, OP_FSub, OP_FDiv},    {OP_FMin, OP_FMax, OP_FAbs, OP_FNegate},
        {OP_FClamp, OP_FMix, OP_Fma, OP_FMul},   {OP_FNegate, OP_FAbs, OP_Floor, OP_FSign},
    };
    static const Op integer_kinds[][4] = {
        {OP_IAdd, OP_ISub, OP_SNegate, OP_IAdd},
        {OP_IMul, OP_SDiv, OP_UDiv, OP_SNegate},
        {OP_IMul, OP_IAdd, OP_ISub, OP_ShiftLeftLogical},
        {OP_BitwiseAnd, OP_BitwiseOr, OP_BitwiseXor, OP_Not},
        {OP_ShiftLeftLogical, OP_ShiftRightLogical, OP_ShiftRightArithmetic, OP_BitwiseAnd},
        {OP_SMin, OP_SMax, OP_UMin, OP_UMax},
        {OP_SAbs, OP_SNegate, OP_UMod, OP_SDiv},
    };
    const Op *kind = scalar_is_float(shape->scalar) ? CHOOSE_FROM(builder->chooser, float_kinds)
                                                    : CHOOSE_FROM(builder->chooser, integer_kinds);
    const Menu *menu = &builder->menus[menu_of(shape->scalar)];
    const Fact wanted = fact_any(shape->scalar, MIN(want->grade, GRADE_FINE));
    const bool was_bare = builder->is_bare;
    builder->is_bare |= chance(builder, 50);
    const Node *value = gen_expression(builder, shape, &wanted, builder->is_bare ? 0 : depth / 2);
    builder->is_bare = was_bare;
    for (uint32_t links = 2 + pick(builder, 3); links > 0; links--) {
        const Op like = of_same_sign(builder, kind[pick(builder, 4)], shape);
        const Op op = chance(builder, 25) && menu->count[wanted.grade]
                          ? menu->ops[pick(builder, menu->count[wanted.grade])]
                          : like;
        if (rules[op].grade > wanted.grade ||
            (rules[op].jumps && value->fact.grade != GRADE_EXACT) || !gives(builder, op, shape) ||
            !may_use(builder, op))
            continue;
        const Node *next = gen_application(builder, op, shape, &wanted, value, 0);
        value = next ? next : value;
    }
    return value;
}

// Any operation that gives the shape, whatever the menus favour.
const Node *gen_any_application(Builder *builder, const Shape *shape, const Fact *want,
                                const Node *first) {
    constexpr uint32_t ATTEMPTS = 6;
    const Menu *menu = &builder->whole_menus[menu_of(shape->scalar)];
    const uint32_t count = menu->count[want->grade];
    for (uint32_t attempt = 0; count && attempt < ATTEMPTS; attempt++) {
        const Op op = menu->ops[pick(builder, count)];
        if (gives(builder, op, shape) &&
            !(first && rules[op].jumps && first->fact.grade != GRADE_EXACT))
            return gen_application(builder, op, shape, want, first, 0);
    }
    return nullptr;
}
