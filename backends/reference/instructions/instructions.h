// What the instructions compute. A handler reads its operands' columns, and leaves a column for
// each leaf of its result in Machine.results.
#pragma once

#include "backends/reference/machine/machine.h"

Handler *instruction_handler(Op op);

Handler interpret_constant, interpret_move, interpret_composite;             // composite.c
Handler interpret_known_pointer, interpret_pointer;                          // pointer.c
Handler interpret_variable, interpret_load, interpret_store, interpret_copy; // memory.c
Handler interpret_integer, interpret_integer_pair, interpret_integer_dot, interpret_any_all;
Handler interpret_comparison;
Handler interpret_conversion, interpret_bitcast, interpret_pack;
Handler interpret_float, interpret_float_parts, interpret_elementary;
Handler interpret_geometry, interpret_matrix;
Handler interpret_derivative, interpret_interpolate, interpret_helper;
Handler interpret_atomic, interpret_memory_barrier;
Handler interpret_subgroup;

// A leaf of an operand. A scalar serves for every component.
INLINE Column *wave_component(const Wave *wave, uint32_t operand, uint32_t component) {
    const ValueInfo *const value = &wave->program->values[wave->instruction->operands[operand]];
    return wave->slots[value->slot + (value->count > 1 ? component : 0)];
}

INLINE uint32_t wave_result_count(const Wave *wave) {
    return wave->program->values[wave->instruction->result].count;
}

INLINE uint32_t wave_operand_count(const Wave *wave, uint32_t operand) {
    return wave->program->values[wave->instruction->operands[operand]].count;
}

// composite.c. Where the condition is undecided, the result may be either.
Column *columns_select(Pool *pool, const Column *condition, Column *if_true, Column *if_false);

// memory.c: through a pointer of any storage class. `leaves` may be changed.
void wave_load(Wave *wave, Id pointer, Column **leaves);
void wave_store(Wave *wave, Id pointer, Column **leaves, bool relaxed);

// pointer.c. `bits` are all or some of those of the device addresses.
Column *address_as_integer(Pool *pool, const Column *addresses, const Column *bits);
Column *integer_as_address(Pool *pool, const Column *bits);

// integer.c. An operation of the integer, bit, logic and comparison families on one component;
// `scalar` is the type of the first operand.
Column *integers_apply(Wave *wave, Op op, Scalar result, Scalar scalar, Column *const *operands);
uint64_t integer_evaluate(Op op, Scalar scalar, uint64_t a, uint64_t b);
// Loose in the lanes where it does not fit 16 bits.
Column *integers_relaxed(Pool *pool, Column *column, bool is_signed);

// comparison.c
Column *reals_compare(Floats f, Op op, Column *a, Column *b);

// conversion.c
Column *reals_from_integers(Floats f, Scalar scalar, const Column *integers);
// Rounds toward zero. A value out of range is undefined behaviour.
Column *integers_from_reals(Wave *wave, Floats f, Scalar scalar, Column *reals);
// The rules of the instruction being run, for floats of another type.
Floats wave_floats_of(const Wave *wave, Scalar scalar);

// float.c and elementary.c: an instruction of one of those families, on one component.
Column *reals_unary(Floats f, Op op, Column *x);
Column *reals_minimum(Floats f, Column *a, Column *b);
Column *reals_maximum(Floats f, Column *a, Column *b);
Column *reals_clamp(Floats f, Column *x, double low, double high);
Column *reals_square_root(Floats f, Column *x);
Column *reals_inverse_square_root(Floats f, Column *x);

// atomic.c. Whether the run gave out an exact result of an atomic that later proved to be
// contended. The next run knows better.
bool atomics_need_another_run(Machine *machine);
