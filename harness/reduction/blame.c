#include "harness/reduction/blame.h"

#include "harness/check/describe.h"
#include "harness/check/judge.h"
#include "harness/reduction/attempt.h"

constexpr uint32_t MAX_LANES_SHOWN = 8;

static void add_parameters(Arena *arena, History *history, const TraceEvent *label) {
    const Module *const module = history->module;
    const Block *const block = module_block_at(module, label->instruction);
    const Function *const function = &module->functions.items[block->function];
    if (block != &module->blocks.items[function->first_block])
        return;
    for (uint32_t p = 0; p < function->parameter_count; p++) {
        TraceEvent event = *label;
        event.instruction =
            module_index_of(module, module->ids[function->parameters[p]].definition);
        LIST_PUSH(arena, &history->trace.events, event);
    }
}

History history_of(Arena *arena, const Case *test_case, const Target *target, uint32_t lane) {
    const Module *const module = test_case->shaders.items[0].module;
    const Trace trace = attempt_predict(arena, test_case, target, lane).trace;
    History history = {test_case,
                       module,
                       lane,
                       {.values = trace.values, .truncated = trace.truncated},
                       NEW_ARRAY(arena, uint32_t, module->instruction_count)};
    for (uint32_t e = 0; e < trace.events.count; e++) {
        LIST_PUSH(arena, &history.trace.events, trace.events.items[e]);
        if (module->instructions[trace.events.items[e].instruction].op == OP_Label)
            add_parameters(arena, &history, &trace.events.items[e]);
    }
    for (uint32_t e = 0; e < history.trace.events.count; e++) {
        const TraceEvent *const event = &history.trace.events.items[e];
        history.runs[event->instruction] =
            MAX(history.runs[event->instruction], event->occurrence + 1);
    }
    return history;
}

uint32_t history_row(const History *history, const ProbedRun *run, const TraceEvent *event) {
    const uint32_t last = run->probes.occurrences - 1;
    if (!run->by_instruction[event->instruction])
        return NONE;
    if (event->occurrence < last)
        return event->occurrence;
    return event->occurrence + 1 == history->runs[event->instruction] ? last : NONE;
}

static void append_value(Arena *arena, Text *text, const Type *type, const Allowed *leaves) {
    for (uint32_t leaf = 0; leaf < type->leaf_count; leaf++)
        text_append(arena, text, "%s%s",
                    leaf                   ? ", "
                    : type->leaf_count > 1 ? "("
                                           : "",
                    scalar_format(arena, type_leaf(type, leaf)->scalar, leaves[leaf].nominal));
    text_append(arena, text, type->leaf_count > 1 ? ")" : "");
}

static const char *value_name(Arena *arena, const Module *module, uint32_t instruction) {
    return probe_name(arena, module, &(Probe){.instruction = instruction});
}

// What each operand last held before an event. Constants show in the instruction's own text.
static const char *describe_operands(Arena *arena, const Module *module, const Trace *trace,
                                     uint32_t event) {
    const TraceEvent *const events = trace->events.items;
    const Instruction *const instruction = &module->instructions[events[event].instruction];
    Text text = {};
    for (uint32_t k = 0; instruction->op != OP_Phi && k < instruction->operand_count; k++) {
        if (!instruction_operand_is_id(module, instruction, k))
            continue;
        const IdInfo *const operand = &module->ids[instruction->operands[k]];
        const uint32_t definition = module_index_of(module, operand->definition);
        uint32_t at = definition < module->first_function ? 0 : event;
        while (at > 0 && events[at - 1].instruction != definition)
            at--;
        if (at == 0 || events[at - 1].value_count == 0)
            continue;
        const char *const name = value_name(arena, module, definition);
        text_append(arena, &text, "%s%%%s = ", text.count ? ", " : "", name + (name[0] == '%'));
        append_value(arena, &text, operand->type, &trace->values.items[events[at - 1].first_value]);
    }
    return text.count ? text_string(&text) : nullptr;
}

// The same computing of the same value in another lane's trace, or NONE.
static uint32_t find_event(const Trace *trace, const TraceEvent *wanted) {
    for (uint32_t e = 0; e < trace->events.count; e++)
        if (trace->events.items[e].instruction == wanted->instruction &&
            trace->events.items[e].occurrence == wanted->occurrence)
            return e;
    return NONE;
}

// A lane that went astray before it got there says nothing about this instruction.
static void add_lane(Arena *arena, const History *history, const ProbedRun *run,
                     const TraceEvent *first, uint32_t lane, Mismatches *lanes) {
    const uint32_t row = history_row(history, run, first);
    if (probed_run_is_unwritten(run, first->instruction, lane, row) ||
        (lane != history->lane &&
         !probed_run_wrong_leaf(run, first->instruction, lane, row, nullptr).is_wrong))
        return;
    const Trace trace = lane == history->lane
                            ? history->trace
                            : history_of(run->arena, history->test_case, run->target, lane).trace;
    const uint32_t event = find_event(&trace, first);
    if (event == NONE)
        return;
    const WrongLeaf wrong = probed_run_wrong_leaf(run, first->instruction, lane, row,
                                                  event_leaves(&trace, &trace.events.items[event]));
    if (!wrong.is_wrong)
        return;
    mismatches_add(arena, lanes, &run->probed, run->probes.resource, &wrong.cell, wrong.actual);
    Mismatch *const added = &lanes->items[lanes->count - 1];
    const Type *const type = run->by_instruction[first->instruction]->type;
    const Scalar own = type_leaf(type, wrong.leaf)->scalar;
    // Exact bits have lost their type on the way into the buffer.
    if (added->allowed.kind == ALLOWED_EXACT && added->allowed.scalar == SCALAR_U32 &&
        own != SCALAR_U32 && scalar_size(own) <= 4)
        added->allowed.scalar = own == SCALAR_F16 ? SCALAR_F32 : own;
    added->store = first->instruction;
    added->place = value_name(arena, history->module, first->instruction);
    if (type->leaf_count > 1)
        added->place = arena_printf(arena, "%s[%u]", added->place, wrong.leaf);
    added->operands = describe_operands(arena, history->module, &trace, event);
}

// The call that gave a parameter its value: the next to its function after the caller's last event.
static uint32_t call_before(const History *history, uint32_t event) {
    const Module *const module = history->module;
    const TraceEvent *const events = history->trace.events.items;
    while (module->instructions[events[event].instruction].op != OP_Label)
        event--;
    const Id callee =
        module->functions.items[module_block_at(module, events[event].instruction)->function].id;
    while (event-- > 0) {
        const Block *const block = module_block_at(module, events[event].instruction);
        for (uint32_t i = events[event].instruction + 1; block && i < block->last; i++)
            if (module->instructions[i].op == OP_FunctionCall &&
                module->instructions[i].operands[0] == callee)
                return i;
    }
    return NONE;
}

Location blame_event(Arena *arena, const History *history, const ProbedRun *run, uint32_t event) {
    const TraceEvent *const wrong = &history->trace.events.items[event];
    if (probed_run_is_unwritten(run, wrong->instruction, history->lane,
                                history_row(history, run, wrong)))
        return (Location){};
    const uint32_t call =
        history->module->instructions[wrong->instruction].op == OP_FunctionParameter
            ? call_before(history, event)
            : NONE;
    Location location =
        describe_instruction(arena, history->module, call == NONE ? wrong->instruction : call);
    const uint32_t lanes = case_lane_count(&run->probed);
    for (uint32_t i = 0; i < lanes && location.lanes.count < MAX_LANES_SHOWN; i++)
        add_lane(arena, history, run, wrong, (history->lane + i) % lanes, &location.lanes);
    return location;
}
