// SPV_KHR_float_controls2 and SPV_KHR_maximal_reconvergence, for a SPIRV-Tools that is older than
// they are. All that they add lies before a module's types, where it is easily put in other words.
// With a library that knows them, each of these gives back what it was given.
#pragma once

#include "core/module.h"

// The extension, if the module has one that the linked library cannot read; otherwise null.
const char *newer_extension(Words words);
// Text that the assembler takes, with the numbers of what it has no names for.
const char *newer_as_numbers(Arena *arena, const char *text, size_t *length);
// A module that the validator takes: what it does not know is left out.
Words newer_left_out(Arena *arena, Words words);
// A module that the disassembler takes, and its text as it should have been.
Words newer_disguised(Arena *arena, Words words);
char *newer_revealed(Arena *arena, char *text);
