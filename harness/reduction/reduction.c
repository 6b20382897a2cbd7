#include "harness/reduction/reduction.h"

#include "core/process.h"
#include "harness/isolation/child.h"
#include "harness/isolation/isolated.h"
#include "harness/reduction/attempt.h"
#include "harness/reduction/cause.h"
#include "harness/reduction/locate.h"
#include "reducers/reduce.h"

enum { WORKER_TIMEOUT_SECONDS = 24 * 3600 }; // the target has a timeout of its own

typedef struct {
    Arena *arena, *scratch;
    const Prepared *origin;
    const Verdict *verdict;
    Target *target;
    const ReductionOptions *options;
    double deadline;
    uint32_t attempts;
    bool stopped;
    Strings other_keys;
    LIST(Child *) workers;
    Translator *front_end; // once it is needed
} Session;

// A script sees the shader as shdiff would read it again: with its inputs beside it.
static bool passes_test(const Session *session, Arena *arena, const Case *candidate) {
    const Words words = candidate->shaders.items[0].words;
    const char *const inputs = candidate->steps.count == 1 ? inputs_write(arena, candidate) : "{}";
    ProcessFile files[] = {
        {"case.spv", "{in}", false, {(const uint8_t *)words.data, words.count * sizeof(uint32_t)}},
        {"case.json", "{inputs}", false, {(const uint8_t *)inputs, strlen(inputs)}}};
    ProcessRequest request = {
        .files = files, .file_count = COUNT_OF(files), .timeout = session->target->spec.timeout};
    ProcessResult result;
    Error error;
    if (!process_parse(arena, session->options->test, &request.words, &error))
        return false;
    if (!strstr(session->options->test, "{in}"))
        LIST_PUSH(arena, &request.words, "{in}");
    return process_run(arena, &request, &result, &error) && !result.timed_out && !result.signal &&
           result.exit_code == 0;
}

// False if the candidate may not be put to the target.
static bool examine(const Session *session, Arena *arena, const Case *candidate, Verdict *verdict) {
    Prepared prepared;
    if (!attempt_prepare(arena, candidate, session->origin, session->target, &prepared))
        return false;
    if (!session->options->test)
        *verdict = check(arena, &prepared, session->target, nullptr);
    else
        *verdict = passes_test(session, arena, candidate)
                       ? *session->verdict
                       : verdict_begin(candidate, session->target);
    return true;
}

static bool start_worker(void *context, Arena *arena, Codec *greeting, Error *error) {
    (void)greeting;
    Session *const session = context;
    session->target = target_open(arena, &session->target->spec, ISOLATE_ALL, error);
    return session->target != nullptr;
}

static bool serve(void *context, Arena *arena, Codec *request, Codec *reply, Error *error) {
    Case candidate;
    Verdict verdict;
    if (!case_decode(arena, request->unread, &candidate, error))
        return false;
    if (!examine(context, arena, &candidate, &verdict))
        return fail(error, ERROR_UNSUPPORTED, "the candidate has undefined behaviour");
    codec_verdict(reply, &verdict);
    return true;
}

static bool collect(const Session *session, uint32_t worker, Verdict *verdict) {
    Codec reply;
    const char *log = nullptr;
    Error error;
    if (!child_receive(session->workers.items[worker], session->scratch, WORKER_TIMEOUT_SECONDS,
                       &reply, &log, &error))
        return false;
    *verdict = (Verdict){};
    codec_verdict(&reply, verdict);
    return !reply.failed;
}

static bool must_stop(const Session *session) {
    return (session->options->stop && *session->options->stop) ||
           (session->deadline > 0 && clock_seconds() > session->deadline);
}

// Ctrl-C reaches the target too, and what it does then is no bug.
static void report_other(Session *session, const Case *candidate, const Verdict *verdict) {
    if (!session->options->other_bug || !verdict_is_finding(verdict->kind) || must_stop(session))
        return;
    const char *const key = cause_symptom(session->scratch, verdict);
    if (strcmp(key, cause_symptom(session->scratch, session->verdict)) == 0)
        return;
    for (uint32_t i = 0; i < session->other_keys.count; i++)
        if (strcmp(session->other_keys.items[i], key) == 0)
            return;
    LIST_PUSH(session->arena, &session->other_keys, arena_strdup(session->arena, key));
    Prepared prepared;
    if (attempt_prepare(session->scratch, candidate, session->origin, session->target, &prepared))
        session->options->other_bug(session->options->context, &prepared, verdict);
}

// After a translator, a store's index is no longer one of the case's own module.
static Symptom symptom_of(const Verdict *verdict) {
    const bool is_weakened = verdict->kind == VERDICT_WEAKENED;
    for (uint32_t i = 0; i < verdict->mismatches.count; i++) {
        const Mismatch *const wrong = &verdict->mismatches.items[i];
        if (wrong->lane != NONE)
            return (Symptom){wrong->lane, verdict->culprit_index == 0 ? wrong->store : NONE,
                             wrong->actual, is_weakened};
    }
    return (Symptom){NONE, NONE, 0, is_weakened};
}

static bool fails_as_demanded(const Session *session, const Verdict *verdict, bool wrong_value) {
    Verdict wanted = *session->verdict;
    wanted.kind = wrong_value ? VERDICT_MISMATCH : wanted.kind;
    return attempt_fails_alike(session->scratch, verdict, &wanted);
}

static bool is_accepted(const Session *session, const Case *candidate, const Verdict *verdict) {
    const ReductionOptions *const options = session->options;
    Prepared prepared;
    return !options->accepts || (attempt_prepare(session->scratch, candidate, session->origin,
                                                 session->target, &prepared) &&
                                 options->accepts(options->context, &prepared, verdict));
}

static uint32_t first_failing(void *context, const Case *candidates, uint32_t count, Demand demand,
                              Symptom *symptom) {
    Session *const session = context;
    arena_reset(session->scratch);
    for (uint32_t i = 1; i < count; i++)
        child_send(session->workers.items[i - 1], session->scratch,
                   case_encode(session->scratch, &candidates[i]), WORKER_TIMEOUT_SECONDS,
                   &(Error){});
    uint32_t first = NONE;
    for (uint32_t i = 0; i < count; i++) {
        Verdict verdict;
        if (i == 0 ? !examine(session, session->scratch, &candidates[0], &verdict)
                   : !collect(session, i - 1, &verdict))
            continue;
        session->attempts++;
        if (!fails_as_demanded(session, &verdict, demand.wrong_value)) {
            report_other(session, &candidates[i], &verdict);
        } else if (first == NONE &&
                   (!demand.actual || *demand.actual == symptom_of(&verdict).actual) &&
                   is_accepted(session, &candidates[i], &verdict)) {
            first = i;
            *symptom = symptom_of(&verdict);
        }
    }
    return first;
}

static Prediction predict(void *context, Arena *arena, const Case *test_case, uint32_t lane) {
    return attempt_predict(arena, test_case, ((const Session *)context)->target, lane);
}

// Lanes that the new program leaves undefined are drawn again, as they were for the first.
static bool regenerate(void *context, Arena *arena, const Choices *choices, Case *out,
                       Spans *spans) {
    const Session *const session = context;
    const PrepareOptions options = prepare_options_for(session->target);
    Prepared prepared;
    Error error;
    if (!generate_from_choices(arena, choices, session->options->generator, out, spans, &error) ||
        (!spans && !prepare_generated(arena, out, &options, &prepared, &error)))
        return false;
    if (!spans)
        *out = prepared.test_case;
    return true;
}

// In a process of its own, since the linked glslang may be what crashes.
static bool compile(void *context, Arena *arena, Shader *shader) {
    Session *const session = context;
    Error error;
    if (!session->front_end)
        session->front_end = isolated_translator_open(session->arena, "glslang", &error);
    const TranslateRequest request = {.shader = shader, .timeout = session->target->spec.timeout};
    Translation translation;
    if (!session->front_end ||
        !session->front_end->translate(session->front_end, arena, &request, &translation, &error))
        return false;
    shader->words = translation.words;
    return true;
}

static bool proceed(void *context, const char *step, const Case *best) {
    Session *const session = context;
    const ReductionProgress progress = {step, case_body_size(best), case_lane_count(best),
                                        session->attempts};
    if (session->options->progress)
        session->options->progress(session->options->context, &progress);
    session->stopped = must_stop(session);
    return !session->stopped;
}

// Each attempt that hangs costs the whole timeout, so a hang is first reduced with a short one.
static double first_timeout(const Target *target, const Verdict *verdict) {
    const double timeout = target->spec.timeout;
    return verdict->kind == VERDICT_TIMEOUT ? MIN(timeout, MAX(timeout / 50, 0.1)) : timeout;
}

// The caller is the first worker. One that cannot be started only makes the batches smaller.
static void start_workers(Session *session) {
    for (uint32_t i = 1; i < session->options->jobs; i++) {
        Codec greeting;
        Error error;
        Child *const worker =
            child_start(session->arena, (Service){start_worker, serve, session}, &greeting, &error);
        if (worker)
            LIST_PUSH(session->arena, &session->workers, worker);
    }
}

static Case shrink(Session *session) {
    Arena *const arena = session->arena;
    Target *const target = session->target;
    Case original = session->origin->test_case;
    if (target->pass_pool && !original.passes)
        original.passes = "-O";
    start_workers(session);
    const Judge judge = {.context = session,
                         .profile = target->profile,
                         .batch = session->workers.count + 1,
                         .keep_glsl = target->reads_glsl,
                         .all_passes =
                             target->pass_pool ? passes_expand(arena, original.passes) : nullptr,
                         .first_failing = first_failing,
                         .predict = predict,
                         .regenerate = session->options->generator ? regenerate : nullptr,
                         .compile = compile,
                         .proceed = proceed};
    const Case reduced = reduce_case(arena, &original, symptom_of(session->verdict), &judge);
    for (uint32_t i = 0; i < session->workers.count; i++)
        child_stop(session->workers.items[i]);
    session->workers.count = 0;
    return reduced;
}

bool reduction_test_passes(Arena *arena, const Case *test_case, Target *target, const char *test) {
    return passes_test(&(Session){.target = target, .options = &(ReductionOptions){.test = test}},
                       arena, test_case);
}

// False if the bug does not show in what shrinking gave: it comes and goes, or was only slowness.
static bool shrink_with_timeout(Session *session, double timeout, Reduction *result) {
    Target *const patient = session->target;
    Target hasty = *patient;
    hasty.spec.timeout = timeout;
    session->target = &hasty;
    const Case reduced = shrink(session);
    session->target = patient;
    Prepared small;
    Verdict again;
    if (!attempt_prepare(session->arena, &reduced, session->origin, patient, &small) ||
        !examine(session, session->arena, &reduced, &again) ||
        !fails_as_demanded(session, &again,
                           session->verdict->kind == VERDICT_WEAKENED &&
                               again.kind == VERDICT_MISMATCH))
        return false;
    result->prepared = small;
    result->verdict = again;
    if (!session->options->test && !(session->options->stop && *session->options->stop))
        locate(session->arena, &small, &hasty, &result->verdict);
    return true;
}

Reduction reduce_finding(Arena *arena, const Prepared *prepared, const Verdict *verdict,
                         Target *target, const ReductionOptions *options) {
    Reduction result = {*prepared, *verdict, 0, true};
    if (target->is_pair || target->is_recorded)
        return result;
    Session session = {.arena = arena,
                       .scratch = arena_create(),
                       .origin = prepared,
                       .verdict = verdict,
                       .target = target,
                       .options = options,
                       .deadline = options->seconds > 0 ? clock_seconds() + options->seconds : 0};
    const double timeout = first_timeout(target, verdict);
    const bool shows = shrink_with_timeout(&session, timeout, &result) ||
                       (timeout < target->spec.timeout && !session.stopped &&
                        shrink_with_timeout(&session, target->spec.timeout, &result));
    arena_destroy(session.scratch);
    if (session.front_end)
        session.front_end->close(session.front_end);
    result.attempts = session.attempts;
    result.finished = shows && !session.stopped;
    // A pass that is handed a broken module is not to blame for what it makes of it.
    Reduction earlier = {};
    if (!result.finished || options->test || options->accepts ||
        !locate_earlier_failure(arena, &result.prepared, target, &earlier.prepared,
                                &earlier.verdict))
        return result;
    earlier = reduce_finding(arena, &earlier.prepared, &earlier.verdict, target, options);
    earlier.attempts += result.attempts;
    return earlier;
}
