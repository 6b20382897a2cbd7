// shdiff report: the database as static HTML.
#include "reports/html/report.h"
#include "harness/cli/command.h"
#include "harness/export.h"
#include "reports/text.h"
#include "reports/verdict_report.h"

static int run(const Invocation *invocation, Error *error) {
    Arena *arena = invocation->arena;
    if (!invocation->output)
        return error_set(error, ERROR_INPUT, "report needs -o DIR");
    Store *store = store_open(invocation->db, STORE_READ, error);
    uint32_t count = 0;
    const bool written =
        store && report_write(arena, store, basename(invocation->db), export_finding_files,
                              invocation->output, &count, error);
    store_close(store);
    if (!written)
        return EXIT_CANNOT_RUN;
    const char *index = path_join(arena, invocation->output, "index.html");
    if (invocation->json)
        json_print(stdout,
                   json_pack("{so sI}", "index", text_json(index), "findings", (json_int_t)count));
    else
        printf("Wrote %s, with %s\n", text_printable(arena, index),
               text_count(arena, count, "finding"));
    return EXIT_AGREE;
}

const Command command_report = {
    .name = "report",
    .usage = "-o DIR",
    .summary = "Write the findings, trends, coverage and sweeps as static HTML",
    .examples = "shdiff report -o report/\n"
                "shdiff report --db nightly.db -o public/\n",
    .shared = TAKES_DB | TAKES_OUTPUT | TAKES_JSON,
    .run = run,
};
