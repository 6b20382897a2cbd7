// Executable memory, reused from one shader to the next. It is never writable and executable at
// once.
#pragma once

#include "core/error.h"

typedef struct {
    uint8_t *start;
    size_t size;
} CodePages; // zero is none yet

// Replaces whatever code was there.
bool code_pages_load(CodePages *pages, Bytes code, Error *error);
void code_pages_free(CodePages *pages);
