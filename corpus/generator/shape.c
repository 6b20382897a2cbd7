// Shapes, and Vulkan's "Offset and Stride Assignment" for them.
#include "corpus/generator/shape.h"

static const Shape *add(Shapes *shapes, Shape shape) {
    shape.index = shapes->all.count;
    const Shape *added = arena_copy(shapes->arena, &shape, sizeof shape);
    LIST_PUSH(shapes->arena, &shapes->all, added);
    return added;
}

static Shape repeated(TypeKind kind, const Shape *element, uint32_t count) {
    return (Shape){.kind = kind,
                   .scalar = element->scalar,
                   .count = count,
                   .leaf_count = count * element->leaf_count,
                   .scalars = element->scalars,
                   .element = element};
}

static const Shape *intern(Shapes *shapes, TypeKind kind, const Shape *element, uint32_t count) {
    for (uint32_t i = element->index; i < shapes->all.count; i++) {
        const Shape *known = shapes->all.items[i];
        if (known->kind == kind && known->element == element && known->count == count)
            return known;
    }
    return add(shapes, repeated(kind, element, count));
}

const Shape *shape_vector(Shapes *shapes, Scalar scalar, uint32_t count) {
    const Shape **known = &shapes->vectors[scalar][count];
    if (*known)
        return *known;
    if (count > 1)
        return *known = add(shapes, repeated(TYPE_VECTOR, shape_vector(shapes, scalar, 1), count));
    return *known = add(shapes, (Shape){.kind = TYPE_SCALAR,
                                        .scalar = scalar,
                                        .count = 1,
                                        .leaf_count = 1,
                                        .scalars = 1U << scalar});
}

const Shape *shape_matrix(Shapes *shapes, Scalar scalar, uint32_t columns, uint32_t rows) {
    return intern(shapes, TYPE_MATRIX, shape_vector(shapes, scalar, rows), columns);
}

const Shape *shape_array(Shapes *shapes, const Shape *element, uint32_t count) {
    return intern(shapes, TYPE_ARRAY, element, count);
}

const Shape *shape_struct(Shapes *shapes, const Shape *const *fields, uint32_t count) {
    Shape shape = {.kind = TYPE_STRUCT, .scalar = fields[0]->scalar, .count = count};
    for (uint32_t i = 0; i < count; i++) {
        shape.fields[i] = fields[i];
        shape.leaf_count += fields[i]->leaf_count;
        shape.scalars |= fields[i]->scalars;
    }
    return add(shapes, shape);
}

static uint32_t vector_alignment(Scalar scalar, uint32_t count, Packing packing) {
    return scalar_size(scalar) * (packing.rule == RULE_SCALAR ? 1 : count == 3 ? 4 : count);
}

// A matrix lies as an array of vectors: this is their length.
static uint32_t matrix_run(const Shape *matrix, Packing packing) {
    return packing.row_major ? matrix->count : matrix->element->count;
}

uint32_t shape_alignment(const Shape *shape, Packing packing) {
    if (shape_is_plain(shape))
        return vector_alignment(shape->scalar, shape->count, packing);
    uint32_t alignment = packing.rule == RULE_STD140 ? 16 : 1;
    if (shape->kind == TYPE_MATRIX)
        return MAX(alignment, vector_alignment(shape->scalar, matrix_run(shape, packing), packing));
    for (uint32_t i = 0; i < (shape->kind == TYPE_STRUCT ? shape->count : 1); i++) {
        const uint32_t inner = shape_alignment(shape_child(shape, i), packing);
        alignment = MAX(alignment, inner);
    }
    return alignment;
}

uint32_t shape_stride(const Shape *shape, Packing packing) {
    const uint32_t size = shape->kind == TYPE_MATRIX
                              ? scalar_size(shape->scalar) * matrix_run(shape, packing)
                              : shape_size(shape->element, packing);
    return align_up(size, shape_alignment(shape, packing)) + packing.gap;
}

uint32_t shape_field_offset(const Shape *shape, Packing packing, uint32_t field) {
    uint32_t offset = 0;
    for (uint32_t i = 0; i < shape->count; i++) {
        offset = align_up(offset, shape_alignment(shape->fields[i], packing));
        if (i == field)
            break;
        offset += shape_size(shape->fields[i], packing);
    }
    return offset;
}

uint32_t shape_size(const Shape *shape, Packing packing) {
    switch (shape->kind) {
    case TYPE_MATRIX:
        return shape_stride(shape, packing) * (shape->leaf_count / matrix_run(shape, packing));
    case TYPE_ARRAY: return shape_stride(shape, packing) * shape->count;
    case TYPE_STRUCT:
        return align_up(shape_field_offset(shape, packing, shape->count),
                        shape_alignment(shape, packing));
    default: return scalar_size(shape->scalar) * shape->count;
    }
}
