// Writes a finding as a folder that needs no shdiff: case.spv, case.spvasm, the GLSL, inputs.json,
// case.amber, compiler.log and a README.md to paste into a tracker. Commands and campaigns call
// harness/export.h, which works out the parts that come from the reference.
#pragma once

#include "core/finding.h"
#include "core/results.h"

typedef struct {
    const FindingCase *found;
    const Prediction *prediction; // of found->test_case
    const char *inputs;           // the text of inputs.json; null for a case of several steps
    const char *signature;        // or null
    bool needs_subgroup_size;     // the prediction holds only at the target's
} Export;

typedef struct {
    const char *name;
    Bytes contents;
} ExportFile;

typedef struct {
    LIST(ExportFile) list;
    const char *commands; // the README's, for a shell in the folder
} ExportFiles;

bool export_files(Arena *arena, const Export *export, ExportFiles *files, Error *error);
// Creates the folder if need be, and replaces an earlier export in it.
bool export_write(Arena *arena, const ExportFiles *files, const char *folder, Error *error);
