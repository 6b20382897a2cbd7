// Makes a translator of a compiler that a user links in.
#include "harness/shdiff.h"

#include "backends/translate/translator.h"
#include "core/limits.h"

struct ShdiffResult {
    Arena *arena;
    Translation *translation;
    Error *error;
};

typedef struct {
    Translator translator;
    const ShdiffCompiler *compiler;
} LinkedCompiler;

void shdiff_accept(ShdiffResult *result, const uint32_t *words, size_t word_count) {
    if (word_count == 0 || word_count > LIMIT_FILE_BYTES / sizeof *words) {
        error_set(result->error, ERROR_INVALID, "the compiler gave %zu words", word_count);
        return;
    }
    result->translation->words =
        (Words){arena_copy(result->arena, words, word_count * sizeof *words), (uint32_t)word_count};
    result->error->kind = ERROR_NONE;
}

static void refuse(ShdiffResult *result, ErrorKind kind, const char *message) {
    message = message ? message : "";
    result->translation->log = arena_strdup(result->arena, message);
    error_set(result->error, kind, "%.*s", (int)strcspn(message, "\n"), message);
}

void shdiff_reject(ShdiffResult *result, const char *message) {
    refuse(result, ERROR_REJECTED, message);
}

void shdiff_skip(ShdiffResult *result, const char *message) {
    refuse(result, ERROR_UNSUPPORTED, message);
}

static bool translate(Translator *translator, Arena *arena, const TranslateRequest *request,
                      Translation *translation, Error *error) {
    const Shader *shader = request->shader;
    const ShdiffShader given = {shader->words.data, shader->words.count, shader->glsl,
                                stage_name(shader->stage), shader->entry};
    error_set(error, ERROR_REJECTED, "the compiler gave no result");
    ((LinkedCompiler *)translator)
        ->compiler->compile(&given, &(ShdiffResult){arena, translation, error});
    return error->kind == ERROR_NONE;
}

void shdiff_add_compiler(const ShdiffCompiler *compiler) {
    static Arena *arena;
    arena = arena ? arena : arena_create();
    LinkedCompiler *linked = NEW(arena, LinkedCompiler);
    *linked = (LinkedCompiler){{.name = compiler->name,
                                .version = compiler->version,
                                .reads_glsl = compiler->reads_glsl,
                                .profile = profile_full(),
                                .translate = translate},
                               compiler};
    translator_register(&linked->translator);
}
