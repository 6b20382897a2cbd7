// The only wrapper of SPIRV-Tools' assembler, disassembler and validator.
#pragma once

#include "core/module.h"

enum { HEADER_VERSION = 1, HEADER_BOUND = 3, HEADER_WORDS = 5 }; // a module's first words

// Ids that the text gives as numbers keep them; named ids without an OpName stay unnamed.
bool spirv_assemble(Arena *arena, const char *text, size_t length, uint32_t version, Words *words,
                    Error *error);
// With the header comment, and friendly names. It assembles back to an equivalent module.
const char *spirv_disassemble(Arena *arena, Words words, Error *error);
// One line for each instruction, as Module.instructions counts them; for showing one in a report.
const char *const *spirv_disassemble_lines(Arena *arena, Words words, Error *error);
// Whether the header is sound and the instructions' lengths add up, so that they can be walked.
bool spirv_is_whole(Words words, Error *error);
// For the lowest Vulkan version that takes the module's SPIR-V version, with any block layout that
// a Vulkan feature allows. Fails with ERROR_INVALID.
bool spirv_validate(Words words, Error *error);
const char *spirv_tools_version(void);
bool spirv_tools_is_old(void); // from before Vulkan 1.4; see core/spirv_newer.h
