// The JIT's intermediate representation: scalar SSA in one array, in the order that it runs.
//
// It has two stages. *Structured* code is the program of one lane, so each lane takes its own
// jumps. *Linear* code is the program of a whole vector, which takes a jump or does not. Both are
// loop-closed: a value leaves its loop only through a phi.
//
// Building is optimising: each node is folded and numbered as it is added, and variables turn into
// phis as labels and loops close. A pass is a loop that reads one Ir and builds another.
#pragma once

#include "core/error.h"

#include <stdio.h>

enum { MAX_WIDTH = 16, MAX_LANES = 64 };

typedef uint32_t Value; // the index of a node; 0 is none

typedef enum {
#define ROW(NAME, ...) IR_##NAME,
#define UNARY ROW
#define BINARY ROW
#include "backends/jit/ir/opcodes.def"
    IR_OPCODE_COUNT
} Opcode;

typedef enum {
    TRAIT_PURE = 1 << 0,   // depends on its arguments alone
    TRAIT_EFFECT = 1 << 1, // has no value, and is never dead
    TRAIT_COMMUTES = 1 << 2,
    TRAIT_ROUNDS = 1 << 3, // heeds NODE_TOWARD_ZERO
} Trait;

typedef struct {
    const char *name;
    uint8_t arity, traits;
} OpcodeInfo;

extern const OpcodeInfo ir_opcodes[IR_OPCODE_COUNT];

// The outcomes for which a comparison is true.
typedef enum {
    LESS = 1,
    EQUAL = 2,
    GREATER = 4,
    UNORDERED = 8,
    AT_MOST = LESS | EQUAL,
    AT_LEAST = GREATER | EQUAL,
    UNEQUAL = LESS | GREATER,
} Relation;

typedef enum { ROUND_EVEN, ROUND_DOWN, ROUND_UP, ROUND_ZERO } Rounding;
typedef enum { FUSE_ADD, FUSE_SUBTRACT, FUSE_SUBTRACT_FROM } Fusion; // ab + c, ab - c, c - ab

typedef enum {
    NODE_MASK = 1 << 0, // the value is a mask
    NODE_TOWARD_ZERO = 1 << 1,
    NODE_CONTRACT = 1 << 2,  // a product or sum that may be fused
    NODE_FRAME = 1 << 3,     // memory in the frame; a LOAD or STORE there is private to the lane
    NODE_READ_ONLY = 1 << 4, // memory that nothing writes
    NODE_HALF = 1 << 5,      // with NODE_CONTRACT: it is of f16, so fusing drops that rounding too
} NodeFlag;

// The arguments of a LOAD or STORE.
enum { ACCESS_OFFSET, ACCESS_LIMIT, STORE_VALUE, STORE_MASK };

// Beyond its arity, `args` holds what these name.
enum {
    JUMP_EDGE = 1,        // which of its label's jumps this is
    LABEL_FIRST_JUMP = 1, // the earliest jump to a label
    CALL_FIRST_LANE = 1,  // which lane of the exchange rows the mask starts at
    ARGUMENT_CEILING = 1, // an argument, or its broadcast, is less than this unless it is 0
    LANE_STRIDE = 2,      // of an unrolled access: how far apart its offsets are, or 0 if unknown
    NEXT_CARRIED = 2,     // of a loop, its first carried value; of one of those, the next
    PHI_HOME = 3,         // the label or loop of a phi or carried value
    LOAD_EPOCH = 3,       // loads are equal only if nothing may have been stored between them
};

typedef struct {
    uint8_t opcode, flags;
    uint16_t detail;
    // A constant's bits; a jump's label; a label's number of jumps; where a phi's values start in
    // Ir.edge_values; the other end of a loop; an index in Ir.patterns; an address.
    uint32_t immediate;
    Value args[4];
    uint32_t greatest; // no lane holds more, unsigned, whether it is active or not
    Value same_hash;   // the node before it in its bucket
    bool available;    // to numbering: it is computed on every path to the end of the code so far
    bool live;         // set by ir_mark_live
} Node;

typedef struct {
    uint32_t words[MAX_LANES];
} Pattern;

// Optimisations that can be left out, to find which one is at fault.
typedef enum {
    PASS_FOLD,
    PASS_NUMBER,
    PASS_DEAD_CODE,
    PASS_UNIFORMITY,
    PASS_HOIST,
    PASS_UNROLL,
    PASS_HOT,
    PASS_COUNT // or none
} Pass;

typedef struct OpenLoop OpenLoop;
typedef struct IrVariable IrVariable;

typedef struct {
    Arena *arena;
    Bailout *bailout;
    uint32_t width; // the lanes of one of the machine's registers
    uint32_t lanes; // of a vector: the width, or a multiple of it until the code is split
    bool hot;       // it runs so often that faster code is worth a slower compile
    Pass skipped;
    bool linear;
    LIST(Node) nodes;
    LIST(Value) edge_values;
    LIST(Pattern) patterns;

    // The state of building.
    bool reachable; // false from a jump that is always taken until a label that has a jump
    Value *buckets;
    uint32_t bucket_mask;
    LIST(Value) numbered; // the available nodes, but for constants
    uint32_t epoch;
    uint32_t clock; // ticks at each jump, and each end of a loop
    uint64_t work;  // spent on phis, which can far outnumber the instructions
    OpenLoop *loop;
    IrVariable *newest; // the variables, latest touched first
} Ir;

// The value 1 is the word 0, 2 the empty mask and 3 the full mask.
enum { IR_ZERO = 1, IR_FALSE = 2, IR_TRUE = 3 };

// Empty code, with the fields of `like` up to `linear`.
void ir_init(Ir *ir, const Ir *like, uint32_t expected_nodes);

// The pointer lasts until a node is added.
static inline Node *ir_node(const Ir *ir, Value value) {
    return &ir->nodes.items[value];
}

static inline bool ir_is_mask(const Ir *ir, Value value) {
    return ir_node(ir, value)->flags & NODE_MASK;
}

static inline bool ir_is_constant(const Ir *ir, Value value) {
    return ir_node(ir, value)->opcode == IR_CONSTANT;
}

static inline uint32_t ir_greatest(const Ir *ir, Value value) {
    return ir_node(ir, value)->greatest;
}

// The bits that a value may have set.
static inline uint32_t ir_possible_bits(const Ir *ir, Value value) {
    return ir_greatest(ir, value) ? UINT32_MAX >> __builtin_clz(ir_greatest(ir, value)) : 0;
}

static inline bool node_is_literal(const Node *node) {
    return node->opcode == IR_CONSTANT || node->opcode == IR_PATTERN;
}

static inline bool node_is_pure(const Node *node) {
    return (ir_opcodes[node->opcode].traits & TRAIT_PURE) || (node->flags & NODE_READ_ONLY);
}

// Where a value comes to be. Literals are there from the start, wherever their nodes lie.
static inline Value ir_position(const Ir *ir, Value value) {
    const Node *node = ir_node(ir, value);
    if (node->opcode == IR_PHI || node->opcode == IR_CARRIED)
        return node->args[PHI_HOME];
    return node_is_literal(node) ? 0 : value;
}

static inline Value ir_skip_copies(const Ir *ir, Value value) {
    while (ir_node(ir, value)->opcode == IR_COPY)
        value = ir_node(ir, value)->args[0];
    return value;
}

// What a jump gives to a phi of its label.
static inline Value ir_edge_value(const Ir *ir, Value phi, Value jump) {
    return ir->edge_values.items[ir_node(ir, phi)->immediate + ir_node(ir, jump)->args[JUMP_EDGE]];
}

#define FOR_EACH_PHI(ir, phi, label)                                                               \
    for (Value phi = (label) + 1; phi < (ir)->nodes.count && ir_node(ir, phi)->opcode == IR_PHI;   \
         phi++)
#define FOR_EACH_CARRIED(ir, carried, loop)                                                        \
    for (Value carried = ir_node(ir, loop)->args[NEXT_CARRIED]; carried;                           \
         carried = ir_node(ir, carried)->args[NEXT_CARRIED])

// ---- Values (build.c, fold.c, range.c)

Value ir_append(Ir *ir, const Node *node); // as it is
Value ir_build(Ir *ir, Node *node);        // folded and numbered; may change *node
Value ir_fold(Ir *ir, Node *node);         // an equal value, or 0; may put *node in a normal form
uint32_t ir_find_greatest(const Ir *ir, const Node *node);
void ir_forget_since(Ir *ir, Value position);
[[noreturn]] void ir_too_large(const Ir *ir);

Value ir_int(Ir *ir, uint32_t bits);
Value ir_float(Ir *ir, float number);
Value ir_pattern(Ir *ir, const Pattern *pattern, bool is_mask);
Value ir_ramp(Ir *ir, uint32_t step); // each lane's index times `step`
Value ir_unary(Ir *ir, Opcode opcode, uint32_t detail, Value operand);
Value ir_binary(Ir *ir, Opcode opcode, Value first, Value second);
Value ir_compare(Ir *ir, Opcode opcode, Value first, Relation relation, Value second);
Value ir_select(Ir *ir, Value mask, Value if_set, Value if_clear);
Value ir_fma(Ir *ir, Value first, Value second, Value addend);
Value ir_not(Ir *ir, Value value);
Value ir_active(Ir *ir);

#define ROW(...)
#define UNARY(NAME, name, traits)                                                                  \
    static inline Value ir_##name(Ir *ir, Value operand) {                                         \
        return ir_unary(ir, IR_##NAME, 0, operand);                                                \
    }
#define BINARY(NAME, name, traits)                                                                 \
    static inline Value ir_##name(Ir *ir, Value first, Value second) {                             \
        return ir_binary(ir, IR_##NAME, first, second);                                            \
    }
#include "backends/jit/ir/opcodes.def"

// With a constant for the second operand.
static inline Value ir_with(Ir *ir, Opcode opcode, Value first, uint32_t second) {
    return ir_binary(ir, opcode, first, ir_int(ir, second));
}

static inline Value ir_is(Ir *ir, Value first, Relation relation, uint32_t second) {
    return ir_compare(ir, IR_UCOMPARE, first, relation, ir_int(ir, second));
}

static inline Value ir_is_negative(Ir *ir, Value value) {
    return ir_compare(ir, IR_SCOMPARE, value, LESS, IR_ZERO);
}

static inline Value ir_mask_to_int(Ir *ir, Value mask) {
    return ir_select(ir, mask, ir_int(ir, 1), IR_ZERO);
}

// ---- Control and variables (control.c)

typedef struct {
    Value jump;
    uint32_t clock;
} Edge;

// Zero is a label that nothing jumps to yet.
typedef struct {
    LIST(Edge) edges;
    const OpenLoop *first_loop; // the innermost around the first jump
} Label;

void ir_jump(Ir *ir, Opcode opcode, Value mask, Label *label);
void ir_goto(Ir *ir, Label *label);
void ir_place(Ir *ir, Label *label);
void ir_begin_loop(Ir *ir);
void ir_end_loop(Ir *ir); // goes round again, if it is reached

// It holds zero up to here, in each round of the loops that are open.
IrVariable *ir_variable(Ir *ir, bool is_mask);
Value ir_read(Ir *ir, IrVariable *variable);
void ir_write(Ir *ir, IrVariable *variable, Value value);
void ir_retire(Ir *ir, IrVariable *variable); // it is not read again, so needs no more phis

// ---- Listing and checking (print.c, validate.c)

void ir_print(const Ir *ir, FILE *file); // the live nodes
bool ir_validate(const Ir *ir, Error *error);
