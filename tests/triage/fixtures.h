// Shaders, faulty compilers and readers of shdiff's output, for tests that run the real program.
#pragma once

#include "tests/support/support.h"

#include <jansson.h>

// A compute shader of 4 lanes around `body`, which has float x and y, uint u and v, and writes
// f[lane] or n[lane]. Returns its path.
const char *compute_file(const char *name, const char *body);
// The same, compiled to SPIR-V text and then edited by a sed script.
const char *edited_file(const char *name, const char *body, const char *sed_script);
// A --via command that runs a shell script with the input as $1 and the output as $2.
const char *via_script(const char *name, const char *script);
// A --via command that edits the disassembly with sed.
const char *via_sed(const char *name, const char *sed_script);

// The document, kept until the test ends.
json_t *document_of(Finished finished);
json_t *result_at(json_t *document, size_t index);
const char *text_at(json_t *object, const char *key); // "" if absent
json_int_t number_at(json_t *object, const char *key);

// Runs shdiff with --json, expects the exit code and the verdict, and gives the first result.
json_t *expect_verdict(int status, const char *verdict, Finished finished);
#define TRIAGE(status, verdict, ...) expect_verdict(status, verdict, SHDIFF(__VA_ARGS__, "--json"))
#define expect_contains(text, part)                                                                \
    cr_expect_not_null(strstr(text, part), "no '%s' in: %s", part, text)
