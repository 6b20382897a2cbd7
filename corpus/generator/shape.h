// The types of a generated program, and how they lie in a buffer. Equal shapes are one object.
#pragma once

#include "core/type.h"

constexpr uint32_t MAX_FIELDS = 5;

typedef struct Shape Shape;
struct Shape {
    TypeKind kind;  // a scalar, vector, matrix, array or struct
    Scalar scalar;  // of its first leaf
    uint32_t count; // components, columns, elements or fields; 1 for a scalar
    uint32_t leaf_count;
    uint32_t scalars; // 1 << Scalar, for each that it holds
    uint32_t index;   // in Shapes.all
    const Shape *element;
    const Shape *fields[MAX_FIELDS];
};

typedef struct {
    Arena *arena;
    LIST(const Shape *) all; // each after those that it is made of
    const Shape *vectors[SCALAR_COUNT][5];
} Shapes;

const Shape *shape_vector(Shapes *shapes, Scalar scalar, uint32_t count); // 1 gives a scalar
const Shape *shape_matrix(Shapes *shapes, Scalar scalar, uint32_t columns, uint32_t rows);
const Shape *shape_array(Shapes *shapes, const Shape *element, uint32_t count);
const Shape *shape_struct(Shapes *shapes, const Shape *const *fields, uint32_t count); // always new

static inline const Shape *shape_child(const Shape *shape, uint32_t index) {
    return shape->kind == TYPE_STRUCT ? shape->fields[index] : shape->element;
}

static inline bool shape_is_plain(const Shape *shape) {
    return shape->kind == TYPE_SCALAR || shape->kind == TYPE_VECTOR;
}

static inline bool shape_is_aggregate(const Shape *shape) {
    return shape->kind == TYPE_ARRAY || shape->kind == TYPE_STRUCT;
}

// What is left once every array is indexed.
static inline const Shape *shape_innermost(const Shape *shape) {
    while (shape->kind == TYPE_ARRAY)
        shape = shape->element;
    return shape;
}

// Of a stage's input or output, whose vectors each fit one location.
static inline uint32_t shape_location_count(const Shape *shape) {
    return shape_is_plain(shape) ? 1 : shape->count;
}

typedef enum { RULE_STD430, RULE_STD140, RULE_SCALAR } LayoutRule;

typedef struct {
    LayoutRule rule;
    bool row_major;
    uint32_t gap; // added to every stride; a multiple of 32, and 0 in GLSL
} Packing;

static inline uint32_t align_up(uint32_t offset, uint32_t alignment) {
    return (offset + alignment - 1) / alignment * alignment;
}

uint32_t shape_alignment(const Shape *shape, Packing packing);
uint32_t shape_size(const Shape *shape, Packing packing);
// Between the elements of an array, or the columns (or rows, if row-major) of a matrix.
uint32_t shape_stride(const Shape *shape, Packing packing);
// With `field` equal to the count, the end of the last.
uint32_t shape_field_offset(const Shape *shape, Packing packing, uint32_t field);
