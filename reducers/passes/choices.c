// Shrinks the bytes that a case was generated from. Whatever they become, the generator makes a
// valid program of them, and GLSL as readable as the first.
#include "reducers/passes.h"

#include <stdlib.h>

// A site is a run of bytes: its stream and start, and its end.
enum { STREAM_SHIFT = 28 };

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

static bool is_generated(const Survey *survey) {
    return survey->judge->regenerate &&
           survey->draft->test_case.choices.streams[STREAM_STRUCTURE].size > 0;
}

static void find_spans(Survey *survey) {
    const Judge *const judge = survey->judge;
    const Choices *const choices = &survey->draft->test_case.choices;
    Case regenerated;
    Spans spans = {};
    if (!is_generated(survey) ||
        !judge->regenerate(judge->context, survey->arena, choices, &regenerated, &spans))
        return;
    for (uint32_t i = 0; i < spans.count; i++) {
        const Span *const span = &spans.items[i];
        const size_t end = MIN(span->end, choices->streams[span->stream].size);
        if (span->stream == STREAM_STRUCTURE && span->start < end)
            LIST_PUSH(survey->arena, &survey->sites, site_of(span->stream, span->start, end));
    }
    if (survey->sites.count > 1)
        qsort(survey->sites.items, survey->sites.count, sizeof(Site), by_start_outermost_first);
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

static void find_zeroable(Survey *survey) {
    find_spans(survey);
    if (is_generated(survey))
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

static void find_bytes(Survey *survey) {
    const Bytes *const stream = &survey->draft->test_case.choices.streams[STREAM_STRUCTURE];
    for (size_t i = 0; is_generated(survey) && i < stream->size; i++)
        if (stream->data[i])
            LIST_PUSH(survey->arena, &survey->sites, site_of(STREAM_STRUCTURE, i, i + 1));
}

const Pass pass_delete_choices = {"delete choices", PASS_UNTIDY, find_spans, delete_spans};
const Pass pass_zero_choices = {"zero choices", PASS_UNTIDY, find_zeroable, zero_bytes};
const Pass pass_lower_choices = {"zero single choices", PASS_UNTIDY, find_bytes, zero_bytes};
