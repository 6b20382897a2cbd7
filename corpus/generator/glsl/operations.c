// The operations of core/operations.def, by their GLSL column. SPIR-V takes signedness from the
// operation and GLSL from the operands, so casts go in wherever the two differ.
#include "corpus/generator/glsl/printer.h"

#include <ctype.h>

static Phrase cast(GlslPrinter *printer, Phrase value, Scalar from, Scalar to, uint32_t count) {
    return from == to ? value : glsl_call(printer, glsl_plain_type(printer, to, count), &value, 1);
}

static Phrase operand_as(GlslPrinter *printer, const Node *node, Scalar scalar) {
    return cast(printer, glsl_phrase(printer, node), node->shape->scalar, scalar,
                node->shape->count);
}

static Scalar with_sign(Scalar scalar, bool is_signed) {
    return scalar_integer(scalar_width(scalar), is_signed);
}

// The type that a letter of a signature reads an integer as.
static Scalar read_as(char letter, Scalar scalar) {
    return letter == 's' || letter == 'u' ? with_sign(scalar, letter == 's') : scalar;
}

bool glsl_converts_plainly(const GlslPrinter *printer, const Node *node) {
    if (node->kind != NODE_OPERATION || node->op < OP_ConvertFToU || node->op > OP_FConvert)
        return false;
    const char *signature = operations[node->op].signature;
    const Scalar from = node->operands[0]->shape->scalar, to = node->shape->scalar;
    return read_as(signature[0], to) == to && read_as(signature[1], from) == from &&
           printer->program->computed_scalars >> from & 1;
}

// Desktop GLSL widens unasked, and goes from signed to unsigned and from integer to float.
static bool converts_implicitly(const GlslPrinter *printer, const Node *node) {
    if (printer->program->es || node->kind != NODE_OPERATION || node->idiom || !node->count)
        return false;
    const Scalar from = node->operands[0]->shape->scalar, to = node->shape->scalar;
    if (node->op == OP_Bitcast)
        return from == SCALAR_I32 && to == SCALAR_U32;
    if (!glsl_converts_plainly(printer, node) || !(printer->program->computed_scalars >> to & 1))
        return false;
    if (scalar_is_float(from) != scalar_is_float(to))
        return scalar_width(from) == 32 && to >= SCALAR_F32;
    return scalar_size(from) < scalar_size(to) && scalar_is_signed(from) == scalar_is_signed(to);
}

Phrase glsl_converted(GlslPrinter *printer, const Node *node) {
    if (!converts_implicitly(printer, node) ||
        !choose_percent(printer->chooser, 2U * printer->oddity_percent))
        return glsl_phrase(printer, node);
    glsl_type(printer, node->shape); // for their extensions
    glsl_type(printer, node->operands[0]->shape);
    return glsl_phrase(printer, node->operands[0]);
}

static Phrase conversion(GlslPrinter *printer, const Node *node) {
    const char *signature = operations[node->op].signature;
    const Scalar from = read_as(signature[1], node->operands[0]->shape->scalar);
    const Scalar to = read_as(signature[0], node->shape->scalar);
    const uint32_t count = node->shape->count;
    const Phrase value =
        cast(printer, operand_as(printer, node->operands[0], from), from, to, count);
    return cast(printer, value, to, node->shape->scalar, count);
}

static Phrase bit_cast(GlslPrinter *printer, const Node *node) {
    static const char *const floats[] = {"float16", "float", "double"};
    static const char *const capitalised[] = {"Float16", "Float", "Double"};
    static const char *const widths[] = {"16", "", "64"};
    const Scalar from = node->operands[0]->shape->scalar, to = node->shape->scalar;
    const uint32_t count = node->shape->count;
    const Phrase value = glsl_phrase(printer, node->operands[0]);
    glsl_plain_type(printer, from, 1);
    glsl_plain_type(printer, to, 1);
    if (scalar_is_float(from))
        return glsl_call(printer,
                         FORMAT(printer, "%sBitsTo%s%s", floats[from - SCALAR_F16],
                                scalar_is_signed(to) ? "Int" : "Uint", widths[from - SCALAR_F16]),
                         &value, 1);
    if (scalar_is_float(to))
        return glsl_call(printer,
                         FORMAT(printer, "%s%sBitsTo%s", scalar_is_signed(from) ? "int" : "uint",
                                widths[to - SCALAR_F16], capitalised[to - SCALAR_F16]),
                         &value, 1);
    if (scalar_width(from) == scalar_width(to))
        return cast(printer, value, from, to, count);
    glsl_require(printer, "GL_EXT_shader_explicit_arithmetic_types");
    const Phrase packed = glsl_call(
        printer, FORMAT(printer, "%spack%u", count == 1 ? "" : "un", scalar_width(to)), &value, 1);
    return cast(printer, packed, with_sign(to, scalar_is_signed(from)), to, count);
}

static Phrase selection(GlslPrinter *printer, const Node *node) {
    if (node->shape->count == 1 && !glsl_oddly(printer))
        return glsl_ternary(printer, node);
    Phrase arguments[3];
    for (uint32_t i = 0; i < 3; i++)
        arguments[2 - i] = glsl_phrase(printer, node->operands[i]);
    return glsl_call(printer, "mix", arguments, 3);
}

static const char *vector_function(const char *sign) {
    static const char *const pairs[][2] = {
        {"==", "equal"},      {"!=", "notEqual"},      {"<", "lessThan"},
        {">", "greaterThan"}, {"<=", "lessThanEqual"}, {">=", "greaterThanEqual"},
        {"!", "not"}};
    for (uint32_t i = 0; i < COUNT_OF(pairs); i++)
        if (strcmp(pairs[i][0], sign) == 0)
            return pairs[i][1];
    return sign;
}

// The integer type that GLSL must see for the operation to be this one.
static Scalar working_scalar(const Node *node) {
    const Scalar first = node->operands[0]->shape->scalar;
    switch (node->op) {
    case OP_BitFieldSExtract:
    case OP_FindSMsb: return SCALAR_I32;
    case OP_BitFieldUExtract:
    case OP_FindUMsb: return SCALAR_U32;
    default:
        return operations[node->op].signature[0] ? read_as(operations[node->op].signature[1], first)
                                                 : first;
    }
}

const char *glsl_compound_sign(const Node *node) {
    const Operation *operation = &operations[node->op];
    const bool is_arithmetic = operation->family == FAMILY_INTEGER ||
                               operation->family == FAMILY_BITS ||
                               operation->family == FAMILY_FLOAT;
    if (node->kind != NODE_OPERATION || node->count != 2 || !is_arithmetic ||
        !ispunct(operation->glsl[0]))
        return nullptr;
    const Scalar scalar = node->shape->scalar;
    return working_scalar(node) == scalar && node->operands[1]->shape->scalar == scalar
               ? operation->glsl
               : nullptr;
}

static bool is_splat(const Node *node) {
    return node->kind == NODE_CONSTRUCT && node->count == 1 && node->shape->kind == TYPE_VECTOR;
}

// Whether GLSL has a form that takes scalars for all operands but the first.
static bool takes_scalars(const Node *node) {
    const Op op = node->op;
    bool takes = (op >= OP_IAdd && op <= OP_SMod) || (op >= OP_SMin && op <= OP_UClamp) ||
                 (op >= OP_BitwiseAnd && op <= OP_ShiftRightArithmetic) ||
                 (op >= OP_FAdd && op <= OP_FMod) || op == OP_FMin || op == OP_FMax ||
                 op == OP_FClamp;
    for (uint32_t i = 1; i < node->count; i++)
        takes &= is_splat(node->operands[i]);
    return takes;
}

// ESSL gives these a low precision, which whatever uses them would inherit.
static Phrase at_full_precision(GlslPrinter *printer, const Node *node, Phrase value) {
    const Op op = node->op;
    const bool is_low = (op >= OP_BitCount && op <= OP_FindUMsb) ||
                        (op >= OP_UnpackSnorm4x8 && op <= OP_UnpackHalf2x16);
    if (!is_low || !printer->program->es)
        return value;
    const char *type = glsl_type(printer, node->shape);
    glsl_define(printer, FORMAT(printer, "%s full(%s x) { return x; }", type, type));
    return glsl_call(printer, "full", &value, 1);
}

static Phrase application(GlslPrinter *printer, const Node *node) {
    const Operation *operation = &operations[node->op];
    const Scalar working = working_scalar(node);
    const bool narrows = takes_scalars(node) && !glsl_oddly(printer);
    Phrase arguments[4] = {};
    for (uint32_t i = 0; i < node->count; i++) {
        const Node *operand = narrows && i > 0 ? node->operands[i]->operands[0] : node->operands[i];
        const char letter = operation->signature[0] ? operation->signature[i + 1] : 'k';
        const bool keeps_type = letter == 'k' || !scalar_is_integer(working);
        const Scalar wanted = keeps_type      ? operand->shape->scalar
                              : letter == 'n' ? SCALAR_I32
                                              : working;
        // The left operand of an operator decides the type that the right one is converted to.
        const bool follows = i == 1 && wanted == operand->shape->scalar && letter != 'k' &&
                             ispunct(operation->glsl[0]) &&
                             (operation->family != FAMILY_COMPARISON || node->shape->count == 1);
        arguments[i] =
            follows ? glsl_converted(printer, operand) : operand_as(printer, operand, wanted);
    }
    const char *name = node->shape->count > 1 ? vector_function(operation->glsl) : operation->glsl;
    Phrase result;
    if (isalpha(name[0]))
        result = glsl_call(printer, name, arguments, node->count);
    else if (node->count == 1)
        result = (Phrase){
            FORMAT(printer, "%s%s", name, glsl_bound(printer, arguments[0], BINDS_POSTFIX)),
            BINDS_PREFIX};
    else
        result = glsl_infix(printer, arguments[0],
                            node->op == OP_LogicalNotEqual && glsl_oddly(printer) ? "^^" : name,
                            arguments[1]);
    if (operation->signature[0] && scalar_is_integer(node->shape->scalar)) {
        const bool counts = node->op >= OP_BitCount && node->op <= OP_FindUMsb;
        result = cast(printer, result, counts ? SCALAR_I32 : working, node->shape->scalar,
                      node->shape->count);
    }
    return at_full_precision(printer, node, result);
}

Phrase glsl_operation(GlslPrinter *printer, const Node *node) {
    printer->needs_es_320 |= node->op == OP_Fma;
    switch (node->op) {
    case OP_Bitcast: return bit_cast(printer, node);
    case OP_Select: return selection(printer, node);
    case OP_ArrayLength: return (Phrase){"uint(result.length())", BINDS_POSTFIX};
    case OP_IsHelperInvocationEXT: return (Phrase){"helperInvocationEXT()", BINDS_POSTFIX};
    default: break;
    }
    switch (operations[node->op].family) {
    case FAMILY_CONVERSION: return conversion(printer, node);
    case FAMILY_ATOMIC: return glsl_atomic(printer, node);
    case FAMILY_SUBGROUP: return glsl_subgroup_operation(printer, node);
    case FAMILY_IMAGE: return glsl_image_operation(printer, node);
    default: return application(printer, node);
    }
}
