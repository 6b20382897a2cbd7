// Fuzzes SPIR-V, binary and text. Binaries are mostly changed a word at a time, to pass validation.
#include "corpus/load/readers.h"
#include "tests/fuzz/exercise.h"

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t most);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed);

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed) {
    Random random = {seed};
    if (!is_spirv_binary((Bytes){data, size}) || random_chance(&random, 1, 8))
        return LLVMFuzzerMutate(data, size, most);
    mutate_module(&random, (uint32_t *)data, size / sizeof(uint32_t));
    return size;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    exercise_file("fuzzed.spv", (Bytes){data, size});
    return 0;
}
