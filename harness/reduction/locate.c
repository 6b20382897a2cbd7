// Probes the values of one wrong lane in the order that it computed them, some hundreds at a time.
// The earliest that the target gets wrong had right operands, so the fault is there.
#include "harness/reduction/locate.h"

#include "harness/check/describe.h"
#include "harness/check/judge.h"
#include "harness/reduction/attempt.h"
#include "harness/reduction/probed_run.h"
#include "reducers/flow.h"

enum {
    PROBES_AT_ONCE = 256, // compile time grows faster than the module
    MAX_OCCURRENCES = 32,
    SPARSE_STRIDE = 7, // if probing every value hides the bug, every seventh is probed in turn
    MAX_LANES_SHOWN = 8,
};

typedef struct {
    Arena *arena;
    const Case *test_case;
    const Module *module;
    Target *target;
    uint32_t lane;
    Trace trace;          // with events for parameters too
    uint32_t *runs;       // by instruction: how often the lane ran it
    LIST(uint32_t) sites; // the first event of each instruction that can be probed
    uint32_t max_occurrences;
    bool still_fails;     // some probed run did
    bool *hides;          // by instruction: the bug vanished in a sparse run that probed it
    uint32_t first_wrong; // an event, or NONE
    Location location;
} Search;

// NONE for an occurrence that a later one overwrote.
static uint32_t slot_of(const Search *search, const ProbedRun *run, const TraceEvent *event) {
    const uint32_t last = run->probes.occurrences - 1;
    if (event->occurrence < last)
        return event->occurrence;
    return event->occurrence + 1 == search->runs[event->instruction] ? last : NONE;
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

// What each operand last held before an event. Constants show in the instruction's own text.
static const char *describe_operands(const Search *search, const Trace *trace, uint32_t event,
                                     const Instruction *instruction) {
    const Module *const module = search->module;
    Text text = {};
    for (uint32_t k = 0; k < instruction->operand_count; k++) {
        if (!instruction_operand_is_id(module, instruction, k))
            continue;
        const IdInfo *const operand = &module->ids[instruction->operands[k]];
        const uint32_t definition = module_index_of(module, operand->definition);
        uint32_t at = definition < module->first_function ? 0 : event;
        while (at > 0 && trace->events.items[at - 1].instruction != definition)
            at--;
        if (at == 0 || trace->events.items[at - 1].value_count == 0)
            continue;
        text_append(search->arena, &text, text.count ? "  " : "");
        append_value(search->arena, &text, operand->type,
                     &trace->values.items[trace->events.items[at - 1].first_value]);
    }
    return text.count ? text_string(&text) : nullptr;
}

static const char *operands_in_lane(const Search *search, const ProbedRun *run, uint32_t lane,
                                    const TraceEvent *wrong) {
    const Trace trace = lane == search->lane
                            ? search->trace
                            : attempt_trace(run->arena, search->test_case, search->target, lane);
    for (uint32_t e = 0; e < trace.events.count; e++)
        if (trace.events.items[e].instruction == wrong->instruction &&
            trace.events.items[e].occurrence == wrong->occurrence)
            return describe_operands(search, &trace, e,
                                     &search->module->instructions[wrong->instruction]);
    return nullptr;
}

static void add_lane(Search *search, const ProbedRun *run, const TraceEvent *event, uint32_t lane) {
    const WrongLeaf wrong =
        probed_run_wrong_leaf(run, event->instruction, lane, slot_of(search, run, event));
    if (!wrong.cell)
        return;
    Mismatches *const lanes = &search->location.lanes;
    mismatches_add(search->arena, lanes, &run->probed, run->probes.resource, wrong.cell,
                   wrong.actual);
    Mismatch *const added = &lanes->items[lanes->count - 1];
    added->store = event->instruction;
    added->place =
        probe_name(search->arena, search->module, &(Probe){.instruction = event->instruction});
    if (run->by_instruction[event->instruction]->type->leaf_count > 1)
        added->place = arena_printf(search->arena, "%s[%u]", added->place, wrong.leaf);
    added->operands = operands_in_lane(search, run, lane, event);
}

// The branch that kept the target from an event: the last with a choice since the lane's last
// probed value, or else the last of all.
static uint32_t branch_before(const Search *search, const ProbedRun *run, uint32_t event) {
    const Module *const module = search->module;
    const Block *entered = nullptr;
    uint32_t last = NONE;
    bool on_track = false;
    for (uint32_t e = event; e-- > 0;) {
        const uint32_t index = search->trace.events.items[e].instruction;
        on_track |= run->by_instruction[index] != nullptr;
        if (module->instructions[index].op != OP_Label)
            continue;
        const Block *const block = module_block(module, module->instructions[index].result);
        if (entered && entered->function != block->function)
            continue;
        if (entered && instruction_target_count(module, &module->instructions[block->last]) > 1)
            return block->last;
        last = entered && last == NONE ? block->last : last;
        if (on_track)
            break;
        entered = block;
    }
    return last;
}

// The call that gave a parameter its value: the next to its function after the caller's last event.
static uint32_t call_before(const Search *search, uint32_t event) {
    const Module *const module = search->module;
    const TraceEvent *const events = search->trace.events.items;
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

static void blame(Search *search, const ProbedRun *run, uint32_t index) {
    const TraceEvent *const event = &search->trace.events.items[index];
    const bool unreached =
        probed_run_is_unwritten(run, event->instruction, search->lane, slot_of(search, run, event));
    uint32_t culprit = unreached ? branch_before(search, run, index) : NONE;
    if (culprit == NONE &&
        search->module->instructions[event->instruction].op == OP_FunctionParameter)
        culprit = call_before(search, index);
    search->first_wrong = index;
    search->location = describe_instruction(search->arena, search->module,
                                            culprit == NONE ? event->instruction : culprit);
    const uint32_t lanes = unreached ? 0 : case_lane_count(&run->probed);
    for (uint32_t i = 0; i < lanes && search->location.lanes.count < MAX_LANES_SHOWN; i++)
        add_lane(search, run, event, (search->lane + i) % lanes);
}

// A probe counts its occurrences in a variable, and the bug may strike that too. Then every
// occurrence lands in the first slot. A loop that ends too soon is wrong in its condition first.
static bool count_is_broken(const Search *search, const ProbedRun *run, const TraceEvent *event) {
    return event->occurrence == 0 && search->runs[event->instruction] > 1 &&
           run->probes.occurrences > 1 &&
           run->by_instruction[event->instruction]->type->scalar != SCALAR_BOOL &&
           !probed_run_is_unwritten(run, event->instruction, search->lane, 0) &&
           probed_run_is_unwritten(run, event->instruction, search->lane, 1);
}

// The earliest event before the best so far that the run got wrong, or NONE.
static uint32_t earliest_wrong(const Search *search, const ProbedRun *run) {
    for (uint32_t e = 0; e < MIN(search->trace.events.count, search->first_wrong); e++) {
        const TraceEvent *const event = &search->trace.events.items[e];
        const uint32_t slot =
            run->by_instruction[event->instruction] ? slot_of(search, run, event) : NONE;
        if (slot != NONE && probed_run_wrong_leaf(run, event->instruction, search->lane, slot).cell)
            return e;
    }
    return NONE;
}

// Probes every `stride`th site from `start` to `end`. Returns whether the bug still showed.
static bool probe_sites(Search *search, uint32_t start, uint32_t end, uint32_t stride) {
    Arena *const arena = arena_create();
    LIST(uint32_t) instructions = {};
    uint32_t most_runs = 1;
    for (uint32_t i = start; i < end; i += stride) {
        const uint32_t instruction = search->trace.events.items[search->sites.items[i]].instruction;
        LIST_PUSH(arena, &instructions, instruction);
        most_runs = MAX(most_runs, search->runs[instruction]);
    }
    // A spare slot takes the rounds of a loop that the target runs too often.
    const ProbedRun *const run =
        probed_run(arena, search->test_case, search->target, instructions.items, instructions.count,
                   MIN(most_runs + (most_runs > 1), search->max_occurrences));
    const bool fails = run->fails;
    const uint32_t wrong = fails ? earliest_wrong(search, run) : NONE;
    const bool again =
        wrong != NONE && count_is_broken(search, run, &search->trace.events.items[wrong]);
    if (wrong != NONE && !again)
        blame(search, run, wrong);
    for (uint32_t i = 0; stride > 1 && !fails && i < instructions.count; i++)
        search->hides[instructions.items[i]] = true;
    arena_destroy(arena);
    search->still_fails |= fails;
    if (again)
        search->max_occurrences = 1;
    return again ? probe_sites(search, start, end, stride) : fails;
}

static void add_event(Search *search, TraceEvent event) {
    event.occurrence = search->runs[event.instruction]++;
    if (event.occurrence == 0 &&
        probe_is_possible(&search->test_case->shaders.items[0], event.instruction))
        LIST_PUSH(search->arena, &search->sites, search->trace.events.count);
    LIST_PUSH(search->arena, &search->trace.events, event);
}

static void trace_lane(Search *search) {
    const Module *const module = search->module;
    const Trace trace =
        attempt_trace(search->arena, search->test_case, search->target, search->lane);
    search->trace.values = trace.values;
    for (uint32_t e = 0; e < trace.events.count; e++) {
        const uint32_t instruction = trace.events.items[e].instruction;
        add_event(search, trace.events.items[e]);
        if (module->instructions[instruction].op != OP_Label)
            continue;
        const Block *const block = module_block(module, module->instructions[instruction].result);
        const Function *const function = &module->functions.items[block->function];
        for (uint32_t p = 0;
             block == &module->blocks.items[function->first_block] && p < function->parameter_count;
             p++)
            add_event(search,
                      (TraceEvent){.instruction = module_index_of(
                                       module, module->ids[function->parameters[p]].definition)});
    }
}

// A load only passes on what was stored. If probing that value hid the bug, the fault is there.
static void look_behind_load(Search *search) {
    const Module *const module = search->module;
    const uint32_t load = search->trace.events.items[search->first_wrong].instruction;
    const Id variable = loaded_variable(module, &module->instructions[load]);
    for (uint32_t e = search->first_wrong; variable && e-- > 0;) {
        const uint32_t index = search->trace.events.items[e].instruction;
        const Block *const block = search->hides[index] ? module_block_at(module, index) : nullptr;
        for (uint32_t i = index; block && i < block->last; i++) {
            const Instruction *const store = &module->instructions[i];
            if (store->op != OP_Store || store->operands[1] != module->instructions[index].result ||
                pointer_root(module, store->operands[0])->result != variable)
                continue;
            search->location = describe_instruction(search->arena, module, index);
            return;
        }
    }
}

static Location conclude(Search *search, const Verdict *verdict, const Mismatch *wrong) {
    if (search->first_wrong != NONE) {
        look_behind_load(search);
        return search->location;
    }
    if (!search->still_fails && search->sites.count > 0)
        return (Location){.vanishes_when_probed = true};
    // Every value is right, so it is the store that goes wrong. After a translator, its index is
    // not one of this module's.
    return describe_instruction(search->arena, search->module,
                                verdict->culprit_index == 0 ? wrong->store : NONE);
}

Location locate_value(Arena *arena, const Prepared *prepared, Target *target,
                      const Verdict *verdict, uint32_t *occurrence) {
    const Case *const test_case = &prepared->test_case;
    if (!target_takes_edits(target) || test_case->shaders.count != 1 ||
        test_case->steps.count != 1 || verdict->mismatches.count == 0)
        return (Location){};
    const Mismatch *wrong = verdict->mismatches.items;
    while (wrong->lane == NONE && wrong + 1 < verdict->mismatches.items + verdict->mismatches.count)
        wrong++;
    const Module *const module = test_case->shaders.items[0].module;
    Search search = {.arena = arena,
                     .test_case = test_case,
                     .module = module,
                     .target = target,
                     .lane = wrong->lane == NONE ? 0 : wrong->lane,
                     .runs = NEW_ARRAY(arena, uint32_t, module->instruction_count),
                     .max_occurrences = MAX_OCCURRENCES,
                     .hides = NEW_ARRAY(arena, bool, module->instruction_count),
                     .first_wrong = NONE};
    trace_lane(&search);
    for (uint32_t start = 0;
         start < search.sites.count && search.sites.items[start] < search.first_wrong;
         start += PROBES_AT_ONCE) {
        const uint32_t end = MIN(start + PROBES_AT_ONCE, search.sites.count);
        const bool hidden = !probe_sites(&search, start, end, 1) && end - start > 1;
        for (uint32_t first = start; hidden && first < MIN(start + SPARSE_STRIDE, end); first++)
            probe_sites(&search, first, end, SPARSE_STRIDE);
    }
    if (search.first_wrong != NONE && occurrence)
        *occurrence = search.trace.events.items[search.first_wrong].occurrence;
    return conclude(&search, verdict, wrong);
}

void locate(Arena *arena, const Prepared *prepared, Target *target, Verdict *verdict) {
    if (!verdict_is_finding(verdict->kind) || target->is_pair || target->is_recorded)
        return;
    if (verdict->kind == VERDICT_MISMATCH)
        verdict->location = locate_value(arena, prepared, target, verdict, nullptr);
    verdict->location.pass = locate_pass(arena, prepared, target, verdict);
}
