// Differences across a 2x2 quad, for the derivative instructions and for implicit levels of detail.
#pragma once

#include "backends/reference/machine/machine.h"

typedef enum { AXIS_X, AXIS_Y } Axis;

// A coarse difference may be that of either row, or either column; so may one that is left to the
// implementation. Loose where part of the quad is not running.
Column *quad_difference(Wave *wave, Floats f, Column *x, Axis axis, bool fine);
