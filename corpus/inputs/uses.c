// Finds how inputs are used. A first pass makes each load, access chain and extraction share the
// node of what it reads. Then hints start at the instructions that care, such as a division, and
// flow backwards from results to operands for a few rounds.
#include "corpus/inputs/uses.h"

#include <math.h>

enum {
    ROUNDS = 4,
    COPY_BUDGET = 1 << 19, // nodes visited by copies, which recursive types could make endless
    MAX_COPY_DEPTH = 32,
    RUNTIME_LIMIT = 1024, // the least length of a runtime array
    TEXEL_LIMIT = 4,      // below every extent and layer count of a drawn image
    MAX_CONSTANTS = 256,
};

typedef struct {
    Arena *arena;
    const Module *module;
    Uses uses;
    const Type *nothing; // for ids that have no type
    bool *ends_loop;     // by label: it is the merge block of a loop
    uint32_t budget;
} Analysis;

static Use *node(Analysis *analysis, Id id) {
    Use **slot = &analysis->uses.by_id[id < analysis->module->bound ? id : 0];
    if (!*slot) {
        const Type *type = analysis->module->ids[slot - analysis->uses.by_id].type;
        *slot = use_create(analysis->arena, type ? type : analysis->nothing);
    }
    return *slot;
}

static Id operand(const Instruction *instruction, uint32_t index) {
    return index < instruction->operand_count ? instruction->operands[index] : 0;
}

static Use *operand_node(Analysis *analysis, const Instruction *instruction, uint32_t index) {
    return node(analysis, operand(instruction, index));
}

static Use *pointee(Analysis *analysis, Id pointer) {
    return use_grow(analysis->arena, node(analysis, pointer), 0);
}

static const Instruction *definition(const Analysis *analysis, Id id) {
    return id < analysis->module->bound ? analysis->module->ids[id].definition : nullptr;
}

// A scalar constant, or one component of a vector of them, through swizzles and extractions.
static bool constant_at(const Analysis *analysis, Id id, uint32_t component, Constant *constant) {
    const Instruction *found = definition(analysis, id);
    if (found && found->op == OP_VectorShuffle && operand(found, 0) == operand(found, 1)) {
        component = operand(found, 2 + component);
        found = definition(analysis, operand(found, 0));
    } else if (found && found->op == OP_CompositeExtract && found->operand_count == 2) {
        const Instruction *whole = definition(analysis, operand(found, 0));
        if (whole && whole->op == OP_ConstantComposite)
            found = definition(analysis, operand(whole, operand(found, 1)));
    }
    if (found && (found->op == OP_ConstantComposite ||
                  (found->op == OP_CompositeConstruct &&
                   found->operand_count == analysis->module->ids[found->result].type->count)))
        found = definition(analysis, operand(found, component));
    if (!found || (found->op != OP_Constant && found->op != OP_ConstantNull))
        return false;
    const IdInfo *info = &analysis->module->ids[found->result];
    *constant = (Constant){info->type->scalar, found->op == OP_Constant ? info->bits : 0};
    return true;
}

static bool varies(const Use *use) {
    while (use && !use->varies)
        use = use->parent;
    return use != nullptr;
}

static void mark(Use *use, uint32_t flags, uint32_t limit) {
    hints_merge(&use->hints, &(Hints){.flags = flags, .limit = limit});
}

// --- Sharing nodes

static Use *follow_index(Analysis *analysis, Use *use, Id index) {
    Constant constant;
    const TypeKind kind = use->type->kind;
    if (constant_at(analysis, index, 0, &constant)) {
        use->reach = MAX(use->reach, (uint32_t)MIN(constant.bits, INT32_MAX) + 1);
        return use_grow(analysis->arena, use, (uint32_t)constant.bits);
    }
    mark(node(analysis, index), 0, kind == TYPE_RUNTIME_ARRAY ? RUNTIME_LIMIT : use->type->count);
    return kind == TYPE_VECTOR ? use : use_grow(analysis->arena, use, 0);
}

static void share_access_chain(Analysis *analysis, const Instruction *chain) {
    Use *use = pointee(analysis, operand(chain, 0));
    uint32_t first = 1;
    if (chain->op == OP_PtrAccessChain)
        mark(operand_node(analysis, chain, first++), 0, RUNTIME_LIMIT);
    for (uint32_t i = first; i < chain->operand_count; i++)
        use = follow_index(analysis, use, chain->operands[i]);
    Use *pointer = node(analysis, chain->result);
    if (use_child_count(pointer) == 1)
        pointer->children = arena_copy(analysis->arena, &use, sizeof use);
}

static void share(Analysis *analysis, const Instruction *instruction) {
    Use **result = &analysis->uses.by_id[instruction->result];
    switch (instruction->op) {
    case OP_AccessChain:
    case OP_InBoundsAccessChain:
    case OP_PtrAccessChain: share_access_chain(analysis, instruction); return;
    case OP_CopyObject:
    case OP_SampledImage:
    case OP_Image: *result = operand_node(analysis, instruction, 0); return;
    case OP_VectorExtractDynamic:
        *result =
            follow_index(analysis, operand_node(analysis, instruction, 0), operand(instruction, 1));
        return;
    case OP_CompositeExtract:
        *result = operand_node(analysis, instruction, 0);
        for (uint32_t i = 1; i < instruction->operand_count; i++)
            *result = use_grow(analysis->arena, *result, instruction->operands[i]);
        return;
    case OP_CopyMemory: mark(pointee(analysis, operand(instruction, 1)), USE_READ, 0); return;
    case OP_LoopMerge: analysis->ends_loop[operand(instruction, 0)] = true; return;
    default: break;
    }
    const bool loads =
        instruction->op == OP_Load || operations[instruction->op].family == FAMILY_ATOMIC ||
        (instruction->op >= OP_InterpolateAtCentroid && instruction->op <= OP_InterpolateAtOffset);
    if (loads && instruction->result) {
        *result = pointee(analysis, operand(instruction, 0));
        mark(*result, USE_READ, 0);
    }
}

// --- Copies, which keep the shape of a value

static void copy_parts(Analysis *analysis, Use *source, Use *copy, uint32_t depth) {
    if (source == copy || analysis->budget == 0 || depth > MAX_COPY_DEPTH)
        return;
    analysis->budget--;
    hints_merge(&source->hints, &copy->hints);
    source->reach = MAX(source->reach, copy->reach);
    copy->varies |= source->varies;
    for (uint32_t i = 0; copy->children && i < use_child_count(copy); i++)
        if (copy->children[i])
            copy_parts(analysis, use_grow(analysis->arena, source, i), copy->children[i],
                       depth + 1);
}

static void copied(Analysis *analysis, Use *source, Use *copy) {
    const Hints around = hints_around(copy);
    hints_merge(&source->hints, &around);
    copy->varies |= varies(source);
    copy_parts(analysis, source, copy, 0);
}

static void flow_through_call(Analysis *analysis, const Instruction *call) {
    const Function *callee = module_function(analysis->module, operand(call, 0));
    for (uint32_t i = 0; i < callee->parameter_count; i++) {
        Use *argument = operand_node(analysis, call, i + 1);
        Use *parameter = node(analysis, callee->parameters[i]);
        copied(analysis, argument, parameter);
        if (parameter->type->kind == TYPE_POINTER) // it may be written through
            copied(analysis, parameter, argument);
    }
    copied(analysis, node(analysis, callee->id), node(analysis, call->result));
}

static void flow_through_shuffle(Analysis *analysis, const Instruction *shuffle) {
    Use *result = node(analysis, shuffle->result);
    const uint32_t split = operand_node(analysis, shuffle, 0)->type->count;
    for (uint32_t i = 2; i < shuffle->operand_count; i++) {
        const uint32_t pick = shuffle->operands[i];
        Use *source = use_grow(analysis->arena, operand_node(analysis, shuffle, pick >= split),
                               pick < split ? pick : pick - split);
        copied(analysis, source, use_grow(analysis->arena, result, i - 2));
        result->varies |= varies(source);
    }
}

// A vector may be made of shorter ones.
static void flow_through_construction(Analysis *analysis, const Instruction *construction) {
    Use *result = node(analysis, construction->result);
    for (uint32_t i = 0, next = 0; i < construction->operand_count; i++) {
        Use *source = operand_node(analysis, construction, i);
        const bool spreads = result->type->kind == TYPE_VECTOR && source->type->kind == TYPE_VECTOR;
        for (uint32_t part = 0; part < (spreads ? source->type->count : 1); part++)
            copied(analysis, spreads ? use_grow(analysis->arena, source, part) : source,
                   use_grow(analysis->arena, result, next++));
        result->varies |= varies(source);
    }
}

// --- Arithmetic, which keeps only some hints

// The index that an operand may be, if the result is to stay below `limit`.
static uint32_t operand_limit(const Analysis *analysis, const Instruction *instruction,
                              uint32_t index, uint32_t limit) {
    Constant other = {};
    const bool known = constant_at(analysis, operand(instruction, !index), 0, &other);
    const double value = fabs(scalar_to_double(other.scalar, other.bits));
    double most = limit;
    switch (instruction->op) {
    case OP_IAdd:
    case OP_FAdd: most = known ? most - value : most / 2; break;
    case OP_IMul:
    case OP_FMul: most = known ? most / fmax(value, 1) : sqrt(most); break;
    case OP_ShiftLeftLogical: most = known ? most / exp2(value) : 2; break;
    case OP_ShiftRightLogical: most = known ? most * exp2(value) : most; break;
    case OP_UDiv: most = known ? most * value : most; break;
    default: break;
    }
    return limit ? (uint32_t)fmin(fmax(most, 1), UINT32_MAX) : 0;
}

// Whether the result is small however large this operand is.
static bool is_capped(const Analysis *analysis, const Instruction *instruction, uint32_t index) {
    Constant other;
    switch (instruction->op) {
    case OP_UMod:
    case OP_SMod:
    case OP_SRem:
    case OP_UClamp:
    case OP_SClamp:
    case OP_FClamp:
    case OP_BitFieldUExtract: return index == 0;
    case OP_BitwiseAnd:
    case OP_UMin:
        return constant_at(analysis, operand(instruction, !index), 0, &other) ? other.bits < 1 << 16
                                                                              : index == 0;
    default: return false;
    }
}

static bool is_never_negative(Op op) {
    return op == OP_FAbs || op == OP_FMax || op == OP_FClamp || op == OP_Length ||
           op == OP_Distance || op == OP_Exp || op == OP_Exp2 || op == OP_Fract ||
           op == OP_SmoothStep || op == OP_Step;
}

static bool keeps_value(const Instruction *instruction) {
    const Op op = instruction->op;
    return instruction->operand_count == 1 || operations[op].family == FAMILY_COMPOSITE ||
           op == OP_BitwiseAnd || op == OP_FClamp || op == OP_FMin || op == OP_FMax ||
           op == OP_SMin || op == OP_SMax || op == OP_UMin || op == OP_UMax;
}

// The operand that gives `wanted` as the result, if that is plain to see.
static bool solve(const Analysis *analysis, const Instruction *instruction, uint32_t index,
                  uint32_t component, Constant *wanted) {
    const Op op = instruction->op;
    const Scalar own = analysis->module->ids[instruction->operands[index]].type->scalar;
    double value = scalar_to_double(wanted->scalar, wanted->bits);
    Constant constant = {};
    if (op == OP_Bitcast) {
        *wanted = (Constant){own, wanted->bits & scalar_mask(own)};
        return true;
    }
    if (op != OP_FNegate && op != OP_SNegate &&
        (keeps_value(instruction) ||
         !constant_at(analysis, operand(instruction, !index), component, &constant)))
        return keeps_value(instruction);
    const double other = scalar_to_double(constant.scalar, constant.bits);
    switch (op) {
    case OP_FNegate:
    case OP_SNegate: value = -value; break;
    case OP_FAdd:
    case OP_IAdd: value -= other; break;
    case OP_FSub:
    case OP_ISub: value = index ? other - value : value + other; break;
    case OP_FMul:
    case OP_IMul:
    case OP_VectorTimesScalar: value /= other; break;
    case OP_FDiv: value = index ? other / value : value * other; break;
    default: return false;
    }
    *wanted = (Constant){SCALAR_F64, scalar_from_double(SCALAR_F64, value)};
    return isfinite(value);
}

// Each component of an operand is aimed at what that component of the result is compared with.
static void flow_constants(Analysis *analysis, const Instruction *instruction, uint32_t index) {
    const Use *result = node(analysis, instruction->result);
    Use *source = operand_node(analysis, instruction, index);
    const bool by_component = result->type->kind == TYPE_VECTOR &&
                              source->type->kind == TYPE_VECTOR &&
                              source->type->count == result->type->count;
    for (uint32_t component = 0; component < (by_component ? result->type->count : 1);
         component++) {
        const Use *part = by_component ? use_child(result, component) : result;
        const Hints wanted = part ? hints_within(part) : hints_around(result);
        for (uint32_t i = 0; i < wanted.constant_count; i++) {
            Constant constant = wanted.constants[i];
            if (solve(analysis, instruction, index, component, &constant))
                hints_add_constant(
                    &(by_component ? use_grow(analysis->arena, source, component) : source)->hints,
                    constant);
        }
    }
}

static uint32_t flags_kept(const Instruction *instruction, uint32_t index, uint32_t flags) {
    const Op op = instruction->op;
    const Family family = operations[op].family;
    if (!keeps_value(instruction) && op != OP_ISub)
        flags &= ~(uint32_t)(USE_COUNT | USE_PITCH);
    if (index > 0 ||
        (family != FAMILY_COMPOSITE && family != FAMILY_BITS && family != FAMILY_CONVERSION))
        flags &= ~(uint32_t)(USE_AS_FLOAT | USE_AS_HALVES);
    if (is_never_negative(op))
        flags &= ~(uint32_t)USE_DOMAIN;
    if ((flags & USE_LOOP) && (op == OP_IAdd || op == OP_ISub || op == OP_FAdd))
        flags |= USE_STEP;
    return flags;
}

static void flow_through_arithmetic(Analysis *analysis, const Instruction *instruction) {
    Use *result = node(analysis, instruction->result);
    const Hints wanted = hints_within(result);
    const Op op = instruction->op;
    for (uint32_t i = 0; i < instruction->operand_count; i++) {
        if (!instruction_operand_is_id(analysis->module, instruction, i))
            continue;
        Use *source = operand_node(analysis, instruction, i);
        Hints hints = {
            .flags = flags_kept(instruction, i, wanted.flags),
            .limit = operand_limit(analysis, instruction, i, wanted.limit),
            .address = i == 0 && (op == OP_Bitcast || op == OP_IAdd) ? wanted.address : nullptr,
        };
        if (is_capped(analysis, instruction, i)) {
            hints.flags &= ~(uint32_t)(USE_LOOP | USE_STEP);
            hints.limit = 0;
        }
        hints_merge(&source->hints, &hints);
        if (wanted.constant_count && source->type != analysis->nothing)
            flow_constants(analysis, instruction, i);
        result->varies |= varies(source);
    }
}

// --- Where hints start

static void add_constant(Analysis *analysis, Use *use, Constant constant) {
    const uint32_t before = use->hints.constant_count;
    hints_add_constant(&use->hints, constant);
    if (use->hints.constant_count > before && analysis->uses.constants.count < MAX_CONSTANTS)
        LIST_PUSH(analysis->arena, &analysis->uses.constants, constant);
}

static void hint_comparison(Analysis *analysis, const Instruction *comparison) {
    for (uint32_t side = 0; side < 2 && comparison->operand_count == 2; side++) {
        Use *own = operand_node(analysis, comparison, side);
        const Id other = operand(comparison, !side);
        Constant constant;
        for (uint32_t i = 0; i < MAX(use_child_count(own), 1); i++)
            if (constant_at(analysis, other, i, &constant))
                add_constant(analysis, use_grow(analysis->arena, own, i), constant);
        // In `for (i = 0; i < n; i++) a[i]`, n is as much an index as i is.
        const Hints others = hints_around(node(analysis, other));
        if (others.limit && (others.flags & USE_LOOP))
            mark(own, 0, others.limit);
        if (varies(node(analysis, other)))
            mark(own, USE_COUNT, 0);
    }
}

// A search often ends early on a float's value, but it is an integer that bounds it.
static void hint_branch(Analysis *analysis, const Instruction *branch) {
    const Instruction *condition = definition(analysis, operand(branch, 0));
    const bool on_integers =
        condition && scalar_is_integer(operand_node(analysis, condition, 0)->type->scalar);
    for (uint32_t i = 1; i <= 2; i++) {
        const Block *target = module_block(analysis->module, operand(branch, i));
        const Instruction *leaving = &analysis->module->instructions[target->last];
        const bool breaks = leaving->op == OP_Branch && analysis->ends_loop[operand(leaving, 0)];
        if (analysis->ends_loop[target->label] || (breaks && on_integers))
            mark(operand_node(analysis, branch, 0), USE_LOOP, 0);
    }
}

static void hint_switch(Analysis *analysis, const Instruction *branch) {
    Use *selector = operand_node(analysis, branch, 0);
    for (uint32_t i = 1; i < instruction_target_count(analysis->module, branch); i++)
        add_constant(analysis, selector,
                     (Constant){selector->type->scalar,
                                instruction_case_value(analysis->module, branch, i)});
}

// Scopes, cluster sizes and texel offsets must keep to a few values, even if they are specialised.
static void hint_special_operands(Analysis *analysis, const Instruction *instruction) {
    const Op op = instruction->op;
    const bool is_image = operations[op].family == FAMILY_IMAGE;
    for (uint32_t i = 0; i < instruction->operand_count; i++) {
        if (!instruction_operand_is_id(analysis->module, instruction, i))
            continue;
        Use *use = operand_node(analysis, instruction, i);
        const bool is_index = is_image && scalar_is_integer(use->type->scalar) &&
                              use->type->kind <= TYPE_VECTOR && !(op == OP_ImageWrite && i == 2);
        mark(use, USE_FIXED, !is_index ? 0 : i == 1 ? TEXEL_LIMIT : 2);
    }
    // The last coordinate of an array is a float that becomes the layer.
    Use *coordinates = operand_node(analysis, instruction, 1);
    if (is_image && operand_node(analysis, instruction, 0)->type->image.arrayed &&
        coordinates->type->kind == TYPE_VECTOR && scalar_is_float(coordinates->type->scalar))
        mark(use_grow(analysis->arena, coordinates, coordinates->type->count - 1), USE_CONVERTED,
             0);
    if (is_image && strstr(operations[op].name, "Dref"))
        mark(operand_node(analysis, instruction, 0), USE_DEPTH, 0);
    if (op == OP_GroupNonUniformShuffle || op == OP_GroupNonUniformShuffleXor ||
        op == OP_GroupNonUniformBroadcast || op == OP_GroupNonUniformQuadBroadcast)
        mark(operand_node(analysis, instruction, 2), 0, 4);
}

static void hint_cast(Use *source, const Use *result) {
    if (result->type->kind == TYPE_POINTER)
        source->hints.address = result;
    else if (scalar_is_float(result->type->scalar))
        mark(source, result->type->scalar == SCALAR_F16 ? USE_AS_HALVES : USE_AS_FLOAT, 0);
}

static void hint_arithmetic(Analysis *analysis, const Instruction *instruction) {
    Use *first = operand_node(analysis, instruction, 0);
    const uint32_t last = instruction->operand_count - 1U;
    switch (instruction->op) {
    case OP_UDiv:
    case OP_UMod:
    case OP_SDiv:
    case OP_FDiv:
    case OP_FMod:
    case OP_FRem: mark(operand_node(analysis, instruction, 1), USE_DIVISOR, 0); break;
    case OP_SMod:
    case OP_SRem:
        mark(first, USE_DOMAIN, 0);
        mark(operand_node(analysis, instruction, 1), USE_DIVISOR | USE_DOMAIN, 0);
        break;
    case OP_ShiftLeftLogical:
    case OP_ShiftRightLogical:
    case OP_ShiftRightArithmetic:
    case OP_Ldexp:
        mark(operand_node(analysis, instruction, 1), 0, scalar_width(first->type->scalar));
        break;
    case OP_BitFieldInsert:
    case OP_BitFieldSExtract:
    case OP_BitFieldUExtract:
        mark(operand_node(analysis, instruction, last), 0, 17);
        mark(operand_node(analysis, instruction, last - 1), 0, 17);
        break;
    case OP_VectorInsertDynamic:
        mark(operand_node(analysis, instruction, 2), 0, first->type->count);
        break;
    case OP_ConvertFToS: mark(first, USE_CONVERTED, 0); break;
    case OP_ConvertFToU: mark(first, USE_CONVERTED | USE_DOMAIN, 0); break;
    case OP_Pow:
    case OP_Log:
    case OP_Log2:
    case OP_Sqrt:
    case OP_InverseSqrt:
    case OP_Asin:
    case OP_Acos:
    case OP_Atanh: mark(first, USE_DOMAIN, 0); break;
    case OP_IMul:
        for (uint32_t side = 0; side < 2; side++)
            if (varies(operand_node(analysis, instruction, !side)))
                mark(operand_node(analysis, instruction, side), USE_PITCH, 0);
        break;
    case OP_UnpackHalf2x16: mark(first, USE_AS_HALVES, 0); break;
    case OP_ConvertUToPtr:
    case OP_Bitcast: hint_cast(first, node(analysis, instruction->result)); break;
    default: break;
    }
}

static void flow(Analysis *analysis, const Instruction *instruction, Id function) {
    const Id first = operand(instruction, 0), second = operand(instruction, 1);
    const Family family = operations[instruction->op].family;
    switch (instruction->op) {
    case OP_Store: copied(analysis, node(analysis, second), pointee(analysis, first)); return;
    case OP_CopyMemory:
        copied(analysis, pointee(analysis, second), pointee(analysis, first));
        return;
    case OP_ReturnValue: copied(analysis, node(analysis, first), node(analysis, function)); return;
    case OP_FunctionCall: flow_through_call(analysis, instruction); return;
    case OP_VectorShuffle: flow_through_shuffle(analysis, instruction); return;
    case OP_CompositeConstruct: flow_through_construction(analysis, instruction); return;
    case OP_BranchConditional: hint_branch(analysis, instruction); return;
    case OP_Switch: hint_switch(analysis, instruction); return;
    case OP_TypeArray: mark(node(analysis, second), USE_FIXED, 0); return;
    case OP_ExecutionModeId: hint_special_operands(analysis, instruction); return;
    case OP_CopyLogical:
        copied(analysis, node(analysis, first), node(analysis, instruction->result));
        return;
    case OP_Phi:
    case OP_Select:
        for (uint32_t i = instruction->op == OP_Select; i < instruction->operand_count;
             i += instruction->op == OP_Select ? 1 : 2)
            copied(analysis, operand_node(analysis, instruction, i),
                   node(analysis, instruction->result));
        return;
    case OP_CompositeExtract:
    case OP_VectorExtractDynamic:
    case OP_CopyObject: return;
    default: break;
    }
    if (family == FAMILY_IMAGE || family == FAMILY_SUBGROUP || family == FAMILY_BARRIER)
        hint_special_operands(analysis, instruction);
    if (family == FAMILY_COMPARISON)
        hint_comparison(analysis, instruction);
    if ((family >= FAMILY_COMPOSITE && family <= FAMILY_DERIVATIVE) ||
        instruction->op == OP_SpecConstantComposite || instruction->op == OP_ConvertUToPtr) {
        hint_arithmetic(analysis, instruction);
        flow_through_arithmetic(analysis, instruction);
    }
}

static bool is_lane_id(SpvBuiltIn builtin) {
    return builtin == SpvBuiltInGlobalInvocationId || builtin == SpvBuiltInLocalInvocationId ||
           builtin == SpvBuiltInLocalInvocationIndex || builtin == SpvBuiltInVertexIndex ||
           builtin == SpvBuiltInFragCoord;
}

static void start(Analysis *analysis, const EntryPoint *entry) {
    const Module *module = analysis->module;
    for (uint32_t i = 0; i < entry->variables.count; i++)
        if (is_lane_id(entry->variables.items[i]->builtin))
            pointee(analysis, entry->variables.items[i]->id)->varies = true;
    for (uint32_t i = 0; i < module->first_function; i++) {
        const Instruction *instruction = &module->instructions[i];
        if (instruction->op == OP_SpecConstantComposite &&
            module_decoration(module, instruction->result, NONE, SpvDecorationBuiltIn, NONE) !=
                NONE)
            mark(node(analysis, instruction->result), USE_FIXED, 0);
        share(analysis, instruction);
    }
    for (uint32_t f = 0; f < entry->functions.count; f++)
        for (uint32_t i = entry->functions.items[f]->first; i < entry->functions.items[f]->last;
             i++)
            share(analysis, &module->instructions[i]);
}

Uses uses_find(Arena *arena, const Shader *shader) {
    const Module *module = shader->module;
    const EntryPoint *entry = shader->entry_point;
    Analysis analysis = {
        .arena = arena,
        .module = module,
        .uses.by_id = NEW_ARRAY(arena, Use *, MAX(module->bound, 1)),
        .nothing = NEW(arena, Type),
        .ends_loop = NEW_ARRAY(arena, bool, MAX(module->bound, 1)),
        .budget = COPY_BUDGET,
    };
    start(&analysis, entry);
    // Hints run backwards, but whether a value follows from the lane's id runs forwards.
    for (uint32_t round = 0; round < ROUNDS; round++) {
        for (uint32_t f = entry->functions.count; f-- > 0;) {
            const Function *function = entry->functions.items[f];
            for (uint32_t i = 0; i < function->last - function->first; i++) {
                const uint32_t at = round == 0 ? function->first + i : function->last - 1 - i;
                flow(&analysis, &module->instructions[at], function->id);
            }
        }
        for (uint32_t i = module->first_function; i-- > 0;)
            flow(&analysis, &module->instructions[i], 0);
    }
    return analysis.uses;
}
