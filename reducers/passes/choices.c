// Shrinks the bytes that a case was generated from. Whatever they become, the generator makes a
// valid program of them, and GLSL as readable as the first.
#include "reducers/passes.h"

#include <stdlib.h>

// A site is a run of bytes: its stream and start, and its end.
enum { STREAM_SHIFT = 28 };
enum { MAX_HOISTS = 8 };

static Site site_of(Stream stream, size_t start, size_t end) {
    return (Site){(uint32_t)stream << STREAM_SHIFT | (uint32_t)start, (uint32_t)end};
}

static Stream site_stream(Site site) {
    return (Stream)(site.at >> STREAM_SHIFT);
}

static uint32_t site_start(Site site) {
    return site.at & ((1U << STREAM_SHIFT) - 1);
}

static int by_start_outermost_first(const void *first, const void *second) {
    const Site *const left = first;
    const Site *const right = second;
    if (left->at != right->at)
        return left->at < right->at ? -1 : 1;
    return (left->detail < right->detail) - (left->detail > right->detail);
}

static bool is_generated(const Judge *judge, const Draft *draft) {
    return judge->regenerate && draft->test_case.choices.streams[STREAM_STRUCTURE].size > 0;
}

static Sites spans_of(Arena *arena, const Judge *judge, const Draft *draft) {
    const Choices *const choices = &draft->test_case.choices;
    Case regenerated;
    Spans spans = {};
    Sites sites = {};
    if (!is_generated(judge, draft) ||
        !judge->regenerate(judge->context, arena, choices, &regenerated, &spans))
        return sites;
    for (uint32_t i = 0; i < spans.count; i++) {
        const Span *const span = &spans.items[i];
        const size_t end = MIN(span->end, choices->streams[span->stream].size);
        if (span->stream == STREAM_STRUCTURE && span->start < end)
            LIST_PUSH(arena, &sites, site_of(span->stream, span->start, end));
    }
    if (sites.count > 1)
        qsort(sites.items, sites.count, sizeof(Site), by_start_outermost_first);
    return sites;
}

static void find_spans(Survey *survey) {
    survey->sites = spans_of(survey->arena, survey->judge, survey->draft);
}

static void regenerate(Rewrite *rewrite, const Choices *choices) {
    Case *const test_case = &rewrite->draft.test_case;
    const Case old = *test_case;
    if (!rewrite->judge->regenerate(rewrite->judge->context, rewrite->arena, choices, test_case,
                                    nullptr))
        rewrite_abandon(rewrite);
    test_case->name = old.name;
    test_case->seed = old.seed;
    test_case->passes = old.passes;
}

// Only the spans that end within the run go: one that reaches beyond it is a parent of the rest.
static void delete_spans(Rewrite *rewrite, const Site *sites, uint32_t count) {
    Choices choices = rewrite->draft.test_case.choices;
    Bytes *const stream = &choices.streams[STREAM_STRUCTURE];
    uint8_t *const kept = arena_alloc(rewrite->arena, stream->size);
    size_t size = 0;
    uint32_t at = 0;
    for (const Site *site = sites; site < sites + count; site++) {
        if (site_start(*site) < at || (count > 1 && site->detail > sites[count - 1].detail))
            continue;
        memcpy(kept + size, stream->data + at, site_start(*site) - at);
        size += site_start(*site) - at;
        at = site->detail;
    }
    memcpy(kept + size, stream->data + at, stream->size - at);
    *stream = (Bytes){kept, size + stream->size - at};
    regenerate(rewrite, &choices);
}

// A site is a span and one of the next few inside it, by their places among all the spans.
static void find_hoists(Survey *survey) {
    const Sites spans = spans_of(survey->arena, survey->judge, survey->draft);
    for (uint32_t outer = 0; outer < spans.count; outer++)
        for (uint32_t inner = outer + 1; inner < MIN(spans.count, outer + 1 + MAX_HOISTS) &&
                                         spans.items[inner].detail <= spans.items[outer].detail;
             inner++)
            survey_add(survey, outer, inner);
}

// The inner takes the outer's place: a statement leaves its loop, or an operand its expression.
static void hoist_span(Rewrite *rewrite, const Site *sites, uint32_t) {
    const Sites spans = spans_of(rewrite->arena, rewrite->judge, &rewrite->draft);
    const Site outer = spans.items[sites->at];
    const Site inner = spans.items[sites->detail];
    delete_spans(rewrite,
                 (const Site[]){{outer.at, site_start(inner)},
                                site_of(STREAM_STRUCTURE, inner.detail, outer.detail)},
                 2);
}

static void find_zeroable(Survey *survey) {
    find_spans(survey);
    if (is_generated(survey->judge, survey->draft))
        LIST_PUSH(survey->arena, &survey->sites,
                  site_of(STREAM_SPELLING, 0,
                          survey->draft->test_case.choices.streams[STREAM_SPELLING].size));
}

static void zero_bytes(Rewrite *rewrite, const Site *sites, uint32_t count) {
    Choices choices = rewrite->draft.test_case.choices;
    uint8_t *copies[STREAM_COUNT];
    for (uint32_t s = 0; s < STREAM_COUNT; s++)
        choices.streams[s].data = copies[s] =
            arena_copy(rewrite->arena, choices.streams[s].data, choices.streams[s].size);
    for (const Site *site = sites; site < sites + count; site++)
        memset(copies[site_stream(*site)] + site_start(*site), 0, site->detail - site_start(*site));
    regenerate(rewrite, &choices);
}

// Spelling is drawn in order, so any deletion respells all that follows, and a bug that needs one
// spelling vanishes. If every byte is the same, nothing moves.
static void find_spellings(Survey *survey) {
    enum { SPELLINGS = 24, ODD_STEP = 53 };
    for (uint32_t i = SPELLINGS; is_generated(survey->judge, survey->draft) && i-- > 0;)
        survey_add(survey, (UINT8_MAX - i * ODD_STEP) & UINT8_MAX, 0);
}

static void spell_evenly(Rewrite *rewrite, const Site *sites, uint32_t) {
    Choices choices = rewrite->draft.test_case.choices;
    Bytes *const stream = &choices.streams[STREAM_SPELLING];
    stream->data = memset(arena_alloc(rewrite->arena, stream->size), (int)sites->at, stream->size);
    regenerate(rewrite, &choices);
}

static void find_bytes(Survey *survey) {
    const Bytes *const stream = &survey->draft->test_case.choices.streams[STREAM_STRUCTURE];
    for (size_t i = 0; is_generated(survey->judge, survey->draft) && i < stream->size; i++)
        if (stream->data[i])
            LIST_PUSH(survey->arena, &survey->sites, site_of(STREAM_STRUCTURE, i, i + 1));
}

const Pass pass_delete_choices = {"delete choices", PASS_UNTIDY, find_spans, delete_spans};
const Pass pass_hoist_choices = {"hoist choices", PASS_UNTIDY | PASS_SINGLY, find_hoists,
                                 hoist_span};
const Pass pass_even_spelling = {"spell evenly", PASS_UNTIDY | PASS_SINGLY, find_spellings,
                                 spell_evenly};
const Pass pass_zero_choices = {"zero choices", PASS_UNTIDY, find_zeroable, zero_bytes};
const Pass pass_lower_choices = {"zero single choices", PASS_UNTIDY, find_bytes, zero_bytes};
