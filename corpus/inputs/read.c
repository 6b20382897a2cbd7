// Reads an inputs file. docs/inputs.md describes the format.
#include "core/limits.h"
#include "core/text_file.h"
#include "corpus/inputs/given.h"
#include "corpus/inputs/picture.h"

#include <jansson.h>
#include <regex.h>
#include <stdlib.h>

#define VOCABULARY(...)                                                                            \
    {(const char *const[]){__VA_ARGS__}, COUNT_OF(((const char *const[]){__VA_ARGS__}))}

const Vocabulary filter_words = VOCABULARY("nearest", "linear");
const Vocabulary address_words = VOCABULARY("repeat", "mirror", "clamp", "border", "mirror-clamp");
const Vocabulary border_words =
    VOCABULARY("transparent", "int-transparent", "black", "int-black", "white", "int-white");
const Vocabulary compare_words = VOCABULARY("never", "less", "equal", "less-or-equal", "greater",
                                            "not-equal", "greater-or-equal", "always");
const Sampler default_sampler = {.compare = VK_COMPARE_OP_LESS, .max_lod = VK_LOD_CLAMP_NONE};

typedef struct {
    Arena *arena;
    const char *path;
    const char *key; // being read
    Bailout bailout;
} Reading;

#define refuse(reading, format, ...)                                                               \
    bail(&(reading)->bailout, ERROR_INPUT, "%s: \"%s\": " format, (reading)->path, (reading)->key, \
         ##__VA_ARGS__)

static Number read_number(Reading *reading, const json_t *value) {
    Number number = {NUMBER_LEFT_OUT};
    if (json_is_integer(value))
        number = (Number){NUMBER_INTEGER, json_integer_value(value) < 0,
                          .bits = (uint64_t)json_integer_value(value)};
    else if (json_is_real(value))
        number = (Number){NUMBER_REAL, .real = json_real_value(value)};
    else if (json_is_boolean(value))
        number = (Number){NUMBER_INTEGER, .bits = json_is_true(value)};
    else if (json_is_object(value))
        refuse(reading, "a list holds numbers, not objects");
    else if (json_is_string(value) && !number_parse(json_string_value(value), &number))
        refuse(reading, "\"%s\" is not a number", json_string_value(value));
    return number;
}

// Lists may nest, as vectors and lanes do; only the order counts.
static void read_numbers(Reading *reading, const json_t *value, Numbers *numbers) {
    if (!json_is_array(value))
        LIST_PUSH(reading->arena, numbers, read_number(reading, value));
    for (size_t i = 0; i < json_array_size(value); i++)
        read_numbers(reading, json_array_get(value, i), numbers);
}

static uint32_t read_count(Reading *reading, const json_t *value, const char *field) {
    const json_int_t count = json_integer_value(value);
    if (!json_is_integer(value) || count < 0 || count > LIMIT_RESOURCE_BYTES)
        refuse(reading, "\"%s\" must be a whole number from 0 to %d", field, LIMIT_RESOURCE_BYTES);
    return (uint32_t)count;
}

static uint32_t read_field(Reading *reading, const json_t *object, const char *field) {
    const json_t *value = json_object_get(object, field);
    return value ? read_count(reading, value, field) : 0;
}

static const char *read_string(Reading *reading, const json_t *value, const char *field) {
    if (!json_is_string(value))
        refuse(reading, "\"%s\" must be a string", field);
    return arena_strdup(reading->arena, json_string_value(value));
}

// `fields` has a space before and after each name.
static void expect_fields(Reading *reading, json_t *object, const char *what, const char *fields) {
    if (!json_is_object(object))
        refuse(reading, "%s must be an object", what);
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at))
        if (!strstr(fields, arena_printf(reading->arena, " %s ", json_object_iter_key(at))))
            refuse(reading, "%s has no field \"%s\"; it may have:%.*s", what,
                   json_object_iter_key(at), (int)strlen(fields) - 1, fields);
}

static Bytes read_words(Reading *reading, const json_t *list) {
    Numbers numbers = {};
    read_numbers(reading, list, &numbers);
    uint8_t *memory = arena_alloc(reading->arena, numbers.count * sizeof(uint32_t));
    for (uint32_t i = 0; i < numbers.count; i++) {
        const Number number = numbers.items[i];
        uint64_t bits;
        if (!number_to_bits(number, number.kind == NUMBER_REAL ? SCALAR_F32 : SCALAR_U32, &bits))
            refuse(reading, "word %u does not fit in 32 bits", i);
        scalar_store(SCALAR_U32, memory + i * sizeof(uint32_t), bits);
    }
    return (Bytes){memory, numbers.count * sizeof(uint32_t)};
}

static void read_memory(Reading *reading, const json_t *object, Given *given) {
    const json_t *words = json_object_get(object, "words"), *file = json_object_get(object, "file");
    if (words && file)
        refuse(reading, "give \"words\" or \"file\", not both");
    given->has_memory |= words || file;
    if (words)
        given->memory = read_words(reading, words);
    Error error;
    if (file &&
        !file_read(reading->arena,
                   path_beside(reading->arena, reading->path, read_string(reading, file, "file")),
                   &given->memory, &error))
        refuse(reading, "%s", error.message);
}

static void read_image(Reading *reading, json_t *object, Given *given) {
    expect_fields(reading, object, "\"image\"",
                  " file words values format size layers levels samples ");
    given->has_image = true;
    Image *image = &given->image;
    const json_t *format = json_object_get(object, "format");
    if (format) {
        const char *name = read_string(reading, format, "format");
        if (!format_named(name))
            refuse(reading, "\"%s\" is not a format that shdiff knows, such as R8G8B8A8_UNORM",
                   name);
        image->format = format_named(name)->format;
    }
    const json_t *size = json_object_get(object, "size");
    uint32_t *const extents[] = {&image->width, &image->height, &image->depth};
    if (size && (json_array_size(size) < 1 || json_array_size(size) > COUNT_OF(extents)))
        refuse(reading, "an image's \"size\" is a list of its width, height and depth");
    for (size_t i = 0; i < json_array_size(size) && i < COUNT_OF(extents); i++)
        *extents[i] = read_count(reading, json_array_get(size, i), "size");
    image->layers = read_field(reading, object, "layers");
    image->levels = read_field(reading, object, "levels");
    image->samples = read_field(reading, object, "samples");

    read_memory(reading, object, given);
    const json_t *values = json_object_get(object, "values");
    given->has_numbers = values != nullptr;
    if (values)
        read_numbers(reading, values, &given->numbers);
    if (!json_object_get(object, "file"))
        return;
    Error error;
    given->is_picture = is_picture(given->memory);
    if (given->is_picture &&
        !picture_decode(reading->arena, &given->memory, &image->width, &image->height, &error))
        refuse(reading, "%s", error.message);
    if (!given->is_picture && !size)
        refuse(reading, "the file is no PNG; as raw texels it needs a \"size\"");
}

static uint32_t read_word(Reading *reading, const json_t *value, const Vocabulary *vocabulary,
                          uint32_t absent) {
    if (!value)
        return absent;
    Text choices = {};
    for (uint32_t i = 0; i < vocabulary->count; i++) {
        if (json_is_string(value) && strcmp(json_string_value(value), vocabulary->words[i]) == 0)
            return i;
        text_append(reading->arena, &choices, "%s\"%s\"", i ? ", " : "", vocabulary->words[i]);
    }
    refuse(reading, "a sampler's setting is not one of %s", text_string(&choices));
}

static float read_level(Reading *reading, const json_t *value, float absent) {
    if (value && !(json_is_number(value) && json_number_value(value) >= 0))
        refuse(reading, "a level of detail must be a number, and not negative");
    return value ? (float)MIN(json_number_value(value), VK_LOD_CLAMP_NONE) : absent;
}

static void read_sampler(Reading *reading, json_t *object, Given *given) {
    expect_fields(reading, object, "\"sampler\"",
                  " filter mag min mipmap address border compare min_lod max_lod unnormalised ");
    given->has_sampler = true;
    Sampler *sampler = &given->sampler;
#define SETTING(field, words, absent)                                                              \
    read_word(reading, json_object_get(object, field), &(words), absent)
    const uint32_t filter = SETTING("filter", filter_words, VK_FILTER_NEAREST);
    sampler->mag_filter = SETTING("mag", filter_words, filter);
    sampler->min_filter = SETTING("min", filter_words, filter);
    sampler->mipmap_mode = SETTING("mipmap", filter_words, default_sampler.mipmap_mode);
    sampler->border = SETTING("border", border_words, default_sampler.border);
    sampler->compare = SETTING("compare", compare_words, default_sampler.compare);
#undef SETTING
    const json_t *address = json_object_get(object, "address");
    for (size_t axis = 0; axis < 3; axis++)
        sampler->address[axis] =
            read_word(reading, json_is_array(address) ? json_array_get(address, axis) : address,
                      &address_words, default_sampler.address[axis]);
    sampler->unnormalised = json_is_true(json_object_get(object, "unnormalised"));
    sampler->min_lod = read_level(reading, json_object_get(object, "min_lod"), 0);
    sampler->max_lod = read_level(reading, json_object_get(object, "max_lod"),
                                  sampler->unnormalised ? 0 : default_sampler.max_lod);
    if (sampler->min_lod > sampler->max_lod)
        refuse(reading, "\"min_lod\" is above \"max_lod\"");
}

static void read_addresses(Reading *reading, const json_t *list, Given *given) {
    if (list && !json_is_array(list))
        refuse(reading, "\"addresses\" must be a list");
    for (size_t i = 0; i < json_array_size(list); i++) {
        json_t *address = json_array_get(list, i);
        expect_fields(reading, address, "an address", " at to offset ");
        LIST_PUSH(reading->arena, &given->addresses,
                  (GivenAddress){read_field(reading, address, "at"),
                                 read_field(reading, address, "offset"),
                                 read_string(reading, json_object_get(address, "to"), "to")});
    }
}

static Given read_given(Reading *reading, json_t *value) {
    Given given = {.key = arena_strdup(reading->arena, reading->key)};
    if (!json_is_object(value)) {
        given.has_numbers = true;
        read_numbers(reading, value, &given.numbers);
        return given;
    }
    expect_fields(reading, value, "an input",
                  " words file size lane_offset lane_stride addresses same image sampler ");
    read_memory(reading, value, &given);
    given.has_size = json_object_get(value, "size") != nullptr;
    given.size = read_field(reading, value, "size");
    given.lane_offset = read_field(reading, value, "lane_offset");
    given.lane_stride = read_field(reading, value, "lane_stride");
    read_addresses(reading, json_object_get(value, "addresses"), &given);
    if (json_object_get(value, "same"))
        given.same = read_string(reading, json_object_get(value, "same"), "same");
    if (json_object_get(value, "image"))
        read_image(reading, json_object_get(value, "image"), &given);
    if (json_object_get(value, "sampler"))
        read_sampler(reading, json_object_get(value, "sampler"), &given);
    return given;
}

// They become arguments of the user's command, so nothing but a pass's flag may get through.
static const char *read_passes(Reading *reading, const json_t *value) {
    const char *passes = read_string(reading, value, KEY_PASSES);
    regex_t flags;
    regcomp(&flags, "^( *(--[a-z][-a-z0-9]*(=[-a-z0-9:.]+)?|-Os?)( |$))*$",
            REG_EXTENDED | REG_NOSUB);
    const bool matches = regexec(&flags, passes, 0, nullptr, 0) == 0;
    regfree(&flags);
    if (!matches)
        refuse(reading, "it takes flags of spirv-opt, as in \"--merge-return --ccp\"");
    return passes;
}

static bool read_document(Reading *reading, json_t *document, GivenInputs *inputs) {
    if (setjmp(reading->bailout.jump))
        return false;
    if (!json_is_object(document))
        bail(&reading->bailout, ERROR_INPUT, "%s: an inputs file is one object, as in {\"x\": [1]}",
             reading->path);
    for (void *at = json_object_iter(document); at; at = json_object_iter_next(document, at)) {
        reading->key = json_object_iter_key(at);
        json_t *value = json_object_iter_value(at);
        if (strcmp(reading->key, KEY_PASSES) == 0)
            inputs->passes = read_passes(reading, value);
        else
            LIST_PUSH(reading->arena, &inputs->list, read_given(reading, value));
    }
    return true;
}

static bool read_file(Arena *arena, const char *path, GivenInputs *inputs, Error *error) {
    Bytes bytes;
    char *text;
    if (!file_read(arena, path, &bytes, error))
        return false;
    if (!text_decode(arena, bytes, &text, error))
        return error_prefix(error, "%s", path);
    json_error_t problem;
    json_t *document = json_loads(text, JSON_REJECT_DUPLICATES, &problem);
    if (!document) {
        const bool is_number = json_error_code(&problem) == json_error_numeric_overflow ||
                               strcasestr(problem.text, "'nan'") ||
                               strcasestr(problem.text, "'inf");
        return fail(error, ERROR_INPUT, "%s:%d: not valid JSON: %s%s", path, problem.line,
                    problem.text, is_number ? " (write such a number in quotes)" : "");
    }
    Reading reading = {arena, path, .bailout.error = error};
    const bool read = read_document(&reading, document, inputs);
    json_decref(document);
    return read;
}

static bool read_option(Arena *arena, const char *option, GivenInputs *inputs, Error *error) {
    const char *equals = strchr(option, '=');
    Number number;
    if (!equals || equals == option || !number_parse(equals + 1, &number))
        return fail(error, ERROR_INPUT, "--spec %s: give a name or an id, '=', and a number",
                    option);
    const int length = (int)(equals - option);
    const bool by_id = strspn(option, "0123456789") == (size_t)length;
    Given given = {arena_printf(arena, "%s%.*s", by_id ? "spec:" : "", length, option),
                   .is_option = true, .has_numbers = true};
    LIST_PUSH(arena, &given.numbers, number);
    // As with any option, the last one wins.
    for (uint32_t i = 0; i < inputs->list.count; i++) {
        if (inputs->list.items[i].is_option && strcmp(inputs->list.items[i].key, given.key) == 0) {
            inputs->list.items[i] = given;
            return true;
        }
    }
    LIST_PUSH(arena, &inputs->list, given);
    return true;
}

static int compare_keys(const void *first, const void *second) {
    return strcmp(((const Given *)first)->key, ((const Given *)second)->key);
}

const GivenInputs *inputs_read(Arena *arena, const char *path, const Strings *specialisations,
                               Error *error) {
    GivenInputs *inputs = NEW(arena, GivenInputs);
    if (path && !read_file(arena, path, inputs, error))
        return nullptr;
    for (uint32_t i = 0; specialisations && i < specialisations->count; i++)
        if (!read_option(arena, specialisations->items[i], inputs, error))
            return nullptr;
    if (inputs->list.count)
        qsort(inputs->list.items, inputs->list.count, sizeof(Given), compare_keys);
    return inputs;
}
