// Finds what a mistyped name was meant to be.
#pragma once

#include "core/system.h"

// "; did you mean 'fuzz'?" for the nearest of the names, or "" if none is near.
const char *suggestion(Arena *arena, const char *typed, const Strings *names);
