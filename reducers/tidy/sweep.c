// Removes what no effect depends on: values, stores to variables that are never read, whole
// constructs, functions and declarations. It marks from the effects, in time linear in the module.
#include "reducers/rewrite.h"

typedef LIST(uint32_t) Indices;

typedef struct {
    Rewrite *rewrite;
    const Module *module;
    const FlowBlock *flow;
    const uint32_t *blocks_of;
    bool *live;          // by instruction
    Indices *dependants; // by instruction: what lives if it does, beside its operands
    bool *has_effect;    // by function: so its calls live
    Indices *calls;      // by function
    Indices pending;
} Sweeper;

static void mark(Sweeper *sweeper, uint32_t index) {
    if (sweeper->live[index])
        return;
    sweeper->live[index] = true;
    LIST_PUSH(sweeper->rewrite->arena, &sweeper->pending, index);
}

static uint32_t definition_of(const Sweeper *sweeper, Id id) {
    const Instruction *const definition = sweeper->module->ids[id].definition;
    if (!definition)
        rewrite_abandon(sweeper->rewrite);
    return module_index_of(sweeper->module, definition);
}

static void depend(Sweeper *sweeper, uint32_t index, uint32_t dependant) {
    LIST_PUSH(sweeper->rewrite->arena, &sweeper->dependants[index], dependant);
}

static void mark_calls(Sweeper *sweeper, uint32_t function) {
    if (sweeper->has_effect[function])
        return;
    sweeper->has_effect[function] = true;
    for (uint32_t i = 0; i < sweeper->calls[function].count; i++) {
        const uint32_t call = sweeper->calls[function].items[i];
        mark(sweeper, call);
        mark_calls(sweeper, sweeper->module->blocks.items[sweeper->blocks_of[call]].function);
    }
}

// The variable that an instruction writes, if nothing outside the shader can see that.
static const Instruction *own_target(const Module *module, const Instruction *instruction) {
    const Id pointer = written_pointer(instruction);
    const Instruction *const root = pointer ? pointer_root(module, pointer) : nullptr;
    return root && is_own_variable(root) ? root : nullptr;
}

static bool is_effect(const Sweeper *sweeper, const Instruction *instruction) {
    const Family family = operations[instruction->op].family;
    if (written_pointer(instruction))
        return !own_target(sweeper->module, instruction);
    if (draft_is_output(&sweeper->rewrite->draft, instruction->result)) {
        // One that shows a constant or an input shows no work of the shader's.
        const Id shown = instruction->operands[0];
        return !draft_is_input(&sweeper->rewrite->draft, shown) ||
               sweeper->rewrite->draft.wrong_value == shown;
    }
    return family == FAMILY_ATOMIC || family == FAMILY_BARRIER ||
           instruction->op == OP_ImageWrite || instruction->op == OP_Kill ||
           instruction->op == OP_TerminateInvocation ||
           instruction->op == OP_DemoteToHelperInvocation;
}

static void follow_in_block(Sweeper *sweeper, uint32_t index, uint32_t block) {
    const Module *const module = sweeper->module;
    const Instruction *const instruction = &module->instructions[index];
    const Block *const own = &module->blocks.items[block];
    const uint32_t construct = flow_construct(module, sweeper->flow, block);
    if (construct != NONE)
        mark(sweeper, module->blocks.items[construct].last);
    if (index == own->last && own->merge && sweeper->flow[block].header != NONE)
        mark(sweeper, module->blocks.items[sweeper->flow[block].header].last);
    for (uint32_t k = 1; instruction->op == OP_Phi && k < instruction->operand_count; k += 2)
        mark(sweeper, module_block(module, instruction->operands[k])->last);
    const Instruction *const target = own_target(module, instruction);
    if (target ? target->operands[0] != SpvStorageClassFunction : is_effect(sweeper, instruction))
        mark_calls(sweeper, own->function);
}

static void follow(Sweeper *sweeper, uint32_t index) {
    const Module *const module = sweeper->module;
    const Instruction *const instruction = &module->instructions[index];
    if (instruction->type)
        mark(sweeper, definition_of(sweeper, instruction->type));
    if (instruction->opcode == SpvOpExtInst)
        mark(sweeper, definition_of(sweeper, instruction->operands[-2]));
    for (uint32_t k = 0; k < instruction->operand_count; k++)
        if (instruction_operand_is_id(module, instruction, k) &&
            (instruction->op != OP_EntryPoint || k == 1)) {
            const uint32_t definition = definition_of(sweeper, instruction->operands[k]);
            if (module->instructions[definition].op != OP_Label)
                mark(sweeper, definition);
        }
    for (uint32_t i = 0; i < sweeper->dependants[index].count; i++)
        mark(sweeper, sweeper->dependants[index].items[i]);
    if (sweeper->blocks_of[index] != NONE)
        follow_in_block(sweeper, index, sweeper->blocks_of[index]);
}

// A branch lives with the construct that it is in, and with any that it leaves.
static void link_terminator(Sweeper *sweeper, uint32_t block, uint32_t function_start) {
    const Module *const module = sweeper->module;
    const uint32_t index = module->blocks.items[block].last;
    const Instruction *const terminator = &module->instructions[index];
    const uint32_t count = instruction_target_count(module, terminator);
    const uint32_t header = sweeper->flow[block].header;
    if (count == 0 ? terminator->op != OP_Unreachable
                   : header == NONE && !module->blocks.items[block].merge)
        depend(sweeper, function_start, index);
    if (header != NONE && !module->blocks.items[block].merge)
        depend(sweeper, module->blocks.items[header].last, index);
    for (uint32_t t = 0; t < count; t++) {
        const Id target = instruction_target(module, terminator, t);
        const uint32_t owner = sweeper->flow[flow_index(module, target)].owner;
        if (owner != NONE)
            depend(sweeper, module->blocks.items[owner].last, index);
    }
}

static void link_function(Sweeper *sweeper, const Function *function, bool keep_effects) {
    const Module *const module = sweeper->module;
    for (uint32_t i = function->first + 1; i < function->last; i++) {
        const Instruction *const instruction = &module->instructions[i];
        const uint32_t block = sweeper->blocks_of[i];
        const bool ends = block != NONE && i == module->blocks.items[block].last;
        const Instruction *const target = own_target(module, instruction);
        const bool does_something = ends || target || instruction->op == OP_FunctionCall;
        if (instruction->op == OP_FunctionParameter ||
            (does_something && (keep_effects || !sweeper->flow[block].reachable) &&
             instruction->op != OP_Unreachable && (keep_effects || !ends)))
            depend(sweeper, function->first, i);
        else if (ends)
            link_terminator(sweeper, block, function->first);
        else if (target)
            depend(sweeper, module_index_of(module, target), i);
        if (is_effect(sweeper, instruction))
            mark(sweeper, i);
        if (instruction->op == OP_FunctionCall)
            LIST_PUSH(sweeper->rewrite->arena,
                      &sweeper->calls[module->ids[instruction->operands[0]].index], i);
    }
}

static bool is_annotation(const Instruction *instruction) {
    return operations[instruction->op].family == FAMILY_META && instruction->op != OP_Line &&
           instruction->op != OP_Source && instruction->op != OP_ExecutionModeId;
}

const bool *find_used_ids(Arena *arena, const Module *module) {
    bool *const used = NEW_ARRAY(arena, bool, module->bound);
    for (uint32_t i = 0; i < module->instruction_count; i++) {
        const Instruction *const instruction = &module->instructions[i];
        used[instruction->type] = true;
        if (instruction->opcode == SpvOpExtInst)
            used[instruction->operands[-2]] = true;
        if (instruction->op == OP_EntryPoint)
            used[instruction->operands[1]] = true;
        for (uint32_t k = 0; !is_annotation(instruction) && k < instruction->operand_count; k++)
            if (instruction_operand_is_id(module, instruction, k))
                used[instruction->operands[k]] = true;
    }
    return used;
}

static void mark_kept(Sweeper *sweeper, const Module *kept_dead) {
    const Module *const module = sweeper->module;
    const bool *const used = find_used_ids(sweeper->rewrite->arena, kept_dead);
    for (uint32_t i = 0; i < module->instruction_count; i++) {
        const Instruction *const instruction = &module->instructions[i];
        const Id id = instruction->result;
        const bool was_unused = id && id < kept_dead->bound && !used[id] &&
                                instruction->op != OP_Label &&
                                instruction->op != OP_FunctionParameter;
        if ((was_unused && !draft_port(&sweeper->rewrite->draft, id)) ||
            instruction->op == OP_EntryPoint)
            mark(sweeper, i);
    }
}

static void mark_declarations(Sweeper *sweeper) {
    const Module *const module = sweeper->module;
    const EntryPoint *const entry = draft_shader(&sweeper->rewrite->draft)->entry_point;
    mark(sweeper, module_index_of(module, entry->declaration));
    for (uint32_t i = 0; i < module->first_function; i++) {
        const Instruction *const instruction = &module->instructions[i];
        if (instruction->op == OP_ExecutionMode || instruction->op == OP_ExecutionModeId ||
            instruction->op == OP_DecorateId || instruction->op == OP_TypeForwardPointer)
            depend(sweeper, definition_of(sweeper, instruction->operands[0]), i);
        else if (instruction->op == OP_Source || instruction->op == OP_GroupDecorate ||
                 instruction->op == OP_GroupMemberDecorate ||
                 (instruction->result &&
                  module_decoration(module, instruction->result, NONE, SpvDecorationBuiltIn,
                                    NONE) == SpvBuiltInWorkgroupSize))
            mark(sweeper, i);
    }
}

// A line stays if something that it describes does.
static void mark_lines(Sweeper *sweeper) {
    uint32_t line = NONE;
    for (uint32_t i = 0; i < sweeper->module->instruction_count; i++) {
        const Instruction *const instruction = &sweeper->module->instructions[i];
        if (instruction->op == OP_Line || instruction->op == OP_NoLine ||
            sweeper->blocks_of[i] == NONE)
            line = instruction->op == OP_Line && sweeper->blocks_of[i] != NONE ? i : NONE;
        else if (line != NONE && sweeper->live[i]) {
            sweeper->live[line] = true;
            sweeper->live[definition_of(sweeper, sweeper->module->instructions[line].operands[0])] =
                true;
        }
    }
}

static bool is_removable_declaration(const Instruction *instruction) {
    return instruction->result || instruction->op == OP_EntryPoint ||
           instruction->op == OP_ExecutionMode || instruction->op == OP_ExecutionModeId ||
           instruction->op == OP_TypeForwardPointer || instruction->op == OP_Line ||
           instruction->op == OP_NoLine;
}

// A dead construct is jumped over. Its blocks lose their code, and then go as unreachable.
static void remove_from_block(Sweeper *sweeper, uint32_t index, const Block *block) {
    Rewrite *const rewrite = sweeper->rewrite;
    const Op op = sweeper->module->instructions[index].op;
    const bool ends_dead = !sweeper->live[block->last];
    if (op == OP_SelectionMerge || op == OP_LoopMerge
            ? ends_dead
            : index != block->first && index != block->last)
        editor_remove(rewrite->editor, index);
    if (index != block->last || op == OP_Unreachable || (op == OP_Branch && !block->merge))
        return;
    rewrite->control_changed = true;
    if (block->merge)
        editor_replace(rewrite->editor, index, OP_Branch, WORDS(block->merge));
    else
        editor_replace(rewrite->editor, index, OP_Unreachable, NO_WORDS);
}

static void remove_dead(Sweeper *sweeper) {
    const Module *const module = sweeper->module;
    bool function_lives = false;
    for (uint32_t i = 0; i < module->instruction_count; i++) {
        const Instruction *const instruction = &module->instructions[i];
        if (instruction->op == OP_Function)
            function_lives = sweeper->live[i];
        const bool is_dead = !sweeper->live[i];
        if (function_lives && sweeper->blocks_of[i] != NONE) {
            if (is_dead)
                remove_from_block(sweeper, i, &module->blocks.items[sweeper->blocks_of[i]]);
        } else if (i < module->first_function
                       ? is_dead && is_removable_declaration(instruction)
                       : !function_lives || (is_dead && instruction->op != OP_FunctionEnd)) {
            editor_remove(sweeper->rewrite->editor, i);
        }
    }
}

// With `kept_dead`, every store, call and branch stays, and so does what was unused in that module.
void sweep(Rewrite *rewrite, const Module *kept_dead) {
    Arena *const arena = rewrite->arena;
    const Module *const module = rewrite->module;
    Sweeper sweeper = {.rewrite = rewrite,
                       .module = module,
                       .flow = flow_analyse(arena, module),
                       .blocks_of = flow_blocks_of(arena, module),
                       .live = NEW_ARRAY(arena, bool, module->instruction_count),
                       .dependants = NEW_ARRAY(arena, Indices, module->instruction_count),
                       .has_effect = NEW_ARRAY(arena, bool, module->functions.count),
                       .calls = NEW_ARRAY(arena, Indices, module->functions.count)};
    const EntryPoint *const entry = draft_shader(&rewrite->draft)->entry_point;
    const uint32_t count = kept_dead ? module->functions.count : entry->functions.count;
    for (uint32_t f = 0; f < count; f++)
        link_function(&sweeper, kept_dead ? &module->functions.items[f] : entry->functions.items[f],
                      kept_dead != nullptr);
    mark_declarations(&sweeper);
    if (kept_dead)
        mark_kept(&sweeper, kept_dead);
    while (sweeper.pending.count)
        follow(&sweeper, sweeper.pending.items[--sweeper.pending.count]);
    mark_lines(&sweeper);
    remove_dead(&sweeper);
    rewrite_commit(rewrite);
    if (rewrite->control_changed)
        mend_control(rewrite);
}
