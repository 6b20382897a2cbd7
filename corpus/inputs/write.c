// Writes a case's inputs as a file from which drawing rebuilds them, bit for bit.
#include "core/record.h"
#include "corpus/inputs/given.h"

#include <math.h>

enum { WORDS_A_LINE = 8 };

typedef struct {
    Arena *arena;
    const Case *test_case;
    const Step *step;
    const Shader *shader;
    const char **keys; // for each resource, the key under which it is written; or null
    LIST(uint32_t) pointees;
    Text text;
} Writer;

#define put(writer, ...) text_append((writer)->arena, &(writer)->text, __VA_ARGS__)

static void put_key(Writer *writer, const char *key) {
    put(writer, "%s\n \"%s\": ", writer->text.count ? "," : "{", key);
}

// In decimal if JSON has such a number and it reads back the same; otherwise the bits.
static void put_scalar(Writer *writer, Scalar scalar, uint64_t bits) {
    const char *text = scalar_format(writer->arena, scalar, bits);
    const double value = scalar_to_double(scalar, bits);
    Number number;
    uint64_t back;
    if (scalar_is_float(scalar) && value == 0)
        put(writer, "%s", signbit(value) ? "-0.0" : "0");
    else if (fabs(value) < 0x1p63 && number_parse(text, &number) &&
             number_to_bits(number, scalar, &back) && back == bits)
        put(writer, "%s", text);
    else
        put(writer, "\"0x%llx\"", (unsigned long long)bits);
}

static void put_words(Writer *writer, Bytes bytes) {
    while (bytes.size && bytes.data[bytes.size - 1] == 0)
        bytes.size--;
    put(writer, "\"words\": [");
    for (size_t at = 0; at < bytes.size; at += 4) {
        uint32_t word = 0;
        memcpy(&word, bytes.data + at, MIN(bytes.size - at, 4));
        put(writer, "%s", at == 0 ? "" : at / 4 % WORDS_A_LINE ? ", " : ",\n   ");
        put(writer, word < 1 << 16 ? "%u" : "\"0x%08x\"", word);
    }
    put(writer, "]");
}

static void put_addresses(Writer *writer, const Resource *resource, uint32_t start, uint32_t size) {
    bool any = false;
    for (uint32_t i = 0; i < resource->addresses.count; i++) {
        const uint32_t at = resource->addresses.items[i];
        const uint64_t address = scalar_load(SCALAR_U64, resource->data.data + at);
        const uint32_t target = (uint32_t)(address >> 32) - 1;
        if (at < start || at - start + 8 > size || target >= writer->test_case->resources.count)
            continue;
        if (!writer->keys[target]) {
            writer->keys[target] = arena_printf(writer->arena, KEY_MEMORY "%u", target);
            LIST_PUSH(writer->arena, &writer->pointees, target);
        }
        put(writer, "%s{\"at\": %u, \"to\": \"%s\", \"offset\": %u}",
            any ? ",\n   " : ",\n  \"addresses\": [", at - start, writer->keys[target],
            (uint32_t)address);
        any = true;
    }
    put(writer, "%s", any ? "]" : "");
}

static void put_buffer(Writer *writer, const Resource *resource, uint32_t start, uint32_t size) {
    put(writer, "\"size\": %u, ", size);
    if (resource->lane_stride && start == 0)
        put(writer, "\"lane_offset\": %u, \"lane_stride\": %u, ", resource->lane_offset,
            resource->lane_stride);
    put_words(writer, (Bytes){resource->data.data + start, size});
    put_addresses(writer, resource, start, size);
}

static void put_image(Writer *writer, const Resource *resource) {
    const Image *image = &resource->image;
    put(writer,
        "\"image\": {\"format\": \"%s\", \"size\": [%u, %u, %u], \"layers\": %u, \"levels\": %u, "
        "\"samples\": %u,\n  ",
        format_find(image->format)->name, image->width, image->height, image->depth, image->layers,
        image->levels, image->samples);
    put_words(writer, (Bytes){resource->data.data, image_level_offset(image, image->levels)});
    put(writer, "}");
}

static const char *word_of(const Vocabulary *vocabulary, uint32_t value) {
    return vocabulary->words[value < vocabulary->count ? value : 0];
}

static void put_sampler(Writer *writer, const Sampler *sampler) {
    put(writer,
        "\"sampler\": {\"mag\": \"%s\", \"min\": \"%s\", \"mipmap\": \"%s\", \"address\": [\"%s\", "
        "\"%s\", \"%s\"],\n   \"border\": \"%s\", \"compare\": \"%s\", \"min_lod\": %.9g, "
        "\"max_lod\": %.9g%s}",
        word_of(&filter_words, sampler->mag_filter), word_of(&filter_words, sampler->min_filter),
        word_of(&filter_words, sampler->mipmap_mode), word_of(&address_words, sampler->address[0]),
        word_of(&address_words, sampler->address[1]), word_of(&address_words, sampler->address[2]),
        word_of(&border_words, sampler->border), word_of(&compare_words, sampler->compare),
        sampler->min_lod, sampler->max_lod,
        sampler->unnormalised ? ", \"unnormalised\": true" : "");
}

// null if the shader does not use the binding.
static const char *key_of(const Writer *writer, const Binding *binding) {
    const EntryPoint *entry = writer->shader->entry_point;
    for (uint32_t i = 0; i < entry->variables.count; i++) {
        const Variable *variable = entry->variables.items[i];
        if (variable->kind >= VARIABLE_UNIFORM_BUFFER && variable->set == binding->set &&
            variable->binding == binding->binding &&
            (variable->is_descriptor_array || binding->element == 0))
            return binding_key(writer->arena, variable,
                               variable->is_descriptor_array ? binding->element : NONE);
    }
    return nullptr;
}

static bool is_whole(const Writer *writer, const Binding *binding) {
    return binding->resource != NONE &&
           binding_size(writer->test_case, binding) ==
               writer->test_case->resources.items[binding->resource].data.size;
}

static void put_binding(Writer *writer, const char *key, const Binding *binding) {
    const Resource *resources = writer->test_case->resources.items;
    put_key(writer, key);
    put(writer, "{");
    if (binding->resource != NONE) {
        const Resource *resource = &resources[binding->resource];
        if (is_whole(writer, binding) && strcmp(writer->keys[binding->resource], key) != 0)
            put(writer, "\"same\": \"%s\"", writer->keys[binding->resource]);
        else if (resource->kind == RESOURCE_IMAGE)
            put_image(writer, resource);
        else
            put_buffer(writer, resource, binding->offset, binding_size(writer->test_case, binding));
        put(writer, "%s", binding->sampler != NONE ? ",\n  " : "");
    }
    if (binding->sampler != NONE)
        put_sampler(writer, &resources[binding->sampler].sampler);
    put(writer, "}");
}

static void put_resources(Writer *writer) {
    const Step *step = writer->step;
    const char **keys = NEW_ARRAY(writer->arena, const char *, step->bindings.count);
    if (step->push_constants != NONE)
        writer->keys[step->push_constants] = KEY_PUSH;
    for (uint32_t i = 0; i < step->bindings.count; i++) {
        const Binding *binding = &step->bindings.items[i];
        keys[i] = key_of(writer, binding);
        if (is_whole(writer, binding) && !writer->keys[binding->resource])
            writer->keys[binding->resource] = keys[i];
    }
    const EntryPoint *entry = writer->shader->entry_point;
    for (uint32_t i = 0; i < entry->variables.count; i++)
        if (entry->variables.items[i]->kind == VARIABLE_PUSH_CONSTANTS)
            put_binding(writer, KEY_PUSH,
                        &(Binding){.resource = step->push_constants, .sampler = NONE});
    for (uint32_t i = 0; i < step->bindings.count; i++)
        if (keys[i])
            put_binding(writer, keys[i], &step->bindings.items[i]);
    for (uint32_t i = 0; i < writer->pointees.count; i++) {
        const uint32_t resource = writer->pointees.items[i];
        put_binding(writer, writer->keys[resource],
                    &(Binding){.resource = resource, .sampler = NONE});
    }
}

static void put_stage_input(Writer *writer, const Variable *variable, const Resource *records,
                            uint32_t lanes) {
    const Leaves leaves = layout_leaves(writer->arena, variable->layout, 0);
    put_key(writer, binding_key(writer->arena, variable, NONE));
    for (uint32_t lane = 0; lane < lanes; lane++) {
        const uint8_t *start =
            records->data.data + (size_t)lane * records->lane_stride + variable->record_offset;
        put(writer, "%s", lane == 0 ? "[[" : leaves.count > 1 || lane % 4 == 0 ? ",\n   [" : ", [");
        for (uint32_t i = 0; i < leaves.count; i++) {
            const Scalar scalar = leaves.items[i].type->scalar;
            put(writer, "%s", i ? ", " : "");
            put_scalar(writer, scalar, scalar_load(scalar, start + leaves.items[i].offset));
        }
        put(writer, "]");
    }
    put(writer, "]");
}

static void put_records(Writer *writer) {
    const EntryPoint *entry = writer->shader->entry_point;
    const Resource *records = &writer->test_case->resources.items[writer->step->inputs];
    const uint32_t lanes = step_lane_count(writer->test_case, writer->step);
    if (entry->stage == STAGE_FRAGMENT) {
        put_key(writer, KEY_COVERED);
        for (uint32_t lane = 0; lane < lanes; lane++) {
            const uint8_t *record = records->data.data + (size_t)lane * records->lane_stride;
            put(writer, "%s%d",
                lane == 0   ? "["
                : lane % 4  ? ","
                : lane % 32 ? ", "
                            : ",\n   ",
                scalar_load(SCALAR_U32, record + RECORD_COVERED) != 0);
        }
        put(writer, "]");
    }
    for (uint32_t i = 0; i < entry->variables.count; i++)
        if (entry->variables.items[i]->kind == VARIABLE_INPUT)
            put_stage_input(writer, entry->variables.items[i], records, lanes);
}

static void put_state(Writer *writer) {
    const Step *step = writer->step;
    const Stage stage = writer->shader->stage;
    put_key(writer, KEY_EXTENT);
    put(writer, "[%u, %u, %u]", step->extent[0], step->extent[1], step->extent[2]);
    if (stage == STAGE_COMPUTE)
        return;
    put_key(writer, KEY_VIEW);
    put(writer, "%u", step->view_index);
    put_key(writer, stage == STAGE_VERTEX ? KEY_INSTANCE : KEY_DEPTH);
    if (stage == STAGE_VERTEX)
        put(writer, "%u", step->instance_index);
    else
        put_scalar(writer, SCALAR_F32, scalar_from_double(SCALAR_F32, step->depth));
}

static void put_specialisations(Writer *writer) {
    const Module *module = writer->shader->module;
    const uint32_t start = writer->text.count;
    for (uint32_t i = 0; i < module->first_function; i++) {
        const Id id = module->instructions[i].result;
        if (specialisation_id(module, &module->instructions[i]) == NONE)
            continue;
        // Several constants may have one id.
        const char *key = specialisation_keys(writer->arena, module, id).items[0];
        if (strstr(writer->text.items + start, arena_printf(writer->arena, "\"%s\"", key)))
            continue;
        put_key(writer, key);
        put_scalar(writer, module->ids[id].type->scalar, module->ids[id].bits);
    }
}

const char *inputs_write(Arena *arena, const Case *test_case) {
    const Step *step = test_case->steps.items;
    while (step->kind != STEP_RUN)
        step++;
    Writer writer = {arena, test_case, step, &test_case->shaders.items[step->shader],
                     .keys = NEW_ARRAY(arena, const char *, test_case->resources.count)};
    put_state(&writer);
    if (test_case->passes) {
        put_key(&writer, KEY_PASSES);
        put(&writer, "\"%s\"", test_case->passes);
    }
    put_specialisations(&writer);
    if (step->inputs != NONE)
        put_records(&writer);
    put_resources(&writer);
    put(&writer, "\n}\n");
    return text_string(&writer.text);
}
