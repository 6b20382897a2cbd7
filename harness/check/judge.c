#include "harness/check/judge.h"

#include <math.h>

constexpr double FOLDING_MARGIN = 16; // times the widths of two sets

typedef struct {
    Arena *arena;
    const Hearing *hearing;
    const Case *test_case;
    uint32_t lane_count;
    bool *excused; // by lane, or null if none is
    bool *wrong;   // by lane, once one is
    Judgement judgement;
} Judge;

const char *place_name(Arena *arena, const Case *test_case, uint32_t resource, uint32_t offset) {
    const Resource *const holder = &test_case->resources.items[resource];
    Leaf leaf;
    Text name = {};
    if (holder->kind == RESOURCE_OUTPUTS && offset % holder->lane_stride == RECORD_COVERED)
        return "fragment kept";
    if (case_find_leaf(arena, test_case, resource, offset, &leaf, &name))
        return text_string(&name);
    return arena_printf(arena, "%s+%u", holder->name, offset);
}

static const Step *drawing_step(const Case *test_case, uint32_t shader) {
    for (uint32_t i = test_case->steps.count; i-- > 0;) {
        const Step *const step = &test_case->steps.items[i];
        if (step->kind == STEP_RUN && step->shader == shader &&
            test_case->shaders.items[shader].stage == STAGE_FRAGMENT)
            return step;
    }
    return nullptr;
}

void mismatches_add(Arena *arena, Mismatches *list, const Case *test_case, uint32_t resource,
                    const Cell *cell, uint64_t actual) {
    if (list->count == VERDICT_MAX_MISMATCHES)
        return;
    Mismatch mismatch = {.resource = resource,
                         .offset = cell->offset,
                         .lane = cell->lane,
                         .store = cell->store,
                         .place = place_name(arena, test_case, resource, cell->offset),
                         .allowed = cell->allowed,
                         .actual = actual};
    const Step *const draw = drawing_step(test_case, cell->shader);
    if (draw && cell->lane != NONE)
        step_lane_pixel(draw, cell->lane, &mismatch.x, &mismatch.y);
    LIST_PUSH(arena, list, mismatch);
}

static void record_wrong(Judge *judge, uint32_t resource, const Cell *cell, uint64_t actual) {
    Judgement *const judgement = &judge->judgement;
    judgement->wrong_count++;
    mismatches_add(judge->arena, &judgement->wrong, judge->test_case, resource, cell, actual);
    if (!judge->wrong)
        judge->wrong = NEW_ARRAY(judge->arena, bool, judge->lane_count);
    if (cell->lane < judge->lane_count && !judge->wrong[cell->lane]) {
        judge->wrong[cell->lane] = true;
        judgement->wrong_lanes++;
    }
}

bool cell_is_observed(const Resource *resource, const Memory *actual, const Cells *cells,
                      const Cell *cell) {
    if (actual->unobserved && actual->unobserved[cell->offset])
        return false;
    // Only a fragment's record starts with a cell for RECORD_COVERED.
    if (resource->kind != RESOURCE_OUTPUTS || cells->items[0].offset != RECORD_COVERED)
        return true;
    const uint32_t record = cell->offset - cell->offset % resource->lane_stride;
    return cell->offset == record || scalar_load(SCALAR_U32, actual->data + record) != 0;
}

static bool is_strict(Tolerance tolerance) {
    return tolerance.kind == TOLERANCE_EXACT || tolerance.kind == TOLERANCE_ULP;
}

Allowed judge_allowed(const Allowed *allowed, Tolerance tolerance) {
    Allowed strict = *allowed;
    if (!is_strict(tolerance) || allowed->kind > ALLOWED_RANGE)
        return strict;
    const Scalar scalar = (Scalar)allowed->scalar;
    const double nominal = scalar_to_double(scalar, allowed->nominal);
    strict.kind = ALLOWED_EXACT;
    strict.flags = 0;
    if (tolerance.kind == TOLERANCE_EXACT || !scalar_is_float(scalar) || !isfinite(nominal))
        return strict;
    const uint64_t sign = UINT64_C(1) << (scalar_width(scalar) - 1);
    const uint64_t size = allowed->nominal & (sign - 1);
    const uint64_t larger = MIN(size + tolerance.ulp, scalar_from_double(scalar, INFINITY));
    const uint64_t smaller =
        size >= tolerance.ulp ? size - tolerance.ulp : sign | (tolerance.ulp - size);
    const double far = scalar_to_double(scalar, larger ^ (allowed->nominal & sign));
    const double near = scalar_to_double(scalar, smaller ^ (allowed->nominal & sign));
    strict.kind = ALLOWED_RANGE;
    strict.flags = ALLOW_TIGHT | ALLOW_EITHER_ZERO;
    strict.low.real = fmin(near, far);
    strict.high.real = fmax(near, far);
    return strict;
}

static void count(Tally *tally, const Allowed *allowed, bool checked) {
    const bool is_float = scalar_is_float((Scalar)allowed->scalar);
    tally->checked += checked;
    tally->unchecked += !checked;
    tally->checked_floats += checked && is_float;
    tally->unchecked_floats += !checked && is_float;
}

// The interval that holds a bounded set, or false if it has outliers or wraps.
static bool hull_of(const Allowed *allowed, double *low, double *high) {
    const Scalar scalar = (Scalar)allowed->scalar;
    *low = *high = scalar_to_double(scalar, allowed->nominal);
    if (allowed->kind == ALLOWED_RANGE) {
        *low = scalar_is_float(scalar) ? allowed->low.real
                                       : scalar_to_double(scalar, allowed->low.integer);
        *high = scalar_is_float(scalar) ? allowed->high.real
                                        : scalar_to_double(scalar, allowed->high.integer);
    }
    return allowed->kind <= ALLOWED_RANGE && !(allowed->flags & (ALLOW_NAN | ALLOW_ZERO)) &&
           *low <= *high;
}

// A set holds the value that exact arithmetic gives, and no identity changes that value. So if the
// translation's own set lies clear of the original's, it is no rearrangement. The margin is for
// constants that were rounded when folded.
static bool sets_are_apart(const Hearing *hearing, uint32_t resource, const Cell *before) {
    if (!hearing->cannot_retry || !hearing->translation)
        return false;
    const Cell *const after = cells_find(&hearing->translation->cells[resource], before->offset);
    double low[2];
    double high[2];
    if (!after || after->allowed.scalar != before->allowed.scalar ||
        !hull_of(&before->allowed, &low[0], &high[0]) ||
        !hull_of(&after->allowed, &low[1], &high[1]))
        return false;
    return fmax(low[0] - high[1], low[1] - high[0]) >
           FOLDING_MARGIN * (high[0] - low[0] + high[1] - low[1]);
}

static bool can_drop_fragments(const EntryPoint *entry) {
    const Variable *const *const variables = entry->variables.items;
    for (uint32_t i = 0; i < entry->variables.count; i++)
        if (variables[i]->kind == VARIABLE_OUTPUT && variables[i]->builtin == SpvBuiltInSampleMask)
            return true;
    return op_set_has(&entry->ops, OP_Kill) || op_set_has(&entry->ops, OP_TerminateInvocation) ||
           op_set_has(&entry->ops, OP_DemoteToHelperInvocation);
}

// Whether a fragment is kept is always compared, but it is no result unless the shader had a say.
static bool is_foregone(const Judge *judge, uint32_t resource, const Cell *cell) {
    const Case *const test_case = judge->test_case;
    const Resource *const holder = &test_case->resources.items[resource];
    if (holder->kind != RESOURCE_OUTPUTS || cell->offset != cell->lane * holder->lane_stride)
        return false;
    for (uint32_t i = 0; i < test_case->steps.count; i++) {
        const Step *const step = &test_case->steps.items[i];
        if (step->kind != STEP_RUN || step->outputs != resource)
            continue;
        const Resource *const inputs = &test_case->resources.items[step->inputs];
        return !can_drop_fragments(test_case->shaders.items[step->shader].entry_point) ||
               !scalar_load(SCALAR_U32,
                            inputs->data.data + (size_t)cell->lane * inputs->lane_stride);
    }
    return false;
}

static void judge_cell(Judge *judge, uint32_t resource, const Cell *cell) {
    const Hearing *const hearing = judge->hearing;
    Tally *const tally = &judge->judgement.tally;
    const Memory *const memory = &hearing->actual[resource];
    const uint64_t actual = scalar_load((Scalar)cell->allowed.scalar, memory->data + cell->offset);
    const bool excused =
        judge->excused && cell->lane < judge->lane_count && judge->excused[cell->lane];
    if (excused || !cell_is_observed(&judge->test_case->resources.items[resource], memory,
                                     &hearing->prepared->prediction.cells[resource], cell)) {
        count(tally, &cell->allowed, false);
        return;
    }
    Cell strict;
    if (is_strict(hearing->tolerance)) {
        strict = *cell;
        strict.allowed = judge_allowed(&cell->allowed, hearing->tolerance);
        cell = &strict;
    }
    const bool holds = actual == cell->allowed.nominal || allowed_contains(&cell->allowed, actual);
    const bool unconfirmed = !holds && cell->allowed.flags & ALLOW_REARRANGED &&
                             !sets_are_apart(hearing, resource, cell);
    if (!is_foregone(judge, resource, cell))
        count(tally, &cell->allowed, allowed_is_checked(&cell->allowed) && !unconfirmed);
    if (unconfirmed) {
        tally->unconfirmed++;
        mismatches_add(judge->arena, &judge->judgement.unconfirmed, judge->test_case, resource,
                       cell, actual);
    } else if (!holds) {
        record_wrong(judge, resource, cell, actual);
    }
}

// A changed byte is a mismatch unless it is padding, which a store of a whole struct may fill.
static void judge_unwritten(Judge *judge, uint32_t resource, uint32_t start, uint32_t end) {
    const Resource *const holder = &judge->test_case->resources.items[resource];
    const uint8_t *const before = judge->hearing->prepared->prediction.memory[resource].data;
    const Memory *const after = &judge->hearing->actual[resource];
    if (start >= end || memcmp(before + start, after->data + start, end - start) == 0)
        return;
    for (uint32_t at = start; at < end; at++) {
        if (before[at] == after->data[at] || (after->unobserved && after->unobserved[at]))
            continue;
        Cell cell = {.allowed = {.scalar = SCALAR_U8, .origin = NONE, .reason = REASON_UNWRITTEN},
                     .offset = at,
                     .lane = NONE,
                     .store = NONE};
        Leaf leaf;
        if (case_find_leaf(judge->arena, judge->test_case, resource, at, &leaf, nullptr)) {
            if (leaf.offset >= start && leaf.offset + scalar_size(leaf.type->scalar) <= end) {
                cell.allowed.scalar = (uint8_t)leaf.type->scalar;
                cell.offset = leaf.offset;
            }
        } else if (holder->kind == RESOURCE_BUFFER) {
            continue;
        }
        const Scalar scalar = (Scalar)cell.allowed.scalar;
        cell.allowed.nominal = scalar_load(scalar, before + cell.offset);
        record_wrong(judge, resource, &cell, scalar_load(scalar, after->data + cell.offset));
        at = cell.offset + scalar_size(scalar) - 1;
    }
}

static void judge_resource(Judge *judge, uint32_t resource) {
    const Resource *const holder = &judge->test_case->resources.items[resource];
    const Cells *const cells = &judge->hearing->prepared->prediction.cells[resource];
    // An excused lane might have written anywhere.
    const bool keeps =
        !judge->excused && (holder->kind == RESOURCE_BUFFER || holder->kind == RESOURCE_IMAGE);
    uint32_t written_to = 0;
    for (uint32_t i = 0; i < cells->count; i++) {
        const Cell *const cell = &cells->items[i];
        if (keeps && written_to < cell->offset)
            judge_unwritten(judge, resource, written_to, cell->offset);
        judge_cell(judge, resource, cell);
        written_to = cell->offset + scalar_size((Scalar)cell->allowed.scalar);
    }
    if (keeps)
        judge_unwritten(judge, resource, written_to, (uint32_t)holder->data.size);
}

// What the expectation asks of the scalar at an offset, given the memory that it is compared with.
static Allowed expected_at(const Expectation *expectation, const Memory *memory, uint32_t offset) {
    Allowed allowed = expectation->allowed;
    if (expectation->kind == EXPECT_SAME)
        allowed.nominal =
            scalar_load((Scalar)allowed.scalar, memory[expectation->other].data + offset);
    return allowed;
}

static bool expectation_holds(const Expectation *expectation, const Memory *memory,
                              uint32_t offset) {
    const Allowed allowed = expected_at(expectation, memory, offset);
    const uint64_t bits =
        scalar_load((Scalar)allowed.scalar, memory[expectation->resource].data + offset);
    return allowed_contains(&allowed, bits) != (expectation->kind == EXPECT_NOT_IN);
}

static void judge_expectation(Judge *judge, const Expectation *expectation) {
    const Memory *const memory = judge->hearing->actual;
    const Memory *const actual = &memory[expectation->resource];
    for (uint32_t i = 0; i < expectation->count; i++) {
        const uint32_t offset = expectation->offset + i * expectation->stride;
        const bool observed = !actual->unobserved || !actual->unobserved[offset];
        count(&judge->judgement.tally, &expectation->allowed, observed);
        if (!observed || expectation_holds(expectation, memory, offset))
            continue;
        const Cell cell = {.allowed = expected_at(expectation, memory, offset),
                           .offset = offset,
                           .lane = NONE,
                           .store = NONE};
        record_wrong(judge, expectation->resource, &cell,
                     scalar_load((Scalar)cell.allowed.scalar, actual->data + offset));
        if (!judge->judgement.message)
            judge->judgement.message = arena_printf(
                judge->arena, "the expectation on line %u does not hold%s", expectation->line,
                expectation_holds(expectation, judge->hearing->prepared->prediction.memory, offset)
                    ? ""
                    : ", nor does it on the reference, so the script may be wrong");
    }
}

static void excuse_lanes(Judge *judge, const Prediction *prediction) {
    for (uint32_t i = 0; prediction && i < prediction->faults.count; i++) {
        if (!judge->excused)
            judge->excused = NEW_ARRAY(judge->arena, bool, judge->lane_count);
        if (prediction->faults.items[i].lane < judge->lane_count)
            judge->excused[prediction->faults.items[i].lane] = true;
    }
}

Judgement judge(Arena *arena, const Hearing *hearing) {
    const Case *const test_case = &hearing->prepared->test_case;
    Judge state = {.arena = arena,
                   .hearing = hearing,
                   .test_case = test_case,
                   .lane_count = case_lane_count(test_case)};
    excuse_lanes(&state, &hearing->prepared->prediction);
    excuse_lanes(&state, hearing->translation);
    for (uint32_t i = 0; i < test_case->resources.count; i++)
        judge_resource(&state, i);
    for (uint32_t i = 0; i < test_case->expectations.count; i++)
        judge_expectation(&state, &test_case->expectations.items[i]);
    return state.judgement;
}
