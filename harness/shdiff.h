// Links your compiler into shdiff, so that it is tested with no process or file in between, and so
// that libFuzzer can see its coverage. docs/libfuzzer.md has an example.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// A valid shader. It lives until `compile` returns.
typedef struct {
    const uint32_t *words; // SPIR-V, in the host's byte order
    size_t word_count;
    const char *glsl;  // the same program; never NULL for a compiler that reads GLSL
    const char *stage; // "compute", "vertex" or "fragment"
    const char *entry;
} ShdiffShader;

typedef struct ShdiffResult ShdiffResult;

// `compile` calls one of these three. Each copies what it is given.
void shdiff_accept(ShdiffResult *result, const uint32_t *words, size_t word_count);
// The compiler failed on a valid shader, which is a finding.
void shdiff_reject(ShdiffResult *result, const char *message);
// The shader uses what the compiler does not claim to support, which is none.
void shdiff_skip(ShdiffResult *result, const char *message);

typedef struct {
    const char *name;    // what --via takes
    const char *version; // stored with its findings
    bool reads_glsl;
    // Turns the shader into SPIR-V that should compute the same. It may crash, hang or print.
    void (*compile)(const ShdiffShader *shader, ShdiffResult *result);
} ShdiffCompiler;

// Comes before any of the calls below. The compiler must live as long as the process.
void shdiff_add_compiler(const ShdiffCompiler *compiler);

// The whole command line of shdiff. Returns its exit code.
int shdiff_main(int argc, char **argv);

// What LLVMFuzzerInitialize, LLVMFuzzerTestOneInput and LLVMFuzzerCustomMutator return.
int shdiff_fuzzer_initialize(int *argc, char ***argv);
int shdiff_fuzzer_test(const uint8_t *data, size_t size);
size_t shdiff_fuzzer_mutate(uint8_t *data, size_t size, size_t max_size, unsigned seed);

#ifdef __cplusplus
}
#endif
