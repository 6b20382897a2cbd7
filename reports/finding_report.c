// The text and JSON of `findings`, `show` and the end of a campaign.
#include "reports/finding_report.h"

#include "core/spirv_tools.h"
#include "reports/text.h"
#include "reports/verdict_report.h"

#include <inttypes.h>
#include <math.h>
#include <time.h>

// A shader longer than this is left to `shdiff export`; so are all but the latest sightings.
enum { SHOWN_SHADER_LINES = 200, SHOWN_SIGHTINGS = 10 };

const char *duration_text(Arena *arena, double seconds) {
    const uint64_t whole = (uint64_t)seconds;
    if (whole < 60)
        return arena_printf(arena, "%.1fs", seconds);
    if (whole < 3600)
        return arena_printf(arena, "%" PRIu64 "m%02" PRIu64 "s", whole / 60, whole % 60);
    return arena_printf(arena, "%" PRIu64 "h%02" PRIu64 "m", whole / 3600, whole / 60 % 60);
}

const char *share_text(Arena *arena, uint64_t checked, uint64_t unchecked) {
    const double total = (double)MAX(checked + unchecked, 1);
    return arena_printf(arena, "%.1f%%", floor(1000 * (double)checked / total) / 10);
}

const char *time_text(Arena *arena, double time) {
    struct tm parts = {};
    char text[64] = "";
    gmtime_r(&(time_t){(time_t)fmin(fmax(time, 0), 0x1p40)}, &parts);
    strftime(text, sizeof text, "%FT%TZ", &parts);
    return arena_strdup(arena, text);
}

const char *totals_text(Arena *arena, const Totals *totals) {
    const Tally *tally = &totals->tally;
    Text text = {};
    for (VerdictKind kind = 0; kind < VERDICT_COUNT; kind++)
        if (totals->verdicts[kind] || kind == VERDICT_AGREE)
            text_append(arena, &text, "%s%" PRIu64 " %s", text.count ? ", " : "",
                        totals->verdicts[kind], verdict_name(kind));
    if (totals->unconfirmed_cases)
        text_append(arena, &text, " (%" PRIu64 " with unconfirmed values)",
                    totals->unconfirmed_cases);
    const uint64_t floats = tally->checked_floats + tally->unchecked_floats;
    if (!tally->checked)
        text_append(arena, &text, "; no value was checked");
    else
        text_append(arena, &text, "; checked %s of %s",
                    share_text(arena, tally->checked, tally->unchecked),
                    text_count(arena, tally->checked + tally->unchecked, "value"));
    if (tally->checked && floats)
        text_append(arena, &text, ", %s of %s",
                    share_text(arena, tally->checked_floats, tally->unchecked_floats),
                    text_count(arena, floats, "float"));
    return text_string(&text);
}

void totals_set_json(json_t *object, const Totals *totals) {
    json_t *verdicts = json_object();
    for (VerdictKind kind = 0; kind < VERDICT_COUNT; kind++)
        json_set_count(verdicts, verdict_name(kind), totals->verdicts[kind]);
    json_set_tally(object, &totals->tally);
    json_set_count(object, "unconfirmed_cases", totals->unconfirmed_cases);
    json_object_set_new(object, "verdicts", verdicts);
}

void findings_print(Arena *arena, FILE *out, const Findings *findings) {
    Table table = {.arena = arena, .right_aligned = 1 << 0 | 1 << 3 | 1 << 4};
    table_headings(&table, "id|state|verdict|seen|size|last seen|signature");
    for (uint32_t i = 0; i < findings->count; i++) {
        const Finding *finding = &findings->items[i];
        table_row(&table);
        table_cell(&table, "%" PRId64, finding->id);
        table_cell(&table, "%s", finding_state_name(finding->state));
        table_cell(&table, "%s", verdict_name(finding->verdict));
        table_cell(&table, "%" PRIu64, finding->seen);
        table_cell(&table, "%u", finding->instructions);
        table_cell(&table, "%.10s", time_text(arena, finding->last_seen));
        table_cell(&table, "%s", finding->signature);
    }
    table_print(&table, out, 0);
}

json_t *finding_json(Arena *arena, const Finding *finding) {
    return json_pack(
        "{sI ss so ss sI sI sb so so ss so so so so ss ss}", "id", (json_int_t)finding->id,
        "verdict", verdict_name(finding->verdict), "signature", text_json(finding->signature),
        "state", finding_state_name(finding->state), "seen", (json_int_t)finding->seen,
        "instructions", (json_int_t)finding->instructions, "reduced", finding->reduced, "target",
        text_json(finding->target), "version", text_json(finding->version), "stage",
        stage_name(finding->stage), "message", text_json(finding->message), "pass",
        text_json(finding->pass), "instruction", text_json(finding->instruction), "note",
        text_json(finding->note), "first_seen", time_text(arena, finding->first_seen), "last_seen",
        time_text(arena, finding->last_seen));
}

static const char *disassembly(Arena *arena, const Shader *shader) {
    Error error;
    const char *text = spirv_disassemble(arena, shader->words, &error);
    return text ? text : arena_strdup(arena, error.message);
}

static void print_shader(Arena *arena, FILE *out, const char *text) {
    const Strings lines = text_split_lines(arena, text_printable_lines(arena, text));
    fputc('\n', out);
    for (uint32_t i = 0; i < MIN(lines.count, SHOWN_SHADER_LINES); i++)
        fprintf(out, "  %s\n", lines.items[i]);
    if (lines.count > SHOWN_SHADER_LINES)
        fprintf(out, "  ... and %s more\n",
                text_count(arena, lines.count - SHOWN_SHADER_LINES, "line"));
}

static void print_past(Arena *arena, FILE *out, const FindingDetails *details) {
    Table table = {.arena = arena};
    const uint32_t count = details->sightings.count;
    for (uint32_t i = count - MIN(count, SHOWN_SIGHTINGS); i < count; i++) {
        const Sighting *sighting = &details->sightings.items[i];
        table_row(&table);
        table_cell(&table, "%s", time_text(arena, sighting->first_seen));
        table_cell(&table, "run %" PRId64, sighting->run);
        table_cell(&table, "seen %s, first in %s, on %s",
                   text_count(arena, sighting->count, "time"), sighting->first_case,
                   target_short_text(arena, sighting->target, sighting->version));
    }
    for (uint32_t i = 0; i < details->history.count; i++) {
        const StateChange *change = &details->history.items[i];
        table_row(&table);
        table_cell(&table, "%s", time_text(arena, change->at));
        table_cell(&table, "%s", change->command);
        table_cell(&table, "%s%s%s", finding_state_name(change->state), change->note ? ": " : "",
                   change->note ? change->note : "");
    }
    table_print(&table, out, 2);
}

void finding_details_print(Arena *arena, FILE *out, const FindingDetails *details) {
    const Finding *finding = &details->finding;
    const Case *test_case = &details->shown.test_case;
    fprintf(out, "finding %" PRId64 " (%s, seen %s, %s %s): %s\n", finding->id,
            finding_state_name(finding->state), text_count(arena, finding->seen, "time"),
            finding->reduced ? "reduced to" : "not reduced,",
            text_count(arena, finding->instructions, "instruction"),
            text_printable(arena, finding->signature));
    print_past(arena, out, details);
    fputc('\n', out);
    verdict_print(arena, out, &details->shown.verdict);
    for (uint32_t i = 0; i < test_case->shaders.count; i++) {
        const Shader *shader = &test_case->shaders.items[i];
        print_shader(arena, out, shader->glsl ? shader->glsl : disassembly(arena, shader));
    }
    fprintf(out,
            "\n  next: shdiff export %" PRId64 " -o finding-%" PRId64 "/\n"
            "        shdiff replay %" PRId64 " %s\n",
            finding->id, finding->id, finding->id,
            text_printable(arena, target_options_text(arena, &details->shown.target)));
}

json_t *finding_details_json(Arena *arena, const FindingDetails *details) {
    json_t *sightings = json_array(), *history = json_array();
    for (uint32_t i = 0; i < details->sightings.count; i++) {
        const Sighting *sighting = &details->sightings.items[i];
        json_array_append_new(
            sightings,
            json_pack("{sI so so sI so ss ss}", "run", (json_int_t)sighting->run, "target",
                      text_json(sighting->target), "version", text_json(sighting->version), "count",
                      (json_int_t)sighting->count, "first_case", text_json(sighting->first_case),
                      "first_seen", time_text(arena, sighting->first_seen), "last_seen",
                      time_text(arena, sighting->last_seen)));
    }
    for (uint32_t i = 0; i < details->history.count; i++) {
        const StateChange *change = &details->history.items[i];
        json_array_append_new(
            history, json_pack("{ss ss so so}", "at", time_text(arena, change->at), "state",
                               finding_state_name(change->state), "command",
                               text_json(change->command), "note", text_json(change->note)));
    }
    const Shader *shader = &details->shown.test_case.shaders.items[0];
    json_t *object = finding_json(arena, &details->finding);
    json_object_update_new(object, json_pack("{so so so so so}", "result",
                                             verdict_json(arena, &details->shown.verdict), "spirv",
                                             text_json(disassembly(arena, shader)), "glsl",
                                             text_json(shader->glsl), "sightings", sightings,
                                             "history", history));
    return object;
}
