// Loading and drawing from text in a test, and reading what came of it.
#pragma once

#include "corpus/inputs.h"
#include "corpus/load.h"
#include "harness/check/prepare.h"
#include "tests/support/support.h"

#define GLSL "#version 450\n"

Bytes bytes_of(const char *text);
LoadedList must_load(const char *name, Bytes bytes);
// Fails the test unless the file, or its first case, is refused with `words` in a message of one
// line.
void must_refuse(const char *name, Bytes bytes, ErrorKind kind, const char *words);

// `json` may be null. Each fails the test if the outcome is the other.
Case must_draw(const char *name, const char *source, const char *json, DrawOptions options);
void must_not_draw(const char *name, const char *source, const char *json, const char *words);

Prepared prepared_of(const Case *drawn); // with what the reference says of it
const Resource *resource_named(const Case *test_case, const char *name);
uint32_t word_at(const Resource *resource, uint32_t offset);
double float_at(const Resource *resource, uint32_t offset);
