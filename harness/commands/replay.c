// shdiff replay: checks stored findings on today's compiler, and moves their states.
#include "harness/campaign/stored.h"
#include "harness/cli/command.h"
#include "reports/finding_report.h"
#include "reports/store/store.h"
#include "reports/text.h"
#include "reports/verdict_report.h"

#include <inttypes.h>

enum { PASSES_TO_BE_FIXED = 3 }; // some bugs show only now and then

// A target that the database describes, opened for the first finding that needs it.
typedef struct {
    const char *options;
    Target *target; // null if it could not be opened
    const char *why_not;
} Reopened;

typedef struct {
    const Invocation *invocation;
    Store *store;
    Target **given; // null unless the user named targets
    LIST(Reopened) reopened;
    json_t *results; // null for text
    uint32_t failing, passing, unrun, others;
} Replay;

typedef struct {
    Verdict verdict;     // `unsupported` if it was not run
    FindingState state;  // afterwards
    const char *message; // what to tell the user
} Outcome;

static Target *reopen(Replay *replay, Arena *arena, const TargetRecord *record,
                      const char **why_not) {
    Arena *lasting = replay->invocation->arena;
    const char *options = target_options_text(arena, record);
    TargetSpec spec;
    if (!target_spec_of_record(record, &spec)) {
        *why_not = arena_printf(arena,
                                "a stored command, driver or environment is used only if you give "
                                "it again: shdiff replay %s",
                                options);
        return nullptr;
    }
    options = arena_printf(arena, "%s --timeout %g", options, record->timeout);
    uint32_t at = 0;
    while (at < replay->reopened.count && strcmp(replay->reopened.items[at].options, options) != 0)
        at++;
    if (at == replay->reopened.count) {
        Error error;
        spec.backend = arena_strdup(lasting, spec.backend);
        spec.label = arena_strdup(lasting, spec.label);
        spec.via = (Strings){};
        for (uint32_t i = 0; i < record->via.count; i++)
            LIST_PUSH(lasting, &spec.via, arena_strdup(lasting, record->via.items[i]));
        Target *target = target_open(lasting, &spec, replay->invocation->isolation, &error);
        LIST_PUSH(lasting, &replay->reopened,
                  (Reopened){arena_strdup(lasting, options), target,
                             target ? nullptr : arena_strdup(lasting, error.message)});
    }
    *why_not = replay->reopened.items[at].why_not;
    return replay->reopened.items[at].target;
}

// The one under which it was found, if that is among them; else one of its name; else null.
static Target *given_target_for(const Replay *replay, Arena *arena, const FindingCase *found) {
    Target *namesake = nullptr;
    for (uint32_t i = 0; i < replay->invocation->targets.count; i++) {
        Target *target = replay->given[i];
        if (!target_difference(arena, target, &found->target, found->verdict.kind))
            return target;
        if (!namesake && target_is_recorded_one(arena, target, &found->target))
            namesake = target;
    }
    return namesake;
}

static Outcome recheck(Arena *arena, const Finding *finding, const FindingCase *found,
                       Target *target) {
    Outcome outcome = {.state = finding->state};
    for (uint32_t i = 0; i < PASSES_TO_BE_FIXED && outcome.verdict.kind == VERDICT_AGREE; i++)
        outcome.verdict = check_stored(arena, &found->test_case, finding->verdict, target);
    const Verdict *verdict = &outcome.verdict;
    const char *difference = target_difference(arena, target, &found->target, finding->verdict);
    if (verdict->kind == VERDICT_AGREE && verdict->tally.unconfirmed) {
        outcome.verdict.kind = VERDICT_INCONCLUSIVE;
        outcome.verdict.message = "some values are wrong, unless they were rearranged";
    }
    if (verdict->kind == VERDICT_AGREE) {
        outcome.message = "passes";
        if (!difference && finding->state != FINDING_IGNORED)
            outcome.state = FINDING_FIXED;
    } else if (finding_verdicts_alike(verdict->kind, finding->verdict)) {
        outcome.message = "still fails";
        if (!difference && finding->state == FINDING_FIXED)
            outcome.state = FINDING_REGRESSED;
    } else {
        outcome.message =
            arena_printf(arena, "%s (%s: %s)",
                         verdict_is_finding(verdict->kind) ? "fails another way" : "not checked",
                         verdict_name(verdict->kind), verdict_summary(arena, verdict));
    }
    if (difference)
        outcome.message = arena_printf(arena, "%s, but with %s", outcome.message, difference);
    return outcome;
}

static void show(Replay *replay, Arena *arena, const Finding *finding, const Outcome *outcome) {
    const VerdictKind kind = outcome->verdict.kind;
    if (kind == VERDICT_AGREE)
        replay->passing++;
    else if (!verdict_is_finding(kind))
        replay->unrun++;
    else if (finding->state != FINDING_IGNORED)
        replay->failing++;
    if (replay->results) {
        json_array_append_new(
            replay->results,
            json_pack("{sI so ss ss ss so so}", "id", (json_int_t)finding->id, "signature",
                      text_json(finding->signature), "verdict", verdict_name(kind), "was",
                      finding_state_name(finding->state), "state",
                      finding_state_name(outcome->state), "version",
                      text_json(outcome->verdict.version), "message", text_json(outcome->message)));
        return;
    }
    printf("finding %" PRId64 ": %s; %s %s\n", finding->id, text_printable(arena, outcome->message),
           outcome->state == finding->state ? "stays" : "now", finding_state_name(outcome->state));
    if (replay->invocation->operands.count == 1 && verdict_is_finding(kind))
        verdict_print(arena, stdout, &outcome->verdict);
    fflush(stdout);
}

// `anywhere` lets a finding run on a given target that is not its own.
static bool replay_finding(Replay *replay, Arena *arena, const Finding *finding, bool anywhere,
                           Error *error) {
    FindingCase found;
    if (!store_case(replay->store, arena, finding->id, CASE_SMALLEST, &found, error))
        return false;
    const char *why_not = nullptr;
    Target *target = replay->given ? given_target_for(replay, arena, &found)
                                   : reopen(replay, arena, &found.target, &why_not);
    if (replay->given && !target) {
        replay->others += !anywhere;
        if (!anywhere)
            return true;
        target = replay->given[0];
    }
    const Outcome outcome = target ? recheck(arena, finding, &found, target)
                                   : (Outcome){{.kind = VERDICT_UNSUPPORTED},
                                               finding->state,
                                               arena_printf(arena, "not run: %s", why_not)};
    // The note would hide one that a person wrote, so the version goes with the command.
    if (outcome.state != finding->state &&
        !store_change_state(replay->store, finding->id, outcome.state,
                            arena_printf(arena, "replay on %s", target->version), nullptr, error))
        return false;
    show(replay, arena, finding, &outcome);
    return true;
}

static bool replay_each(Replay *replay, const Findings *findings, bool anywhere, Error *error) {
    Arena *arena = arena_create();
    bool done = true;
    replay->others = 0;
    for (uint32_t i = 0; done && i < findings->count; i++) {
        arena_reset(arena);
        done = replay_finding(replay, arena, &findings->items[i], anywhere, error);
    }
    arena_destroy(arena);
    return done;
}

static bool replay_all(Replay *replay, Error *error) {
    const Invocation *invocation = replay->invocation;
    Findings findings;
    if (!store_findings_named(replay->store, invocation->arena, &invocation->operands, &findings,
                              error))
        return false;
    if (invocation->targets_given) {
        replay->given =
            targets_open(invocation->arena, &invocation->targets, invocation->isolation, error);
        if (!replay->given)
            return false;
    }
    if (!replay_each(replay, &findings, invocation->operands.count > 0, error))
        return false;
    // If the targets are no finding's own, the user is asking what they make of them all.
    return replay->others < findings.count || replay_each(replay, &findings, true, error);
}

static int run(const Invocation *invocation, Error *error) {
    Replay replay = {.invocation = invocation,
                     .store = store_open(invocation->db, STORE_UPDATE, error)};
    if (!replay.store)
        return EXIT_CANNOT_RUN;
    replay.results = invocation->json ? json_array() : nullptr;
    const bool done = replay_all(&replay, error);
    store_close(replay.store);
    if (replay.given)
        targets_close(replay.given, invocation->targets.count);
    for (uint32_t i = 0; i < replay.reopened.count; i++)
        target_close(replay.reopened.items[i].target);
    if (replay.results)
        json_print(stdout, replay.results);
    else if (done)
        printf("%u failing, %u passing, %u not checked, %u of other targets\n", replay.failing,
               replay.passing, replay.unrun, replay.others);
    return replay.failing ? EXIT_FINDING : replay.unrun ? EXIT_CANNOT_RUN : EXIT_AGREE;
}

const Command command_replay = {
    .name = "replay",
    .usage = "[ID...]",
    .summary = "Check stored findings on today's compiler, and mark what is fixed or is back",
    .examples = "shdiff replay\nshdiff replay 3 --via 'spirv-opt {passes} {in} -o {out}'\n",
    .shared = TAKES_TARGETS | TAKES_DB | TAKES_JSON,
    .max_operands = UINT32_MAX,
    .run = run,
};
