#include "backends/backend.h"

#define X(folder) extern const BackendKind backend_kind_##folder;
#include "backends.def"

const BackendKind *const backend_kinds[] = {
#define X(folder) &backend_kind_##folder,
#include "backends.def"
    nullptr};
