// The leaves of a stage's interface, and the two pieces of SPIR-V that move them through a buffer.
#include "core/stage_io.h"

#include "core/editor.h"

#include <math.h>

static bool is_listed(const EntryPoint *entry, Id id) {
    const Words interface = entry_point_interface(entry);
    for (uint32_t i = 0; i < interface.count; i++)
        if (interface.data[i] == id)
            return true;
    return false;
}

// gl_PerVertex declares these whether or not the module may use them.
static bool builtin_is_usable(const Module *module, SpvBuiltIn builtin) {
    if (builtin == SpvBuiltInClipDistance)
        return module_has_capability(module, SpvCapabilityClipDistance);
    if (builtin == SpvBuiltInCullDistance)
        return module_has_capability(module, SpvCapabilityCullDistance);
    return true;
}

static void add_leaves(Arena *arena, const Module *module, const Layout *layout, StageLeaf parent,
                       StageLeaves *leaves) {
    const Type *type = layout->type;
    if (!type_is_composite(type)) {
        parent.scalar = type->scalar;
        parent.flat |= type->scalar != SCALAR_F16 && type->scalar != SCALAR_F32;
        LIST_PUSH(arena, leaves, parent);
        return;
    }
    for (uint32_t i = 0; i < type->count; i++) {
        StageLeaf child = parent;
        if (type->kind == TYPE_STRUCT) {
            if (!builtin_is_usable(module, type->members[i].builtin))
                continue;
            child.flat |= (type->members[i].flags & ID_FLAT) != 0;
            child.builtin |= type->members[i].builtin != SpvBuiltInMax;
        }
        uint32_t *path = NEW_ARRAY(arena, uint32_t, parent.path.count + 1);
        for (uint32_t j = 0; j < parent.path.count; j++)
            path[j] = parent.path.data[j];
        path[parent.path.count] = i;
        child.path = (Words){path, parent.path.count + 1};
        child.offset += (uint32_t)layout_child_offset(layout, i);
        add_leaves(arena, module, layout_child(layout, i), child, leaves);
    }
}

static void add_variable(Arena *arena, const Module *module, const Variable *variable,
                         StageLeaves *leaves) {
    const StageLeaf root = {
        .variable = variable,
        .offset = variable->record_offset,
        .flat = module->ids[variable->id].flags & ID_FLAT,
        .builtin = variable->builtin != SpvBuiltInMax,
    };
    add_leaves(arena, module, variable->layout, root, leaves);
}

StageLeaves stage_input_leaves(Arena *arena, const Shader *shader) {
    StageLeaves leaves = {};
    for (uint32_t i = 0; i < shader->module->variables.count; i++) {
        const Variable *variable = &shader->module->variables.items[i];
        if (variable->kind == VARIABLE_INPUT && is_listed(shader->entry_point, variable->id))
            add_variable(arena, shader->module, variable, &leaves);
    }
    return leaves;
}

StageLeaves stage_output_leaves(Arena *arena, const Shader *shader) {
    StageLeaves leaves = {};
    for (uint32_t i = 0; i < shader->entry_point->variables.count; i++)
        if (shader->entry_point->variables.items[i]->kind == VARIABLE_OUTPUT)
            add_variable(arena, shader->module, shader->entry_point->variables.items[i], &leaves);
    return leaves;
}

void stage_leaf_widen(Scalar scalar, const uint8_t *leaf, uint8_t *wide) {
    const uint64_t bits = scalar_load(scalar, leaf);
    if (scalar == SCALAR_F16)
        scalar_store(SCALAR_F32, wide,
                     scalar_from_double(SCALAR_F32, scalar_to_double(scalar, bits)));
    else if (scalar_size(scalar) < 4)
        scalar_store(SCALAR_U32, wide,
                     scalar_is_signed(scalar) ? (uint64_t)scalar_sign_extend(scalar, bits) : bits);
    else
        scalar_store(scalar, wide, bits);
}

void stage_leaf_narrow(Scalar scalar, const uint8_t *wide, uint8_t *leaf) {
    if (scalar == SCALAR_F16)
        scalar_store(scalar, leaf,
                     scalar_from_double(
                         scalar, scalar_to_double(SCALAR_F32, scalar_load(SCALAR_F32, wide))));
    else
        memcpy(leaf, wide, scalar_size(scalar));
}

uint32_t stage_spare_binding(const Module *module) {
    uint32_t spare = 0;
    for (uint32_t i = 0; i < module->variables.count; i++) {
        const Variable *variable = &module->variables.items[i];
        if (variable->set == 0 && variable->binding != NONE)
            spare = MAX(spare, variable->binding + 1);
    }
    return spare;
}

// Code that reads or writes one record in a buffer of words.
typedef struct {
    Arena *arena;
    Editor *editor;
    Id u32, buffer, word_pointer;
    Id base; // the index of the record's first word
} RecordCode;

static Id number(const RecordCode *code, uint32_t value) {
    return editor_constant(code->editor, SCALAR_U32, value);
}

static Id compute(const RecordCode *code, Op op, Id first, Id second) {
    return editor_emit(code->editor, op, code->u32, WORDS(first, second));
}

static SpvStorageClass buffer_storage(uint32_t version) {
    return version >= SPIRV_VERSION(1, 3) ? SpvStorageClassStorageBuffer : SpvStorageClassUniform;
}

static Id declare_variable(Editor *editor, SpvStorageClass storage, Id type) {
    return editor_declare(editor, SpvOpVariable, editor_pointer_type(editor, storage, type),
                          WORDS(storage));
}

static RecordCode declare_buffer(Arena *arena, Editor *editor, SpvStorageClass storage,
                                 uint32_t binding, bool writable) {
    const Id u32 = editor_type(editor, SCALAR_U32, 1);
    const Id array = editor_declare(editor, SpvOpTypeRuntimeArray, 0, WORDS(u32));
    const Id block = editor_declare(editor, SpvOpTypeStruct, 0, WORDS(array));
    const Id buffer = declare_variable(editor, storage, block);
    editor_decorate(editor, array, SpvDecorationArrayStride, WORDS(4));
    editor_decorate(editor, block,
                    storage == SpvStorageClassUniform ? SpvDecorationBufferBlock
                                                      : SpvDecorationBlock,
                    NO_WORDS);
    editor_decorate_member(editor, block, 0, SpvDecorationOffset, WORDS(0));
    if (!writable)
        editor_decorate_member(editor, block, 0, SpvDecorationNonWritable, NO_WORDS);
    editor_decorate(editor, buffer, SpvDecorationDescriptorSet, WORDS(0));
    editor_decorate(editor, buffer, SpvDecorationBinding, WORDS(binding));
    return (RecordCode){arena, editor, u32, buffer, editor_pointer_type(editor, storage, u32), 0};
}

static Id declare_builtin(Editor *editor, SpvStorageClass storage, Id type, SpvBuiltIn builtin) {
    const Id variable = declare_variable(editor, storage, type);
    editor_decorate(editor, variable, SpvDecorationBuiltIn, WORDS(builtin));
    return variable;
}

static Id word_at(const RecordCode *code, uint32_t offset) {
    const Id index = compute(code, OP_IAdd, code->base, number(code, offset / 4));
    return editor_emit(code->editor, OP_AccessChain, code->word_pointer,
                       WORDS(code->buffer, number(code, 0), index));
}

static Id output_pointer(const RecordCode *code, Id variable, const StageLeaf *leaf) {
    if (leaf->path.count == 0)
        return variable;
    uint32_t *operands = NEW_ARRAY(code->arena, uint32_t, leaf->path.count + 1);
    operands[0] = variable;
    for (uint32_t i = 0; i < leaf->path.count; i++)
        operands[i + 1] = number(code, leaf->path.data[i]);
    const Id type = editor_pointer_type(code->editor, SpvStorageClassOutput,
                                        editor_type(code->editor, leaf->scalar, 1));
    return editor_emit(code->editor, OP_AccessChain, type, (Words){operands, leaf->path.count + 1});
}

static void store_leaf(const RecordCode *code, const StageLeaf *leaf) {
    Editor *editor = code->editor;
    const uint32_t size = scalar_size(leaf->scalar);
    Id value = editor_emit(editor, OP_Load, editor_type(editor, leaf->scalar, 1),
                           WORDS(output_pointer(code, leaf->variable->id, leaf)));
    if (leaf->scalar == SCALAR_F16)
        value = editor_emit(editor, OP_FConvert, editor_type(editor, SCALAR_F32, 1), WORDS(value));
    if (size < 4 && leaf->scalar != SCALAR_F16)
        value = editor_emit(editor, OP_UConvert, code->u32, WORDS(value));
    else if (leaf->scalar != SCALAR_U32)
        value = editor_emit(editor, OP_Bitcast, editor_type(editor, SCALAR_U32, size == 8 ? 2 : 1),
                            WORDS(value));
    for (uint32_t i = 0; i * 4 < size; i++) {
        const Id word = size == 8
                            ? editor_emit(editor, OP_CompositeExtract, code->u32, WORDS(value, i))
                            : value;
        editor_emit(editor, OP_Store, 0, WORDS(word_at(code, leaf->offset + 4 * i), word));
    }
}

static Id load_leaf(const RecordCode *code, Scalar scalar, uint32_t offset) {
    Editor *editor = code->editor;
    const Id type = editor_type(editor, scalar, 1);
    Id value = editor_emit(editor, OP_Load, code->u32, WORDS(word_at(code, offset)));
    if (scalar_size(scalar) == 8) {
        const Id high = editor_emit(editor, OP_Load, code->u32, WORDS(word_at(code, offset + 4)));
        value = editor_emit(editor, OP_CompositeConstruct, editor_type(editor, SCALAR_U32, 2),
                            WORDS(value, high));
    }
    if (scalar == SCALAR_F16) {
        value = editor_emit(editor, OP_Bitcast, editor_type(editor, SCALAR_F32, 1), WORDS(value));
        return editor_emit(editor, OP_FConvert, type, WORDS(value));
    }
    if (scalar_size(scalar) < 4)
        return editor_emit(editor, scalar_is_signed(scalar) ? OP_SConvert : OP_UConvert, type,
                           WORDS(value));
    return scalar == SCALAR_U32 ? value : editor_emit(editor, OP_Bitcast, type, WORDS(value));
}

// An entry point may list a built-in only once, so its own variable is used if it has one.
static Id load_builtin(Editor *editor, const Shader *shader, SpvBuiltIn builtin, Id type) {
    for (uint32_t i = 0; i < shader->module->variables.count; i++) {
        const Variable *variable = &shader->module->variables.items[i];
        if (variable->kind != VARIABLE_BUILTIN_INPUT || variable->builtin != builtin ||
            !is_listed(shader->entry_point, variable->id))
            continue;
        const Id value = editor_emit(editor, OP_Load, variable->type->id, WORDS(variable->id));
        return variable->type->id == type ? value
                                          : editor_emit(editor, OP_Bitcast, type, WORDS(value));
    }
    const Id added = declare_builtin(editor, SpvStorageClassInput, type, builtin);
    editor_add_interface(editor, shader->entry_point, added, SpvStorageClassInput);
    return editor_emit(editor, OP_Load, type, WORDS(added));
}

static Id fragment_lane(const RecordCode *code, const Shader *shader, uint32_t width) {
    Editor *editor = code->editor;
    const Id position =
        load_builtin(editor, shader, SpvBuiltInFragCoord, editor_type(editor, SCALAR_F32, 4));
    const Id pixel =
        editor_emit(editor, OP_ConvertFToU, editor_type(editor, SCALAR_U32, 2),
                    WORDS(editor_emit(editor, OP_VectorShuffle, editor_type(editor, SCALAR_F32, 2),
                                      WORDS(position, position, 0, 1))));
    const uint32_t quad_strides[2] = {4, 2 * width}, pixel_strides[2] = {1, 2};
    Id lane = number(code, 0);
    for (uint32_t axis = 0; axis < 2; axis++) {
        const Id at = editor_emit(editor, OP_CompositeExtract, code->u32, WORDS(pixel, axis));
        const Id quad = compute(code, OP_ShiftRightLogical, at, number(code, 1));
        const Id within = compute(code, OP_BitwiseAnd, at, number(code, 1));
        lane = compute(code, OP_IAdd, lane,
                       compute(code, OP_IMul, quad, number(code, quad_strides[axis])));
        lane = compute(code, OP_IAdd, lane,
                       compute(code, OP_IMul, within, number(code, pixel_strides[axis])));
    }
    return lane;
}

static Id begin_function(Editor *editor) {
    const Id nothing = editor_intern(editor, SpvOpTypeVoid, 0, NO_WORDS);
    const Id type = editor_intern(editor, SpvOpTypeFunction, 0, WORDS(nothing));
    const Id function =
        editor_emit(editor, OP_Function, nothing, WORDS(SpvFunctionControlMaskNone, type));
    editor_emit(editor, OP_Label, 0, NO_WORDS);
    return function;
}

static void end_function(Editor *editor) {
    editor_emit(editor, OP_Return, 0, NO_WORDS);
    editor_emit(editor, OP_FunctionEnd, 0, NO_WORDS);
}

Words stage_capture(Arena *arena, const Shader *shader, const Step *step, StageLeaves leaves,
                    uint32_t binding) {
    const Module *module = shader->module;
    const EntryPoint *entry = shader->entry_point;
    Editor *editor = editor_open(arena, module);
    const SpvStorageClass storage = buffer_storage(module->version);
    RecordCode code = declare_buffer(arena, editor, storage, binding, true);
    editor_add_interface(editor, entry, code.buffer, storage);

    const Id capture = begin_function(editor);
    const Id lane = shader->stage == STAGE_FRAGMENT
                        ? fragment_lane(&code, shader, step->extent[0])
                        : load_builtin(editor, shader, SpvBuiltInVertexIndex, code.u32);
    code.base = compute(&code, OP_IMul, lane, number(&code, entry->output_record_size / 4));
    if (shader->stage == STAGE_FRAGMENT)
        editor_emit(editor, OP_Store, 0, WORDS(word_at(&code, RECORD_COVERED), number(&code, 1)));
    for (uint32_t i = 0; i < leaves.count; i++)
        store_leaf(&code, &leaves.items[i]);
    end_function(editor);

    for (uint32_t i = entry->function->first; i < entry->function->last; i++) {
        if (module->instructions[i].op != OP_Return)
            continue;
        editor_seek(editor, i);
        editor_emit(editor, OP_FunctionCall, editor_intern(editor, SpvOpTypeVoid, 0, NO_WORDS),
                    WORDS(capture));
    }
    return editor_write(editor);
}

static void copy_placement(Editor *editor, const Module *module, Id from, Id to) {
    for (const Decoration *at = module->ids[from].decorations; at; at = at->next) {
        if (at->kind == SpvDecorationBlock)
            editor_decorate(editor, to, at->kind, NO_WORDS);
        else if (at->kind != SpvDecorationLocation && at->kind != SpvDecorationComponent)
            continue;
        else if (at->member == NONE)
            editor_decorate(editor, to, at->kind, WORDS(at->value));
        else
            editor_decorate_member(editor, to, at->member, at->kind, WORDS(at->value));
    }
}

// Interfaces match only where their types do.
static Id copy_type(Arena *arena, Editor *editor, const Module *module, const Type *type) {
    if (type->kind == TYPE_STRUCT) {
        uint32_t *members = NEW_ARRAY(arena, uint32_t, type->count);
        for (uint32_t i = 0; i < type->count; i++)
            members[i] = copy_type(arena, editor, module, type->members[i].type);
        const Id copy = editor_declare(editor, SpvOpTypeStruct, 0, (Words){members, type->count});
        copy_placement(editor, module, type->id, copy);
        return copy;
    }
    if (type->kind == TYPE_ARRAY || type->kind == TYPE_MATRIX) {
        const Id element = copy_type(arena, editor, module, type->element);
        if (type->kind == TYPE_MATRIX)
            return editor_intern(editor, SpvOpTypeMatrix, 0, WORDS(element, type->count));
        return editor_intern(editor, SpvOpTypeArray, 0,
                             WORDS(element, editor_constant(editor, SCALAR_U32, type->count)));
    }
    if (scalar_size(type->scalar) == 2)
        editor_capability(editor, SpvCapabilityStorageInputOutput16);
    if (scalar_size(type->scalar) == 8)
        editor_capability(editor,
                          type->scalar == SCALAR_F64 ? SpvCapabilityFloat64 : SpvCapabilityInt64);
    return editor_type(editor, type->scalar, type->count);
}

enum { QUAD_LANES = 4, TRIANGLE_VERTICES = 3 };

// The buffer has a record for each vertex, with the position in its usual place.
static Words feed_shader(Arena *arena, const Module *module, StageLeaves leaves,
                         const QuadFeed *feed, uint32_t record_size, uint32_t binding) {
    Editor *editor = editor_create(arena, SPIRV_VERSION(1, 3));
    RecordCode code = declare_buffer(arena, editor, SpvStorageClassStorageBuffer, binding, false);
    const Id f32 = editor_type(editor, SCALAR_F32, 1), vec4 = editor_type(editor, SCALAR_F32, 4);
    const Id builtins[] = {
        declare_builtin(editor, SpvStorageClassInput, code.u32, SpvBuiltInInstanceIndex),
        declare_builtin(editor, SpvStorageClassInput, code.u32, SpvBuiltInVertexIndex),
        declare_builtin(editor, SpvStorageClassOutput, vec4, SpvBuiltInPosition),
        declare_builtin(editor, SpvStorageClassOutput, f32, SpvBuiltInPointSize),
    };
    LIST(Id) interface = {};
    for (size_t i = 0; i < COUNT_OF(builtins); i++)
        LIST_PUSH(arena, &interface, builtins[i]);

    const Id function = begin_function(editor);
    const Id instance = editor_emit(editor, OP_Load, code.u32, WORDS(builtins[0]));
    const Id vertex = editor_emit(editor, OP_Load, code.u32, WORDS(builtins[1]));
    const Id first = compute(&code, OP_IMul, instance, number(&code, feed->vertex_count));
    code.base = compute(&code, OP_IMul, compute(&code, OP_IAdd, first, vertex),
                        number(&code, record_size / 4));
    Id position[4];
    for (uint32_t i = 0; i < 4; i++)
        position[i] = load_leaf(&code, SCALAR_F32, RECORD_POSITION + 4 * i);
    editor_emit(
        editor, OP_Store, 0,
        WORDS(builtins[2], editor_emit(editor, OP_CompositeConstruct, vec4, (Words){position, 4})));
    editor_emit(
        editor, OP_Store, 0,
        WORDS(builtins[3], editor_constant(editor, SCALAR_F32, scalar_from_double(SCALAR_F32, 2))));
    for (uint32_t i = 0; i < leaves.count; i++) {
        const StageLeaf *leaf = &leaves.items[i];
        if (i == 0 || leaf->variable != leaves.items[i - 1].variable) {
            const Id output =
                declare_variable(editor, SpvStorageClassOutput,
                                 copy_type(arena, editor, module, leaf->variable->type));
            copy_placement(editor, module, leaf->variable->id, output);
            LIST_PUSH(arena, &interface, output);
        }
        const Id pointer = output_pointer(&code, interface.items[interface.count - 1], leaf);
        editor_emit(editor, OP_Store, 0,
                    WORDS(pointer, load_leaf(&code, leaf->scalar, leaf->offset)));
    }
    end_function(editor);
    editor_add_text(editor, SECTION_ENTRY_POINTS, SpvOpEntryPoint,
                    WORDS(SpvExecutionModelVertex, function), "main",
                    (Words){interface.items, interface.count});
    return editor_write(editor);
}

// In pixels, from the centre of a quad's top left pixel.
typedef struct {
    double x, y;
} Point;

// A triangle that holds the centres of the covered pixels and of no others. Its base and height are
// powers of two, so that interpolation can be exact.
static void cover_pixels(const uint8_t *records, uint32_t stride, Point corners[3]) {
    Point low = {1, 1}, high = {0, 0};
    bool any = false;
    for (uint32_t lane = 0; lane < QUAD_LANES; lane++) {
        if (records && !scalar_load(SCALAR_U32, records + lane * stride + RECORD_COVERED))
            continue;
        const Point pixel = {lane & 1, lane >> 1};
        low = (Point){MIN(low.x, pixel.x), MIN(low.y, pixel.y)};
        high = (Point){MAX(high.x, pixel.x), MAX(high.y, pixel.y)};
        any = true;
    }
    const double width = any ? high.x - low.x + 1 : 0, height = width * (high.y - low.y + 1);
    corners[0] = (Point){low.x - 0.5, low.y - 0.5};
    corners[2] = (Point){corners[0].x + width, corners[0].y};
    corners[1] = (Point){corners[0].x + width / 2, corners[0].y + height};
}

static void store_float(uint8_t *memory, double value) {
    scalar_store(SCALAR_F32, memory, scalar_from_double(SCALAR_F32, value));
}

static void store_position(uint8_t *record, double x, double y, const Step *step, uint32_t size) {
    const double position[4] = {2 * x / size - 1, 2 * y / size - 1, step->depth, 1};
    for (uint32_t i = 0; i < 4; i++)
        store_float(record + RECORD_POSITION + 4 * i, position[i]);
}

static bool leaf_varies(const StageLeaf *leaf, const uint8_t *records, uint32_t stride) {
    const uint8_t *first = records + leaf->offset;
    return !leaf->flat && (memcmp(first, first + stride, scalar_size(leaf->scalar)) != 0 ||
                           memcmp(first, first + 2 * stride, scalar_size(leaf->scalar)) != 0);
}

static void store_input(const StageLeaf *leaf, const uint8_t *records, uint32_t stride, Point at,
                        uint8_t *vertex) {
    if (!leaf_varies(leaf, records, stride)) {
        stage_leaf_widen(leaf->scalar, records + leaf->offset, vertex + leaf->offset);
        return;
    }
    double values[3];
    for (uint32_t lane = 0; lane < 3; lane++)
        values[lane] = scalar_to_double(
            leaf->scalar, scalar_load(leaf->scalar, records + lane * stride + leaf->offset));
    store_float(vertex + leaf->offset,
                values[0] + (values[1] - values[0]) * at.x + (values[2] - values[0]) * at.y);
}

static bool is_all_covered(const Resource *inputs, uint32_t lanes) {
    for (uint32_t lane = 0; inputs && lane < lanes; lane++)
        if (!scalar_load(SCALAR_U32, inputs->data.data + lane * inputs->lane_stride))
            return false;
    return true;
}

static bool fill_quad(const Step *step, const Resource *inputs, StageLeaves leaves,
                      const QuadFeed *feed, uint32_t quad, uint8_t *vertices, uint32_t record_size,
                      Error *error) {
    const uint32_t stride = inputs ? inputs->lane_stride : 0;
    const uint8_t *records = inputs ? inputs->data.data + quad * QUAD_LANES * stride : nullptr;
    Point corners[TRIANGLE_VERTICES] = {{0.5, 0.5}};
    if (!feed->points)
        cover_pixels(records, stride, corners);
    uint32_t x, y;
    step_lane_pixel(step, quad * QUAD_LANES, &x, &y);
    for (uint32_t i = 0; i < feed->vertex_count; i++) {
        uint8_t *vertex = vertices + i * record_size;
        store_position(vertex, x + 0.5 + corners[i].x, y + 0.5 + corners[i].y, step,
                       feed->viewport_size);
        for (uint32_t j = 0; j < leaves.count; j++) {
            const StageLeaf *leaf = &leaves.items[j];
            if (!records || leaf->offset + scalar_size(leaf->scalar) > stride) // never read
                continue;
            if (feed->points && leaf_varies(leaf, records, stride))
                return fail(error, ERROR_UNSUPPORTED, "an input cannot vary across a point");
            store_input(leaf, records, stride, corners[i], vertex);
        }
    }
    return true;
}

bool quad_feed_create(Arena *arena, const Case *test_case, const Step *step, uint32_t binding,
                      QuadFeed *feed, Error *error) {
    const Shader *shader = &test_case->shaders.items[step->shader];
    const Resource *inputs =
        step->inputs == NONE ? nullptr : &test_case->resources.items[step->inputs];
    const StageLeaves leaves = stage_input_leaves(arena, shader);
    const uint32_t lanes = step_lane_count(test_case, step);
    const bool points = entry_point_builtin(shader->entry_point, SpvBuiltInPointCoord);
    const bool all_covered = is_all_covered(inputs, lanes);
    if (points && !all_covered)
        return fail(error, ERROR_UNSUPPORTED, "a point cannot leave out some of its pixels");
    // Quads that nothing tells apart can share a primitive.
    const bool one_triangle = !points && all_covered && leaves.count == 0;
    *feed = (QuadFeed){
        .points = points,
        .vertex_count = points ? 1 : TRIANGLE_VERTICES,
        .instance_count = one_triangle ? 1 : lanes / QUAD_LANES,
        .viewport_size = 1U << (uint32_t)ceil(log2(MAX(step->extent[0], step->extent[1] + 2))),
    };
    uint32_t record_size = RECORD_LOCATIONS;
    for (uint32_t i = 0; i < leaves.count; i++)
        record_size = MAX(record_size, leaves.items[i].offset + 8);
    const size_t quad_size = (size_t)feed->vertex_count * record_size;
    uint8_t *vertices = arena_alloc(arena, quad_size * feed->instance_count);
    feed->buffer = (Bytes){vertices, quad_size * feed->instance_count};
    feed->vertex_shader = feed_shader(arena, shader->module, leaves, feed, record_size, binding);

    const uint32_t size = feed->viewport_size;
    for (uint32_t i = 0; one_triangle && i < TRIANGLE_VERTICES; i++)
        store_position(vertices + i * record_size, 2.0 * size * (i == 2), 2.0 * size * (i == 1),
                       step, size);
    for (uint32_t quad = 0; !one_triangle && quad < feed->instance_count; quad++)
        if (!fill_quad(step, inputs, leaves, feed, quad, vertices + quad * quad_size, record_size,
                       error))
            return false;
    return true;
}
