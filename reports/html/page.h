// What the report's pages share. Each is built as text and written whole. Anything that came from
// the database goes through page_text, and only numbers ever form a link or a file's name.
#pragma once

#include "reports/finding_report.h"
#include "reports/html/report.h"
#include "reports/text.h"

typedef struct {
    Arena *arena;
    Text html;
} Page;

typedef enum { TAB_FINDINGS, TAB_COVERAGE, TAB_SWEEPS, TAB_ONE_FINDING } Tab;

#define HTML(page, ...) text_append((page)->arena, &(page)->html, __VA_ARGS__)

Page page_begin(Arena *arena, Tab tab, const char *title);
bool page_write(Page *page, const char *path, Error *error);

const char *page_text(const Page *page, const char *text);
const char *page_time(const Page *page, double seconds);      // "2031-05-17 02:10", in UTC
const char *page_date(const Page *page, double seconds);      // "2031-05-17"
const char *page_number(const Page *page, double number);     // "950", "12.4k", "3.1M"
const char *page_share(const Page *page, const Tally *tally); // "97.2%" checked, or "-"
void page_badge(Page *page, const char *name);                // of a state or a verdict

// The first row is the headings.
void page_table(Page *page, const Table *table, const char *style);

// One finding's row in the list, and the targets that saw it.
typedef struct {
    const Finding *finding;
    const char *symptom;
    Strings targets;
} ListedFinding;

// Each adds the body of a page, or a section of one.
void findings_list_html(Page *page, const ListedFinding *findings, uint32_t count);
void summary_html(Page *page, const char *name, const Findings *findings, const Runs *runs);
void trends_html(Page *page, const Runs *runs);
void runs_html(Page *page, const Runs *runs);
void coverage_html(Page *page, const Coverages *coverage, const Runs *runs);
void sweeps_html(Page *page, const SweepRecords *sweeps);

typedef struct {
    const Finding *finding;
    Sightings sightings;
    StateChanges history;
    // Each of these is null if it could not be made, or was not asked for.
    const FindingCase *found, *original;
    const ExportFiles *export;
    const char *problem; // why `found` or `export` could not be made
} FindingPage;

void finding_html(Page *page, const FindingPage *details);
