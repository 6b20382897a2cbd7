// What GLSL says in one operator or constructor, and SPIR-V only part by part. The tree holds the
// parts, and the node at their top remembers the short form. Operands are leaves, since the long
// form evaluates them again for each part.
#include "corpus/generator/build/builder.h"

static const Node *with_idiom(Builder *builder, const Node *expansion, const char *spelling,
                              const Node *const *operands, uint32_t count) {
    Idiom idiom = {.spelling = spelling, .count = count};
    memcpy(idiom.operands, operands, count * sizeof(const Node *));
    Node *node = arena_copy(builder->arena, expansion, sizeof(Node));
    node->idiom = arena_copy(builder->arena, &idiom, sizeof idiom);
    node->is_constant = false;
    return node;
}

static const Node *gen_small(Builder *builder, const Shape *shape) {
    const Fact small = scalar_is_float(shape->scalar) && !shape_is_aggregate(shape)
                           ? fact_grid(-4, 4, -2)
                           : fact_standard(shape->scalar);
    return gen_expression(builder, shape, &small, 0);
}

static const Node *make_equality(Builder *builder, const Node *first, const Node *second) {
    const Shape *shape = first->shape, *truth = vector_of(builder, SCALAR_BOOL, 1);
    if (shape_is_plain(shape)) {
        const Op op = scalar_is_float(shape->scalar) ? OP_FOrdEqual
                      : shape->scalar == SCALAR_BOOL ? OP_LogicalEqual
                                                     : OP_IEqual;
        const Node *equal = make_operation(
            builder, op, vector_of(builder, SCALAR_BOOL, shape->count), NODES(first, second));
        return shape->count == 1 ? equal : make_operation(builder, OP_All, truth, NODES(equal));
    }
    const Node *all = nullptr;
    for (uint32_t i = 0; i < shape->count; i++) {
        const Node *equal =
            make_equality(builder, make_child(builder, first, i), make_child(builder, second, i));
        all = all ? make_operation(builder, OP_LogicalAnd, truth, NODES(all, equal)) : equal;
    }
    return all;
}

static const Node *gen_whole_equality(Builder *builder) {
    const Shape *shape = gen_shape(builder);
    if (shape->leaf_count > 8)
        return nullptr;
    const Node *first = gen_small(builder, shape);
    const Node *second = chance(builder, 30) ? first : gen_small(builder, shape);
    const Node *equal = make_equality(builder, first, second);
    if (chance(builder, 40))
        return with_idiom(builder,
                          make_operation(builder, OP_LogicalNot, equal->shape, NODES(equal)),
                          "!=", NODES(first, second));
    return with_idiom(builder, equal, "==", NODES(first, second));
}

static const Node *gen_truth_of_number(Builder *builder, const Shape *shape) {
    const Scalar scalar =
        chance(builder, 50) ? gen_float_scalar(builder) : gen_integer_scalar(builder);
    const Node *number = gen_in_range(builder, vector_of(builder, scalar, shape->count), 0, 2, 1);
    const Op op = scalar_is_float(scalar) ? OP_FUnordNotEqual : OP_INotEqual;
    return with_idiom(
        builder,
        make_operation(builder, op, shape, NODES(number, make_bits(builder, number->shape, 0))),
        nullptr, NODES(number));
}

static const Node *gen_by_columns(Builder *builder, const Shape *shape) {
    static const struct {
        Op op;
        const char *spelling;
    } ways[] = {{OP_FAdd, "+"}, {OP_FSub, "-"}, {OP_FMul, "matrixCompMult"}};
    const uint32_t way = pick(builder, COUNT_OF(ways));
    const bool with_scalar = chance(builder, 30) && ways[way].op != OP_FMul;
    const Node *first = gen_small(builder, shape);
    const Node *second = gen_small(builder, with_scalar ? shape->element->element : shape);
    const Node *columns[4];
    for (uint32_t i = 0; i < shape->count; i++) {
        const Node *other = with_scalar ? make_construct(builder, shape->element, NODES(second))
                                        : make_child(builder, second, i);
        columns[i] = make_operation(builder, ways[way].op, shape->element,
                                    NODES(make_child(builder, first, i), other));
    }
    return with_idiom(builder, make_construct(builder, shape, columns, shape->count),
                      ways[way].spelling, NODES(first, second));
}

// mat3(x) has x along its diagonal; mat3(m) has what it can from m, and the rest from the identity.
static const Node *gen_matrix_from_one(Builder *builder, const Shape *shape) {
    const Shape *cell = shape->element->element;
    const uint32_t given_columns = 2 + pick(builder, 3), given_rows = 2 + pick(builder, 3);
    const bool resizes = chance(builder, 60);
    const Node *source =
        gen_small(builder, resizes ? shape_matrix(&builder->program->shapes, shape->scalar,
                                                  given_columns, given_rows)
                                   : cell);
    const Node *columns[4];
    for (uint32_t column = 0; column < shape->count; column++) {
        const Node *cells[4];
        for (uint32_t row = 0; row < shape->element->count; row++)
            if (resizes && column < given_columns && row < given_rows)
                cells[row] = make_child(builder, make_child(builder, source, column), row);
            else
                cells[row] =
                    row == column && !resizes ? source : make_number(builder, cell, row == column);
        columns[column] = make_construct(builder, shape->element, cells, shape->element->count);
    }
    return with_idiom(builder, make_construct(builder, shape, columns, shape->count), nullptr,
                      NODES(source));
}

// A constructor takes the first components of a longer vector or a matrix, and converts them.
static const Node *gen_truncation(Builder *builder, const Shape *shape) {
    const bool of_matrix = habit_chance(builder, HABIT_MATRICES, 50);
    const Scalar scalar =
        of_matrix || chance(builder, 50) ? gen_float_scalar(builder) : gen_integer_scalar(builder);
    const Shape *from =
        of_matrix ? shape_matrix(&builder->program->shapes, scalar, 2, 2 + pick(builder, 2))
                  : vector_of(builder, scalar, MIN(shape->count + 1, 4));
    const Node *source = gen_in_range(builder, from, 0, 8, 0);
    const Node *parts[4];
    for (uint32_t i = 0; i < shape->count; i++) {
        const Node *vector =
            of_matrix ? make_child(builder, source, i / from->element->count) : source;
        parts[i] = make_conversion(builder, make_child(builder, vector, i % vector->shape->count),
                                   shape->scalar);
    }
    return with_idiom(
        builder, shape->count == 1 ? parts[0] : make_construct(builder, shape, parts, shape->count),
        nullptr, NODES(source));
}

const Node *gen_idiom(Builder *builder, const Shape *shape, const Fact *want) {
    const bool first_way = !chance(builder, 50);
    const Node *node;
    if (shape->kind == TYPE_MATRIX) {
        node = first_way ? gen_by_columns(builder, shape) : gen_matrix_from_one(builder, shape);
    } else if (shape->scalar == SCALAR_BOOL) {
        node = first_way && shape->count == 1 ? gen_whole_equality(builder)
                                              : gen_truth_of_number(builder, shape);
    } else if (first_way) {
        const Node *truth = gen_exact(builder, vector_of(builder, SCALAR_BOOL, shape->count), 1);
        node = with_idiom(builder, make_conversion(builder, truth, shape->scalar), nullptr,
                          NODES(truth));
    } else {
        node = gen_truncation(builder, shape);
    }
    return node && node->fact.grade <= want->grade ? node : nullptr;
}
