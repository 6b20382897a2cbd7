// shdiff.h, with a loop over random bytes in libFuzzer's place.
#include "core/random.h"
#include "harness/shdiff.h"
#include "tests/campaign/fixtures.h"

#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

static void refuses_fragments(const ShdiffShader *shader, ShdiffResult *result) {
    if (strcmp(shader->stage, "fragment") == 0)
        shdiff_reject(result, "no pixels today");
    else if (strcmp(shader->stage, "vertex") == 0)
        shdiff_skip(result, "vertices are not supported");
    else
        shdiff_accept(result, shader->words, shader->word_count);
}

[[noreturn]] static void fuzz(void) {
    static const ShdiffCompiler compiler = {
        .name = "mine", .version = "7", .compile = refuses_fragments};
    static char words[][16] = {"fuzzer", "--via=mine", "--jobs=1", "-runs=40"};
    char *arguments[] = {words[0], words[1], words[2], words[3], nullptr}, **argv = arguments;
    int argc = COUNT_OF(words);
    if (chdir(test_folder()) != 0 || !freopen("out", "w", stdout) || !freopen("err", "w", stderr))
        _exit(99);
    shdiff_add_compiler(&compiler);
    shdiff_fuzzer_initialize(&argc, &argv);
    Random random = {1};
    for (int run = 0; run < 40; run++) {
        uint64_t bytes[32];
        for (size_t i = 0; i < COUNT_OF(bytes); i++)
            bytes[i] = random_next(&random);
        shdiff_fuzzer_test((const uint8_t *)bytes, sizeof bytes);
    }
    fflush(nullptr);
    _exit(0);
}

Test(linked_compiler, its_failures_reach_the_database_reduced) {
    test_folder();
    const pid_t child = fork();
    if (child == 0)
        fuzz();
    int status = 0;
    waitpid(child, &status, 0);
    cr_assert_eq(WEXITSTATUS(status), 1, "%s", read_test_file("err"));
    cr_expect(strstr(read_test_file("out"), " unsupported"));
    const json_t *findings = JSON(0, "findings"), *finding = json_array_get(findings, 0);
    cr_assert_eq(json_array_size(findings), 1);
    cr_expect_str_eq(text_at(finding, "message"), "no pixels today");
    cr_expect_leq(number_at(finding, "instructions"), 10);
}
