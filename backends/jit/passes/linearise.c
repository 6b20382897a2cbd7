// Turns the program of one lane into the program of a vector.
//
// `active` is the mask of the lanes that run. A masked jump moves lanes from it to its label's own
// mask, and blends what they bring into the label's phis; the label makes them active again. That
// one rule gives the masks of conditions, breaks, continues and returns. Arithmetic is not masked:
// what an idle lane computes is never blended in or stored. Whenever no lane may be left, the
// vector can branch to the nearest label where some are waiting.
#include "backends/jit/passes/passes.h"

// A branch that is hard to predict costs about as much as this many operations.
enum { WORTH_SKIPPING = 20, MEMORY_COST = 6, VERY_SOON = 4 };

typedef struct {
    Label label;
    IrVariable *lanes;
    IrVariable **phis;
    bool waited_at; // an arrival must not disturb those before it
    bool maybe_idle;
} Target;

typedef struct {
    Value lanes;
    bool maybe_idle; // perhaps no lane is active
} Active;

typedef struct {
    Value value;     // in the linear code
    Active on_entry; // of a jump or loop
    union {
        Target *target;       // of a label
        IrVariable *variable; // of a carried value; of a masked loop, its active lanes
    };
} Mapping;

typedef struct {
    const Ir *in;
    const Analysis *analysis;
    const Facts *facts;
    Ir *out;
    Mapping *mappings;
    Active active;
    Value next_waiting;
} Lineariser;

static Value mapped(Lineariser *lineariser, Value value) {
    Mapping *mapping = &lineariser->mappings[value];
    if (mapping->value)
        return mapping->value;
    const Node *node = ir_node(lineariser->in, value);
    const bool is_mask = node->flags & NODE_MASK;
    if (node->opcode == IR_PATTERN)
        return mapping->value = ir_pattern(
                   lineariser->out, &lineariser->in->patterns.items[node->immediate], is_mask);
    // Anything else that has no value yet is in code that folding has cut off.
    const uint32_t bits = node->opcode == IR_CONSTANT ? node->immediate : 0;
    return mapping->value = !is_mask ? ir_int(lineariser->out, bits) : bits ? IR_TRUE : IR_FALSE;
}

static Target *target_of(Lineariser *lineariser, Value label) {
    const Ir *in = lineariser->in;
    Target *target = lineariser->mappings[label].target;
    if (target)
        return target;
    target = lineariser->mappings[label].target = NEW(in->arena, Target);
    target->lanes = ir_variable(lineariser->out, true);
    uint32_t count = 0;
    FOR_EACH_PHI(in, phi, label) {
        count++;
    }
    target->phis = NEW_ARRAY(in->arena, IrVariable *, count);
    FOR_EACH_PHI(in, phi, label) {
        if (ir_node(in, phi)->live)
            target->phis[phi - label - 1] = ir_variable(lineariser->out, ir_is_mask(in, phi));
    }
    return target;
}

static void arrive(Lineariser *lineariser, Value jump, Value lanes) {
    const Ir *in = lineariser->in;
    Ir *out = lineariser->out;
    const Value label = ir_node(in, jump)->immediate;
    Target *target = target_of(lineariser, label);
    FOR_EACH_PHI(in, phi, label) {
        IrVariable *variable = target->phis[phi - label - 1];
        if (!variable)
            continue;
        Value value = mapped(lineariser, ir_edge_value(in, phi, jump));
        if (target->waited_at)
            value = ir_select(out, lanes, value, ir_read(out, variable));
        ir_write(out, variable, value);
    }
    if (!lineariser->facts[label].reconverges)
        ir_write(out, target->lanes,
                 target->waited_at ? ir_or(out, lanes, ir_read(out, target->lanes)) : lanes);
}

// Needed before a loop goes round or a barrier waits; elsewhere it only saves time.
static void skip_if_idle(Lineariser *lineariser) {
    if (lineariser->active.maybe_idle && lineariser->next_waiting)
        ir_jump(lineariser->out, IR_JUMP_NONE, lineariser->active.lanes,
                &target_of(lineariser, lineariser->next_waiting)->label);
    lineariser->active.maybe_idle = false;
}

// A jump that comes very soon, as in a switch, leaves fewer lanes still: the test waits for that.
static bool is_worth_skipping(const Lineariser *lineariser, Value from) {
    uint32_t cost = 0;
    for (Value value = from + 1; value < lineariser->next_waiting && cost < WORTH_SKIPPING;
         value++) {
        const Node *node = ir_node(lineariser->in, value);
        if (node->opcode == IR_REPEAT ||
            (node->opcode == IR_JUMP && lineariser->facts[value].masked && cost < VERY_SOON))
            return false;
        if (node->opcode == IR_LOOP || node->opcode == IR_CALL)
            cost += WORTH_SKIPPING;
        else if (node->live && !node_is_literal(node))
            cost += node->opcode == IR_LOAD || node->opcode == IR_STORE ? MEMORY_COST : 1;
    }
    return cost >= WORTH_SKIPPING;
}

static void skip_if_worthwhile(Lineariser *lineariser, Value from) {
    if (lineariser->active.lanes == IR_FALSE ||
        (lineariser->active.maybe_idle && is_worth_skipping(lineariser, from)))
        skip_if_idle(lineariser);
}

static void branch(Lineariser *lineariser, Value jump, Value condition, Target *target) {
    Ir *out = lineariser->out;
    arrive(lineariser, jump, lineariser->active.lanes);
    target->maybe_idle |= lineariser->active.maybe_idle;
    const Node *test = ir_node(out, condition);
    if (test->opcode == IR_XOR && test->args[1] == IR_TRUE)
        ir_jump(out, IR_JUMP_NONE, test->args[0], &target->label);
    else
        ir_jump(out, IR_JUMP, condition, &target->label);
    if (out->reachable && !lineariser->facts[ir_node(lineariser->in, jump)->immediate].reconverges)
        ir_write(out, target->lanes, IR_FALSE);
}

static void linearise_jump(Lineariser *lineariser, Value jump) {
    Ir *out = lineariser->out;
    const Node *node = ir_node(lineariser->in, jump);
    const Value condition = mapped(lineariser, node->args[0]), lanes = lineariser->active.lanes;
    Target *target = target_of(lineariser, node->immediate);
    lineariser->mappings[jump].on_entry = lineariser->active;
    lineariser->next_waiting = lineariser->facts[jump].next_waiting;
    if (!lineariser->facts[jump].masked) {
        branch(lineariser, jump, condition, target);
        return;
    }
    arrive(lineariser, jump, ir_and(out, lanes, condition));
    target->waited_at = target->maybe_idle = true;
    const Value staying = node->args[0] == IR_TRUE ? IR_FALSE : ir_clear(out, condition, lanes);
    lineariser->active = (Active){staying, true};
    skip_if_worthwhile(lineariser, jump);
}

static void linearise_label(Lineariser *lineariser, Value label) {
    Ir *out = lineariser->out;
    Target *target = target_of(lineariser, label);
    ir_place(out, &target->label);
    FOR_EACH_PHI(lineariser->in, phi, label) {
        IrVariable *variable = target->phis[phi - label - 1];
        if (variable && out->reachable)
            lineariser->mappings[phi].value = ir_read(out, variable);
        if (variable)
            ir_retire(out, variable);
    }
    if (out->reachable) {
        const Active before = lineariser->mappings[lineariser->facts[label].reconverges].on_entry;
        lineariser->active = before.lanes ? before : (Active){ir_read(out, target->lanes), true};
        if (!before.lanes && !lineariser->facts[label].masked)
            lineariser->active.maybe_idle = target->maybe_idle;
        lineariser->next_waiting = lineariser->facts[label].next_waiting;
        skip_if_worthwhile(lineariser, label);
    }
    ir_retire(out, target->lanes);
}

static Node mapped_node(Lineariser *lineariser, const Node *original) {
    Node node = {.opcode = original->opcode,
                 .flags = original->flags,
                 .detail = original->detail,
                 .immediate = original->immediate};
    for (uint32_t i = 0; i < ir_opcodes[node.opcode].arity; i++)
        node.args[i] = mapped(lineariser, original->args[i]);
    return node;
}

// Takes the stores that join the first too, and returns the last.
static Value linearise_stores(Lineariser *lineariser, Value first) {
    const Ir *in = lineariser->in;
    const Node *originals = ir_node(in, first);
    Node stores[4] = {mapped_node(lineariser, originals)};
    uint32_t count = 1;
    for (; count < 4 && first + count < in->nodes.count &&
           ir_stores_join(in, &originals[count - 1], &originals[count]);
         count++)
        stores[count] = mapped_node(lineariser, &originals[count]);
    stores->args[STORE_MASK] =
        ir_and(lineariser->out, stores->args[STORE_MASK], lineariser->active.lanes);
    const int32_t stride = lineariser->facts[originals->args[ACCESS_OFFSET]].stride;
    const Value increment = ir_store_increment(in, first, stride);
    if (increment) {
        stores->opcode = IR_ADD_LANES;
        stores->args[STORE_VALUE] = mapped(lineariser, increment);
    }
    ir_select_store(lineariser->out, stores, count, stride);
    return first + count - 1;
}

static void linearise_operation(Lineariser *lineariser, Value value) {
    Ir *out = lineariser->out;
    const Node *original = ir_node(lineariser->in, value);
    Node node = mapped_node(lineariser, original);
    Value *result = &lineariser->mappings[value].value;
    switch (node.opcode) {
    case IR_ACTIVE: *result = lineariser->active.lanes; break;
    case IR_ARGUMENT:
        *result = ir_build(out, &(Node){.opcode = IR_BROADCAST,
                                        .flags = NODE_FRAME | NODE_READ_ONLY,
                                        .immediate = node.immediate,
                                        .args = {IR_ZERO, original->args[ARGUMENT_CEILING]}});
        break;
    case IR_LOAD:
        *result = ir_select_load(out, &node, lineariser->facts[original->args[0]].stride,
                                 out->hot && ir_load_has_neighbour(lineariser->in, value));
        break;
    case IR_BARRIER:
        skip_if_idle(lineariser);
        if (out->reachable)
            ir_append(out, &node);
        break;
    case IR_CALL:
        node.args[0] = ir_and(out, node.args[0], lineariser->active.lanes);
        ir_append(out, &node);
        break;
    default: *result = ir_build(out, &node);
    }
}

static IrVariable *variable_holding(Ir *ir, Value value) {
    IrVariable *variable = ir_variable(ir, ir_is_mask(ir, value));
    ir_write(ir, variable, value);
    return variable;
}

static void begin_loop(Lineariser *lineariser, Value loop) {
    const Ir *in = lineariser->in;
    Ir *out = lineariser->out;
    const Facts *facts = lineariser->facts;
    Mapping *mappings = lineariser->mappings;
    for (Value value = facts[loop].hoisted, before = 0; value != before;
         before = value, value = facts[value].hoisted)
        linearise_operation(lineariser, value);
    const Waiter *waiters = lineariser->analysis->waiters.items;
    for (uint32_t i = facts[loop].waiters; i; i = waiters[i].next)
        target_of(lineariser, waiters[i].label)->waited_at = true;
    FOR_EACH_CARRIED(in, carried, loop) {
        if (ir_node(in, carried)->live)
            mappings[carried].variable =
                variable_holding(out, mapped(lineariser, ir_node(in, carried)->args[0]));
    }
    mappings[loop].on_entry = lineariser->active;
    if (facts[loop].masked)
        mappings[loop].variable = variable_holding(out, lineariser->active.lanes);

    ir_begin_loop(out);
    lineariser->next_waiting = facts[loop].next_waiting;
    if (facts[loop].masked)
        lineariser->active.lanes = ir_read(out, mappings[loop].variable);
    FOR_EACH_CARRIED(in, carried, loop) {
        if (mappings[carried].variable)
            mappings[carried].value = ir_read(out, mappings[carried].variable);
    }
}

static void end_loop(Lineariser *lineariser, Value loop) {
    const Ir *in = lineariser->in;
    Ir *out = lineariser->out;
    Mapping *mappings = lineariser->mappings;
    if (mappings[loop].variable) {
        skip_if_idle(lineariser);
        ir_write(out, mappings[loop].variable, lineariser->active.lanes);
        ir_retire(out, mappings[loop].variable);
    }
    FOR_EACH_CARRIED(in, carried, loop) {
        if (!mappings[carried].variable)
            continue;
        ir_write(out, mappings[carried].variable,
                 mapped(lineariser, ir_node(in, carried)->args[1]));
        ir_retire(out, mappings[carried].variable);
    }
    ir_end_loop(out);
}

void ir_linearise(const Ir *structured, const Analysis *analysis, Ir *linear) {
    const uint32_t count = structured->nodes.count;
    ir_init(linear, structured, count + count / 4);
    linear->linear = true;
    Lineariser lineariser = {.in = structured,
                             .analysis = analysis,
                             .facts = analysis->facts,
                             .out = linear,
                             .mappings = NEW_ARRAY(structured->arena, Mapping, count),
                             .active = {IR_TRUE, false}};
    for (Value value = 1; value < count; value++) {
        const Node *node = ir_node(structured, value);
        if (!node->live || node_is_literal(node) || node->opcode == IR_PHI ||
            node->opcode == IR_CARRIED)
            continue;
        if (node->opcode == IR_LABEL) {
            linearise_label(&lineariser, value);
        } else if (node->opcode == IR_REPEAT) {
            end_loop(&lineariser, node->immediate);
        } else if (node->opcode == IR_LOOP) {
            skip_if_idle(&lineariser);
            if (linear->reachable)
                begin_loop(&lineariser, value);
            else
                value = node->immediate;
        } else if (linear->reachable && node->opcode == IR_JUMP) {
            linearise_jump(&lineariser, value);
        } else if (linear->reachable && node->opcode == IR_STORE) {
            value = linearise_stores(&lineariser, value);
        } else if (linear->reachable && !analysis->facts[value].hoisted) {
            linearise_operation(&lineariser, value);
        }
    }
}
