// Compiles a pipeline's shaders when it first runs, and turns its bindings into a step's.
#include "core/optimiser.h"
#include "core/resolve.h"
#include "corpus/amber/script.h"

#include <stdlib.h>

enum { DEFAULT_SIDE = 250, MAX_SIDE = 1 << 14, MAX_DESCRIPTORS = 1 << 10, MAX_SHADERS = 256 };

Pipeline pipeline_with_defaults(const char *name, bool is_graphics) {
    return (Pipeline){name, is_graphics, .width = DEFAULT_SIDE, .height = DEFAULT_SIDE,
                      .depth_range = {0, 1}};
}

// A binding replaces the whole of an earlier one, which a derived pipeline has from its parent.
void pipeline_bind(Script *script, Pipeline *pipeline, Descriptor descriptor) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < pipeline->descriptors.count; i++) {
        const Descriptor *old = &pipeline->descriptors.items[i];
        if (descriptor.element || old->set != descriptor.set || old->binding != descriptor.binding)
            pipeline->descriptors.items[kept++] = *old;
    }
    if (kept == MAX_DESCRIPTORS)
        script_unsupported(script, "a pipeline of more than %d descriptors", MAX_DESCRIPTORS);
    pipeline->descriptors.count = kept;
    LIST_PUSH(script->arena, &pipeline->descriptors, descriptor);
}

void pipeline_size_attachments(Script *script, Pipeline *pipeline) {
    if (pipeline->width - 1 >= MAX_SIDE || pipeline->height - 1 >= MAX_SIDE)
        script_error(script, "a framebuffer's width and height are from 1 to %d", MAX_SIDE);
    for (uint32_t i = 0; i < pipeline->colours.count; i++) {
        Buffer *buffer = pipeline->colours.items[i].buffer;
        Image *image = &buffer->image;
        if (image->samples > 1)
            script_unsupported(script, "drawing to an image with SAMPLES");
        // As in Amber, the framebuffer's size replaces the image's own.
        if (buffer->is_attached &&
            (image->width != pipeline->width || image->height != pipeline->height))
            script_unsupported(script, "a colour attachment with two values of FRAMEBUFFER_SIZE");
        if (!buffer->is_attached && buffer->fresh)
            script_unsupported(script,
                               "a buffer that becomes a colour attachment after it is used");
        buffer->is_attached = true;
        *image = (Image){.dim = SpvDim2D,
                         .width = pipeline->width,
                         .height = pipeline->height,
                         .depth = 1,
                         .layers = 1,
                         .levels = MAX(image->levels, 1),
                         .samples = 1};
        buffer_grow(script, buffer, (uint64_t)image->width * image->height * buffer->type.size);
    }
}

ScriptShader passthrough_shader(const char *name) {
    static const char source[] = "#version 450\n"
                                 "layout(location = 0) in vec4 position;\n"
                                 "void main() { gl_Position = position; }\n";
    return (ScriptShader){name, STAGE_VERTEX, .source = {(const uint8_t *)source, strlen(source)}};
}

static Bytes bytes_from_hex(Arena *arena, const char *text) {
    LIST(uint8_t) bytes = {};
    for (char *end;; text = end) {
        const unsigned long byte = strtoul(text, &end, 16);
        if (end == text)
            return (Bytes){bytes.items, bytes.count};
        LIST_PUSH(arena, &bytes, (uint8_t)byte);
    }
}

static bool compile_source(const Reader *reader, ScriptShader *source) {
    Shader *shader = &source->compiled;
    char *text =
        arena_strndup(reader->arena, (const char *)source->source.data, source->source.size);
    shader->stage = source->stage;
    if (source->kind == SOURCE_GLSL)
        return read_glsl(reader, text, shader) &&
               (reader->options->validator ||
                accept_module(reader->arena, &shader->words, reader->error));
    if (source->kind != SOURCE_TEXT) {
        const Bytes bytes =
            source->kind == SOURCE_HEX ? bytes_from_hex(reader->arena, text) : source->source;
        if (!is_spirv_binary(bytes))
            return fail(reader->error, ERROR_INVALID, "it lacks SPIR-V's magic number");
        return read_spirv_binary(reader, bytes, &shader->words);
    }
    // Amber takes no notice of the version in a header comment, so scripts leave wrong ones there.
    char *header = strstr(text, "; Version:");
    if (header)
        header[2] = 'v';
    Modules modules = {};
    if (!read_spirv_text(reader, text, &modules))
        return false;
    shader->words = modules.items[0];
    return true;
}

typedef struct {
    Arena *arena;
    Shader *shader;
} Optimised;

static void keep_optimised(void *context, const uint32_t *words, size_t count) {
    const Optimised *optimised = context;
    optimised->shader->words =
        (Words){arena_copy(optimised->arena, words, count * sizeof *words), (uint32_t)count};
    optimised->shader->glsl = nullptr;
}

// Some passes change what a shader means, such as --graphics-robust-access, and scripts rely on it.
static bool optimise(const Reader *reader, ScriptShader *source) {
    Shader *shader = &source->compiled;
    const OptimiserRequest request = {source->passes.items,
                                      source->passes.count,
                                      shader->words.data,
                                      shader->words.count,
                                      &(Optimised){reader->arena, shader},
                                      .on_module = keep_optimised};
    if (source->passes.count == 0)
        return true;
    return optimiser_run(&request) == OPTIMISER_DONE
               ? accept_module(reader->arena, &shader->words, reader->error)
               : fail(reader->error, ERROR_UNSUPPORTED,
                      "spirv-opt refused its SHADER_OPTIMIZATION");
}

// A script that the linked tools refuse may only be newer than they are.
static void compile(Script *script, ScriptShader *source) {
    Reader reader = *script->reader;
    reader.version = source->version ? source->version : reader.version;
    if (compile_source(&reader, source) && optimise(&reader, source))
        return;
    reader.error->kind = ERROR_UNSUPPORTED;
    error_prefix(reader.error, "the shader %s", source->name);
    script->line = source->line;
    script_failed(script);
}

Shader pipeline_shader(Script *script, const Pipeline *pipeline, Stage stage) {
    const Attachment *attachment = &pipeline->stages[stage];
    if (!attachment->shader)
        script_error(script, "the pipeline has no %s shader", stage_name(stage));
    if (attachment->shader->compiled.words.count == 0)
        compile(script, attachment->shader);
    Shader shader = attachment->shader->compiled;
    shader.entry = attachment->entry ? attachment->entry : "main";
    shader.stage = stage;
    shader.specialisations = attachment->specialisations;
    for (uint32_t i = 0; i < script->test_case->shaders.count; i++) {
        const Shader *known = &script->test_case->shaders.items[i];
        if (known->words.data == shader.words.data && known->stage == stage &&
            known->specialisations.items == shader.specialisations.items &&
            strcmp(known->entry, shader.entry) == 0)
            return *known;
    }
    if (!shader_parse(script->arena, &shader, script->bailout.error))
        script_failed(script);
    return shader;
}

uint32_t pipeline_list_shader(Script *script, const Shader *shader) {
    Case *test_case = script->test_case;
    for (uint32_t i = 0; i < test_case->shaders.count; i++)
        if (test_case->shaders.items[i].module == shader->module)
            return i;
    if (test_case->shaders.count == MAX_SHADERS)
        script_unsupported(script, "a script that runs more than %d shaders", MAX_SHADERS);
    LIST_PUSH(script->arena, &test_case->shaders, *shader);
    return test_case->shaders.count - 1;
}

static const Variable *variable_at(const EntryPoint *entry, const Descriptor *descriptor) {
    for (uint32_t i = 0; i < entry->variables.count; i++) {
        const Variable *variable = entry->variables.items[i];
        if (variable->kind >= VARIABLE_UNIFORM_BUFFER && variable->set == descriptor->set &&
            variable->binding == descriptor->binding)
            return variable;
    }
    return nullptr;
}

static void check_image(Script *script, const Variable *variable, const Resource *resource) {
    const ImageType *declared = &variable->type->image;
    const Format *format = format_find(resource->image.format);
    if (variable->kind != VARIABLE_HANDLE || variable->type->kind == TYPE_SAMPLER)
        return; // case_is_bound has a message for this
    if (declared->dim != resource->image.dim || declared->arrayed ||
        declared->multisampled != (resource->image.samples > 1) ||
        format_is_integer(format) == scalar_is_float(variable->type->scalar))
        script_unsupported(script, "binding %s as an image of another shape or type ('%s')",
                           resource->name, variable->name);
}

// Push constants are fixed when a command is recorded, so each run has a copy of its own.
static uint32_t push_constants_for(Script *script, const Pipeline *pipeline,
                                   const Variable *block) {
    const Buffer *buffer = pipeline->push_constants;
    if (!buffer)
        script_error(script, "the shader reads push constants, but none are given");
    if (buffer->is_written)
        script_unsupported(script, "a push_constant buffer that a shader wrote");
    const size_t size = (MAX(buffer->bytes.count, block->layout->size) + 3) & ~(size_t)3;
    uint8_t *memory = script_memory(script, size);
    if (buffer->bytes.count)
        memcpy(memory, buffer->bytes.items, buffer->bytes.count);
    return case_add_resource(script->arena, script->test_case,
                             (Resource){RESOURCE_BUFFER, "push", {memory, size}, .given = true});
}

Step pipeline_step(Script *script, const Pipeline *pipeline, const Shader *shader) {
    const EntryPoint *entry = shader->entry_point;
    Step step = step_run(pipeline_list_shader(script, shader));
    for (uint32_t i = 0; i < pipeline->descriptors.count; i++) {
        const Descriptor *descriptor = &pipeline->descriptors.items[i];
        const Variable *variable = variable_at(entry, descriptor);
        if (!variable)
            continue;
        Binding binding = {descriptor->set,     descriptor->binding, descriptor->element, NONE,
                           descriptor->sampler, descriptor->offset,  descriptor->range};
        if (descriptor->buffer)
            binding.resource = buffer_for_reading(script, descriptor->buffer, descriptor->view);
        if (descriptor->buffer && descriptor->view != VIEW_BUFFER)
            check_image(script, variable, &script->test_case->resources.items[binding.resource]);
        LIST_PUSH(script->arena, &step.bindings, binding);
    }
    for (uint32_t i = 0; i < pipeline->descriptors.count; i++) {
        const Descriptor *descriptor = &pipeline->descriptors.items[i];
        const Variable *variable = variable_at(entry, descriptor);
        if (!variable || !descriptor->buffer || !descriptor->is_writable ||
            (shader->module->ids[variable->id].flags & ID_NON_WRITABLE))
            continue;
        // Each view is a copy, and an earlier descriptor has made this one stale.
        if (!(descriptor->buffer->fresh & 1U << descriptor->view))
            script_unsupported(script, "writing %s both as a buffer and as texels in one RUN",
                               descriptor->buffer->name);
        buffer_for_writing(script, descriptor->buffer, descriptor->view);
    }
    for (uint32_t i = 0; i < entry->variables.count; i++)
        if (entry->variables.items[i]->kind == VARIABLE_PUSH_CONSTANTS)
            step.push_constants = push_constants_for(script, pipeline, entry->variables.items[i]);
    return step;
}

void pipeline_dispatch(Script *script, const Pipeline *pipeline) {
    uint32_t groups[3];
    for (uint32_t axis = 0; axis < 3; axis++)
        groups[axis] = take_count(script);
    const Shader shader = pipeline_shader(script, pipeline, STAGE_COMPUTE);
    if (!groups[0] || !groups[1] || !groups[2])
        return;
    Step step = pipeline_step(script, pipeline, &shader);
    memcpy(step.extent, groups, sizeof groups);
    script_add_step(script, step);
}

void pipeline_clear(Script *script, const Pipeline *pipeline) {
    for (uint32_t i = 0; i < pipeline->colours.count; i++) {
        Buffer *buffer = pipeline->colours.items[i].buffer;
        const Format *format = buffer->type.format;
        if (!format || format->size != buffer->type.size)
            script_unsupported(script, "a colour attachment of %s", buffer->type.name);
        const size_t size = (size_t)buffer->image.width * buffer->image.height * format->size;
        uint8_t *texels = script_memory(script, size);
        for (uint32_t channel = 0; channel < format->channel_count; channel++) {
            const uint64_t bits = scalar_from_double(SCALAR_F32, pipeline->clear_colour[channel]);
            texel_store(format, texels, channel, resolve_channel(format, channel, (uint32_t)bits));
        }
        for (size_t at = format->size; at < size; at += format->size)
            memcpy(texels + at, texels, format->size);
        buffer_write(script, buffer, 0, (Bytes){texels, size});
    }
}
