// The state of lowering, and what its files share.
#pragma once

#include "backends/jit/lower/lower.h"
#include "backends/jit/lower/numbers.h"
#include "backends/jit/runtime/frame.h"
#include "core/limits.h"

typedef enum {
    STORAGE_PROMOTED, // in SSA values
    STORAGE_TABLE,    // nowhere: it only ever holds one constant
    STORAGE_PRIVATE,  // in the frame
    STORAGE_RECORD,   // in shared memory, but the lane's own, so helper lanes write it too
    STORAGE_SHARED,
} StorageKind;

// The variable that a pointer leads into.
typedef struct {
    StorageKind kind;
    bool read_only;
    uint32_t start, size;      // in the frame, and for one lane
    IrVariable **words;        // if promoted: one for each 4 bytes
    const uint32_t *table;     // likewise, if it is a table
    uint32_t descriptor_count; // if it is an array of descriptors, still to be indexed
} Storage;

typedef LIST(uint32_t) Offsets;

// What an id stands for in the function that is being inlined. A pointer's leaf is its offset and
// region; a handle's is the regions of its image's and its sampler's bindings.
typedef struct {
    const Bits *leaves;
    const Storage *storage; // of a pointer; null if it was selected, loaded or made from an integer
    Offsets offsets;        // into promoted storage: each that the pointer may have
    IrVariable **carriers;  // two for each leaf, if the value is used beyond its loop
} Definition;

// What is learnt of the module before any of it is lowered.
typedef struct {
    uint32_t position; // in its function's order
    uint32_t loop;     // the header of the innermost loop that holds it, maybe itself; or NONE
} BlockSurvey;

typedef struct {
    uint32_t block; // that defines it, plus 1
    Id root;        // of a pointer: its variable or parameter
    Id stored;      // of a root: the one value that is stored in it whole; NONE if it is written
                    // otherwise
    bool leaves_loop;
    bool indexed; // of a root: at run time, among too many elements to promote it
} IdSurvey;

typedef LIST(uint32_t) BlockOrder;

typedef struct {
    BlockOrder *orders; // for each function: forward edges go forward, and constructs are unbroken
    BlockSurvey *blocks;
    IdSurvey *ids;
} Survey;

typedef struct {
    Ir *ir;
    Arena *arena;
    const Case *test_case;
    const Step *step;
    const Space *space;
    const Module *module;
    const EntryPoint *entry;
    Survey survey;
    Unrolling *unrolling;
    Definition *definitions;   // for each id
    LIST(IrVariable *) locals; // of the functions that are being inlined
    uint32_t frame_size;
    uint32_t leaves_made, loop_depth, table_words;
    uint32_t lane_count; // of a workgroup or draw
    Value lane;          // its index in the workgroup or draw
    IrVariable *helper;  // of a fragment shader
    Label finished;
} Lowering;

#define UNSUPPORTED(lowering, ...) bail((lowering)->ir->bailout, ERROR_UNSUPPORTED, __VA_ARGS__)

static inline const Type *lower_type_of(const Lowering *lowering, Id id) {
    return lowering->module->ids[id].type;
}

static inline bool leaf_is_mask(const Type *leaf) {
    return leaf->kind == TYPE_SCALAR && leaf->scalar == SCALAR_BOOL;
}

static inline bool leaf_is_wide(const Type *leaf) {
    return leaf->kind != TYPE_SCALAR || scalar_size(leaf->scalar) == 8;
}

// ---- values.c

const Bits *lower_value(Lowering *lowering, Id id);
static inline const Bits *lower_operand(Lowering *lowering, const Instruction *instruction,
                                        uint32_t operand) {
    return lower_value(lowering, instruction->operands[operand]);
}
// The operand's first component as 32 bits, read as signed.
Value lower_index(Lowering *lowering, Id id);
Bits *lower_leaves(Lowering *lowering, uint32_t count);
// Room for the instruction's result, which is defined as whatever the caller puts there.
Bits *lower_result(Lowering *lowering, const Instruction *instruction);
Bits *lower_zeros(Lowering *lowering, const Type *type);
Floats lower_floats(Lowering *lowering, const Instruction *instruction, Scalar scalar);

// Two variables for each leaf of a value; the second is null unless the leaf is wide.
IrVariable **lower_variables(Lowering *lowering, const Type *type);
void lower_write_variables(Lowering *lowering, const Type *type, IrVariable **variables,
                           const Bits *leaves);
Bits *lower_read_variables(Lowering *lowering, const Type *type, IrVariable **variables);
void lower_retire_variables(Lowering *lowering, const Type *type, IrVariable **variables);

// One component of an instruction that treats its components alike. A scalar operand is repeated.
typedef struct {
    Op op;
    Scalar result, types[4];
    Bits args[4];
    Floats floats; // of the result if that is a float, or else of the first operand
} Component;

typedef Bits ComponentLowerer(Lowering *lowering, const Component *component);
void lower_componentwise(Lowering *lowering, const Instruction *instruction,
                         ComponentLowerer *lowerer);

// ---- survey.c, control.c, lower.c

Survey lower_survey(Arena *arena, const Module *module, const EntryPoint *entry);
const Bits *lower_function(Lowering *lowering, const Function *function); // gives what it returns
void lower_instruction(Lowering *lowering, const Instruction *instruction);

// ---- variables.c, built_ins.c, access.c

void lower_global_variables(Lowering *lowering);
void lower_own_variable(Lowering *lowering, const Instruction *instruction);
const Bits *lower_built_in(Lowering *lowering, const Variable *variable);
Value lower_first_lane(Lowering *lowering); // of the vector
Value lower_helper_lanes(Lowering *lowering);
Value lower_pixel(Lowering *lowering, uint32_t axis);

// Bytes of shared memory that are to be accessed.
typedef struct {
    Value offset, limit; // as a LOAD or STORE takes them
    uint32_t start;
    Value in_bounds; // a mask, for what those two do not check
    uint8_t flags;
} Access;

Access lower_access(Lowering *lowering, Bits pointer, uint32_t size);
Value lower_load_word(Lowering *lowering, const Access *access, uint32_t displacement);
void lower_store_bytes(Lowering *lowering, const Access *access, uint32_t displacement,
                       uint32_t size, Value value, Value mask);
Value lower_region_size(Lowering *lowering, Value region);
const Bits *lower_load(Lowering *lowering, Id id); // through a pointer
void lower_store(Lowering *lowering, Id id, const Bits *values);
Bits lower_helper_call(Lowering *lowering, Helper helper, Scalar scalar, Value mask, Bits value,
                       Bits other, Value address);

// ---- One for each family of operations

typedef void FamilyLowerer(Lowering *lowering, const Instruction *instruction);
FamilyLowerer lower_constant, lower_memory, lower_composite, lower_conversion, lower_integer,
    lower_bits, lower_logic, lower_comparison, lower_float, lower_elementary, lower_geometry,
    lower_matrix, lower_pack, lower_derivative, lower_image, lower_atomic, lower_barrier,
    lower_subgroup;

ComponentLowerer lower_float_component;
// The change from the left of a quad to its right (axis 0), or from top to bottom (axis 1).
Real lower_quad_difference(const Floats *floats, Real value, uint32_t axis, bool fine);
