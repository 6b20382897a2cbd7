// shdiff merge: joins the databases of several machines or shards.
#include "harness/cli/command.h"
#include "reports/store/store.h"
#include "reports/text.h"
#include "reports/verdict_report.h"

static int run(const Invocation *invocation, Error *error) {
    Arena *arena = invocation->arena;
    if (!invocation->output) {
        error_set(error, ERROR_INPUT, "merge needs -o DB, the database to add to or make");
        return EXIT_CANNOT_RUN;
    }
    if (!store_merge(invocation->output, &invocation->operands, error))
        return EXIT_CANNOT_RUN;
    Findings findings;
    Runs runs;
    Store *store = store_open(invocation->output, STORE_READ, error);
    const bool done = store && store_findings(store, arena, &findings, error) &&
                      store_runs(store, arena, &runs, error);
    store_close(store);
    if (!done)
        return EXIT_CANNOT_RUN;
    if (invocation->json)
        json_print(stdout, json_pack("{si si}", "runs", runs.count, "findings", findings.count));
    else
        printf("%s holds %s and %s\n", text_printable(arena, invocation->output),
               text_count(arena, runs.count, "run"), text_count(arena, findings.count, "finding"));
    return EXIT_AGREE;
}

const Command command_merge = {
    .name = "merge",
    .usage = "DB... -o DB",
    .summary = "Join databases; their order and any repeats make no difference",
    .examples = "shdiff merge shard-*.db -o nightly.db\n",
    .shared = TAKES_OUTPUT | TAKES_JSON,
    .min_operands = 1,
    .max_operands = UINT32_MAX,
    .run = run,
};
