#include "harness/isolation/isolated.h"

#include "harness/isolation/child.h"

#include <stdlib.h>

// A backend's own timeout, with its better message, should come first.
static const double GRACE_SECONDS = 1;

// In the parent `outer` is the stand-in; in the child `inner` is the real thing.
typedef struct {
    Backend outer;
    Backend *inner;
    Child *child;
    const BackendKind *kind;
    const char *argument;
    Strings env;
} IsolatedBackend;

typedef struct {
    Translator outer;
    Translator *inner;
    Child *child;
    const char *description;
} IsolatedTranslator;

void environment_apply(Arena *arena, const Strings *env) {
    for (uint32_t i = 0; i < env->count; i++) {
        const char *const setting = env->items[i];
        const size_t length = strcspn(setting, "=");
        setenv(arena_strndup(arena, setting, length), setting + length + (setting[length] != '\0'),
               1);
    }
}

static const char *join_logs(Arena *arena, const char *first, const char *second) {
    return first && second ? arena_printf(arena, "%s%s", first, second) : first ? first : second;
}

static void write_case(Codec *request, const Case *test_case) {
    Bytes encoded = case_encode(request->arena, test_case);
    codec_bytes(request, &encoded);
}

static bool read_case(Codec *request, Case *test_case, Error *error) {
    Bytes encoded = {};
    codec_bytes(request, &encoded);
    return case_decode(request->arena, encoded, test_case, error);
}

static void codec_backend(Codec *codec, Backend *backend) {
    codec_string(codec, &backend->name);
    codec_string(codec, &backend->version);
    CODEC_FIELD(codec, backend->profile);
    CODEC_LIST(codec, &backend->passes);
    for (uint32_t i = 0; i < backend->passes.count; i++)
        codec_string(codec, &backend->passes.items[i]);
}

static void codec_run_options(Codec *codec, RunOptions *options) {
    codec_bool(codec, &options->compile_only);
    codec_bool(codec, &options->may_reuse);
    CODEC_FIELD(codec, options->timeout);
    CODEC_FIELD(codec, options->lane_steps);
    CODEC_FIELD(codec, options->repeats);
    codec_string(codec, &options->dump);
    codec_string(codec, &options->skipped_pass);
}

// Most resources are inputs, which come back unchanged and so need not travel.
static void codec_memory(Codec *codec, Bytes initial, Memory *memory) {
    bool changed =
        !codec->reading && initial.size && memcmp(memory->data, initial.data, initial.size) != 0;
    codec_bool(codec, &changed);
    if (changed)
        codec_raw(codec, memory->data, initial.size);
    Bytes unobserved = {memory->unobserved, memory->unobserved ? initial.size : 0};
    codec_bytes(codec, &unobserved);
    memory->unobserved =
        unobserved.size == initial.size && initial.size ? unobserved.data : nullptr;
}

static void codec_observation(Codec *codec, const Case *test_case, Observation *observation) {
    codec_string(codec, &observation->log);
    CODEC_FIELD(codec, observation->compile_seconds);
    CODEC_FIELD(codec, observation->run_seconds);
    bool ran = observation->memory != nullptr;
    codec_bool(codec, &ran);
    if (ran && codec->reading)
        observation->memory = memory_create(codec->arena, test_case);
    for (uint32_t i = 0; observation->memory && i < test_case->resources.count; i++)
        codec_memory(codec, test_case->resources.items[i].data, &observation->memory[i]);
}

static bool start_backend(void *context, Arena *arena, Codec *greeting, Error *error) {
    IsolatedBackend *const isolated = context;
    environment_apply(arena, &isolated->env);
    isolated->inner = isolated->kind->open(arena, isolated->argument, error);
    if (isolated->inner)
        codec_backend(greeting, isolated->inner);
    return isolated->inner != nullptr;
}

static bool serve_backend(void *context, Arena *arena, Codec *request, Codec *reply, Error *error) {
    Backend *const backend = ((IsolatedBackend *)context)->inner;
    RunOptions options = {};
    codec_run_options(request, &options);
    Case test_case;
    if (!read_case(request, &test_case, error))
        return false;
    char *listing = nullptr;
    size_t listing_size = 0;
    options.dump_file = options.dump ? open_memstream(&listing, &listing_size) : nullptr;
    Observation observation = {};
    const bool done = backend->run(backend, arena, &test_case, &options, &observation, error);
    if (options.dump_file)
        fclose(options.dump_file);
    if (!done)
        observation.memory = nullptr;
    codec_observation(reply, &test_case, &observation);
    codec_string(reply, &(const char *){listing});
    free(listing);
    return done;
}

static bool run_isolated(Backend *backend, Arena *arena, const Case *test_case,
                         const RunOptions *options, Observation *observation, Error *error) {
    Codec request = codec_writer(arena);
    RunOptions sent = *options;
    codec_run_options(&request, &sent);
    write_case(&request, test_case);
    Codec reply;
    const char *printed = nullptr;
    const double timeout = options->timeout * (1 + options->repeats) + GRACE_SECONDS;
    const bool done = child_call(((IsolatedBackend *)backend)->child, arena, codec_result(&request),
                                 timeout, &reply, &printed, error);
    *observation = (Observation){};
    codec_observation(&reply, test_case, observation);
    observation->log = join_logs(arena, observation->log, printed);
    const char *listing = nullptr;
    codec_string(&reply, &listing);
    if (listing && options->dump_file)
        fputs(listing, options->dump_file);
    return done;
}

static void close_backend(Backend *backend) {
    child_stop(((IsolatedBackend *)backend)->child);
}

Backend *isolated_backend_open(Arena *arena, const BackendKind *kind, const char *argument,
                               const Strings *env, Error *error) {
    IsolatedBackend *const isolated = NEW(arena, IsolatedBackend);
    *isolated = (IsolatedBackend){.outer = {.run = run_isolated, .close = close_backend},
                                  .kind = kind,
                                  .argument = argument,
                                  .env = *env};
    Codec greeting;
    isolated->child =
        child_start(arena, (Service){start_backend, serve_backend, isolated}, &greeting, error);
    if (!isolated->child)
        return nullptr;
    codec_backend(&greeting, &isolated->outer);
    return &isolated->outer;
}

static void codec_translator(Codec *codec, Translator *translator) {
    codec_string(codec, &translator->name);
    codec_string(codec, &translator->version);
    codec_bool(codec, &translator->reads_glsl);
    codec_bool(codec, &translator->takes_passes);
    CODEC_FIELD(codec, translator->profile);
}

static void codec_translation(Codec *codec, Translation *translation) {
    codec_words(codec, &translation->words);
    codec_string(codec, &translation->log);
}

static bool start_translator(void *context, Arena *arena, Codec *greeting, Error *error) {
    IsolatedTranslator *const isolated = context;
    isolated->inner = translator_open(arena, isolated->description, error);
    if (isolated->inner)
        codec_translator(greeting, isolated->inner);
    return isolated->inner != nullptr;
}

static bool serve_translator(void *context, Arena *arena, Codec *request, Codec *reply,
                             Error *error) {
    Translator *const translator = ((IsolatedTranslator *)context)->inner;
    Case carrier;
    if (!read_case(request, &carrier, error))
        return false;
    TranslateRequest asked = {&carrier.shaders.items[0], carrier.passes, 0};
    CODEC_FIELD(request, asked.timeout);
    Translation translation = {};
    const bool done = translator->translate(translator, arena, &asked, &translation, error);
    codec_translation(reply, &translation);
    return done;
}

static bool translate_isolated(Translator *translator, Arena *arena, const TranslateRequest *asked,
                               Translation *translation, Error *error) {
    Shader shader = *asked->shader;
    Codec request = codec_writer(arena);
    write_case(&request, &(Case){.shaders = {&shader, 1, 1}, .passes = asked->passes});
    double timeout = asked->timeout;
    CODEC_FIELD(&request, timeout);
    Codec reply;
    const char *printed = nullptr;
    const bool done = child_call(((IsolatedTranslator *)translator)->child, arena,
                                 codec_result(&request), timeout, &reply, &printed, error);
    *translation = (Translation){};
    codec_translation(&reply, translation);
    translation->log = join_logs(arena, translation->log, printed);
    return done;
}

static void close_translator(Translator *translator) {
    child_stop(((IsolatedTranslator *)translator)->child);
}

Translator *isolated_translator_open(Arena *arena, const char *description, Error *error) {
    IsolatedTranslator *const isolated = NEW(arena, IsolatedTranslator);
    *isolated =
        (IsolatedTranslator){.outer = {.translate = translate_isolated, .close = close_translator},
                             .description = description};
    Codec greeting;
    isolated->child = child_start(arena, (Service){start_translator, serve_translator, isolated},
                                  &greeting, error);
    if (!isolated->child)
        return nullptr;
    codec_translator(&greeting, &isolated->outer);
    return &isolated->outer;
}
