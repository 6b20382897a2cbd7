// Image instructions are expanded in line, for the shape, format and sampler that the step binds.
#pragma once

#include "backends/jit/lower/lowering.h"

typedef struct {
    Lowering *lowering;
    Ir *ir;
    const ImageType *type;
    const Image *image;
    const Format *format;
    const Sampler *sampler; // or null
    Value region;
    uint32_t axes; // of one layer or face
} Texture;

// The operands of an image instruction. Those that it does not have are 0.
typedef struct {
    Op op;
    Value coordinates[4]; // f32 or i32
    Value reference, bias, lod, min_lod, sample;
    Value gradients[2][3];
    Value offsets[4][3]; // only a gather has more than the first
    uint32_t component;  // to gather
    bool projects;
} Request;

typedef struct {
    Value extent[3];
    Value start; // in bytes
} Level;

typedef struct {
    Value position[3], layer, sample;
} TexelPlace;

typedef struct {
    Bits channels[4];
} Texel;

// ---- request.c

Request texture_read_request(Lowering *lowering, const Instruction *instruction);

// ---- texel.c

Level texture_level(const Texture *texture, Value level);
Value texture_offset(const Texture *texture, const Level *level, const TexelPlace *place);
// With `whole`, the channels of an unsigned normalised format are not yet divided down.
Texel texture_load(const Texture *texture, Value offset, bool whole);
void texture_store(const Texture *texture, Value offset, const Texel *texel, Value mask);
bool texture_is_integer(const Texture *texture);

// ---- cube.c

typedef struct {
    Value along_y, along_z, negative; // masks: x is the major axis where neither is set
} Face;

Face cube_face(Ir *ir, const Value direction[3]);
Value cube_face_index(Ir *ir, Face face);
// A direction, or a change of one, as the face sees it: across, down, and outwards.
void cube_project(Ir *ir, Face face, const Value vector[3], Value seen[3]);
Value cube_coordinate(Ir *ir, const Value seen[3], uint32_t axis); // from 0 to 1
// Moves a texel that is one beyond an edge of its face onto the face there, and gives that's index.
Value cube_cross_edge(Ir *ir, Face face, Value size, Value position[2]);

// ---- sample.c

Texel texture_sample(const Texture *texture, const Request *request); // or gather, or query the LOD
