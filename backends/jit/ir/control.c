// Labels, loops, and the variables that become their phis.
//
// Code is built in the order that it runs, so a variable needs no table of blocks, only the history
// of what was written to it and when. A label looks up what each of its jumps saw. A loop makes a
// carried value for a variable when it first touches it, and dates that back to its own start.
#include "backends/jit/ir/ir.h"

enum { MAX_WORK = 1 << 26, MAX_EDGE_VALUES = 1 << 23 };

typedef struct {
    uint32_t clock;
    Value value;
} Write;

struct IrVariable {
    IrVariable *newer, *older;
    Write last;
    LIST(Write) earlier; // oldest first
    uint32_t touched;    // the clock
    Value zero;
};

typedef struct {
    IrVariable *variable;
    Value value;
} Carried;

struct OpenLoop {
    OpenLoop *outer;
    Value node;
    uint32_t clock;
    bool closed;
    LIST(Carried) carried;
};

void ir_retire(Ir *ir, IrVariable *variable) {
    if (variable->newer)
        variable->newer->older = variable->older;
    else if (ir->newest == variable)
        ir->newest = variable->older;
    if (variable->older)
        variable->older->newer = variable->newer;
    variable->newer = variable->older = nullptr;
}

static void record(Ir *ir, IrVariable *variable, uint32_t clock, Value value) {
    if (variable->last.clock != clock)
        LIST_PUSH(ir->arena, &variable->earlier, variable->last);
    variable->last.clock = clock;
    variable->last.value = value;
    variable->touched = ir->clock;
    ir_retire(ir, variable);
    variable->older = ir->newest;
    if (ir->newest)
        ir->newest->newer = variable;
    ir->newest = variable;
}

IrVariable *ir_variable(Ir *ir, bool is_mask) {
    IrVariable *variable = NEW(ir->arena, IrVariable);
    variable->zero = is_mask ? IR_FALSE : IR_ZERO;
    variable->last = (Write){ir->clock, variable->zero};
    return variable;
}

static void carry(Ir *ir, OpenLoop *loop, IrVariable *variable) {
    if (!loop || variable->last.clock >= loop->clock)
        return;
    carry(ir, loop->outer, variable);
    const Value entry = ir_skip_copies(ir, variable->last.value);
    const Value next = ir_node(ir, loop->node)->args[NEXT_CARRIED];
    const Value value = ir_append(ir, &(Node){.opcode = IR_CARRIED,
                                              .flags = ir_node(ir, entry)->flags & NODE_MASK,
                                              .args = {entry, entry, next, loop->node}});
    ir_node(ir, loop->node)->args[NEXT_CARRIED] = value;
    LIST_PUSH(ir->arena, &loop->carried, (Carried){variable, value});
    record(ir, variable, loop->clock, value);
}

Value ir_read(Ir *ir, IrVariable *variable) {
    carry(ir, ir->loop, variable);
    return ir_skip_copies(ir, variable->last.value);
}

void ir_write(Ir *ir, IrVariable *variable, Value value) {
    if (ir_read(ir, variable) != value)
        record(ir, variable, ir->clock, value);
}

void ir_jump(Ir *ir, Opcode opcode, Value mask, Label *label) {
    if (opcode == IR_JUMP_NONE && ir_is_constant(ir, mask)) {
        opcode = IR_JUMP;
        mask = mask == IR_FALSE ? IR_TRUE : IR_FALSE;
    }
    if (!ir->reachable || mask == IR_FALSE)
        return;
    if (label->edges.count == 0)
        label->first_loop = ir->loop;
    const Value jump = ir_append(ir, &(Node){.opcode = opcode, .args = {mask, label->edges.count}});
    LIST_PUSH(ir->arena, &label->edges, (Edge){jump, ir->clock++});
    ir->reachable = mask != IR_TRUE;
}

void ir_goto(Ir *ir, Label *label) {
    ir_jump(ir, IR_JUMP, IR_TRUE, label);
}

static Value value_at(const IrVariable *variable, uint32_t clock) {
    if (variable->last.clock <= clock)
        return variable->last.value;
    uint32_t low = 0, high = variable->earlier.count; // of how many writes had been made by then
    while (low < high) {
        const uint32_t middle = (low + high) / 2;
        if (variable->earlier.items[middle].clock <= clock)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? variable->earlier.items[low - 1].value : variable->zero;
}

// The variable's value after a label. Values from `left` on lie in a loop that the jumps leave.
static Value merge(Ir *ir, const Label *label, Value home, Value left, const IrVariable *variable) {
    const uint32_t count = label->edges.count;
    if (ir->work > MAX_WORK || ir->edge_values.count > MAX_EDGE_VALUES)
        ir_too_large(ir);
    LIST_RESERVE(ir->arena, &ir->edge_values, count);
    Value *values = ir->edge_values.items + ir->edge_values.count;
    bool same = true;
    for (uint32_t edge = count; edge-- > 0; ir->work++) {
        values[edge] = ir_skip_copies(ir, value_at(variable, label->edges.items[edge].clock));
        same &= values[edge] == values[count - 1];
    }
    if (same && ir_position(ir, values[0]) < left)
        return values[0];
    const Node phi = {.opcode = IR_PHI,
                      .flags = variable->zero == IR_FALSE ? NODE_MASK : 0,
                      .immediate = ir->edge_values.count,
                      .args[PHI_HOME] = home};
    ir->edge_values.count += count;
    return ir_append(ir, &phi);
}

void ir_place(Ir *ir, Label *label) {
    if (label->edges.count == 0)
        return;
    ir_goto(ir, label);
    ir->reachable = true;
    const Edge first = label->edges.items[0];
    if (first.jump == ir->nodes.count - 1) { // straight on
        ir->nodes.count--;
        return;
    }
    const Value home = ir_append(ir, &(Node){.opcode = IR_LABEL,
                                             .immediate = label->edges.count,
                                             .args[LABEL_FIRST_JUMP] = first.jump});
    for (uint32_t edge = 0; edge < label->edges.count; edge++)
        ir_node(ir, label->edges.items[edge].jump)->immediate = home;

    Value left = home;
    uint32_t since = first.clock + 1;
    for (const OpenLoop *loop = label->first_loop; loop && loop->closed; loop = loop->outer) {
        left = loop->node;
        since = loop->clock;
    }
    ir_forget_since(ir, MIN(left, first.jump));
    // Recording moves a variable to the front, where this walk has been already.
    for (IrVariable *variable = ir->newest, *older; variable && variable->touched >= since;
         variable = older) {
        older = variable->older;
        const Value value = merge(ir, label, home, left, variable);
        if (value != variable->last.value)
            record(ir, variable, ir->clock, value);
    }
}

void ir_begin_loop(Ir *ir) {
    OpenLoop *loop = NEW(ir->arena, OpenLoop);
    loop->outer = ir->loop;
    loop->node = ir_append(ir, &(Node){.opcode = IR_LOOP});
    loop->clock = ++ir->clock;
    ir->loop = loop;
}

void ir_end_loop(Ir *ir) {
    OpenLoop *loop = ir->loop;
    const Value end = ir_append(
        ir, &(Node){.opcode = IR_REPEAT, .detail = ir->reachable, .immediate = loop->node});
    Value changing = 0;
    for (uint32_t i = 0; i < loop->carried.count; i++) {
        const Carried carried = loop->carried.items[i];
        const Value again = ir_skip_copies(ir, carried.variable->last.value);
        Node *node = ir_node(ir, carried.value);
        if (!ir->reachable || again == carried.value || again == node->args[0]) {
            node->opcode = IR_COPY;
        } else {
            node->args[1] = again;
            node->args[NEXT_CARRIED] = changing;
            changing = carried.value;
        }
    }
    ir_node(ir, loop->node)->immediate = end;
    ir_node(ir, loop->node)->args[NEXT_CARRIED] = changing;
    loop->closed = true;
    ir->loop = loop->outer;
    ir->clock++;
    ir->reachable = false;
}
