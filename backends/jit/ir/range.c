// An upper bound for each value, from those of its arguments. The extent of a step and the sizes of
// its buffers are constants, so this settles most checks of bounds before they are built.
#include "backends/jit/ir/ir.h"

static uint32_t greatest_word(const Ir *ir, const Pattern *pattern) {
    uint32_t greatest = 0;
    for (uint32_t lane = 0; lane < ir->lanes; lane++)
        greatest = MAX(greatest, pattern->words[lane]);
    return greatest;
}

static uint64_t greatest_of_two(const Ir *ir, const Node *node) {
    const Value first = node->args[0], second = node->args[1];
    const uint64_t a = ir_greatest(ir, first), b = ir_greatest(ir, second);
    switch (node->opcode) {
    case IR_ADD: return a + b;
    case IR_MUL: return a * b;
    case IR_SHL: return a << MIN(b, 32U);
    case IR_SHR: return ir_is_constant(ir, second) ? a >> MIN(b, 32U) : a;
    case IR_AND:
    case IR_UMIN: return MIN(a, b);
    case IR_UMAX: return MAX(a, b);
    case IR_OR:
    case IR_XOR: return ir_possible_bits(ir, first) | ir_possible_bits(ir, second);
    case IR_CLEAR: return b;
    case IR_SMIN: return MAX(a, b) <= INT32_MAX ? MIN(a, b) : MAX(a, b);
    case IR_SMAX: return MIN(MAX(a, b), MIN(a, b) <= INT32_MAX ? INT32_MAX : UINT32_MAX);
    default: return UINT32_MAX;
    }
}

uint32_t ir_find_greatest(const Ir *ir, const Node *node) {
    if (node->opcode >= IR_ADD && node->opcode <= IR_UMAX) {
        const uint64_t unwrapped = greatest_of_two(ir, node);
        return (uint32_t)MIN(unwrapped, UINT32_MAX);
    }
    switch (node->opcode) {
    case IR_CONSTANT: return node->immediate;
    case IR_PATTERN: return greatest_word(ir, &ir->patterns.items[node->immediate]);
    case IR_ARGUMENT:
    case IR_BROADCAST: return node->args[ARGUMENT_CEILING] - 1;
    case IR_SELECT: return MAX(ir_greatest(ir, node->args[1]), ir_greatest(ir, node->args[2]));
    case IR_TO_HALF: return UINT16_MAX;
    default: return UINT32_MAX;
    }
}
