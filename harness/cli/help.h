// What shdiff says about itself, all from the table of commands.
#pragma once

#include "harness/cli/command.h"

void help_print_overview(Arena *arena, FILE *out);
void help_print_command(Arena *arena, FILE *out, const Command *command);
void help_print_version(FILE *out);
void help_print_manual(Arena *arena, FILE *out);     // as roff
void help_print_completion(Arena *arena, FILE *out); // for bash

// What `shdiff FILE` runs.
extern const Command command_triage;
