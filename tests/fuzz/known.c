// Fuzzes the gate's file of known failures.
#include "tests/fuzz/exercise.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    exercise_known((Bytes){data, size});
    return 0;
}
