// Draws that come to upright rectangles, as fragment steps. Each rectangle is two triangles, or one
// that covers the viewport. Those that share no quad go into one step, in the order drawn.
#include "core/record.h"
#include "corpus/amber/wiring.h"

#include <math.h>

enum { MAX_VERTICES = 1 << 18 };

typedef struct {
    double x, y;           // in pixels
    const uint32_t *words; // the vertex shader's output record
} Vertex;

typedef struct {
    uint32_t word; // of the record
    bool is_flat;
} Varying;

typedef struct {
    Script *script;
    const Pipeline *pipeline;
    Shader fragment;
    const Wire *wiring;
    uint32_t wire_count;
    LIST(Varying) varyings;
    double viewport[4];
    Step extent;      // for numbering lanes
    uint8_t *records; // of the step being gathered, or null
    uint32_t rows;    // of pixels that it reaches
    float depth;
} Raster;

static double real(uint32_t bits) {
    return scalar_to_double(SCALAR_F32, bits);
}

static void find_varyings(Raster *raster) {
    Script *script = raster->script;
    const EntryPoint *entry = raster->fragment.entry_point;
    for (uint32_t v = 0; v < entry->variables.count; v++) {
        const Variable *variable = entry->variables.items[v];
        if (variable->builtin == SpvBuiltInFrontFacing ||
            variable->builtin == SpvBuiltInPrimitiveId || variable->builtin == SpvBuiltInPointCoord)
            script_unsupported(script, "a draw whose fragment shader reads %s", variable->name);
        if (variable->kind != VARIABLE_INPUT && variable->kind != VARIABLE_OUTPUT)
            continue;
        const Leaves leaves = layout_leaves(script->arena, variable->layout, 0);
        bool is_flat = raster->fragment.module->ids[variable->id].flags & ID_FLAT;
        for (uint32_t m = 0; variable->type->kind == TYPE_STRUCT && m < variable->type->count; m++)
            is_flat |= (variable->type->members[m].flags & ID_FLAT) != 0;
        for (uint32_t i = 0; i < leaves.count; i++) {
            const uint32_t word = (variable->record_offset + leaves.items[i].offset) / 4;
            if (scalar_size(leaves.items[i].type->scalar) != 4)
                script_unsupported(script, "a draw where %s is not 32 bits wide", variable->name);
            if (variable->kind == VARIABLE_OUTPUT)
                continue;
            if (word >= raster->wire_count || raster->wiring[word].kind == WIRE_UNSET)
                script_unsupported(script, "a draw whose vertex shader does not write %s",
                                   variable->name);
            LIST_PUSH(script->arena, &raster->varyings, (Varying){word, is_flat});
        }
    }
}

static Raster start_raster(Script *script, const Pipeline *pipeline) {
    if (!pipeline->stages[STAGE_FRAGMENT].shader)
        script_unsupported(script, "a draw with no fragment shader");
    const Shader vertex = pipeline_shader(script, pipeline, STAGE_VERTEX);
    Raster raster = {
        script,
        pipeline,
        .fragment = pipeline_shader(script, pipeline, STAGE_FRAGMENT),
        .wiring = trace_wiring(script, &vertex),
        .wire_count = vertex.entry_point->output_record_size / 4,
        .viewport = {0, 0, pipeline->width, pipeline->height},
        .extent.extent = {(pipeline->width + 1) & ~1U, (pipeline->height + 1) & ~1U, 1},
    };
    if (pipeline->has_viewport)
        memcpy(raster.viewport, pipeline->viewport, sizeof raster.viewport);
    for (uint32_t word = RECORD_POSITION / 4; word < RECORD_LOCATIONS / 4; word++) {
        const bool is_set = word < raster.wire_count && raster.wiring[word].kind != WIRE_UNSET;
        if (is_set != (word < RECORD_CLIP_DISTANCE / 4))
            script_unsupported(script, "a draw whose vertex shader %s",
                               is_set ? "clips or picks a layer" : "writes no position");
    }
    find_varyings(&raster);
    return raster;
}

// --- Vertices

static uint32_t fetch(Script *script, const LocatedList *attributes, uint32_t word,
                      uint32_t index) {
    const uint32_t location = (word - RECORD_LOCATIONS / 4) / 4, component = word % 4;
    for (uint32_t i = 0; i < attributes->count; i++) {
        const Located *attribute = &attributes->items[i];
        const Format *format = attribute->format;
        const uint64_t at = attribute->offset + (uint64_t)index * attribute->stride;
        if (attribute->location != location)
            continue;
        if (attribute->buffer->is_written)
            script_unsupported(script, "VERTEX_DATA that a shader wrote");
        if (at + format->size > attribute->buffer->bytes.count)
            script_error(script, "vertex %u is past the end of %s", index, attribute->buffer->name);
        const double value =
            component < format->channel_count
                ? texel_value(format, attribute->buffer->bytes.items + at, component)
                : component == 3;
        return format_is_integer(format) ? (uint32_t)(int64_t)fmin(value, UINT32_MAX)
                                         : (uint32_t)scalar_from_double(SCALAR_F32, value);
    }
    script_error(script, "no vertex data is given for location %u", location);
}

static Vertex make_vertex(const Raster *raster, const LocatedList *attributes, uint32_t index) {
    Script *script = raster->script;
    uint32_t *words = (uint32_t *)script_memory(script, raster->wire_count * sizeof(uint32_t));
    for (uint32_t i = 0; i < raster->wire_count; i++)
        words[i] = raster->wiring[i].kind == WIRE_INPUT
                       ? fetch(script, attributes, raster->wiring[i].value, index)
                       : raster->wiring[i].value;
    const uint32_t *position = words + RECORD_POSITION / 4;
    const double x = real(position[0]), y = real(position[1]), z = real(position[2]);
    if (real(position[3]) != 1 || !(z >= 0 && z <= 1) || !(fabs(x) + fabs(y) < 1e6))
        script_unsupported(script, "a draw with perspective or clipped depth");
    const double *viewport = raster->viewport;
    return (Vertex){viewport[0] + (x + 1) / 2 * viewport[2],
                    viewport[1] + (y + 1) / 2 * viewport[3], words};
}

static double area(const Vertex *a, const Vertex *b, double x, double y) {
    return (b->x - a->x) * (y - a->y) - (x - a->x) * (b->y - a->y);
}

static double interpolate(const Vertex triangle[3], uint32_t word, double x, double y) {
    const double whole = area(&triangle[0], &triangle[1], triangle[2].x, triangle[2].y);
    const double first = real(triangle[0].words[word]);
    double value = first;
    for (uint32_t i = 1; i < 3; i++)
        if (triangle[i].words[word] != triangle[0].words[word])
            value += (real(triangle[i].words[word]) - first) *
                     area(&triangle[(i + 1) % 3], &triangle[(i + 2) % 3], x, y) / whole;
    return value;
}

// --- Steps

static uint32_t add_records(Raster *raster, ResourceKind kind, uint8_t *memory, uint32_t stride) {
    const size_t size = (size_t)stride * raster->extent.extent[0] * raster->rows;
    const Resource records = {kind,
                              arena_printf(raster->script->arena, "%s of line %u",
                                           kind == RESOURCE_INPUTS ? "inputs" : "outputs",
                                           raster->script->line),
                              {memory ? memory : script_memory(raster->script, size), size},
                              .lane_stride = stride,
                              .given = true};
    return case_add_resource(raster->script->arena, raster->script->test_case, records);
}

static bool writes_location(const EntryPoint *entry, uint32_t location) {
    const uint64_t start = RECORD_LOCATIONS + (uint64_t)location * RECORD_LOCATION_BYTES;
    for (uint32_t i = 0; i < entry->variables.count; i++) {
        const Variable *variable = entry->variables.items[i];
        if (variable->kind == VARIABLE_OUTPUT &&
            variable->record_offset < start + RECORD_LOCATION_BYTES &&
            variable->record_offset + variable->layout->size > start)
            return true;
    }
    return false;
}

static void flush(Raster *raster) {
    Script *script = raster->script;
    const EntryPoint *entry = raster->fragment.entry_point;
    if (!raster->records)
        return;
    Step step = pipeline_step(script, raster->pipeline, &raster->fragment);
    step.extent[0] = raster->extent.extent[0];
    step.extent[1] = raster->rows;
    step.depth = raster->depth;
    step.inputs = add_records(raster, RESOURCE_INPUTS, raster->records, entry->input_record_size);
    step.outputs = add_records(raster, RESOURCE_OUTPUTS, nullptr, entry->output_record_size);
    script_add_step(script, step);
    for (uint32_t i = 0; i < raster->pipeline->colours.count; i++) {
        const Located *colour = &raster->pipeline->colours.items[i];
        if (!writes_location(entry, colour->location))
            continue;
        Step resolve = step_run(0);
        resolve.kind = STEP_RESOLVE;
        resolve.source = step.outputs;
        resolve.target = buffer_for_writing(script, colour->buffer, VIEW_IMAGE);
        resolve.location = colour->location;
        script_add_step(script, resolve);
    }
    raster->records = nullptr;
    raster->rows = 0;
}

// --- Rectangles

typedef struct {
    uint32_t start[2], end[2]; // pixels, in x and y
} Pixels;

static uint8_t *record_at(const Raster *raster, uint32_t x, uint32_t y) {
    return raster->records + (size_t)step_pixel_lane(&raster->extent, x, y) *
                                 raster->fragment.entry_point->input_record_size;
}

// The first pixel whose centre is at or past an edge. Vertices snap to as little as 1/16 pixel.
static uint32_t pixel_from(const Raster *raster, uint32_t axis, double edge) {
    const double *viewport = raster->viewport + axis;
    const double side = axis ? raster->pipeline->height : raster->pipeline->width;
    edge = fmin(fmax(edge, fmin(viewport[0], viewport[0] + viewport[2])),
                fmax(viewport[0], viewport[0] + viewport[2]));
    edge = fmin(fmax(edge, 0), side) - 0.5;
    const double distance = fabs(edge - rint(edge));
    if (distance > 0x1p-10 && distance <= 0x1p-5)
        script_unsupported(raster->script, "a draw with an edge that close to pixel centres");
    return (uint32_t)ceil(distance <= 0x1p-10 ? rint(edge) : edge);
}

static bool touches_gathered(const Raster *raster, const Pixels *box) {
    for (uint32_t y = box->start[1] & ~1U; y < ((box->end[1] + 1) & ~1U); y++)
        for (uint32_t x = box->start[0] & ~1U; x < ((box->end[0] + 1) & ~1U); x++)
            if (record_at(raster, x, y)[RECORD_COVERED])
                return true;
    return false;
}

static void paint(Raster *raster, const Vertex triangle[3], const Pixels *box) {
    const EntryPoint *entry = raster->fragment.entry_point;
    const double *range = raster->pipeline->depth_range;
    const double z = real(triangle[0].words[RECORD_POSITION / 4 + 2]);
    const float depth = (float)(range[0] + z * (range[1] - range[0]));
    if (box->start[0] >= box->end[0] || box->start[1] >= box->end[1])
        return;
    if (raster->records && (depth != raster->depth || touches_gathered(raster, box)))
        flush(raster);
    if (!raster->records)
        raster->records =
            script_memory(raster->script, (uint64_t)entry->input_record_size *
                                              raster->extent.extent[0] * raster->extent.extent[1]);
    raster->depth = depth;
    raster->rows = MAX(raster->rows, (box->end[1] + 1) & ~1U);
    for (uint32_t y = box->start[1] & ~1U; y < ((box->end[1] + 1) & ~1U); y++) {
        for (uint32_t x = box->start[0] & ~1U; x < ((box->end[0] + 1) & ~1U); x++) {
            uint8_t *record = record_at(raster, x, y);
            record[RECORD_COVERED] =
                x >= box->start[0] && x < box->end[0] && y >= box->start[1] && y < box->end[1];
            for (uint32_t i = 0; i < raster->varyings.count; i++) {
                const Varying varying = raster->varyings.items[i];
                const double value = interpolate(triangle, varying.word, x + 0.5, y + 0.5);
                scalar_store(SCALAR_U32, record + 4 * varying.word,
                             varying.is_flat ? triangle[0].words[varying.word]
                                             : scalar_from_double(SCALAR_F32, value));
            }
        }
    }
}

static bool covers_viewport(const Raster *raster, const Vertex triangle[3]) {
    const double whole = area(&triangle[0], &triangle[1], triangle[2].x, triangle[2].y);
    for (uint32_t corner = 0; corner < 4; corner++) {
        const double x = raster->viewport[0] + (corner & 1) * raster->viewport[2];
        const double y = raster->viewport[1] + (corner >> 1) * raster->viewport[3];
        for (uint32_t i = 0; i < 3; i++)
            if (area(&triangle[i], &triangle[(i + 1) % 3], x, y) * whole < 0)
                return false;
    }
    return whole != 0;
}

// Which corner of the box each triangle lacks: opposite ones, if the two fill it.
static bool fill_box(const Vertex pair[6], double low[2], double high[2]) {
    low[0] = low[1] = INFINITY;
    high[0] = high[1] = -INFINITY;
    for (uint32_t i = 0; i < 6; i++) {
        low[0] = fmin(low[0], pair[i].x);
        low[1] = fmin(low[1], pair[i].y);
        high[0] = fmax(high[0], pair[i].x);
        high[1] = fmax(high[1], pair[i].y);
    }
    uint32_t lacking[2] = {0xf, 0xf};
    for (uint32_t i = 0; i < 6; i++) {
        if ((pair[i].x != low[0] && pair[i].x != high[0]) ||
            (pair[i].y != low[1] && pair[i].y != high[1]))
            return false;
        lacking[i / 3] &= ~(1U << ((pair[i].x == high[0]) + 2 * (pair[i].y == high[1])));
    }
    return lacking[0] * lacking[1] == 8 && __builtin_popcount(lacking[0]) == 1;
}

// Whether all the vertices have what the first triangle's planes give at their places.
static bool is_one_surface(const Raster *raster, const Vertex *vertices, uint32_t count) {
    const uint32_t z = RECORD_POSITION / 4 + 2;
    const bool sees_depth = entry_point_builtin(raster->fragment.entry_point, SpvBuiltInFragCoord);
    for (uint32_t v = 1; v < count; v++) {
        if (sees_depth && real(vertices[v].words[z]) != real(vertices[0].words[z]))
            return false;
        for (uint32_t i = 0; i < raster->varyings.count && v >= 3; i++) {
            const uint32_t word = raster->varyings.items[i].word;
            const double own = real(vertices[v].words[word]);
            if (raster->varyings.items[i].is_flat
                    ? vertices[3].words[word] != vertices[0].words[word]
                    : fabs(interpolate(vertices, word, vertices[v].x, vertices[v].y) - own) >
                          1e-6 * fmax(fabs(own), 1))
                return false;
        }
    }
    return true;
}

// Three vertices for each triangle, the one that gives flat values first.
static void draw_triangles(Raster *raster, const Vertex *vertices, uint32_t count,
                           const char *command) {
    for (uint32_t at = 0, used = 0; at + 3 <= count; at += used) {
        double low[] = {-INFINITY, -INFINITY}, high[] = {INFINITY, INFINITY};
        const Vertex *first = &vertices[at];
        const bool is_empty = area(&first[0], &first[1], first[2].x, first[2].y) == 0;
        used = is_empty || covers_viewport(raster, first) ? 3 : 6;
        if (is_empty)
            continue;
        if (used == 6 && (at + 6 > count || !fill_box(first, low, high)))
            script_unsupported(raster->script, "%s of triangles that make no upright rectangle",
                               command);
        if (!is_one_surface(raster, first, used))
            script_unsupported(raster->script, "%s of a rectangle that is not one flat surface",
                               command);
        Pixels box;
        for (uint32_t axis = 0; axis < 2; axis++) {
            box.start[axis] = pixel_from(raster, axis, low[axis]);
            box.end[axis] = pixel_from(raster, axis, high[axis]);
        }
        paint(raster, first, &box);
    }
}

void draw_grid(Script *script, const Pipeline *pipeline, const double rectangle[4],
               uint32_t columns, uint32_t rows) {
    if (pipeline->attributes.count > 1)
        script_error(script,
                     "a rectangle or grid is drawn with at most one vertex buffer attached");
    if ((uint64_t)columns * rows * 6 > MAX_VERTICES)
        script_unsupported(script, "a draw of more than %d vertices", MAX_VERTICES);
    Raster raster = start_raster(script, pipeline);
    float corner[2];
    Buffer buffer = {"the rectangle", .bytes = {(uint8_t *)corner, sizeof corner, sizeof corner}};
    Located position = {0, &buffer, .format = format_find(VK_FORMAT_R32G32_SFLOAT)};
    for (uint32_t cell = 0; cell < columns * rows; cell++) {
        static const uint8_t corners[6][2] = {{0, 1}, {0, 0}, {1, 1}, {0, 0}, {1, 0}, {1, 1}};
        const uint32_t column = cell % columns, row = cell / columns;
        Vertex vertices[6];
        for (uint32_t i = 0; i < 6; i++) {
            corner[0] = (float)(rectangle[0] + rectangle[2] * (column + corners[i][0]) / columns);
            corner[1] = (float)(rectangle[1] + rectangle[3] * (row + corners[i][1]) / rows);
            vertices[i] = make_vertex(&raster, &(LocatedList){&position, 1, 1}, 0);
        }
        draw_triangles(&raster, vertices, 6, "a draw");
    }
    flush(&raster);
}

static uint32_t vertex_at(Script *script, const Buffer *indices, uint32_t place) {
    if (!indices)
        return place;
    const Scalar scalar = type_field_scalar(&indices->type, 0);
    if ((place + UINT64_C(1)) * scalar_size(scalar) > indices->bytes.count)
        script_error(script, "index %u is past the end of %s", place, indices->name);
    return (uint32_t)scalar_load(scalar,
                                 indices->bytes.items + (size_t)place * scalar_size(scalar));
}

void draw_arrays(Script *script, const Pipeline *pipeline, const char *topology, bool is_indexed,
                 uint32_t first, uint32_t count) {
    enum { LIST_SHAPE, STRIP_SHAPE, FAN_SHAPE };
    const uint32_t known = word_index(topology, "TRIANGLE_LIST TRIANGLE_STRIP TRIANGLE_FAN "
                                                "GL_TRIANGLES GL_TRIANGLE_STRIP GL_TRIANGLE_FAN");
    if (known == NONE)
        script_unsupported(script, "DRAW_ARRAY AS %s", topology);
    const Buffer *indices = is_indexed ? pipeline->indices : nullptr;
    if (is_indexed ? !indices : count == NONE && pipeline->attributes.count == 0)
        script_error(script, "the pipeline has no %s data", is_indexed ? "index" : "vertex");
    if (indices && indices->is_written)
        script_unsupported(script, "INDEX_DATA that a shader wrote");
    if (count == NONE) {
        const Buffer *counted = indices ? indices : pipeline->attributes.items[0].buffer;
        count = MAX(counted->bytes.count / counted->type.size, first) - first;
    }
    if (count > MAX_VERTICES)
        script_unsupported(script, "a draw of more than %d vertices", MAX_VERTICES);

    Raster raster = start_raster(script, pipeline);
    const uint32_t shape = known % 3;
    const uint32_t triangles = shape == LIST_SHAPE ? count / 3 : MAX(count, 2) - 2;
    Vertex *vertices = (Vertex *)script_memory(script, 3 * sizeof(Vertex) * triangles);
    for (uint32_t i = 0; i < 3 * triangles; i++) {
        const uint32_t triangle = i / 3, corner = i % 3;
        const uint32_t place = shape == LIST_SHAPE    ? i
                               : shape == STRIP_SHAPE ? triangle + corner
                               : corner == 2          ? 0
                                                      : triangle + 1 + corner;
        // Amber adds the first vertex to each index, and does not skip indices.
        vertices[i] =
            make_vertex(&raster, &pipeline->attributes, first + vertex_at(script, indices, place));
    }
    draw_triangles(&raster, vertices, 3 * triangles, "DRAW_ARRAY");
    flush(&raster);
}
