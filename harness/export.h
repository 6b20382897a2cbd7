// Exports a finding: runs the reference on its case, then writes the folder (reports/export/).
#pragma once

#include "reports/export/export.h"

// The target is only described, never opened or run. `signature` may be null.
bool export_finding(Arena *arena, const FindingCase *found, const char *signature,
                    const char *folder, Error *error);
// The same files, in memory.
bool export_finding_files(Arena *arena, const FindingCase *found, const char *signature,
                          ExportFiles *files, Error *error);
