// What a campaign's worker does. A batch makes no system calls beyond those of its targets.
#include "harness/campaign/tasks.h"

#include "harness/campaign/steering.h"
#include "harness/campaign/stored.h"
#include "harness/reduction/signature.h"

enum {
    BATCH_SECONDS = 1,
    // Coverage is measured on the first cases, and on one in so many of the rest.
    ALWAYS_SAMPLED = 256,
    SAMPLING = 16,
    SAMPLING_PURPOSE = 0x636f76,
    // A known hang is waited for this share of the timeout, or as long as this many usual cases.
    HANG_TIMEOUT_SHARE = 50,
    HANG_USUAL_CASES = 20,
};

void codec_task(Codec *codec, Task *task) {
    CODEC_FIELD(codec, task->kind);
    CODEC_FIELD(codec, task->position);
    CODEC_FIELD(codec, task->avoided);
    CODEC_FIELD(codec, task->count);
    CODEC_FIELD(codec, task->usual_seconds);
    CODEC_FIELD(codec, task->target);
    codec_bytes(codec, &task->failure);
    codec_bool(codec, &task->may_reduce);
    codec_bool(codec, &task->known.may_guess);
    CODEC_LIST(codec, &task->known.signatures);
    for (uint32_t i = 0; i < task->known.signatures.count; i++)
        codec_string(codec, &task->known.signatures.items[i]);
}

void codec_batch_result(Codec *codec, BatchResult *result) {
    CODEC_FIELD(codec, result->count);
    CODEC_FIELD(codec, result->sampled);
    CODEC_FIELD(codec, result->steered);
    CODEC_FIELD(codec, result->instructions);
    CODEC_FIELD(codec, result->seconds);
    CODEC_LIST(codec, &result->targets);
    for (uint32_t i = 0; i < result->targets.count; i++) {
        CODEC_FIELD(codec, result->targets.items[i].totals);
        CODEC_FIELD(codec, result->targets.items[i].obstructed);
        codec_string(codec, &result->targets.items[i].why_unchecked);
    }
    CODEC_LIST(codec, &result->failures);
    for (uint32_t i = 0; i < result->failures.count; i++) {
        CODEC_FIELD(codec, result->failures.items[i].position);
        CODEC_FIELD(codec, result->failures.items[i].target);
        codec_bytes(codec, &result->failures.items[i].packed);
        codec_string(codec, &result->failures.items[i].known_hang);
    }
    CODEC_LIST(codec, &result->uses);
    if (result->uses.count)
        codec_raw(codec, result->uses.items, result->uses.count * sizeof(Use));
    CODEC_FIELD(codec, result->lost);
    codec_string(codec, &result->why_lost);
}

static Recipe recipe_at(const Assignment *assignment, const Task *task, uint64_t position) {
    Recipe recipe = assignment->recipe;
    if (steering_applies(assignment_seed(assignment, position)))
        recipe.avoided = task->avoided;
    return recipe;
}

static bool is_sampled(uint64_t position, uint64_t seed) {
    Random random = random_seeded(seed, SAMPLING_PURPOSE);
    return position < ALWAYS_SAMPLED || random_chance(&random, 1, SAMPLING);
}

// A shader that hangs a GPU loses the device as surely as one that crashes it.
static void watch_device(const Assignment *assignment, const Target *target,
                         const Verdict *verdict) {
    if (assignment->stop_at_lost_device && target->is_foreign &&
        verdict->culprit_index == target->translators.count &&
        (verdict->kind == VERDICT_TIMEOUT ||
         (verdict->kind == VERDICT_CRASH && strstr(verdict->message, "DEVICE_LOST"))))
        *assignment->stop = STOP_DEVICE_LOST;
}

typedef struct {
    const Assignment *assignment;
    const Task *task;
    Target *const *targets;
    Arena *lasting, *scratch; // for the result, and for one case
    BatchResult result;
} Batch;

typedef struct {
    Verdict verdict;
    const char *known_hang;
} Outcome;

static void count_outcome(Batch *batch, uint64_t position, uint32_t target, const Case *test_case,
                          const Outcome *outcome) {
    const Verdict *verdict = &outcome->verdict;
    TargetResult *counts = &batch->result.targets.items[target];
    totals_count(&counts->totals, verdict);
    counts->obstructed += verdict->obstructed;
    if (verdict_is_finding(verdict->kind)) {
        LIST_PUSH(batch->lasting, &batch->result.failures,
                  (Failure){position, target, failure_pack(batch->lasting, test_case, verdict),
                            outcome->known_hang});
        watch_device(batch->assignment, batch->targets[target], verdict);
    } else if (verdict->obstructed || (verdict->kind != VERDICT_AGREE && !counts->why_unchecked)) {
        counts->why_unchecked = arena_strdup(batch->lasting, verdict->message);
    }
}

// Waiting out a frequent hang each time would be all that a campaign did. So once the run has met
// one, a case first gets a short timeout, and the full one only if no known hang accounts for it.
static bool check_around_hangs(const Batch *batch, const SeedCase *made, Target *target,
                               Outcome *outcome, Error *error) {
    const Strings *hangs = &batch->task->known.signatures;
    Target hasty = *target;
    hasty.spec.timeout = MAX(target->spec.timeout / HANG_TIMEOUT_SHARE,
                             batch->task->usual_seconds * HANG_USUAL_CASES);
    if (hangs->count && hasty.spec.timeout < target->spec.timeout) {
        if (!seed_check(batch->scratch, made, &hasty, &outcome->verdict, error))
            return false;
        if (outcome->verdict.kind != VERDICT_TIMEOUT)
            return true;
        Prepared prepared = made->prepared;
        Verdict verdict = outcome->verdict;
        const uint32_t index =
            signature_recognise(batch->scratch, hangs, &hasty, &prepared, &verdict);
        outcome->known_hang = index == NONE ? nullptr : hangs->items[index];
    }
    return outcome->known_hang ||
           seed_check(batch->scratch, made, target, &outcome->verdict, error);
}

// A mutant may be past shdiff's limits. A generated case that is, is shdiff's fault.
static bool check_seed(const Batch *batch, const Recipe *recipe, uint64_t seed, Target *target,
                       SeedCase *made, Outcome *outcome, Error *error) {
    if (seed_case(batch->scratch, recipe, seed, target, made, error))
        return check_around_hangs(batch, made, target, outcome, error);
    outcome->verdict = (Verdict){.kind = VERDICT_UNSUPPORTED, .message = error->message};
    return recipe->parents.count && error->kind == ERROR_UNSUPPORTED;
}

static void check_position(Batch *batch, uint64_t position) {
    const uint64_t seed = assignment_seed(batch->assignment, position);
    const Recipe recipe = recipe_at(batch->assignment, batch->task, position);
    BatchResult *result = &batch->result;
    SeedCase made = {};
    bool to_sample = is_sampled(position, seed);
    for (uint32_t i = 0; i < result->targets.count && *batch->assignment->stop != STOP_DEVICE_LOST;
         i++) {
        Outcome outcome = {};
        Error error;
        if (!check_seed(batch, &recipe, seed, batch->targets[i], &made, &outcome, &error)) {
            result->lost++;
            result->why_lost = arena_printf(
                batch->lasting, "%s: %s", seed_name(batch->scratch, &recipe, seed), error.message);
            break;
        }
        const Case *test_case = &made.prepared.test_case;
        count_outcome(batch, position, i, test_case, &outcome);
        if (i == 0 && made.made_for)
            result->instructions += test_case->shaders.items[0].module->instruction_count;
        if (to_sample && outcome.verdict.tally.checked) {
            coverage_measure(batch->scratch, &made.prepared, batch->lasting, &result->uses);
            result->sampled++;
            to_sample = false;
        }
    }
    result->steered += steering_applies(seed);
    result->count++;
}

static void run_batch(const Assignment *assignment, Arena *arena, Target *const *targets,
                      const Task *task, Codec *reply) {
    static Arena *scratch; // its pages serve every batch of this worker
    if (!scratch)
        scratch = arena_create();
    Batch batch = {assignment, task, targets, arena, scratch, {}};
    BatchResult *result = &batch.result;
    for (uint32_t i = 0; i < assignment->target_count; i++)
        LIST_PUSH(arena, &result->targets, (TargetResult){});
    const double start = clock_seconds();
    while (result->count < task->count && result->seconds < BATCH_SECONDS && !*assignment->stop) {
        arena_reset(scratch);
        check_position(&batch, task->position + result->count);
        result->seconds = clock_seconds() - start;
    }
    codec_batch_result(reply, result);
}

typedef struct {
    const Assignment *assignment;
    const Target *target;
} Watch;

static void watch_other_bug(void *context, const Prepared *prepared, const Verdict *verdict) {
    const Watch *watch = context;
    (void)prepared;
    watch_device(watch->assignment, watch->target, verdict);
}

// A leftover's verdict is an earlier compiler's. Gives nothing if today's passes the case.
static Bytes fresh_failure(Arena *arena, Target *target, const Task *task) {
    if (task->kind != TASK_LEFTOVER)
        return task->failure;
    FindingCase found;
    if (!failure_unpack(arena, task->failure, &found, &(Error){}))
        return (Bytes){};
    const Verdict verdict = check_frozen(arena, &found.test_case, target);
    return finding_verdicts_alike(verdict.kind, found.verdict.kind)
               ? failure_pack(arena, &found.test_case, &verdict)
               : (Bytes){};
}

static void run_diagnosis(const Assignment *assignment, Arena *arena, Target *target,
                          const Task *task, Codec *reply) {
    const Recipe recipe = recipe_at(assignment, task, task->position);
    const GenerateOptions generator = recipe_options(&recipe, target);
    const ReductionOptions options = {.generator = &generator,
                                      .jobs = 1,
                                      .seconds = assignment->reduce_seconds,
                                      .stop = assignment->stop,
                                      .other_bug = watch_other_bug,
                                      .context = &(Watch){assignment, target}};
    Diagnosis diagnosis;
    const Bytes failure = fresh_failure(arena, target, task);
    if (!failure.size || !diagnose(arena, failure, target, &task->known,
                                   task->may_reduce ? &options : nullptr, &diagnosis, &(Error){}))
        diagnosis = (Diagnosis){};
    codec_diagnosis(reply, &diagnosis);
}

void task_run(const void *context, Arena *arena, Target *const *targets, Codec *request,
              Codec *reply) {
    Task task = {};
    codec_task(request, &task);
    if (task.kind == TASK_BATCH)
        run_batch(context, arena, targets, &task, reply);
    else
        run_diagnosis(context, arena, targets[task.target], &task, reply);
}
