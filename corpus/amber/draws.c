// Draws of triangles, as fragment steps. What shares no quad goes into one step, in the order
// drawn. Two triangles that make one upright rectangle are drawn as that, which spares the steps
// that their shared edge would need.
#include "core/record.h"
#include "corpus/amber/vertices.h"

#include <math.h>

static constexpr double SUBPIXELS = 256;        // the grid that vertices snap to
static constexpr uint64_t MAX_PIXELS = 1 << 25; // that all of a script's draws look at

typedef enum { SHAPE_LIST, SHAPE_STRIP, SHAPE_FAN, SHAPE_OTHER } Shape;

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
    ShadedVertices shaded;
    LIST(Varying) varyings;
    double viewport[4];
    Step extent;      // for numbering lanes
    uint8_t *records; // of the step being gathered, or null
    uint32_t rows;    // of pixels that it reaches
    float depth;
    bool sees_depth;
} Raster;

static double real(uint32_t bits) {
    return scalar_to_double(SCALAR_F32, bits);
}

static bool is_defined(const Raster *raster, uint32_t word) {
    return word < raster->shaded.word_count && raster->shaded.is_defined[word];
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
            if (!is_defined(raster, word))
                script_unsupported(script, "a draw whose vertex shader leaves %s undefined",
                                   variable->name);
            LIST_PUSH(script->arena, &raster->varyings, (Varying){word, is_flat});
        }
    }
}

static Raster start_raster(Script *script, const Pipeline *pipeline) {
    Raster raster = {
        script,
        pipeline,
        .fragment = pipeline_shader(script, pipeline, STAGE_FRAGMENT),
        .viewport = {0, 0, pipeline->width, pipeline->height},
        .extent.extent = {(pipeline->width + 1) & ~1U, (pipeline->height + 1) & ~1U, 1},
    };
    pipeline_list_shader(script, &raster.fragment); // a case is named after its first shader
    if (pipeline->has_viewport)
        memcpy(raster.viewport, pipeline->viewport, sizeof raster.viewport);
    raster.sees_depth = entry_point_builtin(raster.fragment.entry_point, SpvBuiltInFragCoord);
    return raster;
}

static void take_vertices(Raster *raster, const VertexInput *input) {
    raster->shaded = shade_vertices(raster->script, raster->pipeline, input);
    for (uint32_t word = RECORD_POSITION / 4; word < RECORD_LOCATIONS / 4; word++)
        if (is_defined(raster, word) != (word < RECORD_CLIP_DISTANCE / 4))
            script_unsupported(raster->script, "a draw whose vertex shader %s",
                               is_defined(raster, word) ? "clips or picks a layer"
                                                        : "leaves its position undefined");
    raster->varyings.count = 0;
    find_varyings(raster);
}

// --- Vertices

static Vertex place_vertex(const Raster *raster, const uint32_t *words) {
    Script *script = raster->script;
    const uint32_t *position = words + RECORD_POSITION / 4;
    const double x = real(position[0]), y = real(position[1]), z = real(position[2]);
    if (real(position[3]) != 1 || !(z >= 0 && z <= 1) || !(fabs(x) + fabs(y) < 1e6))
        script_unsupported(script, "a draw with perspective or clipped depth");
    const double *viewport = raster->viewport;
    return (Vertex){rint((viewport[0] + (x + 1) / 2 * viewport[2]) * SUBPIXELS) / SUBPIXELS,
                    rint((viewport[1] + (y + 1) / 2 * viewport[3]) * SUBPIXELS) / SUBPIXELS, words};
}

static double depth_of(const Vertex *vertex) {
    return real(vertex->words[RECORD_POSITION / 4 + 2]);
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
    const uint32_t lanes = step.extent[0] * step.extent[1];
    step.inputs = script_add_records(script, raster->records, entry->input_record_size, lanes);
    step.outputs = script_add_records(script, nullptr, entry->output_record_size, lanes);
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

// --- Pixels

typedef struct {
    uint32_t start[2], end[2]; // pixels, in x and y
} Pixels;

static uint8_t *record_at(const Raster *raster, uint32_t x, uint32_t y) {
    return raster->records + (size_t)step_pixel_lane(&raster->extent, x, y) *
                                 raster->fragment.entry_point->input_record_size;
}

// The first pixel whose centre is at or past an edge, within the viewport and the framebuffer.
static uint32_t pixel_from(const Raster *raster, uint32_t axis, double edge) {
    const double *viewport = raster->viewport + axis;
    const double side = axis ? raster->pipeline->height : raster->pipeline->width;
    edge = fmin(fmax(edge, fmin(viewport[0], viewport[0] + viewport[2])),
                fmax(viewport[0], viewport[0] + viewport[2]));
    return (uint32_t)ceil(fmin(fmax(edge, 0), side) - 0.5);
}

// A centre that lies on an edge belongs to the triangle if that is a top or a left edge.
static bool is_inside(const Vertex triangle[3], double x, double y) {
    const double turn = area(&triangle[0], &triangle[1], triangle[2].x, triangle[2].y) > 0 ? 1 : -1;
    for (uint32_t i = 0; i < 3; i++) {
        const Vertex *from = &triangle[i], *to = &triangle[(i + 1) % 3];
        const double side = turn * area(from, to, x, y);
        const bool owns_edge = turn * (from->y == to->y ? to->x - from->x : from->y - to->y) > 0;
        if (side < 0 || (side == 0 && !owns_edge))
            return false;
    }
    return true;
}

// What is painted of a primitive in one go. A step's quads have covered pixels that form a
// rectangle, so of three pixels, or of two that touch at a corner, the lower ones come later.
typedef enum { PART_BOX, PART_MOST_OF_TRIANGLE, PART_REST_OF_TRIANGLE } Part;

typedef struct {
    const Vertex *triangle;
    Pixels box;
    Part part;
} Primitive;

// Bit i is lane i of the quad.
static uint32_t coverage(const Primitive *primitive, uint32_t left, uint32_t top) {
    enum { UPPER = 0x3, LOWER = 0xc };
    const Pixels *box = &primitive->box;
    uint32_t mask = 0;
    for (uint32_t lane = 0; lane < 4; lane++) {
        const uint32_t x = left + lane % 2, y = top + lane / 2;
        if (x >= box->start[0] && x < box->end[0] && y >= box->start[1] && y < box->end[1] &&
            (primitive->part == PART_BOX || is_inside(primitive->triangle, x + 0.5, y + 0.5)))
            mask |= 1U << lane;
    }
    const bool is_rectangle = !(mask & UPPER) || !(mask & LOWER) || (mask & UPPER) == mask >> 2;
    const uint32_t later = is_rectangle ? 0 : mask & LOWER;
    return primitive->part == PART_REST_OF_TRIANGLE ? later : mask & ~later;
}

static bool touches_gathered(const Raster *raster, const Primitive *primitive) {
    const Pixels *box = &primitive->box;
    for (uint32_t y = box->start[1] & ~1U; y < ((box->end[1] + 1) & ~1U); y++)
        for (uint32_t x = box->start[0] & ~1U; x < ((box->end[0] + 1) & ~1U); x++)
            if (record_at(raster, x, y)[RECORD_COVERED] && coverage(primitive, x & ~1U, y & ~1U))
                return true;
    return false;
}

static void paint_quad(Raster *raster, const Vertex triangle[3], uint32_t left, uint32_t top,
                       uint32_t mask) {
    const uint32_t *extent = raster->extent.extent;
    if (!raster->records)
        raster->records = script_memory(raster->script,
                                        (uint64_t)raster->fragment.entry_point->input_record_size *
                                            extent[0] * extent[1]);
    raster->rows = MAX(raster->rows, top + 2);
    for (uint32_t lane = 0; lane < 4; lane++) {
        const uint32_t x = left + lane % 2, y = top + lane / 2;
        uint8_t *record = record_at(raster, x, y);
        record[RECORD_COVERED] = mask >> lane & 1;
        for (uint32_t i = 0; i < raster->varyings.count; i++) {
            const Varying varying = raster->varyings.items[i];
            const double value = interpolate(triangle, varying.word, x + 0.5, y + 0.5);
            scalar_store(SCALAR_U32, record + sizeof(uint32_t) * varying.word,
                         varying.is_flat ? triangle[0].words[varying.word]
                                         : scalar_from_double(SCALAR_F32, value));
        }
    }
}

static void paint(Raster *raster, const Primitive *primitive) {
    const Pixels *box = &primitive->box;
    const double *range = raster->pipeline->depth_range;
    const float depth = (float)(range[0] + depth_of(primitive->triangle) * (range[1] - range[0]));
    raster->script->pixels +=
        (box->end[0] - box->start[0] + 2ULL) * (box->end[1] - box->start[1] + 2);
    if (raster->script->pixels > MAX_PIXELS)
        script_unsupported(raster->script, "drawing more than %u pixels", (uint32_t)MAX_PIXELS);
    if (raster->records &&
        ((raster->sees_depth && depth != raster->depth) || touches_gathered(raster, primitive)))
        flush(raster);
    raster->depth = depth;
    for (uint32_t top = box->start[1] & ~1U; top < box->end[1]; top += 2) {
        for (uint32_t left = box->start[0] & ~1U; left < box->end[0]; left += 2) {
            const uint32_t mask = coverage(primitive, left, top);
            if (mask)
                paint_quad(raster, primitive->triangle, left, top, mask);
        }
    }
}

// --- Triangles

typedef struct {
    double low[2], high[2];
} Bounds;

static Bounds bounds_of(const Vertex *vertices, uint32_t count) {
    Bounds bounds = {{INFINITY, INFINITY}, {-INFINITY, -INFINITY}};
    for (uint32_t i = 0; i < count; i++)
        bounds =
            (Bounds){{fmin(bounds.low[0], vertices[i].x), fmin(bounds.low[1], vertices[i].y)},
                     {fmax(bounds.high[0], vertices[i].x), fmax(bounds.high[1], vertices[i].y)}};
    return bounds;
}

// Each triangle lacks one corner of the box: opposite ones, if the two fill it.
static bool fills_box(const Vertex pair[6]) {
    const Bounds box = bounds_of(pair, 6);
    uint32_t lacking[2] = {0xf, 0xf};
    for (uint32_t i = 0; i < 6; i++) {
        if ((pair[i].x != box.low[0] && pair[i].x != box.high[0]) ||
            (pair[i].y != box.low[1] && pair[i].y != box.high[1]))
            return false;
        lacking[i / 3] &= ~(1U << ((pair[i].x == box.high[0]) + 2 * (pair[i].y == box.high[1])));
    }
    return lacking[0] * lacking[1] == 8 && __builtin_popcount(lacking[0]) == 1;
}

// Whether the second triangle has what the first one's planes give at its corners.
static bool is_one_surface(const Raster *raster, const Vertex pair[6]) {
    for (uint32_t v = 3; v < 6; v++) {
        for (uint32_t i = 0; i < raster->varyings.count; i++) {
            const uint32_t word = raster->varyings.items[i].word;
            const double own = real(pair[v].words[word]);
            if (raster->varyings.items[i].is_flat
                    ? pair[3].words[word] != pair[0].words[word]
                    : fabs(interpolate(pair, word, pair[v].x, pair[v].y) - own) >
                          1e-6 * fmax(fabs(own), 1))
                return false;
        }
    }
    return true;
}

// Three vertices for each triangle, the one that gives flat values first.
static void draw_triangles(Raster *raster, const Vertex *vertices, uint32_t count) {
    for (uint32_t at = 0, used = 0; at + 3 <= count; at += used) {
        const Vertex *first = &vertices[at];
        const bool is_box = at + 6 <= count && fills_box(first) && is_one_surface(raster, first);
        used = is_box ? 6 : 3;
        if (area(&first[0], &first[1], first[2].x, first[2].y) == 0)
            continue;
        for (uint32_t i = 1; i < used && raster->sees_depth; i++)
            if (depth_of(&first[i]) != depth_of(first))
                script_unsupported(raster->script, "a draw whose FragCoord.z varies");
        const Bounds bounds = bounds_of(first, used);
        Primitive primitive = {first, .part = is_box ? PART_BOX : PART_MOST_OF_TRIANGLE};
        for (uint32_t axis = 0; axis < 2; axis++) {
            primitive.box.start[axis] = pixel_from(raster, axis, bounds.low[axis]);
            primitive.box.end[axis] = pixel_from(raster, axis, bounds.high[axis]);
        }
        paint(raster, &primitive);
        primitive.part = PART_REST_OF_TRIANGLE;
        if (!is_box)
            paint(raster, &primitive);
    }
}

static void draw_instance(Raster *raster, const VertexInput *input, Shape shape) {
    take_vertices(raster, input);
    const uint32_t triangles = shape == SHAPE_LIST ? input->count / 3 : MAX(input->count, 2) - 2;
    Vertex *vertices = (Vertex *)script_memory(raster->script, 3 * sizeof(Vertex) * triangles);
    for (uint32_t i = 0; i < 3 * triangles; i++) {
        const uint32_t triangle = i / 3, corner = i % 3;
        const uint32_t place = shape == SHAPE_LIST    ? i
                               : shape == SHAPE_STRIP ? triangle + corner
                               : corner == 2          ? 0
                                                      : triangle + 1 + corner;
        vertices[i] = place_vertex(raster, raster->shaded.records[place]);
    }
    draw_triangles(raster, vertices, 3 * triangles);
}

// The instances count up from the input's own.
static void draw(Script *script, const Pipeline *pipeline, VertexInput input, Shape shape,
                 uint32_t instances) {
    const bool has_fragments = pipeline->stages[STAGE_FRAGMENT].shader && shape != SHAPE_OTHER;
    const EntryPoint *entry = pipeline_shader(script, pipeline, STAGE_VERTEX).entry_point;
    if ((instances > 1 && entry_point_builtin(entry, SpvBuiltInBaseInstance)) ||
        entry_point_builtin(entry, SpvBuiltInBaseVertex))
        script_unsupported(script, "a draw whose vertex shader reads its base vertex or instance");
    Raster raster = has_fragments ? start_raster(script, pipeline) : (Raster){};
    for (uint32_t i = 0; i < instances && input.count; i++, input.instance++) {
        if (has_fragments)
            draw_instance(&raster, &input, shape);
        else
            shade_vertices(script, pipeline, &input);
    }
    flush(&raster);
}

static uint32_t *vertex_indices(Script *script, uint64_t count) {
    if (count > MAX_VERTICES)
        script_unsupported(script, "a draw of more than %d vertices", MAX_VERTICES);
    return (uint32_t *)script_memory(script, count * sizeof(uint32_t));
}

// The corners come in Amber's order, which a vertex shader can see.
void draw_grid(Script *script, const Pipeline *pipeline, const double rectangle[4],
               const uint32_t *cells) {
    static const uint8_t strip[][2] = {{0, 1}, {0, 0}, {1, 1}, {1, 0}};
    static const uint8_t list[][2] = {{1, 1}, {0, 1}, {0, 0}, {1, 1}, {0, 0}, {1, 0}};
    if (pipeline->attributes.count > 1)
        script_error(script,
                     "a rectangle or grid is drawn with at most one vertex buffer attached");
    const uint32_t sides[] = {cells ? cells[0] : 1, cells ? cells[1] : 1};
    const uint32_t each = cells ? COUNT_OF(list) : COUNT_OF(strip);
    uint32_t *indices =
        vertex_indices(script, MIN((uint64_t)sides[0] * sides[1], INT32_MAX) * each);
    const uint32_t count = sides[0] * sides[1] * each;
    float (*corners)[2] = (float (*)[2])script_memory(script, count * sizeof *corners);
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t cell[] = {i / each % sides[0], i / each / sides[0]};
        for (uint32_t axis = 0; axis < 2; axis++)
            corners[i][axis] =
                (float)(rectangle[axis] +
                        rectangle[2 + axis] *
                            (cell[axis] + (cells ? list : strip)[i % each][axis]) / sides[axis]);
        indices[i] = i;
    }
    Buffer buffer = {"the rectangle", .bytes = {(uint8_t *)corners, count * sizeof *corners}};
    Located position = {0, &buffer, format_find(VK_FORMAT_R32G32_SFLOAT),
                        .stride = sizeof *corners};
    draw(script, pipeline, (VertexInput){&(LocatedList){&position, 1, 1}, indices, .count = count},
         cells ? SHAPE_LIST : SHAPE_STRIP, 1);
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

// Points and lines are not rasterised. That will do if their fragments go only to attachments,
// and the script never looks at those.
static Shape shape_of(Script *script, const Pipeline *pipeline, const char *topology) {
    const uint32_t known = word_index(topology, "TRIANGLE_LIST TRIANGLE_STRIP TRIANGLE_FAN "
                                                "GL_TRIANGLES GL_TRIANGLE_STRIP GL_TRIANGLE_FAN");
    if (known != NONE)
        return known % SHAPE_OTHER;
    if (word_index(topology, "POINT_LIST LINE_LIST LINE_STRIP") == NONE ||
        (pipeline->stages[STAGE_FRAGMENT].shader &&
         entry_point_stores(pipeline_shader(script, pipeline, STAGE_FRAGMENT).entry_point)))
        script_unsupported(script, "DRAW_ARRAY AS %s", topology);
    for (uint32_t i = 0; i < pipeline->colours.count; i++)
        pipeline->colours.items[i].buffer->undrawn = topology;
    return SHAPE_OTHER;
}

void draw_arrays(Script *script, const Pipeline *pipeline, ArrayDraw command) {
    const Shape shape = shape_of(script, pipeline, command.topology);
    const Buffer *indices = command.is_indexed ? pipeline->indices : nullptr;
    if (command.is_indexed ? !indices : command.count == NONE && pipeline->attributes.count == 0)
        script_error(script, "the pipeline has no %s data",
                     command.is_indexed ? "index" : "vertex");
    if (indices && indices->is_written)
        script_unsupported(script, "INDEX_DATA that a shader wrote");
    if (command.count == NONE) {
        const Buffer *counted = indices ? indices : pipeline->attributes.items[0].buffer;
        command.count =
            MAX(counted->bytes.count / counted->type.size, command.first) - command.first;
    }
    // Amber adds the first vertex to each index, and does not skip indices.
    uint32_t *taken = vertex_indices(script, command.count);
    for (uint32_t i = 0; i < command.count; i++)
        taken[i] = command.first + vertex_at(script, indices, i);
    draw(script, pipeline,
         (VertexInput){&pipeline->attributes, taken, command.count, command.first_instance}, shape,
         command.instances);
}
