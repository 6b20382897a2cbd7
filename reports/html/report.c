// Reads the database once and writes every page. One finding is in memory at a time.
#include "reports/html/page.h"

#include <inttypes.h>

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
    FindingDetails details = {.finding = finding};
    if (!store_sightings(report->store, scratch, finding->id, &details.sightings, error) ||
        !store_history(report->store, scratch, finding->id, &details.history, error))
        return false;
    for (uint32_t i = 0; i < details.sightings.count; i++)
        LIST_PUSH(report->arena, &listed->targets,
                  arena_strdup(report->arena, details.sightings.items[i].target));

    const char *path = arena_printf(scratch, "%s/findings/%" PRId64, report->folder, finding->id);
    FindingCase found;
    ExportFiles files;
    Error problem = {};
    if (store_case(report->store, scratch, finding->id, CASE_SMALLEST, &found, &problem))
        details.found = &found;
    if (details.found && with_export &&
        report->exporter(scratch, &found, finding->signature, &files, &problem))
        details.export = &files;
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
    ListedFinding *listed = NEW_ARRAY(arena, ListedFinding, findings.count);
    if (!folder_create(path_of(&report, "findings"), error) ||
        !write_findings(&report, &findings, listed, error))
        return false;

    Page index = page_begin(arena, TAB_FINDINGS, name);
    summary_html(&index, name, &findings, &runs);
    findings_list_html(&index, listed, findings.count);
    trends_html(&index, &runs);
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
