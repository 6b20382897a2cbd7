// shdiff.h, with a plain loop in libFuzzer's place.
#include "harness/shdiff.h"
#include "tests/campaign/fixtures.h"

#include <signal.h>

static void (*refuse)(ShdiffResult *result);

static void refuses_fragments(const ShdiffShader *shader, ShdiffResult *result) {
    if (strcmp(shader->stage, "fragment") == 0)
        refuse(result);
    else if (strcmp(shader->stage, "vertex") == 0)
        shdiff_skip(result, "vertices are not supported");
    else
        shdiff_accept(result, shader->words, shader->word_count);
}

static int fuzz(void) {
    static const ShdiffCompiler compiler = {
        .name = "mine", .version = "7", .compile = refuses_fragments};
    static char words[][16] = {"fuzzer", "--via", "mine", "-runs=40"};
    char *arguments[] = {words[0], words[1], words[2], words[3], nullptr}, **argv = arguments;
    int argc = COUNT_OF(words);
    shdiff_add_compiler(&compiler);
    shdiff_fuzzer_initialize(&argc, &argv);
    static uint8_t bytes[4096];
    for (unsigned run = 0; run < 40; run++)
        shdiff_fuzzer_test(bytes, shdiff_fuzzer_mutate(bytes, 0, sizeof bytes, run));
    return 0;
}

static const json_t *only_finding(void) {
    const Finished finished = run_in_child(fuzz);
    expect_status(finished, 1);
    cr_expect(strstr(finished.out, " unsupported"), "%s", finished.out);
    const json_t *findings = JSON(0, "findings"), *finding = json_array_get(findings, 0);
    cr_assert_eq(json_array_size(findings), 1);
    cr_expect_leq(number_at(finding, "instructions"), 10);
    return finding;
}

static void reject(ShdiffResult *result) {
    shdiff_reject(result, "no pixels today");
}

Test(linked_compiler, its_failures_reach_the_database_reduced) {
    refuse = reject;
    cr_expect_str_eq(text_at(only_finding(), "message"), "no pixels today");
}

static void crash(ShdiffResult *) {
    raise(SIGSEGV);
}

// Nothing here would start the loop again, so a second sighting shows that it went on.
Test(linked_compiler, fuzzing_goes_on_after_it_crashes) {
    refuse = crash;
    const json_t *finding = only_finding();
    cr_expect_str_eq(text_at(finding, "message"), "SIGSEGV");
    cr_expect_gt(number_at(finding, "seen"), 1);
}
