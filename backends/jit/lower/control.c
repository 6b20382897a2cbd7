// Inlines a function. Its blocks are laid out in structured order, so every edge but a loop's back
// edge is a jump forward, whatever construct it belongs to. A phi is a variable that each edge
// writes.
#include "backends/jit/lower/lowering.h"

enum {
    MOST_UNROLLED_DEPTH = 4,
    MOST_UNROLLED_ROUNDS = 33,
    MOST_UNROLLED_WORK = 700,
    MOST_WORK_TO_UNROLL_AFTER = 2500
};

typedef struct {
    Label label;
    Label back_edge; // of a loop's header
    bool open;       // likewise: its loop is being lowered
    bool missed;     // folding has taken away an edge to it
    LIST(IrVariable **) phis;
    IrVariable ***carriers; // for each instruction, once one needs them; unrolled rounds share them
} BlockState;

typedef struct {
    Lowering *lowering;
    const Function *function;
    BlockState *blocks;
    BlockOrder order;
    Label returned;
    const Type *result_type;
    IrVariable **result;
} Inlined;

static BlockState *state_of(const Inlined *inlined, const Block *block) {
    const Block *first = &inlined->lowering->module->blocks.items[inlined->function->first_block];
    return &inlined->blocks[block - first];
}

// The first phi of the block after `phi`, which may be null to start; or null.
static const Instruction *next_phi(const Module *module, const Block *block,
                                   const Instruction *phi) {
    const Instruction *next = phi ? phi + 1 : &module->instructions[block->first + 1];
    while (next->op == OP_Line || next->op == OP_NoLine || next->op == OP_NON_SEMANTIC)
        next++;
    return next->op == OP_Phi ? next : nullptr;
}

static void write_phis(Inlined *inlined, const Block *from, const Block *to) {
    Lowering *lowering = inlined->lowering;
    BlockState *state = state_of(inlined, to);
    uint32_t index = 0;
    for (const Instruction *phi = nullptr; (phi = next_phi(lowering->module, to, phi)); index++) {
        const Type *type = lower_type_of(lowering, phi->result);
        if (index == state->phis.count)
            LIST_PUSH(lowering->arena, &state->phis, lower_variables(lowering, type));
        for (uint32_t i = 0; i + 1 < phi->operand_count; i += 2)
            if (phi->operands[i + 1] == from->label)
                lower_write_variables(lowering, type, state->phis.items[index],
                                      lower_operand(lowering, phi, i));
    }
}

static void retire_phis(Inlined *inlined, const Block *block) {
    Lowering *lowering = inlined->lowering;
    IrVariable ***variables = state_of(inlined, block)->phis.items;
    for (const Instruction *phi = nullptr; (phi = next_phi(lowering->module, block, phi));)
        lower_retire_variables(lowering, lower_type_of(lowering, phi->result), *variables++);
}

static uint32_t position_of(const Lowering *lowering, Id label) {
    return lowering->survey.blocks[lowering->module->ids[label].index].position;
}

static void take_edge(Inlined *inlined, const Block *from, Value condition, Id label) {
    Lowering *lowering = inlined->lowering;
    const Module *module = lowering->module;
    const Block *to = module_block(module, label);
    BlockState *state = state_of(inlined, to);
    if (!lowering->ir->reachable || condition == IR_FALSE) {
        state->missed = true;
        return;
    }
    const bool backward = position_of(lowering, label) <= position_of(lowering, from->label);
    const uint32_t loop = lowering->survey.blocks[module->ids[label].index].loop;
    const bool enters_loop = loop != NONE && !to->continue_target &&
                             !state_of(inlined, &module->blocks.items[loop])->open;
    if (backward ? !state->open : enters_loop)
        UNSUPPORTED(lowering, "the branch from %%%u to %%%u is not structured", from->label, label);
    write_phis(inlined, from, to);
    ir_jump(lowering->ir, IR_JUMP, condition, backward ? &state->back_edge : &state->label);
}

// The way that comes next in the order goes last, so that it needs no jump.
static void lower_conditional(Inlined *inlined, const Block *block, const Instruction *branch) {
    Lowering *lowering = inlined->lowering;
    const Value condition = lower_operand(lowering, branch, 0)->low;
    const uint32_t here = position_of(lowering, block->label);
    const Id if_true = branch->operands[1], if_false = branch->operands[2];
    // A back edge's distance wraps around, and so is the longest.
    if (position_of(lowering, if_true) - here - 1 < position_of(lowering, if_false) - here - 1) {
        take_edge(inlined, block, ir_not(lowering->ir, condition), if_false);
        take_edge(inlined, block, IR_TRUE, if_true);
    } else {
        take_edge(inlined, block, condition, if_true);
        take_edge(inlined, block, IR_TRUE, if_false);
    }
}

static void lower_switch(Inlined *inlined, const Block *block, const Instruction *branch) {
    Lowering *lowering = inlined->lowering;
    const Module *module = lowering->module;
    const Scalar scalar = lower_type_of(lowering, branch->operands[0])->scalar;
    const Bits selector = *lower_operand(lowering, branch, 0);
    for (uint32_t i = instruction_target_count(module, branch); i-- > 1;) {
        const Bits literal =
            bits_constant(lowering->ir, scalar, instruction_case_value(module, branch, i));
        take_edge(inlined, block,
                  integer_compare(lowering->ir, scalar, false, selector, EQUAL, literal),
                  instruction_target(module, branch, i));
    }
    take_edge(inlined, block, IR_TRUE, instruction_target(module, branch, 0));
}

static void lower_call(Lowering *lowering, const Instruction *call) {
    const Function *callee = module_function(lowering->module, call->operands[0]);
    for (uint32_t i = 0; i < callee->parameter_count; i++) {
        Definition *parameter = &lowering->definitions[callee->parameters[i]];
        *parameter = lowering->definitions[call->operands[1 + i]];
        parameter->leaves = lower_operand(lowering, call, 1 + i);
        parameter->carriers = nullptr;
    }
    lowering->definitions[call->result] = (Definition){.leaves = lower_function(lowering, callee)};
}

static void lower_control(Inlined *inlined, const Block *block, const Instruction *instruction) {
    Lowering *lowering = inlined->lowering;
    Ir *ir = lowering->ir;
    switch (instruction->op) {
    case OP_Branch: take_edge(inlined, block, IR_TRUE, instruction->operands[0]); break;
    case OP_BranchConditional: lower_conditional(inlined, block, instruction); break;
    case OP_Switch: lower_switch(inlined, block, instruction); break;
    case OP_FunctionCall: lower_call(lowering, instruction); break;
    case OP_ReturnValue:
        lower_write_variables(lowering, inlined->result_type, inlined->result,
                              lower_operand(lowering, instruction, 0));
        ir_goto(ir, &inlined->returned);
        break;
    case OP_Return:
    case OP_Unreachable: ir_goto(ir, &inlined->returned); break;
    case OP_Kill:
    case OP_TerminateInvocation:
        ir_write(ir, lowering->helper, IR_TRUE);
        ir_goto(ir, &lowering->finished);
        break;
    case OP_DemoteToHelperInvocation: ir_write(ir, lowering->helper, IR_TRUE); break;
    case OP_IsHelperInvocationEXT:
        *lower_result(lowering, instruction) = bits_of(lower_helper_lanes(lowering));
        break;
    default: break; // phis are done already, and merges were for the survey
    }
}

// What is in a variable leaves a loop through a phi, so this keeps the IR loop-closed.
static void carry_out_of_loop(Inlined *inlined, const Block *block, uint32_t instruction) {
    Lowering *lowering = inlined->lowering;
    const Id id = lowering->module->instructions[instruction].result;
    Definition *definition = &lowering->definitions[id];
    const Type *type = lower_type_of(lowering, id);
    if (!lowering->survey.ids[id].leaves_loop || !definition->leaves)
        return;
    BlockState *state = state_of(inlined, block);
    if (!state->carriers)
        state->carriers = NEW_ARRAY(lowering->arena, IrVariable **, block->last - block->first + 1);
    IrVariable ***carriers = &state->carriers[instruction - block->first];
    if (!*carriers) {
        *carriers = lower_variables(lowering, type);
        for (uint32_t i = 0; i < 2 * type->leaf_count; i++)
            if ((*carriers)[i])
                LIST_PUSH(lowering->arena, &lowering->locals, (*carriers)[i]);
    }
    definition->carriers = *carriers;
    lower_write_variables(lowering, type, *carriers, definition->leaves);
}

static void lower_block(Inlined *inlined, const Block *block) {
    Lowering *lowering = inlined->lowering;
    const Module *module = lowering->module;
    BlockState *state = state_of(inlined, block);
    IrVariable ***variables = state->phis.items;
    for (const Instruction *phi = nullptr; (phi = next_phi(module, block, phi));)
        lowering->definitions[phi->result] =
            (Definition){.leaves = lower_read_variables(
                             lowering, lower_type_of(lowering, phi->result), *variables++)};
    if (!block->continue_target)
        retire_phis(inlined, block);

    for (uint32_t i = block->first + 1; i <= block->last && lowering->ir->reachable; i++) {
        const Instruction *instruction = &module->instructions[i];
        if (operations[instruction->op].family == FAMILY_CONTROL)
            lower_control(inlined, block, instruction);
        else
            lower_instruction(lowering, instruction);
        if (instruction->type && lowering->ir->reachable)
            carry_out_of_loop(inlined, block, i);
    }
}

static void lower_blocks(Inlined *inlined, uint32_t position, uint32_t end);

// From a loop's header to its back edge.
static void lower_round(Inlined *inlined, const Block *header) {
    Lowering *lowering = inlined->lowering;
    BlockState *state = state_of(inlined, header);
    if (++lowering->loop_depth > LIMIT_CONTROL_DEPTH)
        UNSUPPORTED(lowering, "loops are nested over %d deep, counting those of callers",
                    LIMIT_CONTROL_DEPTH);
    state->open = true;
    lower_block(inlined, header);
    lower_blocks(inlined, position_of(lowering, header->label) + 1,
                 position_of(lowering, header->merge));
    ir_place(lowering->ir, &state->back_edge);
    state->back_edge = (Label){};
    state->open = false;
    lowering->loop_depth--;
}

// Leaves count too, for a round that folds away whole takes time and makes no nodes.
static uint32_t work_so_far(const Lowering *lowering) {
    return lowering->ir->nodes.count + lowering->leaves_made / 16;
}

// Lowers rounds one after another, while constants decide that the loop goes on.
static void unroll(Inlined *inlined, const Block *header) {
    Lowering *lowering = inlined->lowering;
    const Ir *ir = lowering->ir;
    bool *stays = &lowering->unrolling->stays_a_loop[header - lowering->module->blocks.items];
    const uint32_t start = work_so_far(lowering);
    if (*stays || start > MOST_WORK_TO_UNROLL_AFTER || lowering->loop_depth >= MOST_UNROLLED_DEPTH)
        return;
    BlockState *merge = state_of(inlined, module_block(lowering->module, header->merge));
    for (uint32_t round = 1; ir->reachable && !*stays; round++) {
        merge->missed = false;
        lower_round(inlined, header);
        *stays = ir->reachable && (!merge->missed || round == MOST_UNROLLED_ROUNDS ||
                                   work_so_far(lowering) - start > MOST_UNROLLED_WORK);
    }
    lowering->unrolling->overreached |= *stays;
}

static void lower_loop(Inlined *inlined, const Block *header) {
    Ir *ir = inlined->lowering->ir;
    if (inlined->lowering->unrolling->stays_a_loop)
        unroll(inlined, header);
    if (ir->reachable) {
        ir_begin_loop(ir);
        lower_round(inlined, header);
        ir_end_loop(ir);
    }
    retire_phis(inlined, header);
}

// Those from `position` in the function's order, up to `end`.
static void lower_blocks(Inlined *inlined, uint32_t position, uint32_t end) {
    Lowering *lowering = inlined->lowering;
    for (; position < end; position++) {
        const Block *block = &lowering->module->blocks.items[inlined->order.items[position]];
        BlockState *state = state_of(inlined, block);
        ir_place(lowering->ir, &state->label);
        state->label = (Label){};
        if (lowering->ir->reachable && block->continue_target) {
            lower_loop(inlined, block);
            position = MAX(position, position_of(lowering, block->merge) - 1);
        } else if (lowering->ir->reachable) {
            lower_block(inlined, block);
        }
        state->phis.count = 0;
    }
}

const Bits *lower_function(Lowering *lowering, const Function *function) {
    const Module *module = lowering->module;
    if (function->block_count == 0)
        UNSUPPORTED(lowering, "the function %%%u has no body", function->id);
    const Type *result_type = module->ids[module->instructions[function->first].type].type;
    Inlined inlined = {.lowering = lowering,
                       .function = function,
                       .blocks = NEW_ARRAY(lowering->arena, BlockState, function->block_count),
                       .order = lowering->survey.orders[module->ids[function->id].index],
                       .result_type = result_type,
                       .result = lower_variables(lowering, result_type)};
    const uint32_t outer_locals = lowering->locals.count;
    lower_blocks(&inlined, 0, inlined.order.count);
    while (lowering->locals.count > outer_locals)
        ir_retire(lowering->ir, lowering->locals.items[--lowering->locals.count]);
    ir_place(lowering->ir, &inlined.returned);
    const Bits *result = lowering->ir->reachable
                             ? lower_read_variables(lowering, result_type, inlined.result)
                             : nullptr;
    lower_retire_variables(lowering, result_type, inlined.result);
    return result;
}
