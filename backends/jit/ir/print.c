// The IR as text, for `--dump ir`. Words are v1, v2..., masks m1, m2..., and literals are shown
// where they are used.
#include "backends/jit/ir/ir.h"

static void print_value(const Ir *ir, Value value, FILE *file) {
    const Node *node = ir_node(ir, value);
    if (node->opcode == IR_PATTERN) {
        for (uint32_t lane = 0; lane < ir->lanes; lane++)
            fprintf(file, "%c%d", lane ? ' ' : '<',
                    (int32_t)ir->patterns.items[node->immediate].words[lane]);
        fputc('>', file);
    } else if (node->opcode != IR_CONSTANT) {
        fprintf(file, "%c%u", node->flags & NODE_MASK ? 'm' : 'v', value);
    } else if (node->flags & NODE_MASK) {
        fputs(node->immediate ? "true" : "false", file);
    } else {
        fprintf(file, node->immediate < 4096 ? "%u" : "%#x", node->immediate);
    }
}

static void print_detail(const Node *node, FILE *file) {
    static const char *const relations[] = {"never", "lt", "eq", "le", "gt", "ne", "ge", "ordered"};
    static const char *const roundings[] = {"even", "down", "up", "zero"};
    static const char *const fusions[] = {"", ".subtract", ".subtract_from"};
    switch (node->opcode) {
    case IR_SCOMPARE:
    case IR_UCOMPARE:
    case IR_FCOMPARE:
    case IR_DCOMPARE:
        fprintf(file, ".%s%s", relations[node->detail & ~UNORDERED],
                node->detail & UNORDERED ? ".unordered" : "");
        break;
    case IR_FROUND:
    case IR_DROUND:
    case IR_TO_HALF:
    case IR_ROUND_HALF: fprintf(file, ".%s", roundings[node->detail]); break;
    case IR_FMA: fputs(fusions[node->detail], file); break;
    case IR_REPEAT: fputs(node->detail ? "" : ".never", file); break;
    default:
        if (node->detail)
            fprintf(file, ".%u", node->detail);
    }
    if (node->flags & NODE_TOWARD_ZERO)
        fputs(".toward_zero", file);
}

static void print_node(const Ir *ir, Value value, int depth, FILE *file) {
    const Node *node = ir_node(ir, value);
    const OpcodeInfo *info = &ir_opcodes[node->opcode];
    if (!node->live)
        return;
    if (node->opcode == IR_LABEL) {
        fprintf(file, "%*sL%u:\n", 2 * depth, "", value);
        return;
    }
    fprintf(file, "%*s", 2 * depth + 2, "");
    if (!(info->traits & TRAIT_EFFECT)) {
        print_value(ir, value, file);
        fputs(" = ", file);
    }
    fputs(info->name, file);
    print_detail(node, file);
    const bool is_phi = node->opcode == IR_PHI;
    const uint32_t count = is_phi ? ir_node(ir, node->args[PHI_HOME])->immediate : info->arity;
    for (uint32_t i = 0; i < count; i++) {
        fputs(i ? ", " : " ", file);
        print_value(ir, is_phi ? ir->edge_values.items[node->immediate + i] : node->args[i], file);
    }
    if (node->opcode == IR_JUMP || node->opcode == IR_JUMP_NONE)
        fprintf(file, " -> L%u", node->immediate);
    else if (node->opcode == IR_ARGUMENT || node->opcode == IR_CALL)
        fprintf(file, " %u", node->immediate);
    else if (node->opcode >= IR_LOAD)
        fprintf(file, " @ %s+%u", node->flags & NODE_FRAME ? "frame" : "memory", node->immediate);
    fputc('\n', file);
}

void ir_print(const Ir *ir, FILE *file) {
    fprintf(file, "; %s, %u lanes\n", ir->linear ? "linear" : "structured", ir->lanes);
    int depth = 0;
    for (Value value = 1; value < ir->nodes.count; value++) {
        const Node *node = ir_node(ir, value);
        if (node_is_literal(node) || node->opcode == IR_CARRIED)
            continue;
        depth -= node->opcode == IR_REPEAT;
        print_node(ir, value, depth, file);
        if (node->opcode != IR_LOOP)
            continue;
        depth++;
        FOR_EACH_CARRIED(ir, carried, value) {
            print_node(ir, carried, depth, file);
        }
    }
}
