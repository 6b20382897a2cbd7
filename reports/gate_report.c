// Writes the gate's two reports. JUnit lists every item; the summary lists what needs reading.
#include "reports/gate_report.h"

#include "reports/target_text.h"
#include "reports/verdict_report.h"

#include <inttypes.h>

// GitHub drops a job summary of more than 1 MiB.
enum { SUMMARY_ROWS = 50, SUMMARY_DETAILS = 10 };

const char *gate_outcome_name(GateOutcome outcome) {
    static const char *const names[GATE_OUTCOME_COUNT] = {"failed", "fixed", "known", "skipped",
                                                          "passed"};
    return names[outcome];
}

static const char *item_message(Arena *arena, const GateItem *item) {
    if (item->message || !item->verdict)
        return item->message;
    return verdict_summary(arena, item->verdict);
}

static const char *item_details(Arena *arena, const GateItem *item) {
    Text text = {};
    if (item->verdict)
        text_append(arena, &text, "%s", verdict_text(arena, item->verdict));
    if (item->signature)
        text_append(arena, &text, "signature: %s\n", item->signature);
    if (item->reproducer)
        text_append(arena, &text, "reproducer: %s\n", item->reproducer);
    return text_string(&text);
}

static const char *attribute(Arena *arena, const char *text) {
    return text_markup(arena, text_printable(arena, text));
}

static void write_test_case(Arena *arena, FILE *out, const GateItem *item) {
    fprintf(out, "    <testcase classname=\"%s\" name=\"%s\" time=\"%.3f\">",
            attribute(arena, item->target), attribute(arena, item->name), item->seconds);
    const char *message = attribute(arena, item_message(arena, item));
    switch (item->outcome) {
    case GATE_FAILED:
        fprintf(out, "<failure type=\"%s\" message=\"%s\">%s</failure>",
                item->verdict ? verdict_name(item->verdict->kind) : "finding", message,
                text_markup(arena, item_details(arena, item)));
        break;
    case GATE_KNOWN: fprintf(out, "<skipped message=\"known failure: %s\"/>", message); break;
    case GATE_SKIPPED: fprintf(out, "<skipped message=\"%s\"/>", message); break;
    case GATE_FIXED: fprintf(out, "<system-out>fixed: %s</system-out>", message); break;
    default: break;
    }
    fputs("</testcase>\n", out);
}

void gate_report_junit(Arena *arena, FILE *out, const GateReport *report) {
    uint32_t counts[GATE_OUTCOME_COUNT] = {};
    for (uint32_t i = 0; i < report->items.count; i++)
        counts[report->items.items[i].outcome]++;
    const uint32_t errors = report->problem != nullptr;
    const char *totals = arena_printf(
        arena, "name=\"shdiff gate\" tests=\"%u\" failures=\"%u\" errors=\"%u\" time=\"%.3f\"",
        report->items.count + errors, counts[GATE_FAILED], errors, report->seconds);
    fprintf(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites %s>\n", totals);
    fprintf(out, "  <testsuite %s skipped=\"%u\">\n    <properties>\n", totals,
            counts[GATE_KNOWN] + counts[GATE_SKIPPED]);
    fprintf(out, "      <property name=\"candidate\" value=\"%s\"/>\n",
            attribute(arena, report->candidate));
    if (report->base)
        fprintf(out, "      <property name=\"base\" value=\"%s\"/>\n",
                attribute(arena, report->base));
    fprintf(out, "      <property name=\"checked\" value=\"%" PRIu64 "\"/>\n    </properties>\n",
            report->tally.checked);
    if (report->problem)
        fprintf(out,
                "    <testcase classname=\"shdiff\" name=\"gate\" time=\"0\">"
                "<error message=\"%s\"/></testcase>\n",
                attribute(arena, report->problem));
    for (uint32_t i = 0; i < report->items.count; i++)
        write_test_case(arena, out, &report->items.items[i]);
    fputs("  </testsuite>\n</testsuites>\n", out);
}

static void write_rows(Arena *arena, FILE *out, const GateReport *report, GateOutcome outcome) {
    static const char *const titles[GATE_PASSED] = {"New failures", "Fixed", "Known failures",
                                                    "Not checked"};
    Table table = {.arena = arena};
    table_headings(&table, outcome == GATE_FAILED ? "Case|Target|Verdict|What|Reproducer"
                                                  : "Case|Target|Verdict|What");
    uint32_t count = 0;
    for (uint32_t i = 0; i < report->items.count; i++) {
        const GateItem *item = &report->items.items[i];
        if (item->outcome != outcome || count++ >= SUMMARY_ROWS)
            continue;
        const char *cells[] = {item->name, target_short_text(arena, item->target, nullptr),
                               item->verdict ? verdict_name(item->verdict->kind) : nullptr,
                               item_message(arena, item), item->reproducer};
        table_row(&table);
        for (uint32_t column = 0; column < table.rows.items[0].count; column++)
            table_cell(&table, "%s", cells[column] ? cells[column] : "");
    }
    if (count)
        fprintf(out, "\n### %s\n\n%s", titles[outcome], table_markdown(&table));
    if (count > SUMMARY_ROWS)
        fprintf(out, "\n... and %u more.\n", count - SUMMARY_ROWS);
}

static void write_details(Arena *arena, FILE *out, const GateReport *report) {
    uint32_t shown = 0;
    for (uint32_t i = 0; i < report->items.count && shown < SUMMARY_DETAILS; i++) {
        const GateItem *item = &report->items.items[i];
        if (item->outcome != GATE_FAILED || !item->verdict)
            continue;
        fprintf(out, "\n%s", text_markdown_block(arena, "text", item_details(arena, item)));
        shown++;
    }
}

void gate_report_markdown(Arena *arena, FILE *out, const GateReport *report) {
    uint64_t cases[GATE_OUTCOME_COUNT] = {};
    for (uint32_t i = 0; i < report->items.count; i++)
        cases[report->items.items[i].outcome] += MAX(report->items.items[i].cases, 1U);
    if (cases[GATE_FAILED])
        fprintf(out, "## shdiff gate: %s\n\n",
                text_count(arena, cases[GATE_FAILED], "new failure"));
    else
        fprintf(out, "## shdiff gate: %s\n\n", report->problem ? "not passed" : "passed");
    if (report->problem)
        fprintf(out, "- Problem: %s\n", text_markdown(arena, report->problem));
    fprintf(out, "- Candidate: %s\n", text_markdown(arena, report->candidate));
    if (report->base)
        fprintf(out, "- Base: %s\n", text_markdown(arena, report->base));
    fputs("- Cases:", out);
    for (GateOutcome outcome = 0; outcome < GATE_OUTCOME_COUNT; outcome++)
        fprintf(out, "%s %" PRIu64 " %s", outcome ? "," : "", cases[outcome],
                gate_outcome_name(outcome));
    fprintf(out, "\n- Checked: %" PRIu64 " of %s, in %.1f s\n", report->tally.checked,
            text_count(arena, report->tally.checked + report->tally.unchecked, "value"),
            report->seconds);
    write_rows(arena, out, report, GATE_FAILED);
    write_details(arena, out, report);
    for (GateOutcome outcome = GATE_FIXED; outcome < GATE_PASSED; outcome++)
        write_rows(arena, out, report, outcome);
}
