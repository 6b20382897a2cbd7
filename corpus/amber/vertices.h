// The vertex stage of a draw. A case runs one stage at a time on inputs that are plain data, so the
// reference runs the vertex shader while the script is read, and the fragments follow from that.
#pragma once

#include "corpus/amber/script.h"

enum { MAX_VERTICES = 1 << 18 };

// The vertex data to read, and the VertexIndex of each vertex that the draw takes, in its order.
typedef struct {
    const LocatedList *attributes;
    const uint32_t *indices;
    uint32_t count;
    uint32_t instance;
} VertexInput;

typedef struct {
    const uint32_t **records; // the nominal output record of each vertex (core/record.h)
    uint32_t word_count;      // of a record
    const bool *is_defined;   // by word: every vertex gave it a value
} ShadedVertices;

// Also adds the stage to the case as a step, so that backends are tested on it.
ShadedVertices shade_vertices(Script *script, const Pipeline *pipeline, const VertexInput *input);
