// AmberScript's shaders, buffers, images, samplers and structures.
#include "core/limits.h"
#include "core/suggest.h"
#include "core/text_file.h"
#include "corpus/amber/names.h"
#include "corpus/inputs/picture.h"

enum { MAX_NAMES = 1 << 12 };

static const char *const kind_names[] = {"shader",   "buffer",    "sampler",
                                         "pipeline", "structure", "virtual file"};

void *names_find(const Names *names, NameKind kind, const char *name) {
    for (uint32_t i = 0; i < names->list.count; i++)
        if (names->list.items[i].kind == kind && strcmp(names->list.items[i].name, name) == 0)
            return names->list.items[i].thing;
    return nullptr;
}

void names_add(Names *names, NameKind kind, const char *name, void *thing) {
    if (names_find(names, kind, name))
        script_error(names->script, "there is already a %s named %s", kind_names[kind], name);
    if (names->list.count == MAX_NAMES)
        script_unsupported(names->script, "a script of more than %d declarations", MAX_NAMES);
    LIST_PUSH(names->script->arena, &names->list, (Named){kind, name, thing});
}

static const char *take_name(Script *script) {
    const char *name = take_word(script, "a name");
    const size_t length = strlen(name);
    return length > 2 && name[0] == '"' ? arena_strndup(script->arena, name + 1, length - 2) : name;
}

void *names_take(const Names *names, NameKind kind) {
    Script *script = names->script;
    const char *name = take_name(script);
    void *thing = names_find(names, kind, name);
    if (thing)
        return thing;
    Strings known = {};
    for (uint32_t i = 0; i < names->list.count; i++)
        if (names->list.items[i].kind == kind)
            LIST_PUSH(script->arena, &known, names->list.items[i].name);
    script_error(script, "no %s is named %s%s", kind_names[kind], name,
                 suggestion(script->arena, name, &known));
}

static Bytes take_file(Script *script, bool is_text) {
    const char *path = path_beside(script->arena, script->reader->path, take_name(script));
    Bytes bytes;
    char *text;
    if (!file_exists(path))
        script_error(script, "there is no file %s", path);
    if (!file_read(script->arena, path, &bytes, script->bailout.error) ||
        (is_text && !text_decode(script->arena, bytes, &text, script->bailout.error)))
        script_failed(script);
    script_memory(script, bytes.size); // counts it against the limit
    return is_text ? (Bytes){(const uint8_t *)text, strlen(text)} : bytes;
}

static Bytes take_body(Script *script) {
    const char *text = take_lines_until(script, "END");
    expect_word(script, "END");
    return (Bytes){(const uint8_t *)text, strlen(text)};
}

void declare_file(Names *names) {
    const char *name = take_name(names->script);
    const Bytes body = take_body(names->script);
    names_add(names, NAME_FILE, name, arena_copy(names->script->arena, &body, sizeof body));
}

void declare_shader(Names *names) {
    Script *script = names->script;
    const char *type = take_word(script, "the shader's type");
    const uint32_t stage = word_index(type, "compute vertex fragment multi");
    if (stage == NONE)
        script_unsupported(script, "SHADER %s", type);
    ScriptShader *shader = NEW(script->arena, ScriptShader);
    *shader = (ScriptShader){take_name(script), (Stage)stage, .line = script->line};
    names_add(names, NAME_SHADER, shader->name, shader);
    if (accept_word(script, "PASSTHROUGH")) {
        *shader = passthrough_shader(shader->name);
        return;
    }
    const char *format = take_word(script, "the shader's format");
    const uint32_t kind = word_index(format, "GLSL SPIRV-ASM SPIRV-HEX SPIRV-BIN");
    if (kind == NONE || (kind == SOURCE_GLSL && stage == STAGE_OTHER))
        script_unsupported(script, "SHADER %s in %s", type, format);
    shader->kind = (SourceKind)kind;
    if (accept_word(script, "TARGET_ENV") &&
        !version_from_environment(take_name(script), &shader->version, script->bailout.error))
        script_failed(script);
    if (kind >= SOURCE_HEX)
        shader->version = 0;
    if (accept_word(script, "FILE"))
        shader->source = take_file(script, kind != SOURCE_BINARY);
    else if (accept_word(script, "VIRTUAL_FILE"))
        shader->source = *(const Bytes *)names_take(names, NAME_FILE);
    else
        shader->source = take_body(script);
}

// --- Types

// A structure is laid out in both ways, since the buffer that uses it says which.
typedef struct {
    DataType layouts[2];
} Structure;

static DataType type_named(const Names *names, const char *name, bool std140) {
    const Structure *structure = names_find(names, NAME_STRUCTURE, name);
    DataType type;
    if (structure)
        return structure->layouts[std140];
    if (type_of_amberscript(names->script, name, std140, &type))
        return type;
    if (!strchr(name, '_'))
        script_error(names->script, "'%s' is not a type", name);
    return type_of_format(names->script, name);
}

void declare_structure(Names *names) {
    Script *script = names->script;
    const char *name = take_name(script);
    const uint32_t stride = accept_word(script, "STRIDE") ? take_count(script) : 0;
    Structure *structure = NEW(script->arena, Structure);
    *structure = (Structure){{{name, .alignment = 1}, {name, .alignment = 16}}};
    while (next_line(script) && !accept_word(script, "END")) {
        const char *type = take_word(script, "a type");
        take_word(script, "the member's name");
        const uint32_t offset = accept_word(script, "OFFSET") ? take_count(script) : NONE;
        if (line_has_more(script))
            script_unsupported(script, "STRUCT with %s", take_word(script, "a word"));
        for (uint32_t std140 = 0; std140 < 2; std140++) {
            const DataType member = type_named(names, type, std140);
            type_add_member(script, &structure->layouts[std140], &member, offset);
        }
    }
    for (uint32_t std140 = 0; std140 < 2; std140++) {
        DataType *type = &structure->layouts[std140];
        if (type->fields.count == 0 || stride > LIMIT_VARIABLE_BYTES)
            script_error(script, "the structure is empty or too large");
        type->size = stride >= type->size
                         ? stride
                         : (type->size + type->alignment - 1) / type->alignment * type->alignment;
    }
    names_add(names, NAME_STRUCTURE, name, structure);
}

// --- Buffers

static Bytes take_text_file(Script *script, const DataType *type) {
    char *text = (char *)take_file(script, true).data;
    const Script outer = *script;
    script->at = text;
    const Bytes data = take_data(script, type, true);
    script->at = outer.at;
    script->line = outer.line;
    return data;
}

static Bytes take_buffer_file(Script *script, Buffer *buffer) {
    if (accept_word(script, "TEXT"))
        return take_text_file(script, &buffer->type);
    if (accept_word(script, "BINARY"))
        return take_file(script, false);
    accept_word(script, "PNG");
    Bytes bytes = take_file(script, false);
    Image *image = &buffer->image;
    if (!picture_decode(script->arena, &bytes, &image->width, &image->height,
                        script->bailout.error))
        script_failed(script);
    return bytes;
}

// Returns the SIZE, or 0.
static uint64_t take_shape(const Names *names, Buffer *buffer) {
    Script *script = names->script;
    Image *image = &buffer->image;
    const char *type = nullptr;
    bool std140 = false;
    uint64_t elements = 0;
    struct {
        const char *word;
        uint32_t *count;
    } const counts[] = {{"WIDTH", &image->width},
                        {"HEIGHT", &image->height},
                        {"DEPTH", &image->depth},
                        {"MIP_LEVELS", &image->levels},
                        {"SAMPLES", &image->samples}};
    for (const char *before = nullptr; before != script->at;) {
        line_has_more(script);
        before = script->at;
        if (accept_word(script, "DATA_TYPE") || accept_word(script, "FORMAT"))
            type = take_word(script, "a type");
        std140 = accept_word(script, "STD140") || (!accept_word(script, "STD430") && std140);
        elements = accept_word(script, "SIZE") ? take_count(script) : elements;
        image->dim = accept_word(script, "DIM_1D")   ? SpvDim1D
                     : accept_word(script, "DIM_2D") ? SpvDim2D
                     : accept_word(script, "DIM_3D") ? SpvDim3D
                                                     : image->dim;
        for (size_t i = 0; i < COUNT_OF(counts); i++)
            if (accept_word(script, counts[i].word) &&
                (*counts[i].count = take_count(script)) - 1 >= 1 << 16)
                script_error(script, "%s must be from 1 to %d", counts[i].word, 1 << 16);
    }
    if (!type)
        script_error(script, "%s needs a DATA_TYPE or a FORMAT", buffer->name);
    if (image->levels > 17 || image->samples > 64 || (image->samples & (image->samples - 1)))
        script_error(script, "%s has a wrong number of levels or samples", buffer->name);
    buffer->type = type_named(names, type, std140);
    return elements;
}

void declare_buffer(Names *names, bool is_image) {
    Script *script = names->script;
    Buffer *buffer = buffer_create(script, take_name(script));
    names_add(names, NAME_BUFFER, buffer->name, buffer);
    Image *image = &buffer->image;
    *image =
        (Image){.dim = SpvDim2D, .height = 1, .depth = 1, .layers = 1, .levels = 1, .samples = 1};
    uint64_t elements = take_shape(names, buffer);
    if (is_image && image->width == 0)
        script_error(script, "%s needs a WIDTH", buffer->name);
    if (image->width)
        elements = MIN((uint64_t)image->width * image->height * image->depth, UINT32_MAX);

    Bytes data = {};
    if (accept_word(script, "DATA"))
        data = take_data(script, &buffer->type, true);
    else if (accept_word(script, "FILL"))
        data = make_series(script, &buffer->type, elements, false);
    else if (accept_word(script, "SERIES_FROM"))
        data = make_series(script, &buffer->type, elements, true);
    else if (accept_word(script, "FILE"))
        data = take_buffer_file(script, buffer);
    if (image->width && image->samples > 1 && data.size)
        script_unsupported(script, "data for an image with SAMPLES");
    // Files and lists set their own size, but an image keeps its shape.
    if (image->width || data.size == 0)
        buffer_grow(script, buffer, elements * buffer->type.size);
    buffer_write(script, buffer, 0, data);
}

// --- Samplers

void declare_sampler(Names *names) {
    static const char filters[] = "nearest linear";
    static const char addresses[] =
        "repeat mirrored_repeat clamp_to_edge clamp_to_border mirrored_clamp_to_edge";
    Script *script = names->script;
    Resource resource = {RESOURCE_SAMPLER, take_name(script), .given = true, .sampler.max_lod = 1};
    Sampler *sampler = &resource.sampler;
    while (line_has_more(script)) {
        enum { U, V, W, MAG, MIN, BORDER, MIN_LOD, MAX_LOD, NORMAL, UNNORMAL, COMPARE, COMPARE_OP };
        const uint32_t setting = take_choice(
            script,
            "ADDRESS_MODE_U ADDRESS_MODE_V ADDRESS_MODE_W MAG_FILTER MIN_FILTER BORDER_COLOR "
            "MIN_LOD MAX_LOD NORMALIZED_COORDS UNNORMALIZED_COORDS COMPARE COMPARE_OP");
        switch (setting) {
        case MAG: sampler->mag_filter = take_choice(script, filters); break;
        case MIN: sampler->min_filter = take_choice(script, filters); break;
        case MIN_LOD: sampler->min_lod = (float)take_real(script); break;
        case MAX_LOD: sampler->max_lod = (float)take_real(script); break;
        case NORMAL:
        case UNNORMAL: sampler->unnormalised = setting == UNNORMAL; break;
        case COMPARE: take_choice(script, "on off"); break;
        case BORDER:
            sampler->border = take_choice(script, "float_transparent_black int_transparent_black "
                                                  "float_opaque_black int_opaque_black "
                                                  "float_opaque_white int_opaque_white");
            break;
        case COMPARE_OP:
            sampler->compare = take_choice(script, "never less equal less_or_equal greater "
                                                   "not_equal greater_or_equal always");
            break;
        default: sampler->address[setting] = take_choice(script, addresses);
        }
    }
    if (sampler->unnormalised)
        sampler->min_lod = sampler->max_lod = 0;
    if (!(sampler->min_lod <= sampler->max_lod))
        script_error(script, "MIN_LOD is above MAX_LOD");
    const uint32_t index = case_add_resource(script->arena, script->test_case, resource);
    names_add(names, NAME_SAMPLER, resource.name, arena_copy(script->arena, &index, sizeof index));
}
