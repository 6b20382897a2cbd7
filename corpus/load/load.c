// Tells the kinds of file apart by their content, and makes a case of each entry point.
#include "corpus/load.h"

#include "core/repeats.h"
#include "core/text_file.h"
#include "corpus/amber/amber.h"
#include "corpus/load/readers.h"

bool version_from_environment(const char *name, uint32_t *version, Error *error) {
    static const struct {
        const char *name;
        uint32_t minor;
    } environments[] = {
        {"vulkan1.0", 0}, {"vulkan1.1", 3}, {"vulkan1.1spv1.4", 4}, {"vulkan1.2", 5},
        {"vulkan1.3", 6}, {"vulkan1.4", 6}, {"spv1.0", 0},          {"spv1.1", 1},
        {"spv1.2", 2},    {"spv1.3", 3},    {"spv1.4", 4},          {"spv1.5", 5},
        {"spv1.6", 6},
    };
    for (size_t i = 0; i < COUNT_OF(environments); i++) {
        if (strcmp(name, environments[i].name) == 0) {
            *version = SPIRV_VERSION(1, environments[i].minor);
            return true;
        }
    }
    return fail(error, ERROR_INPUT,
                "unknown target environment '%s': use vulkan1.0 to vulkan1.4, vulkan1.1spv1.4, or "
                "spv1.0 to spv1.6",
                name);
}

static Loaded *add_loaded(const Reader *reader, Shader shader, LoadedList *loaded) {
    LIST_PUSH(reader->arena, loaded, (Loaded){.test_case.name = reader->path});
    Loaded *added = &loaded->items[loaded->count - 1];
    LIST_PUSH(reader->arena, &added->test_case.shaders, shader);
    return added;
}

// Those that --entry leaves out are named in `others`.
static bool add_entry_points(const Reader *reader, Shader shader, LoadedList *loaded,
                             Text *others) {
    shader.module = module_parse(reader->arena, shader.words, nullptr, reader->error);
    if (shader.module && separate_bindings(reader->arena, shader.module, &shader.words))
        shader.module = module_parse(reader->arena, shader.words, nullptr, reader->error);
    if (!shader.module)
        return false;
    if (shader.module->entry_points.count == 0)
        return fail(reader->error, ERROR_INVALID, "the module has no entry point");
    for (uint32_t i = 0; i < shader.module->entry_points.count; i++) {
        const EntryPoint *entry = &shader.module->entry_points.items[i];
        if (reader->options->entry && strcmp(entry->name, reader->options->entry) != 0) {
            text_append(reader->arena, others, "%s%s", others->count ? ", " : "", entry->name);
            continue;
        }
        shader.entry_point = entry;
        shader.entry = entry->name;
        shader.stage = entry->stage;
        Loaded *added = add_loaded(reader, shader, loaded);
        entry_point_supported(reader->arena, shader.module, entry, &added->error);
    }
    return true;
}

// The linked glslang is under test here, so its module is held to today's rules.
static bool accept_compiled(Arena *arena, Words *words, Error *error) {
    const Module *module =
        accept_module(arena, words, error) ? module_parse(arena, *words, nullptr, error) : nullptr;
    return module && module_repeats_no_decoration(arena, module, error);
}

static bool load_glsl(const Reader *reader, const char *source, LoadedList *loaded, Text *others) {
    Shader shader = {.entry = "main"};
    if (!glsl_stage_of(reader, source, &shader.stage) || !read_glsl(reader, source, &shader))
        return false;
    Error invalid = {};
    if (reader->options->validator || accept_compiled(reader->arena, &shader.words, &invalid))
        return add_entry_points(reader, shader, loaded, others);
    add_loaded(reader, shader, loaded)->error = invalid;
    return true;
}

static bool load_script(const Reader *reader, char *text, LoadedList *loaded) {
    Case test_case;
    if (read_amber_script(reader, text, &test_case)) {
        LIST_PUSH(reader->arena, loaded, (Loaded){.test_case = test_case});
        return true;
    }
    if (reader->error->kind != ERROR_UNSUPPORTED)
        return false;
    add_loaded(reader, (Shader){.entry = "script", .stage = STAGE_OTHER}, loaded)->error =
        *reader->error;
    reader->error->kind = ERROR_NONE;
    return true;
}

static bool load_any(const Reader *reader, Bytes bytes, LoadedList *loaded, Text *others) {
    if (bytes.size == 0)
        return fail(reader->error, ERROR_INPUT, "the file is empty");
    if (is_spirv_binary(bytes)) {
        Shader shader = {};
        return read_spirv_binary(reader, bytes, &shader.words) &&
               add_entry_points(reader, shader, loaded, others);
    }
    char *text;
    if (!text_decode(reader->arena, bytes, &text, reader->error))
        return error_prefix(reader->error, "not a shader: it lacks SPIR-V's magic number");
    if (strstr(text, "\x1b["))
        return fail(reader->error, ERROR_INPUT, "it holds a terminal's colour codes");
    if (is_amber_script(reader->path, text))
        return load_script(reader, text, loaded);
    if (!is_spirv_text(text))
        return load_glsl(reader, text, loaded, others);

    Modules modules = {};
    if (!read_spirv_text(reader, text, &modules))
        return false;
    for (uint32_t i = 0; i < modules.count; i++)
        if (!add_entry_points(reader, (Shader){.words = modules.items[i]}, loaded, others))
            return false;
    return true;
}

bool load_bytes(Arena *arena, const char *path, Bytes bytes, const LoadOptions *options,
                LoadedList *loaded, Error *error) {
    Reader reader = {arena, arena_strdup(arena, path), options, .error = error};
    if (options->target_env &&
        !version_from_environment(options->target_env, &reader.version, error))
        return false;
    *loaded = (LoadedList){};
    Text others = {};
    if (!load_any(&reader, bytes, loaded, &others))
        return error_prefix(error, "%s", path);
    if (loaded->count == 0)
        return fail(error, ERROR_INPUT, "%s: no entry point is named '%s'; it has %s", path,
                    options->entry, text_string(&others));
    return true;
}

bool load_file(Arena *arena, const char *path, const LoadOptions *options, LoadedList *loaded,
               Error *error) {
    Bytes bytes;
    return file_read(arena, path, &bytes, error) &&
           load_bytes(arena, path, bytes, options, loaded, error);
}

bool load_wants(const char *path) {
    static const char *const endings[] = {".spv",    ".spvasm", ".spirv",
                                          ".spvtxt", ".amber",  ".vkscript"};
    const char *ending = strrchr(path, '.');
    for (size_t i = 0; ending && i < COUNT_OF(endings); i++)
        if (strcasecmp(ending, endings[i]) == 0)
            return true;
    return has_glsl_name(path);
}
