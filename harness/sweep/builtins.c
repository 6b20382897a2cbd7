// Which operations are swept, and the shapes of their operands. Most follow from the signature in
// the table of operations; those that have none there are spelled out here.
#include "harness/sweep/sweep.h"

#include <strings.h>

enum { GEOMETRY_ROWS = 3 };

// Results, a colon, then operands. A letter is a scalar type, as in operations.def; a digit after
// it makes a vector, and two digits a matrix.
static const char *special_shapes(Op op) {
    switch (op) {
    case OP_Modf:
    case OP_ModfStruct: return "ff:f";
    case OP_Frexp:
    case OP_FrexpStruct: return "fw:f";
    case OP_Determinant: return "f:f33";
    case OP_MatrixInverse: return "f33:f33";
    case OP_PackSnorm4x8:
    case OP_PackUnorm4x8: return "u:h4";
    case OP_PackSnorm2x16:
    case OP_PackUnorm2x16:
    case OP_PackHalf2x16: return "u:h2";
    case OP_UnpackSnorm4x8:
    case OP_UnpackUnorm4x8: return "h4:u";
    case OP_UnpackSnorm2x16:
    case OP_UnpackUnorm2x16:
    case OP_UnpackHalf2x16: return "h2:u";
    case OP_QuantizeToF16: return "h:h";
    default: return nullptr;
    }
}

static bool read_shape(const char **text, Scalar type, uint8_t rows, Shape *shape) {
    const char letter = *(*text)++;
    *shape = (Shape){.scalar = letter == 'w'   ? SCALAR_I32
                               : letter == 'u' ? SCALAR_U32
                                               : type,
                     .rows = letter == 'F' ? 1 : rows,
                     .columns = 1};
    if (**text >= '2' && **text <= '4')
        shape->rows = (uint8_t)(*(*text)++ - '0');
    if (**text >= '2' && **text <= '4')
        shape->columns = (uint8_t)(*(*text)++ - '0');
    return !(letter == 'g' && type == SCALAR_F64) && !(letter == 'h' && type != SCALAR_F32);
}

bool builtin_describe(Op op, Scalar type, Builtin *builtin) {
    const Family family = operations[op].family;
    const char *text = special_shapes(op);
    if (!text && op != OP_VectorTimesScalar &&
        (family == FAMILY_FLOAT || family == FAMILY_ELEMENTARY || family == FAMILY_GEOMETRY))
        text = operations[op].signature;
    if (!text || !*text)
        return false;
    const uint8_t rows = family == FAMILY_GEOMETRY ? GEOMETRY_ROWS : 1;
    *builtin = (Builtin){.op = op, .type = type};
    bool defined = true;
    do
        defined &= read_shape(&text, type, rows, &builtin->results[builtin->result_count++]);
    while (*text != ':' && strchr(text, ':'));
    text += *text == ':';
    while (*text)
        defined &= read_shape(&text, type, rows, &builtin->operands[builtin->operand_count++]);
    return defined;
}

Op builtin_named(const char *name) {
    Builtin builtin;
    const Op named = op_from_name(name);
    if (builtin_describe(named, SCALAR_F32, &builtin))
        return named;
    for (Op op = 0; op < OP_COUNT && *name; op++)
        if (strcasecmp(operations[op].glsl, name) == 0 &&
            builtin_describe(op, SCALAR_F32, &builtin))
            return op;
    return OP_UNKNOWN;
}

uint32_t builtin_input_bits(const Builtin *builtin) {
    uint32_t bits = 0;
    for (uint32_t i = 0; i < builtin->operand_count; i++)
        bits += shape_scalars(builtin->operands[i]) * scalar_width(builtin->operands[i].scalar);
    return bits;
}
