// Runs small shaders on the reference, and reads back what it allows.
#pragma once

#include "backends/reference/reference.h"
#include "tests/support/support.h"

typedef struct {
    Case test_case;
    Prediction prediction;
} Run;

enum { INPUT_RESOURCE, OUTPUT_RESOURCE };

typedef struct {
    const void *input; // binding 0
    size_t input_size;
    uint32_t output_size; // of binding 1, which starts as zeros; 0 is 4096 bytes
    uint32_t workgroups;  // 0 is 1
    ReferenceOptions options;
} Setup;

#define FLOATS(...)                                                                                \
    .input = (const float[]){__VA_ARGS__}, .input_size = sizeof((const float[]){__VA_ARGS__})
#define INTS(...)                                                                                  \
    .input = (const int32_t[]){__VA_ARGS__}, .input_size = sizeof((const int32_t[]){__VA_ARGS__})

Case compute_case(Words words, const Setup *setup);
Run run_case(const Case *test_case, ReferenceOptions options);
Run run_words(Words words, const Setup *setup);
// The body of main, in a shader of `lanes` invocations a workgroup. It reads f[], i[] or u[], which
// are one buffer, and writes of[], oi[] or ou[], which are another; `id` is its global index.
Words compile_body(uint32_t lanes, const char *declarations, const char *body);
#define RUN(body, ...) run_words(compile_body(1, "", body), &(Setup){__VA_ARGS__})
#define RUN_LANES(lanes, declarations, body, ...)                                                  \
    run_words(compile_body(lanes, declarations, body), &(Setup){__VA_ARGS__})
// The module with one more execution mode of SPV_KHR_float_controls, such as "DenormPreserve".
Words with_float_mode(Words words, const char *mode, uint32_t width);
// The module with the result of each instruction of one kind decorated.
Words with_decoration(Words words, Op op, SpvDecoration decoration);

// The cell at a byte, or at a word, of the output.
const Allowed *allowed_at(const Run *run, uint32_t offset);
const Allowed *output(const Run *run, uint32_t word);
bool allows(const Allowed *allowed, double value);

void expect_exact(const Allowed *allowed, double value);
void expect_kind(const Allowed *allowed, AllowedKind kind, Reason reason);
void expect_no_fault(const Run *run);
void expect_fault(const Run *run, Reason reason, bool certain);
