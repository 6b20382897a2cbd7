#include "harness/check/weakening.h"

#include "harness/check/contraction.h"
#include "harness/check/describe.h"
#include "harness/check/judge.h"

static const char no_contraction_lost[] = "a NoContraction that a result depends on is lost";

typedef struct {
    Arena *arena;
    const Prepared *original, *translation;
    const PrepareOptions *options;
    bool lost_float_mode;
    bool can_retry; // with NoContraction added
    bool retries_loss;
    const Prediction *undecorated, *redecorated; // original and translation; made when needed
    Weakening firm, doubtful;
} Comparison;

static void blame(const Comparison *comparison, Weakening *weakening, uint32_t shader,
                  uint32_t instruction) {
    const Module *const module = comparison->translation->test_case.shaders.items[shader].module;
    const Location location = describe_instruction(comparison->arena, module, instruction);
    weakening->instruction = location.instruction;
    weakening->source = location.source;
    weakening->op = location.op;
}

static bool lost_float_mode(const Case *original, const Case *translation) {
    for (uint32_t s = 0; s < original->shaders.count; s++)
        for (uint32_t width = 0; width < 3; width++)
            if (original->shaders.items[s].entry_point->float_modes[width] &
                ~translation->shaders.items[s].entry_point->float_modes[width])
                return true;
    return false;
}

static bool is_wider(const Allowed *after, const Allowed *before) {
    const uint8_t extras = ALLOW_NAN | ALLOW_ZERO | ALLOW_EITHER_ZERO;
    return after->kind > before->kind || (after->flags & extras & ~before->flags);
}

static const Prediction *predict_redecorated(const Comparison *comparison, const Prepared *prepared,
                                             Redecoration how) {
    Prepared *const changed = NEW(comparison->arena, Prepared);
    Case test_case;
    Error error;
    const bool ran =
        case_redecorated(comparison->arena, &prepared->test_case, how, &test_case) &&
        prepare_frozen(comparison->arena, &test_case, comparison->options, changed, &error);
    return ran ? &changed->prediction : &prepared->prediction;
}

// The result must need the decoration in the original, and putting it back on the translation's
// operators must narrow the result again. Operations that a translator merely adds do neither.
static bool lost_no_contraction(Comparison *comparison, uint32_t resource, const Cell *after) {
    if (!comparison->undecorated)
        comparison->undecorated =
            predict_redecorated(comparison, comparison->original, UNDECORATE_OPERATORS);
    const Cell *const without =
        cells_find(&comparison->undecorated->cells[resource], after->offset);
    if (!without || !(without->allowed.flags & ALLOW_REARRANGED))
        return false;
    if (!comparison->redecorated)
        comparison->redecorated =
            predict_redecorated(comparison, comparison->translation, DECORATE_OPERATORS);
    const Cell *const with = cells_find(&comparison->redecorated->cells[resource], after->offset);
    return with && !(with->allowed.flags & ALLOW_REARRANGED) &&
           (with->allowed.kind != after->allowed.kind ||
            with->allowed.low.integer != after->allowed.low.integer ||
            with->allowed.high.integer != after->allowed.high.integer);
}

// null if the translation's cell promises as much as the original's.
static const char *what_was_lost(Comparison *comparison, uint32_t resource, const Cell *before,
                                 const Cell *after) {
    if (!after)
        return comparison->original->test_case.resources.items[resource].kind == RESOURCE_OUTPUTS
                   ? "an output is no longer written"
                   : nullptr;
    if (after->allowed.kind == ALLOWED_POISON || after->allowed.reason == REASON_UNDEF)
        return arena_printf(comparison->arena, "a defined result is now undefined: %s",
                            reason_text((Reason)after->allowed.reason));
    if (comparison->lost_float_mode && is_wider(&after->allowed, &before->allowed))
        return "a float mode that a result depends on is lost";
    if (after->allowed.flags & ~before->allowed.flags & ALLOW_REARRANGED &&
        lost_no_contraction(comparison, resource, after))
        return no_contraction_lost;
    return nullptr;
}

// Beside operators that never were decorated, only a retry can tell a loss from a legal change.
static bool has_undecorated_operators(const Comparison *comparison) {
    return case_redecorated(comparison->arena, &comparison->original->test_case, DECORATE_OPERATORS,
                            &(Case){});
}

static void compare_resource(Comparison *comparison, uint32_t resource) {
    const Case *const test_case = &comparison->original->test_case;
    const Cells *const cells = &comparison->original->prediction.cells[resource];
    const Prediction *const translated = &comparison->translation->prediction;
    const Memory *const memory = &translated->memory[resource];
    for (uint32_t i = 0; i < cells->count; i++) {
        const Cell *const before = &cells->items[i];
        if (before->allowed.kind > ALLOWED_RANGE ||
            !cell_is_observed(&test_case->resources.items[resource], memory, cells, before))
            continue;
        const Cell *const after = cells_find(&translated->cells[resource], before->offset);
        const char *const lost = what_was_lost(comparison, resource, before, after);
        if (!lost)
            continue;
        if (lost == no_contraction_lost && comparison->can_retry && !comparison->firm.message &&
            !comparison->retries_loss)
            comparison->retries_loss = has_undecorated_operators(comparison);
        const bool in_doubt = before->allowed.flags & ALLOW_REARRANGED ||
                              (lost == no_contraction_lost && comparison->retries_loss);
        Weakening *const weakening = in_doubt ? &comparison->doubtful : &comparison->firm;
        if (!weakening->message) {
            weakening->message = lost;
            if (after)
                blame(comparison, weakening, after->shader, after->allowed.origin);
        }
        mismatches_add(comparison->arena, &weakening->places, test_case, resource, before,
                       scalar_load((Scalar)before->allowed.scalar, memory->data + before->offset));
    }
}

Weakening find_weakening(Arena *arena, const Prepared *original, const Prepared *translation,
                         const PrepareOptions *options, bool can_retry) {
    Comparison comparison = {.can_retry = can_retry,
                             .arena = arena,
                             .original = original,
                             .translation = translation,
                             .options = options,
                             .lost_float_mode =
                                 lost_float_mode(&original->test_case, &translation->test_case),
                             .doubtful.rests_on_rearrangement = true};
    if (original->prediction.faults.count > 0)
        return comparison.firm;
    const Fault *const fault = prediction_certain_fault(&translation->prediction);
    if (fault) {
        comparison.firm.message =
            fault->endless ? "the shader no longer ends"
                           : arena_printf(arena, "the shader now has undefined behaviour: %s",
                                          reason_text(fault->reason));
        blame(&comparison, &comparison.firm, translation->test_case.steps.items[fault->step].shader,
              fault->instruction);
        return comparison.firm;
    }
    for (uint32_t i = 0; i < original->test_case.resources.count; i++)
        compare_resource(&comparison, i);
    return comparison.firm.message || !comparison.doubtful.message ? comparison.firm
                                                                   : comparison.doubtful;
}
