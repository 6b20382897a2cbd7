#include "core/arena.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Under AddressSanitizer each allocation gets a poisoned gap, so overruns inside a chunk show.
#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
enum { GAP = 16 };
#else
#define ASAN_POISON_MEMORY_REGION(start, size) ((void)(start), (void)(size))
#define ASAN_UNPOISON_MEMORY_REGION(start, size) ((void)(start), (void)(size))
enum { GAP = 0 };
#endif

enum {
    FIRST_CHUNK_BYTES = 64 << 10,
    LARGEST_GROWTH_BYTES = 4 << 20,
    KEPT_BYTES = 32 << 20, // over a reset, so that one huge case does not hold memory for good
};

typedef struct Chunk {
    struct Chunk *next;
    size_t size;
    uint8_t bytes[];
} Chunk;

struct Arena {
    uint8_t *next, *end;
    Chunk *used, *spare;
    size_t growth;
};

static void *allocate_or_exit(size_t size) {
    void *const memory = malloc(size);
    if (!memory) {
        fputs("shdiff: out of memory\n", stderr);
        exit(2);
    }
    return memory;
}

Arena *arena_create(void) {
    Arena *const arena = allocate_or_exit(sizeof *arena);
    *arena = (Arena){.growth = FIRST_CHUNK_BYTES};
    return arena;
}

static void free_chunks(Chunk *chunk) {
    while (chunk) {
        Chunk *const next = chunk->next;
        free(chunk);
        chunk = next;
    }
}

void arena_destroy(Arena *arena) {
    if (!arena)
        return;
    free_chunks(arena->used);
    free_chunks(arena->spare);
    free(arena);
}

void arena_reset(Arena *arena) {
    while (arena->used) {
        Chunk *const chunk = arena->used;
        arena->used = chunk->next;
        ASAN_POISON_MEMORY_REGION(chunk->bytes, chunk->size);
        chunk->next = arena->spare;
        arena->spare = chunk;
    }
    size_t kept = 0;
    Chunk **link = &arena->spare;
    while (*link && (kept += (*link)->size) <= KEPT_BYTES)
        link = &(*link)->next;
    free_chunks(*link);
    *link = nullptr;
    arena->next = arena->end = nullptr;
}

static void start_chunk(Arena *arena, size_t size) {
    Chunk **link = &arena->spare;
    while (*link && (*link)->size < size)
        link = &(*link)->next;
    Chunk *chunk = *link;
    if (chunk) {
        *link = chunk->next;
    } else {
        const size_t chunk_size = MAX(size, arena->growth);
        arena->growth = MIN(2 * arena->growth, (size_t)LARGEST_GROWTH_BYTES);
        chunk = allocate_or_exit(sizeof *chunk + chunk_size);
        chunk->size = chunk_size;
        ASAN_POISON_MEMORY_REGION(chunk->bytes, chunk->size);
    }
    chunk->next = arena->used;
    arena->used = chunk;
    arena->next = chunk->bytes;
    arena->end = chunk->bytes + chunk->size;
}

static inline void *take(Arena *arena, size_t size, size_t alignment) {
    const size_t worst = MIN(size, SIZE_MAX / 2) + alignment + GAP;
    if (!arena->next || (size_t)(arena->end - arena->next) < worst)
        start_chunk(arena, worst);
    uint8_t *const memory = arena->next + (-(uintptr_t)arena->next & (alignment - 1));
    arena->next = memory + size + GAP;
    ASAN_UNPOISON_MEMORY_REGION(memory, size);
    return memory;
}

void *arena_alloc(Arena *arena, size_t size) {
    return memset(take(arena, size, 16), 0, size);
}

void *arena_alloc_raw(Arena *arena, size_t size) {
    return take(arena, size, 64);
}

void *arena_copy(Arena *arena, const void *data, size_t size) {
    void *const copy = take(arena, size, 16);
    return size ? memcpy(copy, data, size) : copy;
}

void *arena_grow(Arena *arena, const void *items, size_t item_size, uint32_t count,
                 uint32_t *capacity, uint32_t extra) {
    const uint64_t wanted = MAX(MAX(2 * (uint64_t)count, (uint64_t)count + extra), 8);
    *capacity = (uint32_t)MIN(wanted, UINT32_MAX);
    void *const grown = take(arena, wanted * item_size, 16);
    return count ? memcpy(grown, items, count * item_size) : grown;
}

char *arena_strndup(Arena *arena, const char *text, size_t length) {
    char *const copy = arena_alloc(arena, length + 1);
    return length ? memcpy(copy, text, length) : copy;
}

char *arena_strdup(Arena *arena, const char *text) {
    return text ? arena_copy(arena, text, strlen(text) + 1) : nullptr;
}

PRINTF_LIKE(3, 0)
static void text_vappend(Arena *arena, Text *text, const char *format, va_list arguments) {
    LIST_RESERVE(arena, text, 32U);
    va_list again;
    va_copy(again, arguments);
    const uint32_t room = text->capacity - text->count;
    const int printed = vsnprintf(text->items + text->count, room, format, arguments);
    const uint32_t length = (uint32_t)MAX(printed, 0);
    if (length >= room) {
        LIST_RESERVE(arena, text, length + 1);
        vsnprintf(text->items + text->count, length + 1, format, again);
    }
    va_end(again);
    text->count += length;
    text->items[text->count] = '\0';
}

void text_append(Arena *arena, Text *text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    text_vappend(arena, text, format, arguments);
    va_end(arguments);
}

const char *text_string(const Text *text) {
    return text->count ? text->items : "";
}

char *arena_vprintf(Arena *arena, const char *format, va_list arguments) {
    Text text = {};
    text_vappend(arena, &text, format, arguments);
    return text.items;
}

char *arena_printf(Arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *const text = arena_vprintf(arena, format, arguments);
    va_end(arguments);
    return text;
}
