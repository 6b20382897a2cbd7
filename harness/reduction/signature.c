// A signature reads "v1 SYMPTOM | PASS | OPERATIONS". Where the symptom holds a message that tells
// bugs apart, it is all that there is.
#include "harness/reduction/signature.h"

#include "harness/reduction/cause.h"

#include <ctype.h>

enum {
    MAX_MESSAGE = 160,
    MAX_INGREDIENTS = 6, // more are left by chance, and would make a finding of every case
};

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
    while (text.count > 0 && strchr(": ", text.items[text.count - 1]))
        text.items[--text.count] = '\0';
    return text_string(&text);
}

// A bare signal or an uncaught exception says nothing of where it struck.
static bool message_names_bug(const Verdict *verdict) {
    return verdict->message && (verdict->kind == VERDICT_REJECTED ||
                                (verdict->kind == VERDICT_CRASH && strchr(verdict->message, ':') &&
                                 !strstr(verdict->message, "what():")));
}

static bool mentions_any(const char *message, const char *const *phrases, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (strcasestr(message, phrases[i]))
            return true;
    return false;
}

// Its cases are reduced only as far as GLSL and its generator allow, so what is left in them says
// less than a message does.
static bool blames_front_end(const Verdict *verdict) {
    return verdict->culprit &&
           (strstr(verdict->culprit, "{glsl}") || strncmp(verdict->culprit, "glslang", 7) == 0);
}

// The validator blames a value of the wrong type on whichever instruction uses it first.
static bool is_type_error(const Verdict *verdict) {
    static const char *const phrases[] = {"does not match", "expected", "must be the same"};
    return verdict->kind == VERDICT_INVALID && verdict->message && !blames_front_end(verdict) &&
           strcasestr(verdict->message, "type") && !strstr(verdict->message, "GLSL does not") &&
           mentions_any(verdict->message, phrases, COUNT_OF(phrases));
}

// One slip breaks several rules, and the validator names whichever it comes to first. Where
// blocks are mangled that says too little, unless a pass can be named too.
static const char *message_in_key(Arena *arena, const Verdict *verdict) {
    static const char *const of_blocks[] = {"block", "has not been defined", "dominate"};
    if (verdict->kind != VERDICT_INVALID)
        return general_message(arena, verdict->message);
    if (is_type_error(verdict))
        return "a value has the wrong type";
    if (strstr(verdict->message, "word count"))
        return "an instruction has the wrong length";
    const bool has_passes = verdict->passes || strstr(verdict->target, "spirv-opt");
    if (has_passes && !strcasestr(verdict->message, "decorat") &&
        mentions_any(verdict->message, of_blocks, COUNT_OF(of_blocks)))
        return "control flow or a definition is broken";
    const char *const general = general_message(arena, verdict->message);
    const char *const carrier = strstr(general, " may not be applied");
    return carrier ? arena_printf(arena, "%.*s is misplaced", (int)(carrier - general), general)
                   : general;
}

// A NoContraction or a float mode is gone, and nothing is undefined.
static bool loses_promise(const Verdict *verdict) {
    return verdict->kind == VERDICT_WEAKENED && verdict->message &&
           strstr(verdict->message, "depends on is lost");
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

static const char *describe(Arena *arena, const char *kind, const Verdict *verdict) {
    Text text = {};
    // The rest of a chain has no part in a link's bug; but a label stands for the whole.
    const bool is_named = verdict->culprit && strstr(verdict->target, verdict->culprit);
    text_append(arena, &text, "%s on %s", kind,
                general_target(arena, is_named ? verdict->culprit : verdict->target));
    if (!is_named && verdict->culprit_index > 0)
        text_append(arena, &text, ", link %u", verdict->culprit_index + 1);
    if (verdict->message && (verdict->kind == VERDICT_INVALID || verdict->kind == VERDICT_CRASH ||
                             verdict->kind == VERDICT_REJECTED || loses_promise(verdict)))
        text_append(arena, &text, ": %s", message_in_key(arena, verdict));
    return text_string(&text);
}

const char *signature_key(Arena *arena, const Verdict *verdict) {
    return describe(arena, verdict_name(verdict->kind), verdict);
}

// Whether wrong code gives a wrong value or an undefined one depends on what uses it.
const char *cause_symptom(Arena *arena, const Verdict *verdict) {
    const bool is_wrong_code = verdict->kind == VERDICT_MISMATCH ||
                               (verdict->kind == VERDICT_WEAKENED && !loses_promise(verdict));
    return arena_printf(
        arena, "v%d %s", SIGNATURE_VERSION,
        describe(arena, is_wrong_code ? "wrong code" : verdict_name(verdict->kind), verdict));
}

bool cause_pass_folds(const char *pass) {
    return strcmp(pass, "--ccp") == 0 || strcmp(pass, "--simplify-instructions") == 0;
}

bool cause_pass_has_rules(const char *pass) {
    static const char *const with_rules[] = {"--ccp", "--simplify-instructions",
                                             "--fold-spec-const-op-composite",
                                             "--strength-reduction"};
    for (size_t i = 0; i < COUNT_OF(with_rules); i++)
        if (strcmp(pass, with_rules[i]) == 0)
            return true;
    return strncmp(pass, "--", 2) != 0;
}

// A label hides the chain, and then the answer is no.
static bool blames_backend(const Verdict *verdict) {
    const char *const last = strrchr(verdict->target, '|');
    return verdict->culprit && strcmp(last ? last + 2 : verdict->target, verdict->culprit) == 0;
}

bool cause_is_in_message(const Verdict *verdict) {
    return loses_promise(verdict) || (verdict->kind == VERDICT_INVALID && !is_type_error(verdict));
}

static const char *list_operations(Arena *arena, const Case *reduced, const Verdict *verdict,
                                   bool folds) {
    const EssenceOptions options = {
        .first_wrong = verdict->kind == VERDICT_MISMATCH ? verdict->location.op : OP_UNKNOWN,
        .is_front_end = blames_front_end(verdict),
        .promotes_variables = blames_backend(verdict),
        .shares_integer_order = folds};
    const Ingredients essence = essence_of(arena, reduced, &options);
    if (essence.count > MAX_INGREDIENTS)
        return "many-operations";
    Text names = {};
    for (uint32_t i = 0; i < essence.count; i++) {
        Ingredient ingredient = essence.items[i];
        ingredient.width = is_type_error(verdict) ? 0 : ingredient.width;
        text_append(arena, &names, " %s", ingredient_name(arena, ingredient));
    }
    if (!options.is_front_end)
        text_append(arena, &names, "%s", essence_shapes(arena, reduced));
    return names.count ? names.items + 1 : "-";
}

const char *signature_of(Arena *arena, const Case *reduced, const Verdict *verdict) {
    if (message_names_bug(verdict))
        return cause_symptom(arena, verdict);
    const char *const pass = verdict->location.pass ? verdict->location.pass : "-";
    // Constant propagation calls the same rules as simplification, and across blocks it is on its
    // own. Likewise any pass of a backend's may have rules, and work on structure too.
    const bool does_both = strcmp(pass, "--ccp") == 0 || pass[0] != '-';
    const bool has_rules = does_both ? reduced->shaders.items[0].module->blocks.count == 1
                                     : cause_pass_has_rules(pass);
    const bool folds = has_rules && cause_pass_folds(pass);
    const char *const named = folds ? CAUSE_FOLDING : pass;
    return arena_printf(arena, "%s" CAUSE_SEPARATOR "%.*s" CAUSE_SEPARATOR "%s",
                        cause_symptom(arena, verdict), (int)strcspn(named, "="), named,
                        has_rules && !cause_is_in_message(verdict)
                            ? list_operations(arena, reduced, verdict, folds)
                            : "-");
}

Cause cause_parse(Arena *arena, const char *signature) {
    char *const text = arena_strdup(arena, signature);
    Cause cause = {};
    char *rest = strrchr(text, '|');
    if (!rest || rest == text || rest[1] != ' ')
        return cause;
    rest[-1] = '\0';
    const char *const before = strrchr(text, '|');
    cause.pass = before && before[1] == ' ' && strcmp(before + 2, "-") != 0 ? before + 2 : nullptr;
    rest += 2;
    for (const char *word; (word = strsep(&rest, " "));) {
        Ingredient ingredient;
        if (ingredient_parse(arena, word, &ingredient))
            LIST_PUSH(arena, &cause.ingredients, ingredient);
    }
    return cause;
}

void signature_avoid(const char *signature, OpSet *avoided) {
    Arena *const arena = arena_create();
    const Cause cause = cause_parse(arena, signature);
    // Later rows of the table are the more specialised operations.
    Ingredient rarest = {};
    for (uint32_t i = 0; i < cause.ingredients.count; i++) {
        const Op op = cause.ingredients.items[i].first;
        const Family family = operations[op].family;
        if (family >= FAMILY_CONVERSION && family != FAMILY_COMPARISON && op != OP_IAdd &&
            op != OP_FAdd && op != OP_Bitcast && op > rarest.first)
            rarest = cause.ingredients.items[i];
    }
    for (Op op = rarest.first; op != OP_UNKNOWN && op <= rarest.last; op++)
        op_set_add(avoided, op);
    arena_destroy(arena);
}
