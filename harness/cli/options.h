// Reads a command's arguments, and describes them for --help.
#pragma once

#include "harness/cli/command.h"

// `arguments[0]` is the command's name. `*wants_help` is set, and nothing else, by --help.
bool options_parse(Arena *arena, const Command *command, int count, char *const *arguments,
                   Invocation *invocation, bool *wants_help, Error *error);

typedef LIST(const Option *) OptionList;
// The command's own options, then the shared ones that it takes.
OptionList options_of(Arena *arena, const Command *command);
