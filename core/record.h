// A stage's inputs and outputs are memory like any other: one record a lane, in which a value lies
// by its Location and Component, or by its built-in. So two modules whose interfaces match read and
// write the same bytes, however their variables are declared.
#pragma once

enum {
    // A u32, 1 or 0, for fragments. Input: the primitive covers this pixel, otherwise the lane is a
    // helper. Output: the fragment is kept, so it was covered, not killed or demoted, and its
    // SampleMask has bit 0 set. The rest of the output record of a dropped fragment means nothing.
    RECORD_COVERED = 0,
    // Built-in outputs. Built-in inputs are not in the record: each backend works them out.
    RECORD_POINT_SIZE = 4,
    RECORD_FRAG_DEPTH = 8,
    RECORD_SAMPLE_MASK = 12,
    RECORD_POSITION = 16,
    RECORD_CLIP_DISTANCE = 32,
    RECORD_CULL_DISTANCE = 64,
    RECORD_LAYER = 96,
    RECORD_VIEWPORT_INDEX = 100,
    RECORD_STENCIL_REFERENCE = 104,
    RECORD_SHADING_RATE = 108,
    // Then the locations, of four 4-byte components. A 16-bit value is the low half of a component,
    // and a 64-bit value takes two.
    RECORD_LOCATIONS = 112,
    RECORD_LOCATION_BYTES = 16,
    RECORD_SECOND_SOURCE = 8, // added to the location of an output with Index 1
};
