// A case: shaders, the memory that they run on, and the steps that run them. It is plain data, and
// case_encode stores all of it. Copying the struct shares its lists; case_copy does not.
#pragma once

#include "core/allowed.h"
#include "core/choices.h"
#include "core/image.h"
#include "core/module.h"
#include "core/record.h"

typedef struct {
    Words words;       // the truth
    const char *glsl;  // the same program as GLSL, or null
    const char *entry; // the entry point's name
    Stage stage;
    Specialisations specialisations;
    // Set by shader_parse, and not stored. Every shader that reaches a backend has them.
    const Module *module;
    const EntryPoint *entry_point;
} Shader;

// The enums below are stored: add at the end.
typedef enum {
    RESOURCE_BUFFER,  // also push constants
    RESOURCE_IMAGE,   // also texel buffers and input attachments
    RESOURCE_SAMPLER, // has no data
    RESOURCE_INPUTS,  // a record for each lane (core/record.h)
    RESOURCE_OUTPUTS, // likewise; starts as zeros, and what a lane does not write is undefined
} ResourceKind;

typedef struct {
    ResourceKind kind;
    const char *name; // for people and for JSON: "0:1", "push", "inputs", a script's own name
    Bytes data;       // before the first step
    // If the stride is not 0, lane i has the bytes from lane_offset + i * lane_stride to itself. So
    // one lane can be drawn again or dropped. In a fragment case that is done by whole quads.
    uint32_t lane_offset, lane_stride;
    bool given; // by the user, wholly or in part
    Image image;
    Sampler sampler;
    LIST(uint32_t) addresses; // the offsets in `data` that hold a device address
} Resource;

// A buffer device address. A driver's backend maps these to its own, and back.
static inline uint64_t device_address(uint32_t resource, uint32_t offset) {
    return (uint64_t)(resource + 1) << 32 | offset;
}

typedef struct {
    uint32_t set, binding, element;
    uint32_t resource;      // a buffer or image, or NONE for a lone sampler
    uint32_t sampler;       // a resource, or NONE
    uint32_t offset, range; // of a buffer; a range of 0 runs to its end
} Binding;

typedef enum {
    STEP_RUN,     // a dispatch or a draw, by the shader's stage
    STEP_COPY,    // `size` bytes from `source` at `source_offset` to `target` at `target_offset`
    STEP_RESOLVE, // kept fragments of the records `source`, at `location`, into the image `target`
} StepKind;

// Lanes are numbered as follows.
//   Compute: workgroup by workgroup, x fastest, and by LocalInvocationIndex within one.
//   Vertex: by VertexIndex, from 0.
//   Fragment: quad by quad, in rows; within a quad top left, top right, bottom left, bottom right.
// Each quad is a front-facing primitive of its own, with PrimitiveId 0, one sample and w = 1. The
// pixels that it covers form a rectangle. Flat inputs are equal in its four records, and the other
// inputs lie on a plane. If the shader reads PointCoord, each quad is a point of size 2.
typedef struct {
    StepKind kind;
    uint32_t shader;
    // Compute: workgroups. Vertex: {vertices, 1, 1}. Fragment: {width, height, 1}, both even.
    uint32_t extent[3];
    uint32_t instance_index, view_index;
    float depth; // FragCoord.z
    LIST(Binding) bindings;
    uint32_t push_constants, inputs, outputs; // resources, or NONE
    // For the other kinds. A clear is a copy from a resource that holds the colour.
    uint32_t source, target, source_offset, target_offset, size, location;
} Step;

typedef enum {
    EXPECT_IN,     // `count` scalars, `stride` bytes apart, are each in `allowed`
    EXPECT_NOT_IN, // or are not
    EXPECT_SAME,   // or equal those at the same offsets of the resource `other`
} ExpectationKind;

// What a script says of memory after the last step. For an earlier moment, it copies first.
typedef struct {
    ExpectationKind kind;
    uint32_t resource, offset, count, stride, other;
    Allowed allowed;
    uint32_t line; // in the script
} Expectation;

typedef struct {
    const char *name; // the file, or "seed 17"
    uint64_t seed;
    LIST(Shader) shaders; // one, except from scripts
    LIST(Resource) resources;
    LIST(Step) steps; // none until the inputs are drawn
    LIST(Expectation) expectations;
    const char *passes; // what {passes} becomes, separated by spaces; or null
    Choices choices;    // empty unless generated
} Case;

typedef LIST(Case) Cases;

// Parses the words and finds the entry point, which must be one that shdiff runs.
bool shader_parse(Arena *arena, Shader *shader, Error *error);
// The blocks of its functions that are marked; with null, all that are meant to run.
uint32_t shader_count_blocks(const Shader *shader, const uint8_t *marked);
// A case of one shader and no steps yet. A null `entry` takes the first.
bool case_from_words(Arena *arena, Words words, const char *entry, Case *out, Error *error);
// The lists are new; words, modules and resource bytes are shared.
Case case_copy(Arena *arena, const Case *original);
// A copy with other words in one shader, parsed. It has no choices, and that shader has no GLSL.
bool case_with_words(Arena *arena, const Case *original, uint32_t shader, Words words, Case *out,
                     Error *error);
uint32_t case_add_resource(Arena *arena, Case *test_case, Resource resource); // returns its index
// A STEP_RUN with extent {1, 1, 1} and no resources.
Step step_run(uint32_t shader);

uint32_t step_lane_count(const Case *test_case, const Step *step);
uint32_t case_lane_count(const Case *test_case); // of its largest step
const Binding *step_binding(const Step *step, uint32_t set, uint32_t binding, uint32_t element);
uint32_t binding_size(const Case *test_case, const Binding *binding);
void step_lane_pixel(const Step *step, uint32_t lane, uint32_t *x, uint32_t *y);
uint32_t step_pixel_lane(const Step *step, uint32_t x, uint32_t y);
// Whether every step gives its shader all that it uses, of the right kind and size. Backends rely
// on this, so it is asked of every case that is loaded, decoded or translated.
bool case_is_bound(const Case *test_case, Error *error);

// The leaf of a shader's variable that lies at a byte of a resource, or false for padding. `name`,
// unless null, gets such as "color.r" or "result[5][2].x".
bool case_find_leaf(Arena *arena, const Case *test_case, uint32_t resource, uint32_t offset,
                    Leaf *leaf, Text *name);

// The versioned form that the database keeps. Decoding copies, and parses the shaders.
Bytes case_encode(Arena *arena, const Case *test_case);
bool case_decode(Arena *arena, Bytes bytes, Case *out, Error *error);
