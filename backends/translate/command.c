// A user's command as a translator, or as a validator.
#include "backends/translate/kinds.h"
#include "core/spirv_tools.h"

#include <byteswap.h>
#include <errno.h>
#include <signal.h>
#include <xxhash.h>

enum { QUESTION_SECONDS = 10, HELP_BYTES = 1 << 18, SHELL_SIGNAL_BASE = 128 };
enum { HEADER_GENERATOR = 2, GENERATOR_SPIRV_AS = 7 }; // the word, and the tool's number in it

typedef struct {
    Translator base;
    Strings words;
    const char *help; // from passes_help, if it takes passes
} CommandTranslator;

// A wrapper script reports its child's signal as an exit code.
static int fatal_signal(const ProcessResult *result) {
    if (result->signal)
        return result->signal;
    const int signal = result->exit_code - SHELL_SIGNAL_BASE;
    return signal == SIGABRT || signal == SIGSEGV || signal == SIGBUS || signal == SIGILL ||
                   signal == SIGFPE || signal == SIGTRAP
               ? signal
               : 0;
}

// Fails for every ending but an exit of the tool's own choosing.
static bool ended_in_order(Arena *arena, const ProcessResult *result, double timeout,
                           Error *error) {
    if (result->timed_out)
        return fail(error, ERROR_TIMEOUT, "did not finish in %g s", timeout);
    const int signal = fatal_signal(result);
    if (signal)
        return fail(error, ERROR_CRASH, "%s", crash_message(arena, signal, result->log));
    if (result->exit_code == 0)
        return true;
    if (strstr(result->log, strerror(ENOSPC)) || strstr(result->log, strerror(EDQUOT)))
        return fail(error, ERROR_INPUT, "the command found the disk full");
    if (strstr(result->log, "Sanitizer: ") || strstr(result->log, "panicked at"))
        if (log_fatal_line(arena, result->log))
            return fail(error, ERROR_CRASH, "%s", log_fatal_line(arena, result->log));
    if (result->exit_code == 126 || result->exit_code == 127) { // from a shell or the loader
        const char *line = log_error_line(arena, result->log);
        return fail(error, ERROR_INPUT, "the command cannot run: %s", line ? line : "not found");
    }
    return true;
}

// Text has no version, so spirv-as stamps its own on whatever a script's pipeline gives it.
static void restore_version(uint32_t *data, uint32_t count, uint32_t version) {
    if (count < HEADER_WORDS || data[HEADER_GENERATOR] >> 16 != GENERATOR_SPIRV_AS ||
        data[HEADER_VERSION] == version)
        return;
    const uint32_t stamped = data[HEADER_VERSION];
    data[HEADER_VERSION] = version;
    if (!spirv_validate((Words){data, count}, &(Error){}))
        data[HEADER_VERSION] = stamped;
}

static bool read_binary(Arena *arena, const Shader *shader, Bytes bytes, bool swapped, Words *words,
                        Error *error) {
    if (bytes.size % 4 != 0)
        return fail(error, ERROR_INVALID, "its output ends in the middle of a word");
    uint32_t *data = arena_copy(arena, bytes.data, bytes.size);
    *words = (Words){data, (uint32_t)(bytes.size / 4)};
    for (uint32_t i = 0; swapped && i < words->count; i++)
        data[i] = bswap_32(data[i]);
    if (shader->module)
        restore_version(data, words->count, shader->module->version);
    return true;
}

// The output is a binary, assembly text or GLSL, known by its content.
static bool read_output(Arena *arena, const Shader *shader, Bytes output, Translation *translation,
                        Error *error) {
    if (!output.data || output.size == 0)
        return fail(error, ERROR_INVALID, "it exited with 0 but wrote nothing to {out}");
    uint32_t magic = 0;
    memcpy(&magic, output.data, MIN(output.size, sizeof magic));
    if (magic == SpvMagicNumber || bswap_32(magic) == SpvMagicNumber)
        return read_binary(arena, shader, output, magic != SpvMagicNumber, &translation->words,
                           error);
    const char *text = (const char *)output.data;
    if (strstr(text, "OpMemoryModel")) {
        if (spirv_assemble(arena, text, output.size, shader->module->version, &translation->words,
                           error))
            return true;
        error->kind = ERROR_INVALID;
        return error_prefix(error, "its output does not assemble");
    }
    if (strstr(text, "#version"))
        return glsl_output_compile(arena, shader, text, translation, error);
    return fail(error, ERROR_INVALID, "its output is neither SPIR-V nor GLSL");
}

static ProcessFile module_file(Words words) {
    return (ProcessFile){"in.spv", "{in}", false, {(const uint8_t *)words.data, words.count * 4UL}};
}

static bool translate(Translator *translator, Arena *arena, const TranslateRequest *request,
                      Translation *translation, Error *error) {
    static const char *const glsl_names[] = {
        [STAGE_COMPUTE] = "in.comp", [STAGE_VERTEX] = "in.vert", [STAGE_FRAGMENT] = "in.frag"};
    const Shader *shader = request->shader;
    *translation = (Translation){};
    const CommandTranslator *command = (const CommandTranslator *)translator;
    Strings arguments;
    if (!passes_substitute(arena, command->words, command->help,
                           translator->takes_passes ? request->passes : nullptr, &arguments, error))
        return false;
    ProcessFile files[3] = {{"out.spv", "{out}", true, {}},
                            module_file(words_for_arguments(arena, shader, arguments))};
    ProcessRequest process = {
        .words = arguments, .files = files, .file_count = 2, .timeout = request->timeout};
    if (translator->reads_glsl) {
        if (!shader->glsl)
            return fail(error, ERROR_UNSUPPORTED, "the command reads {glsl}, and there is none");
        files[process.file_count++] =
            (ProcessFile){glsl_names[shader->stage],
                          "{glsl}",
                          false,
                          {(const uint8_t *)shader->glsl, strlen(shader->glsl)}};
    }
    ProcessResult result;
    if (!process_run(arena, &process, &result, error))
        return false;
    translation->log = *result.log ? result.log : nullptr;
    if (!ended_in_order(arena, &result, request->timeout, error))
        return false;
    if (result.exit_code != 0)
        return refusal_from_log(arena, result.log,
                                arena_printf(arena, "exited with %d", result.exit_code), error);
    return read_output(arena, shader, files[0].contents, translation, error);
}

static const char *ask(Arena *arena, Strings words, const char *question) {
    ProcessRequest request = {.timeout = QUESTION_SECONDS, .log_bytes = HELP_BYTES};
    for (uint32_t i = 0; i < words.count && !strchr(words.items[i], '{'); i++)
        LIST_PUSH(arena, &request.words, words.items[i]);
    LIST_PUSH(arena, &request.words, question);
    ProcessResult result;
    Error ignored;
    return process_run(arena, &request, &result, &ignored) && result.exit_code == 0 ? result.log
                                                                                    : "";
}

const char *command_help(Arena *arena, const char *description) {
    Strings words;
    Error ignored;
    return process_parse(arena, description, &words, &ignored) ? ask(arena, words, "--help") : "";
}

// A rebuilt compiler keeps its version line, so the version is also a hash of the program and of
// any script that the command names. Only tools known to answer are asked for the line.
static const char *command_version(Arena *arena, Strings words) {
    static const char *const known[] = {"spirv-opt", "glslang", "glslangValidator", "glslc", "dxc"};
    Arena *scratch = arena_create();
    uint64_t hash = 0;
    for (uint32_t i = 0; i < words.count; i++) {
        const char *path = i == 0 ? process_find(scratch, words.items[0]) : words.items[i];
        Bytes contents;
        Error ignored;
        if (path[0] != '-' && strncmp(path, "/dev/", 5) != 0 && file_exists(path) &&
            file_read(scratch, path, &contents, &ignored))
            hash = XXH3_64bits_withSeed(contents.data, contents.size, hash);
    }
    const char *line = "";
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (strcmp(basename(words.items[0]), known[i]) == 0)
            line = ask(scratch, (Strings){words.items, 1, 1}, "--version");
    const char *version = arena_printf(arena, "%.*s%sbuild %08x", (int)strcspn(line, "\r\n"), line,
                                       *line ? ", " : "", (uint32_t)hash);
    arena_destroy(scratch);
    return version;
}

Translator *command_open(Arena *arena, const char *description, Error *error) {
    CommandTranslator *command = NEW(arena, CommandTranslator);
    if (!process_parse(arena, description, &command->words, error))
        return nullptr;
    const bool reads_glsl = strstr(description, "{glsl}");
    if ((!reads_glsl && !strstr(description, "{in}")) || !strstr(description, "{out}")) {
        error_set(error, ERROR_INPUT, "a translator needs {in} or {glsl}, and {out}: %s",
                  description);
        return nullptr;
    }
    command->base = (Translator){
        .version = command_version(arena, command->words),
        .reads_glsl = reads_glsl,
        .takes_passes = strstr(description, "{passes}"),
        .profile = strcmp(basename(command->words.items[0]), "spirv-cross") == 0
                       ? glsl_profile(strstr(description, "--es"))
                       : profile_full(),
        .translate = translate,
    };
    command->help = command->base.takes_passes ? passes_help(arena, description) : "";
    return &command->base;
}

bool validator_run(Arena *arena, const char *command, Words words, double timeout, Error *error) {
    ProcessFile file = module_file(words);
    ProcessRequest request = {.files = &file, .file_count = 1, .timeout = timeout};
    if (!process_parse(arena, command, &request.words, error))
        return false;
    if (!strstr(command, "{in}"))
        LIST_PUSH(arena, &request.words, "{in}");
    ProcessResult result;
    if (!process_run(arena, &request, &result, error))
        return false;
    if (!ended_in_order(arena, &result, timeout, error)) {
        error->kind = ERROR_INPUT; // which says nothing of the module
        return error_prefix(error, "the validator");
    }
    const char *line = log_error_line(arena, result.log);
    return result.exit_code == 0 ||
           fail(error, ERROR_INVALID, "%s", line ? line : "the validator refused it");
}
