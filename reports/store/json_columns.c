// The columns that hold JSON, so that SQL can look inside them and they can gain members.
#include "reports/store/database.h"
#include "reports/verdict_report.h"

#include <stdlib.h>

static const char *dump(Arena *arena, json_t *value) {
    char *text = json_dumps(value, JSON_COMPACT);
    const char *copy = arena_strdup(arena, text);
    free(text);
    json_decref(value);
    return copy;
}

const char *strings_to_json(Arena *arena, const Strings *strings) {
    json_t *list = json_array();
    for (uint32_t i = 0; i < strings->count; i++)
        json_array_append_new(list, text_json(strings->items[i]));
    return dump(arena, list);
}

Strings strings_from_json(Arena *arena, const char *text) {
    json_t *list = json_loads(text, 0, nullptr);
    Strings strings = {};
    for (size_t i = 0; i < json_array_size(list); i++)
        if (json_is_string(json_array_get(list, i)))
            LIST_PUSH(arena, &strings,
                      arena_strdup(arena, json_string_value(json_array_get(list, i))));
    json_decref(list);
    return strings;
}

// One description for json_pack and, with `of` as &, for json_unpack.
#define PROFILE_MEMBERS(of, profile, independent, modes)                                           \
    "{si si si si si si si si sb s[iii]}", "features", of(profile)->features, "spirv_version",     \
        of(profile)->spirv_version, "subgroup_size", of(profile)->subgroup_size,                   \
        "subgroup_operations", of(profile)->subgroup_operations, "subgroup_stages",                \
        of(profile)->subgroup_stages, "max_workgroup_lanes", of(profile)->max_workgroup_lanes,     \
        "sub_texel_bits", of(profile)->sub_texel_bits, "mipmap_bits", of(profile)->mipmap_bits,    \
        "independent_float_modes", of(independent), "float_modes", of(modes)[0], of(modes)[1],     \
        of(modes)[2]

const char *profile_to_json(Arena *arena, const Profile *profile) {
    return dump(arena, json_pack(PROFILE_MEMBERS(+, profile, profile->independent_float_modes,
                                                 profile->float_modes)));
}

bool profile_from_json(const char *text, Profile *profile) {
    json_t *object = json_loads(text, 0, nullptr);
    int independent = 0, modes[3] = {};
    const bool whole = json_unpack(object, PROFILE_MEMBERS(&, profile, independent, modes)) == 0;
    json_decref(object);
    profile->independent_float_modes = independent;
    for (size_t i = 0; i < COUNT_OF(modes); i++)
        profile->float_modes[i] = (uint8_t)modes[i];
    return whole;
}
