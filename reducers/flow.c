// Dominators by the iteration of Cooper, Harvey and Kennedy, over blocks in reverse postorder.
#include "reducers/flow.h"

typedef LIST(uint32_t) Order;

typedef struct {
    uint32_t block, next_target;
} Visit;

static Order postorder(Arena *arena, const Module *module, uint32_t first, FlowBlock *flow) {
    Order order = {};
    LIST(Visit) stack = {};
    LIST_PUSH(arena, &stack, (Visit){first, 0});
    flow[first].reachable = true;
    while (stack.count) {
        Visit *const top = &stack.items[stack.count - 1];
        const Instruction *const terminator = flow_terminator(module, top->block);
        if (top->next_target == instruction_target_count(module, terminator)) {
            flow[top->block].rank = order.count;
            LIST_PUSH(arena, &order, top->block);
            stack.count--;
            continue;
        }
        const uint32_t target =
            flow_index(module, instruction_target(module, terminator, top->next_target++));
        if (!flow[target].reachable)
            LIST_PUSH(arena, &stack, (Visit){target, 0});
        flow[target].reachable = true;
    }
    return order;
}

static void link_block(Arena *arena, const Module *module, uint32_t index, FlowBlock *flow) {
    const Instruction *const terminator = flow_terminator(module, index);
    for (uint32_t i = 0; i < instruction_target_count(module, terminator); i++) {
        FlowBlock *const target =
            &flow[flow_index(module, instruction_target(module, terminator, i))];
        const uint32_t count = target->predecessors.count;
        if (count == 0 || target->predecessors.items[count - 1] != index)
            LIST_PUSH(arena, &target->predecessors, index);
    }
    const Block *const block = &module->blocks.items[index];
    if (block->merge)
        flow[flow_index(module, block->merge)].owner = index;
    if (block->continue_target && block->continue_target != block->label)
        flow[flow_index(module, block->continue_target)].owner = index;
}

// While dominators are being found, `rank` is the place in postorder.
static uint32_t common_dominator(const FlowBlock *flow, uint32_t first, uint32_t second) {
    while (first != second) {
        if (flow[first].rank < flow[second].rank)
            first = flow[first].dominator;
        else
            second = flow[second].dominator;
    }
    return first;
}

// One round is enough, as structured control flow is reducible.
static void find_dominators(Order order, FlowBlock *flow) {
    for (uint32_t i = order.count - 1; i-- > 0;) {
        FlowBlock *const block = &flow[order.items[i]];
        for (uint32_t p = 0; p < block->predecessors.count; p++) {
            const uint32_t from = block->predecessors.items[p];
            if (flow[from].rank > i)
                block->dominator = block->dominator == NONE
                                       ? from
                                       : common_dominator(flow, block->dominator, from);
        }
    }
}

static uint32_t enclosing_header(const Module *module, const FlowBlock *flow, uint32_t index) {
    const FlowBlock *const block = &flow[index];
    if (block->owner != NONE)
        return module->blocks.items[block->owner].merge == module->blocks.items[index].label
                   ? flow[block->owner].header
                   : block->owner;
    return module->blocks.items[block->dominator].merge ? block->dominator
                                                        : flow[block->dominator].header;
}

static void rank_and_nest(Arena *arena, const Module *module, Order order, FlowBlock *flow) {
    for (uint32_t i = 0; i + 1 < order.count; i++)
        flow[flow[order.items[i]].dominator].descendants += flow[order.items[i]].descendants + 1;
    const uint32_t first = order.items[order.count - 1];
    const uint32_t count =
        module->functions.items[module->blocks.items[first].function].block_count;
    uint32_t *const ranked = NEW_ARRAY(arena, uint32_t, count);
    flow[first].rank = first;
    for (uint32_t i = order.count - 1; i-- > 0;) {
        FlowBlock *const block = &flow[order.items[i]];
        block->rank = flow[block->dominator].rank + 1 + ranked[block->dominator - first];
        ranked[block->dominator - first] += block->descendants + 1;
        block->header = enclosing_header(module, flow, order.items[i]);
    }
}

const FlowBlock *flow_analyse(Arena *arena, const Module *module) {
    FlowBlock *const flow = NEW_ARRAY(arena, FlowBlock, module->blocks.count);
    for (uint32_t i = 0; i < module->blocks.count; i++)
        flow[i].dominator = flow[i].header = flow[i].owner = NONE;
    for (uint32_t f = 0; f < module->functions.count; f++) {
        const Order order = postorder(arena, module, module->functions.items[f].first_block, flow);
        for (uint32_t i = order.count; i-- > 0;)
            link_block(arena, module, order.items[i], flow);
        find_dominators(order, flow);
        rank_and_nest(arena, module, order, flow);
    }
    return flow;
}

uint32_t flow_merge_instruction(const Module *module, uint32_t block) {
    uint32_t index = module->blocks.items[block].last - 1;
    while (module->instructions[index].op != OP_SelectionMerge &&
           module->instructions[index].op != OP_LoopMerge)
        index--;
    return index;
}

const uint32_t *flow_blocks_of(Arena *arena, const Module *module) {
    uint32_t *const blocks = arena_alloc_raw(arena, module->instruction_count * sizeof(uint32_t));
    memset(blocks, 0xff, module->instruction_count * sizeof(uint32_t));
    for (uint32_t b = 0; b < module->blocks.count; b++)
        for (uint32_t i = module->blocks.items[b].first; i <= module->blocks.items[b].last; i++)
            blocks[i] = b;
    return blocks;
}

const Instruction *pointer_root(const Module *module, Id pointer) {
    const Instruction *at = module->ids[pointer].definition;
    while (at->op == OP_AccessChain || at->op == OP_InBoundsAccessChain)
        at = module->ids[at->operands[0]].definition;
    return at;
}

bool is_own_variable(const Instruction *root) {
    return root->op == OP_Variable && (root->operands[0] == SpvStorageClassFunction ||
                                       root->operands[0] == SpvStorageClassPrivate ||
                                       root->operands[0] == SpvStorageClassWorkgroup);
}

Id written_pointer(const Instruction *instruction) {
    switch (instruction->op) {
    case OP_Store:
    case OP_CopyMemory: return instruction->operands[0];
    case OP_Modf:
    case OP_Frexp: return instruction->operands[1];
    default: return 0;
    }
}

Id loaded_variable(const Module *module, const Instruction *instruction) {
    if (instruction->op != OP_Load)
        return 0;
    const Instruction *const root = pointer_root(module, instruction->operands[0]);
    return is_own_variable(root) || root->op == OP_FunctionParameter ? root->result : 0;
}

uint32_t hint_operand(const Instruction *instruction) {
    const Op op = instruction->op;
    const uint32_t operand = op == OP_LoopMerge ? 2 : op == OP_SelectionMerge;
    const bool takes_hints = op == OP_LoopMerge || op == OP_SelectionMerge || op == OP_Function;
    return takes_hints && instruction->operands[operand] != 0 ? operand : NONE;
}
