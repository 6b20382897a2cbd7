// Constants, in the several ways that GLSL can write them.
#include "corpus/generator/glsl/printer.h"

#include <inttypes.h>
#include <math.h>

static const char *const suffixes[SCALAR_COUNT] = {
    [SCALAR_I16] = "s",  [SCALAR_U16] = "us", [SCALAR_I32] = "",
    [SCALAR_U32] = "u",  [SCALAR_I64] = "l",  [SCALAR_U64] = "ul",
    [SCALAR_F16] = "hf", [SCALAR_F32] = "",   [SCALAR_F64] = "lf",
};

static Phrase signed_phrase(GlslPrinter *printer, bool negative, const char *digits,
                            Scalar scalar) {
    return (Phrase){FORMAT(printer, "%s%s%s", negative ? "-" : "", digits, suffixes[scalar]),
                    negative ? BINDS_PREFIX : BINDS_POSTFIX};
}

static Phrase float_literal(GlslPrinter *printer, Scalar scalar, uint64_t bits) {
    const double value = scalar_to_double(scalar, bits);
    const uint32_t form = glsl_oddly(printer) ? 1 + choose(printer->chooser, 2) : 0;
    const char *digits =
        form == 1   ? FORMAT(printer, "%.16e", fabs(value))
        : form == 2 ? scalar_format(printer->arena, scalar, bits & scalar_mask(scalar) >> 1)
                    : FORMAT(printer, "%.17g", fabs(value));
    if (!strpbrk(digits, ".e"))
        digits = FORMAT(printer, "%s.0", digits);
    if (strncmp(digits, "0.", 2) == 0 && glsl_oddly(printer))
        digits++;
    if (scalar == SCALAR_F32 && glsl_oddly(printer))
        digits = FORMAT(printer, "%sf", digits);
    return signed_phrase(printer, signbit(value), digits, scalar);
}

static Phrase integer_literal(GlslPrinter *printer, Scalar scalar, uint64_t bits) {
    const bool negative = scalar_is_signed(scalar) && scalar_sign_extend(scalar, bits) < 0;
    const uint64_t magnitude = negative ? -bits & scalar_mask(scalar) : bits;
    // The least value has no positive counterpart to negate.
    if (negative && magnitude == bits) {
        const Phrase next = integer_literal(printer, scalar, bits + 1);
        return (Phrase){FORMAT(printer, "%s - 1%s", next.text, suffixes[scalar]), BINDS_SUM};
    }
    const uint32_t form =
        glsl_oddly(printer) ? 1 + choose(printer->chooser, 3) : magnitude > 0xffff;
    if (form == 2 && scalar == SCALAR_I32) // a literal's bits are taken as they are
        return (Phrase){FORMAT(printer, "0x%" PRIx64, bits), BINDS_POSTFIX};
    const char *digits = form == 0   ? FORMAT(printer, "%" PRIu64, magnitude)
                         : form == 3 ? FORMAT(printer, "0%" PRIo64, magnitude)
                                     : FORMAT(printer, "0x%" PRIX64, magnitude);
    return signed_phrase(printer, negative, digits, scalar);
}

Phrase glsl_literal(GlslPrinter *printer, Scalar scalar, uint64_t bits) {
    const char *type = glsl_plain_type(printer, scalar, 1);
    if (scalar == SCALAR_BOOL)
        return (Phrase){bits ? "true" : "false", BINDS_POSTFIX};
    if (scalar_is_float(scalar))
        return float_literal(printer, scalar, bits);
    if (scalar_size(scalar) >= 4)
        return integer_literal(printer, scalar, bits);
    if (scalar_size(scalar) == 2 && !printer->program->es && glsl_oddly(printer))
        return integer_literal(printer, scalar, bits);
    const uint64_t word =
        scalar_is_signed(scalar) ? (uint32_t)scalar_sign_extend(scalar, bits) : bits;
    const Phrase wide = integer_literal(printer, SCALAR_I32, word);
    return glsl_call(printer, type, &wide, 1);
}

Phrase glsl_constant(GlslPrinter *printer, const Node *constant) {
    if (constant->kind == NODE_CONSTANT)
        return glsl_literal(printer, constant->shape->scalar, constant->bits);
    Phrase *parts = NEW_ARRAY(printer->arena, Phrase, constant->count);
    for (uint32_t i = 0; i < constant->count; i++)
        parts[i] = glsl_constant(printer, constant->operands[i]);
    return glsl_call(printer, glsl_type(printer, constant->shape), parts, constant->count);
}
