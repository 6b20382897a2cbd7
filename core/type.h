// SPIR-V types, and where their scalars lie in memory.
#pragma once

#include "core/scalar.h"

#include <spirv/unified1/spirv.h>

typedef uint32_t Id;
#define NONE UINT32_MAX // no index, member, location or binding

typedef enum {
    TYPE_VOID,
    TYPE_SCALAR,
    TYPE_VECTOR,
    TYPE_MATRIX,
    TYPE_ARRAY,
    TYPE_RUNTIME_ARRAY,
    TYPE_STRUCT,
    TYPE_POINTER,
    TYPE_IMAGE,
    TYPE_SAMPLER,
    TYPE_SAMPLED_IMAGE,
    TYPE_FUNCTION,
    TYPE_UNSUPPORTED, // an entry point that uses one is refused
} TypeKind;

typedef struct Type Type;
typedef struct Layout Layout;

typedef struct {
    const Type *type;
    const char *name;    // or null
    uint32_t first_leaf; // among the struct's leaves
    SpvBuiltIn builtin;  // or SpvBuiltInMax
    uint32_t flags;      // IdFlag
} Member;

typedef struct {
    SpvDim dim;
    bool depth, arrayed, multisampled;
    bool storage; // read and written with no sampler
    SpvImageFormat format;
} ImageType;

// A leaf is a scalar, a pointer or a handle. A value is its leaves in declaration order, matrices
// column-major. Counts and sizes saturate at UINT32_MAX.
struct Type {
    TypeKind kind;
    Id id;
    Scalar scalar;  // of a scalar, vector or matrix; an image's sampled type; U64 for a pointer
    uint32_t count; // components, columns, elements or members; 1 for a scalar
    uint32_t leaf_count; // a runtime array has none
    uint32_t depth;
    // The component, column, element, pointee, image or return type.
    const Type *element;
    const Member *members;
    SpvStorageClass storage; // of a pointer
    uint32_t array_stride;   // the decoration, also on a pointer; or 0
    ImageType image;
    const Layout *packed;    // 4 bytes a leaf, or 8 for 64-bit scalars, pointers and handles
    const Layout *decorated; // as Offset, ArrayStride, MatrixStride and RowMajor say
};

typedef struct {
    uint32_t offset;
    const Layout *layout;
} MemberLayout;

// A type as it lies in one place. A row-major matrix is one whose columns have a small stride and
// whose components have a large one, so nothing else needs to know about majorness.
struct Layout {
    const Type *type;
    uint32_t size;   // to the end of the last leaf; a runtime array counts as empty
    uint32_t stride; // between components, columns or elements
    const Layout *element;
    const MemberLayout *members;
};

static inline bool type_is_composite(const Type *type) {
    return type->kind >= TYPE_VECTOR && type->kind <= TYPE_STRUCT;
}

static inline const Type *type_child(const Type *type, uint32_t index) {
    return type->kind == TYPE_STRUCT ? type->members[index].type : type->element;
}

static inline uint32_t type_child_first_leaf(const Type *type, uint32_t index) {
    return type->kind == TYPE_STRUCT ? type->members[index].first_leaf
                                     : index * type->element->leaf_count;
}

static inline const Layout *layout_child(const Layout *layout, uint32_t index) {
    return layout->members ? layout->members[index].layout : layout->element;
}

static inline uint64_t layout_child_offset(const Layout *layout, uint32_t index) {
    return layout->members ? layout->members[index].offset : (uint64_t)index * layout->stride;
}

const Type *type_leaf(const Type *type, uint32_t leaf);
const char *type_name(Arena *arena, const Type *type); // "f32", "vec3<f16>", "mat2x4<f32>"

typedef struct {
    uint32_t offset;
    const Type *type;
} Leaf;

typedef LIST(Leaf) Leaves;

// The leaves in order. A runtime array has as many elements as fit in `memory_size` bytes.
Leaves layout_leaves(Arena *arena, const Layout *layout, uint32_t memory_size);
// The runtime array that ends a block, and its offset; or null.
const Layout *layout_runtime_array(const Layout *layout, uint32_t *offset);
// The leaf that holds a byte, or false for padding. `path`, unless null, gets such as ".m[1].y".
bool layout_find(Arena *arena, const Layout *layout, uint32_t offset, Leaf *leaf, Text *path);
