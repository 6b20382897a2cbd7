// A stage's inputs, one record a lane. In a fragment case they are drawn quad by quad: equal in its
// four lanes if flat, otherwise on a plane, which is what a rasteriser can reproduce.
#include "core/record.h"
#include "corpus/inputs/drawing.h"

#include <math.h>

// One scalar of the record.
typedef struct {
    uint32_t offset;
    Scalar scalar;
    bool flat;
    Hints hints;
    const Given *given;    // or null
    uint32_t place, width; // it is number `place` of each `width` that are given
} Field;

typedef LIST(Field) Fields;

static void add_fields(Arena *arena, Fields *fields, const Layout *layout, const Use *use,
                       Field field) {
    const Type *type = layout->type;
    field.hints = hints_with(&field.hints, use);
    if (type->kind == TYPE_SCALAR) {
        field.scalar = type->scalar;
        field.flat |= type->scalar != SCALAR_F32 && type->scalar != SCALAR_F16;
        LIST_PUSH(arena, fields, field);
    }
    for (uint32_t i = 0; type_is_composite(type) && type->leaf_count && i < type->count; i++) {
        Field part = field;
        part.offset += (uint32_t)layout_child_offset(layout, i);
        part.flat |= type->kind == TYPE_STRUCT && (type->members[i].flags & ID_FLAT);
        add_fields(arena, fields, layout_child(layout, i), use_child(use, i), part);
    }
}

// Raw words stand for the scalars' bits, one each.
static const Given *as_numbers(Drawing *drawing, const Given *given) {
    if (given->has_numbers && !given->has_image)
        return given;
    if (!given->has_memory || given->has_image)
        refuse_given(drawing, given, "a stage's input takes a list of numbers");
    Given *words = arena_copy(drawing->arena, given, sizeof *given);
    for (size_t at = 0; at + 4 <= given->memory.size; at += 4)
        LIST_PUSH(drawing->arena, &words->numbers,
                  (Number){NUMBER_BITS, .bits = scalar_load(SCALAR_U32, given->memory.data + at)});
    return words;
}

static void give(Drawing *drawing, Field *fields, uint32_t width, const Strings *keys) {
    const Given *given = given_find_any(drawing->given, keys);
    if (!given || width == 0)
        return;
    given = as_numbers(drawing, given);
    const uint32_t count = given->numbers.count;
    if (count > width && count % width)
        refuse_given(drawing, given, "%u values are given, but each lane takes %u", count, width);
    if (count / width > drawing->lanes && !drawing->options->size[0] && !drawing_is_lone(drawing))
        refuse_given(drawing, given, "values are given for %u lanes, but %u run: see --size",
                     count / width, drawing->lanes);
    for (uint32_t i = 0; i < width; i++) {
        fields[i].given = given;
        fields[i].place = i;
        fields[i].width = width;
    }
}

static Fields find_fields(Drawing *drawing) {
    Arena *arena = drawing->arena;
    const Module *module = drawing->module;
    // A point has one vertex, so nothing varies across it.
    const bool all_flat = drawing->entry->stage != STAGE_FRAGMENT ||
                          entry_point_builtin(drawing->entry, SpvBuiltInPointCoord);
    Fields fields = {};
    for (uint32_t i = 0; i < drawing->entry->variables.count; i++) {
        const Variable *variable = drawing->entry->variables.items[i];
        const Type *type = variable->type;
        if (variable->kind != VARIABLE_INPUT || type->leaf_count == 0)
            continue;
        const uint32_t first = fields.count;
        add_fields(arena, &fields, variable->layout, use_of_variable(&drawing->uses, variable),
                   (Field){variable->record_offset,
                           .flat = all_flat || (module->ids[variable->id].flags & ID_FLAT)});
        if (fields.count - first != type->leaf_count)
            bail(&drawing->bailout, ERROR_UNSUPPORTED, "the input '%s' is not made of scalars",
                 variable->name);
        const Strings keys = variable_keys(arena, module, variable, NONE);
        give(drawing, &fields.items[first], type->leaf_count, &keys);
        for (uint32_t m = 0; type->kind == TYPE_STRUCT && m < type->count; m++) {
            const Strings names = member_keys(arena, module, variable, m);
            give(drawing, &fields.items[first + type->members[m].first_leaf],
                 type->members[m].type->leaf_count, &names);
        }
    }
    return fields;
}

// Values for fewer lanes than run are used in turn.
static bool given_value(Drawing *drawing, const Field *field, uint32_t lane, uint64_t *bits) {
    if (!field->given)
        return false;
    const Numbers *numbers = &field->given->numbers;
    const uint32_t index =
        lane % MAX(numbers->count / field->width, 1) * field->width + field->place;
    if (index < numbers->count && numbers->items[index].kind == NUMBER_LEFT_OUT)
        return false;
    *bits = index < numbers->count ? drawing_given_bits(drawing, field->given, index, field->scalar)
                                   : 0;
    return true;
}

static bool is_reproducible(const Field *field, const uint64_t quad[4]) {
    if (quad[0] == quad[1] && quad[0] == quad[2] && quad[0] == quad[3])
        return true;
    double corner[4], largest = 0;
    for (uint32_t i = 0; i < 4; i++) {
        corner[i] = scalar_to_double(field->scalar, quad[i]);
        largest = fmax(largest, fabs(corner[i]));
    }
    const double rounding = largest * (field->scalar == SCALAR_F16 ? 0x1p-9 : 0x1p-22);
    return !field->flat && fabs(corner[0] + corner[3] - corner[1] - corner[2]) <= rounding;
}

// `count` lanes from `first`: a quad, or one vertex.
static void draw_field(Drawing *drawing, Dice *dice, const Field *field, uint32_t first,
                       uint32_t count, uint64_t values[4]) {
    if (field->flat)
        values[0] = values[1] = values[2] = values[3] =
            dice_scalar(dice, field->scalar, &field->hints);
    else
        dice_plane(dice, field->scalar, &field->hints, values);
    for (uint32_t i = 0; i < count; i++)
        if (!given_value(drawing, field, first + i, &values[i]) && (field->hints.flags & USE_READ))
            drawing->drew = true;
    if (field->given && count == 4 && !is_reproducible(field, values))
        refuse_given(drawing, field->given,
                     "lanes %u to %u are a 2x2 quad, so their values must %s", first, first + 3,
                     field->flat ? "be equal" : "lie on a plane");
}

// --- Coverage

// Bit i is lane i of the quad.
static const uint8_t rectangles[] = {0xf, 0x1, 0x2, 0x4, 0x8, 0x3, 0xc, 0x5, 0xa};

static bool notices_helpers(const EntryPoint *entry) {
    for (Op op = 0; op < OP_COUNT; op++)
        if (op_set_has(&entry->ops, op) &&
            (operations[op].family >= FAMILY_DERIVATIVE || op == OP_IsHelperInvocationEXT))
            return true;
    return entry_point_stores(entry) || entry_point_builtin(entry, SpvBuiltInHelperInvocation) ||
           entry_point_builtin(entry, SpvBuiltInSampleMask);
}

static uint32_t given_coverage(Drawing *drawing, const Given *given, uint32_t first) {
    uint32_t mask = 0;
    for (uint32_t i = 0; i < 4; i++) {
        const uint32_t index = (first + i) % MAX(given->numbers.count, 1);
        mask |= (uint32_t)drawing_given_bits(drawing, given, index, SCALAR_BOOL) << i;
    }
    if (mask && !memchr(rectangles, (int)mask, sizeof rectangles))
        refuse_given(drawing, given, "the covered pixels of lanes %u to %u form no rectangle",
                     first, first + 3);
    return mask;
}

// A first draw covers every pixel, so that each lane has a result to show.
static void draw_coverage(Drawing *drawing, uint8_t *records, uint32_t stride) {
    const Given *given = given_find(drawing->given, KEY_COVERED);
    // A point cannot leave any of its pixels out.
    const bool is_whole = entry_point_builtin(drawing->entry, SpvBuiltInPointCoord);
    const uint32_t *size = is_whole ? (const uint32_t[2]){} : drawing->options->size;
    const bool draws = !given && !is_whole && notices_helpers(drawing->entry);
    Dice dice = drawing_dice(drawing, KEY_COVERED);
    drawing->drew |= draws;
    // Away from the edges, so that it has neighbours.
    const bool has_middle = drawing->step.extent[0] > 2 && drawing->step.extent[1] > 2;
    const uint32_t lone = has_middle ? step_pixel_lane(&drawing->step, 2, 2) : 0;
    for (uint32_t first = 0; first < drawing->lanes; first += 4) {
        uint32_t mask = given ? given_coverage(drawing, given, first) : rectangles[0];
        if (draws && dice.attempt && first && random_chance(&dice.random, 1, 4))
            mask = rectangles[random_below(&dice.random, COUNT_OF(rectangles))];
        uint32_t x, y;
        step_lane_pixel(&drawing->step, first, &x, &y);
        // An odd --size leaves the last column or row to helper lanes.
        const uint32_t inside = (size[0] && x + 1 == size[0] ? 0x5U : 0xfU) &
                                (size[0] && y + 1 == MAX(size[1], 1) ? 0x3U : 0xfU);
        mask = mask & inside || given ? mask & inside : inside;
        if (draws && drawing_is_lone(drawing))
            mask = first == lone;
        for (uint32_t i = 0; i < 4; i++)
            scalar_store(SCALAR_U32, records + (size_t)(first + i) * stride + RECORD_COVERED,
                         mask >> i & 1);
    }
}

static Resource records_of(Drawing *drawing, ResourceKind kind, const char *name, uint32_t stride) {
    const uint64_t size = (uint64_t)stride * drawing->lanes;
    return (Resource){
        kind, name, {drawing_memory(drawing, name, size), size}, .lane_stride = stride};
}

static uint32_t draw_inputs(Drawing *drawing) {
    const uint32_t stride = drawing->entry->input_record_size;
    Resource resource = records_of(drawing, RESOURCE_INPUTS, "inputs", stride);
    uint8_t *records = (uint8_t *)resource.data.data;
    const Fields fields = find_fields(drawing);
    const uint32_t count = drawing->entry->stage == STAGE_FRAGMENT ? 4 : 1;
    Dice dice = drawing_dice(drawing, resource.name);
    for (uint32_t first = 0; first < drawing->lanes; first += count) {
        dice_start_row(&dice, first / count);
        for (uint32_t f = 0; f < fields.count; f++) {
            const Field *field = &fields.items[f];
            uint64_t values[4];
            draw_field(drawing, &dice, field, first, count, values);
            for (uint32_t i = 0; i < count; i++)
                scalar_store(field->scalar, records + (size_t)(first + i) * stride + field->offset,
                             values[i]);
            resource.given |= field->given != nullptr;
        }
    }
    if (drawing->entry->stage == STAGE_FRAGMENT)
        draw_coverage(drawing, records, stride);
    return case_add_resource(drawing->arena, drawing->test_case, resource);
}

void draw_records(Drawing *drawing) {
    if (drawing->entry->input_record_size)
        drawing->step.inputs = draw_inputs(drawing);
    const uint32_t stride = drawing->entry->output_record_size;
    if (stride)
        drawing->step.outputs =
            case_add_resource(drawing->arena, drawing->test_case,
                              records_of(drawing, RESOURCE_OUTPUTS, "outputs", stride));
}
