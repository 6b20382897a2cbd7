// Vectors and matrices, by the formulas that Vulkan gives their precision from.
#include "backends/jit/lower/lowering.h"

enum { MOST_LEAVES = 16 };

typedef struct {
    Real items[MOST_LEAVES];
    uint32_t count;
} Reals;

typedef struct {
    Floats floats;
    Reals operands[3];
    Real result[MOST_LEAVES];
} Formula;

static void read_operands(Lowering *lowering, const Instruction *instruction, Formula *formula) {
    formula->floats =
        lower_floats(lowering, instruction, lower_type_of(lowering, instruction->result)->scalar);
    for (uint32_t i = 0; i < MIN(instruction->operand_count, 3U); i++) {
        const Type *type = lower_type_of(lowering, instruction->operands[i]);
        if (type->leaf_count > MOST_LEAVES || type->scalar != formula->floats.scalar)
            UNSUPPORTED(lowering, "the operands of %%%u are of unusual types", instruction->result);
        const Bits *leaves = lower_operand(lowering, instruction, i);
        formula->operands[i].count = type->leaf_count;
        for (uint32_t leaf = 0; leaf < type->leaf_count; leaf++)
            formula->operands[i].items[leaf] = real_from_bits(&formula->floats, leaves[leaf]);
    }
}

static void write_result(Lowering *lowering, const Instruction *instruction,
                         const Formula *formula) {
    Bits *result = lower_result(lowering, instruction);
    for (uint32_t i = 0; i < lower_type_of(lowering, instruction->result)->leaf_count; i++)
        result[i] = real_to_bits(&formula->floats, formula->result[i]);
}

// The first's terms are `stride` apart.
static Real sum_of_products(const Floats *floats, const Real *first, uint32_t stride,
                            const Real *second, uint32_t count) {
    Real sum = real_multiply(floats, first[0], second[0]);
    for (uint32_t i = 1; i < count; i++)
        sum = real_add(floats, real_multiply(floats, first[i * stride], second[i]), sum);
    return sum;
}

static Real dot(const Floats *floats, const Reals *first, const Reals *second) {
    return sum_of_products(floats, first->items, 1, second->items, first->count);
}

static Real length(const Floats *floats, const Reals *vector) {
    return vector->count == 1 ? real_abs(floats, vector->items[0])
                              : real_sqrt(floats, dot(floats, vector, vector));
}

// ab - cd
static Real product_difference(const Floats *floats, Real a, Real b, Real c, Real d) {
    const Real first = real_multiply(floats, a, b);
    return real_subtract(floats, first, real_multiply(floats, c, d));
}

static void refract(Formula *formula) {
    const Floats *floats = &formula->floats;
    const Reals *incident = &formula->operands[0], *normal = &formula->operands[1];
    const Real eta = formula->operands[2].items[0], one = real_constant(floats, 1);
    const Real cosine = dot(floats, normal, incident);
    const Real sine_squared = real_subtract(floats, one, real_multiply(floats, cosine, cosine));
    const Real k = real_subtract(
        floats, one, real_multiply(floats, real_multiply(floats, eta, eta), sine_squared));
    const Real root = real_sqrt(floats, k);
    const Real bend = real_add(floats, real_multiply(floats, eta, cosine), root);
    const Value reflected = real_is(floats, k, LESS, 0);
    for (uint32_t i = 0; i < incident->count; i++) {
        const Real ray =
            product_difference(floats, eta, incident->items[i], bend, normal->items[i]);
        formula->result[i] = real_select(floats, reflected, real_constant(floats, 0), ray);
    }
}

static void compute_geometry(Op op, Formula *formula) {
    const Floats *floats = &formula->floats;
    Reals *x = &formula->operands[0];
    const Reals *y = &formula->operands[1];
    Real *result = formula->result;
    switch (op) {
    case OP_Dot: result[0] = dot(floats, x, y); break;
    case OP_Length: result[0] = length(floats, x); break;
    case OP_Distance:
        for (uint32_t i = 0; i < x->count; i++)
            x->items[i] = real_subtract(floats, x->items[i], y->items[i]);
        result[0] = length(floats, x);
        break;
    case OP_Cross:
        for (uint32_t i = 0; i < 3; i++)
            result[i] = product_difference(floats, x->items[(i + 1) % 3], y->items[(i + 2) % 3],
                                           x->items[(i + 2) % 3], y->items[(i + 1) % 3]);
        break;
    case OP_Normalize: {
        const Real size = length(floats, x);
        const Real inverse = real_divide(floats, real_constant(floats, 1), size);
        for (uint32_t i = 0; i < x->count; i++)
            result[i] = x->count == 1 ? real_divide(floats, x->items[i], size)
                                      : real_multiply(floats, x->items[i], inverse);
        break;
    }
    case OP_Reflect: {
        const Real twice = real_scale(floats, dot(floats, y, x), 2);
        for (uint32_t i = 0; i < x->count; i++)
            result[i] =
                real_subtract(floats, x->items[i], real_multiply(floats, twice, y->items[i]));
        break;
    }
    case OP_FaceForward: {
        const Value facing = real_is(floats, dot(floats, &formula->operands[2], y), LESS, 0);
        for (uint32_t i = 0; i < x->count; i++)
            result[i] = real_select(floats, facing, x->items[i], real_negate(floats, x->items[i]));
        break;
    }
    default: refract(formula);
    }
}

void lower_geometry(Lowering *lowering, const Instruction *instruction) {
    Formula formula = {};
    read_operands(lowering, instruction, &formula);
    compute_geometry(instruction->op, &formula);
    write_result(lowering, instruction, &formula);
}

// Of the columns and rows whose bits are set, expanded along the first of those columns. Numbering
// finds the minors that repeat.
static Real determinant(const Formula *formula, uint32_t size, uint32_t columns, uint32_t rows) {
    const Floats *floats = &formula->floats;
    const Real *column = formula->operands[0].items + size * (uint32_t)__builtin_ctz(columns);
    const uint32_t other_columns = columns & (columns - 1);
    Real sum = {};
    for (uint32_t rest = rows, term = 0; rest; rest &= rest - 1, term++) {
        const uint32_t row = (uint32_t)__builtin_ctz(rest);
        if (!other_columns)
            return column[row];
        const Real product = real_multiply(
            floats, column[row], determinant(formula, size, other_columns, rows ^ 1U << row));
        sum = term ? real_operate(floats, term % 2 ? IR_FSUB : IR_FADD, sum, product) : product;
    }
    return sum;
}

static void invert(Formula *formula, uint32_t size) {
    const Floats *floats = &formula->floats;
    const uint32_t all = (1U << size) - 1;
    const Real whole = determinant(formula, size, all, all);
    for (uint32_t i = 0; i < size * size; i++) {
        const uint32_t column = i / size, row = i % size;
        const Real minor = determinant(formula, size, all ^ 1U << row, all ^ 1U << column);
        formula->result[i] =
            real_divide(floats, (column + row) % 2 ? real_negate(floats, minor) : minor, whole);
    }
}

// Every product is of two matrices, if a vector is one row or one column.
static void multiply(Formula *formula, uint32_t inner) {
    const Reals *left = &formula->operands[0], *right = &formula->operands[1];
    const uint32_t rows = left->count / inner, columns = right->count / inner;
    for (uint32_t i = 0; i < MIN(rows * columns, (uint32_t)MOST_LEAVES); i++)
        formula->result[i] = sum_of_products(&formula->floats, left->items + i % rows, rows,
                                             right->items + i / rows * inner, inner);
}

void lower_matrix(Lowering *lowering, const Instruction *instruction) {
    if (instruction->op == OP_MatrixTimesScalar) {
        lower_componentwise(lowering, instruction, lower_float_component);
        return;
    }
    Formula formula = {};
    read_operands(lowering, instruction, &formula);
    const uint32_t size = lower_type_of(lowering, instruction->operands[0])->count;
    if (instruction->op == OP_Determinant)
        formula.result[0] = determinant(&formula, size, (1U << size) - 1, (1U << size) - 1);
    else if (instruction->op == OP_MatrixInverse)
        invert(&formula, size);
    else
        multiply(&formula, instruction->op == OP_OuterProduct ? 1 : size);
    write_result(lowering, instruction, &formula);
}
