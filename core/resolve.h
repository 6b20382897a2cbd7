// The fixed-function end of a draw: fragment outputs become the texels of an attachment.
#pragma once

#include "core/results.h"

// The draw was as large as the image, rounded up to whole quads. Outputs are 32 bits wide.
void memory_resolve(const Case *test_case, const Step *step, Memory *memory);
// The bits that a channel of the format holds for an output's 32 bits.
uint64_t resolve_channel(const Format *format, uint32_t channel, uint32_t output);
