// The memory family: variables, access chains, and what else is done with pointers.
#include "backends/jit/lower/lowering.h"

static Bits advance(Ir *ir, Bits pointer, Value index, uint32_t stride) {
    return (Bits){ir_add(ir, pointer.low, ir_with(ir, IR_MUL, index, stride)), pointer.high};
}

// Each of the offsets, moved on by `first` and then by `stride` up to `count` times.
static Offsets spread(Arena *arena, Offsets offsets, uint32_t first, uint32_t count,
                      uint32_t stride) {
    if (offsets.count == 0)
        return offsets;
    const uint32_t total = offsets.count * count;
    Offsets spread = {NEW_ARRAY(arena, uint32_t, total), total, total};
    for (uint32_t i = 0; i < total; i++)
        spread.items[i] = offsets.items[i / count] + first + i % count * stride;
    return spread;
}

static bool has_workgroup_blocks(const Lowering *lowering) {
    const EntryPoint *entry = lowering->entry;
    for (uint32_t i = 0; i < entry->variables.count; i++)
        if (entry->variables.items[i]->kind == VARIABLE_WORKGROUP)
            return lowering->module->ids[entry->variables.items[i]->type->id].flags & ID_BLOCK;
    return false;
}

// Between the elements that a pointer steps over. Memory with no explicit layout is packed.
static uint32_t element_stride(const Lowering *lowering, Id pointer) {
    const Type *type = lower_type_of(lowering, pointer);
    const bool is_laid_out =
        type->storage == SpvStorageClassWorkgroup
            ? has_workgroup_blocks(lowering)
            : type->storage != SpvStorageClassFunction && type->storage != SpvStorageClassPrivate;
    return is_laid_out && type->array_stride ? type->array_stride
                                             : lowering->module->ids[pointer].layout->size;
}

static void pick_descriptor(Lowering *lowering, Definition *chain, Bits *pointer, Id index) {
    Ir *ir = lowering->ir;
    Storage *element = arena_copy(lowering->arena, chain->storage, sizeof(Storage));
    const Value bounded =
        ir_with(ir, IR_UMIN, lower_index(lowering, index), element->descriptor_count - 1);
    pointer->high = ir_add(ir, pointer->high, bounded);
    element->descriptor_count = 0;
    chain->storage = element;
}

static void lower_access_chain(Lowering *lowering, const Instruction *instruction) {
    Ir *ir = lowering->ir;
    const Id base = instruction->operands[0];
    Definition chain = lowering->definitions[base];
    Bits *pointer = lower_leaves(lowering, 1);
    *pointer = *lower_value(lowering, base);
    const Layout *layout = lowering->module->ids[base].layout;
    uint32_t operand = 1;
    if (instruction->op == OP_PtrAccessChain)
        *pointer = advance(ir, *pointer, lower_index(lowering, instruction->operands[operand++]),
                           element_stride(lowering, base));
    for (; operand < instruction->operand_count; operand++) {
        const Id id = instruction->operands[operand];
        uint64_t index = 0;
        const bool is_constant = module_constant(lowering->module, id, &index);
        if (chain.storage && chain.storage->descriptor_count) {
            pick_descriptor(lowering, &chain, pointer, id);
        } else if (is_constant && index < layout->type->count) {
            const uint32_t offset = (uint32_t)layout_child_offset(layout, (uint32_t)index);
            pointer->low = ir_with(ir, IR_ADD, pointer->low, offset);
            chain.offsets = spread(lowering->arena, chain.offsets, offset, 1, 0);
        } else {
            *pointer = advance(ir, *pointer, lower_index(lowering, id), layout->stride);
            chain.offsets =
                spread(lowering->arena, chain.offsets, 0, layout->type->count, layout->stride);
        }
        layout = layout_child(layout, (uint32_t)index);
    }
    lowering->definitions[instruction->result] =
        (Definition){pointer, chain.storage, chain.offsets, nullptr};
}

static Value array_length(Lowering *lowering, const Instruction *instruction) {
    Ir *ir = lowering->ir;
    const Bits pointer = *lower_operand(lowering, instruction, 0);
    const MemberLayout *array =
        &lowering->module->ids[instruction->operands[0]].layout->members[instruction->operands[1]];
    const Value start = ir_with(ir, IR_ADD, pointer.low, array->offset);
    const Value end = ir_umax(ir, lower_region_size(lowering, pointer.high), start);
    return integer_divide(ir, ir_sub(ir, end, start), ir_int(ir, MAX(array->layout->stride, 1U)));
}

static Bits pointer_difference(Lowering *lowering, const Instruction *instruction) {
    Ir *ir = lowering->ir;
    const Id first = instruction->operands[0];
    const uint32_t stride = element_stride(lowering, first);
    const Value offset = lower_value(lowering, first)->low;
    const Value bytes = ir_sub(ir, offset, lower_operand(lowering, instruction, 1)->low);
    const Value elements = integer_divide(ir, ir_abs(ir, bytes), ir_int(ir, MAX(stride, 1U)));
    const Scalar scalar = lower_type_of(lowering, instruction->result)->scalar;
    const Bits difference = integer_negate_if(ir, ir_is_negative(ir, bytes), bits_of(elements));
    return integer_wrap(ir, scalar,
                        integer_extend(ir, SCALAR_I32, difference, true, scalar_size(scalar) == 8));
}

static Bits reinterpret_pointer(Lowering *lowering, const Component *component) {
    Ir *ir = lowering->ir;
    const Bits *args = component->args;
    switch (component->op) {
    case OP_PtrEqual:
        return bits_of(integer_compare(ir, SCALAR_U64, false, args[0], EQUAL, args[1]));
    case OP_PtrNotEqual:
        return bits_of(integer_compare(ir, SCALAR_U64, false, args[0], UNEQUAL, args[1]));
    case OP_ConvertPtrToU: return integer_wrap(ir, component->result, args[0]);
    default: return integer_extend(ir, component->types[0], args[0], false, true);
    }
}

void lower_memory(Lowering *lowering, const Instruction *instruction) {
    const Id *operands = instruction->operands;
    switch (instruction->op) {
    case OP_Variable: lower_own_variable(lowering, instruction); break;
    case OP_Load:
        lowering->definitions[instruction->result] =
            (Definition){.leaves = lower_load(lowering, operands[0])};
        break;
    case OP_Store: lower_store(lowering, operands[0], lower_value(lowering, operands[1])); break;
    case OP_CopyMemory:
        lower_store(lowering, operands[0], lower_load(lowering, operands[1]));
        break;
    case OP_AccessChain:
    case OP_InBoundsAccessChain:
    case OP_PtrAccessChain: lower_access_chain(lowering, instruction); break;
    case OP_ArrayLength: {
        const Value length = array_length(lowering, instruction);
        *lower_result(lowering, instruction) = bits_of(length);
        break;
    }
    case OP_PtrDiff: {
        const Bits difference = pointer_difference(lowering, instruction);
        *lower_result(lowering, instruction) = difference;
        break;
    }
    default: lower_componentwise(lowering, instruction, reinterpret_pointer);
    }
}
