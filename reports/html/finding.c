// One finding's page: what went wrong and in which lanes, the shader, its reproducer and history.
#include "core/spirv_tools.h"
#include "reports/export/readme.h"
#include "reports/html/page.h"
#include "reports/verdict_report.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    SHOWN_LANES = 8,
    SHOWN_SIGHTINGS = 30,
    GRID_COLUMNS = 16,
    GRID_PIXELS = 384,
    CELL_PIXELS = 18
};

static void write_fact(Page *page, const char *label, const char *value) {
    if (value && *value)
        HTML(page, "<dt>%s<dd>%s\n", label, page_text(page, value));
}

static void write_facts(Page *page, const FindingPage *details) {
    const Finding *finding = details->finding;
    Arena *arena = page->arena;
    HTML(page, "<h1>%s</h1>\n<p>",
         page_text(page,
                   details->found ? finding_title(arena, details->found) : finding->signature));
    page_badge(page, finding_state_name(finding->state));
    HTML(page, " Finding %" PRId64 ", %s</p>\n<dl>\n", finding->id, verdict_name(finding->verdict));
    write_fact(page, "Note", finding->note);
    write_fact(page, "Message", finding->message);
    write_fact(page, "Target", finding->target);
    write_fact(page, "Version", target_version_text(arena, finding->target, finding->version));
    if (details->found) {
        for (uint32_t i = 0; i < details->found->target.env.count; i++)
            write_fact(page, "Environment", details->found->target.env.items[i]);
        write_fact(page, "Passes", details->found->test_case.passes);
        write_fact(page, "Source", details->found->verdict.location.source);
    }
    write_fact(page, "Pass at fault", finding->pass);
    write_fact(page, "Instruction", finding->instruction);
    write_fact(page, "Shader",
               arena_printf(arena, "%s, %s, %s", stage_name(finding->stage),
                            text_count(arena, finding->instructions, "instruction"),
                            finding->reduced ? "reduced" : "not reduced"));
    write_fact(
        page, "Seen",
        arena_printf(arena, "%s, from %s to %s UTC", text_count(arena, finding->seen, "time"),
                     page_time(page, finding->first_seen), page_time(page, finding->last_seen)));
    write_fact(page, "Signature", finding->signature);
    write_fact(page, "Problem", details->problem);
    HTML(page, "</dl>\n");
}

// Only the wrong lanes are drawn, on a ruled background, so a grid's size does not matter.
static void write_grid(Page *page, const FindingCase *found) {
    const Verdict *verdict = &found->verdict;
    const Step *step = nullptr;
    for (uint32_t i = 0; i < found->test_case.steps.count; i++)
        if (found->test_case.steps.items[i].kind == STEP_RUN)
            step = &found->test_case.steps.items[i];
    if (!step)
        return;
    const bool pixels = found->test_case.shaders.items[step->shader].stage == STAGE_FRAGMENT;
    const uint32_t lanes = MAX(step_lane_count(&found->test_case, step), 1U);
    uint32_t columns = pixels ? MAX(step->extent[0], 1U) : MIN(lanes, (uint32_t)GRID_COLUMNS);
    while (!pixels && columns * columns < lanes)
        columns *= 2;
    const uint32_t rows = (lanes + columns - 1) / columns;
    const double cell = MIN((double)CELL_PIXELS, (double)GRID_PIXELS / MAX(columns, rows));
    HTML(page,
         "<figure class=\"lanes\"><svg width=\"%.0f\" height=\"%.0f\" viewBox=\"0 0 %u %u\" "
         "role=\"img\" aria-label=\"wrong lanes\"><pattern id=\"cell\" width=\"1\" height=\"1\" "
         "patternUnits=\"userSpaceOnUse\"><rect width=\".9\" height=\".9\"/></pattern>"
         "<path fill=\"url(#cell)\" d=\"M0 0H%uV%uH%uV%uH0z\"/>",
         cell * columns, cell * rows, columns, rows, columns, lanes / columns, lanes % columns,
         rows);
    for (uint32_t i = 0; i < verdict->mismatches.count; i++) {
        const Mismatch *wrong = &verdict->mismatches.items[i];
        if (wrong->lane == NONE || (i > 0 && wrong[-1].lane == wrong->lane))
            continue;
        HTML(page,
             "<rect class=\"wrong\" x=\"%u\" y=\"%u\" width=\".9\" height=\".9\"><title>lane %u: %s"
             "</title></rect>",
             pixels ? wrong->x : wrong->lane % columns, pixels ? wrong->y : wrong->lane / columns,
             wrong->lane, page_text(page, wrong->place));
    }
    HTML(page, "</svg><figcaption>%u of %s wrong%s</figcaption></figure>\n", verdict->wrong_lanes,
         text_count(page->arena, lanes, pixels ? "pixel" : "lane"),
         verdict->mismatch_count > verdict->mismatches.count ? "; only the first are stored" : "");
}

static void write_lanes(Page *page, Stage stage, const Mismatches *lanes) {
    const Table table = lanes_table(page->arena, stage, lanes, SHOWN_LANES);
    page_table(page, &table, "values");
}

static void write_outputs(Page *page, const char *title, const FindingCase *found) {
    if (found->verdict.mismatches.count == 0)
        return;
    HTML(page, "<h2>%s</h2>\n<div class=\"beside\">\n", title);
    write_grid(page, found);
    write_lanes(page, found->verdict.stage, &found->verdict.mismatches);
    HTML(page, "</div>\n");
}

static void write_first_wrong_value(Page *page, const Verdict *verdict) {
    const Mismatches *lanes = &verdict->location.lanes;
    if (lanes->count == 0)
        return;
    HTML(page, "<h2>First wrong value</h2>\n<p><code>%s</code></p>\n",
         page_text(page, verdict->location.instruction));
    write_lanes(page, verdict->stage, lanes);
    if (lanes->items[0].allowed.reason != REASON_NONE)
        HTML(page, "<p class=\"note\">The range allows for this: %s.</p>\n",
             page_text(page, reason_text(lanes->items[0].allowed.reason)));
}

// `marked` counts from 1. report.js colours the text.
static void write_code(Page *page, const char *language, const Strings *lines, uint32_t marked) {
    HTML(page, "<pre class=\"code\" data-language=\"%s\">", language);
    for (uint32_t i = 0; i < lines->count; i++)
        HTML(page, "<span%s>%s\n</span>", i + 1 == marked ? " class=\"fault\"" : "",
             lines->items[i]);
    HTML(page, "</pre>\n");
}

static void write_shader(Page *page, const FindingCase *found) {
    const Shader *shader = &found->test_case.shaders.items[0];
    const Location *location = &found->verdict.location;
    if (shader->glsl) {
        const char *colon = location->source ? strrchr(location->source, ':') : nullptr;
        const Strings lines = text_split_lines(page->arena, page_text(page, shader->glsl));
        HTML(page, "<h2>GLSL</h2>\n");
        write_code(page, "glsl", &lines, colon ? (uint32_t)strtoul(colon + 1, nullptr, 10) : 0);
    }
    Error error;
    const char *assembly = spirv_disassemble(page->arena, shader->words, &error);
    const Strings lines =
        text_split_lines(page->arena, page_text(page, assembly ? assembly : error.message));
    const char *fault = location->instruction ? page_text(page, location->instruction) : nullptr;
    uint32_t marked = 0;
    for (uint32_t i = 0; fault && !marked && i < lines.count; i++)
        if (strcmp(lines.items[i] + strspn(lines.items[i], " "), fault) == 0)
            marked = i + 1;
    HTML(page, "<h2>SPIR-V</h2>\n");
    write_code(page, "spirv", &lines, marked);
}

static void write_reproducer(Page *page, const FindingPage *details) {
    const int64_t id = details->finding->id;
    HTML(page, "<h2>Reproducer</h2>\n");
    if (!details->export) {
        HTML(page, "<pre>shdiff export %" PRId64 " -o finding-%" PRId64 "</pre>\n", id, id);
        return;
    }
    HTML(page, "<p class=\"files\">");
    for (uint32_t i = 0; i < details->export->list.count; i++) {
        const ExportFile *file = &details->export->list.items[i];
        if (file->contents.size)
            HTML(page, "<a href=\"%" PRId64 "/%s\">%s</a> ", id, file->name, file->name);
    }
    HTML(page, "</p>\n<pre>%s</pre>\n", page_text(page, details->export->commands));
}

static void write_sightings(Page *page, const Sightings *sightings) {
    Table table = {.arena = page->arena, .right_aligned = 1 << 4};
    table_headings(&table, "Last seen|Target|Version|First case|Times");
    for (uint32_t i = 0; i < sightings->count && i < SHOWN_SIGHTINGS; i++) {
        const Sighting *sighting = &sightings->items[sightings->count - 1 - i];
        table_row(&table);
        table_cell(&table, "%s", page_time(page, sighting->last_seen));
        table_cell(&table, "%s", target_short_text(page->arena, sighting->target, nullptr));
        table_cell(&table, "%s",
                   target_version_text(page->arena, sighting->target, sighting->version));
        table_cell(&table, "%s", sighting->first_case);
        table_cell(&table, "%s", page_number(page, (double)sighting->count));
    }
    HTML(page, "<h2>Sightings</h2>\n");
    page_table(page, &table, "sightings");
}

static void write_history(Page *page, const FindingPage *details) {
    if (details->history.count == 0)
        return;
    HTML(page, "<h2>History</h2>\n<table>\n<thead><tr><th>When<th>State<th>By<th>Note</thead>\n"
               "<tbody>\n");
    for (uint32_t i = details->history.count; i-- > 0;) {
        const StateChange *change = &details->history.items[i];
        HTML(page, "<tr><td>%s<td>", page_time(page, change->at));
        page_badge(page, finding_state_name(change->state));
        HTML(page, "<td>%s<td>%s\n", page_text(page, change->command),
             page_text(page, change->note));
    }
    HTML(page, "</tbody>\n</table>\n");
}

void finding_html(Page *page, const FindingPage *details) {
    write_facts(page, details);
    if (details->found) {
        write_first_wrong_value(page, &details->found->verdict);
        write_outputs(page, "Wrong outputs", details->found);
        write_shader(page, details->found);
        write_reproducer(page, details);
        // Reduction leaves few lanes, and the pattern among many is often the clue.
        if (details->original && details->original->verdict.lanes > details->found->verdict.lanes)
            write_outputs(page, "Wrong outputs before reduction", details->original);
        if (details->found->verdict.log)
            HTML(page, "<h2>Compiler's log</h2>\n<pre>%s</pre>\n",
                 page_text(page, details->found->verdict.log));
    }
    write_sightings(page, &details->sightings);
    write_history(page, details);
}
