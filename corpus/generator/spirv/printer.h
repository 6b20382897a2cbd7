// The state and the parts of the SPIR-V printer, which gives the truth of a generated case. Where
// SPIR-V has two ways to say one thing, the spelling stream chooses.
#pragma once

#include "core/editor.h"
#include "corpus/generator/generator.h"

typedef LIST(uint32_t) WordList;

// A function's code is held back until it is whole, since a loop's phis name values that come
// later.
typedef struct {
    Op op;
    Id type, result;
    uint32_t first_operand, operand_count; // in Printer.operands
} Pending;

// A jump, with the value that each SSA variable has there.
typedef struct {
    Id from;
    const Id *values;
} Edge;

// A block that jumps meet in.
typedef struct {
    Id label;
    uint32_t live_count; // of the SSA variables that are in scope at it
    LIST(Edge) edges;
} Join;

typedef struct {
    Join *break_to, *continue_to, *loop_end;
} Jumps;

typedef struct {
    Id id;         // a pointer if it is in memory; otherwise the value of an immutable one
    uint32_t slot; // among the SSA variables, or NONE
    bool in_memory;
    Id element_pointer; // the type, with its stride, for an array that is pointed at
    Id sampler;         // of an image that has it apart
    Id loaded;          // what an input holds, if this function has read it for good
} Storage;

typedef struct {
    const Symbol *symbol;
    Id value;
} Slot;

typedef struct {
    const Node *node;
    Id block, value;
    uint32_t writes; // as Printer.writes was
} Known;

typedef enum { DEBUG_NONE, DEBUG_LINES, DEBUG_NON_SEMANTIC } DebugStyle;

// What debug information names.
typedef struct {
    Id file, set, source, unit, value_type, function_type, function, expression;
    uint32_t line;
} DebugIds;

// How often each form is taken, drawn once for a module.
typedef struct {
    uint8_t ssa_percent, select_percent, oddity_percent;
    bool has_names;
    DebugStyle debug;
    bool loads_first;   // main reads its inputs once, at its start
    bool buffer_blocks; // the storage buffers of SPIR-V 1.0
} Style;

typedef struct {
    Arena *arena;
    Editor *editor;
    const Program *program;
    Chooser *chooser;
    Style style;

    Id *types[BUFFER_COUNT + 1]; // by shape: as each buffer lays it out, then plain
    Id buffers[BUFFER_COUNT];
    Id addressed_block; // the type of a pointer to the buffer that is reached by its address
    Id address_type;    // that pointer, or integers that hold it
    DebugIds debug;
    Storage *storage; // by symbol
    Id *functions;    // by routine
    WordList interface;
    LIST(uint8_t) is_constant; // by id

    LIST(Pending) code, variables;
    WordList operands;
    LIST(Slot) slots;
    Id lane;         // its index, in this function
    Id block;        // or 0 where nothing can reach
    Known known[64]; // recent values, by their nodes' serial numbers
    uint32_t writes; // a count of all that could make those stale
    Jumps jumps;
    bool precise; // in the arithmetic that initialises a precise variable
} Printer;

static inline bool spell_oddly(Printer *printer) {
    return choose_percent(printer->chooser, printer->style.oddity_percent);
}

static inline bool spell_rarely(Printer *printer) {
    return choose(printer->chooser, 10000) >=
           10000U - printer->style.oddity_percent * printer->style.oddity_percent;
}

static inline bool has_version(const Printer *printer, uint32_t minor) {
    return printer->program->version >= SPIRV_VERSION(1, minor);
}

// In a buffer an aggregate has a type of its own, with the layout on it, and a bool is a word.
static inline bool spirv_has_buffer_type(const Shape *shape) {
    return shape_is_aggregate(shape) || shape->scalar == SCALAR_BOOL;
}

// types.c. `buffer` is null for a type with no layout.
Id spirv_type(Printer *printer, const Shape *shape, const Buffer *buffer);
Id spirv_plain_type(Printer *printer, Scalar scalar, uint32_t count);
Id spirv_index(Printer *printer, uint32_t index);
Id spirv_constant(Printer *printer, const Node *constant);
void spirv_note_constant(Printer *printer, Id id);
bool spirv_is_constant(const Printer *printer, Id id);
void spirv_lay_out_member(Printer *printer, Id structure, uint32_t member, const Shape *shape,
                          const Buffer *buffer, uint32_t offset);

// module.c
SpvStorageClass spirv_storage_class(const Printer *printer, const Symbol *symbol);
void spirv_require(Printer *printer, SpvCapability capability, const char *extension,
                   uint32_t core_minor);

// blocks.c
Id spirv_emit(Printer *printer, Op op, Id type, Words operands);
Id spirv_local_variable(Printer *printer, const Shape *shape, Id initialiser);
void spirv_start_block(Printer *printer, Id label);
Join spirv_join(Printer *printer);
Id spirv_edge(Printer *printer, Join *join);   // from the current block; returns the label
void spirv_jump(Printer *printer, Join *join); // unless nothing reaches here
void spirv_branch(Printer *printer, Id condition, Join *on_true, Join *on_false);
Id spirv_phi(Printer *printer, const Symbol *symbol, Words operands);
void spirv_arrive(Printer *printer, const Join *join);
void spirv_flush_function(Printer *printer);

// places.c
Id spirv_load(Printer *printer, const Node *node); // a symbol, or an element or swizzle of anything
void spirv_store(Printer *printer, const Node *place, Id value);
bool spirv_is_addressable(const Printer *printer, const Node *node);
Id spirv_pointer_type(Printer *printer, const Node *place);
Id spirv_pointer(Printer *printer, const Node *place); // 0 if it has none
void spirv_load_inputs(Printer *printer);
Id spirv_as_held(Printer *printer, const Symbol *symbol, Id value);
void spirv_declare(Printer *printer, const Symbol *symbol, Id value);

// expressions.c
Id spirv_value(Printer *printer, const Node *node);
Id spirv_ternary(Printer *printer, const Node *node); // a pointer, for a choice of places
Id spirv_undefined(Printer *printer, const Shape *shape);
// The node's own instruction, or a specialisation constant if its first `id_count` operands allow.
Id spirv_pure(Printer *printer, const Node *node, Op op, Words operands, uint32_t id_count);
bool spirv_copies_memory(Printer *printer, const Node *node); // if so, it has printed the node
void spirv_split(Printer *printer, const Statement *statement);

// collective.c
void spirv_barrier(Printer *printer, Op op);
Id spirv_atomic(Printer *printer, const Node *node);
Id spirv_subgroup_operation(Printer *printer, const Node *node);
Id spirv_pointer_operation(Printer *printer, const Node *node);
Id spirv_integer_dot(Printer *printer, const Node *node);
Id spirv_handle_type(Printer *printer, const Symbol *symbol);
Id spirv_image_operation(Printer *printer, const Node *node);

// debug.c: each does nothing unless the style asks for it.
void spirv_debug_module(Printer *printer);
void spirv_debug_function(Printer *printer, Id function);
void spirv_debug_statement(Printer *printer);
void spirv_debug_variable(Printer *printer, Id value, bool is_pointer);

// statements.c
void spirv_routine(Printer *printer, const Routine *routine);
