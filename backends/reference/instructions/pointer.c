// Makes and compares pointers. An index out of bounds gives a poison pointer, and it is using that
// which is undefined behaviour. An inexact index gives a range of addresses.
#include "backends/reference/instructions/instructions.h"

void interpret_known_pointer(Wave *wave, const Action *action) {
    const uint32_t cell = wave->program->values[action->instruction->result].cell;
    wave->machine->results[0] = column_of(wave->pool, SCALAR_U64, value_of_bits(cell, 0));
}

// Indices are signed. Those from `least` to `most` are in bounds, and each adds `stride`.
typedef struct {
    int64_t least, most;
    uint64_t stride;
    Scalar scalar;
} Indexing;

VECTORISED static Lanes add_indices(const Plane *bases, const Plane *indices, Indexing indexing,
                                    Plane *pointers, uint32_t extent) {
    const uint64_t unused = 64 - scalar_width(indexing.scalar);
    Lanes outside = 0;
    FOR_EXTENT (lane, extent) {
        const int64_t index = (int64_t)(indices->bits[lane] << unused) >> unused;
        pointers->bits[lane] = bases->bits[lane] + (uint64_t)index * indexing.stride;
        outside |= lanes_if_each((index < indexing.least) | (index > indexing.most), lane);
    }
    return outside;
}

static Value add_inexact_index(Value base, Value index, Indexing indexing, Cause here) {
    index = value_as_range(indexing.scalar, index);
    const int64_t nominal = scalar_sign_extend(indexing.scalar, index.nominal.integer);
    const int64_t low = scalar_sign_extend(indexing.scalar, index.low.integer);
    const int64_t high = scalar_sign_extend(indexing.scalar, index.high.integer);
    const Cause joined = cause_join(base.cause, index.cause);
    const bool is_inside = nominal >= indexing.least && nominal <= indexing.most;
    const uint64_t pointer =
        base.nominal.integer + (is_inside ? (uint64_t)nominal * indexing.stride : 0);
    if (cause_is_poison(joined))
        return value_of_bits(pointer, joined);
    if (!index.cause && !is_inside)
        return value_of_bits(pointer, POISON(OUT_OF_BOUNDS) | here);
    if (low > high || low < indexing.least || high > indexing.most || !cause_is_bounded(base.cause))
        return value_of_bits(pointer, LOOSE(OUT_OF_BOUNDS) | here);
    return (Value){{.integer = pointer},
                   {.integer = base.low.integer + (uint64_t)low * indexing.stride},
                   {.integer = base.high.integer + (uint64_t)high * indexing.stride},
                   RANGE(INEXACT_INDEX) | here};
}

static Column *add_index(Wave *wave, const Column *base, const Column *index, Indexing indexing) {
    Pool *const pool = wave->pool;
    Column *const pointers = column_new(pool, SCALAR_U64);
    const Lanes outside =
        add_indices(&base->nominal, &index->nominal, indexing, &pointers->nominal, pool->extent);
    pointers->uniform = base->uniform && index->uniform;
    FOR_LANES (lane, (outside | base->inexact | index->inexact) & wave->active)
        column_set(pool, pointers, lane,
                   add_inexact_index(column_get(base, lane), column_get(index, lane), indexing,
                                     pool->here));
    return pointers;
}

static Column *add_offset(Wave *wave, Column *base, uint64_t offset) {
    if (!offset)
        return base;
    if (base->uniform && !base->inexact)
        return column_of(wave->pool, SCALAR_U64, value_of_bits(base->nominal.bits[0] + offset, 0));
    return add_index(wave, base, column_of(wave->pool, SCALAR_U64, value_of_bits(1, 0)),
                     (Indexing){1, 1, offset, SCALAR_I64});
}

// No region is this large, and an offset below it cannot carry into the region's number.
static int64_t furthest_index(uint64_t stride) {
    return (int64_t)((UINT64_C(1) << 30) / MAX(stride, 1));
}

// ArrayStride counts only where memory has an explicit layout.
static uint32_t element_stride(const Program *program, const IdInfo *pointer) {
    const bool is_explicit =
        pointer->type->storage != SpvStorageClassWorkgroup || program->has_workgroup_blocks;
    return is_explicit && pointer->type->array_stride ? pointer->type->array_stride
                                                      : pointer->layout->size;
}

static Column *access_chain(Wave *wave) {
    const Instruction *const chain = wave->instruction;
    const Module *const module = wave->program->module;
    const IdInfo *const base = &module->ids[chain->operands[0]];
    const Variable *const variable = module_variable(module, chain->operands[0]);
    const bool is_private = is_private_storage(base->type->storage);
    const Layout *layout = base->layout;
    Column *pointers = *wave_operand(wave, 0);
    uint64_t offset = 0;
    for (uint32_t i = 1; i < chain->operand_count; i++) {
        const Type *const type = layout->type;
        Column *const index = *wave_operand(wave, i);
        const uint64_t first = index->nominal.bits[0];
        Indexing indexing = {.most = (int64_t)type->count - 1,
                             .scalar = wave_operand_type(wave, i)->scalar};
        if (i == 1 && chain->op == OP_PtrAccessChain) {
            indexing.stride = element_stride(wave->program, base);
            indexing.most = furthest_index(indexing.stride);
            indexing.least = -indexing.most;
            pointers = add_index(wave, pointers, index, indexing);
            continue;
        }
        if (type->kind == TYPE_STRUCT) {
            offset += is_private ? type->members[first].first_leaf : layout->members[first].offset;
            layout = layout->members[first].layout;
            continue;
        }
        indexing.stride = is_private ? type->element->leaf_count : layout->stride;
        if (i == 1 && variable && variable->is_descriptor_array) {
            indexing.stride = UINT64_C(1) << 32;
            indexing.most = (int64_t)wave->machine->variable_regions[base->index].count - 1;
        } else if (type->kind == TYPE_RUNTIME_ARRAY) {
            indexing.most = furthest_index(indexing.stride);
        }
        const int64_t constant = scalar_sign_extend(indexing.scalar, first);
        if (index->uniform && !index->inexact && constant >= 0 && constant <= indexing.most)
            offset += first * indexing.stride;
        else
            pointers = add_index(wave, pointers, index, indexing);
        layout = layout->element;
    }
    return add_offset(wave, pointers, offset);
}

static Column *array_length(Wave *wave) {
    const Layout *const block = wave->program->module->ids[wave->instruction->operands[0]].layout;
    const MemberLayout *const array = &block->members[wave->instruction->operands[1]];
    const Column *const pointers = *wave_operand(wave, 0);
    Column *const lengths = column_new(wave->pool, SCALAR_U32);
    const Lanes exact = wave_check_pointers(wave, pointers, false);
    FOR_LANES (lane, wave->active) {
        const uint32_t size = region_of(wave->machine, pointers->nominal.bits[lane])->size;
        const uint32_t length =
            size > array->offset ? (size - array->offset) / MAX(array->layout->stride, 1) : 0;
        column_set(wave->pool, lengths, lane,
                   value_of_bits(length, lanes_have(exact, lane)
                                             ? 0
                                             : LOOSE(INEXACT_INDEX) | wave->pool->here));
    }
    return lengths;
}

static Column *on_addresses(Wave *wave, Op op, Scalar result, Column *a, Column *b) {
    return integers_apply(wave, op, result, SCALAR_U64, (Column *const[]){a, b});
}

static Column *pointer_difference(Wave *wave) {
    const IdInfo *const first = &wave->program->module->ids[wave->instruction->operands[0]];
    const uint32_t stride = element_stride(wave->program, first);
    Column *const bytes =
        on_addresses(wave, OP_ISub, SCALAR_U64, *wave_operand(wave, 0), *wave_operand(wave, 1));
    Column *const elements =
        on_addresses(wave, OP_SDiv, SCALAR_U64, bytes,
                     column_of(wave->pool, SCALAR_U64, value_of_bits(stride, 0)));
    return on_addresses(wave, OP_SConvert, wave_result_type(wave)->scalar, elements, nullptr);
}

// Where a buffer lies is the driver's choice, so of an address only this is known: it is not null,
// and adding an offset to it does not wrap. The nominal bits still say what it points at.
Column *address_as_integer(Pool *pool, const Column *addresses, const Column *bits) {
    Column *const integers = column_copy(pool, bits);
    const Lanes known = pool->active & ~addresses->inexact;
    FOR_LANES (lane, known & ~column_lanes_equal(pool, addresses, 0)) {
        const uint64_t nominal = bits->nominal.bits[lane];
        const Value range = {{.integer = nominal},
                             {.integer = 1},
                             {.integer = UINT64_MAX << 32},
                             RANGE(DEVICE_ADDRESS) | pool->here};
        column_set(pool, integers, lane,
                   scalar_size(bits->scalar) == 8
                       ? range
                       : value_of_bits(nominal, LOOSE(DEVICE_ADDRESS) | pool->here));
    }
    return integers;
}

// Any other inexact operand on the way would have given its own reason.
Column *integer_as_address(Pool *pool, const Column *bits) {
    Column *const addresses = column_copy(pool, bits);
    FOR_LANES (lane, bits->inexact & pool->active) {
        const Cause cause = column_cause(bits, lane);
        const Cause unknown = cause_worsen(cause, LOOSE(OUT_OF_BOUNDS) | pool->here);
        column_set(pool, addresses, lane,
                   value_of_bits(bits->nominal.bits[lane],
                                 cause_reason(cause) == REASON_DEVICE_ADDRESS ? 0 : unknown));
    }
    return addresses;
}

static Column *resized(Wave *wave) {
    return integers_apply(wave, OP_UConvert, wave_result_type(wave)->scalar,
                          wave_operand_type(wave, 0)->scalar, wave_operand(wave, 0));
}

static Column *pointer_result(Wave *wave, Op op) {
    switch (op) {
    case OP_ArrayLength: return array_length(wave);
    case OP_PtrDiff: return pointer_difference(wave);
    case OP_PtrEqual:
    case OP_PtrNotEqual:
        return on_addresses(wave, op == OP_PtrEqual ? OP_IEqual : OP_INotEqual, SCALAR_BOOL,
                            *wave_operand(wave, 0), *wave_operand(wave, 1));
    case OP_ConvertPtrToU:
        return address_as_integer(wave->pool, *wave_operand(wave, 0), resized(wave));
    case OP_ConvertUToPtr: return integer_as_address(wave->pool, resized(wave));
    default: return access_chain(wave);
    }
}

void interpret_pointer(Wave *wave, const Action *action) {
    wave->machine->results[0] = pointer_result(wave, action->instruction->op);
}
