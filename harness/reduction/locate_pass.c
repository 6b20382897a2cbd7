// Finds the pass at fault: of spirv-opt, by running ever shorter starts of its list, and of a
// backend that has optional passes, by leaving out each in turn.
#include "harness/reduction/locate.h"

#include "core/optimiser.h"
#include "core/process.h"
#include "harness/isolation/isolated.h"
#include "harness/reduction/attempt.h"
#include "reports/text.h"

static bool still_fails(const Prepared *prepared, Target *target, const Verdict *verdict) {
    Arena *const arena = arena_create();
    const Verdict again = check(arena, prepared, target, nullptr);
    const bool alike = attempt_fails_alike(arena, &again, verdict);
    arena_destroy(arena);
    return alike;
}

static const char *joined(Arena *arena, const Strings *words, uint32_t count) {
    Text text = {};
    for (uint32_t i = 0; i < count; i++)
        text_append(arena, &text, "%s%s", i ? " " : "", words->items[i]);
    return text_string(&text);
}

static bool share_a_place(const Verdict *first, const Verdict *second) {
    for (uint32_t i = 0; i < first->mismatches.count; i++)
        for (uint32_t k = 0; k < second->mismatches.count; k++)
            if (first->mismatches.items[i].resource == second->mismatches.items[k].resource &&
                first->mismatches.items[i].offset == second->mismatches.items[k].offset)
                return true;
    return false;
}

// A pass is not to blame if it was handed an invalid module, or the wrong result already weakened.
static const char *bisect_passes(Arena *arena, const Prepared *prepared, Target *target,
                                 const Verdict *verdict, const char *passes) {
    Strings flags = {};
    Error error;
    if (!process_split(arena, passes_expand(arena, passes), &flags, &error) || flags.count == 0)
        return nullptr;
    Prepared shorter = *prepared;
    shorter.test_case.passes = joined(arena, &flags, flags.count);
    // Another release's -O may hold other passes than the linked one's.
    const bool expanded = !passes || strcmp(passes, shorter.test_case.passes) != 0;
    if (expanded && !still_fails(&shorter, target, verdict))
        return passes ? passes : "-O";
    uint32_t passing = 0;
    uint32_t failing = flags.count;
    Verdict before = {};
    while (failing - passing > 1) {
        const uint32_t middle = passing + (failing - passing) / 2;
        shorter.test_case.passes = joined(arena, &flags, middle);
        const Verdict again = check(arena, &shorter, target, nullptr);
        const bool alike = attempt_fails_alike(arena, &again, verdict);
        *(alike ? &failing : &passing) = middle;
        before = alike ? before : again;
    }
    if (before.kind == VERDICT_INVALID ||
        (before.kind == VERDICT_WEAKENED && share_a_place(&before, verdict)))
        return bisect_passes(arena, prepared, target, &before, joined(arena, &flags, passing));
    return flags.items[failing - 1];
}

// For a spirv-opt command that spells its passes out: the same with {passes} in their place.
static const char *bisect_command(Arena *arena, const Prepared *prepared, const Target *target,
                                  const Verdict *verdict) {
    Strings words = {};
    Error error;
    if (!process_split(arena, target->translators.items[verdict->culprit_index]->name, &words,
                       &error) ||
        words.count == 0 || !strstr(basename(words.items[0]), "spirv-opt"))
        return nullptr;
    Strings flags = {};
    Text command = {};
    for (uint32_t i = 0; i < words.count; i++) {
        const bool is_pass =
            (strncmp(words.items[i], "--", 2) == 0 || strncmp(words.items[i], "-O", 2) == 0) &&
            optimiser_run(&(OptimiserRequest){.flags = &words.items[i], .flag_count = 1}) ==
                OPTIMISER_DONE;
        if (!is_pass || flags.count == 0)
            text_append(arena, &command, "%s ",
                        is_pass ? "{passes}" : text_shell_word(arena, words.items[i]));
        if (is_pass)
            LIST_PUSH(arena, &flags, words.items[i]);
    }
    if (flags.count == 0)
        return nullptr;
    Translator *const general = translator_is_linked(text_string(&command))
                                    ? isolated_translator_open(arena, text_string(&command), &error)
                                    : translator_open(arena, text_string(&command), &error);
    if (!general)
        return nullptr;
    general->name = verdict->culprit; // so that its failures compare alike
    Target variant = *target;
    variant.translators.items = arena_copy(arena, target->translators.items,
                                           target->translators.count * sizeof(Translator *));
    variant.translators.items[verdict->culprit_index] = general;
    const char *const pass =
        bisect_passes(arena, prepared, &variant, verdict, joined(arena, &flags, flags.count));
    if (general->close)
        general->close(general);
    return pass;
}

typedef struct {
    Backend backend;
    Backend *whole;
    const char *skipped;
} Skipping;

static bool run_skipping(Backend *backend, Arena *arena, const Case *test_case,
                         const RunOptions *options, Observation *observation, Error *error) {
    const Skipping *const skipping = (const Skipping *)backend;
    RunOptions fewer = *options;
    fewer.skipped_pass = skipping->skipped;
    return skipping->whole->run(skipping->whole, arena, test_case, &fewer, observation, error);
}

// The last that matters, since the earlier ones may only clear the way for it.
static const char *skip_passes(const Prepared *prepared, const Target *target,
                               const Verdict *verdict) {
    Skipping skipping = {*target->backend, target->backend, nullptr};
    skipping.backend.run = run_skipping;
    Target variant = *target;
    variant.backend = &skipping.backend;
    for (uint32_t i = target->backend->passes.count; i-- > 0;) {
        skipping.skipped = target->backend->passes.items[i];
        if (!still_fails(prepared, &variant, verdict))
            return skipping.skipped;
    }
    return nullptr;
}

const char *locate_pass(Arena *arena, const Prepared *prepared, Target *target,
                        const Verdict *verdict) {
    if (verdict->culprit_index >= target->translators.count)
        return skip_passes(prepared, target, verdict);
    if (target->translators.items[verdict->culprit_index]->takes_passes)
        return bisect_passes(arena, prepared, target, verdict, prepared->test_case.passes);
    return bisect_command(arena, prepared, target, verdict);
}

bool locate_earlier_failure(Arena *arena, const Prepared *prepared, Target *target,
                            Prepared *shorter, Verdict *verdict) {
    Strings flags = {};
    if (!target->pass_pool || !prepared->test_case.passes ||
        !process_split(arena, prepared->test_case.passes, &flags, &(Error){}))
        return false;
    *shorter = *prepared;
    for (uint32_t count = 1; count < flags.count; count++) {
        shorter->test_case.passes = joined(arena, &flags, count);
        *verdict = check(arena, shorter, target, nullptr);
        if (verdict_is_finding(verdict->kind))
            return true;
    }
    return false;
}
