// Ranges against MPFR: each holds the true result and all that its row of Vulkan's table allows,
// and little more. Every f16 is tried, and samples of f32 and f64.
#include "core/random.h"
#include "tests/reference/support.h"

#include <math.h>
#include <mpfr.h>

enum { LANES = 64, SAMPLES = 4096, HALVES = 1 << 16 };

typedef int Unary(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t);
typedef int Binary(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, mpfr_rnd_t);

typedef enum { ROUNDED, ULPS, EXPONENTIAL, LOGARITHM, WAVE, INHERITED } Rule;

typedef struct {
    const char *glsl; // of x and y
    Unary *unary;
    Binary *binary;
    Rule rule;
    // Of ULPS, the bound for f32 and f16. Of INHERITED, the most that the range may reach, in units
    // of the type's epsilon times max(|result|, 1), for operands from `from` to `to`.
    double limit[2], from, to;
} Row;

static int fraction(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding) {
    mpfr_floor(result, x);
    return mpfr_sub(result, x, result, rounding);
}

static const Row rows[] = {
    {"x + y", .binary = mpfr_add, ROUNDED},
    {"x - y", .binary = mpfr_sub, ROUNDED},
    {"x * y", .binary = mpfr_mul, ROUNDED},
    {"fract(x)", fraction, .rule = ROUNDED},
    {"floor(x)", mpfr_rint_floor, .rule = ROUNDED},
    {"roundEven(x)", mpfr_rint_roundeven, .rule = ROUNDED},
    {"x / y", .binary = mpfr_div, ULPS, {2.5, 2.5}},
    {"inversesqrt(x)", mpfr_rec_sqrt, .rule = ULPS, {2, 2}},
    {"sqrt(x)", mpfr_sqrt, .rule = INHERITED, {4.6, 4.6}, 0.001, 1000},
    // The rest are not defined for doubles.
    {"atan(x)", mpfr_atan, .rule = ULPS, {4096, 5}},
    {"atan(x, y)", .binary = mpfr_atan2, ULPS, {4096, 5}},
    {"exp(x)", mpfr_exp, .rule = EXPONENTIAL},
    {"exp2(x)", mpfr_exp2, .rule = EXPONENTIAL},
    {"log(x)", mpfr_log, .rule = LOGARITHM},
    {"log2(x)", mpfr_log2, .rule = LOGARITHM},
    {"sin(x)", mpfr_sin, .rule = WAVE},
    {"cos(x)", mpfr_cos, .rule = WAVE},
    {"tan(x)", mpfr_tan, .rule = INHERITED, {16000, 36}, -1, 1},
    {"asin(x)", mpfr_asin, .rule = INHERITED, {4200, 16}, -0.8, 0.8},
    {"acos(x)", mpfr_acos, .rule = INHERITED, {4200, 16}, -0.8, 0.8},
    {"sinh(x)", mpfr_sinh, .rule = INHERITED, {16, 16}, -4, 4},
    {"cosh(x)", mpfr_cosh, .rule = INHERITED, {16, 16}, -4, 4},
    {"tanh(x)", mpfr_tanh, .rule = INHERITED, {32, 32}, -4, 4},
    {"asinh(x)", mpfr_asinh, .rule = INHERITED, {16, 20}, 0, 100},
    {"acosh(x)", mpfr_acosh, .rule = INHERITED, {16, 20}, 1.5, 100},
    {"atanh(x)", mpfr_atanh, .rule = INHERITED, {32, 32}, -0.8, 0.8},
    {"pow(x, y)", .binary = mpfr_pow, INHERITED, {48, 48}, 0.25, 3},
};
enum { DOUBLE_ROWS = 9 };

typedef struct {
    Scalar scalar;
    const char *glsl;
    double epsilon, tiny, huge; // what Vulkan promises
} Precision;

static const Precision halves = {SCALAR_F16, "float16_t", 0x1p-10, 0x1p-14, 65504};
static const Precision singles = {SCALAR_F32, "float", 0x1p-23, 0x1p-126, 0x1.fffffep127};
static const Precision doubles = {SCALAR_F64, "double", 0x1p-23, 0x1p-1022, 0x1p980};

// The least distance between two floats that x lies between.
static double ulp_of(const Precision *type, double x) {
    return MAX(ldexp(1, ilogb(MAX(nextafter(fabs(x), 0), type->tiny))), type->tiny) * type->epsilon;
}

static double table_bound(const Row *row, const Precision *type, double x, double truth) {
    const bool half = type == &halves;
    switch (row->rule) {
    case ULPS: return row->limit[half] * ulp_of(type, truth);
    case EXPONENTIAL: return ((half ? 1 : 3) + 2 * fabs(x)) * ulp_of(type, truth);
    case WAVE: return half ? 0x1p-7 : 0x1p-11;
    case LOGARITHM:
        return x == 1               ? 0
               : x >= 0.5 && x <= 2 ? (half ? 0x1p-7 : 0x1p-21)
                                    : 3 * ulp_of(type, truth);
    default: return 0;
    }
}

static bool is_ordinary(const Precision *type, double x) {
    return fabs(x) >= type->tiny && fabs(x) <= 0.25 / type->tiny && fabs(x) <= type->huge / 4;
}

// The value of the type nearest to `edge`, on the side of `inside`.
static double inward(Scalar scalar, double edge, double inside) {
    const uint64_t bits = scalar_from_double(scalar, edge);
    const double nearest = scalar_to_double(scalar, bits);
    if (fabs(nearest - inside) <= fabs(edge - inside) || (nearest < inside) != (edge < inside))
        return nearest;
    return scalar_to_double(scalar, fabs(nearest) > fabs(edge) ? bits - 1 : bits + 1);
}

static bool holds(const Row *row, const Precision *type, const Allowed *allowed, double x, double y,
                  double truth) {
    if (isnan(truth) || fabs(truth) > type->huge)
        return allowed->kind >= ALLOWED_LOOSE;
    if (!allows(allowed, truth) || !allowed_contains(allowed, allowed->nominal))
        return false;
    const bool in_domain =
        row->rule == WAVE ? fabs(x) <= M_PI
        : row->rule == INHERITED
            ? x >= row->from && x <= row->to && (!row->binary || (y >= row->from && y <= row->to))
            : true;
    if (!is_ordinary(type, x) || (row->binary && !is_ordinary(type, y)) ||
        !is_ordinary(type, truth) || !in_domain)
        return row->rule != WAVE || in_domain || allowed->kind == ALLOWED_LOOSE;
    if (allowed->kind > ALLOWED_RANGE || !allowed_is_checked(allowed))
        return false;
    const double bound = table_bound(row, type, x, truth);
    const double slack = MAX(fabs(truth), bound) * 0x1p-48;
    if (bound > slack && (!allows(allowed, inward(type->scalar, truth - bound + slack, truth)) ||
                          !allows(allowed, inward(type->scalar, truth + bound - slack, truth))))
        return false;
    // A double that needs more than single precision may lose it on the way in too.
    const double rounding = type == &doubles ? 4 * type->epsilon * (fabs(x) + fabs(y) + fabs(truth))
                                             : ulp_of(type, truth * (1 + 0x1p-40));
    // So its whole part may be the next, and its fraction anything.
    const double jump = type == &doubles && row->unary && x != (float)x ? 1 : 0;
    // An end of the range that is denormal may be flushed.
    const double flushed =
        type == &doubles || fabs(fabs(truth) - bound) < 8 * type->tiny ? 8 * type->tiny : 0;
    const double most = row->rule == ROUNDED ? rounding + jump
                        : row->rule == INHERITED
                            ? row->limit[type == &halves] * type->epsilon * MAX(fabs(truth), 1)
                            : table_bound(row, type, x, truth * (1 + 0x1p-50));
    return allowed->kind == ALLOWED_EXACT ||
           MAX(allowed->high.real - truth, truth - allowed->low.real) <=
               most * (1 + 0x1p-20) + slack + flushed;
}

// Any bits, or an ordinary number, or one just beside a power of two.
static uint64_t sample(Random *random, Scalar scalar) {
    switch (random_below(random, 4)) {
    case 0: return random_next(random) & scalar_mask(scalar);
    case 1:
        return scalar_from_double(scalar, ldexp(1, (int)random_below(random, 12) - 6)) +
               random_below(random, 5) - 2;
    default: return scalar_from_double(scalar, (random_unit(random) - 0.5) * 8);
    }
}

static void check_row(const Row *row, const Precision *type) {
    Arena *const arena = test_arena();
    const Scalar scalar = type->scalar;
    const uint32_t size = scalar_size(scalar);
    const uint32_t count = type == &halves && row->unary ? HALVES : SAMPLES;
    uint8_t *const operands = arena_alloc(arena, (size_t)2 * count * size);
    Random random = random_seeded(1, scalar);
    for (uint32_t i = 0; i < 2 * count; i++)
        scalar_store(scalar, operands + (size_t)i * size,
                     count == HALVES ? i / 2 : sample(&random, scalar));
    const char *const t = type->glsl;
    const Run run = RUN_LANES(
        LANES,
        arena_printf(
            arena,
            "layout(binding = 0) buffer A { %s a[]; }; layout(binding = 1) buffer B { %s b[]; };",
            t, t),
        arena_printf(arena, "%s x = a[2 * id], y = a[2 * id + 1]; precise %s r = %s; b[id] = r;", t,
                     t, row->glsl),
        .input = operands, .input_size = (size_t)2 * count * size, .output_size = count * size,
        .workgroups = count / LANES);
    mpfr_t x, y, result;
    mpfr_inits2(53, x, y, result, (mpfr_ptr) nullptr);
    for (uint32_t i = 0; i < count; i++) {
        const double first =
            scalar_to_double(scalar, scalar_load(scalar, operands + (size_t)2 * i * size));
        const double second =
            scalar_to_double(scalar, scalar_load(scalar, operands + (size_t)(2 * i + 1) * size));
        const Allowed *const allowed = allowed_at(&run, i * size);
        double truth = NAN;
        if (isfinite(first) && (row->unary || isfinite(second))) {
            mpfr_set_d(x, first, MPFR_RNDN);
            mpfr_set_d(y, second, MPFR_RNDN);
            (void)(row->unary ? row->unary(result, x, MPFR_RNDN)
                              : row->binary(result, x, y, MPFR_RNDN));
            truth = mpfr_get_d(result, MPFR_RNDN);
        }
        if (!holds(row, type, allowed, first, second, truth))
            cr_assert_fail("%s %s of %a and %a is %.17g; allowed: %s, as %s", t, row->glsl, first,
                           second, truth, allowed_format(arena, allowed),
                           reason_text((Reason)allowed->reason));
    }
    mpfr_clears(x, y, result, (mpfr_ptr) nullptr);
    mpfr_free_cache();
}

Test(precision, every_half) {
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        check_row(&rows[i], &halves);
}

Test(precision, sampled_singles) {
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        check_row(&rows[i], &singles);
}

Test(precision, sampled_doubles) {
    for (size_t i = 0; i < DOUBLE_ROWS; i++)
        check_row(&rows[i], &doubles);
}
