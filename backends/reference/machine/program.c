// Decodes an entry point in three passes: lay out the segments, follow each value's uses, and give
// out the slots.
#include "backends/reference/instructions/instructions.h"

enum { SLOT_LIMIT = 1 << 24 };

typedef struct {
    Pool *pool;
    Arena *arena;
    const Module *module;
    Program *program;
    uint32_t relaxed_flag; // ID_RELAXED, or 0 if it is ignored
    LIST(Id) defined;
} Decoder;

static uint32_t take_slots(Decoder *decoder, uint32_t count) {
    Program *const program = decoder->program;
    if (count > SLOT_LIMIT - program->slot_count)
        bail(decoder->pool->bailout, ERROR_UNSUPPORTED,
             "the shader's values and variables hold more than the limit of %d scalars",
             SLOT_LIMIT);
    program->slot_count += count;
    return program->slot_count - count;
}

static bool is_relaxed(const Decoder *decoder, Id id) {
    return decoder->module->ids[id].flags & decoder->relaxed_flag;
}

static ValueInfo *define(Decoder *decoder, Id id, uint32_t segment) {
    ValueInfo *const value = &decoder->program->values[id];
    const Type *const type = decoder->module->ids[id].type;
    value->count = type->kind == TYPE_VOID ? 0 : type->leaf_count;
    value->cell = NONE;
    value->segment = segment;
    value->last_use = segment == NONE ? NONE : decoder->program->actions.count;
    value->points_to_relaxed = type->kind == TYPE_POINTER && is_relaxed(decoder, id);
    decoder->program->widest = MAX(decoder->program->widest, value->count);
    LIST_PUSH(decoder->arena, &decoder->defined, id);
    return value;
}

static bool is_of_floats(const Type *type) {
    return type && type->kind >= TYPE_SCALAR && type->kind <= TYPE_MATRIX &&
           scalar_is_float(type->scalar);
}

static const FloatRules *rules_of(const Decoder *decoder, const Instruction *instruction) {
    const Module *const module = decoder->module;
    const Family family = operations[instruction->op].family;
    if (family <= FAMILY_COMPOSITE || family == FAMILY_INTEGER || family == FAMILY_BITS)
        return nullptr;
    const Type *type = instruction->type ? module->ids[instruction->type].type : nullptr;
    const uint32_t operand = family == FAMILY_SUBGROUP ? 1 : 0;
    if (!is_of_floats(type) && operand < instruction->operand_count &&
        instruction_operand_is_id(module, instruction, operand))
        type = module->ids[instruction->operands[operand]].type;
    if (!type || !is_of_floats(type))
        return nullptr;
    FloatEnvironment environment =
        float_environment(module, decoder->program->entry, instruction, type->scalar);
    environment.relaxed &= decoder->relaxed_flag != 0;
    return float_rules(decoder->pool, environment);
}

static void add_action(Decoder *decoder, const Instruction *instruction) {
    const ValueInfo *const values = decoder->program->values;
    const Op op = instruction->op;
    const Family family = operations[op].family;
    // In packing, the decoration "only affects the conversion step"; on quantising it has no
    // effect.
    bool relaxed =
        is_relaxed(decoder, instruction->result) && family != FAMILY_PACK && op != OP_QuantizeToF16;
    if (op == OP_Load || op == OP_Store || op == OP_CopyMemory)
        relaxed |= values[instruction->operands[0]].points_to_relaxed;
    if (op == OP_CopyMemory)
        relaxed |= values[instruction->operands[1]].points_to_relaxed;
    if (op == OP_FunctionCall)
        relaxed |= is_relaxed(decoder, instruction->operands[0]);
    // A variable's address is a constant, which its own action does not give.
    const bool gives = instruction->result && op != OP_Variable;
    Handler *const handler = instruction_handler(op);
    LIST_PUSH(decoder->arena, &decoder->program->actions,
              (Action){.run = handler,
                       .instruction = instruction,
                       .rules = rules_of(decoder, instruction),
                       .index = module_index_of(decoder->module, instruction),
                       .result = gives ? &values[instruction->result] : nullptr,
                       .relaxed = relaxed,
                       .has_own_bound = (family >= FAMILY_FLOAT && family <= FAMILY_MATRIX) ||
                                        handler == interpret_conversion});
}

// Works out what is known of a chain before it runs: its variable, and perhaps its very slot.
static void follow_access_chain(const Decoder *decoder, const Instruction *chain,
                                ValueInfo *value) {
    const Module *const module = decoder->module;
    const ValueInfo *const base = &decoder->program->values[chain->operands[0]];
    const Type *type = module->ids[chain->operands[0]].type->element;
    value->root = base->root;
    value->points_to_relaxed |= base->points_to_relaxed;
    value->cell = chain->op == OP_PtrAccessChain ? NONE : base->cell;
    for (uint32_t i = chain->op == OP_PtrAccessChain ? 2 : 1; i < chain->operand_count; i++) {
        uint64_t index = 0;
        if (!module_constant(module, chain->operands[i], &index) || index >= type->count)
            value->cell = NONE;
        if (value->cell != NONE)
            value->cell += type_child_first_leaf(type, (uint32_t)index);
        if (type->kind == TYPE_STRUCT && (type->members[index].flags & decoder->relaxed_flag))
            value->points_to_relaxed = true;
        type = type_child(type, (uint32_t)index);
    }
}

static bool is_access_chain(Op op) {
    return op == OP_AccessChain || op == OP_InBoundsAccessChain || op == OP_PtrAccessChain;
}

static void note_write(const Decoder *decoder, Id pointer) {
    Program *const program = decoder->program;
    const Variable *const root = program->values[pointer].root;
    if (root)
        program->written[root - decoder->module->variables.items] = true;
    else if (!is_private_storage(decoder->module->ids[pointer].type->storage))
        program->writes_anywhere = true;
}

static bool orders_memory(const Module *module, const Instruction *atomic) {
    const uint64_t orders = SpvMemorySemanticsAcquireMask | SpvMemorySemanticsReleaseMask |
                            SpvMemorySemanticsAcquireReleaseMask |
                            SpvMemorySemanticsSequentiallyConsistentMask;
    uint64_t semantics = 0;
    return !module_constant(module, atomic->operands[2], &semantics) || (semantics & orders);
}

static void add_instruction(Decoder *decoder, const Instruction *instruction) {
    Program *const program = decoder->program;
    const Op op = instruction->op;
    const Family family = operations[op].family;
    if (family == FAMILY_META || op == OP_NON_SEMANTIC || op == OP_SelectionMerge ||
        op == OP_LoopMerge)
        return;
    if (instruction->result) {
        ValueInfo *const value = define(decoder, instruction->result, program->segments.count - 1);
        if (op == OP_Variable)
            value->cell = take_slots(
                decoder, decoder->module->ids[instruction->result].type->element->leaf_count);
        if (is_access_chain(op))
            follow_access_chain(decoder, instruction, value);
        if (value->cell != NONE)
            value->segment = value->last_use = NONE; // a constant
        if (value->cell != NONE && op != OP_Variable)
            return;
    }
    if (op == OP_Store || op == OP_CopyMemory || (family == FAMILY_ATOMIC && op != OP_AtomicLoad))
        note_write(decoder, instruction->operands[0]);
    if (op == OP_CopyMemory)
        program->widest =
            MAX(program->widest,
                decoder->module->ids[instruction->operands[0]].type->element->leaf_count);
    if (op == OP_Modf || op == OP_Frexp)
        note_write(decoder, instruction->operands[1]);
    program->writes_anywhere |= op == OP_ImageWrite;
    program->segments.items[program->segments.count - 1].phi_count += op == OP_Phi;
    program->has_atomics |= family == FAMILY_ATOMIC;
    program->orders_memory |=
        op == OP_MemoryBarrier ||
        (family == FAMILY_ATOMIC && orders_memory(decoder->module, instruction));
    program->uses_subgroups |= family == FAMILY_SUBGROUP;
    add_action(decoder, instruction);
}

static void begin_segment(Decoder *decoder, const Block *block, uint32_t function, bool first) {
    Program *const program = decoder->program;
    LIST_PUSH(decoder->arena, &program->segments,
              (Segment){.first_action = program->actions.count,
                        .block = block,
                        .function = function,
                        .loop_end = NONE,
                        .steps = first ? block->last - block->first + 1 : 0});
}

static void end_segment(const Decoder *decoder, const Instruction *end) {
    Program *const program = decoder->program;
    Segment *const segment = &program->segments.items[program->segments.count - 1];
    segment->action_count = program->actions.count - segment->first_action;
    segment->end = end;
}

// A call's own action comes after it, and takes up the returned value.
static void add_block(Decoder *decoder, const Block *block) {
    const Module *const module = decoder->module;
    decoder->program->block_segments[module->ids[block->label].index] =
        decoder->program->segments.count;
    begin_segment(decoder, block, block->function, true);
    for (uint32_t i = block->first + 1; i < block->last; i++) {
        const Instruction *const instruction = &module->instructions[i];
        if (instruction->op == OP_FunctionCall || instruction->op == OP_ControlBarrier) {
            end_segment(decoder, instruction);
            begin_segment(decoder, block, block->function, false);
        }
        if (instruction->op != OP_ControlBarrier)
            add_instruction(decoder, instruction);
    }
    end_segment(decoder, &module->instructions[block->last]);
}

static uint32_t segment_of_label(const Decoder *decoder, Id label) {
    return decoder->program->block_segments[decoder->module->ids[label].index];
}

static void mark_loops(const Decoder *decoder, uint32_t first_segment) {
    const Program *const program = decoder->program;
    LIST(uint32_t) ends = {};
    for (uint32_t i = first_segment; i < program->segments.count; i++) {
        Segment *const segment = &program->segments.items[i];
        while (ends.count && ends.items[ends.count - 1] <= i)
            ends.count--;
        if (segment->steps && segment->block->continue_target)
            LIST_PUSH(decoder->arena, &ends, segment_of_label(decoder, segment->block->merge));
        if (ends.count)
            segment->loop_end = ends.items[ends.count - 1];
    }
}

static void add_function(Decoder *decoder, const Function *function) {
    const Module *const module = decoder->module;
    Program *const program = decoder->program;
    const uint32_t index = module->ids[function->id].index;
    const uint32_t first_segment = program->segments.count;
    define(decoder, function->id, NONE);
    for (uint32_t i = 0; i < function->parameter_count; i++)
        define(decoder, function->parameters[i], NONE);
    uint32_t *const order = NEW_ARRAY(decoder->arena, uint32_t, function->block_count);
    const uint32_t count = order_structured_blocks(decoder->arena, module, function, order);
    for (uint32_t i = 0; i < count; i++)
        add_block(decoder, &module->blocks.items[order[i]]);
    mark_loops(decoder, first_segment);
    program->function_ends[index] = program->segments.count;
    begin_segment(decoder, nullptr, index, false);
    end_segment(decoder, &module->instructions[function->last]);
}

// `action` is NONE for a use at the end of the segment.
static void note_use(const Decoder *decoder, Id id, uint32_t segment, uint32_t action) {
    const Program *const program = decoder->program;
    ValueInfo *const value = &program->values[id];
    value->used = true;
    if (!value->count || value->segment == NONE)
        return;
    if (value->segment != segment || value->last_use == NONE)
        value->last_use = NONE;
    else
        value->last_use = action;
    value->escapes |= segment >= program->segments.items[value->segment].loop_end;
}

static void note_uses(const Decoder *decoder, const Instruction *instruction, uint32_t segment,
                      uint32_t action) {
    const Op op = instruction->op;
    const bool addresses = op == OP_Load || op == OP_Store;
    for (uint32_t i = 0; i < instruction->operand_count; i++) {
        if (!instruction_operand_is_id(decoder->module, instruction, i))
            continue;
        const Id id = instruction->operands[i];
        if (i > 0 || !addresses || decoder->program->values[id].cell == NONE)
            note_use(decoder, id, segment, action);
    }
}

// A phi reads its operand as the lanes leave the parent block.
static void note_phi_uses(const Decoder *decoder, const Instruction *phi) {
    for (uint32_t i = 0; i + 1 < phi->operand_count; i += 2)
        note_use(decoder, phi->operands[i], segment_of_label(decoder, phi->operands[i + 1]), NONE);
}

static void follow_uses(const Decoder *decoder) {
    const Program *const program = decoder->program;
    for (uint32_t s = 0; s < program->segments.count; s++) {
        const Segment *const segment = &program->segments.items[s];
        for (uint32_t i = 0; i < segment->action_count; i++) {
            const uint32_t action = segment->first_action + i;
            const Instruction *const instruction = program->actions.items[action].instruction;
            if (instruction->op == OP_Phi)
                note_phi_uses(decoder, instruction);
            else if (instruction->op != OP_FunctionCall)
                note_uses(decoder, instruction, s, action);
        }
        note_uses(decoder, segment->end, s, NONE);
    }
}

static bool may_change_variables(const Module *module, const Instruction *instruction) {
    switch (instruction->op) {
    case OP_Store:
    case OP_CopyMemory:
        return is_private_storage(module->ids[instruction->operands[0]].type->storage);
    case OP_Variable:
    case OP_Modf:
    case OP_Frexp:
    case OP_DemoteToHelperInvocation: return true;
    default: return false;
    }
}

// Unoptimised code loads a variable for each use. If nothing is stored in between, the use can read
// the variable itself.
static void read_variables_in_place(const Decoder *decoder) {
    const Program *const program = decoder->program;
    uint32_t next_change = program->actions.count;
    for (uint32_t i = program->actions.count; i-- > 0;) {
        const Action *const action = &program->actions.items[i];
        const Instruction *const instruction = action->instruction;
        if (may_change_variables(decoder->module, instruction))
            next_change = i;
        if (instruction->op != OP_Load || action->relaxed)
            continue;
        ValueInfo *const value = &program->values[instruction->result];
        const uint32_t cell = program->values[instruction->operands[0]].cell;
        value->in_place = cell != NONE && value->last_use <= next_change;
        value->slot = cell;
    }
}

static void drop_needless_loads(const Program *program) {
    for (uint32_t s = 0; s < program->segments.count; s++) {
        Segment *const segment = &program->segments.items[s];
        Action *const actions = &program->actions.items[segment->first_action];
        uint32_t kept = 0;
        for (uint32_t i = 0; i < segment->action_count; i++)
            if (!actions[i].result || !actions[i].result->in_place)
                actions[kept++] = actions[i];
        segment->action_count = kept;
    }
}

static void define_variables(Decoder *decoder, bool outputs) {
    const EntryPoint *const entry = decoder->program->entry;
    for (uint32_t i = 0; i < entry->variables.count; i++) {
        const Variable *const variable = entry->variables.items[i];
        if ((variable->kind == VARIABLE_OUTPUT) != outputs)
            continue;
        ValueInfo *const value = define(decoder, variable->id, NONE);
        value->root = variable;
        decoder->program->has_workgroup_blocks |=
            variable->kind == VARIABLE_WORKGROUP &&
            (decoder->module->ids[variable->type->id].flags & ID_BLOCK) &&
            module_has_capability(decoder->module, SpvCapabilityWorkgroupMemoryExplicitLayoutKHR);
        if (is_private_storage(decoder->module->ids[variable->id].type->storage))
            value->cell = take_slots(decoder, variable->type->leaf_count);
        if (variable->initialiser)
            decoder->program->values[variable->initialiser].used = true;
    }
}

static bool is_constant(const Instruction *instruction) {
    return instruction->type && instruction->op != OP_Variable &&
           instruction->op != OP_NON_SEMANTIC;
}

// Only those that are used, which is found backwards since each comes after its operands.
static void add_constants(Decoder *decoder) {
    const Module *const module = decoder->module;
    Program *const program = decoder->program;
    for (uint32_t i = module->first_function; i-- > 0;) {
        const Instruction *const instruction = &module->instructions[i];
        if (is_constant(instruction) && program->values[instruction->result].used)
            note_uses(decoder, instruction, NONE, NONE);
    }
    program->first_constant = program->actions.count;
    for (uint32_t i = 0; i < module->first_function; i++) {
        const Instruction *const instruction = &module->instructions[i];
        if (is_constant(instruction) && program->values[instruction->result].used) {
            define(decoder, instruction->result, NONE);
            add_action(decoder, instruction);
        }
    }
    for (uint32_t i = 0; i < decoder->defined.count; i++) {
        const Id id = decoder->defined.items[i];
        if (program->values[id].cell != NONE && program->values[id].used)
            LIST_PUSH(decoder->arena, &program->actions,
                      (Action){.run = interpret_known_pointer,
                               .instruction = module->ids[id].definition,
                               .index = module_index_of(module, module->ids[id].definition),
                               .result = &program->values[id]});
    }
}

static void give_slots(Decoder *decoder, bool escaping) {
    Program *const program = decoder->program;
    for (uint32_t i = 0; i < decoder->defined.count; i++) {
        const Id id = decoder->defined.items[i];
        ValueInfo *const value = &program->values[id];
        if (value->escapes != escaping || value->in_place)
            continue;
        value->slot = take_slots(decoder, value->count);
        if (value->last_use != NONE && value->count) {
            value->next_release = program->actions.items[value->last_use].releases;
            program->actions.items[value->last_use].releases = id;
        }
    }
}

static void give_incoming_slots(Decoder *decoder) {
    for (uint32_t i = 0; i < decoder->defined.count; i++) {
        const Id id = decoder->defined.items[i];
        const Op op = decoder->module->ids[id].definition->op;
        if (op == OP_Phi || op == OP_Function)
            decoder->program->values[id].incoming =
                take_slots(decoder, decoder->program->values[id].count);
    }
}

static bool has_relaxed_members(const Module *module) {
    for (uint32_t i = 0; i < module->first_function; i++)
        if (module->instructions[i].op == OP_MemberDecorate &&
            module->instructions[i].operands[2] == SpvDecorationRelaxedPrecision)
            return true;
    return false;
}

const Program *program_decode(Pool *pool, const Shader *shader, const ReferenceOptions *options) {
    const Module *const module = shader->module;
    const EntryPoint *const entry = shader->entry_point;
    const bool ignore_relaxed = options->ignore_relaxed;
    Arena *const arena = pool->arena;
    Program *const program = NEW(arena, Program);
    *program = (Program){.module = module,
                         .entry = entry,
                         .widest = 1,
                         .values = NEW_ARRAY(arena, ValueInfo, module->bound),
                         .block_segments = NEW_ARRAY(arena, uint32_t, module->blocks.count),
                         .function_ends = NEW_ARRAY(arena, uint32_t, module->functions.count),
                         .written = NEW_ARRAY(arena, bool, module->variables.count),
                         .has_relaxed_members = !ignore_relaxed && has_relaxed_members(module)};
    // Constants are defined last, and until then a null pointer must not pass for a variable.
    for (Id id = 0; id < module->bound; id++)
        program->values[id].cell = NONE;
    for (uint32_t i = 0; i < COUNT_OF(program->moves); i++)
        program->moves[i] =
            float_rules(pool, float_environment(module, entry, nullptr, SCALAR_F16 + i));
    Decoder decoder = {pool, arena, module, program, ignore_relaxed ? 0 : ID_RELAXED, {}};
    LIST_RESERVE(arena, &program->actions, module->instruction_count);
    LIST_RESERVE(arena, &decoder.defined, module->instruction_count);

    define_variables(&decoder, true);
    program->output_count = program->slot_count;
    define_variables(&decoder, false);
    for (uint32_t i = 0; i < entry->functions.count; i++)
        add_function(&decoder, entry->functions.items[i]);
    follow_uses(&decoder);
    if (!options->trace_limit && !program->has_relaxed_members)
        read_variables_in_place(&decoder);
    add_constants(&decoder);
    give_slots(&decoder, true);
    program->state_count = program->slot_count;
    give_slots(&decoder, false);
    give_incoming_slots(&decoder);
    drop_needless_loads(program);
    return program;
}
