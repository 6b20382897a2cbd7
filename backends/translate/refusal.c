// Reads why a tool refused a shader. A tool that says it lacks a feature has no bug to report.
#include "backends/translate/kinds.h"

static const char *const lacks_feature[] = {
    "not supported",
    "unsupported",
    "does not support",
    "doesn't support",
    "is unavailable in",
    "not yet supported",
    "not implemented",
    "unimplemented",
    "only supported",
    "no extension available",
    "cannot use",          // SPIRV-Cross, of a type that GLSL lacks there
    "cannot be expressed", // SPIRV-Cross, of a block layout
    "requires essl",       // SPIRV-Cross, of the language version that it was asked for
    "requires glsl",
    "requires at least",
    "unreachable blocks during merge return", // a precondition that spirv-opt states
};

static const char *line_around(Arena *arena, const char *log, const char *at) {
    while (at > log && at[-1] != '\n')
        at--;
    size_t length = strcspn(at, "\r\n");
    while (length > 0 && strchr(". \t", at[length - 1]))
        length--;
    return arena_strndup(arena, at, length);
}

const char *log_error_line(Arena *arena, const char *log) {
    const char *at = strcasestr(log, "error");
    if (!at)
        at = log + strspn(log, " \t\r\n");
    return *at ? line_around(arena, log, at) : nullptr;
}

bool refusal_from_log(Arena *arena, const char *log, const char *fallback, Error *error) {
    const char *line = log_error_line(arena, log);
    if (!line)
        return fail(error, ERROR_REJECTED, "%s", fallback);
    for (size_t i = 0; i < COUNT_OF(lacks_feature); i++)
        if (strcasestr(line, lacks_feature[i]))
            return fail(error, ERROR_UNSUPPORTED, "%s", line);
    return fail(error, ERROR_REJECTED, "%s", line);
}
