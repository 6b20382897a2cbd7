// Instructions on whole vectors and matrices. Each inherits its precision from the formula that it
// is written as here: Vulkan's, or for a determinant and an inverse, the textbook's.
#include "backends/reference/instructions/instructions.h"

enum { MOST_COMPONENTS = 4, MOST_ELEMENTS = 16 };

typedef struct {
    Column *leaves[MOST_ELEMENTS];
    uint32_t count;
} Operand;

static Operand operand_of(const Wave *wave, Formula *formula, uint32_t index) {
    Operand operand = {.count = wave_operand_count(wave, index)};
    for (uint32_t i = 0; i < operand.count; i++)
        operand.leaves[i] = formula_operand(formula, wave_operand(wave, index)[i]);
    return operand;
}

static Column *strided_dot(Floats f, Column *const *a, uint32_t stride, Column *const *b,
                           uint32_t count) {
    Column *sum = reals_multiply(f, a[0], b[0]);
    for (uint32_t i = 1; i < count; i++)
        sum = reals_add(f, sum, reals_multiply(f, a[i * stride], b[i]));
    return sum;
}

static Column *dot(Floats f, const Operand *a, const Operand *b) {
    return strided_dot(f, a->leaves, 1, b->leaves, a->count);
}

typedef void Geometry(Floats f, const Operand *x, Column **results);

static void dot_product(Floats f, const Operand *x, Column **results) {
    results[0] = dot(f, &x[0], &x[1]);
}

// sqrt(dot(x, x))
static void length(Floats f, const Operand *x, Column **results) {
    results[0] = reals_square_root(f, dot(f, x, x));
}

// length(x - y)
static void distance(Floats f, const Operand *x, Column **results) {
    Operand difference = {.count = x->count};
    for (uint32_t i = 0; i < x->count; i++)
        difference.leaves[i] =
            reals_settle(f.pool, reals_subtract(f, x[0].leaves[i], x[1].leaves[i]));
    length(f, &difference, results);
}

static void cross(Floats f, const Operand *x, Column **results) {
    for (uint32_t i = 0; i < 3; i++) {
        const uint32_t next = (i + 1) % 3;
        const uint32_t last = (i + 2) % 3;
        results[i] = reals_subtract(f, reals_multiply(f, x[0].leaves[next], x[1].leaves[last]),
                                    reals_multiply(f, x[1].leaves[next], x[0].leaves[last]));
    }
}

// x * inversesqrt(dot(x, x))
static void normalize(Floats f, const Operand *x, Column **results) {
    Column *const scale = reals_inverse_square_root(f, dot(f, x, x));
    for (uint32_t i = 0; i < x->count; i++)
        results[i] = reals_multiply(f, x->leaves[i], scale);
}

// dot(NRef, I) < 0 ? N : -N
static void face_forward(Floats f, const Operand *x, Column **results) {
    const Column *const faces =
        reals_compare(f, OP_FOrdLessThan, dot(f, &x[2], &x[1]), reals_constant(f, 0));
    for (uint32_t i = 0; i < x->count; i++)
        results[i] = columns_select(f.pool, faces, x->leaves[i], reals_negate(f, x->leaves[i]));
}

// I - 2 * dot(N, I) * N
static void reflect(Floats f, const Operand *x, Column **results) {
    Column *const scale = reals_multiply(f, reals_constant(f, 2), dot(f, &x[1], &x[0]));
    for (uint32_t i = 0; i < x->count; i++)
        results[i] = reals_subtract(f, x[0].leaves[i], reals_multiply(f, scale, x[1].leaves[i]));
}

// k < 0 ? 0 : eta * I - (eta * dot(N, I) + sqrt(k)) * N,
// where k = 1 - eta * eta * (1 - dot(N, I) * dot(N, I))
static void refract(Floats f, const Operand *x, Column **results) {
    Column *const zero = reals_constant(f, 0);
    Column *const one = reals_constant(f, 1);
    Column *const eta = x[2].leaves[0];
    Column *const cosine = dot(f, &x[1], &x[0]);
    Column *const sine_squared = reals_subtract(f, one, reals_multiply(f, cosine, cosine));
    Column *const k =
        reals_subtract(f, one, reals_multiply(f, reals_multiply(f, eta, eta), sine_squared));
    const Column *const reflects = reals_compare(f, OP_FOrdLessThan, k, zero);
    Column *const scale = reals_add(f, reals_multiply(f, eta, cosine),
                                    reals_square_root(f, reals_maximum(f, k, zero)));
    for (uint32_t i = 0; i < x->count; i++)
        results[i] = columns_select(f.pool, reflects, zero,
                                    reals_subtract(f, reals_multiply(f, eta, x[0].leaves[i]),
                                                   reals_multiply(f, scale, x[1].leaves[i])));
}

static const struct {
    Geometry *formula;
    FormulaKind kind;
} geometries[OP_COUNT] = {
    [OP_Dot] = {dot_product, FORMULA_ALGEBRAIC}, [OP_Cross] = {cross, FORMULA_ALGEBRAIC},
    [OP_Reflect] = {reflect, FORMULA_ALGEBRAIC}, [OP_Length] = {length, FORMULA_SEALED},
    [OP_Distance] = {distance, FORMULA_SEALED},  [OP_Normalize] = {normalize, FORMULA_SEALED},
    [OP_Refract] = {refract, FORMULA_SEALED},    [OP_FaceForward] = {face_forward, FORMULA_SEALED},
};

static void end_all(const Wave *wave, const Formula *formula, Reason reason) {
    Column **const results = wave->machine->results;
    for (uint32_t i = 0; i < wave_result_count(wave); i++)
        results[i] = formula_end(formula, results[i], nullptr, reason);
}

void interpret_geometry(Wave *wave, const Action *action) {
    const Op op = action->instruction->op;
    Formula formula = formula_begin(wave_floats(wave, action), geometries[op].kind);
    Operand operands[3];
    for (uint32_t i = 0; i < action->instruction->operand_count; i++)
        operands[i] = operand_of(wave, &formula, i);
    geometries[op].formula(formula.steps, operands, wave->machine->results);
    end_all(wave, &formula, REASON_INHERITED);
}

// The determinants of the parts of a square matrix, each computed once. A part is a set of rows and
// as many columns, each as a mask.
typedef struct {
    Floats f;
    const Operand *matrix;
    uint32_t size;
    Column *known[1 << MOST_COMPONENTS][1 << MOST_COMPONENTS];
} Minors;

// Expands along the first column.
static Column *minor(Minors *minors, uint32_t columns, uint32_t rows) {
    Column **const known = &minors->known[columns][rows];
    const uint32_t column = lanes_first(columns);
    const uint32_t others = columns & (columns - 1);
    bool subtracts = false;
    FOR_LANES (row, *known ? 0 : rows) {
        Column *term = minors->matrix->leaves[column * minors->size + row];
        if (others)
            term = reals_multiply(minors->f, term, minor(minors, others, rows & ~(1U << row)));
        *known = !*known     ? term
                 : subtracts ? reals_subtract(minors->f, *known, term)
                             : reals_add(minors->f, *known, term);
        subtracts = !subtracts;
    }
    return *known;
}

// Each cofactor over the determinant.
static void invert(Minors *minors, Column **results) {
    const uint32_t size = minors->size;
    const uint32_t all = (1U << size) - 1;
    Column *const determinant = minor(minors, all, all);
    for (uint32_t i = 0; i < size * size; i++) {
        const uint32_t column = i / size;
        const uint32_t row = i % size;
        Column *const cofactor = minor(minors, all & ~(1U << row), all & ~(1U << column));
        results[i] = reals_divide(minors->f,
                                  (row + column) % 2 ? reals_negate(minors->f, cofactor) : cofactor,
                                  determinant);
    }
}

static void square_matrix_function(Wave *wave, Floats f, Op op) {
    Formula formula = formula_begin(f, op == OP_Determinant ? FORMULA_ALGEBRAIC : FORMULA_SEALED);
    const Operand matrix = operand_of(wave, &formula, 0);
    Minors minors = {formula.steps, &matrix, wave_operand_type(wave, 0)->count, {{}}};
    const uint32_t all = (1U << minors.size) - 1;
    if (op == OP_Determinant)
        wave->machine->results[0] = minor(&minors, all, all);
    else
        invert(&minors, wave->machine->results);
    end_all(wave, &formula, REASON_TEXTBOOK);
}

// A vector is a row on the left of a product, and a column on the right.
static void matrix_product(Wave *wave, Floats f, Op op) {
    Formula formula = formula_begin(f, FORMULA_ALGEBRAIC);
    const Operand left = operand_of(wave, &formula, 0);
    const Operand right = operand_of(wave, &formula, 1);
    const uint32_t inner = wave_operand_type(wave, 0)->count;
    const uint32_t rows = op == OP_VectorTimesMatrix ? 1 : left.count / inner;
    for (uint32_t i = 0; i < wave_result_count(wave); i++)
        wave->machine->results[i] = strided_dot(formula.steps, &left.leaves[i % rows], rows,
                                                &right.leaves[i / rows * inner], inner);
    end_all(wave, &formula, REASON_INHERITED);
}

void interpret_matrix(Wave *wave, const Action *action) {
    const Op op = action->instruction->op;
    const Floats f = wave_floats(wave, action);
    const uint32_t count = wave_operand_count(wave, 0);
    if (op == OP_Determinant || op == OP_MatrixInverse) {
        square_matrix_function(wave, f, op);
    } else if (op == OP_MatrixTimesScalar || op == OP_OuterProduct) { // correctly rounded
        for (uint32_t i = 0; i < wave_result_count(wave); i++)
            wave->machine->results[i] = reals_multiply(f, wave_operand(wave, 0)[i % count],
                                                       wave_operand(wave, 1)[i / count]);
    } else {
        matrix_product(wave, f, op);
    }
}
