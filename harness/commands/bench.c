// shdiff bench: how long a shader takes to its first result, and for each invocation.
#include "harness/cli/command.h"
#include "harness/timing.h"
#include "reports/target_text.h"
#include "reports/verdict_report.h"

enum { DEFAULT_ROUNDS = 3 };

typedef struct {
    uint64_t rounds;
} Settings;

typedef LIST(Timing) Timings;

static json_t *figure_json(double figure) {
    return figure > 0 ? json_real(figure) : json_null();
}

static void print_json(const Timings *timings) {
    json_t *list = json_array();
    for (uint32_t i = 0; i < timings->count; i++) {
        const Timing *timing = &timings->items[i];
        const Verdict *verdict = &timing->verdict;
        json_array_append_new(
            list,
            json_pack("{so so so so so sI ss so sI}", "target", text_json(verdict->target),
                      "version", text_json(verdict->version), "entry", text_json(verdict->entry),
                      "first_result_ms", figure_json(timing->first_result_seconds * 1e3),
                      "ns_per_invocation", figure_json(timing->invocation_seconds * 1e9),
                      "invocations", (json_int_t)timing->lanes, "verdict",
                      verdict_name(verdict->kind), "message", text_json(verdict->message),
                      "checked", (json_int_t)verdict->tally.checked));
    }
    json_print(stdout, json_pack("{so}", "results", list));
}

static void add_figure(Table *table, double figure, int decimals) {
    if (figure > 0)
        table_cell(table, "%.*f", decimals, figure);
    else
        table_cell(table, "-");
}

static void print_table(Arena *arena, const Timings *timings) {
    Table table = {.arena = arena, .right_aligned = 1 << 2 | 1 << 3 | 1 << 4};
    table_headings(&table, "entry|target|first result, ms|ns/invocation|invocations|results");
    for (uint32_t i = 0; i < timings->count; i++) {
        const Timing *timing = &timings->items[i];
        table_row(&table);
        table_cell(&table, "%s", timing->verdict.entry ? timing->verdict.entry : "");
        table_cell(&table, "%s",
                   target_short_text(arena, timing->verdict.target, timing->verdict.version));
        add_figure(&table, timing->first_result_seconds * 1e3, 3);
        add_figure(&table, timing->invocation_seconds * 1e9, 2);
        add_figure(&table, timing->lanes, 0);
        table_cell(&table, "%s: %s", verdict_name(timing->verdict.kind),
                   verdict_summary(arena, &timing->verdict));
    }
    table_print(&table, stdout, 0);
}

static bool measure(const Invocation *invocation, Target *const *targets, Timings *timings,
                    Error *error) {
    Arena *arena = invocation->arena;
    const Settings *settings = invocation->settings;
    const char *path = invocation->operands.items[0];
    const uint32_t count = invocation->targets.count;
    TimingOptions options = {
        .rounds = settings->rounds ? (uint32_t)MIN(settings->rounds, UINT32_MAX) : DEFAULT_ROUNDS};
    LoadedList loaded = {};
    if (!triage_load(arena, path, &invocation->triage, &loaded, error) ||
        !triage_inputs(arena, path, &loaded, &invocation->triage, &options.draw, error))
        return false;
    for (uint32_t i = 0; i < loaded.count; i++) {
        LIST_RESERVE(arena, timings, count);
        *error = loaded.items[i].error;
        if (error->kind != ERROR_NONE ||
            !timing_measure(arena, &loaded.items[i].test_case, &options, targets, count,
                            &timings->items[timings->count], error))
            return error_prefix(error, "%s", path);
        timings->count += count;
    }
    return true;
}

static int run(const Invocation *invocation, Error *error) {
    timing_use_one_core();
    Target **targets =
        targets_open(invocation->arena, &invocation->targets, invocation->isolation, error);
    if (!targets)
        return EXIT_CANNOT_RUN;
    Timings timings = {};
    const bool measured = measure(invocation, targets, &timings, error);
    targets_close(targets, invocation->targets.count);
    if (!measured)
        return EXIT_CANNOT_RUN;
    if (invocation->json)
        print_json(&timings);
    else
        print_table(invocation->arena, &timings);
    VerdictKind worst = VERDICT_UNDEFINED;
    for (uint32_t i = 0; i < timings.count; i++)
        worst = verdict_worse(worst, timings.items[i].verdict.kind);
    return verdict_exit_code(worst);
}

static const Option options[] = {
    {"rounds", 0, OPTION_COUNT, offsetof(Settings, rounds), "N",
     "turns that each backend takes; the fastest counts (default: 3)"},
    {},
};

const Command command_bench = {
    .name = "bench",
    .usage = "FILE",
    .summary = "Time a shader on each backend, on one core, and check the results",
    .examples = "shdiff bench a.spv -b jit -b ref -b vulkan:llvmpipe\n"
                "shdiff bench a.spv --groups 1024 --json\n",
    .shared = TAKES_TARGETS | TAKES_FILES | TAKES_SEED | TAKES_JSON,
    .min_operands = 1,
    .max_operands = 1,
    .options = options,
    .settings_size = sizeof(Settings),
    .run = run,
};
