// Arithmetic on floats, and the GLSL.std.450 functions that are made of it or need no rounding.
// The comment on each is its row of Vulkan's precision tables.
#include "backends/reference/instructions/instructions.h"

typedef Column *FloatFunction(Floats f, Column *const *x);

// Correctly rounded.
static Column *add(Floats f, Column *const *x) {
    return reals_add(f, x[0], x[1]);
}

static Column *subtract(Floats f, Column *const *x) {
    return reals_subtract(f, x[0], x[1]);
}

static Column *multiply(Floats f, Column *const *x) {
    return reals_multiply(f, x[0], x[1]);
}

// Correct result.
static Column *negate(Floats f, Column *const *x) {
    return reals_negate(f, x[0]);
}

// 2.5 ULP; or, if it may be rearranged, the product with a reciprocal that is as good.
static Column *divide(Floats f, Column *const *x) {
    return reals_divide(f, x[0], x[1]);
}

// The whole numbers near a float are floats, so these need no rounding.
#define RISING(function) ((Real){function(a.value), function(a.low), function(a.high), a.cause})

// "The fraction 0.5 rounds in a direction chosen by the implementation."
INLINE Real round_either_way(const FloatRules *r, Real x) {
    const double low = nearbyint(x.low);
    const double high = nearbyint(x.high);
    return real_widen(r, (Real){nearbyint(x.value), low, high, x.cause},
                      low - (low - x.low == 0.5 ? 1 : 0.0), high + (x.high - high == 0.5 ? 1 : 0.0),
                      RANGE(TIE) | CAUSE_OWN | (x.low == x.high ? CAUSE_ENDS : 0));
}

INLINE double sign_of(double x) {
    return x > 0 ? 1 : x < 0 ? -1 : x;
}

INLINE Real magnitude(Real x) {
    return (Real){fabs(x.value), greater(0, greater(x.low, -x.high)), real_magnitude(x),
                  x.cause & ~(Cause)CAUSE_ENDS};
}

// Correctly rounded: just below a whole number, it may round up to 1.
INLINE Real fraction(Real x) {
    const double whole = floor(x.low);
    const bool jumps = whole != floor(x.high);
    return (Real){x.value - floor(x.value), jumps ? 0 : sum_to_odd(x.low, -whole, 0),
                  jumps ? 1 : sum_to_odd(x.high, -whole, 0), x.cause};
}

// Both parts of Modf have the sign of x.
INLINE Real signed_fraction(Real x) {
    const double whole = trunc(x.low);
    const bool jumps = whole != trunc(x.high);
    const double least = x.low < 0 ? -1 : 0;
    const double most = x.high > 0 ? 1 : 0;
    return (Real){copysign(x.value - trunc(x.value), x.value), jumps ? least : x.low - whole,
                  jumps ? most : x.high - whole, x.cause};
}

REAL_KERNEL(round_kernel, round_either_way(r, a))
REAL_KERNEL(round_even_kernel, RISING(nearbyint))
REAL_KERNEL(trunc_kernel, RISING(trunc))
REAL_KERNEL(floor_kernel, RISING(floor))
REAL_KERNEL(ceil_kernel, RISING(ceil))
REAL_KERNEL(sign_kernel, RISING(sign_of))
REAL_KERNEL(magnitude_kernel, magnitude(kept))
REAL_KERNEL(fraction_kernel, fraction(a))
REAL_KERNEL(signed_fraction_kernel, signed_fraction(a))

static RealKernel *const unary_kernels[OP_COUNT] = {
    [OP_Round] = round_kernel,    [OP_RoundEven] = round_even_kernel,
    [OP_Trunc] = trunc_kernel,    [OP_Floor] = floor_kernel,
    [OP_Ceil] = ceil_kernel,      [OP_FSign] = sign_kernel,
    [OP_FAbs] = magnitude_kernel, [OP_Fract] = fraction_kernel,
};

Column *reals_unary(Floats f, Op op, Column *x) {
    if (op != OP_FAbs && op != OP_FSign)
        x = reals_narrowed(f, x);
    return reals_apply(f, unary_kernels[op], op == OP_Fract ? RESULT_ROUNDED : RESULT_BOUNDED, x,
                       nullptr, nullptr);
}

// Correct result. A NaN gets this far only where it is kept, and then the other operand is taken.
INLINE double least_number(double a, double b) {
    return (b < a) | (a != a) ? b : a;
}

INLINE Real minimum(const FloatRules *r, Real a, Real b) {
    const Cause zeros = (a.value == 0) & (b.value == 0) ? r->reordered_zero : 0;
    return (Real){least_number(a.value, b.value), least_number(a.low, b.low),
                  least_number(a.high, b.high), cause_join(a.cause, b.cause) | zeros};
}

INLINE Real maximum(const FloatRules *r, Real a, Real b) {
    return real_negated(minimum(r, real_negated(a), real_negated(b)));
}

// Poison if the first is above the second, or equal to it too if `strict`; loose if it may be.
INLINE Real require_order(const FloatRules *r, Real x, Real first, Real second, bool strict) {
    const bool always = strict ? first.low >= second.high : first.low > second.high;
    const bool maybe = strict ? first.high >= second.low : first.high > second.low;
    x = real_worsen(r, x, maybe, LOOSE(BOUNDS_REVERSED));
    return real_worsen(r, x, always & cause_is_bounded(MAX(first.cause, second.cause)),
                       POISON(BOUNDS_REVERSED));
}

INLINE Real step(Real edge, Real x) {
    return (Real){x.value < edge.value ? 0 : 1.0, x.low < edge.high ? 0 : 1.0,
                  x.high < edge.low ? 0 : 1.0, cause_join(edge.cause, x.cause)};
}

REAL_KERNEL(minimum_kernel, minimum(r, a, b))
REAL_KERNEL(maximum_kernel, maximum(r, a, b))
REAL_KERNEL(clamp_kernel, require_order(r, minimum(r, maximum(r, a, b), c), b, c, false))
REAL_KERNEL(step_kernel, step(a, b))
REAL_KERNEL(edges_kernel, require_order(r, a, b, c, true))

Column *reals_minimum(Floats f, Column *a, Column *b) {
    return reals_apply(f, minimum_kernel, RESULT_BOUNDED, a, b, nullptr);
}

Column *reals_maximum(Floats f, Column *a, Column *b) {
    return reals_apply(f, maximum_kernel, RESULT_BOUNDED, a, b, nullptr);
}

Column *reals_clamp(Floats f, Column *x, double low, double high) {
    return reals_apply(f, clamp_kernel, RESULT_BOUNDED, x, reals_constant(f, low),
                       reals_constant(f, high));
}

static RealKernel *const other_kernels[OP_COUNT] = {
    [OP_FMin] = minimum_kernel, [OP_NMin] = minimum_kernel, [OP_FMax] = maximum_kernel,
    [OP_NMax] = maximum_kernel, [OP_FClamp] = clamp_kernel, [OP_NClamp] = clamp_kernel,
    [OP_Step] = step_kernel,
};

// The true remainder: the quotient of two floats is never so near a whole number that a double
// cannot tell on which side it lies, unless the formula's own error is far greater.
VECTORISED static void true_remainders(const Plane *x, const Plane *y, double floored,
                                       Plane *results, uint32_t extent) {
    FOR_EXTENT (lane, extent) {
        const double quotient = x->real[lane] / y->real[lane];
        const double whole = trunc(quotient) - (trunc(quotient) > quotient ? floored : 0);
        results->real[lane] = x->real[lane] - y->real[lane] * whole;
    }
}

// Inherited from x - y * trunc(x / y), or floor.
static Column *remainder_by(Floats whole, Column *const *operands, Op rounding) {
    Formula formula = formula_begin(whole, FORMULA_SEALED);
    const Floats f = formula.steps;
    Column *const x = formula_operand(&formula, operands[0]);
    Column *const y = formula_operand(&formula, operands[1]);
    Column *const truth = column_new(f.pool, x->scalar);
    true_remainders(&x->nominal, &y->nominal, rounding == OP_Floor, &truth->nominal,
                    f.pool->extent);
    Column *const times = reals_unary(f, rounding, reals_divide(f, x, y));
    return formula_end(&formula, reals_subtract(f, x, reals_multiply(f, y, times)), truth,
                       REASON_INHERITED);
}

static Column *truncated_remainder(Floats f, Column *const *x) {
    return remainder_by(f, x, OP_Trunc);
}

static Column *floored_remainder(Floats f, Column *const *x) {
    return remainder_by(f, x, OP_Floor);
}

// Inherited from OpFMul followed by OpFAdd.
static Column *multiply_add(Floats whole, Column *const *x) {
    Formula formula = formula_begin(whole, FORMULA_ALGEBRAIC);
    const Floats f = formula.steps;
    Column *const product =
        reals_multiply(f, formula_operand(&formula, x[0]), formula_operand(&formula, x[1]));
    Column *const sum = reals_add(f, product, formula_operand(&formula, x[2]));
    return formula_end(&formula, sum, nullptr, REASON_INHERITED);
}

// Inherited from x * (1 - a) + y * a.
static Column *mix(Floats whole, Column *const *operands) {
    Formula formula = formula_begin(whole, FORMULA_ALGEBRAIC);
    const Floats f = formula.steps;
    Column *const x = formula_operand(&formula, operands[0]);
    Column *const y = formula_operand(&formula, operands[1]);
    Column *const a = formula_operand(&formula, operands[2]);
    Column *const rest = reals_subtract(f, reals_constant(f, 1), a);
    return formula_end(&formula, reals_add(f, reals_multiply(f, x, rest), reals_multiply(f, y, a)),
                       nullptr, REASON_INHERITED);
}

// Inherited from t * t * (3 - 2 * t), where t = clamp((x - edge0) / (edge1 - edge0), 0, 1). Poison
// unless edge0 < edge1.
static Column *smooth_step(Floats whole, Column *const *operands) {
    Formula formula = formula_begin(whole, FORMULA_SEALED);
    const Floats f = formula.steps;
    Column *const low = formula_operand(&formula, operands[0]);
    Column *const high = formula_operand(&formula, operands[1]);
    Column *const x = reals_apply(f, edges_kernel, RESULT_BOUNDED,
                                  formula_operand(&formula, operands[2]), low, high);
    Column *const t = reals_clamp(
        f, reals_divide(f, reals_subtract(f, x, low), reals_subtract(f, high, low)), 0, 1);
    Column *const slope =
        reals_subtract(f, reals_constant(f, 3), reals_multiply(f, reals_constant(f, 2), t));
    return formula_end(&formula, reals_multiply(f, reals_multiply(f, t, t), slope), nullptr,
                       REASON_INHERITED);
}

static FloatFunction *const functions[OP_COUNT] = {
    [OP_FNegate] = negate,
    [OP_FAdd] = add,
    [OP_FSub] = subtract,
    [OP_FMul] = multiply,
    [OP_VectorTimesScalar] = multiply,
    [OP_FDiv] = divide,
    [OP_FRem] = truncated_remainder,
    [OP_FMod] = floored_remainder,
    [OP_Fma] = multiply_add,
    [OP_FMix] = mix,
    [OP_SmoothStep] = smooth_step,
};

// Correctly rounded. Poison if the exponent is above 128 or the result too large, and it may be
// flushed if the exponent is below -126; likewise for the other widths.
static Real scaled(const FloatRules *r, Real x, Scalar scalar, Value exponent) {
    enum { BEYOND_ANY = 4096 };
    const Value range = value_as_range(scalar, exponent);
    const uint64_t bits[] = {range.nominal.integer, range.low.integer, range.high.integer};
    int e[3];
    for (uint32_t i = 0; i < 3; i++)
        e[i] = (int)MIN(MAX(scalar_sign_extend(scalar, bits[i]), -BEYOND_ANY), BEYOND_ANY);
    const int least = ilogb(r->tiny);
    Real y = {ldexp(x.value, e[0]), ldexp(x.low, e[x.low < 0 ? 2 : 1]),
              ldexp(x.high, e[x.high < 0 ? 1 : 2]), cause_join(x.cause, range.cause)};
    if (e[1] < least)
        y = real_widen(r, y, lesser(y.low, 0), greater(y.high, 0), RANGE(DENORMAL) | CAUSE_OWN);
    y = real_worsen(r, y, e[1] > e[2] || e[2] > 2 - least, LOOSE(UNDEFINED_OPERAND));
    return real_worsen(r, y, !exponent.cause && e[0] > 2 - ilogb(r->nominal_tiny),
                       POISON(UNDEFINED_OPERAND));
}

static Column *load_exponent(Wave *wave, Floats f, Column *const *operands) {
    const Column *const x = reals_vet(f, operands[0]);
    const RealJob job = reals_job(f, x, operands[1], nullptr);
    const FloatRules rules = rules_here(f);
    FOR_LANES (lane, job.result->uniform ? 1 : wave->active)
        real_store(job.result, job.result->bounds, lane,
                   scaled(&rules, real_operand(&rules, x, x->bounds, lane),
                          wave_operand_type(wave, 1)->scalar, column_get(operands[1], lane)));
    return reals_finish(f, job.result, RESULT_ROUNDED);
}

void interpret_float(Wave *wave, const Action *action) {
    const Op op = action->instruction->op;
    const Floats f = wave_floats(wave, action);
    for (uint32_t i = 0; i < wave_result_count(wave); i++) {
        Column *x[3] = {};
        for (uint32_t operand = 0; operand < action->instruction->operand_count; operand++)
            x[operand] = wave_component(wave, operand, i);
        wave->machine->results[i] =
            functions[op]       ? functions[op](f, x)
            : unary_kernels[op] ? reals_unary(f, op, x[0])
            : other_kernels[op]
                ? reals_apply(f, other_kernels[op], RESULT_BOUNDED, x[0], x[1], x[2])
                : load_exponent(wave, f, x);
    }
}

// Correct result. A range that holds a power of two, or a zero that may be a flushed denormal, has
// significands at both extremes.
static void split_exponent(Floats f, Column *operand, Column **significands, Column **exponents) {
    const Column *const x = reals_vet(f, operand);
    *significands = column_new(f.pool, x->scalar);
    *exponents = column_new(f.pool, SCALAR_I32);
    FOR_LANES (lane, f.pool->active) {
        const Real whole = real_load(x, x->bounds, lane);
        int e[3] = {};
        Value significand = {{frexp(whole.value, &e[0])},
                             {frexp(whole.low, &e[1])},
                             {frexp(whole.high, &e[2])},
                             whole.cause};
        const bool one_side = whole.low > 0 || whole.high < 0 || whole.low == whole.high;
        Value exponent = {{.integer = isfinite(whole.value) ? (uint32_t)e[0] : 0},
                          {.integer = (uint32_t)MIN(e[1], e[2])},
                          {.integer = (uint32_t)MAX(e[1], e[2])},
                          cause_is_bounded(whole.cause) && one_side && e[1] == e[2]
                              ? 0
                              : whole.cause & ~(Cause)CAUSE_PASSING};
        const Cause jumps = LOOSE(INEXACT_BITS) | f.pool->here;
        if (!one_side)
            exponent.cause = cause_worsen(exponent.cause, jumps);
        if (exponent.cause)
            significand.cause = cause_worsen(significand.cause, jumps);
        column_set(f.pool, *significands, lane, significand);
        column_set(f.pool, *exponents, lane, exponent);
    }
}

// Modf and Frexp: the second part is stored through a pointer, or is the second half of a struct.
void interpret_float_parts(Wave *wave, const Action *action) {
    const Op op = action->instruction->op;
    const Floats f = wave_floats(wave, action);
    const uint32_t count = wave_operand_count(wave, 0);
    const bool stores = op == OP_Modf || op == OP_Frexp;
    Column **const first = wave->machine->results;
    Column **const second = stores ? wave->machine->staged : first + count;
    for (uint32_t i = 0; i < count; i++) {
        Column *const x = wave_operand(wave, 0)[i];
        if (op == OP_Frexp || op == OP_FrexpStruct) {
            split_exponent(f, x, &first[i], &second[i]);
            continue;
        }
        first[i] = reals_apply(f, signed_fraction_kernel, RESULT_ROUNDED, reals_narrowed(f, x),
                               nullptr, nullptr);
        second[i] = reals_unary(f, OP_Trunc, x);
    }
    if (stores) {
        const Id pointer = action->instruction->operands[1];
        wave_store(wave, pointer, second,
                   action->relaxed || wave->program->values[pointer].points_to_relaxed);
    }
}
