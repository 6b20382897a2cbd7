// Numbers as users write them, and the bits that they give a scalar.
#include "corpus/inputs/given.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

bool number_parse(const char *text, Number *number) {
    if (strcmp(text, "true") == 0 || strcmp(text, "false") == 0) {
        *number = (Number){NUMBER_INTEGER, .bits = text[0] == 't'};
        return true;
    }
    const bool negative = text[0] == '-';
    const bool is_hex = strncasecmp(text + negative, "0x", 2) == 0;
    char *end;
    errno = 0;
    const uint64_t bits = negative ? (uint64_t)strtoll(text, &end, is_hex ? 16 : 10)
                                   : strtoull(text, &end, is_hex ? 16 : 10);
    // "-0" is a float's, since no integer has that value.
    if (end != text && !*end && errno == 0 && !(negative && bits == 0)) {
        *number =
            (Number){is_hex && !negative ? NUMBER_BITS : NUMBER_INTEGER, negative, .bits = bits};
        return true;
    }
    *number = (Number){NUMBER_REAL, .real = strtod(text, &end)};
    return end != text && !*end;
}

bool number_to_bits(Number number, Scalar scalar, uint64_t *bits) {
    const uint64_t mask = scalar_mask(scalar);
    if (number.kind == NUMBER_REAL && scalar_is_float(scalar)) {
        *bits = scalar_from_double(scalar, number.real);
        return true;
    }
    if (number.kind == NUMBER_REAL) {
        if (number.real != trunc(number.real) || number.real < -0x1p63 || number.real >= 0x1p64)
            return false;
        number.negative = number.real < 0;
        number.bits = number.negative ? (uint64_t)(int64_t)number.real : (uint64_t)number.real;
    }
    if (number.kind == NUMBER_INTEGER && scalar_is_float(scalar)) {
        const double real = number.negative ? (double)(int64_t)number.bits : (double)number.bits;
        *bits = scalar_from_double(scalar, real);
        return true;
    }
    if (scalar == SCALAR_BOOL) {
        *bits = number.bits != 0;
        return true;
    }
    // Signedness in SPIR-V is only a hint, so either reading of the bits will do.
    *bits = number.bits & mask;
    return number.negative ? ~number.bits <= mask / 2 : number.bits <= mask;
}
