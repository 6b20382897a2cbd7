// Expressions.
#include "corpus/generator/spirv/printer.h"

static Id type_of(Printer *printer, const Node *node) {
    return spirv_type(printer, node->shape, nullptr);
}

Id spirv_undefined(Printer *printer, const Shape *shape) {
    return editor_intern(printer->editor, SpvOpUndef, spirv_type(printer, shape, nullptr),
                         NO_WORDS);
}

// What OpSpecConstantOp may wrap in a shader.
static bool is_specialisable(const Printer *printer, Op op) {
    switch (operations[op].family) {
    case FAMILY_INTEGER: return op <= OP_SMod;
    case FAMILY_BITS: return op <= OP_ShiftRightArithmetic;
    case FAMILY_LOGIC: return op != OP_Any && op != OP_All;
    case FAMILY_COMPARISON: return op <= OP_SGreaterThanEqual;
    case FAMILY_COMPOSITE:
        return op == OP_Select || op == OP_CompositeExtract || op == OP_VectorShuffle;
    default:
        return op == OP_SConvert || op == OP_FConvert || op == OP_QuantizeToF16 ||
               (op == OP_UConvert && has_version(printer, 4));
    }
}

Id spirv_pure(Printer *printer, const Node *node, Op op, Words operands, uint32_t id_count) {
    const Id type = type_of(printer, node);
    const bool composes = op == OP_CompositeConstruct && operands.count == node->shape->count;
    bool hoists = node->level == LEVEL_SPECIALISED && (composes || is_specialisable(printer, op)) &&
                  printer->program->computed_scalars >> node->shape->scalar & 1;
    for (uint32_t i = 0; hoists && i < id_count; i++)
        hoists = spirv_is_constant(printer, operands.data[i]);
    if (!hoists || spell_oddly(printer))
        return spirv_emit(printer, op, type, operands);
    uint32_t *wrapped = NEW_ARRAY(printer->arena, uint32_t, 1 + operands.count);
    wrapped[0] = operations[op].number;
    memcpy(wrapped + 1, operands.data, operands.count * sizeof(uint32_t));
    const Id id = composes
                      ? editor_declare(printer->editor, SpvOpSpecConstantComposite, type, operands)
                      : editor_declare(printer->editor, SpvOpSpecConstantOp, type,
                                       (Words){wrapped, 1 + operands.count});
    spirv_note_constant(printer, id);
    return id;
}

static void decorate(Printer *printer, const Node *node, Id id, uint32_t flags) {
    static const SpvDecoration kinds[] = {SpvDecorationRelaxedPrecision, SpvDecorationNoContraction,
                                          SpvDecorationNoSignedWrap, SpvDecorationNoUnsignedWrap};
    for (uint32_t bit = 0; flags && bit < COUNT_OF(kinds) && !spirv_is_constant(printer, id); bit++)
        if (flags >> bit & 1)
            editor_decorate(printer->editor, id, kinds[bit], NO_WORDS);
    if (flags & ID_ROUNDING_MODE && !spirv_is_constant(printer, id))
        editor_decorate(printer->editor, id, SpvDecorationFPRoundingMode, WORDS(node->literal));
}

static Id operation(Printer *printer, const Node *node, bool precise) {
    const Op op = node->op;
    switch (operations[op].family) {
    case FAMILY_ATOMIC: return spirv_atomic(printer, node);
    case FAMILY_SUBGROUP: return spirv_subgroup_operation(printer, node);
    case FAMILY_IMAGE: return spirv_image_operation(printer, node);
    case FAMILY_MEMORY: return spirv_pointer_operation(printer, node);
    default: break;
    }
    if (op >= OP_InterpolateAtCentroid)
        return spirv_pointer_operation(printer, node);
    if (op >= OP_SDot && op <= OP_SUDotAccSat)
        return spirv_integer_dot(printer, node);
    precise &= op == OP_FAdd || op == OP_FSub || op == OP_FMul;
    Id operands[MAX_OPERANDS];
    for (uint32_t i = 0; i < node->count; i++) {
        printer->precise = precise;
        operands[i] = spirv_value(printer, node->operands[i]);
    }
    if (op >= OP_DPdxFine && op <= OP_FwidthCoarse)
        editor_capability(printer->editor, SpvCapabilityDerivativeControl);
    const Id id = spirv_pure(printer, node, op, (Words){operands, node->count}, node->count);
    // A front end folds constants, and leaves no instruction to carry the decoration.
    decorate(printer, node, id,
             node->flags | (precise && node->level > LEVEL_SPECIALISED ? ID_NO_CONTRACTION : 0));
    return id;
}

static Id construct(Printer *printer, const Node *node) {
    const Shape *shape = node->shape;
    if (node->is_constant && !spell_oddly(printer))
        return spirv_constant(printer, node);
    const bool fills = node->count == 1 && shape->kind == TYPE_VECTOR;
    const uint32_t count = fills ? shape->count : node->count;
    Id *parts = NEW_ARRAY(printer->arena, Id, count);
    for (uint32_t i = 0; i < count; i++)
        parts[i] = i < node->count ? spirv_value(printer, node->operands[i]) : parts[0];
    if (count != shape->count || !spell_oddly(printer))
        return spirv_pure(printer, node, OP_CompositeConstruct, (Words){parts, count}, count);
    const Id type = type_of(printer, node);
    Id whole = choose_percent(printer->chooser, 50)
                   ? spirv_undefined(printer, shape)
                   : editor_intern(printer->editor, SpvOpConstantNull, type, NO_WORDS);
    const uint32_t turn = choose(printer->chooser, count);
    for (uint32_t i = turn; i < turn + count; i++)
        whole = spirv_emit(printer, OP_CompositeInsert, type,
                           WORDS(parts[i % count], whole, i % count));
    return whole;
}

// A choice of places is made between pointers.
static Id side_value(Printer *printer, const Node *choice, const Node *side) {
    return choice->kind == NODE_PLACE_CHOICE ? spirv_pointer(printer, side)
                                             : spirv_value(printer, side);
}

static Id choice_type(Printer *printer, const Node *choice) {
    return choice->kind == NODE_PLACE_CHOICE ? spirv_pointer_type(printer, choice)
                                             : type_of(printer, choice);
}

// Evaluates one of two nodes, by a branch. A null side gives the condition itself.
static Id branching(Printer *printer, const Node *node, Id condition, const Node *const sides[2]) {
    Join merge = spirv_join(printer);
    Join starts[2] = {spirv_join(printer), spirv_join(printer)};
    Id operands[4] = {condition, printer->block, condition, printer->block};
    spirv_emit(printer, OP_SelectionMerge, 0, WORDS(merge.label, 0));
    spirv_branch(printer, condition, sides[0] ? &starts[0] : &merge,
                 sides[1] ? &starts[1] : &merge);
    for (size_t i = 0; i < 2; i++) {
        if (!sides[i])
            continue;
        spirv_arrive(printer, &starts[i]);
        operands[2 * i] = side_value(printer, node, sides[i]);
        operands[2 * i + 1] = printer->block;
        spirv_jump(printer, &merge);
    }
    spirv_arrive(printer, &merge);
    return spirv_emit(printer, OP_Phi, choice_type(printer, node), (Words){operands, 4});
}

// Whether to evaluate both sides. An effect or a guarded access must stay behind its branch.
static bool flattens(Printer *printer, const Node *node) {
    bool flat = !choose_percent(printer->chooser, 100 - printer->style.select_percent);
    for (uint32_t i = 1; i < node->count; i++)
        flat &= !node->operands[i]->has_effects && !node->is_guard;
    return flat;
}

Id spirv_ternary(Printer *printer, const Node *node) {
    const Id condition = spirv_value(printer, node->operands[0]);
    const bool of_places = node->kind == NODE_PLACE_CHOICE;
    if (!flattens(printer, node) ||
        (node->shape->kind != TYPE_SCALAR && !has_version(printer, 4) && !of_places))
        return branching(printer, node, condition, node->operands + 1);
    const Id first = side_value(printer, node, node->operands[1]);
    const Id second = side_value(printer, node, node->operands[2]);
    return of_places ? spirv_emit(printer, OP_Select, choice_type(printer, node),
                                  WORDS(condition, first, second))
                     : spirv_pure(printer, node, OP_Select, WORDS(condition, first, second), 3);
}

static Id short_circuit(Printer *printer, const Node *node) {
    const Id first = spirv_value(printer, node->operands[0]);
    const Node *sides[2] = {nullptr, nullptr};
    sides[node->kind == NODE_OR] = node->operands[1];
    if (!flattens(printer, node))
        return branching(printer, node, first, sides);
    const Id second = spirv_value(printer, node->operands[1]);
    return spirv_pure(printer, node, node->kind == NODE_OR ? OP_LogicalOr : OP_LogicalAnd,
                      WORDS(first, second), 2);
}

// A parameter that its function may write is a pointer: to a copy, or to a local variable itself.
static Id call(Printer *printer, const Node *node) {
    const Symbols *parameters = &node->routine->parameters;
    Id *operands = NEW_ARRAY(printer->arena, Id, 1 + node->count);
    uint32_t copied = 0;
    operands[0] = printer->functions[node->routine->index];
    for (uint32_t i = 0; i < node->count; i++) {
        const Symbol *parameter = parameters->items[i];
        const Node *argument = node->operands[i];
        const bool is_variable = parameter->passing != PASS_IN && argument->kind == NODE_SYMBOL &&
                                 argument->symbol->home == HOME_LOCAL && !argument->symbol->relaxed;
        if (!parameter->is_mutable)
            operands[1 + i] = spirv_value(printer, argument);
        else if (is_variable && !spell_oddly(printer))
            operands[1 + i] = spirv_pointer(printer, argument);
        if (operands[1 + i])
            continue;
        operands[1 + i] = spirv_local_variable(printer, parameter->shape, 0);
        if (parameter->passing != PASS_OUT)
            spirv_emit(printer, OP_Store, 0,
                       WORDS(operands[1 + i], spirv_value(printer, argument)));
        copied |= (uint32_t)(parameter->passing != PASS_IN) << i;
    }
    const Id result = spirv_emit(printer, OP_FunctionCall, type_of(printer, node),
                                 (Words){operands, 1 + node->count});
    for (uint32_t i = 0; i < node->count; i++)
        if (copied >> i & 1)
            spirv_store(printer, node->operands[i],
                        spirv_emit(printer, OP_Load, type_of(printer, node->operands[i]),
                                   WORDS(operands[1 + i])));
    return result;
}

// From memory to memory of the same type, with no value between.
bool spirv_copies_memory(Printer *printer, const Node *node) {
    if (node->kind != NODE_ASSIGN || !spell_oddly(printer))
        return false;
    const Node *place = node->operands[0], *source = node->operands[1];
    if (!spirv_is_addressable(printer, place) || !spirv_is_addressable(printer, source) ||
        (spirv_has_buffer_type(node->shape) &&
         node_root(place)->buffer != node_root(source)->buffer))
        return false;
    if (spirv_storage_class(printer, node_root(source)) == SpvStorageClassPhysicalStorageBuffer)
        return false;
    const Id from = spirv_pointer(printer, source);
    spirv_emit(printer, OP_CopyMemory, 0, WORDS(spirv_pointer(printer, place), from));
    printer->writes++;
    return true;
}

static Id assignment(Printer *printer, const Node *node) {
    const Id old = node->yields_old ? spirv_value(printer, node->operands[0]) : 0;
    const Id value = spirv_value(printer, node->operands[1]);
    spirv_store(printer, node->operands[0], value);
    return old ? old : value;
}

static Id fresh_value(Printer *printer, const Node *node, bool precise) {
    switch (node->kind) {
    case NODE_CONSTANT: return spirv_constant(printer, node);
    case NODE_OPERATION: return operation(printer, node, precise);
    case NODE_CONSTRUCT: return construct(printer, node);
    case NODE_TERNARY: return spirv_ternary(printer, node);
    case NODE_AND:
    case NODE_OR: return short_circuit(printer, node);
    case NODE_CALL: return call(printer, node);
    case NODE_ASSIGN: return assignment(printer, node);
    default: return spirv_load(printer, node);
    }
}

// A node that is met again in one block, with nothing written since, may keep its id.
Id spirv_value(Printer *printer, const Node *node) {
    const bool precise = printer->precise && !node->idiom;
    printer->precise = false;
    Known *known = &printer->known[node->serial % COUNT_OF(printer->known)];
    if (known->node == node && known->block == printer->block && known->writes == printer->writes &&
        !precise && !spell_oddly(printer))
        return known->value;
    Id value = fresh_value(printer, node, precise);
    // A conversion with a rounding mode may be used only by its store.
    const bool may_copy = node->shape && !(node->flags & ID_ROUNDING_MODE) &&
                          node->kind != NODE_ASSIGN &&
                          !(node->shape->scalars & ~printer->program->computed_scalars) &&
                          !spirv_is_constant(printer, value);
    if (may_copy && spell_rarely(printer))
        value = spirv_emit(printer, OP_CopyObject, type_of(printer, node), WORDS(value));
    if (node->has_effects)
        printer->writes++;
    else if (!precise)
        *known = (Known){node, printer->block, value, printer->writes};
    return value;
}

void spirv_split(Printer *printer, const Statement *statement) {
    const Node *node = statement->value;
    const Node *const *places = statement->places;
    const Id types[] = {type_of(printer, places[0]), type_of(printer, places[1])};
    Id operands[2];
    for (uint32_t i = 0; i < node->count; i++)
        operands[i] = spirv_value(printer, node->operands[i]);
    if (node->count == 1 && choose_percent(printer->chooser, 50)) {
        const Id direct = spirv_pointer(printer, places[1]);
        operands[1] = direct ? direct : spirv_local_variable(printer, places[1]->shape, 0);
        spirv_store(printer, places[0],
                    spirv_emit(printer, node->op, types[0], (Words){operands, 2}));
        if (!direct)
            spirv_store(printer, places[1],
                        spirv_emit(printer, OP_Load, types[1], WORDS(operands[1])));
        return;
    }
    const Op op = node->op == OP_Modf    ? OP_ModfStruct
                  : node->op == OP_Frexp ? OP_FrexpStruct
                                         : node->op;
    const Id pair_type = editor_intern(printer->editor, SpvOpTypeStruct, 0, (Words){types, 2});
    const Id pair = spirv_emit(printer, op, pair_type, (Words){operands, node->count});
    for (uint32_t i = 0; i < 2; i++)
        spirv_store(printer, places[i],
                    spirv_emit(printer, OP_CompositeExtract, types[i], WORDS(pair, i)));
}
