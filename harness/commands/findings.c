// shdiff findings: lists the database's findings, those that wait for a person first.
#include "harness/cli/command.h"
#include "reports/finding_report.h"
#include "reports/store/store.h"
#include "reports/verdict_report.h"

typedef struct {
    const char *state, *verdict, *target;
} Settings;

static const Option options[] = {
    {"state", 0, OPTION_TEXT, offsetof(Settings, state), "STATE",
     "only new, regressed, confirmed, ignored or fixed ones"},
    {"verdict", 0, OPTION_TEXT, offsetof(Settings, verdict), "VERDICT",
     "only those of one verdict"},
    {"target", 0, OPTION_TEXT, offsetof(Settings, target), "TEXT",
     "only those whose target's name holds this"},
    {},
};

static bool filter(const Settings *settings, Findings *findings, Error *error) {
    FindingState state = FINDING_NEW;
    VerdictKind verdict = VERDICT_AGREE;
    if (settings->state && !finding_state_parse(settings->state, &state, error))
        return false;
    if (settings->verdict && !finding_verdict_parse(settings->verdict, &verdict, error))
        return false;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < findings->count; i++) {
        const Finding *finding = &findings->items[i];
        if ((!settings->state || finding->state == state) &&
            (!settings->verdict || finding->verdict == verdict) &&
            (!settings->target || strstr(finding->target, settings->target)))
            findings->items[kept++] = *finding;
    }
    findings->count = kept;
    return true;
}

static int run(const Invocation *invocation, Error *error) {
    Arena *arena = invocation->arena;
    Findings findings;
    Store *store = store_open(invocation->db, STORE_READ, error);
    const bool done = store && store_findings(store, arena, &findings, error);
    store_close(store);
    if (!done || !filter(invocation->settings, &findings, error))
        return EXIT_CANNOT_RUN;
    if (invocation->json) {
        json_t *list = json_array();
        for (uint32_t i = 0; i < findings.count; i++)
            json_array_append_new(list, finding_json(arena, &findings.items[i]));
        json_print(stdout, list);
    } else if (findings.count) {
        findings_print(arena, stdout, &findings);
    } else {
        puts("no findings");
    }
    return EXIT_AGREE;
}

const Command command_findings = {
    .name = "findings",
    .usage = "[--state STATE] [--verdict VERDICT] [--target TEXT]",
    .summary = "List the findings in the database",
    .examples = "shdiff findings\nshdiff findings --state new --json --db nightly.db\n",
    .shared = TAKES_DB | TAKES_JSON,
    .options = options,
    .settings_size = sizeof(Settings),
    .run = run,
};
