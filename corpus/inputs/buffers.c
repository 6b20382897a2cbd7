// Buffers and push constants: drawn by their block's layout, then overwritten with what was given.
// A device address in one leads to a further buffer, drawn in the same way.
#include "core/limits.h"
#include "corpus/inputs/drawing.h"

enum {
    LEAST_ELEMENTS = 1024,
    LEAST_PERIOD = 64,
    ELEMENTS_A_LANE = 4,   // a lane often handles a few neighbours
    SPARE_BYTES = 4 << 20, // the most that is spent on elements beyond one a lane
    MAX_POINTER_DEPTH = 4, // where a linked list ends in a null address
};

typedef struct {
    Drawing *drawing;
    Dice dice;
    Resource resource;
    uint8_t *memory;
    uint32_t depth; // how many addresses lead here
} Filling;

static void fill(Filling *filling, const Layout *layout, const Use *use, const Hints *inherited,
                 uint64_t offset);

static uint64_t element_count(const Drawing *drawing, uint32_t stride, const Use *use) {
    const uint64_t lanes = drawing->lanes;
    const uint64_t roomy = MIN(lanes * ELEMENTS_A_LANE, SPARE_BYTES / MAX(stride, 1));
    const uint64_t least = MIN(LEAST_ELEMENTS, LIMIT_RESOURCE_BYTES / 2 / MAX(stride, 1));
    return MAX(MAX(least, use ? use->reach : 1), MAX(lanes, roomy));
}

static uint64_t natural_size(const Drawing *drawing, const Layout *layout, const Use *use) {
    uint32_t offset;
    const Layout *array = layout_runtime_array(layout, &offset);
    if (!array)
        return layout->size;
    for (const Type *type = layout->type; type->kind == TYPE_STRUCT;
         type = type->members[type->count - 1].type)
        use = use_child(use, type->count - 1);
    return offset + element_count(drawing, array->stride, use) * array->stride;
}

static Filling start_filling(Drawing *drawing, const char *name, uint64_t size) {
    size = (size + 3) & ~UINT64_C(3);
    uint8_t *memory = drawing_memory(drawing, name, size);
    return (Filling){drawing, drawing_dice(drawing, name),
                     .resource = {RESOURCE_BUFFER, name, .data = {memory, size}}, .memory = memory};
}

// Drawing is slow beside copying, so once every lane has a row, the rows repeat. Their period is
// odd, which keeps an index that is wrong by a power of two from finding the right value.
static void fill_rows(Filling *filling, const Layout *element, uint32_t stride, const Use *use,
                      const Hints *hints, uint64_t offset) {
    const size_t size = filling->resource.data.size;
    const uint32_t period = MAX(filling->drawing->lanes, LEAST_PERIOD) | 1;
    // A tame index is its row's number, so that lanes do not meet.
    const bool may_repeat = filling->dice.tameness < TAME_VERY || !hints_within(use).limit;
    for (uint32_t row = 0; stride && offset + element->size <= size; row++, offset += stride) {
        if (row == period && may_repeat && filling->resource.addresses.count == 0) {
            for (const size_t block = (size_t)period * stride; offset < size; offset += block)
                memcpy(filling->memory + offset, filling->memory + offset - block,
                       MIN(block, size - offset));
            return;
        }
        dice_start_row(&filling->dice, row);
        fill(filling, element, use, hints, offset);
    }
}

// --- Addresses

static uint64_t draw_address(Filling *from, const Type *pointer, const Use *use) {
    Drawing *drawing = from->drawing;
    if (from->depth == MAX_POINTER_DEPTH || !pointer->element)
        return 0;
    for (uint32_t i = 0; i < drawing->pointees.count && from->dice.row != NONE; i++)
        if (drawing->pointees.items[i].pointer == pointer &&
            drawing->pointees.items[i].depth == from->depth)
            return device_address(drawing->pointees.items[i].resource, 0);

    // A pointer with a stride is to an array; without one, a shader may still step it by hand.
    const Layout *layout = pointer->element->decorated;
    const Use *contents = use_child(use, 0);
    uint32_t ignored;
    const bool open_ended = layout_runtime_array(layout, &ignored) != nullptr;
    const uint32_t stride =
        pointer->array_stride ? pointer->array_stride : (layout->size + 15) & ~15U;
    const uint64_t size = open_ended ? natural_size(drawing, layout, contents)
                                     : element_count(drawing, stride, nullptr) * stride;
    const uint32_t index = drawing->test_case->resources.count;
    Filling filling =
        start_filling(drawing, arena_printf(drawing->arena, KEY_MEMORY "%u", index), size);
    filling.depth = from->depth + 1;
    case_add_resource(drawing->arena, drawing->test_case, filling.resource);
    LIST_PUSH(drawing->arena, &drawing->pointees, (Pointee){pointer, from->depth, index});
    if (open_ended)
        fill(&filling, layout, contents, &(Hints){}, 0);
    else
        fill_rows(&filling, layout, stride, contents, &(Hints){}, 0);
    drawing->test_case->resources.items[index] = filling.resource;
    drawing->drew = true;
    return device_address(index, 0);
}

static void store_address(Drawing *drawing, Resource *resource, uint32_t offset, uint64_t address) {
    scalar_store(SCALAR_U64, (uint8_t *)resource->data.data + offset, address);
    if (address)
        LIST_PUSH(drawing->arena, &resource->addresses, offset);
}

// --- Drawn values

static void fill(Filling *filling, const Layout *layout, const Use *use, const Hints *inherited,
                 uint64_t offset) {
    const Type *type = layout->type;
    if (offset + layout->size > filling->resource.data.size && !type_is_composite(type))
        return;
    Hints merged;
    const Hints *hints = inherited;
    if (use) {
        merged = hints_with(inherited, use);
        hints = &merged;
    }
    const bool is_cast = hints->address && type->kind <= TYPE_VECTOR && layout->size == 8 &&
                         offset + 8 <= filling->resource.data.size;
    if (type->kind == TYPE_POINTER || is_cast) {
        const Use *pointer = is_cast ? hints->address : use;
        const uint64_t address = draw_address(filling, is_cast ? pointer->type : type, pointer);
        store_address(filling->drawing, &filling->resource, (uint32_t)offset, address);
    } else if (type->kind == TYPE_SCALAR) {
        scalar_store(type->scalar, filling->memory + offset,
                     dice_scalar(&filling->dice, type->scalar, hints));
    } else if (type->kind == TYPE_RUNTIME_ARRAY) {
        fill_rows(filling, layout->element, layout->stride, use_child(use, 0), hints, offset);
    } else if (type_is_composite(type) && (type->leaf_count || type->kind == TYPE_STRUCT)) {
        // An array with an element for each lane is the lanes' own data.
        const bool has_rows = type->kind == TYPE_ARRAY && filling->dice.row == NONE &&
                              type->count >= MAX(filling->drawing->lanes, 16);
        for (uint32_t i = 0; i < type->count; i++) {
            if (has_rows)
                dice_start_row(&filling->dice, i);
            fill(filling, layout_child(layout, i), use_child(use, i), hints,
                 offset + layout_child_offset(layout, i));
        }
        if (has_rows)
            dice_start_shared(&filling->dice);
    }
}

// --- Given values

// A part of a block, or all of it, and what the user gave for it.
typedef struct {
    const Layout *layout;
    uint32_t offset;
    const Given *given;
} Part;

static uint64_t given_size(const Part *part) {
    uint32_t start;
    const Layout *array = layout_runtime_array(part->layout, &start);
    const uint32_t fixed = part->layout->type->leaf_count, count = part->given->numbers.count;
    if (!array || count <= fixed)
        return part->offset + part->given->memory.size;
    const uint32_t leaves = MAX(array->element->type->leaf_count, 1);
    return (uint64_t)part->offset + start +
           (uint64_t)((count - fixed + leaves - 1) / leaves) * array->stride;
}

static void forget_addresses(Resource *resource, uint64_t start, uint64_t end) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < resource->addresses.count; i++)
        if (resource->addresses.items[i] + 8 <= start || resource->addresses.items[i] >= end)
            resource->addresses.items[kept++] = resource->addresses.items[i];
    resource->addresses.count = kept;
}

static void apply_memory(Filling *filling, const Part *part) {
    const Given *given = part->given;
    uint32_t ignored;
    const size_t rest = filling->resource.data.size - part->offset;
    const size_t room = layout_runtime_array(part->layout, &ignored) ? rest : part->layout->size;
    if (given->memory.size > MIN((room + 3) & ~(size_t)3, rest))
        refuse_given(filling->drawing, given, "%zu bytes are given, but it holds %zu",
                     given->memory.size, room);
    memset(filling->memory + part->offset, 0, MIN(room, rest));
    memcpy(filling->memory + part->offset, given->memory.data, given->memory.size);
    forget_addresses(&filling->resource, part->offset, part->offset + room);
}

// Zeros follow a short list. A null leaves its scalar as drawn, and so does any value for a
// pointer.
static void apply_numbers(Filling *filling, const Part *part) {
    Drawing *drawing = filling->drawing;
    const Given *given = part->given;
    const size_t room = filling->resource.data.size - part->offset;
    const Leaves leaves = layout_leaves(drawing->arena, part->layout, (uint32_t)room);
    if (given->numbers.count > leaves.count)
        refuse_given(drawing, given, "%u values are given, but %s holds %u", given->numbers.count,
                     type_name(drawing->arena, part->layout->type), leaves.count);
    for (uint32_t i = 0; i < leaves.count; i++) {
        const Leaf leaf = leaves.items[i];
        const bool listed = i < given->numbers.count;
        if (leaf.type->kind != TYPE_SCALAR || leaf.offset + scalar_size(leaf.type->scalar) > room)
            continue;
        if (listed && given->numbers.items[i].kind == NUMBER_LEFT_OUT)
            drawing->drew = true;
        else
            scalar_store(leaf.type->scalar, filling->memory + part->offset + leaf.offset,
                         listed ? drawing_given_bits(drawing, given, i, leaf.type->scalar) : 0);
    }
}

typedef LIST(Part) Parts;

// The whole comes before its members, which may so override it.
static Parts given_parts(Drawing *drawing, const Request *request) {
    const Variable *variable = request->variable;
    const Use *use = use_of_variable(&drawing->uses, variable);
    const bool whole =
        request->given && (request->given->has_numbers || request->given->has_memory);
    Parts parts = {};
    if (request->given && (request->given->has_image || request->given->has_sampler))
        refuse_given(drawing, request->given, "it is a buffer, not an image or a sampler");
    if (whole)
        LIST_PUSH(drawing->arena, &parts, (Part){variable->layout, 0, request->given});
    for (uint32_t i = 0; variable->type->kind == TYPE_STRUCT && i < variable->type->count; i++) {
        const Strings keys = member_keys(drawing->arena, drawing->module, variable, i);
        const Given *given = given_find_any(drawing->given, &keys);
        const MemberLayout member = variable->layout->members[i];
        if (given && given != request->given && !given->has_image && !given->has_sampler)
            LIST_PUSH(drawing->arena, &parts, (Part){member.layout, member.offset, given});
        else if (!whole &&
                 (hints_within(use_child(use, i)).flags | (use ? use->hints.flags : 0)) & USE_READ)
            drawing->drew = true;
    }
    return parts;
}

// Other variables may lie over the same buffer.
static uint64_t binding_natural_size(const Drawing *drawing, const Variable *variable) {
    uint64_t size = 0;
    for (uint32_t i = 0; i < drawing->entry->variables.count; i++) {
        const Variable *other = drawing->entry->variables.items[i];
        if (other->kind == variable->kind && other->set == variable->set &&
            other->binding == variable->binding)
            size = MAX(
                size, natural_size(drawing, other->layout, use_of_variable(&drawing->uses, other)));
    }
    return size;
}

static Filling start_given(Drawing *drawing, const char *name, const Given *given, uint64_t size) {
    size = given->has_size ? given->size : MAX(size, given->memory.size);
    if (given->memory.size > ((size + 3) & ~UINT64_C(3)))
        refuse_given(drawing, given, "%zu bytes are given, but its \"size\" is less",
                     given->memory.size);
    Filling filling = start_filling(drawing, name, size);
    if (given->has_size)
        filling.resource.data.size = size;
    if (given->memory.size)
        memcpy(filling.memory, given->memory.data, given->memory.size);
    if (given->lane_offset + (uint64_t)given->lane_stride * drawing->lanes <= size) {
        filling.resource.lane_offset = given->lane_offset;
        filling.resource.lane_stride = given->lane_stride;
    }
    return filling;
}

uint32_t draw_buffer(Drawing *drawing, const Request *request) {
    const Variable *variable = request->variable;
    const Parts parts = given_parts(drawing, request);
    uint64_t size = binding_natural_size(drawing, variable);
    for (uint32_t i = 0; i < parts.count; i++)
        size = MAX(size, given_size(&parts.items[i]));
    const Given *whole = request->given;
    Filling filling = whole ? start_given(drawing, request->name, whole, size)
                            : start_filling(drawing, request->name, size);
    if (!whole || !whole->has_memory)
        fill(&filling, variable->layout, use_of_variable(&drawing->uses, variable), &(Hints){}, 0);
    for (uint32_t i = 0; i < parts.count; i++) {
        const Part *part = &parts.items[i];
        if (part->offset > filling.resource.data.size)
            refuse_given(drawing, part->given, "it lies past the \"size\" of its buffer");
        if (part->given->has_numbers)
            apply_numbers(&filling, part);
        else if (part->given != whole && part->given->has_memory)
            apply_memory(&filling, part);
    }
    filling.resource.given = parts.count > 0;
    return case_add_resource(drawing->arena, drawing->test_case, filling.resource);
}

static uint32_t address_target(Drawing *drawing, const Given *from, const char *key) {
    const uint32_t found = drawing_find_resource(drawing, key);
    if (found != NONE && drawing->test_case->resources.items[found].kind == RESOURCE_BUFFER)
        return found;
    const Given *given = given_find(drawing->given, key);
    if (found != NONE || !given || !given->has_memory)
        refuse_given(drawing, from, "an address leads to \"%s\", which is no buffer", key);
    Filling filling = start_given(drawing, given->key, given, 0);
    filling.resource.given = true;
    return case_add_resource(drawing->arena, drawing->test_case, filling.resource);
}

void place_given_addresses(Drawing *drawing) {
    Case *test_case = drawing->test_case;
    for (uint32_t index = 0; index < test_case->resources.count; index++) {
        const Given *given = given_find(drawing->given, test_case->resources.items[index].name);
        for (uint32_t i = 0; given && i < given->addresses.count; i++) {
            const GivenAddress address = given->addresses.items[i];
            const uint32_t target = address_target(drawing, given, address.to);
            Resource *resource = &test_case->resources.items[index];
            if (address.at + sizeof(uint64_t) > resource->data.size)
                refuse_given(drawing, given, "the address at %u lies past its end", address.at);
            store_address(drawing, resource, address.at, device_address(target, address.offset));
        }
    }
}
