// How reports read a texel: as the numbers that are stored, with no scaling.
#pragma once

#include "core/image.h"

// False for a format whose channels are not all whole scalars of one type.
static inline bool texel_channel_type(const Format *format, Scalar *scalar) {
    if (format->bits[0] * format->channel_count != format->size * 8 || format->bits[0] < 8)
        return false;
    const bool is_signed = format->numeric == NUMERIC_SINT || format->numeric == NUMERIC_SNORM;
    *scalar = format->numeric == NUMERIC_SFLOAT ? scalar_float(format->bits[0])
                                                : scalar_integer(format->bits[0], is_signed);
    return true;
}
