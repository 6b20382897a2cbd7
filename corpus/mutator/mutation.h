// One change to a module. Each kind picks a site at random among the instructions that it suits,
// and gives false, having changed nothing, if there is none.
#pragma once

#include "core/editor.h"
#include "core/random.h"
#include "corpus/mutate.h"

typedef struct {
    Arena *arena;
    Random *random;
    const Cases *corpus;
    const Profile *profile;
    const Case *parent; // as earlier mutations left it
    const Module *module;
    Editor *editor;
    Id first_added; // what earlier mutations added is left alone, so that its guards hold
    Id *lane_word;  // the variable that holds the lane's added input, or 0 if there is none yet
} Mutation;

typedef bool SiteTest(const Module *module, const Instruction *instruction);

static inline const Type *type_of_id(const Module *module, Id id) {
    return module->ids[id].type;
}

// sites.c
// One in the functions of a shader's entry point, with no id from `end` on; or null.
const Instruction *pick_site(const Mutation *mutation, const Shader *shader, Id end,
                             SiteTest *suits);
// Likewise in the parent, and the editor is moved there.
const Instruction *seek_site(const Mutation *mutation, SiteTest *suits);
// A scalar or vector that the module may compute with, and not only store.
bool is_number_type(const Module *module, Id type);
// An operation with a signature and no decoration that would be wrong on another.
bool is_plain_operation(const Module *module, const Instruction *instruction);
// Emits an instruction again under a new id, with these operands or, if null, its own.
Id emit_copy(const Mutation *mutation, const Instruction *instruction, const Id *operands);
// Gives a site's id to another instruction, which the editor emits in its place.
void redefine(const Mutation *mutation, const Instruction *site, Op op, Words operands);

Id notable_constant(const Mutation *mutation, Scalar scalar, uint32_t count);
// A few bits of an input that each lane has to itself, as a u32. Call it before any other edit; it
// leaves the editor at the site.
Id emit_lane_bits(const Mutation *mutation, const Instruction *site, uint32_t bit_count);

// values.c
bool mutate_constant_to_input(const Mutation *mutation);
bool mutate_input_to_constant(const Mutation *mutation);
bool mutate_constant(const Mutation *mutation);
// operators.c
bool mutate_operator(const Mutation *mutation);
bool mutate_width(const Mutation *mutation);
// splice.c
bool mutate_by_splicing(const Mutation *mutation);
// wrap.c
bool mutate_into_selection(const Mutation *mutation);
bool mutate_into_loop(const Mutation *mutation);
