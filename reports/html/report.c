// Reads the database once and writes every page. One finding is in memory at a time.
#include "reports/export/readme.h"
#include "reports/html/page.h"

#include <inttypes.h>
#include <stdlib.h>

static const uint8_t style_sheet[] = {
#embed "report.css"
};

static const uint8_t script[] = {
#embed "report.js"
};

typedef struct {
    Arena *arena;
    Store *store;
    Exporter exporter;
    const char *folder;
} Report;

static const char *path_of(const Report *report, const char *name) {
    return arena_printf(report->arena, "%s/%s", report->folder, name);
}

// A case that cannot be read or exported spoils its own page, and not the report.
static bool write_finding(const Report *report, Arena *scratch, bool with_export,
                          ListedFinding *listed, Error *error) {
    const Finding *finding = listed->finding;
    FindingPage details = {.finding = finding};
    if (!store_sightings(report->store, scratch, finding->id, &details.sightings, error) ||
        !store_history(report->store, scratch, finding->id, &details.history, error))
        return false;
    for (uint32_t i = 0; i < details.sightings.count; i++)
        LIST_PUSH(report->arena, &listed->targets,
                  arena_strdup(report->arena, details.sightings.items[i].target));

    const char *path = arena_printf(scratch, "%s/findings/%" PRId64, report->folder, finding->id);
    FindingCase found, original;
    ExportFiles files;
    Error problem = {};
    if (store_case(report->store, scratch, finding->id, CASE_SMALLEST, &found, &problem))
        details.found = &found;
    if (details.found && with_export &&
        report->exporter(scratch, &found, finding->signature, &files, &problem))
        details.export = &files;
    Error ignored;
    if (details.export &&
        store_case(report->store, scratch, finding->id, CASE_ORIGINAL, &original, &ignored))
        details.original = &original;
    listed->symptom = details.found
                          ? arena_strdup(report->arena, finding_symptom(scratch, &found.verdict))
                          : verdict_name(finding->verdict);
    details.problem = problem.kind == ERROR_NONE ? nullptr : problem.message;
    if (details.export && !export_write(scratch, &files, path, error))
        return false;

    Page page = page_begin(scratch, TAB_ONE_FINDING,
                           arena_printf(scratch, "Finding %" PRId64, finding->id));
    finding_html(&page, &details);
    return page_write(&page, arena_printf(scratch, "%s.html", path), error);
}

static bool write_findings(const Report *report, const Findings *findings, ListedFinding *listed,
                           Error *error) {
    Arena *scratch = arena_create();
    bool written = true;
    for (uint32_t i = 0; written && i < findings->count; i++) {
        arena_reset(scratch);
        listed[i].finding = &findings->items[i];
        written = write_finding(report, scratch, i < REPORT_REPRODUCERS, &listed[i], error);
    }
    arena_destroy(scratch);
    return written;
}

// By state, and within it the latest discovery first: last night's head the page.
static int by_urgency(const void *first, const void *second) {
    const Finding *left = first, *right = second;
    if (left->state != right->state)
        return left->state < right->state ? -1 : 1;
    if (left->first_seen != right->first_seen)
        return left->first_seen > right->first_seen ? -1 : 1;
    return (left->id < right->id) - (left->id > right->id);
}

bool report_write(Arena *arena, Store *store, const char *name, Exporter exporter,
                  const char *folder, uint32_t *finding_count, Error *error) {
    const Report report = {arena, store, exporter, folder};
    Findings findings = {};
    Runs runs = {};
    Coverages coverage = {};
    SweepRecords sweeps = {};
    if (!store_findings(store, arena, &findings, error) ||
        !store_runs(store, arena, &runs, error) ||
        !store_coverage(store, arena, 0, &coverage, error) ||
        !store_sweeps(store, arena, &sweeps, error))
        return false;
    *finding_count = findings.count;
    if (findings.count)
        qsort(findings.items, findings.count, sizeof(Finding), by_urgency);
    ListedFinding *listed = NEW_ARRAY(arena, ListedFinding, findings.count);
    if (!folder_create(path_of(&report, "findings"), error) ||
        !write_findings(&report, &findings, listed, error))
        return false;

    Page index = page_begin(arena, TAB_FINDINGS, name);
    summary_html(&index, name, &findings, &runs);
    trends_html(&index, &runs);
    findings_list_html(&index, listed, findings.count);
    runs_html(&index, &runs);
    Page covered = page_begin(arena, TAB_COVERAGE, "Coverage");
    coverage_html(&covered, &coverage, &runs);
    Page swept = page_begin(arena, TAB_SWEEPS, "Built-in accuracy");
    sweeps_html(&swept, &sweeps);
    return file_write(path_of(&report, "report.css"), style_sheet, sizeof style_sheet, error) &&
           file_write(path_of(&report, "report.js"), script, sizeof script, error) &&
           page_write(&covered, path_of(&report, "coverage.html"), error) &&
           page_write(&swept, path_of(&report, "sweeps.html"), error) &&
           page_write(&index, path_of(&report, "index.html"), error);
}
