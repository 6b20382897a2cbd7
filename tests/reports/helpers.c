#include "tests/reports/helpers.h"

#include "core/process.h"

#include <stdio.h>
#include <stdlib.h>

const char *read_back(const char *name) {
    Bytes bytes = {};
    Error error;
    cr_assert(file_read(test_arena(), path_join(test_arena(), test_folder(), name), &bytes, &error),
              "%s", error.message);
    return (const char *)bytes.data;
}

uint32_t occurrences(const char *text, const char *part) {
    uint32_t count = 0;
    for (text = strstr(text, part); text; text = strstr(text + 1, part))
        count++;
    return count;
}

void need_program(const char *program) {
    if (process_find(test_arena(), program))
        return;
    fprintf(stderr, "skipped: %s is not installed\n", program);
    cr_skip_test("%s is not installed", program);
}

Finished shell(const char *subfolder, const char *script) {
    const char *words[] = {
        "env",
        "-C",
        path_join(test_arena(), test_folder(), subfolder),
        arena_printf(test_arena(), "PATH=%s:%s", test_program_path(""), getenv("PATH")),
        "sh",
        "-ec",
        script};
    const ProcessRequest request = {
        .words = {words, COUNT_OF(words), 0}, .timeout = 120, .log_bytes = 1 << 24};
    ProcessResult result = {};
    Error error;
    cr_assert(process_run(test_arena(), &request, &result, &error), "%s", error.message);
    cr_assert(!result.timed_out && !result.signal, "%s", result.log);
    return (Finished){result.exit_code, result.log, ""};
}

static void *allocate(size_t size) {
    return arena_alloc(test_arena(), size);
}

static void keep(void *memory) {
    (void)memory;
}

json_t *parse_json(const char *text) {
    json_set_alloc_funcs(allocate, keep);
    json_error_t error;
    json_t *document = json_loads(text, 0, &error);
    cr_assert_not_null(document, "%s in:\n%s", error.text, text);
    return document;
}

json_t *json_at(json_t *document, const char *path) {
    while (*path) {
        const size_t length = strcspn(path, "/");
        document = json_is_array(document) ? json_array_get(document, strtoul(path, nullptr, 10))
                                           : json_object_getn(document, path, length);
        path += length + (path[length] == '/');
    }
    return document;
}

const char *json_text(json_t *document, const char *path) {
    const char *text = json_dumps(json_at(document, path), JSON_COMPACT | JSON_ENCODE_ANY);
    return text ? text : "(absent)";
}
