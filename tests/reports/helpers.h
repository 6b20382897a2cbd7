// What the tests of the reports share.
#pragma once

#include "tests/support/support.h"

#include <jansson.h>

// Would run, or break out of its place, in HTML, XML, JSON, Markdown, SQL, a shell or a terminal.
#define HOSTILE                                                                                    \
    "<script>document.title='run'</script>\"']]>&amp;|`$(x)\x1b[2J'); DROP TABLE runs;--"

#define expect_has(text, part) cr_expect(strstr(text, part), "no '%s' in:\n%s", part, text)
#define expect_lacks(text, part) cr_expect(!strstr(text, part), "'%s' in:\n%s", part, text)

// A file of the test's folder.
const char *read_back(const char *name);
uint32_t occurrences(const char *text, const char *part);
// Skips the test, saying so, unless PATH has the program.
void need_program(const char *program);
// Runs a script with `sh -e` in a subfolder of the test's folder; `out` has both streams.
Finished shell(const char *subfolder, const char *script);

// Fails the test unless the text is JSON. The document lives until the test ends.
json_t *parse_json(const char *text);
// Follows a path such as "results/0/verdict".
json_t *json_at(json_t *document, const char *path);
// The value at a path, as compact JSON.
const char *json_text(json_t *document, const char *path);
