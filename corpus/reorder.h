// Puts the blocks of every function in another order that SPIR-V allows. The meaning is the same.
#pragma once

#include "core/module.h"
#include "core/random.h"

Words reorder_blocks(Arena *arena, const Module *module, Random *random);
