// Follows values through a vertex shader of one block, without knowing what they are.
#include "corpus/amber/wiring.h"

typedef struct {
    Script *script;
    const Module *module;
    Wire **wires; // by id: of a value's leaves, or of those that a pointer points at
} Tracing;

[[noreturn]] static void refuse(const Tracing *tracing, const char *what) {
    script_unsupported(tracing->script,
                       "a draw whose vertex shader does more than pass values on (%s)", what);
}

static const Type *contents_of(const Tracing *tracing, Id id) {
    const Type *type = tracing->module->ids[id].type;
    return type->kind == TYPE_POINTER ? type->element : type;
}

static Wire *create(const Tracing *tracing, Id id) {
    const uint64_t count = contents_of(tracing, id)->leaf_count;
    return tracing->wires[id] = (Wire *)script_memory(tracing->script, count * sizeof(Wire));
}

static Wire *wires_of(const Tracing *tracing, Id id) {
    if (tracing->wires[id])
        return tracing->wires[id];
    const Instruction *definition = tracing->module->ids[id].definition;
    const Variable *variable = module_variable(tracing->module, id);
    refuse(tracing, variable ? arena_printf(tracing->script->arena, "it reads %s", variable->name)
                             : operations[definition->op].name);
}

static void copy(Wire *to, const Wire *from, const Type *type) {
    memmove(to, from, type->leaf_count * sizeof(Wire));
}

static Wire *part_of(const Tracing *tracing, const Instruction *instruction, bool by_ids) {
    Wire *wires = wires_of(tracing, instruction->operands[0]);
    const Type *type = contents_of(tracing, instruction->operands[0]);
    for (uint32_t i = 1; i < instruction->operand_count; i++) {
        uint64_t index = instruction->operands[i];
        if ((by_ids && !module_constant(tracing->module, (Id)index, &index)) ||
            index >= type->count)
            refuse(tracing, "an index that varies");
        wires += type_child_first_leaf(type, (uint32_t)index);
        type = type_child(type, (uint32_t)index);
    }
    return wires;
}

static void construct(const Tracing *tracing, const Instruction *instruction) {
    Wire *next = create(tracing, instruction->result);
    for (uint32_t i = 0; i < instruction->operand_count; i++) {
        const Type *part = contents_of(tracing, instruction->operands[i]);
        copy(next, wires_of(tracing, instruction->operands[i]), part);
        next += part->leaf_count;
    }
}

static void shuffle(const Tracing *tracing, const Instruction *instruction) {
    const uint32_t *operands = instruction->operands;
    const uint32_t split = contents_of(tracing, operands[0])->count;
    Wire *result = create(tracing, instruction->result);
    for (uint32_t i = 2; i < instruction->operand_count; i++)
        if (operands[i] != UINT32_MAX)
            result[i - 2] = operands[i] < split
                                ? wires_of(tracing, operands[0])[operands[i]]
                                : wires_of(tracing, operands[1])[operands[i] - split];
}

static void declare(const Tracing *tracing, const Instruction *instruction) {
    const Variable *variable = module_variable(tracing->module, instruction->result);
    const VariableKind kind = variable ? variable->kind : VARIABLE_PRIVATE;
    if (kind != VARIABLE_PRIVATE && kind != VARIABLE_INPUT && kind != VARIABLE_OUTPUT)
        return;
    Wire *wires = create(tracing, instruction->result);
    if (instruction->operand_count > 1)
        copy(wires, wires_of(tracing, instruction->operands[1]),
             contents_of(tracing, instruction->result));
    if (kind != VARIABLE_INPUT)
        return;
    const Leaves leaves = layout_leaves(tracing->script->arena, variable->layout, 0);
    for (uint32_t i = 0; i < leaves.count; i++)
        wires[i] = (Wire){WIRE_INPUT, (variable->record_offset + leaves.items[i].offset) / 4};
}

// False for an instruction that it does not follow.
static bool follow(const Tracing *tracing, const Instruction *instruction) {
    const Id result = instruction->result;
    const uint32_t *operands = instruction->operands;
    switch (instruction->op) {
    case OP_Variable: declare(tracing, instruction); return true;
    case OP_Constant:
        *create(tracing, result) =
            (Wire){WIRE_CONSTANT, (uint32_t)tracing->module->ids[result].bits};
        return true;
    case OP_ConstantNull:
        create(tracing, result);
        for (uint32_t i = 0; i < contents_of(tracing, result)->leaf_count; i++)
            tracing->wires[result][i].kind = WIRE_CONSTANT;
        return true;
    case OP_ConstantComposite:
    case OP_CompositeConstruct: construct(tracing, instruction); return true;
    case OP_VectorShuffle: shuffle(tracing, instruction); return true;
    case OP_AccessChain:
    case OP_InBoundsAccessChain:
        tracing->wires[result] = part_of(tracing, instruction, true);
        return true;
    case OP_CopyObject:
    case OP_CompositeExtract:
        tracing->wires[result] = part_of(tracing, instruction, false);
        return true;
    case OP_Load:
        copy(create(tracing, result), wires_of(tracing, operands[0]), contents_of(tracing, result));
        return true;
    case OP_Store:
    case OP_CopyMemory:
        copy(wires_of(tracing, operands[0]), wires_of(tracing, operands[1]),
             contents_of(tracing, operands[0]));
        return true;
    default:
        return instruction->op == OP_Label || instruction->op == OP_Return ||
               instruction->op == OP_NON_SEMANTIC ||
               operations[instruction->op].family == FAMILY_META;
    }
}

const Wire *trace_wiring(Script *script, const Shader *vertex_shader) {
    const Module *module = vertex_shader->module;
    const EntryPoint *entry = vertex_shader->entry_point;
    const Tracing tracing = {script, module,
                             (Wire **)script_memory(script, module->bound * sizeof(Wire *))};
    for (uint32_t i = 0; i < module->first_function; i++)
        follow(&tracing, &module->instructions[i]);
    for (uint32_t i = entry->function->first + 1; i < entry->function->last; i++)
        if (!follow(&tracing, &module->instructions[i]))
            refuse(&tracing, operations[module->instructions[i].op].name);

    Wire *outputs = NEW_ARRAY(script->arena, Wire, entry->output_record_size / 4);
    for (uint32_t v = 0; v < entry->variables.count; v++) {
        const Variable *variable = entry->variables.items[v];
        if (variable->kind != VARIABLE_INPUT && variable->kind != VARIABLE_OUTPUT)
            continue;
        const Leaves leaves = layout_leaves(script->arena, variable->layout, 0);
        for (uint32_t i = 0; i < leaves.count; i++) {
            if (scalar_size(leaves.items[i].type->scalar) != 4)
                refuse(&tracing, "a value that is not 32 bits wide");
            if (variable->kind == VARIABLE_OUTPUT)
                outputs[(variable->record_offset + leaves.items[i].offset) / 4] =
                    tracing.wires[variable->id][i];
        }
    }
    return outputs;
}
