// VkScript: sections that set up one pipeline, and a [test] section of commands.
#include "corpus/amber/script.h"

typedef struct {
    Script *script;
    Pipeline pipeline;
    Buffer *framebuffer;
    Tolerances tolerances;
} VkScript;

static bool section_has_more(Script *script) {
    return next_line(script) && script->at[0] != '[';
}

// --- Setting up

static void read_requirements(VkScript *state) {
    Script *script = state->script;
    for (; section_has_more(script); end_line(script)) {
        if (accept_word(script, "framebuffer")) {
            state->framebuffer->type = type_of_format(script, take_word(script, "a format"));
        } else if (accept_word(script, "fbsize")) {
            state->pipeline.width = take_count(script);
            state->pipeline.height = take_count(script);
        } else {
            while (line_has_more(script))
                require_feature(script, take_word(script, "a name"));
        }
    }
}

static void read_shader(VkScript *state, const char *section) {
    Script *script = state->script;
    const char *type = arena_strndup(script->arena, section, strcspn(section, " "));
    const uint32_t stage = word_index(type, "compute vertex fragment");
    if (stage == NONE)
        script_unsupported(script, "[%s]", section);
    ScriptShader *shader = NEW(script->arena, ScriptShader);
    *shader = (ScriptShader){arena_printf(script->arena, "[%s]", section), (Stage)stage,
                             strstr(section, " hex")     ? SOURCE_HEX
                             : strstr(section, " spirv") ? SOURCE_TEXT
                                                         : SOURCE_GLSL,
                             .line = script->line};
    char *text = take_lines_until(script, "[");
    shader->source = (Bytes){(const uint8_t *)text, strlen(text)};
    if (strstr(section, " passthrough"))
        *shader = passthrough_shader(shader->name);
    state->pipeline.stages[stage].shader = shader;
}

static void read_vertex_data(VkScript *state) {
    Script *script = state->script;
    LocatedList *attributes = &state->pipeline.attributes;
    for (section_has_more(script); number_is_next(script);) {
        Located attribute = {take_count(script), .buffer = buffer_create(script, "[vertex data]")};
        attribute.buffer->type = type_of_format(script, take_word(script, "a format") + 1);
        attribute.format = attribute.buffer->type.format;
        attribute.stride = attribute.buffer->type.size;
        LIST_PUSH(script->arena, attributes, attribute);
    }
    for (; section_has_more(script); end_line(script)) {
        for (uint32_t i = 0; i < attributes->count; i++) {
            Buffer *buffer = attributes->items[i].buffer;
            uint8_t element[32] = {};
            for (uint32_t f = 0; f < buffer->type.fields.count; f++) {
                const DataField field = buffer->type.fields.items[f];
                scalar_store(field.scalar, element + field.offset, take_bits(script, field.scalar));
            }
            buffer_write(script, buffer, buffer->bytes.count, (Bytes){element, buffer->type.size});
        }
    }
}

static void read_indices(VkScript *state) {
    Script *script = state->script;
    Buffer *buffer = state->pipeline.indices = buffer_create(script, "[indices]");
    buffer->type = type_of_vkscript(script, "uint", false);
    while (section_has_more(script))
        buffer_write(script, buffer, buffer->bytes.count, take_data(script, &buffer->type, false));
}

// --- Buffers

static Buffer *take_binding(VkScript *state, bool is_storage) {
    Script *script = state->script;
    Descriptor descriptor = {
        .binding = take_count(script), .sampler = NONE, .is_writable = is_storage};
    if (script->at[0] == ':') {
        script->at++;
        descriptor.set = descriptor.binding;
        descriptor.binding = take_count(script);
    }
    for (uint32_t i = 0; i < state->pipeline.descriptors.count; i++) {
        const Descriptor *known = &state->pipeline.descriptors.items[i];
        if (known->set == descriptor.set && known->binding == descriptor.binding)
            return known->buffer;
    }
    descriptor.buffer = buffer_create(
        script, arena_printf(script->arena, "%u:%u", descriptor.set, descriptor.binding));
    pipeline_bind(script, &state->pipeline, descriptor);
    return descriptor.buffer;
}

// Amber counts a buffer's size in elements of whatever type is first used with it.
static void size_by_type(Script *script, Buffer *buffer, const DataType *type) {
    if (buffer->type.size == 0 && type)
        buffer->type = *type;
    buffer_grow(script, buffer, (uint64_t)buffer->element_count * MAX(buffer->type.size, 1));
}

static void read_subdata(Script *script, Buffer *buffer, bool std140) {
    const DataType type = type_of_vkscript(script, take_word(script, "a type"), std140);
    const uint32_t offset = take_count(script);
    size_by_type(script, buffer, &type);
    buffer_write(script, buffer, offset, take_data(script, &type, false));
}

static void read_ssbo(VkScript *state) {
    Script *script = state->script;
    Buffer *buffer = take_binding(state, true);
    if (accept_word(script, "subdata")) {
        read_subdata(script, buffer, false);
        return;
    }
    buffer->element_count = take_count(script);
    size_by_type(script, buffer, nullptr);
}

static void read_uniform(VkScript *state) {
    const bool is_buffer = accept_word(state->script, "ubo");
    if (!is_buffer && !state->pipeline.push_constants)
        state->pipeline.push_constants = buffer_create(state->script, "push");
    read_subdata(state->script,
                 is_buffer ? take_binding(state, false) : state->pipeline.push_constants,
                 is_buffer);
}

// --- Probes and draws

static void read_probe_ssbo(VkScript *state) {
    enum { FUZZY = COMPARE_GREATER_OR_EQUAL + 1 };
    Script *script = state->script;
    const DataType type = type_of_vkscript(script, take_word(script, "a type"), false);
    Buffer *buffer = take_binding(state, true);
    size_by_type(script, buffer, &type);
    const uint32_t offset = take_count(script);
    const uint32_t comparison = take_choice(script, "== != < <= > >= ~=");
    expect_values(script, buffer, &type, offset, comparison == FUZZY ? COMPARE_EQUAL : comparison,
                  comparison == FUZZY ? &state->tolerances : nullptr);
}

// The framebuffer takes memory only in a script that uses it.
static const Pipeline *graphics(VkScript *state) {
    pipeline_size_attachments(state->script, &state->pipeline);
    return &state->pipeline;
}

static void read_probe(VkScript *state, bool is_relative) {
    Script *script = state->script;
    if (accept_word(script, "ssbo")) {
        read_probe_ssbo(state);
        return;
    }
    const uint32_t sides[] = {graphics(state)->width, state->pipeline.height};
    const bool is_all = accept_word(script, "all"), is_rectangle = accept_word(script, "rect");
    const uint32_t channels = 3 + take_choice(script, "rgb rgba");
    uint32_t rectangle[] = {0, 0, is_all ? sides[0] : 1, is_all ? sides[1] : 1};
    for (uint32_t i = 0; !is_all && i < (is_rectangle ? 4 : 2); i++) {
        const float pixels = (float)take_real(script) * (is_relative ? (float)sides[i % 2] : 1);
        rectangle[i] = (uint32_t)scalar_from_double(SCALAR_U32, pixels);
    }
    double colour[4];
    for (uint32_t i = 0; i < channels; i++)
        colour[i] = take_real(script);
    expect_colour(script, state->framebuffer, rectangle, colour, channels, &state->tolerances);
}

static ArrayDraw take_array_draw(Script *script) {
    ArrayDraw draw = {.is_indexed = accept_word(script, "indexed"), .instances = 1};
    const bool is_instanced = accept_word(script, "instanced");
    draw.is_indexed |= accept_word(script, "indexed");
    draw.topology = take_word(script, "the topology");
    draw.first = take_count(script);
    draw.count = take_count(script);
    if (is_instanced && number_is_next(script))
        draw.instances = take_count(script);
    return draw;
}

static void read_draw(VkScript *state) {
    Script *script = state->script;
    const Pipeline *pipeline = graphics(state);
    if (take_choice(script, "rect arrays")) {
        draw_arrays(script, pipeline, take_array_draw(script));
        return;
    }
    const bool in_pixels = accept_word(script, "ortho");
    if (accept_word(script, "patch"))
        script_unsupported(script, "draw rect patch");
    const double sides[] = {pipeline->width, pipeline->height};
    double rectangle[4];
    for (uint32_t i = 0; i < 4; i++) {
        rectangle[i] = take_real(script);
        if (in_pixels)
            rectangle[i] = rectangle[i] / sides[i % 2] * 2 - (i < 2);
    }
    draw_grid(script, pipeline, rectangle, nullptr);
}

static void read_clear(VkScript *state) {
    Script *script = state->script;
    if (accept_word(script, "color"))
        for (uint32_t i = 0; i < 4; i++)
            state->pipeline.clear_colour[i] = (float)take_real(script);
    else if (accept_word(script, "depth") || accept_word(script, "stencil"))
        take_real(script); // nothing is tested against them
    else
        pipeline_clear(script, graphics(state));
}

static void read_command(VkScript *state) {
    enum { COMPUTE, VERTEX, FRAGMENT, SSBO, UNIFORM, PROBE, RELATIVE, TOLERANCE, DRAW, CLEAR };
    Script *script = state->script;
    const char *word = take_word(script, "a command");
    const uint32_t command = word_index(
        word, "compute vertex fragment ssbo uniform probe relative tolerance draw clear");
    if (command <= FRAGMENT && accept_word(script, "entrypoint")) {
        state->pipeline.stages[command].entry = take_word(script, "the entry point");
        return;
    }
    switch (command) {
    case COMPUTE: pipeline_dispatch(script, &state->pipeline); break;
    case SSBO: read_ssbo(state); break;
    case UNIFORM: read_uniform(state); break;
    case PROBE: read_probe(state, false); break;
    case TOLERANCE: state->tolerances = take_tolerances(script); break;
    case DRAW: read_draw(state); break;
    case CLEAR: read_clear(state); break;
    case RELATIVE:
        expect_word(script, "probe");
        read_probe(state, true);
        break;
    default: script_unsupported(script, "%s", word);
    }
}

void read_vkscript(Script *script) {
    VkScript state = {script, pipeline_with_defaults("test", true),
                      .framebuffer = buffer_create(script, "framebuffer")};
    state.framebuffer->type = type_of_format(script, "B8G8R8A8_UNORM");
    LIST_PUSH(script->arena, &state.pipeline.colours, (Located){.buffer = state.framebuffer});
    // Sections come in any order, so the commands are read last.
    LIST(struct {
        char *at;
        uint32_t line;
    })
    tests = {};
    while (next_line(script)) {
        const size_t length = strcspn(script->at, "]\n");
        if (script->at[0] != '[' || script->at[length] != ']')
            script_error(script, "a [section] was expected; AmberScript starts with #!amber");
        const char *section = arena_strndup(script->arena, script->at + 1, length - 1);
        script->at += length + 1;
        if (strcmp(section, "test") == 0)
            LIST_PUSH(script->arena, &tests, {script->at, script->line});
        if (strstr(section, " shader"))
            read_shader(&state, section);
        else if (strcmp(section, "require") == 0)
            read_requirements(&state);
        else if (strcmp(section, "vertex data") == 0)
            read_vertex_data(&state);
        else if (strcmp(section, "indices") == 0)
            read_indices(&state);
        else if (word_index(section, "test comment") != NONE)
            take_lines_until(script, "[");
        else
            script_unsupported(script, "[%s]", section);
    }
    if (tests.count == 0)
        script_error(script, "the script has no [test] section");
    for (uint32_t i = 0; i < tests.count; i++) {
        script->at = tests.items[i].at;
        script->line = tests.items[i].line;
        for (; section_has_more(script); end_line(script))
            read_command(&state);
    }
}
