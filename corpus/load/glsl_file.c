// GLSL files: which stage they are for, and what the linked glslang makes of them.
#include "core/glslang.h"
#include "core/text_file.h"
#include "corpus/load/readers.h"

#include <stdio.h>

typedef struct {
    const char *part; // of a file's name, between dots
    const char *name; // as `#pragma shader_stage` has it
    Stage stage;
} StageName;

static const StageName stage_names[] = {
    {"comp", "compute", STAGE_COMPUTE},   {"vert", "vertex", STAGE_VERTEX},
    {"frag", "fragment", STAGE_FRAGMENT}, {"cs", "compute", STAGE_COMPUTE},
    {"vs", "vertex", STAGE_VERTEX},       {"fs", "fragment", STAGE_FRAGMENT},
    {"geom", "geometry", STAGE_OTHER},    {"tesc", "tesscontrol", STAGE_OTHER},
    {"tese", "tesseval", STAGE_OTHER},    {"mesh", "mesh", STAGE_OTHER},
    {"task", "task", STAGE_OTHER},        {"rgen", "raygen", STAGE_OTHER},
    {"rint", "intersect", STAGE_OTHER},   {"rahit", "anyhit", STAGE_OTHER},
    {"rchit", "closest", STAGE_OTHER},    {"rmiss", "miss", STAGE_OTHER},
    {"rcall", "callable", STAGE_OTHER},
};

// "a.frag", "a.frag.glsl", "a_frag.glsl" and "frag.glsl" all name a stage.
static const StageName *stage_by_path(const char *path) {
    size_t end = strlen(path);
    const bool generic = end >= 5 && strcasecmp(path + end - 5, ".glsl") == 0;
    end -= generic ? 5 : 0;
    size_t start = end;
    while (start && !strchr(generic ? "./_-" : "./", path[start - 1]))
        start--;
    if (!generic && (start == 0 || path[start - 1] != '.'))
        return nullptr;
    for (size_t i = 0; i < COUNT_OF(stage_names); i++)
        if (strlen(stage_names[i].part) == end - start &&
            strncasecmp(path + start, stage_names[i].part, end - start) == 0)
            return &stage_names[i];
    return nullptr;
}

static const StageName *stage_by_source(const char *source) {
    const char *pragma = strstr(source, "#pragma shader_stage");
    char name[16] = "";
    if (pragma)
        sscanf(pragma, "#pragma shader_stage ( %15[a-z]", name);
    else if (strstr(source, "local_size_"))
        strcpy(name, "compute");
    else if (strstr(source, "gl_FragCoord"))
        strcpy(name, "fragment");
    for (size_t i = 0; i < COUNT_OF(stage_names); i++)
        if (strcmp(name, stage_names[i].name) == 0)
            return &stage_names[i];
    return nullptr;
}

bool has_glsl_name(const char *path) {
    return stage_by_path(path) != nullptr;
}

bool glsl_stage_of(const Reader *reader, const char *source, Stage *stage) {
    const StageName *found = stage_by_path(reader->path);
    if (!found)
        found = stage_by_source(source);
    if (!found && !strstr(source, "#version"))
        return fail(reader->error, ERROR_INPUT,
                    "not a shader: it is not SPIR-V, GLSL with a #version, or an Amber script");
    if (!found)
        return fail(reader->error, ERROR_INPUT,
                    "the stage of this GLSL is unknown: name the file .comp, .vert or .frag, or "
                    "add a line such as #pragma shader_stage(fragment)");
    if (found->stage == STAGE_OTHER)
        return fail(reader->error, ERROR_UNSUPPORTED,
                    "the %s stage is not supported, only compute, vertex and fragment",
                    found->name);
    *stage = found->stage;
    return true;
}

bool read_glsl(const Reader *reader, const char *source, Shader *shader) {
    GlslOptions options = {
        .stage = shader->stage,
        .version = reader->version ? reader->version : SPIRV_VERSION(1, 3),
        .path = reader->path,
        .defines = reader->options->defines,
        .include_folders = reader->options->include_folders,
        .lines = true,
    };
    while (!glsl_compile(reader->arena, source, &options, &shader->words, reader->error)) {
        const char *message = reader->error->message;
        const bool wants_later = strstr(message, "SPIR-V") || strstr(message, "spirv");
        if (reader->version || !wants_later || options.version == SPIRV_VERSION(1, 6)) {
            reader->error->kind = ERROR_INVALID;
            return error_prefix(reader->error, "invalid GLSL");
        }
        options.version += SPIRV_VERSION(0, 1);
    }
    // A case stands alone, so what other files and the command line add goes into its text.
    const bool alone = options.defines.count == 0 && !glsl_has_include(source);
    shader->glsl = alone ? source : glsl_expand(reader->arena, source, &options, reader->error);
    return shader->glsl != nullptr;
}
