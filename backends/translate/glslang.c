// The linked glslang as a front end under test: it compiles the GLSL form of a shader.
#include "core/glslang.h"
#include "backends/translate/kinds.h"

typedef struct {
    Translator base;
    uint32_t version; // of SPIR-V; 0 follows the shader's
} LinkedGlslang;

static bool translate(Translator *translator, Arena *arena, const TranslateRequest *request,
                      Translation *translation, Error *error) {
    const Shader *shader = request->shader;
    const uint32_t version = ((LinkedGlslang *)translator)->version;
    const GlslOptions options = {
        .stage = shader->stage,
        .version = version ? version : MAX(shader->module->version, SPIRV_VERSION(1, 3))};
    *translation = (Translation){};
    if (!shader->glsl)
        return fail(error, ERROR_UNSUPPORTED, "glslang reads GLSL, and this shader has none");
    return glsl_compile(arena, shader->glsl, &options, &translation->words, error);
}

static uint32_t environment_version(const char *name) {
    static const uint32_t minors[] = {0, 3, 5, 6};
    const size_t prefix = strlen("vulkan1.");
    if (strlen(name) != prefix + 1 || strncmp(name, "vulkan1.", prefix) != 0 ||
        !strchr("0123", name[prefix]))
        return 0;
    return SPIRV_VERSION(1, minors[name[prefix] - '0']);
}

Translator *linked_glslang_open(Arena *arena, Strings options, Error *error) {
    LinkedGlslang *glslang = NEW(arena, LinkedGlslang);
    for (uint32_t i = 0; i < options.count; i++) {
        if (strcmp(options.items[i], "-V") == 0)
            continue;
        if (strcmp(options.items[i], "--target-env") == 0 && i + 1 < options.count) {
            glslang->version = environment_version(options.items[++i]);
            if (glslang->version)
                continue;
        }
        error_set(error, ERROR_INPUT,
                  "the linked glslang takes only -V and --target-env vulkan1.0 to 1.3, not %s",
                  options.items[i]);
        return nullptr;
    }
    glslang->base =
        (Translator){.version = arena_printf(arena, "glslang %s", glsl_compiler_version()),
                     .reads_glsl = true,
                     .profile = profile_full(),
                     .translate = translate};
    return &glslang->base;
}
