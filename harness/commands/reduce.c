// shdiff reduce: makes a failing shader small, and writes a folder that reproduces the bug.
#include "reducers/reduce.h"
#include "core/process.h"
#include "harness/campaign/failure.h"
#include "harness/campaign/recorder.h"
#include "harness/campaign/stop.h"
#include "harness/check/check.h"
#include "harness/cli/command.h"
#include "harness/export.h"
#include "harness/reduction/front_end.h"
#include "harness/reduction/signature.h"
#include "reports/text.h"
#include "reports/verdict_report.h"

#include <unistd.h>

enum { TEST_DRAWS = 8, PLAIN_PROGRESS_SECONDS = 10 };

typedef struct {
    const char *test;
    double seconds;
} Settings;

typedef struct {
    Arena *arena;
    bool on_terminal;
    double shown_at;
    LIST(Bytes) others; // packed failures
} Watcher;

static void show_progress(void *context, const ReductionProgress *progress) {
    Watcher *const watcher = context;
    const double now = clock_seconds();
    if (now - watcher->shown_at < (watcher->on_terminal ? 0.1 : PLAIN_PROGRESS_SECONDS))
        return;
    watcher->shown_at = now;
    fprintf(stderr, "%sinstructions %u, lanes %u, attempts %u: %s%s",
            watcher->on_terminal ? "\r\033[K" : "", progress->instructions, progress->lanes,
            progress->attempts, progress->step, watcher->on_terminal ? "" : "\n");
}

static void keep_other(void *context, const Prepared *prepared, const Verdict *verdict) {
    Watcher *const watcher = context;
    LIST_PUSH(watcher->arena, &watcher->others,
              failure_pack(watcher->arena, &prepared->test_case, verdict));
}

static bool find_by_target(const Invocation *invocation, Target *target, TriageResult *found,
                           Error *error) {
    const char *const path = invocation->operands.items[0];
    TriageResults results = {};
    if (!triage_file(invocation->arena, path, &invocation->triage, &target, 1, &results, error))
        return false;
    *found = results.items[0];
    for (uint32_t i = 1; i < results.count && !verdict_is_finding(found->verdict.kind); i++)
        if (verdict_is_finding(results.items[i].verdict.kind))
            *found = results.items[i];
    return verdict_is_finding(found->verdict.kind) ||
           fail(error, ERROR_INPUT, "%s: nothing to reduce, as the verdict on %s is %s: %s", path,
                target->name, verdict_name(found->verdict.kind),
                verdict_summary(invocation->arena, &found->verdict));
}

static bool find_by_test(const Invocation *invocation, Target *target, const char *test,
                         TriageResult *found, Error *error) {
    Arena *const arena = invocation->arena;
    const char *const path = invocation->operands.items[0];
    const PrepareOptions options = prepare_options_for(target);
    LoadedList loaded = {};
    DrawOptions draw;
    if (!process_parse(arena, test, &(Strings){}, error) ||
        !triage_load(arena, path, &invocation->triage, &loaded, error) ||
        !triage_inputs(arena, path, &loaded, &invocation->triage, &draw, error))
        return false;
    for (const Loaded *entry = loaded.items; entry < loaded.items + loaded.count; entry++) {
        PreparedList draws = {};
        if (entry->error.kind != ERROR_NONE && loaded.count == 1)
            return fail(error, entry->error.kind, "%s: %s", path, entry->error.message);
        if (entry->error.kind == ERROR_NONE &&
            !prepare_loaded(arena, &entry->test_case, &draw, TEST_DRAWS, &options, &draws, error))
            return false;
        for (uint32_t d = 0; d < draws.count; d++) {
            if (!reduction_test_passes(arena, &draws.items[d].test_case, target, test))
                continue;
            found->witness = draws.items[d];
            found->verdict = verdict_begin(&found->witness.test_case, target);
            found->verdict.kind = VERDICT_MISMATCH;
            found->verdict.target = test;
            found->verdict.version = "";
            found->verdict.message = "the test command exits with 0";
            return true;
        }
    }
    return fail(error, ERROR_INPUT, "%s: nothing to reduce, as the test does not exit with 0 on it",
                path);
}

static bool export_others(const Invocation *invocation, const Watcher *watcher,
                          const TargetRecord *target, Error *error) {
    Arena *const arena = invocation->arena;
    for (uint32_t i = 0; i < watcher->others.count; i++) {
        const char *const folder =
            path_join(arena, invocation->output, arena_printf(arena, "other-%u", i + 1));
        FindingCase other;
        if (!failure_unpack(arena, watcher->others.items[i], &other, error))
            return false;
        other.target = *target;
        if (!export_finding(arena, &other, nullptr, folder, error))
            return false;
        fprintf(stderr, "met another bug, not reduced, in %s: %s\n", text_printable(arena, folder),
                text_printable(arena, signature_key(arena, &other.verdict)));
    }
    return true;
}

static bool record(const Invocation *invocation, Target *target, const Reduction *reduction,
                   const Watcher *watcher, Error *error) {
    Arena *const arena = invocation->arena;
    Recorder *const recorder = recorder_open(arena, invocation->db, "reduce", &target, 1, error);
    if (!recorder)
        return false;
    bool done = recorder_add(recorder, arena, 0, &reduction->prepared.test_case,
                             &reduction->verdict, error);
    for (uint32_t i = 0; done && i < watcher->others.count; i++) {
        FindingCase other;
        done = failure_unpack(arena, watcher->others.items[i], &other, error) &&
               recorder_add(recorder, arena, 0, &other.test_case, &other.verdict, error);
    }
    return recorder_close(recorder, done ? error : &(Error){}) && done;
}

typedef struct {
    const Verdict *verdict;
    const char *signature; // or null
    const char *unit;      // of the sizes
    uint32_t before, after, attempts;
    bool finished;
    double started;
} Summary;

static void print_summary(const Invocation *invocation, const Summary *summary) {
    Arena *const arena = invocation->arena;
    const double seconds = clock_seconds() - summary->started;
    if (invocation->json) {
        json_print(stdout,
                   json_pack("{ss so si si si sf sb so so}", "verdict",
                             verdict_name(summary->verdict->kind), "signature",
                             text_json(summary->signature),
                             arena_printf(arena, "%ss_before", summary->unit), summary->before,
                             arena_printf(arena, "%ss", summary->unit), summary->after, "attempts",
                             summary->attempts, "seconds", seconds, "finished", summary->finished,
                             "folder", text_json(invocation->output), "result",
                             verdict_json(arena, summary->verdict)));
        return;
    }
    verdict_print(arena, stdout, summary->verdict);
    printf("\n  %s from %u to %s in %s and %.1f s\n  written to %s\n",
           summary->finished ? "reduced" : "stopped early, reduced", summary->before,
           text_count(arena, summary->after, summary->unit),
           text_count(arena, summary->attempts, "attempt"), seconds,
           text_printable(arena, invocation->output));
}

static bool reduce_source(const Invocation *invocation, Target *target, const Verdict *verdict,
                          const ReductionOptions *options, Error *error) {
    const double start = clock_seconds();
    const FrontEndJob job = {invocation->operands.items[0],
                             invocation->output,
                             &invocation->triage,
                             target,
                             verdict,
                             options};
    FrontEndReduction result;
    if (!reduce_for_front_end(invocation->arena, &job, &result, error))
        return false;
    print_summary(invocation, &(Summary){&result.verdict, nullptr, "line", result.lines_before,
                                         result.lines, result.attempts, result.finished, start});
    if (invocation->db_given)
        fputs("shdiff: not logged, as a database holds only cases with a valid module\n", stderr);
    return true;
}

static bool reduce_on(const Invocation *invocation, Target *target, Error *error) {
    Arena *const arena = invocation->arena;
    const Settings *const settings = invocation->settings;
    TriageResult found = {};
    if (target->is_recorded)
        return fail(error, ERROR_INPUT, "recorded results are of one case, so none can be smaller");
    if (!(settings->test ? find_by_test(invocation, target, settings->test, &found, error)
                         : find_by_target(invocation, target, &found, error)) ||
        !folder_create(invocation->output, error))
        return false;
    const double start = clock_seconds();
    Watcher watcher = {.arena = arena, .on_terminal = isatty(STDERR_FILENO), .shown_at = start};
    const ReductionOptions options = {.test = settings->test,
                                      .jobs = invocation->jobs,
                                      .seconds = settings->seconds,
                                      .stop = stop_on_signals(),
                                      .progress = show_progress,
                                      .other_bug = keep_other,
                                      .context = &watcher};
    if (found.witness.test_case.shaders.count == 0)
        return reduce_source(invocation, target, &found.verdict, &options, error);
    const Reduction reduction =
        reduce_finding(arena, &found.witness, &found.verdict, target, &options);
    if (watcher.on_terminal)
        fputs("\r\033[K", stderr);
    const FindingCase result = {reduction.prepared.test_case, reduction.verdict,
                                target_record(arena, target), reduction.finished};
    const char *const signature =
        reduction.finished ? signature_of(arena, &result.test_case, &result.verdict) : nullptr;
    if (!export_finding(arena, &result, signature, invocation->output, error) ||
        !export_others(invocation, &watcher, &result.target, error))
        return false;
    print_summary(invocation, &(Summary){&result.verdict, signature, "instruction",
                                         case_body_size(&found.witness.test_case),
                                         case_body_size(&result.test_case), reduction.attempts,
                                         reduction.finished, start});
    return !invocation->db_given || record(invocation, target, &reduction, &watcher, error);
}

static bool reduce_file(const Invocation *invocation, Error *error) {
    const Settings *const settings = invocation->settings;
    if (!invocation->output)
        return fail(error, ERROR_INPUT, "reduce needs a folder to write to: -o DIR");
    if (invocation->targets.count > 1)
        return fail(error, ERROR_INPUT, "reduce takes one target, and %u were given",
                    invocation->targets.count);
    if (settings->test && invocation->db_given)
        return fail(error, ERROR_INPUT,
                    "--db cannot go with --test, which gives no verdict to log");
    TargetSpec spec = invocation->targets.items[0];
    if (settings->test && !invocation->targets_given)
        spec.backend = "ref";
    Target *const target = target_open(invocation->arena, &spec, invocation->isolation, error);
    if (!target)
        return false;
    const bool done = reduce_on(invocation, target, error);
    target_close(target);
    return done;
}

static int run(const Invocation *invocation, Error *error) {
    if (!reduce_file(invocation, error))
        return EXIT_CANNOT_RUN;
    error->kind = ERROR_NONE;
    return EXIT_FINDING;
}

static const Option options[] = {
    {"test", 0, OPTION_TEXT, offsetof(Settings, test), "CMD",
     "judge by a command that takes {in} and exits with 0 while the bug is there"},
    {"time", 0, OPTION_DURATION, offsetof(Settings, seconds), "T",
     "stop after this long, and keep the best so far"},
    {},
};

const Command command_reduce = {
    .name = "reduce",
    .usage = "FILE [--test CMD] -o DIR",
    .summary = "Make a failing shader small, and write a folder that reproduces the bug",
    .examples = "shdiff reduce a.spv -b vulkan:llvmpipe -o bug/\n"
                "shdiff reduce a.spv --via 'spirv-opt {passes} {in} -o {out}' -o bug/\n"
                "shdiff reduce a.spv --test './crashes.sh {in}' -o bug/\n",
    .shared = TAKES_TARGETS | TAKES_FILES | TAKES_SEED | TAKES_DB | TAKES_JOBS | TAKES_JSON |
              TAKES_OUTPUT,
    .min_operands = 1,
    .max_operands = 1,
    .options = options,
    .settings_size = sizeof(Settings),
    .run = run,
};
