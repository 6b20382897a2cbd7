// The state of a campaign's coordinator, shared by campaign.c, which hands tasks out, and intake.c,
// which takes their results in.
#pragma once

#include "harness/campaign/campaign.h"
#include "harness/campaign/pool.h"
#include "harness/campaign/status.h"
#include "harness/campaign/steering.h"

// A task that is queued or with a worker.
typedef struct {
    Task task;
    Arena *arena;    // for what it points at; null for a batch
    uint64_t ticket; // 0 until it is submitted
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
    const volatile sig_atomic_t *signalled;
    Pool *pool;
    Ledger *ledger;
    Status status;
    Steering steering;
    CoverageTable *coverage;
    Reductions *reductions;
    LIST(Pending) pending;
    uint64_t tickets;
    uint64_t next_position;   // the first that no batch has had
    uint64_t first_unchecked; // that was given up at a stop
    uint64_t failures;
    // Of the batches that had no failure.
    uint64_t calm_cases;
    double calm_seconds;
    // The workers' time: on batches, on audits, and on other reductions that ended in a known bug.
    double checking_seconds, auditing_seconds, repeating_seconds;
    // On the clock. Work that is under way at `closing` is cut short.
    double started, closing, saved, coverage_saved;
} Campaign;

// Copies what the task points at.
void campaign_enqueue(Campaign *campaign, Task task);

// Whether known bugs have taken so much of the run that a guess must do in place of a reduction.
bool intake_wants_guesses(const Campaign *campaign);
// Counts or logs what a worker made of a task, and queues what follows from it.
bool intake_completion(Campaign *campaign, Task task, Completion *done, Error *error);
// For a task that no worker will finish. A failure is logged as it is, and unchecked seeds are left
// to the next run.
bool intake_abandoned(Campaign *campaign, const Task *task, Error *error);
