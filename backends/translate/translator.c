// Tells a linked library from a command, and opens either.
#include "backends/translate/kinds.h"

#include <assert.h>

typedef struct {
    const char *name;
    Translator *(*open)(Arena *arena, Strings options, Error *error);
} Linked;

static const Linked linked[] = {
    {"spirv-opt", linked_spirv_opt_open},
    {"glslang", linked_glslang_open},
    {"spirv-cross", linked_spirv_cross_open},
};

// Registered before main hands over to shdiff, and inherited by every child process.
static Translator *registered[16];
static size_t registered_count;

void translator_register(Translator *translator) {
    assert(registered_count < COUNT_OF(registered));
    registered[registered_count++] = translator;
}

static Translator *find_registered(const char *description) {
    for (size_t i = 0; i < registered_count; i++)
        if (strcmp(registered[i]->name, description) == 0)
            return registered[i];
    return nullptr;
}

// A library's name, perhaps with options, but with no file for a command to work on.
static const Linked *find_linked(const char *description) {
    if (strstr(description, "{in}") || strstr(description, "{glsl}") ||
        strstr(description, "{out}"))
        return nullptr;
    const char *name = description + strspn(description, " \t");
    const size_t length = strcspn(name, " \t");
    for (size_t i = 0; i < COUNT_OF(linked); i++)
        if (strlen(linked[i].name) == length && memcmp(linked[i].name, name, length) == 0)
            return &linked[i];
    return nullptr;
}

bool translator_is_linked(const char *description) {
    return find_registered(description) || find_linked(description);
}

Translator *translator_open(Arena *arena, const char *description, Error *error) {
    Translator *translator = find_registered(description);
    if (translator)
        return translator;
    const Linked *library = find_linked(description);
    Strings words;
    if (!library)
        translator = command_open(arena, description, error);
    else if (process_split(arena, description, &words, error))
        translator = library->open(arena, (Strings){words.items + 1, words.count - 1, 0}, error);
    if (translator)
        translator->name = arena_strdup(arena, description);
    return translator;
}
