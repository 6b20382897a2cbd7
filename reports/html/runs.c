// What the runs add up to: the figures at the top of the first page, the nightly charts, and the
// table of recent runs.
#include "reports/html/page.h"

#include <inttypes.h>
#include <math.h>
#include <time.h>

enum { DAY_SECONDS = 86400, FEWEST_NIGHTS = 14, MOST_NIGHTS = 90, RECENT_RUNS = 20 };
enum { CHART_WIDTH = 360, CHART_HEIGHT = 70 };

static void write_tile(Page *page, const char *figure, const char *label) {
    HTML(page, "<div class=\"tile\"><b>%s</b>%s</div>\n", figure, label);
}

// It filters the list.
static void write_state_tile(Page *page, FindingState state, uint32_t count) {
    const char *name = finding_state_name(state);
    HTML(page, "<a class=\"tile %s\" href=\"#state=%s\"><b>%s</b>%s</a>\n", count ? name : "", name,
         page_number(page, count), name);
}

// A job that has stopped running must not look like a quiet night.
static void write_last_run(Page *page, const Run *run) {
    const double days = floor(((double)time(nullptr) - run->started - run->seconds) / DAY_SECONDS);
    HTML(page, " The last run started %s%s: %s, %s.", page_time(page, run->started),
         run->ended ? "" : " and has not ended", text_count(page->arena, run->cases, "case"),
         text_count(page->arena, run->new_findings, "new finding"));
    if (days >= 2)
        HTML(page, " <span class=\"unchecked\">Nothing has run for %.0f days.</span>", days);
}

void summary_html(Page *page, const char *name, const Findings *findings, const Runs *runs) {
    uint32_t states[FINDING_STATE_COUNT] = {};
    for (uint32_t i = 0; i < findings->count; i++)
        states[findings->items[i].state]++;
    Tally tally = {};
    uint64_t cases = 0;
    for (uint32_t i = 0; i < runs->count; i++) {
        const Totals totals = run_totals(&runs->items[i]);
        tally_add(&tally, &totals.tally);
        cases += runs->items[i].cases;
    }
    HTML(page, "<h1>%s</h1>\n<p class=\"note\">Written %s UTC by shdiff " SHDIFF_VERSION ".",
         page_text(page, name), page_time(page, (double)time(nullptr)));
    if (runs->count)
        write_last_run(page, &runs->items[runs->count - 1]);
    HTML(page, "</p>\n<div class=\"tiles\">\n");
    for (FindingState state = 0; state < FINDING_STATE_COUNT; state++)
        write_state_tile(page, state, states[state]);
    write_tile(page, page_number(page, (double)cases), "cases run");
    write_tile(page, page_share(page, &tally), "of values checked");
    HTML(page, "</div>\n");
}

typedef enum { SERIES_NEW, SERIES_FAILING, SERIES_CASES, SERIES_CHECKED, SERIES_COUNT } Series;

// The runs that started on one day, in UTC.
typedef struct {
    uint64_t cases, new_findings;
    Totals totals;
    bool ran;
} Night;

static double night_value(const Night *night, Series series) {
    const Tally *tally = &night->totals.tally;
    switch (series) {
    case SERIES_NEW: return (double)night->new_findings;
    case SERIES_FAILING: return (double)totals_failures(&night->totals);
    case SERIES_CASES: return (double)night->cases;
    default:
        return 100 * (double)tally->checked / (double)MAX(tally->checked + tally->unchecked, 1U);
    }
}

static void write_chart(Page *page, Series series, const Night *nights, uint32_t count,
                        double first_day) {
    static const char *const titles[SERIES_COUNT] = {"New findings", "Failing cases", "Cases run",
                                                     "Values checked"};
    const char *unit = series == SERIES_CHECKED ? "%" : "";
    double top = series == SERIES_CHECKED ? 100 : 1;
    for (uint32_t i = 0; i < count; i++)
        top = fmax(top, night_value(&nights[i], series));
    HTML(page,
         "<figure class=\"trend%s\"><figcaption>%s<span>by night, up to %s%s</span></figcaption>"
         "<svg viewBox=\"0 0 %d %d\" role=\"img\" aria-label=\"%s, by night\">",
         series <= SERIES_FAILING ? " bad" : "", titles[series], page_number(page, top), unit,
         CHART_WIDTH, CHART_HEIGHT, titles[series]);
    const double step = (double)CHART_WIDTH / count;
    for (uint32_t i = 0; i < count; i++) {
        const double value = night_value(&nights[i], series);
        const double height = fmax(CHART_HEIGHT * value / top, 1.5);
        if (nights[i].ran)
            HTML(page,
                 "<rect%s x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\"><title>%s: %s%s"
                 "</title></rect>",
                 value > 0 ? "" : " class=\"zero\"", step * (i + 0.1), CHART_HEIGHT - height,
                 step * 0.8, height, page_date(page, (first_day + i) * DAY_SECONDS),
                 page_number(page, floor(value)), unit);
    }
    HTML(page, "</svg><div class=\"axis\"><span>%s</span><span>%s</span></div></figure>\n",
         page_date(page, first_day * DAY_SECONDS),
         page_date(page, (first_day + count - 1) * DAY_SECONDS));
}

void trends_html(Page *page, const Runs *runs) {
    if (runs->count == 0)
        return;
    double first_day = INFINITY, last_day = 0;
    for (uint32_t i = 0; i < runs->count; i++) {
        first_day = fmin(first_day, floor(runs->items[i].started / DAY_SECONDS));
        last_day = fmax(last_day, floor(runs->items[i].started / DAY_SECONDS));
    }
    const uint32_t count =
        (uint32_t)fmin(fmax(last_day - first_day + 1, FEWEST_NIGHTS), MOST_NIGHTS);
    first_day = last_day - count + 1;
    Night nights[MOST_NIGHTS] = {};
    for (uint32_t i = 0; i < runs->count; i++) {
        const Run *run = &runs->items[i];
        const double day = floor(run->started / DAY_SECONDS) - first_day;
        if (!(day >= 0 && day < count))
            continue;
        Night *night = &nights[(uint32_t)day];
        const Totals totals = run_totals(run);
        totals_add(&night->totals, &totals);
        night->cases += run->cases;
        night->new_findings += run->new_findings;
        night->ran = true;
    }
    HTML(page, "<div class=\"charts\" id=\"trends\">\n");
    for (Series series = 0; series < SERIES_COUNT; series++)
        write_chart(page, series, nights, count, first_day);
    HTML(page, "</div>\n");
}

static void write_run(Page *page, const Run *run) {
    const Totals totals = run_totals(run);
    HTML(page, "<tr><td>%s<small>%s on %s%s</small><td>", page_time(page, run->started),
         page_text(page, run->command), page_text(page, run->host),
         run->ended ? "" : ", unfinished");
    for (uint32_t i = 0; i < run->targets.count; i++) {
        const TargetRecord *target = &run->targets.items[i].target;
        HTML(page, "%s<small>%s</small>",
             page_text(page, target_short_text(page->arena, target->name, nullptr)),
             page_text(page, target_version_text(page->arena, target->name, target->version)));
    }
    HTML(page,
         "<td class=\"number\">%s<td class=\"number\">%s<td class=\"number\">%s"
         "<td class=\"number\">%s<td class=\"number\">%" PRIu64 "<td class=\"number\">%" PRIu64
         "\n",
         duration_text(page->arena, run->seconds), page_number(page, (double)run->cases),
         page_share(page, &totals.tally), page_number(page, (double)totals_failures(&totals)),
         run->findings, run->new_findings);
}

void runs_html(Page *page, const Runs *runs) {
    if (runs->count == 0)
        return;
    HTML(page, "<h2>Recent runs</h2>\n<table id=\"runs\">\n<thead><tr><th>Started<th>Targets"
               "<th class=\"number\">Time<th class=\"number\">Cases<th class=\"number\">Checked"
               "<th class=\"number\">Failing<th class=\"number\">Findings<th class=\"number\">New"
               "</thead>\n<tbody>\n");
    for (uint32_t i = 0; i < runs->count && i < RECENT_RUNS; i++)
        write_run(page, &runs->items[runs->count - 1 - i]);
    HTML(page, "</tbody>\n</table>\n");
}
