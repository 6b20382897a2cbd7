// Adds nodes to the IR, and numbers values: a node equal to one that is available is not added.
#include "backends/jit/ir/ir.h"

#include <string.h>

enum {
    PURE = TRAIT_PURE,
    EFFECT = TRAIT_EFFECT,
    COMMUTES = TRAIT_COMMUTES,
    ROUNDS = TRAIT_ROUNDS,
};

const OpcodeInfo ir_opcodes[IR_OPCODE_COUNT] = {
#define ROW(NAME, name, arity, traits) {#name, arity, traits},
#define UNARY(NAME, name, traits) {#name, 1, PURE | (traits)},
#define BINARY(NAME, name, traits) {#name, 2, PURE | (traits)},
#include "backends/jit/ir/opcodes.def"
};

enum {
    MAX_NODES = 1 << 21,
    MAX_PROBES = 16, // a longer search for an equal node is not worth its time
    KEY_BYTES = offsetof(Node, greatest),
};

void ir_too_large(const Ir *ir) {
    bail(ir->bailout, ERROR_UNSUPPORTED,
         "the shader is too large for the JIT: over %d operations once inlined and split into "
         "scalars",
         MAX_NODES);
}

Value ir_append(Ir *ir, const Node *node) {
    if (ir->nodes.count == MAX_NODES)
        ir_too_large(ir);
    if (ir_opcodes[node->opcode].traits & TRAIT_EFFECT)
        ir->epoch++;
    LIST_RESERVE(ir->arena, &ir->nodes, 1U);
    ir->nodes.items[ir->nodes.count] = *node;
    ir->nodes.items[ir->nodes.count].greatest = ir_find_greatest(ir, node);
    return ir->nodes.count++;
}

static uint32_t hash_node(const Node *node) {
    uint32_t hash = node->opcode + 97U * node->detail + 0x85EBCA6BU * node->immediate;
    hash += 0x27D4EB2FU * node->args[0] + 0x165667B1U * node->args[1] +
            0xC2B2AE35U * node->args[2] + 0x2545F491U * node->args[3];
    return (uint32_t)((hash * UINT64_C(0x9E3779B97F4A7C15)) >> 32);
}

static Value find_or_add(Ir *ir, Node *node) {
    Value *bucket = &ir->buckets[hash_node(node) & ir->bucket_mask];
    Value other = *bucket;
    for (int probe = 0; other && probe < MAX_PROBES; probe++) {
        const Node *candidate = ir_node(ir, other);
        if (candidate->available && memcmp(candidate, node, KEY_BYTES) == 0)
            return other;
        other = candidate->same_hash;
    }
    node->same_hash = *bucket;
    node->available = true;
    *bucket = ir_append(ir, node);
    if (!node_is_literal(node))
        LIST_PUSH(ir->arena, &ir->numbered, *bucket);
    return *bucket;
}

void ir_forget_since(Ir *ir, Value position) {
    while (ir->numbered.count && ir->numbered.items[ir->numbered.count - 1] >= position)
        ir_node(ir, ir->numbered.items[--ir->numbered.count])->available = false;
}

void ir_init(Ir *ir, const Ir *like, uint32_t expected_nodes) {
    Arena *arena = like->arena;
    uint32_t bucket_count = 256;
    while (bucket_count < MIN(expected_nodes, (uint32_t)MAX_NODES))
        bucket_count *= 2;
    *ir = (Ir){
        .arena = arena,
        .bailout = like->bailout,
        .width = like->width,
        .lanes = like->lanes,
        .hot = like->hot,
        .skipped = like->skipped,
        .linear = like->linear,
        .nodes = {arena_alloc_raw(arena, bucket_count * sizeof(Node)), 0, bucket_count},
        .reachable = true,
        .buckets = NEW_ARRAY(arena, Value, bucket_count),
        .bucket_mask = bucket_count - 1,
    };
    ir_append(ir, &(Node){.opcode = IR_NOTHING});
    ir_append(ir, &(Node){.opcode = IR_CONSTANT});
    ir_append(ir, &(Node){.opcode = IR_CONSTANT, .flags = NODE_MASK});
    ir_append(ir, &(Node){.opcode = IR_CONSTANT, .flags = NODE_MASK, .immediate = UINT32_MAX});
}

Value ir_build(Ir *ir, Node *node) {
    if (ir->skipped != PASS_FOLD) {
        const Value folded = ir_fold(ir, node);
        if (folded)
            return folded;
    }
    if (!node_is_pure(node))
        node->args[LOAD_EPOCH] = ir->epoch;
    return ir->skipped == PASS_NUMBER ? ir_append(ir, node) : find_or_add(ir, node);
}

Value ir_int(Ir *ir, uint32_t bits) {
    return bits ? find_or_add(ir, &(Node){.opcode = IR_CONSTANT, .immediate = bits}) : IR_ZERO;
}

Value ir_float(Ir *ir, float number) {
    uint32_t bits;
    memcpy(&bits, &number, sizeof bits);
    return ir_int(ir, bits);
}

// There are few patterns: each comes from a shape of access or shuffle, or from a small table.
Value ir_pattern(Ir *ir, const Pattern *pattern, bool is_mask) {
    uint32_t index = 0;
    while (index < ir->patterns.count &&
           memcmp(&ir->patterns.items[index], pattern, ir->lanes * sizeof(uint32_t)) != 0)
        index++;
    if (index == ir->patterns.count)
        LIST_PUSH(ir->arena, &ir->patterns, *pattern);
    return find_or_add(
        ir, &(Node){.opcode = IR_PATTERN, .flags = is_mask ? NODE_MASK : 0, .immediate = index});
}

Value ir_ramp(Ir *ir, uint32_t step) {
    Pattern ramp;
    for (uint32_t lane = 0; lane < ir->lanes; lane++)
        ramp.words[lane] = lane * step;
    return ir_pattern(ir, &ramp, false);
}

Value ir_unary(Ir *ir, Opcode opcode, uint32_t detail, Value operand) {
    return ir_build(ir, &(Node){.opcode = opcode, .detail = (uint16_t)detail, .args = {operand}});
}

Value ir_binary(Ir *ir, Opcode opcode, Value first, Value second) {
    const uint8_t flags = ir_node(ir, first)->flags & NODE_MASK;
    return ir_build(ir, &(Node){.opcode = opcode, .flags = flags, .args = {first, second}});
}

Value ir_compare(Ir *ir, Opcode opcode, Value first, Relation relation, Value second) {
    return ir_build(ir, &(Node){.opcode = opcode,
                                .flags = opcode == IR_DCOMPARE ? 0 : NODE_MASK,
                                .detail = relation,
                                .args = {first, second}});
}

Value ir_select(Ir *ir, Value mask, Value if_set, Value if_clear) {
    if (!ir_is_mask(ir, if_set))
        return ir_build(ir, &(Node){.opcode = IR_SELECT, .args = {mask, if_set, if_clear}});
    if (if_set == IR_TRUE)
        return ir_or(ir, mask, if_clear);
    const Value kept = ir_and(ir, mask, if_set);
    return if_set == if_clear ? if_set : ir_or(ir, kept, ir_clear(ir, mask, if_clear));
}

Value ir_fma(Ir *ir, Value first, Value second, Value addend) {
    return ir_build(ir, &(Node){.opcode = IR_FMA, .args = {first, second, addend}});
}

Value ir_not(Ir *ir, Value value) {
    return ir_xor(ir, value, ir_is_mask(ir, value) ? IR_TRUE : ir_int(ir, UINT32_MAX));
}

Value ir_active(Ir *ir) {
    return ir_build(ir, &(Node){.opcode = IR_ACTIVE, .flags = NODE_MASK});
}
