// Encodes ranges of reals as the bits of their ends. A zero of either sign runs from -0 to +0, and
// a NaN at both ends stands for any NaN. A field with a NaN at its low end alone has no bounds.
#include "backends/reference/values/word.h"

#include "backends/reference/values/real.h"

// How a float of some width lies in a double that has been scaled to have the same exponent field.
typedef struct {
    double to_bits, from_bits, epsilon, tiny;
    uint64_t shift, sign_shift, infinity, quiet;
    Cause field;
} Encoding;

static const Encoding *encoding_of(Scalar scalar) {
    static const Encoding encodings[] = {
        {0x1p-1008, 0x1p1008, 0x1p-10, 0x1p-14, 42, 48, 0x7c00, 0x200,
         SCALAR_F16 << CAUSE_FIELD_SHIFT},
        {0x1p-896, 0x1p896, 0x1p-23, 0x1p-126, 29, 32, 0x7f800000, 0x400000,
         SCALAR_F32 << CAUSE_FIELD_SHIFT},
        {1, 1, 0, 0x1p-1022, 0, 0, 0x7ff0000000000000, 0x8000000000000,
         SCALAR_F64 << CAUSE_FIELD_SHIFT},
    };
    return &encodings[scalar - SCALAR_F16];
}

// The real is one that the type can hold.
INLINE uint64_t encode(const Encoding *e, double real) {
    const uint64_t finite = bits_of(fabs(real) * e->to_bits) >> e->shift;
    const uint64_t payload = (bits_of(real) & FRACTION_BITS) >> e->shift;
    const uint64_t magnitude = fabs(real) < INFINITY ? finite : e->infinity | payload;
    return magnitude | (bits_of(real) & SIGN_BIT) >> e->sign_shift;
}

INLINE double decode(const Encoding *e, uint64_t bits) {
    const uint64_t magnitude = ((bits << e->sign_shift) & ~SIGN_BIT) >> e->sign_shift;
    const uint64_t finite = bits_of(real_of(magnitude << e->shift) * e->from_bits);
    const uint64_t special = magnitude << e->shift | EXPONENT_BITS;
    return real_of(((int64_t)magnitude < (int64_t)e->infinity ? finite : special) |
                   ((bits << e->sign_shift) & SIGN_BIT));
}

typedef struct {
    uint64_t nominal, low, high;
    Cause cause;
} Encoded;

// Only values of the type can be stored, so the ends move inwards.
INLINE Encoded encode_range(const Encoding *e, Real x) {
    const double low = round_up(x.low, step_at(x.low, e->epsilon, e->tiny));
    const double high = round_down(x.high, step_at(x.high, e->epsilon, e->tiny));
    const Cause zero = x.cause != 0 ? RANGE(SIGNED_ZERO) | cause_at(NONE) : 0;
    const Cause point = low == 0 ? zero : 0;
    const Cause bounded = low == high ? point : x.cause;
    const Cause cause = cause_is_bounded(x.cause) ? bounded : x.cause;
    return (Encoded){encode(e, x.value), encode(e, low == 0 ? -0.0 : low),
                     encode(e, high == 0 ? 0.0 : high), cause != 0 ? cause | e->field : 0};
}

Value word_from_real(Scalar scalar, Value real) {
    const Encoded word = encode_range(
        encoding_of(scalar), (Real){real.nominal.real, real.low.real, real.high.real, real.cause});
    if (!word.cause)
        return value_of_bits(word.nominal, 0);
    return (Value){
        {.integer = word.nominal}, {.integer = word.low}, {.integer = word.high}, word.cause};
}

Value word_to_real(Scalar scalar, Value word, Cause here) {
    const Encoding *const e = encoding_of(scalar);
    const double nominal = decode(e, word.nominal.integer);
    if (!cause_is_bounded(word.cause) || cause_field(word.cause) != scalar)
        return value_of_real(nominal, value_scrambled(word, here) & ~(Cause)CAUSE_FIELD);
    const double low = decode(e, word.low.integer);
    const double high = decode(e, word.high.integer);
    if (low == high)
        return value_of_real(nominal, low == 0 ? CAUSE_EITHER_ZERO : 0);
    return (Value){
        {.real = nominal}, {.real = low}, {.real = high}, word.cause & ~(Cause)CAUSE_FIELD};
}

VECTORISED static Lanes encode_lanes(const Encoding *encoding, const FloatRules *rules, Cause here,
                                     uint32_t extent, const Column *reals, Column *words) {
    const Encoding e = *encoding;
    const Cause special = rules->special ? rules->special | here : 0;
    const Cause nan = (rules->special ? rules->special : RANGE(NAN_BITS)) | here;
    const Cause zero = rules->environment.keeps_zero ? 0 : CAUSE_EITHER_ZERO;
    const Bounds *const bounds = reals->inexact ? reals->bounds : words->bounds;
    const Lanes inexact = reals->inexact;
    Bounds *const out = words->bounds;
    Lanes result = 0;
    FOR_EXTENT (lane, extent) {
        Real x = real_load_sparse(reals, bounds, inexact, lane);
        const Cause beyond = isnan(x.value) ? nan : special;
        x.cause = cause_worsen(x.cause, fabs(x.value) < INFINITY ? 0 : beyond) | zero;
        const Encoded word = encode_range(&e, x);
        words->nominal.bits[lane] = word.nominal;
        out->low.bits[lane] = word.low;
        out->high.bits[lane] = word.high;
        out->cause[lane] = word.cause;
        result |= lanes_if_each(word.cause != 0, lane);
    }
    return result;
}

Column *words_from_reals(Pool *pool, const FloatRules *rules, Column *reals) {
    const Scalar scalar = reals->scalar;
    const Column *const settled = reals_settle(pool, reals);
    Column *const words = column_new_bounded(pool, scalar_integer(scalar_width(scalar), false));
    words->inexact =
        encode_lanes(encoding_of(scalar), rules, pool->here, pool->extent, settled, words);
    words->uniform = reals->uniform;
    return words;
}

VECTORISED static void decode_lanes(const Encoding *encoding, uint32_t extent, const Plane *words,
                                    Plane *reals) {
    const Encoding e = *encoding;
    FOR_EXTENT (lane, extent)
        reals->real[lane] = decode(&e, words->bits[lane]);
}

Column *words_to_reals(Pool *pool, Scalar scalar, const Column *words) {
    Column *const reals = column_new(pool, scalar);
    decode_lanes(encoding_of(scalar), pool->extent, &words->nominal, &reals->nominal);
    reals->uniform = words->uniform;
    FOR_LANES (lane, words->inexact & pool->active)
        column_set(pool, reals, lane, word_to_real(scalar, column_get(words, lane), pool->here));
    return reals;
}

static bool is_unbounded_field(Scalar field, uint64_t low, uint64_t high) {
    return scalar_is_float(field) && isnan(decode(encoding_of(field), low)) &&
           !isnan(decode(encoding_of(field), high));
}

Value word_slice(Value word, uint32_t whole, uint32_t offset, uint32_t size, Cause here) {
    if (size == whole)
        return word;
    const uint64_t mask = UINT64_MAX >> (64 - 8 * size);
    const uint64_t nominal = word.nominal.integer >> 8 * offset & mask;
    const uint64_t low = word.low.integer >> 8 * offset & mask;
    const uint64_t high = word.high.integer >> 8 * offset & mask;
    const Scalar field = cause_field(word.cause);
    if (!cause_is_bounded(word.cause) || field == SCALAR_BOOL || size % scalar_size(field) != 0 ||
        offset % scalar_size(field) != 0)
        return value_of_bits(nominal, value_scrambled(word, here) & ~(Cause)CAUSE_FIELD);
    Cause cause = word.cause;
    if (size == scalar_size(field)) {
        const bool is_float = scalar_is_float(field);
        if (is_unbounded_field(field, low, high))
            return value_of_bits(nominal, value_scrambled(word, here));
        if (low == high && !(is_float && isnan(decode(encoding_of(field), low))))
            return value_of_bits(nominal, 0);
        cause &= is_float ? ~(Cause)0 : ~(Cause)CAUSE_FIELD;
    }
    return (Value){{.integer = nominal}, {.integer = low}, {.integer = high}, cause};
}

// The one kind of field that the inexact parts have, or SCALAR_BOOL if they differ.
static Scalar common_field(const Value *parts, uint32_t count, Scalar part) {
    Scalar common = SCALAR_COUNT;
    for (uint32_t i = 0; i < count; i++) {
        if (!parts[i].cause || !cause_is_bounded(parts[i].cause))
            continue;
        const Scalar own = cause_field(parts[i].cause);
        const Scalar field = own == SCALAR_BOOL ? part : own;
        common = common == SCALAR_COUNT || common == field ? field : SCALAR_BOOL;
    }
    return common == SCALAR_COUNT ? part : common;
}

Value word_concatenate(const Value *parts, uint32_t count, Scalar part, Cause here) {
    const Scalar field = common_field(parts, count, part);
    Value word = {};
    Cause own = CAUSE_OWN;
    Cause worst = 0;
    uint32_t unbounded = 0;
    for (uint32_t i = 0; i < count; i++) {
        Value each = parts[i];
        worst = cause_join(worst, each.cause);
        if (each.cause && cause_reason(each.cause) != REASON_SIGNED_ZERO)
            own &= each.cause;
        if (!cause_is_bounded(each.cause)) {
            unbounded++;
            each.low.integer = scalar_is_float(field) ? scalar_mask(part) : 0;
            each.high.integer = scalar_is_float(field) ? 0 : scalar_mask(part);
        }
        word.nominal.integer |= each.nominal.integer << i * scalar_width(part);
        word.low.integer |= each.low.integer << i * scalar_width(part);
        word.high.integer |= each.high.integer << i * scalar_width(part);
    }
    word.cause = worst;
    if (!worst || cause_is_poison(worst) || unbounded == count)
        return word;
    if (field == SCALAR_BOOL)
        return value_of_bits(word.nominal.integer, value_scrambled(word, here));
    word.cause = RANGE(NONE) | (worst & (RANGE(NONE) - 1)) | (unbounded ? 0 : own) |
                 (Cause)field << CAUSE_FIELD_SHIFT;
    return word;
}

static bool is_tight_real(Scalar scalar, double nominal, double low, double high, Cause cause) {
    const double share = scalar == SCALAR_F16 || (cause & CAUSE_COARSE) ? 0x1p-4 : 0x1p-10;
    return (cause & CAUSE_PASSING) || !(MAX(high - nominal, nominal - low) > share * fabs(nominal));
}

static bool is_tight_integer(Scalar scalar, const Value *range) {
    const uint64_t span = (range->high.integer - range->low.integer) & scalar_mask(scalar);
    const int64_t value = scalar_sign_extend(scalar, range->nominal.integer);
    const uint64_t magnitude = value < 0 ? -(uint64_t)value : (uint64_t)value;
    return span <= magnitude >> (range->cause & CAUSE_COARSE ? 4 : 10) ||
           (span == 1 && (range->cause & CAUSE_OWN));
}

void word_allowed(Scalar field, const Value *word, Allowed *allowed) {
    const Cause cause = word->cause;
    uint32_t flags = cause & CAUSE_REARRANGED ? ALLOW_REARRANGED : 0;
    if (cause_kind(cause) != ALLOWED_RANGE) {
        allowed->low = allowed->high = (Bound){};
    } else if (scalar_is_float(field)) {
        const Encoding *const e = encoding_of(field);
        const double nominal = decode(e, word->nominal.integer);
        const double low = allowed->low.real = decode(e, word->low.integer);
        const double high = allowed->high.real = decode(e, word->high.integer);
        flags |= isnan(low) ? ALLOW_NAN : ALLOW_EITHER_ZERO;
        flags |= cause & CAUSE_ENDS ? ALLOW_ENDS_ONLY : 0;
        flags |= is_tight_real(field, nominal, low, high, cause) ? ALLOW_TIGHT : 0;
    } else {
        allowed->low = word->low;
        allowed->high = word->high;
        flags |= is_tight_integer(field, word) ? ALLOW_TIGHT : 0;
    }
    allowed->nominal = word->nominal.integer;
    allowed->origin = cause ? (uint32_t)(cause >> CAUSE_ORIGIN_SHIFT) : NONE;
    allowed->scalar = (uint8_t)field;
    allowed->kind = (uint8_t)cause_kind(cause);
    allowed->flags = (uint8_t)flags;
    allowed->reason = (uint8_t)cause_reason(cause);
}
