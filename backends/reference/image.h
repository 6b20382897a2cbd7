// The image instructions, and the step that turns a draw's outputs into an image.
#pragma once

#include "backends/reference/machine/machine.h"

// Every instruction of FAMILY_IMAGE.
Handler interpret_image;
// Gives the target of a STEP_RESOLVE its allowed sets. Its nominal bytes are already in place.
void machine_resolve(Machine *machine);
