// Gives each variable its storage, and a pointer to its start.
#include "backends/jit/lower/lowering.h"

// Beyond this many words, the phis of a promoted variable cost more than memory does.
enum { MOST_PROMOTED_WORDS = 256, MAX_FRAME_BYTES = 1 << 28 };
// A look-up in a table takes time for each word, and so does finding its patterns among all others.
enum { MOST_WORDS_IN_A_TABLE = 256, MOST_WORDS_IN_TABLES = 1 << 14 };

static Storage *define(Lowering *lowering, Id id, StorageKind kind, Value offset, uint32_t region) {
    Storage *storage = NEW(lowering->arena, Storage);
    storage->kind = kind;
    Bits *pointer = lower_leaves(lowering, 1);
    *pointer = (Bits){offset, ir_int(lowering->ir, region)};
    lowering->definitions[id] = (Definition){.leaves = pointer, .storage = storage};
    return storage;
}

static Storage *define_own(Lowering *lowering, Id id) {
    Ir *ir = lowering->ir;
    const Layout *layout = lowering->module->ids[id].layout;
    const bool promoted =
        !lowering->survey.ids[id].indexed && layout->size <= 4 * MOST_PROMOTED_WORDS;
    Storage *storage =
        define(lowering, id, promoted ? STORAGE_PROMOTED : STORAGE_PRIVATE, IR_ZERO, 0);
    storage->size = layout->size;
    if (!promoted) {
        storage->start = lowering->frame_size;
        lowering->frame_size += layout->size * ir->lanes;
        if (lowering->frame_size > MAX_FRAME_BYTES)
            UNSUPPORTED(lowering, "private variables come to more than the JIT's limit of %u MiB",
                        MAX_FRAME_BYTES / ir->lanes >> 20);
        return storage;
    }
    static const uint32_t start = 0;
    lowering->definitions[id].offsets = (Offsets){(uint32_t *)&start, 1, 1};
    IrVariable **variables = storage->words = lower_variables(lowering, layout->type);
    uint32_t count = 0; // packed, in place
    for (uint32_t i = 0; i < 2 * layout->type->leaf_count; i++) {
        if (!variables[i])
            continue;
        LIST_PUSH(lowering->arena, &lowering->locals, variables[i]);
        storage->words[count++] = variables[i];
    }
    return storage;
}

// Front ends index a constant array by copying it into a variable, often before each look-up.
static bool define_table(Lowering *lowering, Id id, Id initialiser) {
    const Module *module = lowering->module;
    const IdSurvey *survey = &lowering->survey.ids[id];
    const Id value = survey->stored ? survey->stored : initialiser;
    const uint32_t size = module->ids[id].layout->size;
    if (!survey->indexed || !value || value == NONE || (initialiser && initialiser != value) ||
        module->ids[value].definition->op != OP_ConstantComposite ||
        size > 4 * MOST_WORDS_IN_A_TABLE || lowering->table_words > MOST_WORDS_IN_TABLES)
        return false;
    lowering->table_words += size / 4;
    uint32_t *words = NEW_ARRAY(lowering->arena, uint32_t, size / 4);
    Storage *storage = define(lowering, id, STORAGE_TABLE, IR_ZERO, 0);
    storage->size = size;
    storage->table = words;
    const Bits *leaves = lower_value(lowering, value);
    for (uint32_t i = 0; i < lower_type_of(lowering, value)->leaf_count; i++) {
        *words++ = ir_node(lowering->ir, leaves[i].low)->immediate;
        if (leaves[i].high)
            *words++ = ir_node(lowering->ir, leaves[i].high)->immediate;
    }
    return true;
}

void lower_own_variable(Lowering *lowering, const Instruction *instruction) {
    const Id initialiser = instruction->operand_count > 1 ? instruction->operands[1] : 0;
    if (define_table(lowering, instruction->result, initialiser))
        return;
    define_own(lowering, instruction->result);
    if (initialiser)
        lower_store(lowering, instruction->result, lower_value(lowering, initialiser));
}

static void define_built_in(Lowering *lowering, const Variable *variable) {
    Storage *storage = define_own(lowering, variable->id);
    if (variable->builtin == SpvBuiltInHelperInvocation) // it changes when the lane is demoted
        storage->words[0] = lowering->helper;
    else
        lower_store(lowering, variable->id, lower_built_in(lowering, variable));
}

static void define_record(Lowering *lowering, const Variable *variable, uint32_t resource) {
    Ir *ir = lowering->ir;
    const uint32_t stride = lowering->test_case->resources.items[resource].lane_stride;
    const Value offset =
        ir_with(ir, IR_ADD, ir_with(ir, IR_MUL, lowering->lane, stride), variable->record_offset);
    define(lowering, variable->id, STORAGE_RECORD, offset, 1 + resource)->read_only =
        variable->kind == VARIABLE_INPUT;
    if (variable->initialiser)
        lower_store(lowering, variable->id, lower_value(lowering, variable->initialiser));
}

static bool is_non_writable(const Module *module, const Variable *variable) {
    bool all_members = variable->type->kind == TYPE_STRUCT;
    for (uint32_t i = 0; all_members && i < variable->type->count; i++)
        all_members = variable->type->members[i].flags & ID_NON_WRITABLE;
    return all_members || (module->ids[variable->id].flags & ID_NON_WRITABLE);
}

// Another variable may write the same buffer, with a barrier between.
static bool is_read_only(const Lowering *lowering, const Variable *variable) {
    const OpSet *ops = &lowering->entry->ops;
    return variable->kind == VARIABLE_UNIFORM_BUFFER ||
           (is_non_writable(lowering->module, variable) && !op_set_has(ops, OP_ControlBarrier) &&
            !op_set_has(ops, OP_MemoryBarrier) &&
            module_decoration(lowering->module, variable->id, NONE, SpvDecorationAliased, NONE) ==
                NONE);
}

static void define_descriptor(Lowering *lowering, const Variable *variable) {
    uint32_t count;
    const uint32_t region = space_descriptor(lowering->space, variable, &count);
    Storage *storage = define(lowering, variable->id, STORAGE_SHARED, IR_ZERO, region);
    storage->read_only = is_read_only(lowering, variable);
    storage->descriptor_count = variable->is_descriptor_array ? MAX(count, 1U) : 0;
}

void lower_global_variables(Lowering *lowering) {
    const Step *step = lowering->step;
    uint32_t workgroup_region = lowering->space->first_workgroup_region;
    for (uint32_t i = 0; i < lowering->entry->variables.count; i++) {
        const Variable *variable = lowering->entry->variables.items[i];
        switch (variable->kind) {
        case VARIABLE_PRIVATE:
            lower_own_variable(lowering, lowering->module->ids[variable->id].definition);
            break;
        case VARIABLE_WORKGROUP: // an initialiser can only be zero, which the scheduler sees to
            define(lowering, variable->id, STORAGE_SHARED, IR_ZERO, workgroup_region++);
            break;
        case VARIABLE_BUILTIN_INPUT: define_built_in(lowering, variable); break;
        case VARIABLE_INPUT: define_record(lowering, variable, step->inputs); break;
        case VARIABLE_OUTPUT: define_record(lowering, variable, step->outputs); break;
        case VARIABLE_PUSH_CONSTANTS:
            define(lowering, variable->id, STORAGE_SHARED, IR_ZERO, 1 + step->push_constants)
                ->read_only = true;
            break;
        case VARIABLE_UNSUPPORTED:
            UNSUPPORTED(lowering, "the variable %%%u is not supported", variable->id);
        default: define_descriptor(lowering, variable);
        }
    }
}
