// The constants that machine code reads, each a whole row so that any instruction can take one.
#include "backends/jit/machine/machine.h"

#include <string.h>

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
    if (!emitter->literal_rows[literal]) {
        const Node *node = ir_node(emitter->ir, literal);
        const uint32_t offset = emitter_row(emitter, node->immediate);
        if (node->opcode == IR_PATTERN)
            memcpy(emitter->literals.items + offset / sizeof(uint32_t),
                   emitter->ir->patterns.items[node->immediate].words,
                   emitter->set->lanes * sizeof(uint32_t));
        emitter->literal_rows[literal] = offset + 1;
    }
    return emitter->literal_rows[literal] - 1;
}
