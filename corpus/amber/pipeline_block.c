// AmberScript's PIPELINE and DERIVE_PIPELINE, up to their END.
#include "corpus/amber/names.h"

static void read_attach(const Names *names, Pipeline *pipeline) {
    Script *script = names->script;
    Attachment attachment = {.shader = names_take(names, NAME_SHADER)};
    Stage stage = attachment.shader->stage;
    if (accept_word(script, "TYPE"))
        stage = (Stage)take_choice(script, "compute vertex fragment");
    if (stage == STAGE_OTHER)
        script_error(script, "a multi shader is attached with a TYPE");
    if (accept_word(script, "ENTRY_POINT"))
        attachment.entry = take_word(script, "the entry point");
    while (accept_word(script, "SPECIALIZE")) {
        const uint32_t id = take_count(script);
        expect_word(script, "AS");
        const bool is_float = take_choice(script, "float uint32 int32") == 0;
        LIST_PUSH(script->arena, &attachment.specialisations,
                  (Specialisation){id, take_bits(script, is_float ? SCALAR_F32 : SCALAR_U32)});
    }
    pipeline->stages[stage] = attachment;
}

static void set_located(Script *script, LocatedList *list, Located located) {
    if (located.location >= 32)
        script_error(script, "a LOCATION is below 32");
    uint32_t at = 0;
    while (at < list->count && list->items[at].location != located.location)
        at++;
    if (at == list->count)
        LIST_PUSH(script->arena, list, located);
    list->items[at] = located;
}

static void take_base_level(Script *script) {
    if (accept_word(script, "BASE_MIP_LEVEL") && take_count(script) != 0)
        script_unsupported(script, "BASE_MIP_LEVEL");
}

typedef LIST(Descriptor) Descriptors;

// Reads from DESCRIPTOR_SET on, for all the elements of one binding.
static void bind_descriptors(Script *script, Pipeline *pipeline, Descriptors *elements) {
    if (accept_word(script, "KERNEL"))
        script_unsupported(script, "BIND KERNEL");
    expect_word(script, "DESCRIPTOR_SET");
    const uint32_t set = take_count(script);
    expect_word(script, "BINDING");
    const uint32_t binding = take_count(script);
    take_base_level(script);
    while (line_has_more(script)) {
        const bool is_range = take_choice(script, "DESCRIPTOR_RANGE DESCRIPTOR_OFFSET OFFSET") == 0;
        for (uint32_t i = 0; i < elements->count; i++) {
            if (is_range)
                elements->items[i].range = accept_word(script, "-1") ? 0 : take_count(script);
            else
                elements->items[i].offset += take_count(script);
        }
    }
    for (uint32_t i = 0; i < elements->count; i++) {
        Descriptor descriptor = elements->items[i];
        descriptor.set = set;
        descriptor.binding = binding;
        descriptor.element = i;
        pipeline_bind(script, pipeline, descriptor);
    }
}

static bool keyword_is_next(Script *script, const char *word) {
    char *const at = script->at;
    const uint32_t line = script->line;
    const bool found = accept_word(script, word);
    script->at = at;
    script->line = line;
    return found;
}

static void read_bind_samplers(const Names *names, Pipeline *pipeline) {
    Script *script = names->script;
    Descriptors elements = {};
    do
        LIST_PUSH(script->arena, &elements,
                  (Descriptor){.sampler = *(const uint32_t *)names_take(names, NAME_SAMPLER)});
    while (!keyword_is_next(script, "DESCRIPTOR_SET") && !keyword_is_next(script, "KERNEL"));
    bind_descriptors(script, pipeline, &elements);
}

static void read_bind_buffers(const Names *names, Pipeline *pipeline) {
    static const struct {
        const char *name;
        View view;
        bool is_writable;
    } uses[] = {
        {"uniform", VIEW_BUFFER, false},
        {"uniform_dynamic", VIEW_BUFFER, false},
        {"storage", VIEW_BUFFER, true},
        {"storage_dynamic", VIEW_BUFFER, true},
        {"uniform_texel_buffer", VIEW_TEXELS, false},
        {"storage_texel_buffer", VIEW_TEXELS, true},
        {"storage_image", VIEW_IMAGE, true},
        {"sampled_image", VIEW_IMAGE, false},
        {"combined_image_sampler", VIEW_IMAGE, false},
    };
    Script *script = names->script;
    Descriptors elements = {};
    do
        LIST_PUSH(script->arena, &elements,
                  (Descriptor){.buffer = names_take(names, NAME_BUFFER), .sampler = NONE});
    while (!accept_word(script, "AS"));

    if (accept_word(script, "push_constant")) {
        pipeline->push_constants = elements.items[0].buffer;
        return;
    }
    if (accept_word(script, "color")) {
        expect_word(script, "LOCATION");
        set_located(script, &pipeline->colours,
                    (Located){take_count(script), .buffer = elements.items[0].buffer});
        take_base_level(script);
        return;
    }
    size_t use = 0;
    while (use < COUNT_OF(uses) && !accept_word(script, uses[use].name))
        use++;
    if (use == COUNT_OF(uses))
        script_unsupported(script, "BIND BUFFER AS %s", take_word(script, "the buffer's use"));
    const uint32_t sampler =
        accept_word(script, "SAMPLER") ? *(const uint32_t *)names_take(names, NAME_SAMPLER) : NONE;
    for (uint32_t i = 0; i < elements.count; i++) {
        elements.items[i].view = uses[use].view;
        elements.items[i].is_writable = uses[use].is_writable;
        elements.items[i].sampler = sampler;
    }
    bind_descriptors(script, pipeline, &elements);
}

static void read_bind(const Names *names, Pipeline *pipeline) {
    const char *what = take_word(names->script, "what to bind");
    const uint32_t kind = word_index(what, "BUFFER BUFFER_ARRAY SAMPLER SAMPLER_ARRAY");
    if (kind == NONE)
        script_unsupported(names->script, "BIND %s", what);
    (kind < 2 ? read_bind_buffers : read_bind_samplers)(names, pipeline);
}

static void read_vertex_data(const Names *names, Pipeline *pipeline) {
    Script *script = names->script;
    Located attribute = {.buffer = names_take(names, NAME_BUFFER)};
    DataType type = attribute.buffer->type;
    expect_word(script, "LOCATION");
    attribute.location = take_count(script);
    while (line_has_more(script)) {
        enum { OFFSET, STRIDE, FORMAT, RATE };
        const uint32_t setting = take_choice(script, "OFFSET STRIDE FORMAT RATE");
        if (setting == FORMAT)
            type = type_of_format(script, take_word(script, "a format"));
        else if (setting != RATE)
            *(setting == OFFSET ? &attribute.offset : &attribute.stride) = take_count(script);
        else
            attribute.is_by_instance = take_choice(script, "vertex instance");
    }
    if (!type.format)
        script_unsupported(script, "VERTEX_DATA of %s", type.name);
    attribute.format = type.format;
    attribute.stride = attribute.stride ? attribute.stride : type.size;
    set_located(script, &pipeline->attributes, attribute);
}

static void read_viewport(Script *script, Pipeline *pipeline) {
    for (uint32_t i = 0; i < 4; i++) {
        if (i == 2)
            expect_word(script, "SIZE");
        pipeline->viewport[i] = take_real(script);
        if (!(pipeline->viewport[i] > -1e6 && pipeline->viewport[i] < 1e6))
            script_error(script, "the viewport is out of range");
    }
    pipeline->has_viewport = true;
    while (line_has_more(script)) {
        double *depth = &pipeline->depth_range[take_choice(script, "MIN_DEPTH MAX_DEPTH")];
        *depth = take_real(script);
        if (!(*depth >= 0 && *depth <= 1))
            script_unsupported(script, "a VIEWPORT depth outside 0 to 1");
    }
}

// Every backend fills its subgroups, and has one size of them.
static void read_subgroup(const Names *names) {
    Script *script = names->script;
    names_take(names, NAME_SHADER);
    while (next_line(script) && !accept_word(script, "END")) {
        if (take_choice(script, "REQUIRED_SIZE FULLY_POPULATED VARYING_SIZE"))
            take_choice(script, "on off");
        else
            script_unsupported(script, "SUBGROUP with REQUIRED_SIZE");
    }
}

// The passes are for this pipeline alone, so it gets a copy of the shader.
static void read_optimisation(const Names *names, Pipeline *pipeline) {
    Script *script = names->script;
    const ScriptShader *original = names_take(names, NAME_SHADER);
    ScriptShader *copy = arena_copy(script->arena, original, sizeof *original);
    copy->compiled = (Shader){};
    while (next_line(script) && !accept_word(script, "END"))
        LIST_PUSH(script->arena, &copy->passes, take_word(script, "a pass"));
    for (Stage stage = 0; stage < STAGE_OTHER; stage++)
        if (pipeline->stages[stage].shader && pipeline->stages[stage].shader->name == copy->name)
            pipeline->stages[stage].shader = copy;
}

static void read_setting(const Names *names, Pipeline *pipeline) {
    Script *script = names->script;
    if (accept_word(script, "ATTACH")) {
        read_attach(names, pipeline);
    } else if (accept_word(script, "BIND")) {
        read_bind(names, pipeline);
    } else if (accept_word(script, "VERTEX_DATA")) {
        read_vertex_data(names, pipeline);
    } else if (accept_word(script, "INDEX_DATA")) {
        pipeline->indices = names_take(names, NAME_BUFFER);
    } else if (accept_word(script, "FRAMEBUFFER_SIZE")) {
        pipeline->width = take_count(script);
        pipeline->height = take_count(script);
    } else if (accept_word(script, "VIEWPORT")) {
        read_viewport(script, pipeline);
    } else if (accept_word(script, "SUBGROUP")) {
        read_subgroup(names);
    } else if (accept_word(script, "SHADER_OPTIMIZATION")) {
        read_optimisation(names, pipeline);
    } else {
        const char *command = take_word(script, "a command");
        if (strcmp(command, "POLYGON_MODE") != 0 || !accept_word(script, "fill"))
            script_unsupported(script, "%s", command);
    }
}

#define OWN_COPY(arena, list) ((list)->capacity = (list)->count, LIST_RESERVE(arena, list, 1U))

void declare_pipeline(Names *names, bool is_derived) {
    Script *script = names->script;
    Pipeline *pipeline = NEW(script->arena, Pipeline);
    const char *type = is_derived ? "compute" : take_word(script, "the pipeline's type");
    if (word_index(type, "compute graphics") == NONE)
        script_unsupported(script, "PIPELINE %s", type);
    const char *name = take_word(script, "the pipeline's name");
    *pipeline = pipeline_with_defaults(name, type[0] == 'g');
    if (is_derived) {
        expect_word(script, "FROM");
        *pipeline = *(const Pipeline *)names_take(names, NAME_PIPELINE);
        OWN_COPY(script->arena, &pipeline->descriptors);
        OWN_COPY(script->arena, &pipeline->colours);
        OWN_COPY(script->arena, &pipeline->attributes);
    }
    for (end_line(script); next_line(script) && !accept_word(script, "END"); end_line(script))
        read_setting(names, pipeline);
    pipeline_size_attachments(script, pipeline);
    names_add(names, NAME_PIPELINE, name, pipeline);
}
