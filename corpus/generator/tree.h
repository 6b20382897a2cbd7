// A generated program at source level. build/ makes it from choices; spirv/ prints the truth from
// it, and glsl/ the same program as GLSL. Operands are evaluated from left to right.
#pragma once

#include "core/case.h"
#include "core/profile.h"
#include "corpus/generator/builtin.h"
#include "corpus/generator/fact.h"

typedef struct Node Node;
typedef struct Routine Routine;
typedef struct Statement Statement;
typedef struct Symbol Symbol;
typedef LIST(Symbol *) Symbols;
typedef LIST(const Statement *) Statements;

typedef enum {
    BUFFER_RESULTS,     // a record for each lane
    BUFFER_LANE_INPUTS, // likewise
    BUFFER_UNIFORMS,
    BUFFER_PUSH_CONSTANTS,
    BUFFER_COUNTERS, // what all lanes update with atomics
    BUFFER_COUNT
} BufferRole;

typedef enum {
    MEMORY_READ_ONLY = 1 << 0,
    MEMORY_RESTRICT = 1 << 1,
    MEMORY_COHERENT = 1 << 2,
    MEMORY_VOLATILE = 1 << 3,
} MemoryQualifier;

typedef enum {
    REACH_DIRECT,
    REACH_IN_ARRAY,   // as the second of two descriptors
    REACH_BY_ADDRESS, // its binding holds only its device address
} Reach;

// A block, which is declared only if it has members. Its binding is its role.
typedef struct {
    BufferRole role;
    Symbols members;
    Packing packing;
    uint32_t size, alignment; // of the members
    bool is_uniform_block;
    Reach reach;
    uint32_t qualifiers; // MemoryQualifier
} Buffer;

static inline bool buffer_is_per_lane(const Buffer *buffer) {
    return buffer->role <= BUFFER_LANE_INPUTS;
}

static inline const char *buffer_name(const Buffer *buffer) {
    static const char *const names[] = {"result", "data", "uniforms", "push", "counters"};
    return names[buffer->role];
}

static inline uint32_t buffer_record_size(const Buffer *buffer) {
    return align_up(buffer->size, buffer->alignment) + buffer->packing.gap;
}

typedef enum {
    HOME_LOCAL,
    HOME_PARAMETER,
    HOME_PRIVATE,
    HOME_WORKGROUP,
    HOME_BUFFER,
    HOME_INPUT, // of the stage, built-ins too
    HOME_OUTPUT,
    HOME_SPECIALISATION,
    HOME_IMAGE,
} Home;

typedef enum {
    USE_FETCH,
    USE_SAMPLE,
    USE_FILTER,
    USE_COMPARE,
    USE_STORAGE,
    USE_ATTACHMENT
} TextureUse;

typedef struct {
    TextureUse use;
    Image image;
    Sampler sampler;
    bool arrayed, is_read, is_written;
    bool is_apart;        // its sampler has the next binding to itself
    uint32_t descriptors; // more than one make an array
} Texture;

static inline bool texture_has_sampler(const Texture *texture) {
    return texture->use < USE_STORAGE && texture->image.dim != SpvDimBuffer;
}

// Of its coordinates, less the layer.
static inline uint32_t texture_axis_count(const Texture *texture) {
    const SpvDim dim = texture->image.dim;
    return dim == SpvDim1D || dim == SpvDimBuffer ? 1
           : dim == SpvDim3D || dim == SpvDimCube ? 3
                                                  : 2;
}

typedef enum { PASS_IN, PASS_OUT, PASS_IN_OUT } Passing;
typedef enum {
    INTERPOLATE_NONE,
    INTERPOLATE_FLAT,
    INTERPOLATE_SMOOTH,
    INTERPOLATE_LINEAR
} Interpolation;

struct Symbol {
    const char *name;
    const Shape *shape;
    Home home;
    uint32_t index; // among all of the program's symbols
    bool is_mutable, relaxed, precise;
    bool indexed;        // by a run-time value, so it is best kept in memory
    bool is_pointed_at;  // an array whose elements have variable pointers
    bool outlives_loop;  // it counts a loop, and is read after it
    uint32_t main_reads; // how often main names it
    Passing passing;
    const Buffer *buffer;
    uint32_t position;      // its member of the buffer, location, SpecId or binding
    uint32_t offset;        // in the buffer or the location; an attachment's index
    const Texture *texture; // of an image, whose shape is that of a texel
    const Builtin *builtin; // or null
    Interpolation interpolation;
    const Node *initialiser; // a constant, for a private variable or a specialisation constant

    // The rest is for building alone. The fact holds from here on; see build/symbols.c.
    Fact fact;
    Level level;
    bool fixed;  // its fact may never grow
    bool locked; // it may not be written now
    bool hidden; // nor read
    bool is_hot; // it counts an open loop, so reads prefer it
    bool unread; // since it was last written
    uint32_t block_depth, loop_depth;
    uint32_t pinned_by, frozen_by, noted_by; // the serial numbers of loops
};

typedef enum {
    NODE_CONSTANT, // a scalar
    NODE_SYMBOL,   // an array of descriptors has its index as an operand
    NODE_OPERATION,
    NODE_CONSTRUCT, // one scalar fills a whole vector
    NODE_ELEMENT,   // a composite, and an index that is constant for a struct
    NODE_SWIZZLE,   // of one vector; or of two, which only SPIR-V can say
    NODE_TERNARY,   // evaluates one side alone
    NODE_AND,       // likewise short-circuits
    NODE_OR,
    NODE_PLACE_CHOICE, // a ternary of two elements of one array, by a variable pointer
    NODE_CALL,
    NODE_ASSIGN, // a place, and its new value
} NodeKind;

constexpr uint32_t MAX_OPERANDS = 6; // of an operation

// How GLSL says a whole subtree at once.
typedef struct {
    const char *spelling; // an operator or a function; null for the constructor of the node's type
    const Node *operands[2];
    uint32_t count;
} Idiom;

struct Node {
    NodeKind kind;
    Op op;
    const Shape *shape; // null if it has no value
    Fact fact;
    Level level;
    uint32_t flags; // IdFlag: the decorations of its result
    uint32_t size;  // about how many instructions it takes
    uint32_t serial;
    bool is_constant; // a constant, or a construct of nothing else
    bool is_stable;   // it gives the same value wherever it is in scope
    bool has_effects;
    bool has_branches;
    bool is_guard; // a ternary whose sides are defined only where they are taken
    uint32_t count;
    const Node **operands;
    const Idiom *idiom; // or null
    union {
        uint64_t bits;
        Symbol *symbol;
        const Routine *routine;
        uint8_t components[4];
        bool yields_old;  // an assignment such as x++
        uint32_t literal; // the group operation, rounding mode, or mask of image operands
    };
};

typedef enum {
    STATEMENT_DECLARE, // `symbol`, with `value` unless that is null
    STATEMENT_EVALUATE,
    STATEMENT_SPLIT, // `value` is an operation with two results, which go to `places`
    STATEMENT_IF,
    STATEMENT_SWITCH,
    STATEMENT_LOOP, // `value` is its condition or null; `other` steps its counter, `symbol`
    STATEMENT_BREAK,
    STATEMENT_CONTINUE,
    STATEMENT_RETURN,
    STATEMENT_INSTRUCTION, // `op`: a kill, a demotion or a barrier
} StatementKind;

typedef struct {
    uint64_t values[3];
    uint32_t value_count;
    bool is_default;
    Statements body; // falls into the next unless it ends in a jump
} Clause;

struct Statement {
    StatementKind kind;
    Op op;
    Symbol *symbol;
    const Node *value;
    const Node *places[2];
    Statements body, other;
    LIST(Clause) clauses;
    Symbols written;  // by a loop, of those declared outside it
    bool leaves_loop; // a break that does so from inside a switch, as only SPIR-V can
    bool tests_last, has_continue;
    uint32_t control; // the selection or loop control mask
};

struct Routine {
    uint32_t index;
    const Shape *result; // or null
    Symbols parameters;
    Statements body;
    uint32_t control; // the function control mask
    Fact fact;        // of the result
    bool has_effects, kills;
    bool needs_lane;    // it is not main, and indexes a buffer by lane
    bool is_collective; // all lanes must call it together
    uint32_t work;      // about how many instructions one call runs
};

typedef struct {
    Stage stage;
    uint32_t version;
    bool is_glsl; // it keeps to what GLSL can say
    bool es;      // and to what ESSL has
    bool has_variable_pointers;
    uint32_t local_size[3], extent[3], lane_count;
    uint8_t float_modes[3];
    uint32_t computed_scalars; // 1 << Scalar; other narrow types are only stored and converted
    Shapes shapes;
    Buffer buffers[BUFFER_COUNT];
    Symbols globals; // all that are in no buffer
    uint32_t symbol_count;
    Symbol *lane;             // indexes the buffers that have a record for each lane
    LIST(Routine *) routines; // each after those that it calls, so main is last
    LIST(uint64_t) landmarks; // integers that it compares with, which inputs should hit
    OpSet ops;
} Program;

static inline bool statements_end_in_jump(const Statements *statements) {
    if (!statements->count)
        return false;
    const Statement *last = statements->items[statements->count - 1];
    return last->kind == STATEMENT_BREAK || last->kind == STATEMENT_CONTINUE ||
           last->kind == STATEMENT_RETURN || last->op == OP_Kill ||
           last->op == OP_TerminateInvocation;
}

// The variable that a place, or a part of a variable, is in; null for any other node.
static inline Symbol *node_root(const Node *node) {
    while (node->kind == NODE_ELEMENT || (node->kind == NODE_SWIZZLE && node->count == 1) ||
           node->kind == NODE_PLACE_CHOICE)
        node = node->operands[node->kind == NODE_PLACE_CHOICE];
    return node->kind == NODE_SYMBOL ? node->symbol : nullptr;
}

static inline bool symbol_is_builtin(const Symbol *symbol, SpvBuiltIn builtin) {
    return symbol->builtin && symbol->builtin->spirv == builtin;
}

// Whether other lanes may write to other parts of the same variable.
static inline bool node_is_shared(const Node *node) {
    const Symbol *root = node_root(node);
    return root && (root->home == HOME_WORKGROUP ||
                    (root->buffer && root->buffer->role == BUFFER_COUNTERS));
}

// Whether an assignment adds or subtracts one, as ++ and -- do.
static inline bool node_is_step(const Node *assignment) {
    const Node *value = assignment->operands[1];
    const Op op = value->op;
    return (op == OP_IAdd || op == OP_ISub || op == OP_FAdd || op == OP_FSub) &&
           value->operands[0] == assignment->operands[0] && value->operands[1]->is_constant &&
           value->operands[1]->fact.low == 1 && value->operands[1]->fact.high == 1;
}

// The bit of VkSubgroupFeatureFlags that an operation needs. SPIR-V's capabilities follow its
// order.
static inline uint32_t subgroup_feature(const Node *node) {
    const Op op = node->op;
    if (op >= OP_GroupNonUniformIAdd)
        return node->literal == SpvGroupOperationClusteredReduce ? 6 : 2;
    if (op >= OP_GroupNonUniformShuffle && op <= OP_GroupNonUniformQuadSwap)
        return op <= OP_GroupNonUniformShuffleXor ? 4 : op <= OP_GroupNonUniformShuffleDown ? 5 : 7;
    return op == OP_GroupNonUniformElect ? 0 : op <= OP_GroupNonUniformAllEqual ? 1 : 3;
}
