// The frame of every page, and how numbers and times are shown.
#include "reports/html/page.h"

Page page_begin(Arena *arena, Tab tab, const char *title) {
    static const struct {
        const char *file, *label;
    } tabs[] = {[TAB_FINDINGS] = {"index.html", "Findings"},
                [TAB_COVERAGE] = {"coverage.html", "Coverage"},
                [TAB_SWEEPS] = {"sweeps.html", "Built-in accuracy"}};
    const char *root = tab == TAB_ONE_FINDING ? "../" : "";
    Page page = {.arena = arena};
    HTML(&page,
         "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
         "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
         "<title>%s - shdiff</title>\n<link rel=\"stylesheet\" href=\"%sreport.css\">\n"
         "<script defer src=\"%sreport.js\"></script>\n</head>\n<body>\n<nav><b>shdiff</b>",
         page_text(&page, title), root, root);
    for (Tab each = 0; each < COUNT_OF(tabs); each++)
        HTML(&page, "<a href=\"%s%s\"%s>%s</a>", root, tabs[each].file,
             each == tab ? " aria-current=\"page\"" : "", tabs[each].label);
    HTML(&page, "</nav>\n<main>\n");
    return page;
}

bool page_write(Page *page, const char *path, Error *error) {
    HTML(page, "</main>\n</body>\n</html>\n");
    return file_write(path, page->html.items, page->html.count, error);
}

const char *page_text(const Page *page, const char *text) {
    return text_markup(page->arena, text);
}

const char *page_time(const Page *page, double seconds) {
    const char *time = time_text(page->arena, seconds);
    return arena_printf(page->arena, "%.10s %.5s", time, strchr(time, 'T') + 1);
}

const char *page_date(const Page *page, double seconds) {
    return arena_strndup(page->arena, page_time(page, seconds), strlen("2031-05-17"));
}

const char *page_number(const Page *page, double number) {
    if (number < 10000)
        return arena_printf(page->arena, "%.0f", number);
    const char *unit = "kMGT";
    for (number /= 1000; number >= 999.5 && unit[1]; unit++)
        number /= 1000;
    return arena_printf(page->arena, "%.3g%c", number, *unit);
}

const char *page_share(const Page *page, const Tally *tally) {
    return tally->checked || tally->unchecked
               ? share_text(page->arena, tally->checked, tally->unchecked)
               : "-";
}

void page_badge(Page *page, const char *name) {
    HTML(page, "<span class=\"badge %s\">%s</span>", name, name);
}

void page_table(Page *page, const Table *table, const char *style) {
    const uint32_t columns = table_column_count(table);
    HTML(page, "<table class=\"%s\">\n", style);
    for (uint32_t i = 0; i < table->rows.count; i++) {
        const Strings *row = &table->rows.items[i];
        HTML(page, "%s<tr>", i == 0 ? "<thead>" : "");
        for (uint32_t column = 0; column < columns; column++)
            HTML(page, "<%s%s>%s", i == 0 ? "th" : "td",
                 table->right_aligned >> column & 1 ? " class=\"number\"" : "",
                 column < row->count ? page_text(page, row->items[column]) : "");
        HTML(page, "%s\n", i == 0 ? "</thead>" : "");
    }
    HTML(page, "</table>\n");
}
