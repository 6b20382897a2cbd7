// Brings GLSL that a tool wrote back to SPIR-V, so that the tool can be judged like any other.
#include "backends/translate/kinds.h"
#include "core/glslang.h"
#include "core/repeats.h"
#include "core/spirv_tools.h"

// An invalid module from GLSL that compiles is glslang's fault, and says nothing of the tool.
static bool is_sound(Arena *arena, Words words, Error *error) {
    const Module *module =
        spirv_validate(words, error) ? module_parse(arena, words, nullptr, error) : nullptr;
    if (module && module_repeats_no_decoration(arena, module, error))
        return true;
    error->kind = ERROR_UNSUPPORTED;
    return error_prefix(error, "the linked glslang makes an invalid module of its GLSL");
}

bool glsl_output_compile(Arena *arena, const Shader *shader, const char *glsl,
                         Translation *translation, Error *error) {
    const GlslOptions options = {
        .stage = shader->stage,
        .version = MAX(shader->module->version, SPIRV_VERSION(1, 3)),
        .path = "output",
    };
    Error refusal;
    const bool compiled = glsl_compile(arena, glsl, &options, &translation->words, &refusal);
    translation->log = arena_printf(arena, "%s%s%s%.*s", translation->log ? translation->log : "",
                                    compiled ? "" : refusal.message, compiled ? "" : "\n",
                                    PROCESS_LOG_BYTES, glsl);
    if (compiled)
        return is_sound(arena, translation->words, error);
    // SPIRV-Cross's own #error, for a type that this version of GLSL cannot have.
    const bool lacks_type = strstr(refusal.message, "No extension available");
    return fail(error, lacks_type ? ERROR_UNSUPPORTED : ERROR_INVALID,
                "its GLSL does not compile: %s", refusal.message);
}

Profile glsl_profile(bool es) {
    Profile profile = profile_full();
    memset(profile.float_modes, 0, sizeof profile.float_modes);
    profile.features &= ~(uint32_t)(FEATURE_VARIABLE_POINTERS | FEATURE_DOT_PRODUCT);
    if (es)
        profile.features &= ~(
            uint32_t)(FEATURE_INT8 | FEATURE_INT16 | FEATURE_INT64 | FEATURE_FLOAT16 |
                      FEATURE_FLOAT64 | FEATURE_STORAGE8 | FEATURE_STORAGE16 | FEATURE_STAGE_IO16 |
                      FEATURE_INT64_ATOMICS | FEATURE_DEVICE_ADDRESS | FEATURE_SAMPLE_SHADING |
                      FEATURE_EXTENDED_IMAGES | FEATURE_DRAW_PARAMETERS | FEATURE_CLIP_DISTANCE);
    return profile;
}
