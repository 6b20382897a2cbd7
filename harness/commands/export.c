// shdiff export: a stored finding as a folder that needs no shdiff.
#include "harness/export.h"
#include "harness/cli/command.h"
#include "reports/store/store.h"
#include "reports/text.h"
#include "reports/verdict_report.h"

typedef struct {
    bool original;
} Settings;

static void print_files(const Invocation *invocation, const ExportFiles *files) {
    if (!invocation->json) {
        printf("Wrote %s:", text_printable(invocation->arena, invocation->output));
        for (uint32_t i = 0; i < files->list.count; i++)
            printf(" %s", files->list.items[i].name);
        putchar('\n');
        return;
    }
    json_t *names = json_array();
    for (uint32_t i = 0; i < files->list.count; i++)
        json_array_append_new(names, json_string(files->list.items[i].name));
    json_print(stdout, json_pack("{so so so}", "folder", text_json(invocation->output), "files",
                                 names, "commands", text_json(files->commands)));
}

static int run(const Invocation *invocation, Error *error) {
    Arena *arena = invocation->arena;
    const Settings *settings = invocation->settings;
    if (!invocation->output)
        return error_set(error, ERROR_INPUT, "export needs -o DIR");
    Store *store = store_open(invocation->db, STORE_READ, error);
    Finding finding;
    FindingCase found;
    ExportFiles files;
    const bool written =
        store && store_finding(store, arena, invocation->operands.items[0], &finding, error) &&
        store_case(store, arena, finding.id, settings->original ? CASE_ORIGINAL : CASE_SMALLEST,
                   &found, error) &&
        export_finding_files(arena, &found, finding.signature, &files, error) &&
        export_write(arena, &files, invocation->output, error);
    store_close(store);
    if (written)
        print_files(invocation, &files);
    return written ? EXIT_AGREE : EXIT_CANNOT_RUN;
}

static const Option options[] = {
    {"original", 0, OPTION_FLAG, offsetof(Settings, original), nullptr,
     "the case as it was found, not the reduced one"},
    {},
};

const Command command_export = {
    .name = "export",
    .usage = "ID -o DIR",
    .summary = "Write a finding as a bug report that needs no shdiff",
    .examples = "shdiff export 3 -o bug-3/\n",
    .shared = TAKES_DB | TAKES_OUTPUT | TAKES_JSON,
    .min_operands = 1,
    .max_operands = 1,
    .options = options,
    .settings_size = sizeof(Settings),
    .run = run,
};
