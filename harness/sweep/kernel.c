// Builds the compute shader of a sweep: load the operands, apply one instruction, store the
// results.
#include "core/editor.h"
#include "harness/sweep/sweep.h"

typedef struct {
    Editor *editor;
    Id word; // the type u32
    Id lane;
    Id block_pointers[SCALAR_COUNT];
    uint32_t bindings;
} Kernel;

static Id shape_type(Editor *editor, Shape shape) {
    const Id column = editor_type(editor, shape.scalar, shape.rows);
    return shape.columns == 1
               ? column
               : editor_intern(editor, SpvOpTypeMatrix, 0, WORDS(column, shape.columns));
}

static Id add_buffer(Kernel *kernel, Scalar scalar) {
    Editor *editor = kernel->editor;
    if (!kernel->block_pointers[scalar]) {
        const Id array =
            editor_declare(editor, SpvOpTypeRuntimeArray, 0, WORDS(editor_type(editor, scalar, 1)));
        editor_decorate(editor, array, SpvDecorationArrayStride, WORDS(scalar_size(scalar)));
        const Id block = editor_declare(editor, SpvOpTypeStruct, 0, WORDS(array));
        editor_decorate(editor, block, SpvDecorationBlock, NO_WORDS);
        editor_decorate_member(editor, block, 0, SpvDecorationOffset, WORDS(0));
        kernel->block_pointers[scalar] =
            editor_pointer_type(editor, SpvStorageClassStorageBuffer, block);
    }
    const Id buffer = editor_declare(editor, SpvOpVariable, kernel->block_pointers[scalar],
                                     WORDS(SpvStorageClassStorageBuffer));
    editor_decorate(editor, buffer, SpvDecorationDescriptorSet, WORDS(0));
    editor_decorate(editor, buffer, SpvDecorationBinding, WORDS(kernel->bindings));
    kernel->bindings++;
    return buffer;
}

static Id scalar_pointer(const Kernel *kernel, Id buffer, Shape shape, uint32_t scalar) {
    Editor *editor = kernel->editor;
    Id index = kernel->lane;
    if (shape_scalars(shape) > 1) {
        index =
            editor_emit(editor, OP_IMul, kernel->word,
                        WORDS(index, editor_constant(editor, SCALAR_U32, shape_scalars(shape))));
        index = editor_emit(editor, OP_IAdd, kernel->word,
                            WORDS(index, editor_constant(editor, SCALAR_U32, scalar)));
    }
    const Id pointer = editor_pointer_type(editor, SpvStorageClassStorageBuffer,
                                           editor_type(editor, shape.scalar, 1));
    return editor_emit(editor, OP_AccessChain, pointer,
                       WORDS(buffer, editor_constant(editor, SCALAR_U32, 0), index));
}

static Id gather(Editor *editor, Id type, const Id *parts, uint32_t count) {
    return count == 1 ? parts[0]
                      : editor_emit(editor, OP_CompositeConstruct, type, (Words){parts, count});
}

static Id load_operand(Kernel *kernel, Shape shape) {
    Editor *editor = kernel->editor;
    const Id buffer = add_buffer(kernel, shape.scalar);
    editor_decorate(editor, buffer, SpvDecorationNonWritable, NO_WORDS);
    Id columns[4] = {}, rows[4] = {};
    for (uint32_t column = 0; column < shape.columns; column++) {
        for (uint32_t row = 0; row < shape.rows; row++) {
            const Id pointer = scalar_pointer(kernel, buffer, shape, column * shape.rows + row);
            rows[row] =
                editor_emit(editor, OP_Load, editor_type(editor, shape.scalar, 1), WORDS(pointer));
        }
        columns[column] =
            gather(editor, editor_type(editor, shape.scalar, shape.rows), rows, shape.rows);
    }
    return gather(editor, shape_type(editor, shape), columns, shape.columns);
}

static Id pick(Editor *editor, Id type, Id whole, uint32_t index, uint32_t count) {
    return count == 1 ? whole : editor_emit(editor, OP_CompositeExtract, type, WORDS(whole, index));
}

static void store_result(Kernel *kernel, Shape shape, Id value) {
    Editor *editor = kernel->editor;
    const Id buffer = add_buffer(kernel, shape.scalar);
    for (uint32_t column = 0; column < shape.columns; column++) {
        const Id vector = pick(editor, editor_type(editor, shape.scalar, shape.rows), value, column,
                               shape.columns);
        for (uint32_t row = 0; row < shape.rows; row++) {
            const Id scalar =
                pick(editor, editor_type(editor, shape.scalar, 1), vector, row, shape.rows);
            const Id pointer = scalar_pointer(kernel, buffer, shape, column * shape.rows + row);
            editor_emit(editor, OP_Store, 0, WORDS(pointer, scalar));
        }
    }
}

// Returns the variable that holds GlobalInvocationId. Leaves the entry block open.
static Id begin_main(Editor *editor, Scalar type) {
    if (type == SCALAR_F16) {
        editor_capability(editor, SpvCapabilityFloat16);
        editor_capability(editor, SpvCapabilityStorageBuffer16BitAccess);
    } else if (type == SCALAR_F64) {
        editor_capability(editor, SpvCapabilityFloat64);
    }
    const Id pointer =
        editor_pointer_type(editor, SpvStorageClassInput, editor_type(editor, SCALAR_U32, 3));
    const Id position = editor_declare(editor, SpvOpVariable, pointer, WORDS(SpvStorageClassInput));
    editor_decorate(editor, position, SpvDecorationBuiltIn, WORDS(SpvBuiltInGlobalInvocationId));
    const Id nothing = editor_intern(editor, SpvOpTypeVoid, 0, NO_WORDS);
    const Id signature = editor_intern(editor, SpvOpTypeFunction, 0, WORDS(nothing));
    const Id function =
        editor_emit(editor, OP_Function, nothing, WORDS(SpvFunctionControlMaskNone, signature));
    editor_add_text(editor, SECTION_ENTRY_POINTS, SpvOpEntryPoint,
                    WORDS(SpvExecutionModelGLCompute, function), "main", WORDS(position));
    editor_add(editor, SECTION_MODES, SpvOpExecutionMode,
               WORDS(function, SpvExecutionModeLocalSize, KERNEL_GROUP_LANES, 1, 1));
    editor_emit(editor, OP_Label, 0, NO_WORDS);
    return position;
}

Words builtin_kernel(Arena *arena, const Builtin *builtin) {
    Editor *editor = editor_create(arena, SPIRV_VERSION(1, 3));
    Kernel kernel = {.editor = editor, .word = editor_type(editor, SCALAR_U32, 1)};
    const Id position = begin_main(editor, builtin->type);
    Id types[2] = {};
    for (uint32_t i = 0; i < builtin->result_count; i++)
        types[i] = shape_type(editor, builtin->results[i]);

    Id operands[4] = {};
    const bool writes_pointer = builtin->op == OP_Modf || builtin->op == OP_Frexp;
    if (writes_pointer)
        operands[1] = editor_emit(editor, OP_Variable,
                                  editor_pointer_type(editor, SpvStorageClassFunction, types[1]),
                                  WORDS(SpvStorageClassFunction));
    const Id place =
        editor_emit(editor, OP_Load, editor_type(editor, SCALAR_U32, 3), WORDS(position));
    kernel.lane = pick(editor, kernel.word, place, 0, 3);
    for (uint32_t i = 0; i < builtin->operand_count; i++)
        operands[i] = load_operand(&kernel, builtin->operands[i]);

    const uint32_t members = writes_pointer ? 1 : builtin->result_count;
    const Id type =
        members == 1 ? types[0] : editor_intern(editor, SpvOpTypeStruct, 0, (Words){types, 2});
    const Id result = editor_emit(editor, builtin->op, type,
                                  (Words){operands, builtin->operand_count + writes_pointer});
    // There is nothing to rearrange it with, and so no mismatch is left unconfirmed.
    editor_decorate(editor, result, SpvDecorationNoContraction, NO_WORDS);
    for (uint32_t i = 0; i < members; i++)
        store_result(&kernel, builtin->results[i], pick(editor, types[i], result, i, members));
    if (writes_pointer)
        store_result(&kernel, builtin->results[1],
                     editor_emit(editor, OP_Load, types[1], WORDS(operands[1])));
    editor_emit(editor, OP_Return, 0, NO_WORDS);
    editor_emit(editor, OP_FunctionEnd, 0, NO_WORDS);
    return editor_write(editor);
}
