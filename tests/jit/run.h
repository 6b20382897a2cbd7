// Runs cases on every instruction set, emulating AVX-512 if need be, with the IR checked at each
// stage.
#pragma once

#include "backends/backend.h"
#include "tests/support/support.h"

typedef LIST(Backend *) Backends;
Backends test_jits(void);
void test_skip_without_jit(void); // for tests that run the program, which has no emulator

#define FOR_EACH_JIT(jit) for (Backend **each_ = test_jits().items, *jit; (jit = *each_); each_++)

enum { TEST_LANES = 64 };

// A compute shader of one workgroup of TEST_LANES. `main` is a function body, in which `lane` is
// the lane, `words` a buffer of `word_count` zeros, and `one` a 1 that the compiler cannot see.
Case test_kernel(const char *declarations, const char *main, uint32_t word_count);
// Binds `word_count` zeros and then a word of 1, at bindings 0 and 1.
Case test_dispatch(Words words, uint32_t word_count);
// The first resource after the run, which must succeed. `options` may be null.
const uint32_t *test_jit_run(Backend *jit, const Case *test_case, const RunOptions *options);
// As a small and a large step, with all passes and without each, word i of the result must be
// expected(i).
void test_expect_words(const Case *test_case, uint32_t (*expected)(uint32_t index));
