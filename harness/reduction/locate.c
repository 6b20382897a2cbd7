// Probes the values of one wrong lane in the order that it computed them, some hundreds at a time.
// The earliest that the target gets wrong had right operands, so the fault is there. Wherever that
// argument has a hole, no instruction is named.
#include "harness/reduction/locate.h"

#include "harness/check/describe.h"
#include "harness/reduction/attempt.h"
#include "harness/reduction/path.h"
#include "reducers/flow.h"
#include "reducers/reduce.h"

enum {
    PROBES_AT_ONCE = 256, // compile time grows faster than the module
    PROBE_BYTES_AT_ONCE = 8 << 20,
    FEW_OCCURRENCES = 32,
    MANY_OCCURRENCES = 4096,
    MAX_STEPS_SEARCHED = 32,
    SPARSE_STRIDE = 7, // if probing every value hides the bug, every seventh is probed in turn
};

typedef struct {
    Arena *arena;
    Target *target;
    History history;
    Counting counting;
    uint32_t max_occurrences;
    LIST(uint32_t) sites; // the first event of each instruction that can be probed
    bool *is_site;        // by instruction
    bool *hides;          // by instruction: the bug vanished in a sparse run that probed it
    bool *garbled;        // by id of a type: the target breaks the probes of such a value
    bool any_garbled;
    bool may_repeat;               // the shader has a loop or a call
    bool still_fails, once_agreed; // of the probed runs
    uint32_t first_wrong;          // an event, or NONE
    Location location;
} Search;

static const Instruction *instruction_at(const Search *search, uint32_t event) {
    return &search->history.module
                ->instructions[search->history.trace.events.items[event].instruction];
}

static bool probes_are_right(Search *search, uint32_t index) {
    const Trace *const trace = &search->history.trace;
    const TraceEvent *const event = &trace->events.items[index];
    const Type *const type = search->history.module->ids[instruction_at(search, index)->type].type;
    if (type->kind == TYPE_SCALAR && type->scalar == SCALAR_U32)
        return true;
    if (!search->garbled[type->id])
        search->garbled[type->id] = !probes_can_show(search->history.test_case, search->target,
                                                     type, event_leaves(trace, event));
    search->any_garbled |= search->garbled[type->id];
    return !search->garbled[type->id];
}

// The earliest event before the best so far that the run got wrong, or NONE.
static uint32_t earliest_wrong(Search *search, const ProbedRun *run) {
    const Trace *const trace = &search->history.trace;
    for (uint32_t e = 0; e < MIN(trace->events.count, search->first_wrong); e++) {
        const TraceEvent *const event = &trace->events.items[e];
        const uint32_t row = history_row(&search->history, run, event);
        if (row != NONE &&
            probed_run_wrong_leaf(run, event->instruction, event->lane, row,
                                  event_leaves(trace, event))
                .is_wrong &&
            probes_are_right(search, e))
            return e;
    }
    return NONE;
}

// A spare row takes the rounds of a loop that the target runs too often.
static uint32_t rows_for(const Search *search, uint32_t site) {
    const TraceEvent *const event = &search->history.trace.events.items[search->sites.items[site]];
    const uint32_t runs = search->history.runs[event->instruction];
    return MIN(runs + search->may_repeat, search->max_occurrences);
}

// Probes every `stride`th site from `start` to `end`. Returns whether the bug still showed.
static bool probe_sites(Search *search, uint32_t start, uint32_t end, uint32_t stride) {
    Arena *const arena = arena_create();
    uint32_t *const instructions = NEW_ARRAY(arena, uint32_t, end - start);
    ProbeRequest request = {search->history.test_case, search->target, instructions,
                            .counting = search->counting};
    for (uint32_t i = start; i < end; i += stride) {
        instructions[request.count++] =
            search->history.trace.events.items[search->sites.items[i]].instruction;
        request.occurrences = MAX(request.occurrences, rows_for(search, i));
    }
    const ProbedRun *const run = probed_run(arena, &request);
    const VerdictKind verdict = run->verdict;
    const uint32_t wrong = verdict == VERDICT_MISMATCH ? earliest_wrong(search, run) : NONE;
    if (wrong != NONE)
        search->first_wrong = wrong;
    if (wrong != NONE && search->history.lane != NONE)
        search->location = blame_event(search->arena, &search->history, run, wrong);
    for (uint32_t i = 0; stride > 1 && verdict == VERDICT_AGREE && i < request.count; i++)
        search->hides[instructions[i]] = true;
    arena_destroy(arena);
    search->still_fails |= verdict == VERDICT_MISMATCH;
    search->once_agreed |= verdict == VERDICT_AGREE;
    // Beyond an undecided branch a count is not exact, and no driver may be given it as an index.
    if (verdict == VERDICT_INCONCLUSIVE && search->counting != COUNT_NOTHING) {
        search->counting = COUNT_NOTHING;
        return probe_sites(search, start, end, stride);
    }
    return verdict == VERDICT_MISMATCH;
}

static uint32_t end_of_batch(const Search *search, uint32_t start) {
    const Module *const module = search->history.module;
    const uint64_t lanes = case_lane_count(search->history.test_case);
    uint64_t leaves = 0;
    uint32_t rows = 1;
    uint32_t end = start;
    do {
        leaves +=
            module->ids[instruction_at(search, search->sites.items[end])->type].type->leaf_count;
        rows = MAX(rows, rows_for(search, end));
    } while (++end < MIN(start + PROBES_AT_ONCE, search->sites.count) &&
             4 * leaves * rows * lanes < PROBE_BYTES_AT_ONCE);
    return end;
}

static void probe_in_order(Search *search) {
    for (uint32_t start = 0, end = 0;
         start < search->sites.count && search->sites.items[start] < search->first_wrong;
         start = end) {
        end = end_of_batch(search, start);
        const bool hidden = !probe_sites(search, start, end, 1) && end - start > 1;
        for (uint32_t first = start; hidden && first < MIN(start + SPARSE_STRIDE, end); first++)
            probe_sites(search, first, end, SPARSE_STRIDE);
    }
}

// Whether an occurrence that no row kept comes before the first wrong event.
static bool has_unseen_past(const Search *search) {
    const History *const history = &search->history;
    const uint32_t rows = search->counting == COUNT_NOTHING ? 1 : search->max_occurrences;
    for (uint32_t e = 0; e < MIN(history->trace.events.count, search->first_wrong); e++) {
        const TraceEvent *const event = &history->trace.events.items[e];
        if (search->is_site[event->instruction] && event->occurrence + 1 >= rows &&
            event->occurrence + 1 < history->runs[event->instruction])
            return true;
    }
    return history->trace.truncated && search->first_wrong == NONE;
}

static void choose_counting(Search *search) {
    const OpSet *const ops = &search->history.test_case->shaders.items[0].entry_point->ops;
    search->may_repeat = op_set_has(ops, OP_LoopMerge) || op_set_has(ops, OP_FunctionCall);
    while (search->may_repeat && search->counting != COUNT_NOTHING &&
           !probes_can_count(search->history.test_case, search->target, search->counting))
        search->counting++;
}

// A conversion with a rounding mode may be used by nothing but a store.
static bool can_be_copied(const Shader *shader, uint32_t instruction) {
    const Module *const module = shader->module;
    return probe_is_possible(shader, instruction) &&
           !(module->ids[module->instructions[instruction].result].flags & ID_ROUNDING_MODE);
}

// `only`, unless null, says by instruction which may be probed.
static Search search_lane(Arena *arena, const Case *test_case, Target *target, uint32_t lane,
                          const bool *only) {
    const Shader *const shader = &test_case->shaders.items[0];
    Search search = {.arena = arena,
                     .target = target,
                     .history = history_of(arena, test_case, target, lane),
                     .max_occurrences = FEW_OCCURRENCES,
                     .is_site = NEW_ARRAY(arena, bool, shader->module->instruction_count),
                     .hides = NEW_ARRAY(arena, bool, shader->module->instruction_count),
                     .garbled = NEW_ARRAY(arena, bool, shader->module->bound),
                     .first_wrong = NONE};
    for (uint32_t e = 0; e < search.history.trace.events.count; e++) {
        const uint32_t instruction = search.history.trace.events.items[e].instruction;
        if (search.is_site[instruction] || (only && !only[instruction]) ||
            !can_be_copied(shader, instruction))
            continue;
        LIST_PUSH(arena, &search.sites, e);
        search.is_site[instruction] = true;
    }
    choose_counting(&search);
    probe_in_order(&search);
    if (search.still_fails && search.counting != COUNT_NOTHING && has_unseen_past(&search)) {
        search.max_occurrences = MANY_OCCURRENCES;
        probe_in_order(&search);
    }
    return search;
}

// Another lane may have given this one a wrong value, or have written where it should not.
static bool may_start_in_other_lane(const Search *search) {
    if (search->first_wrong == NONE)
        return search->still_fails;
    const Module *const module = search->history.module;
    const Instruction *const instruction = instruction_at(search, search->first_wrong);
    if (instruction->op != OP_Load)
        return operations[instruction->op].family >= FAMILY_DERIVATIVE;
    const SpvStorageClass storage = module->ids[instruction->operands[0]].type->storage;
    return storage != SpvStorageClassFunction && storage != SpvStorageClassPrivate &&
           storage != SpvStorageClassInput;
}

// A load only passes on what was stored. If probing that value hid the bug, the fault is there.
static uint32_t hidden_source_of_load(const Search *search) {
    const Module *const module = search->history.module;
    const Id variable = loaded_variable(module, instruction_at(search, search->first_wrong));
    for (uint32_t e = search->first_wrong; variable && e-- > 0;) {
        const uint32_t index = search->history.trace.events.items[e].instruction;
        const Block *const block = search->hides[index] ? module_block_at(module, index) : nullptr;
        for (uint32_t i = index; block && i < block->last; i++) {
            const Instruction *const store = &module->instructions[i];
            if (store->op == OP_Store && store->operands[1] == module->instructions[index].result &&
                pointer_root(module, store->operands[0])->result == variable)
                return index;
        }
    }
    return NONE;
}

// If the bug breaks probes then it is in an operation that they use, and any other is a victim.
static bool is_used_by_probes(Op op) {
    return op == OP_Bitcast || op == OP_UConvert || op == OP_FConvert || op == OP_Select ||
           op == OP_CompositeExtract;
}

// A value may be wrong, missing, or another round's, because a branch before it went astray.
// Returns that branch, or NONE.
static uint32_t find_wrong_branch(const Search *search) {
    const History *const history = &search->history;
    Case marked;
    const bool *marks = nullptr;
    const bool conditions_were_seen = (search->still_fails || search->sites.count == 0) &&
                                      !search->any_garbled && !has_unseen_past(search);
    if (!conditions_were_seen || (op_is_pure(search->location.op) && !search->may_repeat) ||
        history->module->blocks.count == 1 ||
        !path_mark(search->arena, history->test_case, &marked, &marks))
        return NONE;
    const Search path = search_lane(search->arena, &marked, search->target, history->lane, marks);
    // The marks need a variable to work, as counting in one does.
    if (path.first_wrong == NONE || path.counting != COUNT_IN_VARIABLE || has_unseen_past(&path))
        return NONE;
    const uint32_t length = path_length(&path.history, path.first_wrong);
    return length <= path_length(history, search->first_wrong)
               ? path_branch(history, length,
                             path.history.trace.events.items[path.first_wrong].lane)
               : NONE;
}

static Location conclude(const Search *search, uint32_t wrong_store) {
    const Module *const module = search->history.module;
    const uint32_t branch = find_wrong_branch(search);
    if (branch != NONE)
        return describe_instruction(search->arena, module, branch);
    if (!search->still_fails && search->sites.count > 0)
        return (Location){.vanishes_when_probed = search->once_agreed};
    if (has_unseen_past(search) || (search->any_garbled && !is_used_by_probes(search->location.op)))
        return (Location){};
    // With every value right, it is the store that goes wrong; unless a probe cured its value.
    if (search->first_wrong == NONE)
        return search->once_agreed ? (Location){.vanishes_when_probed = true}
                                   : describe_instruction(search->arena, module, wrong_store);
    const uint32_t source = hidden_source_of_load(search);
    return source == NONE ? search->location : describe_instruction(search->arena, module, source);
}

static Location locate_in_step(Arena *arena, const Case *test_case, Target *target,
                               const Verdict *verdict) {
    const Mismatch *wrong = verdict->mismatches.items;
    while (wrong->lane == NONE && wrong + 1 < verdict->mismatches.items + verdict->mismatches.count)
        wrong++;
    const uint32_t lane = wrong->lane == NONE ? 0 : wrong->lane;
    Search search = search_lane(arena, test_case, target, lane, nullptr);
    if (case_lane_count(test_case) > 1 && may_start_in_other_lane(&search)) {
        const Search all = search_lane(arena, test_case, target, NONE, nullptr);
        const uint32_t branch = find_wrong_branch(&all);
        if (branch != NONE)
            return describe_instruction(arena, all.history.module, branch);
        if (all.first_wrong != NONE && all.history.trace.events.items[all.first_wrong].lane != lane)
            search = search_lane(arena, test_case, target,
                                 all.history.trace.events.items[all.first_wrong].lane, nullptr);
    }
    // After a translator, a store's index is not one of this module's.
    return conclude(&search, verdict->culprit_index == 0 ? wrong->store : NONE);
}

// A script is searched step by step, each on the memory that the reference gives it.
Location locate_value(Arena *arena, const Prepared *prepared, Target *target,
                      const Verdict *verdict) {
    const Case *const test_case = &prepared->test_case;
    if (!target_takes_edits(target) || verdict->mismatches.count == 0)
        return (Location){};
    if (test_case->steps.count == 1 && test_case->shaders.count == 1 &&
        test_case->expectations.count == 0)
        return locate_in_step(arena, test_case, target, verdict);
    for (uint32_t i = 0; i < MIN(test_case->steps.count, MAX_STEPS_SEARCHED); i++) {
        Case start = *test_case;
        start.steps.count = i;
        const Memory *const before = test_case->steps.items[i].kind == STEP_RUN
                                         ? attempt_predict(arena, &start, target, 0).memory
                                         : nullptr;
        if (!before)
            continue;
        const Case step = case_of_step(arena, test_case, i, before);
        Prepared alone;
        if (!attempt_prepare(arena, &step, prepared, target, &alone))
            continue;
        const Verdict own = check(arena, &alone, target, nullptr);
        if (own.kind == VERDICT_MISMATCH && own.mismatches.count > 0)
            return locate_in_step(arena, &step, target, &own);
    }
    return (Location){};
}

void locate(Arena *arena, const Prepared *prepared, Target *target, Verdict *verdict) {
    if (!verdict_is_finding(verdict->kind) || target->is_pair || target->is_recorded)
        return;
    if (verdict->kind == VERDICT_MISMATCH)
        verdict->location = locate_value(arena, prepared, target, verdict);
    verdict->location.pass = locate_pass(arena, prepared, target, verdict);
}
