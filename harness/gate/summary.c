// Sums up the gate's comparisons, as a report, as text and as JSON.
#include "harness/gate/summary.h"

#include "reports/finding_report.h"
#include "reports/text.h"
#include "reports/verdict_report.h"

#include <inttypes.h>

enum { PRINTED_OF_EACH_OUTCOME = 20 };

static bool was_checked(const Comparison *comparison) {
    return comparison->verdict.tally.checked > 0 || comparison->verdict.kind == VERDICT_AGREE;
}

// Files that the user asked about are not vouched for by seeds, nor most cases by a few.
static const char *unchecked_problem(Arena *arena, const Gate *gate, const GateResult *result,
                                     uint32_t target) {
    uint32_t checked = 0, checked_files = 0, no_longer_checked = 0;
    const char *why = nullptr;
    for (uint32_t i = 0; i < result->comparisons.count; i++) {
        const Comparison *comparison = &result->comparisons.items[i];
        if (comparison->target != target)
            continue;
        checked += was_checked(comparison);
        checked_files += comparison->origin == FROM_FILE &&
                         (was_checked(comparison) || verdict_is_finding(comparison->verdict.kind));
        no_longer_checked += comparison->was_checked_before;
        if (!why || comparison->was_checked_before)
            why = comparison->verdict.message;
    }
    const char *what = !checked                              ? "nothing was checked"
                       : gate->files.count && !checked_files ? "none of the files was checked"
                       : no_longer_checked > checked
                           ? "most of what the base passes was not checked"
                           : nullptr;
    return what && why ? arena_printf(arena, "%s: %s", what, why) : what;
}

static const char *obstacle(Arena *arena, const Gate *gate, const GateResult *result) {
    for (uint32_t i = 0; i < result->comparisons.count; i++) {
        const Comparison *comparison = &result->comparisons.items[i];
        if (comparison->verdict.obstructed)
            return arena_printf(arena, "%s could not run: %s", comparison->name,
                                comparison->verdict.message);
        if (comparison->origin == FROM_FILE && gate->files.items[comparison->index].named &&
            comparison->verdict.kind == VERDICT_UNSUPPORTED && !comparison->verdict.target)
            return arena_printf(arena, "a file cannot be read: %s", comparison->verdict.message);
    }
    return nullptr;
}

void gate_summarise(Arena *arena, const Gate *gate, const GateResult *result, GateReport *report,
                    bool *unchecked) {
    GateItem *passed_seeds = NEW_ARRAY(arena, GateItem, gate->candidates.count);
    for (uint32_t i = 0; i < result->comparisons.count; i++) {
        const Comparison *comparison = &result->comparisons.items[i];
        tally_add(&report->tally, &comparison->verdict.tally);
        if (comparison->origin == FROM_SEED && comparison->outcome == GATE_PASSED) {
            GateItem *item = &passed_seeds[comparison->target];
            item->target = comparison->verdict.target;
            item->cases++;
            item->seconds += comparison->seconds;
            continue;
        }
        LIST_PUSH(arena, &report->items,
                  (GateItem){comparison->outcome, comparison->name, comparison->verdict.target, 1,
                             comparison->seconds, comparison->message, &comparison->verdict,
                             comparison->signature, comparison->reproducer});
    }
    for (GateItem *item = passed_seeds; item < passed_seeds + gate->candidates.count; item++) {
        item->outcome = GATE_PASSED;
        item->name = arena_printf(arena, "seeds %" PRIu64 "-%" PRIu64, gate->first_seed,
                                  gate->first_seed + gate->seeds - 1);
        if (item->cases)
            LIST_PUSH(arena, &report->items, *item);
    }
    if (result->not_run)
        LIST_PUSH(arena, &report->items,
                  (GateItem){.outcome = GATE_SKIPPED,
                             .name = arena_printf(arena, "the last %s",
                                                  text_count(arena, result->not_run, "case")),
                             .target = report->candidate,
                             .cases = result->not_run,
                             .message = "not run, since the candidate keeps hanging"});
    report->problem = result->fault ? arena_printf(arena, "shdiff failed on %s", result->fault)
                                    : obstacle(arena, gate, result);
    for (uint32_t target = 0; !report->problem && target < gate->candidates.count; target++) {
        report->problem = unchecked_problem(arena, gate, result, target);
        *unchecked = report->problem != nullptr;
    }
}

uint64_t gate_count(const GateReport *report, GateOutcome outcome) {
    uint64_t count = 0;
    for (uint32_t i = 0; i < report->items.count; i++)
        count += report->items.items[i].outcome == outcome ? report->items.items[i].cases : 0;
    return count;
}

static const char *message_of(Arena *arena, const GateItem *item) {
    return item->message || !item->verdict ? item->message : verdict_summary(arena, item->verdict);
}

static void print_outcome(Arena *arena, FILE *out, const GateReport *report, GateOutcome outcome) {
    uint32_t count = 0;
    for (const GateItem *item = report->items.items;
         item < report->items.items + report->items.count; item++) {
        if (item->outcome != outcome || count++ >= PRINTED_OF_EACH_OUTCOME)
            continue;
        const char *message = item->message
                                  ? item->message
                                  : arena_printf(arena, "%s: %s", verdict_name(item->verdict->kind),
                                                 verdict_summary(arena, item->verdict));
        fprintf(out, "%-8s%s: %s\n", outcome == GATE_FAILED ? "NEW" : gate_outcome_name(outcome),
                text_printable(arena, item->name), text_printable(arena, message));
        if (item->reproducer)
            fprintf(out, "%8s%s\n%8s%s\n", "", text_printable(arena, item->signature), "",
                    text_printable(arena, item->reproducer));
    }
    if (count > PRINTED_OF_EACH_OUTCOME)
        fprintf(out, "%8s... and %u more\n", "", count - PRINTED_OF_EACH_OUTCOME);
}

void gate_print(Arena *arena, FILE *out, const GateReport *report) {
    print_outcome(arena, out, report, GATE_SKIPPED);
    print_outcome(arena, out, report, GATE_FIXED);
    print_outcome(arena, out, report, GATE_FAILED);
    fprintf(out, "gate %s:",
            gate_count(report, GATE_FAILED) ? "failed"
            : report->problem               ? "not passed"
                                            : "passed");
    for (GateOutcome outcome = 0; outcome < GATE_OUTCOME_COUNT; outcome++)
        fprintf(out, "%s %" PRIu64 " %s", outcome ? "," : "", gate_count(report, outcome),
                outcome == GATE_FAILED ? "new" : gate_outcome_name(outcome));
    fprintf(out, "; checked %s of %s in %s\n",
            share_text(arena, report->tally.checked, report->tally.unchecked),
            text_count(arena, report->tally.checked + report->tally.unchecked, "value"),
            duration_text(arena, report->seconds));
    if (report->problem)
        fprintf(out, "  %s\n", text_printable(arena, report->problem));
}

// An item that stands for many cases has no verdict of its own.
static VerdictKind verdict_of(const GateItem *item) {
    if (item->verdict)
        return item->verdict->kind;
    return item->outcome == GATE_PASSED ? VERDICT_AGREE : VERDICT_INCONCLUSIVE;
}

json_t *gate_json(Arena *arena, const GateReport *report) {
    json_t *counts = json_object(), *results = json_array();
    for (GateOutcome outcome = 0; outcome < GATE_OUTCOME_COUNT; outcome++)
        json_object_set_new(counts, gate_outcome_name(outcome),
                            json_integer((json_int_t)gate_count(report, outcome)));
    for (const GateItem *item = report->items.items;
         item < report->items.items + report->items.count; item++)
        json_array_append_new(
            results,
            json_pack("{so so ss sI ss so so so}", "name", text_json(item->name), "target",
                      text_json(item->target), "outcome", gate_outcome_name(item->outcome), "cases",
                      (json_int_t)item->cases, "verdict", verdict_name(verdict_of(item)), "message",
                      text_json(message_of(arena, item)), "signature", text_json(item->signature),
                      "reproducer", text_json(item->reproducer)));
    return json_pack("{sb so so so sI sI sf so so}", "passed",
                     !report->problem && !gate_count(report, GATE_FAILED), "problem",
                     text_json(report->problem), "candidate", text_json(report->candidate), "base",
                     text_json(report->base), "checked", (json_int_t)report->tally.checked,
                     "unchecked", (json_int_t)report->tally.unchecked, "seconds", report->seconds,
                     "counts", counts, "results", results);
}
