// Faults to plant in SPIR-V, each with a narrow trigger like a real compiler bug's. They measure
// how soon shdiff finds a bug, and how well it reduces, locates and groups it.
#pragma once

#include "core/editor.h"
#include "harness/check/target.h"
#include "reducers/flow.h"

// One instruction, as a fault sees it.
typedef struct {
    Arena *arena;
    const Module *module;
    const FlowBlock *flow;
    Editor *editor; // positioned before the instruction
    uint32_t index;
    const Instruction *at;
    const uint32_t *operands;
    const Type *type; // of its result, or null
    Error *error;
} Spot;

typedef struct {
    const char *name;
    Op op;
    bool (*strike)(const Spot *spot); // returns whether it did
    const char *report;               // the public bug that it is modelled on, or null
    bool in_declarations;             // strikes specialisation constants, and not functions
    Op swap;                          // with no `strike`: what every such instruction becomes
} PlantedFault;

typedef LIST(const PlantedFault *) PlantedFaults;
typedef LIST(uint32_t) Struck; // instructions

// Each ends with a zero row.
extern const PlantedFault invented_faults[], reported_faults[];

// Names separated by commas; "all" is every fault and "none" no fault. "IAdd=ISub" swaps one
// operation for another.
bool faults_named(Arena *arena, const char *names, PlantedFaults *faults, Error *error);
// Fails with ERROR_CRASH or ERROR_REJECTED if a fault does so. `struck` may be null.
bool faults_plant(Arena *arena, const Module *module, const PlantedFaults *faults, Words *words,
                  Struck *struck, Error *error);
// A translator named "planted" that does so in this process, and the reference behind that.
Translator *faults_translator(Arena *arena, const PlantedFaults *faults);
Target *faults_target(Arena *arena, const PlantedFaults *faults);

// For writing faults.
static inline const Type *type_of(const Spot *spot, Id id) {
    return spot->module->ids[id].type;
}

const Instruction *source(const Spot *spot, Id id, Op op); // its definition if that is `op`
// Of a scalar constant, or of a vector whose components are all alike.
bool constant_bits(const Spot *spot, Id id, uint64_t *bits);
bool is_constant(const Spot *spot, Id id);
Id splat(const Spot *spot, const Type *type, uint64_t bits);
Id emit(const Spot *spot, Op op, Words operands); // with the spot's own type
const Block *spot_block(const Spot *spot);
uint32_t enclosing_loop(const Spot *spot, uint32_t block); // a block, or NONE
void undecorate(const Spot *spot);
// These return true.
bool become(const Spot *spot, Op op, Words operands);
bool rename_to(const Spot *spot, Op op);
bool with_operand(const Spot *spot, uint32_t operand, uint32_t word);
bool give_up(const Spot *spot, ErrorKind kind, const char *message);
