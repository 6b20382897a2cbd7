// What the user gave: an inputs file and --spec, read into plain data and found by key.
#pragma once

#include "corpus/inputs.h"

// A number as it was written, before the type of its scalar is known.
typedef struct {
    enum { NUMBER_LEFT_OUT, NUMBER_INTEGER, NUMBER_REAL, NUMBER_BITS } kind;
    bool negative; // of an integer, whose `bits` are then two's complement
    uint64_t bits;
    double real;
} Number;

typedef LIST(Number) Numbers;

typedef struct {
    uint32_t at, offset;
    const char *to; // a key
} GivenAddress;

typedef struct {
    const char *key;
    bool is_option; // from --spec
    bool has_numbers, has_memory, has_size, has_image, has_sampler;
    Numbers numbers; // for an image, the channels of its texels
    Bytes memory;
    uint32_t size; // of the whole buffer, in bytes
    uint32_t lane_offset, lane_stride;
    LIST(GivenAddress) addresses;
    const char *same; // the key of the resource that this one is; or null
    Image image;      // what is not given is 0
    bool is_picture;  // `memory` is one layer of R8G8B8A8 texels, from a PNG file
    Sampler sampler;
} Given;

struct GivenInputs {
    LIST(Given) list;   // sorted by key
    const char *passes; // or null
};

// Keys for a step's own state.
#define KEY_EXTENT "@extent"
#define KEY_COVERED "@covered"
#define KEY_INSTANCE "@instance"
#define KEY_VIEW "@view"
#define KEY_DEPTH "@depth"
#define KEY_PASSES "@passes" // of spirv-opt, for {passes}
#define KEY_PUSH "push"
#define KEY_MEMORY "memory:" // and any name: a buffer that only an address leads to

// `given` may be null. --spec gives nothing but specialisation constants.
const Given *given_find(const GivenInputs *given, const char *key);
const Given *given_find_any(const GivenInputs *given, const Strings *keys);
const Given *given_specialisation(const GivenInputs *given, const Strings *keys);

// The keys that name a thing, the most exact first. `element` is of a descriptor array, or NONE.
const char *binding_key(Arena *arena, const Variable *variable, uint32_t element);
Strings variable_keys(Arena *arena, const Module *module, const Variable *variable,
                      uint32_t element);
Strings member_keys(Arena *arena, const Module *module, const Variable *variable, uint32_t member);
Strings specialisation_keys(Arena *arena, const Module *module, Id id);
uint32_t specialisation_id(const Module *module, const Instruction *instruction); // or NONE

// "7", "-0.5", "nan", "true", or bits as "0x3f800000".
bool number_parse(const char *text, Number *number);
// Fails if the scalar cannot hold it.
bool number_to_bits(Number number, Scalar scalar, uint64_t *bits);

// The words of an inputs file for a sampler's settings, indexed by Vulkan's numbers.
typedef struct {
    const char *const *words;
    uint32_t count;
} Vocabulary;

extern const Vocabulary filter_words, address_words, border_words, compare_words;
extern const Sampler default_sampler;
