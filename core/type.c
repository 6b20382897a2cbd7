#include "core/type.h"

const Type *type_leaf(const Type *type, uint32_t leaf) {
    while (type_is_composite(type)) {
        if (type->kind == TYPE_STRUCT) {
            uint32_t member = type->count - 1;
            while (member > 0 && type->members[member].first_leaf > leaf)
                member--;
            leaf -= type->members[member].first_leaf;
            type = type->members[member].type;
        } else {
            type = type->element;
            leaf %= MAX(type->leaf_count, 1);
        }
    }
    return type;
}

const char *type_name(Arena *arena, const Type *type) {
    const char *const scalar = scalar_name(type->scalar);
    switch (type->kind) {
    case TYPE_VOID: return "void";
    case TYPE_SCALAR: return scalar;
    case TYPE_VECTOR: return arena_printf(arena, "vec%u<%s>", type->count, scalar);
    case TYPE_MATRIX:
        return arena_printf(arena, "mat%ux%u<%s>", type->count, type->element->count, scalar);
    case TYPE_ARRAY:
        return arena_printf(arena, "%s[%u]", type_name(arena, type->element), type->count);
    case TYPE_RUNTIME_ARRAY: return arena_printf(arena, "%s[]", type_name(arena, type->element));
    case TYPE_STRUCT: return "struct";
    case TYPE_POINTER: return "pointer";
    case TYPE_IMAGE: return "image";
    case TYPE_SAMPLER: return "sampler";
    case TYPE_SAMPLED_IMAGE: return "sampled image";
    case TYPE_FUNCTION: return "function";
    default: return "unsupported type";
    }
}

static uint32_t elements_that_fit(const Layout *array, uint32_t offset, uint32_t memory_size) {
    const uint64_t first_end = (uint64_t)offset + array->element->size;
    if (array->stride == 0 || first_end > memory_size)
        return 0;
    return (uint32_t)(memory_size - first_end) / array->stride + 1;
}

static void add_leaves(Arena *arena, const Layout *layout, uint32_t offset, uint32_t memory_size,
                       Leaves *leaves) {
    const Type *const type = layout->type;
    if (!type_is_composite(type)) {
        LIST_PUSH(arena, leaves, (Leaf){offset, type});
        return;
    }
    if (type->kind != TYPE_STRUCT && type->element->leaf_count == 0)
        return;
    const uint32_t count = type->kind == TYPE_RUNTIME_ARRAY
                               ? elements_that_fit(layout, offset, memory_size)
                               : type->count;
    for (uint32_t i = 0; i < count; i++)
        add_leaves(arena, layout_child(layout, i),
                   offset + (uint32_t)layout_child_offset(layout, i), memory_size, leaves);
}

Leaves layout_leaves(Arena *arena, const Layout *layout, uint32_t memory_size) {
    Leaves leaves = {};
    LIST_RESERVE(arena, &leaves, layout->type->leaf_count);
    add_leaves(arena, layout, 0, memory_size, &leaves);
    return leaves;
}

const Layout *layout_runtime_array(const Layout *layout, uint32_t *offset) {
    *offset = 0;
    while (layout->type->kind == TYPE_STRUCT && layout->type->count > 0) {
        const MemberLayout *const last = &layout->members[layout->type->count - 1];
        *offset += last->offset;
        layout = last->layout;
    }
    return layout->type->kind == TYPE_RUNTIME_ARRAY ? layout : nullptr;
}

static void append_selector(Arena *arena, const Type *type, uint32_t index, Text *path) {
    if (type->kind == TYPE_VECTOR && index < 4)
        text_append(arena, path, ".%c", "xyzw"[index]);
    else if (type->kind != TYPE_STRUCT)
        text_append(arena, path, "[%u]", index);
    else if (type->members[index].name && type->members[index].name[0])
        text_append(arena, path, ".%s", type->members[index].name);
    else
        text_append(arena, path, ".%u", index);
}

static bool find_in_child(Arena *arena, const Layout *layout, uint32_t index, uint32_t offset,
                          Leaf *leaf, Text *path) {
    const uint64_t start = layout_child_offset(layout, index);
    if (start > offset ||
        !layout_find(arena, layout_child(layout, index), offset - (uint32_t)start, leaf, nullptr))
        return false;
    if (path) {
        append_selector(arena, layout->type, index, path);
        layout_find(arena, layout_child(layout, index), offset - (uint32_t)start, leaf, path);
    }
    leaf->offset += (uint32_t)start;
    return true;
}

bool layout_find(Arena *arena, const Layout *layout, uint32_t offset, Leaf *leaf, Text *path) {
    const Type *const type = layout->type;
    if (!type_is_composite(type)) {
        *leaf = (Leaf){0, type};
        return offset < layout->size;
    }
    if (type->kind == TYPE_ARRAY || type->kind == TYPE_RUNTIME_ARRAY) {
        const uint32_t index = offset / MAX(layout->stride, 1);
        return (type->kind == TYPE_RUNTIME_ARRAY || index < type->count) &&
               find_in_child(arena, layout, index, offset, leaf, path);
    }
    // Members come in any order, and the columns of a row-major matrix interleave.
    uint32_t unused = 0;
    if (offset >= layout->size && !layout_runtime_array(layout, &unused))
        return false;
    for (uint32_t i = 0; i < type->count; i++)
        if (find_in_child(arena, layout, i, offset, leaf, path))
            return true;
    return false;
}
