// shdiff run: what one backend computes.
#include "backends/recorded/recording.h"
#include "harness/check/check.h"
#include "harness/cli/command.h"
#include "harness/cli/dispatch.h"
#include "reports/probe_report.h"
#include "reports/text.h"
#include "reports/verdict_report.h"

enum { SHOWN_OCCURRENCES = 16 };

typedef struct {
    Strings probes;
    const char *dump, *save;
} Settings;

typedef struct {
    const Invocation *invocation;
    const Settings *settings;
    Arena *arena;
    Target *target;
    DrawOptions draw;
    json_t *entries;
} Runner;

// One entry point's run. `memory` is null if nothing ran.
typedef struct {
    Case written; // before the probes
    Prepared prepared;
    Probes probes;
    const Memory *memory;
    Verdict verdict; // if something went wrong
} Outcome;

static bool add_probes(const Runner *runner, const PrepareOptions *options, Outcome *outcome,
                       Error *error) {
    const Case *const written = &outcome->written;
    for (uint32_t i = 0; i < runner->settings->probes.count; i++) {

        if (written->steps.count != 1 || written->shaders.count != 1)
            return fail(error, ERROR_INPUT, "--probe needs one shader that runs once");
        probes_find_named(runner->arena, &written->shaders.items[0],
                          runner->settings->probes.items[i], &outcome->probes);
    }
    Case probed;
    outcome->probes.occurrences = SHOWN_OCCURRENCES;
    return outcome->probes.list.count == 0 ||
           (probes_add(runner->arena, written, &outcome->probes, &probed, error) &&
            prepare_frozen(runner->arena, &probed, options, &outcome->prepared, error));
}

// Runs the translators, and leaves their output as the case. False if it is nothing to run.
static bool translate(const Runner *runner, Outcome *outcome) {
    Target translators = *runner->target;
    translators.is_reference = true;
    target_settle_passes(runner->arena, runner->target, &outcome->prepared.test_case);
    Evidence evidence;
    const Verdict verdict = check(runner->arena, &outcome->prepared, &translators, &evidence);
    const bool has_output = verdict.kind == VERDICT_AGREE || verdict.kind == VERDICT_MISMATCH ||
                            verdict.kind == VERDICT_WEAKENED ||
                            verdict.kind == VERDICT_INCONCLUSIVE;
    if (!has_output || prediction_certain_fault(&outcome->prepared.prediction))
        outcome->verdict = verdict;
    if (has_output && runner->target->translators.count > 0)
        outcome->prepared = (Prepared){evidence.translated, evidence.predicted};
    return has_output || verdict.kind == VERDICT_UNDEFINED;
}

static bool execute(const Runner *runner, Outcome *outcome, Error *error) {
    const Target *const target = runner->target;
    const Prediction *const prediction = &outcome->prepared.prediction;
    if (target->is_reference) {
        outcome->memory = prediction->memory;
        return !runner->settings->dump || fail(error, ERROR_INPUT, "--dump needs -b jit");
    }
    if (target->is_foreign && prediction->faults.count > 0) {
        outcome->verdict = check(runner->arena, &outcome->prepared, runner->target, nullptr);
        return true;
    }
    const RunOptions options = {.compile_only = target->spec.compile_only,
                                .timeout = target->spec.timeout,
                                .lane_steps = prediction->steps,
                                .dump = runner->settings->dump,
                                .dump_file = runner->invocation->json ? stderr : stdout};
    Observation observation = {};
    if (!target->backend->run(target->backend, runner->arena, &outcome->prepared.test_case,
                              &options, &observation, error))
        return false;
    outcome->memory = observation.memory;
    return true;
}

static bool run_draw(const Runner *runner, const Prepared *draw, Outcome *outcome, Error *error) {
    const PrepareOptions options = prepare_options_for(runner->target);
    outcome->prepared = *draw;
    outcome->written = draw->test_case;
    return add_probes(runner, &options, outcome, error) &&
           (!translate(runner, outcome) || execute(runner, outcome, error));
}

// The first draw is shown. A recording holds all that triage will ask for.
static bool run_entry(const Runner *runner, const Loaded *loaded, Outcome *first,
                      RecordedRuns *runs, Error *error) {
    const PrepareOptions options = prepare_options_for(runner->target);
    PreparedList draws;
    *error = loaded->error;
    if (error->kind != ERROR_NONE ||
        !prepare_loaded(runner->arena, &loaded->test_case, &runner->draw,
                        runner->settings->save ? MAX_DRAWS : 1, &options, &draws, error))
        return false;
    for (uint32_t i = 0; i < draws.count; i++) {
        Outcome *const outcome = i == 0 ? first : NEW(runner->arena, Outcome);
        if (!run_draw(runner, &draws.items[i], outcome, error))
            return false;
        if (outcome->memory)
            LIST_PUSH(
                runner->arena, runs,
                (RecordedRun){arena_copy(runner->arena, &outcome->prepared.test_case, sizeof(Case)),
                              outcome->memory});
    }
    return true;
}

static void show(const Runner *runner, const Outcome *outcome) {
    Arena *const arena = runner->arena;
    const Verdict *const verdict = &outcome->verdict;
    const Cells *const cells =
        runner->target->is_reference ? outcome->prepared.prediction.cells : nullptr;
    const ProbedRun probed = {&outcome->written, &outcome->prepared, &outcome->probes,
                              outcome->memory, runner->target->is_reference};
    if (runner->entries) {
        json_t *const outputs = outcome->memory
                                    ? outputs_json(arena, &outcome->written, outcome->memory, cells)
                                    : json_object();
        if (outcome->memory)
            probes_json(arena, &probed, outputs);
        json_t *const entry = json_pack("{so ss so}", "entry", text_json(verdict->entry), "stage",
                                        stage_name(verdict->stage), "outputs", outputs);
        if (verdict->kind != VERDICT_AGREE) {
            json_object_set_new(entry, "verdict", json_string(verdict_name(verdict->kind)));
            json_object_set_new(entry, "message", text_json(verdict->message));
        }
        json_array_append_new(runner->entries, entry);
        return;
    }
    if (verdict->kind != VERDICT_AGREE)
        verdict_print(arena, stdout, verdict);
    else
        printf("%s (%s) on %s\n", text_printable(arena, verdict->entry), stage_name(verdict->stage),
               text_printable(arena, verdict->target));
    if (outcome->memory) {
        outputs_print(arena, stdout, &outcome->written, outcome->memory, cells);
        probes_print(arena, stdout, &probed);
    }
}

static int run_entries(const Runner *runner, const LoadedList *loaded, Error *error) {
    VerdictKind worst = VERDICT_UNDEFINED;
    RecordedRuns runs = {};
    for (uint32_t i = 0; i < loaded->count; i++) {
        Outcome outcome = {.verdict = verdict_begin(&loaded->items[i].test_case, runner->target)};
        Error failure = {};
        if (!run_entry(runner, &loaded->items[i], &outcome, &runs, &failure)) {
            outcome.verdict.kind = verdict_of_error(failure.kind);
            outcome.verdict.message = failure.message;
            if (failure.kind == ERROR_INPUT ||
                (loaded->count == 1 && failure.kind == ERROR_UNSUPPORTED))
                return error_set(error, failure.kind, "%s: %s", outcome.verdict.file,
                                 failure.message);
        }
        show(runner, &outcome);
        worst = verdict_worse(worst, outcome.verdict.kind);
    }
    if (runner->settings->save && !recording_save(runner->arena, runner->settings->save,
                                                  runner->target->backend, runs, error))
        return EXIT_CANNOT_RUN;
    return verdict_exit_code(worst);
}

static bool probes_exist(Arena *arena, const Strings *names, const LoadedList *loaded,
                         Error *error) {
    for (uint32_t n = 0; n < names->count; n++) {
        Probes probes = {};
        bool all_load = true;
        for (uint32_t i = 0; i < loaded->count; i++) {
            const Loaded *const each = &loaded->items[i];
            all_load &= each->error.kind == ERROR_NONE;
            if (each->error.kind == ERROR_NONE && each->test_case.shaders.count > 0)
                probes_find_named(arena, &each->test_case.shaders.items[0], names->items[n],
                                  &probes);
        }
        if (all_load && probes.list.count == 0)
            return fail(error, ERROR_INPUT,
                        "--probe %s names no value, nor a variable that is stored to",
                        names->items[n]);
    }
    return true;
}

static int run(const Invocation *invocation, Error *error) {
    Arena *const arena = invocation->arena;
    const Settings *const settings = invocation->settings;
    const char *const path = invocation->operands.items[0];
    Runner runner = {.invocation = invocation, .settings = settings, .arena = arena};
    TargetSpec spec = invocation->targets.items[0];
    if (!invocation->targets_given)
        spec.backend = "ref";
    if (invocation->targets.count > 1)
        return error_set(error, ERROR_INPUT,
                         "run takes one backend; `shdiff FILE` compares several");
    LoadedList loaded = {};
    if (!triage_load(arena, path, &invocation->triage, &loaded, error) ||
        !probes_exist(arena, &settings->probes, &loaded, error) ||
        !triage_inputs(arena, path, &loaded, &invocation->triage, &runner.draw, error) ||
        !(runner.target = target_open(arena, &spec, invocation->isolation, error)))
        return refuse_in_json(invocation->json, error);
    runner.entries = invocation->json ? json_array() : nullptr;
    const int code = run_entries(&runner, &loaded, error);
    if (runner.entries)
        json_print(stdout, json_pack("{so}", "entries", runner.entries));
    target_close(runner.target);
    return code;
}

static const Option options[] = {
    {"probe", 0, OPTION_TEXTS, offsetof(Settings, probes), "NAME",
     "also show a variable or value, by its name or as %42; repeatable"},
    {"dump", 0, OPTION_TEXT, offsetof(Settings, dump), "ir|asm", "print the JIT's listing"},
    {"save", 0, OPTION_TEXT, offsetof(Settings, save), "FILE",
     "keep the results, for -b recorded:FILE on another machine"},
    {},
};

const Command command_run = {
    .name = "run",
    .usage = "FILE [--probe NAME]",
    .summary = "Print what one backend computes (default: ref)",
    .examples = "shdiff run a.spv --inputs in.json\n"
                "shdiff run a.spv --probe res --json\n"
                "shdiff run a.spv -b jit --dump asm\n",
    .shared = TAKES_TARGETS | TAKES_FILES | TAKES_SEED | TAKES_JSON,
    .min_operands = 1,
    .max_operands = 1,
    .options = options,
    .settings_size = sizeof(Settings),
    .run = run,
};
