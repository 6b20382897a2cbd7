// Sums a trace up by id.
#include "reducers/held.h"

typedef struct {
    Arena *arena;
    Held *held;
    const Module *module;
    bool **seen;    // by id and lane
    Id *last_label; // by lane and function
} Summary;

static void note_label(const Summary *summary, uint32_t lane, Id label) {
    const Module *const module = summary->module;
    const uint32_t function = module_block(module, label)->function;
    Id *const last = &summary->last_label[lane * module->functions.count + function];
    if (module->ids[label].index != module->functions.items[function].first_block) {
        Taken *const taken = &summary->held->taken[*last];
        taken->several |= taken->target && taken->target != label;
        taken->target = taken->target ? taken->target : label;
    }
    *last = label;
}

static void note_value(const Summary *summary, uint32_t lane, Id id, const Allowed *leaves,
                       uint32_t count, bool overwrite) {
    Held *const held = summary->held;
    if (!held->values[id]) {
        held->values[id] = NEW_ARRAY(summary->arena, uint64_t, held->lanes *count);
        summary->seen[id] = NEW_ARRAY(summary->arena, bool, held->lanes);
    }
    if (summary->seen[id][lane] && !overwrite)
        return;
    summary->seen[id][lane] = true;
    for (uint32_t leaf = 0; leaf < count; leaf++)
        held->values[id][lane * count + leaf] = leaves[leaf].nominal;
}

const Held *held_trace(Arena *arena, const Draft *draft, const Case *realised, const Judge *judge,
                       uint32_t lane) {
    const Module *const module = realised->shaders.items[draft->shader].module;
    if (!draft_is_simple(draft))
        lane = NONE;
    Held *const held = NEW(arena, Held);
    *held = (Held){.first_lane = lane == NONE ? 0 : lane,
                   .lanes = lane == NONE ? draft_lanes(draft) : 1,
                   .values = NEW_ARRAY(arena, uint64_t *, module->bound),
                   .taken = NEW_ARRAY(arena, Taken, module->bound),
                   .bound = module->bound};
    const Summary summary = {arena, held, module, NEW_ARRAY(arena, bool *, module->bound),
                             NEW_ARRAY(arena, Id, held->lanes * module->functions.count)};
    Arena *const scratch = arena_create();
    const Trace trace = judge->predict(judge->context, scratch, realised, lane).trace;
    uint32_t moment = 0;
    for (uint32_t i = 0; draft->wrong_value && i < trace.events.count; i++) {
        const TraceEvent *const event = &trace.events.items[i];
        if (event->lane == draft->lane &&
            module->instructions[event->instruction].result == draft->wrong_value)
            moment = i;
    }
    for (uint32_t i = 0; i < trace.events.count; i++) {
        const TraceEvent *const event = &trace.events.items[i];
        const uint32_t row = event->lane - held->first_lane;
        if (row >= held->lanes || realised->steps.items[event->step].shader != draft->shader)
            continue;
        const Instruction *const instruction = &module->instructions[event->instruction];
        if (instruction->op == OP_Label)
            note_label(&summary, row, instruction->result);
        else if (event->value_count <= MAX_PORT_LEAVES)
            note_value(&summary, row, instruction->result, &trace.values.items[event->first_value],
                       event->value_count, i <= moment);
    }
    arena_destroy(scratch);
    return held;
}
