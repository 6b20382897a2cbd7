// Drafts: copying them, and how much is left of one.
#include "reducers/draft.h"

#include "reducers/flow.h"

#include <assert.h>

bool draft_is_simple(const Draft *draft) {
    return draft->test_case.shaders.count == 1 && draft->test_case.steps.count == 1;
}

bool draft_is_flat(const Draft *draft) {
    const Module *const module = draft_shader(draft)->module;
    const Block *const block = module->blocks.items;
    for (uint32_t i = block->first + 1; i < block->last; i++) {
        const Op op = module->instructions[i].op;
        if (!op_is_pure(op) && op != OP_Undef && operations[op].family != FAMILY_META)
            return false;
    }
    return module->blocks.count == 1;
}

bool draft_has_recipe(const Draft *draft) {
    const char *const passes = draft->test_case.passes;
    return passes && (strstr(passes, "-O") || strstr(passes, "--legalize-hlsl"));
}

uint32_t draft_lanes(const Draft *draft) {
    const Case *const test_case = &draft->test_case;
    return draft_is_simple(draft) ? step_lane_count(test_case, &test_case->steps.items[0]) : 1;
}

Draft draft_clone(Arena *arena, const Draft *draft) {
    Draft clone = *draft;
    Arena *const scratch = arena_create();
    Error error;
    const bool decoded =
        case_decode(arena, case_encode(scratch, &draft->test_case), &clone.test_case, &error);
    assert(decoded);
    arena_destroy(scratch);
    const Module *const module = draft_shader(&clone)->module;
    clone.port_bound = MIN(draft->port_bound, module->bound);
    clone.ports = NEW_ARRAY(arena, const Port *, clone.port_bound);
    for (Id id = 0; id < clone.port_bound; id++) {
        if (!draft->ports[id] || !module->ids[id].definition)
            continue;
        Port port = *draft->ports[id];
        const size_t leaves = (size_t)draft_lanes(draft) * module->ids[id].type->leaf_count;
        if (port.values)
            port.values = arena_copy(arena, port.values, leaves * sizeof(uint64_t));
        clone.ports[id] = arena_copy(arena, &port, sizeof port);
    }
    return clone;
}

void draft_set_symptom(Draft *draft, const Case *realised, Symptom symptom) {
    draft->lane = symptom.lane < draft_lanes(draft) ? symptom.lane : 0;
    draft->actual = symptom.actual;
    draft->is_weakened = symptom.is_weakened;
    draft->wrong_pointer = draft->wrong_value = 0;
    const Module *const module = realised->shaders.items[draft->shader].module;
    if (!draft_is_simple(draft) || symptom.store >= module->instruction_count ||
        module->instructions[symptom.store].op != OP_Store)
        return;
    draft->wrong_pointer = module->instructions[symptom.store].operands[0];
    Id value = module->instructions[symptom.store].operands[1];
    while (value >= draft_shader(draft)->module->bound) // an output's own plumbing
        value = module->ids[value].definition->operands[0];
    draft->wrong_value = value;
}

bool type_fits_port(const Type *type) {
    if (!type || type->leaf_count == 0 || type->leaf_count > MAX_PORT_LEAVES)
        return false;
    for (uint32_t leaf = 0; leaf < type->leaf_count; leaf++)
        if (type_leaf(type, leaf)->kind != TYPE_SCALAR)
            return false;
    return true;
}

Id constant_of(Editor *editor, const Type *type, const uint64_t *leaves) {
    if (!type_fits_port(type))
        return editor_intern(editor, SpvOpConstantNull, type->id, NO_WORDS);
    if (type->kind == TYPE_SCALAR)
        return editor_constant(editor, type->scalar,
                               leaves ? *leaves : scalar_from_double(type->scalar, 1));
    Id parts[MAX_PORT_LEAVES];
    for (uint32_t i = 0; i < type->count; i++)
        parts[i] = constant_of(editor, type_child(type, i),
                               leaves ? leaves + type_child_first_leaf(type, i) : nullptr);
    return editor_intern(editor, SpvOpConstantComposite, type->id, (Words){parts, type->count});
}

Op plainest_operation(const Module *module, const Instruction *instruction) {
    const Operation *const operation = &operations[instruction->op];
    const size_t length = strlen(operation->signature);
    if (length < 2 || operation->family == FAMILY_CONVERSION)
        return OP_UNKNOWN;
    const Type *const first = module->ids[instruction->operands[0]].type;
    const bool is_float = scalar_is_float(first->scalar);
    if (operation->family == FAMILY_COMPARISON)
        return length != 3 ? OP_UNKNOWN : is_float ? OP_FOrdLessThan : OP_IEqual;
    if (first->count != module->ids[instruction->result].type->count)
        return OP_UNKNOWN;
    if (first->scalar == SCALAR_BOOL)
        return length == 2 ? OP_LogicalNot : OP_LogicalNotEqual;
    if (length == 2)
        return is_float ? OP_FNegate : OP_Not;
    const Type *const second = module->ids[instruction->operands[1]].type;
    if (second->count != first->count || scalar_is_float(second->scalar) != is_float ||
        scalar_size(second->scalar) != scalar_size(first->scalar))
        return OP_UNKNOWN;
    return is_float ? OP_FAdd : OP_IAdd;
}

bool leaf_is_plain(Scalar scalar, uint64_t bits) {
    return bits == 0 || bits == scalar_from_double(scalar, 1);
}

// An operation outweighs the ports that cutting it leaves, and a loop or a function outweighs the
// branches that dissolving it leaves.
static uint64_t weight(const Draft *draft, const Module *module, const Instruction *instruction) {
    if (module == draft_shader(draft)->module && draft_port(draft, instruction->result))
        return 1 + module->ids[instruction->result].type->leaf_count / 5;
    switch (instruction->op) {
    case OP_Line:
    case OP_NoLine: return 0;
    case OP_Label:
    case OP_Branch:
    case OP_CopyObject: return 2;
    case OP_Function:
    case OP_LoopMerge: return 40;
    case OP_Switch: return 6U + instruction->operand_count;
    default: return plainest_operation(module, instruction) == instruction->op ? 5 : 6;
    }
}

static uint64_t type_cost(const Type *type) {
    if (type->kind == TYPE_VECTOR)
        return type->count;
    if (type->kind != TYPE_SCALAR)
        return type->kind == TYPE_STRUCT ? type->count : 0;
    return (scalar_size(type->scalar) != 4 ? 3U : 0U) + scalar_is_signed(type->scalar);
}

static void add_module_cost(const Draft *draft, const Module *module, Cost *cost) {
    for (uint32_t i = 0; i < module->instruction_count; i++) {
        const Instruction *const instruction = &module->instructions[i];
        const IdInfo *const info = &module->ids[instruction->result];
        cost->parts[COST_DECLARATIONS] += hint_operand(instruction) != NONE;
        if (i >= module->first_function || instruction->opcode == SpvOpSpecConstantOp)
            cost->parts[COST_CODE] += weight(draft, module, instruction);
        else if (operations[instruction->op].family == FAMILY_TYPE && info->type)
            cost->parts[COST_TYPES] += type_cost(info->type);
        else if (instruction->op == OP_Constant && info->type)
            cost->parts[COST_DATA] += !leaf_is_plain(info->type->scalar, info->bits);
        else if (instruction->op >= OP_SpecConstantTrue && instruction->op <= OP_SpecConstant)
            cost->parts[COST_DECLARATIONS]++;
    }
    cost->parts[COST_DECLARATIONS] += module->words.count;
}

static uint64_t port_data_cost(const Draft *draft) {
    const Module *const module = draft_shader(draft)->module;
    uint64_t cost = 0;
    for (Id id = 0; id < MIN(draft->port_bound, module->bound); id++) {
        if (!draft_is_input(draft, id) || !module->ids[id].definition)
            continue;
        const Type *const type = module->ids[id].type;
        for (uint32_t i = 0; i < draft_lanes(draft) * type->leaf_count; i++)
            cost += !leaf_is_plain(type_leaf(type, i % type->leaf_count)->scalar,
                                   draft->ports[id]->values[i]);
    }
    return cost;
}

static uint64_t resource_cost(const Resource *resource) {
    const Sampler *const sampler = &resource->sampler;
    uint64_t cost = resource->image.levels;
    if (resource->kind == RESOURCE_SAMPLER)
        cost += (uint64_t)sampler->mag_filter + sampler->min_filter + sampler->mipmap_mode +
                sampler->address[0] + sampler->address[1] + sampler->address[2];
    for (size_t i = 0; i < resource->data.size; i++)
        cost += resource->data.data[i] != 0;
    return cost;
}

Cost draft_cost(const Draft *draft) {
    const Case *const test_case = &draft->test_case;
    Cost cost = {{[COST_STEPS] = test_case->steps.count + test_case->shaders.count,
                  [COST_WEAKENED] = draft->is_weakened,
                  [COST_DATA] = port_data_cost(draft)}};
    // Choices and source text are judged by their code alone, whatever lanes come with it.
    const bool has_source =
        draft_shader(draft)->glsl || test_case->choices.streams[STREAM_STRUCTURE].size;
    cost.parts[COST_LANES] =
        has_source ? UINT64_MAX : 2ULL * draft_lanes(draft) + (draft_shader(draft)->stage != 0);
    cost.parts[COST_NOT_FLAT] = has_source || !draft_is_flat(draft);
    for (uint32_t i = 0; i < test_case->shaders.count; i++) {
        const Shader *const shader = &test_case->shaders.items[i];
        add_module_cost(draft, shader->module, &cost);
        cost.parts[COST_SOURCE] += shader->glsl ? strlen(shader->glsl) : 0;
    }
    const Bytes spelling = test_case->choices.streams[STREAM_SPELLING];
    cost.parts[COST_UNEVEN_SPELLING] =
        spelling.size > 1 && memcmp(spelling.data, spelling.data + 1, spelling.size - 1) != 0;
    // A recipe such as -O counts as more than the passes that it stands for.
    cost.parts[COST_PASSES] = draft_has_recipe(draft) ? UINT32_MAX : 0;
    for (const char *at = test_case->passes; at && *at; at++)
        cost.parts[COST_PASSES] += *at == ' ';
    for (uint32_t i = 0; i < test_case->resources.count; i++)
        cost.parts[COST_DATA] += resource_cost(&test_case->resources.items[i]);
    for (uint32_t stream = 0; stream < STREAM_COUNT; stream++)
        for (size_t i = 0; i < test_case->choices.streams[stream].size; i++)
            cost.parts[COST_DATA] += 256U + test_case->choices.streams[stream].data[i];
    return cost;
}

bool cost_is_lower(const Cost *first, const Cost *second) {
    for (uint32_t i = 0; i < COST_COUNT; i++)
        if (first->parts[i] != second->parts[i])
            return first->parts[i] < second->parts[i];
    return false;
}
