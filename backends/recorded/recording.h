// Results that `shdiff run --save` keeps in a file, for `-b recorded:FILE` to judge elsewhere.
#pragma once

#include "backends/backend.h"

typedef struct {
    const Case *test_case; // as the backend got it
    const Memory *memory;
} RecordedRun;

typedef LIST(RecordedRun) RecordedRuns;

bool recording_save(Arena *arena, const char *path, const Backend *backend, RecordedRuns runs,
                    Error *error);
