// Reads the probe buffer back, by name: a variable that is stored in many places is one list.
#include "reports/probe_report.h"

#include "reports/text.h"
#include "reports/verdict_report.h"

typedef struct {
    Scalar scalar;
    uint64_t bits;
    bool poison;
} Seen;

typedef LIST(Seen) SeenList;

static void add_seen(Arena *arena, const ProbedRun *run, const Probe *probe, uint32_t lane,
                     SeenList *list) {
    const uint32_t resource = run->probes->resource;
    for (uint32_t occurrence = 0; occurrence < run->probes->occurrences; occurrence++)
        for (uint32_t leaf = 0; leaf < probe->type->leaf_count; leaf++) {
            const uint32_t offset =
                probe_offset(&run->probed->test_case, run->probes, probe, lane, occurrence, leaf);
            const Cell *const cell = cells_find(&run->probed->prediction.cells[resource], offset);
            if (!cell)
                return;
            const Scalar own = type_leaf(probe->type, leaf)->scalar;
            const Scalar scalar = own == SCALAR_F16 ? SCALAR_F32 : own;
            LIST_PUSH(arena, list,
                      (Seen){scalar, scalar_load(scalar, run->memory[resource].data + offset),
                             run->is_nominal && cell->allowed.kind == ALLOWED_POISON});
        }
}

static const char *name_of(Arena *arena, const ProbedRun *run, uint32_t probe) {
    return probe_name(arena, run->original->shaders.items[0].module,
                      &run->probes->list.items[probe]);
}

// null unless this is the first probe of its name; otherwise one list a lane.
static const SeenList *seen_by_name(Arena *arena, const ProbedRun *run, uint32_t first) {
    const char *const name = name_of(arena, run, first);
    const uint32_t lanes = case_lane_count(run->original);
    SeenList *const seen = NEW_ARRAY(arena, SeenList, lanes);
    for (uint32_t i = 0; i < run->probes->list.count; i++) {
        if (strcmp(name_of(arena, run, i), name) != 0)
            continue;
        if (i < first)
            return nullptr;
        for (uint32_t lane = 0; lane < lanes; lane++)
            add_seen(arena, run, &run->probes->list.items[i], lane, &seen[lane]);
    }
    return seen;
}

static Strings seen_texts(Arena *arena, const SeenList *list) {
    Strings texts = {};
    for (uint32_t i = 0; i < list->count; i++) {
        const Seen *const seen = &list->items[i];
        LIST_PUSH(arena, &texts,
                  seen->poison ? "undefined" : scalar_format(arena, seen->scalar, seen->bits));
    }
    if (list->count == 0)
        LIST_PUSH(arena, &texts, "not reached");
    return texts;
}

void probes_print(Arena *arena, FILE *out, const ProbedRun *run) {
    const uint32_t count = case_lane_count(run->original);
    for (uint32_t i = 0; i < run->probes->list.count; i++) {
        const SeenList *const seen = seen_by_name(arena, run, i);
        if (!seen)
            continue;
        Strings *const lanes = NEW_ARRAY(arena, Strings, count);
        for (uint32_t lane = 0; lane < count; lane++)
            lanes[lane] = seen_texts(arena, &seen[lane]);
        fprintf(out, "  %s (probed)\n", text_printable(arena, name_of(arena, run, i)));
        lanes_print(arena, out, run->original, &run->original->steps.items[0], lanes);
    }
}

void probes_json(Arena *arena, const ProbedRun *run, json_t *outputs) {
    for (uint32_t i = 0; i < run->probes->list.count; i++) {
        const SeenList *const seen = seen_by_name(arena, run, i);
        if (!seen)
            continue;
        json_t *const lanes = json_array();
        for (uint32_t lane = 0; lane < case_lane_count(run->original); lane++) {
            json_t *const values = json_array();
            for (uint32_t k = 0; k < seen[lane].count; k++) {
                const Seen *const value = &seen[lane].items[k];
                json_array_append_new(
                    values, value->poison ? json_null() : scalar_json(value->scalar, value->bits));
            }
            json_array_append_new(lanes, values);
        }
        json_object_set_new(outputs, text_printable(arena, name_of(arena, run, i)), lanes);
    }
}
