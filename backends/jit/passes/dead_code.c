// Finds the live nodes, from the effects backwards. Later passes step over the rest.
#include "backends/jit/passes/passes.h"

typedef struct {
    Ir *ir;
    Value *stack;
    uint32_t count;
} Marker;

static Value mark(Marker *marker, Value value) {
    value = ir_skip_copies(marker->ir, value);
    Node *node = ir_node(marker->ir, value);
    if (!node->live) {
        node->live = true;
        marker->stack[marker->count++] = value;
    }
    return value;
}

static void mark_arguments(Marker *marker, Node *node) {
    Value *arguments = node->args;
    uint32_t count = ir_opcodes[node->opcode].arity;
    if (node->opcode == IR_PHI) {
        arguments = marker->ir->edge_values.items + node->immediate;
        count = ir_node(marker->ir, node->args[PHI_HOME])->immediate;
    }
    for (uint32_t i = 0; i < count; i++)
        arguments[i] = mark(marker, arguments[i]);
}

void ir_mark_live(Ir *ir) {
    Marker marker = {ir, arena_alloc_raw(ir->arena, ir->nodes.count * sizeof(Value)), 0};
    for (Value value = 1; value < ir->nodes.count; value++)
        if (ir->skipped == PASS_DEAD_CODE ||
            (ir_opcodes[ir_node(ir, value)->opcode].traits & TRAIT_EFFECT))
            mark(&marker, value);
    while (marker.count)
        mark_arguments(&marker, ir_node(ir, marker.stack[--marker.count]));
}
