// SPIR-V lets a block that nothing leads to branch to any loop's continue target, and spirv-opt
// leaves such blocks behind. SPIRV-Tools 2023.1 refuses them all the same.
#pragma once

#include "core/module.h"

// The module with those branches made OpUnreachable, for the validator alone; or the same words.
Words without_dead_continues(Arena *arena, Words words);
