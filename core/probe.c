#include "core/probe.h"

#include "core/lane_index.h"
#include "core/limits.h"

typedef struct {
    Editor *editor;
    const Module *module;
    Id uint, buffer, word_pointer;
    Id lane_start; // a private variable: the first word of this lane's part of the buffer
    Id word;       // where the probe being emitted starts
    uint32_t words_written;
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

static Id arithmetic(const Prober *prober, Op op, Id left, Id right) {
    return editor_emit(prober->editor, op, prober->uint, WORDS(left, right));
}

static Id declare_variable(const Prober *prober, SpvStorageClass storage, Id type, Id initialiser) {
    Editor *const editor = prober->editor;
    const Id variable =
        editor_declare(editor, SpvOpVariable, editor_pointer_type(editor, storage, type),
                       initialiser ? WORDS(storage, initialiser) : WORDS(storage));
    // Other entry points may share the probed functions.
    for (uint32_t i = 0; i < prober->module->entry_points.count; i++)
        editor_add_interface(editor, &prober->module->entry_points.items[i], variable, storage);
    return variable;
}

static void declare_buffer(Prober *prober, uint32_t binding) {
    Editor *const editor = prober->editor;
    const bool modern = prober->module->version >= SPIRV_VERSION(1, 3);
    const SpvStorageClass storage = modern ? SpvStorageClassStorageBuffer : SpvStorageClassUniform;
    const Id array = editor_declare(editor, SpvOpTypeRuntimeArray, 0, WORDS(prober->uint));
    const Id block = editor_declare(editor, SpvOpTypeStruct, 0, WORDS(array));
    editor_decorate(editor, array, SpvDecorationArrayStride, WORDS(4));
    editor_decorate(editor, block, modern ? SpvDecorationBlock : SpvDecorationBufferBlock,
                    NO_WORDS);
    editor_decorate_member(editor, block, 0, SpvDecorationOffset, WORDS(0));
    prober->buffer = declare_variable(prober, storage, block, 0);
    prober->word_pointer = editor_pointer_type(editor, storage, prober->uint);
    editor_name(editor, prober->buffer, "probes");
    editor_decorate(editor, prober->buffer, SpvDecorationDescriptorSet, WORDS(0));
    editor_decorate(editor, prober->buffer, SpvDecorationBinding, WORDS(binding));
}

static void store_word(Prober *prober, Id value) {
    const Id index = prober->words_written ? arithmetic(prober, OP_IAdd, prober->word,
                                                        number(prober, prober->words_written))
                                           : prober->word;
    const Id pointer = editor_emit(prober->editor, OP_AccessChain, prober->word_pointer,
                                   WORDS(prober->buffer, number(prober, 0), index));
    editor_emit(prober->editor, OP_Store, 0, WORDS(pointer, value));
    prober->words_written++;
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

// Counts the lane's visits, and gives this one's slot.
static Id next_slot(const Prober *prober, uint32_t occurrences) {
    const Id counter =
        declare_variable(prober, SpvStorageClassPrivate, prober->uint, number(prober, 0));
    const Id count = editor_emit(prober->editor, OP_Load, prober->uint, WORDS(counter));
    editor_emit(prober->editor, OP_Store, 0,
                WORDS(counter, arithmetic(prober, OP_IAdd, count, number(prober, 1))));
    return arithmetic(prober, OP_UMin, count, number(prober, occurrences - 1));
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

static void emit_probe(Prober *prober, const Probe *probe, uint32_t occurrences) {
    editor_seek(prober->editor, place_after(prober->module, probe->instruction));
    prober->word = editor_emit(prober->editor, OP_Load, prober->uint, WORDS(prober->lane_start));
    if (probe->offset)
        prober->word = arithmetic(prober, OP_IAdd, prober->word, number(prober, probe->offset / 4));
    if (occurrences > 1)
        prober->word = arithmetic(prober, OP_IAdd, prober->word,
                                  arithmetic(prober, OP_IMul, next_slot(prober, occurrences),
                                             number(prober, probe->size / 4)));
    prober->words_written = 0;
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

bool probes_add(Arena *arena, const Case *original, Probes *probes, Case *probed, Error *error) {
    const Shader *const shader = &original->shaders.items[0];
    const Module *const module = shader->module;
    probes->occurrences = MAX(probes->occurrences, 1);
    uint64_t stride = 0;
    for (uint32_t i = 0; i < probes->list.count; i++) {
        Probe *const probe = &probes->list.items[i];
        probe->type = module->ids[probe_value(module, probe->instruction)].type;
        probe->size = leaves_size(probe->type, probe->type->leaf_count);
        probe->offset = (uint32_t)stride;
        stride += (uint64_t)probe->size * probes->occurrences;
    }
    stride = MAX(stride, 4);
    const uint32_t lanes = step_lane_count(original, &original->steps.items[0]);
    if (stride > LIMIT_RESOURCE_BYTES / MAX(lanes, 1))
        return fail(error, ERROR_UNSUPPORTED, "the probes need more than the limit of %d MiB",
                    LIMIT_RESOURCE_BYTES >> 20);

    Editor *const editor = editor_open(arena, module);
    Prober prober = {
        .editor = editor, .module = module, .uint = editor_type(editor, SCALAR_U32, 1)};
    const uint32_t binding = free_binding(module, &original->steps.items[0]);
    declare_buffer(&prober, binding);
    prober.lane_start = declare_variable(&prober, SpvStorageClassPrivate, prober.uint, 0);
    editor_seek(editor, function_code_start(module, shader->entry_point->function));
    const Id start = arithmetic(&prober, OP_IMul, lane_index_emit(editor, original),
                                number(&prober, (uint32_t)stride / 4));
    editor_emit(editor, OP_Store, 0, WORDS(prober.lane_start, start));
    for (uint32_t i = 0; i < probes->list.count; i++)
        emit_probe(&prober, &probes->list.items[i], probes->occurrences);

    if (!case_with_words(arena, original, 0, editor_write(editor), probed, error))
        return false;
    const size_t size = stride * lanes;
    probes->resource = case_add_resource(arena, probed,
                                         (Resource){.kind = RESOURCE_BUFFER,
                                                    .name = "probes",
                                                    .data = {arena_alloc(arena, size), size},
                                                    .lane_stride = (uint32_t)stride});
    LIST_PUSH(arena, &probed->steps.items[0].bindings,
              (Binding){.binding = binding, .resource = probes->resource, .sampler = NONE});
    return true;
}

uint32_t probe_offset(const Case *probed, const Probes *probes, const Probe *probe, uint32_t lane,
                      uint32_t occurrence, uint32_t leaf) {
    return lane * probed->resources.items[probes->resource].lane_stride + probe->offset +
           occurrence * probe->size + leaves_size(probe->type, leaf);
}

const Probe *probe_at(const Case *probed, const Probes *probes, uint32_t offset,
                      uint32_t *occurrence, uint32_t *leaf) {
    offset %= probed->resources.items[probes->resource].lane_stride;
    if (probes->list.count == 0)
        return nullptr;
    uint32_t low = 0;
    for (uint32_t high = probes->list.count; high - low > 1;) {
        const uint32_t middle = low + (high - low) / 2;
        *(probes->list.items[middle].offset <= offset ? &low : &high) = middle;
    }
    const Probe *const probe = &probes->list.items[low];
    *occurrence = (offset - probe->offset) / probe->size;
    const uint32_t within = (offset - probe->offset) % probe->size;
    *leaf = 0;
    while (leaves_size(probe->type, *leaf + 1) <= within)
        ++*leaf;
    return probe;
}
