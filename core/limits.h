// What shdiff refuses, so that no input exhausts time or memory.
#pragma once

enum {
    LIMIT_FILE_BYTES = 64 << 20,
    LIMIT_ID_BOUND = 1 << 22,             // SPIR-V's universal limit
    LIMIT_TYPE_DEPTH = 255,               // likewise
    LIMIT_CONTROL_DEPTH = 1023,           // likewise
    LIMIT_CALL_DEPTH = 256,               // functions on the call stack
    LIMIT_VALUE_SCALARS = 1 << 16,        // in one value
    LIMIT_VARIABLE_BYTES = 1 << 20,       // of one private, function or workgroup variable
    LIMIT_RESOURCE_BYTES = 64 << 20,      // of one buffer or image
    LIMIT_INLINED_INSTRUCTIONS = 1 << 20, // of an entry point with every call inlined
    LIMIT_WORKGROUP_LANES = 1024,
    LIMIT_LANES = 1 << 22,      // of one dispatch or draw
    LIMIT_LOCATIONS = 128,      // of a stage's inputs or outputs
    LIMIT_LANE_STEPS = 1 << 24, // instructions that one lane runs
};
