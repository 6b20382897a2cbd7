// The live status of a campaign.
#include "harness/campaign/status.h"

#include "reports/finding_report.h"
#include "reports/text.h"

#include <inttypes.h>
#include <sys/ioctl.h>
#include <unistd.h>

static constexpr double REDRAW_SECONDS = 0.25;
enum { FIRST_LINE_SECONDS = 2, LONGEST_SILENCE_SECONDS = 300 };

Status status_create(const Run *run, FILE *announcements) {
    return (Status){
        .run = run, .announcements = announcements, .on_terminal = isatty(STDERR_FILENO)};
}

static const char *status_line(const Status *status, Arena *arena, uint32_t reducing,
                               bool stopping) {
    const Run *run = status->run;
    const Tally tally = run_totals(run).tally;
    Text line = {};
    text_append(arena, &line, "%s  %s  %.0f/s  %s checked  %s", duration_text(arena, run->seconds),
                text_count(arena, run->cases, "case"), (double)run->cases / run->seconds,
                share_text(arena, tally.checked, tally.unchecked),
                text_count(arena, status->findings, "finding"));
    if (status->findings)
        text_append(arena, &line, ", last %s ago",
                    duration_text(arena, run->seconds - status->last_finding));
    if (reducing)
        text_append(arena, &line, "  reducing %u", reducing);
    if (stopping)
        text_append(arena, &line, "  stopping");
    return text_string(&line);
}

void status_update(Status *status, Arena *arena, uint32_t reducing, bool stopping) {
    const double pause =
        MIN(MAX(status->last_shown / 4, FIRST_LINE_SECONDS), LONGEST_SILENCE_SECONDS);
    if (status->run->seconds - status->last_shown < (status->on_terminal ? REDRAW_SECONDS : pause))
        return;
    status->last_shown = status->run->seconds;
    const char *line = status_line(status, arena, reducing, stopping);
    if (!status->on_terminal) {
        fprintf(stderr, "%s\n", line);
        return;
    }
    struct winsize size = {};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
    fprintf(stderr, "\r%.*s\033[K", size.ws_col - 1, line); // a negative precision is none
    status->line_drawn = true;
}

void status_clear(Status *status) {
    if (status->line_drawn)
        fputs("\r\033[K", stderr);
    status->line_drawn = false;
}

void status_announce(void *context, const Finding *finding, bool is_discovery) {
    Status *status = context;
    status->findings++;
    status->open_findings += finding_state_is_open(finding->state);
    status->last_finding = status->run->seconds;
    status_clear(status);
    Arena *arena = arena_create();
    fprintf(status->announcements, "finding %" PRId64 " (%s%s, %s): %s\n", finding->id,
            finding_state_name(finding->state),
            is_discovery || finding->state == FINDING_REGRESSED ? "" : ", seen before",
            text_count(arena, finding->instructions, "instruction"),
            text_printable(arena, finding->signature));
    fflush(status->announcements);
    arena_destroy(arena);
}
