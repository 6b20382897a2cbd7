// What `shdiff run` shows: the stage outputs, and the buffers and images that a case can write.
#include "reports/texel.h"
#include "reports/text.h"
#include "reports/verdict_report.h"

// A typed view of a resource: one value, or for a stage output one in each lane's record.
typedef struct {
    const char *name;
    const char *root; // what the paths of a buffer's values start with
    const Layout *layout;
    uint32_t resource, offset, size;
    const Step *step; // of a stage output; otherwise null
    uint32_t lanes, lane_stride;
} Output;

typedef struct {
    Arena *arena;
    const Case *test_case;
    const Memory *memory;
    const Cells *cells; // or null
    LIST(Output) outputs;
    bool *listed; // for each resource
} Results;

typedef enum { VALUE_KEPT, VALUE_WRITTEN, VALUE_UNDEFINED } ValueState;

typedef struct {
    ValueState state;
    Scalar scalar;
    uint64_t bits;
    const Allowed *allowed; // if one set covers the value
} Value;

static const char *builtin_name(SpvBuiltIn builtin) {
    switch (builtin) {
    case SpvBuiltInPosition: return "gl_Position";
    case SpvBuiltInPointSize: return "gl_PointSize";
    case SpvBuiltInClipDistance: return "gl_ClipDistance";
    case SpvBuiltInCullDistance: return "gl_CullDistance";
    case SpvBuiltInFragDepth: return "gl_FragDepth";
    case SpvBuiltInSampleMask: return "gl_SampleMask";
    default: return nullptr;
    }
}

static const char *output_name(Arena *arena, const char *name, SpvBuiltIn builtin,
                               uint32_t location) {
    if (name && *name)
        return name;
    if (builtin == SpvBuiltInMax)
        return arena_printf(arena, "location:%u", location);
    return builtin_name(builtin) ? builtin_name(builtin)
                                 : arena_printf(arena, "builtin:%u", (uint32_t)builtin);
}

// A block of built-ins, such as gl_PerVertex, is known by its members' names.
static void add_stage_output(Results *results, const Step *step, const Variable *variable) {
    Arena *arena = results->arena;
    const Type *type = variable->type;
    Output output = {
        .name = output_name(arena, variable->name, variable->builtin, variable->location),
        .layout = variable->layout,
        .resource = step->outputs,
        .offset = variable->record_offset,
        .step = step,
        .lanes = step_lane_count(results->test_case, step),
        .lane_stride = results->test_case->resources.items[step->outputs].lane_stride,
    };
    if (type->kind != TYPE_STRUCT || type->count == 0 ||
        type->members[0].builtin == SpvBuiltInMax) {
        LIST_PUSH(arena, &results->outputs, output);
        return;
    }
    for (uint32_t i = 0; i < type->count; i++) {
        output.name = output_name(arena, type->members[i].name, type->members[i].builtin, NONE);
        output.layout = layout_child(variable->layout, i);
        output.offset =
            variable->record_offset + (uint32_t)layout_child_offset(variable->layout, i);
        LIST_PUSH(arena, &results->outputs, output);
    }
}

static bool is_read_only(const Module *module, const Variable *variable) {
    bool every_member = variable->type->kind == TYPE_STRUCT;
    for (uint32_t i = 0; every_member && i < variable->type->count; i++)
        every_member = variable->type->members[i].flags & ID_NON_WRITABLE;
    return every_member || (module->ids[variable->id].flags & ID_NON_WRITABLE);
}

static void add_buffers(Results *results, const Step *step, const Variable *variable) {
    const char *own_name =
        results->test_case->shaders.items[step->shader].module->ids[variable->id].name;
    for (uint32_t i = 0; i < step->bindings.count; i++) {
        const Binding *binding = &step->bindings.items[i];
        if (binding->set != variable->set || binding->binding != variable->binding ||
            binding->resource == NONE || results->listed[binding->resource])
            continue;
        results->listed[binding->resource] = true;
        LIST_PUSH(results->arena, &results->outputs,
                  (Output){.name = results->test_case->resources.items[binding->resource].name,
                           .root = own_name ? own_name : "",
                           .layout = variable->layout,
                           .resource = binding->resource,
                           .offset = binding->offset,
                           .size = binding_size(results->test_case, binding),
                           .lanes = 1});
    }
}

static const Layout *sequence_layout(Arena *arena, TypeKind kind, const Layout *element,
                                     uint32_t count) {
    Type *type = NEW(arena, Type);
    *type = (Type){.kind = kind,
                   .scalar = element->type->scalar,
                   .count = count,
                   .leaf_count = count * element->type->leaf_count,
                   .element = element->type};
    Layout *layout = NEW(arena, Layout);
    *layout = (Layout){type, count * element->size, element->size, element, nullptr};
    return layout;
}

// An image is its texels' stored channels. A packed texel, or any other memory, is words.
static const Layout *untyped_layout(Arena *arena, const Resource *resource) {
    const Format *format =
        resource->kind == RESOURCE_IMAGE ? format_find(resource->image.format) : nullptr;
    Type *type = NEW(arena, Type);
    *type = (Type){.kind = TYPE_SCALAR, .scalar = SCALAR_U32, .count = 1, .leaf_count = 1};
    const uint32_t channels =
        format && texel_channel_type(format, &type->scalar) ? format->channel_count : 1;
    Layout *scalar = NEW(arena, Layout);
    *scalar = (Layout){.type = type, .size = scalar_size(type->scalar)};
    const Layout *texel =
        channels > 1 ? sequence_layout(arena, TYPE_VECTOR, scalar, channels) : scalar;
    return sequence_layout(arena, TYPE_ARRAY, texel, (uint32_t)(resource->data.size / texel->size));
}

// Images, and buffers that are reached by their address or by a copy.
static void add_untyped(Results *results, uint32_t index) {
    const Resource *resource = &results->test_case->resources.items[index];
    if (results->listed[index] || resource->data.size == 0 ||
        (resource->kind != RESOURCE_BUFFER && resource->kind != RESOURCE_IMAGE))
        return;
    if ((results->cells && results->cells[index].count) ||
        memcmp(results->memory[index].data, resource->data.data, resource->data.size) != 0)
        LIST_PUSH(results->arena, &results->outputs,
                  (Output){.name = resource->name,
                           .root = resource->kind == RESOURCE_IMAGE ? "texel" : "word",
                           .layout = untyped_layout(results->arena, resource),
                           .resource = index,
                           .size = (uint32_t)resource->data.size,
                           .lanes = 1});
}

static Results find_outputs(Arena *arena, const Case *test_case, const Memory *memory,
                            const Cells *cells) {
    Results results = {.arena = arena, .test_case = test_case, .memory = memory, .cells = cells};
    results.listed = NEW_ARRAY(arena, bool, test_case->resources.count);
    for (uint32_t i = 0; i < test_case->steps.count; i++) {
        const Step *step = &test_case->steps.items[i];
        if (step->kind != STEP_RUN)
            continue;
        const Shader *shader = &test_case->shaders.items[step->shader];
        for (uint32_t j = 0; j < shader->entry_point->variables.count; j++) {
            const Variable *variable = shader->entry_point->variables.items[j];
            if (variable->kind == VARIABLE_OUTPUT && step->outputs != NONE)
                add_stage_output(&results, step, variable);
            if (variable->kind == VARIABLE_STORAGE_BUFFER &&
                !is_read_only(shader->module, variable))
                add_buffers(&results, step, variable);
        }
    }
    for (uint32_t i = 0; i < test_case->resources.count; i++)
        add_untyped(&results, i);
    return results;
}

static bool is_dropped(const Results *results, const Output *output, uint32_t lane) {
    if (!output->step ||
        results->test_case->shaders.items[output->step->shader].stage != STAGE_FRAGMENT)
        return false;
    const uint8_t *record = results->memory[output->resource].data + lane * output->lane_stride;
    return scalar_load(SCALAR_U32, record + RECORD_COVERED) == 0;
}

// Without cells, a value counts as written if it is a stage output or it changed.
static Value read_value(const Results *results, const Output *output, uint32_t lane, Leaf leaf) {
    const Memory *memory = &results->memory[output->resource];
    const Bytes before = results->test_case->resources.items[output->resource].data;
    const uint32_t offset = output->offset + lane * output->lane_stride + leaf.offset;
    Value value = {.state = VALUE_UNDEFINED, .scalar = leaf.type->scalar};
    const uint32_t size = scalar_size(value.scalar);
    if ((uint64_t)offset + size > before.size || is_dropped(results, output, lane) ||
        (memory->unobserved && memory->unobserved[offset]))
        return value;
    value.bits = scalar_load(value.scalar, memory->data + offset);
    bool written = !results->cells &&
                   (output->step || value.bits != scalar_load(value.scalar, before.data + offset));
    for (uint32_t byte = 0; results->cells && byte < size;) {
        const Cell *cell = cells_find(&results->cells[output->resource], offset + byte);
        if (cell && cell->allowed.kind == ALLOWED_POISON)
            return value;
        if (cell && cell->offset == offset && scalar_size(cell->allowed.scalar) == size)
            value.allowed = &cell->allowed;
        written = written || cell;
        byte = cell ? cell->offset + scalar_size(cell->allowed.scalar) - offset : byte + 1;
    }
    value.state = written ? VALUE_WRITTEN : output->step ? VALUE_UNDEFINED : VALUE_KEPT;
    return value;
}

static json_t *lane_json(const Results *results, const Output *output, const Leaves *leaves,
                         uint32_t lane) {
    json_t *list = json_array();
    for (uint32_t i = 0; i < leaves->count; i++) {
        const Value value = read_value(results, output, lane, leaves->items[i]);
        json_array_append_new(list, value.state == VALUE_UNDEFINED
                                        ? json_null()
                                        : scalar_json(value.scalar, value.bits));
    }
    return list;
}

json_t *outputs_json(Arena *arena, const Case *test_case, const Memory *memory,
                     const Cells *cells) {
    const Results results = find_outputs(arena, test_case, memory, cells);
    json_t *object = json_object();
    for (uint32_t i = 0; i < results.outputs.count; i++) {
        const Output *output = &results.outputs.items[i];
        const Leaves leaves = layout_leaves(arena, output->layout, output->size);
        json_t *list = output->step ? json_array() : lane_json(&results, output, &leaves, 0);
        for (uint32_t lane = 0; output->step && lane < output->lanes; lane++)
            json_array_append_new(list, lane_json(&results, output, &leaves, lane));
        // SPIR-V does not make names unique.
        const char *name = text_printable(arena, output->name);
        if (json_object_get(object, name))
            name = arena_printf(arena, "%s#%u", name, i);
        json_object_set_new(object, name, list);
    }
    return object;
}

static const char *value_text(Arena *arena, const Value *value) {
    if (value->state == VALUE_UNDEFINED)
        return "undefined";
    const char *nominal = scalar_format(arena, value->scalar, value->bits);
    const Allowed *allowed = value->allowed;
    if (!allowed || allowed->kind == ALLOWED_EXACT)
        return nominal;
    // Nearly every float zero may have either sign, which is not worth saying each time.
    const bool only_zeros = allowed->kind == ALLOWED_RANGE && scalar_is_float(allowed->scalar) &&
                            allowed->low.real == 0 && allowed->high.real == 0 &&
                            !(allowed->flags & ALLOW_NAN);
    return only_zeros ? nominal
                      : arena_printf(arena, "%s (%s)", nominal, allowed_format(arena, allowed));
}

static bool same_cells(const Strings *first, const Strings *second) {
    bool same = first->count == second->count;
    for (uint32_t i = 0; same && i < first->count; i++)
        same = strcmp(first->items[i], second->items[i]) == 0;
    return same;
}

void lanes_print(Arena *arena, FILE *out, const Case *test_case, const Step *step,
                 const Strings *lanes) {
    const uint32_t count = step_lane_count(test_case, step);
    Table table = {.arena = arena};
    for (uint32_t first = 0, end = 1; first < count; first = end++) {
        while (end < count && same_cells(&lanes[first], &lanes[end]))
            end++;
        table_row(&table);
        if (end - first > 1) {
            table_cell(&table, "lanes %u-%u", first, end - 1);
        } else if (test_case->shaders.items[step->shader].stage == STAGE_FRAGMENT) {
            uint32_t x, y;
            step_lane_pixel(step, first, &x, &y);
            table_cell(&table, "lane %u (%u,%u)", first, x, y);
        } else {
            table_cell(&table, "lane %u", first);
        }
        for (uint32_t i = 0; i < lanes[first].count; i++)
            table_cell(&table, "%s", lanes[first].items[i]);
    }
    table_print(&table, out, 4);
}

static void print_stage_output(const Results *results, const Output *output, FILE *out) {
    Arena *arena = results->arena;
    const Leaves leaves = layout_leaves(arena, output->layout, 0);
    Strings *lanes = NEW_ARRAY(arena, Strings, output->lanes);
    bool any_defined = false;
    for (uint32_t lane = 0; lane < output->lanes; lane++) {
        if (is_dropped(results, output, lane)) {
            LIST_PUSH(arena, &lanes[lane], "discarded");
            continue;
        }
        for (uint32_t i = 0; i < leaves.count; i++) {
            const Value value = read_value(results, output, lane, leaves.items[i]);
            any_defined = any_defined || value.state != VALUE_UNDEFINED;
            LIST_PUSH(arena, &lanes[lane], value_text(arena, &value));
        }
    }
    fprintf(out, "  %s%s\n", text_printable(arena, output->name),
            any_defined ? "" : ": undefined in every lane");
    if (any_defined)
        lanes_print(arena, out, results->test_case, output->step, lanes);
}

// One row for each scalar or vector of which something was written.
static void add_buffer_rows(const Results *results, const Output *output, const Layout *layout,
                            uint32_t offset, const char *path, Table *table) {
    const Type *type = layout->type;
    if (type_is_composite(type) && type->kind != TYPE_VECTOR) {
        const uint32_t room = output->size - MIN(offset, output->size);
        const uint32_t count =
            type->kind == TYPE_RUNTIME_ARRAY ? room / MAX(layout->stride, 1U) : type->count;
        for (uint32_t i = 0; i < count; i++) {
            const char *member = type->kind == TYPE_STRUCT ? type->members[i].name : nullptr;
            const char *child =
                member ? arena_printf(results->arena, "%s%s%s", path, *path ? "." : "", member)
                       : arena_printf(results->arena, "%s[%u]", path, i);
            add_buffer_rows(results, output, layout_child(layout, i),
                            offset + (uint32_t)layout_child_offset(layout, i), child, table);
        }
        return;
    }
    const uint32_t count = type->kind == TYPE_VECTOR ? type->count : 1;
    Value *values = NEW_ARRAY(results->arena, Value, count);
    bool written = false;
    for (uint32_t i = 0; i < count; i++) {
        values[i] = read_value(results, output, 0, (Leaf){offset + i * layout->stride, type});
        written = written || values[i].state != VALUE_KEPT;
    }
    if (!written)
        return;
    table_row(table);
    table_cell(table, "%s", path);
    for (uint32_t i = 0; i < count; i++)
        table_cell(table, "%s", value_text(results->arena, &values[i]));
}

static void print_buffer(const Results *results, const Output *output, FILE *out) {
    Table table = {.arena = results->arena};
    add_buffer_rows(results, output, output->layout, 0, output->root, &table);
    const char *note = results->cells ? (table.rows.count ? "" : ": not written")
                                      : (table.rows.count ? ", where it changed" : ": unchanged");
    fprintf(out, "  %s%s\n", text_printable(results->arena, output->name), note);
    table_print(&table, out, 4);
}

void outputs_print(Arena *arena, FILE *out, const Case *test_case, const Memory *memory,
                   const Cells *cells) {
    const Results results = find_outputs(arena, test_case, memory, cells);
    for (uint32_t i = 0; i < results.outputs.count; i++) {
        const Output *output = &results.outputs.items[i];
        (output->step ? print_stage_output : print_buffer)(&results, output, out);
    }
    if (results.outputs.count == 0)
        fputs("  no outputs\n", out);
}
