// `shdiff report`: the database as static pages that work offline. See docs/report.md.
#pragma once

#include "reports/export/export.h"
#include "reports/store/store.h"

// Findings after this many, in the order of the list, get a page but no exported folder.
enum { REPORT_REPRODUCERS = 250 };

typedef bool (*Exporter)(Arena *arena, const FindingCase *found, const char *signature,
                         ExportFiles *files, Error *error);

// `name` is what the pages call the database. `*finding_count` gets how many there were.
bool report_write(Arena *arena, Store *store, const char *name, Exporter exporter,
                  const char *folder, uint32_t *finding_count, Error *error);
