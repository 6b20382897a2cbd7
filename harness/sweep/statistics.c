// Keeps a sweep's worst result, overall and in each band of the first operand.
#include "harness/sweep/sweep.h"

#include <math.h>

// A band is one sign and one exponent. The bands at each end also hold all that lies beyond them.
enum {
    BANDS_A_SIGN = SWEEP_BANDS / 2,
    HIGHEST_EXPONENT = 16,
    LOWEST_EXPONENT = HIGHEST_EXPONENT + 1 - BANDS_A_SIGN,
};

SweepResult sweep_begin(const Builtin *builtin, const SweepOptions *options) {
    SweepResult result = {.builtin = operations[builtin->op].name,
                          .type = builtin->type,
                          .verdict = VERDICT_INCONCLUSIVE,
                          .exhaustive =
                              builtin_input_bits(builtin) <= (options->exhaustive ? 32 : 16)};
    for (uint32_t i = 0; i < builtin->operand_count; i++)
        for (uint32_t j = 0; j < shape_scalars(builtin->operands[i]); j++)
            result.operand_types[result.operand_count++] = builtin->operands[i].scalar;
    return result;
}

static int least_exponent(Scalar scalar) {
    return scalar == SCALAR_F16 ? -14 : scalar == SCALAR_F32 ? -126 : -1022;
}

static bool is_denormal(Scalar scalar, uint64_t bits) {
    const double value = scalar_to_double(scalar, bits);
    return scalar_is_float(scalar) && value != 0 && ilogb(value) < least_exponent(scalar);
}

// The gap between neighbouring values of the type, at a value.
static double ulp_at(Scalar scalar, double value) {
    if (!scalar_is_float(scalar))
        return 1;
    const int fraction_bits = scalar == SCALAR_F16 ? 10 : scalar == SCALAR_F32 ? 23 : 52;
    const int exponent = isfinite(value) ? ilogb(value) : 0;
    return ldexp(1, MAX(exponent, least_exponent(scalar)) - fraction_bits);
}

// A legal flush to zero or overflow is millions of ulp from the nominal result, and would hide
// every error of interest.
static bool says_nothing_of_accuracy(const SweepResult *result, const SweepSample *sample) {
    const Scalar scalar = sample->allowed.scalar;
    bool denormal = is_denormal(scalar, sample->allowed.nominal);
    for (uint32_t i = 0; i < result->operand_count; i++)
        denormal = denormal || is_denormal(result->operand_types[i], sample->operands[i]);
    return denormal || !isfinite(scalar_to_double(scalar, sample->actual)) ||
           !isfinite(scalar_to_double(scalar, sample->allowed.nominal));
}

static void measure(SweepSample *sample) {
    const Allowed *allowed = &sample->allowed;
    const Scalar scalar = allowed->scalar;
    const double actual = scalar_to_double(scalar, sample->actual);
    const double nominal = scalar_to_double(scalar, allowed->nominal);
    const double ulp = ulp_at(scalar, nominal);
    sample->error = isfinite(actual - nominal) ? fabs(actual - nominal) / ulp : INFINITY;
    if (allowed->kind != ALLOWED_RANGE)
        return;
    const Bound end = actual < nominal ? allowed->low : allowed->high;
    sample->bound =
        fabs((scalar_is_float(scalar) ? end.real : scalar_to_double(scalar, end.integer)) -
             nominal) /
        ulp;
}

// Any error outside its bound is worse than any within.
static bool is_worse(double error, bool outside, double than_error, bool than_outside) {
    return outside == than_outside ? error > than_error : outside;
}

static void merge_band(SweepBand *sum, const SweepBand *part) {
    if (!part->used)
        return;
    const SweepBand before = sum->used ? *sum : *part;
    if (!sum->used || is_worse(part->error, part->exceeded, sum->error, sum->exceeded))
        *sum = *part;
    sum->from = fmin(before.from, part->from);
    sum->to = fmax(before.to, part->to);
}

static void merge_worst(SweepResult *sum, const SweepSample *worst, uint64_t outside) {
    if (!sum->has_worst || is_worse(worst->error, outside, sum->worst.error, sum->outside))
        sum->worst = *worst;
    sum->has_worst = true;
    sum->outside += outside;
}

static void add_to_band(SweepResult *result, const SweepSample *sample, bool outside) {
    const Scalar scalar = result->operand_types[0];
    const double operand = scalar_to_double(scalar, sample->operands[0]);
    if (!scalar_is_float(scalar) || !isfinite(operand))
        return;
    const int exponent = ilogb(operand);
    const int step = MIN(MAX(exponent, LOWEST_EXPONENT), HIGHEST_EXPONENT) - LOWEST_EXPONENT;
    merge_band(&result->bands[signbit(operand) ? BANDS_A_SIGN - 1 - step : BANDS_A_SIGN + step],
               &(SweepBand){operand, operand, sample->error, sample->bound, true, outside});
}

void sweep_add_sample(SweepResult *result, const Allowed *allowed, uint64_t actual,
                      const uint64_t *operands) {
    const bool outside = !allowed_contains(allowed, actual);
    const bool checked = outside || allowed_is_checked(allowed);
    result->checked += checked;
    result->unchecked += !checked;
    if (!checked)
        return;
    SweepSample sample = {.allowed = *allowed, .actual = actual};
    memcpy(sample.operands, operands, sizeof sample.operands);
    if (!outside && says_nothing_of_accuracy(result, &sample))
        return;
    measure(&sample);
    if (!outside && sample.error > 0)
        result->bound_used = fmax(result->bound_used, fmin(sample.error / sample.bound, 1));
    add_to_band(result, &sample, outside);
    merge_worst(result, &sample, outside);
}

void sweep_merge(SweepResult *sum, const SweepResult *part) {
    sum->checked += part->checked;
    sum->unchecked += part->unchecked;
    sum->bound_used = fmax(sum->bound_used, part->bound_used);
    if (part->has_worst)
        merge_worst(sum, &part->worst, part->outside);
    for (uint32_t i = 0; i < SWEEP_BANDS; i++)
        merge_band(&sum->bands[i], &part->bands[i]);
}
