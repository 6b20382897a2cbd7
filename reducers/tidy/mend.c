// Makes a function whole again after its branches changed: unreachable blocks go, phis follow their
// block's predecessors, and a use that its definition no longer dominates takes a constant.
#include "reducers/rewrite.h"

typedef struct {
    Rewrite *rewrite;
    const Module *module;
    const FlowBlock *flow;
    const uint32_t *blocks_of;
} Mender;

// A header names its merge block and continue target even if nothing reaches them.
static void empty_block(const Mender *mender, uint32_t index) {
    Editor *const editor = mender->rewrite->editor;
    const Block *const block = &mender->module->blocks.items[index];
    const uint32_t owner = mender->flow[index].owner;
    for (uint32_t i = block->first; i <= block->last; i++)
        editor_remove(editor, i);
    if (owner == NONE)
        return;
    const Block *const header = &mender->module->blocks.items[owner];
    // Last in its function, it comes after whatever dominates it.
    editor_seek(editor, mender->module->functions.items[block->function].last);
    editor_emit_as(editor, block->label, OP_Label, 0, NO_WORDS);
    if (header->merge == block->label)
        editor_emit(editor, OP_Unreachable, 0, NO_WORDS);
    else
        editor_emit(editor, OP_Branch, 0, WORDS(header->label));
}

static Id available(const Mender *mender, Id id, uint32_t block) {
    const IdInfo *const info = &mender->module->ids[id];
    if (!info->definition || !info->definition->type)
        return id;
    const uint32_t home = mender->blocks_of[module_index_of(mender->module, info->definition)];
    if (home == NONE || (mender->flow[home].reachable && flow_dominates(mender->flow, home, block)))
        return id;
    if (info->type->kind == TYPE_POINTER)
        rewrite_abandon(mender->rewrite);
    return constant_of(mender->rewrite->editor, info->type, nullptr);
}

typedef LIST(uint32_t) Operands;

static void add_incoming(const Mender *mender, const Instruction *phi, uint32_t from,
                         Operands *operands) {
    const Id label = mender->module->blocks.items[from].label;
    Id value = 0;
    for (uint32_t k = 0; mender->flow[from].reachable && k < phi->operand_count; k += 2)
        if (phi->operands[k + 1] == label)
            value = available(mender, phi->operands[k], from);
    if (!value && mender->flow[from].reachable &&
        mender->module->ids[phi->result].type->kind == TYPE_POINTER)
        rewrite_abandon(mender->rewrite);
    if (!value)
        value =
            constant_of(mender->rewrite->editor, mender->module->ids[phi->result].type, nullptr);
    LIST_PUSH(mender->rewrite->arena, operands, value);
    LIST_PUSH(mender->rewrite->arena, operands, label);
}

static Operands phi_operands(const Mender *mender, const Instruction *phi, uint32_t block) {
    Operands operands = {};
    const FlowBlock *const flow = &mender->flow[block];
    for (uint32_t p = 0; p < flow->predecessors.count; p++)
        add_incoming(mender, phi, flow->predecessors.items[p], &operands);
    const Id continue_target = mender->module->blocks.items[block].continue_target;
    if (continue_target && !mender->flow[flow_index(mender->module, continue_target)].reachable)
        add_incoming(mender, phi, flow_index(mender->module, continue_target), &operands);
    return operands;
}

static bool has_incoming(const Instruction *phi, const uint32_t *pair) {
    for (uint32_t k = 0; k < phi->operand_count; k += 2)
        if (phi->operands[k] == pair[0] && phi->operands[k + 1] == pair[1])
            return true;
    return false;
}

// A phi that is right keeps its order, which a bug may depend on.
static void mend_phi(const Mender *mender, uint32_t index, uint32_t block) {
    const Instruction *const phi = &mender->module->instructions[index];
    const Operands operands = phi_operands(mender, phi, block);
    bool same = operands.count == phi->operand_count;
    for (uint32_t k = 0; same && k < operands.count; k += 2)
        same = has_incoming(phi, &operands.items[k]);
    if (!same)
        editor_replace(mender->rewrite->editor, index, OP_Phi,
                       (Words){operands.items, operands.count});
}

static void mend_uses(const Mender *mender, uint32_t index, uint32_t block) {
    const Instruction *const user = &mender->module->instructions[index];
    uint32_t *operands = nullptr;
    for (uint32_t k = 0; k < user->operand_count; k++) {
        if (!instruction_operand_is_id(mender->module, user, k))
            continue;
        const Id id = available(mender, user->operands[k], block);
        if (id != user->operands[k] && !operands)
            operands = arena_copy(mender->rewrite->arena, user->operands,
                                  user->operand_count * sizeof(uint32_t));
        if (operands)
            operands[k] = id;
    }
    if (operands)
        editor_replace(mender->rewrite->editor, index, user->op,
                       (Words){operands, user->operand_count});
}

void mend_control(Rewrite *rewrite) {
    const Module *const module = rewrite->module;
    const Mender mender = {rewrite, module, flow_analyse(rewrite->arena, module),
                           flow_blocks_of(rewrite->arena, module)};
    for (uint32_t b = 0; b < module->blocks.count; b++) {
        if (!mender.flow[b].reachable) {
            empty_block(&mender, b);
            continue;
        }
        for (uint32_t i = module->blocks.items[b].first; i <= module->blocks.items[b].last; i++)
            if (module->instructions[i].op == OP_Phi)
                mend_phi(&mender, i, b);
            else if (module->instructions[i].op != OP_NON_SEMANTIC)
                mend_uses(&mender, i, b);
    }
    rewrite->control_changed = false;
    rewrite_commit(rewrite);
}
