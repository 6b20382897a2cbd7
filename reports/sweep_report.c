// A sweep's results as a table, one for each target, and as JSON.
#include "reports/sweep_report.h"

#include "reports/finding_report.h"
#include "reports/verdict_report.h"

#include <inttypes.h>

static const char *worst_input_text(Arena *arena, const SweepResult *result) {
    Text text = {};
    for (uint32_t i = 0; i < result->operand_count; i++)
        text_append(arena, &text, "%s%s", i ? ", " : "",
                    scalar_format(arena, result->operand_types[i], result->worst.operands[i]));
    return text_string(&text);
}

static const char *ulp_text(Arena *arena, double ulp) {
    return arena_printf(arena, ulp < 1e5 ? "%.5g" : "%.1e", ulp);
}

static void add_row(Table *table, const SweepResult *result) {
    table_row(table);
    table_cell(table, "%s", result->builtin);
    table_cell(table, "%s", scalar_name(result->type));
    table_cell(table, "%s", verdict_name(result->verdict));
    if (result->checked + result->unchecked == 0)
        return;
    table_cell(table, "%" PRIu64, result->checked);
    table_cell(table, "%" PRIu64, result->unchecked);
    table_cell(table, "%" PRIu64, result->outside);
    if (!result->has_worst)
        return;
    table_cell(table, "%s",
               result->outside ? "over"
                               : arena_printf(table->arena, "%.0f%%", 100 * result->bound_used));
    table_cell(table, "%s", ulp_text(table->arena, result->worst.error));
    if (result->worst.error == 0 && !result->outside)
        return;
    table_cell(table, "%s", ulp_text(table->arena, result->worst.bound));
    table_cell(table, "%s", worst_input_text(table->arena, result));
}

// What a row has no room for: the values of a mismatch, and each different message once.
static void print_notes(Arena *arena, FILE *out, const SweepResult *results, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        const SweepResult *result = &results[i];
        const Allowed *allowed = &result->worst.allowed;
        if (result->outside)
            fprintf(out, "  %s %s(%s) = %s, allowed %s\n", scalar_name(result->type),
                    result->builtin, worst_input_text(arena, result),
                    scalar_format(arena, allowed->scalar, result->worst.actual),
                    allowed_format(arena, allowed));
        bool said = !result->message || result->outside;
        for (uint32_t j = 0; j < i && !said; j++)
            said = results[j].message && strcmp(results[j].message, result->message) == 0;
        if (!said)
            fprintf(out, "  %s: %s\n", verdict_name(result->verdict),
                    text_printable(arena, result->message));
    }
}

static void print_totals(Arena *arena, FILE *out, const SweepResult *results, uint32_t count) {
    Totals totals = {};
    for (uint32_t i = 0; i < count; i++) {
        totals.verdicts[results[i].verdict]++;
        totals.tally.checked += results[i].checked;
        totals.tally.unchecked += results[i].unchecked;
    }
    fprintf(out, "  %s\n", totals_text(arena, &totals));
}

void sweep_print(Arena *arena, FILE *out, const SweepResults *results) {
    for (uint32_t first = 0, end = 0; first < results->count; first = end) {
        const SweepResult *head = &results->items[first];
        Table table = {.arena = arena, .right_aligned = 0x1f8}; // the numbers
        table_headings(
            &table,
            "built-in|type|verdict|checked|unchecked|outside|bound used|worst ulp|its bound|at");
        while (end < results->count && results->items[end].target == head->target)
            add_row(&table, &results->items[end++]);
        fprintf(out, "%s%s\n", first ? "\n" : "",
                text_printable(arena, target_short_text(arena, head->target, head->version)));
        table_print(&table, out, 2);
        print_notes(arena, out, head, end - first);
        print_totals(arena, out, head, end - first);
    }
}

static json_t *worst_json(Arena *arena, const SweepResult *result) {
    if (!result->has_worst)
        return json_null();
    const SweepSample *worst = &result->worst;
    const Scalar scalar = worst->allowed.scalar;
    json_t *input = json_array();
    for (uint32_t i = 0; i < result->operand_count; i++)
        json_array_append_new(input, scalar_json(result->operand_types[i], worst->operands[i]));
    return json_pack("{so so so so so ss ss}", "ulp", real_json(worst->error), "bound_ulp",
                     real_json(worst->bound), "input", input, "expected",
                     scalar_json(scalar, worst->allowed.nominal), "actual",
                     scalar_json(scalar, worst->actual), "allowed",
                     allowed_format(arena, &worst->allowed), "rule",
                     reason_text(worst->allowed.reason));
}

json_t *sweep_json(Arena *arena, const SweepResult *result, bool bands) {
    json_t *item =
        json_pack("{ss ss so so ss so sb sI sI sI sf so}", "builtin", result->builtin, "type",
                  scalar_name(result->type), "target", text_json(result->target), "version",
                  text_json(result->version), "verdict", verdict_name(result->verdict), "message",
                  text_json(result->message), "exhaustive", result->exhaustive, "checked",
                  (json_int_t)result->checked, "unchecked", (json_int_t)result->unchecked,
                  "outside", (json_int_t)result->outside, "bound_used", result->bound_used, "worst",
                  worst_json(arena, result));
    if (!bands)
        return item;
    json_t *list = json_array();
    for (uint32_t i = 0; i < SWEEP_BANDS; i++) {
        const SweepBand *band = &result->bands[i];
        if (band->used)
            json_array_append_new(list,
                                  json_pack("[ffoob]", band->from, band->to, real_json(band->error),
                                            real_json(band->bound), band->exceeded));
    }
    json_object_set_new(item, "bands", list);
    return item;
}
