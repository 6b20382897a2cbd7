// A verdict for people: a headline, then one labelled line for each thing that is known.
#include "reports/target_text.h"
#include "reports/verdict_report.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

enum : uint32_t {
    SHOWN_LANES = 8,
    SHOWN_PLACES = 4,
    SHOWN_REMARKS = 4,
    SHOWN_BLOCKS = 5,
    SHOWN_LOG_LINES = 12
};

typedef struct {
    Arena *arena;
    FILE *out;
} Printer;

uint64_t mismatch_ulp(const Mismatch *mismatch) {
    const Allowed *allowed = &mismatch->allowed;
    const Scalar scalar = allowed->scalar;
    if (!scalar_is_float(scalar) || allowed->kind > ALLOWED_RANGE)
        return 0;
    const double actual = scalar_to_double(scalar, mismatch->actual);
    const double nearest = allowed->kind == ALLOWED_EXACT
                               ? scalar_to_double(scalar, allowed->nominal)
                               : fmin(fmax(actual, allowed->low.real), allowed->high.real);
    if (!isfinite(actual) || !isfinite(nearest))
        return 0;
    return scalar_distance(scalar, scalar_from_double(scalar, nearest), mismatch->actual);
}

static const char *checked_text(Arena *arena, const Verdict *verdict) {
    const Tally *tally = &verdict->tally;
    if (verdict->compile_only)
        return "compiled only, so no value was checked";
    const char *total = text_count(arena, tally->checked + tally->unchecked, "value");
    if (tally->unchecked == 0)
        return arena_printf(arena, "%s checked", total);
    Text text = {};
    text_append(arena, &text, "%" PRIu64 " of %s checked", tally->checked, total);
    if (tally->unchecked_floats && tally->checked_floats != tally->checked)
        text_append(arena, &text, " (floats: %" PRIu64 " of %" PRIu64 ")", tally->checked_floats,
                    tally->checked_floats + tally->unchecked_floats);
    return text_string(&text);
}

static const char *coverage_text(Arena *arena, const Verdict *verdict) {
    if (verdict->blocks == 0 || verdict->compile_only)
        return checked_text(arena, verdict);
    return arena_printf(arena, "%s, %u of %s ran", checked_text(arena, verdict),
                        verdict->blocks_run, text_count(arena, verdict->blocks, "block"));
}

const char *verdict_summary(Arena *arena, const Verdict *verdict) {
    if (verdict->message)
        return verdict->message;
    if (verdict->mismatches.count == 0)
        return coverage_text(arena, verdict);
    const Mismatch *first = &verdict->mismatches.items[0];
    return arena_printf(arena, "%s is %s, allowed %s", first->place ? first->place : "a value",
                        scalar_format(arena, first->allowed.scalar, first->actual),
                        allowed_format(arena, &first->allowed));
}

static void print_line(const Printer *printer, const char *label, const char *text) {
    if (text)
        fprintf(printer->out, "  %-18s  %s\n", label, text_printable(printer->arena, text));
}

// Leaves out the parts that are null.
static const char *joined(Arena *arena, const char *first, const char *between,
                          const char *second) {
    if (first && second)
        return arena_printf(arena, "%s%s%s", first, between, second);
    return first ? first : second;
}

static void add_lane_row(Table *table, Stage stage, const Mismatch *mismatch, const char *what) {
    Arena *arena = table->arena;
    const bool has_lane = mismatch->lane != NONE;
    table_row(table);
    table_cell(table, "%s", has_lane ? arena_printf(arena, "%u", mismatch->lane) : "-");
    if (stage == STAGE_FRAGMENT)
        table_cell(table, "%s",
                   has_lane ? arena_printf(arena, "(%u,%u)", mismatch->x, mismatch->y) : "-");
    table_cell(table, "%s", what ? what : "");
    table_cell(table, "%s", allowed_format(arena, &mismatch->allowed));
    table_cell(table, "%s", scalar_format(arena, mismatch->allowed.scalar, mismatch->actual));
    const uint64_t ulp = mismatch_ulp(mismatch);
    if (ulp)
        table_cell(table, "%" PRIu64 " ulp outside", ulp);
}

Table lanes_table(Arena *arena, Stage stage, const Mismatches *lanes, uint32_t most) {
    const bool by_operands = lanes->count && lanes->items[0].operands;
    Table table = {.arena = arena, .right_aligned = 1};
    table_row(&table);
    table_cell(&table, "lane");
    if (stage == STAGE_FRAGMENT)
        table_cell(&table, "pixel");
    table_cell(&table, "%s", by_operands ? "operands" : "value");
    table_cell(&table, "allowed");
    table_cell(&table, "got");
    for (uint32_t i = 0; i < MIN(lanes->count, most); i++) {
        const Mismatch *lane = &lanes->items[i];
        add_lane_row(&table, stage, lane, by_operands ? lane->operands : lane->place);
    }
    return table;
}

static void print_lanes(const Printer *printer, Stage stage, const Mismatches *lanes,
                        uint64_t total) {
    if (lanes->count == 0)
        return;
    const Table table = lanes_table(printer->arena, stage, lanes, SHOWN_LANES);
    table_print(&table, printer->out, 4);
    if (total >= table.rows.count)
        fprintf(printer->out, "    ... and %" PRIu64 " more\n", total - (table.rows.count - 1));
    const Reason reason = lanes->items[0].allowed.reason;
    if (reason != REASON_NONE)
        print_line(printer, "allowing for", reason_text(reason));
}

// The first few different places: "color.r, result[3].x and 60 more".
static const char *places_text(Arena *arena, const Verdict *verdict) {
    Strings places = {};
    for (uint32_t i = 0; i < verdict->mismatches.count; i++) {
        const char *place = verdict->mismatches.items[i].place;
        bool known = !place;
        for (uint32_t j = 0; j < places.count && !known; j++)
            known = strcmp(places.items[j], place) == 0;
        if (!known)
            LIST_PUSH(arena, &places, place);
    }
    Text text = {};
    for (uint32_t i = 0; i < MIN(places.count, SHOWN_PLACES); i++)
        text_append(arena, &text, "%s%s", i ? ", " : "", places.items[i]);
    if (places.count > SHOWN_PLACES)
        text_append(arena, &text, " and %s%u more",
                    verdict->mismatch_count > verdict->mismatches.count ? "at least " : "",
                    places.count - SHOWN_PLACES);
    return places.count ? text_string(&text) : nullptr;
}

static void print_fault(const Printer *printer, const Verdict *verdict) {
    const Location *location = &verdict->location;
    if (verdict->culprit && target_is_chain(printer->arena, verdict->target))
        print_line(printer, "at fault", verdict->culprit);
    print_line(printer, "passes", verdict->passes);
    print_line(printer, "first bad pass", location->pass);
    print_line(printer, verdict->kind == VERDICT_MISMATCH ? "first wrong value" : "at",
               joined(printer->arena, location->instruction, "    ", location->source));
    if (location->lanes.count) {
        print_lanes(printer, verdict->stage, &location->lanes, location->lanes.count);
        print_line(printer, "reaches", places_text(printer->arena, verdict));
    } else {
        print_lanes(printer, verdict->stage, &verdict->mismatches, verdict->mismatch_count);
    }
    if (location->vanishes_when_probed)
        print_line(printer, "not located", "the fault vanishes when values are probed");
}

static void print_rest(const Printer *printer, uint32_t count, uint32_t shown) {
    if (count > shown)
        print_line(printer, "",
                   arena_printf(printer->arena, "... and %u more, in --json", count - shown));
}

static void print_remarks(const Printer *printer, const char *label, const Remarks *remarks) {
    Arena *arena = printer->arena;
    const uint32_t shown = MIN(remarks->count, SHOWN_REMARKS);
    for (uint32_t i = 0; i < shown; i++) {
        const Remark *remark = &remarks->items[i];
        print_line(printer, i == 0 ? label : "",
                   joined(arena, text_count(arena, remark->count, "value"), ": ", remark->rule));
        const char *where = joined(arena, remark->instruction, "    ", remark->source);
        if (where)
            print_line(printer, "", arena_printf(arena, "  %s", where));
        if (remark->example)
            print_line(printer, "", arena_printf(arena, "  %s", remark->example));
    }
    print_rest(printer, remarks->count, shown);
}

static void print_blocks_not_run(const Printer *printer, const Verdict *verdict) {
    const uint32_t count = verdict->blocks_not_run.count;
    for (uint32_t i = 0; i < MIN(count, SHOWN_BLOCKS); i++)
        print_line(printer, i == 0 ? "never ran" : "", verdict->blocks_not_run.items[i]);
    print_rest(printer, count, SHOWN_BLOCKS);
}

static void print_log_end(const Printer *printer, const char *log) {
    const Strings lines =
        text_split_lines(printer->arena, text_printable_lines(printer->arena, log));
    const uint32_t first = lines.count - MIN(lines.count, SHOWN_LOG_LINES);
    for (uint32_t i = first; i < lines.count; i++) {
        const char *label = i > first ? "" : first ? "end of the log" : "log";
        fprintf(printer->out, "  %-18s  | %s\n", label, lines.items[i]);
    }
}

static void print_details(Arena *arena, FILE *out, const Verdict *verdict) {
    const Printer printer = {arena, out};
    if (verdict->message)
        fprintf(out, "  %s\n", text_printable(arena, verdict->message));
    print_fault(&printer, verdict);
    if (verdict->kind != VERDICT_AGREE && verdict->tally.checked + verdict->tally.unchecked)
        print_line(&printer, "compared", coverage_text(arena, verdict));
    print_remarks(&printer, "differs, allowed", &verdict->differences);
    print_remarks(&printer, "unconfirmed", &verdict->unconfirmed);
    if (verdict->tally.unconfirmed && verdict->unconfirmed.count == 0)
        print_line(&printer, "unconfirmed",
                   arena_printf(arena, "%s out of range, perhaps by a legal rearrangement",
                                text_count(arena, verdict->tally.unconfirmed, "value")));
    print_remarks(&printer, "not checked", &verdict->unchecked);
    print_blocks_not_run(&printer, verdict);
    if (verdict_is_finding(verdict->kind))
        print_line(&printer, "version",
                   target_version_text(arena, verdict->target, verdict->version));
    if (verdict->kind != VERDICT_AGREE)
        print_log_end(&printer, verdict->log);
}

static void print_verdict_word(Arena *arena, FILE *out, VerdictKind kind) {
    char *word = arena_strdup(arena, verdict_name(kind));
    for (char *at = word; *at; at++)
        *at = (char)toupper(*at);
    const int colour = kind == VERDICT_AGREE ? 32 : verdict_is_finding(kind) ? 31 : 33;
    if (isatty(fileno(out)) && !getenv("NO_COLOR"))
        fprintf(out, "\033[1;%dm%s\033[0m", colour, word);
    else
        fputs(word, out);
}

void verdict_print(Arena *arena, FILE *out, const Verdict *verdict) {
    const char *line = verdict->file;
    if (verdict->entry)
        line = joined(arena, line, "  ",
                      arena_printf(arena, "%s (%s)", verdict->entry, stage_name(verdict->stage)));
    if (verdict->target)
        line =
            joined(arena, line, "  ", target_short_text(arena, verdict->target, verdict->version));
    if (verdict->kind == VERDICT_AGREE)
        line = joined(arena, line, "  ", coverage_text(arena, verdict));
    else if (verdict->wrong_lanes)
        line = joined(arena, line, "  ",
                      arena_printf(arena, "%u of %s", verdict->wrong_lanes,
                                   text_count(arena, verdict->lanes, "lane")));
    print_verdict_word(arena, out, verdict->kind);
    fprintf(out, "  %s\n", text_printable(arena, line));
    print_details(arena, out, verdict);
}

const char *verdict_text(Arena *arena, const Verdict *verdict) {
    Text text = {};
    FILE *stream = text_stream(arena, &text);
    verdict_print(arena, stream, verdict);
    fclose(stream);
    return text_string(&text);
}
