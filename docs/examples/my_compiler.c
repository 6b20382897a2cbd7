// A libFuzzer target for your own compiler. This one is a tiny optimiser, with a bug.
#include <shdiff.h>

#include <stdlib.h>
#include <string.h>

enum { HEADER_WORDS = 5, SHIFT_RIGHT_LOGICAL = 194, SHIFT_RIGHT_ARITHMETIC = 195 };

static void compile(const ShdiffShader *shader, ShdiffResult *result) {
    uint32_t *words = malloc(shader->word_count * sizeof *words);
    if (!words) {
        shdiff_skip(result, "out of memory");
        return;
    }
    memcpy(words, shader->words, shader->word_count * sizeof *words);
    for (size_t at = HEADER_WORDS; at < shader->word_count; at += words[at] >> 16)
        if ((words[at] & 0xffff) == SHIFT_RIGHT_ARITHMETIC) // "one shift is as good as another"
            words[at] = (words[at] & 0xffff0000) | SHIFT_RIGHT_LOGICAL;
    shdiff_accept(result, words, shader->word_count);
    free(words);
}

int LLVMFuzzerInitialize(int *argc, char ***argv) {
    static const ShdiffCompiler mine = {.name = "mine", .version = "1.0", .compile = compile};
    shdiff_add_compiler(&mine);
    return shdiff_fuzzer_initialize(argc, argv);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    return shdiff_fuzzer_test(data, size);
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed) {
    return shdiff_fuzzer_mutate(data, size, max_size, seed);
}
