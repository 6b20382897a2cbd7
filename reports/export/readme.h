// The README.md of an exported folder: a bug report that can be pasted into a tracker as it is.
#pragma once

#include "reports/export/amber.h"

// "spirv-opt --ccp: wrong value from SDiv". Not yet escaped for any format.
const char *finding_title(Arena *arena, const FindingCase *found);
const char *finding_symptom(Arena *arena, const Verdict *verdict); // "wrong value from Atanh"
// `no_script` says why `script` has no text, or is null.
const char *readme_text(Arena *arena, const Export *export, const char *assembly,
                        const AmberScript *script, const char *no_script);
