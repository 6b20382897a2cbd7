// Fuzzes AmberScript and VkScript.
#include "tests/fuzz/exercise.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    exercise_file("fuzzed.amber", (Bytes){data, size});
    return 0;
}
