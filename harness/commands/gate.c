// shdiff gate: fails on what a compiler gets wrong now and did not before.
#include "harness/campaign/failure.h"
#include "harness/cli/command.h"
#include "harness/gate/summary.h"
#include "reports/text.h"
#include "reports/verdict_report.h"

#include <stdlib.h>

enum {
    DEFAULT_SEEDS = 1000,
    MAX_COUNT = 1000000,
    DEFAULT_REPRODUCERS = 3,
    REPRODUCER_SECONDS = 20,
    // For `git bisect run`
    BISECT_GOOD = 0,
    BISECT_BAD = 1,
};

static const char default_folder[] = "shdiff-gate";

typedef struct {
    uint64_t instructions;
    const char *cases, *reproducers; // text, for 0 is not the same as not given
    double reduce_time;
    const char *stage, *known, *junit, *summary, *verdict;
    Strings findings;
    bool update_known, bisect, find_fix;
} Settings;

static const Option options[] = {
    {"cases", 0, OPTION_TEXT, offsetof(Settings, cases), "N",
     "how many seeds, from --seed (default 1000; may be 0)"},
    {"instructions", 0, OPTION_COUNT, offsetof(Settings, instructions), "N",
     "make modules of about this size (default: a mix)"},
    {"stage", 0, OPTION_TEXT, offsetof(Settings, stage), "STAGE",
     "generate only compute, vertex or fragment shaders"},
    {"finding", 0, OPTION_TEXTS, offsetof(Settings, findings), "ID",
     "this stored finding, and not all of them"},
    {"known", 0, OPTION_TEXT, offsetof(Settings, known), "FILE", "failures that are not new"},
    {"update-known", 0, OPTION_FLAG, offsetof(Settings, update_known), nullptr,
     "accept today's failures into that file, and drop what is fixed"},
    {"junit", 0, OPTION_TEXT, offsetof(Settings, junit), "FILE", "write JUnit XML"},
    {"summary", 0, OPTION_TEXT, offsetof(Settings, summary), "FILE", "write the Markdown summary"},
    {"reproducers", 0, OPTION_TEXT, offsetof(Settings, reproducers), "N",
     "the most to reduce into -o, or shdiff-gate/ (default 3)"},
    {"reduce-time", 0, OPTION_DURATION, offsetof(Settings, reduce_time), "T",
     "the most to spend on one (default 20s)"},
    {"bisect", 0, OPTION_FLAG, offsetof(Settings, bisect), nullptr,
     "for git bisect run: only the PATH, --finding or --seed; 125 if untestable"},
    {"find-fix", 0, OPTION_FLAG, offsetof(Settings, find_fix), nullptr,
     "with --bisect, look for the commit that fixed it"},
    {"verdict", 0, OPTION_TEXT, offsetof(Settings, verdict), "VERDICT",
     "with --bisect, a failure of any other kind is untestable"},
    {},
};

static bool read_count(const char *option, const char *text, uint32_t *count, Error *error) {
    if (!text)
        return true;
    char *end;
    const unsigned long value = strtoul(text, &end, 10);
    *count = (uint32_t)value;
    return (end != text && !*end && value <= MAX_COUNT) ||
           fail(error, ERROR_INPUT, "--%s takes a number from 0 to %d, not '%s'", option, MAX_COUNT,
                text);
}

static bool read_known(Arena *arena, const Settings *settings, Known *known, Error *error) {
    if (!settings->known)
        return !settings->update_known ||
               fail(error, ERROR_INPUT, "--update-known needs --known FILE");
    if (!file_exists(settings->known))
        return settings->update_known ||
               fail(error, ERROR_INPUT, "there is no file %s; --update-known makes it",
                    settings->known);
    Bytes text;
    return file_read(arena, settings->known, &text, error) &&
           known_parse(arena, settings->known, text, known, error);
}

static bool set_up(const Invocation *invocation, Gate *gate, Error *error) {
    Arena *arena = invocation->arena;
    const Settings *settings = invocation->settings;
    if (!settings->bisect && (settings->find_fix || settings->verdict))
        return fail(error, ERROR_INPUT, "--find-fix and --verdict go with --bisect");
    *gate = (Gate){.first_seed = invocation->seed,
                   .seeds = settings->bisect ? invocation->seed_given : DEFAULT_SEEDS,
                   .recipe.instructions = (uint32_t)MIN(settings->instructions, UINT32_MAX),
                   .triage = invocation->triage,
                   .candidates = invocation->targets,
                   .bases = invocation->base_targets,
                   .jobs = invocation->jobs,
                   .runs_to_the_end = settings->update_known};
    if (!read_count("cases", settings->cases, &gate->seeds, error))
        return false;
    for (uint32_t i = 0; i < invocation->operands.count; i++)
        if (!gate_add_path(arena, gate, invocation->operands.items[i], error))
            return false;
    const bool takes_findings =
        settings->findings.count ||
        (!settings->bisect && (invocation->db_given || file_exists(invocation->db)));
    return recipe_set_stages(&gate->recipe, settings->stage, error) &&
           read_known(arena, settings, &gate->known, error) &&
           (!takes_findings ||
            gate_add_findings(arena, gate, invocation->db, &settings->findings, error));
}

static bool describe_targets(Arena *arena, const TargetSpecs *specs, const char **description,
                             Error *error) {
    const TargetRecord *records = target_records(arena, specs, error);
    Text text = {};
    for (uint32_t i = 0; records && i < specs->count; i++)
        text_append(arena, &text, "%s%s (%s)", i ? ", " : "", records[i].name, records[i].version);
    if (specs->count)
        *description = text_string(&text);
    return records != nullptr;
}

static bool write_report(Arena *arena, const char *path, const GateReport *report,
                         void (*format)(Arena *, FILE *, const GateReport *), Error *error) {
    if (!path)
        return true;
    Text text = {};
    FILE *stream = text_stream(arena, &text);
    format(arena, stream, report);
    fclose(stream);
    const char *name = basename(path);
    return (name == path || folder_create(arena_strndup(arena, path, name - path), error)) &&
           file_write(path, text_string(&text), text.count, error);
}

// Every failure becomes a known one. A case that could not be checked keeps its line.
static bool update_known(Arena *arena, const char *path, const Gate *gate, GateResult *result,
                         Error *error) {
    LIST(KnownUpdate) updates = {};
    for (uint32_t i = 0; i < result->comparisons.count; i++) {
        Comparison *comparison = &result->comparisons.items[i];
        if (comparison->outcome != GATE_SKIPPED && !comparison->known_by_signature)
            LIST_PUSH(arena, &updates, (KnownUpdate){comparison->key, comparison->verdict.kind});
        if (comparison->outcome == GATE_FAILED)
            comparison->outcome = GATE_KNOWN;
    }
    const char *text = known_updated(arena, &gate->known, updates.items, updates.count);
    return file_write(path, text, strlen(text), error);
}

static const char *output_folder(const Invocation *invocation) {
    return invocation->output ? invocation->output : default_folder;
}

static bool run_gate(const Invocation *invocation, GateReport *report, bool *unchecked,
                     Error *error) {
    Arena *arena = invocation->arena;
    const Settings *settings = invocation->settings;
    Gate gate;
    GateResult result;
    uint32_t most = DEFAULT_REPRODUCERS;
    if (!read_count("reproducers", settings->reproducers, &most, error) ||
        !set_up(invocation, &gate, error) ||
        !describe_targets(arena, &gate.candidates, &report->candidate, error) ||
        !describe_targets(arena, &gate.bases, &report->base, error) ||
        !gate_run(arena, &gate, &result, error))
        return false;
    GateReport first = {};
    gate_summarise(arena, &gate, &result, &first, unchecked);
    bool done = true;
    if (settings->update_known && !first.problem)
        done = update_known(arena, settings->known, &gate, &result, error);
    else if (gate_count(&first, GATE_FAILED))
        done = gate_write_reproducers(
            arena, &gate, &result, output_folder(invocation), most,
            settings->reduce_time > 0 ? settings->reduce_time : REPRODUCER_SECONDS, error);
    gate_summarise(arena, &gate, &result, report, unchecked);
    return done;
}

static int run_as_gate(const Invocation *invocation, Error *error) {
    Arena *arena = invocation->arena;
    const Settings *settings = invocation->settings;
    const double start = clock_seconds();
    GateReport report = {.base = settings->known};
    bool unchecked = false;
    // A CI system that shows only the reports must see that the gate could not run.
    const bool ran = run_gate(invocation, &report, &unchecked, error);
    if (!ran)
        report.problem = arena_strdup(arena, error->message);
    report.seconds = clock_seconds() - start;
    const bool failed = gate_count(&report, GATE_FAILED) > 0;
    if (invocation->json)
        json_print(stdout, gate_json(arena, &report));
    else if (ran || failed)
        gate_print(arena, stdout, &report);
    // An earlier run's summary must not be taken for this one's.
    const bool has_folder = invocation->output || failed || folder_exists(default_folder);
    const char *summary =
        has_folder ? path_join(arena, output_folder(invocation), "summary.md") : nullptr;
    if (!write_report(arena, settings->junit, &report, gate_report_junit, error) ||
        !write_report(arena, settings->summary, &report, gate_report_markdown, error) ||
        !write_report(arena, summary, &report, gate_report_markdown, error))
        return EXIT_CANNOT_RUN;
    if (failed)
        return EXIT_FINDING;
    return !report.problem ? EXIT_AGREE : unchecked ? EXIT_UNCHECKED : EXIT_CANNOT_RUN;
}

// Whether the named cases show the bug. Fails if that cannot be told.
static bool shows_bug(const Invocation *invocation, bool *shown, Error *error) {
    Arena *arena = invocation->arena;
    const Settings *settings = invocation->settings;
    VerdictKind sought = VERDICT_AGREE;
    if (settings->verdict && !finding_verdict_parse(settings->verdict, &sought, error))
        return false;
    Gate gate;
    GateResult result;
    if (!set_up(invocation, &gate, error) || !gate_run(arena, &gate, &result, error))
        return false;
    if (result.fault)
        return fail(error, ERROR_INPUT, "shdiff failed on %s", result.fault);
    if (!result.comparisons.count)
        return fail(error, ERROR_INPUT, "--bisect needs a case: a PATH, --finding ID or --seed N");
    bool testable = true;
    for (uint32_t i = 0; i < result.comparisons.count; i++) {
        const Comparison *comparison = &result.comparisons.items[i];
        const VerdictKind kind = comparison->verdict.kind;
        const VerdictKind wanted = sought == VERDICT_AGREE && comparison->origin == FROM_FINDING
                                       ? gate.findings.items[comparison->index].verdict
                                       : sought;
        printf("%s: %s\n", text_printable(arena, comparison->name), verdict_name(kind));
        if (comparison->outcome == GATE_FAILED &&
            (wanted == VERDICT_AGREE || finding_verdicts_alike(kind, wanted)))
            *shown = true;
        else if (kind != VERDICT_AGREE)
            testable = fail(error, ERROR_INPUT, "%s: %s", comparison->name,
                            verdict_summary(arena, &comparison->verdict));
    }
    return *shown || testable;
}

static int run(const Invocation *invocation, Error *error) {
    const Settings *settings = invocation->settings;
    if (!settings->bisect)
        return run_as_gate(invocation, error);
    bool shown = false;
    Error why;
    if (shows_bug(invocation, &shown, &why))
        return shown != settings->find_fix ? BISECT_BAD : BISECT_GOOD;
    fprintf(stderr, "shdiff: cannot be tested: %s\n",
            text_printable(invocation->arena, why.message));
    return EXIT_BISECT_SKIP;
}

const Command command_gate = {
    .name = "gate",
    .usage = "[PATH...] [--known FILE] [--junit FILE] [--bisect]",
    .summary = "Fail on what a compiler gets wrong now and did not before",
    .examples =
        "shdiff gate --via 'new/spirv-opt {passes} {in} -o {out}' "
        "--base 'old/spirv-opt {passes} {in} -o {out}'\n"
        "shdiff gate shaders/ -b vulkan:llvmpipe --known known.txt --junit gate.xml\n"
        "shdiff gate --bisect bug/case.spv --via 'build/tools/spirv-opt -O {in} -o {out}'\n",
    .shared = TAKES_TARGETS | TAKES_BASE | TAKES_FILES | TAKES_SEED | TAKES_DB | TAKES_JSON |
              TAKES_OUTPUT | TAKES_JOBS,
    .max_operands = UINT32_MAX,
    .options = options,
    .settings_size = sizeof(Settings),
    .run = run,
};
