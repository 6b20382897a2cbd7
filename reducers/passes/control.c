// Takes choices out of control flow: branches go one way, and loops run once.
#include "reducers/passes.h"

// What a site of pass_force_branches does, beside going to the target that its detail names.
enum { DROP_CASE = 1 << 30 };

static bool has_back_edge(const Module *module, const FlowBlock *flow, uint32_t block) {
    const Instruction *const terminator = flow_terminator(module, block);
    for (uint32_t t = 0; t < instruction_target_count(module, terminator); t++)
        if (flow_dominates(flow, flow_index(module, instruction_target(module, terminator, t)),
                           block))
            return true;
    return false;
}

// A switch with only a default, from which the code that follows may still break.
static void emit_breakable(Rewrite *rewrite, Id target) {
    editor_emit(rewrite->editor, OP_Switch, 0,
                WORDS(editor_constant(rewrite->editor, SCALAR_U32, 0), target));
}

static void go_one_way(Rewrite *rewrite, uint32_t index, Id target) {
    const Block *const block = &rewrite->module->blocks.items[index];
    editor_remove(rewrite->editor, block->last);
    editor_seek(rewrite->editor, block->last);
    if (flow_terminator(rewrite->module, index)->op == OP_Switch) {
        emit_breakable(rewrite, target);
        return;
    }
    if (block->merge && !block->continue_target)
        editor_remove(rewrite->editor, flow_merge_instruction(rewrite->module, index));
    editor_emit(rewrite->editor, OP_Branch, 0, WORDS(target));
}

static void drop_case(Rewrite *rewrite, uint32_t block, uint32_t dropped) {
    const Instruction *const old = flow_terminator(rewrite->module, block);
    const uint32_t words =
        (old->operand_count - 2U) / (instruction_target_count(rewrite->module, old) - 1);
    LIST(uint32_t) operands = {};
    for (uint32_t k = 0; k < old->operand_count; k++)
        if (k < 2 || (k - 2) / words != dropped - 1)
            LIST_PUSH(rewrite->arena, &operands, old->operands[k]);
    editor_replace(rewrite->editor, module_index_of(rewrite->module, old), OP_Switch,
                   (Words){operands.items, operands.count});
}

static void redirect_branches(Rewrite *rewrite, const Site *sites, uint32_t count) {
    rewrite->control_changed = true;
    for (const Site *site = sites; site < sites + count; site++)
        if (site->detail & DROP_CASE)
            drop_case(rewrite, site->at, site->detail & ~DROP_CASE);
        else
            go_one_way(rewrite, site->at, site->detail);
}

static void find_one_way_branches(Survey *survey) {
    const Module *const module = survey->module;
    const FlowBlock *const flow = flow_analyse(survey->arena, module);
    for (uint32_t b = 0; b < module->blocks.count; b++) {
        const Taken taken = survey->held->taken[module->blocks.items[b].label];
        if (taken.target && !taken.several && !has_back_edge(module, flow, b) &&
            instruction_target_count(module, flow_terminator(module, b)) > 1)
            survey_add(survey, b, taken.target);
    }
}

// Where a block would go if it did not return, break, continue or fall through; or 0.
static Id natural_successor(const Module *module, const FlowBlock *flow, uint32_t block) {
    const Instruction *const terminator = flow_terminator(module, block);
    if (flow[block].header == NONE || module->blocks.items[block].merge ||
        instruction_target_count(module, terminator) > 1)
        return 0;
    const Block *const header = &module->blocks.items[flow[block].header];
    const Id next = header->continue_target ? header->continue_target : header->merge;
    if (terminator->op != OP_Branch)
        return next;
    const FlowBlock *const target = &flow[flow_index(module, terminator->operands[0])];
    const bool jumps =
        terminator->operands[0] != next && (target->owner != NONE || target->dominator != block);
    return jumps ? next : 0;
}

static void find_branches(Survey *survey) {
    const Module *const module = survey->module;
    const FlowBlock *const flow = flow_analyse(survey->arena, module);
    for (uint32_t b = 0; b < module->blocks.count; b++) {
        if (!flow[b].reachable || has_back_edge(module, flow, b))
            continue;
        const Instruction *const terminator = flow_terminator(module, b);
        const uint32_t count = instruction_target_count(module, terminator);
        for (uint32_t t = 1; terminator->op == OP_Switch && t < count; t++)
            survey_add(survey, b, DROP_CASE | t);
        for (uint32_t t = 0; count > 1 && t < count; t++)
            survey_add(survey, b, instruction_target(module, terminator, t));
        if (natural_successor(module, flow, b))
            survey_add(survey, b, natural_successor(module, flow, b));
    }
}

static void find_loops(Survey *survey) {
    for (uint32_t b = 0; b < survey->module->blocks.count; b++)
        if (survey->module->blocks.items[b].continue_target)
            survey_add(survey, b, 0);
}

// By label, for one rewrite: branches to a loop's header or continue target that now leave it.
typedef struct {
    const FlowBlock *flow;
    Id *exit_for;
} Exits;

static void emit_redirected(Rewrite *rewrite, const Exits *exits, uint32_t block) {
    const Module *const module = rewrite->module;
    const Instruction *const old = flow_terminator(module, block);
    uint32_t *const operands =
        arena_copy(rewrite->arena, old->operands, old->operand_count * sizeof(uint32_t));
    for (uint32_t k = 0; k < old->operand_count; k++) {
        if (!instruction_operand_is_id(module, old, k) || !exits->exit_for[operands[k]])
            continue;
        const uint32_t target = flow_index(module, operands[k]);
        const bool is_header = module->blocks.items[target].continue_target != 0;
        if (!is_header || flow_dominates(exits->flow, target, block))
            operands[k] = exits->exit_for[operands[k]];
    }
    editor_emit(rewrite->editor, old->op, 0, (Words){operands, old->operand_count});
}

// What a round hands to the next would otherwise go unseen.
static void observe_next_round(Rewrite *rewrite, const FlowBlock *flow, uint32_t loop) {
    const Module *const module = rewrite->module;
    const Block *const header = &module->blocks.items[loop];
    for (uint32_t i = header->first; i < header->last; i++) {
        const Instruction *const phi = &module->instructions[i];
        for (uint32_t k = 0; phi->op == OP_Phi && k < phi->operand_count; k += 2) {
            const Block *const home = module_block_at(
                module, module_index_of(module, module->ids[phi->operands[k]].definition));
            if (home && flow_dominates(flow, loop, flow_index(module, home->label)))
                rewrite_observe(rewrite, phi->operands[k],
                                flow_code_end(module, flow_index(module, home->label)));
        }
    }
}

// A loop becomes a switch with one case, so its breaks stay legal. Its continue construct follows
// the body if only the body's end leads there, and otherwise is skipped.
static void run_loops_once(Rewrite *rewrite, const Site *sites, uint32_t count) {
    const Module *const module = rewrite->module;
    Editor *const editor = rewrite->editor;
    const Exits exits = {flow_analyse(rewrite->arena, module),
                         NEW_ARRAY(rewrite->arena, Id, module->bound)};
    for (const Site *site = sites; site < sites + count; site++) {
        const Block *const loop = &module->blocks.items[site->at];
        const FlowBlock *const latch = &exits.flow[flow_index(module, loop->continue_target)];
        observe_next_round(rewrite, exits.flow, site->at);
        exits.exit_for[loop->label] = loop->merge;
        if (latch->predecessors.count != 1 ||
            flow_construct(module, exits.flow, latch->predecessors.items[0]) != site->at)
            exits.exit_for[loop->continue_target] = loop->merge;
    }
    for (uint32_t b = 0; b < module->blocks.count; b++) {
        const Block *const block = &module->blocks.items[b];
        if (!exits.flow[b].reachable)
            continue;
        editor_remove(editor, block->last);
        editor_seek(editor, block->last);
        if (block->continue_target && exits.exit_for[block->label]) {
            const Id body = editor_new_id(editor);
            editor_replace(editor, flow_merge_instruction(module, b), OP_SelectionMerge,
                           WORDS(block->merge, SpvSelectionControlMaskNone));
            emit_breakable(rewrite, body);
            editor_emit_as(editor, body, OP_Label, 0, NO_WORDS);
            rewrite_rename_parent(rewrite, block->label, body);
        }
        emit_redirected(rewrite, &exits, b);
    }
    rewrite->control_changed = true;
}

static void find_constructs(Survey *survey) {
    for (uint32_t b = 0; b < survey->module->blocks.count; b++)
        if (survey->module->blocks.items[b].merge)
            survey_add(survey, b, 0);
}

static void skip_constructs(Rewrite *rewrite, const Site *sites, uint32_t count) {
    for (const Site *site = sites; site < sites + count; site++) {
        const Block *const header = &rewrite->module->blocks.items[site->at];
        editor_remove(rewrite->editor, flow_merge_instruction(rewrite->module, site->at));
        editor_replace(rewrite->editor, header->last, OP_Branch, WORDS(header->merge));
    }
    rewrite->control_changed = true;
}

// There are any only while the bug needs some, so that tidying may not join them all.
static void find_needless_blocks(Survey *survey) {
    const FlowBlock *const flow = flow_analyse(survey->arena, survey->module);
    for (uint32_t b = 0; b < survey->module->blocks.count; b++)
        if (block_can_be_joined(survey->module, flow, b))
            survey_add(survey, survey->module->blocks.items[b].label, 0);
}

static void join_some_blocks(Rewrite *rewrite, const Site *sites, uint32_t count) {
    bool *const chosen = NEW_ARRAY(rewrite->arena, bool, rewrite->module->bound);
    for (const Site *site = sites; site < sites + count; site++)
        chosen[site->at] = true;
    join_blocks(rewrite, chosen);
}

const Pass pass_skip_constructs = {"skip constructs", 0, find_constructs, skip_constructs};
const Pass pass_join_blocks = {"join blocks", 0, find_needless_blocks, join_some_blocks};
const Pass pass_path_taken = {"keep the path taken", PASS_TRACE_ALL | PASS_TRACE_SITES,
                              find_one_way_branches, redirect_branches};
const Pass pass_loops_once = {"run loops once", 0, find_loops, run_loops_once};
const Pass pass_force_branches = {"force branches", PASS_SINGLY, find_branches, redirect_branches};
