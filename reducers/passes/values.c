// Shortens expressions, and makes plain the operations that the bug does not care about. What is
// left then names the bug, whichever case it was found in.
#include "reducers/passes.h"

enum { BYPASS_DEPTH = 3, MAX_BYPASSES = 4 };

typedef struct {
    Survey *survey;
    uint32_t user;
    uint32_t first_site;
    const Id *stored; // by variable: the value that the text last stores to it, or 0
} Bypass;

static void add_bypass(const Bypass *bypass, Id value) {
    Sites *const sites = &bypass->survey->sites;
    for (uint32_t i = bypass->first_site; i < sites->count; i++)
        if (sites->items[i].detail == value)
            return;
    if (sites->count - bypass->first_site < MAX_BYPASSES)
        survey_add(bypass->survey, bypass->user, value);
}

static void find_sources(const Bypass *bypass, const Instruction *instruction, uint32_t depth);

static void consider(const Bypass *bypass, Id value, uint32_t depth) {
    const Module *const module = bypass->survey->module;
    const Instruction *const user = &module->instructions[bypass->user];
    const Instruction *const source = module->ids[value].definition;
    if (!source || !source->type || source == user || source->op == OP_Function)
        return;
    if (source->type == user->type)
        add_bypass(bypass, value);
    else if (depth < BYPASS_DEPTH)
        find_sources(bypass, source, depth + 1);
}

static void find_sources(const Bypass *bypass, const Instruction *instruction, uint32_t depth) {
    const Module *const module = bypass->survey->module;
    if (instruction->op == OP_Load) {
        consider(bypass, bypass->stored[pointer_root(module, instruction->operands[0])->result],
                 depth);
        return;
    }
    for (uint32_t k = 0; k < MIN(instruction->operand_count, 8); k++)
        if (instruction_operand_is_id(module, instruction, k))
            consider(bypass, instruction->operands[k], depth);
}

// A value may give way to one of its own type that it was made from, through variables too.
static void find_bypasses(Survey *survey) {
    const Module *const module = survey->module;
    Id *const stored = NEW_ARRAY(survey->arena, Id, module->bound);
    for (uint32_t i = 0; i < module->instruction_count; i++) {
        const Instruction *const instruction = &module->instructions[i];
        if (instruction->op == OP_Store)
            stored[pointer_root(module, instruction->operands[0])->result] =
                instruction->operands[1];
        else if (instruction->op == OP_Variable && instruction->operand_count > 1)
            stored[instruction->result] = instruction->operands[1];
        const bool computes =
            i > module->first_function || instruction->opcode == SpvOpSpecConstantOp;
        if (computes && instruction->type && !draft_port(survey->draft, instruction->result) &&
            instruction->op != OP_Function && instruction->op != OP_Variable)
            find_sources(&(Bypass){survey, i, survey->sites.count, stored}, instruction, 1);
    }
}

static void bypass_value(Rewrite *rewrite, const Site *sites, uint32_t) {
    const Instruction *const old = &rewrite->module->instructions[sites->at];
    editor_replace_uses(rewrite->editor, old->result, sites->detail);
    editor_remove(rewrite->editor, sites->at);
    rewrite->control_changed = true; // the new value may not dominate every use
}

// A bug in constant folding needs constants where cutting would put inputs.
static void find_folds(Survey *survey) {
    const Module *const module = survey->module;
    for (uint32_t i = module->first_function; i < module->instruction_count; i++) {
        const Instruction *const instruction = &module->instructions[i];
        if ((op_is_pure(instruction->op) || loaded_variable(module, instruction) ||
             instruction->op == OP_Phi) &&
            !draft_port(survey->draft, instruction->result) &&
            (instruction->result != survey->draft->wrong_value || module->blocks.count > 1) &&
            type_fits_port(module->ids[instruction->result].type))
            survey_add(survey, i, 0);
    }
}

static void fold_value(Rewrite *rewrite, const Site *sites, uint32_t) {
    const Id id = rewrite->module->instructions[sites->at].result;
    editor_replace_uses(
        rewrite->editor, id,
        constant_of(rewrite->editor, rewrite->module->ids[id].type, rewrite->held->values[id]));
    editor_remove(rewrite->editor, sites->at);
}

static void find_fancy_operations(Survey *survey) {
    for (uint32_t i = 0; i < survey->module->instruction_count; i++) {
        const Instruction *const instruction = &survey->module->instructions[i];
        const Op plain = plainest_operation(survey->module, instruction);
        const bool is_wrong =
            survey->module->blocks.count == 1 && instruction->result == survey->draft->wrong_value;
        if (plain != OP_UNKNOWN && plain != instruction->op && !is_wrong)
            survey_add(survey, i, plain);
    }
}

static void use_plain_operations(Rewrite *rewrite, const Site *sites, uint32_t count) {
    for (const Site *site = sites; site < sites + count; site++)
        editor_replace(rewrite->editor, site->at, (Op)site->detail,
                       (Words){rewrite->module->instructions[site->at].operands,
                               (uint32_t)strlen(operations[site->detail].signature) - 1});
}

const Pass pass_bypass = {"bypass values", PASS_SINGLY, find_bypasses, bypass_value};
const Pass pass_fold = {"fold values", PASS_SINGLY | PASS_TRACE_WRONG, find_folds, fold_value};
const Pass pass_plain_operations = {"use plain operations", 0, find_fancy_operations,
                                    use_plain_operations};
