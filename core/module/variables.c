// Sorts global variables by what backs them, and lays stage variables out in the lane's record by
// the rules of Vulkan's "Location and Component Assignment".
#include "core/limits.h"
#include "core/module/parser.h"
#include "core/record.h"

static uint32_t decoration(const Parser *parser, Id id, uint32_t member, SpvDecoration kind,
                           uint32_t absent) {
    return module_decoration(parser->module, id, member, kind, absent);
}

static uint32_t whole_locations(uint32_t size) {
    return saturate(((uint64_t)size + RECORD_LOCATION_BYTES - 1) / RECORD_LOCATION_BYTES *
                    RECORD_LOCATION_BYTES);
}

static uint32_t location_offset(uint32_t location) {
    return saturate(RECORD_LOCATIONS + (uint64_t)location * RECORD_LOCATION_BYTES);
}

static const Layout *located_layout(Arena *arena, const Type *type) {
    if (!type_is_composite(type) || type->leaf_count == 0)
        return type->decorated;
    if (type->kind == TYPE_VECTOR)
        return layout_repeat(arena, type, type->element->decorated, type->element->packed->size);
    if (type->kind != TYPE_STRUCT) {
        const Layout *const element = located_layout(arena, type->element);
        return layout_repeat(arena, type, element, whole_locations(element->size));
    }
    MemberLayout *const members = NEW_ARRAY(arena, MemberLayout, type->count);
    uint32_t offset = 0;
    for (uint32_t i = 0; i < type->count; i++) {
        members[i] = (MemberLayout){offset, located_layout(arena, type->members[i].type)};
        offset = saturate((uint64_t)offset + whole_locations(members[i].layout->size));
    }
    return layout_members(arena, type, members);
}

// NONE for a built-in that no record holds, or that is too large for its place.
static uint32_t builtin_offset(SpvBuiltIn builtin, const Type *type) {
    static const struct {
        SpvBuiltIn builtin;
        uint32_t offset, size;
    } places[] = {
        {SpvBuiltInPointSize, RECORD_POINT_SIZE, 4},
        {SpvBuiltInFragDepth, RECORD_FRAG_DEPTH, 4},
        {SpvBuiltInSampleMask, RECORD_SAMPLE_MASK, 4},
        {SpvBuiltInPosition, RECORD_POSITION, 16},
        {SpvBuiltInClipDistance, RECORD_CLIP_DISTANCE, 32},
        {SpvBuiltInCullDistance, RECORD_CULL_DISTANCE, 32},
        {SpvBuiltInLayer, RECORD_LAYER, 4},
        {SpvBuiltInViewportIndex, RECORD_VIEWPORT_INDEX, 4},
        {SpvBuiltInFragStencilRefEXT, RECORD_STENCIL_REFERENCE, 4},
        {SpvBuiltInPrimitiveShadingRateKHR, RECORD_SHADING_RATE, 4},
    };
    for (size_t i = 0; i < COUNT_OF(places); i++)
        if (places[i].builtin == builtin && type->decorated->size <= places[i].size)
            return places[i].offset;
    return NONE;
}

// A block's members may each name a location or a built-in, so their offsets are the record's own.
static bool place_block(Parser *parser, Variable *variable) {
    const Type *const type = variable->type;
    MemberLayout *const members = NEW_ARRAY(parser->arena, MemberLayout, type->count);
    uint32_t next = location_offset(variable->location);
    for (uint32_t i = 0; i < type->count; i++) {
        const Member *const member = &type->members[i];
        if (member->builtin != SpvBuiltInMax) {
            members[i] = (MemberLayout){builtin_offset(member->builtin, member->type),
                                        member->type->decorated};
            if (variable->kind == VARIABLE_INPUT)
                return false;
            continue;
        }
        const uint32_t location = decoration(parser, type->id, i, SpvDecorationLocation, NONE);
        if (location != NONE)
            next = location_offset(location);
        const uint32_t component = decoration(parser, type->id, i, SpvDecorationComponent, 0) % 4;
        members[i] = (MemberLayout){saturate((uint64_t)next + 4 * component),
                                    located_layout(parser->arena, member->type)};
        next = saturate((uint64_t)next + whole_locations(members[i].layout->size));
    }
    variable->layout = layout_members(parser->arena, type, members);
    return true;
}

static bool place_in_record(Parser *parser, Variable *variable) {
    if (variable->type->leaf_count > 4 * LIMIT_LOCATIONS)
        return false;
    if (variable->builtin != SpvBuiltInMax) {
        variable->layout = variable->type->decorated;
        variable->record_offset = builtin_offset(variable->builtin, variable->type);
    } else if (variable->type->kind == TYPE_STRUCT) {
        if (!place_block(parser, variable))
            return false;
    } else {
        const Id id = variable->id;
        const bool second = decoration(parser, id, NONE, SpvDecorationIndex, 0) == 1;
        variable->layout = located_layout(parser->arena, variable->type);
        variable->record_offset =
            saturate((uint64_t)location_offset(variable->location) +
                     (second ? RECORD_SECOND_SOURCE * RECORD_LOCATION_BYTES : 0) +
                     4 * (decoration(parser, id, NONE, SpvDecorationComponent, 0) % 4));
    }
    parser->ids[variable->id].layout = variable->layout;
    return (uint64_t)variable->record_offset + variable->layout->size <=
           location_offset(LIMIT_LOCATIONS);
}

static VariableKind classify(const Parser *parser, const Variable *variable,
                             SpvStorageClass storage) {
    const TypeKind kind = variable->type->kind;
    if (kind == TYPE_UNSUPPORTED)
        return VARIABLE_UNSUPPORTED;
    switch (storage) {
    case SpvStorageClassPrivate: return VARIABLE_PRIVATE;
    case SpvStorageClassWorkgroup: return VARIABLE_WORKGROUP;
    case SpvStorageClassInput:
        return variable->builtin == SpvBuiltInMax ? VARIABLE_INPUT : VARIABLE_BUILTIN_INPUT;
    case SpvStorageClassOutput: return VARIABLE_OUTPUT;
    case SpvStorageClassPushConstant: return VARIABLE_PUSH_CONSTANTS;
    case SpvStorageClassStorageBuffer:
        return kind == TYPE_STRUCT ? VARIABLE_STORAGE_BUFFER : VARIABLE_UNSUPPORTED;
    case SpvStorageClassUniform:
        if (kind != TYPE_STRUCT)
            return VARIABLE_UNSUPPORTED;
        return parser->ids[variable->type->id].flags & ID_BUFFER_BLOCK ? VARIABLE_STORAGE_BUFFER
                                                                       : VARIABLE_UNIFORM_BUFFER;
    case SpvStorageClassUniformConstant:
        return kind >= TYPE_IMAGE && kind <= TYPE_SAMPLED_IMAGE ? VARIABLE_HANDLE
                                                                : VARIABLE_UNSUPPORTED;
    default: return VARIABLE_UNSUPPORTED;
    }
}

void parse_variable(Parser *parser, const Instruction *instruction) {
    const Id id = instruction->result;
    IdInfo *const info = &parser->ids[id];
    if (!info->layout)
        malformed(parser, "the type of the variable %%%u is no pointer", id);
    const SpvStorageClass storage = info->type->storage;
    Variable variable = {
        .id = id,
        .type = info->layout->type,
        .layout = info->layout,
        .descriptor_count = 1,
        .set = decoration(parser, id, NONE, SpvDecorationDescriptorSet, NONE),
        .binding = decoration(parser, id, NONE, SpvDecorationBinding, NONE),
        .location = decoration(parser, id, NONE, SpvDecorationLocation, NONE),
        .builtin = (SpvBuiltIn)decoration(parser, id, NONE, SpvDecorationBuiltIn, SpvBuiltInMax),
        .initialiser = instruction->operand_count > 1 ? instruction->operands[1] : 0};
    const bool is_descriptor = storage == SpvStorageClassUniform ||
                               storage == SpvStorageClassStorageBuffer ||
                               storage == SpvStorageClassUniformConstant;
    if (is_descriptor &&
        (variable.type->kind == TYPE_ARRAY || variable.type->kind == TYPE_RUNTIME_ARRAY)) {
        variable.is_descriptor_array = true;
        variable.descriptor_count = variable.type->count;
        variable.layout = variable.layout->element;
        variable.type = variable.layout->type;
    }
    const char *const block_name =
        variable.type->kind == TYPE_STRUCT ? parser->ids[variable.type->id].name : nullptr;
    variable.name = info->name && info->name[0] ? info->name : block_name ? block_name : "";
    variable.kind = classify(parser, &variable, storage);
    if ((variable.kind == VARIABLE_INPUT || variable.kind == VARIABLE_OUTPUT) &&
        !place_in_record(parser, &variable))
        variable.kind = VARIABLE_UNSUPPORTED;
    info->index = parser->module->variables.count;
    info->flags |= ID_GLOBAL_VARIABLE;
    LIST_PUSH(parser->arena, &parser->module->variables, variable);
}

const Variable *module_variable(const Module *module, Id id) {
    return id < module->bound && module->ids[id].flags & ID_GLOBAL_VARIABLE
               ? &module->variables.items[module->ids[id].index]
               : nullptr;
}
