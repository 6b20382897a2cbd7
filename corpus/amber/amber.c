// Picks a script's language, and sees that the case it gives is whole.
#include "core/text_file.h"
#include "corpus/amber/script.h"

#define AMBERSCRIPT_MARK "#!amber"

bool is_amber_script(const char *path, const char *text) {
    const char *ending = strrchr(path, '.');
    if (starts_with(text, AMBERSCRIPT_MARK) ||
        (ending && word_index(ending, ".amber .vkscript .shader_test") != NONE))
        return true;
    // VkScript has nothing but comments before its first section.
    text += strspn(text, " \t\n");
    while (text[0] == '#' && !starts_with(text, "#version")) {
        text = strchrnul(text, '\n');
        text += strspn(text, " \t\n");
    }
    return text[0] == '[' && text[1] >= 'a' && text[1] <= 'z';
}

// Every backend gets the features that its shaders declare, so only this one would be missed.
void require_feature(Script *script, const char *name) {
    if (strcasestr(name, "robust"))
        script_unsupported(script, "%s", name);
}

// A case has a shader to report on, even if the script only clears, copies and expects.
static void run_idle_shader(Script *script) {
    static const char source[] = "#version 450\nvoid main() {}\n";
    ScriptShader idle = {"idle", STAGE_COMPUTE,
                         .source = {(const uint8_t *)source, strlen(source)}};
    Pipeline pipeline = pipeline_with_defaults("idle", false);
    pipeline.stages[STAGE_COMPUTE].shader = &idle;
    const Shader shader = pipeline_shader(script, &pipeline, STAGE_COMPUTE);
    script_add_step(script, pipeline_step(script, &pipeline, &shader));
}

static bool read_script(Script *script) {
    if (setjmp(script->bailout.jump))
        return false;
    if (starts_with(script->at + strspn(script->at, " \t\n"), AMBERSCRIPT_MARK))
        read_amberscript(script);
    else
        read_vkscript(script);
    if (script->test_case->shaders.count == 0)
        run_idle_shader(script);
    return true;
}

bool read_amber_script(const Reader *reader, char *text, Case *test_case) {
    *test_case = (Case){.name = reader->path};
    Script script = {reader, reader->arena, .bailout.error = reader->error, .test_case = test_case};
    script.at = text;
    script.line = 1;
    return read_script(&script) && case_is_bound(test_case, reader->error);
}
