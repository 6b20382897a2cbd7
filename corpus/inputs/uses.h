// What a shader does with each of its inputs: indexes with it, divides by it, compares it with a
// constant. Drawing follows these hints, to stay defined and to reach more blocks. They are guesses
// that ignore the order of instructions; the reference has the last word on every draw.
#pragma once

#include "core/case.h"

typedef enum {
    USE_READ = 1 << 0,
    USE_DIVISOR = 1 << 1,
    USE_LOOP = 1 << 2,      // in the condition that ends a loop
    USE_STEP = 1 << 3,      // added to something that is
    USE_CONVERTED = 1 << 4, // a float that becomes an integer
    USE_DOMAIN = 1 << 5,    // reaches a function that is defined on (0, 1) but not everywhere
    USE_COUNT = 1 << 6,     // compared with the lane's id, as a number of items is
    USE_PITCH = 1 << 7,     // multiplied by the lane's id, as the length of a row is
    USE_FIXED = 1 << 8,     // a size or the like, on which the module's validity rests
    USE_DEPTH = 1 << 9,     // an image sampled with a depth comparison
    USE_AS_FLOAT = 1 << 10, // an integer whose bits are taken as a float's
    USE_AS_HALVES = 1 << 11,
} UseFlag;

typedef struct {
    Scalar scalar;
    uint64_t bits;
} Constant;

enum { MAX_HINT_CONSTANTS = 8 };

typedef struct Use Use;

typedef struct {
    uint32_t flags;     // UseFlag
    uint32_t limit;     // as an index or a shift it should be below this; or 0
    const Use *address; // of the pointer that this integer becomes; or null
    uint32_t constant_count;
    Constant constants[MAX_HINT_CONSTANTS]; // that it is compared with
} Hints;

// A tree in the shape of a type, grown only where the shader reaches. The elements of an array
// share one child, and a pointer's child is what it points at. Hints hold for all that is below.
struct Use {
    const Type *type;
    Hints hints;
    uint32_t reach; // of an array: one more than the highest constant index
    bool varies;    // follows from the lane's id
    Use *parent;
    Use **children;
};

typedef struct {
    Use **by_id;
    LIST(Constant) constants; // all that the shader compares anything with
} Uses;

Uses uses_find(Arena *arena, const Shader *shader);

// Each takes null for a part that the shader never reaches.
const Use *use_child(const Use *use, uint32_t index);
Hints hints_with(const Hints *inherited, const Use *use);
Hints hints_within(const Use *use); // of it and all of its parts

const Use *use_of_variable(const Uses *uses, const Variable *variable); // of one descriptor

// The tree's own operations, for the analysis.
Use *use_create(Arena *arena, const Type *type);
Use *use_grow(Arena *arena, Use *use, uint32_t index);
uint32_t use_child_count(const Use *use);
Hints hints_around(const Use *use); // of it and all that it is a part of
void hints_merge(Hints *into, const Hints *from);
void hints_add_constant(Hints *hints, Constant constant);
