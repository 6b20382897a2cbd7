// Probes make values visible: each stores one value to an added buffer, by lane and occurrence.
#pragma once

#include "core/case.h"

typedef struct {
    // One with a result made of scalars, or an OpStore, whose stored value is probed.
    uint32_t instruction;
    // Set by probes_add.
    const Type *type;
    uint32_t offset; // in a row
} Probe;

// A lane's record in the buffer has a row for each occurrence, and a row has a value of each probe.
typedef struct {
    LIST(Probe) list;
    uint32_t occurrences; // that are kept: the first ones, and in the last row the last
    // Occurrences are counted in a further row, for a compiler that breaks a variable's counting.
    bool counts_atomically;
    uint8_t fill; // what the rows start as
    // Set by probes_add.
    uint32_t resource, row_size, record_size;
} Probes;

// Each adds to the list what it finds in the case's first shader.
// Values that reach no output: results never used, and stores to variables never read.
void probes_find_unobserved(Arena *arena, const Shader *shader, Probes *probes);
// Stores to the variable, or the value, of this name; "%42" gives an id.
void probes_find_named(Arena *arena, const Shader *shader, const char *name, Probes *probes);
bool probe_is_possible(const Shader *shader, uint32_t instruction);
// What a probe at an instruction shows, and the variable if that is a store to one; or 0.
Id probe_value(const Module *module, uint32_t instruction);
Id probe_variable(const Module *module, uint32_t instruction);
// "res" or "%42". The module is the original.
const char *probe_name(Arena *arena, const Module *module, const Probe *probe);

// For a case of one shader and one step. Ids of the original module keep their numbers.
bool probes_add(Arena *arena, const Case *original, Probes *probes, Case *probed, Error *error);

// A leaf of 64 bits takes 8 bytes. The others take 4: an f16 as an f32, and integers and bools as
// u32, zero-extended. Probes lie in the order of the list.
uint32_t probe_offset(const Case *probed, const Probes *probes, const Probe *probe, uint32_t lane,
                      uint32_t occurrence, uint32_t leaf);
// The probe that a byte of the buffer belongs to, or null.
const Probe *probe_at(const Probes *probes, uint32_t offset, uint32_t *occurrence, uint32_t *leaf);
