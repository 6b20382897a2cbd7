// A draft is a case in the middle of reduction. Where code has been cut away it has ports: an input
// stands for a value that the lost code computed, and an output keeps a value that it used in
// sight. In the module an input is an OpUndef and an output an OpCopyObject. draft_realise turns
// them into loads and stores, so no pass has to see through that plumbing.
#pragma once

#include "core/editor.h"
#include "reducers/reduce.h"

enum { MAX_PORT_LEAVES = 64 };

typedef struct {
    bool is_output;
    const uint64_t *values; // of an input: the leaves of lane 0, then of lane 1, and so on
} Port;

typedef struct {
    Case test_case;
    uint32_t shader;    // the one being reduced
    const Port **ports; // by id
    uint32_t port_bound;
    // The symptom in terms that outlast edits: the wrong store's pointer and value, or 0.
    uint32_t lane;
    Id wrong_pointer, wrong_value;
    uint64_t actual;
    bool is_weakened;
} Draft;

static inline const Shader *draft_shader(const Draft *draft) {
    return &draft->test_case.shaders.items[draft->shader];
}

static inline const Port *draft_port(const Draft *draft, Id id) {
    return id < draft->port_bound ? draft->ports[id] : nullptr;
}

static inline bool draft_is_input(const Draft *draft, Id id) {
    return draft_port(draft, id) && !draft_port(draft, id)->is_output;
}

static inline bool draft_is_output(const Draft *draft, Id id) {
    return draft_port(draft, id) && draft_port(draft, id)->is_output;
}

// Only a case of one shader and one step can have ports, or lose lanes.
bool draft_is_simple(const Draft *draft);
bool draft_is_flat(const Draft *draft);              // one block of pure operations and ports
bool draft_has_recipe(const Draft *draft);           // a pass that stands for many, such as -O
uint32_t draft_lanes(const Draft *draft);            // 1 unless it is simple
Draft draft_clone(Arena *arena, const Draft *draft); // shares nothing
// `realised` is what draft_realise gave, and what the symptom is about.
void draft_set_symptom(Draft *draft, const Case *realised, Symptom symptom);
bool draft_realise(Arena *arena, const Draft *draft, const Profile *profile, Case *out);

// Made of scalars, and small enough for a port.
bool type_fits_port(const Type *type);
// With null leaves, every one is 1, which makes no division undefined.
Id constant_of(Editor *editor, const Type *type, const uint64_t *leaves);

// What reduction lowers, most important first. Every step lowers it, so reduction ends.
enum {
    COST_STEPS,
    COST_WEAKENED, // a wrong value is the plainer report
    COST_LANES,
    COST_NOT_FLAT,
    COST_UNEVEN_SPELLING,
    COST_SOURCE,
    COST_CODE,
    COST_PASSES,
    COST_TYPES,
    COST_DECLARATIONS,
    COST_DATA,
    COST_COUNT
};

typedef struct {
    uint64_t parts[COST_COUNT];
} Cost;

Cost draft_cost(const Draft *draft);
bool cost_is_lower(const Cost *first, const Cost *second);
// The plainest operation that can stand in for an instruction's own; OP_UNKNOWN if none can.
Op plainest_operation(const Module *module, const Instruction *instruction);
bool leaf_is_plain(Scalar scalar, uint64_t bits); // 0 or 1
