// Draws scalars, by their type, their hints and how tame the draw is to be.
#pragma once

#include "core/random.h"
#include "corpus/inputs.h"
#include "corpus/inputs/uses.h"

// Values that belong together, such as one lane's, share a style. Otherwise a single NaN would
// spoil nearly every lane, and several conditions would hardly ever hold at once.
typedef enum {
    STYLE_ORDINARY,
    STYLE_AIMED, // the constants that each value is compared with
    STYLE_SHORT, // few significant bits, so that sums and products are exact in any order
    STYLE_EDGES,
    STYLE_COUNT
} Style;

typedef struct {
    Random random;
    const Uses *uses;
    Tameness tameness;
    bool ignores_bounds;
    uint32_t attempt;
    uint32_t across, down; // lanes
    bool keeps_specials;   // the shader is promised NaN and infinity
    Style style;
    bool keeps_to_domains;
    uint32_t row; // the lane or element being drawn, or NONE for what all lanes share
} Dice;

// Half of the tamest draws give every scalar one value, so that lanes which race store the same.
bool dice_is_uniform(const Dice *dice);
void dice_start_shared(Dice *dice);
void dice_start_row(Dice *dice, uint32_t row);
uint64_t dice_scalar(Dice *dice, Scalar scalar, const Hints *hints);
// The four lanes of a quad, on a plane. They have so few bits that interpolation is exact.
void dice_plane(Dice *dice, Scalar scalar, const Hints *hints, uint64_t values[4]);
