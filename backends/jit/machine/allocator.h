// The register allocator's state, shared by liveness.c, registers.c, edges.c and compile.c.
//
// It allocates in the one pass that emits the code. When registers run out, the value whose next
// use is furthest goes to the frame. The first jump to a label decides where values are there, and
// later jumps move them to match. A live value that is in no register is in its slot.
#pragma once

#include "backends/jit/machine/machine.h"

typedef struct {
    Value holds[REGISTER_COUNT];
    uint64_t used;
    uint64_t unsaved; // the register's value is not in its slot
} Registers;

// Where values are at a label, or at the top of a loop.
typedef struct {
    Registers registers;
    LIST(Branch) branches;
    uint32_t code_offset;
} Junction;

typedef struct {
    Value end;          // the last position that needs the value
    Value next_use;     // as an argument; moves on as code is emitted
    Value use_after[3]; // of each of this node's arguments
    Value first_dying;  // of the values that end at this position
    Value next_dying;
    Value feeds;           // a phi that it is given to, whose register it would best take
    uint32_t slot;         // an offset in the frame, or 0
    uint8_t in_register;   // plus 1, or 0
    uint8_t home_register; // of a phi, at its junction; likewise
    bool crowded[2];       // of a loop: it needs more registers for words, or masks, than there are
    Junction *junction;
} Life;

typedef struct {
    Location to, from;
    bool is_mask;
} Move;

typedef struct {
    const Ir *ir;
    const InstructionSet *set;
    Emitter emitter;
    Life *lives; // for each node
    Value position;
    Registers registers;
    uint32_t first_slot, frame_size;
    LIST(uint32_t) free_slots;
    LIST(Move) moves;
    LIST(uint32_t) readers, writer; // for each register and slot, while moves are ordered
} Allocator;

static inline uint64_t register_bit(uint32_t index) {
    return UINT64_C(1) << index;
}

#define FOR_EACH_REGISTER(index, set)                                                              \
    for (uint64_t rest_ = (set), index; rest_ && (index = (uint64_t)__builtin_ctzll(rest_), true); \
         rest_ &= rest_ - 1)

static inline uint64_t allocator_class(const Allocator *allocator, Value value) {
    const InstructionSet *set = allocator->set;
    return ir_is_mask(allocator->ir, value) && set->mask_registers ? set->mask_registers
                                                                   : set->vector_registers;
}

// liveness.c
void allocator_find_lives(Allocator *allocator);

// registers.c
Location allocator_slot(Allocator *allocator, Value value);
Location allocator_locate(Allocator *allocator, Value value);
void allocator_assign(Allocator *allocator, Value value, uint32_t index, bool unsaved);
void allocator_release(Allocator *allocator, uint32_t index);
void allocator_save(Allocator *allocator, uint32_t index);
Location allocator_in_memory(Allocator *allocator, Value value); // saves it if need be
void allocator_evict(Allocator *allocator, uint32_t index);
uint32_t allocator_furthest(const Allocator *allocator, uint64_t among);
uint32_t allocator_take(Allocator *allocator, uint64_t among); // evicts if none is free
Value allocator_next_use(const Allocator *allocator, Value value);

// edges.c
void allocator_jump(Allocator *allocator, const Location *mask); // null if it is always taken
void allocator_label(Allocator *allocator);
void allocator_loop(Allocator *allocator);
void allocator_repeat(Allocator *allocator);
