// Turns one stream of bytes into decisions. A zero byte always takes the simplest way, and a stream
// reads as zeros past its end. A seeded chooser makes its bytes up as it goes, and keeps them.
#pragma once

#include "core/choices.h"
#include "core/random.h"

typedef struct {
    Arena *arena;
    const uint8_t *data;
    uint32_t size, position;
    bool seeded;
    Random random;
    LIST(uint8_t) made;
    Spans *spans; // or null
    uint32_t span_depth;
} Chooser;

Chooser chooser_seeded(Arena *arena, uint64_t seed, Stream stream);
Chooser chooser_replaying(Arena *arena, Bytes bytes, Spans *spans);
// The bytes that were read, which replay to the same decisions.
Bytes chooser_bytes(const Chooser *chooser);
uint8_t chooser_past_end(Chooser *chooser);

static inline uint32_t choose_byte(Chooser *chooser) {
    return chooser->position < chooser->size ? chooser->data[chooser->position++]
                                             : chooser_past_end(chooser);
}

// Below `bound`, which is from 1 to 65,536.
static inline uint32_t choose(Chooser *chooser, uint32_t bound) {
    const uint32_t first = choose_byte(chooser);
    return bound <= 64 ? first * bound >> 8 : (first << 8 | choose_byte(chooser)) * bound >> 16;
}

static inline bool choose_percent(Chooser *chooser, uint32_t percent) {
    return (255 - choose_byte(chooser)) * 100 < percent * 255;
}

#define CHOOSE_FROM(chooser, array) ((array)[choose(chooser, COUNT_OF(array))])

uint64_t choose_bits(Chooser *chooser, uint32_t byte_count);
// An index, as often as its weight says. Some weight must not be zero.
uint32_t choose_weighted(Chooser *chooser, const uint8_t *weights, uint32_t count);

// Whether a list goes on. A seeded chooser answers as the caller wishes and writes that down, so
// that sizes can be aimed at while replay depends on the bytes alone.
bool choose_more(Chooser *chooser, bool wish);
// A number to base wishes on. It is no decision, and is 0 in replay.
uint32_t chooser_whim(Chooser *chooser, uint32_t bound);

uint32_t chooser_open_span(Chooser *chooser); // returns what chooser_close_span takes
void chooser_close_span(Chooser *chooser, uint32_t start);
