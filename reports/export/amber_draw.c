// A vertex or fragment step in a script. A fragment shader runs unchanged, into one attachment for
// each location. What no attachment can show, which is all of a vertex shader's outputs, is stored
// to a buffer by an added call (core/stage_io.h).
#include "core/editor.h"
#include "core/limits.h"
#include "reports/export/amber.h"

enum { COMPONENT_BYTES = 4, COMPONENTS = 4 };

typedef struct {
    Script *script;
    const Step *step;
    const Shader *shader;
    const char *pipeline;
    uint32_t lanes, spare_binding;
    StageLeaves inputs, outputs;
    Claims claims; // of the output records, widened
} Draw;

static uint32_t location_of(uint32_t record_offset) {
    return (record_offset - RECORD_LOCATIONS) / RECORD_LOCATION_BYTES;
}

static Scalar widened_type(Scalar scalar) {
    if (scalar_size(scalar) >= COMPONENT_BYTES)
        return scalar;
    return scalar_is_float(scalar) ? SCALAR_F32 : scalar_integer(32, scalar_is_signed(scalar));
}

static const char *format_name(Scalar scalar) {
    return scalar_is_float(scalar)    ? "R32G32B32A32_SFLOAT"
           : scalar_is_signed(scalar) ? "R32G32B32A32_SINT"
                                      : "R32G32B32A32_UINT";
}

static const StageLeaf *leaf_at(const StageLeaves *leaves, uint32_t offset) {
    for (uint32_t i = 0; i < leaves->count; i++)
        if (offset - leaves->items[i].offset < scalar_size(leaves->items[i].scalar))
            return &leaves->items[i];
    return nullptr;
}

static uint64_t widen_bits(Scalar scalar, uint64_t bits) {
    uint64_t wide = 0;
    stage_leaf_widen(scalar, (const uint8_t *)&bits, (uint8_t *)&wide);
    return wide;
}

// False if the set cannot be told in the wider type.
static bool widen_claim(Claim *claim, Scalar leaf) {
    Allowed *allowed = &claim->allowed;
    if (scalar_size(leaf) >= COMPONENT_BYTES)
        return true;
    const bool real = scalar_is_float(leaf);
    if (scalar_size(allowed->scalar) != scalar_size(leaf) ||
        (allowed->kind == ALLOWED_RANGE && !(real && scalar_is_float(allowed->scalar))))
        return false;
    // The conversion may flush a denormal, and need not keep a NaN's bits.
    const uint64_t exponent = allowed->nominal & 0x7c00;
    if (real && (exponent == 0 || exponent == 0x7c00) && (allowed->nominal & 0x3ff))
        return false;
    allowed->nominal = widen_bits(leaf, allowed->nominal);
    allowed->scalar = widened_type(leaf);
    claim->actual = widen_bits(leaf, claim->actual);
    return true;
}

static uint32_t output_stride(const Draw *draw) {
    return draw->script->test_case->resources.items[draw->step->outputs].lane_stride;
}

static Claims output_claims(const Draw *draw) {
    Claims widened = {};
    if (draw->step->outputs == NONE)
        return widened;
    Claims claims = amber_claims(draw->script, draw->step->outputs);
    for (uint32_t i = 0; i < claims.count; i++) {
        const uint32_t offset = claims.items[i].offset % output_stride(draw);
        const StageLeaf *leaf = leaf_at(&draw->outputs, offset);
        if (leaf ? widen_claim(&claims.items[i], leaf->scalar) : offset == RECORD_COVERED)
            LIST_PUSH(draw->script->arena, &widened, claims.items[i]);
    }
    return widened;
}

static void capture_outputs(const Draw *draw) {
    Script *script = draw->script;
    if (draw->outputs.count == 0)
        return;
    Shader specialised = *draw->shader;
    specialised.words = script->modules[draw->step->shader];
    if (!shader_parse(script->arena, &specialised, script->bailout->error))
        longjmp(script->bailout->jump, 1);
    script->modules[draw->step->shader] =
        stage_capture(script->arena, &specialised, draw->step,
                      stage_output_leaves(script->arena, &specialised), draw->spare_binding);
    script->script->changed = "stores its outputs to a buffer";
    amber_require(script, draw->shader->stage == STAGE_VERTEX
                              ? "DEVICE_FEATURE vertexPipelineStoresAndAtomics"
                              : "DEVICE_FEATURE fragmentStoresAndAtomics");
    // The sample mask drops a fragment after the call has marked it covered.
    Claims claims = {};
    for (uint32_t i = 0; i < draw->claims.count; i++)
        if (draw->claims.items[i].offset % output_stride(draw) != RECORD_COVERED)
            LIST_PUSH(script->arena, &claims, draw->claims.items[i]);
    const AmberView view = {arena_printf(script->arena, "%s_outputs", draw->pipeline),
                            amber_element_for(&claims), 1};
    amber_declare_buffer(script, view.name, view.element,
                         script->test_case->resources.items[draw->step->outputs].data);
    text_append(script->arena, &script->pipelines,
                "  BIND BUFFER %s AS storage DESCRIPTOR_SET 0 BINDING %u\n", view.name,
                draw->spare_binding);
    amber_expect(script, view, &claims);
}

static Words empty_fragment_shader(Arena *arena) {
    Editor *editor = editor_create(arena, SPIRV_VERSION(1, 0));
    const Id nothing = editor_intern(editor, SpvOpTypeVoid, 0, NO_WORDS);
    const Id signature = editor_intern(editor, SpvOpTypeFunction, 0, WORDS(nothing));
    const Id function = editor_emit(editor, OP_Function, nothing, WORDS(0, signature));
    editor_add_text(editor, SECTION_ENTRY_POINTS, SpvOpEntryPoint,
                    WORDS(SpvExecutionModelFragment, function), "main", NO_WORDS);
    editor_add(editor, SECTION_MODES, SpvOpExecutionMode,
               WORDS(function, SpvExecutionModeOriginUpperLeft));
    editor_emit(editor, OP_Label, 0, NO_WORDS);
    editor_emit(editor, OP_Return, 0, NO_WORDS);
    editor_emit(editor, OP_FunctionEnd, 0, NO_WORDS);
    return editor_write(editor);
}

static void attach_helper(const Draw *draw, Stage stage, Words words) {
    Script *script = draw->script;
    const char *name = arena_printf(script->arena, "%s_%s", draw->pipeline, stage_name(stage));
    if (words.count) {
        amber_require_module(script, words);
        amber_shader(script, &script->helpers, name, stage, words, nullptr);
    } else {
        text_append(script->arena, &script->helpers, "SHADER vertex %s PASSTHROUGH\n\n", name);
    }
    text_append(script->arena, &script->pipelines, "  ATTACH %s\n", name);
}

// Amber refuses DRAW_ARRAY with no vertex buffer, though no shader reads it.
static void bind_unused_vertices(const Draw *draw, uint32_t count) {
    Script *script = draw->script;
    text_append(script->arena, &script->resources,
                "BUFFER %s_unused DATA_TYPE float SIZE %u FILL 0\n", draw->pipeline, count);
    text_append(script->arena, &script->pipelines, "  VERTEX_DATA %s_unused LOCATION 0\n",
                draw->pipeline);
}

// The first leaf in a location, or null.
static const StageLeaf *leaf_in(const StageLeaves *leaves, uint32_t location) {
    for (uint32_t i = 0; i < leaves->count; i++)
        if (!leaves->items[i].builtin && location_of(leaves->items[i].offset) == location)
            return &leaves->items[i];
    return nullptr;
}

static void bind_attribute(const Draw *draw, uint32_t location, Scalar type) {
    Script *script = draw->script;
    const Resource *records = &script->test_case->resources.items[draw->step->inputs];
    const size_t size = (size_t)draw->lanes * RECORD_LOCATION_BYTES;
    uint8_t *data = arena_alloc(script->arena, size);
    for (uint32_t i = 0; i < draw->inputs.count; i++) {
        const StageLeaf *leaf = &draw->inputs.items[i];
        if (scalar_size(leaf->scalar) > COMPONENT_BYTES)
            REFUSE(script, "it has no portable format for a 64-bit vertex attribute");
        if (location_of(leaf->offset) != location ||
            leaf->offset + COMPONENT_BYTES > records->lane_stride)
            continue;
        for (size_t lane = 0; lane < draw->lanes; lane++)
            stage_leaf_widen(
                leaf->scalar, records->data.data + lane * records->lane_stride + leaf->offset,
                data + lane * RECORD_LOCATION_BYTES + leaf->offset % RECORD_LOCATION_BYTES);
    }
    const char *name = arena_printf(script->arena, "%s_in%u", draw->pipeline, location);
    amber_declare_buffer(script, name, SCALAR_U32, (Bytes){data, size});
    text_append(script->arena, &script->pipelines, "  VERTEX_DATA %s LOCATION %u FORMAT %s\n", name,
                location, format_name(type));
}

static void draw_vertices(const Draw *draw) {
    Script *script = draw->script;
    attach_helper(draw, STAGE_FRAGMENT, empty_fragment_shader(script->arena));
    const bool fed = draw->inputs.count && draw->step->inputs != NONE;
    for (uint32_t location = 0; fed && location < LIMIT_LOCATIONS; location++)
        if (leaf_in(&draw->inputs, location))
            bind_attribute(draw, location, leaf_in(&draw->inputs, location)->scalar);
    if (!fed)
        bind_unused_vertices(draw, draw->lanes);
    capture_outputs(draw);
    // Points would need the shader to write their size.
    const char *topology = draw->lanes == 1  ? "POINT_LIST"
                           : draw->lanes % 2 ? "LINE_STRIP"
                                             : "LINE_LIST";
    text_append(script->arena, &script->commands,
                "RUN %s DRAW_ARRAY AS %s START_IDX 0 COUNT %u START_INSTANCE %u "
                "INSTANCE_COUNT 1\n",
                draw->pipeline, topology, draw->lanes, draw->step->instance_index);
}

// A dropped fragment leaves the zeros that the attachment was cleared to.
static void expect_attachment(const Draw *draw, AmberView view, uint32_t location) {
    Script *script = draw->script;
    const uint32_t start = RECORD_LOCATIONS + location * RECORD_LOCATION_BYTES;
    Claims claims = {};
    for (uint32_t i = 0; i < draw->claims.count; i++) {
        Claim claim = draw->claims.items[i];
        const uint32_t offset = claim.offset % output_stride(draw);
        uint32_t x, y;
        step_lane_pixel(draw->step, claim.offset / output_stride(draw), &x, &y);
        const uint32_t texel = (y * draw->step->extent[0] + x) * RECORD_LOCATION_BYTES;
        claim.offset = texel + offset - start;
        if (offset - start < RECORD_LOCATION_BYTES)
            LIST_PUSH(script->arena, &claims, claim);
        const bool dropped = offset == RECORD_COVERED && claim.allowed.kind == ALLOWED_EXACT &&
                             claim.allowed.nominal == 0;
        for (uint32_t j = 0; dropped && j < COMPONENTS; j++)
            LIST_PUSH(script->arena, &claims,
                      (Claim){.offset = texel + j * COMPONENT_BYTES,
                              .allowed = {.scalar = (uint8_t)view.element}});
        if (offset == RECORD_COVERED && claim.wrong && claim.allowed.kind == ALLOWED_EXACT)
            script->script->rejects_actual = true;
    }
    amber_expect(script, view, &claims);
}

static void bind_attachments(const Draw *draw) {
    Script *script = draw->script;
    uint32_t count = 0;
    for (uint32_t location = 0; location < RECORD_SECOND_SOURCE; location++)
        count = leaf_in(&draw->outputs, location) ? location + 1 : count;
    for (uint32_t location = 0; location < count; location++) {
        const StageLeaf *leaf = leaf_in(&draw->outputs, location);
        const AmberView view = {arena_printf(script->arena, "%s_out%u", draw->pipeline, location),
                                leaf ? widened_type(leaf->scalar) : SCALAR_F32, COMPONENTS};
        text_append(script->arena, &script->resources, "BUFFER %s FORMAT %s\n", view.name,
                    format_name(view.element));
        text_append(script->arena, &script->pipelines, "  BIND BUFFER %s AS color LOCATION %u\n",
                    view.name, location);
        if (leaf)
            expect_attachment(draw, view, location);
    }
}

static bool has_wrong_beyond_colour(const Draw *draw) {
    for (uint32_t i = 0; i < draw->claims.count; i++) {
        const uint32_t offset = draw->claims.items[i].offset % output_stride(draw);
        if (draw->claims.items[i].wrong && offset != RECORD_COVERED &&
            (offset < RECORD_LOCATIONS || location_of(offset) >= RECORD_SECOND_SOURCE))
            return true;
    }
    return false;
}

// Whether the shader cannot tell Amber's two triangles from a primitive for each quad.
static bool rectangle_will_do(const Draw *draw) {
    const EntryPoint *entry = draw->shader->entry_point;
    const Resource *resources = draw->script->test_case->resources.items;
    bool covered = true;
    for (size_t lane = 0; draw->step->inputs != NONE && lane < draw->lanes; lane++) {
        const Resource *records = &resources[draw->step->inputs];
        covered = covered && scalar_load(SCALAR_U32, records->data.data + RECORD_COVERED +
                                                         lane * records->lane_stride);
    }
    for (uint32_t i = 0; i < entry->variables.count; i++) {
        const SpvBuiltIn builtin = entry->variables.items[i]->builtin;
        if (entry->variables.items[i]->kind == VARIABLE_BUILTIN_INPUT &&
            builtin != SpvBuiltInFragCoord && builtin != SpvBuiltInSubgroupSize)
            return false;
    }
    return covered && draw->inputs.count == 0 && !op_set_has(&entry->ops, OP_IsHelperInvocationEXT);
}

static void draw_quads(const Draw *draw) {
    Script *script = draw->script;
    QuadFeed feed;
    if (!quad_feed_create(script->arena, script->test_case, draw->step, draw->spare_binding + 1,
                          &feed, script->bailout->error))
        longjmp(script->bailout->jump, 1);
    attach_helper(draw, STAGE_VERTEX, feed.vertex_shader);
    const char *name = arena_printf(script->arena, "%s_quads", draw->pipeline);
    amber_declare_buffer(script, name, SCALAR_U32, feed.buffer);
    bind_unused_vertices(draw, feed.vertex_count);
    text_append(script->arena, &script->pipelines,
                "  BIND BUFFER %s AS storage DESCRIPTOR_SET 0 BINDING %u\n"
                "  VIEWPORT 0.0 0.0 SIZE %u.0 %u.0\n",
                name, draw->spare_binding + 1, feed.viewport_size, feed.viewport_size);
    if (feed.points)
        amber_require(script, "DEVICE_FEATURE largePoints");
    text_append(script->arena, &script->commands,
                "RUN %s DRAW_ARRAY AS %s_LIST START_IDX 0 COUNT %u START_INSTANCE 0 "
                "INSTANCE_COUNT %u\n",
                draw->pipeline, feed.points ? "POINT" : "TRIANGLE", feed.vertex_count,
                feed.instance_count);
}

// Amber draws its rectangle at z = 0, which the viewport moves to the step's depth.
static void draw_rectangle(const Draw *draw) {
    Script *script = draw->script;
    const uint32_t width = draw->step->extent[0], height = draw->step->extent[1];
    attach_helper(draw, STAGE_VERTEX, NO_WORDS);
    if (draw->step->depth != 0 &&
        entry_point_builtin(draw->shader->entry_point, SpvBuiltInFragCoord))
        text_append(script->arena, &script->pipelines,
                    "  VIEWPORT 0.0 0.0 SIZE %u.0 %u.0 MIN_DEPTH %s MAX_DEPTH 1.0\n", width, height,
                    amber_number(script->arena, SCALAR_F32,
                                 scalar_from_double(SCALAR_F32, draw->step->depth)));
    text_append(script->arena, &script->commands, "RUN %s DRAW_RECT POS 0 0 SIZE %u %u\n",
                draw->pipeline, width, height);
}

static void draw_fragments(const Draw *draw) {
    Script *script = draw->script;
    text_append(script->arena, &script->pipelines, "  FRAMEBUFFER_SIZE %u %u\n",
                draw->step->extent[0], draw->step->extent[1]);
    text_append(script->arena, &script->commands, "CLEAR_COLOR %s 0 0 0 0\nCLEAR %s\n",
                draw->pipeline, draw->pipeline);
    (rectangle_will_do(draw) ? draw_rectangle : draw_quads)(draw);
    if (has_wrong_beyond_colour(draw))
        capture_outputs(draw);
    bind_attachments(draw);
}

void amber_draw(Script *script, const Step *step, const char *pipeline) {
    const Shader *shader = &script->test_case->shaders.items[step->shader];
    if (step->view_index && entry_point_builtin(shader->entry_point, SpvBuiltInViewIndex))
        REFUSE(script, "it cannot draw a second view");
    Draw draw = {.script = script,
                 .step = step,
                 .shader = shader,
                 .pipeline = pipeline,
                 .lanes = step_lane_count(script->test_case, step),
                 .spare_binding = stage_spare_binding(shader->module),
                 .inputs = stage_input_leaves(script->arena, shader),
                 .outputs = stage_output_leaves(script->arena, shader)};
    draw.claims = output_claims(&draw);
    (shader->stage == STAGE_VERTEX ? draw_vertices : draw_fragments)(&draw);
}
