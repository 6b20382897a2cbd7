// shdiff show: one finding, with its wrong lanes, its shader and its past.
#include "harness/cli/command.h"
#include "reports/finding_report.h"
#include "reports/store/store.h"
#include "reports/verdict_report.h"

typedef struct {
    bool original;
} Settings;

static const Option options[] = {
    {"original", 0, OPTION_FLAG, offsetof(Settings, original), nullptr,
     "the case as it was found, before reduction"},
    {},
};

static bool read_details(const Invocation *invocation, Store *store, FindingDetails *details,
                         Error *error) {
    Arena *arena = invocation->arena;
    const Settings *settings = invocation->settings;
    if (!store_finding(store, arena, invocation->operands.items[0], &details->finding, error))
        return false;
    const int64_t id = details->finding.id;
    return store_case(store, arena, id, settings->original ? CASE_ORIGINAL : CASE_SMALLEST,
                      &details->shown, error) &&
           store_sightings(store, arena, id, &details->sightings, error) &&
           store_history(store, arena, id, &details->history, error);
}

static int run(const Invocation *invocation, Error *error) {
    FindingDetails details;
    Store *store = store_open(invocation->db, STORE_READ, error);
    const bool done = store && read_details(invocation, store, &details, error);
    store_close(store);
    if (!done)
        return EXIT_CANNOT_RUN;
    if (invocation->json)
        json_print(stdout, finding_details_json(invocation->arena, &details));
    else
        finding_details_print(invocation->arena, stdout, &details);
    return EXIT_AGREE;
}

const Command command_show = {
    .name = "show",
    .usage = "ID",
    .summary = "Show one finding: its wrong lanes, its shader and its past",
    .examples = "shdiff show 1\n",
    .shared = TAKES_DB | TAKES_JSON,
    .min_operands = 1,
    .max_operands = 1,
    .options = options,
    .settings_size = sizeof(Settings),
    .run = run,
};
