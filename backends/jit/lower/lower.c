// The outline of lowering: constants, global variables, the entry point, and what ends a fragment.
#include "backends/jit/lower/lowering.h"

void lower_instruction(Lowering *lowering, const Instruction *instruction) {
    static FamilyLowerer *const lowerers[FAMILY_COUNT] = {
        [FAMILY_CONSTANT] = lower_constant,   [FAMILY_MEMORY] = lower_memory,
        [FAMILY_COMPOSITE] = lower_composite, [FAMILY_CONVERSION] = lower_conversion,
        [FAMILY_INTEGER] = lower_integer,     [FAMILY_BITS] = lower_bits,
        [FAMILY_LOGIC] = lower_logic,         [FAMILY_COMPARISON] = lower_comparison,
        [FAMILY_FLOAT] = lower_float,         [FAMILY_ELEMENTARY] = lower_elementary,
        [FAMILY_GEOMETRY] = lower_geometry,   [FAMILY_MATRIX] = lower_matrix,
        [FAMILY_PACK] = lower_pack,           [FAMILY_DERIVATIVE] = lower_derivative,
        [FAMILY_IMAGE] = lower_image,         [FAMILY_ATOMIC] = lower_atomic,
        [FAMILY_BARRIER] = lower_barrier,     [FAMILY_SUBGROUP] = lower_subgroup,
    };
    const Operation *operation = &operations[instruction->op];
    if (lowerers[operation->family])
        lowerers[operation->family](lowering, instruction);
    else if (instruction->op == OP_UNKNOWN)
        UNSUPPORTED(lowering, "the JIT does not run opcode %u", instruction->opcode);
}

static Access record_field(Lowering *lowering, uint32_t resource, uint32_t field) {
    Ir *ir = lowering->ir;
    const uint32_t stride = lowering->test_case->resources.items[resource].lane_stride;
    const Value offset = ir_with(ir, IR_ADD, ir_with(ir, IR_MUL, lowering->lane, stride), field);
    return lower_access(lowering, (Bits){offset, ir_int(ir, 1 + resource)}, 4);
}

// A quad with no pixel covered does not run. Only a loop could show it, by not ending.
static void leave_empty_quads(Lowering *lowering, Value covered, Label *absent) {
    Ir *ir = lowering->ir;
    if (!op_set_has(&lowering->entry->ops, OP_LoopMerge))
        return;
    for (uint32_t axis = 0; axis < 2; axis++)
        covered = ir_or(ir, covered,
                        ir_permute(ir, ir_with(ir, IR_XOR, ir_ramp(ir, 1), 1U << axis), covered));
    ir_jump(ir, IR_JUMP, ir_is(ir, covered, EQUAL, 0), absent);
}

// A SampleMask that is declared but not written keeps every sample.
static void begin_fragment(Lowering *lowering, bool has_sample_mask, Label *absent) {
    const Access flag = record_field(lowering, lowering->step->inputs, RECORD_COVERED);
    const Value covered = lower_load_word(lowering, &flag, 0);
    leave_empty_quads(lowering, covered, absent);
    ir_write(lowering->ir, lowering->helper, ir_is(lowering->ir, covered, EQUAL, 0));
    if (has_sample_mask) {
        const Access samples = record_field(lowering, lowering->step->outputs, RECORD_SAMPLE_MASK);
        lower_store_bytes(lowering, &samples, 0, 4, ir_int(lowering->ir, 1), IR_TRUE);
    }
}

static void end_fragment(Lowering *lowering, bool has_sample_mask) {
    Ir *ir = lowering->ir;
    const uint32_t outputs = lowering->step->outputs;
    Value kept = ir_select(ir, lower_helper_lanes(lowering), IR_ZERO, ir_int(ir, 1));
    if (has_sample_mask) {
        const Access samples = record_field(lowering, outputs, RECORD_SAMPLE_MASK);
        kept = ir_and(ir, kept, lower_load_word(lowering, &samples, 0));
    }
    const Access covered = record_field(lowering, outputs, RECORD_COVERED);
    lower_store_bytes(lowering, &covered, 0, 4, kept, IR_TRUE);
}

static bool writes_sample_mask(const EntryPoint *entry) {
    for (uint32_t i = 0; i < entry->variables.count; i++)
        if (entry->variables.items[i]->kind == VARIABLE_OUTPUT &&
            entry->variables.items[i]->builtin == SpvBuiltInSampleMask)
            return true;
    return false;
}

// The last vector of a workgroup or draw may have lanes to spare, which jump to `absent`.
static void number_lanes(Lowering *lowering, Label *absent) {
    Ir *ir = lowering->ir;
    const uint32_t *size = lowering->entry->local_size;
    const uint32_t count = lowering->entry->stage == STAGE_COMPUTE
                               ? size[0] * size[1] * size[2]
                               : step_lane_count(lowering->test_case, lowering->step);
    lowering->lane_count = count;
    const Value ramp = ir_ramp(ir, 1);
    lowering->lane = ir_add(ir, ramp, lower_first_lane(lowering));
    if (count % ir->lanes)
        ir_jump(ir, IR_JUMP, ir_is(ir, lowering->lane, AT_LEAST, count), absent);
}

uint32_t lower_step(Ir *ir, const Case *test_case, const Step *step, const Space *space,
                    Unrolling *unrolling) {
    const Shader *shader = &test_case->shaders.items[step->shader];
    const Module *module = shader->module;
    Lowering lowering = {
        .ir = ir,
        .arena = ir->arena,
        .test_case = test_case,
        .step = step,
        .space = space,
        .module = module,
        .entry = shader->entry_point,
        .survey = lower_survey(ir->arena, module, shader->entry_point),
        .unrolling = unrolling,
        .definitions = NEW_ARRAY(ir->arena, Definition, module->bound),
        .frame_size = sizeof(Frame),
        .helper = ir_variable(ir, true),
    };
    for (uint32_t i = 0; i < module->first_function; i++)
        if (module->instructions[i].type && module->instructions[i].op != OP_Variable)
            lower_instruction(&lowering, &module->instructions[i]);

    const bool is_fragment = lowering.entry->stage == STAGE_FRAGMENT;
    const bool has_sample_mask = writes_sample_mask(lowering.entry);
    Label absent = {};
    number_lanes(&lowering, &absent);
    if (is_fragment)
        begin_fragment(&lowering, has_sample_mask, &absent);
    lower_global_variables(&lowering);
    lower_function(&lowering, lowering.entry->function);
    while (lowering.locals.count)
        ir_retire(ir, lowering.locals.items[--lowering.locals.count]);
    ir_place(ir, &lowering.finished);
    if (is_fragment && ir->reachable)
        end_fragment(&lowering, has_sample_mask);
    ir_place(ir, &absent);
    return lowering.frame_size;
}
