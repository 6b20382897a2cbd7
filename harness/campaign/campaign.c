// The coordinator's loop: keep every worker busy, failures before new seeds, and save as it goes.
#include "harness/campaign/coordinator.h"

#include "harness/campaign/stop.h"
#include "harness/reduction/signature.h"

#include <math.h>

static constexpr double BATCH_AIM_SECONDS = 0.1;
static constexpr double WAIT_SECONDS = 0.1;
enum {
    LARGEST_BATCH = 512,
    SAVE_SECONDS = 2,
    SAVE_COVERAGE_SECONDS = 30,
    // After a signal: to finish what is under way, and then to hand in the best so far.
    GRACE_SECONDS = 4,
    HANDING_IN_SECONDS = 2,
};

void campaign_enqueue(Campaign *campaign, Task task) {
    Arena *arena = nullptr;
    if (task.kind != TASK_BATCH) {
        arena = arena_create();
        task.failure.data = arena_copy(arena, task.failure.data, task.failure.size);
        task.signature = arena_strdup(arena, task.signature);
    }
    LIST_PUSH(campaign->arena, &campaign->pending, (Pending){.task = task, .arena = arena});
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

static bool any_target_works(const CampaignResult *result) {
    for (uint32_t i = 0; i < result->run.targets.count; i++)
        if (!result->health[i].has_stopped)
            return true;
    return false;
}

static bool wants_more_seeds(const Campaign *campaign) {
    const CampaignOptions *options = campaign->options;
    return !*campaign->signalled && any_target_works(campaign->result) &&
           (!options->cases || campaign->next_position < options->cases) &&
           (!options->findings || campaign->status.open_findings < options->findings) &&
           (options->seconds <= 0 || clock_seconds() - campaign->started < options->seconds);
}

// Long enough to make its messages cheap. Short enough to bring few failures at once, and to let
// the workers come to the end of the `left` seeds together.
static uint32_t batch_size(const Campaign *campaign, uint64_t left) {
    const uint64_t cases = campaign->result->run.cases;
    const double by_time = BATCH_AIM_SECONDS * (double)cases / (campaign->checking_seconds + 1e-6);
    const uint64_t by_failures = cases / (campaign->failures + 1);
    const uint64_t size = MIN(MIN((uint64_t)by_time, by_failures), left / campaign->options->jobs);
    return (uint32_t)MAX(1, MIN(size, LARGEST_BATCH));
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
            campaign_enqueue(campaign, steering->scouts[i]);
        if (scouts)
            return true;
        steering_start_round(steering);
    }
    const uint64_t limit = campaign->options->cases ? campaign->options->cases : UINT64_MAX;
    const uint64_t left = MIN(limit, steering->round_end) - campaign->next_position;
    const Task batch = {.kind = TASK_BATCH,
                        .position = campaign->next_position,
                        .count = batch_size(campaign, left),
                        .avoided = steering->avoided};
    campaign_enqueue(campaign, batch);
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
    Task *task = &pending->task;
    const bool is_fresh = task->kind == TASK_FAILURE || task->kind == TASK_OTHER_BUG;
    task->may_reduce =
        options->reduce && (!is_fresh || is_worth_reducing(&campaign->reductions[task->target]));
    Task sent = *task;
    if (is_fresh || task->kind == TASK_LEFTOVER)
        sent.known = (KnownBugs){ledger_known(campaign->ledger, campaign->scratch),
                                 is_fresh && intake_wants_guesses(campaign)};
    if (task->kind == TASK_BATCH && campaign->calm_cases) {
        sent.known.signatures = ledger_hangs(campaign->ledger);
        sent.usual_seconds = campaign->calm_seconds / (double)campaign->calm_cases;
    }
    Codec codec = codec_writer(campaign->scratch);
    codec_task(&codec, &sent);
    const double allowance = pool_case_allowance(&options->targets);
    pending->ticket = ++campaign->tickets;
    pool_submit(campaign->pool, pending->ticket, codec_result(&codec),
                task->kind == TASK_BATCH ? allowance : 10 * allowance + options->reduce_seconds,
                task->careful);
}

static void fill_pool(Campaign *campaign) {
    for (uint32_t i = 0; !*campaign->assignment.stop && pool_has_room(campaign->pool); i++) {
        if (i == campaign->pending.count && !queue_more(campaign))
            break;
        if (!campaign->pending.items[i].ticket)
            submit(campaign, &campaign->pending.items[i]);
    }
}

static bool take_completion(Campaign *campaign, Completion *done, Error *error) {
    if (done->error.kind == ERROR_INPUT) {
        *error = done->error;
        return false;
    }
    uint32_t index = 0;
    while (campaign->pending.items[index].ticket != done->ticket)
        index++;
    const bool taken =
        intake_completion(campaign, campaign->pending.items[index].task, done, error);
    forget(campaign, index);
    return taken;
}

// The run's next seed never passes a failure that is not yet logged.
static bool save(Campaign *campaign, bool with_coverage, Error *error) {
    Run *run = &campaign->result->run;
    uint64_t settled = MIN(campaign->next_position, campaign->first_unchecked);
    for (uint32_t i = 0; i < campaign->pending.count; i++) {
        const Task *task = &campaign->pending.items[i].task;
        if (task->kind != TASK_SCOUT && task->kind != TASK_LEFTOVER)
            settled = MIN(settled, task->position);
    }
    run->next_seed = assignment_seed(&campaign->assignment, settled);
    campaign->saved = clock_seconds();
    if (!with_coverage)
        return ledger_save(campaign->ledger, nullptr, error);
    campaign->coverage_saved = campaign->saved;
    const Coverages coverage = coverage_rows(campaign->scratch, campaign->coverage);
    return ledger_save(campaign->ledger, &coverage, error);
}

static uint32_t reductions_under_way(const Campaign *campaign) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < campaign->pending.count; i++)
        count +=
            campaign->pending.items[i].ticket && campaign->pending.items[i].task.kind != TASK_BATCH;
    return count;
}

// False once the workers are not to be waited for: a compiler that hangs must not hold up Ctrl-C.
static bool keep_time(Campaign *campaign) {
    const double now = clock_seconds();
    campaign->result->run.seconds = now - campaign->started;
    if (*campaign->signalled)
        campaign->closing = MIN(campaign->closing, now + GRACE_SECONDS);
    if (now >= campaign->closing && !*campaign->assignment.stop)
        *campaign->assignment.stop = STOP_OUT_OF_TIME;
    return !*campaign->signalled || now < campaign->closing + HANDING_IN_SECONDS;
}

static bool coordinate(Campaign *campaign, Error *error) {
    for (fill_pool(campaign); keep_time(campaign) && !pool_is_idle(campaign->pool);) {
        Completion done;
        arena_reset(campaign->scratch);
        status_update(&campaign->status, campaign->scratch, reductions_under_way(campaign),
                      *campaign->signalled);
        if (pool_wait(campaign->pool, campaign->scratch, WAIT_SECONDS, &done) &&
            !take_completion(campaign, &done, error))
            return false;
        fill_pool(campaign);
        const double now = clock_seconds();
        if (now - campaign->saved >= SAVE_SECONDS &&
            !save(campaign, now - campaign->coverage_saved >= SAVE_COVERAGE_SECONDS, error))
            return false;
    }
    return true;
}

static bool finish(Campaign *campaign, Error *error) {
    bool logged = true;
    for (; campaign->pending.count; forget(campaign, 0))
        logged = logged && intake_abandoned(campaign, &campaign->pending.items[0].task, error);
    campaign->result->run.ended = true;
    return logged && save(campaign, true, error);
}

static bool queue_leftovers(Campaign *campaign, Error *error) {
    Leftovers leftovers = {};
    if (campaign->options->reduce &&
        !ledger_leftovers(campaign->ledger, campaign->scratch, &leftovers, error))
        return false;
    for (uint32_t i = 0; i < leftovers.count; i++)
        campaign_enqueue(campaign, (Task){.kind = TASK_LEFTOVER,
                                          .target = leftovers.items[i].target,
                                          .failure = leftovers.items[i].packed,
                                          .signature = leftovers.items[i].signature});
    return true;
}

static bool sum_up(Campaign *campaign, Error *error) {
    CampaignResult *result = campaign->result;
    result->device_lost = *campaign->assignment.stop == STOP_DEVICE_LOST;
    result->interrupted = *campaign->signalled != 0;
    result->deaths = pool_deaths(campaign->pool);
    result->last_death = pool_last_death(campaign->pool);
    for (Op op = 0; op < OP_COUNT; op++)
        if (op_set_has(&campaign->steering.avoided, op))
            LIST_PUSH(campaign->arena, &result->avoided, operations[op].name);
    return ledger_summary(campaign->ledger, campaign->arena, &result->seen, error);
}

static uint64_t first_seed_of_shard(const Run *run) {
    return run->first_seed +
           (run->shard + run->shards - run->first_seed % run->shards) % run->shards;
}

static bool run_on(Arena *arena, const CampaignOptions *options, Store *store,
                   CampaignResult *result, Error *error) {
    const Run *run = &result->run;
    Campaign campaign = {.options = options,
                         .result = result,
                         .arena = arena,
                         .assignment = {.recipe = options->recipe,
                                        .first_seed = first_seed_of_shard(run),
                                        .stride = run->shards,
                                        .target_count = options->targets.count,
                                        .reduce_seconds = options->reduce_seconds,
                                        .stop_at_lost_device = options->stop_at_lost_device},
                         .status =
                             status_create(run, options->announce_on_stderr ? stderr : stdout),
                         .coverage = NEW(arena, CoverageTable),
                         .reductions = NEW_ARRAY(arena, Reductions, options->targets.count),
                         .first_unchecked = UINT64_MAX};
    campaign.ledger = ledger_open(arena, store, run, status_announce, &campaign.status, error);
    if (!campaign.ledger)
        return false;
    campaign.signalled = stop_on_signals();
    campaign.assignment.stop = stop_flag_create();
    campaign.scratch = arena_create();
    campaign.steering = steering_create(options->steer && options->reduce);
    campaign.pool =
        pool_create(arena, &options->targets, options->jobs, task_run, &campaign.assignment);
    campaign.started = campaign.saved = campaign.coverage_saved = clock_seconds();
    campaign.closing = options->seconds > 0
                           ? campaign.started + options->seconds + options->reduce_seconds
                           : INFINITY;

    bool done = queue_leftovers(&campaign, error) && coordinate(&campaign, error);
    pool_stop(campaign.pool);
    done = finish(&campaign, done ? error : &(Error){}) && done && sum_up(&campaign, error);

    status_clear(&campaign.status);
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
        (CampaignResult){.run = {.command = options->recipe.artifacts.count ? "artifacts" : "fuzz",
                                 .arguments = options->arguments,
                                 .first_seed = options->seed,
                                 .next_seed = options->seed,
                                 .shard = options->shard,
                                 .shards = options->shards,
                                 .jobs = options->jobs},
                         .health = NEW_ARRAY(arena, TargetHealth, options->targets.count)};
    for (uint32_t i = 0; i < options->targets.count; i++)
        LIST_PUSH(arena, &result->run.targets, (RunTarget){.target = records[i]});
    Store *store = store_open(options->database, STORE_CREATE, error);
    const bool done = store && store_start_run(store, &result->run, options->resume, error) &&
                      run_on(arena, options, store, result, error);
    store_close(store);
    return done;
}
