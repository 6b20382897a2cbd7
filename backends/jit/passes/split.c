// Splits code that is several registers wide into code for the machine's registers.
//
// One vector's chain of dependent operations leaves most of a processor idle, so a large step runs
// two or four as one. Each node is repeated for each part, unless all parts would hold the same. A
// short run of nodes is done for one part and then for the next: the processor overlaps them, and
// only what outlives the run needs a register for each part.
#include "backends/jit/passes/passes.h"

#include <string.h>

enum {
    MAX_PARTS = 4,
    LONGEST_RUN = 32,
    MOST_INSTRUCTIONS = 4000, // in all parts: more would not stay in the processor's decoded cache
    MOST_FRAME_BYTES = 32 << 10,   // likewise, in its data cache
    MOST_LANES_LOOPING_APART = 32, // the vector waits for its slowest
};

static bool sees_subgroups(const EntryPoint *entry) {
    bool sees = false;
    for (Op op = 0; op < OP_COUNT; op++)
        sees |= operations[op].family == FAMILY_SUBGROUP && op_set_has(&entry->ops, op);
    for (uint32_t i = 0; i < entry->variables.count; i++) {
        const uint32_t name = entry->variables.items[i]->builtin;
        sees |= (name >= SpvBuiltInSubgroupSize && name <= SpvBuiltInSubgroupLocalInvocationId) ||
                (name >= SpvBuiltInSubgroupEqMask && name <= SpvBuiltInSubgroupLtMask);
    }
    return sees;
}

// A vector must not straddle workgroups, nor the rows of one if they are whole registers.
static bool fits_workgroup(const Shader *shader, uint32_t width, uint32_t lanes) {
    const uint32_t *size = shader->entry_point->local_size;
    const uint32_t unbroken = size[0] % width == 0 ? size[0] : size[0] * size[1] * size[2];
    return shader->stage != STAGE_COMPUTE || unbroken % lanes == 0;
}

// A guess. An access that is no row takes about one for each lane.
static uint32_t instructions_for(const Ir *ir, const Analysis *analysis, const Node *node) {
    if (!node->live || node_is_literal(node))
        return 0;
    if (node->opcode != IR_LOAD && node->opcode != IR_STORE)
        return 1;
    const int32_t stride = analysis->facts[node->args[ACCESS_OFFSET]].stride;
    return stride == 0 || stride == 4 ? 1 : ir->width;
}

uint32_t ir_choose_lanes(const Ir *ir, const Analysis *analysis, const Shader *shader,
                         uint32_t frame_used) {
    if (sees_subgroups(shader->entry_point))
        return ir->width; // the vector is the subgroup
    uint32_t instructions = 0, most_lanes = MAX_LANES;
    for (Value value = 1; value < ir->nodes.count; value++) {
        const Node *node = ir_node(ir, value);
        instructions += instructions_for(ir, analysis, node);
        if (node->opcode == IR_LOOP && analysis->facts[value].masked)
            most_lanes = MOST_LANES_LOOPING_APART;
    }
    uint32_t parts = MAX_PARTS;
    while (parts > 1 &&
           (parts * ir->width > most_lanes || parts * instructions > MOST_INSTRUCTIONS ||
            parts * frame_used > MOST_FRAME_BYTES ||
            !fits_workgroup(shader, ir->width, parts * ir->width)))
        parts /= 2;
    return parts * ir->width;
}

typedef struct {
    const Ir *in;
    Ir *out;
    uint32_t parts;
    bool *differs;              // between parts
    Value (*copies)[MAX_PARTS]; // only the first, if it does not differ
} Splitter;

static bool node_differs(const Splitter *splitter, const Node *node) {
    const Ir *ir = splitter->in;
    if (node->opcode == IR_PATTERN) {
        const uint32_t *words = ir->patterns.items[node->immediate].words;
        return memcmp(words, words + ir->width, (ir->lanes - ir->width) * sizeof *words) != 0;
    }
    const bool is_phi = node->opcode == IR_PHI;
    const Value *args = is_phi ? ir->edge_values.items + node->immediate : node->args;
    const uint32_t count =
        is_phi ? ir_node(ir, node->args[PHI_HOME])->immediate : ir_opcodes[node->opcode].arity;
    bool differs =
        node->opcode == IR_READ_ROW || node->opcode == IR_WRITE_ROW || node->opcode == IR_CALL;
    for (uint32_t i = 0; i < count; i++)
        differs |= splitter->differs[args[i]];
    return differs;
}

static void find_differences(Splitter *splitter) {
    for (bool changed = true; changed;) {
        changed = false;
        for (Value value = 1; value < splitter->in->nodes.count; value++) {
            const Node *node = ir_node(splitter->in, value);
            if (node->live && !splitter->differs[value] && node_differs(splitter, node))
                changed = splitter->differs[value] = true;
        }
    }
}

static uint32_t parts_of(const Splitter *splitter, Value value) {
    return !ir_node(splitter->in, value)->live ? 0 : splitter->differs[value] ? splitter->parts : 1;
}

static Value part_of(const Splitter *splitter, Value value, uint32_t part) {
    return splitter->copies[value][splitter->differs[value] ? part : 0];
}

static void copy_literals(Splitter *splitter) {
    const Ir *in = splitter->in;
    for (Value value = 1; value < in->nodes.count; value++) {
        const Node *node = ir_node(in, value);
        for (uint32_t part = 0; node_is_literal(node) && part < parts_of(splitter, value); part++) {
            Value *copy = &splitter->copies[value][part];
            if (node->opcode == IR_CONSTANT) {
                *copy = value <= IR_TRUE ? value : ir_int(splitter->out, node->immediate);
                continue;
            }
            Pattern pattern = {};
            memcpy(pattern.words, in->patterns.items[node->immediate].words + part * in->width,
                   in->width * sizeof(uint32_t));
            *copy = ir_pattern(splitter->out, &pattern, node->flags & NODE_MASK);
        }
    }
}

static Node blank_copy(const Node *node) {
    return (Node){.opcode = node->opcode,
                  .flags = node->flags,
                  .detail = node->detail,
                  .immediate = node->immediate};
}

static void copy_operation(Splitter *splitter, Value value, uint32_t part) {
    const Node *node = ir_node(splitter->in, value);
    Node copy = blank_copy(node);
    copy.args[LANE_STRIDE] = node->args[LANE_STRIDE];
    for (uint32_t i = 0; i < ir_opcodes[node->opcode].arity; i++)
        copy.args[i] = part_of(splitter, node->args[i], part);
    if (node->opcode == IR_READ_ROW || node->opcode == IR_WRITE_ROW) {
        copy.args[0] = part_of(splitter, node->args[0], 0);
        copy.immediate += part * splitter->in->width * sizeof(uint32_t);
    } else if (node->opcode == IR_CALL) {
        copy.args[CALL_FIRST_LANE] = part * splitter->in->width;
    }
    splitter->copies[value][part] = ir_append(splitter->out, &copy);
}

static bool is_operation(const Node *node) {
    return node->live && !node_is_literal(node) && node->opcode != IR_PHI &&
           node->opcode != IR_CARRIED;
}

// Returns where the run ends: before an effect, whose order matters.
static Value copy_run(Splitter *splitter, Value first) {
    const Ir *in = splitter->in;
    Value end = first;
    for (uint32_t length = 0; end < in->nodes.count && length < LONGEST_RUN &&
                              !(ir_opcodes[ir_node(in, end)->opcode].traits & TRAIT_EFFECT);
         end++)
        length += is_operation(ir_node(in, end));
    for (uint32_t part = 0; part < splitter->parts; part++)
        for (Value value = first; value < end; value++)
            if (is_operation(ir_node(in, value)) && part < parts_of(splitter, value))
                copy_operation(splitter, value, part);
    return end;
}

static void copy_jump(Splitter *splitter, Value jump) {
    const Node *node = ir_node(splitter->in, jump);
    Node copy = blank_copy(node);
    copy.args[0] = part_of(splitter, node->args[0], 0);
    for (uint32_t part = 1; part < parts_of(splitter, node->args[0]); part++)
        copy.args[0] = ir_append(
            splitter->out, &(Node){.opcode = IR_OR,
                                   .flags = NODE_MASK,
                                   .args = {copy.args[0], part_of(splitter, node->args[0], part)}});
    copy.args[JUMP_EDGE] = node->args[JUMP_EDGE];
    splitter->copies[jump][0] = ir_append(splitter->out, &copy);
}

static void copy_label(Splitter *splitter, Value label) {
    const Ir *in = splitter->in;
    Ir *out = splitter->out;
    Node copy = blank_copy(ir_node(in, label));
    copy.args[LABEL_FIRST_JUMP] = splitter->copies[ir_node(in, label)->args[LABEL_FIRST_JUMP]][0];
    const Value home = splitter->copies[label][0] = ir_append(out, &copy);
    FOR_EACH_PHI(in, phi, label) {
        for (uint32_t part = 0; part < parts_of(splitter, phi); part++) {
            Node phi_copy = blank_copy(ir_node(in, phi));
            const Value *values = in->edge_values.items + phi_copy.immediate;
            phi_copy.immediate = out->edge_values.count;
            phi_copy.args[PHI_HOME] = home;
            for (uint32_t edge = 0; edge < copy.immediate; edge++)
                LIST_PUSH(out->arena, &out->edge_values, part_of(splitter, values[edge], part));
            splitter->copies[phi][part] = ir_append(out, &phi_copy);
        }
    }
}

static void begin_loop(Splitter *splitter, Value loop) {
    const Ir *in = splitter->in;
    Ir *out = splitter->out;
    const Value home = splitter->copies[loop][0] = ir_append(out, &(Node){.opcode = IR_LOOP});
    FOR_EACH_CARRIED(in, carried, loop) {
        for (uint32_t part = 0; part < parts_of(splitter, carried); part++) {
            Node copy = blank_copy(ir_node(in, carried));
            copy.args[0] = part_of(splitter, ir_node(in, carried)->args[0], part);
            copy.args[NEXT_CARRIED] = ir_node(out, home)->args[NEXT_CARRIED];
            copy.args[PHI_HOME] = home;
            splitter->copies[carried][part] = ir_append(out, &copy);
            ir_node(out, home)->args[NEXT_CARRIED] = splitter->copies[carried][part];
        }
    }
}

static void end_loop(Splitter *splitter, Value end) {
    const Ir *in = splitter->in;
    Ir *out = splitter->out;
    Node copy = blank_copy(ir_node(in, end));
    FOR_EACH_CARRIED(in, carried, copy.immediate) {
        for (uint32_t part = 0; part < parts_of(splitter, carried); part++)
            ir_node(out, splitter->copies[carried][part])->args[1] =
                part_of(splitter, ir_node(in, carried)->args[1], part);
    }
    copy.immediate = splitter->copies[copy.immediate][0];
    const Value end_copy = ir_append(out, &copy);
    ir_node(out, copy.immediate)->immediate = end_copy;
}

static void copy_effect(Splitter *splitter, Value value) {
    switch (ir_node(splitter->in, value)->opcode) {
    case IR_JUMP:
    case IR_JUMP_NONE: copy_jump(splitter, value); break;
    case IR_LABEL: copy_label(splitter, value); break;
    case IR_LOOP: begin_loop(splitter, value); break;
    case IR_REPEAT: end_loop(splitter, value); break;
    default:
        for (uint32_t part = 0; part < parts_of(splitter, value); part++)
            copy_operation(splitter, value, part);
    }
}

void ir_split(const Ir *wide, Ir *split) {
    const uint32_t count = wide->nodes.count, parts = wide->lanes / wide->width;
    ir_init(split, wide, count * parts);
    split->lanes = wide->width;
    Splitter splitter = {wide, split, parts, NEW_ARRAY(wide->arena, bool, count),
                         arena_alloc(wide->arena, count * sizeof *splitter.copies)};
    find_differences(&splitter);
    copy_literals(&splitter);
    for (Value value = copy_run(&splitter, 1); value < count; value = copy_run(&splitter, value))
        if (ir_opcodes[ir_node(wide, value)->opcode].traits & TRAIT_EFFECT)
            copy_effect(&splitter, value++);
    for (Node *node = split->nodes.items; node < split->nodes.items + split->nodes.count; node++)
        if (node->opcode == IR_JUMP || node->opcode == IR_JUMP_NONE)
            node->immediate = splitter.copies[node->immediate][0];
}
