// How a function says that it failed: it returns false or null and fills the caller's Error.
#pragma once

#include "core/arena.h"

#include <setjmp.h>

typedef enum {
    ERROR_NONE,
    ERROR_INPUT,       // the user's: usage, an unreadable file, a missing tool
    ERROR_INVALID,     // a module that does not validate
    ERROR_UNSUPPORTED, // valid, but beyond shdiff, a limit or the target
    ERROR_REJECTED,    // a compiler refused the shader
    ERROR_CRASH,       // a compiler died, or lost its device
    ERROR_TIMEOUT,     // a compiler or a shader did not finish
} ErrorKind;

typedef struct {
    ErrorKind kind;
    char message[1024]; // names the cause, in lower case, with no full stop or newline at its end
} Error;

// Both return false, for `return fail(...)`.
bool error_set(Error *error, ErrorKind kind, const char *format, ...) PRINTF_LIKE(3, 4);
bool error_prefix(Error *error, const char *format, ...) PRINTF_LIKE(2, 3); // "prefix: message"
#define fail(...) (error_set(__VA_ARGS__), false)

// One failure path for deep work whose memory an arena owns:
//     Bailout bailout = {.error = error};
//     if (setjmp(bailout.jump)) return false;
typedef struct {
    jmp_buf jump;
    Error *error;
} Bailout;

[[noreturn]] void bail(Bailout *bailout, ErrorKind kind, const char *format, ...) PRINTF_LIKE(3, 4);
