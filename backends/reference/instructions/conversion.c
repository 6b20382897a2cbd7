// Conversions between types, OpBitcast, and the functions that pack and unpack words.
#include "backends/reference/instructions/instructions.h"

Floats wave_floats_of(const Wave *wave, Scalar scalar) {
    const Program *const program = wave->program;
    FloatEnvironment environment =
        float_environment(program->module, program->entry, wave->instruction, scalar);
    environment.relaxed &= !wave->machine->options->ignore_relaxed;
    return (Floats){wave->pool, float_rules(wave->pool, environment)};
}

// A double that any narrower float rounds as it would the integer.
static double wide_integer_to_odd(uint64_t bits, bool is_signed) {
    const bool is_negative = is_signed && (int64_t)bits < 0;
    uint64_t magnitude = is_negative ? -bits : bits;
    if (magnitude >> 53)
        magnitude = (magnitude & ~UINT64_C(0x7ff)) | (magnitude & 0x7ff ? 0x800 : 0);
    return is_negative ? -(double)magnitude : (double)magnitude;
}

static double integer_to_double(Scalar scalar, uint64_t bits) {
    const bool is_signed = scalar_is_signed(scalar);
    return wide_integer_to_odd(is_signed ? (uint64_t)scalar_sign_extend(scalar, bits) : bits,
                               is_signed);
}

// Below 2^52, an integer is the last bits of a double whose step is 1.
VECTORISED static void narrow_integers_to_doubles(const Plane *integers, uint64_t sign,
                                                  Column *reals, uint32_t extent) {
    Bounds *const bounds = reals->bounds;
    const double bias = 0x1p52 + (double)sign;
    FOR_EXTENT (lane, extent) {
        const double real = real_of(bits_of(0x1p52) | (integers->bits[lane] ^ sign)) - bias;
        real_store(reals, bounds, lane, (Real){real, real, real, 0});
    }
}

static Real range_to_real(Scalar scalar, Value value, Cause here) {
    const Value range = value_as_range(scalar, value);
    const double low = integer_to_double(scalar, range.low.integer);
    const double high = integer_to_double(scalar, range.high.integer);
    const Cause cause = range.cause & ~(Cause)(CAUSE_FIELD | CAUSE_PASSING);
    return (Real){integer_to_double(scalar, value.nominal.integer), low, high,
                  low > high ? cause_worsen(cause, LOOSE(INEXACT_BITS) | here) : cause};
}

// Correctly rounded.
Column *reals_from_integers(Floats f, Scalar scalar, const Column *integers) {
    Pool *const pool = f.pool;
    const bool is_wide = scalar_size(scalar) == 8;
    Column *const reals = column_new_bounded(pool, f.rules->environment.scalar);
    narrow_integers_to_doubles(&integers->nominal,
                               scalar_is_signed(scalar) ? scalar_mask(scalar) / 2 + 1 : 0, reals,
                               pool->extent);
    FOR_LANES (lane, pool->active & (is_wide ? ALL_LANES : integers->inexact)) {
        Real x = range_to_real(scalar, column_get(integers, lane), pool->here);
        const uint64_t bits = integers->nominal.bits[lane];
        if (is_wide && reals->scalar == SCALAR_F64)
            x.value = scalar_is_signed(scalar) ? (double)(int64_t)bits : (double)bits;
        real_store(reals, reals->bounds, lane, x);
    }
    reals->uniform = integers->uniform && !integers->inexact && !is_wide;
    return reals_finish(f, reals, RESULT_ROUNDED);
}

// The reals strictly between these two have a whole part that the integer type holds.
typedef struct {
    double below, above;
} Window;

static Window window_of(Scalar scalar) {
    const double above = ldexp(1, (int)scalar_width(scalar) - scalar_is_signed(scalar));
    return (Window){scalar_is_signed(scalar) ? MIN(-above - 1, nextafter(-above, -INFINITY)) : -1,
                    above};
}

// Converts the lanes that have one result of at most 51 bits, and gives the others.
VECTORISED static Lanes truncate_lanes(const Column *reals, Window window, uint64_t mask,
                                       Plane *integers, uint32_t extent) {
    const Bounds *const bounds = reals->bounds;
    const double below = greater(window.below, -0x1p51);
    const double above = lesser(window.above, 0x1p51);
    Lanes others = 0;
    FOR_EXTENT (lane, extent) {
        const Real x = real_load(reals, bounds, lane);
        integers->bits[lane] = (bits_of(trunc(x.value) + 0x1.8p52) - bits_of(0x1.8p52)) & mask;
        others |= lanes_if_each(!((x.low > below) & (x.high < above) &
                                  (trunc(x.low) == trunc(x.high)) & cause_is_bounded(x.cause)),
                                lane);
    }
    return others;
}

static Value truncate_range(Wave *wave, uint64_t lane, Scalar scalar, Real x) {
    const Window window = window_of(scalar);
    const Cause here = wave->pool->here;
    const uint64_t nominal = scalar_from_double(scalar, x.value);
    const bool fits = x.value > window.below && x.value < window.above;
    if (cause_is_poison(x.cause) && fits)
        return value_of_bits(nominal, x.cause);
    if (!cause_is_bounded(x.cause) || !(x.low > window.below && x.high < window.above)) {
        const bool certain =
            cause_is_poison(x.cause) ||
            (cause_is_bounded(x.cause) && !(x.high > window.below && x.low < window.above));
        wave_fault(wave, lanes_only(lane), REASON_CONVERSION_RANGE, certain);
        return value_of_bits(nominal, cause_worsen(x.cause, LOOSE(CONVERSION_RANGE) | here));
    }
    const uint64_t low = scalar_from_double(scalar, x.low);
    const uint64_t high = scalar_from_double(scalar, x.high);
    const Cause own = x.high - x.low <= 1 ? CAUSE_OWN : 0;
    return (Value){{.integer = nominal},
                   {.integer = low},
                   {.integer = high},
                   low == high ? 0 : (x.cause & ~(Cause)CAUSE_PASSING) | own};
}

Column *integers_from_reals(Wave *wave, Floats f, Scalar scalar, Column *reals) {
    reals = reals_vet(f, reals);
    Column *const integers = column_new(f.pool, scalar);
    const Lanes others = truncate_lanes(reals, window_of(scalar), scalar_mask(scalar),
                                        &integers->nominal, f.pool->extent);
    integers->uniform = reals->uniform;
    FOR_LANES (lane, others & wave->active)
        column_set(f.pool, integers, lane,
                   truncate_range(wave, lane, scalar, real_load(reals, reals->bounds, lane)));
    return integers;
}

static Specials unkept_specials(Floats f) {
    return MIN(f.rules->environment.specials, SPECIALS_LOOSE);
}

// Halves that no mode of the shader's applies to: "correctly rounded with implementation-defined
// rounding mode".
static Floats plain_halves(Floats f, Denormals denormals, Specials specials) {
    FloatEnvironment environment = f.rules->environment;
    environment.scalar = SCALAR_F16;
    environment.rounding = ROUND_EITHER_WAY;
    environment.denormals = denormals;
    environment.specials = specials;
    environment.relaxed = false;
    return (Floats){f.pool, float_rules(f.pool, environment)};
}

static Column *convert_float(Floats from, Floats to, Column *x) {
    return reals_round(to, reals_vet(from, x));
}

// What is too small for a normal half must become zero.
static Column *quantize(Floats f, Column *x) {
    return reals_round(f,
                       convert_float(f, plain_halves(f, DENORMALS_FLUSHED, unkept_specials(f)), x));
}

static Column *convert(Wave *wave, const Action *action, Column *x) {
    const Op op = action->instruction->op;
    const Floats f = wave_floats(wave, action);
    const Scalar from = wave_operand_type(wave, 0)->scalar;
    const uint32_t width = scalar_width(wave_result_type(wave)->scalar);
    switch (op) {
    case OP_ConvertFToU:
    case OP_ConvertFToS:
        return integers_from_reals(wave, f, scalar_integer(width, op == OP_ConvertFToS), x);
    case OP_ConvertUToF:
    case OP_ConvertSToF: {
        const Scalar scalar = scalar_integer(scalar_width(from), op == OP_ConvertSToF);
        if (action->relaxed && scalar_size(from) == 4)
            x = integers_relaxed(f.pool, x, op == OP_ConvertSToF);
        return reals_from_integers(f, scalar, x);
    }
    case OP_FConvert: return convert_float(wave_floats_of(wave, from), f, x);
    default: return quantize(f, x);
    }
}

void interpret_conversion(Wave *wave, const Action *action) {
    for (uint32_t i = 0; i < wave_result_count(wave); i++)
        wave->machine->results[i] = convert(wave, action, wave_operand(wave, 0)[i]);
}

static Column *slice(Pool *pool, const Column *words, uint32_t index, Scalar part) {
    const uint32_t size = scalar_size(part);
    Column *const parts = column_new(pool, part);
    for (uint32_t lane = 0; lane < pool->extent; lane++)
        parts->nominal.bits[lane] =
            words->nominal.bits[lane] >> 8 * size * index & scalar_mask(part);
    FOR_LANES (lane, words->inexact & pool->active)
        column_set(pool, parts, lane,
                   word_slice(column_get(words, lane), scalar_size(words->scalar), size * index,
                              size, pool->here));
    return parts;
}

static Column *concatenate(Pool *pool, Column *const *parts, uint32_t count, Scalar part) {
    Column *const words = column_new(pool, scalar_integer(count * scalar_width(part), false));
    Lanes inexact = 0;
    memset(&words->nominal, 0, sizeof words->nominal);
    for (uint32_t i = 0; i < count; i++) {
        inexact |= parts[i]->inexact;
        for (uint32_t lane = 0; lane < pool->extent; lane++)
            words->nominal.bits[lane] |= parts[i]->nominal.bits[lane] << i * scalar_width(part);
    }
    FOR_LANES (lane, inexact & pool->active) {
        Value values[WORD_MAX_FIELDS];
        for (uint32_t i = 0; i < count; i++)
            values[i] = column_get(parts[i], lane);
        column_set(pool, words, lane, word_concatenate(values, count, part, pool->here));
    }
    return words;
}

// To a compiler a cast there and back is nothing, so an expression that is pending goes on after
// it.
static Column *cast_from_reals(const Wave *wave, Column *reals) {
    Column *const words = words_from_reals(wave->pool, wave_move_rules(wave, reals->scalar), reals);
    if (reals->pending)
        column_assign(wave->pool, &words->view, reals);
    return words;
}

static Column *cast_to_reals(Pool *pool, Scalar scalar, const Column *words) {
    return words->view ? words->view : words_to_reals(pool, scalar, words);
}

void interpret_bitcast(Wave *wave, const Action *action) {
    Pool *const pool = wave->pool;
    const Type *const from = wave_operand_type(wave, 0);
    const Type *const to = wave_result_type(wave);
    const uint32_t from_width = scalar_width(from->scalar);
    const uint32_t to_width = scalar_width(to->scalar);
    Column **const words = wave->machine->staged;
    memcpy(words, wave_operand(wave, 0), from->leaf_count * sizeof *words);
    if (action->relaxed)
        wave_relax(wave, from, words, true);
    for (uint32_t i = 0; scalar_is_float(from->scalar) && i < from->leaf_count; i++)
        words[i] = cast_from_reals(wave, words[i]);
    for (uint32_t i = 0; i < to->leaf_count; i++) {
        Column *result = words[i * to_width / from_width];
        if (to_width < from_width)
            result =
                slice(pool, result, i % (from_width / to_width), scalar_integer(to_width, false));
        else if (to_width > from_width)
            result = concatenate(pool, &words[i * to_width / from_width], to_width / from_width,
                                 scalar_integer(from_width, scalar_is_signed(from->scalar)));
        if (from->kind == TYPE_POINTER && to->kind != TYPE_POINTER)
            result = address_as_integer(pool, words[0], result);
        else if (from->kind != TYPE_POINTER && to->kind == TYPE_POINTER)
            result = integer_as_address(pool, result);
        wave->machine->results[i] =
            scalar_is_float(to->scalar) ? cast_to_reals(pool, to->scalar, result) : result;
    }
}

static Scalar packed_field(Op op) {
    switch (op) {
    case OP_PackSnorm4x8:
    case OP_UnpackSnorm4x8: return SCALAR_I8;
    case OP_PackUnorm4x8:
    case OP_UnpackUnorm4x8: return SCALAR_U8;
    case OP_PackSnorm2x16:
    case OP_UnpackSnorm2x16: return SCALAR_I16;
    case OP_PackUnorm2x16:
    case OP_UnpackUnorm2x16: return SCALAR_U16;
    default: return SCALAR_F16;
    }
}

static double field_scale(Scalar field) {
    return (double)(scalar_mask(field) >> scalar_is_signed(field));
}

// round(clamp(c, -1 or 0, 1) * scale), which Vulkan gives no precision. A loose component still
// packs to something, so that is no conversion out of range.
static Column *pack_field(Wave *wave, Floats f, Scalar field, Column *x) {
    if (field == SCALAR_F16) {
        // The result is an integer, so a component that overflows is no infinite result.
        const Floats halves = plain_halves(f, DENORMALS_MAY_FLUSH, SPECIALS_KEPT);
        return words_from_reals(f.pool, halves.rules, convert_float(f, halves, x));
    }
    Formula formula = formula_begin(f, FORMULA_SEALED);
    const Floats steps = formula.steps;
    const double scale = field_scale(field);
    const double least = scalar_is_signed(field) ? -1 : 0;
    Column *const unit = reals_clamp(steps, formula_operand(&formula, x), least, 1);
    Column *const scaled = reals_multiply(steps, unit, reals_constant(steps, scale));
    Column *const whole = reals_clamp(
        f, reals_unary(f, OP_Round, formula_end(&formula, scaled, nullptr, REASON_TEXTBOOK)),
        least * scale, scale);
    Column *const known = column_copy(f.pool, whole);
    Lanes unknown = 0;
    FOR_LANES (lane, whole->inexact & wave->active)
        unknown |= lanes_if(!cause_is_bounded(column_cause(whole, lane)), lane);
    FOR_LANES (lane, unknown) {
        const double nominal = whole->nominal.real[lane];
        column_set(f.pool, known, lane, value_of_real(fabs(nominal) <= scale ? nominal : 0, 0));
    }
    Column *const result = integers_from_reals(
        wave, (Floats){f.pool, wave_move_rules(wave, SCALAR_F32)}, field, known);
    FOR_LANES (lane, unknown)
        column_worsen(f.pool, result, lanes_only(lane), column_cause(whole, lane));
    return result;
}

// clamp(field / scale, -1, 1), which Vulkan gives no precision.
static Column *unpack_field(Floats f, Scalar field, Column *part) {
    if (field == SCALAR_F16) {
        const bool keeps = f.rules->environment.denormals == DENORMALS_KEPT;
        const Floats halves =
            plain_halves(f, keeps ? DENORMALS_KEPT : DENORMALS_MAY_FLUSH, unkept_specials(f));
        return convert_float(halves, f, words_to_reals(f.pool, SCALAR_F16, part));
    }
    Formula formula = formula_begin(f, FORMULA_SEALED);
    const Floats steps = formula.steps;
    Column *const whole = formula_operand(&formula, reals_from_integers(f, field, part));
    Column *const quotient = reals_divide(steps, whole, reals_constant(steps, field_scale(field)));
    return formula_end(&formula, reals_clamp(steps, quotient, -1, 1), nullptr, REASON_TEXTBOOK);
}

void interpret_pack(Wave *wave, const Action *action) {
    const Floats f = wave_floats(wave, action);
    const Scalar field = packed_field(action->instruction->op);
    const Scalar part = scalar_is_float(field) ? SCALAR_U16 : field;
    const uint32_t count = 4 / scalar_size(field);
    Column **const results = wave->machine->results;
    if (wave_result_count(wave) > 1) {
        for (uint32_t i = 0; i < count; i++)
            results[i] = unpack_field(f, field, slice(f.pool, *wave_operand(wave, 0), i, part));
        return;
    }
    Column *parts[4];
    for (uint32_t i = 0; i < count; i++)
        parts[i] = pack_field(wave, f, field, wave_operand(wave, 0)[i]);
    results[0] = concatenate(f.pool, parts, count, part);
}
