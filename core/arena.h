// Memory that lives for one piece of work and is freed at once. Allocation never returns null:
// sizes that come from input are checked against core/limits.h first, and exhaustion exits with 2.
#pragma once

#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define PRINTF_LIKE(format_at, first_at) __attribute__((format(printf, format_at, first_at)))

typedef struct Arena Arena;

typedef struct {
    const uint8_t *data;
    size_t size;
} Bytes;

Arena *arena_create(void);
void arena_destroy(Arena *arena);
// Frees every allocation but keeps the pages, so a loop that resets makes no system calls.
void arena_reset(Arena *arena);

// Zeroed, and aligned to 16 bytes.
void *arena_alloc(Arena *arena, size_t size) __attribute__((returns_nonnull, malloc));
// Not zeroed, and aligned to 64 bytes: for arrays over lanes.
void *arena_alloc_raw(Arena *arena, size_t size) __attribute__((returns_nonnull, malloc));
void *arena_copy(Arena *arena, const void *data, size_t size) __attribute__((returns_nonnull));
char *arena_strdup(Arena *arena, const char *text); // null stays null
char *arena_strndup(Arena *arena, const char *text, size_t length);
char *arena_printf(Arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);
char *arena_vprintf(Arena *arena, const char *format, va_list arguments) PRINTF_LIKE(2, 0);

#define NEW(arena, T) ((T *)arena_alloc(arena, sizeof(T)))
#define NEW_ARRAY(arena, T, count) ((T *)arena_alloc(arena, sizeof(T) * (size_t)(count)))

// A growing array. Zero is the empty list, and a push may move the items.
#define LIST(T)                                                                                    \
    struct {                                                                                       \
        T *items;                                                                                  \
        uint32_t count, capacity;                                                                  \
    }

void *arena_grow(Arena *arena, const void *items, size_t item_size, uint32_t count,
                 uint32_t *capacity, uint32_t extra) __attribute__((returns_nonnull));

#define LIST_RESERVE(arena, list, extra)                                                           \
    ((list)->count + (extra) > (list)->capacity                                                    \
         ? (void)((list)->items = arena_grow(arena, (list)->items, sizeof(*(list)->items),         \
                                             (list)->count, &(list)->capacity, extra))             \
         : (void)0)

// The item is evaluated first, so it may itself push to the list.
#define LIST_PUSH(arena, list, ...)                                                                \
    do {                                                                                           \
        typeof(*(list)->items) const pushed_ = __VA_ARGS__;                                        \
        LIST_RESERVE(arena, list, 1U);                                                             \
        (list)->items[(list)->count++] = pushed_;                                                  \
    } while (0)

// Text that grows. Zero is empty; text_string never returns null.
typedef LIST(char) Text;
void text_append(Arena *arena, Text *text, const char *format, ...) PRINTF_LIKE(3, 4);
const char *text_string(const Text *text);
