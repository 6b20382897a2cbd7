// A fuzzing campaign. This process hands out seeds and failures to workers, and alone writes to the
// database.
#pragma once

#include "harness/campaign/ledger.h"
#include "harness/campaign/seeds.h"

typedef struct {
    TargetSpecs targets;
    Recipe recipe;
    const char *database;
    Strings arguments; // the command line, for the record
    bool resume;       // otherwise it starts at `seed`
    uint64_t seed;
    uint32_t shard, shards;
    uint32_t jobs;
    // Each of these three is 0 for no limit.
    uint64_t cases, findings;
    double seconds;
    bool reduce, steer;
    double reduce_seconds;
    bool stop_at_lost_device;
    bool announce_on_stderr;
} CampaignOptions;

typedef struct {
    const char *why_unchecked; // the message of a case that showed nothing, or null
    uint64_t obstructed;       // cases that a missing tool or a full disk kept from running
    uint64_t drought;          // the latest cases in a row that showed nothing
    bool has_stopped;          // those are too many for chance
} TargetHealth;

typedef struct {
    Run run;
    SeenList seen;
    TargetHealth *health; // for each target
    Strings avoided;      // operations that it steered away from
    uint64_t deaths;      // of workers
    const char *last_death;
    uint64_t lost; // cases that shdiff could not make or check, by a fault of its own
    const char *why_lost;
    bool interrupted, device_lost;
} CampaignResult;

bool campaign_run(Arena *arena, const CampaignOptions *options, CampaignResult *result,
                  Error *error);
