// The steps that every floating-point instruction shares, before and after its own rule.
#include "backends/reference/values/real.h"

INLINE double round_toward_zero(double x, double step) {
    return copysign(round_down(fabs(x), step), x);
}

// "Correctly rounded" with no rounding mode is either neighbour, so the ends move outwards.
INLINE Real round_bounds(const FloatRules *r, Real x, Rounding rounding) {
    const double low_step = step_at(x.low, r->epsilon, r->tiny);
    const double high_step = step_at(x.high, r->epsilon, r->tiny);
    switch (rounding) {
    case ROUND_EITHER_WAY:
        return real_widen(r, x, round_down(x.low, low_step), round_up(x.high, high_step),
                          r->rounded | (x.low == x.high ? r->ends : 0));
    case ROUND_NEAREST_EVEN:
        return (Real){x.value, round_nearest(x.low, low_step), round_nearest(x.high, high_step),
                      x.cause};
    case ROUND_TOWARD_ZERO:
        return (Real){x.value, round_toward_zero(x.low, low_step),
                      round_toward_zero(x.high, high_step), x.cause};
    case ROUND_NOT: break;
    }
    return x;
}

// Makes the cause agree with the bounds. The sign of a zero is known only if all else was exact.
INLINE Real tidy(const FloatRules *r, Real x) {
    const double low = lesser(x.low, x.value);
    const double high = greater(x.high, x.value);
    const Cause zero = (x.cause & ~(Cause)CAUSE_OWN) != 0 ? CAUSE_EITHER_ZERO : r->zero;
    const Cause point = low == 0 ? zero : 0;
    const Cause range = cause_worsen(x.cause, r->rounded | r->here) | r->marks;
    const bool bounded = cause_is_bounded(x.cause);
    const Cause cause = low == high ? point : range;
    return (Real){x.value, bounded ? low : x.value, bounded ? high : x.value,
                  bounded ? cause : x.cause};
}

INLINE bool is_denormal(const FloatRules *r, double x) {
    return (x != 0) & (fabs(x) < r->tiny);
}

INLINE bool is_in_range(const FloatRules *r, Real x) {
    return (x.low >= -r->huge) & (x.high <= r->huge) & (fabs(x.value) <= r->huge);
}

// "The result may be considered denormal whenever the infinitely precise result is", so the end
// nearer to zero is judged before rounding.
static Real flush(const FloatRules *r, Real precise, Real x) {
    if (r->environment.denormals == DENORMALS_KEPT)
        return x;
    double low = precise.low > 0 && precise.low < r->tiny ? 0 : x.low;
    double high = precise.high < 0 && precise.high > -r->tiny ? 0 : x.high;
    low = fabs(low) < r->nominal_flush ? 0 : low;
    high = fabs(high) < r->nominal_flush ? 0 : high;
    x = real_widen(r, x, low, high, RANGE(DENORMAL) | CAUSE_OWN);
    x.cause = (x.cause & ~(Cause)CAUSE_ENDS) | CAUSE_EITHER_ZERO;
    return x;
}

static double overflow_end(const FloatRules *r, double end, bool is_outer, Rounding rounding) {
    if (fabs(end) <= r->huge || isinf(end))
        return end;
    const bool to_infinity =
        rounding == ROUND_NEAREST_EVEN || (is_outer && rounding != ROUND_TOWARD_ZERO);
    return copysign(to_infinity ? INFINITY : r->huge, end);
}

// Where NaN and infinity are kept, and an end of the range is one or is too large.
static Real keep_specials(const FloatRules *r, Real x, Rounding rounding) {
    const int nans = !!isnan(x.value) + !!isnan(x.low) + !!isnan(x.high);
    if (nans == 3)
        return real_worsen(r, x, true, RANGE(NAN_BITS));
    const bool is_certain = r->huge == r->nominal_huge ||
                            (isinf(x.low) && x.low == x.high && r->nominal_truncation == 0);
    x.cause &= ~(Cause)CAUSE_ENDS;
    x.low = overflow_end(r, x.low, x.low < 0, rounding);
    x.high = overflow_end(r, x.high, x.high > 0, rounding);
    return tidy(r, real_worsen(r, x, nans || !is_certain, LOOSE(OVERFLOW)));
}

static Real finish_extreme(const FloatRules *r, Real precise, Rounding rounding) {
    Real x = round_bounds(r, precise, rounding);
    if (is_denormal(r, precise.low) || is_denormal(r, precise.high))
        x = flush(r, precise, x);
    if (is_in_range(r, precise))
        return tidy(r, x);
    if (!r->special)
        return keep_specials(r, x, rounding);
    const Cause may_be = r->environment.relaxed ? LOOSE(RELAXED_RANGE) : LOOSE(OVERFLOW);
    return tidy(r, real_worsen(r, x, true, isfinite(x.value) ? may_be : r->special));
}

// Lanes at the extremes of the type are few. They keep their precise bounds, and are returned.
INLINE Lanes finish_ordinary(const FloatRules *r, Column *column, uint32_t extent,
                             Rounding rounding) {
    Bounds *const bounds = column->bounds;
    Lanes extreme = 0;
    Lanes inexact = 0;
    FOR_EXTENT (lane, extent) {
        Real x = real_load(column, bounds, lane);
        x.value = round_nominal(r, x.value);
        const bool is_extreme =
            cause_is_bounded(x.cause) &
            (!is_in_range(r, x) | is_denormal(r, x.low) | is_denormal(r, x.high));
        const Real y = tidy(r, round_bounds(r, x, rounding));
        real_store(column, bounds, lane,
                   (Real){x.value, is_extreme ? x.low : y.low, is_extreme ? x.high : y.high,
                          is_extreme ? x.cause : y.cause});
        extreme |= lanes_if_each(is_extreme, lane);
        inexact |= lanes_if_each(y.cause != 0, lane);
    }
    column->inexact = inexact;
    return extreme;
}

VECTORISED static Lanes finish_lanes(Floats f, Column *column, uint32_t extent, Rounding rounding) {
    const FloatRules r = rules_here(f);
    switch (rounding) {
    case ROUND_EITHER_WAY: return finish_ordinary(&r, column, extent, ROUND_EITHER_WAY);
    case ROUND_NEAREST_EVEN: return finish_ordinary(&r, column, extent, ROUND_NEAREST_EVEN);
    case ROUND_TOWARD_ZERO: return finish_ordinary(&r, column, extent, ROUND_TOWARD_ZERO);
    case ROUND_NOT: break;
    }
    return finish_ordinary(&r, column, extent, ROUND_NOT);
}

Column *reals_finish(Floats f, Column *column, ResultKind kind) {
    const Pool *const pool = f.pool;
    const FloatEnvironment *const environment = &f.rules->environment;
    Rounding rounding =
        environment->scalar == SCALAR_F64 ? ROUND_EITHER_WAY : environment->rounding;
    if (kind == RESULT_BOUNDED && !environment->relaxed)
        rounding = ROUND_NOT;
    const Lanes extreme =
        finish_lanes(f, column, column->uniform ? VECTOR_LANES : pool->extent, rounding);
    FOR_LANES (lane, column->uniform ? extreme & 1 : extreme) {
        const FloatRules rules = rules_here(f);
        const Real x = finish_extreme(&rules, real_load(column, column->bounds, lane), rounding);
        real_store(column, column->bounds, lane, x);
        column->inexact = (column->inexact & ~lanes_only(lane)) | lanes_if(x.cause != 0, lane);
    }
    column->vetted = f.rules->operand_key;
    if (column->uniform)
        column_spread(pool, column);
    return column;
}

VECTORISED static void fill_bounds(const Column *source, Column *column, uint32_t extent) {
    const Bounds *const given = source->inexact ? source->bounds : column->bounds;
    const Lanes inexact = source->inexact;
    Bounds *const bounds = column->bounds;
    FOR_EXTENT (lane, extent)
        real_store(column, bounds, lane, real_load_sparse(source, given, inexact, lane));
}

static Column *with_every_bound(Floats f, const Column *source) {
    Column *const column = column_new_bounded(f.pool, f.rules->environment.scalar);
    column->uniform = source->uniform;
    fill_bounds(source, column, source->uniform ? VECTOR_LANES : f.pool->extent);
    return column;
}

static Column *as_operand(Floats f, const Column *settled, ResultKind kind) {
    FloatRules rules = *f.rules;
    rules.nominal_flush = 0; // an operand may be flushed, but never must be
    rules.zero = 0;
    rules.marks &= ~(Cause)CAUSE_COMPUTED;
    return reals_finish((Floats){f.pool, &rules}, with_every_bound(f, settled), kind);
}

Column *reals_narrowed(Floats f, Column *column) {
    return column->scalar == SCALAR_F64
               ? as_operand(f, reals_settle(f.pool, column), RESULT_ROUNDED)
               : column;
}

Column *reals_vet(Floats f, Column *column) {
    column = reals_settle(f.pool, column);
    if (column->vetted == f.rules->operand_key)
        return column;
    if (!column->view || column->view->vetted != f.rules->operand_key)
        column_assign(f.pool, &column->view, as_operand(f, column, RESULT_BOUNDED));
    // The next user may put another view in its place, while this instruction still needs it.
    pool_hold(f.pool, column->view);
    return column->view;
}

Column *reals_admit(Floats f, Column *column) {
    FloatRules rules = *f.rules;
    rules.marks &= ~(Cause)CAUSE_COMPUTED;
    return reals_finish((Floats){f.pool, &rules}, with_every_bound(f, column), RESULT_BOUNDED);
}

Column *reals_round(Floats f, Column *column) {
    return reals_finish(f, with_every_bound(f, reals_settle(f.pool, column)), RESULT_ROUNDED);
}

RealJob reals_job(Floats f, const Column *a, const Column *b, const Column *c) {
    RealJob job = {f,
                   {a, b ? b : a, c ? c : a},
                   column_new_bounded(f.pool, f.rules->environment.scalar),
                   f.pool->extent};
    job.result->uniform = a->uniform && job.operands[1]->uniform && job.operands[2]->uniform;
    if (job.result->uniform)
        job.extent = VECTOR_LANES;
    return job;
}

Column *reals_apply(Floats f, RealKernel *kernel, ResultKind kind, Column *a, Column *b,
                    Column *c) {
    const RealJob job =
        reals_job(f, reals_vet(f, a), b ? reals_vet(f, b) : nullptr, c ? reals_vet(f, c) : nullptr);
    kernel(&job);
    return reals_finish(f, job.result, kind);
}

Column *reals_constant(Floats f, double value) {
    return column_of(f.pool, f.rules->environment.scalar, value_of_real(value, 0));
}
