#include "harness/reduction/front_end.h"

#include "core/glslang.h"
#include "core/process.h"
#include "harness/reduction/attempt.h"
#include "reducers/reduce.h"
#include "reports/export/commands.h"
#include "reports/text.h"

typedef struct {
    const FrontEndJob *job;
    const char *file; // where each candidate is written
    double deadline;
    FrontEndReduction *result;
} Session;

static bool triage_text(Arena *arena, const Session *session, const char *glsl, Verdict *verdict,
                        Error *error) {
    TriageOptions options = *session->job->triage;
    options.explain = false;
    options.quiet = true;
    TriageResults results = {};
    if (!file_write(session->file, glsl, strlen(glsl), error) ||
        !triage_file(arena, session->file, &options, &session->job->target, 1, &results, error))
        return false;
    *verdict = results.items[0].verdict;
    return true;
}

static bool fails(void *context, const char *glsl) {
    const Session *const session = context;
    Arena *const arena = arena_create();
    Verdict verdict;
    session->result->attempts++;
    const bool alike = triage_text(arena, session, glsl, &verdict, &(Error){}) &&
                       attempt_fails_alike(arena, &verdict, session->job->verdict);
    arena_destroy(arena);
    return alike;
}

static bool proceed(void *context) {
    const Session *const session = context;
    const ReductionOptions *const options = session->job->options;
    session->result->finished = !(options->stop && *options->stop) &&
                                (options->seconds <= 0 || clock_seconds() < session->deadline);
    return session->result->finished;
}

static uint32_t count_lines(const char *text) {
    uint32_t lines = 0;
    for (const char *at = text; *at; at++)
        lines += at[1] == '\0' || at[0] == '\n';
    return lines;
}

static bool write_readme(Arena *arena, const FrontEndJob *job, const char *name, const char *glsl,
                         const Verdict *verdict, Error *error) {
    const Translator *const given =
        job->target->reads_glsl ? job->target->translators.items[0] : nullptr;
    const bool is_command = given && !translator_is_linked(given->name);
    const char *command =
        is_command ? given->name : "glslangValidator -V --target-env vulkan1.1 {glsl} -o {out}";
    command = text_replace(arena, text_replace(arena, command, "{glsl}", name), "{out}", "out.spv");
    Text text = {};
    text_append(arena, &text,
                "# Valid GLSL is compiled to invalid SPIR-V\n\nVersion:\n\n    %s\n\n"
                "To reproduce:\n\n    %s\n    spirv-val --target-env vulkan1.1 out.spv\n\n"
                "Expected: a valid module. Actual:\n\n    %s\n\n`%s`:\n\n",
                is_command ? text_printable(arena, given->version ? given->version : "?")
                           : arena_printf(arena, "glslang %s", glsl_compiler_version()),
                text_printable(arena, command), text_printable(arena, verdict->message), name);
    char *rest = arena_strdup(arena, glsl);
    for (const char *line; (line = strsep(&rest, "\n")) && (rest || *line);)
        text_append(arena, &text, "    %s\n", line);
    return file_write(path_join(arena, job->folder, "README.md"), text.items, text.count, error);
}

bool reduce_for_front_end(Arena *arena, const FrontEndJob *job, FrontEndReduction *result,
                          Error *error) {
    LoadedList loaded = {};
    if (!triage_load(arena, job->path, job->triage, &loaded, error))
        return false;
    const Case *const first = &loaded.items[0].test_case;
    if (first->shaders.count != 1 || !first->shaders.items[0].glsl)
        return fail(error, ERROR_UNSUPPORTED, "%s: there is no valid module to reduce: %s",
                    job->path, job->verdict->message);
    const Shader *const shader = &first->shaders.items[0];
    *result = (FrontEndReduction){.lines_before = count_lines(shader->glsl), .finished = true};
    Session session = {job, path_join(arena, job->folder, export_glsl_name(shader->stage)),
                       clock_seconds() + job->options->seconds, result};
    const char *const glsl =
        reduce_text(arena, shader->glsl, &(TextJudge){&session, fails, proceed});
    result->lines = count_lines(glsl);
    return triage_text(arena, &session, glsl, &result->verdict, error) &&
           write_readme(arena, job, export_glsl_name(shader->stage), glsl, &result->verdict, error);
}
