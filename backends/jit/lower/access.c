// Loads and stores of whole values, wherever their variables are kept.
#include "backends/jit/lower/lowering.h"

static Value load_region_field(Lowering *lowering, Value region, size_t field) {
    Ir *ir = lowering->ir;
    const Space *space = lowering->space;
    const Access table = {.offset = ir_with(ir, IR_MUL, region, sizeof(Region)),
                          .limit = ir_int(ir, (space->region_count - 1) * sizeof(Region)),
                          .start = (uint32_t)((uint8_t *)space->regions - space->bytes),
                          .in_bounds = IR_TRUE,
                          .flags = NODE_READ_ONLY};
    return lower_load_word(lowering, &table, (uint32_t)field);
}

static const Region *known_region(const Lowering *lowering, Value region) {
    if (!ir_is_constant(lowering->ir, region))
        return nullptr;
    const uint32_t index = ir_node(lowering->ir, region)->immediate;
    return &lowering->space->regions[index < lowering->space->region_count ? index : 0];
}

Value lower_region_size(Lowering *lowering, Value region) {
    const Region *known = known_region(lowering, region);
    return known ? ir_int(lowering->ir, known->size)
                 : load_region_field(lowering, region, offsetof(Region, size));
}

Access lower_access(Lowering *lowering, Bits pointer, uint32_t size) {
    Ir *ir = lowering->ir;
    const Region *known = known_region(lowering, pointer.high);
    if (size > (known ? known->size : lowering->space->size - GUARD_BYTES))
        return (Access){.in_bounds = IR_FALSE};
    if (known)
        return (Access){pointer.low, ir_int(ir, known->size - size), known->start, IR_TRUE, 0};
    // The machine's check then keeps to the space, and this one to the region.
    const Value start = load_region_field(lowering, pointer.high, offsetof(Region, start));
    const Value limit = ir_with(ir, IR_SUB, lower_region_size(lowering, pointer.high), size);
    Value in_bounds = ir_compare(ir, IR_UCOMPARE, pointer.low, AT_MOST, limit);
    in_bounds = ir_clear(ir, ir_is_negative(ir, limit), in_bounds);
    in_bounds = ir_and(ir, in_bounds, ir_is(ir, pointer.high, LESS, lowering->space->region_count));
    return (Access){ir_add(ir, ir_with(ir, IR_SUB, start, GUARD_BYTES), pointer.low),
                    ir_int(ir, lowering->space->size - GUARD_BYTES - size), GUARD_BYTES, in_bounds,
                    0};
}

static uint32_t address_of(const Lowering *lowering, const Access *access, uint32_t displacement) {
    return access->start + displacement * (access->flags & NODE_FRAME ? lowering->ir->lanes : 1);
}

Value lower_load_word(Lowering *lowering, const Access *access, uint32_t displacement) {
    if (access->in_bounds == IR_FALSE)
        return IR_ZERO;
    const Value word =
        ir_build(lowering->ir, &(Node){.opcode = IR_LOAD,
                                       .flags = access->flags,
                                       .immediate = address_of(lowering, access, displacement),
                                       .args = {access->offset, access->limit}});
    return access->in_bounds == IR_TRUE ? word
                                        : ir_select(lowering->ir, access->in_bounds, word, IR_ZERO);
}

void lower_store_bytes(Lowering *lowering, const Access *access, uint32_t displacement,
                       uint32_t size, Value value, Value mask) {
    if (access->in_bounds == IR_FALSE)
        return;
    mask = ir_and(lowering->ir, mask, access->in_bounds);
    ir_append(lowering->ir, &(Node){.opcode = IR_STORE,
                                    .flags = access->flags & NODE_FRAME,
                                    .detail = (uint16_t)size,
                                    .immediate = address_of(lowering, access, displacement),
                                    .args = {access->offset, access->limit, value, mask}});
}

// A pointer, with all that is known of where it leads.
typedef struct {
    const Storage *storage;
    Offsets offsets;
    Bits bits;
    const Layout *layout;
    Leaves leaves;
    Leaf only_leaf;
} Pointer;

static void open_pointer(Lowering *lowering, Id id, Pointer *pointer) {
    static const Storage any_region = {.kind = STORAGE_SHARED};
    const Definition *definition = &lowering->definitions[id];
    const SpvStorageClass class = lower_type_of(lowering, id)->storage;
    if (!definition->storage && class != SpvStorageClassStorageBuffer &&
        class != SpvStorageClassWorkgroup && class != SpvStorageClassPhysicalStorageBuffer &&
        class != SpvStorageClassUniform && class != SpvStorageClassImage)
        UNSUPPORTED(lowering, "%%%u is a variable pointer to a storage class that cannot have one",
                    id);
    const Layout *layout = lowering->module->ids[id].layout;
    *pointer = (Pointer){definition->storage ? definition->storage : &any_region,
                         definition->offsets,
                         *lower_value(lowering, id),
                         layout,
                         {&pointer->only_leaf, 1, 1},
                         {0, layout->type}};
    if (layout->type->leaf_count > LIMIT_VALUE_SCALARS)
        UNSUPPORTED(lowering, "%%%u points at more than the limit of %d scalars in one value", id,
                    LIMIT_VALUE_SCALARS);
    if (type_is_composite(layout->type))
        pointer->leaves = layout_leaves(lowering->arena, layout, 0);
}

static Access access_through(Lowering *lowering, const Pointer *pointer) {
    const Storage *storage = pointer->storage;
    if (storage->kind == STORAGE_PRIVATE)
        return (Access){pointer->bits.low,
                        ir_int(lowering->ir, storage->size - pointer->layout->size), storage->start,
                        IR_TRUE, NODE_FRAME};
    Access access = lower_access(lowering, pointer->bits, pointer->layout->size);
    access.flags = storage->read_only ? NODE_READ_ONLY : 0;
    return access;
}

// Private memory gives every scalar a whole word.
static uint32_t stored_size(const Pointer *pointer, const Leaf *leaf) {
    const uint32_t size = leaf_is_wide(leaf->type) ? 8 : scalar_size(leaf->type->scalar);
    return pointer->storage->kind == STORAGE_PRIVATE ? MAX(size, 4U) : size;
}

static Bits read_promoted(Lowering *lowering, const Pointer *pointer, const Leaf *leaf) {
    Ir *ir = lowering->ir;
    Bits bits = {};
    for (uint32_t i = 0; i < pointer->offsets.count; i++) {
        const uint32_t offset = pointer->offsets.items[i];
        IrVariable **words = pointer->storage->words + (offset + leaf->offset) / 4;
        const Bits here = {ir_read(ir, words[0]),
                           leaf_is_wide(leaf->type) ? ir_read(ir, words[1]) : 0};
        bits = i ? bits_select(ir, ir_is(ir, pointer->bits.low, EQUAL, offset), here, bits) : here;
    }
    return bits;
}

static Bits read_table(Lowering *lowering, const Pointer *pointer, const Leaf *leaf) {
    Ir *ir = lowering->ir;
    const uint32_t *words = pointer->storage->table + leaf->offset / 4;
    const uint32_t count = (pointer->storage->size - pointer->layout->size) / 4 + 1;
    const Value index = ir_with(ir, IR_SHR, pointer->bits.low, 2);
    const Value low = word_from_table(ir, words, count, index);
    if (leaf_is_mask(leaf->type))
        return bits_of(ir_is(ir, low, UNEQUAL, 0));
    return (Bits){low, leaf_is_wide(leaf->type) ? word_from_table(ir, words + 1, count, index) : 0};
}

static void write_promoted(Lowering *lowering, const Pointer *pointer, const Leaf *leaf,
                           Bits bits) {
    Ir *ir = lowering->ir;
    for (uint32_t i = 0; i < pointer->offsets.count; i++) {
        const uint32_t offset = pointer->offsets.items[i];
        IrVariable **words = pointer->storage->words + (offset + leaf->offset) / 4;
        for (int half = 0; half < (bits.high ? 2 : 1); half++) {
            Value word = half ? bits.high : bits.low;
            if (pointer->offsets.count > 1) {
                const Value chosen = ir_is(ir, pointer->bits.low, EQUAL, offset);
                word = ir_select(ir, chosen, word, ir_read(ir, words[half]));
            }
            ir_write(ir, words[half], word);
        }
    }
}

static Bits load_leaf(Lowering *lowering, const Access *access, const Leaf *leaf, uint32_t size) {
    Ir *ir = lowering->ir;
    if (size < 4) { // neighbours share the load of their word
        const uint32_t within = leaf->offset % 4 + size <= 4 ? leaf->offset % 4 : 0;
        const Value word = lower_load_word(lowering, access, leaf->offset - within);
        return bits_of(word_field(ir, word, 8 * within, 8 * size, false));
    }
    const Value low = lower_load_word(lowering, access, leaf->offset);
    if (leaf_is_mask(leaf->type))
        return bits_of(ir_is(ir, low, UNEQUAL, 0));
    return (Bits){low, size == 8 ? lower_load_word(lowering, access, leaf->offset + 4) : 0};
}

// A handle is the region of its binding, which may hold an image, a sampler or both.
static const Bits *load_handles(Lowering *lowering, Id id) {
    const uint32_t count = lowering->module->ids[id].layout->type->leaf_count;
    const Value first = lower_value(lowering, id)->high;
    Bits *handles = lower_leaves(lowering, MIN(count, (uint32_t)LIMIT_VALUE_SCALARS));
    for (uint32_t i = 0; i < MIN(count, (uint32_t)LIMIT_VALUE_SCALARS); i++)
        handles[i].low = handles[i].high = ir_with(lowering->ir, IR_ADD, first, i);
    return handles;
}

const Bits *lower_load(Lowering *lowering, Id id) {
    if (lower_type_of(lowering, id)->storage == SpvStorageClassUniformConstant)
        return load_handles(lowering, id);
    Pointer pointer;
    open_pointer(lowering, id, &pointer);
    const Leaf *leaves = pointer.leaves.items;
    Bits *values = lower_leaves(lowering, pointer.leaves.count);
    if (pointer.storage->kind == STORAGE_PROMOTED || pointer.storage->kind == STORAGE_TABLE) {
        for (uint32_t i = 0; i < pointer.leaves.count; i++)
            values[i] = (pointer.storage->table ? read_table : read_promoted)(lowering, &pointer,
                                                                              &leaves[i]);
        return values;
    }
    const Access access = access_through(lowering, &pointer);
    for (uint32_t i = 0; i < pointer.leaves.count; i++)
        values[i] = load_leaf(lowering, &access, &leaves[i], stored_size(&pointer, &leaves[i]));
    return values;
}

// Joins the small leaves from `first` on into one word, if they fill it. Returns how many it took.
static uint32_t join_word(Lowering *lowering, const Pointer *pointer, const Bits *values,
                          uint32_t first, Value *word) {
    const Leaf *leaves = pointer->leaves.items;
    uint32_t end = first, size = 0;
    while (size < 4 && end < pointer->leaves.count &&
           leaves[end].offset == leaves[first].offset + size)
        size += stored_size(pointer, &leaves[end++]);
    if (size != 4)
        return 1;
    for (uint32_t i = first + 1; i < end; i++) {
        const uint32_t shift = 8 * (leaves[i].offset - leaves[first].offset);
        *word = ir_or(lowering->ir, *word, ir_with(lowering->ir, IR_SHL, values[i].low, shift));
    }
    return end - first;
}

void lower_store(Lowering *lowering, Id id, const Bits *values) {
    Ir *ir = lowering->ir;
    Pointer pointer;
    open_pointer(lowering, id, &pointer);
    const Leaf *leaves = pointer.leaves.items;
    if (pointer.storage->kind == STORAGE_TABLE) // which holds these values already
        return;
    if (pointer.storage->kind == STORAGE_PROMOTED) {
        for (uint32_t i = 0; i < pointer.leaves.count; i++)
            write_promoted(lowering, &pointer, &leaves[i], values[i]);
        return;
    }
    const Access access = access_through(lowering, &pointer);
    const Value mask = pointer.storage->kind == STORAGE_SHARED
                           ? ir_not(ir, lower_helper_lanes(lowering))
                           : IR_TRUE;
    for (uint32_t i = 0, taken; i < pointer.leaves.count; i += taken) {
        const uint32_t size = stored_size(&pointer, &leaves[i]);
        Value word =
            leaf_is_mask(leaves[i].type) ? ir_mask_to_int(ir, values[i].low) : values[i].low;
        taken = size < 4 ? join_word(lowering, &pointer, values, i, &word) : 1;
        lower_store_bytes(lowering, &access, leaves[i].offset, taken > 1 ? 4 : MIN(size, 4U), word,
                          mask);
        if (size == 8)
            lower_store_bytes(lowering, &access, leaves[i].offset + 4, 4, values[i].high, mask);
    }
}

static Access exchange_row(uint32_t row) {
    const uint32_t start = offsetof(Frame, exchange) + row * MAX_LANES * sizeof(uint32_t);
    return (Access){IR_ZERO, IR_ZERO, start, IR_TRUE, NODE_FRAME};
}

Bits lower_helper_call(Lowering *lowering, Helper helper, Scalar scalar, Value mask, Bits value,
                       Bits other, Value address) {
    const Value rows[EXCHANGE_ROWS] = {[EXCHANGE_VALUE] = value.low,
                                       value.high,
                                       [EXCHANGE_OTHER] = other.low,
                                       other.high,
                                       [EXCHANGE_ADDRESS] = address};
    for (uint32_t row = 0; row < EXCHANGE_ROWS; row++) {
        const Access access = exchange_row(row);
        if (rows[row])
            lower_store_bytes(lowering, &access, 0, 4, rows[row], IR_TRUE);
    }
    ir_append(lowering->ir, &(Node){.opcode = IR_CALL,
                                    .detail = (uint16_t)scalar_size(scalar),
                                    .immediate = helper,
                                    .args = {mask}});
    const Access low = exchange_row(EXCHANGE_VALUE), high = exchange_row(EXCHANGE_VALUE + 1);
    return (Bits){lower_load_word(lowering, &low, 0),
                  value.high ? lower_load_word(lowering, &high, 0) : 0};
}
