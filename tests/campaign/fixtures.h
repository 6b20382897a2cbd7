// Runs shdiff against the translator with planted faults, and reads its answers.
#pragma once

#include "tests/support/support.h"

#include <jansson.h>

// The value of --via for a compiler that is always at one path, with whatever faults
// install_compiler last gave it. That is how a compiler changes from night to night.
#define COMPILER "./compiler {in} {out}"
void install_compiler(const char *faults);
void install_script(const char *commands); // of a shell, in its place
// Two such compilers, which work once.
#define VANISHES "cp \"$1\" \"$2\" && rm compiler"
#define GIVES_UP                                                                                   \
    "[ -e used ] && echo 'this is not supported' && exit 1; cp \"$1\" \"$2\" && touch used"
// The value of --via for a compiler with those faults, or "none".
const char *planted(const char *faults);
#define COPY "cp {in} {out}" // a sound compiler that starts quickly

// Expects the exit code, and gives the document on standard output. It lives until the test ends.
json_t *json_of(Finished finished, int status);
#define JSON(status, ...) json_of(SHDIFF(__VA_ARGS__, "--json"), status)
int64_t number_at(const json_t *object, const char *key);
const char *text_at(const json_t *object, const char *key);
void expect_status(Finished finished, int status);
const char *read_test_file(const char *name);
// As test_run, for a function that stands for a program's main.
Finished run_in_child(int (*program)(void));

// Tests that need a failure but not its search find this one within a few small cases.
#define FREQUENT_FAULT "clamp-to-constants"
#define SMALL_SHADERS "--instructions=150"
// Finds it with COMPILER, as finding 1 of shdiff.db.
void log_a_finding(void);
const char *state_of_first_finding(void);
