// Runs shdiff against the translator with planted faults, and reads its answers.
#include "tests/campaign/fixtures.h"

#include <stdio.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

void install_script(const char *commands) {
    const char *script = arena_printf(test_arena(), "#!/bin/sh\n%s\n", commands);
    cr_assert_eq(chmod(test_file("compiler", script), S_IRWXU), 0);
}

void install_compiler(const char *faults) {
    install_script(
        arena_printf(test_arena(), "exec '%s' %s \"$@\"", test_program_path("planted"), faults));
}

const char *planted(const char *faults) {
    return arena_printf(test_arena(), "'%s' %s {in} {out}", test_program_path("planted"), faults);
}

void expect_status(Finished finished, int status) {
    cr_assert_eq(finished.status, status, "exit %d, not %d\n%s\n%s", finished.status, status,
                 finished.out, finished.err);
}

json_t *json_of(Finished finished, int status) {
    static json_t *documents;
    expect_status(finished, status);
    json_t *document = json_loads(finished.out, 0, nullptr);
    cr_assert_not_null(document, "not JSON: %s", finished.out);
    documents = documents ? documents : json_array();
    json_array_append_new(documents, document);
    return document;
}

int64_t number_at(const json_t *object, const char *key) {
    cr_assert(json_is_integer(json_object_get(object, key)), "no integer %s", key);
    return json_integer_value(json_object_get(object, key));
}

const char *text_at(const json_t *object, const char *key) {
    cr_assert(json_is_string(json_object_get(object, key)), "no string %s", key);
    return json_string_value(json_object_get(object, key));
}

const char *read_test_file(const char *name) {
    Bytes bytes = {};
    Error error;
    cr_assert(file_read(test_arena(), path_join(test_arena(), test_folder(), name), &bytes, &error),
              "%s", error.message);
    return (const char *)bytes.data;
}

Finished run_in_child(int (*program)(void)) {
    const char *folder = test_folder();
    const pid_t child = fork();
    if (child == 0) {
        if (chdir(folder) != 0 || !freopen("out", "w", stdout) || !freopen("err", "w", stderr))
            abort();
        const int code = program();
        fflush(nullptr);
        _exit(code);
    }
    int status = 0;
    cr_assert(waitpid(child, &status, 0) == child && WIFEXITED(status));
    return (Finished){WEXITSTATUS(status), read_test_file("out"), read_test_file("err")};
}

void log_a_finding(void) {
    install_compiler(FREQUENT_FAULT);
    expect_status(
        SHDIFF("fuzz", "--via", COMPILER, SMALL_SHADERS, "--findings=1", "--cases=5000", "-j1"), 1);
}

const char *state_of_first_finding(void) {
    return text_at(JSON(0, "show", "1"), "state");
}
