// The bytes that a generated case is made from. Any bytes give a valid case, and fewer or smaller
// ones a simpler case: past its end a stream reads as zeros.
#pragma once

#include "core/arena.h"

typedef enum {
    STREAM_STRUCTURE,
    STREAM_SPELLING,
    STREAM_INPUTS,
    STREAM_PASSES,
    STREAM_COUNT
} Stream;

typedef struct {
    Bytes streams[STREAM_COUNT];
} Choices;

// The bytes behind one statement, expression or function: deleting or zeroing them removes or
// simplifies it, and leaves the rest of the program much as it was.
typedef struct {
    Stream stream;
    uint32_t start, end;
    uint32_t depth;
} Span;

typedef LIST(Span) Spans;
