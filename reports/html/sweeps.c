// Plots each stored sweep: the worst error in each band of the first operand, against the bound.
// The stored form is sweep_json's.
#include "reports/html/page.h"

#include <jansson.h>
#include <math.h>

enum { PLOT_WIDTH = 300, PLOT_HEIGHT = 110, PLOT_LEFT = 34, PLOT_TOP = 6, PLOT_BELOW = 16 };
enum { BAND_FROM, BAND_TO, BAND_ERROR, BAND_BOUND, BAND_EXCEEDED };

// An error that is a string is infinite.
static double number_of(const json_t *value) {
    return json_is_string(value) ? INFINITY : json_number_value(value);
}

static double band_field(const json_t *bands, size_t band, size_t field) {
    return number_of(json_array_get(json_array_get(bands, band), field));
}

// Logarithmic, with room for 0.
static double plot_y(double ulp, double top) {
    return PLOT_TOP + PLOT_HEIGHT * (1 - fmin(log2(1 + fmax(ulp, 0)) / log2(1 + top), 1));
}

static double plot_top(const json_t *bands) {
    double greatest = 0;
    for (size_t i = 0; i < json_array_size(bands); i++)
        for (size_t field = BAND_ERROR; field <= BAND_BOUND; field++)
            if (isfinite(band_field(bands, i, field)))
                greatest = fmax(greatest, band_field(bands, i, field));
    return pow(10, fmax(ceil(log10(fmax(greatest, 1))), 1));
}

static void write_axes(Page *page, const json_t *bands, double top) {
    const int decades = (int)lround(log10(top));
    for (int decade = decades; decade >= 0; decade -= 1 + decades / 4) {
        const double y = plot_y(pow(10, decade), top);
        HTML(page,
             "<path class=\"grid\" d=\"M%d %.1fh%d\"/><text x=\"%d\" y=\"%.1f\" class=\"end\">%s"
             "</text>",
             PLOT_LEFT, y, PLOT_WIDTH, PLOT_LEFT - 4, y + 3,
             decade < 4 ? page_number(page, pow(10, decade))
                        : arena_printf(page->arena, "1e%d", decade));
    }
    const size_t count = json_array_size(bands);
    for (size_t i = 0; i < count; i++) {
        const double from = band_field(bands, i, BAND_FROM), to = band_field(bands, i, BAND_TO);
        const bool at_zero = i > 0 && !signbit(from) && signbit(band_field(bands, i - 1, BAND_TO));
        const bool at_one = from >= 1 && from < 2, at_minus_one = to <= -1 && to > -2;
        const double x =
            PLOT_LEFT + (double)PLOT_WIDTH * (double)(i + at_minus_one) / (double)count;
        if (at_zero || at_one || at_minus_one)
            HTML(page,
                 "<path class=\"grid\" d=\"M%.1f %dv%d\"/><text x=\"%.1f\" y=\"%d\">%d</text>", x,
                 PLOT_TOP, PLOT_HEIGHT + 3, x, PLOT_TOP + PLOT_HEIGHT + 13, at_one - at_minus_one);
    }
}

static void write_plot(Page *page, const json_t *bands) {
    const size_t count = json_array_size(bands);
    const double top = plot_top(bands), step = (double)PLOT_WIDTH / (double)count;
    const int floor_y = PLOT_TOP + PLOT_HEIGHT;
    HTML(page, "<svg viewBox=\"0 0 %d %d\" role=\"img\" aria-label=\"error and bound in ulp\">",
         PLOT_LEFT + PLOT_WIDTH + 4, floor_y + PLOT_BELOW);
    HTML(page, "<path class=\"bound\" d=\"M%d %d", PLOT_LEFT, floor_y);
    for (size_t i = 0; i < count; i++)
        HTML(page, "V%.1fh%.2f", plot_y(band_field(bands, i, BAND_BOUND), top), step);
    HTML(page, "V%d\"/>", floor_y);
    write_axes(page, bands, top);
    for (size_t i = 0; i < count; i++) {
        const bool exceeded = json_is_true(json_array_get(json_array_get(bands, i), BAND_EXCEEDED));
        const double error = band_field(bands, i, BAND_ERROR);
        const double y = fmin(plot_y(error, top), floor_y - 1);
        if (error > 0 || exceeded)
            HTML(page,
                 "<rect%s x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\"><title>%.4g to "
                 "%.4g: %.5g ulp, bound %.5g</title></rect>",
                 exceeded ? " class=\"exceeded\"" : "", PLOT_LEFT + step * ((double)i + 0.15), y,
                 step * 0.7, floor_y - y, band_field(bands, i, BAND_FROM),
                 band_field(bands, i, BAND_TO), error, band_field(bands, i, BAND_BOUND));
    }
    HTML(page, "</svg>");
}

static const char *input_text(Page *page, const json_t *input) {
    Text text = {};
    for (size_t i = 0; i < json_array_size(input); i++) {
        const json_t *value = json_array_get(input, i);
        text_append(page->arena, &text, "%s%s", i ? ", " : "",
                    json_is_string(value)
                        ? json_string_value(value)
                        : arena_printf(page->arena, "%.7g", json_number_value(value)));
    }
    return page_text(page, text_string(&text));
}

// The sections of one target, in the order that they are shown.
typedef struct {
    Page outside, within, exact, not_run;
    Page outside_names;
    uint32_t measured;
} Groups;

static void add_sweep(Groups *groups, const SweepRecord *record) {
    json_t *result = json_loads(record->result, 0, nullptr);
    const json_t *worst = json_object_get(result, "worst");
    const double outside = number_of(json_object_get(result, "outside"));
    const double error = number_of(json_object_get(worst, "ulp"));
    Page *page = !json_is_object(worst) ? &groups->not_run
                 : outside > 0          ? &groups->outside
                 : error > 0            ? &groups->within
                                        : &groups->exact;
    const char *name = arena_printf(page->arena, "%s %s", page_text(page, record->builtin),
                                    page_text(page, record->type));
    groups->measured += page != &groups->not_run;
    if (page == &groups->outside)
        HTML(&groups->outside_names, "%s%s", groups->outside_names.html.count ? ", " : "", name);
    if (page == &groups->not_run || page == &groups->exact) {
        HTML(page, "%s%s", page->html.count ? ", " : "", name);
    } else {
        HTML(page, "<figure class=\"sweep\"><figcaption>%s<span%s>%s</span></figcaption>", name,
             outside > 0 ? " class=\"exceeded\"" : "",
             outside > 0 ? arena_printf(page->arena, "%s outside", page_number(page, outside))
                         : "");
        if (json_array_size(json_object_get(result, "bands")))
            write_plot(page, json_object_get(result, "bands"));
        HTML(page, "<small>worst %.4g ulp, bound %.4g, at %s</small></figure>\n", error,
             number_of(json_object_get(worst, "bound_ulp")),
             input_text(page, json_object_get(worst, "input")));
    }
    json_decref(result);
}

// `summary` gets the target's row, and `page` its section.
static void write_target(Page *summary, Page *page, const SweepRecord *records, uint32_t count,
                         uint32_t anchor) {
    const Page empty = {.arena = page->arena};
    Groups groups = {empty, empty, empty, empty, empty, 0};
    for (uint32_t i = 0; i < count; i++)
        add_sweep(&groups, &records[i]);
    const char *name =
        page_text(page, target_short_text(page->arena, records->target, records->version));
    const Text *outside = &groups.outside_names.html;
    HTML(summary,
         "<tr><td><a href=\"#target%u\">%s</a><td>%s<td class=\"number\">%u<td class=\"%s\">%s\n",
         anchor, name, page_date(page, records->at), groups.measured, outside->count ? "got" : "",
         outside->count ? text_string(outside) : "none");
    HTML(page,
         "<h2 id=\"target%u\">%s <small>%s</small></h2>\n<div class=\"charts\">\n%s%s</div>\n",
         anchor, name, page_text(page, records->version), text_string(&groups.outside.html),
         text_string(&groups.within.html));
    if (groups.exact.html.count)
        HTML(page, "<p class=\"note\">No error: %s.</p>\n", text_string(&groups.exact.html));
    if (groups.not_run.html.count)
        HTML(page, "<p class=\"note\">Not measured: %s.</p>\n", text_string(&groups.not_run.html));
}

void sweeps_html(Page *page, const SweepRecords *sweeps) {
    HTML(page, "<h1>Built-in accuracy</h1>\n");
    if (sweeps->count == 0) {
        HTML(page, "<p class=\"empty\">Nothing yet: <code>shdiff sweep --db FILE</code> measures "
                   "it.</p>\n");
        return;
    }
    HTML(page, "<p class=\"note\">Each bar is the worst error, in ulp, for one power of two of the "
               "first operand. The shaded area is what Vulkan allows at that input. Red is outside "
               "it.</p>\n");
    HTML(page, "<table>\n<thead><tr><th>Target<th>Swept<th class=\"number\">Measured"
               "<th>Outside the bound</thead>\n");
    Page sections = {.arena = page->arena};
    for (uint32_t first = 0, end = 0; first < sweeps->count; first = end) {
        const SweepRecord *head = &sweeps->items[first];
        while (end < sweeps->count && strcmp(sweeps->items[end].target, head->target) == 0 &&
               strcmp(sweeps->items[end].version, head->version) == 0)
            end++;
        write_target(page, &sections, head, end - first, first);
    }
    HTML(page, "</table>\n%s", text_string(&sections.html));
}
