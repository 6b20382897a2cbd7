// Turns structs into little-endian bytes and back. One function describes a struct for both
// directions, so the two cannot disagree. A failed read gives zeros and sets `failed`.
#pragma once

#include "core/allowed.h"
#include "core/module.h"

typedef struct {
    Arena *arena;
    bool reading, failed;
    LIST(uint8_t) written;
    Bytes unread;
} Codec;

Codec codec_writer(Arena *arena);
Codec codec_reader(Arena *arena, Bytes bytes);
Bytes codec_result(const Codec *codec);

void codec_raw(Codec *codec, void *data, size_t size);
// For a number, an enum, or an array of them.
#define CODEC_FIELD(codec, field) codec_raw(codec, &(field), sizeof(field))
void codec_bool(Codec *codec, bool *value);
void codec_bytes(Codec *codec, Bytes *bytes);
void codec_words(Codec *codec, Words *words);
void codec_string(Codec *codec, const char **text); // may be null
void codec_allowed(Codec *codec, Allowed *allowed);

// Handles a list's length, and allocates it when reading. The items are the caller's to describe.
void *codec_items(Codec *codec, void *items, size_t item_size, uint32_t *count, uint32_t *capacity);
#define CODEC_LIST(codec, list)                                                                    \
    ((list)->items = codec_items(codec, (list)->items, sizeof(*(list)->items), &(list)->count,     \
                                 &(list)->capacity))
