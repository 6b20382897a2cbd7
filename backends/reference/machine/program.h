// An entry point decoded for running: its blocks in the order that lanes reconverge in, an action
// for each instruction, and a slot for each scalar of each value and private variable.
#pragma once

#include "backends/reference/reference.h"
#include "backends/reference/values/real.h"

typedef struct Wave Wave;
typedef struct Action Action;
typedef struct ValueInfo ValueInfo;
typedef void Handler(Wave *wave, const Action *action);

struct Action {
    Handler *run;
    const Instruction *instruction;
    const FloatRules *rules; // for the floats that it gives, or else takes; null if there are none
    uint32_t index;          // of the instruction in the module
    uint32_t releases;       // the first value that it is the last to use, or 0
    const ValueInfo *result; // null if it gives nothing
    bool relaxed;            // what it gives, or stores, may be cut to 16 bits
    bool has_own_bound;      // Vulkan's precision tables have a row for it
};

// There is no recursion, so one set of slots serves every call of a function.
struct ValueInfo {
    uint32_t slot, count; // its leaves
    // A phi's incoming value, or a function's returned one: as many slots again.
    uint32_t incoming;
    uint32_t cell;        // the slot that it points at if that never varies, or NONE
    uint32_t segment;     // that defines it, or NONE for a global
    uint32_t last_use;    // the action, if every use is in that segment; otherwise NONE
    Id next_release;      // the next value in Action.releases
    const Variable *root; // the global variable that a pointer is into, if that is known
    bool used;            // other than as the address of a load or store of a known cell
    bool escapes;         // it is used after its loop, which lanes leave at different times
    bool points_to_relaxed;
    bool in_place; // it is loaded from a variable, whose slots serve for as long as it is used
};

// A block, or a part of one that ends at a call or a barrier. Each function also has an empty one
// at its end, where lanes that have returned wait.
typedef struct {
    uint32_t first_action, action_count;
    const Instruction *end; // a terminator, a call, a barrier or OpFunctionEnd
    const Block *block;     // null at a function's end
    uint32_t function;
    uint32_t loop_end;  // the merge segment of the innermost loop that it is in, or NONE
    uint32_t phi_count; // they are its first actions
    uint32_t steps;     // the instructions of the block that it starts, or 0
} Segment;

typedef struct {
    const Module *module;
    const EntryPoint *entry;
    ValueInfo *values; // by id
    LIST(Action) actions;
    uint32_t first_constant; // the actions from here on run once, before the entry point
    // Callees come before callers, and the inside of a construct before its merge block. So running
    // the first segment that has lanes waiting brings them together wherever SPIR-V does.
    LIST(Segment) segments;
    uint32_t *block_segments; // the first of each block
    uint32_t *function_ends;  // the last segment of each function
    uint32_t slot_count;
    // The slots below this are variables and values that escape: all that differs between two
    // copies of a lane which took different sides of an undecided branch.
    uint32_t state_count;
    uint32_t output_count;      // the slots below this are the stage's outputs
    uint32_t widest;            // the most leaves in one value
    const FloatRules *moves[3]; // for f16, f32 and f64 that are only loaded, stored or cast
    bool *written;              // for each of the module's variables: whether it may be
    bool writes_anywhere;       // through a pointer of unknown origin, or to an image
    bool has_relaxed_members;
    bool uses_subgroups;
    bool has_workgroup_blocks; // its workgroup variables have an explicit layout, and all alias
    bool has_atomics;
    bool orders_memory; // by a memory barrier, or an atomic that acquires or releases
} Program;

const Program *program_decode(Pool *pool, const Shader *shader, const ReferenceOptions *options);

// A function's reachable blocks, by index in the module, in structured order. Returns their number.
uint32_t order_structured_blocks(Arena *arena, const Module *module, const Function *function,
                                 uint32_t *order);

// Such variables are slots, and a pointer to one is the number of a slot.
INLINE bool is_private_storage(SpvStorageClass storage) {
    return storage == SpvStorageClassFunction || storage == SpvStorageClassPrivate ||
           storage == SpvStorageClassInput || storage == SpvStorageClassOutput;
}
