// Tells whether a fresh failure is a known bug: by its message, by its pass, or by whether it ends
// once an operation that the known bug needs is taken out of the case.
#include "core/spirv_tools.h"
#include "harness/reduction/attempt.h"
#include "harness/reduction/cause.h"
#include "harness/reduction/locate.h"
#include "harness/reduction/signature.h"

#include <stdlib.h>

// A known bug that a case has everything for.
typedef struct {
    uint32_t index;
    Ingredient rarest; // of those that can be taken out; `rarity` is NONE if none can
    uint32_t rarity;
} Suspect;

typedef LIST(Suspect) Suspects;

static bool could_be(const Case *test_case, Cause cause, Suspect *suspect) {
    suspect->rarity = NONE;
    for (uint32_t i = 0; i < cause.ingredients.count; i++) {
        const uint32_t count = essence_count(test_case, cause.ingredients.items[i]);
        if (count == 0)
            return false;
        if (count < suspect->rarity && essence_is_removable(cause.ingredients.items[i]))
            *suspect = (Suspect){suspect->index, cause.ingredients.items[i], count};
    }
    return true;
}

static int rarest_first(const void *first, const void *second) {
    const Suspect *const left = first;
    const Suspect *const right = second;
    if (left->rarity != right->rarity)
        return left->rarity < right->rarity ? -1 : 1;
    return left->index < right->index ? -1 : 1;
}

typedef struct {
    Arena *arena;
    Target *target;
    const Prepared *prepared;
    Trace trace;
} Recogniser;

// False if no defined case can be had without them.
static bool check_without(const Recogniser *recogniser, const Suspect *suspects, uint32_t count,
                          Prepared *prepared, Verdict *verdict) {
    Arena *const arena = recogniser->arena;
    Ingredients ingredients = {};
    for (uint32_t i = 0; i < count; i++)
        LIST_PUSH(arena, &ingredients, suspects[i].rarest);
    Case without;
    Error error;
    if (!essence_remove(arena, &recogniser->prepared->test_case, &recogniser->trace, &ingredients,
                        &without) ||
        !attempt_prepare(arena, &without, recogniser->prepared, recogniser->target, prepared))
        return false;
    *verdict = check(arena, prepared, recogniser->target, nullptr);
    return !verdict_is_finding(verdict->kind) ||
           spirv_validate(without.shaders.items[0].words, &error);
}

// Bisects for the suspect whose removal ends the failure, given that all together do.
static uint32_t find_culprit(const Recogniser *recogniser, const Suspects *suspects) {
    uint32_t failing = 0;
    uint32_t passing = suspects->count;
    while (passing - failing > 1) {
        const uint32_t middle = failing + (passing - failing) / 2;
        Prepared prepared;
        Verdict verdict;
        const bool passes =
            check_without(recogniser, suspects->items, middle, &prepared, &verdict) &&
            !verdict_is_finding(verdict.kind);
        *(passes ? &passing : &failing) = middle;
    }
    return suspects->items[passing - 1].index;
}

// If the case fails without them too, it becomes that case.
static uint32_t try_suspects(Arena *arena, Suspects *suspects, Target *target, Prepared *prepared,
                             Verdict *verdict) {
    qsort(suspects->items, suspects->count, sizeof(Suspect), rarest_first);
    const uint32_t lane = verdict->mismatches.count ? verdict->mismatches.items[0].lane : 0;
    const Recogniser recogniser = {
        arena, target, prepared,
        attempt_predict(arena, &prepared->test_case, target, lane == NONE ? 0 : lane).trace};
    Prepared rest;
    Verdict again;
    if (!check_without(&recogniser, suspects->items, suspects->count, &rest, &again))
        return NONE;
    if (!verdict_is_finding(again.kind))
        return find_culprit(&recogniser, suspects);
    if (attempt_fails_alike(arena, verdict, &again)) {
        *prepared = rest;
        *verdict = again;
    }
    return NONE;
}

static bool is_same_pass(const char *known, const char *located) {
    if (!located)
        return false;
    if (strcmp(known, CAUSE_FOLDING) == 0)
        return cause_pass_folds(located);
    return strncmp(known, located, strlen(known)) == 0 && strchr("=", located[strlen(known)]);
}

static bool is_whole_cause(Cause cause) {
    const bool is_backends = cause.pass[0] != '-' && strcmp(cause.pass, CAUSE_FOLDING) != 0;
    return is_backends ? cause.ingredients.count == 0 : !cause_pass_has_rules(cause.pass);
}

static bool has_symptom(const char *signature, const char *symptom) {
    const size_t length = strlen(symptom);
    return strncmp(signature, symptom, length) == 0 &&
           strncmp(signature + length, CAUSE_SEPARATOR, strlen(CAUSE_SEPARATOR)) == 0;
}

uint32_t signature_recognise(Arena *arena, const Strings *known, Target *target, Prepared *prepared,
                             Verdict *verdict) {
    const char *const symptom = cause_symptom(arena, verdict);
    const char *pass = nullptr;
    bool pass_located = false;
    Suspects suspects = {};
    for (uint32_t i = 0; i < known->count; i++) {
        if (strcmp(known->items[i], symptom) == 0)
            return i;
        if (!has_symptom(known->items[i], symptom))
            continue;
        const Cause cause = cause_parse(arena, known->items[i]);
        Suspect suspect = {.index = i};
        if (!could_be(&prepared->test_case, cause, &suspect))
            continue;
        if (cause.pass && !pass_located)
            pass = locate_pass(arena, prepared, target, verdict);
        pass_located |= cause.pass != nullptr;
        if (cause.pass && !is_same_pass(cause.pass, pass))
            continue;
        // With no operation to take out, a pass or a message has to do; where that says too little,
        // the case is reduced.
        if (suspect.rarity != NONE && target_takes_edits(target))
            LIST_PUSH(arena, &suspects, suspect);
        else if (cause_is_in_message(verdict) || (cause.pass && is_whole_cause(cause)))
            return i;
    }
    return suspects.count ? try_suspects(arena, &suspects, target, prepared, verdict) : NONE;
}

uint32_t signature_guess(Arena *arena, const Strings *known, const Target *target,
                         const Case *test_case, const Verdict *verdict) {
    const char *const symptom = cause_symptom(arena, verdict);
    for (uint32_t i = 0; i < known->count; i++) {
        Suspect suspect = {};
        if (has_symptom(known->items[i], symptom) &&
            could_be(test_case, cause_parse(arena, known->items[i]), &suspect) &&
            (suspect.rarity == NONE || !target_takes_edits(target)))
            return i;
    }
    return NONE;
}

// The first few, and then one in 32, which keeps reduction a small share of a campaign's time.
bool signature_is_due(uint64_t seen) {
    return seen % 32 == 0 || (seen > 2 && (seen & (seen - 1)) == 0);
}
