// Fuzzes inputs files.
#include "tests/fuzz/exercise.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    exercise_inputs((Bytes){data, size});
    return 0;
}
