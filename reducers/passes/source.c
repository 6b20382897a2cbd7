// Deletes from GLSL text. The judge's front end gives the truth of what is left, as it does for any
// lone GLSL file, and refuses what is no longer GLSL.
#include "reducers/glsl_text.h"

static void find_statements(Survey *survey) {
    if (draft_shader(survey->draft)->glsl)
        survey->sites = glsl_statements(survey->arena, draft_shader(survey->draft)->glsl);
}

static void find_fragments(Survey *survey) {
    if (draft_shader(survey->draft)->glsl)
        survey->sites = glsl_fragments(survey->arena, draft_shader(survey->draft)->glsl);
}

static void delete_text(Rewrite *rewrite, const Site *sites, uint32_t count) {
    Case *const test_case = &rewrite->draft.test_case;
    Shader *const shader = &test_case->shaders.items[rewrite->draft.shader];
    const Judge *const judge = rewrite->judge;
    shader->glsl = glsl_without(rewrite->arena, shader->glsl, sites, count);
    test_case->choices = (Choices){};
    if (!judge->compile(judge->context, rewrite->arena, shader) ||
        !shader_parse(rewrite->arena, shader, rewrite->bailout.error))
        rewrite_abandon(rewrite);
    drop_unused_resources(rewrite->arena, test_case);
}

const Pass pass_delete_statements = {"delete statements", PASS_UNTIDY, find_statements,
                                     delete_text};
const Pass pass_shorten_source = {"shorten expressions", PASS_UNTIDY | PASS_SINGLY, find_fragments,
                                  delete_text};
