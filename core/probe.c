#include "core/probe.h"

#include "core/lane_index.h"
#include "core/limits.h"

typedef struct {
    Editor *editor;
    const Module *module;
    const Probes *probes;
    LaneIndex lane;
    Id uint, buffer, word_pointer;
    // Of the probe being emitted.
    uint32_t instruction, word;
    Id row;
} Prober;

static uint32_t leaves_size(const Type *type, uint32_t count) {
    uint32_t size = 0;
    for (uint32_t leaf = 0; leaf < count; leaf++)
        size += MAX(scalar_size(type_leaf(type, leaf)->scalar), 4);
    return size;
}

static Id number(const Prober *prober, uint32_t value) {
    return editor_constant(prober->editor, SCALAR_U32, value);
}

static Id declare_array(const Prober *prober, Id element, uint32_t length, uint32_t stride) {
    const Id array =
        editor_declare(prober->editor, SpvOpTypeArray, 0, WORDS(element, number(prober, length)));
    editor_decorate(prober->editor, array, SpvDecorationArrayStride, WORDS(stride));
    return array;
}

static void declare_buffer(Prober *prober, uint32_t binding) {
    Editor *const editor = prober->editor;
    const bool modern = prober->module->version >= SPIRV_VERSION(1, 3);
    const SpvStorageClass storage = modern ? SpvStorageClassStorageBuffer : SpvStorageClassUniform;
    const uint32_t row_size = prober->probes->row_size;
    const uint32_t record_size = prober->probes->record_size;
    const Id row = declare_array(prober, prober->uint, row_size / 4, 4);
    const Id block = lane_index_declare(
        &prober->lane, declare_array(prober, row, record_size / row_size, row_size), record_size);
    editor_decorate(editor, block, modern ? SpvDecorationBlock : SpvDecorationBufferBlock,
                    NO_WORDS);
    prober->buffer = editor_declare(editor, SpvOpVariable,
                                    editor_pointer_type(editor, storage, block), WORDS(storage));
    // Other entry points may share the probed functions.
    for (uint32_t i = 0; i < prober->module->entry_points.count; i++)
        editor_add_interface(editor, &prober->module->entry_points.items[i], prober->buffer,
                             storage);
    prober->word_pointer = editor_pointer_type(editor, storage, prober->uint);
    editor_name(editor, prober->buffer, "probes");
    editor_decorate(editor, prober->buffer, SpvDecorationDescriptorSet, WORDS(0));
    editor_decorate(editor, prober->buffer, SpvDecorationBinding, WORDS(binding));
}

static Id word_in_row(const Prober *prober, Id row) {
    return lane_index_access(&prober->lane, prober->instruction, prober->word_pointer,
                             prober->buffer, WORDS(row, number(prober, prober->word)));
}

static void store_word(Prober *prober, Id value) {
    editor_emit(prober->editor, OP_Store, 0, WORDS(word_in_row(prober, prober->row), value));
    prober->word++;
}

static Id extract(const Prober *prober, Id type, Id whole, uint32_t index) {
    return editor_emit(prober->editor, OP_CompositeExtract, type, WORDS(whole, index));
}

static void store_scalar(Prober *prober, Id value, Scalar scalar) {
    Editor *const editor = prober->editor;
    if (scalar_size(scalar) == 8) {
        const Id halves =
            editor_emit(editor, OP_Bitcast, editor_type(editor, SCALAR_U32, 2), WORDS(value));
        store_word(prober, extract(prober, prober->uint, halves, 0));
        store_word(prober, extract(prober, prober->uint, halves, 1));
    } else if (scalar == SCALAR_BOOL) {
        store_word(prober, editor_emit(editor, OP_Select, prober->uint,
                                       WORDS(value, number(prober, 1), number(prober, 0))));
    } else {
        store_word(prober, scalar == SCALAR_U32
                               ? value
                               : editor_emit(editor, OP_Bitcast, prober->uint, WORDS(value)));
    }
}

static void store_value(Prober *prober, Id value, const Type *type) {
    Editor *const editor = prober->editor;
    if (type->kind != TYPE_SCALAR && type->kind != TYPE_VECTOR) {
        for (uint32_t i = 0; i < type->count; i++)
            store_value(prober, extract(prober, type_child(type, i)->id, value, i),
                        type_child(type, i));
        return;
    }
    // Widened whole, since a type that is only for storage allows nothing else.
    Scalar scalar = type->scalar;
    if (scalar_size(scalar) < 4) {
        scalar = scalar == SCALAR_F16 ? SCALAR_F32 : SCALAR_U32;
        value = editor_emit(editor, scalar == SCALAR_F32 ? OP_FConvert : OP_UConvert,
                            editor_type(editor, scalar, type->count), WORDS(value));
    }
    for (uint32_t i = 0; i < type->count; i++)
        store_scalar(prober,
                     type->count == 1 ? value
                                      : extract(prober, editor_type(editor, scalar, 1), value, i),
                     scalar);
}

// Counts the lane's visits, and gives this one's row.
static Id next_row(const Prober *prober) {
    Editor *const editor = prober->editor;
    const uint32_t rows = prober->probes->occurrences;
    if (rows == 1)
        return number(prober, 0);
    const Id last = number(prober, rows - 1);
    if (prober->probes->counts_atomically) {
        const Id counter = word_in_row(prober, number(prober, rows));
        const Id scope = number(prober, SpvScopeInvocation);
        const Id relaxed = number(prober, SpvMemorySemanticsMaskNone);
        editor_emit(editor, OP_AtomicUMin, prober->uint, WORDS(counter, scope, relaxed, last));
        return editor_emit(editor, OP_AtomicIIncrement, prober->uint,
                           WORDS(counter, scope, relaxed));
    }
    const Id counter = declare_private_word(editor, prober->module, number(prober, 0));
    const Id count = editor_emit(editor, OP_Load, prober->uint, WORDS(counter));
    const Id more = editor_emit(editor, OP_IAdd, prober->uint, WORDS(count, number(prober, 1)));
    editor_emit(editor, OP_Store, 0, WORDS(counter, more));
    return editor_emit(editor, OP_UMin, prober->uint, WORDS(count, last));
}

static uint32_t place_after(const Module *module, uint32_t instruction) {
    uint32_t place = instruction + 1;
    if (module->instructions[instruction].op == OP_FunctionParameter) {
        while (module->instructions[instruction].op != OP_Function)
            instruction--;
        return function_code_start(
            module, module_function(module, module->instructions[instruction].result));
    }
    if (module->instructions[instruction].op == OP_Phi)
        for (uint32_t i = place; i < module_block_at(module, instruction)->last; i++)
            if (module->instructions[i].op == OP_Phi)
                place = i + 1;
    return place;
}

// A lane's own variable is read back, so that the store is under test too.
static Id probed_value(const Prober *prober, const Probe *probe) {
    const Instruction *const site = &prober->module->instructions[probe->instruction];
    if (site->op == OP_Store) {
        const SpvStorageClass storage = prober->module->ids[site->operands[0]].type->storage;
        if (storage == SpvStorageClassFunction || storage == SpvStorageClassPrivate)
            return editor_emit(prober->editor, OP_Load, probe->type->id, WORDS(site->operands[0]));
    }
    return probe_value(prober->module, probe->instruction);
}

static void emit_probe(Prober *prober, const Probe *probe) {
    editor_seek(prober->editor, place_after(prober->module, probe->instruction));
    prober->instruction = probe->instruction;
    prober->word = probe->offset / 4;
    prober->row = next_row(prober);
    store_value(prober, probed_value(prober, probe), probe->type);
}

static uint32_t free_binding(const Module *module, const Step *step) {
    uint32_t binding = 0;
    for (uint32_t i = 0; i < step->bindings.count; i++)
        if (step->bindings.items[i].set == 0)
            binding = MAX(binding, step->bindings.items[i].binding + 1);
    // The step alone decides where it can, so two modules with one interface get the same binding.
    for (uint32_t i = 0; i < module->variables.count; i++)
        if (module->variables.items[i].set == 0 && module->variables.items[i].binding == binding) {
            binding++;
            i = NONE; // look again from the start
        }
    return binding;
}

static bool lay_out(const Module *module, uint32_t lanes, Probes *probes, Error *error) {
    uint64_t row_size = 0;
    for (uint32_t i = 0; i < probes->list.count; i++) {
        Probe *const probe = &probes->list.items[i];
        probe->type = module->ids[probe_value(module, probe->instruction)].type;
        probe->offset = (uint32_t)row_size;
        row_size += leaves_size(probe->type, probe->type->leaf_count);
    }
    row_size = MAX(row_size, 4);
    probes->occurrences = MAX(probes->occurrences, 1);
    const uint64_t record_size = row_size * (probes->occurrences + probes->counts_atomically);
    if (record_size > LIMIT_RESOURCE_BYTES / MAX(lanes, 1))
        return fail(error, ERROR_UNSUPPORTED, "the probes need more than the limit of %d MiB",
                    LIMIT_RESOURCE_BYTES >> 20);
    probes->row_size = (uint32_t)row_size;
    probes->record_size = (uint32_t)record_size;
    return true;
}

static bool any_is_outside(const Probes *probes, const Function *function) {
    for (uint32_t i = 0; i < probes->list.count; i++)
        if (probes->list.items[i].instruction < function->first ||
            probes->list.items[i].instruction > function->last)
            return true;
    return false;
}

static Bytes first_contents(Arena *arena, const Probes *probes, uint32_t lanes) {
    const size_t size = (size_t)probes->record_size * lanes;
    uint8_t *const data = arena_alloc(arena, size);
    for (size_t at = 0; probes->fill && at < size; at += probes->record_size)
        memset(data + at, probes->fill, (size_t)probes->row_size * probes->occurrences);
    return (Bytes){data, size};
}

bool probes_add(Arena *arena, const Case *original, Probes *probes, Case *probed, Error *error) {
    const Shader *const shader = &original->shaders.items[0];
    const Module *const module = shader->module;
    const uint32_t lanes = step_lane_count(original, &original->steps.items[0]);
    if (!lay_out(module, lanes, probes, error))
        return false;
    Editor *const editor = editor_open(arena, module);
    Prober prober = {.editor = editor,
                     .module = module,
                     .probes = probes,
                     .lane = lane_index_emit(editor, original,
                                             any_is_outside(probes, shader->entry_point->function)),
                     .uint = editor_type(editor, SCALAR_U32, 1)};
    const uint32_t binding = free_binding(module, &original->steps.items[0]);
    declare_buffer(&prober, binding);
    for (uint32_t i = 0; i < probes->list.count; i++)
        emit_probe(&prober, &probes->list.items[i]);
    if (!case_with_words(arena, original, 0, editor_write(editor), probed, error))
        return false;
    probes->resource = case_add_resource(arena, probed,
                                         (Resource){.kind = RESOURCE_BUFFER,
                                                    .name = "probes",
                                                    .data = first_contents(arena, probes, lanes)});
    LIST_PUSH(arena, &probed->steps.items[0].bindings,
              (Binding){.binding = binding, .resource = probes->resource, .sampler = NONE});
    return true;
}

uint32_t probe_offset(const Case *probed, const Probes *probes, const Probe *probe, uint32_t lane,
                      uint32_t occurrence, uint32_t leaf) {
    return lane_record(probed, lane) * probes->record_size + occurrence * probes->row_size +
           probe->offset + leaves_size(probe->type, leaf);
}

const Probe *probe_at(const Probes *probes, uint32_t offset, uint32_t *occurrence, uint32_t *leaf) {
    *occurrence = offset % probes->record_size / probes->row_size;
    offset %= probes->row_size;
    if (probes->list.count == 0)
        return nullptr;
    uint32_t low = 0;
    for (uint32_t high = probes->list.count; high - low > 1;) {
        const uint32_t middle = low + (high - low) / 2;
        *(probes->list.items[middle].offset <= offset ? &low : &high) = middle;
    }
    const Probe *const probe = &probes->list.items[low];
    const uint32_t within = offset - probe->offset;
    *leaf = 0;
    while (leaves_size(probe->type, *leaf + 1) <= within)
        ++*leaf;
    return probe;
}
