// Basic blocks, and the phis that carry SSA variables between them. Control flow is structured, so
// each block is printed after every jump to it but a loop's back edge.
#include "corpus/generator/spirv/printer.h"

static Pending pending(Printer *printer, Op op, Id type, Id result, Words operands) {
    const Pending instruction = {op, type, result, printer->operands.count, operands.count};
    LIST_RESERVE(printer->arena, &printer->operands, operands.count);
    for (uint32_t i = 0; i < operands.count; i++)
        printer->operands.items[printer->operands.count++] = operands.data[i];
    return instruction;
}

Id spirv_emit(Printer *printer, Op op, Id type, Words operands) {
    const Id result = type ? editor_new_id(printer->editor) : 0;
    LIST_PUSH(printer->arena, &printer->code, pending(printer, op, type, result, operands));
    return result;
}

Id spirv_local_variable(Printer *printer, const Shape *shape, Id initialiser) {
    const SpvStorageClass storage = SpvStorageClassFunction;
    const Id type =
        editor_pointer_type(printer->editor, storage, spirv_type(printer, shape, nullptr));
    const Id id = editor_new_id(printer->editor);
    LIST_PUSH(printer->arena, &printer->variables,
              pending(printer, OP_Variable, type, id,
                      initialiser ? WORDS(storage, initialiser) : WORDS(storage)));
    return id;
}

void spirv_start_block(Printer *printer, Id label) {
    LIST_PUSH(printer->arena, &printer->code, pending(printer, OP_Label, 0, label, NO_WORDS));
    printer->block = label;
}

Join spirv_join(Printer *printer) {
    return (Join){.label = editor_new_id(printer->editor), .live_count = printer->slots.count};
}

Id spirv_edge(Printer *printer, Join *join) {
    if (join->edges.count && join->edges.items[join->edges.count - 1].from == printer->block)
        return join->label; // a switch may name one target several times
    Id *values = NEW_ARRAY(printer->arena, Id, join->live_count);
    for (uint32_t i = 0; i < join->live_count; i++)
        values[i] = printer->slots.items[i].value;
    LIST_PUSH(printer->arena, &join->edges, (Edge){printer->block, values});
    return join->label;
}

void spirv_jump(Printer *printer, Join *join) {
    if (printer->block)
        spirv_emit(printer, OP_Branch, 0, WORDS(spirv_edge(printer, join)));
    printer->block = 0;
}

void spirv_branch(Printer *printer, Id condition, Join *on_true, Join *on_false) {
    const Id first = spirv_edge(printer, on_true), second = spirv_edge(printer, on_false);
    spirv_emit(printer, OP_BranchConditional, 0,
               spell_oddly(printer) ? WORDS(condition, first, second, 1, 3)
                                    : WORDS(condition, first, second));
    printer->block = 0;
}

Id spirv_phi(Printer *printer, const Symbol *symbol, Words operands) {
    const Id phi =
        spirv_emit(printer, OP_Phi, spirv_type(printer, symbol->shape, nullptr), operands);
    if (symbol->relaxed)
        editor_decorate(printer->editor, phi, SpvDecorationRelaxedPrecision, NO_WORDS);
    return phi;
}

static Id merged_value(Printer *printer, const Join *join, uint32_t slot) {
    const Edge *edges = join->edges.items;
    bool alike = true;
    for (uint32_t i = 1; i < join->edges.count; i++)
        alike &= edges[i].values[slot] == edges[0].values[slot];
    if (alike)
        return edges[0].values[slot];
    Id *operands = NEW_ARRAY(printer->arena, Id, 2 * join->edges.count);
    for (size_t i = 0; i < join->edges.count; i++) {
        operands[2 * i] = edges[i].values[slot];
        operands[2 * i + 1] = edges[i].from;
    }
    return spirv_phi(printer, printer->slots.items[slot].symbol,
                     (Words){operands, 2 * join->edges.count});
}

void spirv_arrive(Printer *printer, const Join *join) {
    spirv_start_block(printer, join->label);
    printer->slots.count = join->live_count;
    if (!join->edges.count) {
        spirv_emit(printer, OP_Unreachable, 0, NO_WORDS);
        printer->block = 0;
        return;
    }
    for (uint32_t slot = 0; slot < join->live_count; slot++)
        printer->slots.items[slot].value = merged_value(printer, join, slot);
}

static void flush(Printer *printer, const Pending *instruction) {
    const Words operands = {printer->operands.items + instruction->first_operand,
                            instruction->operand_count};
    if (instruction->op != OP_NON_SEMANTIC) {
        editor_emit_as(printer->editor, instruction->result, instruction->op, instruction->type,
                       operands);
        return;
    }
    uint32_t *words = NEW_ARRAY(printer->arena, uint32_t, 2 + operands.count);
    words[0] = instruction->type;
    words[1] = instruction->result;
    memcpy(words + 2, operands.data, operands.count * sizeof(uint32_t));
    editor_add(printer->editor, SECTION_FUNCTIONS, SpvOpExtInst,
               (Words){words, 2 + operands.count});
}

void spirv_flush_function(Printer *printer) {
    for (uint32_t i = 0; i < printer->code.count; i++) {
        flush(printer, &printer->code.items[i]);
        if (printer->code.items[i].op != OP_Label)
            continue;
        for (uint32_t j = 0; j < printer->variables.count; j++)
            flush(printer, &printer->variables.items[j]);
        printer->variables.count = 0;
    }
    printer->code.count = printer->operands.count = printer->slots.count = 0;
}
