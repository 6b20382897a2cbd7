#include "core/lane_index.h"

typedef struct {
    Editor *editor;
    const Shader *shader;
    Id uint;
} Emitter;

typedef struct {
    Id value, component_type;
    Scalar scalar;
} Builtin;

// An entry point may list a built-in only once, so one that it has is used, whatever its
// signedness.
static Builtin load_builtin(const Emitter *emitter, SpvBuiltIn builtin, Scalar scalar,
                            uint32_t count) {
    Editor *const editor = emitter->editor;
    const EntryPoint *const entry = emitter->shader->entry_point;
    const Words interface = entry_point_interface(entry);
    Id variable = 0;
    for (uint32_t i = 0; i < interface.count; i++) {
        const Variable *const listed = module_variable(emitter->shader->module, interface.data[i]);
        if (listed && listed->kind == VARIABLE_BUILTIN_INPUT && listed->builtin == builtin) {
            variable = listed->id;
            scalar = listed->type->scalar;
        }
    }
    const Id type = editor_type(editor, scalar, count);
    if (!variable) {
        variable = editor_declare(editor, SpvOpVariable,
                                  editor_pointer_type(editor, SpvStorageClassInput, type),
                                  WORDS(SpvStorageClassInput));
        editor_decorate(editor, variable, SpvDecorationBuiltIn, WORDS(builtin));
        editor_add_interface(editor, entry, variable, SpvStorageClassInput);
    }
    return (Builtin){editor_emit(editor, OP_Load, type, WORDS(variable)),
                     editor_type(editor, scalar, 1), scalar};
}

static Id to_uint(const Emitter *emitter, Id value, Scalar scalar) {
    if (scalar == SCALAR_U32)
        return value;
    return editor_emit(emitter->editor, scalar_is_float(scalar) ? OP_ConvertFToU : OP_Bitcast,
                       emitter->uint, WORDS(value));
}

static Id component(const Emitter *emitter, Builtin vector, uint32_t index) {
    return to_uint(emitter,
                   editor_emit(emitter->editor, OP_CompositeExtract, vector.component_type,
                               WORDS(vector.value, index)),
                   vector.scalar);
}

static Id with_constant(const Emitter *emitter, Op op, Id value, uint32_t constant) {
    return editor_emit(emitter->editor, op, emitter->uint,
                       WORDS(value, editor_constant(emitter->editor, SCALAR_U32, constant)));
}

static Id add_scaled(const Emitter *emitter, Id sum, Id value, uint32_t factor) {
    return editor_emit(emitter->editor, OP_IAdd, emitter->uint,
                       WORDS(sum, with_constant(emitter, OP_IMul, value, factor)));
}

static Id scalar_builtin(const Emitter *emitter, SpvBuiltIn builtin) {
    const Builtin loaded = load_builtin(emitter, builtin, SCALAR_U32, 1);
    return to_uint(emitter, loaded.value, loaded.scalar);
}

static Id compute_lane(const Emitter *emitter, const uint32_t groups[3]) {
    Id lane = scalar_builtin(emitter, SpvBuiltInLocalInvocationIndex);
    if (groups[0] * groups[1] * groups[2] == 1)
        return lane;
    const Builtin group = load_builtin(emitter, SpvBuiltInWorkgroupId, SCALAR_U32, 3);
    const uint32_t *const local = emitter->shader->entry_point->local_size;
    uint32_t stride = local[0] * local[1] * local[2];
    for (uint32_t axis = 0; axis < 3; stride *= groups[axis++])
        if (groups[axis] > 1)
            lane = add_scaled(emitter, lane, component(emitter, group, axis), stride);
    return lane;
}

// With x = 2i + a and y = 2j + b the lane is 2jw + 4i + 2b + a, which is 2x - a + yw + (2 - w)b.
static Id fragment_lane(const Emitter *emitter, uint32_t width) {
    const Builtin position = load_builtin(emitter, SpvBuiltInFragCoord, SCALAR_F32, 4);
    const Id x = component(emitter, position, 0);
    const Id y = component(emitter, position, 1);
    const Id in_row = editor_emit(emitter->editor, OP_IAdd, emitter->uint,
                                  WORDS(x, with_constant(emitter, OP_BitwiseAnd, x, ~1U)));
    const Id lane = add_scaled(emitter, in_row, y, width);
    if (width == 2)
        return lane;
    return add_scaled(emitter, lane, with_constant(emitter, OP_BitwiseAnd, y, 1), 2 - width);
}

Id lane_index_emit(Editor *editor, const Case *test_case) {
    const Step *const step = &test_case->steps.items[0];
    const Emitter emitter = {editor, &test_case->shaders.items[step->shader],
                             editor_type(editor, SCALAR_U32, 1)};
    switch (emitter.shader->stage) {
    case STAGE_VERTEX: return scalar_builtin(&emitter, SpvBuiltInVertexIndex);
    case STAGE_FRAGMENT: return fragment_lane(&emitter, step->extent[0]);
    default: return compute_lane(&emitter, step->extent);
    }
}

uint32_t function_code_start(const Module *module, const Function *function) {
    const Block *const block = &module->blocks.items[function->first_block];
    uint32_t start = block->first + 1;
    for (uint32_t i = start; i < block->last; i++)
        if (module->instructions[i].op == OP_Variable)
            start = i + 1;
    return start;
}
