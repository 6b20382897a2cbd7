#include "tests/support/support.h"

#include "core/glslang.h"
#include "core/spirv_tools.h"

#include <fcntl.h>
#include <ftw.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static Arena *arena;
static char folder[4096];
static pid_t folder_owner;

Arena *test_arena(void) {
    if (!arena)
        arena = arena_create();
    return arena;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

static void remove_folder(void) {
    if (getpid() == folder_owner)
        nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

const char *test_folder(void) {
    if (!folder[0]) {
        const char *const parent = getenv("TMPDIR");
        snprintf(folder, sizeof folder, "%s/shdiff-test-XXXXXX", parent ? parent : "/tmp");
        cr_assert_not_null(mkdtemp(folder));
        folder_owner = getpid();
        atexit(remove_folder);
    }
    return folder;
}

const char *test_file(const char *name, const char *contents) {
    char *const path = arena_printf(test_arena(), "%s/%s", test_folder(), name);
    const char *const parent = arena_strndup(arena, path, (size_t)(strrchr(path, '/') - path));
    Error error;
    cr_assert(folder_create(parent, &error) && file_write(path, contents, strlen(contents), &error),
              "%s", error.message);
    return path;
}

const char *test_source_path(const char *relative) {
    return arena_printf(test_arena(), "%s/%s", SHDIFF_SOURCE_DIR, relative);
}

const char *test_shared_path(const char *relative) {
    const char *const root = getenv("SHDIFF_SHARED");
    const char *const path =
        arena_printf(test_arena(), "%s/%s", root ? root : test_source_path("../shared"), relative);
    if (!file_exists(path) && !folder_exists(path)) {
        fprintf(stderr, "skipped: %s is absent\n", path);
        cr_skip_test("%s is absent", path);
    }
    return path;
}

const char *test_program_path(const char *program) {
    return arena_printf(test_arena(), "%s/%s", SHDIFF_BUILD_DIR, program);
}

Words test_assemble(const char *text) {
    Words words = {};
    Error error;
    cr_assert(
        spirv_assemble(test_arena(), text, strlen(text), SPIRV_VERSION(1, 3), &words, &error) &&
            spirv_validate(words, &error),
        "%s", error.message);
    return words;
}

Words test_compile(Stage stage, const char *glsl) {
    Words words = {};
    Error error;
    cr_assert(glsl_compile(test_arena(), glsl, &(GlslOptions){.stage = stage}, &words, &error) &&
                  spirv_validate(words, &error),
              "%s", error.message);
    return words;
}

Case test_case_of(Words words) {
    Case test_case;
    Error error;
    cr_assert(case_from_words(test_arena(), words, nullptr, &test_case, &error), "%s",
              error.message);
    return test_case;
}

static const char *read_text(const char *path) {
    Bytes bytes = {};
    Error error;
    cr_assert(file_read(test_arena(), path, &bytes, &error), "%s", error.message);
    return (const char *)bytes.data;
}

Finished test_run(const char *program, const char *const *arguments) {
    LIST(char *) words = {};
    LIST_PUSH(test_arena(), &words, arena_strdup(test_arena(), test_program_path(program)));
    do
        LIST_PUSH(arena, &words, arena_strdup(arena, *arguments));
    while (*arguments++);
    const char *const out = test_file(".out", "");
    const char *const err = test_file(".err", "");
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addchdir_np(&actions, test_folder());
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, out, O_WRONLY, 0);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, err, O_WRONLY, 0);
    pid_t child = 0;
    cr_assert_eq(posix_spawn(&child, words.items[0], &actions, nullptr, words.items, environ), 0,
                 "cannot run %s", words.items[0]);
    posix_spawn_file_actions_destroy(&actions);
    int status = 0;
    cr_assert_eq(waitpid(child, &status, 0), child);
    return (Finished){WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
                      read_text(out), read_text(err)};
}
