// Gives each lane of a shader a record of its own in an added buffer. The records are nested arrays
// indexed by built-ins, so no arithmetic is added, which might be what the compiler gets wrong.
#pragma once

#include "core/case.h"
#include "core/editor.h"

constexpr uint32_t MAX_LANE_AXES = 4; // a workgroup's three, and the place within it

typedef struct {
    Editor *editor;
    const Shader *shader;
    uint32_t axis_count; // 0 for a single lane
    struct {
        uint32_t extent;
        Id value;
        Id variable; // that holds it for other functions, or 0
    } axes[MAX_LANE_AXES];
} LaneIndex;

// Adds code at the start of the entry point, for the case's first step; so call it once an editor.
// `shared` says that other functions will need it too. Its values are named "lane".
LaneIndex lane_index_emit(Editor *editor, const Case *test_case, bool shared);
// Declares a struct, not yet decorated as a block, whose one member holds the records.
Id lane_index_declare(const LaneIndex *index, Id record, uint32_t record_size);
// Emits a pointer into the lane's record, which `within` indexes further. `beside` is an
// instruction of the function that the editor is in.
Id lane_index_access(const LaneIndex *index, uint32_t beside, Id pointer_type, Id buffer,
                     Words within);
// Which record is a lane's. Those of fragments lie in rows of pixels, and not quad by quad.
uint32_t lane_record(const Case *test_case, uint32_t lane);
// A u32 that each lane has to itself, for any function to use. `initialiser` may be 0.
Id declare_private_word(Editor *editor, const Module *module, Id initialiser);
// The first place in a function where code may go, for editor_seek.
uint32_t function_code_start(const Module *module, const Function *function);
