// Each link of a target is held to what the reference allows of that link's own input. So a legal
// rewrite early in a chain is never blamed on a later link, and a finding names its culprit.
#include "harness/check/check.h"

#include "core/limits.h"
#include "core/repeats.h"

#include "harness/check/contraction.h"
#include "harness/check/describe.h"
#include "harness/check/judge.h"
#include "harness/check/weakening.h"

typedef struct {
    Arena *arena;
    Target *target;
    Prepared current; // the input of the link at hand
    uint32_t link;
    bool doubtful; // something is wrong, unless a legal rearrangement explains it
    Verdict verdict;
    Evidence evidence;
} Checker;

// Returns false, as the end of the check.
static bool conclude(Checker *checker, VerdictKind kind, const char *message) {
    const Target *const target = checker->target;
    checker->verdict.kind = kind;
    checker->verdict.message = arena_strdup(checker->arena, message);
    checker->verdict.culprit_index = checker->link;
    if (verdict_is_finding(kind))
        checker->verdict.culprit = checker->link < target->translators.count
                                       ? target->translators.items[checker->link]->name
                                       : target->backend->name;
    return false;
}

static bool conclude_error(Checker *checker, const Error *error) {
    checker->verdict.obstructed = error->kind == ERROR_INPUT;
    return conclude(checker, verdict_of_error(error->kind), error->message);
}

static bool conclude_fault(Checker *checker, const Fault *fault) {
    const Case *const test_case = &checker->current.test_case;
    const Shader *const shader =
        &test_case->shaders.items[test_case->steps.items[fault->step].shader];
    checker->verdict.location =
        describe_instruction(checker->arena, shader->module, fault->instruction);
    const char *const what = fault->certain ? "has" : "may have";
    const char *const message =
        fault->endless ? arena_printf(checker->arena, "lane %u %s: %s", fault->lane,
                                      fault->certain ? "does not end" : "might not end",
                                      reason_text(fault->reason))
                       : arena_printf(checker->arena, "lane %u %s undefined behaviour: %s",
                                      fault->lane, what, reason_text(fault->reason));
    return conclude(checker,
                    fault->certain && !fault->endless ? VERDICT_UNDEFINED : VERDICT_INCONCLUSIVE,
                    message);
}

static uint32_t count_entry_points(const Module *module, Stage stage) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < module->entry_points.count; i++)
        count += module->entry_points.items[i].stage == stage;
    return count;
}

// A round trip through GLSL renames the entry point to main.
static bool adopt_words(Arena *arena, Shader *shader, Words words, Error *error) {
    shader->words = words;
    shader->glsl = nullptr;
    shader->module = nullptr;
    if (shader_parse(arena, shader, error))
        return true;
    if (!shader->module || shader->entry_point ||
        count_entry_points(shader->module, shader->stage) != 1)
        return false;
    shader->entry = nullptr;
    return shader_parse(arena, shader, error);
}

// The machine may just have been busy, or someone may have killed the process.
static bool deserves_second_try(const Error *error) {
    static const char *const outside[] = {"SIGKILL", "SIGTERM", "SIGINT", "SIGHUP"};
    for (size_t i = 0; error->kind == ERROR_CRASH && i < COUNT_OF(outside); i++)
        if (strncmp(error->message, outside[i], strlen(outside[i])) == 0)
            return true;
    return error->kind == ERROR_TIMEOUT;
}

static bool adds_no_repeats(const Checker *checker, const Module *input, const Module *output,
                            Error *error) {
    return checker->target->spec.validator ||
           module_repeats_no_decoration(checker->arena, output, error) ||
           !module_repeats_no_decoration(checker->arena, input, &(Error){});
}

static bool translate_shader(Checker *checker, Shader *shader, bool *changed) {
    Translator *const translator = checker->target->translators.items[checker->link];
    if (translator->reads_glsl && !shader->glsl)
        return conclude(checker, VERDICT_UNSUPPORTED,
                        arena_printf(checker->arena, "'%s' reads GLSL, and this shader has none",
                                     translator->name));
    TranslateRequest request = {shader, checker->current.test_case.passes,
                                checker->target->spec.timeout};
    Translation translation = {};
    Error error = {};
    bool done = translator->translate(translator, checker->arena, &request, &translation, &error);
    if (!done && deserves_second_try(&error)) {
        request.timeout *= 2;
        done = translator->translate(translator, checker->arena, &request, &translation, &error);
    }
    checker->verdict.log = translation.log;
    if (!done)
        return conclude_error(checker, &error);
    if (words_equal(translation.words, shader->words))
        return true;
    *changed = true;
    const Module *const input = shader->module;
    const bool validated = checker->target->is_pair && checker->link == 0; // when it was loaded
    if ((validated ||
         target_validate(checker->arena, checker->target, translation.words, &error)) &&
        adopt_words(checker->arena, shader, translation.words, &error) &&
        adds_no_repeats(checker, input, shader->module, &error))
        return true;
    shader->words = translation.words;
    return conclude_error(checker, &error);
}

static bool hear(Checker *checker, const Memory *actual, const Prediction *translation) {
    const Hearing hearing = {&checker->current, actual, checker->target->spec.tolerance,
                             translation, !target_takes_edits(checker->target)};
    const Judgement judgement = judge(checker->arena, &hearing);
    Verdict *const verdict = &checker->verdict;
    const uint64_t unconfirmed_before = verdict->tally.unconfirmed;
    verdict->tally = judgement.tally;
    verdict->tally.unconfirmed += unconfirmed_before;
    checker->doubtful |= judgement.tally.unconfirmed > 0;
    checker->evidence.judged = checker->current;
    checker->evidence.observation.memory = (Memory *)actual;
    checker->evidence.unconfirmed = judgement.unconfirmed;
    if (judgement.wrong_count == 0)
        return true;
    verdict->mismatches = judgement.wrong;
    verdict->mismatch_count = judgement.wrong_count;
    verdict->wrong_lanes = judgement.wrong_lanes;
    return conclude(checker, VERDICT_MISMATCH, judgement.message);
}

static bool keeps_promises(Checker *checker, const Prepared *translated,
                           const PrepareOptions *options) {
    const Weakening weakening = find_weakening(checker->arena, &checker->current, translated,
                                               options, target_takes_edits(checker->target));
    checker->doubtful |= weakening.rests_on_rearrangement;
    if (!weakening.message || weakening.rests_on_rearrangement)
        return true;
    checker->verdict.mismatches = weakening.places;
    checker->verdict.mismatch_count = weakening.places.count;
    checker->verdict.location = (Location){
        .instruction = weakening.instruction, .source = weakening.source, .op = weakening.op};
    return conclude(checker, VERDICT_WEAKENED, weakening.message);
}

static bool pass_through_translator(Checker *checker) {
    Case *const translated = &checker->evidence.translated;
    *translated = case_copy(checker->arena, &checker->current.test_case);
    bool changed = false;
    for (uint32_t i = 0; i < translated->shaders.count; i++)
        if (!translate_shader(checker, &translated->shaders.items[i], &changed))
            return false;
    Error error = {};
    if (changed && !case_is_bound(translated, &error))
        return conclude(checker, checker->target->is_pair ? VERDICT_UNSUPPORTED : VERDICT_INVALID,
                        arena_printf(checker->arena, "the interface changed: %s", error.message));
    // Room for code that is slower, but not for waiting out a loop that has become endless.
    PrepareOptions options = prepare_options_for(checker->target);
    options.lane_steps = 64 * checker->current.prediction.steps + (1 << 16);
    options.lane_steps = MIN(options.lane_steps, 4 * (uint64_t)LIMIT_LANE_STEPS);
    Prepared next = {*translated, checker->current.prediction};
    if (changed && !prepare_frozen(checker->arena, translated, &options, &next, &error))
        return conclude_error(checker, &error);
    checker->evidence.predicted = next.prediction;
    if (!hear(checker, next.prediction.memory, &next.prediction) ||
        (changed && !keeps_promises(checker, &next, &options)))
        return false;
    checker->current = next;
    return true;
}

// A lane that only might be undefined is kept from a driver, unless a script vouches for it.
static bool may_reach_backend(Checker *checker) {
    const Prepared *const current = &checker->current;
    const Target *const target = checker->target;
    if (current->prediction.faults.count == 0 || target->spec.compile_only || !target->is_foreign ||
        current->test_case.expectations.count > 0)
        return true;
    return conclude_fault(checker, &current->prediction.faults.items[0]);
}

static bool run_backend(Checker *checker) {
    Backend *const backend = checker->target->backend;
    const Prepared *const current = &checker->current;
    if (checker->target->is_reference)
        return checker->link > 0 || hear(checker, current->prediction.memory, nullptr);
    if (!may_reach_backend(checker))
        return false;
    RunOptions options = {.compile_only = checker->target->spec.compile_only,
                          .may_reuse = true,
                          .timeout = checker->target->spec.timeout,
                          .lane_steps = current->prediction.steps};
    Observation observation = {};
    Error error = {};
    bool done =
        backend->run(backend, checker->arena, &current->test_case, &options, &observation, &error);
    if (!done && deserves_second_try(&error)) {
        if (error.kind == ERROR_TIMEOUT && current->prediction.faults.count > 0 &&
            !options.compile_only)
            return conclude_fault(checker, &current->prediction.faults.items[0]);
        options.timeout *= 2;
        done = backend->run(backend, checker->arena, &current->test_case, &options, &observation,
                            &error);
    }
    checker->evidence.observation = observation;
    checker->verdict.log = observation.log;
    if (!done)
        return conclude_error(checker, &error);
    checker->verdict.compile_only = !observation.memory;
    if (!observation.memory)
        checker->verdict.tally = (Tally){};
    return !observation.memory || hear(checker, observation.memory, nullptr);
}

// An expectation that fails before any translator has run is not a translator's fault.
static bool script_holds(Checker *checker) {
    if (checker->current.test_case.expectations.count == 0 ||
        checker->target->translators.count == 0 ||
        hear(checker, checker->current.prediction.memory, nullptr))
        return true;
    checker->verdict.culprit = "the script";
    return false;
}

static void run_links(Checker *checker) {
    const Prediction *const prediction = &checker->current.prediction;
    const Fault *const fault = prediction_certain_fault(prediction);
    const bool runs_nothing =
        checker->target->spec.compile_only && !checker->target->translators.count;
    if (fault && !runs_nothing) {
        conclude_fault(checker, fault);
        return;
    }
    if (!script_holds(checker))
        return;
    for (; checker->link < checker->target->translators.count; checker->link++)
        if (!pass_through_translator(checker))
            return;
    if (!run_backend(checker) || checker->verdict.tally.checked > 0 ||
        checker->verdict.compile_only)
        return;
    if (prediction->faults.count > 0)
        conclude_fault(checker, &prediction->faults.items[0]);
    else
        conclude(checker, VERDICT_INCONCLUSIVE,
                 checker->verdict.tally.unchecked ? "no value that the shader writes has a bound"
                                                  : "the shader writes nothing");
}

Verdict verdict_begin(const Case *test_case, const Target *target) {
    const Shader *const shader = test_case->shaders.count ? &test_case->shaders.items[0] : nullptr;
    return (Verdict){.file = test_case->name,
                     .entry = shader ? shader->entry : nullptr,
                     .stage = shader ? shader->stage : STAGE_OTHER,
                     .target = target->name,
                     .version = target->version,
                     .passes = target->pass_pool ? test_case->passes : nullptr};
}

static Checker check_once(Arena *arena, const Prepared *prepared, Target *target) {
    const Case *const test_case = &prepared->test_case;
    Checker checker = {.arena = arena,
                       .target = target,
                       .current = *prepared,
                       .verdict = verdict_begin(test_case, target),
                       .evidence = {.translated = *test_case, .predicted = prepared->prediction}};
    checker.verdict.lanes = case_lane_count(test_case);
    for (uint32_t i = 0; i < test_case->shaders.count; i++) {
        const Shader *const shader = &test_case->shaders.items[i];
        checker.verdict.blocks += shader_count_blocks(shader, nullptr);
        checker.verdict.blocks_run +=
            shader_count_blocks(shader, prepared->prediction.blocks_run[i]);
    }
    run_links(&checker);
    return checker;
}

// What stays wrong when every operation is decorated NoContraction is no rearrangement.
static void confirm(Arena *arena, const Prepared *prepared, Checker *checker) {
    const PrepareOptions options = prepare_options_for(checker->target);
    Case decorated;
    Prepared precise;
    Error error;
    if (!target_takes_edits(checker->target) ||
        !case_redecorated(arena, &prepared->test_case, DECORATE_ALL, &decorated) ||
        !prepare_frozen(arena, &decorated, &options, &precise, &error))
        return;
    const Checker second = check_once(arena, &precise, checker->target);
    if (second.verdict.kind != VERDICT_MISMATCH && second.verdict.kind != VERDICT_WEAKENED)
        return;
    *checker = second;
    if (!checker->verdict.message)
        checker->verdict.message = "wrong as written, and still wrong with NoContraction added";
}

Verdict check(Arena *arena, const Prepared *prepared, Target *target, Evidence *evidence) {
    Checker checker = check_once(arena, prepared, target);
    if (checker.doubtful && !verdict_is_finding(checker.verdict.kind))
        confirm(arena, prepared, &checker);
    if (!verdict_is_finding(checker.verdict.kind))
        checker.verdict.log = nullptr;
    if (evidence)
        *evidence = checker.evidence;
    return checker.verdict;
}
