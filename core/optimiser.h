// The only wrapper of SPIRV-Tools' optimiser, which Debian's release offers in C++ alone.
#pragma once

#ifdef __cplusplus
#include <cstddef>
#include <cstdint>
extern "C" {
#else
#include <stddef.h>
#include <stdint.h>
#endif

typedef struct {
    const char *const *flags; // as spirv-opt takes them
    size_t flag_count;
    const uint32_t *words; // a valid module; null only registers the passes
    size_t word_count;
    void *context; // for the callbacks, each of which may be null
    void (*on_pass)(void *context, const char *name);
    void (*on_message)(void *context, const char *message);
    void (*on_module)(void *context, const uint32_t *words, size_t count);
} OptimiserRequest;

typedef enum : uint8_t { OPTIMISER_DONE, OPTIMISER_BAD_FLAG, OPTIMISER_FAILED } OptimiserOutcome;

OptimiserOutcome optimiser_run(const OptimiserRequest *request);

#ifdef __cplusplus
}
#endif
