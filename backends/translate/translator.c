// Tells a linked library from a command, and opens either.
#include "backends/translate/kinds.h"

bool translator_is_linked(const char *description) {
    (void)description;
    return false;
}

Translator *translator_open(Arena *arena, const char *description, Error *error) {
    Translator *translator = command_open(arena, description, error);
    if (translator)
        translator->name = arena_strdup(arena, description);
    return translator;
}
