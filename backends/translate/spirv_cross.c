// The linked SPIRV-Cross: to Vulkan GLSL, and back through glslang. Its options are spelled as the
// spirv-cross command spells them.
#include "backends/translate/kinds.h"

#include <spirv_cross_c.h>
#include <stdlib.h>

enum { DESKTOP_VERSION = 460, ES_VERSION = 320 };

static const struct {
    const char *flag;
    spvc_compiler_option option;
} switches[] = {
    {"--es", SPVC_COMPILER_OPTION_GLSL_ES},
    {"--vulkan-semantics", SPVC_COMPILER_OPTION_GLSL_VULKAN_SEMANTICS},
    {"-V", SPVC_COMPILER_OPTION_GLSL_VULKAN_SEMANTICS},
    {"--force-temporary", SPVC_COMPILER_OPTION_FORCE_TEMPORARY},
    {"--flatten-multidimensional-arrays", SPVC_COMPILER_OPTION_FLATTEN_MULTIDIMENSIONAL_ARRAYS},
    {"--force-zero-initialized-variables", SPVC_COMPILER_OPTION_FORCE_ZERO_INITIALIZED_VARIABLES},
};

typedef struct {
    Translator base;
    LIST(spvc_compiler_option) enabled;
    bool es;
    uint32_t version;
} LinkedCross;

static bool decompile(const LinkedCross *cross, spvc_context context, const Shader *shader,
                      const char **glsl) {
    spvc_parsed_ir parsed;
    spvc_compiler compiler;
    spvc_compiler_options options;
    if (spvc_context_parse_spirv(context, shader->words.data, shader->words.count, &parsed) ||
        spvc_context_create_compiler(context, SPVC_BACKEND_GLSL, parsed,
                                     SPVC_CAPTURE_MODE_TAKE_OWNERSHIP, &compiler) ||
        spvc_compiler_set_entry_point(compiler, shader->entry_point->name,
                                      shader->entry_point->model) ||
        spvc_compiler_create_compiler_options(compiler, &options))
        return false;
    spvc_compiler_options_set_uint(options, SPVC_COMPILER_OPTION_GLSL_VERSION, cross->version);
    spvc_compiler_options_set_bool(options, SPVC_COMPILER_OPTION_GLSL_ES, SPVC_FALSE);
    for (uint32_t i = 0; i < cross->enabled.count; i++)
        spvc_compiler_options_set_bool(options, cross->enabled.items[i], SPVC_TRUE);
    return spvc_compiler_install_compiler_options(compiler, options) == SPVC_SUCCESS &&
           spvc_compiler_compile(compiler, glsl) == SPVC_SUCCESS;
}

static bool translate(Translator *translator, Arena *arena, const TranslateRequest *request,
                      Translation *translation, Error *error) {
    *translation = (Translation){};
    spvc_context context;
    if (spvc_context_create(&context) != SPVC_SUCCESS)
        return fail(error, ERROR_INPUT, "SPIRV-Cross did not start");
    const char *glsl;
    const bool done = decompile((LinkedCross *)translator, context, request->shader, &glsl)
                          ? glsl_output_compile(arena, request->shader, glsl, translation, error)
                          : refusal_from_log(arena, spvc_context_get_last_error_string(context),
                                             "it failed, with no message", error);
    spvc_context_destroy(context);
    return done;
}

static bool parse_option(Arena *arena, LinkedCross *cross, Strings options, uint32_t *at) {
    const char *flag = options.items[*at];
    if (strcmp(flag, "--version") == 0 && *at + 1 < options.count) {
        char *end;
        cross->version = (uint32_t)strtoul(options.items[++*at], &end, 10);
        return !*end && cross->version >= 310 && cross->version <= DESKTOP_VERSION;
    }
    for (size_t i = 0; i < COUNT_OF(switches); i++) {
        if (strcmp(flag, switches[i].flag) == 0) {
            LIST_PUSH(arena, &cross->enabled, switches[i].option);
            cross->es |= switches[i].option == SPVC_COMPILER_OPTION_GLSL_ES;
            return true;
        }
    }
    return false;
}

Translator *linked_spirv_cross_open(Arena *arena, Strings options, Error *error) {
    LinkedCross *cross = NEW(arena, LinkedCross);
    LIST_PUSH(arena, &cross->enabled, SPVC_COMPILER_OPTION_GLSL_VULKAN_SEMANTICS);
    for (uint32_t i = 0; i < options.count; i++) {
        if (!parse_option(arena, cross, options, &i)) {
            error_set(error, ERROR_INPUT, "the linked spirv-cross does not take %s",
                      options.items[i]);
            return nullptr;
        }
    }
    if (!cross->version)
        cross->version = cross->es ? ES_VERSION : DESKTOP_VERSION;
    unsigned major, minor, patch;
    spvc_get_version(&major, &minor, &patch);
    cross->base = (Translator){
        .version = arena_printf(arena, "SPIRV-Cross C API %u.%u.%u", major, minor, patch),
        .profile = glsl_profile(cross->es),
        .translate = translate};
    return &cross->base;
}
