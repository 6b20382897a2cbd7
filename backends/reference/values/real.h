// Arithmetic on ranges of reals. A rule maps the ranges of one lane's operands to the range of its
// result; REAL_KERNEL makes a loop over lanes of it; and reals_apply runs that between the steps
// that all instructions share, such as flushing denormals and rounding.
#pragma once

#include "backends/reference/values/float_rules.h"

#include <math.h>

// How one instruction computes.
typedef struct {
    Pool *pool;
    const FloatRules *rules;
} Floats;

// A loop over lanes works with this copy, which its stores cannot be thought to change.
INLINE FloatRules rules_here(Floats f) {
    FloatRules rules = *f.rules;
    rules.here = f.pool->here;
    return rules;
}

typedef struct {
    double value, low, high; // `value` is the nominal one
    Cause cause;
} Real;

#define SIGN_BIT (UINT64_C(1) << 63)
#define EXPONENT_BITS (UINT64_C(0x7ff) << 52)
#define FRACTION_BITS ((UINT64_C(1) << 52) - 1)

INLINE uint64_t bits_of(double real) {
    return (Bound){.real = real}.integer;
}

INLINE double real_of(uint64_t bits) {
    return (Bound){.integer = bits}.real;
}

INLINE double lesser(double a, double b) {
    return a < b ? a : b;
}

INLINE double greater(double a, double b) {
    return a > b ? a : b;
}

// The distance between floats around x, for a type with this step at 1 and this least normal. It is
// capped, far beyond any finite result, so that rounding an infinity by it does not overflow.
INLINE double step_at(double x, double epsilon, double tiny) {
    return lesser(greater(real_of(bits_of(x) & EXPONENT_BITS), tiny), 0x1p980) * epsilon;
}

// To a multiple of the step. Adding a number whose last bit is worth one step does that.
INLINE double round_nearest(double x, double step) {
    const double shifter = step * 0x1.8p52;
    return copysign((x + shifter) - shifter, x);
}

INLINE double round_down(double x, double step) {
    const double nearest = round_nearest(x, step);
    return nearest - (nearest > x ? step : 0);
}

INLINE double round_up(double x, double step) {
    return -round_down(-x, step);
}

INLINE double round_nominal(const FloatRules *r, double x) {
    const double step = step_at(x, r->nominal_epsilon, r->nominal_tiny);
    const double nearest = round_nearest(fabs(x), step);
    const double rounded = nearest - (nearest > fabs(x) ? step * r->nominal_truncation : 0);
    const double overflow = fabs(x) < INFINITY ? r->nominal_overflow : INFINITY;
    const double finite = rounded < r->nominal_flush ? 0 : rounded;
    return copysign(rounded > r->nominal_huge ? overflow : finite, x);
}

// A double that rounds to any narrower type as the exact result would, given what the nearest
// double missed it by: if that is more than `negligible`, the neighbour whose last bit is odd.
INLINE double round_to_odd(double nearest, double missed, double negligible) {
    const uint64_t bits = bits_of(nearest);
    const uint64_t odd = (bits - ((bits ^ bits_of(missed)) >> 63)) | 1;
    return real_of(fabs(missed) > negligible ? odd : bits);
}

INLINE double sum_to_odd(double a, double b, double negligible) {
    const double sum = a + b;
    const double b_part = sum - a;
    return round_to_odd(sum, (a - (sum - b_part)) + (b - b_part), negligible);
}

// Vulkan's ulp(x), which at a power of two is the step below it.
INLINE double ulp(const FloatRules *r, double x) {
    return step_at(x * (1 - 0x1p-52), r->epsilon, r->tiny);
}

INLINE double real_magnitude(Real x) {
    return greater(fabs(x.low), fabs(x.high));
}

INLINE Real real_negated(Real x) {
    return (Real){-x.value, -x.high, -x.low, x.cause};
}

INLINE bool real_reaches(Real x, double point) {
    return (x.low <= point) & (x.high >= point);
}

INLINE Real real_worsen(const FloatRules *r, Real x, bool condition, Cause cause) {
    x.cause = cause_worsen(x.cause, condition ? cause | r->here : 0);
    return x;
}

// The new bounds enclose the old. They are put down to `own` if it accounts for most of them.
INLINE Real real_widen(const FloatRules *r, Real x, double low, double high, Cause own) {
    const bool dominates = (high - low > 2 * (x.high - x.low)) & cause_is_bounded(x.cause);
    const Cause cause = own | r->here | (x.cause & CAUSE_STICKY);
    const bool is_wider = (low < x.low) | (high > x.high);
    const Cause before = x.cause & ~(is_wider ? (Cause)CAUSE_ENDS : 0);
    return (Real){x.value, low, high, dominates ? cause : before};
}

// Within a range, a point just past a power of two has twice the ulp of an end just short of it.
INLINE Real within_ulps(const FloatRules *r, Real x, double ulps) {
    const double most = ulp(r, real_magnitude(x));
    return real_widen(r, x, x.low - ulps * lesser(most, 2 * ulp(r, x.low)),
                      x.high + ulps * lesser(most, 2 * ulp(r, x.high)), RANGE(ULP) | CAUSE_OWN);
}

INLINE Real within_absolute(const FloatRules *r, Real x, double error) {
    return real_widen(r, x, x.low - error, x.high + error, RANGE(ABSOLUTE) | CAUSE_OWN);
}

// From a column whose bounds are valid in every lane, as those of a vetted one are.
INLINE Real real_load(const Column *column, const Bounds *bounds, uint64_t lane) {
    return (Real){column->nominal.real[lane], bounds->low.real[lane], bounds->high.real[lane],
                  bounds->cause[lane]};
}

// From any settled column; `bounds` must be readable even if no lane is inexact.
INLINE Real real_load_sparse(const Column *column, const Bounds *bounds, Lanes inexact,
                             uint64_t lane) {
    const Real x = real_load(column, bounds, lane);
    const bool has = lanes_have_each(inexact, lane);
    return (Real){x.value, has ? x.low : x.value, has ? x.high : x.value, has ? x.cause : 0};
}

// The cause that a result gets from an operand.
INLINE Cause cause_passed_on(const FloatRules *r, Cause cause) {
    static_assert(CAUSE_COMPUTED >> 1 == CAUSE_REARRANGED);
    return (cause & ~(Cause)CAUSE_PASSING) | ((Cause)((uint64_t)cause >> 1) & r->taint);
}

INLINE Real real_operand(const FloatRules *r, const Column *column, const Bounds *bounds,
                         uint64_t lane) {
    Real x = real_load(column, bounds, lane);
    x.cause = cause_passed_on(r, x.cause);
    return x;
}

INLINE void real_store(Column *column, Bounds *bounds, uint64_t lane, Real x) {
    column->nominal.real[lane] = x.value;
    bounds->low.real[lane] = x.low;
    bounds->high.real[lane] = x.high;
    bounds->cause[lane] = x.cause;
}

typedef struct {
    Floats f;
    const Column *operands[3];
    Column *result;
    uint32_t extent;
} RealJob;

typedef void RealKernel(const RealJob *job);

// Defines the kernel `name`, whose result is an expression of the rules r and the operands a, b, c.
// `kept` is a with its cause unchanged, for a result that is no less exact than it.
#define REAL_KERNEL(name, expression)                                                              \
    VECTORISED static void name(const RealJob *job) {                                              \
        const RealJob own = *job;                                                                  \
        const FloatRules rules = rules_here(own.f), *const r = &rules;                             \
        const Column *const first = own.operands[0], *const second = own.operands[1],              \
                            *const third = own.operands[2];                                        \
        const Bounds *const firsts = first->bounds, *const seconds = second->bounds,               \
                            *const thirds = third->bounds;                                         \
        Bounds *const results = own.result->bounds;                                                \
        FOR_EXTENT (lane, own.extent) {                                                            \
            const Real kept [[maybe_unused]] = real_load(first, firsts, lane);                     \
            const Real a [[maybe_unused]] = real_operand(r, first, firsts, lane);                  \
            const Real b [[maybe_unused]] = real_operand(r, second, seconds, lane);                \
            const Real c [[maybe_unused]] = real_operand(r, third, thirds, lane);                  \
            real_store(own.result, results, lane, expression);                                     \
        }                                                                                          \
    }

typedef enum {
    RESULT_ROUNDED, // the kernel gives the infinitely precise result, to be correctly rounded
    RESULT_BOUNDED, // its range is final
} ResultKind;

// `b` and `c` may be null.
Column *reals_apply(Floats f, RealKernel *kernel, ResultKind kind, Column *a, Column *b, Column *c);
// An operand as an instruction may see it: settled, perhaps flushed or truncated, and poison if it
// is a NaN or an infinity that need not be kept. Its bounds are valid in every lane.
Column *reals_vet(Floats f, Column *column);
// Doubles are promised only single precision, so that is all a whole part need be taken from.
Column *reals_narrowed(Floats f, Column *column);
// Like reals_vet, but as a result, which also loses the sign of a zero unless the rules keep it.
Column *reals_admit(Floats f, Column *column);
// Rounds a new column's nominal values and bounds, which are valid in every lane, to a result.
Column *reals_finish(Floats f, Column *column, ResultKind kind);
// A value of any float type, correctly rounded to this one.
Column *reals_round(Floats f, Column *column);
// A job for vetted operands, with a new result. A uniform one has only a few lanes to compute, and
// needs column_spread afterwards.
RealJob reals_job(Floats f, const Column *a, const Column *b, const Column *c);

Column *reals_constant(Floats f, double value);

// Sums and products (algebra.c). Unless the rules forbid rearrangement, their results are pending.
Column *reals_add(Floats f, Column *a, Column *b);
Column *reals_subtract(Floats f, Column *a, Column *b);
Column *reals_multiply(Floats f, Column *a, Column *b);
Column *reals_divide(Floats f, Column *a, Column *b);
Column *reals_negate(Floats f, Column *a);
Column *reals_settle_pending(Pool *pool, Column *column);

// The column with no lane pending. Anything but a float already is so.
INLINE Column *reals_settle(Pool *pool, Column *column) {
    return column->pending ? reals_settle_pending(pool, column) : column;
}

// An instruction whose precision is inherited from a formula (formula.c).
typedef struct {
    Floats steps; // what the formula's own operations are done with
    Floats whole;
    Lanes inexact; // in some operand
    Lanes pending; // likewise: even if exact, its terms may be moved into the formula
    bool is_open;  // its result stays pending
} Formula;

// A formula of sums and products may also be rearranged with the arithmetic around it.
typedef enum { FORMULA_SEALED, FORMULA_ALGEBRAIC } FormulaKind;

Formula formula_begin(Floats f, FormulaKind kind);
Column *formula_operand(Formula *formula, Column *operand);
// `truth`, unless null, holds the infinitely precise result, which becomes the nominal one.
Column *formula_end(const Formula *formula, Column *result, const Column *truth, Reason reason);
