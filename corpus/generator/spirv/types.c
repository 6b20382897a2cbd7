// Types and constants.
#include "corpus/generator/spirv/printer.h"

static void require_scalar(Printer *printer, Scalar scalar) {
    static const SpvCapability capabilities[SCALAR_COUNT] = {
        [SCALAR_I8] = SpvCapabilityInt8,     [SCALAR_U8] = SpvCapabilityInt8,
        [SCALAR_I16] = SpvCapabilityInt16,   [SCALAR_U16] = SpvCapabilityInt16,
        [SCALAR_I64] = SpvCapabilityInt64,   [SCALAR_U64] = SpvCapabilityInt64,
        [SCALAR_F16] = SpvCapabilityFloat16, [SCALAR_F64] = SpvCapabilityFloat64,
    };
    if (scalar_width(scalar) != 32 && printer->program->computed_scalars >> scalar & 1)
        editor_capability(printer->editor, capabilities[scalar]);
}

void spirv_lay_out_member(Printer *printer, Id structure, uint32_t member, const Shape *shape,
                          const Buffer *buffer, uint32_t offset) {
    Editor *editor = printer->editor;
    editor_decorate_member(editor, structure, member, SpvDecorationOffset, WORDS(offset));
    const Shape *matrix = shape_innermost(shape);
    if (matrix->kind != TYPE_MATRIX)
        return;
    editor_decorate_member(
        editor, structure, member,
        buffer->packing.row_major ? SpvDecorationRowMajor : SpvDecorationColMajor, NO_WORDS);
    editor_decorate_member(editor, structure, member, SpvDecorationMatrixStride,
                           WORDS(shape_stride(matrix, buffer->packing)));
}

static Id declare_struct(Printer *printer, const Shape *shape, const Buffer *buffer) {
    Id fields[MAX_FIELDS];
    for (uint32_t i = 0; i < shape->count; i++)
        fields[i] = spirv_type(printer, shape->fields[i], buffer);
    const Id id =
        editor_declare(printer->editor, SpvOpTypeStruct, 0, (Words){fields, shape->count});
    for (uint32_t i = 0; buffer && i < shape->count; i++)
        spirv_lay_out_member(printer, id, i, shape->fields[i], buffer,
                             shape_field_offset(shape, buffer->packing, i));
    return id;
}

static Id declare_type(Printer *printer, const Shape *shape, const Buffer *buffer) {
    Editor *editor = printer->editor;
    if (shape->kind == TYPE_STRUCT)
        return declare_struct(printer, shape, buffer);
    if (shape_is_plain(shape))
        return spirv_plain_type(printer,
                                buffer && shape->scalar == SCALAR_BOOL ? SCALAR_U32 : shape->scalar,
                                shape->count);
    const Id element = spirv_type(printer, shape->element, buffer);
    if (shape->kind == TYPE_MATRIX)
        return editor_intern(editor, SpvOpTypeMatrix, 0, WORDS(element, shape->count));
    const Id length = editor_constant(editor, SCALAR_U32, shape->count);
    const Id id = editor_declare(editor, SpvOpTypeArray, 0, WORDS(element, length));
    if (buffer)
        editor_decorate(editor, id, SpvDecorationArrayStride,
                        WORDS(shape_stride(shape, buffer->packing)));
    return id;
}

Id spirv_type(Printer *printer, const Shape *shape, const Buffer *buffer) {
    if (!shape)
        return editor_intern(printer->editor, SpvOpTypeVoid, 0, NO_WORDS);
    Id *known =
        &printer->types[buffer && spirv_has_buffer_type(shape) ? buffer->role : BUFFER_COUNT]
                       [shape->index];
    if (!*known)
        *known = declare_type(printer, shape, buffer);
    return *known;
}

Id spirv_plain_type(Printer *printer, Scalar scalar, uint32_t count) {
    require_scalar(printer, scalar);
    return editor_type(printer->editor, scalar, count);
}

Id spirv_index(Printer *printer, uint32_t index) {
    return editor_constant(printer->editor, SCALAR_I32, index);
}

void spirv_note_constant(Printer *printer, Id id) {
    while (printer->is_constant.count <= id)
        LIST_PUSH(printer->arena, &printer->is_constant, 0);
    printer->is_constant.items[id] = 1;
}

bool spirv_is_constant(const Printer *printer, Id id) {
    return id < printer->is_constant.count && printer->is_constant.items[id];
}

static bool is_null(const Node *constant) {
    for (uint32_t i = 0; i < constant->count; i++)
        if (!is_null(constant->operands[i]))
            return false;
    return constant->kind != NODE_CONSTANT || constant->bits == 0;
}

static Id declare_constant(Printer *printer, const Node *constant) {
    const Shape *shape = constant->shape;
    const Id type = spirv_type(printer, shape, nullptr);
    if (is_null(constant) &&
        choose_percent(printer->chooser,
                       shape->kind == TYPE_SCALAR ? printer->style.oddity_percent : 60))
        return editor_intern(printer->editor, SpvOpConstantNull, type, NO_WORDS);
    if (constant->kind == NODE_CONSTANT)
        return editor_constant(printer->editor, shape->scalar, constant->bits);
    Id *parts = NEW_ARRAY(printer->arena, Id, shape->count);
    for (uint32_t i = 0; i < shape->count; i++)
        parts[i] = i < constant->count ? spirv_constant(printer, constant->operands[i]) : parts[0];
    return editor_intern(printer->editor, SpvOpConstantComposite, type,
                         (Words){parts, shape->count});
}

Id spirv_constant(Printer *printer, const Node *constant) {
    const Id id = declare_constant(printer, constant);
    spirv_note_constant(printer, id);
    return id;
}
