// shdiff mark: sets a finding's state by hand.
#include "harness/cli/command.h"
#include "reports/finding_report.h"
#include "reports/store/store.h"
#include "reports/verdict_report.h"

#include <inttypes.h>

typedef struct {
    const char *note;
} Settings;

static const Option options[] = {
    {"note", 0, OPTION_TEXT, offsetof(Settings, note), "TEXT", "why, or where it was reported"},
    {},
};

static int run(const Invocation *invocation, Error *error) {
    Arena *arena = invocation->arena;
    const Settings *settings = invocation->settings;
    const char *const *operands = invocation->operands.items;
    if (settings->note && invocation->operands.count > 2) {
        error_set(error, ERROR_INPUT, "give the note once: with --note, or after the state");
        return EXIT_CANNOT_RUN;
    }
    const char *note = invocation->operands.count > 2 ? operands[2] : settings->note;
    FindingState state;
    if (!finding_state_parse(operands[1], &state, error))
        return EXIT_CANNOT_RUN;
    Finding before, after;
    Store *store = store_open(invocation->db, STORE_UPDATE, error);
    const bool done = store && store_finding(store, arena, operands[0], &before, error) &&
                      store_change_state(store, before.id, state, "mark", note, error) &&
                      store_finding(store, arena, operands[0], &after, error);
    store_close(store);
    if (!done)
        return EXIT_CANNOT_RUN;
    if (invocation->json)
        json_print(stdout, finding_json(arena, &after));
    else
        printf("finding %" PRId64 " was %s, and is now %s\n", after.id,
               finding_state_name(before.state), finding_state_name(after.state));
    return EXIT_AGREE;
}

const Command command_mark = {
    .name = "mark",
    .usage = "ID STATE [NOTE]",
    .summary = "Set a finding's state: new, confirmed, ignored, fixed or regressed",
    .examples = "shdiff mark 3 confirmed --note 'reported upstream'\nshdiff mark 4 ignored\n",
    .shared = TAKES_DB | TAKES_JSON,
    .min_operands = 2,
    .max_operands = 3,
    .options = options,
    .settings_size = sizeof(Settings),
    .run = run,
};
