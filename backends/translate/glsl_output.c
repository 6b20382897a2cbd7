// Brings GLSL that a tool wrote back to SPIR-V, so that the tool can be judged like any other.
#include "backends/translate/kinds.h"
#include "core/glslang.h"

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
    return compiled || fail(error, ERROR_INVALID, "its GLSL does not compile: %s",
                            log_error_line(arena, refusal.message));
}
