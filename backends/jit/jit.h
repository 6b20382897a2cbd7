// The JIT's one setting that is not a RunOption.
#pragma once

#include "backends/backend.h"

// Makes a JIT backend check its IR after each stage, as tests do. A fault is an ERROR_CRASH.
void jit_validate_stages(Backend *backend);
