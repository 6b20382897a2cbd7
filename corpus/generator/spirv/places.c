// Reads and writes of variables and their parts: by access chain where the variable is in memory,
// and otherwise by taking values apart and putting them together.
#include "corpus/generator/spirv/printer.h"

constexpr uint32_t MAX_CHAIN = 16;

static Id type_of(Printer *printer, const Node *node) {
    return spirv_type(printer, node->shape, nullptr);
}

bool spirv_is_addressable(const Printer *printer, const Node *node) {
    while (node->kind == NODE_ELEMENT)
        node = node->operands[0];
    if (node->kind != NODE_SYMBOL)
        return node->kind == NODE_PLACE_CHOICE;
    const Storage *storage = &printer->storage[node->symbol->index];
    return storage->in_memory && !storage->loaded;
}

// Whether it is an element of an array that has variable pointers into it.
static bool is_pointed_at(const Node *place) {
    const Symbol *root = node_root(place);
    return root->is_pointed_at && place->shape == root->shape->element;
}

Id spirv_pointer_type(Printer *printer, const Node *place) {
    const Symbol *root = node_root(place);
    const SpvStorageClass storage = spirv_storage_class(printer, root);
    const Id pointee = spirv_type(printer, place->shape, root->buffer);
    if (!is_pointed_at(place))
        return editor_pointer_type(printer->editor, storage, pointee);
    Id *type = &printer->storage[root->index].element_pointer;
    if (!*type) {
        editor_capability(printer->editor, SpvCapabilityVariablePointers);
        *type = editor_declare(printer->editor, SpvOpTypePointer, 0, WORDS(storage, pointee));
        editor_decorate(printer->editor, *type, SpvDecorationArrayStride,
                        WORDS(shape_stride(root->shape, root->buffer->packing)));
    }
    return *type;
}

static Id index_value(Printer *printer, const Node *index) {
    if (!index->is_constant)
        return spirv_value(printer, index);
    spirv_type(printer, index->shape, nullptr);
    return editor_constant(printer->editor, index->shape->scalar, index->bits);
}

static Id emit_chain(Printer *printer, const Node *place, const Id *chain, uint32_t count) {
    return spirv_emit(printer, spell_oddly(printer) ? OP_InBoundsAccessChain : OP_AccessChain,
                      spirv_pointer_type(printer, place), (Words){chain, count});
}

static Id load_address(Printer *printer, const Buffer *buffer) {
    const Id type = printer->address_type, pointer = printer->addressed_block;
    const Id holder =
        spirv_emit(printer, OP_AccessChain,
                   editor_pointer_type(printer->editor, SpvStorageClassStorageBuffer, type),
                   WORDS(printer->buffers[buffer->role], spirv_index(printer, 0)));
    const Id address = spirv_emit(printer, OP_Load, type, WORDS(holder));
    const bool has_long_words = printer->program->computed_scalars >> SCALAR_U64 & 1;
    if (type == pointer && has_long_words && spell_oddly(printer))
        return spirv_emit(
            printer, OP_ConvertUToPtr, pointer,
            WORDS(spirv_emit(printer, OP_ConvertPtrToU, spirv_plain_type(printer, SCALAR_U64, 1),
                             WORDS(address))));
    if (type == pointer)
        return address;
    return spirv_emit(
        printer, type == spirv_plain_type(printer, SCALAR_U32, 2) ? OP_Bitcast : OP_ConvertUToPtr,
        pointer, WORDS(address));
}

// Fills in the base and the indices, and returns how many there are.
static uint32_t build_chain(Printer *printer, const Node *place, Id *chain) {
    uint32_t count = 0;
    if (place->kind == NODE_PLACE_CHOICE) {
        chain[0] = spirv_ternary(printer, place);
        return 1;
    }
    if (place->kind == NODE_ELEMENT) {
        count = build_chain(printer, place->operands[0], chain);
        if (count > 1 && (count + 1 == MAX_CHAIN || spell_oddly(printer))) {
            chain[0] = emit_chain(printer, place->operands[0], chain, count);
            count = 1;
        }
        chain[count] = index_value(printer, place->operands[1]);
        if (!is_pointed_at(place) || !choose_percent(printer->chooser, 40))
            return count + 1;
        const Id steps = chain[count]; // from the first element
        chain[count] = spirv_index(printer, 0);
        chain[0] = spirv_emit(printer, OP_PtrAccessChain, spirv_pointer_type(printer, place),
                              WORDS(emit_chain(printer, place, chain, count + 1), steps));
        return 1;
    }
    const Symbol *symbol = place->symbol;
    if (!symbol->buffer) {
        chain[0] = printer->storage[symbol->index].id;
        return 1;
    }
    const Reach reach = symbol->buffer->reach;
    chain[count++] = reach == REACH_BY_ADDRESS ? load_address(printer, symbol->buffer)
                                               : printer->buffers[symbol->buffer->role];
    if (reach == REACH_IN_ARRAY)
        chain[count++] = spirv_index(printer, 1);
    if (buffer_is_per_lane(symbol->buffer)) {
        chain[count++] = spirv_index(printer, 0);
        chain[count++] = printer->lane;
    }
    chain[count++] = spirv_index(printer, symbol->position);
    return count;
}

Id spirv_pointer(Printer *printer, const Node *place) {
    if (!spirv_is_addressable(printer, place))
        return 0;
    Id chain[MAX_CHAIN];
    const uint32_t count = build_chain(printer, place, chain);
    return count == 1 ? chain[0] : emit_chain(printer, place, chain, count);
}

// A load, or a store of `value`. Memory that is reached by its address must say how it is aligned.
static Id emit_access(Printer *printer, const Node *place, Id pointer, Id value) {
    const Buffer *buffer = node_root(place)->buffer;
    uint32_t operands[4] = {pointer, value}, count = value ? 2 : 1;
    if (buffer && (buffer->reach == REACH_BY_ADDRESS || spell_rarely(printer))) {
        operands[count++] = SpvMemoryAccessAlignedMask;
        operands[count++] = shape_alignment(place->shape, (Packing){.rule = RULE_SCALAR});
    } else if (spell_rarely(printer)) {
        operands[count++] = SpvMemoryAccessVolatileMask;
    }
    return spirv_emit(printer, value ? OP_Store : OP_Load,
                      value ? 0 : spirv_type(printer, place->shape, buffer),
                      (Words){operands, count});
}

static Id word_constant(Printer *printer, const Shape *shape, uint32_t value) {
    const Id word = editor_constant(printer->editor, SCALAR_U32, value);
    return shape->count == 1
               ? word
               : editor_intern(printer->editor, SpvOpConstantComposite,
                               spirv_plain_type(printer, SCALAR_U32, shape->count),
                               (Words){(const Id[]){word, word, word, word}, shape->count});
}

// Into a buffer's type for the shape, or out of it.
static Id relaid(Printer *printer, Id value, const Shape *shape, const Buffer *from,
                 const Buffer *to) {
    if (from == to || !spirv_has_buffer_type(shape))
        return value;
    if (shape_is_plain(shape)) {
        const Id type = spirv_type(printer, shape, to), zero = word_constant(printer, shape, 0);
        return to ? spirv_emit(printer, OP_Select, type,
                               WORDS(value, word_constant(printer, shape, 1), zero))
                  : spirv_emit(printer, OP_INotEqual, type, WORDS(value, zero));
    }
    if (has_version(printer, 4) && !(shape->scalars & 1 << SCALAR_BOOL) && !spell_oddly(printer))
        return spirv_emit(printer, OP_CopyLogical, spirv_type(printer, shape, to), WORDS(value));
    Id *parts = NEW_ARRAY(printer->arena, Id, shape->count);
    for (uint32_t i = 0; i < shape->count; i++) {
        const Shape *child = shape_child(shape, i);
        const Id part = spirv_emit(printer, OP_CompositeExtract, spirv_type(printer, child, from),
                                   WORDS(value, i));
        parts[i] = relaid(printer, part, child, from, to);
    }
    return spirv_emit(printer, OP_CompositeConstruct, spirv_type(printer, shape, to),
                      (Words){parts, shape->count});
}

// A value can be indexed at run time only through memory.
static Id element_pointer_in_copy(Printer *printer, const Node *element, Id whole, Id *copy) {
    *copy = spirv_local_variable(printer, element->operands[0]->shape, 0);
    spirv_emit(printer, OP_Store, 0, WORDS(*copy, whole));
    const Id index = spirv_value(printer, element->operands[1]);
    const Id type =
        editor_pointer_type(printer->editor, SpvStorageClassFunction, type_of(printer, element));
    return spirv_emit(printer, OP_AccessChain, type, WORDS(*copy, index));
}

// Literal indices as far up as they are constant, for one extract or insert. Returns the composite.
static const Node *constant_path(Printer *printer, const Node *node, uint32_t *path,
                                 uint32_t *count) {
    const Node *composite = node->operands[0];
    if (composite->kind == NODE_ELEMENT && composite->operands[1]->is_constant &&
        !spirv_is_addressable(printer, composite) && !spell_oddly(printer))
        composite = constant_path(printer, composite, path, count);
    path[(*count)++] = (uint32_t)node->operands[1]->bits;
    return composite;
}

static Id extract(Printer *printer, const Node *node) {
    const Node *index = node->operands[1];
    const bool of_vector = node->operands[0]->shape->kind == TYPE_VECTOR;
    if (index->is_constant && !(of_vector && spell_oddly(printer))) {
        uint32_t operands[MAX_CHAIN], count = 1;
        operands[0] = spirv_value(printer, constant_path(printer, node, operands, &count));
        return spirv_pure(printer, node, OP_CompositeExtract, (Words){operands, count}, 1);
    }
    const Id whole = spirv_value(printer, node->operands[0]);
    if (of_vector)
        return spirv_emit(printer, OP_VectorExtractDynamic, type_of(printer, node),
                          WORDS(whole, spirv_value(printer, index)));
    Id copy;
    const Id pointer = element_pointer_in_copy(printer, node, whole, &copy);
    return spirv_emit(printer, OP_Load, type_of(printer, node), WORDS(pointer));
}

static Id shuffle(Printer *printer, const Node *node) {
    uint32_t operands[6];
    operands[0] = operands[1] = spirv_value(printer, node->operands[0]);
    if (node->count == 2)
        operands[1] = spirv_value(printer, node->operands[1]);
    for (uint32_t i = 0; i < node->shape->count; i++) {
        const bool from_second = node->count == 1 && spell_oddly(printer);
        operands[2 + i] = node->components[i] + from_second * node->operands[0]->shape->count;
    }
    const uint32_t count = node->shape->count;
    if (count < 4 &&
        spell_oddly(printer)) { // by way of a vector with a component that is undefined
        operands[2 + count] = UINT32_MAX;
        operands[0] = operands[1] = spirv_emit(
            printer, OP_VectorShuffle, spirv_plain_type(printer, node->shape->scalar, count + 1),
            (Words){operands, 3 + count});
        for (uint32_t i = 0; i < count; i++)
            operands[2 + i] = i;
    }
    return spirv_pure(printer, node, OP_VectorShuffle, (Words){operands, 2 + count}, 2);
}

Id spirv_load(Printer *printer, const Node *node) {
    if (node->kind == NODE_SWIZZLE)
        return shuffle(printer, node);
    const bool loads_whole =
        node->kind == NODE_ELEMENT && spell_oddly(printer) && !node_is_shared(node);
    const Id pointer = loads_whole ? 0 : spirv_pointer(printer, node);
    if (pointer) {
        const Symbol *root = node_root(node);
        const Id value = emit_access(printer, node, pointer, 0);
        if (root->relaxed)
            editor_decorate(printer->editor, value, SpvDecorationRelaxedPrecision, NO_WORDS);
        return relaid(printer, value, node->shape, root->buffer, nullptr);
    }
    if (node->kind == NODE_ELEMENT)
        return extract(printer, node);
    const Storage *storage = &printer->storage[node->symbol->index];
    if (storage->loaded)
        return storage->loaded;
    return storage->slot == NONE ? storage->id : printer->slots.items[storage->slot].value;
}

// Main is printed last, so no other function sees these values.
void spirv_load_inputs(Printer *printer) {
    for (BufferRole role = BUFFER_LANE_INPUTS; role <= BUFFER_PUSH_CONSTANTS; role++) {
        const Symbols *members = &printer->program->buffers[role].members;
        for (uint32_t i = 0; i < members->count; i++) {
            Symbol *member = members->items[i];
            const Node node = {.kind = NODE_SYMBOL, .shape = member->shape, .symbol = member};
            if (member->main_reads > 1 && shape_is_plain(member->shape))
                printer->storage[member->index].loaded = spirv_load(printer, &node);
        }
    }
}

static void store_swizzle(Printer *printer, const Node *place, Id value) {
    const Node *vector = place->operands[0];
    const uint32_t count = vector->shape->count;
    uint32_t operands[6] = {spirv_value(printer, vector), value, 0, 1, 2, 3};
    for (uint32_t i = 0; i < place->shape->count; i++)
        operands[2 + place->components[i]] = count + i;
    spirv_store(printer, vector,
                spirv_emit(printer, OP_VectorShuffle, type_of(printer, vector),
                           (Words){operands, 2 + count}));
}

static void store_element(Printer *printer, const Node *place, Id value) {
    const Node *composite = place->operands[0], *index = place->operands[1];
    const bool of_vector = composite->shape->kind == TYPE_VECTOR;
    Id changed;
    if (index->is_constant && !(of_vector && spell_oddly(printer))) {
        uint32_t operands[MAX_CHAIN] = {value}, count = 2;
        composite = constant_path(printer, place, operands, &count);
        operands[1] = spirv_value(printer, composite);
        changed = spirv_emit(printer, OP_CompositeInsert, type_of(printer, composite),
                             (Words){operands, count});
    } else if (of_vector) {
        const Id whole = spirv_value(printer, composite);
        changed = spirv_emit(printer, OP_VectorInsertDynamic, type_of(printer, composite),
                             WORDS(whole, value, spirv_value(printer, index)));
    } else {
        Id copy;
        const Id pointer =
            element_pointer_in_copy(printer, place, spirv_value(printer, composite), &copy);
        spirv_emit(printer, OP_Store, 0, WORDS(pointer, value));
        changed = spirv_emit(printer, OP_Load, type_of(printer, composite), WORDS(copy));
    }
    spirv_store(printer, composite, changed);
}

void spirv_store(Printer *printer, const Node *place, Id value) {
    const Id pointer = spirv_pointer(printer, place);
    if (pointer)
        emit_access(printer, place, pointer,
                    relaid(printer, value, place->shape, nullptr, node_root(place)->buffer));
    else if (place->kind == NODE_SWIZZLE)
        store_swizzle(printer, place, value);
    else if (place->kind == NODE_ELEMENT)
        store_element(printer, place, value);
    else
        printer->slots.items[printer->storage[place->symbol->index].slot].value =
            spirv_as_held(printer, place->symbol, value);
    printer->writes++;
}

// A relaxed variable may round what it holds, even where it is no OpVariable.
Id spirv_as_held(Printer *printer, const Symbol *symbol, Id value) {
    if (!symbol->relaxed || !printer->program->is_glsl)
        return value;
    const Id copy = spirv_emit(printer, OP_CopyObject, spirv_type(printer, symbol->shape, nullptr),
                               WORDS(value));
    editor_decorate(printer->editor, copy, SpvDecorationRelaxedPrecision, NO_WORDS);
    return copy;
}

static void declare_in_memory(Printer *printer, const Symbol *symbol, Id value) {
    // An initialiser takes effect once a call, so it serves only outside loops.
    const bool initialises = spirv_is_constant(printer, value) && symbol->loop_depth == 0 &&
                             choose_percent(printer->chooser, 45);
    const Id id = spirv_local_variable(printer, symbol->shape, initialises ? value : 0);
    printer->storage[symbol->index] = (Storage){.id = id, .slot = NONE, .in_memory = true};
    if (symbol->relaxed)
        editor_decorate(printer->editor, id, SpvDecorationRelaxedPrecision, NO_WORDS);
    if (value && !initialises)
        spirv_emit(printer, OP_Store, 0, WORDS(id, value));
}

void spirv_declare(Printer *printer, const Symbol *symbol, Id value) {
    Storage *storage = &printer->storage[symbol->index];
    const uint32_t ssa_percent =
        symbol->is_mutable ? printer->style.ssa_percent : MAX(printer->style.ssa_percent, 75);
    if (symbol == printer->program->lane)
        printer->lane = value;
    if (symbol->home == HOME_PRIVATE) {
        spirv_emit(printer, OP_Store, 0, WORDS(storage->id, value));
    } else if (choose_percent(printer->chooser, 100 - ssa_percent) || symbol->indexed) {
        declare_in_memory(printer, symbol, value);
    } else if (!symbol->is_mutable) {
        *storage = (Storage){.id = spirv_as_held(printer, symbol, value), .slot = NONE};
    } else {
        *storage = (Storage){.slot = printer->slots.count};
        value =
            value ? spirv_as_held(printer, symbol, value) : spirv_undefined(printer, symbol->shape);
        LIST_PUSH(printer->arena, &printer->slots, (Slot){symbol, value});
    }
    if (symbol->home == HOME_LOCAL)
        spirv_debug_variable(printer, storage->in_memory ? storage->id : value, storage->in_memory);
}
