// How a driver is given a vertex or fragment lane's input record, and gives back its output record
// (core/record.h). The Vulkan backend and exported scripts both do it this way.
//
// A driver sees records widened: a 16-bit leaf fills its component, an f16 as an f32.
#pragma once

#include "core/case.h"

// A scalar of a stage's interface.
typedef struct {
    const Variable *variable;
    uint32_t offset; // in the record
    Scalar scalar;
    bool flat;
    bool builtin;
    Words path; // the indices that lead to it from the variable
} StageLeaf;

typedef LIST(StageLeaf) StageLeaves;

// Of every input that the entry point lists, since each must be fed; and of each output it uses.
StageLeaves stage_input_leaves(Arena *arena, const Shader *shader);
StageLeaves stage_output_leaves(Arena *arena, const Shader *shader);

// Between a record's leaf and the 4 or 8 bytes that a driver sees.
void stage_leaf_widen(Scalar scalar, const uint8_t *leaf, uint8_t *wide);
void stage_leaf_narrow(Scalar scalar, const uint8_t *wide, uint8_t *leaf);

// A binding of set 0 that the module leaves free, and so is the one after it.
uint32_t stage_spare_binding(const Module *module);

// The shader, with a call before each return of its entry point that stores these output leaves to
// a storage buffer of widened records at `binding` of set 0. A fragment that gets there and is no
// helper also sets its RECORD_COVERED.
Words stage_capture(Arena *arena, const Shader *shader, const Step *step, StageLeaves leaves,
                    uint32_t binding);

// One instanced draw that gives each quad of a fragment step a primitive of its own. It needs no
// vertex buffer, and counter-clockwise triangles face the front.
typedef struct {
    Words vertex_shader; // its entry point is "main"
    Bytes buffer;        // the storage buffer that it reads, at `binding` of set 0
    bool points;         // or else a triangle list
    uint32_t vertex_count, instance_count;
    uint32_t viewport_size; // square, from the origin; the framebuffer is the step's extent
} QuadFeed;

bool quad_feed_create(Arena *arena, const Case *test_case, const Step *step, uint32_t binding,
                      QuadFeed *feed, Error *error);
