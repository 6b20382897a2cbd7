// The coordinator's loop: keep every worker busy, failures before new seeds, and save as it goes.
#include "harness/campaign/campaign.h"

#include "harness/campaign/pool.h"
#include "harness/campaign/status.h"
#include "harness/campaign/steering.h"
#include "harness/campaign/stop.h"
#include "harness/reduction/signature.h"

static const double BATCH_AIM_SECONDS = 0.1, WAIT_SECONDS = 0.1;
enum { LARGEST_BATCH = 512, SAVE_SECONDS = 2, SAVE_COVERAGE_SECONDS = 30 };

// A task that is queued or with a worker.
typedef struct {
    Task task;
    Arena *arena; // for what it points at; null for a batch
    bool submitted;
} Pending;

// How reductions have ended on one target.
typedef struct {
    uint64_t finished, unfinished, skipped;
} Reductions;

typedef struct {
    const CampaignOptions *options;
    CampaignResult *result;
    Arena *arena, *scratch;
    Assignment assignment;
    Pool *pool;
    Ledger *ledger;
    Status status;
    Steering steering;
    CoverageTable *coverage;
    Reductions *reductions;
    LIST(Pending) pending;
    uint64_t next_position;   // the first that no batch has had
    uint64_t first_unchecked; // that was given up at a stop
    uint64_t failures;
    double checking_seconds;
    double started, saved, coverage_saved;
} Campaign;

static void enqueue(Campaign *campaign, Task task) {
    Arena *arena = nullptr;
    if (task.kind != TASK_BATCH) {
        arena = arena_create();
        task.failure.data = arena_copy(arena, task.failure.data, task.failure.size);
        task.recognised_as = arena_strdup(arena, task.recognised_as);
    }
    task.known = (Strings){};
    LIST_PUSH(campaign->arena, &campaign->pending, (Pending){task, arena, false});
}

static void forget(Campaign *campaign, uint32_t index) {
    Pending *pending = &campaign->pending.items[index];
    arena_destroy(pending->arena);
    memmove(pending, pending + 1, (--campaign->pending.count - index) * sizeof *pending);
}

static bool has_pending(const Campaign *campaign, TaskKind kind) {
    for (uint32_t i = 0; i < campaign->pending.count; i++)
        if (campaign->pending.items[i].task.kind == kind)
            return true;
    return false;
}

static bool wants_more_seeds(const Campaign *campaign) {
    const CampaignOptions *options = campaign->options;
    return !*campaign->assignment.stop &&
           (!options->cases || campaign->next_position < options->cases) &&
           (!options->findings || campaign->status.open_findings < options->findings) &&
           (options->seconds <= 0 || clock_seconds() - campaign->started < options->seconds);
}

// Long enough to make its messages cheap, and short enough to bring few failures at once.
static uint64_t batch_size(const Campaign *campaign) {
    const uint64_t cases = campaign->result->run.cases;
    const double by_time = BATCH_AIM_SECONDS * (double)cases / (campaign->checking_seconds + 1e-6);
    const uint64_t size = MIN((uint64_t)by_time, cases / (campaign->failures + 1));
    return MAX(1, MIN(size, LARGEST_BATCH));
}

// False if there is nothing to queue until some task has ended.
static bool queue_more(Campaign *campaign) {
    Steering *steering = &campaign->steering;
    if (!wants_more_seeds(campaign))
        return false;
    if (campaign->next_position == steering->round_end) {
        if (has_pending(campaign, TASK_BATCH) || has_pending(campaign, TASK_SCOUT))
            return false;
        const uint32_t scouts = steering_take_scouts(steering);
        for (uint32_t i = 0; i < scouts; i++)
            enqueue(campaign, steering->scouts[i]);
        if (scouts)
            return true;
        steering_start_round(steering);
    }
    const uint64_t limit = campaign->options->cases ? campaign->options->cases : UINT64_MAX;
    const uint64_t room = MIN(limit, steering->round_end) - campaign->next_position;
    const uint64_t size = batch_size(campaign);
    const Task batch = {.kind = TASK_BATCH,
                        .position = campaign->next_position,
                        .count = (uint32_t)MIN(size, room),
                        .avoided = steering->avoided};
    enqueue(campaign, batch);
    campaign->next_position += batch.count;
    return true;
}

// Where most reductions run out of time, as they do on hangs, only a few more are tried.
static bool is_worth_reducing(Reductions *reductions) {
    return reductions->unfinished <= reductions->finished + 2 ||
           signature_is_due(++reductions->skipped);
}

static void submit(Campaign *campaign, Pending *pending) {
    const CampaignOptions *options = campaign->options;
    Task task = pending->task;
    double seconds = pool_case_allowance(&options->targets);
    if (task.kind != TASK_BATCH) {
        const bool to_recognise = task.kind == TASK_FAILURE || task.kind == TASK_OTHER_BUG;
        if (to_recognise)
            task.known = ledger_known(campaign->ledger, campaign->scratch);
        task.may_reduce = options->reduce &&
                          (!to_recognise || is_worth_reducing(&campaign->reductions[task.target]));
        seconds = 10 * seconds + options->reduce_seconds;
    }
    Codec codec = codec_writer(campaign->scratch);
    codec_task(&codec, &task);
    pool_submit(campaign->pool, codec_result(&codec), seconds, task.careful);
    pending->submitted = true;
}

static void fill_pool(Campaign *campaign) {
    for (uint32_t i = 0; !*campaign->assignment.stop && pool_has_room(campaign->pool); i++) {
        if (i == campaign->pending.count && !queue_more(campaign))
            break;
        if (!campaign->pending.items[i].submitted)
            submit(campaign, &campaign->pending.items[i]);
    }
}

static void note_lost(Campaign *campaign, uint64_t count, const char *why) {
    if (count && !campaign->result->lost)
        campaign->result->why_lost = arena_strdup(campaign->arena, why);
    campaign->result->lost += count;
}

static const char *name_at(const Campaign *campaign, uint64_t position) {
    return seed_name(campaign->scratch, &campaign->assignment.recipe,
                     assignment_seed(&campaign->assignment, position));
}

// The case that kills every worker is found by halving its batch.
static void split_fatal_batch(Campaign *campaign, Task batch, const Error *death) {
    if (batch.count == 1) {
        note_lost(campaign, 1,
                  arena_printf(campaign->scratch, "%s: %s", name_at(campaign, batch.position),
                               death->message));
        campaign->result->run.cases++;
        return;
    }
    Task second = batch;
    batch.count /= 2;
    second.position += batch.count;
    second.count -= batch.count;
    enqueue(campaign, batch);
    enqueue(campaign, second);
}

static void count_batch(Campaign *campaign, const BatchResult *batch) {
    CampaignResult *result = campaign->result;
    result->run.cases += batch->count;
    result->run.instructions += batch->instructions;
    result->run.sampled_cases += batch->sampled;
    for (uint32_t i = 0; i < batch->targets.count; i++) {
        totals_add(&result->run.targets.items[i].totals, &batch->targets.items[i].totals);
        if (!result->why_unchecked[i])
            result->why_unchecked[i] =
                arena_strdup(campaign->arena, batch->targets.items[i].why_unchecked);
    }
    note_lost(campaign, batch->lost, batch->why_lost);
    coverage_add(campaign->coverage, &batch->uses);
    campaign->checking_seconds += batch->seconds;
    campaign->failures += batch->failures.count;
    campaign->steering.steered += batch->steered;
}

static void take_batch(Campaign *campaign, Task batch, Completion *done) {
    if (done->error.kind != ERROR_NONE) {
        split_fatal_batch(campaign, batch, &done->error);
        return;
    }
    BatchResult result = {};
    codec_batch_result(&done->result, &result);
    count_batch(campaign, &result);
    for (uint32_t i = 0; i < result.failures.count; i++) {
        const Failure *failure = &result.failures.items[i];
        const Task task = {.kind = TASK_FAILURE,
                           .position = failure->position,
                           .avoided = batch.avoided,
                           .careful = done->careful,
                           .target = failure->target,
                           .failure = failure->packed};
        enqueue(campaign, task);
        if (steering_applies(assignment_seed(&campaign->assignment, task.position)))
            steering_note_failure(&campaign->steering, &task);
    }
    batch.position += result.count;
    batch.count -= result.count;
    if (batch.count)
        enqueue(campaign, batch);
}

static bool enter(Campaign *campaign, const Task *task, const Diagnosis *diagnosis, Error *error) {
    return ledger_enter(campaign->ledger, campaign->scratch, task->target,
                        name_at(campaign, task->position), diagnosis, error);
}

// For a failure that no worker will say more about.
static bool enter_as_it_is(Campaign *campaign, const Task *task, Error *error) {
    if (task->kind == TASK_AUDIT)
        return enter(campaign, task, &(Diagnosis){.signature = task->recognised_as}, error);
    FindingCase found;
    if (!failure_unpack(campaign->scratch, task->failure, &found, error))
        return false;
    const Diagnosis diagnosis =
        diagnosis_unreduced(campaign->scratch, task->failure, &found.verdict);
    return enter(campaign, task, &diagnosis, error);
}

static bool take_recognised(Campaign *campaign, Task task, const Diagnosis *diagnosis,
                            Error *error) {
    if (task.kind == TASK_OTHER_BUG)
        return true;
    if (!campaign->options->reduce ||
        !signature_is_due(ledger_seen(campaign->ledger, diagnosis->signature) + 1))
        return enter(campaign, &task, diagnosis, error);
    task.kind = TASK_AUDIT;
    task.recognised_as = diagnosis->signature;
    enqueue(campaign, task);
    return true;
}

static bool take_diagnosis(Campaign *campaign, Task task, Completion *done, Error *error) {
    Diagnosis diagnosis = {};
    if (done->error.kind == ERROR_NONE)
        codec_diagnosis(&done->result, &diagnosis);
    task.careful = done->careful;
    if (task.kind == TASK_SCOUT) {
        if (diagnosis.reduced)
            signature_avoid(diagnosis.signature, &campaign->steering.avoided);
        return true;
    }
    if (!diagnosis.signature || (task.kind == TASK_AUDIT && !diagnosis.reduced))
        return enter_as_it_is(campaign, &task, error);
    if (!diagnosis.smallest.size)
        return take_recognised(campaign, task, &diagnosis, error);
    campaign->reductions[task.target].finished += diagnosis.reduced;
    campaign->reductions[task.target].unfinished += task.may_reduce && !diagnosis.reduced;
    for (uint32_t i = 0; task.kind != TASK_OTHER_BUG && i < diagnosis.others.count; i++) {
        Task other = task;
        other.kind = TASK_OTHER_BUG;
        other.failure = diagnosis.others.items[i];
        enqueue(campaign, other);
    }
    return enter(campaign, &task, &diagnosis, error);
}

static bool take_completion(Campaign *campaign, Completion *done, Error *error) {
    if (done->error.kind == ERROR_INPUT) {
        *error = done->error;
        return false;
    }
    Task task = {};
    codec_task(&done->task, &task);
    // The task stays pending meanwhile, so that no save puts the next seed past an unlogged
    // failure.
    uint32_t index = 0;
    for (const Pending *pending = campaign->pending.items;; pending++, index++)
        if (pending->submitted && pending->task.kind == task.kind &&
            pending->task.position == task.position && pending->task.target == task.target)
            break;
    bool taken = true;
    if (task.kind == TASK_BATCH)
        take_batch(campaign, task, done);
    else
        taken = take_diagnosis(campaign, task, done, error);
    forget(campaign, index);
    return taken;
}

static bool save(Campaign *campaign, bool with_coverage, Error *error) {
    Run *run = &campaign->result->run;
    uint64_t settled = MIN(campaign->next_position, campaign->first_unchecked);
    for (uint32_t i = 0; i < campaign->pending.count; i++)
        if (campaign->pending.items[i].task.kind != TASK_SCOUT)
            settled = MIN(settled, campaign->pending.items[i].task.position);
    run->next_seed = assignment_seed(&campaign->assignment, settled);
    campaign->saved = clock_seconds();
    if (!with_coverage)
        return ledger_save(campaign->ledger, nullptr, error);
    campaign->coverage_saved = campaign->saved;
    const Coverages coverage = coverage_rows(campaign->scratch, campaign->coverage);
    return ledger_save(campaign->ledger, &coverage, error);
}

// After a stop, failures are logged as they are, and unchecked seeds are left to the next run.
static bool abandon_pending(Campaign *campaign, Error *error) {
    for (; campaign->pending.count; forget(campaign, 0)) {
        const Task *task = &campaign->pending.items[0].task;
        if (task->kind == TASK_BATCH)
            campaign->first_unchecked = MIN(campaign->first_unchecked, task->position);
        else if (task->kind != TASK_SCOUT && !enter_as_it_is(campaign, task, error))
            return false;
    }
    return true;
}

static uint32_t reductions_under_way(const Campaign *campaign) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < campaign->pending.count; i++)
        count += campaign->pending.items[i].submitted &&
                 campaign->pending.items[i].task.kind != TASK_BATCH;
    return count;
}

static bool coordinate(Campaign *campaign, Error *error) {
    Run *run = &campaign->result->run;
    for (fill_pool(campaign); !pool_is_idle(campaign->pool);) {
        Completion done;
        arena_reset(campaign->scratch);
        if (pool_wait(campaign->pool, campaign->scratch, WAIT_SECONDS, &done) &&
            !take_completion(campaign, &done, error))
            return false;
        fill_pool(campaign);
        const double now = clock_seconds();
        run->seconds = now - campaign->started;
        if (now - campaign->saved >= SAVE_SECONDS &&
            !save(campaign, now - campaign->coverage_saved >= SAVE_COVERAGE_SECONDS, error))
            return false;
        status_update(&campaign->status, campaign->scratch, reductions_under_way(campaign));
    }
    if (!abandon_pending(campaign, error))
        return false;
    run->ended = true;
    return save(campaign, true, error);
}

static bool sum_up(Campaign *campaign, Error *error) {
    CampaignResult *result = campaign->result;
    result->device_lost = *campaign->assignment.stop == STOP_DEVICE_LOST;
    result->interrupted = *campaign->assignment.stop > 0;
    result->deaths = pool_deaths(campaign->pool);
    result->last_death = pool_last_death(campaign->pool);
    for (Op op = 0; op < OP_COUNT; op++)
        if (op_set_has(&campaign->steering.avoided, op))
            LIST_PUSH(campaign->arena, &result->avoided, operations[op].name);
    return ledger_summary(campaign->ledger, campaign->arena, &result->seen, error);
}

static bool run_on(Arena *arena, const CampaignOptions *options, Store *store,
                   CampaignResult *result, Error *error) {
    const Run *run = &result->run;
    Campaign campaign = {
        .options = options,
        .result = result,
        .arena = arena,
        .assignment = {.recipe = options->recipe,
                       .first_seed =
                           run->first_seed +
                           (run->shard + run->shards - run->first_seed % run->shards) % run->shards,
                       .stride = run->shards,
                       .target_count = options->targets.count,
                       .reduce_seconds = options->reduce_seconds,
                       .stop_at_lost_device = options->stop_at_lost_device},
        .status = status_create(run, options->announce_on_stderr ? stderr : stdout),
        .coverage = NEW(arena, CoverageTable),
        .reductions = NEW_ARRAY(arena, Reductions, options->targets.count),
        .first_unchecked = UINT64_MAX};
    campaign.ledger = ledger_open(arena, store, run, status_announce, &campaign.status, error);
    if (!campaign.ledger)
        return false;
    campaign.assignment.stop = stop_on_signals();
    campaign.scratch = arena_create();
    campaign.steering = steering_create(options->steer && options->reduce);
    campaign.pool =
        pool_create(arena, &options->targets, options->jobs, task_run, &campaign.assignment);
    campaign.started = campaign.saved = campaign.coverage_saved = clock_seconds();

    const bool done = coordinate(&campaign, error) && sum_up(&campaign, error);

    status_clear(&campaign.status);
    pool_destroy(campaign.pool);
    while (campaign.pending.count)
        forget(&campaign, 0);
    steering_destroy(&campaign.steering);
    arena_destroy(campaign.scratch);
    return done;
}

bool campaign_run(Arena *arena, const CampaignOptions *options, CampaignResult *result,
                  Error *error) {
    const TargetRecord *records = target_records(arena, &options->targets, error);
    if (!records)
        return false;
    *result =
        (CampaignResult){.run = {.command = options->recipe.artifacts.count ? "libfuzzer" : "fuzz",
                                 .first_seed = options->seed,
                                 .next_seed = options->seed,
                                 .shard = options->shard,
                                 .shards = options->shards,
                                 .jobs = options->jobs},
                         .why_unchecked = NEW_ARRAY(arena, const char *, options->targets.count)};
    for (uint32_t i = 0; i < options->targets.count; i++)
        LIST_PUSH(arena, &result->run.targets, (RunTarget){.target = records[i]});
    Store *store = store_open(options->database, STORE_CREATE, error);
    const bool done = store && store_start_run(store, &result->run, options->resume, error) &&
                      run_on(arena, options, store, result, error);
    store_close(store);
    return done;
}
