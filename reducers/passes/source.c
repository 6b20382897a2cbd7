// Deletes statements, declarations and blocks from GLSL text. The linked glslang gives the truth of
// what is left, as it does for any lone GLSL file, and refuses what is no longer GLSL.
#include "core/glslang.h"
#include "core/limits.h"
#include "reducers/passes.h"

#include <ctype.h>

// The end of the comment or directive at a place, or that place itself.
static uint32_t skip_aside(const char *text, uint32_t at) {
    if (text[at] == '/' && text[at + 1] == '*') {
        const char *const end = strstr(text + at + 2, "*/");
        return end ? (uint32_t)(end - text) + 2 : (uint32_t)strlen(text);
    }
    if (text[at] != '#' && (text[at] != '/' || text[at + 1] != '/'))
        return at;
    while (text[at] && (text[at] != '\n' || text[at - 1] == '\\'))
        at++;
    return at;
}

static uint32_t skip_blanks(const char *text, uint32_t at) {
    while (isspace((unsigned char)text[at]))
        at++;
    return at;
}

// A struct or block goes on to its semicolon, an `if` to its `else` and a `do` to its `while`.
static bool goes_on_after_braces(const char *text, uint32_t start, uint32_t opening, uint32_t at) {
    while (opening > start && isspace((unsigned char)text[opening - 1]))
        opening--;
    const bool is_code = opening == start || text[opening - 1] == ')' ||
                         (opening >= start + 4 && strncmp(text + opening - 4, "else", 4) == 0);
    return !is_code || strncmp(text + skip_blanks(text, at), "else", 4) == 0;
}

// Adds a site, from its start to its end, for each item up to a closing brace. Returns that place.
static uint32_t find_items(Survey *survey, const char *text, uint32_t at, uint32_t depth) {
    while (text[skip_blanks(text, at)] && text[skip_blanks(text, at)] != '}') {
        const uint32_t site = survey->sites.count;
        survey_add(survey, at, 0);
        const uint32_t start = at = skip_blanks(text, at);
        bool ended = skip_aside(text, at) != at;
        at = skip_aside(text, at);
        for (uint32_t parentheses = 0; !ended && text[at] && text[at] != '}';) {
            const uint32_t here = at;
            at = MAX(skip_aside(text, here), here + 1);
            parentheses += (uint32_t)(text[here] == '(') - (uint32_t)(text[here] == ')');
            ended = text[here] == ';' && parentheses == 0;
            if (text[here] == '{' && depth < LIMIT_CONTROL_DEPTH) {
                at = find_items(survey, text, at, depth + 1);
                at += text[at] == '}';
                ended = !goes_on_after_braces(text, start, here, at);
            }
        }
        survey->sites.items[site].detail = at;
        if (strncmp(text + start, "#version", 8) == 0)
            survey->sites.count--;
    }
    return skip_blanks(text, at);
}

static void find_source_items(Survey *survey) {
    if (draft_shader(survey->draft)->glsl)
        find_items(survey, draft_shader(survey->draft)->glsl, 0, 0);
}

// As with choices, an item that reaches beyond the run is a parent of the rest, and stays.
static void delete_items(Rewrite *rewrite, const Site *sites, uint32_t count) {
    Case *const test_case = &rewrite->draft.test_case;
    Shader *const shader = &test_case->shaders.items[rewrite->draft.shader];
    Text kept = {};
    uint32_t at = 0;
    for (const Site *site = sites; site < sites + count; site++) {
        if (site->at < at || (count > 1 && site->detail > sites[count - 1].detail))
            continue;
        text_append(rewrite->arena, &kept, "%.*s", (int)(site->at - at), shader->glsl + at);
        at = site->detail;
    }
    text_append(rewrite->arena, &kept, "%s", shader->glsl + at);
    shader->glsl = text_string(&kept);
    test_case->choices = (Choices){};
    const GlslOptions options = {.stage = shader->stage, .version = shader->module->version};
    if (!glsl_compile(rewrite->arena, shader->glsl, &options, &shader->words,
                      rewrite->bailout.error) ||
        !shader_parse(rewrite->arena, shader, rewrite->bailout.error))
        rewrite_abandon(rewrite);
    drop_unused_resources(rewrite->arena, test_case);
}

const Pass pass_delete_source = {"delete GLSL", PASS_UNTIDY, find_source_items, delete_items};
