#include "core/lane_index.h"

#include <assert.h>

constexpr uint32_t MAX_INDICES = 8;

typedef struct {
    Id value;
    Scalar scalar;
} Builtin;

// An entry point may list a built-in only once, so one that it has is used, whatever its
// signedness.
static Builtin load_builtin(const LaneIndex *index, SpvBuiltIn builtin, Scalar scalar,
                            uint32_t count) {
    Editor *const editor = index->editor;
    const EntryPoint *const entry = index->shader->entry_point;
    const Words interface = entry_point_interface(entry);
    Id variable = 0;
    for (uint32_t i = 0; i < interface.count; i++) {
        const Variable *const listed = module_variable(index->shader->module, interface.data[i]);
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
    return (Builtin){editor_emit(editor, OP_Load, type, WORDS(variable)), scalar};
}

static void add_axis(LaneIndex *index, Builtin coordinate, uint32_t extent) {
    Editor *const editor = index->editor;
    if (coordinate.scalar != SCALAR_U32)
        coordinate.value =
            editor_emit(editor, scalar_is_float(coordinate.scalar) ? OP_ConvertFToU : OP_Bitcast,
                        editor_type(editor, SCALAR_U32, 1), WORDS(coordinate.value));
    editor_name(editor, coordinate.value, "lane");
    index->axes[index->axis_count].extent = extent;
    index->axes[index->axis_count++].value = coordinate.value;
}

// The last component is the outermost axis.
static void add_vector_axes(LaneIndex *index, Builtin vector, const uint32_t extents[3]) {
    for (uint32_t axis = 3; axis-- > 0;)
        if (extents[axis] > 1)
            add_axis(index,
                     (Builtin){editor_emit(index->editor, OP_CompositeExtract,
                                           editor_type(index->editor, vector.scalar, 1),
                                           WORDS(vector.value, axis)),
                               vector.scalar},
                     extents[axis]);
}

static void add_compute_axes(LaneIndex *index, const uint32_t groups[3]) {
    if (groups[0] * groups[1] * groups[2] > 1)
        add_vector_axes(index, load_builtin(index, SpvBuiltInWorkgroupId, SCALAR_U32, 3), groups);
    const uint32_t *const local = index->shader->entry_point->local_size;
    const uint32_t size = local[0] * local[1] * local[2];
    if (size > 1)
        add_axis(index, load_builtin(index, SpvBuiltInLocalInvocationIndex, SCALAR_U32, 1), size);
}

Id declare_private_word(Editor *editor, const Module *module, Id initialiser) {
    const SpvStorageClass storage = SpvStorageClassPrivate;
    const Id type = editor_pointer_type(editor, storage, editor_type(editor, SCALAR_U32, 1));
    const Id variable = editor_declare(editor, SpvOpVariable, type,
                                       initialiser ? WORDS(storage, initialiser) : WORDS(storage));
    // Other entry points may call the same functions.
    for (uint32_t i = 0; i < module->entry_points.count; i++)
        editor_add_interface(editor, &module->entry_points.items[i], variable, storage);
    return variable;
}

static Id share(const LaneIndex *index, Id value) {
    Editor *const editor = index->editor;
    const Id variable = declare_private_word(editor, index->shader->module, 0);
    editor_name(editor, variable, "lane");
    editor_emit(editor, OP_Store, 0, WORDS(variable, value));
    return variable;
}

LaneIndex lane_index_emit(Editor *editor, const Case *test_case, bool shared) {
    const Step *const step = &test_case->steps.items[0];
    const Shader *const shader = &test_case->shaders.items[step->shader];
    LaneIndex index = {.editor = editor, .shader = shader};
    editor_seek(editor, function_code_start(shader->module, shader->entry_point->function));
    if (shader->stage == STAGE_COMPUTE)
        add_compute_axes(&index, step->extent);
    else if (shader->stage == STAGE_FRAGMENT)
        add_vector_axes(&index, load_builtin(&index, SpvBuiltInFragCoord, SCALAR_F32, 4),
                        step->extent);
    else if (step->extent[0] > 1)
        add_axis(&index, load_builtin(&index, SpvBuiltInVertexIndex, SCALAR_U32, 1),
                 step->extent[0]);
    for (uint32_t axis = 0; shared && axis < index.axis_count; axis++)
        index.axes[axis].variable = share(&index, index.axes[axis].value);
    return index;
}

Id lane_index_declare(const LaneIndex *index, Id record, uint32_t record_size) {
    Editor *const editor = index->editor;
    for (uint32_t axis = index->axis_count; axis-- > 0; record_size *= index->axes[axis].extent) {
        const Id length = editor_constant(editor, SCALAR_U32, index->axes[axis].extent);
        record = editor_declare(editor, SpvOpTypeArray, 0, WORDS(record, length));
        editor_decorate(editor, record, SpvDecorationArrayStride, WORDS(record_size));
    }
    const Id block = editor_declare(editor, SpvOpTypeStruct, 0, WORDS(record));
    editor_decorate_member(editor, block, 0, SpvDecorationOffset, WORDS(0));
    return block;
}

Id lane_index_access(const LaneIndex *index, uint32_t beside, Id pointer_type, Id buffer,
                     Words within) {
    Editor *const editor = index->editor;
    const Function *const entry = index->shader->entry_point->function;
    const bool in_entry = beside >= entry->first && beside <= entry->last;
    Id operands[MAX_INDICES] = {buffer, editor_constant(editor, SCALAR_U32, 0)};
    uint32_t count = 2;
    assert(count + MAX_LANE_AXES + within.count <= MAX_INDICES);
    for (uint32_t axis = 0; axis < index->axis_count; axis++)
        operands[count++] = in_entry
                                ? index->axes[axis].value
                                : editor_emit(editor, OP_Load, editor_type(editor, SCALAR_U32, 1),
                                              WORDS(index->axes[axis].variable));
    for (uint32_t i = 0; i < within.count; i++)
        operands[count++] = within.data[i];
    return editor_emit(editor, OP_AccessChain, pointer_type, (Words){operands, count});
}

uint32_t lane_record(const Case *test_case, uint32_t lane) {
    const Step *const step = &test_case->steps.items[0];
    if (test_case->shaders.items[step->shader].stage != STAGE_FRAGMENT)
        return lane;
    uint32_t x = 0;
    uint32_t y = 0;
    step_lane_pixel(step, lane, &x, &y);
    return y * step->extent[0] + x;
}

uint32_t function_code_start(const Module *module, const Function *function) {
    const Block *const block = &module->blocks.items[function->first_block];
    uint32_t start = block->first + 1;
    for (uint32_t i = start; i < block->last; i++)
        if (module->instructions[i].op == OP_Variable)
            start = i + 1;
    return start;
}
