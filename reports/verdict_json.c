// A verdict for scripts. Every key is always there; what is not known is null or an empty list.
#include "reports/verdict_report.h"

#include <inttypes.h>

static json_t *index_json(uint32_t index) {
    return index == NONE ? json_null() : json_integer(index);
}

static json_t *bound_json(const Allowed *allowed, Bound bound) {
    if (allowed->kind == ALLOWED_EXACT)
        return scalar_json(allowed->scalar, allowed->nominal);
    if (allowed->kind != ALLOWED_RANGE)
        return json_null();
    return scalar_is_float(allowed->scalar) ? real_json(bound.real)
                                            : scalar_json(allowed->scalar, bound.integer);
}

static json_t *mismatch_json(Arena *arena, Stage stage, const Mismatch *mismatch) {
    const Allowed *allowed = &mismatch->allowed;
    const bool has_pixel = stage == STAGE_FRAGMENT && mismatch->lane != NONE;
    const uint64_t ulp = mismatch_ulp(mismatch);
    json_t *item = json_object();
    json_object_set_new(item, "lane", index_json(mismatch->lane));
    json_object_set_new(item, "pixel",
                        has_pixel ? json_pack("[ii]", (int)mismatch->x, (int)mismatch->y)
                                  : json_null());
    json_object_set_new(item, "place", text_json(mismatch->place));
    json_object_set_new(item, "offset", json_integer(mismatch->offset));
    json_object_set_new(item, "type", json_string(scalar_name(allowed->scalar)));
    json_object_set_new(item, "operands", text_json(mismatch->operands));
    json_object_set_new(item, "expected", scalar_json(allowed->scalar, allowed->nominal));
    json_object_set_new(item, "low", bound_json(allowed, allowed->low));
    json_object_set_new(item, "high", bound_json(allowed, allowed->high));
    json_object_set_new(item, "allowed", text_json(allowed_format(arena, allowed)));
    json_object_set_new(item, "rule", text_json(reason_text(allowed->reason)));
    json_object_set_new(item, "actual", scalar_json(allowed->scalar, mismatch->actual));
    json_object_set_new(item, "actual_bits", json_sprintf("0x%" PRIx64, mismatch->actual));
    json_object_set_new(item, "ulp", ulp ? scalar_json(SCALAR_U64, ulp) : json_null());
    return item;
}

static json_t *mismatches_json(Arena *arena, Stage stage, const Mismatches *mismatches) {
    json_t *list = json_array();
    for (uint32_t i = 0; i < mismatches->count; i++)
        json_array_append_new(list, mismatch_json(arena, stage, &mismatches->items[i]));
    return list;
}

static json_t *remarks_json(const Remarks *remarks) {
    json_t *list = json_array();
    for (uint32_t i = 0; i < remarks->count; i++) {
        const Remark *remark = &remarks->items[i];
        json_array_append_new(list, json_pack("{so so so so sI}", "rule", text_json(remark->rule),
                                              "instruction", text_json(remark->instruction),
                                              "source", text_json(remark->source), "example",
                                              text_json(remark->example), "count",
                                              (json_int_t)remark->count));
    }
    return list;
}

static json_t *location_json(Arena *arena, Stage stage, const Location *location) {
    if (!location->instruction && !location->pass && !location->vanishes_when_probed)
        return json_null();
    const char *operation = location->op == OP_UNKNOWN ? nullptr : operations[location->op].name;
    return json_pack(
        "{so so so so so so sb}", "instruction", text_json(location->instruction), "operation",
        text_json(operation), "id", index_json(location->id ? location->id : NONE), "source",
        text_json(location->source), "lanes", mismatches_json(arena, stage, &location->lanes),
        "pass", text_json(location->pass), "vanishes_when_probed", location->vanishes_when_probed);
}

void json_set_tally(json_t *object, const Tally *tally) {
    json_set_count(object, "checked", tally->checked);
    json_set_count(object, "unchecked", tally->unchecked);
    json_set_count(object, "checked_floats", tally->checked_floats);
    json_set_count(object, "unchecked_floats", tally->unchecked_floats);
    json_set_count(object, "unconfirmed", tally->unconfirmed);
}

json_t *verdict_json(Arena *arena, const Verdict *verdict) {
    json_t *item = json_object();
    json_object_set_new(item, "file", text_json(verdict->file));
    json_object_set_new(item, "entry", text_json(verdict->entry));
    json_object_set_new(item, "stage", text_json(stage_name(verdict->stage)));
    json_object_set_new(item, "target", text_json(verdict->target));
    json_object_set_new(item, "version", text_json(verdict->version));
    json_object_set_new(item, "verdict", json_string(verdict_name(verdict->kind)));
    json_object_set_new(item, "message", text_json(verdict->message));
    json_object_set_new(item, "culprit", text_json(verdict->culprit));
    json_object_set_new(item, "passes", text_json(verdict->passes));
    json_object_set_new(item, "compile_only", json_boolean(verdict->compile_only));
    json_set_tally(item, &verdict->tally);
    json_set_count(item, "blocks_run", verdict->blocks_run);
    json_set_count(item, "blocks", verdict->blocks);
    json_set_count(item, "lanes", verdict->lanes);
    json_set_count(item, "wrong_lanes", verdict->wrong_lanes);
    json_set_count(item, "mismatch_count", verdict->mismatch_count);
    json_object_set_new(item, "mismatches",
                        mismatches_json(arena, verdict->stage, &verdict->mismatches));
    json_object_set_new(item, "location", location_json(arena, verdict->stage, &verdict->location));
    json_object_set_new(item, "unchecked_reasons", remarks_json(&verdict->unchecked));
    json_object_set_new(item, "unconfirmed_reasons", remarks_json(&verdict->unconfirmed));
    json_object_set_new(item, "differences", remarks_json(&verdict->differences));
    json_t *not_run = json_array();
    for (uint32_t i = 0; i < verdict->blocks_not_run.count; i++)
        json_array_append_new(not_run, text_json(verdict->blocks_not_run.items[i]));
    json_object_set_new(item, "blocks_not_run", not_run);
    json_object_set_new(item, "log", text_json(verdict->log));
    return item;
}
