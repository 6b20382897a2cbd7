// Draws the memory of a generated case. Every value is within the fact of the symbol that reads it;
// within that, ends, zeros and equal pairs are favoured.
#include "corpus/generator/generator.h"

#include <math.h>

// How to draw one scalar of a record.
typedef struct {
    uint32_t offset;
    Scalar scalar;
    bool is_extreme, is_whole; // any float; any integer
    double unit;               // of a float
    int64_t first, last;       // in units
} Source;

typedef LIST(Source) Sources;

typedef struct {
    Arena *arena;
    const Program *program;
    Random *random;
    int64_t previous; // the last number drawn, in units
} Drawing;

static Source source_for(Scalar scalar, const Fact *fact, uint32_t offset) {
    Source source = {
        .offset = offset, .scalar = scalar, .is_extreme = fact_is_extreme(fact), .unit = 1};
    if (source.is_extreme)
        return source;
    if (scalar_is_float(scalar))
        source.unit = ldexp(1, fact->step);
    source.first = (int64_t)ceil(fact->low / source.unit);
    source.last = fact->high >= 0x1p63 ? INT64_MAX : (int64_t)floor(fact->high / source.unit);
    source.is_whole =
        (uint64_t)source.last - (uint64_t)source.first > UINT16_MAX && !scalar_is_float(scalar);
    return source;
}

static void add_sources(Arena *arena, Sources *sources, const Shape *shape, const Fact *fact,
                        Packing packing, uint32_t offset) {
    const uint32_t size = scalar_size(shape->scalar);
    if (shape_is_plain(shape)) {
        for (uint32_t i = 0; i < shape->count; i++)
            LIST_PUSH(arena, sources, source_for(shape->scalar, fact, offset + i * size));
    } else if (shape->kind == TYPE_MATRIX) {
        const uint32_t stride = shape_stride(shape, packing);
        const uint32_t run = packing.row_major ? shape->count : shape->element->count;
        for (uint32_t i = 0; i < shape->leaf_count; i++)
            LIST_PUSH(arena, sources,
                      source_for(shape->scalar, fact, offset + i / run * stride + i % run * size));
    } else if (shape->kind == TYPE_ARRAY) {
        for (uint32_t i = 0; i < shape->count; i++)
            add_sources(arena, sources, shape->element, fact, packing,
                        offset + i * shape_stride(shape, packing));
    } else {
        for (uint32_t i = 0; i < shape->count; i++) {
            const Fact standard = fact_standard(shape->fields[i]->scalar);
            add_sources(arena, sources, shape->fields[i], &standard, packing,
                        offset + shape_field_offset(shape, packing, i));
        }
    }
}

// Infinities, NaN and denormals come only where a float mode says what becomes of them.
static uint64_t draw_extreme(const Drawing *drawing, Scalar scalar, uint64_t bits) {
    static const uint8_t fraction_widths[] = {10, 23, 52};
    const uint32_t modes = drawing->program->float_modes[scalar - SCALAR_F16];
    const uint32_t fraction_width = fraction_widths[scalar - SCALAR_F16];
    const uint64_t fraction_mask = (UINT64_C(1) << fraction_width) - 1;
    const uint64_t top = scalar_mask(scalar) >> 1 >> fraction_width, bias = top / 2;
    const uint64_t sign = (bits >> 63) << (scalar_width(scalar) - 1);
    const uint64_t fractions[] = {0, fraction_mask, 1, fraction_mask / 2 + 1};
    const uint64_t fraction =
        bits >> 8 & 1 ? fractions[bits >> 9 & 3] : random_next(drawing->random) & fraction_mask;
    // Products and quotients of these do not overflow, and a double stays in a float's range.
    const uint64_t spread = scalar == SCALAR_F16 ? 6 : bits >> 11 & 1 ? 30 : 4;
    uint64_t exponent = bias - spread + (bits >> 16 & 0xffff) % (2 * spread + 1);
    const uint32_t kind = bits & 15;
    if (kind == 0 && modes & FLOAT_PRESERVE_SPECIALS)
        return sign;
    if (kind == 1 && modes & FLOAT_PRESERVE_SPECIALS)
        return sign | top << fraction_width | (bits >> 12 & 1 ? 0 : fractions[3]);
    if (kind == 2 && modes & (FLOAT_DENORM_PRESERVE | FLOAT_DENORM_FLUSH))
        exponent = bits >> 12 & 1;
    return sign | exponent << fraction_width | fraction;
}

static int64_t draw_notable(const Drawing *drawing, const Source *source, uint64_t bits) {
    const uint32_t landmark_count = drawing->program->landmarks.count;
    const uint64_t power = UINT64_C(1) << (bits >> 8) % scalar_width(source->scalar);
    const uint64_t nudge = (bits >> 16 & 0xff) % 3 - 1;
    switch (bits & 15) {
    case 0: return source->first;
    case 1: return source->last;
    case 2: return 0;
    case 3:
    case 4: return drawing->previous;
    case 5: return (int64_t)((bits >> 8 & 1 ? 1 : -1) / source->unit);
    case 6:
    case 7:
    case 8:
        return landmark_count
                   ? (int64_t)(drawing->program->landmarks.items[(bits >> 24) % landmark_count] +
                               (bits >> 23 & 1) * nudge)
                   : 1;
    case 9:
    case 10: return scalar_sign_extend(source->scalar, power + nudge);
    case 11: return scalar_sign_extend(source->scalar, nudge - power);
    default: return (int64_t)(bits >> 8 & 31) - 12;
    }
}

static int64_t draw_units(Drawing *drawing, const Source *source) {
    const uint64_t bits = random_next(drawing->random);
    if ((bits >> 4 & 7) < (source->is_whole ? 6U : 2U)) {
        const int64_t notable = draw_notable(drawing, source, bits);
        if (notable >= source->first && notable <= source->last)
            return drawing->previous = notable;
    }
    const uint64_t span = (uint64_t)source->last - (uint64_t)source->first;
    const uint64_t offset = span < UINT32_MAX    ? (bits >> 32) * (span + 1) >> 32
                            : span == UINT64_MAX ? bits
                                                 : bits % (span + 1);
    return drawing->previous = (int64_t)((uint64_t)source->first + offset);
}

static uint64_t bits_of(const Source *source, int64_t units) {
    if (source->scalar == SCALAR_F32) {
        const float value = (float)((double)units * source->unit);
        uint32_t bits;
        memcpy(&bits, &value, sizeof bits);
        return bits;
    }
    return scalar_is_float(source->scalar)
               ? scalar_from_double(source->scalar, (double)units * source->unit)
               : (uint64_t)units & scalar_mask(source->scalar);
}

static uint64_t draw(Drawing *drawing, const Source *source) {
    return source->is_extreme ? draw_extreme(drawing, source->scalar, random_next(drawing->random))
                              : bits_of(source, draw_units(drawing, source));
}

static void draw_record(Drawing *drawing, const Sources *sources, uint8_t *record) {
    for (uint32_t i = 0; i < sources->count; i++) {
        const Source *source = &sources->items[i];
        scalar_store(source->scalar, record + source->offset, draw(drawing, source));
    }
}

static Resource draw_buffer(Drawing *drawing, const Buffer *buffer) {
    Arena *arena = drawing->arena;
    const bool per_lane = buffer_is_per_lane(buffer);
    const uint32_t stride = buffer_record_size(buffer);
    const uint32_t count = per_lane ? drawing->program->lane_count : 1;
    const uint32_t size = align_up(stride * count, 4);
    uint8_t *data = arena_alloc(arena, size);
    Sources sources = {};
    if (buffer->role == BUFFER_RESULTS) // so that a store of zero, or a stray one, shows
        memset(data, 0x3c, size);
    for (uint32_t i = 0; i < buffer->members.count; i++) {
        const Symbol *member = buffer->members.items[i];
        if (buffer->role != BUFFER_RESULTS || member->is_mutable)
            add_sources(arena, &sources, member->shape, &member->fact, buffer->packing,
                        member->offset);
    }
    for (uint32_t lane = 0; lane < count; lane++)
        draw_record(drawing, &sources, data + lane * stride);
    static const char *const names[BUFFER_COUNT] = {"0:0", "0:1", "0:2", "push", "0:4"};
    return (Resource){.kind = RESOURCE_BUFFER,
                      .name = names[buffer->role],
                      .data = {data, size},
                      .lane_stride = per_lane ? stride : 0};
}

// A flat input is the same in a quad's four records, and any other lies on a plane.
static void draw_quad(Drawing *drawing, const Source *source, bool is_flat, uint8_t *records,
                      uint32_t stride) {
    const int64_t corner = draw_units(drawing, source) / (is_flat ? 1 : 3);
    const int64_t across = is_flat ? 0 : draw_units(drawing, source) / 3;
    const int64_t down = is_flat ? 0 : draw_units(drawing, source) / 3;
    for (uint32_t i = 0; i < 4; i++)
        scalar_store(source->scalar, records + i * stride + source->offset,
                     bits_of(source, corner + i % 2 * across + i / 2 * down));
}

static void draw_coverage(Drawing *drawing, uint8_t *records, uint32_t stride) {
    static const uint8_t rectangles[] = {0x3, 0xc, 0x5, 0xa, 0x1, 0x2, 0x4, 0x8};
    const uint32_t drawn = random_below(drawing->random, 5 * COUNT_OF(rectangles));
    const uint32_t covered = drawn < COUNT_OF(rectangles) ? rectangles[drawn] : 0xf;
    for (uint32_t i = 0; i < 4; i++)
        scalar_store(SCALAR_U32, records + i * stride + RECORD_COVERED, covered >> i & 1);
}

static uint32_t leaf_in_record(const Symbol *input, uint32_t leaf) {
    const uint32_t each = input->shape->leaf_count / shape_location_count(input->shape);
    return RECORD_LOCATIONS + (input->position + leaf / each) * RECORD_LOCATION_BYTES +
           input->offset + leaf % each * MAX(scalar_size(input->shape->scalar), 4);
}

static Resource draw_stage_inputs(Drawing *drawing, uint32_t stride) {
    const Program *program = drawing->program;
    const bool by_quad = program->stage == STAGE_FRAGMENT;
    uint8_t *data = arena_alloc(drawing->arena, stride * program->lane_count);
    for (uint32_t lane = 0; by_quad && lane < program->lane_count; lane += 4)
        draw_coverage(drawing, data + lane * stride, stride);
    for (uint32_t i = 0; i < program->globals.count; i++) {
        const Symbol *symbol = program->globals.items[i];
        if (symbol->home != HOME_INPUT || symbol->builtin)
            continue;
        // The record ends with the last input that the shader reads.
        for (uint32_t j = 0; j < symbol->shape->leaf_count && leaf_in_record(symbol, j) < stride;
             j++) {
            const Source source =
                source_for(symbol->shape->scalar, &symbol->fact, leaf_in_record(symbol, j));
            for (uint32_t lane = 0; lane < program->lane_count; lane += by_quad ? 4 : 1)
                if (by_quad)
                    draw_quad(drawing, &source, symbol->interpolation == INTERPOLATE_FLAT,
                              data + lane * stride, stride);
                else
                    scalar_store(source.scalar, data + lane * stride + source.offset,
                                 draw(drawing, &source));
        }
    }
    return (Resource){.kind = RESOURCE_INPUTS,
                      .name = "inputs",
                      .data = {data, stride * program->lane_count},
                      .lane_stride = stride};
}

static uint64_t draw_channel(Drawing *drawing, const Format *format, const Source *source) {
    if (format->depth) // a multiple of 1/16
        return (uint64_t)random_below(drawing->random, 16) << (format->bits[0] - 4);
    if (format->numeric == NUMERIC_UFLOAT) // each channel is from 1/8 to 2
        return (random_next(drawing->random) & 0x1fc7f8ff) | 0x60180300;
    return format->numeric == NUMERIC_SFLOAT ? draw(drawing, source) : random_next(drawing->random);
}

static Resource draw_image(Drawing *drawing, const Symbol *symbol) {
    const Image *image = &symbol->texture->image;
    const Format *format = format_find(image->format);
    const size_t size = image_level_offset(image, image->levels);
    const bool is_packed = format->bits[0] % 8;
    const Scalar word = scalar_integer(is_packed ? 32 : format->bits[0], false);
    const Source source = source_for(format->bits[0] == 16 ? SCALAR_F16 : SCALAR_F32,
                                     &(Fact){.low = -8, .high = 8, .step = -2}, 0);
    uint8_t *data = arena_alloc(drawing->arena, size);
    for (size_t offset = 0; offset < size; offset += scalar_size(word))
        scalar_store(word, data + offset, draw_channel(drawing, format, &source));
    return (Resource){.kind = RESOURCE_IMAGE,
                      .name = arena_printf(drawing->arena, "0:%u", symbol->position),
                      .data = {data, size},
                      .image = *image};
}

static void bind_texture(Drawing *drawing, const Symbol *symbol, Case *test_case, Step *step) {
    Arena *arena = drawing->arena;
    const Texture *texture = symbol->texture;
    const uint32_t sampler_binding = symbol->position + texture->is_apart;
    uint32_t sampler = NONE;
    if (texture_has_sampler(texture))
        sampler = case_add_resource(arena, test_case,
                                    (Resource){.kind = RESOURCE_SAMPLER,
                                               .name = arena_printf(arena, "0:%u", sampler_binding),
                                               .sampler = texture->sampler});
    if (texture->is_apart)
        LIST_PUSH(arena, &step->bindings,
                  (Binding){.binding = sampler_binding, .resource = NONE, .sampler = sampler});
    for (uint32_t i = 0; i < texture->descriptors; i++) {
        Resource image = draw_image(drawing, symbol);
        if (texture->descriptors > 1)
            image.name = arena_printf(arena, "%s[%u]", image.name, i);
        LIST_PUSH(arena, &step->bindings,
                  (Binding){.binding = symbol->position,
                            .element = i,
                            .resource = case_add_resource(arena, test_case, image),
                            .sampler = texture->is_apart ? NONE : sampler});
    }
}

static void bind_buffer(Drawing *drawing, const Buffer *buffer, Case *test_case, Step *step) {
    Arena *arena = drawing->arena;
    Resource drawn = draw_buffer(drawing, buffer);
    const char *name = drawn.name;
    if (buffer->reach == REACH_BY_ADDRESS)
        drawn.name = buffer_name(buffer);
    uint32_t resource = case_add_resource(arena, test_case, drawn);
    if (buffer->role == BUFFER_PUSH_CONSTANTS) {
        step->push_constants = resource;
        return;
    }
    if (buffer->reach == REACH_BY_ADDRESS) {
        const uint64_t address = device_address(resource, 0);
        Resource holder = {.kind = RESOURCE_BUFFER,
                           .name = name,
                           .data = {arena_copy(arena, &address, sizeof address), sizeof address}};
        LIST_PUSH(arena, &holder.addresses, 0);
        resource = case_add_resource(arena, test_case, holder);
    }
    if (buffer->reach == REACH_IN_ARRAY) { // the first has other values, so that a mix-up shows
        drawn = draw_buffer(drawing, buffer);
        drawn.name = arena_printf(arena, "%s[0]", name);
        test_case->resources.items[resource].name = arena_printf(arena, "%s[1]", name);
        LIST_PUSH(arena, &step->bindings,
                  (Binding){.binding = buffer->role,
                            .resource = case_add_resource(arena, test_case, drawn),
                            .sampler = NONE});
    }
    LIST_PUSH(arena, &step->bindings,
              (Binding){.binding = buffer->role,
                        .element = buffer->reach == REACH_IN_ARRAY,
                        .resource = resource,
                        .sampler = NONE});
}

Specialisations program_draw_specialisations(Arena *arena, const Program *program, Random *random) {
    Drawing drawing = {.arena = arena, .program = program, .random = random};
    Specialisations drawn = {};
    for (uint32_t i = 0; i < program->globals.count; i++) {
        const Symbol *symbol = program->globals.items[i];
        if (symbol->home != HOME_SPECIALISATION || random_chance(random, 1, 3))
            continue;
        const Source source = source_for(symbol->shape->scalar, &symbol->fact, 0);
        LIST_PUSH(arena, &drawn, (Specialisation){symbol->position, draw(&drawing, &source)});
    }
    return drawn;
}

void program_draw_inputs(Arena *arena, const Program *program, Random *random, Case *test_case) {
    Drawing drawing = {.arena = arena, .program = program, .random = random};
    const EntryPoint *entry = test_case->shaders.items[0].entry_point;
    Step step = step_run(0);
    memcpy(step.extent, program->extent, sizeof step.extent);
    step.depth = 0.5F;
    if (entry_point_builtin(entry, SpvBuiltInInstanceIndex) ||
        entry_point_builtin(entry, SpvBuiltInBaseInstance))
        step.instance_index = random_below(random, 4);
    if (entry_point_builtin(entry, SpvBuiltInViewIndex))
        step.view_index = random_below(random, 4);
    for (BufferRole role = 0; role < BUFFER_COUNT; role++)
        if (program->buffers[role].members.count)
            bind_buffer(&drawing, &program->buffers[role], test_case, &step);
    for (uint32_t i = 0; i < program->globals.count; i++)
        if (program->globals.items[i]->texture)
            bind_texture(&drawing, program->globals.items[i], test_case, &step);
    if (entry->input_record_size)
        step.inputs = case_add_resource(arena, test_case,
                                        draw_stage_inputs(&drawing, entry->input_record_size));
    if (entry->output_record_size) {
        const uint32_t size = entry->output_record_size * program->lane_count;
        step.outputs = case_add_resource(arena, test_case,
                                         (Resource){.kind = RESOURCE_OUTPUTS,
                                                    .name = "outputs",
                                                    .data = {arena_alloc(arena, size), size},
                                                    .lane_stride = entry->output_record_size});
    }
    LIST_PUSH(arena, &test_case->steps, step);
}

// Facts are not kept with a case, but any lane's values are fit for any other. So lanes take their
// records from others: at first each resource from a different one, and later all from the same,
// which is defined if that one was.
Case generate_other_inputs(Arena *arena, const Case *generated, uint32_t attempt) {
    Case other = case_copy(arena, generated);
    const uint32_t group = generated->shaders.items[0].stage == STAGE_FRAGMENT ? 4 : 1;
    const uint32_t count = case_lane_count(generated) / group;
    for (uint32_t i = 0; i < other.resources.count; i++) {
        Resource *resource = &other.resources.items[i];
        const size_t size = (size_t)resource->lane_stride * group;
        if (!size)
            continue;
        uint8_t *data = arena_copy(arena, resource->data.data, resource->data.size);
        const uint32_t turn = 5 * attempt + (attempt == 1 ? i : 0);
        for (uint32_t to = 0; to < count; to++)
            memcpy(data + to * size, resource->data.data + (to + turn) % count * size, size);
        resource->data.data = data;
    }
    return other;
}
