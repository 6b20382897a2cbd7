// One draw of a shader's inputs, as the files that make its resources share it.
#pragma once

#include "corpus/inputs/dice.h"
#include "corpus/inputs/given.h"

// Memory that drawn addresses of one type lead to.
typedef struct {
    const Type *pointer;
    uint32_t depth, resource;
} Pointee;

typedef struct {
    Arena *arena;
    Bailout bailout;
    const DrawOptions *options;
    const GivenInputs *given;
    Case *test_case;
    const Module *module;
    const EntryPoint *entry;
    Step step;
    uint32_t lanes;
    Uses uses;
    LIST(Pointee) pointees;
    uint64_t bytes; // of all resources so far
    bool drew;
} Drawing;

#define refuse_given(drawing, given, format, ...)                                                  \
    bail(&(drawing)->bailout, ERROR_INPUT, "the input \"%s\": " format, (given)->key, ##__VA_ARGS__)

// Each name has a sequence of its own, so giving one input leaves the others as they were drawn.
Dice drawing_dice(const Drawing *drawing, const char *name);
// Zeroed memory for a resource, within the limits.
uint8_t *drawing_memory(Drawing *drawing, const char *name, uint64_t size);
uint32_t drawing_find_resource(const Drawing *drawing, const char *name); // or NONE
uint64_t drawing_given_bits(Drawing *drawing, const Given *given, uint32_t index, Scalar scalar);
// The tamest draw runs one vertex or pixel, if many may race or fetch texels beyond an edge.
bool drawing_is_lone(const Drawing *drawing);

// What one binding's resource is called, and what the user gave for it.
typedef struct {
    const Variable *variable;
    const char *name;
    const Given *given; // or null
} Request;

// Each makes a resource and returns its index.
uint32_t draw_buffer(Drawing *drawing, const Request *request);
uint32_t draw_image(Drawing *drawing, const Request *request);
uint32_t draw_sampler(Drawing *drawing, const Request *request);
// Once every buffer exists: fills in the addresses that the user gave.
void place_given_addresses(Drawing *drawing);
// Adds the step's input and output records.
void draw_records(Drawing *drawing);
