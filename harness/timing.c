// A driver's submission costs as much as thousands of cheap invocations, so the time of one
// invocation is taken from the difference between a small dispatch and a large one.
#include "harness/timing.h"

#include "core/cpu_clock.h"
#include "harness/check/check.h"

#include <math.h>
#include <sched.h>
#include <stdlib.h>

enum {
    LARGE_STEPS = 1 << 24, // instructions that all lanes of the large dispatch run together
    LARGE_MIN_LANES = 1 << 13,
    LARGE_MAX_LANES = 1 << 16,
    REPEATS = 4,
};

// One target's two dispatches, as its backend gets them.
typedef struct {
    Case small, large;
    uint64_t small_steps, large_steps;
    double small_seconds, large_seconds;
    bool runs;
} Contestant;

// The reference's work, which targets with equal options share.
typedef struct {
    PrepareOptions options;
    Prepared small, large;
} Dispatches;

void timing_use_one_core(void) {
    cpu_set_t core;
    CPU_ZERO(&core);
    CPU_SET((size_t)sched_getcpu(), &core);
    sched_setaffinity(0, sizeof core, &core);
    setenv("LP_NUM_THREADS", "1", 0);
}

static uint32_t lane_count(const Case *test_case) {
    uint32_t lanes = 0;
    for (uint32_t i = 0; i < test_case->steps.count; i++)
        lanes += step_lane_count(test_case, &test_case->steps.items[i]);
    return lanes;
}

// Edge values would time NaNs and denormals, so drawing starts from ordinary ones.
static bool prepare_drawn(Arena *arena, const Case *loaded, DrawOptions draw,
                          const PrepareOptions *options, Prepared *prepared, Error *error) {
    for (draw.tameness = TAME_SOME; draw.tameness < TAME_COUNT; draw.tameness++) {
        Case drawn;
        bool drew;
        if (!inputs_draw(arena, loaded, &draw, &drawn, &drew, error) ||
            !prepare_frozen(arena, &drawn, options, prepared, error))
            return false;
        if (prepared->prediction.faults.count == 0)
            break;
    }
    return true;
}

static DrawOptions large_extent(const Prepared *small, DrawOptions draw) {
    const Shader *shader = &small->test_case.shaders.items[0];
    uint32_t lanes = LARGE_MAX_LANES;
    while (lanes > LARGE_MIN_LANES && lanes * small->prediction.steps > LARGE_STEPS)
        lanes /= 2;
    if (shader->stage != STAGE_COMPUTE) {
        draw.size[0] = 128;
        draw.size[1] = lanes / 128;
        return draw;
    }
    // Vulkan promises no more workgroups in one dimension.
    const uint32_t *local = shader->entry_point->local_size;
    draw.groups[0] = MIN(lanes / (local[0] * local[1] * local[2]), 65535U);
    draw.groups[1] = draw.groups[2] = 1;
    return draw;
}

static bool prepare_dispatches(Arena *arena, const Case *loaded, const TimingOptions *options,
                               Dispatches *out, Error *error) {
    const DrawOptions *given = &options->draw;
    const DrawOptions smallest = {.given = given->given, .seed = given->seed};
    if (loaded->steps.count
            ? !prepare_frozen(arena, loaded, &out->options, &out->small, error)
            : !prepare_drawn(arena, loaded, smallest, &out->options, &out->small, error))
        return false;
    out->large = out->small;
    if (loaded->steps.count || options->first_result_only)
        return true;
    if (given->groups[0] || given->size[0])
        return prepare_drawn(arena, loaded, *given, &out->options, &out->large, error);
    // A shader that was written for one workgroup may race or overrun in many.
    Prepared large;
    Error ignored;
    if (prepare_drawn(arena, loaded, large_extent(&out->small, smallest), &out->options, &large,
                      &ignored) &&
        large.prediction.faults.count == 0)
        out->large = large;
    return true;
}

static bool check_dispatch(Arena *arena, const Prepared *prepared, Target *target, Case *as_run,
                           Verdict *verdict) {
    Evidence evidence = {};
    *verdict = check(arena, prepared, target, &evidence);
    *as_run = evidence.translated.shaders.count ? evidence.translated : prepared->test_case;
    return evidence.observation.memory != nullptr;
}

static Contestant enter(Arena *arena, const Dispatches *dispatches, Target *target,
                        Timing *timing) {
    Contestant contestant = {.small_steps = dispatches->small.prediction.steps,
                             .large_steps = dispatches->large.prediction.steps,
                             .small_seconds = INFINITY,
                             .large_seconds = INFINITY};
    *timing = (Timing){.first_result_seconds = INFINITY,
                       .lanes = lane_count(&dispatches->large.test_case)};
    contestant.runs =
        check_dispatch(arena, &dispatches->small, target, &contestant.small, &timing->verdict);
    contestant.large = contestant.small;
    if (contestant.runs && !verdict_is_finding(timing->verdict.kind) &&
        timing->lanes != lane_count(&contestant.small))
        contestant.runs =
            check_dispatch(arena, &dispatches->large, target, &contestant.large, &timing->verdict);
    timing->lanes = lane_count(&contestant.large);
    return contestant;
}

static bool run(Arena *scratch, Target *target, const Case *test_case, uint64_t steps,
                uint32_t repeats, Observation *observation, Error *error) {
    const RunOptions options = {
        .timeout = target->spec.timeout, .lane_steps = steps, .repeats = repeats};
    *observation = (Observation){};
    return target->backend->run(target->backend, scratch, test_case, &options, observation, error);
}

// A driver's own times include its parsing of the words, so ours are charged with parsing too.
static bool time_first_result(Arena *scratch, Target *target, const Contestant *contestant,
                              Timing *timing, Error *error) {
    Case parsed = case_copy(scratch, &contestant->small);
    const double start = cpu_seconds();
    for (uint32_t i = 0; i < parsed.shaders.count; i++)
        if (!shader_parse(scratch, &parsed.shaders.items[i], error))
            return false;

    const double parsing = target->is_foreign ? 0 : cpu_seconds() - start;
    Observation observation;
    if (!run(scratch, target, &parsed, contestant->small_steps, 0, &observation, error))
        return false;
    timing->first_result_seconds =
        fmin(timing->first_result_seconds,
             parsing + observation.compile_seconds + observation.run_seconds);
    return true;
}

static bool time_dispatch(Arena *scratch, Target *target, const Case *test_case, uint64_t steps,
                          double *least, Error *error) {
    // Repeats leave out what a compiler does on first use. The reference has no such cost.
    const uint32_t repeats = target->is_reference ? 0 : REPEATS;
    Observation observation;
    if (!run(scratch, target, test_case, steps, repeats, &observation, error))
        return false;
    *least = fmin(*least, observation.run_seconds);
    return true;
}

static void take_turn(Arena *arena, Arena *scratch, const TimingOptions *options, Target *target,
                      Contestant *contestant, Timing *timing) {
    Error error = {};
    arena_reset(scratch);
    contestant->runs = time_first_result(scratch, target, contestant, timing, &error) &&
                       (options->first_result_only ||
                        (time_dispatch(scratch, target, &contestant->small, contestant->small_steps,
                                       &contestant->small_seconds, &error) &&
                         time_dispatch(scratch, target, &contestant->large, contestant->large_steps,
                                       &contestant->large_seconds, &error)));
    if (!contestant->runs) {
        timing->verdict.kind = error.kind == ERROR_TIMEOUT ? VERDICT_TIMEOUT : VERDICT_CRASH;
        timing->verdict.message = arena_strdup(arena, error.message);
    }
}

static void conclude(const Contestant *contestant, const TimingOptions *options, Timing *timing) {
    if (!contestant->runs)
        timing->first_result_seconds = 0;
    if (!contestant->runs || options->first_result_only)
        return;
    const uint32_t small_lanes = lane_count(&contestant->small);
    const double extra = contestant->large_seconds - contestant->small_seconds;
    timing->invocation_seconds = timing->lanes > 2 * small_lanes && extra > 0
                                     ? extra / (timing->lanes - small_lanes)
                                     : contestant->large_seconds / MAX(timing->lanes, 1U);
}

// The reference reads no more of a profile than this, and only for shaders that need it.
static bool predict_alike(const Case *loaded, const PrepareOptions *first,
                          const PrepareOptions *second) {
    const Profile *one = &first->profile, *other = &second->profile;
    bool has_handles = false, has_subgroups = false;
    for (uint32_t i = 0; i < loaded->shaders.count; i++) {
        const Module *module = loaded->shaders.items[i].module;
        has_subgroups |= module_has_capability(module, SpvCapabilityGroupNonUniform) ||
                         module_has_capability(module, SpvCapabilitySubgroupBallotKHR) ||
                         module_has_capability(module, SpvCapabilitySubgroupVoteKHR);
        for (uint32_t j = 0; j < module->variables.count; j++)
            has_handles |= module->variables.items[j].kind == VARIABLE_HANDLE;
    }
    return (one->subgroup_size == other->subgroup_size || !has_subgroups) &&
           (!has_handles || (one->sub_texel_bits == other->sub_texel_bits &&
                             one->mipmap_bits == other->mipmap_bits)) &&
           first->tolerance.kind == second->tolerance.kind &&
           first->tolerance.ulp == second->tolerance.ulp;
}

bool timing_measure(Arena *arena, const Case *loaded, const TimingOptions *options,
                    Target *const *targets, uint32_t target_count, Timing *timings, Error *error) {
    Contestant *contestants = NEW_ARRAY(arena, Contestant, target_count);
    Dispatches *dispatches = NEW_ARRAY(arena, Dispatches, target_count);
    for (uint32_t i = 0; i < target_count; i++) {
        dispatches[i].options = prepare_options_for(targets[i]);
        uint32_t alike = 0;
        while (!predict_alike(loaded, &dispatches[alike].options, &dispatches[i].options))
            alike++;
        if (alike == i && !prepare_dispatches(arena, loaded, options, &dispatches[i], error))
            return false;
        contestants[i] = enter(arena, &dispatches[alike], targets[i], &timings[i]);
    }
    Arena *scratch = arena_create();
    for (uint32_t round = 0; round < options->rounds; round++)
        for (uint32_t i = 0; i < target_count; i++)
            if (contestants[i].runs)
                take_turn(arena, scratch, options, targets[i], &contestants[i], &timings[i]);
    arena_destroy(scratch);
    for (uint32_t i = 0; i < target_count; i++)
        conclude(&contestants[i], options, &timings[i]);
    return true;
}
