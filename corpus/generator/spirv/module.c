// Everything outside functions: capabilities, modes, buffers and the other global variables.
#include "core/spirv_tools.h"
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
    if (buffer->reach == REACH_BY_ADDRESS)
        return SpvStorageClassPhysicalStorageBuffer;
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
    if (printer->style.has_names)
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
        if (printer->style.has_names)
            editor_add_text(printer->editor, SECTION_NAMES, SpvOpMemberName, WORDS(id, i),
                            member->name, NO_WORDS);
        printer->storage[member->index] = (Storage){.slot = NONE, .in_memory = true};
    }
    return id;
}

// A block that holds the address of another: as a pointer, two words or one long one.
static Id declare_address(Printer *printer, Id block) {
    Editor *editor = printer->editor;
    spirv_require(printer, SpvCapabilityPhysicalStorageBufferAddresses,
                  "SPV_KHR_physical_storage_buffer", 5);
    printer->addressed_block =
        editor_pointer_type(editor, SpvStorageClassPhysicalStorageBuffer, block);
    const uint32_t form = printer->program->is_glsl ? 0 : choose(printer->chooser, 3);
    printer->address_type = form == 0 ? printer->addressed_block
                            : form == 1 && printer->program->computed_scalars >> SCALAR_U64 & 1
                                ? spirv_plain_type(printer, SCALAR_U64, 1)
                                : spirv_plain_type(printer, SCALAR_U32, 2);
    const Id holder = editor_declare(editor, SpvOpTypeStruct, 0, WORDS(printer->address_type));
    editor_decorate(editor, holder, SpvDecorationBlock, NO_WORDS);
    editor_decorate_member(editor, holder, 0, SpvDecorationOffset, WORDS(0));
    editor_decorate_member(editor, holder, 0, SpvDecorationNonWritable, NO_WORDS);
    return holder;
}

static void declare_buffer(Printer *printer, const Buffer *buffer) {
    static const SpvDecoration qualifiers[] = {SpvDecorationNonWritable, SpvDecorationRestrict,
                                               SpvDecorationCoherent, SpvDecorationVolatile};
    Editor *editor = printer->editor;
    SpvStorageClass storage = buffer_class(printer, buffer);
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
    if (buffer->reach == REACH_IN_ARRAY)
        block = editor_declare(editor, SpvOpTypeArray, 0,
                               WORDS(block, editor_constant(editor, SCALAR_U32, 2)));
    if (buffer->reach == REACH_BY_ADDRESS) {
        block = declare_address(printer, block);
        storage = SpvStorageClassStorageBuffer;
    }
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
    if (printer->style.has_names)
        editor_name(printer->editor, id, symbol->name);
    spirv_note_constant(printer, id);
    return id;
}

static void decorate_interface(Printer *printer, const Symbol *symbol, Id id) {
    Editor *editor = printer->editor;
    const Builtin *builtin = symbol->builtin;
    if (builtin)
        editor_decorate(editor, id, SpvDecorationBuiltIn, WORDS(builtin->spirv));
    else
        editor_decorate(editor, id, SpvDecorationLocation, WORDS(symbol->position));
    if (builtin && builtin->capability)
        editor_capability(editor, builtin->capability);
    if (symbol->offset)
        editor_decorate(editor, id, SpvDecorationComponent, WORDS(symbol->offset / 4));
    if (scalar_width(symbol->shape->scalar) == 16)
        spirv_require(printer, SpvCapabilityStorageInputOutput16, "SPV_KHR_16bit_storage", 3);
    if (symbol->interpolation == INTERPOLATE_FLAT ||
        (symbol_is_builtin(symbol, SpvBuiltInViewIndex) &&
         printer->program->stage == STAGE_FRAGMENT))
        editor_decorate(editor, id, SpvDecorationFlat, NO_WORDS);
    if (symbol->interpolation == INTERPOLATE_LINEAR)
        editor_decorate(editor, id, SpvDecorationNoPerspective, NO_WORDS);
    if (symbol->home == HOME_OUTPUT && printer->program->stage == STAGE_VERTEX &&
        spell_oddly(printer))
        editor_decorate(editor, id, SpvDecorationInvariant, NO_WORDS);
}

static void declare_texture(Printer *printer, const Symbol *symbol, Storage *storage) {
    Editor *editor = printer->editor;
    const Texture *texture = symbol->texture;
    Id type = spirv_handle_type(printer, symbol);
    if (texture->descriptors > 1)
        type =
            editor_intern(editor, SpvOpTypeArray, 0,
                          WORDS(type, editor_constant(editor, SCALAR_U32, texture->descriptors)));
    storage->id = declare_variable(printer, SpvStorageClassUniformConstant, type, 0, symbol->name);
    bind(printer, storage->id, symbol->position);
    if (texture->is_apart) {
        storage->sampler =
            declare_variable(printer, SpvStorageClassUniformConstant,
                             editor_intern(editor, SpvOpTypeSampler, 0, NO_WORDS), 0,
                             arena_printf(printer->arena, "%s_sampler", symbol->name));
        bind(printer, storage->sampler, symbol->position + 1);
    }
    if (texture->use == USE_ATTACHMENT)
        editor_decorate(editor, storage->id, SpvDecorationInputAttachmentIndex,
                        WORDS(symbol->offset));
    if (texture->use == USE_STORAGE && texture->is_read != texture->is_written)
        editor_decorate(editor, storage->id,
                        texture->is_written ? SpvDecorationNonReadable : SpvDecorationNonWritable,
                        NO_WORDS);
}

static void declare_global(Printer *printer, const Symbol *symbol) {
    Storage *storage = &printer->storage[symbol->index];
    *storage = (Storage){.slot = NONE, .in_memory = symbol->home != HOME_SPECIALISATION};
    if (!storage->in_memory) {
        storage->id = declare_specialisation_constant(printer, symbol);
    } else if (symbol->texture) {
        declare_texture(printer, symbol, storage);
    } else {
        const Id initialiser =
            symbol->initialiser ? spirv_constant(printer, symbol->initialiser) : 0;
        storage->id = declare_variable(printer, spirv_storage_class(printer, symbol),
                                       spirv_type(printer, symbol->shape, nullptr), initialiser,
                                       symbol->name);
    }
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
        if (symbol_is_builtin(program->globals.items[i], SpvBuiltInFragDepth))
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
    style.has_names = choose_percent(chooser, 12) || program->is_glsl;
    const bool is_modern =
        program->version >= SPIRV_VERSION(1, 6); // and so has non-semantic instructions
    style.debug = !choose_percent(chooser, is_modern ? 20 : 4) || program->is_glsl ? DEBUG_NONE
                  : is_modern ? DEBUG_NON_SEMANTIC
                              : DEBUG_LINES;
    style.loads_first = choose_percent(chooser, 75);
    style.buffer_blocks =
        choose_percent(chooser, program->version < SPIRV_VERSION(1, 3) ? 85 : 15) &&
        program->version <= SPIRV_VERSION(1, 3) && !program->has_variable_pointers;
    return style;
}

static Words with_physical_addresses(Arena *arena, Words words) {
    uint32_t *copy = arena_copy(arena, words.data, words.count * sizeof(uint32_t));
    uint32_t at = HEADER_WORDS;
    while ((copy[at] & SpvOpCodeMask) != SpvOpMemoryModel)
        at += copy[at] >> SpvWordCountShift;
    copy[at + 1] = SpvAddressingModelPhysicalStorageBuffer64;
    return (Words){copy, words.count};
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
    spirv_debug_module(&printer);
    for (BufferRole role = 0; role < BUFFER_COUNT; role++)
        if (program->buffers[role].members.count)
            declare_buffer(&printer, &program->buffers[role]);
    for (uint32_t i = 0; i < program->globals.count; i++)
        declare_global(&printer, program->globals.items[i]);
    for (uint32_t i = 0; i < program->routines.count; i++)
        spirv_routine(&printer, program->routines.items[i]);
    add_entry_point(&printer);
    const Words words = editor_write(printer.editor);
    return printer.addressed_block ? with_physical_addresses(arena, words) : words;
}
