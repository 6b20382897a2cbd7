// Memory that lanes share: the nominal bytes, and a shadow of each word that has been used, which
// holds its allowed set and who touched it last.
#pragma once

#include "backends/reference/values/word.h"
#include "core/results.h"

// How far apart two lanes are; a barrier orders lanes only within its scope.
typedef enum { SAME_LANE, SAME_SUBGROUP, SAME_WORKGROUP, UNRELATED } Distance;

// Atomics of one class give the same final value in any order.
typedef enum {
    ATOMIC_NOT,
    ATOMIC_MIXED,
    ATOMIC_LOAD,
    ATOMIC_STORE,
    ATOMIC_ADD,
    ATOMIC_SMIN,
    ATOMIC_UMIN,
    ATOMIC_SMAX,
    ATOMIC_UMAX,
    ATOMIC_AND,
    ATOMIC_OR,
    ATOMIC_XOR,
} AtomicClass;

// The reads, or the writes, that nothing has yet been ordered after.
typedef struct {
    uint32_t time;       // Machine.clock at the latest; 0 for none
    uint32_t lane : 24;  // one of those that made them
    uint32_t spread : 2; // Distance, from that lane to the furthest other
    uint32_t atomic : 6; // the AtomicClass of them all, or 0 if one was not atomic
} Accesses;

typedef struct Shadow Shadow;
struct Shadow {
    union {
        uint64_t low;  // the set of the whole scalar that this is a part of
        Shadow *bytes; // if split: one for each byte of the word
    };
    uint64_t high;
    Cause cause;
    Accesses writes, reads;
    uint32_t store; // the instruction
    uint16_t shader;
    uint8_t scalar : 4; // that was written
    uint8_t written : 1, split : 1;
    uint8_t part; // how many bytes of the scalar come before this
};

// Shadows are made a page at a time. A stage writes only a few words of each output record.
enum { DENSE_PAGE_SHIFT = 7, SPARSE_PAGE_SHIFT = 4 };

typedef struct {
    uint8_t *data;
    uint32_t size;
    Shadow **pages;      // null until the first write, and so is each page
    uint32_t page_shift; // a page is of 2 to this many bytes
    uint32_t scalars;    // how many were written, at most
    bool watched;        // something in this step may write it, so reads are recorded too
    bool is_workgroup;   // and so undefined until it is written
    Cause unwritten;     // of what was never written
} Storage;

// The shadow of the word at `offset`, or null if its page has never been used.
INLINE Shadow *storage_word(const Storage *storage, uint32_t offset) {
    Shadow *const page = storage->pages ? storage->pages[offset >> storage->page_shift] : nullptr;
    return page ? &page[(offset & ((1U << storage->page_shift) - 1)) / 4] : nullptr;
}

// Gives the same as storage_word, which had none.
Shadow *storage_add_page(Arena *arena, Storage *storage, uint32_t offset);
void shadow_split(Arena *arena, Shadow *word);

// The shadow of the word at `offset` or, if `narrow` or already split, of the byte.
INLINE Shadow *storage_shadow(Arena *arena, Storage *storage, uint32_t offset, bool narrow,
                              uint32_t *covers) {
    Shadow *word = storage_word(storage, offset);
    if (!word)
        word = storage_add_page(arena, storage, offset);
    if (narrow && !word->split)
        shadow_split(arena, word);
    *covers = word->split ? 1 : 4;
    return word->split ? &word->bytes[offset % 4] : word;
}

INLINE bool storage_is_narrow(uint32_t offset, uint32_t size) {
    return ((offset | size) & 3) != 0;
}

// Visits each shadow of the `size` bytes from `offset`; `at` is its own offset.
#define FOR_SHADOWS(shadow, at, arena, storage, offset, size)                                      \
    for (uint32_t at = (offset), covers_ = 0; at < (offset) + (size); at += covers_)               \
        for (Shadow *shadow =                                                                      \
                 storage_shadow(arena, storage, at, storage_is_narrow(offset, size), &covers_);    \
             shadow; shadow = nullptr)

// Who wrote a scalar.
typedef struct {
    uint32_t lane, store, shader;
} Writer;

// The shadow is of the bytes from `part` of the scalar.
INLINE void shadow_write(Storage *storage, Shadow *shadow, Scalar scalar, uint32_t part, Value word,
                         Writer writer) {
    storage->scalars += !shadow->written && part == 0;
    shadow->low = word.low.integer;
    shadow->high = word.high.integer;
    shadow->cause = word.cause;
    shadow->writes.lane = writer.lane;
    shadow->store = writer.store;
    shadow->shader = (uint16_t)writer.shader;
    shadow->scalar = scalar;
    shadow->written = true;
    shadow->part = (uint8_t)part;
}

// Neither checks bounds or races.
Value storage_read(const Storage *storage, uint32_t offset, Scalar scalar, Cause here);

INLINE void storage_write(Arena *arena, Storage *storage, uint32_t offset, Scalar scalar,
                          Value word, Writer writer) {
    scalar_store(scalar, storage->data + offset, word.nominal.integer);
    FOR_SHADOWS (shadow, at, arena, storage, offset, scalar_size(scalar))
        shadow_write(storage, shadow, scalar, at - offset, word, writer);
}

// Makes it as if nothing had been written or read.
void storage_forget(Storage *storage);
// The sets follow bytes that have been copied.
void storage_copy(Arena *arena, Storage *target, uint32_t target_offset, const Storage *source,
                  uint32_t source_offset, uint32_t size);
Cells storage_cells(Arena *arena, const Storage *storage);
