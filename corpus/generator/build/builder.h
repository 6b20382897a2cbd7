// The state and the parts of what builds a program tree from choices. Expressions are asked for
// from the top down, by shape and by the fact that is wanted of them; facts come back up, and a
// guard is added only where they fall short.
#pragma once

#include "corpus/generator/generator.h"

// Swarm testing: each program has a random subset of these, so that each is dense where it is on.
typedef enum {
    HABIT_VECTORS,
    HABIT_MATRICES,
    HABIT_ARRAYS,
    HABIT_STRUCTS,
    HABIT_BRANCHES,
    HABIT_SWITCHES,
    HABIT_LOOPS,
    HABIT_JUMPS, // break, continue and early return
    HABIT_CALLS,
    HABIT_PRIVATES,
    HABIT_TERNARIES,
    HABIT_SIDE_EFFECTS,
    HABIT_CONSTANTS, // many constant operands, and wholly constant expressions
    HABIT_CHAINS,    // runs of like operations with one run-time operand
    HABIT_REPEATS,   // the same expression again
    HABIT_IDIOMS,
    HABIT_SPECIALISATION,
    HABIT_UNIFORMS,
    HABIT_MIXED_SIGNS,
    HABIT_RELAXED,
    HABIT_PRECISE,
    HABIT_HINTS, // Unroll, Flatten, DontInline, NoSignedWrap
    HABIT_FLOAT_MODES,
    HABIT_EXTREME_FLOATS,
    HABIT_LAYOUTS,
    HABIT_REINTERPRETING, // bit casts, packing, and results in two parts
    HABIT_PRESSURE,       // many values live at once
    HABIT_BUILTINS,
    HABIT_KILLS,
    HABIT_DERIVATIVES,
    HABIT_BUFFER_VARIABLES,
    HABIT_ATOMICS,
    HABIT_WORKGROUP,
    HABIT_SUBGROUPS,
    HABIT_IMAGES,
    HABIT_SPECIMENS, // single operations, each as likely as any other, straight to an output
    HABIT_POINTERS,
    HABIT_RISKS, // inexact floats decide things, as in real shaders; the reference knows where they
                 // cannot
    HABIT_TANGLES, // control flow of every kind, deeply nested, around small expressions
    HABIT_COUNT
} Habit;

constexpr uint32_t MAX_CALL_DEPTH = 3;
constexpr uint32_t MAX_LOOP_DEPTH = 4;
constexpr uint32_t MAX_BLOCK_DEPTH = 6;
constexpr uint32_t MAX_MENU = 192;
// These keep the work of a lane moderate: how often one statement may run, and one call's cost.
constexpr uint32_t MAX_REPEATS = 32;
constexpr uint32_t MAX_CALL_WORK = 2000;

// The operations on offer for one kind of result, the exact ones first. Common ones are repeated.
typedef struct {
    uint16_t ops[MAX_MENU];
    uint32_t count[GRADE_COUNT]; // of those that can give each grade
} Menu;

typedef enum { MENU_FLOAT, MENU_INTEGER, MENU_BOOL, MENU_COUNT } MenuKind;

typedef struct {
    Statement *statement;
    uint32_t serial, trips;
} OpenLoop;

// Where in the control flow building is. A construct saves it, and puts it back at its end.
typedef struct {
    Statements *block;
    uint32_t block_depth, loop_depth;
    uint32_t repeats; // how often this code may run in one lane
    bool can_break, can_continue;
    bool divergent;     // some lanes may be elsewhere
    bool keeps_lanes;   // in a loop that all lanes leave together, so none may jump
    bool is_continuing; // in a continue construct, all of whose blocks must lead to its end
} Position;

// The routine that is being built.
typedef struct {
    Routine *routine;
    Symbols scope;
    LIST(const Node *) recent; // stable expressions that are in scope
    OpenLoop loops[MAX_LOOP_DEPTH];
    Position at;
    uint32_t call_depth;
    bool lanes_lost; // some may have returned or been killed
    bool has_returned;
    Fact result_want;
} Frame;

typedef struct {
    Arena *arena;
    Chooser *chooser;
    const GenerateOptions *options;
    Program *program;
    Frame *frame;

    uint64_t habits;
    Scalar floats[8], integers[8]; // palettes, with repeats
    uint32_t stored_scalars;       // 1 << Scalar, for those that buffers may hold
    uint32_t float_percent, depth_limit;
    Menu menus[MENU_COUNT], whole_menus[MENU_COUNT];
    double last_constant; // which the next may echo
    LIST(const Shape *) aggregates;

    Symbols inputs, privates, stage_outputs;
    Symbol *coins;  // an input whose bits decide branches
    Symbol *digest; // takes results where there is no buffer to store them in
    bool has_results_buffer, has_sure_result, has_long_loop;
    uint32_t input_locations, output_locations, specialisation_count, image_count, attachment_count,
        workgroup_bytes;

    uint32_t size, size_goal; // in instructions
    uint32_t work;            // instructions that a lane runs
    uint32_t loop_serial, node_count;
    uint32_t nesting;  // of expressions
    Level level_limit; // of the leaves of the expression that is being built
    bool relaxed, precise;
    bool is_bare; // leaves are inputs that need no guard, so that their edge values arrive
} Builder;

#define NODES(...)                                                                                 \
    (const Node *const[]){__VA_ARGS__},                                                            \
        sizeof((const Node *const[]){__VA_ARGS__}) / sizeof(const Node *)

static inline bool has_habit(const Builder *builder, Habit habit) {
    return builder->habits >> habit & 1;
}

static inline uint32_t pick(Builder *builder, uint32_t bound) {
    return choose(builder->chooser, bound);
}

static inline bool chance(Builder *builder, uint32_t percent) {
    return choose_percent(builder->chooser, percent);
}

static inline bool habit_chance(Builder *builder, Habit habit, uint32_t percent) {
    return chance(builder, percent) && has_habit(builder, habit);
}

static inline bool has_feature(const Builder *builder, Feature feature) {
    return builder->options->profile.features & feature;
}

static inline bool computes_with(const Builder *builder, Scalar scalar) {
    return builder->program->computed_scalars >> scalar & 1;
}

static inline bool may_use(const Builder *builder, Op op) {
    return !op_set_has(&builder->options->avoided, op);
}

static inline const Shape *vector_of(Builder *builder, Scalar scalar, uint32_t count) {
    return shape_vector(&builder->program->shapes, scalar, count);
}

static inline bool in_main(const Builder *builder) {
    return builder->frame->call_depth == 0;
}

static inline bool may_have_effects(const Builder *builder) {
    return builder->frame->routine->has_effects;
}

// Whether every lane is here, as derivatives, barriers and subgroup operations need.
static inline bool lanes_together(const Builder *builder) {
    return !builder->frame->at.divergent && !builder->frame->lanes_lost;
}

// swarm.c: what this program is like.
void gen_swarm(Builder *builder);
Scalar gen_float_scalar(Builder *builder);
Scalar gen_integer_scalar(Builder *builder);
Scalar gen_word_scalar(Builder *builder); // a 32-bit integer
uint32_t gen_component_count(Builder *builder);
const Shape *gen_plain_shape(Builder *builder);
const Shape *gen_matrix_shape(Builder *builder);
const Shape *gen_shape(Builder *builder);
const Shape *gen_aggregate_shape(Builder *builder); // null if the program has none

// nodes.c: these make no choices, and work out facts.
Node *make_node(Builder *builder, NodeKind kind, const Shape *shape, const Node *const *operands,
                uint32_t count);
const Node *make_bits(Builder *builder, const Shape *shape, uint64_t bits); // in every component
const Node *make_number(Builder *builder, const Shape *shape, double value);
Node *make_symbol(Builder *builder, Symbol *symbol);
Node *make_operation(Builder *builder, Op op, const Shape *shape, const Node *const *operands,
                     uint32_t count);
// An operation on a value and a number of its shape.
const Node *make_with_number(Builder *builder, Op op, const Node *value, double number);
const Node *make_construct(Builder *builder, const Shape *shape, const Node *const *parts,
                           uint32_t count);
const Node *make_element(Builder *builder, const Node *composite, const Node *index);
const Node *make_child(Builder *builder, const Node *composite, uint32_t index);
const Node *make_swizzle(Builder *builder, const Node *vector, const uint8_t *components,
                         uint32_t count);
// By value. A float must be in the range of an integer that it becomes.
const Node *make_conversion(Builder *builder, const Node *value, Scalar to);
Node *make_ternary(Builder *builder, const Node *condition, const Node *first, const Node *second);
Node *make_assignment(Builder *builder, const Node *place, const Node *value);
Statement *add_statement(Builder *builder, StatementKind kind, const Node *value);
void add_store(Builder *builder, const Node *place, const Node *value);

// guards.c: the value itself if it is as wanted; otherwise something made from it that is.
const Node *gen_fitted(Builder *builder, const Node *value, const Fact *want);

// constants.c
const Node *gen_constant(Builder *builder, const Shape *shape, const Fact *want);

// symbols.c: variables, their facts, and the places in them.
Symbol *symbol_create(Builder *builder, Home home, const Shape *shape, char letter);
Symbol *symbol_declare(Builder *builder, const Shape *shape, const Node *value, bool is_mutable);
const Node *symbol_read(Builder *builder, Symbol *symbol);
bool symbol_is_writable(const Builder *builder, const Symbol *symbol);
bool symbol_is_untouched_in_loop(const Builder *builder, const Symbol *symbol);
// What a value must be to be written to a place. Call it before making the value.
Fact place_want(Builder *builder, const Node *place);
void place_note_write(Builder *builder, const Node *place, const Fact *fact);
void symbol_note_accumulation(Builder *builder, Symbol *symbol, const Fact *fact);
// These give null if there is none. `shape` may be null for any.
Symbol *gen_writable_symbol(Builder *builder, const Shape *shape);
const Node *gen_variable_read(Builder *builder, const Shape *shape, const Fact *want);
const Node *gen_place(Builder *builder, Symbol *symbol);
const Node *gen_element(Builder *builder, const Node *composite);
// A scalar or vector made into one of `count` components.
const Node *gen_resized(Builder *builder, const Node *value, uint32_t count);

// interface.c: what goes in.
void gen_buffers(Builder *builder);
Symbol *buffer_add_member(Builder *builder, BufferRole role, const Shape *shape);

const Node *gen_input(Builder *builder, const Shape *shape, const Fact *want);
const Node *gen_lane_input(Builder *builder, const Shape *shape, Fact fact);

Scalar gen_storage_only_scalar(Builder *builder, Scalar like);
// stage.c: built-ins, and what passes between stages.
const Node *make_builtin(Builder *builder, SpvBuiltIn builtin);
const Node *make_lane_index(Builder *builder);
const Node *gen_builtin_read(Builder *builder, const Shape *shape); // null if none suits
// Null if there is no room, or no input can have that shape.
const Node *gen_stage_input(Builder *builder, const Shape *shape, Fact fact,
                            Interpolation interpolation);
void gen_stage_outputs(Builder *builder);
void gen_stage_output_writes(Builder *builder);

// results.c
void gen_result(Builder *builder, const Node *value);
void gen_sure_result(Builder *builder); // unless every lane has stored something by now

// expressions.c
const Node *gen_expression(Builder *builder, const Shape *shape, const Fact *want, uint32_t depth);
const Node *gen_exact(Builder *builder, const Shape *shape, uint32_t depth);
const Node *gen_in_range(Builder *builder, const Shape *shape, double low, double high,
                         uint32_t depth);
// Where the order of evaluation is defined, so that it may have side effects.
const Node *gen_sequenced(Builder *builder, const Shape *shape, const Fact *want, uint32_t depth);
const Node *gen_leaf(Builder *builder, const Shape *shape, const Fact *want);
// With no leaf that is known later than `level`.
const Node *gen_at_level(Builder *builder, const Shape *shape, const Fact *want, uint32_t depth,
                         Level level);
uint32_t gen_depth(Builder *builder);

// These make one kind of expression, of the wanted grade but of any range; or else give null.
// operations.c
void gen_menus(Builder *builder);
const Node *gen_operation(Builder *builder, const Shape *shape, const Fact *want, uint32_t depth);
const Node *gen_application(Builder *builder, Op op, const Shape *shape, const Fact *want,
                            const Node *first, uint32_t depth); // `first` may be null
const Node *gen_chain(Builder *builder, const Shape *shape, const Fact *want, uint32_t depth);
const Node *gen_tamed(Builder *builder, Op op, const Shape *shape, const Fact *want,
                      const Node *const *operands, uint32_t count);
const Node *gen_any_application(Builder *builder, const Shape *shape, const Fact *want,
                                const Node *first);
// A value or one of its own operands, if that has the shape: what identities are made of.
const Node *gen_relative(Builder *builder, const Node *value, const Shape *shape);
// conditions.c
const Node *gen_comparison(Builder *builder, Op op, const Shape *shape, const Shape *left,
                           const Shape *right, uint32_t depth);
const Node *gen_guarded(Builder *builder, const Shape *shape, const Fact *want, uint32_t depth);
const Node *gen_inexact_decision(Builder *builder, const Shape *shape, uint32_t depth);
const Node *gen_related_select(Builder *builder, const Shape *shape, const Fact *want,
                               uint32_t depth);
const Node *gen_related_comparisons(Builder *builder, const Shape *shape, uint32_t depth);
// True in one lane of 2^bits, whatever other conditions the lanes have met.
const Node *gen_lottery(Builder *builder, uint32_t bits);
const Node *gen_condition(Builder *builder);
// specimens.c
void gen_specimens(Builder *builder);
// dot_products.c
const Node *gen_integer_dot(Builder *builder, const Shape *shape, uint32_t depth);
// idioms.c
const Node *gen_idiom(Builder *builder, const Shape *shape, const Fact *want);
// composites.c
const Node *gen_construct(Builder *builder, const Shape *shape, const Fact *want, uint32_t depth);
const Node *gen_extraction(Builder *builder, const Shape *shape, const Fact *want, uint32_t depth);
const Node *gen_matrix_operation(Builder *builder, const Shape *shape, const Fact *want,
                                 uint32_t depth);
// reinterpreting.c
const Node *gen_reinterpretation(Builder *builder, const Shape *shape, const Fact *want,
                                 uint32_t depth);
void gen_split(Builder *builder);
void gen_extreme_result(Builder *builder);
// routines.c:  `shape` is null for a call with no result.
const Node *gen_call(Builder *builder, const Shape *shape, const Fact *want, bool with_effects);
void gen_return(Builder *builder);
void gen_private(Builder *builder);

// statements.c
void gen_statements(Builder *builder, uint32_t wished_count);
// A nested block, in the position that the caller has set up. It may be asked to end in a jump.
void gen_block(Builder *builder, Statements *block, bool jumps);
// For the symbols in scope from `first` on.
void gen_results_of_unread(Builder *builder, uint32_t first);
void gen_variable(Builder *builder);
const Node *gen_assignment(Builder *builder, Symbol *symbol, bool is_operand, uint32_t depth);
// Writes the value, with whatever guard the place needs.
void gen_fitted_store(Builder *builder, const Node *place, const Node *value);
// control.c
void gen_something_to_write(Builder *builder);
bool gen_wish_to_jump(Builder *builder, uint32_t percent);
// Adds an if or a switch. The caller puts the position back at its end.
Statement *gen_selection(Builder *builder, StatementKind kind, const Node *value);
void gen_if(Builder *builder);
void gen_conditional_jump(Builder *builder);
void gen_jump(Builder *builder);
void gen_switch(Builder *builder);
// loops.c
void gen_loop(Builder *builder);
// fragment.c
void gen_derivative(Builder *builder);
void gen_interpolation(Builder *builder);
void gen_kill(Builder *builder);
// memory.c
void gen_buffer_variable(Builder *builder);
void gen_pointer_use(Builder *builder);
void gen_array_length(Builder *builder);
// Any kind of update, or if it is contended one whose total is the same in any order.
const Node *gen_atomic_on(Builder *builder, const Node *place, bool contended);
void gen_atomic(Builder *builder);
void gen_exchange(Builder *builder);
// subgroups.c
void gen_subgroup_operation(Builder *builder);
// textures.c
Symbol *gen_texture(Builder *builder); // null if there is no room
const Node *gen_handle(Builder *builder, Symbol *image);
// images.c
void gen_image_use(Builder *builder);
