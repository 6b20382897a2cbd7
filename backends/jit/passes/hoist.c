// Finds what a loop computes alike in every round, and lists it to be computed before the loop.
// Pure nodes cannot fault and ignore the mask, so those under a condition move too.
#include "backends/jit/passes/passes.h"

typedef struct {
    Value loop, last_hoisted;
} Level;

void ir_hoist(const Ir *ir, Analysis *analysis) {
    if (ir->skipped == PASS_HOIST)
        return;
    Facts *facts = analysis->facts;
    uint32_t *depth_of = NEW_ARRAY(ir->arena, uint32_t, ir->nodes.count); // by position
    LIST(Level) levels = {};
    LIST_RESERVE(ir->arena, &levels, 1U);
    for (Value value = 1; value < ir->nodes.count; value++) {
        const Node *node = ir_node(ir, value);
        if (node->opcode == IR_LOOP)
            LIST_PUSH(ir->arena, &levels, (Level){value, value});
        levels.count -= node->opcode == IR_REPEAT;
        depth_of[value] = levels.count;
        if (levels.count == 0 || !node->live || !node_is_pure(node) || node_is_literal(node))
            continue;
        uint32_t depth = 0;
        for (uint32_t i = 0; i < ir_opcodes[node->opcode].arity; i++)
            depth = MAX(depth, depth_of[ir_position(ir, node->args[i])]);
        if (depth == levels.count)
            continue;
        depth_of[value] = depth;
        Level *level = &levels.items[depth];
        facts[level->last_hoisted].hoisted = value;
        facts[value].hoisted = level->last_hoisted = value;
    }
}
