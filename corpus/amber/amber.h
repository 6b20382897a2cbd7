// Reads an AmberScript or VkScript file into one case. docs/amber.md says how much of each.
#pragma once

#include "corpus/load/readers.h"

bool is_amber_script(const char *path, const char *text);
// Fails with ERROR_UNSUPPORTED, naming the command, for what shdiff does not run.
bool read_amber_script(const Reader *reader, char *text, Case *test_case);
