// A candidate in the making: a copy of the best draft, changed in stages. Each stage edits the
// module that the last one left. Edits may be rough, since rewrite_tidy mends and sweeps after
// them.
#pragma once

#include "reducers/flow.h"
#include "reducers/held.h"

typedef struct {
    Arena *arena;
    const Judge *judge;
    const Held *held;     // null unless the pass asked for it
    const Case *realised; // the draft as it was at first
    Draft draft;
    const Module *module; // of this stage
    Editor *editor;
    Id *parents;          // by label: what rewrite_rename_parent was told, or null
    bool control_changed; // so blocks, phis and dominance need mending
    Bailout bailout;      // for an edit that leads nowhere
} Rewrite;

// How much rewrite_tidy takes. A bug may need dead code or needless blocks.
typedef enum {
    TIDY_DEAD_CODE = 1 << 0, // all of it, and not only what this rewrite made dead
    TIDY_BLOCKS = 1 << 1,    // join them, and drop needless phis
    TIDY_ALL = TIDY_DEAD_CODE | TIDY_BLOCKS,
} Tidiness;

// The caller sets `bailout.jump` next, and what else the pass will look at.
void rewrite_begin(Rewrite *rewrite, Arena *arena, const Draft *draft);
void rewrite_commit(Rewrite *rewrite); // ends a stage
[[noreturn]] void rewrite_abandon(Rewrite *rewrite);
// Ends the last stage. `before` is the module that the rewrite began with.
void rewrite_tidy(Rewrite *rewrite, const Module *before, uint32_t tidiness);

// Gives a scalar constant or specialisation constant other bits, where it stands.
void rewrite_set_constant(Rewrite *rewrite, uint32_t instruction, Scalar scalar, uint64_t bits);
// Emits an input with what a value held; or in a draft that can have no ports, gives a constant.
Id rewrite_input(Rewrite *rewrite, Id value);
Id rewrite_uniform_input(Rewrite *rewrite, const Type *type, const uint64_t *leaves);
void rewrite_to_input(Rewrite *rewrite, uint32_t instruction);    // puts one in its place
void rewrite_set_port(Rewrite *rewrite, Id id, const Port *port); // null for none
// Each adds an output, if the draft can have one: at the editor's position, or at another.
void rewrite_output(Rewrite *rewrite, const Type *type, Id value);
void rewrite_observe(Rewrite *rewrite, Id value, uint32_t before);
// Emits an instruction again at the editor's position, and removes it from its own.
void rewrite_move(Rewrite *rewrite, uint32_t instruction);
void rewrite_operand(Rewrite *rewrite, uint32_t instruction, uint32_t operand, uint32_t word);
// For a block that is split: phis name its second half. No other edit of the stage may touch a phi.
void rewrite_rename_parent(Rewrite *rewrite, Id from, Id to);

static inline Words instruction_operands(const Instruction *instruction) {
    return (Words){instruction->operands, instruction->operand_count};
}

// The stages of rewrite_tidy, in reducers/tidy/. Each commits what it does.
void mend_control(Rewrite *rewrite);
void sweep(Rewrite *rewrite, const Module *kept_dead);
void join_blocks(Rewrite *rewrite, const bool *only); // by label, or null for all
bool block_can_be_joined(const Module *module, const FlowBlock *flow, uint32_t index);
void drop_unused_resources(Arena *arena, Case *test_case);
// By id: whether anything uses it, other than names, decorations and an entry point's interface.
const bool *find_used_ids(Arena *arena, const Module *module);
