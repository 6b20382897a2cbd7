// Gives a draft's ports their plumbing: one buffer of inputs and one of outputs, each with a member
// for every scalar, vector or matrix, and with more than one lane an array of such records. Values
// are named "in0", "out0" and "lane", by which reducers/essence.c tells plumbing from the bug.
#include "core/lane_index.h"
#include "core/limits.h"
#include "reducers/draft.h"

#define STORAGE SpvStorageClassStorageBuffer

// One member of a buffer.
typedef struct {
    const Type *type;
    Scalar stored; // wider than the type's own scalar if that cannot be in a buffer
    Id stored_type;
    uint32_t offset;
    Id port;
    uint32_t first_leaf;
} Piece;

typedef struct {
    const char *name;
    LIST(Piece) pieces;
    uint32_t size, alignment; // of one lane's record
    uint32_t next;            // the piece to emit
    uint32_t binding;
    Id variable;
} Buffer;

typedef struct {
    Arena *arena;
    const Draft *draft;
    const Module *module;
    const Profile *profile;
    Editor *editor;
    uint32_t lanes;
    Buffer inputs, outputs;
    LaneIndex lane;
    uint32_t port; // the instruction being replaced
} Realiser;

static uint32_t round_up(uint32_t size, uint32_t alignment) {
    return (size + alignment - 1) / alignment * alignment;
}

static bool is_piece(const Type *type) {
    return type->kind <= TYPE_MATRIX;
}

static uint32_t rows(const Type *type) {
    return type->kind == TYPE_MATRIX ? type->element->count : type->count;
}

static uint32_t column_stride(const Piece *piece) {
    return scalar_size(piece->stored) * (rows(piece->type) == 3 ? 4 : rows(piece->type));
}

static Scalar stored_scalar(const Realiser *realiser, Scalar scalar) {
    const uint32_t size = scalar_size(scalar);
    if (size >= 4)
        return scalar == SCALAR_BOOL ? SCALAR_U32 : scalar;
    if (!(realiser->profile->features & (size == 1 ? FEATURE_STORAGE8 : FEATURE_STORAGE16)))
        return scalar == SCALAR_F16 ? SCALAR_F32 : scalar_integer(32, scalar_is_signed(scalar));
    editor_capability(realiser->editor, size == 1 ? SpvCapabilityStorageBuffer8BitAccess
                                                  : SpvCapabilityStorageBuffer16BitAccess);
    if (realiser->module->version < (size == 1 ? SPIRV_VERSION(1, 5) : SPIRV_VERSION(1, 3)))
        editor_extension(realiser->editor,
                         size == 1 ? "SPV_KHR_8bit_storage" : "SPV_KHR_16bit_storage");
    return scalar;
}

static void add_pieces(Realiser *realiser, Buffer *buffer, Id port, const Type *type,
                       uint32_t first_leaf) {
    if (!is_piece(type)) {
        for (uint32_t i = 0; i < type->count; i++)
            add_pieces(realiser, buffer, port, type_child(type, i),
                       first_leaf + type_child_first_leaf(type, i));
        return;
    }
    Piece piece = {type, stored_scalar(realiser, type->scalar), type->id, 0, port, first_leaf};
    if (piece.stored != type->scalar)
        piece.stored_type = editor_type(realiser->editor, piece.stored, rows(type));
    piece.offset = round_up(buffer->size, column_stride(&piece));
    buffer->size = piece.offset + column_stride(&piece) * (type->leaf_count / rows(type));
    buffer->alignment = MAX(buffer->alignment, column_stride(&piece));
    LIST_PUSH(realiser->arena, &buffer->pieces, piece);
}

static Id declare_record(const Realiser *realiser, const Buffer *buffer) {
    Editor *const editor = realiser->editor;
    Id *const members = NEW_ARRAY(realiser->arena, Id, buffer->pieces.count);
    for (uint32_t i = 0; i < buffer->pieces.count; i++)
        members[i] = buffer->pieces.items[i].stored_type;
    const Id record =
        editor_declare(editor, SpvOpTypeStruct, 0, (Words){members, buffer->pieces.count});
    for (uint32_t i = 0; i < buffer->pieces.count; i++) {
        const Piece *const piece = &buffer->pieces.items[i];
        editor_decorate_member(editor, record, i, SpvDecorationOffset, WORDS(piece->offset));
        if (piece->type->kind != TYPE_MATRIX)
            continue;
        editor_decorate_member(editor, record, i, SpvDecorationColMajor, NO_WORDS);
        editor_decorate_member(editor, record, i, SpvDecorationMatrixStride,
                               WORDS(column_stride(piece)));
    }
    return record;
}

static void declare_buffer(const Realiser *realiser, Buffer *buffer, uint32_t binding) {
    if (buffer->pieces.count == 0)
        return;
    Editor *const editor = realiser->editor;
    buffer->binding = binding;
    buffer->size = round_up(buffer->size, MAX(buffer->alignment, 4));
    Id block = declare_record(realiser, buffer);
    if (realiser->lanes > 1)
        block = lane_index_declare(&realiser->lane, block, buffer->size);
    if (realiser->module->version < SPIRV_VERSION(1, 3))
        editor_extension(editor, "SPV_KHR_storage_buffer_storage_class");
    editor_decorate(editor, block, SpvDecorationBlock, NO_WORDS);
    buffer->variable = editor_declare(editor, SpvOpVariable,
                                      editor_pointer_type(editor, STORAGE, block), WORDS(STORAGE));
    editor_add_interface(editor, draft_shader(realiser->draft)->entry_point, buffer->variable,
                         STORAGE);
    editor_name(editor, buffer->variable, buffer->name);
    editor_decorate(editor, buffer->variable, SpvDecorationDescriptorSet, WORDS(0));
    editor_decorate(editor, buffer->variable, SpvDecorationBinding, WORDS(binding));
    if (buffer == &realiser->inputs)
        editor_decorate(editor, buffer->variable, SpvDecorationNonWritable, NO_WORDS);
}

static Id number(const Realiser *realiser, uint32_t value, uint32_t count) {
    Editor *const editor = realiser->editor;
    const Id scalar = editor_constant(editor, SCALAR_U32, value);
    const Id components[] = {scalar, scalar, scalar, scalar};
    return count == 1
               ? scalar
               : editor_intern(editor, SpvOpConstantComposite,
                               editor_type(editor, SCALAR_U32, count), (Words){components, count});
}

static Id next_pointer(const Realiser *realiser, Buffer *buffer) {
    Editor *const editor = realiser->editor;
    const Id type =
        editor_pointer_type(editor, STORAGE, buffer->pieces.items[buffer->next].stored_type);
    const Id member = number(realiser, buffer->next++, 1);
    if (realiser->lanes == 1)
        return editor_emit(editor, OP_AccessChain, type, WORDS(buffer->variable, member));
    return lane_index_access(&realiser->lane, realiser->port, type, buffer->variable,
                             WORDS(member));
}

static Op conversion(Scalar scalar) {
    return scalar_is_float(scalar)    ? OP_FConvert
           : scalar_is_signed(scalar) ? OP_SConvert
                                      : OP_UConvert;
}

static void emit_input(Realiser *realiser, Id result, const Type *type) {
    Editor *const editor = realiser->editor;
    if (!is_piece(type)) {
        Id parts[MAX_PORT_LEAVES];
        for (uint32_t i = 0; i < type->count; i++) {
            parts[i] = editor_new_id(editor);
            emit_input(realiser, parts[i], type_child(type, i));
        }
        editor_emit_as(editor, result, OP_CompositeConstruct, type->id,
                       (Words){parts, type->count});
        return;
    }
    const Id stored_type = realiser->inputs.pieces.items[realiser->inputs.next].stored_type;
    const Id loaded = stored_type == type->id ? result : editor_new_id(editor);
    editor_emit_as(editor, loaded, OP_Load, stored_type,
                   WORDS(next_pointer(realiser, &realiser->inputs)));
    if (type->scalar == SCALAR_BOOL)
        editor_emit_as(editor, result, OP_INotEqual, type->id,
                       WORDS(loaded, number(realiser, 0, type->count)));
    else if (loaded != result)
        editor_emit_as(editor, result, conversion(type->scalar), type->id, WORDS(loaded));
}

static Id emit_named(const Realiser *realiser, Op op, Id type, Words operands) {
    const Id result = editor_emit(realiser->editor, op, type, operands);
    editor_name(realiser->editor, result,
                arena_printf(realiser->arena, "out%u", realiser->outputs.next));
    return result;
}

static void emit_output(Realiser *realiser, Id value, const Type *type) {
    if (!is_piece(type)) {
        for (uint32_t i = 0; i < type->count; i++) {
            const Type *const child = type_child(type, i);
            emit_output(realiser,
                        emit_named(realiser, OP_CompositeExtract, child->id, WORDS(value, i)),
                        child);
        }
        return;
    }
    const Id stored_type = realiser->outputs.pieces.items[realiser->outputs.next].stored_type;
    if (type->scalar == SCALAR_BOOL)
        value = emit_named(
            realiser, OP_Select, stored_type,
            WORDS(value, number(realiser, 1, type->count), number(realiser, 0, type->count)));
    else if (stored_type != type->id)
        value = emit_named(realiser, conversion(type->scalar), stored_type, WORDS(value));
    editor_emit(realiser->editor, OP_Store, 0,
                WORDS(next_pointer(realiser, &realiser->outputs), value));
}

static void emit_port(Realiser *realiser, uint32_t index) {
    const Instruction *const port = &realiser->module->instructions[index];
    const IdInfo *const info = &realiser->module->ids[port->result];
    realiser->port = index;
    editor_remove(realiser->editor, index);
    editor_seek(realiser->editor, index);
    if (draft_is_output(realiser->draft, port->result)) {
        emit_output(realiser, port->operands[0], info->type);
        return;
    }
    editor_name(realiser->editor, port->result,
                arena_printf(realiser->arena, "in%u", realiser->inputs.next));
    emit_input(realiser, port->result, info->type);
}

static void fill_piece(const Realiser *realiser, const Piece *piece, uint32_t lane,
                       uint8_t *record) {
    const uint64_t *const values = draft_port(realiser->draft, piece->port)->values +
                                   lane * realiser->module->ids[piece->port].type->leaf_count;
    for (uint32_t leaf = 0; leaf < piece->type->leaf_count; leaf++) {
        uint64_t bits = values[piece->first_leaf + leaf];
        if (piece->stored != piece->type->scalar)
            bits = scalar_from_double(piece->stored, scalar_to_double(piece->type->scalar, bits));
        scalar_store(piece->stored,
                     record + piece->offset + leaf / rows(piece->type) * column_stride(piece) +
                         leaf % rows(piece->type) * scalar_size(piece->stored),
                     bits);
    }
}

static bool bind_buffer(const Realiser *realiser, const Buffer *buffer, Case *out) {
    const size_t size = (size_t)buffer->size * realiser->lanes;
    if (size == 0 || size > LIMIT_RESOURCE_BYTES)
        return size == 0;
    uint8_t *const data = arena_alloc(realiser->arena, size);
    // A pattern shows an output that the target does not write, even where zero would be right.
    if (buffer == &realiser->outputs)
        memset(data, 0x5a, size);
    for (uint32_t lane = 0; buffer == &realiser->inputs && lane < realiser->lanes; lane++)
        for (uint32_t i = 0; i < buffer->pieces.count; i++)
            fill_piece(realiser, &buffer->pieces.items[i], lane,
                       data + lane_record(out, lane) * buffer->size);
    const Resource resource = {.kind = RESOURCE_BUFFER,
                               .name = arena_printf(realiser->arena, "0:%u", buffer->binding),
                               .data = {data, size}};
    LIST_PUSH(realiser->arena, &out->steps.items[0].bindings,
              (Binding){.binding = buffer->binding,
                        .resource = case_add_resource(realiser->arena, out, resource),
                        .sampler = NONE});
    return true;
}

static uint32_t free_binding(const Realiser *realiser, uint32_t from) {
    const Step *const step = &realiser->draft->test_case.steps.items[0];
    bool taken = step_binding(step, 0, from, 0);
    for (uint32_t i = 0; i < realiser->module->variables.count; i++) {
        const Variable *const variable = &realiser->module->variables.items[i];
        taken |= variable->set == 0 && variable->binding == from;
    }
    return taken ? free_binding(realiser, from + 1) : from;
}

bool draft_realise(Arena *arena, const Draft *draft, const Profile *profile, Case *out) {
    const Module *const module = draft_shader(draft)->module;
    LIST(uint32_t) ports = {};
    for (uint32_t i = module->first_function; i < module->instruction_count; i++)
        if (draft_port(draft, module->instructions[i].result))
            LIST_PUSH(arena, &ports, i);
    if (ports.count == 0) {
        *out = draft->test_case;
        return true;
    }
    Realiser realiser = {.arena = arena,
                         .draft = draft,
                         .module = module,
                         .profile = profile,
                         .editor = editor_open(arena, module),
                         .lanes = draft_lanes(draft),
                         .inputs.name = "inputs",
                         .outputs.name = "outputs"};
    for (uint32_t i = 0; i < ports.count; i++) {
        const Id id = module->instructions[ports.items[i]].result;
        add_pieces(&realiser, draft_is_output(draft, id) ? &realiser.outputs : &realiser.inputs, id,
                   module->ids[id].type, 0);
    }
    const Function *const entry = draft_shader(draft)->entry_point->function;
    realiser.lane = lane_index_emit(realiser.editor, &draft->test_case,
                                    ports.items[0] < entry->first ||
                                        ports.items[ports.count - 1] > entry->last);
    const uint32_t binding = free_binding(&realiser, 0);
    declare_buffer(&realiser, &realiser.outputs, binding);
    declare_buffer(&realiser, &realiser.inputs, free_binding(&realiser, binding + 1));
    for (uint32_t i = 0; i < ports.count; i++)
        emit_port(&realiser, ports.items[i]);
    Error error;
    return case_with_words(arena, &draft->test_case, 0, editor_write(realiser.editor), out,
                           &error) &&
           bind_buffer(&realiser, &realiser.outputs, out) &&
           bind_buffer(&realiser, &realiser.inputs, out);
}
