// Users' commands as translators: their words, their files, and every way that they can end.
#include "backends/translate/translator.h"
#include "core/glslang.h"
#include "core/process.h"
#include "tests/support/support.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static const char source[] = "#version 450\n"
                             "layout(binding = 0) buffer B { uint x; };\n"
                             "void main() { x = 7; }\n";

typedef struct {
    Words original;
    Translation translation;
    Error error;
} Attempt;

static Attempt attempt(const char *command, const char *passes, double timeout) {
    Attempt result = {.original = test_compile(STAGE_COMPUTE, source)};
    Shader shader = test_case_of(result.original).shaders.items[0];
    shader.glsl = source;
    Translator *translator = translator_open(test_arena(), command, &result.error);
    if (translator && translator->translate(translator, test_arena(),
                                            &(TranslateRequest){&shader, passes, timeout},
                                            &result.translation, &result.error))
        result.error.kind = ERROR_NONE;
    return result;
}

static void expect_failure(const char *command, ErrorKind kind, const char *message) {
    const Error error = attempt(command, nullptr, 10).error;
    cr_expect(error.kind == kind && strstr(error.message, message), "%s: kind %d, %s", command,
              error.kind, error.message);
}

Test(command, splits_words_as_a_shell_does_without_expanding) {
    Strings words;
    Error error;
    cr_assert(
        process_split(test_arena(), " a 'b c'd \"e\\\"\\n\" f\\ g '' $HOME;*", &words, &error));
    const char *const expected[] = {"a", "b cd", "e\"\\n", "f g", "", "$HOME;*"};
    cr_assert_eq(words.count, COUNT_OF(expected));
    for (uint32_t i = 0; i < words.count; i++)
        cr_expect_str_eq(words.items[i], expected[i]);
}

Test(command, brings_back_the_output) {
    const Attempt copied = attempt("dd if={in} of={out}", nullptr, 10);
    cr_assert_eq(copied.error.kind, ERROR_NONE, "%s", copied.error.message);
    cr_expect(words_equal(copied.translation.words, copied.original));
}

Test(command, a_trip_through_spirv_as_keeps_the_version) {
    const Attempt trip = attempt("sh -c 'spirv-dis $0 | spirv-as - -o $1' {in} {out}", nullptr, 60);
    cr_assert_eq(trip.error.kind, ERROR_NONE, "%s", trip.error.message);
    cr_expect_eq(trip.translation.words.data[1], trip.original.data[1]);
}

Test(command, compiles_an_output_that_is_glsl) {
    const Attempt copied = attempt("cp {glsl} {out}", nullptr, 10);
    cr_assert_eq(copied.error.kind, ERROR_NONE, "%s", copied.error.message);
    cr_expect_eq(copied.translation.words.data[0], SpvMagicNumber);
    expect_failure("sh -c 'sed s/7/seven/ $0 > $1' {glsl} {out}", ERROR_INVALID, "seven");
    if (strncmp(glsl_compiler_version(), "12.", 3) == 0) // which gives Coherent twice
        expect_failure("sh -c 'sed \"s/buffer/coherent volatile buffer/\" $0 > $1' {glsl} {out}",
                       ERROR_UNSUPPORTED, "the linked glslang");
}

Test(command, is_refused_at_open_if_it_cannot_work) {
    expect_failure("no-such-compiler {in} {out}", ERROR_INPUT, "no such program");
    expect_failure("cp {in}", ERROR_INPUT, "{out}");
    expect_failure("cp '{in} {out}", ERROR_INPUT, "quote");
    expect_failure("spirv-opt --no-such-pass", ERROR_INPUT, "no pass");
    expect_failure("spirv-cross --msl", ERROR_INPUT, "--msl");
}

Test(command, names_each_way_of_ending) {
    expect_failure("true {in} {out}", ERROR_INVALID, "wrote nothing");
    expect_failure("sh -c 'echo hello > $1' {in} {out}", ERROR_INVALID, "neither");
    expect_failure("sh -c 'head -c 41 $0 > $1' {in} {out}", ERROR_INVALID, "middle of a word");
    expect_failure("false {in} {out}", ERROR_REJECTED, "exited with 1");
    expect_failure("sh -c 'echo $0; echo error: bad $0; exit 1' {in} {out}", ERROR_REJECTED,
                   "error: bad in.spv");
    expect_failure("sh -c 'echo error: f16 is not supported; exit 1' {in} {out}", ERROR_UNSUPPORTED,
                   "f16");
    expect_failure("sh -c 'echo a.c:1: Assertion x failed.; kill -ABRT $$' {in} {out}", ERROR_CRASH,
                   "SIGABRT: a.c:1: Assertion x failed");
    expect_failure("sh -c 'exit 139' {in} {out}", ERROR_CRASH, "SIGSEGV");
    expect_failure("sh -c 'no-such-compiler' {in} {out}", ERROR_INPUT, "not found");
    expect_failure("sh -c 'LC_ALL=C cat $0 > /dev/full' {in} {out}", ERROR_INPUT, "disk full");
}

Test(command, keeps_both_ends_of_a_long_log) {
    const char *log = attempt("sh -c 'seq 200000; exit 1' {in} {out}", nullptr, 10).translation.log;
    cr_expect_lt(strlen(log), PROCESS_LOG_BYTES + 100);
    cr_expect(strncmp(log, "1\n2\n", 4) == 0 && strstr(log, "\n200000\n"));
}

Test(command, passes_become_words_and_never_code) {
    const char *command = "sh -c 'echo $# $4; exit 1' {in} {out} {passes}";
    cr_expect_str_eq(attempt(command, "-O --ccp --loop-fission=3", 10).error.message,
                     "4 --loop-fission=3");
    cr_expect_eq(attempt(command, "--ccp;reboot", 10).error.kind, ERROR_INPUT);
    cr_expect_eq(attempt(command, "--output=notes.txt", 10).error.kind, ERROR_INPUT);
    cr_expect_str_eq(attempt(command, "-O -O --relax-float-ops", 10).error.message,
                     "4 --relax-float-ops");
}

// Leaves a process in its own group and one that has left it, and says which they are.
static const char *lingering_command(void) {
    const char *temporary = path_join(test_arena(), test_folder(), "tmp");
    cr_assert(folder_create(temporary, &(Error){}));
    setenv("TMPDIR", temporary, true);
    return arena_printf(test_arena(),
                        "sh -c 'sleep 60 & a=$!; setsid sleep 60 & echo $a $! > %s/p; "
                        "mv %s/p %s/pids; wait' {in} {out}",
                        test_folder(), test_folder(), test_folder());
}

static bool nothing_is_left(void) {
    Bytes text;
    if (!file_read(test_arena(), path_join(test_arena(), test_folder(), "pids"), &text, &(Error){}))
        return false;
    char *rest;
    const pid_t first = (pid_t)strtol((const char *)text.data, &rest, 10);
    return kill(first, 0) != 0 && kill((pid_t)strtol(rest, nullptr, 10), 0) != 0 &&
           rmdir(path_join(test_arena(), test_folder(), "tmp")) == 0;
}

Test(command, a_late_one_is_killed_with_all_that_it_started) {
    cr_expect_eq(attempt(lingering_command(), nullptr, 2).error.kind, ERROR_TIMEOUT);
    cr_expect(nothing_is_left());
}

Test(command, nothing_is_left_when_the_caller_is_killed, .timeout = 60) {
    const char *command = lingering_command();
    const pid_t caller = fork();
    if (caller == 0) {
        attempt(command, nullptr, 100);
        _exit(0);
    }
    while (!file_exists(path_join(test_arena(), test_folder(), "pids")))
        usleep(10000);
    kill(caller, SIGKILL);
    waitpid(caller, nullptr, 0);
    bool clean = false;
    for (int tries = 0; tries < 3000 && !(clean = nothing_is_left()); tries++)
        usleep(10000);
    cr_expect(clean);
}

Test(command, its_version_changes_with_its_script) {
    Error error;
    const char *command =
        arena_printf(test_arena(), "sh %s {in} {out}", test_file("compile.sh", "cp $1 $2"));
    const char *before = translator_open(test_arena(), command, &error)->version;
    test_file("compile.sh", "cat $1 > $2");
    cr_expect_str_neq(translator_open(test_arena(), command, &error)->version, before);
}

Test(validator, tells_a_refusal_from_its_own_failure) {
    const Words words = test_compile(STAGE_COMPUTE, source);
    Error error;
    cr_expect(validator_run(test_arena(), "test -s", words, 10, &error));
    cr_expect_not(
        validator_run(test_arena(), "sh -c 'echo error: no; exit 1' {in}", words, 10, &error));
    cr_expect(error.kind == ERROR_INVALID && strcmp(error.message, "error: no") == 0);
    cr_expect_not(validator_run(test_arena(), "sh -c 'kill -SEGV $$'", words, 10, &error));
    cr_expect_eq(error.kind, ERROR_INPUT);
}
