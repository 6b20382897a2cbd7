// Expressions that build composites, take them apart, or multiply matrices.
#include "corpus/generator/build/builder.h"

// What a part must be: nothing coarse is moved around, and a struct's fields are standard.
static Fact part_want(const Shape *whole, const Shape *part, const Fact *want) {
    if (shape_innermost(whole)->kind == TYPE_STRUCT)
        return fact_standard(part->scalar);
    return *want;
}

// Such as vec4(a, b.xy, c).
static const Node *gen_vector_of_pieces(Builder *builder, const Shape *shape, const Fact *want,
                                        uint32_t depth) {
    const Node *pieces[4];
    uint32_t count = 0;
    for (uint32_t left = shape->count; left > 0; count++) {
        const uint32_t size = 1 + pick(builder, MIN(left, shape->count - 1));
        pieces[count] = gen_expression(builder, vector_of(builder, shape->scalar, size), want,
                                       pick(builder, depth + 1));
        left -= size;
    }
    return make_construct(builder, shape, pieces, count);
}

const Node *gen_construct(Builder *builder, const Shape *shape, const Fact *want, uint32_t depth) {
    const uint32_t way = shape->kind == TYPE_VECTOR ? pick(builder, 4) : 0;
    if (way == 1)
        return make_construct(builder, shape,
                              NODES(gen_expression(builder, shape->element, want, depth)));
    if (way == 2)
        return gen_vector_of_pieces(builder, shape, want, depth);
    const Node **parts = NEW_ARRAY(builder->arena, const Node *, shape->count);
    const uint32_t deep = pick(builder, shape->count);
    for (uint32_t i = 0; i < shape->count; i++) {
        const Shape *part = shape_child(shape, i);
        const Fact wanted = part_want(shape, part, want);
        parts[i] = gen_expression(builder, part, &wanted,
                                  i == deep ? depth : chance(builder, 20) && depth);
    }
    return make_construct(builder, shape, parts, shape->count);
}

static const Node *gen_shuffle(Builder *builder, const Shape *shape, const Node *first,
                               const Fact *want) {
    const Shape *other = vector_of(builder, shape->scalar, 2 + pick(builder, 3));
    const Node *second = gen_expression(builder, other, want, chance(builder, 40));
    Node *node = make_node(builder, NODE_SWIZZLE, shape, NODES(first, second));
    node->fact = fact_join(first->fact, second->fact);
    for (uint32_t i = 0; i < shape->count; i++)
        node->components[i] = (uint8_t)pick(builder, first->shape->count + other->count);
    return node;
}

// Part of a composite that is a value, and no variable.
const Node *gen_extraction(Builder *builder, const Shape *shape, const Fact *want, uint32_t depth) {
    Shapes *shapes = &builder->program->shapes;
    const uint32_t count = 2 + pick(builder, 3);
    if (!shape_is_plain(shape) || habit_chance(builder, HABIT_ARRAYS, 20)) {
        if (shape->leaf_count > 8)
            return nullptr;
        return gen_element(builder, gen_expression(builder, shape_array(shapes, shape, count), want,
                                                   MAX(depth, 1)));
    }
    if (shape->count > 1 && scalar_is_float(shape->scalar) &&
        habit_chance(builder, HABIT_MATRICES, 30)) {
        const Shape *matrix = shape_matrix(shapes, shape->scalar, count, shape->count);
        return gen_element(builder, gen_expression(builder, matrix, want, depth));
    }
    const Shape *whole = vector_of(builder, shape->scalar, count);
    const Node *vector = chance(builder, 35) ? gen_construct(builder, whole, want, depth)
                                             : gen_expression(builder, whole, want, MAX(depth, 1));
    if (shape->count > 1 && chance(builder, 35) && !builder->options->glsl)
        return gen_shuffle(builder, shape, vector, want);
    return gen_resized(builder, vector, shape->count);
}

// A heavy diagonal keeps a matrix far from singular.
static const Node *gen_regular_matrix(Builder *builder, const Shape *shape) {
    const Shape *scalar = shape->element->element;
    const Node *columns[4];
    for (uint32_t column = 0; column < shape->count; column++) {
        const Node *cells[4];
        for (uint32_t row = 0; row < shape->count; row++)
            cells[row] = row == column ? gen_in_range(builder, scalar, 4, 6, 0)
                                       : gen_in_range(builder, scalar, -1, 1, 0);
        columns[column] = make_construct(builder, shape->element, cells, shape->count);
    }
    return make_construct(builder, shape, columns, shape->count);
}

static const Node *gen_product(Builder *builder, Op op, const Shape *shape, const Shape *left,
                               const Shape *right, const Fact *want, uint32_t depth) {
    if (!may_use(builder, op))
        return nullptr;
    Fact small = fact_standard(shape->scalar);
    small.grade = MIN(want->grade, GRADE_FINE);
    const Node *factors[2];
    for (uint32_t i = 0; i < 2; i++)
        factors[i] =
            habit_chance(builder, HABIT_CONSTANTS, 35)
                ? gen_constant(builder, i ? right : left, &small)
                : gen_expression(builder, i ? right : left, &small, pick(builder, depth + 1));
    return gen_tamed(builder, op, shape, want, factors, 2);
}

static const Node *gen_matrix_result(Builder *builder, const Shape *shape, const Fact *want,
                                     uint32_t side, uint32_t depth) {
    Shapes *shapes = &builder->program->shapes;
    const Scalar scalar = shape->scalar;
    const uint32_t columns = shape->count, rows = shape->element->count;
    if (columns == rows && want->grade == GRADE_COARSE && chance(builder, 40) &&
        may_use(builder, OP_MatrixInverse))
        return make_operation(builder, OP_MatrixInverse, shape,
                              NODES(gen_regular_matrix(builder, shape)));
    switch (pick(builder, 4)) {
    case 0:
        return gen_product(builder, OP_MatrixTimesScalar, shape, shape, shape->element->element,
                           want, depth);
    case 1:
        return gen_product(builder, OP_OuterProduct, shape, shape->element,
                           vector_of(builder, scalar, columns), want, depth);
    case 2: {
        const Shape *left = shape_matrix(shapes, scalar, side, rows);
        return gen_product(builder, OP_MatrixTimesMatrix, shape, left,
                           shape_matrix(shapes, scalar, columns, side), want, depth);
    }
    default: {
        const Shape *turned = shape_matrix(shapes, scalar, shape->element->count, shape->count);
        return make_operation(builder, OP_Transpose, shape,
                              NODES(gen_expression(builder, turned, want, depth)));
    }
    }
}

const Node *gen_matrix_operation(Builder *builder, const Shape *shape, const Fact *want,
                                 uint32_t depth) {
    Shapes *shapes = &builder->program->shapes;
    const Scalar scalar = shape->scalar;
    const uint32_t side = 2 + pick(builder, 5) / 2;
    if (shape->kind == TYPE_MATRIX)
        return gen_matrix_result(builder, shape, want, side, depth);
    if (shape->kind == TYPE_SCALAR) {
        if (want->grade != GRADE_COARSE || !may_use(builder, OP_Determinant))
            return nullptr;
        const Node *matrix =
            gen_in_range(builder, shape_matrix(shapes, scalar, side, side), -4, 4, 0);
        return make_operation(builder, OP_Determinant, shape, NODES(matrix));
    }
    const Shape *vector = vector_of(builder, scalar, side);
    if (chance(builder, 40))
        return gen_product(builder, OP_VectorTimesMatrix, shape, vector,
                           shape_matrix(shapes, scalar, shape->count, side), want, depth);
    return gen_product(builder, OP_MatrixTimesVector, shape,
                       shape_matrix(shapes, scalar, side, shape->count), vector, want, depth);
}
