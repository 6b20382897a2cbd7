// The commands that reproduce a finding, run in its exported folder. They are only ever shown.
#pragma once

#include "reports/export/amber.h"

// "case.comp", "case.vert" or "case.frag".
const char *export_glsl_name(Stage stage);
// Lines for a POSIX shell that need no shdiff, each with a comment on how it ends. Empty if the
// fault is in a backend of shdiff's own. `script` has no text if the case has no Amber script.
const char *commands_without_shdiff(Arena *arena, const FindingCase *found,
                                    const AmberScript *script);
// The one line that checks the folder's case on the same target again.
const char *command_with_shdiff(Arena *arena, const FindingCase *found, bool from_script);
// Whether the first commands write TRANSLATED_FILE for the script to run.
bool commands_translate_script(const FindingCase *found, const AmberScript *script);
