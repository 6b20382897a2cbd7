#include "core/suggest.h"

#include <string.h>

enum { LONGEST = 64 };

// Insertions, deletions, changes and swaps of neighbours.
static size_t edit_distance(const char *from, const char *to) {
    const size_t rows = strnlen(from, LONGEST);
    const size_t columns = strnlen(to, LONGEST);
    size_t cost[LONGEST + 1][LONGEST + 1];
    for (size_t i = 0; i <= rows; i++)
        for (size_t j = 0; j <= columns; j++) {
            size_t best = i + j;
            if (i > 0 && j > 0)
                best = MIN(MIN(cost[i - 1][j], cost[i][j - 1]) + 1,
                           cost[i - 1][j - 1] + (from[i - 1] != to[j - 1]));
            if (i > 1 && j > 1 && from[i - 1] == to[j - 2] && from[i - 2] == to[j - 1])
                best = MIN(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = best;
        }
    return cost[rows][columns];
}

const char *suggestion(Arena *arena, const char *typed, const Strings *names) {
    const char *nearest = nullptr;
    size_t least = strlen(typed) / 3 + 2;
    for (uint32_t i = 0; i < names->count; i++) {
        const bool begins =
            strlen(typed) > 2 && strncmp(typed, names->items[i], strlen(typed)) == 0;
        const size_t distance = begins ? 1 : edit_distance(typed, names->items[i]);
        if (distance < least) {
            least = distance;
            nearest = names->items[i];
        }
    }
    return nearest ? arena_printf(arena, "; did you mean '%s'?", nearest) : "";
}
