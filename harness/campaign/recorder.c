// A ledger, and diagnoses made in this process.
#include "harness/campaign/recorder.h"

#include "harness/campaign/ledger.h"
#include "harness/campaign/status.h"

struct Recorder {
    Target *const *targets;
    Store *store;
    Run run;
    Status status;
    Ledger *ledger;
    double started;
};

Recorder *recorder_open(Arena *arena, const char *database, const char *command,
                        Target *const *targets, uint32_t target_count, Error *error) {
    Recorder *recorder = NEW(arena, Recorder);
    *recorder = (Recorder){.targets = targets,
                           .store = store_open(database, STORE_CREATE, error),
                           .run = {.command = command, .shards = 1, .jobs = 1},
                           .status = status_create(&recorder->run, stderr),
                           .started = clock_seconds()};
    for (uint32_t i = 0; i < target_count; i++)
        LIST_PUSH(arena, &recorder->run.targets,
                  (RunTarget){.target = target_record(arena, targets[i])});
    if (recorder->store && store_start_run(recorder->store, &recorder->run, false, error))
        recorder->ledger = ledger_open(arena, recorder->store, &recorder->run, status_announce,
                                       &recorder->status, error);
    if (recorder->ledger)
        return recorder;
    store_close(recorder->store);
    return nullptr;
}

bool recorder_add(Recorder *recorder, Arena *arena, uint32_t target, const Case *test_case,
                  const Verdict *verdict, Error *error) {
    totals_count(&recorder->run.targets.items[target].totals, verdict);
    recorder->run.cases += target == 0;
    recorder->run.seconds = clock_seconds() - recorder->started;
    if (!verdict_is_finding(verdict->kind) || test_case->steps.count == 0)
        return true;
    const KnownBugs known = {.signatures = ledger_known(recorder->ledger, arena)};
    const ReductionOptions options = {.jobs = 1, .seconds = DEFAULT_REDUCE_SECONDS};
    Diagnosis diagnosis;
    return diagnose(arena, failure_pack(arena, test_case, verdict), recorder->targets[target],
                    &known, &options, &diagnosis, error) &&
           ledger_enter(recorder->ledger, arena, target, test_case->name, &diagnosis, error);
}

bool recorder_close(Recorder *recorder, Error *error) {
    recorder->run.seconds = clock_seconds() - recorder->started;
    recorder->run.ended = true;
    const bool saved = ledger_save(recorder->ledger, nullptr, error);
    store_close(recorder->store);
    return saved;
}

bool record_finished_run(const char *database, Run *run, Error *error) {
    run->shards = run->jobs = 1;
    run->ended = true;
    Store *store = store_open(database, STORE_CREATE, error);
    const bool done = store && store_start_run(store, run, false, error);
    store_close(store);
    return done;
}
