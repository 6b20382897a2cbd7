// shdiff fuzz: checks generated cases on the targets, and logs and reduces what fails.
#include "harness/campaign/campaign.h"
#include "harness/campaign/mutants.h"
#include "harness/cli/command.h"
#include "reports/finding_report.h"
#include "reports/text.h"
#include "reports/verdict_report.h"

#include <inttypes.h>
#include <stdlib.h>

enum { MAX_SHARDS = 1 << 20 };

typedef struct {
    double time, reduce_time;
    uint64_t cases, findings, instructions;
    const char *shard, *stage, *corpus, *artifacts;
    bool no_reduce, no_steering, stop_at_lost_device;
} Settings;

static const Option options[] = {
    {"time", 0, OPTION_DURATION, offsetof(Settings, time), "T",
     "start no case after this long, such as 90s or 8h"},
    {"cases", 0, OPTION_COUNT, offsetof(Settings, cases), "N", "stop after this many seeds"},
    {"findings", 0, OPTION_COUNT, offsetof(Settings, findings), "N",
     "stop after this many new or regressed findings"},
    {"shard", 0, OPTION_TEXT, offsetof(Settings, shard), "I/N",
     "take the seeds that leave I when divided by N; I counts from 0 or from 1"},
    {"instructions", 0, OPTION_COUNT, offsetof(Settings, instructions), "N",
     "make modules of about this size (default: a mix)"},
    {"stage", 0, OPTION_TEXT, offsetof(Settings, stage), "STAGE",
     "only compute, vertex or fragment shaders"},
    {"corpus", 0, OPTION_TEXT, offsetof(Settings, corpus), "DIR",
     "mutate the shaders below this folder, in place of generating new ones"},
    {"artifacts", 0, OPTION_TEXT, offsetof(Settings, artifacts), "DIR",
     "check libFuzzer's inputs in this folder, in place of seeds"},
    {"no-reduce", 0, OPTION_FLAG, offsetof(Settings, no_reduce), nullptr,
     "log failures as they are, grouped by their messages"},
    {"reduce-time", 0, OPTION_DURATION, offsetof(Settings, reduce_time), "T",
     "the most to spend on one reduction (default 60s)"},
    {"no-steering", 0, OPTION_FLAG, offsetof(Settings, no_steering), nullptr,
     "go on generating the operations that known bugs need"},
    {"stop-at-lost-device", 0, OPTION_FLAG, offsetof(Settings, stop_at_lost_device), nullptr,
     "log the first case that loses or hangs a GPU, and run nothing more"},
    {},
};

static bool parse_shard(const char *text, CampaignOptions *campaign, Error *error) {
    campaign->shards = 1;
    if (!text)
        return true;
    char *slash, *end = nullptr;
    const unsigned long index = strtoul(text, &slash, 10);
    const unsigned long count = slash != text && *slash == '/' ? strtoul(slash + 1, &end, 10) : 0;
    if (count == 0 || count > MAX_SHARDS || index > count || *end)
        return fail(error, ERROR_INPUT,
                    "--shard takes I/N, such as 3/8, with I at most N; not '%s'", text);
    campaign->shard = (uint32_t)(index % count);
    campaign->shards = (uint32_t)count;
    return true;
}

static bool take_corpus(Arena *arena, const char *folder, CampaignOptions *campaign, Error *error) {
    Recipe *recipe = &campaign->recipe;
    if (!folder)
        return true;
    if (recipe->instructions || recipe->artifacts.count)
        return fail(error, ERROR_INPUT,
                    "--corpus goes with neither --instructions nor --artifacts");
    campaign->steer = false;
    return mutants_load_parents(arena, folder, recipe->stages, &recipe->parents, error);
}

static bool take_artifacts(Arena *arena, const char *folder, CampaignOptions *campaign,
                           Error *error) {
    Strings *files = &campaign->recipe.artifacts;
    if (!folder)
        return true;
    if (!campaign->resume || campaign->cases || campaign->shards > 1 || campaign->recipe.stages ||
        campaign->recipe.instructions)
        return fail(
            error, ERROR_INPUT,
            "--artifacts takes the place of --seed, --cases, --shard, --stage and --instructions");
    if (!folder_list(arena, folder, files, error))
        return false;
    for (uint32_t i = 0; i < files->count; i++)
        files->items[i] = path_join(arena, folder, files->items[i]);
    campaign->cases = files->count;
    campaign->resume = campaign->steer = false;
    return files->count > 0 || fail(error, ERROR_INPUT, "there is no file in %s", folder);
}

static uint32_t count_open(const SeenList *seen) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < seen->count; i++)
        count += finding_state_is_open(seen->items[i].finding.state);
    return count;
}

static bool showed_nothing(const RunTarget *target) {
    return !target->totals.tally.checked &&
           !(target->target.compile_only && target->totals.verdicts[VERDICT_AGREE]);
}

// Why the run is no pass though it found nothing, or null.
static const char *why_no_pass(const CampaignResult *result) {
    for (uint32_t i = 0; i < result->run.targets.count; i++) {
        if (showed_nothing(&result->run.targets.items[i]))
            return "a target had nothing checked";
        if (result->health[i].has_stopped)
            return "a target stopped working";
    }
    return nullptr;
}

static int exit_code(const CampaignResult *result) {
    if (count_open(&result->seen))
        return EXIT_FINDING;
    bool obstructed = false;
    for (uint32_t i = 0; i < result->run.targets.count; i++)
        obstructed |= result->health[i].obstructed > 0;
    if (obstructed || result->lost || result->device_lost)
        return EXIT_CANNOT_RUN;
    return why_no_pass(result) ? EXIT_UNCHECKED : EXIT_AGREE;
}

static double mean_instructions(const Run *run) {
    return (double)run->instructions / (double)MAX(run->cases, 1);
}

static json_t *targets_json(const CampaignResult *result) {
    json_t *targets = json_array();
    for (uint32_t i = 0; i < result->run.targets.count; i++) {
        const RunTarget *entry = &result->run.targets.items[i];
        json_t *target = json_pack("{so so so}", "target", text_json(entry->target.name), "version",
                                   text_json(entry->target.version), "why_unchecked",
                                   text_json(result->health[i].why_unchecked));
        totals_set_json(target, &entry->totals);
        json_array_append_new(targets, target);
    }
    return targets;
}

static void print_json(Arena *arena, const CampaignResult *result) {
    const Run *run = &result->run;
    json_t *seen = json_array(), *avoided = json_array();
    for (uint32_t i = 0; i < result->seen.count; i++) {
        json_t *finding = finding_json(arena, &result->seen.items[i].finding);
        json_object_set_new(finding, "seen_in_run",
                            json_integer((json_int_t)result->seen.items[i].seen));
        json_array_append_new(seen, finding);
    }
    for (uint32_t i = 0; i < result->avoided.count; i++)
        json_array_append_new(avoided, json_string(result->avoided.items[i]));
    json_t *document =
        json_pack("{sI sf sf si si}", "cases", (json_int_t)run->cases, "seconds", run->seconds,
                  "mean_instructions", mean_instructions(run), "findings", result->seen.count,
                  "open_findings", count_open(&result->seen));
    const Totals totals = run_totals(run);
    totals_set_json(document, &totals);
    json_object_update_new(
        document,
        json_pack("{sI so so sb sb sI sI so so so}", "run", (json_int_t)run->id, "first_seed",
                  scalar_json(SCALAR_U64, run->first_seed), "next_seed",
                  scalar_json(SCALAR_U64, run->next_seed), "interrupted", result->interrupted,
                  "device_lost", result->device_lost, "worker_deaths", (json_int_t)result->deaths,
                  "lost_cases", (json_int_t)result->lost, "avoided", avoided, "targets",
                  targets_json(result), "seen", seen));
    json_print(stdout, document);
}

static void print_text(const Invocation *invocation, const CampaignResult *result) {
    Arena *arena = invocation->arena;
    const Run *run = &result->run;
    printf("%s of %.0f instructions in %s (%.0f a second), from seed %" PRIu64 "%s\n",
           text_count(arena, run->cases, "case"), mean_instructions(run),
           duration_text(arena, run->seconds), (double)run->cases / MAX(run->seconds, 1e-3),
           run->first_seed, result->interrupted ? "; interrupted" : "");
    for (uint32_t i = 0; i < run->targets.count; i++) {
        const RunTarget *entry = &run->targets.items[i];
        printf("  %s: %s\n", text_printable(arena, entry->target.name),
               totals_text(arena, &entry->totals));
        const TargetHealth *health = &result->health[i];
        if (health->why_unchecked)
            printf("    %s not checked: %s\n",
                   health->has_stopped
                       ? arena_printf(arena, "the last %" PRIu64 " cases were", health->drought)
                       : "the first case",
                   text_printable(arena, health->why_unchecked));
    }
    for (uint32_t i = 0; i < result->avoided.count; i++)
        printf("%s%s%s", i ? ", " : "  steered away from ", result->avoided.items[i],
               i + 1 == result->avoided.count ? "\n" : "");
    if (why_no_pass(result))
        printf("no pass: %s\n", why_no_pass(result));
    if (!result->seen.count) {
        puts("no findings");
        return;
    }
    Findings findings = {};
    for (uint32_t i = 0; i < result->seen.count; i++)
        LIST_PUSH(arena, &findings, result->seen.items[i].finding);
    printf("%s, %u new or regressed\n\n", text_count(arena, findings.count, "finding"),
           count_open(&result->seen));
    findings_print(arena, stdout, &findings);
    printf("\nnext: shdiff show %" PRId64 "%s%s\n", findings.items[0].id,
           invocation->db_given ? " --db " : "",
           invocation->db_given ? text_shell_word(arena, invocation->db) : "");
}

static void print_troubles(Arena *arena, const CampaignResult *result) {
    if (result->deaths)
        fprintf(stderr, "shdiff: %s died and had its work done again; the last: %s\n",
                text_count(arena, result->deaths, "worker"),
                text_printable(arena, result->last_death));
    if (result->lost)
        fprintf(stderr, "shdiff: %s could not be checked, by a fault in shdiff; the first: %s\n",
                text_count(arena, result->lost, "case"), text_printable(arena, result->why_lost));
    for (uint32_t i = 0; i < result->run.targets.count; i++)
        if (result->health[i].obstructed)
            fprintf(stderr, "shdiff: %s could not run: %s\n",
                    text_count(arena, result->health[i].obstructed, "case"),
                    text_printable(arena, result->health[i].why_unchecked));
    if (result->device_lost)
        fputs("shdiff: stopped at a lost device\n", stderr);
}

static int run(const Invocation *invocation, Error *error) {
    const Settings *settings = invocation->settings;
    CampaignOptions campaign = {
        .targets = invocation->targets,
        .recipe.instructions = (uint32_t)MIN(settings->instructions, UINT32_MAX),
        .database = invocation->db,
        .arguments = invocation->arguments,
        .resume = !invocation->seed_given,
        .seed = invocation->seed,
        .jobs = invocation->jobs,
        .cases = settings->cases,
        .findings = settings->findings,
        .seconds = settings->time,
        .reduce = !settings->no_reduce,
        .steer = !settings->no_steering,
        .reduce_seconds =
            settings->reduce_time > 0 ? settings->reduce_time : DEFAULT_REDUCE_SECONDS,
        .stop_at_lost_device = settings->stop_at_lost_device,
        .announce_on_stderr = invocation->json};
    CampaignResult result;
    if (!parse_shard(settings->shard, &campaign, error) ||
        !recipe_set_stages(&campaign.recipe, settings->stage, error) ||
        !take_artifacts(invocation->arena, settings->artifacts, &campaign, error) ||
        !take_corpus(invocation->arena, settings->corpus, &campaign, error) ||
        !campaign_run(invocation->arena, &campaign, &result, error))
        return EXIT_CANNOT_RUN;
    print_troubles(invocation->arena, &result);
    if (invocation->json)
        print_json(invocation->arena, &result);
    else
        print_text(invocation, &result);
    return exit_code(&result);
}

const Command command_fuzz = {
    .name = "fuzz",
    .usage = "[--time 8h] [--cases N] [--seed N] [-j N] [--shard I/N] [--corpus DIR]",
    .summary = "Check generated shaders, and log and reduce what fails",
    .examples = "shdiff fuzz --time 1m\n"
                "shdiff fuzz --via 'spirv-opt {passes} {in} -o {out}' --cases 2000\n"
                "shdiff fuzz --corpus shaders/ --via spirv-opt --time 10m\n"
                "shdiff fuzz -b vulkan:llvmpipe -b vulkan:swiftshader --time 8h --db nightly.db\n",
    .shared = TAKES_TARGETS | TAKES_SEED | TAKES_DB | TAKES_JSON | TAKES_JOBS,
    .options = options,
    .settings_size = sizeof(Settings),
    .run = run,
};
