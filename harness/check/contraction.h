// Copies of a case with NoContraction put on or taken off, to learn what rests on it.
#pragma once

#include "core/case.h"

// The operators, such as OpFAdd, are what every source language can mark as precise.
typedef enum { DECORATE_ALL, DECORATE_OPERATORS, UNDECORATE_OPERATORS } Redecoration;

// False if there is nothing to change, or the module's own float controls forbid it.
bool case_redecorated(Arena *arena, const Case *original, Redecoration how, Case *out);
