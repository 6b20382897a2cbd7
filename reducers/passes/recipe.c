// Shortens what a case does around its shaders: a script's steps, and the list of passes.
#include "core/process.h"
#include "reducers/passes.h"

static void find_steps(Survey *survey) {
    const uint32_t count = survey->draft->test_case.steps.count;
    for (uint32_t i = 0; count > 1 && i < count; i++)
        survey_add(survey, i, 0);
}

static void drop_steps(Rewrite *rewrite, const Site *sites, uint32_t count) {
    Case *const test_case = &rewrite->draft.test_case;
    const Case old = case_copy(rewrite->arena, test_case);
    uint32_t *const moved = NEW_ARRAY(rewrite->arena, uint32_t, old.shaders.count); // index + 1
    test_case->steps.count = test_case->shaders.count = 0;
    for (uint32_t i = 0; i < old.steps.count; i++) {
        Step step = old.steps.items[i];
        if (i >= sites[0].at && i <= sites[count - 1].at)
            continue;
        if (step.kind == STEP_RUN && !moved[step.shader]) {
            LIST_PUSH(rewrite->arena, &test_case->shaders, old.shaders.items[step.shader]);
            moved[step.shader] = test_case->shaders.count;
        }
        step.shader = step.kind == STEP_RUN ? moved[step.shader] - 1 : 0;
        LIST_PUSH(rewrite->arena, &test_case->steps, step);
    }
    if (test_case->shaders.count == 0)
        rewrite_abandon(rewrite);
    rewrite->draft.shader = 0;
    drop_unused_resources(rewrite->arena, test_case);
}

Case case_of_step(Arena *arena, const Case *test_case, uint32_t index, const Memory *before) {
    Case alone = case_copy(arena, test_case);
    Step *const step = &alone.steps.items[index];
    alone.shaders = (typeof(alone.shaders)){&alone.shaders.items[step->shader], 1, 1};
    alone.steps = (typeof(alone.steps)){step, 1, 1};
    alone.expectations.count = 0;
    step->shader = 0;
    for (uint32_t r = 0; r < alone.resources.count; r++)
        alone.resources.items[r].data.data = before[r].data;
    drop_unused_resources(arena, &alone);
    return alone;
}

static void find_later_runs(Survey *survey) {
    for (uint32_t i = 1; i < survey->draft->test_case.steps.count; i++)
        if (survey->draft->test_case.steps.items[i].kind == STEP_RUN)
            survey_add(survey, i, 0);
}

static void keep_one_step(Rewrite *rewrite, const Site *sites, uint32_t) {
    Case start = rewrite->draft.test_case;
    start.steps.count = sites->at;
    const Memory *const memory =
        rewrite->judge->predict(rewrite->judge->context, rewrite->arena, &start, 0).memory;
    if (!memory)
        rewrite_abandon(rewrite);
    rewrite->draft.test_case =
        case_of_step(rewrite->arena, &rewrite->draft.test_case, sites->at, memory);
    rewrite->draft.shader = 0;
}

static void find_recipe(Survey *survey) {
    if (survey->judge->all_passes && draft_has_recipe(survey->draft))
        survey_add(survey, 0, 0);
}

static void expand_recipe(Rewrite *rewrite, const Site *, uint32_t) {
    rewrite->draft.test_case.passes = rewrite->judge->all_passes;
}

static Strings split_passes(Arena *arena, const Case *test_case) {
    Strings flags = {};
    Error error;
    if (test_case->passes)
        process_split(arena, test_case->passes, &flags, &error);
    return flags;
}

static void find_passes(Survey *survey) {
    const Strings flags = split_passes(survey->arena, &survey->draft->test_case);
    for (uint32_t i = 0; flags.count > 1 && i < flags.count; i++)
        survey_add(survey, i, 0);
}

static void drop_passes(Rewrite *rewrite, const Site *sites, uint32_t count) {
    const Strings flags = split_passes(rewrite->arena, &rewrite->draft.test_case);
    Text kept = {};
    for (uint32_t i = 0; i < flags.count; i++)
        if (i < sites[0].at || i > sites[count - 1].at)
            text_append(rewrite->arena, &kept, "%s%s", kept.count ? " " : "", flags.items[i]);
    if (kept.count == 0)
        rewrite_abandon(rewrite);
    rewrite->draft.test_case.passes = text_string(&kept);
}

const Pass pass_drop_steps = {"drop steps", PASS_UNTIDY, find_steps, drop_steps};
const Pass pass_one_step = {"keep one step", PASS_UNTIDY | PASS_SINGLY, find_later_runs,
                            keep_one_step};
const Pass pass_expand_passes = {"spell out passes", PASS_UNTIDY, find_recipe, expand_recipe};
const Pass pass_drop_passes = {"drop passes", PASS_UNTIDY, find_passes, drop_passes};
