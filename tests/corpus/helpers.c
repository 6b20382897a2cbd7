#include "tests/corpus/helpers.h"

Bytes bytes_of(const char *text) {
    return (Bytes){(const uint8_t *)text, strlen(text)};
}

LoadedList must_load(const char *name, Bytes bytes) {
    LoadedList loaded;
    Error error;
    cr_assert(load_bytes(test_arena(), name, bytes, &(LoadOptions){}, &loaded, &error), "%s",
              error.message);
    cr_assert_eq(loaded.items[0].error.kind, ERROR_NONE, "%s", loaded.items[0].error.message);
    return loaded;
}

void must_refuse(const char *name, Bytes bytes, ErrorKind kind, const char *words) {
    LoadedList loaded;
    Error error;
    if (load_bytes(test_arena(), name, bytes, &(LoadOptions){}, &loaded, &error))
        error = loaded.items[0].error;
    cr_expect_eq(error.kind, kind, "%s", error.message);
    cr_expect(strstr(error.message, words) && !strchr(error.message, '\n'), "%s", error.message);
}

static bool draw(const char *name, const char *source, const char *json, DrawOptions options,
                 Case *drawn, Error *error) {
    const LoadedList loaded = must_load(name, bytes_of(source));
    if (json &&
        !(options.given = inputs_read(test_arena(), test_file("in.json", json), nullptr, error)))
        return false;
    return inputs_draw(test_arena(), &loaded.items[0].test_case, &options, drawn, nullptr, error);
}

Case must_draw(const char *name, const char *source, const char *json, DrawOptions options) {
    Case drawn;
    Error error;
    cr_assert(draw(name, source, json, options, &drawn, &error), "%s", error.message);
    return drawn;
}

void must_not_draw(const char *name, const char *source, const char *json, const char *words) {
    Case drawn;
    Error error;
    cr_assert_not(draw(name, source, json, (DrawOptions){}, &drawn, &error), "%s", json);
    cr_expect(error.kind == ERROR_INPUT && strstr(error.message, words), "%s", error.message);
}

const Resource *resource_named(const Case *test_case, const char *name) {
    uint32_t at = 0;
    while (at < test_case->resources.count &&
           strcmp(test_case->resources.items[at].name, name) != 0)
        at++;
    cr_assert_lt(at, test_case->resources.count, "no resource is named %s", name);
    return &test_case->resources.items[at];
}

uint32_t word_at(const Resource *resource, uint32_t offset) {
    cr_assert_leq(offset + 4, resource->data.size);
    return (uint32_t)scalar_load(SCALAR_U32, resource->data.data + offset);
}

double float_at(const Resource *resource, uint32_t offset) {
    return scalar_to_double(SCALAR_F32, word_at(resource, offset));
}

Prepared prepared_of(const Case *drawn) {
    Prepared prepared;
    Error error;
    cr_assert(prepare_frozen(test_arena(), drawn,
                             &(PrepareOptions){profile_full(), .lane_steps = 10000}, &prepared,
                             &error),
              "%s", error.message);
    return prepared;
}
