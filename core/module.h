// A parsed SPIR-V module: read-only, indexed by id, with specialisation applied. Parsing is one
// cheap pass that checks only what memory safety needs; whatever comes from outside goes through
// spirv_validate first. To change a module, see core/editor.h.
#pragma once

#include "core/error.h"
#include "core/operation.h"
#include "core/type.h"

typedef struct {
    const uint32_t *data;
    uint32_t count;
} Words;

static inline bool words_equal(Words first, Words second) {
    return first.count == second.count &&
           (first.count == 0 ||
            memcmp(first.data, second.data, first.count * sizeof(uint32_t)) == 0);
}

#define SPIRV_VERSION(major, minor) ((uint32_t)(major) << 16 | (uint32_t)(minor) << 8)

typedef struct {
    uint32_t spec_id;
    uint64_t bits;
} Specialisation;

typedef LIST(Specialisation) Specialisations;

// OpExtInst and OpSpecConstantOp appear as the operation that they wrap, with its operands; so a
// backend evaluates an OpSpecConstantOp as it would any instruction, before the entry point.
typedef struct {
    Op op;
    uint16_t opcode; // as written
    uint16_t operand_count;
    Id type, result; // or 0
    const uint32_t *operands;
    const uint32_t *words; // the whole instruction
} Instruction;

typedef enum {
    ID_RELAXED = 1 << 0,
    ID_NO_CONTRACTION = 1 << 1,
    ID_NO_SIGNED_WRAP = 1 << 2,
    ID_NO_UNSIGNED_WRAP = 1 << 3,
    ID_FLAT = 1 << 4,
    ID_NON_WRITABLE = 1 << 5,
    ID_BLOCK = 1 << 6,
    ID_BUFFER_BLOCK = 1 << 7,
    ID_ROW_MAJOR = 1 << 8,
    ID_FAST_MATH_MODE = 1 << 9, // has FPFastMathMode
    ID_ROUNDING_MODE = 1 << 10, // has FPRoundingMode
} IdFlag;

typedef struct Decoration {
    const struct Decoration *next;
    uint32_t member; // or NONE
    SpvDecoration kind;
    uint32_t value; // the first operand, or 0
} Decoration;

typedef struct {
    const Instruction *definition; // null for an unused id
    const Type *type;              // of a value; for the id of a type, that type
    const Layout *layout;          // of what a pointer points at
    const char *name;              // or null
    const Decoration *decorations;
    uint64_t bits;  // of a scalar constant; for a specialisation constant, the value in force
    uint32_t index; // of a function, block or global variable in the module's list
    uint32_t flags; // IdFlag
} IdInfo;

// `first` and `last` index Module.instructions: the label, and the terminator.
typedef struct {
    Id label;
    uint32_t first, last;
    Id merge, continue_target; // of a header, or 0; only a loop has the second
    uint32_t function;
} Block;

typedef struct {
    Id id;
    uint32_t first, last; // OpFunction and OpFunctionEnd
    uint32_t first_block, block_count;
    const Id *parameters;
    uint32_t parameter_count;
} Function;

typedef enum {
    VARIABLE_PRIVATE,
    VARIABLE_WORKGROUP,
    VARIABLE_BUILTIN_INPUT,
    VARIABLE_INPUT,  // in the lane's input record
    VARIABLE_OUTPUT, // in the lane's output record, built-ins too
    VARIABLE_PUSH_CONSTANTS,
    VARIABLE_UNIFORM_BUFFER,
    VARIABLE_STORAGE_BUFFER,
    VARIABLE_HANDLE, // an image, a sampler or both
    VARIABLE_UNSUPPORTED,
} VariableKind;

// A variable outside functions.
typedef struct {
    Id id;
    VariableKind kind;
    const char *name; // its own, or else its block's; never null, but may be ""
    // For an array of descriptors these are of one element, and the first index picks the resource.
    const Type *type;
    const Layout *layout;
    bool is_descriptor_array;
    uint32_t descriptor_count; // 1 unless an array; 0 for a runtime array
    uint32_t set, binding;     // or NONE
    uint32_t location;         // or NONE
    uint32_t record_offset;    // where `layout` starts in the record (core/record.h)
    SpvBuiltIn builtin;        // or SpvBuiltInMax
    Id initialiser;            // or 0
} Variable;

// Stored in cases: add at the end.
typedef enum { STAGE_COMPUTE, STAGE_VERTEX, STAGE_FRAGMENT, STAGE_OTHER } Stage;

typedef enum {
    FLOAT_DENORM_PRESERVE = 1 << 0,
    FLOAT_DENORM_FLUSH = 1 << 1,
    FLOAT_PRESERVE_SPECIALS = 1 << 2, // SignedZeroInfNanPreserve
    FLOAT_ROUND_EVEN = 1 << 3,
    FLOAT_ROUND_ZERO = 1 << 4,
} FloatMode;

typedef struct {
    const char *name;
    Stage stage;
    SpvExecutionModel model;
    const Function *function;
    const Instruction *declaration;
    uint32_t local_size[3];
    uint8_t float_modes[3]; // FloatMode, for f16, f32 and f64
    uint32_t fast_math[3];  // the FPFastMathDefault mask for each, or NONE
    // What it uses statically. Each function comes after those that it calls.
    LIST(const Function *) functions;
    LIST(const Variable *) variables;
    uint32_t input_record_size, output_record_size;
    OpSet ops;
} EntryPoint;

typedef struct {
    Words words;
    uint32_t version, bound;
    const Instruction *instructions;
    uint32_t instruction_count;
    uint32_t first_function; // the index of the first OpFunction
    const IdInfo *ids;
    LIST(Function) functions;
    LIST(Block) blocks;
    LIST(Variable) variables;
    LIST(EntryPoint) entry_points;
    LIST(SpvCapability) capabilities;
    LIST(const char *) extensions;
} Module;

// The words are in host order and must outlive the module. `specialisations` may be null.
const Module *module_parse(Arena *arena, Words words, const Specialisations *specialisations,
                           Error *error);

// A null name matches any; so does STAGE_OTHER.
const EntryPoint *module_entry_point(const Module *module, const char *name, Stage stage);
// Refuses by name a stage, instruction or type that shdiff does not run, and what is past a limit.
bool entry_point_supported(Arena *arena, const Module *module, const EntryPoint *entry,
                           Error *error);
bool entry_point_has_mode(const Module *module, const EntryPoint *entry, SpvExecutionMode mode);
Words entry_point_interface(const EntryPoint *entry); // the ids that OpEntryPoint lists
const Variable *entry_point_builtin(const EntryPoint *entry, SpvBuiltIn builtin); // or null
const char *stage_name(Stage stage); // "compute", "vertex", "fragment"

bool module_has_capability(const Module *module, SpvCapability capability);
// The decoration's operand, or `absent`. `member` is NONE for the id itself.
uint32_t module_decoration(const Module *module, Id id, uint32_t member, SpvDecoration kind,
                           uint32_t absent);
// An integer or bool constant, through OpSpecConstantOp too. This is for sizes and member indices:
// the values that a shader computes with are each backend's own work.
bool module_constant(const Module *module, Id id, uint64_t *bits);
// Instructions in function bodies, less labels and debug lines: the size of a reduced case.
uint32_t module_body_size(const Module *module);
// "blur.frag:17", from OpLine or non-semantic debug information; or null.
const char *module_source_line(Arena *arena, const Module *module, uint32_t instruction);

static inline uint32_t module_index_of(const Module *module, const Instruction *instruction) {
    return (uint32_t)(instruction - module->instructions);
}

static inline const Block *module_block(const Module *module, Id label) {
    return &module->blocks.items[module->ids[label].index];
}

static inline const Function *module_function(const Module *module, Id id) {
    return &module->functions.items[module->ids[id].index];
}

static inline bool block_is_unreachable(const Module *module, const Block *block) {
    return module->instructions[block->last].op == OP_Unreachable;
}

const Variable *module_variable(const Module *module, Id id); // null unless a global variable
const Block *module_block_at(const Module *module, uint32_t instruction); // null outside blocks

bool instruction_operand_is_id(const Module *module, const Instruction *instruction,
                               uint32_t operand);

// The targets of a terminator, which may repeat. A switch's default is target 0.
uint32_t instruction_target_count(const Module *module, const Instruction *terminator);
Id instruction_target(const Module *module, const Instruction *terminator, uint32_t index);
// The literal that leads to a switch's target, from 1.
uint64_t instruction_case_value(const Module *module, const Instruction *terminator,
                                uint32_t index);
