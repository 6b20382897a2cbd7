// `shdiff report`, on a made-up database. The last tests load it in headless Chromium.
#include "reports/text.h"
#include "tests/reports/helpers.h"

#include <unistd.h>

static void write_report(const char *count, const char *text) {
    const Finished filled =
        test_run("synthetic_store", (const char *const[]){"a.db", count, text, nullptr});
    cr_assert_eq(filled.status, 0, "%s", filled.err);
    const Finished written = SHDIFF("report", "--db", "a.db", "-o", "report");
    cr_assert_eq(written.status, 0, "%s", written.err);
}

// The document once its scripts have run. No name resolves, so it works offline or not at all.
static const char *browse(const char *page) {
    const Finished browser = shell(
        "", arena_printf(
                test_arena(),
                "HOME=$PWD DBUS_SESSION_BUS_ADDRESS=disabled: DBUS_SYSTEM_BUS_ADDRESS=disabled: "
                "chromium --headless %s --disable-gpu "
                "--disable-background-networking --host-resolver-rules='MAP * ~NOTFOUND' "
                "--dump-dom \"file://$PWD/report/%s\" 2>/dev/null",
                geteuid() == 0 ? "--no-sandbox" : "", page)); // its sandbox refuses root
    cr_assert_eq(browser.status, 0);
    return browser.out;
}

Test(html, open_findings_come_first_and_every_link_leads_to_a_file) {
    write_report("10", "");
    const char *index = read_back("report/index.html");
    const char *regressed = strstr(index, "data-state=\"regressed\"");
    cr_assert_not_null(regressed);
    expect_lacks(regressed, "data-state=\"new\"");
    expect_has(regressed, "data-state=\"fixed\"");
    // Findings 1 and 6 are the new ones, and the later comes first.
    expect_has(strstr(index, "findings/6.html"), "findings/1.html");
    const Finished links =
        shell("report",
              "for page in *.html findings/*.html; do\n"
              "  for link in $(grep -oE '(href|src)=\"[^\"#][^\"]*' $page | cut -d'\"' -f2); do\n"
              "    test -f $(dirname $page)/$link; echo $link\n"
              "  done\n"
              "done");
    cr_expect_eq(links.status, 0, "%s", links.out);
    cr_expect_eq(occurrences(links.out, "/case.amber"), 10);
    expect_has(read_back("report/coverage.html"), "<td class=\"unchecked\"");
}

Test(html, no_page_takes_markup_from_the_database) {
    write_report("4", HOSTILE);
    const Finished pages = shell("report", "cat *.html findings/*.html");
    cr_expect_eq(occurrences(pages.out, "<script"), occurrences(pages.out, "<script defer src="));
    expect_lacks(pages.out, "\x1b");
    expect_has(read_back("report/findings/2.html"), text_markup(test_arena(), HOSTILE));
}

Test(html, an_empty_database_makes_a_report_and_a_missing_one_does_not) {
    write_report("0", "");
    expect_has(read_back("report/index.html"), "No findings.");
    cr_expect_eq(SHDIFF("report", "--db", "missing.db", "-o", "other").status, 2);
    cr_expect(!folder_exists(path_join(test_arena(), test_folder(), "other")));
}

Test(html, chromium_filters_by_state_verdict_and_target) {
    need_program("chromium");
    write_report("300", HOSTILE);
    // Fixed is 4 of 5, a crash is odd, and the first target listed is that of finding 0.
    const char *page = browse("index.html#state=fixed&verdict=crash&target=0");
    expect_has(page, "<title>a.db - shdiff</title>");
    expect_has(page, ">10 of 300</output>");
    cr_expect_eq(occurrences(page, " hidden=\"\" data-state=") +
                     occurrences(page, "\" hidden=\"\"><td"),
                 290);
    cr_expect_eq(
        occurrences(page, "<tr data-state=\"fixed\" data-verdict=\"crash\" data-target=\"0\">"),
        10);
}

Test(html, chromium_shows_a_finding_with_its_shader_and_pixels) {
    need_program("chromium");
    write_report("1", HOSTILE);
    const char *page = browse("findings/1.html");
    expect_has(page, "<title>Finding 1 - shdiff</title>");
    cr_expect_eq(occurrences(page, "<script"), 1);
    expect_has(page, "<rect class=\"wrong\" x=\"3\" y=\"0\"");
    cr_expect_eq(occurrences(page, "<span class=\"fault\">"), 2);
    expect_has(page, "<i class=\"keyword\">OpExtInst</i>");
    expect_has(page, "<i class=\"name\">vec4</i>");
}
