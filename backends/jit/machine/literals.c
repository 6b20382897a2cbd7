// The constants that machine code reads, each a whole row so that any instruction can take one.
#include "backends/jit/machine/machine.h"

uint32_t emitter_row(Emitter *emitter, uint32_t word) {
    const uint32_t lanes = emitter->set->lanes, start = emitter->literals.count;
    LIST_RESERVE(emitter->ir->arena, &emitter->literals, (uint32_t)MAX_WIDTH);
    uint32_t *row = emitter->literals.items + start;
    for (uint32_t lane = 0; lane < MAX_WIDTH; lane++)
        row[lane] = word;
    emitter->literals.count += lanes;
    return start * sizeof(uint32_t);
}

uint32_t emitter_literal(Emitter *emitter, Value literal) {
    const uint32_t lanes = emitter->set->lanes;
    if (!emitter->literal_rows[literal]) {
        const Node *node = ir_node(emitter->ir, literal);
        const uint32_t start = emitter_row(emitter, node->immediate) / sizeof(uint32_t);
        for (uint32_t lane = 0; node->opcode == IR_PATTERN && lane < lanes; lane++)
            emitter->literals.items[start + lane] =
                emitter->ir->patterns.items[node->immediate].words[lane];
        emitter->literal_rows[literal] = start / lanes + 1;
    }
    return (emitter->literal_rows[literal] - 1) * lanes * sizeof(uint32_t);
}
