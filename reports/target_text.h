// How a target is named to people. Its name and its version each hold one part for each link,
// joined by " | ", unless the name is a label. None of this is made printable yet.
#pragma once

#include "core/finding.h"

// For a headline: "spirv-opt -O 2023.1", "glslang 12.0.0 | vulkan:llvmpipe 22.3.6".
const char *target_short_text(Arena *arena, const char *name, const char *version);
// The whole version, less that of a reference which only ran a translator's output. May be null.
const char *target_version_text(Arena *arena, const char *name, const char *version);
// Whether more than one link could be at fault.
bool target_is_chain(Arena *arena, const char *name);
// The options that name the target, quoted for a shell. It is text to show, never to run.
const char *target_options_text(Arena *arena, const TargetRecord *target);
