// Allowed sets as bits. Memory holds words, and so does the result of OpBitcast or of packing; a
// word remembers the range of each float or field in it, so they are still compared as what they
// are.
#pragma once

#include "backends/reference/values/column.h"

enum { WORD_MAX_FIELDS = 8 };

// Between a float of the given type and an integer of the same width.
Value word_from_real(Scalar scalar, Value real);
Value word_to_real(Scalar scalar, Value word, Cause here);
// `rules` say whether NaN, infinity and the sign of zero survive.
Column *words_from_reals(Pool *pool, const FloatRules *rules, Column *reals);
Column *words_to_reals(Pool *pool, Scalar scalar, const Column *words);

// `size` bytes from `offset` of a word of `whole` bytes; and the reverse, of equal parts.
Value word_slice(Value word, uint32_t whole, uint32_t offset, uint32_t size, Cause here);
Value word_concatenate(const Value *parts, uint32_t count, Scalar part, Cause here);

// The type of each field of a word that was written as `scalar`; they lie one after another.
INLINE Scalar word_field(Scalar scalar, Cause cause) {
    if (cause_field(cause) != SCALAR_BOOL)
        return cause_field(cause);
    // An inexact integer is no range of floats, whatever type it was stored as.
    return cause && cause_is_bounded(cause) && scalar_is_float(scalar)
               ? scalar_integer(scalar_width(scalar), false)
               : scalar;
}

// What the judge sees of one field, or of a word that has only one.
void word_allowed(Scalar field, const Value *word, Allowed *allowed);
