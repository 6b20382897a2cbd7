// Straightens control flow that has no choice left in it.
#include "reducers/rewrite.h"

// The one value that a phi can take, or 0.
static Id sole_value(const Instruction *phi) {
    Id sole = 0;
    for (uint32_t k = 0; k < phi->operand_count; k += 2) {
        if (sole && phi->operands[k] != sole && phi->operands[k] != phi->result)
            return 0;
        if (phi->operands[k] != phi->result)
            sole = phi->operands[k];
    }
    return sole;
}

// A selection with one way in can go unless something breaks out of it.
static bool is_needless(const Module *module, const FlowBlock *flow, uint32_t index) {
    const Instruction *const terminator = flow_terminator(module, index);
    const Block *const block = &module->blocks.items[index];
    const uint32_t count = instruction_target_count(module, terminator);
    for (uint32_t t = 1; t < count; t++)
        if (instruction_target(module, terminator, t) != instruction_target(module, terminator, 0))
            return false;
    if (count == 0 || terminator->op == OP_Branch || !block->merge || block->continue_target)
        return count > 1;
    const FlowBlock *const merge = &flow[flow_index(module, block->merge)];
    if (merge->predecessors.count != 1)
        return merge->predecessors.count == 0;
    const uint32_t last = merge->predecessors.items[0];
    return last == index || (flow[last].header == index && !module->blocks.items[last].merge &&
                             flow_terminator(module, last)->op == OP_Branch);
}

static void drop_needless_choices(Rewrite *rewrite, const bool *only) {
    const Module *const module = rewrite->module;
    const FlowBlock *const flow = flow_analyse(rewrite->arena, module);
    for (uint32_t b = 0; b < module->blocks.count; b++) {
        const Block *const block = &module->blocks.items[b];
        if (only && !only[block->label])
            continue;
        for (uint32_t i = block->first; i < block->last; i++) {
            const Instruction *const phi = &module->instructions[i];
            if (phi->op == OP_Phi && sole_value(phi)) {
                editor_replace_uses(rewrite->editor, phi->result, sole_value(phi));
                editor_remove(rewrite->editor, i);
            }
        }
        if (!flow[b].reachable || !is_needless(module, flow, b))
            continue;
        if (block->merge && !block->continue_target)
            editor_remove(rewrite->editor, flow_merge_instruction(module, b));
        editor_replace(rewrite->editor, block->last, OP_Branch,
                       WORDS(instruction_target(module, flow_terminator(module, b), 0)));
        rewrite->control_changed = true;
    }
    rewrite_commit(rewrite);
    if (rewrite->control_changed)
        mend_control(rewrite);
}

// Whether a block can become the end of the one before it.
static bool is_continuation(const Module *module, const FlowBlock *flow, uint32_t index) {
    if (flow[index].predecessors.count != 1 || flow[index].owner != NONE)
        return false;
    const Block *const block = &module->blocks.items[index];
    for (uint32_t i = block->first; i < block->last; i++)
        if (module->instructions[i].op == OP_Phi)
            return false;
    const uint32_t before = flow[index].predecessors.items[0];
    return !block->continue_target && !module->blocks.items[before].merge &&
           flow_terminator(module, before)->op == OP_Branch;
}

bool block_can_be_joined(const Module *module, const FlowBlock *flow, uint32_t index) {
    return flow[index].reachable &&
           (is_needless(module, flow, index) || is_continuation(module, flow, index));
}

static bool joins(const Module *module, const FlowBlock *flow, uint32_t index, const bool *only) {
    return (!only || only[module->blocks.items[index].label]) &&
           is_continuation(module, flow, index);
}

void join_blocks(Rewrite *rewrite, const bool *only) {
    drop_needless_choices(rewrite, only);
    const Module *const module = rewrite->module;
    const FlowBlock *const flow = flow_analyse(rewrite->arena, module);
    for (uint32_t head = 0; head < module->blocks.count; head++) {
        if (!flow[head].reachable || joins(module, flow, head, only))
            continue;
        const Block *const first = &module->blocks.items[head];
        editor_seek(rewrite->editor, first->last);
        uint32_t tail = head;
        while (flow_terminator(module, tail)->op == OP_Branch) {
            const uint32_t next = flow_index(module, flow_terminator(module, tail)->operands[0]);
            if (!joins(module, flow, next, only))
                break;
            const Block *const joined = &module->blocks.items[next];
            editor_remove(rewrite->editor, module->blocks.items[tail].last);
            editor_remove(rewrite->editor, joined->first);
            editor_replace_uses(rewrite->editor, joined->label, first->label);
            for (uint32_t i = joined->first + 1; i < joined->last; i++)
                rewrite_move(rewrite, i);
            tail = next;
        }
        if (tail != head)
            rewrite_move(rewrite, module->blocks.items[tail].last);
    }
    rewrite_commit(rewrite);
}
