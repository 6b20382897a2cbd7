// The list of findings and its filters. Every row is in the page, and report.js hides and shows
// them; rows past the first screenfuls start hidden, so a long list costs the browser no layout.
#include "reports/html/page.h"

#include <inttypes.h>

enum { SHOWN_AT_FIRST = 50 };

static uint32_t index_of(Arena *arena, Strings *names, const char *name) {
    for (uint32_t i = 0; i < names->count; i++)
        if (strcmp(names->items[i], name) == 0)
            return i;
    LIST_PUSH(arena, names, name);
    return names->count - 1;
}

// What goes under the symptom.
static const char *detail_of(const Finding *finding) {
    if (finding->note && *finding->note)
        return finding->note;
    const char *detail = finding->message ? finding->message : finding->instruction;
    return detail ? detail : finding->signature;
}

static void write_row(Page *page, const ListedFinding *listed, Strings *targets, bool hidden) {
    const Finding *finding = listed->finding;
    HTML(page, "<tr%s data-state=\"%s\" data-verdict=\"%s\" data-target=\"%u",
         hidden ? " hidden" : "", finding_state_name(finding->state),
         verdict_name(finding->verdict), index_of(page->arena, targets, finding->target));
    for (uint32_t i = 0; i < listed->targets.count; i++)
        if (strcmp(listed->targets.items[i], finding->target) != 0)
            HTML(page, " %u", index_of(page->arena, targets, listed->targets.items[i]));
    HTML(page, "\"><td class=\"number\">%" PRId64 "<td>", finding->id);
    page_badge(page, finding_state_name(finding->state));
    HTML(page, "<td>%s<td><a href=\"findings/%" PRId64 ".html\">%s%s%s</a><small>%s</small>",
         verdict_name(finding->verdict), finding->id, page_text(page, finding->pass),
         finding->pass ? ": " : "", page_text(page, listed->symptom),
         page_text(page, detail_of(finding)));
    HTML(page, "<td>%s<td class=\"number\">%s<td class=\"number\">%u%s<td>%s<td>%s\n",
         page_text(page, target_short_text(page->arena, finding->target, finding->version)),
         page_number(page, (double)finding->seen), finding->instructions,
         finding->reduced ? "" : "*", page_date(page, finding->first_seen),
         page_date(page, finding->last_seen));
}

static void write_filters(Page *page, const Strings *targets) {
    HTML(page, "<form id=\"filters\">\n<label>State <select name=\"state\"><option value=\"\">all");
    for (FindingState state = 0; state < FINDING_STATE_COUNT; state++)
        HTML(page, "<option>%s", finding_state_name(state));
    HTML(page, "</select></label>\n<label>Verdict <select name=\"verdict\"><option value=\"\">all");
    for (VerdictKind kind = 0; kind < VERDICT_COUNT; kind++)
        if (verdict_is_finding(kind))
            HTML(page, "<option>%s", verdict_name(kind));
    HTML(page, "</select></label>\n<label>Target <select name=\"target\"><option value=\"\">all");
    for (uint32_t i = 0; i < targets->count; i++)
        HTML(page, "<option value=\"%u\">%s", i,
             page_text(page, target_short_text(page->arena, targets->items[i], nullptr)));
    HTML(page, "</select></label>\n<label>Search <input type=\"search\" name=\"text\"></label>\n"
               "<output name=\"count\"></output>\n</form>\n");
}

void findings_list_html(Page *page, const ListedFinding *findings, uint32_t count) {
    HTML(page, "<h2>Findings</h2>\n");
    if (count == 0) {
        HTML(page, "<p class=\"empty\">No findings.</p>\n");
        return;
    }
    Page rows = {.arena = page->arena};
    Strings targets = {};
    bool any_unreduced = false;
    for (uint32_t i = 0; i < count; i++) {
        write_row(&rows, &findings[i], &targets, i >= SHOWN_AT_FIRST);
        any_unreduced = any_unreduced || !findings[i].finding->reduced;
    }
    write_filters(page, &targets);
    HTML(page,
         "<noscript><style>#findings tr { display: table-row }</style></noscript>\n"
         "<table id=\"findings\" data-page=\"%d\">\n<thead><tr><th class=\"number\">ID<th>State"
         "<th>Verdict<th>What<th>Target<th class=\"number\">Seen<th class=\"number\">Size"
         "<th>First seen<th>Last seen</thead>\n<tbody>\n%s</tbody>\n</table>\n"
         "<button id=\"more\" hidden>Show more</button>\n"
         "<p class=\"note\">Size is instructions in function bodies%s.</p>\n",
         SHOWN_AT_FIRST, text_string(&rows.html), any_unreduced ? "; * is not reduced" : "");
}
