#include "core/codec.h"

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "memory is kept as the GPU has it");

Codec codec_writer(Arena *arena) {
    return (Codec){.arena = arena};
}

Codec codec_reader(Arena *arena, Bytes bytes) {
    return (Codec){.arena = arena, .reading = true, .unread = bytes};
}

Bytes codec_result(const Codec *codec) {
    return (Bytes){codec->written.items, codec->written.count};
}

static void put(Codec *codec, const void *data, size_t size) {
    if (size == 0)
        return;
    LIST_RESERVE(codec->arena, &codec->written, (uint32_t)size);
    memcpy(codec->written.items + codec->written.count, data, size);
    codec->written.count += (uint32_t)size;
}

static bool can_read(Codec *codec, size_t size) {
    codec->failed |= size > codec->unread.size;
    return !codec->failed;
}

void codec_raw(Codec *codec, void *data, size_t size) {
    if (size == 0)
        return;
    if (!codec->reading) {
        put(codec, data, size);
    } else if (can_read(codec, size)) {
        memcpy(data, codec->unread.data, size);
        codec->unread = (Bytes){codec->unread.data + size, codec->unread.size - size};
    } else {
        memset(data, 0, size);
    }
}

void codec_bool(Codec *codec, bool *value) {
    uint8_t byte = !codec->reading && *value;
    CODEC_FIELD(codec, byte);
    *value = byte != 0;
}

// What is read gets a NUL after it.
void codec_bytes(Codec *codec, Bytes *bytes) {
    uint32_t size = (uint32_t)bytes->size;
    CODEC_FIELD(codec, size);
    if (!codec->reading) {
        put(codec, bytes->data, size);
        return;
    }
    if (!can_read(codec, size))
        size = 0;
    uint8_t *const data = arena_alloc_raw(codec->arena, (size_t)size + 1);
    codec_raw(codec, data, size);
    data[size] = 0;
    *bytes = (Bytes){data, size};
}

void codec_words(Codec *codec, Words *words) {
    Bytes bytes = {(const uint8_t *)words->data, words->count * sizeof(uint32_t)};
    codec_bytes(codec, &bytes);
    *words = (Words){(const uint32_t *)bytes.data, (uint32_t)(bytes.size / sizeof(uint32_t))};
}

void codec_string(Codec *codec, const char **text) {
    bool present = !codec->reading && *text;
    Bytes bytes = {present ? (const uint8_t *)*text : nullptr, present ? strlen(*text) : 0};
    codec_bool(codec, &present);
    if (present)
        codec_bytes(codec, &bytes);
    *text = (const char *)bytes.data;
}

void codec_allowed(Codec *codec, Allowed *allowed) {
    CODEC_FIELD(codec, allowed->nominal);
    CODEC_FIELD(codec, allowed->low);
    CODEC_FIELD(codec, allowed->high);
    CODEC_FIELD(codec, allowed->origin);
    CODEC_FIELD(codec, allowed->scalar);
    CODEC_FIELD(codec, allowed->kind);
    CODEC_FIELD(codec, allowed->flags);
    CODEC_FIELD(codec, allowed->reason);
    codec->failed |= allowed->scalar >= SCALAR_COUNT || allowed->kind > ALLOWED_POISON ||
                     allowed->reason >= REASON_COUNT;
}

void *codec_items(Codec *codec, void *items, size_t item_size, uint32_t *count,
                  uint32_t *capacity) {
    codec_raw(codec, count, sizeof *count);
    if (!codec->reading)
        return items;
    if (!can_read(codec, *count)) // each item takes a byte at least
        *count = 0;
    *capacity = *count;
    return arena_alloc(codec->arena, *count * item_size);
}
