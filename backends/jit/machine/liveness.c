// Finds where each value of linear code is next used and last needed, in one pass backwards. A
// value from before a loop that is used in it is needed to the loop's end.
#include "backends/jit/machine/allocator.h"

typedef struct {
    const Ir *ir;
    Life *lives;
    LIST(Value) loops; // around the position, outermost first
} Walk;

static void need(Walk *walk, Value value, Value position) {
    Life *life = &walk->lives[value];
    if (life->end)
        return;
    life->end = position;
    const Value defined = ir_position(walk->ir, value);
    // A literal is loaded again in each round, and so need not be kept.
    for (uint32_t i = walk->loops.count; defined && i > 0 && walk->loops.items[i - 1] > defined;
         i--)
        life->end = ir_node(walk->ir, walk->loops.items[i - 1])->immediate;
    life->next_dying = walk->lives[life->end].first_dying;
    walk->lives[life->end].first_dying = value;
}

static void feed(Walk *walk, Value phi, Value value, Value position) {
    if (!ir_node(walk->ir, phi)->live)
        return;
    need(walk, value, position);
    if (!walk->lives[value].feeds)
        walk->lives[value].feeds = phi;
}

static void visit(Walk *walk, Value position) {
    const Ir *ir = walk->ir;
    const Node *node = ir_node(ir, position);
    switch (node->opcode) {
    case IR_REPEAT:
        LIST_PUSH(ir->arena, &walk->loops, node->immediate);
        FOR_EACH_CARRIED(ir, carried, node->immediate) {
            feed(walk, carried, ir_node(ir, carried)->args[1], position);
        }
        return;
    case IR_LOOP:
        walk->loops.count--;
        FOR_EACH_CARRIED(ir, carried, position) {
            feed(walk, carried, ir_node(ir, carried)->args[0], position);
        }
        return;
    case IR_JUMP:
    case IR_JUMP_NONE:
        FOR_EACH_PHI(ir, phi, node->immediate) {
            feed(walk, phi, ir_edge_value(ir, phi, position), position);
        }
        break;
    case IR_CARRIED:
    case IR_COPY: return;
    default: break;
    }
    for (uint32_t i = ir_opcodes[node->opcode].arity; i-- > 0;) {
        need(walk, node->args[i], position);
        walk->lives[position].use_after[i] = walk->lives[node->args[i]].next_use;
        walk->lives[node->args[i]].next_use = position;
    }
}

static void find_crowded_loops(Allocator *allocator) {
    const Ir *ir = allocator->ir;
    const InstructionSet *set = allocator->set;
    // Two are left for the literals of an operation.
    const int room[2] = {__builtin_popcountll(set->vector_registers) - 2,
                         __builtin_popcountll(set->mask_registers)};
    int live[2] = {0, 0};
    Value last_crowded[2] = {0, 0};
    for (Value position = 1; position < ir->nodes.count; position++) {
        const Node *node = ir_node(ir, position);
        Life *life = &allocator->lives[position];
        if (node->opcode == IR_LOOP)
            FOR_EACH_CARRIED(ir, carried, position) {
                live[set->mask_registers && ir_is_mask(ir, carried)] +=
                    allocator->lives[carried].end != 0;
            }
        if (life->end && !node_is_literal(node) && node->opcode != IR_CARRIED)
            live[set->mask_registers && ir_is_mask(ir, position)]++;
        for (Value dying = life->first_dying; dying; dying = allocator->lives[dying].next_dying)
            live[set->mask_registers && ir_is_mask(ir, dying)] -= ir_position(ir, dying) != 0;
        for (int kind = 0; kind < 2; kind++) {
            if (live[kind] > room[kind] || node->opcode == IR_CALL || node->opcode == IR_BARRIER)
                last_crowded[kind] = position;
            if (node->opcode == IR_REPEAT)
                allocator->lives[node->immediate].crowded[kind] =
                    last_crowded[kind] >= node->immediate;
        }
    }
}

void allocator_find_lives(Allocator *allocator) {
    const Ir *ir = allocator->ir;
    allocator->lives = NEW_ARRAY(ir->arena, Life, ir->nodes.count);
    Walk walk = {ir, allocator->lives, {}};
    for (Value position = ir->nodes.count - 1; position > 0; position--)
        if (ir_node(ir, position)->live)
            visit(&walk, position);
    if (walk.loops.capacity)
        find_crowded_loops(allocator);
}
