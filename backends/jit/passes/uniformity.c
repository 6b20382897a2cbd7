// Finds the values that are uniform or evenly spaced across the lanes, and the jumps that can stay
// branches.
//
// The vector runs the code in order, and lanes that jump ahead of it wait at their label. So a jump
// is masked if its condition varies, or if lanes may be waiting on the way to its label or at it.
// A phi varies if its label has a masked jump. Loops start out assumed uniform, and the sweep is
// repeated until no assumption fails.
#include "backends/jit/passes/passes.h"

// A chain of carried values can fail one link a sweep. After this many, all are given up.
enum { HOPEFUL_SWEEPS = 8 };

typedef struct {
    const Ir *ir;
    Analysis analysis;
    LIST(Value) loops;   // open, outermost first
    LIST(Value) waiting; // labels, nearest last
    bool *is_waiting;    // for each label: it is one of those
    bool hopeful, changed;
} Sweep;

static int32_t pattern_stride(const Ir *ir, const Node *node) {
    const uint32_t *words = ir->patterns.items[node->immediate].words;
    for (uint32_t lane = 2; lane < ir->lanes; lane++)
        if (words[lane] - words[lane - 1] != words[1] - words[0])
            return VARYING;
    return (int32_t)(words[1] - words[0]);
}

static int32_t stride_of(const Ir *ir, const Facts *facts, const Node *node) {
    const uint32_t arity = ir_opcodes[node->opcode].arity;
    bool uniform = true, varying = false;
    for (uint32_t i = 0; i < arity; i++) {
        uniform &= facts[node->args[i]].stride == 0;
        varying |= facts[node->args[i]].stride == VARYING;
    }
    switch (node->opcode) {
    case IR_PATTERN: return pattern_stride(ir, node);
    case IR_ACTIVE: return VARYING;
    case IR_BALLOT: return 0;
    case IR_LOAD: return uniform && !(node->flags & NODE_FRAME) ? 0 : VARYING;
    case IR_PERMUTE:
        return facts[node->args[0]].stride == 0 || facts[node->args[1]].stride == 0 ? 0 : VARYING;
    default: break;
    }
    if (uniform || varying || arity != 2)
        return uniform ? 0 : VARYING;
    const uint32_t first = (uint32_t)facts[node->args[0]].stride;
    const uint32_t second = (uint32_t)facts[node->args[1]].stride;
    const bool by_constant = ir_is_constant(ir, node->args[1]);
    const uint32_t constant = ir_node(ir, node->args[1])->immediate;
    switch (node->opcode) {
    case IR_ADD: return (int32_t)(first + second);
    case IR_SUB: return (int32_t)(first - second);
    case IR_MUL: return by_constant ? (int32_t)(first * constant) : VARYING;
    case IR_SHL: return by_constant && constant < 32 ? (int32_t)(first << constant) : VARYING;
    default: return VARYING;
    }
}

static Value nearest_waiting(const Sweep *sweep) {
    return sweep->waiting.count ? sweep->waiting.items[sweep->waiting.count - 1] : 0;
}

static void add_waiting(Sweep *sweep, Value label) {
    if (sweep->is_waiting[label])
        return;
    sweep->is_waiting[label] = true;
    uint32_t at = sweep->waiting.count;
    LIST_PUSH(sweep->ir->arena, &sweep->waiting, label);
    for (; at > 0 && sweep->waiting.items[at - 1] < label; at--)
        sweep->waiting.items[at] = sweep->waiting.items[at - 1];
    sweep->waiting.items[at] = label;
}

static bool is_waiter(const Analysis *analysis, Value loop, Value label) {
    const Waiter *waiters = analysis->waiters.items;
    for (uint32_t i = analysis->facts[loop].waiters; i; i = waiters[i].next)
        if (waiters[i].label == label)
            return true;
    return false;
}

static void visit_jump(Sweep *sweep, Value jump) {
    const Ir *ir = sweep->ir;
    Facts *facts = sweep->analysis.facts;
    const Value label = ir_node(ir, jump)->immediate, nearest = nearest_waiting(sweep);
    const bool agreed = facts[ir_node(ir, jump)->args[0]].stride == 0;
    if (agreed && (!nearest || nearest > label) && ir->skipped != PASS_UNIFORMITY)
        return;
    facts[jump].masked = facts[label].masked = true;
    add_waiting(sweep, label);
    Value left = 0; // the outermost loop that it leaves
    for (uint32_t i = sweep->loops.count;
         i > 0 && ir_node(ir, sweep->loops.items[i - 1])->immediate < label; i--) {
        left = sweep->loops.items[i - 1];
        facts[left].masked = true;
    }
    // Every such loop lists it, since folding may yet cut off an earlier one.
    if (!left || is_waiter(&sweep->analysis, left, label))
        return;
    LIST_PUSH(ir->arena, &sweep->analysis.waiters, (Waiter){label, facts[left].waiters});
    facts[left].waiters = sweep->analysis.waiters.count - 1;
    sweep->changed = true;
}

static void visit_label(Sweep *sweep, Value label) {
    const Ir *ir = sweep->ir;
    Facts *facts = sweep->analysis.facts;
    sweep->waiting.count -= sweep->is_waiting[label];
    sweep->is_waiting[label] = false;
    FOR_EACH_PHI(ir, phi, label) {
        if (!ir_node(ir, phi)->live)
            continue;
        const Value *values = ir->edge_values.items + ir_node(ir, phi)->immediate;
        facts[phi].stride = facts[label].masked ? VARYING : facts[values[0]].stride;
        for (uint32_t edge = 1; edge < ir_node(ir, label)->immediate; edge++)
            if (facts[values[edge]].stride != facts[phi].stride)
                facts[phi].stride = VARYING;
    }
}

static void enter_loop(Sweep *sweep, Value loop) {
    const Ir *ir = sweep->ir;
    Facts *facts = sweep->analysis.facts;
    LIST_PUSH(ir->arena, &sweep->loops, loop);
    for (uint32_t i = facts[loop].waiters; i; i = sweep->analysis.waiters.items[i].next)
        add_waiting(sweep, sweep->analysis.waiters.items[i].label);
    FOR_EACH_CARRIED(ir, carried, loop) {
        if (facts[carried].stride != VARYING)
            facts[carried].stride =
                sweep->hopeful ? facts[ir_node(ir, carried)->args[0]].stride : VARYING;
    }
}

static void leave_loop(Sweep *sweep, Value loop) {
    const Ir *ir = sweep->ir;
    Facts *facts = sweep->analysis.facts;
    sweep->loops.count--;
    FOR_EACH_CARRIED(ir, carried, loop) {
        const Node *node = ir_node(ir, carried);
        if (node->live && facts[carried].stride != VARYING &&
            facts[carried].stride != facts[node->args[1]].stride) {
            facts[carried].stride = VARYING;
            sweep->changed = true;
        }
    }
}

static void visit(Sweep *sweep, Value value) {
    const Ir *ir = sweep->ir;
    const Node *node = ir_node(ir, value);
    Facts *facts = sweep->analysis.facts;
    switch (node->opcode) {
    case IR_JUMP: visit_jump(sweep, value); break;
    case IR_LABEL: visit_label(sweep, value); break;
    case IR_LOOP: enter_loop(sweep, value); break;
    case IR_REPEAT: leave_loop(sweep, node->immediate); break;
    case IR_PHI:
    case IR_CARRIED:
    case IR_CONSTANT: return;
    default:
        facts[value].stride = ir->skipped == PASS_UNIFORMITY ? VARYING : stride_of(ir, facts, node);
        return;
    }
    facts[value].next_waiting = nearest_waiting(sweep);
}

// A stretch of code that no jump enters, and the furthest label at which lanes that leave it wait.
typedef struct {
    Value start, furthest;
} Region;

static void find_reconvergence(const Ir *ir, Facts *facts) {
    LIST(Region) regions = {};
    for (Value value = 1; value < ir->nodes.count; value++) {
        const Node *node = ir_node(ir, value);
        if (node->opcode == IR_JUMP || node->opcode == IR_LOOP) {
            const bool leaves = node->opcode == IR_JUMP && facts[value].masked;
            LIST_PUSH(ir->arena, &regions, (Region){value, leaves ? node->immediate : 0});
        } else if (regions.count && (node->opcode == IR_LABEL || node->opcode == IR_REPEAT)) {
            const Value from =
                node->opcode == IR_LABEL ? node->args[LABEL_FIRST_JUMP] : node->immediate;
            Region *top = &regions.items[regions.count - 1];
            for (; top->start > from; top--, regions.count--)
                top[-1].furthest = MAX(top[-1].furthest, top->furthest);
            facts[value].reconverges = top->furthest <= value ? top->start : 0;
        }
    }
}

Analysis ir_find_uniformity(const Ir *ir) {
    Sweep sweep = {.ir = ir,
                   .analysis.facts = NEW_ARRAY(ir->arena, Facts, ir->nodes.count),
                   .is_waiting = NEW_ARRAY(ir->arena, bool, ir->nodes.count),
                   .changed = true};
    LIST_PUSH(ir->arena, &sweep.analysis.waiters, (Waiter){});
    for (int count = 0; sweep.changed; count++) {
        sweep.changed = false;
        sweep.hopeful = count < HOPEFUL_SWEEPS;
        for (Value value = 1; value < ir->nodes.count; value++)
            if (ir_node(ir, value)->live)
                visit(&sweep, value);
    }
    find_reconvergence(ir, sweep.analysis.facts);
    return sweep.analysis;
}
