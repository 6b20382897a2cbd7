// One child serves all the files that a process loads, so glslang builds its tables only once.
#include "harness/isolation/loading.h"

#include "backends/reference/reference.h"
#include "harness/isolation/child.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <unistd.h>

// The limit that counts is on processor time, so that a busy machine refuses no file.
enum {
    LOAD_CPU_SECONDS = 8,
    LOAD_WALL_SECONDS = 300,
    LOAD_MEMORY_BYTES = 900 << 20,
    LOAD_LANE_STEPS = 1 << 16
};

typedef struct {
    const char *path;
    Bytes bytes;
    LoadOptions options;
} Request;

static void codec_strings(Codec *codec, Strings *strings) {
    CODEC_LIST(codec, strings);
    for (uint32_t i = 0; i < strings->count; i++)
        codec_string(codec, &strings->items[i]);
}

static void codec_request(Codec *codec, Request *request) {
    codec_string(codec, &request->path);
    codec_bytes(codec, &request->bytes);
    codec_string(codec, &request->options.entry);
    codec_string(codec, &request->options.target_env);
    codec_string(codec, &request->options.validator);
    codec_strings(codec, &request->options.defines);
    codec_strings(codec, &request->options.include_folders);
}

// One that cannot run is not parsed, and keeps only what a report needs.
static void codec_refused(Codec *codec, Case *test_case) {
    codec_string(codec, &test_case->name);
    CODEC_LIST(codec, &test_case->shaders);
    Shader *shader = &test_case->shaders.items[0];
    codec_string(codec, &shader->entry);
    codec_string(codec, &shader->glsl);
    CODEC_FIELD(codec, shader->stage);
}

static bool codec_loaded(Codec *codec, LoadedList *list, Error *error) {
    CODEC_LIST(codec, list);
    for (uint32_t i = 0; i < list->count; i++) {
        Loaded *loaded = &list->items[i];
        CODEC_FIELD(codec, loaded->error);
        if (loaded->error.kind != ERROR_NONE) {
            codec_refused(codec, &loaded->test_case);
            continue;
        }
        Bytes encoded = codec->reading ? (Bytes){} : case_encode(codec->arena, &loaded->test_case);
        codec_bytes(codec, &encoded);
        if (codec->reading && !case_decode(codec->arena, encoded, &loaded->test_case, error))
            return false;
    }
    return true;
}

// The limit is on top of what the child has from its parent.
static bool limit_memory(void *context, Arena *arena, Codec *greeting, Error *error) {
    (void)context, (void)arena, (void)greeting, (void)error;
    FILE *sizes = fopen("/proc/self/statm", "re");
    char pages[32];
    struct rlimit limit;
    if (sizes && fgets(pages, sizeof pages, sizes) && getrlimit(RLIMIT_AS, &limit) == 0) {
        const rlim_t used = strtoull(pages, nullptr, 10) * (rlim_t)getpagesize();
        limit.rlim_cur = MIN(limit.rlim_cur, used + LOAD_MEMORY_BYTES);
        setrlimit(RLIMIT_AS, &limit);
    }
    if (sizes)
        fclose(sizes);
    return true;
}

bool load_predict(Arena *arena, const Case *test_case, Prediction *prediction, Error *error) {
    const Profile profile = profile_full();
    const ReferenceOptions options = {.profile = &profile, .lane_steps = LOAD_LANE_STEPS};
    return reference_run(arena, test_case, &options, prediction, error);
}

static bool serve(void *context, Arena *arena, Codec *encoded, Codec *reply, Error *error) {
    (void)context;
    Request request = {.options.predict = load_predict};
    LoadedList loaded;
    setitimer(ITIMER_PROF, &(struct itimerval){.it_value.tv_sec = LOAD_CPU_SECONDS}, nullptr);
    codec_request(encoded, &request);
    return load_bytes(arena, request.path, request.bytes, &request.options, &loaded, error) &&
           codec_loaded(reply, &loaded, error);
}

// A worker that is forked later has no use of its parent's child, and starts one of its own.
static struct {
    Arena *arena;
    Child *child;
    pid_t owner;
} loader;

static void stop_loader(void) {
    if (loader.child && loader.owner == getpid())
        child_stop(loader.child);
}

static Child *loader_child(Error *error) {
    if (!loader.arena) {
        loader.arena = arena_create();
        atexit(stop_loader);
    }
    if (!loader.child || loader.owner != getpid()) {
        Codec greeting;
        loader.child =
            child_start(loader.arena, (Service){limit_memory, serve, nullptr}, &greeting, error);
        loader.owner = getpid();
    }
    return loader.child;
}

bool load_file_isolated(Arena *arena, const char *path, const LoadOptions *options,
                        LoadedList *loaded, Error *error) {
    Request request = {path, .options = *options};
    if (!file_read(arena, path, &request.bytes, error))
        return false;
    Child *child = loader_child(error);
    if (!child)
        return false;
    Codec encoded = codec_writer(arena), reply;
    codec_request(&encoded, &request);
    const char *log;
    *loaded = (LoadedList){};
    if (child_call(child, arena, codec_result(&encoded), LOAD_WALL_SECONDS, &reply, &log, error))
        return codec_loaded(&reply, loaded, error) || error_prefix(error, "%s", path);
    if (error->kind != ERROR_CRASH && error->kind != ERROR_TIMEOUT)
        return false;
    if (strstr(error->message, "SIGPROF"))
        return fail(error, ERROR_UNSUPPORTED, "%s: reading it takes longer than the limit of %d s",
                    path, LOAD_CPU_SECONDS);
    error->kind = ERROR_UNSUPPORTED;
    return error_prefix(
        error, "%s: probably invalid, since SPIRV-Tools or glslang could not read it", path);
}
