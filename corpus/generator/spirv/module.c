// Everything outside functions: capabilities, modes, buffers and the other global variables.
#include "corpus/generator/spirv/printer.h"

void spirv_require(Printer *printer, SpvCapability capability, const char *extension,
                   uint32_t core_minor) {
    editor_capability(printer->editor, capability);
    if (!has_version(printer, core_minor))
        editor_extension(printer->editor, extension);
}

static SpvStorageClass buffer_class(const Printer *printer, const Buffer *buffer) {
    if (buffer->role == BUFFER_PUSH_CONSTANTS)
        return SpvStorageClassPushConstant;
    return buffer->is_uniform_block || printer->style.buffer_blocks ? SpvStorageClassUniform
                                                                    : SpvStorageClassStorageBuffer;
}

SpvStorageClass spirv_storage_class(const Printer *printer, const Symbol *symbol) {
    switch (symbol->home) {
    case HOME_PRIVATE: return SpvStorageClassPrivate;
    case HOME_WORKGROUP: return SpvStorageClassWorkgroup;
    case HOME_BUFFER: return buffer_class(printer, symbol->buffer);
    case HOME_INPUT: return SpvStorageClassInput;
    case HOME_OUTPUT: return SpvStorageClassOutput;
    case HOME_IMAGE: return SpvStorageClassUniformConstant;
    default: return SpvStorageClassFunction;
    }
}

static Id declare_variable(Printer *printer, SpvStorageClass storage, Id type, Id initialiser,
                           const char *name) {
    const Id pointer = editor_pointer_type(printer->editor, storage, type);
    const Id id = editor_declare(printer->editor, SpvOpVariable, pointer,
                                 initialiser ? WORDS(storage, initialiser) : WORDS(storage));
    editor_name(printer->editor, id, name);
    if (has_version(printer, 4) || storage == SpvStorageClassInput ||
        storage == SpvStorageClassOutput)
        LIST_PUSH(printer->arena, &printer->interface, id);
    return id;
}

static void bind(Printer *printer, Id variable, uint32_t binding) {
    editor_decorate(printer->editor, variable, SpvDecorationDescriptorSet, WORDS(0));
    editor_decorate(printer->editor, variable, SpvDecorationBinding, WORDS(binding));
}

static void require_narrow_storage(Printer *printer, const Buffer *buffer, uint32_t scalars) {
    const bool uniform = buffer_class(printer, buffer) == SpvStorageClassUniform;
    if (scalars & (1 << SCALAR_I8 | 1 << SCALAR_U8))
        spirv_require(printer,
                      uniform ? SpvCapabilityUniformAndStorageBuffer8BitAccess
                              : SpvCapabilityStorageBuffer8BitAccess,
                      "SPV_KHR_8bit_storage", 5);
    if (scalars & (1 << SCALAR_I16 | 1 << SCALAR_U16 | 1 << SCALAR_F16))
        spirv_require(printer,
                      buffer->is_uniform_block ? SpvCapabilityUniformAndStorageBuffer16BitAccess
                                               : SpvCapabilityStorageBuffer16BitAccess,
                      "SPV_KHR_16bit_storage", 3);
}

static Id declare_members(Printer *printer, const Buffer *buffer) {
    const Symbols *members = &buffer->members;
    Id *types = NEW_ARRAY(printer->arena, Id, members->count);
    for (uint32_t i = 0; i < members->count; i++) {
        types[i] = spirv_type(printer, members->items[i]->shape, buffer);
        require_narrow_storage(printer, buffer, members->items[i]->shape->scalars);
    }
    const Id id =
        editor_declare(printer->editor, SpvOpTypeStruct, 0, (Words){types, members->count});
    for (uint32_t i = 0; i < members->count; i++) {
        const Symbol *member = members->items[i];
        spirv_lay_out_member(printer, id, i, member->shape, buffer, member->offset);
        editor_add_text(printer->editor, SECTION_NAMES, SpvOpMemberName, WORDS(id, i), member->name,
                        NO_WORDS);
        printer->storage[member->index] = (Storage){.slot = NONE, .in_memory = true};
    }
    return id;
}

static void declare_buffer(Printer *printer, const Buffer *buffer) {
    static const SpvDecoration qualifiers[] = {SpvDecorationNonWritable, SpvDecorationRestrict,
                                               SpvDecorationCoherent, SpvDecorationVolatile};
    Editor *editor = printer->editor;
    const SpvStorageClass storage = buffer_class(printer, buffer);
    Id block = declare_members(printer, buffer);
    if (buffer_is_per_lane(buffer)) {
        const Id records = editor_declare(editor, SpvOpTypeRuntimeArray, 0, WORDS(block));
        editor_decorate(editor, records, SpvDecorationArrayStride,
                        WORDS(buffer_record_size(buffer)));
        block = editor_declare(editor, SpvOpTypeStruct, 0, WORDS(records));
        editor_decorate_member(editor, block, 0, SpvDecorationOffset, WORDS(0));
    }
    const bool is_buffer_block = storage == SpvStorageClassUniform && !buffer->is_uniform_block;
    editor_decorate(editor, block, is_buffer_block ? SpvDecorationBufferBlock : SpvDecorationBlock,
                    NO_WORDS);
    for (uint32_t bit = 0; bit < COUNT_OF(qualifiers); bit++)
        for (uint32_t i = 0; buffer->qualifiers >> bit & 1 &&
                             i < (buffer_is_per_lane(buffer) ? 1 : buffer->members.count);
             i++)
            editor_decorate_member(editor, block, i, qualifiers[bit], NO_WORDS);
    if (storage == SpvStorageClassStorageBuffer && !has_version(printer, 3))
        editor_extension(editor, "SPV_KHR_storage_buffer_storage_class");
    const Id id = printer->buffers[buffer->role] =
        declare_variable(printer, storage, block, 0, buffer_name(buffer));
    if (buffer->role != BUFFER_PUSH_CONSTANTS)
        bind(printer, id, buffer->role);
}

static Id declare_specialisation_constant(Printer *printer, const Symbol *symbol) {
    const Scalar scalar = symbol->shape->scalar;
    const Id type = spirv_type(printer, symbol->shape, nullptr);
    const uint64_t raw = symbol->initialiser->bits;
    const uint64_t bits =
        scalar_is_signed(scalar) ? (uint64_t)scalar_sign_extend(scalar, raw) : raw;
    const uint32_t halves[] = {(uint32_t)bits, (uint32_t)(bits >> 32)};
    const Id id =
        scalar == SCALAR_BOOL
            ? editor_declare(printer->editor, bits ? SpvOpSpecConstantTrue : SpvOpSpecConstantFalse,
                             type, NO_WORDS)
            : editor_declare(printer->editor, SpvOpSpecConstant, type,
                             (Words){halves, scalar_size(scalar) == 8 ? 2 : 1});
    editor_decorate(printer->editor, id, SpvDecorationSpecId, WORDS(symbol->position));
    editor_name(printer->editor, id, symbol->name);
    spirv_note_constant(printer, id);
    return id;
}

static void decorate_interface(Printer *printer, const Symbol *symbol, Id id) {
    Editor *editor = printer->editor;
    if (symbol->builtin == SpvBuiltInMax)
        editor_decorate(editor, id, SpvDecorationLocation, WORDS(symbol->position));
    else
        editor_decorate(editor, id, SpvDecorationBuiltIn, WORDS(symbol->builtin));
    const bool is_view = symbol->builtin == SpvBuiltInViewIndex;
    if (is_view)
        editor_capability(editor, SpvCapabilityMultiView);
    if (symbol->interpolation == INTERPOLATE_FLAT ||
        (is_view && printer->program->stage == STAGE_FRAGMENT))
        editor_decorate(editor, id, SpvDecorationFlat, NO_WORDS);
    if (symbol->interpolation == INTERPOLATE_LINEAR)
        editor_decorate(editor, id, SpvDecorationNoPerspective, NO_WORDS);
}

static void declare_global(Printer *printer, const Symbol *symbol) {
    Storage *storage = &printer->storage[symbol->index];
    *storage = (Storage){.slot = NONE, .in_memory = symbol->home != HOME_SPECIALISATION};
    if (!storage->in_memory) {
        storage->id = declare_specialisation_constant(printer, symbol);
        return;
    }
    const Id initialiser = symbol->initialiser ? spirv_constant(printer, symbol->initialiser) : 0;
    const Id type = symbol->texture ? spirv_handle_type(printer, symbol)
                                    : spirv_type(printer, symbol->shape, nullptr);
    storage->id = declare_variable(printer, spirv_storage_class(printer, symbol), type, initialiser,
                                   symbol->name);
    if (symbol->texture)
        bind(printer, storage->id, symbol->position);
    if (symbol->texture && symbol->texture->use == USE_STORAGE)
        editor_decorate(printer->editor, storage->id,
                        symbol->texture->is_written ? SpvDecorationNonReadable
                                                    : SpvDecorationNonWritable,
                        NO_WORDS);
    if (symbol->home == HOME_INPUT || symbol->home == HOME_OUTPUT)
        decorate_interface(printer, symbol, storage->id);
}

static void add_float_modes(Printer *printer, Id main_id) {
    static const struct {
        SpvExecutionMode mode;
        SpvCapability capability;
    } modes[] = {
        {SpvExecutionModeDenormPreserve, SpvCapabilityDenormPreserve},
        {SpvExecutionModeDenormFlushToZero, SpvCapabilityDenormFlushToZero},
        {SpvExecutionModeSignedZeroInfNanPreserve, SpvCapabilitySignedZeroInfNanPreserve},
        {SpvExecutionModeRoundingModeRTE, SpvCapabilityRoundingModeRTE},
        {SpvExecutionModeRoundingModeRTZ, SpvCapabilityRoundingModeRTZ},
    };
    for (uint32_t width = 0; width < 3; width++)
        for (uint32_t bit = 0; bit < COUNT_OF(modes); bit++)
            if (printer->program->float_modes[width] >> bit & 1) {
                spirv_require(printer, modes[bit].capability, "SPV_KHR_float_controls", 4);
                editor_add(printer->editor, SECTION_MODES, SpvOpExecutionMode,
                           WORDS(main_id, modes[bit].mode, 16U << width));
            }
}

static void add_entry_point(Printer *printer) {
    static const SpvExecutionModel models[] = {[STAGE_COMPUTE] = SpvExecutionModelGLCompute,
                                               [STAGE_VERTEX] = SpvExecutionModelVertex,
                                               [STAGE_FRAGMENT] = SpvExecutionModelFragment};
    const Program *program = printer->program;
    Editor *editor = printer->editor;
    const Id main_id = printer->functions[program->routines.count - 1];
    const uint32_t *size = program->local_size;
    editor_add_text(editor, SECTION_ENTRY_POINTS, SpvOpEntryPoint,
                    WORDS(models[program->stage], main_id), "main",
                    (Words){printer->interface.items, printer->interface.count});
    if (program->stage == STAGE_COMPUTE)
        editor_add(editor, SECTION_MODES, SpvOpExecutionMode,
                   WORDS(main_id, SpvExecutionModeLocalSize, size[0], size[1], size[2]));
    if (program->stage == STAGE_FRAGMENT)
        editor_add(editor, SECTION_MODES, SpvOpExecutionMode,
                   WORDS(main_id, SpvExecutionModeOriginUpperLeft));
    for (uint32_t i = 0; i < program->globals.count; i++)
        if (program->globals.items[i]->builtin == SpvBuiltInFragDepth)
            editor_add(editor, SECTION_MODES, SpvOpExecutionMode,
                       WORDS(main_id, SpvExecutionModeDepthReplacing));
    add_float_modes(printer, main_id);
}

static Style draw_style(Chooser *chooser, const Program *program) {
    static const uint8_t ssa_percents[] = {100, 100, 100, 0, 0, 50, 80};
    static const uint8_t oddity_percents[] = {0, 3, 10, 25};
    Style style;
    style.ssa_percent = CHOOSE_FROM(chooser, ssa_percents);
    style.select_percent = (uint8_t)(100 - 25 * choose(chooser, 5));
    style.oddity_percent = CHOOSE_FROM(chooser, oddity_percents);
    style.loads_first = choose_percent(chooser, 75);
    style.buffer_blocks =
        choose_percent(chooser, program->version < SPIRV_VERSION(1, 3) ? 85 : 15) &&
        program->version <= SPIRV_VERSION(1, 3);
    return style;
}

Words program_print_spirv(Arena *arena, const Program *program, Chooser *spelling) {
    Printer printer = {.arena = arena,
                       .editor = editor_create(arena, program->version),
                       .program = program,
                       .chooser = spelling,
                       .style = draw_style(spelling, program),
                       .storage = NEW_ARRAY(arena, Storage, program->symbol_count),
                       .functions = NEW_ARRAY(arena, Id, program->routines.count)};
    for (uint32_t i = 0; i < COUNT_OF(printer.types); i++)
        printer.types[i] = NEW_ARRAY(arena, Id, program->shapes.all.count);
    for (BufferRole role = 0; role < BUFFER_COUNT; role++)
        if (program->buffers[role].members.count)
            declare_buffer(&printer, &program->buffers[role]);
    for (uint32_t i = 0; i < program->globals.count; i++)
        declare_global(&printer, program->globals.items[i]);
    for (uint32_t i = 0; i < program->routines.count; i++)
        spirv_routine(&printer, program->routines.items[i]);
    add_entry_point(&printer);
    return editor_write(printer.editor);
}
