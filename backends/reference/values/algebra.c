// Sums, products and quotients. Without NoContraction a compiler may fuse, reassociate and
// distribute them, so rounding after each in turn would be unsound. Instead an expression stays
// pending: its bounds are those of exact arithmetic, and beside them it carries
//
//   size       its value with every term made positive, which bounds every partial sum
//   reach      the most that any part of it can be, in any order: beyond the type, it may overflow
//   grain      a power of two, at most 1, that divides every part; 0 if none is known
//   roundings  the most that one term can go through
//
// Whatever else uses the value settles it, which adds roundings * epsilon * size to the bounds; or
// nothing, if the size is so few grains that every order is exact.
#include "backends/reference/values/real.h"

#include <float.h>

// Adding two long sums could, in theory, pass each term of one through all additions of the other.
// Taken literally that doubles the count in each turn of a loop such as x += x * dt.
#define MOST_INTERLEAVED 16

// An iterated map such as z = z * z + c doubles its degree in each turn, and multiplied out it
// would overflow within a few. No compiler does that, so two factors that are both of more than
// this degree are settled first. Whatever lies outside the result is still only unconfirmed.
constexpr uint32_t MOST_DISTRIBUTED_DEGREE = 8;

#define DIVISION_ULPS 2.5

typedef struct {
    Real x;
    double size, reach, grain, roundings;
} Expression;

// A double may be computed in single precision, so one that needs more has a rounding to come.
INLINE Expression leaf(const FloatRules *r, Real x) {
    const double size = real_magnitude(x);
    const uint64_t bits = bits_of(size);
    const double lowest_bit =
        (bits & FRACTION_BITS) != 0 ? size - real_of(bits & (bits - 1)) : size;
    const double grain = size == 0 ? 1 : lesser(lowest_bit, 1);
    const bool is_point = x.low == x.high;
    const bool is_long =
        is_point & (size * r->epsilon >= 2 * lowest_bit) & (size > 0) & (size < INFINITY);
    return (Expression){x, size, size, is_point ? grain : 0, is_long ? 1 : 0};
}

INLINE Expression negation(Expression a) {
    a.x = real_negated(a.x);
    return a;
}

INLINE Expression sum(const FloatRules *r, Expression a, Expression b) {
    const double negligible = r->nominal_epsilon > 0 ? 0 : INFINITY;
    const Real x = {round_nominal(r, sum_to_odd(a.x.value, b.x.value, negligible)),
                    sum_to_odd(a.x.low, b.x.low, 0), sum_to_odd(a.x.high, b.x.high, 0),
                    cause_join(a.x.cause, b.x.cause)};
    const double interleaved = lesser(lesser(a.roundings, b.roundings), MOST_INTERLEAVED);
    return (Expression){x, a.size + b.size, a.reach + b.reach, lesser(a.grain, b.grain),
                        greater(a.roundings, b.roundings) + interleaved + 1};
}

INLINE Real corners(double value, double first, double second, double third, double fourth,
                    Cause cause) {
    return (Real){value, lesser(lesser(first, second), lesser(third, fourth)),
                  greater(greater(first, second), greater(third, fourth)), cause};
}

// `least` is 0 for a square.
INLINE Expression product(const FloatRules *r, Expression a, Expression b, double least) {
    Real x = corners(round_nominal(r, a.x.value * b.x.value), a.x.low * b.x.low, a.x.low * b.x.high,
                     a.x.high * b.x.low, a.x.high * b.x.high, cause_join(a.x.cause, b.x.cause));
    x.low = greater(least, x.low);
    // Counting it as two roundings gives it the general bound: it may be too small even for a
    // double, or be infinity times a range, which may be a NaN that no corner shows.
    const bool vanishes = (a.size * b.size < DBL_MIN) & (a.size > 0) & (b.size > 0);
    const double size = vanishes ? DBL_MIN : a.size * b.size;
    const bool is_finite = size < INFINITY;
    const bool unsure = vanishes | ((!is_finite) & ((a.x.low < a.x.high) | (b.x.low < b.x.high)));
    return (Expression){x, size, greater(a.reach * b.reach, greater(a.reach, b.reach)),
                        a.grain * b.grain, a.roundings + b.roundings + (unsure ? 2 : 1)};
}

// 2.5 ULP for |y| = 0 or |y| in the range [2^-126, 2^126]; for halves, [2^-14, 2^14].
INLINE Real checked_divisor(const FloatRules *r, Real y) {
    const bool is_zero = (y.value == 0) & (y.cause == 0);
    const bool is_inside =
        ((y.low >= r->tiny) | (y.high <= -r->tiny)) & (real_magnitude(y) * r->tiny <= 1);
    return real_worsen(r, y, !is_inside & !is_zero & !isnan(y.value), LOOSE(OUTSIDE_DOMAIN));
}

INLINE Real quotient(const FloatRules *r, Real x, Real y) {
    y = checked_divisor(r, y);
    const Real exact = corners(x.value / y.value, x.low / y.low, x.low / y.high, x.high / y.low,
                               x.high / y.high, cause_join(x.cause, y.cause));
    const bool may_be_nan = (y.value == 0) & (x.low < x.high) & real_reaches(x, 0);
    return within_ulps(r, real_worsen(r, exact, may_be_nan, LOOSE(OUTSIDE_DOMAIN)), DIVISION_ULPS);
}
REAL_KERNEL(quotient_kernel, quotient(r, a, b))

// A quotient that may be rearranged is a product with the reciprocal.
INLINE Expression free_quotient(const FloatRules *r, Expression a, Real y) {
    y = checked_divisor(r, y);
    const Real inverse = {1, 1 / y.high, 1 / y.low, y.cause};
    const double size = real_magnitude(inverse);
    const Expression reciprocal = {inverse, size, size, 0, y.value == 0 ? 0 : DIVISION_ULPS};
    Expression result = product(r, a, reciprocal, -INFINITY);
    result.x.value = round_nominal(r, a.x.value / y.value);
    return result;
}

// A flushed or denormal part loses less than the least normal, which the other factors then scale.
// It cannot lose much more than all of itself.
INLINE double underflow_error(const FloatRules *r, Expression e, double lost) {
    const double everything = e.size > 0 ? e.size + 3 * r->tiny * r->epsilon : 0;
    const double error = lesser(e.roundings * lost * greater(e.reach, 1), everything);
    return e.grain < r->tiny ? error : 0;
}

typedef struct {
    double lost;      // by one underflow
    double as_one;    // the most roundings that are judged as one correctly rounded operation
    Cause cause;      // of the added error
    int64_t is_free;  // even one operation may be replaced, as x * 0 by 0
    Cause overflowed; // of an expression whose nominal value is not finite
} Settling;

INLINE Real settled(const FloatRules *r, Settling how, Expression e) {
    const double relative = e.roundings * r->epsilon;
    const double growth = relative * (1 + 2 * relative);
    const bool is_several = e.roundings > how.as_one;
    const bool is_exact = (e.size * r->epsilon <= 2 * e.grain) & (e.grain >= r->tiny);
    const double error =
        is_several & !is_exact ? e.size * growth + underflow_error(r, e, how.lost) : 0;
    // Terms that all have one sign keep it.
    const double least = (e.x.low >= 0) & (e.size <= e.x.high * (1 + 0x1p-40)) ? 0 : -INFINITY;
    const double most = (e.x.high <= 0) & (e.size <= -e.x.low * (1 + 0x1p-40)) ? 0 : INFINITY;
    Real x = real_widen(r, e.x, greater(least, e.x.low - error), lesser(most, e.x.high + error),
                        how.cause | (e.x.cause & CAUSE_OWN));
    // Identities of the reals do not keep the sign of a zero, or a NaN.
    x.cause |= (is_several | (how.is_free != 0)) ? r->reordered_zero : 0;
    x.cause |= error > 0 ? r->taint : 0;
    const bool may_overflow = !(e.reach * (1 + growth) <= r->huge) | (relative > 0.25);
    const Cause beyond = r->environment.relaxed ? LOOSE(RELAXED_RANGE) : LOOSE(OVERFLOW);
    return real_worsen(r, x,
                       (is_several & may_overflow) | ((how.is_free != 0) & (isnan(x.value) != 0)),
                       fabs(x.value) < INFINITY ? beyond : how.overflowed);
}

// The arrays of a column, fetched once so that a loop's stores cannot be thought to change them.
typedef struct {
    Column *column;
    Bounds *bounds;
    Terms *terms;
} Arrays;

INLINE Arrays arrays_of(const Column *column) {
    return (Arrays){(Column *)column, column->bounds, column->terms};
}

INLINE Expression with_terms(Real x, Arrays from, uint64_t lane) {
    return (Expression){x, from.terms->size[lane], from.terms->reach[lane], from.terms->grain[lane],
                        from.terms->roundings[lane]};
}

INLINE void store_terms(Arrays to, uint64_t lane, Expression e) {
    to.terms->size[lane] = e.size;
    to.terms->reach[lane] = e.reach;
    to.terms->grain[lane] = e.grain;
    to.terms->roundings[lane] = e.roundings;
}

// Two members and one give two.
INLINE Cause ends_of(const FloatRules *r, Cause a, Cause b) {
    return ((cause_is_point(b) ? a : 0) | (cause_is_point(a) ? b : 0)) & r->ends;
}

// Like REAL_KERNEL, of the expressions a and b.
#define EXPRESSION_KERNEL(name, expression)                                                        \
    VECTORISED static void name(const RealJob *job) {                                              \
        const RealJob own = *job;                                                                  \
        const FloatRules rules = rules_here(own.f), *const r = &rules;                             \
        const Arrays first = arrays_of(own.operands[0]), second = arrays_of(own.operands[1]);      \
        const Arrays to = arrays_of(own.result);                                                   \
        const double least [[maybe_unused]] = first.column == second.column ? 0 : -INFINITY;       \
        FOR_EXTENT (lane, own.extent) {                                                            \
            const Expression a =                                                                   \
                with_terms(real_operand(r, first.column, first.bounds, lane), first, lane);        \
            const Expression b [[maybe_unused]] =                                                  \
                with_terms(real_operand(r, second.column, second.bounds, lane), second, lane);     \
            Expression e = expression;                                                             \
            e.x.cause |= ends_of(r, first.bounds->cause[lane], second.bounds->cause[lane]);        \
            real_store(to.column, to.bounds, lane, e.x);                                           \
            store_terms(to, lane, e);                                                              \
        }                                                                                          \
    }

EXPRESSION_KERNEL(sum_kernel, sum(r, a, b))
EXPRESSION_KERNEL(difference_kernel, sum(r, a, negation(b)))
EXPRESSION_KERNEL(product_kernel, product(r, a, b, least))
EXPRESSION_KERNEL(free_quotient_kernel, free_quotient(r, a, b.x))

// -(a - b) may become b - a, whose zero has the other sign.
INLINE Expression free_negation(const FloatRules *r, Expression a) {
    a.x.cause |= r->reordered_zero;
    return negation(a);
}
EXPRESSION_KERNEL(free_negation_kernel, free_negation(r, a))
REAL_KERNEL(negation_kernel, real_negated(kept))

VECTORISED static void fill_leaf_terms(const FloatRules *rules, Column *column, uint32_t extent) {
    const FloatRules r = *rules;
    const Arrays own = arrays_of(column);
    FOR_EXTENT (lane, extent)
        store_terms(own, lane, leaf(&r, real_load(column, own.bounds, lane)));
}

VECTORISED static void settle_lanes(const RealJob *job, Settling how) {
    const RealJob own = *job;
    const FloatRules rules = rules_here(own.f);
    const Arrays from = arrays_of(own.operands[0]);
    Bounds *const bounds = own.result->bounds;
    FOR_EXTENT (lane, own.extent) {
        const Expression e = with_terms(real_load(from.column, from.bounds, lane), from, lane);
        real_store(own.result, bounds, lane, settled(&rules, how, e));
    }
}

Column *reals_settle_pending(Pool *pool, Column *column) {
    if (column->view)
        return column->view;
    const FloatRules *const r = column->rules;
    const Evaluation evaluation = r->environment.evaluation;
    const Settling how = {
        .lost = r->environment.denormals == DENORMALS_KEPT ? r->tiny * r->epsilon : r->tiny,
        .as_one = evaluation == EVALUATE_FORMULA ? 0 : 1,
        .cause = r->environment.relaxed          ? RANGE(RELAXED)
                 : evaluation == EVALUATE_FREELY ? RANGE(REARRANGED)
                                                 : RANGE(INHERITED),
        .is_free = evaluation == EVALUATE_FREELY,
        .overflowed = r->special ? r->special : LOOSE(OVERFLOW),
    };
    const Cause user = pool->here;
    pool->here = cause_at(column->origin);
    const Floats f = {pool, r};
    const RealJob job = reals_job(f, column, nullptr, nullptr);
    settle_lanes(&job, how);
    Column *const result = reals_finish(
        f, job.result, evaluation == EVALUATE_FORMULA ? RESULT_BOUNDED : RESULT_ROUNDED);
    pool->here = user;
    if (lanes_below(pool->extent) & ~column->pending)
        column_overlay(pool, result, column, ~column->pending);
    column_assign(pool, &column->view, result);
    return result;
}

static Column *as_leaf(Floats f, Column *column) {
    Column *const vetted = reals_vet(f, column);
    if (!vetted->leaf_terms) {
        column_add_terms(f.pool, vetted);
        fill_leaf_terms(f.rules, vetted, f.pool->extent);
        vetted->leaf_terms = true;
    }
    return vetted;
}

static bool continues(Floats f, const Column *column) {
    if (!(column->pending & f.pool->active))
        return false;
    const FloatEnvironment *const own = &f.rules->environment;
    const FloatEnvironment *const other = &column->rules->environment;
    return own->evaluation == other->evaluation && own->relaxed == other->relaxed &&
           own->denormals == other->denormals;
}

// A column with bounds and terms in every active lane.
static Column *as_expression(Floats f, Column *column) {
    if (!continues(f, column))
        return as_leaf(f, column);
    if (!(f.pool->active & ~column->pending))
        return column;
    const Column *const leaves = as_leaf(f, column);
    Column *const mixed = column_new_bounded(f.pool, column->scalar);
    column_add_terms(f.pool, mixed);
    mixed->nominal = leaves->nominal;
    *mixed->bounds = *leaves->bounds;
    *mixed->terms = *leaves->terms;
    column_overlay(f.pool, mixed, column, column->pending);
    return mixed;
}

static Column *combine(Floats f, RealKernel *kernel, const Column *a, const Column *b) {
    const RealJob job = reals_job(f, a, b, nullptr);
    Column *const result = job.result;
    column_add_terms(f.pool, result);
    kernel(&job);
    result->inexact = result->pending = ALL_LANES;
    const uint32_t other = b ? b->degree : 0;
    const bool multiplies = kernel == product_kernel || kernel == free_quotient_kernel;
    result->degree =
        (uint8_t)MIN(multiplies ? a->degree + other : MAX(a->degree, other), UINT8_MAX);
    result->rules = f.rules;
    result->origin = (uint32_t)(f.pool->here >> CAUSE_ORIGIN_SHIFT);
    if (result->uniform)
        column_spread(f.pool, result);
    return f.rules->environment.evaluation == EVALUATE_AS_WRITTEN ? reals_settle(f.pool, result)
                                                                  : result;
}

Column *reals_add(Floats f, Column *a, Column *b) {
    return combine(f, sum_kernel, as_expression(f, a), as_expression(f, b));
}

Column *reals_subtract(Floats f, Column *a, Column *b) {
    return combine(f, difference_kernel, as_expression(f, a), as_expression(f, b));
}

Column *reals_multiply(Floats f, Column *a, Column *b) {
    if (f.rules->environment.evaluation == EVALUATE_FREELY &&
        MIN(a->degree, b->degree) > MOST_DISTRIBUTED_DEGREE) {
        a = reals_settle(f.pool, a);
        b = reals_settle(f.pool, b);
    }
    const Column *const first = as_expression(f, a);
    return combine(f, product_kernel, first, a == b ? first : as_expression(f, b));
}

Column *reals_divide(Floats f, Column *a, Column *b) {
    if (f.rules->environment.evaluation == EVALUATE_AS_WRITTEN)
        return reals_apply(f, quotient_kernel, RESULT_BOUNDED, a, b, nullptr);
    return combine(f, free_quotient_kernel, as_expression(f, a), as_leaf(f, b));
}

Column *reals_negate(Floats f, Column *a) {
    if (continues(f, a))
        return combine(f, free_negation_kernel, as_expression(f, a), nullptr);
    return reals_apply(f, negation_kernel, RESULT_BOUNDED, a, nullptr, nullptr);
}
