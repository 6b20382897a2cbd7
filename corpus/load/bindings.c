// A compiler's own tests often leave every binding at 0, where no pipeline could hold both a buffer
// and an image. Such variables are given free numbers, so that the shader can run at all.
#include "corpus/load/readers.h"

#include <stdlib.h>

static const Type *image_of(const Variable *variable) {
    return variable->type->kind == TYPE_SAMPLED_IMAGE ? variable->type->element : variable->type;
}

static bool can_share(const Variable *first, const Variable *second) {
    if (first->descriptor_count != second->descriptor_count)
        return false;
    if (first->kind != VARIABLE_HANDLE || second->kind != VARIABLE_HANDLE)
        return first->kind == second->kind;
    const Type *a = image_of(first), *b = image_of(second);
    if (a->kind == TYPE_SAMPLER || b->kind == TYPE_SAMPLER)
        return !a->image.storage && !b->image.storage;
    return a->scalar == b->scalar && a->image.dim == b->image.dim &&
           a->image.arrayed == b->image.arrayed && a->image.storage == b->image.storage &&
           a->image.multisampled == b->image.multisampled && a->image.format == b->image.format;
}

// Within a binding, buffers come first, and so keep their number.
static int compare_bindings(const void *first, const void *second) {
    const Variable *a = *(const Variable *const *)first, *b = *(const Variable *const *)second;
    const uint32_t keys[][2] = {
        {a->set, b->set},   {a->binding, b->binding},
        {a->kind, b->kind}, {a->type->kind == TYPE_SAMPLER, b->type->kind == TYPE_SAMPLER},
        {a->id, b->id},
    };
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (keys[i][0] != keys[i][1])
            return keys[i][0] < keys[i][1] ? -1 : 1;
    return 0;
}

static void mark_clashes(Arena *arena, const EntryPoint *entry, bool *clashes) {
    const uint32_t count = entry->variables.count;
    if (count < 2)
        return;
    const Variable **sorted = arena_copy(arena, entry->variables.items, count * sizeof *sorted);
    qsort(sorted, count, sizeof *sorted, compare_bindings);
    const Variable *owner = sorted[0];
    for (uint32_t i = 1; i < count; i++) {
        if (sorted[i]->set != owner->set || sorted[i]->binding != owner->binding)
            owner = sorted[i];
        else if (owner->binding != NONE && !can_share(owner, sorted[i]))
            clashes[sorted[i]->id] = true;
    }
}

bool separate_bindings(Arena *arena, const Module *module, Words *words) {
    bool *clashes = NEW_ARRAY(arena, bool, module->bound);
    for (uint32_t i = 0; i < module->entry_points.count; i++)
        mark_clashes(arena, &module->entry_points.items[i], clashes);
    uint32_t highest = 0;
    for (uint32_t i = 0; i < module->variables.count; i++)
        if (module->variables.items[i].binding != NONE)
            highest = MAX(highest, module->variables.items[i].binding);

    uint32_t *data = nullptr;
    for (uint32_t i = 0; i < module->first_function && highest < INT32_MAX; i++) {
        const Instruction *instruction = &module->instructions[i];
        const uint32_t *operands = instruction->operands;
        if (instruction->op != OP_Decorate || instruction->operand_count < 3 ||
            operands[1] != SpvDecorationBinding || !clashes[operands[0]])
            continue;
        if (!data)
            data = arena_copy(arena, words->data, words->count * sizeof *data);
        data[&operands[2] - module->words.data] = ++highest;
    }
    if (data)
        words->data = data;
    return data != nullptr;
}
