// Probes the values of one wrong lane in the order that it computed them, some hundreds at a time.
// The earliest that the target gets wrong had right operands, so the fault is there.
#include "harness/locate.h"

#include "core/probe.h"
#include "harness/attempt.h"
#include "harness/describe.h"
#include "harness/judge.h"

enum {
    PROBES_AT_ONCE = 256, // compile time grows faster than the module
    MAX_OCCURRENCES = 32,
    SPARSE_STRIDE = 7, // if probing every value hides the bug, every seventh is probed in turn
    MAX_LANES_SHOWN = 8,
    UNWRITTEN = 0xa5, // what the probes' buffer starts as
};

typedef struct {
    Arena *arena;
    const Prepared *prepared;
    const Module *module;
    Target *target;
    uint32_t lane;
    Trace trace;
    uint32_t *runs;       // by instruction: how often the lane ran it
    LIST(uint32_t) sites; // the first event of each instruction that can be probed
    bool still_fails;     // some probed run was wrong in a real output
    uint32_t first_wrong; // an event, or NONE
    Location location;
} Search;

// One probed run.
typedef struct {
    Arena *arena;
    Probes probes;
    const Probe **by_instruction;
    Case probed;
    Evidence evidence;
} Round;

static const Cell *probed_cell(const Round *round, const Probe *probe, uint32_t lane, uint32_t slot,
                               uint32_t leaf, uint64_t *actual) {
    const uint32_t resource = round->probes.resource;
    const uint32_t offset = probe_offset(&round->probed, &round->probes, probe, lane, slot, leaf);
    const Cell *const cell = cells_find(&round->evidence.judged.prediction.cells[resource], offset);
    if (cell)
        *actual = scalar_load((Scalar)cell->allowed.scalar,
                              round->evidence.observation.memory[resource].data + cell->offset);
    return cell;
}

// The first leaf of a probed value that lies outside its set, or NULL.
static const Cell *wrong_cell(const Search *search, const Round *round, const Probe *probe,
                              uint32_t lane, uint32_t slot, uint64_t *actual) {
    const uint32_t resource = round->probes.resource;
    const Cells *const cells = &round->evidence.judged.prediction.cells[resource];
    for (uint32_t leaf = 0; leaf < probe->type->leaf_count; leaf++) {
        // A leaf is several cells if it is packed, or has 64 bits.
        const uint32_t end = probe_offset(&round->probed, &round->probes, probe, lane, slot, leaf) +
                             MAX(scalar_size(type_leaf(probe->type, leaf)->scalar), 4);
        for (const Cell *cell = probed_cell(round, probe, lane, slot, leaf, actual);
             cell && cell < cells->items + cells->count && cell->offset < end; cell++) {
            const Allowed allowed = judge_allowed(&cell->allowed, search->target->spec.tolerance);
            *actual = scalar_load((Scalar)allowed.scalar,
                                  round->evidence.observation.memory[resource].data + cell->offset);
            if (*actual != allowed.nominal && !allowed_contains(&allowed, *actual))
                return cell;
        }
    }
    return NULL;
}

// NONE for an occurrence that a later one overwrote.
static uint32_t slot_of(const Search *search, const Round *round, const TraceEvent *event) {
    const uint32_t last = round->probes.occurrences - 1;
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
    Text text = {0};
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
    return text.count ? text_string(&text) : NULL;
}

static const char *operands_in_lane(const Search *search, const Round *round, uint32_t lane,
                                    const TraceEvent *wrong) {
    const Trace trace =
        lane == search->lane
            ? search->trace
            : attempt_trace(round->arena, &search->prepared->test_case, search->target, lane);
    for (uint32_t e = 0; e < trace.events.count; e++)
        if (trace.events.items[e].instruction == wrong->instruction &&
            trace.events.items[e].occurrence == wrong->occurrence)
            return describe_operands(search, &trace, e,
                                     &search->module->instructions[wrong->instruction]);
    return NULL;
}

static void add_lane(Search *search, const Round *round, const TraceEvent *event, uint32_t lane) {
    const Probe *const probe = round->by_instruction[event->instruction];
    uint64_t actual = 0;
    const Cell *const cell =
        wrong_cell(search, round, probe, lane, slot_of(search, round, event), &actual);
    if (!cell)
        return;
    uint32_t occurrence = 0;
    uint32_t leaf = 0;
    probe_at(&round->probed, &round->probes, cell->offset, &occurrence, &leaf);
    Mismatches *const lanes = &search->location.lanes;
    mismatches_add(search->arena, lanes, &round->probed, round->probes.resource, cell, actual);
    Mismatch *const added = &lanes->items[lanes->count - 1];
    added->store = event->instruction;
    added->place = probe_name(search->arena, search->module, probe);
    if (probe->type->leaf_count > 1)
        added->place = arena_printf(search->arena, "%s[%u]", added->place, leaf);
    added->operands = operands_in_lane(search, round, lane, event);
}

// The branch that kept the target from an event: the last with a choice since the lane's last
// probed value, or else the last of all.
static uint32_t branch_before(const Search *search, const Round *round, uint32_t event) {
    const Module *const module = search->module;
    const Block *entered = NULL;
    uint32_t last = NONE;
    bool on_track = false;
    for (uint32_t e = event; e-- > 0;) {
        const uint32_t index = search->trace.events.items[e].instruction;
        on_track |= round->by_instruction[index] != NULL;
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

static bool was_not_reached(const Round *round, const Cell *cell) {
    const uint8_t *const data = round->evidence.observation.memory[round->probes.resource].data;
    return scalar_load(SCALAR_U32, data + (cell->offset & ~3U)) == UNWRITTEN * 0x01010101U;
}

static void blame(Search *search, const Round *round, uint32_t index, const Cell *cell) {
    const TraceEvent *const event = &search->trace.events.items[index];
    const uint32_t branch =
        was_not_reached(round, cell) ? branch_before(search, round, index) : NONE;
    search->first_wrong = index;
    search->location = describe_instruction(search->arena, search->module,
                                            branch == NONE ? event->instruction : branch);
    if (branch != NONE)
        return;
    const uint32_t lanes = case_lane_count(&round->probed);
    for (uint32_t i = 0; i < lanes && search->location.lanes.count < MAX_LANES_SHOWN; i++)
        add_lane(search, round, event, (search->lane + i) % lanes);
}

static bool run_round(const Search *search, Round *round) {
    Error error;
    if (!probes_add(round->arena, &search->prepared->test_case, &round->probes, &round->probed,
                    &error))
        return false;
    Bytes *const buffer = &round->probed.resources.items[round->probes.resource].data;
    buffer->data = memset(arena_alloc_raw(round->arena, buffer->size), UNWRITTEN, buffer->size);
    const PrepareOptions options = prepare_options_for(search->target);
    Prepared prepared;
    if (!prepare_frozen(round->arena, &round->probed, &options, &prepared, &error))
        return false;
    const Verdict verdict = check(round->arena, &prepared, search->target, &round->evidence);
    return verdict.kind == VERDICT_MISMATCH;
}

// Probes every `stride`th site from `start` to `end`.
static void probe_sites(Search *search, uint32_t start, uint32_t end, uint32_t stride) {
    Round round = {.arena = arena_create()};
    for (uint32_t i = start; i < end; i += stride) {
        const uint32_t instruction = search->trace.events.items[search->sites.items[i]].instruction;
        LIST_PUSH(round.arena, &round.probes.list, (Probe){.instruction = instruction});
        round.probes.occurrences =
            MAX(round.probes.occurrences, MIN(search->runs[instruction], MAX_OCCURRENCES));
    }
    round.by_instruction = NEW_ARRAY(round.arena, const Probe *, search->module->instruction_count);
    for (uint32_t i = 0; i < round.probes.list.count; i++)
        round.by_instruction[round.probes.list.items[i].instruction] = &round.probes.list.items[i];
    const bool fails = run_round(search, &round);
    search->still_fails |= fails;
    for (uint32_t e = 0; fails && e < MIN(search->trace.events.count, search->first_wrong); e++) {
        const TraceEvent *const event = &search->trace.events.items[e];
        const Probe *const probe = round.by_instruction[event->instruction];
        const uint32_t slot = probe ? slot_of(search, &round, event) : NONE;
        uint64_t actual = 0;
        const Cell *const cell =
            slot == NONE ? NULL : wrong_cell(search, &round, probe, search->lane, slot, &actual);
        if (cell)
            blame(search, &round, e, cell);
    }
    // A batch in which the bug vanishes may be the one that holds it.
    const bool hides = !fails && stride == 1 && end - start > 1;
    arena_destroy(round.arena);
    for (uint32_t offset = 0; hides && offset < MIN(SPARSE_STRIDE, end - start); offset++)
        probe_sites(search, start + offset, end, SPARSE_STRIDE);
}

static void find_sites(Search *search) {
    const Shader *const shader = &search->prepared->test_case.shaders.items[0];
    search->runs = NEW_ARRAY(search->arena, uint32_t, search->module->instruction_count);
    for (uint32_t e = 0; e < search->trace.events.count; e++) {
        const uint32_t instruction = search->trace.events.items[e].instruction;
        if (search->runs[instruction]++ == 0 && probe_is_possible(shader, instruction))
            LIST_PUSH(search->arena, &search->sites, e);
    }
}

Location locate_value(Arena *arena, const Prepared *prepared, Target *target,
                      const Verdict *verdict, uint32_t *occurrence) {
    const Case *const test_case = &prepared->test_case;
    if (!target_takes_edits(target) || test_case->shaders.count != 1 ||
        test_case->steps.count != 1 || verdict->mismatches.count == 0)
        return (Location){0};
    const Mismatch *wrong = verdict->mismatches.items;
    while (wrong->lane == NONE && wrong + 1 < verdict->mismatches.items + verdict->mismatches.count)
        wrong++;
    Search search = {.arena = arena,
                     .prepared = prepared,
                     .module = test_case->shaders.items[0].module,
                     .target = target,
                     .lane = wrong->lane == NONE ? 0 : wrong->lane,
                     .first_wrong = NONE};
    search.trace = attempt_trace(arena, test_case, target, search.lane);
    find_sites(&search);
    for (uint32_t start = 0;
         start < search.sites.count && search.sites.items[start] < search.first_wrong;
         start += PROBES_AT_ONCE)
        probe_sites(&search, start, MIN(start + PROBES_AT_ONCE, search.sites.count), 1);
    if (search.first_wrong != NONE && occurrence)
        *occurrence = search.trace.events.items[search.first_wrong].occurrence;
    if (search.first_wrong != NONE)
        return search.location;
    if (!search.still_fails && search.sites.count > 0)
        return (Location){.vanishes_when_probed = true};
    // Every value is right, so it is the store that goes wrong. After a translator, its index is
    // not one of this module's.
    return verdict->culprit_index == 0 ? describe_instruction(arena, search.module, wrong->store)
                                       : (Location){0};
}

void locate(Arena *arena, const Prepared *prepared, Target *target, Verdict *verdict) {
    if (!verdict_is_finding(verdict->kind) || target->is_pair || target->is_recorded)
        return;
    if (verdict->kind == VERDICT_MISMATCH)
        verdict->location = locate_value(arena, prepared, target, verdict, NULL);
    verdict->location.pass = locate_pass(arena, prepared, target, verdict);
}
