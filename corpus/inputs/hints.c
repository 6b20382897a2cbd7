// The tree that holds hints, and how hints combine.
#include "corpus/inputs/uses.h"

void hints_add_constant(Hints *hints, Constant constant) {
    for (uint32_t i = 0; i < hints->constant_count; i++)
        if (hints->constants[i].bits == constant.bits)
            return;
    if (hints->constant_count < MAX_HINT_CONSTANTS)
        hints->constants[hints->constant_count++] = constant;
}

void hints_merge(Hints *into, const Hints *from) {
    into->flags |= from->flags;
    if (from->limit && (!into->limit || from->limit < into->limit))
        into->limit = from->limit;
    if (!into->address)
        into->address = from->address;
    for (uint32_t i = 0; i < from->constant_count; i++)
        hints_add_constant(into, from->constants[i]);
}

Hints hints_with(const Hints *inherited, const Use *use) {
    Hints hints = use ? use->hints : (Hints){};
    hints_merge(&hints, inherited);
    return hints;
}

Hints hints_around(const Use *use) {
    Hints hints = {};
    for (; use; use = use->parent)
        hints_merge(&hints, &use->hints);
    return hints;
}

static void gather(const Use *use, Hints *hints) {
    if (!use)
        return;
    hints_merge(hints, &use->hints);
    if (use->children && use->type->kind != TYPE_POINTER)
        for (uint32_t i = 0; i < use_child_count(use); i++)
            gather(use->children[i], hints);
}

Hints hints_within(const Use *use) {
    Hints hints = hints_around(use);
    gather(use, &hints);
    return hints;
}

uint32_t use_child_count(const Use *use) {
    switch (use->type->kind) {
    case TYPE_STRUCT:
    case TYPE_MATRIX:
    case TYPE_VECTOR: return use->type->count;
    case TYPE_ARRAY:
    case TYPE_RUNTIME_ARRAY:
    case TYPE_POINTER: return use->type->element != nullptr;
    default: return 0;
    }
}

const Use *use_child(const Use *use, uint32_t index) {
    if (!use || !use->children)
        return nullptr;
    return use->children[index < use_child_count(use) ? index : 0];
}

Use *use_create(Arena *arena, const Type *type) {
    Use *use = NEW(arena, Use);
    use->type = type;
    return use;
}

// What has no parts stands for them itself.
Use *use_grow(Arena *arena, Use *use, uint32_t index) {
    const uint32_t count = use_child_count(use);
    if (count == 0)
        return use;
    if (!use->children)
        use->children = NEW_ARRAY(arena, Use *, count);
    index = index < count ? index : 0;
    if (!use->children[index]) {
        use->children[index] = use_create(arena, type_child(use->type, index));
        use->children[index]->parent = use->type->kind == TYPE_POINTER ? nullptr : use;
    }
    return use->children[index];
}

const Use *use_of_variable(const Uses *uses, const Variable *variable) {
    const Use *contents = use_child(uses->by_id[variable->id], 0);
    return variable->is_descriptor_array ? use_child(contents, 0) : contents;
}
