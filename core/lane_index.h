// Adds code to a shader that works out its lane, as core/case.h numbers them.
#pragma once

#include "core/case.h"
#include "core/editor.h"

// Emits at the editor's position, for the case's first step, and gives a u32. It may declare
// built-ins, so call it once an editor, and in the entry point's own function: others may be shared
// with another stage.
Id lane_index_emit(Editor *editor, const Case *test_case);
// The first place in a function where code may go, for editor_seek.
uint32_t function_code_start(const Module *module, const Function *function);
