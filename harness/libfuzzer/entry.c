// The fuzzer for the compilers that shdiff links anyway: the JIT, spirv-opt, glslang, SPIRV-Cross.
#include "harness/shdiff.h"

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed);

int LLVMFuzzerInitialize(int *argc, char ***argv) {
    return shdiff_fuzzer_initialize(argc, argv);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    return shdiff_fuzzer_test(data, size);
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed) {
    return shdiff_fuzzer_mutate(data, size, max_size, seed);
}
