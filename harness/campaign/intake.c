// What the coordinator does with a finished task. A batch brings failures; a failure is recognised
// or reduced, and then logged; a reduction may bring other bugs.
#include "harness/campaign/coordinator.h"

#include "harness/reduction/signature.h"

// The most of a run, in percent, that known bugs may take: in audits, and in reductions of failures
// that were not recognised. A short run has some seconds more for each.
enum { AUDIT_PERCENT = 10, REPEAT_PERCENT = 30, HEAD_START_SECONDS = 10 };
// A target has stopped working when this many cases in a row show nothing, and that is this many
// times its usual gap. One that has never worked is given longer.
enum { SHORTEST_DROUGHT = 200, DROUGHT_GAPS = 50, FIRST_DROUGHT = 2000 };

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
    campaign_enqueue(campaign, batch);
    campaign_enqueue(campaign, second);
}

static uint64_t telling_cases(const Totals *totals) {
    return totals->verdicts[VERDICT_AGREE] + totals_failures(totals);
}

static void count_on_target(Campaign *campaign, uint32_t target, const TargetResult *batch) {
    Totals *totals = &campaign->result->run.targets.items[target].totals;
    TargetHealth *health = &campaign->result->health[target];
    totals_add(totals, &batch->totals);
    health->drought =
        telling_cases(&batch->totals) ? 0 : health->drought + totals_cases(&batch->totals);
    const uint64_t telling = telling_cases(totals), before = totals_cases(totals) - health->drought;
    const bool had_stopped = health->has_stopped;
    health->has_stopped =
        health->drought >=
        (telling ? MAX(SHORTEST_DROUGHT, DROUGHT_GAPS * before / telling) : FIRST_DROUGHT);
    const bool is_worse = batch->obstructed || (health->has_stopped && !had_stopped);
    if (!health->why_unchecked || (is_worse && !health->obstructed))
        health->why_unchecked = arena_strdup(campaign->arena, batch->why_unchecked);
    health->obstructed += batch->obstructed;
}

static void count_batch(Campaign *campaign, const BatchResult *batch) {
    Run *run = &campaign->result->run;
    run->cases += batch->count;
    run->instructions += batch->instructions;
    run->sampled_cases += batch->sampled;
    for (uint32_t i = 0; i < batch->targets.count; i++)
        count_on_target(campaign, i, &batch->targets.items[i]);
    note_lost(campaign, batch->lost, batch->why_lost);
    coverage_add(campaign->coverage, &batch->uses);
    campaign->checking_seconds += batch->seconds;
    if (!batch->failures.count) {
        campaign->calm_cases += batch->count;
        campaign->calm_seconds += batch->seconds;
    }
    campaign->failures += batch->failures.count;
    campaign->steering.steered += batch->steered;
}

static bool enter(Campaign *campaign, const Task *task, const Diagnosis *diagnosis, Error *error) {
    return ledger_enter(campaign->ledger, campaign->scratch, task->target,
                        name_at(campaign, task->position), diagnosis, error);
}

bool intake_abandoned(Campaign *campaign, const Task *task, Error *error) {
    if (task->kind == TASK_BATCH)
        campaign->first_unchecked = MIN(campaign->first_unchecked, task->position);
    if (task->kind == TASK_AUDIT)
        return enter(campaign, task, &(Diagnosis){.signature = task->signature}, error);
    if (task->kind != TASK_FAILURE && task->kind != TASK_OTHER_BUG)
        return true;
    FindingCase found;
    if (!failure_unpack(campaign->scratch, task->failure, &found, error))
        return false;
    const Diagnosis diagnosis =
        diagnosis_unreduced(campaign->scratch, task->failure, &found.verdict);
    return enter(campaign, task, &diagnosis, error);
}

static bool is_within(const Campaign *campaign, double seconds, uint32_t percent) {
    const double worked = campaign->result->run.seconds * campaign->options->jobs;
    return seconds < HEAD_START_SECONDS + worked * percent / 100;
}

bool intake_wants_guesses(const Campaign *campaign) {
    return !is_within(campaign, campaign->repeating_seconds, REPEAT_PERCENT);
}

static bool deserves_audit(const Campaign *campaign, const char *signature) {
    return campaign->options->reduce &&
           is_within(campaign, campaign->auditing_seconds, AUDIT_PERCENT) &&
           signature_is_due(ledger_seen(campaign->ledger, signature) + 1);
}

static bool take_recognised(Campaign *campaign, Task task, const Diagnosis *diagnosis,
                            Error *error) {
    if (task.kind == TASK_OTHER_BUG)
        return true;
    if (!deserves_audit(campaign, diagnosis->signature))
        return enter(campaign, &task, diagnosis, error);
    task.kind = TASK_AUDIT;
    task.signature = diagnosis->signature;
    campaign_enqueue(campaign, task);
    return true;
}

static bool take_diagnosis(Campaign *campaign, Task task, const Diagnosis *diagnosis,
                           Error *error) {
    if (!diagnosis->signature || (task.kind == TASK_AUDIT && !diagnosis->reduced))
        return intake_abandoned(campaign, &task, error);
    if (task.kind == TASK_LEFTOVER)
        return ledger_enter_leftover(campaign->ledger, campaign->scratch, task.target,
                                     task.signature, diagnosis, error);
    if (!diagnosis->smallest.size)
        return take_recognised(campaign, task, diagnosis, error);
    campaign->reductions[task.target].finished += diagnosis->reduced;
    campaign->reductions[task.target].unfinished += task.may_reduce && !diagnosis->reduced;
    for (uint32_t i = 0; task.kind != TASK_OTHER_BUG && i < diagnosis->others.count; i++) {
        Task other = task;
        other.kind = TASK_OTHER_BUG;
        other.failure = diagnosis->others.items[i];
        campaign_enqueue(campaign, other);
    }
    return enter(campaign, &task, diagnosis, error);
}

static bool take_batch(Campaign *campaign, Task batch, Completion *done, Error *error) {
    if (done->error.kind != ERROR_NONE) {
        split_fatal_batch(campaign, batch, &done->error);
        return true;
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
        if (!failure->known_hang)
            campaign_enqueue(campaign, task);
        else if (!take_recognised(campaign, task, &(Diagnosis){.signature = failure->known_hang},
                                  error))
            return false;
        if (steering_applies(assignment_seed(&campaign->assignment, task.position)))
            steering_note_failure(&campaign->steering, &task);
    }
    batch.position += result.count;
    batch.count -= result.count;
    if (batch.count)
        campaign_enqueue(campaign, batch);
    return true;
}

bool intake_completion(Campaign *campaign, Task task, Completion *done, Error *error) {
    if (task.kind == TASK_BATCH)
        return take_batch(campaign, task, done, error);
    Diagnosis diagnosis = {};
    if (done->error.kind == ERROR_NONE)
        codec_diagnosis(&done->result, &diagnosis);
    task.careful = done->careful;
    if (task.kind == TASK_AUDIT)
        campaign->auditing_seconds += done->seconds;
    else if (diagnosis.reduced && ledger_seen(campaign->ledger, diagnosis.signature))
        campaign->repeating_seconds += done->seconds;
    if (task.kind != TASK_SCOUT)
        return take_diagnosis(campaign, task, &diagnosis, error);
    if (diagnosis.reduced)
        signature_avoid(diagnosis.signature, &campaign->steering.avoided);
    return true;
}
