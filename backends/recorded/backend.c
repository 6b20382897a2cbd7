// A recording is JSON: the backend's name, version and profile, and for each run the memory that
// it changed. Hashes of the shaders and of the inputs tie a run to its case.
#include "backends/recorded/recording.h"

#include "core/limits.h"

#include <jansson.h>
#include <stdlib.h>
#include <xxhash.h>

enum { FORMAT_VERSION = 1 };

// For json_pack and json_unpack alike.
#define PROFILE_FORMAT "{si si s[iii] sb si si si si si si}"
#define PROFILE_FIELDS(AT)                                                                         \
    "features", AT(0), "spirv_version", AT(1), "float_modes", AT(2), AT(3), AT(4),                 \
        "independent_float_modes", AT(5), "subgroup_size", AT(6), "subgroup_operations", AT(7),    \
        "subgroup_stages", AT(8), "max_workgroup_lanes", AT(9), "sub_texel_bits", AT(10),          \
        "mipmap_bits", AT(11)
#define VALUE_AT(index) fields[index]
#define ADDRESS_AT(index) &fields[index]

typedef struct {
    Backend base;
    const char *path;
    json_t *document, *runs;
} RecordedBackend;

static json_t *profile_to_json(const Profile *profile) {
    const uint32_t fields[] = {profile->features,        profile->spirv_version,
                               profile->float_modes[0],  profile->float_modes[1],
                               profile->float_modes[2],  profile->independent_float_modes,
                               profile->subgroup_size,   profile->subgroup_operations,
                               profile->subgroup_stages, profile->max_workgroup_lanes,
                               profile->sub_texel_bits,  profile->mipmap_bits};
    return json_pack(PROFILE_FORMAT, PROFILE_FIELDS(VALUE_AT));
}

static bool profile_from_json(json_t *json, Profile *profile) {
    uint32_t fields[12];
    if (json_unpack(json, PROFILE_FORMAT, PROFILE_FIELDS(ADDRESS_AT)) != 0)
        return false;
    *profile = (Profile){
        .features = fields[0],
        .spirv_version = fields[1],
        .float_modes = {(uint8_t)fields[2], (uint8_t)fields[3], (uint8_t)fields[4]},
        .independent_float_modes = fields[5],
        .subgroup_size = fields[6],
        .subgroup_operations = fields[7],
        .subgroup_stages = fields[8],
        .max_workgroup_lanes = fields[9],
        .sub_texel_bits = fields[10],
        .mipmap_bits = fields[11],
    };
    return __builtin_popcount(profile->subgroup_size) == 1 && profile->subgroup_size <= 128 &&
           profile->sub_texel_bits < 32 && profile->mipmap_bits < 32;
}

static const char *hash_shaders(Arena *arena, const Case *test_case) {
    uint64_t hash = 0;
    for (uint32_t i = 0; i < test_case->shaders.count; i++) {
        const Shader *shader = &test_case->shaders.items[i];
        const char *entry = shader->entry_point->name;
        hash = XXH3_64bits_withSeed(shader->words.data, shader->words.count * 4UL, hash);
        hash = XXH3_64bits_withSeed(entry, strlen(entry), hash + shader->stage);
    }
    return arena_printf(arena, "%016lx", hash);
}

static const char *hash_inputs(Arena *arena, const Case *test_case) {
    uint64_t hash = 0;
    for (uint32_t i = 0; i < test_case->shaders.count; i++) {
        const Specialisations *given = &test_case->shaders.items[i].specialisations;
        for (uint32_t j = 0; j < given->count; j++)
            hash = XXH3_64bits_withSeed(&given->items[j].bits, sizeof(uint64_t),
                                        hash + given->items[j].spec_id);
    }
    for (uint32_t i = 0; i < test_case->resources.count; i++) {
        const Resource *resource = &test_case->resources.items[i];
        hash = XXH3_64bits_withSeed(resource->data.data, resource->data.size, hash);
        hash = XXH3_64bits_withSeed(&resource->image, sizeof resource->image, hash);
        hash = XXH3_64bits_withSeed(&resource->sampler, offsetof(Sampler, unnormalised), hash);
    }
    for (uint32_t i = 0; i < test_case->steps.count; i++)
        hash = XXH3_64bits_withSeed(&test_case->steps.items[i],
                                    offsetof(Step, depth) + sizeof(float), hash);
    return arena_printf(arena, "%016lx", hash);
}

static const char hex_digits[] = "0123456789abcdef";

// Null for memory that is as it was.
static json_t *memory_to_json(Arena *arena, Bytes before, const uint8_t *after) {
    if (before.size == 0 || memcmp(before.data, after, before.size) == 0)
        return json_null();
    char *hex = arena_alloc(arena, 2 * before.size);
    for (size_t i = 0; i < before.size; i++) {
        hex[2 * i] = hex_digits[after[i] >> 4];
        hex[2 * i + 1] = hex_digits[after[i] & 15];
    }
    return json_stringn(hex, 2 * before.size);
}

static bool memory_from_json(const json_t *json, uint8_t *data, size_t size) {
    if (json_is_null(json))
        return true;
    const char *hex = json_string_value(json);
    if (!hex || json_string_length(json) != 2 * size || strspn(hex, hex_digits) != 2 * size)
        return false;
    for (size_t i = 0; i < size; i++)
        data[i] = (uint8_t)((strchr(hex_digits, hex[2 * i]) - hex_digits) << 4 |
                            (strchr(hex_digits, hex[2 * i + 1]) - hex_digits));
    return true;
}

bool recording_save(Arena *arena, const char *path, const Backend *backend, RecordedRuns runs,
                    Error *error) {
    json_t *list = json_array();
    for (uint32_t i = 0; i < runs.count; i++) {
        const Case *test_case = runs.items[i].test_case;
        json_t *memory = json_array();
        for (uint32_t j = 0; j < test_case->resources.count; j++)
            json_array_append_new(memory, memory_to_json(arena, test_case->resources.items[j].data,
                                                         runs.items[i].memory[j].data));
        json_array_append_new(list,
                              json_pack("{ss ss so}", "shader", hash_shaders(arena, test_case),
                                        "inputs", hash_inputs(arena, test_case), "memory", memory));
    }
    json_t *document = json_pack("{si ss ss so so}", "shdiff_recording", FORMAT_VERSION, "backend",
                                 backend->name, "version", backend->version ? backend->version : "",
                                 "profile", profile_to_json(&backend->profile), "runs", list);
    char *text = json_dumps(document, JSON_INDENT(1));
    json_decref(document);
    const size_t size = text ? strlen(text) : 0;
    const bool saved = size > 0 && size <= LIMIT_FILE_BYTES
                           ? file_write(path, text, size, error)
                           : fail(error, ERROR_INPUT, "the results are too large to record");
    free(text);
    return saved;
}

static bool has_text(const json_t *object, const char *key, const char *expected) {
    const char *text = json_string_value(json_object_get(object, key));
    return text && strcmp(text, expected) == 0;
}

static bool run(Backend *backend, Arena *arena, const Case *test_case, const RunOptions *options,
                Observation *observation, Error *error) {
    (void)options;
    const RecordedBackend *recorded = (const RecordedBackend *)backend;
    const char *shaders = hash_shaders(arena, test_case), *inputs = hash_inputs(arena, test_case);
    bool has_shader = false;
    for (size_t i = 0; i < json_array_size(recorded->runs); i++) {
        const json_t *saved = json_array_get(recorded->runs, i);
        if (!has_text(saved, "shader", shaders))
            continue;
        has_shader = true;
        if (!has_text(saved, "inputs", inputs))
            continue;
        *observation = (Observation){.memory = memory_create(arena, test_case)};
        for (uint32_t j = 0; j < test_case->resources.count; j++)
            if (!memory_from_json(json_array_get(json_object_get(saved, "memory"), j),
                                  observation->memory[j].data,
                                  test_case->resources.items[j].data.size))
                return fail(error, ERROR_INPUT, "%s is damaged", recorded->path);
        return true;
    }
    return fail(error, ERROR_UNSUPPORTED,
                has_shader ? "%s was recorded with other inputs; give the same --inputs and --seed"
                           : "%s has no run of this shader",
                recorded->path);
}

static void close_backend(Backend *backend) {
    json_decref(((RecordedBackend *)backend)->document);
}

static bool read_document(Arena *arena, RecordedBackend *recorded, Error *error) {
    int format;
    if (json_unpack(recorded->document, "{si}", "shdiff_recording", &format) != 0)
        return fail(error, ERROR_INPUT, "%s is not from `shdiff run --save`", recorded->path);
    if (format > FORMAT_VERSION)
        return fail(error, ERROR_INPUT, "%s is from a newer shdiff", recorded->path);
    const char *name, *version;
    json_t *profile;
    if (json_unpack(recorded->document, "{ss ss so so}", "backend", &name, "version", &version,
                    "profile", &profile, "runs", &recorded->runs) != 0 ||
        !profile_from_json(profile, &recorded->base.profile))
        return fail(error, ERROR_INPUT, "%s is damaged", recorded->path);
    recorded->base.name = arena_printf(arena, "recorded %s", name);
    recorded->base.version = version;
    return true;
}

static Backend *open_backend(Arena *arena, const char *path, Error *error) {
    Bytes text;
    if (!path || !*path) {
        error_set(error, ERROR_INPUT,
                  "name the file that `shdiff run --save` wrote: recorded:FILE");
        return nullptr;
    }
    if (!file_read(arena, path, &text, error))
        return nullptr;
    RecordedBackend *recorded = NEW(arena, RecordedBackend);
    *recorded =
        (RecordedBackend){.base = {.run = run, .close = close_backend},
                          .path = path,
                          .document = json_loadb((const char *)text.data, text.size, 0, nullptr)};
    if (read_document(arena, recorded, error))
        return &recorded->base;
    json_decref(recorded->document);
    return nullptr;
}

const BackendKind backend_kind_recorded = {.name = "recorded", .open = open_backend};
