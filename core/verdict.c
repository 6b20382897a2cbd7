#include "core/verdict.h"

static const struct {
    const char *name;
    int exit_code;
} kinds[VERDICT_COUNT] = {
    [VERDICT_AGREE] = {"agree", 0},
    [VERDICT_MISMATCH] = {"mismatch", 1},
    [VERDICT_WEAKENED] = {"weakened", 1},
    [VERDICT_INVALID] = {"invalid", 1},
    [VERDICT_REJECTED] = {"rejected", 1},
    [VERDICT_CRASH] = {"crash", 1},
    [VERDICT_TIMEOUT] = {"timeout", 1},
    [VERDICT_UNSUPPORTED] = {"unsupported", 2},
    [VERDICT_INCONCLUSIVE] = {"inconclusive", 3},
    [VERDICT_UNDEFINED] = {"undefined", 3},
};

const char *verdict_name(VerdictKind kind) {
    return kinds[kind].name;
}

VerdictKind verdict_of_error(ErrorKind kind) {
    switch (kind) {
    case ERROR_INVALID: return VERDICT_INVALID;
    case ERROR_REJECTED: return VERDICT_REJECTED;
    case ERROR_CRASH: return VERDICT_CRASH;
    case ERROR_TIMEOUT: return VERDICT_TIMEOUT;
    default: return VERDICT_UNSUPPORTED;
    }
}

bool verdict_from_name(const char *name, VerdictKind *kind) {
    for (uint32_t i = 0; i < VERDICT_COUNT; i++)
        if (strcmp(name, kinds[i].name) == 0) {
            *kind = (VerdictKind)i;
            return true;
        }
    return false;
}

int verdict_exit_code(VerdictKind kind) {
    return kinds[kind].exit_code;
}

bool verdict_is_finding(VerdictKind kind) {
    return kinds[kind].exit_code == 1;
}

void tally_add(Tally *sum, const Tally *part) {
    sum->checked += part->checked;
    sum->unchecked += part->unchecked;
    sum->checked_floats += part->checked_floats;
    sum->unchecked_floats += part->unchecked_floats;
    sum->unconfirmed += part->unconfirmed;
}

static void codec_mismatches(Codec *codec, Mismatches *mismatches) {
    CODEC_LIST(codec, mismatches);
    for (uint32_t i = 0; i < mismatches->count; i++) {
        Mismatch *const mismatch = &mismatches->items[i];
        CODEC_FIELD(codec, mismatch->resource);
        CODEC_FIELD(codec, mismatch->offset);
        CODEC_FIELD(codec, mismatch->lane);
        CODEC_FIELD(codec, mismatch->x);
        CODEC_FIELD(codec, mismatch->y);
        CODEC_FIELD(codec, mismatch->store);
        codec_string(codec, &mismatch->place);
        codec_allowed(codec, &mismatch->allowed);
        CODEC_FIELD(codec, mismatch->actual);
        codec_string(codec, &mismatch->operands);
    }
}

static void codec_remarks(Codec *codec, Remarks *remarks) {
    CODEC_LIST(codec, remarks);
    for (uint32_t i = 0; i < remarks->count; i++) {
        Remark *const remark = &remarks->items[i];
        codec_string(codec, &remark->rule);
        codec_string(codec, &remark->instruction);
        codec_string(codec, &remark->source);
        codec_string(codec, &remark->example);
        CODEC_FIELD(codec, remark->count);
    }
}

static void codec_location(Codec *codec, Location *location) {
    codec_string(codec, &location->instruction);
    codec_string(codec, &location->source);
    CODEC_FIELD(codec, location->op);
    CODEC_FIELD(codec, location->id);
    codec_mismatches(codec, &location->lanes);
    codec_string(codec, &location->pass);
    codec_bool(codec, &location->vanishes_when_probed);
}

void codec_verdict(Codec *codec, Verdict *verdict) {
    CODEC_FIELD(codec, verdict->kind);
    codec_string(codec, &verdict->file);
    codec_string(codec, &verdict->entry);
    CODEC_FIELD(codec, verdict->stage);
    codec_string(codec, &verdict->target);
    codec_string(codec, &verdict->version);
    codec_string(codec, &verdict->culprit);
    CODEC_FIELD(codec, verdict->culprit_index);
    codec_string(codec, &verdict->passes);
    codec_string(codec, &verdict->message);
    codec_string(codec, &verdict->log);
    codec_bool(codec, &verdict->compile_only);
    codec_bool(codec, &verdict->obstructed);
    CODEC_FIELD(codec, verdict->tally);
    CODEC_FIELD(codec, verdict->lanes);
    CODEC_FIELD(codec, verdict->wrong_lanes);
    CODEC_FIELD(codec, verdict->blocks);
    CODEC_FIELD(codec, verdict->blocks_run);
    CODEC_FIELD(codec, verdict->mismatch_count);
    codec_mismatches(codec, &verdict->mismatches);
    codec_location(codec, &verdict->location);
    codec_remarks(codec, &verdict->unchecked);
    codec_remarks(codec, &verdict->differences);
    codec_remarks(codec, &verdict->unconfirmed);
    CODEC_LIST(codec, &verdict->blocks_not_run);
    for (uint32_t i = 0; i < verdict->blocks_not_run.count; i++)
        codec_string(codec, &verdict->blocks_not_run.items[i]);
}
