#include "harness/reduction/attempt.h"

#include "backends/reference/reference.h"
#include "harness/reduction/signature.h"

enum { MAX_TRACE_EVENTS = 1 << 20 };

bool attempt_prepare(Arena *arena, const Case *changed, const Prepared *origin,
                     const Target *target, Prepared *prepared) {
    PrepareOptions options = prepare_options_for(target);
    options.lane_steps = 2 * origin->prediction.steps + 4096;
    Error error;
    if (!prepare_frozen(arena, changed, &options, prepared, &error))
        return false;
    const Prediction *const prediction = &prepared->prediction;
    // A compiler must survive any valid shader, but no case should get worse than it came.
    if (prediction_certain_fault(&origin->prediction))
        return true;
    for (uint32_t i = 0; i < prediction->faults.count; i++)
        if (prediction->faults.items[i].certain || prediction->faults.items[i].endless)
            return false;
    return prediction->faults.count == 0 || origin->prediction.faults.count > 0;
}

Prediction attempt_predict(Arena *arena, const Case *test_case, const Target *target,
                           uint32_t lane) {
    const ReferenceOptions options = {.profile = &target->profile,
                                      .trace_limit = MAX_TRACE_EVENTS,
                                      .trace_one_lane = lane != NONE,
                                      .traced_lane = lane};
    Prediction prediction;
    Error error;
    return reference_run(arena, test_case, &options, &prediction, &error) ? prediction
                                                                          : (Prediction){};
}

bool attempt_fails_alike(Arena *arena, const Verdict *first, const Verdict *second) {
    return verdict_is_finding(first->kind) && first->kind == second->kind &&
           strcmp(signature_key(arena, first), signature_key(arena, second)) == 0;
}
