// Moves a function into its only caller. Ids stay as they are, so ports move with it.
#include "reducers/passes.h"

static void find_sole_calls(Survey *survey) {
    const Module *const module = survey->module;
    uint32_t *const calls = NEW_ARRAY(survey->arena, uint32_t, module->bound);
    for (uint32_t i = module->first_function; i < module->instruction_count; i++)
        if (module->instructions[i].op == OP_FunctionCall)
            calls[module->instructions[i].operands[0]]++;
    for (uint32_t i = module->first_function; i < module->instruction_count; i++)
        if (module->instructions[i].op == OP_FunctionCall &&
            calls[module->instructions[i].operands[0]] == 1)
            survey_add(survey, i, 0);
}

// A variable that is never written may keep its initialiser, however often the call runs.
static bool is_written(const Module *module, const Function *function, Id variable) {
    for (uint32_t i = function->first; i < function->last; i++) {
        const Instruction *const user = &module->instructions[i];
        const Id written = written_pointer(user);
        if (user->op == OP_FunctionCall ||
            (written && pointer_root(module, written)->result == variable))
            return true;
    }
    return false;
}

static void move_variables(Rewrite *rewrite, const Function *callee, uint32_t call) {
    const Module *const module = rewrite->module;
    const Function *const caller =
        &module->functions.items[module_block_at(module, call)->function];
    for (uint32_t i = callee->first; i < callee->last; i++) {
        const Instruction *const variable = &module->instructions[i];
        if (variable->op != OP_Variable)
            continue;
        const bool stores =
            variable->operand_count > 1 && is_written(module, callee, variable->result);
        editor_seek(rewrite->editor, module->blocks.items[caller->first_block].first + 1);
        editor_emit_as(rewrite->editor, variable->result, OP_Variable, variable->type,
                       (Words){variable->operands, variable->operand_count - stores});
        editor_seek(rewrite->editor, call);
        if (stores)
            editor_emit(rewrite->editor, OP_Store, 0,
                        WORDS(variable->result, variable->operands[1]));
    }
    editor_seek(rewrite->editor, call);
}

// The body goes into a switch with one case, and each return becomes a break from it. One that is
// in a loop cannot, and then the validator refuses the result.
static void inline_call(Rewrite *rewrite, const Site *sites, uint32_t) {
    const Module *const module = rewrite->module;
    Editor *const editor = rewrite->editor;
    const Instruction *const call = &module->instructions[sites->at];
    const Function *const callee = module_function(module, call->operands[0]);
    const Block *const first = &module->blocks.items[callee->first_block];
    for (uint32_t i = callee->first; i <= callee->last; i++)
        editor_remove(editor, i);
    editor_remove(editor, sites->at);
    move_variables(rewrite, callee, sites->at);
    const Id after = editor_new_id(editor);
    editor_emit(editor, OP_SelectionMerge, 0, WORDS(after, SpvSelectionControlMaskNone));
    editor_emit(editor, OP_Switch, 0, WORDS(editor_constant(editor, SCALAR_U32, 0), first->label));
    LIST(uint32_t) returned = {};
    for (uint32_t i = first->first; i < callee->last; i++) {
        const Instruction *const instruction = &module->instructions[i];
        if (instruction->op == OP_ReturnValue) {
            LIST_PUSH(rewrite->arena, &returned, instruction->operands[0]);
            LIST_PUSH(rewrite->arena, &returned, module_block_at(module, i)->label);
        }
        if (instruction->op == OP_Return || instruction->op == OP_ReturnValue)
            editor_emit(editor, OP_Branch, 0, WORDS(after));
        else if (instruction->op != OP_Variable)
            rewrite_move(rewrite, i);
    }
    editor_emit_as(editor, after, OP_Label, 0, NO_WORDS);
    if (module->ids[call->result].type->kind != TYPE_VOID)
        editor_emit_as(editor, call->result, OP_Phi, call->type,
                       (Words){returned.items, returned.count});
    // Uses in moved code cannot be replaced until the next stage, and nor can its phis be renamed.
    const Id split = module_block_at(module, sites->at)->label;
    rewrite_commit(rewrite);
    for (uint32_t p = 0; p < callee->parameter_count; p++)
        editor_replace_uses(rewrite->editor, callee->parameters[p], call->operands[p + 1]);
    rewrite_commit(rewrite);
    rewrite_rename_parent(rewrite, split, after);
    rewrite->control_changed = true;
}

const Pass pass_inline = {"inline functions", PASS_SINGLY, find_sole_calls, inline_call};
