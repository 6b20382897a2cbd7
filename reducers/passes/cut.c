// Cuts instructions out of the shader. What they computed for the rest comes in as an input with
// the value that it held, and what the rest computed for them goes out as an output. So wherever a
// bug lies, cutting the code before it or after it leaves it working, and bisection finds it.
#include "reducers/passes.h"

typedef struct {
    Rewrite *rewrite;
    const Module *module;
    bool *cut;        // by instruction
    bool *stale;      // by id of a variable or parameter: a store that it needs has been cut
    bool *loses_load; // likewise: a load from it has been cut
} Cutter;

static bool is_output(const Draft *draft, const Instruction *instruction) {
    const Module *const module = draft_shader(draft)->module;
    if (draft_is_output(draft, instruction->result) || instruction->op == OP_ImageWrite)
        return true;
    if (instruction->op != OP_Store && instruction->op != OP_CopyMemory)
        return false;
    const SpvStorageClass storage = module->ids[instruction->operands[0]].type->storage;
    return storage != SpvStorageClassFunction && storage != SpvStorageClassPrivate &&
           storage != SpvStorageClassWorkgroup;
}

static bool is_cuttable(const Draft *draft, const Instruction *instruction) {
    const Type *const type = draft_shader(draft)->module->ids[instruction->result].type;
    switch (instruction->op) {
    case OP_Function:
    case OP_FunctionParameter: return false;
    case OP_Store:
    case OP_CopyMemory:
    case OP_ImageWrite:
    case OP_AtomicStore:
    case OP_ControlBarrier:
    case OP_MemoryBarrier:
    case OP_DemoteToHelperInvocation: return true;
    default:
        return instruction->type && !draft_is_input(draft, instruction->result) &&
               (type->kind == TYPE_VOID || type->kind == TYPE_SCALAR || type_is_composite(type));
    }
}

static void spoil_globals(const Cutter *cutter) {
    for (uint32_t v = 0; v < cutter->module->variables.count; v++)
        cutter->stale[cutter->module->variables.items[v].id] = true;
}

static void follow_call(const Cutter *cutter, uint32_t index) {
    const Module *const module = cutter->module;
    const Instruction *const call = &module->instructions[index];
    const Function *const callee = module_function(module, call->operands[0]);
    for (uint32_t k = 1; k < call->operand_count; k++) {
        if (module->ids[call->operands[k]].type->kind != TYPE_POINTER)
            continue;
        const Id root = pointer_root(module, call->operands[k])->result;
        cutter->stale[callee->parameters[k - 1]] |= cutter->stale[root] && !cutter->cut[index];
        cutter->stale[root] |= cutter->cut[index];
        cutter->loses_load[root] |= cutter->cut[index];
    }
    if (cutter->cut[index])
        spoil_globals(cutter);
}

// A copy has no result to cut, so what it reads is written again just before.
static void refill_source(const Cutter *cutter, uint32_t copy) {
    const Id source = cutter->module->instructions[copy].operands[1];
    const Instruction *const root = pointer_root(cutter->module, source);
    Editor *const editor = cutter->rewrite->editor;
    if (!is_own_variable(root) || !cutter->stale[root->result])
        return;
    editor_seek(editor, copy);
    editor_emit(
        editor, OP_Store, 0,
        WORDS(source, constant_of(editor, cutter->module->ids[source].type->element, nullptr)));
}

// A load whose store is gone would read another value, or none; so it is cut too. The order of the
// text stands in for the order of execution, and the reference checks the result.
static void cut_stale_loads(const Cutter *cutter) {
    const Module *const module = cutter->module;
    const EntryPoint *const entry = draft_shader(&cutter->rewrite->draft)->entry_point;
    for (uint32_t f = entry->functions.count; f-- > 0;)
        for (uint32_t i = entry->functions.items[f]->first; i < entry->functions.items[f]->last;
             i++) {
            const Instruction *const instruction = &module->instructions[i];
            const Id written = written_pointer(instruction);
            const Instruction *const root = written ? pointer_root(module, written) : nullptr;
            const Id loaded = loaded_variable(module, instruction);
            if (root && cutter->cut[i])
                cutter->stale[root->result] = true;
            else if (root && root->result == written && !module_variable(module, written))
                cutter->stale[written] = false;
            else if (instruction->op == OP_FunctionCall)
                follow_call(cutter, i);
            if (instruction->op == OP_CopyMemory && !cutter->cut[i])
                refill_source(cutter, i);
            if (loaded && cutter->stale[loaded])
                cutter->cut[i] |= is_cuttable(&cutter->rewrite->draft, instruction);
            else if (loaded && cutter->cut[i])
                cutter->loses_load[loaded] = true;
        }
}

enum { USED = 1, SURVIVES = 2 };

// Whether a use that stays will still lead to an output. `uses` is known for what comes later.
static bool use_survives(const Cutter *cutter, const uint8_t *uses, uint32_t index,
                         uint32_t operand) {
    const Instruction *const user = &cutter->module->instructions[index];
    if (user->op == OP_AccessChain || user->op == OP_InBoundsAccessChain)
        return uses[user->result] & SURVIVES;
    if (user->op != OP_Store || operand != 1)
        return !cutter->cut[index];
    return !cutter->cut[index] &&
           !cutter->loses_load[pointer_root(cutter->module, user->operands[0])->result];
}

static const uint8_t *find_uses(const Cutter *cutter) {
    const Module *const module = cutter->module;
    uint8_t *const uses = NEW_ARRAY(cutter->rewrite->arena, uint8_t, module->bound);
    for (uint32_t i = module->instruction_count; i-- > module->first_function;) {
        const Instruction *const user = &module->instructions[i];
        if (cutter->cut[i] && draft_is_output(&cutter->rewrite->draft, user->result))
            continue;
        for (uint32_t k = 0; k < user->operand_count; k++)
            if (instruction_operand_is_id(module, user, k))
                uses[user->operands[k]] |=
                    use_survives(cutter, uses, i, k) ? USED | SURVIVES : USED;
    }
    return uses;
}

static void observe_orphans(const Cutter *cutter) {
    Rewrite *const rewrite = cutter->rewrite;
    const Module *const module = cutter->module;
    const uint8_t *const uses = find_uses(cutter);
    for (uint32_t b = 0; b < module->blocks.count; b++) {
        const Block *const block = &module->blocks.items[b];
        const Function *const function = &module->functions.items[block->function];
        const uint32_t end = flow_code_end(module, b);
        // Parameters count as the first block's.
        for (uint32_t i = b == function->first_block ? function->first + 1 : block->first; i < end;
             i++) {
            const Instruction *const value = &module->instructions[i];
            if (value->type && uses[value->result] == USED && !cutter->cut[i] &&
                !draft_port(&rewrite->draft, value->result))
                rewrite_observe(rewrite, value->result, end);
        }
    }
}

static void remove_sites(Rewrite *rewrite, const Site *sites, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        editor_remove(rewrite->editor, sites[i].at);
}

static void cut_sites(Rewrite *rewrite, const Site *sites, uint32_t count) {
    const Module *const module = rewrite->module;
    const Cutter cutter = {rewrite, module,
                           NEW_ARRAY(rewrite->arena, bool, module->instruction_count),
                           NEW_ARRAY(rewrite->arena, bool, module->bound),
                           NEW_ARRAY(rewrite->arena, bool, module->bound)};
    for (uint32_t i = 0; i < count; i++)
        cutter.cut[sites[i].at] = true;
    cut_stale_loads(&cutter);
    for (uint32_t i = module->first_function; i < module->instruction_count; i++) {
        const Instruction *const instruction = &module->instructions[i];
        if (!cutter.cut[i])
            continue;
        if (!instruction->type || module->ids[instruction->result].type->kind == TYPE_VOID ||
            draft_is_output(&rewrite->draft, instruction->result))
            editor_remove(rewrite->editor, i);
        else
            rewrite_to_input(rewrite, i);
    }
    observe_orphans(&cutter);
}

// Cutting a loop's counter makes it endless, which would spoil every long cut across the loop.
static void find_cuts_among(Survey *survey, bool want_counters) {
    const bool *const counts = find_counters(survey->arena, survey->module);
    for (uint32_t i = survey->module->first_function; i < survey->module->instruction_count; i++)
        if (is_cuttable(survey->draft, &survey->module->instructions[i]) &&
            counts[i] == want_counters)
            survey_add(survey, i, 0);
}

static void find_cuts(Survey *survey) {
    find_cuts_among(survey, false);
}

static void find_cuts_of_weakened(Survey *survey) {
    if (survey->draft->is_weakened)
        find_cuts(survey);
}

static void find_counter_cuts(Survey *survey) {
    find_cuts_among(survey, true);
}

static void find_outputs(Survey *survey) {
    for (uint32_t i = survey->module->first_function; i < survey->module->instruction_count; i++)
        if (is_output(survey->draft, &survey->module->instructions[i]))
            survey_add(survey, i, 0);
}

static void find_slice(Survey *survey) {
    if (survey->draft->wrong_value)
        survey_add(survey, 0, 0);
}

static void keep_wrong_output(Rewrite *rewrite, const Site *, uint32_t) {
    const Draft *const draft = &rewrite->draft;
    for (uint32_t i = rewrite->module->first_function; i < rewrite->module->instruction_count;
         i++) {
        const Instruction *const output = &rewrite->module->instructions[i];
        if (is_output(draft, output) &&
            output->operands[0] != (output->result ? draft->wrong_value : draft->wrong_pointer))
            editor_remove(rewrite->editor, i);
    }
}

const Pass pass_slice = {"slice from the wrong output", 0, find_slice, keep_wrong_output};
const Pass pass_drop_outputs = {"drop outputs", 0, find_outputs, remove_sites};
const Pass pass_cut = {"cut instructions", PASS_TRACE_ALL, find_cuts, cut_sites};
const Pass pass_cut_to_wrong_value = {"cut back to a wrong value",
                                      PASS_TRACE_ALL | PASS_SINGLY | PASS_WRONG_VALUE,
                                      find_cuts_of_weakened, cut_sites};
const Pass pass_cut_counters = {"cut loop counters", PASS_TRACE_ALL | PASS_SINGLY,
                                find_counter_cuts, cut_sites};
