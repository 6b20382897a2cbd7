// A script's buffers as a case's resources. A case states its expectations of the memory that its
// last step leaves, so a buffer that is expected of and then changed is first copied aside.
#include "corpus/amber/script.h"

enum { MAX_STEPS = 1 << 12 };

void script_add_step(Script *script, Step step) {
    if (script->test_case->steps.count == MAX_STEPS)
        script_unsupported(script, "a script of more than %d steps", MAX_STEPS);
    LIST_PUSH(script->arena, &script->test_case->steps, step);
}

uint32_t script_add_records(Script *script, const uint8_t *inputs, uint32_t stride,
                            uint32_t lanes) {
    const uint64_t size = (uint64_t)stride * lanes;
    const Resource records = {
        inputs ? RESOURCE_INPUTS : RESOURCE_OUTPUTS,
        arena_printf(script->arena, "%s of line %u", inputs ? "inputs" : "outputs", script->line),
        {inputs ? inputs : script_memory(script, size), size},
        .lane_stride = stride,
        .given = true};
    return case_add_resource(script->arena, script->test_case, records);
}

static void add_copy(Script *script, uint32_t source, uint32_t target, uint32_t offset,
                     size_t size) {
    Step step = step_run(0);
    step.kind = STEP_COPY;
    step.source = source;
    step.target = target;
    step.target_offset = offset;
    step.size = (uint32_t)size;
    if (size)
        script_add_step(script, step);
}

static uint32_t add_plain(Script *script, const char *name, Bytes bytes) {
    return case_add_resource(script->arena, script->test_case,
                             (Resource){RESOURCE_BUFFER, name, bytes, .given = true});
}

Buffer *buffer_create(Script *script, const char *name) {
    Buffer *buffer = NEW(script->arena, Buffer);
    *buffer = (Buffer){name, .resources = {NONE, NONE, NONE}, .watched_from = NONE};
    return buffer;
}

void buffer_grow(Script *script, Buffer *buffer, uint64_t size) {
    if (size > buffer->bytes.capacity) {
        const uint64_t capacity = MAX(size, MIN(2 * (uint64_t)buffer->bytes.capacity, 1 << 20));
        uint8_t *memory = script_memory(script, capacity);
        if (buffer->bytes.count)
            memcpy(memory, buffer->bytes.items, buffer->bytes.count);
        buffer->bytes.items = memory;
        buffer->bytes.capacity = (uint32_t)capacity;
    }
    buffer->bytes.count = MAX(buffer->bytes.count, (uint32_t)size);
    for (View view = 0; view < VIEW_COUNT; view++)
        if (buffer->resources[view] != NONE)
            script->test_case->resources.items[buffer->resources[view]].data =
                (Bytes){buffer->bytes.items, buffer->bytes.count};
}

static Image image_for(Script *script, Buffer *buffer, View view) {
    const Format *format = buffer->type.format;
    if (!format || format->size != buffer->type.size)
        script_unsupported(script, "an image of %s", buffer->type.name);
    Image image = buffer->image;
    if (view == VIEW_TEXELS || image.width == 0)
        image = (Image){.dim = view == VIEW_TEXELS ? SpvDimBuffer : SpvDim1D,
                        .width = buffer->bytes.count / format->size,
                        .height = 1,
                        .depth = 1,
                        .layers = 1,
                        .levels = 1,
                        .samples = 1};
    image.format = format->format;
    if (image.width == 0)
        script_error(script, "the image %s has no size", buffer->name);
    buffer_grow(script, buffer, image_level_offset(&image, image.levels));
    return image;
}

uint32_t buffer_for_reading(Script *script, Buffer *buffer, View view) {
    if (buffer->undrawn)
        script_unsupported(script, "using %s after DRAW_ARRAY AS %s", buffer->name,
                           buffer->undrawn);
    if (buffer->resources[view] == NONE) {
        Resource resource = {view == VIEW_BUFFER ? RESOURCE_BUFFER : RESOURCE_IMAGE, buffer->name,
                             .given = true};
        if (view != VIEW_BUFFER)
            resource.image = image_for(script, buffer, view);
        buffer->resources[view] = case_add_resource(script->arena, script->test_case, resource);
        buffer_grow(script, buffer, 1); // which gives the resource its data
    }
    if (buffer->is_written && !(buffer->fresh & 1U << view))
        add_copy(script, buffer->resources[__builtin_ctz(buffer->fresh)], buffer->resources[view],
                 0, buffer->bytes.count);
    buffer->fresh |= 1U << view;
    return buffer->resources[view];
}

static View any_view(const Buffer *buffer) {
    return buffer->fresh ? (View)__builtin_ctz(buffer->fresh) : VIEW_BUFFER;
}

static void set_aside(Script *script, Buffer *buffer) {
    Case *test_case = script->test_case;
    const size_t size = buffer->bytes.count;
    const uint32_t copy = add_plain(
        script, arena_printf(script->arena, "%s before line %u", buffer->name, script->line),
        (Bytes){script_memory(script, size), size});
    add_copy(script, buffer->resources[any_view(buffer)], copy, 0, size);
    for (uint32_t i = buffer->watched_from; i < test_case->expectations.count; i++) {
        Expectation *expectation = &test_case->expectations.items[i];
        for (View view = 0; view < VIEW_COUNT; view++) {
            if (expectation->resource == buffer->resources[view])
                expectation->resource = copy;
            if (expectation->kind == EXPECT_SAME && expectation->other == buffer->resources[view])
                expectation->other = copy;
        }
    }
    buffer->watched_from = NONE;
}

uint32_t buffer_for_writing(Script *script, Buffer *buffer, View view) {
    const uint32_t resource = buffer_for_reading(script, buffer, view);
    if (buffer->watched_from != NONE)
        set_aside(script, buffer);
    buffer->fresh = 1U << view;
    buffer->is_written = true;
    return resource;
}

uint32_t buffer_watch(Script *script, Buffer *buffer) {
    buffer->watched_from = MIN(buffer->watched_from, script->test_case->expectations.count);
    return buffer_for_reading(script, buffer, any_view(buffer));
}

void buffer_write(Script *script, Buffer *buffer, uint32_t offset, Bytes bytes) {
    buffer_grow(script, buffer, (uint64_t)offset + bytes.size);
    if (bytes.size == 0)
        return;
    if (!buffer->fresh) {
        memcpy(buffer->bytes.items + offset, bytes.data, bytes.size);
        return;
    }
    const uint32_t target = buffer_for_writing(script, buffer, any_view(buffer));
    add_copy(script, add_plain(script, arena_printf(script->arena, "line %u", script->line), bytes),
             target, offset, bytes.size);
}

void buffer_copy(Script *script, Buffer *from, Buffer *to) {
    if (to->bytes.count == 0) {
        to->image = from->image;
        buffer_grow(script, to, from->bytes.count);
    }
    if (from == to || from->bytes.count != to->bytes.count)
        script_error(script, "COPY takes two buffers of one size");
    const uint32_t source = buffer_for_reading(script, from, any_view(from));
    add_copy(script, source, buffer_for_writing(script, to, any_view(to)), 0, from->bytes.count);
}
