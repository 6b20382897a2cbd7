// Runs fewer lanes. A lane that moves must compute what it did, so what it loaded from built-ins
// becomes inputs.
#include "reducers/passes.h"

// A site is how many lanes stay, and the first of them; or this, for a bug that needs a built-in.
#define WITH_BUILTINS NONE

enum { MAX_KEPT_LANES = 128 }; // a workgroup that every device can run

static const Variable *global_behind(const Module *module, Id pointer) {
    return module_variable(module, pointer_root(module, pointer)->result);
}

static bool loads_from(const Module *module, const Instruction *instruction, VariableKind kind) {
    const Variable *const variable =
        instruction->op == OP_Load ? global_behind(module, instruction->operands[0]) : nullptr;
    return variable && variable->kind == kind;
}

static void keep_port_lanes(Rewrite *rewrite, uint32_t first) {
    const Module *const module = rewrite->module;
    for (Id id = 0; id < module->bound; id++)
        if (draft_is_input(&rewrite->draft, id) && module->ids[id].definition)
            rewrite_set_port(rewrite, id,
                             &(Port){.values = draft_port(&rewrite->draft, id)->values +
                                               first * module->ids[id].type->leaf_count});
}

static void set_local_size(Rewrite *rewrite, uint32_t lanes, bool drop_other_modes) {
    const Module *const module = rewrite->module;
    for (uint32_t i = 0; i < module->first_function; i++) {
        const Instruction *const global = &module->instructions[i];
        const bool is_mode = global->op == OP_ExecutionMode || global->op == OP_ExecutionModeId;
        const uint32_t kind = global->operand_count > 1 ? global->operands[1] : NONE;
        const bool is_float_mode =
            kind >= SpvExecutionModeDenormPreserve && kind <= SpvExecutionModeRoundingModeRTZ;
        if ((is_mode && (kind == SpvExecutionModeLocalSize || kind == SpvExecutionModeLocalSizeId ||
                         (drop_other_modes && !is_float_mode))) ||
            (global->op == OP_Decorate && kind == SpvDecorationBuiltIn &&
             global->operands[2] == SpvBuiltInWorkgroupSize))
            editor_remove(rewrite->editor, i);
    }
    editor_add(rewrite->editor, SECTION_MODES, SpvOpExecutionMode,
               WORDS(draft_shader(&rewrite->draft)->entry_point->function->id,
                     SpvExecutionModeLocalSize, lanes, 1, 1));
}

static void keep_records(Rewrite *rewrite, uint32_t resource, uint32_t first, uint32_t lanes) {
    if (resource == NONE)
        return;
    Resource *const records = &rewrite->draft.test_case.resources.items[resource];
    records->data = (Bytes){records->data.data + first * records->lane_stride,
                            (size_t)lanes * records->lane_stride};
}

static void set_extent(Rewrite *rewrite, uint32_t first, uint32_t lanes) {
    Step *const step = &rewrite->draft.test_case.steps.items[0];
    const Stage stage = draft_shader(&rewrite->draft)->stage;
    step->extent[0] = stage == STAGE_COMPUTE ? 1 : stage == STAGE_VERTEX ? lanes : lanes / 2;
    step->extent[1] = stage == STAGE_FRAGMENT ? 2 : 1;
    step->extent[2] = 1;
    keep_records(rewrite, step->inputs, first, lanes);
    keep_records(rewrite, step->outputs, first, lanes);
    if (stage == STAGE_COMPUTE)
        set_local_size(rewrite, lanes, false);
}

// The last sites are tried first. Where no lane is known to be wrong, either half may hold it.
static void find_lane_counts(Survey *survey) {
    const uint32_t all = draft_lanes(survey->draft);
    const uint32_t least = draft_shader(survey->draft)->stage == STAGE_FRAGMENT ? 4 : 1;
    if (all <= least)
        return;
    const uint32_t half = MIN(1U << (31 - __builtin_clz(all - 1)), MAX_KEPT_LANES);
    survey_add(survey, half, WITH_BUILTINS);
    if (!survey->draft->wrong_value)
        survey_add(survey, half, all - half);
    const uint32_t tried[] = {half, MAX(least, 2)};
    for (size_t i = 0; i < COUNT_OF(tried); i++)
        if (tried[i] < all)
            survey_add(survey, tried[i],
                       MIN(survey->draft->lane / tried[i] * tried[i], all - tried[i]));
}

static void keep_lanes(Rewrite *rewrite, const Site *sites, uint32_t) {
    const uint32_t lanes = sites->at;
    const uint32_t first = sites->detail == WITH_BUILTINS ? 0 : sites->detail;
    for (uint32_t i = 0; sites->detail != WITH_BUILTINS && i < rewrite->module->instruction_count;
         i++)
        if (loads_from(rewrite->module, &rewrite->module->instructions[i], VARIABLE_BUILTIN_INPUT))
            rewrite_to_input(rewrite, i);
    rewrite_commit(rewrite);
    keep_port_lanes(rewrite, first);
    set_extent(rewrite, first, lanes);
}

static bool needs_fragments(Op op) {
    return operations[op].family == FAMILY_DERIVATIVE || op == OP_IsHelperInvocationEXT ||
           op == OP_ImageQueryLod || strstr(operations[op].name, "ImplicitLod");
}

static void leave_graphics(Rewrite *rewrite, uint32_t index) {
    const Module *const module = rewrite->module;
    const Instruction *const instruction = &module->instructions[index];
    const Variable *const stored =
        instruction->op == OP_Store ? global_behind(module, instruction->operands[0]) : nullptr;
    if (needs_fragments(instruction->op) || loads_from(module, instruction, VARIABLE_INPUT) ||
        loads_from(module, instruction, VARIABLE_OUTPUT)) {
        rewrite_to_input(rewrite, index);
    } else if (stored && stored->kind == VARIABLE_OUTPUT) {
        editor_remove(rewrite->editor, index);
        rewrite_observe(rewrite, instruction->operands[1], index);
    } else if (instruction->op == OP_DemoteToHelperInvocation) {
        editor_remove(rewrite->editor, index);
    } else if (instruction->op == OP_Kill || instruction->op == OP_TerminateInvocation) {
        const Function *const function =
            &module->functions.items[module_block_at(module, index)->function];
        const Type *const result = module->ids[function->id].type;
        editor_replace(
            rewrite->editor, index, result->kind == TYPE_VOID ? OP_Return : OP_ReturnValue,
            result->kind == TYPE_VOID ? NO_WORDS
                                      : WORDS(constant_of(rewrite->editor, result, nullptr)));
    }
}

static void find_one_lane(Survey *survey) {
    if (draft_is_simple(survey->draft) &&
        (draft_lanes(survey->draft) > 1 || draft_shader(survey->draft)->stage != STAGE_COMPUTE))
        survey_add(survey, 0, 0);
}

// The plainest setting of all: one invocation of a compute shader.
static void keep_one_lane(Rewrite *rewrite, const Site *, uint32_t) {
    Shader *const shader = &rewrite->draft.test_case.shaders.items[0];
    const bool was_compute = shader->stage == STAGE_COMPUTE;
    const uint32_t lanes = draft_lanes(&rewrite->draft);
    shader->stage = STAGE_COMPUTE;
    // Until the stage ends the draft has its old lanes, so new inputs repeat the one traced.
    keep_port_lanes(rewrite, MIN(rewrite->draft.lane, lanes - 1));
    for (uint32_t i = rewrite->module->first_function; i < rewrite->module->instruction_count; i++)
        if (loads_from(rewrite->module, &rewrite->module->instructions[i], VARIABLE_BUILTIN_INPUT))
            rewrite_to_input(rewrite, i);
        else if (!was_compute)
            leave_graphics(rewrite, i);
    set_local_size(rewrite, 1, !was_compute);
    Step *const step = &rewrite->draft.test_case.steps.items[0];
    step->extent[0] = step->extent[1] = step->extent[2] = 1;
    step->inputs = step->outputs = NONE;
    step->instance_index = step->view_index = 0;
    const uint32_t declaration = module_index_of(rewrite->module, shader->entry_point->declaration);
    rewrite_operand(rewrite, declaration, 0, SpvExecutionModelGLCompute);
}

const Pass pass_one_lane = {"run one lane", PASS_TRACE_WRONG, find_one_lane, keep_one_lane};
const Pass pass_fewer_lanes = {"run fewer lanes", PASS_TRACE_ALL | PASS_SINGLY | PASS_AGAIN,
                               find_lane_counts, keep_lanes};
