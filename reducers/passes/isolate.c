// Makes the first wrong value the whole shader. Cutting cannot free a value that is wrong in only
// one round of a loop, or that shows only through a branch.
#include "core/lane_index.h"
#include "reducers/passes.h"

// The sites are depths of the expression that stays, the shallowest tried first. `at` is the value,
// and the detail holds the depth below its lane and occurrence.
enum { MAX_DEPTH = 3, DEPTH_BITS = 2, LANE_BITS = 10, OCCURRENCE_BITS = 20 };

static void find_first_wrong(Survey *survey) {
    if (!survey->judge->locate || survey->module->blocks.count == 1)
        return;
    const Moment wrong = survey->judge->locate(survey->judge->context, survey->realised);
    const Instruction *const definition =
        wrong.id < survey->module->bound ? survey->module->ids[wrong.id].definition : nullptr;
    if (!definition || !op_is_pure(definition->op) || wrong.lane >> LANE_BITS ||
        wrong.occurrence >> OCCURRENCE_BITS)
        return;
    for (uint32_t depth = MAX_DEPTH; depth > 0; depth--)
        survey_add(survey, wrong.id,
                   (wrong.occurrence << LANE_BITS | wrong.lane) << DEPTH_BITS | depth);
}

static Id emit_expression(Rewrite *rewrite, Id *emitted, Id value, uint32_t depth) {
    const Module *const module = rewrite->module;
    const Instruction *const definition = module->ids[value].definition;
    if (module_index_of(module, definition) < module->first_function)
        return value;
    if (emitted[value])
        return emitted[value];
    if (depth == 0 || !op_is_pure(definition->op) || draft_port(&rewrite->draft, value))
        return emitted[value] = rewrite_input(rewrite, value);
    uint32_t *const operands = arena_copy(rewrite->arena, definition->operands,
                                          definition->operand_count * sizeof(uint32_t));
    for (uint32_t k = 0; k < definition->operand_count; k++)
        if (instruction_operand_is_id(module, definition, k))
            operands[k] = emit_expression(rewrite, emitted, operands[k], depth - 1);
    // It keeps its id, and so its decorations.
    editor_remove(rewrite->editor, module_index_of(module, definition));
    editor_emit_as(rewrite->editor, value, definition->op, definition->type,
                   (Words){operands, definition->operand_count});
    return emitted[value] = value;
}

// The expression goes first in the entry point, and a return makes the rest unreachable.
static void isolate(Rewrite *rewrite, const Site *sites, uint32_t count) {
    (void)count;
    const Moment wrong = {sites->at, sites->detail >> DEPTH_BITS & ((1U << LANE_BITS) - 1),
                          sites->detail >> (DEPTH_BITS + LANE_BITS)};
    Case realised;
    if (!draft_realise(rewrite->arena, &rewrite->draft, &rewrite->judge->profile, &realised))
        rewrite_abandon(rewrite);
    rewrite->held =
        held_trace(rewrite->arena, &rewrite->draft, &realised, rewrite->judge, wrong.lane, wrong);
    const uint32_t start =
        function_code_start(rewrite->module, draft_shader(&rewrite->draft)->entry_point->function);
    editor_seek(rewrite->editor, start);
    emit_expression(rewrite, NEW_ARRAY(rewrite->arena, Id, rewrite->module->bound), wrong.id,
                    sites->detail & ((1U << DEPTH_BITS) - 1));
    rewrite_observe(rewrite, wrong.id, start);
    editor_emit(rewrite->editor, OP_Return, 0, NO_WORDS);
    editor_emit(rewrite->editor, OP_Label, 0, NO_WORDS);
    rewrite->control_changed = true;
}

const Pass pass_isolate = {"isolate the first wrong value", PASS_SINGLY, find_first_wrong, isolate};
