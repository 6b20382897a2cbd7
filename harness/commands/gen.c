// shdiff gen: writes generated shaders, with inputs on which they are defined.
#include "harness/check/prepare.h"
#include "harness/cli/command.h"

#include <inttypes.h>

constexpr uint32_t MAX_INSTRUCTIONS = 100000;
constexpr uint32_t LEAST_SUBGROUP = 4;

typedef struct {
    uint64_t count, instructions;
    const char *language, *stage;
} Settings;

static const Option options[] = {
    {"count", 0, OPTION_COUNT, offsetof(Settings, count), "K", "how many seeds (default 1)"},
    {"lang", 0, OPTION_TEXT, offsetof(Settings, language), "L", "spirv (default) or glsl"},
    {"stage", 0, OPTION_TEXT, offsetof(Settings, stage), "S", "only compute, vertex or fragment"},
    {"instructions", 0, OPTION_COUNT, offsetof(Settings, instructions), "N",
     "about how many in each module (default: from 20 to 5000)"},
    {},
};

static bool read_settings(const Settings *settings, GenerateOptions *out, Error *error) {
    const char *const language = settings->language ? settings->language : "spirv";
    out->glsl = strcmp(language, "glsl") == 0;
    if (!out->glsl && strcmp(language, "spirv") != 0)
        return fail(error, ERROR_INPUT, "--lang is spirv or glsl, not '%s'", language);
    if (settings->instructions > MAX_INSTRUCTIONS)
        return fail(error, ERROR_INPUT, "--instructions is at most %u", MAX_INSTRUCTIONS);
    out->instructions = (uint32_t)settings->instructions;
    for (Stage stage = 0; settings->stage && stage < STAGE_OTHER; stage++)
        if (strcmp(settings->stage, stage_name(stage)) == 0)
            out->stages = 1U << stage;
    if (settings->stage && !out->stages)
        return fail(error, ERROR_INPUT, "--stage is compute, vertex or fragment, not '%s'",
                    settings->stage);
    return true;
}

static bool write_file(Arena *arena, const char *folder, uint64_t seed, const char *extension,
                       const void *data, size_t size, Error *error) {
    const char *const name = arena_printf(arena, "%" PRIu64 ".%s", seed, extension);
    return file_write(path_join(arena, folder, name), data, size, error);
}

static bool write_case(Arena *arena, const char *folder, uint64_t seed,
                       const GenerateOptions *generate, Error *error) {
    static const char *const extensions[] = {"comp", "vert", "frag"};
    const PrepareOptions prepare = {.profile = generate->profile};
    Case generated;
    Prepared prepared;
    if (!generate_from_seed(arena, seed, generate, &generated, error) ||
        !prepare_generated(arena, &generated, &prepare, &prepared, error))
        return error_prefix(error, "seed %" PRIu64, seed);
    const Shader *const shader = &prepared.test_case.shaders.items[0];
    const char *const inputs = inputs_write(arena, &prepared.test_case);
    if (shader->glsl && !write_file(arena, folder, seed, extensions[shader->stage], shader->glsl,
                                    strlen(shader->glsl), error))
        return false;
    return write_file(arena, folder, seed, "spv", shader->words.data,
                      shader->words.count * sizeof(uint32_t), error) &&
           write_file(arena, folder, seed, "json", inputs, strlen(inputs), error);
}

static int run(const Invocation *invocation, Error *error) {
    const Settings *const settings = invocation->settings;
    GenerateOptions generate = {.profile = profile_full()};
    generate.profile.subgroup_size = LEAST_SUBGROUP; // so that the files are defined on any device
    bool ok = read_settings(settings, &generate, error) &&
              (invocation->output || fail(error, ERROR_INPUT, "gen needs a folder: -o DIR")) &&
              folder_create(invocation->output, error);
    Arena *const arena = arena_create();
    for (uint64_t i = 0; ok && i < MAX(settings->count, 1); i++) {
        arena_reset(arena);
        ok = write_case(arena, invocation->output, invocation->seed + i, &generate, error);
    }
    arena_destroy(arena);
    return ok ? EXIT_AGREE : EXIT_CANNOT_RUN;
}

const Command command_gen = {
    .name = "gen",
    .usage = "--seed N [--count K] [--lang spirv|glsl] -o DIR",
    .summary = "Write generated shaders and their inputs",
    .examples = "shdiff gen --seed 1 --count 100 -o shaders/\n"
                "shdiff gen --seed 7 --lang glsl --stage fragment -o shaders/\n",
    .shared = TAKES_SEED | TAKES_OUTPUT,
    .options = options,
    .settings_size = sizeof(Settings),
    .run = run,
};
