// Finds the branch where a target left the path that a lane should take. Every block is made to
// add a number of its own to a sum, and the loads of that sum can then be probed.
#pragma once

#include "harness/reduction/blame.h"

// `marks` gets, by instruction of the new module, whether it is such a load.
bool path_mark(Arena *arena, const Case *test_case, Case *marked, const bool **marks);
// How many blocks had been entered at an event, or with NONE in all.
uint32_t path_length(const History *history, uint32_t event);
// The terminator that should have led a lane to the block that it is in once so many have been
// entered; NONE for a function's first block.
uint32_t path_branch(const History *history, uint32_t length, uint32_t lane);
