// The instructions that reach memory, but for each set's own gather and scatter.
#include "backends/jit/runtime/frame.h"
#include "backends/jit/x86/x86.h"

static General base_of(const Node *node) {
    return node->flags & NODE_FRAME ? FRAME : MEMORY;
}

Operand x86_scattered(const Node *node, Location offsets) {
    Operand operand = x86_memory(base_of(node), INDEX_VECTOR, node->immediate, 4);
    operand.number = (uint8_t)offsets.index;
    return operand;
}

uint32_t x86_spilled_arguments(const Node *node) {
    const bool is_unrolled = node->opcode == IR_READ_QUADS || node->opcode >= IR_WRITE_LANES;
    return node->opcode == IR_ADD_LANES ? 3 : is_unrolled && !node->args[LANE_STRIDE];
}

// Memory at the first lane's offset.
static Operand addressed(Emitter *emitter, const Node *node, Location offset, uint32_t size) {
    const Node *constant = ir_node(emitter->ir, node->args[0]);
    if (constant->opcode == IR_CONSTANT)
        return x86_memory(base_of(node), INDEX_NONE, node->immediate + constant->immediate, size);
    EMIT_AS(emitter, offset.kind == IN_REGISTER ? M(VMOVD) : M(MOV), x86_general(RAX, 4),
            x86_part(emitter, offset, 4));
    return x86_memory(base_of(node), INDEX_RAX, node->immediate, size);
}

// One store for each bit of eax.
static void scatter_by_lane(Emitter *emitter, const Node *node, const Location *args) {
    const uint32_t offsets = offsetof(Frame, scratch[0]), values = offsetof(Frame, scratch[1]);
    const Operand lanes = x86_general(R9, 4), lane = x86_general(RCX, 4);
    x86_move_row(emitter, (Location){IN_FRAME, offsets}, args[0]);
    x86_move_row(emitter, (Location){IN_FRAME, values}, args[1]);
    EMIT(emitter, MOV, lanes, x86_general(RAX, 4));
    EMIT(emitter, TEST, lanes, lanes);
    const Branch none = x86_branch_as(emitter, M(JZ));
    EMIT(emitter, TZCNT, lane, lanes);
    EMIT(emitter, MOV, x86_general(RAX, 4), x86_memory(FRAME, INDEX_RCX_WORDS, offsets, 4));
    EMIT(emitter, MOV, lane, x86_memory(FRAME, INDEX_RCX_WORDS, values, 4));
    EMIT(emitter, MOV, x86_memory(base_of(node), INDEX_RAX, node->immediate, node->detail),
         x86_general(RCX, node->detail));
    EMIT(emitter, BLSR, lanes, lanes);
    x86_patch(emitter, x86_branch_as(emitter, M(JNZ)), none);
    x86_patch(emitter, none, emitter->code.count);
}

// The row is in memory.
static Operand lane_of(Emitter *emitter, Location row, uint32_t lane) {
    return x86_displaced(x86_part(emitter, row, 4), 4 * lane, 4);
}

// Memory at the offsets of up to four lanes.
typedef struct {
    Operand at[4];
} Targets;

// All four are found before any is stored to. A processor that will not load ahead of a store to an
// unknown address would otherwise take them one at a time.
static Targets aim(Emitter *emitter, const Node *node, Location offsets, uint32_t lane,
                   uint32_t step, uint32_t size) {
    static const General holders[] = {RCX, R9, R10, R11};
    const uint32_t stride = node->args[LANE_STRIDE];
    Targets targets = {};
    const Index base = node->flags & NODE_FRAME ? INDEX_FRAME : INDEX_MEMORY;
    const Operand first = stride ? addressed(emitter, node, offsets, size) : NO_OPERANDS;
    for (uint32_t i = 0; i < 4 && lane < emitter->set->lanes; i++, lane += step) {
        if (stride) {
            targets.at[i] = x86_displaced(first, lane * stride, size);
            continue;
        }
        EMIT(emitter, MOV, x86_general(holders[i], 4), lane_of(emitter, offsets, lane));
        targets.at[i] = x86_memory(holders[i], base, node->immediate, size);
    }
    return targets;
}

static void extract_quad(Emitter *emitter, Operand words, Location row, uint32_t quad) {
    EMIT_AS(emitter, emitter->set->lanes == 16 ? M(VEXTRACTF32X4) : M(VEXTRACTF128), words,
            x86_row(emitter, row), x86_byte(quad));
}

// Gives a register that holds four lanes of the row at its low end.
static Operand fetch_quad(Emitter *emitter, Location row, uint32_t quad) {
    const Operand words = x86_part(emitter, quad ? x86_scratch(emitter, 0) : row, 16);
    if (quad)
        extract_quad(emitter, words, row, quad);
    return words;
}

static void write_lanes(Emitter *emitter, const Node *node, const Location *args) {
    const bool adds = node->opcode == IR_ADD_LANES;
    for (uint32_t quad = 0; quad < emitter->set->lanes / 4; quad++) {
        const Targets targets = aim(emitter, node, args[0], 4 * quad, 1, 4);
        const Operand words = adds ? NO_OPERANDS : fetch_quad(emitter, args[1], quad);
        for (uint32_t i = 0; i < 4; i++) {
            if (adds) {
                EMIT(emitter, MOV, x86_general(RAX, 4), lane_of(emitter, args[1], 4 * quad + i));
                EMIT(emitter, ADD, targets.at[i], x86_general(RAX, 4));
            } else {
                EMIT_AS(emitter, i ? M(VPEXTRD) : M(VMOVD), targets.at[i], words,
                        i ? x86_byte(i) : NO_OPERANDS);
            }
        }
    }
}

static void read_quads(Emitter *emitter, const Node *node, Location result, Location offsets) {
    const Targets targets = aim(emitter, node, offsets, node->detail, 4, 16);
    EMIT(emitter, VMOVUPS, x86_part(emitter, result, 16), targets.at[0]);
    for (uint32_t quad = 1; quad < emitter->set->lanes / 4; quad++)
        EMIT_AS(emitter, emitter->set->lanes == 16 ? M(VINSERTF32X4) : M(VINSERTF128),
                x86_row(emitter, result), x86_row(emitter, result), targets.at[quad],
                x86_byte(quad));
}

static void write_quads(Emitter *emitter, const Node *node, const Location *args) {
    const uint32_t lane = node->detail % 4, size = node->detail - lane;
    const Targets targets = aim(emitter, node, args[0], lane, 4, size == 16 ? 16 : 8);
    for (uint32_t quad = 0; quad < emitter->set->lanes / 4; quad++) {
        if (size == 16 && quad) {
            extract_quad(emitter, targets.at[quad], args[1], quad);
            continue;
        }
        const Operand words = fetch_quad(emitter, args[1], quad);
        EMIT_AS(emitter, size == 16 ? M(VMOVUPS) : M(VMOVQ), targets.at[quad], words);
        if (size == 12)
            EMIT(emitter, VPEXTRD, x86_displaced(targets.at[quad], 8, 4), words, x86_byte(2));
    }
}

void x86_access(Emitter *emitter, const Node *node, Location result, const Location *args) {
    const uint32_t row = x86_row_bytes(emitter);
    const Operand whole = x86_row(emitter, result);
    switch (node->opcode) {
    case IR_BROADCAST:
        EMIT(emitter, VBROADCASTSS, whole, addressed(emitter, node, args[0], 4));
        break;
    case IR_READ_ROW: EMIT(emitter, VMOVUPS, whole, addressed(emitter, node, args[0], row)); break;
    case IR_WRITE_ROW:
        EMIT(emitter, VMOVUPS, addressed(emitter, node, args[0], row), x86_row(emitter, args[1]));
        break;
    case IR_ADD_LANES:
    case IR_WRITE_LANES: write_lanes(emitter, node, args); break;
    case IR_READ_QUADS: read_quads(emitter, node, result, args[0]); break;
    case IR_WRITE_QUADS: write_quads(emitter, node, args); break;
    default: scatter_by_lane(emitter, node, args);
    }
}
