// Images are not run yet.
#include "backends/reference/image.h"

void interpret_image(Wave *wave, const Action *action) {
    bail(wave->machine->bailout, ERROR_UNSUPPORTED, "Op%s is not supported",
         operations[action->instruction->op].name);
}

void machine_resolve(Machine *machine) {
    bail(machine->bailout, ERROR_UNSUPPORTED, "drawing into an image is not supported");
}
