// Chooses how a vector reaches memory, and keeps it in bounds. A load out of bounds reads the
// nearest words that are safe, and a store out of bounds is dropped.
//
// Private memory is in rows, each of the same word of every lane, so an index that is uniform
// reaches one row. Lanes run on one thread, so a masked store may read, blend and write a row.
#include "backends/jit/passes/passes.h"
#include "backends/jit/runtime/frame.h"

static Value read_as(Ir *ir, const Node *access, Opcode opcode, Value offset, uint32_t address) {
    return ir_build(ir, &(Node){.opcode = opcode,
                                .flags = access->flags & (NODE_FRAME | NODE_READ_ONLY),
                                .immediate = address,
                                .args = {offset}});
}

static void write_row(Ir *ir, const Node *store, Value offset, uint32_t address, Value mask) {
    const Value before = read_as(ir, store, IR_READ_ROW, offset, address);
    const Value after = ir_select(ir, mask, store->args[2], before);
    ir_append(ir, &(Node){.opcode = IR_WRITE_ROW,
                          .flags = store->flags,
                          .immediate = address,
                          .args = {offset, after}});
}

static void scatter(Ir *ir, const Node *store, Value offset, Value mask) {
    ir_append(ir, &(Node){.opcode = IR_SCATTER,
                          .flags = store->flags,
                          .detail = store->detail,
                          .immediate = store->immediate,
                          .args = {offset, store->args[2], mask}});
}

static Value clamped(Ir *ir, const Node *access) {
    return ir_umin(ir, access->args[0], access->args[1]);
}

static Value private_row(Ir *ir, const Node *access) {
    return ir_with(ir, IR_MUL, clamped(ir, access), ir->lanes);
}

// The first lane's offset plus GUARD_BYTES / 2, which is changed only if no lane is in bounds.
static Value guarded_start(Ir *ir, const Node *access) {
    return ir_umin(ir, ir_with(ir, IR_ADD, access->args[0], GUARD_BYTES / 2),
                   ir_with(ir, IR_ADD, access->args[1], GUARD_BYTES / 2));
}

Value ir_select_load(Ir *ir, const Node *load, int32_t stride) {
    const uint32_t address = load->immediate;
    if (load->flags & NODE_FRAME) {
        const Value row = private_row(ir, load);
        return stride == 0 ? read_as(ir, load, IR_READ_ROW, row, address)
                           : read_as(ir, load, IR_GATHER, ir_add(ir, row, ir_ramp(ir, 4)), address);
    }
    if (stride == 4)
        return read_as(ir, load, IR_READ_ROW, guarded_start(ir, load), address - GUARD_BYTES / 2);
    return read_as(ir, load, stride == 0 ? IR_BROADCAST : IR_GATHER, clamped(ir, load), address);
}

void ir_select_store(Ir *ir, const Node *store, int32_t stride) {
    if (store->flags & NODE_FRAME) {
        const Value row = private_row(ir, store);
        if (stride == 0)
            write_row(ir, store, row, store->immediate, store->args[3]);
        else
            scatter(ir, store, ir_add(ir, row, ir_ramp(ir, 4)), store->args[3]);
        return;
    }
    const Value in_bounds = ir_compare(ir, IR_UCOMPARE, store->args[0], AT_MOST, store->args[1]);
    const Value mask = ir_and(ir, store->args[3], in_bounds);
    if (stride == 4 && store->detail == 4)
        write_row(ir, store, guarded_start(ir, store), store->immediate - GUARD_BYTES / 2, mask);
    else
        scatter(ir, store, store->args[0], mask);
}
