// Decisions from bytes; see chooser.h.
#include "corpus/generator/chooser.h"

#include <string.h>

constexpr uint32_t REFILL_BYTES = 512;
constexpr uint32_t MORE_THRESHOLD = 24;

Chooser chooser_seeded(Arena *arena, uint64_t seed, Stream stream) {
    return (Chooser){.arena = arena, .seeded = true, .random = random_seeded(seed, stream)};
}

Chooser chooser_replaying(Arena *arena, Bytes bytes, Spans *spans) {
    return (Chooser){
        .arena = arena, .data = bytes.data, .size = (uint32_t)bytes.size, .spans = spans};
}

Bytes chooser_bytes(const Chooser *chooser) {
    return (Bytes){chooser->data, chooser->position};
}

uint8_t chooser_past_end(Chooser *chooser) {
    if (!chooser->seeded)
        return 0;
    LIST_RESERVE(chooser->arena, &chooser->made, (uint32_t)REFILL_BYTES);
    for (uint32_t i = 0; i < REFILL_BYTES; i += sizeof(uint64_t)) {
        const uint64_t bits = random_next(&chooser->random);
        memcpy(chooser->made.items + chooser->made.count + i, &bits, sizeof bits);
    }
    chooser->made.count += REFILL_BYTES;
    chooser->data = chooser->made.items;
    chooser->size = chooser->made.count;
    return chooser->data[chooser->position++];
}

uint64_t choose_bits(Chooser *chooser, uint32_t byte_count) {
    uint64_t bits = 0;
    for (uint32_t i = 0; i < byte_count; i++)
        bits |= (uint64_t)choose_byte(chooser) << 8 * i;
    return bits;
}

uint32_t choose_weighted(Chooser *chooser, const uint8_t *weights, uint32_t count) {
    uint32_t total = 0;
    for (uint32_t i = 0; i < count; i++)
        total += weights[i];
    uint32_t point = choose(chooser, total);
    uint32_t index = 0;
    while (index + 1 < count && point >= weights[index])
        point -= weights[index++];
    return index;
}

bool choose_more(Chooser *chooser, bool wish) {
    const uint32_t byte = choose_byte(chooser);
    if (!chooser->seeded)
        return byte >= MORE_THRESHOLD;
    chooser->made.items[chooser->position - 1] = wish ? MORE_THRESHOLD : 0;
    return wish;
}

uint32_t chooser_whim(Chooser *chooser, uint32_t bound) {
    return chooser->seeded ? random_below(&chooser->random, bound) : 0;
}

uint32_t chooser_open_span(Chooser *chooser) {
    chooser->span_depth++;
    return chooser->position;
}

void chooser_close_span(Chooser *chooser, uint32_t start) {
    chooser->span_depth--;
    if (chooser->spans && chooser->position > start)
        LIST_PUSH(chooser->arena, chooser->spans,
                  (Span){STREAM_STRUCTURE, start, chooser->position, chooser->span_depth});
}
