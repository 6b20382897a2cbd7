// A signature reads "v1 KEY | PASS | OPERATIONS". Where the key holds a message that tells bugs
// apart, it is all that there is.
#include "harness/reduction/signature.h"

#include "core/spirv_tools.h"
#include "harness/reduction/attempt.h"
#include "reducers/essence.h"

#include <ctype.h>
#include <stdlib.h>

#define SEPARATOR " | "

enum { MAX_MESSAGE = 160, MAX_RECOGNITION_RUNS = 4 };

static bool is_word_part(char character) {
    return isalnum((unsigned char)character) || character == '_';
}

// The length of the id, quoted name, folder or number at the start of a message's rest; or 0.
static size_t particular_length(const char *rest) {
    if (*rest == '%')
        return 1 +
               strspn(rest + 1, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789");
    const char *const closing = *rest == '\'' || *rest == '"' ? strchr(rest + 1, *rest) : nullptr;
    if (closing)
        return (size_t)(closing - rest) + 1;
    const char *const slash = memrchr(rest, '/', strcspn(rest, " :"));
    if (slash && (*rest == '/' || *rest == '.'))
        return (size_t)(slash - rest) + 1;
    return isdigit((unsigned char)rest[*rest == '-'])
               ? 1 + strspn(rest + 1, "0123456789abcdefABCDEFx.")
               : 0;
}

// A validator goes on to quote the instruction, whose length differs from case to case.
static const char *general_message(Arena *arena, const char *message) {
    Text text = {};
    for (const char *at = message; *at && *at != '\n' && text.count < MAX_MESSAGE;) {
        const size_t length = at == message || !is_word_part(at[-1]) ? particular_length(at) : 0;
        if (length && *at == '%' && strncmp(at + length, " = ", 3) == 0)
            break;
        const bool repeats = text.count > 1 && strcmp(text.items + text.count - 2, "_ ") == 0;
        if (length && repeats)
            text.items[--text.count] = '\0';
        else
            text_append(arena, &text, "%c", length ? '_' : *at == '|' ? '/' : *at);
        at += MAX(length, 1);
    }
    return text_string(&text);
}

// A bare signal says nothing of where it struck, and the validator the same of many faults.
static bool message_names_bug(const Verdict *verdict) {
    return verdict->message && (verdict->kind == VERDICT_REJECTED ||
                                (verdict->kind == VERDICT_CRASH && strchr(verdict->message, ':')));
}

// Without the folder of each link's program, so that another build of it is the same target.
static const char *general_target(Arena *arena, const char *target) {
    Text text = {};
    char *rest = arena_strdup(arena, target);
    for (const char *link; (link = strsep(&rest, "|"));) {
        link += strspn(link, " ");
        const char *const slash = memrchr(link, '/', strcspn(link, " "));
        text_append(arena, &text, "%s%s", text.count ? "> " : "", slash ? slash + 1 : link);
    }
    return text_string(&text);
}

const char *signature_key(Arena *arena, const Verdict *verdict) {
    Text key = {};
    text_append(arena, &key, "%s on %s", verdict_name(verdict->kind),
                general_target(arena, verdict->target));
    if (verdict->culprit_index > 0)
        text_append(arena, &key, ", link %u", verdict->culprit_index + 1);
    if (verdict->message && verdict->kind != VERDICT_MISMATCH && verdict->kind != VERDICT_TIMEOUT &&
        verdict->kind != VERDICT_WEAKENED)
        text_append(arena, &key, ": %s", general_message(arena, verdict->message));
    return text_string(&key);
}

static const char *prefix_of(Arena *arena, const Verdict *verdict) {
    return arena_printf(arena, "v%d %s", SIGNATURE_VERSION, signature_key(arena, verdict));
}

const char *signature_of(Arena *arena, const Case *reduced, const Verdict *verdict) {
    if (message_names_bug(verdict))
        return prefix_of(arena, verdict);
    const char *const pass = verdict->location.pass ? verdict->location.pass : "-";
    Text text = {};
    text_append(arena, &text, "%s" SEPARATOR "%.*s" SEPARATOR, prefix_of(arena, verdict),
                (int)strcspn(pass, "="), pass);
    // What a pass gets wrong in a module's form is told by the message, in whatever code.
    const Ingredients essence =
        verdict->kind == VERDICT_INVALID
            ? (Ingredients){}
            : essence_of(arena, reduced,
                         verdict->kind == VERDICT_MISMATCH ? verdict->location.op : OP_UNKNOWN);
    for (uint32_t i = 0; i < essence.count; i++) {
        text_append(arena, &text, "%s%s", i ? " " : "", operations[essence.items[i].op].name);
        if (essence.items[i].width)
            text_append(arena, &text, ".%u", essence.items[i].width);
    }
    text_append(arena, &text, essence.count ? "" : "-");
    return text_string(&text);
}

// The last two fields of a signature.
typedef struct {
    const char *pass; // or null
    Ingredients ingredients;
} Cause;

static Cause parse_cause(Arena *arena, const char *signature) {
    char *const text = arena_strdup(arena, signature);
    Cause cause = {};
    char *rest = strrchr(text, '|');
    if (!rest || rest == text || rest[1] != ' ')
        return cause;
    rest[-1] = '\0';
    const char *const before = strrchr(text, '|');
    cause.pass = before && before[1] == ' ' && strcmp(before + 2, "-") != 0 ? before + 2 : nullptr;
    rest += 2;
    for (char *width; (width = strsep(&rest, " "));) {
        const Op op = op_from_name(strsep(&width, "."));
        if (op != OP_UNKNOWN)
            LIST_PUSH(arena, &cause.ingredients,
                      (Ingredient){op, width ? (uint32_t)strtoul(width, nullptr, 10) : 0});
    }
    return cause;
}

// A known bug that a case has everything for.
typedef struct {
    uint32_t index;
    Ingredient rarest; // of those that can be taken out; its op is OP_UNKNOWN if none can
    uint32_t rarity;
} Suspect;

typedef LIST(Suspect) Suspects;

static bool could_be(Arena *arena, const Case *test_case, const char *signature, Suspect *suspect) {
    const Cause cause = parse_cause(arena, signature);
    if (cause.pass && test_case->passes && cause.pass[0] == '-' &&
        !strstr(test_case->passes, cause.pass) &&
        !strstr(passes_expand(arena, test_case->passes), cause.pass))
        return false;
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
    for (uint32_t runs = 0; passing - failing > 1 && runs < MAX_RECOGNITION_RUNS; runs++) {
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

uint32_t signature_recognise(Arena *arena, const Strings *known, Target *target, Prepared *prepared,
                             Verdict *verdict) {
    const char *const prefix = prefix_of(arena, verdict);
    const size_t length = strlen(prefix);
    Suspects suspects = {};
    uint32_t fixture = NONE; // a suspect that cannot be taken out
    for (uint32_t i = 0; i < known->count; i++) {
        const char *const rest = known->items[i] + length;
        Suspect suspect = {.index = i};
        if (strncmp(known->items[i], prefix, length) != 0)
            continue;
        if (*rest == '\0')
            return i;
        if (strncmp(rest, SEPARATOR, strlen(SEPARATOR)) != 0 ||
            !could_be(arena, &prepared->test_case, rest, &suspect))
            continue;
        if (suspect.rarity != NONE && target_takes_edits(target))
            LIST_PUSH(arena, &suspects, suspect);
        else if (fixture == NONE && verdict->kind != VERDICT_MISMATCH)
            fixture = i;
    }
    if (suspects.count == 0)
        return fixture;
    qsort(suspects.items, suspects.count, sizeof(Suspect), rarest_first);
    const uint32_t lane = verdict->mismatches.count ? verdict->mismatches.items[0].lane : 0;
    const Recogniser recogniser = {
        arena, target, prepared,
        attempt_trace(arena, &prepared->test_case, target, lane == NONE ? 0 : lane)};
    Prepared rest;
    Verdict again;
    if (!check_without(&recogniser, suspects.items, suspects.count, &rest, &again))
        return fixture;
    if (!verdict_is_finding(again.kind))
        return find_culprit(&recogniser, &suspects);
    if (fixture == NONE && attempt_fails_alike(arena, verdict, &again)) {
        *prepared = rest;
        *verdict = again;
    }
    return fixture;
}

// The first few, and then one in 32, which keeps reduction a small share of a campaign's time.
bool signature_is_due(uint64_t seen) {
    return seen % 32 == 0 || (seen > 2 && (seen & (seen - 1)) == 0);
}

void signature_avoid(const char *signature, OpSet *avoided) {
    Arena *const arena = arena_create();
    const Cause cause = parse_cause(arena, signature);
    // Later rows of the table are the more specialised operations.
    Op rarest = OP_UNKNOWN;
    for (uint32_t i = 0; i < cause.ingredients.count; i++) {
        const Op op = cause.ingredients.items[i].op;
        const Family family = operations[op].family;
        if (family >= FAMILY_CONVERSION && family != FAMILY_COMPARISON && op != OP_IAdd &&
            op != OP_FAdd && op != OP_Bitcast)
            rarest = MAX(rarest, op);
    }
    if (rarest != OP_UNKNOWN)
        op_set_add(avoided, rarest);
    arena_destroy(arena);
}
