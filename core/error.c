#include "core/error.h"

#include <stdio.h>

// Through a copy, so that the old message may be among the arguments.
PRINTF_LIKE(3, 0)
static void describe(Error *error, ErrorKind kind, const char *format, va_list arguments) {
    Error described = {.kind = kind};
    vsnprintf(described.message, sizeof described.message, format, arguments);
    *error = described;
}

bool error_set(Error *error, ErrorKind kind, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    describe(error, kind, format, arguments);
    va_end(arguments);
    return false;
}

bool error_prefix(Error *error, const char *format, ...) {
    Error prefix;
    va_list arguments;
    va_start(arguments, format);
    describe(&prefix, error->kind, format, arguments);
    va_end(arguments);
    return error_set(error, error->kind, "%s: %s", prefix.message, error->message);
}

void bail(Bailout *bailout, ErrorKind kind, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    describe(bailout->error, kind, format, arguments);
    va_end(arguments);
    longjmp(bailout->jump, 1);
}
