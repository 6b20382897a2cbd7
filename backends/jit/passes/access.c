// Chooses how a vector reaches memory, and keeps it in bounds. A load out of bounds reads the
// nearest words that are safe, and a store out of bounds is dropped.
//
// Private memory is in rows, each of the same word of every lane, so an index that is uniform
// reaches one row. Lanes run on one thread, so a masked store may read, blend and write a row.
//
// Gathers and scatters are short but slow. Hot code moves up to four words of each lane at once and
// transposes them, and indexes a small private array by blending all of its rows.
#include "backends/jit/passes/passes.h"
#include "backends/jit/runtime/frame.h"

#include <stdlib.h>

enum {
    MARGIN = GUARD_BYTES / 2,
    NEIGHBOURHOOD = 64, // nodes
};

static Value read_as(Ir *ir, const Node *access, Opcode opcode, Value offset, uint32_t address) {
    return ir_build(ir, &(Node){.opcode = opcode,
                                .flags = access->flags & (NODE_FRAME | NODE_READ_ONLY),
                                .immediate = address,
                                .args = {offset}});
}

static void write_row(Ir *ir, const Node *store, Value offset, uint32_t address, Value mask) {
    const Value before = read_as(ir, store, IR_READ_ROW, offset, address);
    const Value after = ir_select(ir, mask, store->args[STORE_VALUE], before);
    ir_append(ir, &(Node){.opcode = IR_WRITE_ROW,
                          .flags = store->flags,
                          .immediate = address,
                          .args = {offset, after}});
}

static Value clamped(Ir *ir, const Node *access) {
    return ir_umin(ir, access->args[ACCESS_OFFSET], access->args[ACCESS_LIMIT]);
}

static bool stays_in_bounds(const Ir *ir, const Node *access) {
    return ir_greatest(ir, access->args[ACCESS_OFFSET]) <=
           ir_node(ir, access->args[ACCESS_LIMIT])->immediate;
}

typedef struct {
    Value offset;
    uint32_t address;
} Place;

// The offset may be a little below zero. The place is changed only if it is so far out of bounds
// that nothing within MARGIN of it is in.
static Place guarded(Ir *ir, const Node *access, Place place) {
    if (stays_in_bounds(ir, access))
        return place;
    const Value shifted = ir_with(ir, IR_ADD, place.offset, MARGIN);
    return (Place){ir_umin(ir, shifted, ir_with(ir, IR_ADD, access->args[ACCESS_LIMIT], MARGIN)),
                   place.address - MARGIN};
}

static Place place_of(const Node *access) {
    return (Place){access->args[ACCESS_OFFSET], access->immediate};
}

// Members of one element have the same offset here, even if each has an access chain of its own.
static Place place_in_element(const Ir *ir, const Node *access) {
    const Node *sum = ir_node(ir, access->args[ACCESS_OFFSET]);
    if (sum->opcode != IR_ADD || !ir_is_constant(ir, sum->args[1]))
        return place_of(access);
    const uint32_t member = ir_node(ir, sum->args[1])->immediate;
    return member < MARGIN / 2 ? (Place){sum->args[0], access->immediate + member}
                               : place_of(access);
}

bool ir_load_has_neighbour(const Ir *structured, Value load) {
    const Place own = place_in_element(structured, ir_node(structured, load));
    const Value end = MIN(load + NEIGHBOURHOOD, structured->nodes.count);
    for (Value other = load - MIN(load, (Value)NEIGHBOURHOOD); other < end; other++) {
        const Node *node = ir_node(structured, other);
        if (other == load || node->opcode != IR_LOAD || !node->live)
            continue;
        const Place near = place_in_element(structured, node);
        if (near.offset == own.offset && near.address / 16 == own.address / 16)
            return true;
    }
    return false;
}

// For LANE_STRIDE: the lanes are still evenly spaced only if none needs a check.
static uint32_t unchecked_stride(const Ir *ir, const Node *access, int32_t stride) {
    const int64_t span = llabs(stride) * (ir->lanes - 1);
    const bool fits = span <= ir_greatest(ir, access->args[ACCESS_OFFSET]);
    return fits && stays_in_bounds(ir, access) ? (uint32_t)stride : 0;
}

// Within each four lanes, word i of row j becomes word j of row i.
static Value transposed(Ir *ir, const Value rows[4], uint32_t index) {
    const Opcode half = index < 2 ? IR_ZIP_FIRST : IR_ZIP_SECOND;
    const Value even = ir_binary(ir, half, rows[0], rows[2]);
    const Value odd = ir_binary(ir, half, rows[1], rows[3]);
    return ir_binary(ir, index % 2 ? IR_ZIP_SECOND : IR_ZIP_FIRST, even, odd);
}

static Value load_from_quads(Ir *ir, const Node *load, uint32_t stride) {
    const Place place = guarded(ir, load, place_in_element(ir, load));
    Value quads[4];
    for (uint16_t lane = 0; lane < 4; lane++)
        quads[lane] = ir_build(ir, &(Node){.opcode = IR_READ_QUADS,
                                           .flags = load->flags,
                                           .detail = lane,
                                           .immediate = place.address & ~12U,
                                           .args = {place.offset, [LANE_STRIDE] = stride}});
    return transposed(ir, quads, place.address % 16 / 4);
}

// A private offset is a whole number of these, as far as can be seen.
static uint32_t private_step(const Ir *ir, Value offset) {
    const Node *node = ir_node(ir, offset);
    const bool scaled = node->opcode == IR_SHL && ir_is_constant(ir, node->args[1]);
    return scaled ? 1U << MIN(ir_node(ir, node->args[1])->immediate, 16U) : 4;
}

// How many rows a private access may reach, if they are few enough to blend; or 0.
static uint32_t rows_to_blend(const Ir *ir, const Node *access) {
    const uint32_t limit = ir_node(ir, access->args[ACCESS_LIMIT])->immediate;
    const uint32_t count = limit / private_step(ir, access->args[ACCESS_OFFSET]) + 1;
    return ir->hot && count <= ir->width ? count : 0;
}

// Picks among `count` rows from `first` on, a bit of the offset at a time.
static Value load_from_rows(Ir *ir, const Node *load, uint32_t first, uint32_t count) {
    const Value offset = load->args[ACCESS_OFFSET];
    const uint32_t step = private_step(ir, offset);
    if (count == 1)
        return read_as(ir, load, IR_READ_ROW, IR_ZERO, load->immediate + first * step * ir->lanes);
    const uint32_t half = 1U << (31 - __builtin_clz(count - 1));
    const Value lower = load_from_rows(ir, load, first, half);
    const Value upper = load_from_rows(ir, load, first + half, count - half);
    return ir_select(ir, ir_is(ir, ir_with(ir, IR_AND, offset, half * step), EQUAL, 0), lower,
                     upper);
}

static Value private_row(Ir *ir, const Node *access) {
    return ir_with(ir, IR_MUL, clamped(ir, access), ir->lanes);
}

static Value load_private(Ir *ir, const Node *load, int32_t stride) {
    if (stride == 0)
        return read_as(ir, load, IR_READ_ROW, private_row(ir, load), load->immediate);
    if (rows_to_blend(ir, load))
        return load_from_rows(ir, load, 0, rows_to_blend(ir, load));
    const Value row = private_row(ir, load);
    return read_as(ir, load, IR_GATHER, ir_add(ir, row, ir_ramp(ir, 4)), load->immediate);
}

Value ir_select_load(Ir *ir, const Node *load, int32_t stride, bool has_neighbour) {
    if (load->flags & NODE_FRAME)
        return load_private(ir, load, stride);
    if (stride == 0)
        return read_as(ir, load, IR_BROADCAST, clamped(ir, load), load->immediate);
    if (stride == 4) {
        const Place place = guarded(ir, load, place_of(load));
        return read_as(ir, load, IR_READ_ROW, place.offset, place.address);
    }
    const uint32_t even_stride = unchecked_stride(ir, load, stride);
    if (ir->hot && (has_neighbour || even_stride))
        return load_from_quads(ir, load, even_stride);
    return read_as(ir, load, IR_GATHER, clamped(ir, load), load->immediate);
}

static void write_quads(Ir *ir, Node write, const Node *stores, uint32_t count) {
    Value words[4], quads[4];
    for (uint32_t i = 0; i < 4; i++)
        words[i] = stores[MIN(i, count - 1)].args[STORE_VALUE];
    for (uint32_t lane = 0; lane < 4; lane++)
        quads[lane] = transposed(ir, words, lane);
    write.opcode = IR_WRITE_QUADS;
    for (uint32_t lane = 0; lane < 4; lane++) {
        write.args[1] = quads[lane];
        write.detail = (uint16_t)(4 * count + lane);
        ir_append(ir, &write);
    }
}

// In hot code no lane is left out: those that are masked off write where it does no harm.
static void scatter(Ir *ir, const Node *stores, uint32_t count, Value offset, Value mask,
                    uint32_t stride) {
    Node write = {.opcode = IR_SCATTER,
                  .flags = stores->flags,
                  .detail = stores->detail,
                  .immediate = stores->immediate,
                  .args = {offset, stores->args[STORE_VALUE], mask}};
    if (!ir->hot || stores->detail < 4) {
        ir_append(ir, &write);
        return;
    }
    write.opcode = stores->opcode == IR_ADD_LANES ? IR_ADD_LANES : IR_WRITE_LANES;
    write.args[LANE_STRIDE] = mask == IR_TRUE ? stride : 0;
    if (mask != IR_TRUE) {
        const uint32_t harmless = stores->flags & NODE_FRAME ? offsetof(Frame, scratch) : 0;
        const Value whole = ir_with(ir, IR_ADD, offset, write.immediate);
        write.args[0] = ir_select(ir, mask, whole, ir_int(ir, harmless));
        write.immediate = 0;
    }
    if (count == 1)
        ir_append(ir, &write);
    else
        write_quads(ir, write, stores, count);
}

static void store_private(Ir *ir, const Node *store, int32_t stride) {
    const Value offset = store->args[ACCESS_OFFSET], mask = store->args[STORE_MASK];
    const uint32_t rows = rows_to_blend(ir, store), step = private_step(ir, offset);
    if (stride == 0) {
        write_row(ir, store, private_row(ir, store), store->immediate, mask);
    } else if (rows && store->opcode != IR_ADD_LANES) {
        const Value chosen = ir_select(ir, mask, offset, ir_int(ir, UINT32_MAX));
        for (uint32_t row = 0; row < rows; row++)
            write_row(ir, store, IR_ZERO, store->immediate + row * step * ir->lanes,
                      ir_is(ir, chosen, EQUAL, row * step));
    } else {
        const Value row = private_row(ir, store);
        scatter(ir, store, 1, ir_add(ir, row, ir_ramp(ir, 4)), mask, 0);
    }
}

void ir_select_store(Ir *ir, const Node *stores, uint32_t count, int32_t stride) {
    if (stores->flags & NODE_FRAME) {
        store_private(ir, stores, stride);
        return;
    }
    const Value offset = stores->args[ACCESS_OFFSET];
    const Value in_bounds =
        ir_compare(ir, IR_UCOMPARE, offset, AT_MOST, stores->args[ACCESS_LIMIT]);
    const Value mask = ir_and(ir, stores->args[STORE_MASK], in_bounds);
    if (stride == 4 && stores->detail == 4 && count == 1) {
        const Place place = guarded(ir, stores, place_of(stores));
        write_row(ir, stores, place.offset, place.address, mask);
    } else {
        scatter(ir, stores, count, offset, mask, unchecked_stride(ir, stores, stride));
    }
}

Value ir_store_increment(const Ir *structured, Value store, int32_t stride) {
    const Node *node = ir_node(structured, store);
    const Node *sum = ir_node(structured, node->args[STORE_VALUE]);
    if (!structured->hot || !(node->flags & NODE_FRAME) || stride == 0 || sum->opcode != IR_ADD)
        return 0;
    for (Value value = store - 1; value > 0 && store - value < NEIGHBOURHOOD; value--) {
        const Node *load = ir_node(structured, value);
        if (ir_opcodes[load->opcode].traits & TRAIT_EFFECT)
            break;
        if ((value == sum->args[0] || value == sum->args[1]) && load->opcode == IR_LOAD &&
            load->flags == node->flags && load->immediate == node->immediate &&
            load->args[ACCESS_OFFSET] == node->args[ACCESS_OFFSET])
            return sum->args[value == sum->args[0]];
    }
    return 0;
}

bool ir_stores_join(const Ir *ir, const Node *first, const Node *second) {
    return ir->hot && second->opcode == IR_STORE && !(first->flags & NODE_FRAME) &&
           first->flags == second->flags && first->detail == 4 && second->detail == 4 &&
           second->immediate == first->immediate + 4 &&
           first->args[ACCESS_OFFSET] == second->args[ACCESS_OFFSET] &&
           first->args[ACCESS_LIMIT] == second->args[ACCESS_LIMIT] &&
           first->args[STORE_MASK] == second->args[STORE_MASK];
}
