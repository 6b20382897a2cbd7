// The passes between lowering and the machine. None knows the instruction set, only its width.
#pragma once

#include "backends/jit/ir/ir.h"
#include "core/case.h"

// Sets Node.live on what has an effect or leads to one, and takes copies out of their arguments.
void ir_mark_live(Ir *ir);

enum { VARYING = INT32_MIN };

// What is known of a node of structured code.
typedef struct {
    // Of a value: what each lane holds more than the lane before, active or not. So 0 is uniform,
    // and an offset with a stride of 4 is consecutive.
    int32_t stride;
    // Of a jump: it cannot be a branch of the whole vector, so the lanes that take it wait at its
    // label. Of a label: some jump to it is masked. Of a loop: some masked jump leaves it.
    bool masked;
    Value next_waiting; // of control: the nearest label after it at which lanes may be waiting
    Value reconverges;  // of a label: the jump or loop whose lanes are all back together here
    // Of a loop: the first node to compute before it. Of such a node: the next, or itself if last.
    Value hoisted;
    uint32_t waiters; // of a loop: its list in Analysis.waiters, or 0
} Facts;

// The labels beyond a loop at which lanes may be waiting since an earlier round.
typedef struct {
    Value label;
    uint32_t next;
} Waiter;

typedef struct {
    Facts *facts; // for each node
    LIST(Waiter) waiters;
} Analysis;

Analysis ir_find_uniformity(const Ir *ir);
void ir_hoist(const Ir *ir, Analysis *analysis);
void ir_linearise(const Ir *structured, const Analysis *analysis, Ir *linear);

// How many lanes to run as one vector, judged from structured code for one register's.
uint32_t ir_choose_lanes(const Ir *ir, const Analysis *analysis, const Shader *shader,
                         uint32_t frame_used);
void ir_split(const Ir *wide, Ir *split);

// A LOAD or STORE, with arguments of the linear code, as the cheapest access for its stride.
Value ir_select_load(Ir *ir, const Node *load, int32_t stride, bool has_neighbour);
bool ir_load_has_neighbour(const Ir *structured, Value load);
// Up to four stores, each of which joins the one before.
void ir_select_store(Ir *ir, const Node *stores, uint32_t count, int32_t stride);
// What a private store adds to the word that it replaces, if it is best made an ADD_LANES; or 0.
Value ir_store_increment(const Ir *structured, Value store, int32_t stride);
bool ir_stores_join(const Ir *ir, const Node *first, const Node *second);
