// Text as editors save it: UTF-8 or UTF-16 with a byte-order mark, and any system's line ends.
#pragma once

#include "core/system.h"

#include <string.h>

// Gives UTF-8 with no mark, whose lines end in "\n". Fails if the bytes are not text.
bool text_decode(Arena *arena, Bytes bytes, char **text, Error *error);
// Cuts the text, in place, into its lines.
Strings text_lines(Arena *arena, char *text);
// A path that a file mentions is relative to that file's folder.
const char *path_beside(Arena *arena, const char *file, const char *mentioned);

static inline bool starts_with(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}
