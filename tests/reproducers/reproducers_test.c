// Every known compiler bug gets its verdict, and no allowed difference gets one.
//
// A reproducer's header has the lines `tool:` (a name, then the release that has the bug), `run:`
// and `verdict:`. It is skipped where another release of the tool is installed.
#include "core/glslang.h"
#include "core/process.h"
#include "tests/support/support.h"

#include <jansson.h>

static const char *header_line(const char *text, const char *key) {
    const char *line = strstr(text, arena_printf(test_arena(), " %s: ", key));
    if (!line)
        return nullptr;
    line += strlen(key) + strlen(" : ");
    return arena_strndup(test_arena(), line, strcspn(line, "\n"));
}

static const char *result_text(const json_t *document, const char *key) {
    const char *text = json_string_value(
        json_object_get(json_array_get(json_object_get(document, "results"), 0), key));
    return text ? arena_strdup(test_arena(), text) : "";
}

// The words of `run:`, with paths for its files.
static Strings arguments_of(const char *folder, const char *run) {
    Strings words, arguments = {};
    cr_assert(process_split(test_arena(), run, &words, &(Error){}));
    for (uint32_t i = 1; i < words.count; i++) {
        const char *word = words.items[i], *path = path_join(test_arena(), folder, word);
        LIST_PUSH(test_arena(), &arguments, file_exists(path) ? path : word);
    }
    LIST_PUSH(test_arena(), &arguments, "--json");
    LIST_PUSH(test_arena(), &arguments, nullptr);
    return arguments;
}

// Returns whether the release with the bug is the one installed.
static bool reproduce(const char *name, const char *text) {
    const char *folder = arena_strndup(test_arena(), name, (size_t)(strrchr(name, '/') - name));
    const Strings arguments = arguments_of(folder, header_line(text, "run"));
    Strings tool;
    cr_assert(process_split(test_arena(), header_line(text, "tool"), &tool, &(Error){}));
    const Finished finished = test_run("shdiff", arguments.items);
    cr_expect_null(strstr(finished.out, "cannot read"), "%s", finished.out);
    json_t *document = json_loads(finished.out, 0, nullptr);
    const char *verdict = result_text(document, "verdict");
    const char *installed = strcmp(tool.items[0], "glslang") == 0
                                ? glsl_compiler_version()
                                : result_text(document, "version");
    json_decref(document);
    if (!strstr(installed, tool.items[1]))
        return false;
    cr_expect(finished.status == 1 && strcmp(verdict, header_line(text, "verdict")) == 0,
              "%s: exit %d: %s", name, finished.status, finished.out);
    return true;
}

static void reproduce_folder(const char *relative) {
    const char *folder = test_source_path(relative);
    Strings files = {};
    uint32_t reproduced = 0;
    cr_assert(folder_list(test_arena(), folder, &files, &(Error){}));
    for (uint32_t i = 0; i < files.count; i++) {
        const char *path = path_join(test_arena(), folder, files.items[i]);
        Bytes text;
        cr_assert(file_read(test_arena(), path, &text, &(Error){}));
        if (header_line((const char *)text.data, "run"))
            reproduced += reproduce(path, (const char *)text.data);
    }
    if (reproduced == 0)
        cr_skip_test("none of the releases that have these bugs is installed");
}

Test(reproducers, of_bugs_that_others_reported) {
    reproduce_folder("tests/reproducers/reported");
}

Test(reproducers, of_bugs_that_shdiff_found) {
    reproduce_folder("corpus/bugs");
}

static void expect_all_allowed(const char *option, const char *target) {
    const char *folder = test_source_path("tests/reproducers/allowed");
    Strings files = {};
    cr_assert(folder_list(test_arena(), folder, &files, &(Error){}) && files.count > 0);
    for (uint32_t i = 0; i < files.count; i++) {
        if (strstr(files.items[i], ".json"))
            continue;
        const Finished finished =
            SHDIFF(path_join(test_arena(), folder, files.items[i]), option, target);
        if (finished.status == 2 && strstr(finished.err, "Vulkan"))
            cr_skip_test("%s", finished.err);
        cr_expect(finished.status == 0 || finished.status == 3, "%s: %s%s", files.items[i],
                  finished.out, finished.err);
    }
}

Test(allowed, on_lavapipe) {
    expect_all_allowed("-b", "vulkan:llvmpipe");
}

Test(allowed, on_swiftshader) {
    expect_all_allowed("-b", "vulkan:swiftshader");
}

Test(allowed, through_spirv_opt) {
    expect_all_allowed("--via", "spirv-opt -O");
}
