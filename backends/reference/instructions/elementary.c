// The elementary functions of GLSL.std.450. The comment on each is its row of Vulkan's precision
// table. True values come from the C library in double precision, far finer than any of the bounds.
#include "backends/reference/instructions/instructions.h"

// glibc has these for vectors too, but declares so only under -ffast-math.
#if HAS_VECTOR_CLONES && __GLIBC_PREREQ(2, 35)
#define HAS_VECTOR_FORM(name) extern typeof(name) name __attribute__((simd("notinbranch")));
#else
#define HAS_VECTOR_FORM(name)
#endif

typedef void PlaneFunction(const Plane *a, const Plane *b, Plane *results, uint32_t extent);

#define PLANE_FUNCTION(name, ...)                                                                  \
    HAS_VECTOR_FORM(name)                                                                          \
    VECTORISED static void name##_plane(const Plane *first, const Plane *second, Plane *results,   \
                                        uint32_t extent) {                                         \
        FOR_EXTENT (lane, extent) {                                                                \
            [[maybe_unused]] const double a = first->real[lane], b = second->real[lane];           \
            results->real[lane] = name(__VA_ARGS__);                                               \
        }                                                                                          \
    }

PLANE_FUNCTION(sin, a)
PLANE_FUNCTION(cos, a)
PLANE_FUNCTION(tan, a)
PLANE_FUNCTION(asin, a)
PLANE_FUNCTION(acos, a)
PLANE_FUNCTION(atan, a)
PLANE_FUNCTION(sinh, a)
PLANE_FUNCTION(cosh, a)
PLANE_FUNCTION(tanh, a)
PLANE_FUNCTION(asinh, a)
PLANE_FUNCTION(acosh, a)
PLANE_FUNCTION(atanh, a)
PLANE_FUNCTION(exp, a)
PLANE_FUNCTION(exp2, a)
PLANE_FUNCTION(log, a)
PLANE_FUNCTION(log2, a)
PLANE_FUNCTION(atan2, a, b)
PLANE_FUNCTION(pow, a, b)

// The function of the nominal values alone.
static Column *truth_of(Floats f, PlaneFunction *function, const Column *a, const Column *b) {
    Column *const truth = column_new_bounded(f.pool, a->scalar);
    truth->uniform = a->uniform && b->uniform;
    function(&a->nominal, &b->nominal, &truth->nominal,
             truth->uniform ? VECTOR_LANES : f.pool->extent);
    return truth;
}

// Runs a kernel whose a is the operand, and whose b is the function of a's value and of its ends.
static Column *bound_function(Floats f, RealKernel *kernel, PlaneFunction *function, Column *x) {
    x = reals_vet(f, x);
    Column *const image = truth_of(f, function, x, x);
    const RealJob job = reals_job(f, x, image, nullptr);
    if (x->inexact & (x->uniform ? 1 : f.pool->active)) {
        function(&x->bounds->low, &x->nominal, &image->bounds->low, job.extent);
        function(&x->bounds->high, &x->nominal, &image->bounds->high, job.extent);
    } else {
        image->bounds->low = image->bounds->high = image->nominal;
    }
    kernel(&job);
    return reals_finish(f, job.result, RESULT_BOUNDED);
}

INLINE Real rising(Real x, Real image) {
    return (Real){image.value, image.low, image.high, x.cause};
}

// Absolute error 2^-11, or 2^-7 for halves, inside [-pi, pi]. There the function is 1 only at
// `peak`, and -1 only at `trough` or at an end.
INLINE Real wave_function(const FloatRules *r, Real x, Real image, double peak, double trough) {
    const Real y = {image.value, real_reaches(x, trough) ? -1 : lesser(image.low, image.high),
                    real_reaches(x, peak) ? 1 : greater(image.low, image.high), x.cause};
    return real_worsen(r, within_absolute(r, y, r->wave_error), real_magnitude(x) > M_PI,
                       LOOSE(OUTSIDE_DOMAIN));
}

// 3 + 2|x| ULP, or 1 + 2|x| for halves.
INLINE Real exponential(const FloatRules *r, Real x, Real image) {
    return within_ulps(r, rising(x, image), r->exponential_ulps + 2 * real_magnitude(x));
}

// Absolute error 2^-21, or 2^-7 for halves, inside [0.5, 2]; 3 ULP outside. GLSL.std.450 states
// that log(1) is 0.
INLINE Real logarithm(const FloatRules *r, Real x, Real image) {
    const bool inside = (x.high >= 0.5) & (x.low <= 2);
    const bool outside = (x.low < 0.5) | (x.high > 2);
    const bool stated = (x.low == r->stated_one) & (x.high == r->stated_one);
    const Real y = rising(x, image);
    const Real near_one = within_absolute(r, y, inside & !stated ? r->logarithm_error : 0);
    const Real elsewhere = within_ulps(r, y, outside ? 3 : 0.0);
    const Real both = {y.value, lesser(near_one.low, elsewhere.low),
                       greater(near_one.high, elsewhere.high),
                       MAX(near_one.cause, elsewhere.cause)};
    return real_worsen(r, both, (x.low <= 0) & (x.value > 0), LOOSE(OUTSIDE_DOMAIN));
}

// 4096 ULP, or 5 for halves.
INLINE Real arc_tangent(const FloatRules *r, Real x, Real image) {
    return within_ulps(r, rising(x, image), r->arc_tangent_ulps);
}

// The same. Poison at the origin, and on the negative x axis the sign of y's zero decides the sign.
// Over ranges, the angle turns no faster than the cross product of offset and position allows.
INLINE Real angle(const FloatRules *r, Real y, Real x, double truth) {
    const double y_least = greater(0, greater(y.low, -y.high));
    const double x_least = greater(0, greater(x.low, -x.high));
    const double y_offset = greater(y.high - y.value, y.value - y.low);
    const double x_offset = greater(x.high - x.value, x.value - x.low);
    const double turn = (y_offset * real_magnitude(x) + x_offset * real_magnitude(y)) /
                        (x_least * x_least + y_least * y_least);
    const bool crosses = ((y_least == 0) & (x.low < 0)) | (turn > M_PI);
    Real result = {truth, truth - turn, truth + turn, cause_join(y.cause, x.cause)};
    result = real_widen(r, result, crosses ? -M_PI : result.low, crosses ? M_PI : result.high,
                        RANGE(SIGNED_ZERO));
    const Real bounded = within_ulps(r, result, r->arc_tangent_ulps);
    result = real_worsen(r, bounded, x_least + y_least == 0, LOOSE(UNDEFINED_OPERAND));
    return real_worsen(
        r, result, (real_magnitude(x) + real_magnitude(y) == 0) & cause_is_bounded(bounded.cause),
        POISON(UNDEFINED_OPERAND));
}

// 2 ULP.
INLINE Real inverse_square_root(const FloatRules *r, Real x) {
    const Real y = {1 / sqrt(x.value), 1 / sqrt(x.high), 1 / sqrt(x.low), x.cause};
    return real_worsen(r, within_ulps(r, y, 2), (x.low <= 0) & (x.value > 0),
                       LOOSE(OUTSIDE_DOMAIN));
}

// Inherited from 1 / inversesqrt(x): the 2 ULP of that, then the 2.5 ULP of dividing. GLSL.std.450
// states that sqrt(0) is 0.
INLINE double square_root_error(const FloatRules *r, double root) {
    const double first = 2 * r->epsilon * (1 + 4 * r->epsilon) * root;
    return root > 0 ? first + 2.5 * ulp(r, root + first) : 0;
}

INLINE Real square_root(const FloatRules *r, Real x) {
    const Real y = {sqrt(x.value), sqrt(x.low), sqrt(x.high), x.cause};
    const double most = square_root_error(r, y.high);
    const Real bounded = real_widen(r, y, y.low - lesser(most, 2 * square_root_error(r, y.low)),
                                    y.high + most, RANGE(INHERITED) | CAUSE_OWN);
    return real_worsen(r, bounded, (x.low < 0) & (x.value >= 0), LOOSE(OUTSIDE_DOMAIN));
}

// Pow is poison for x < 0, and for x = 0 with y <= 0. A base below the least normal gives
// anything from 0 to what that would.
INLINE Real power_base(const FloatRules *r, Real x, Real y) {
    const bool maybe = (x.low < 0) | ((x.low == 0) & (y.low <= 0));
    const bool always =
        ((x.high < 0) | ((x.high == 0) & (y.high <= 0))) & cause_is_bounded(MAX(x.cause, y.cause));
    const Real base = {greater(x.value, r->tiny), greater(x.low, r->tiny), greater(x.high, r->tiny),
                       x.cause};
    return real_worsen(r, real_worsen(r, base, maybe, LOOSE(UNDEFINED_OPERAND)), always,
                       POISON(UNDEFINED_OPERAND));
}

INLINE Real power_of_zero(const FloatRules *r, Real power, Real x) {
    return real_widen(r, power, x.low < r->tiny ? lesser(power.low, 0) : power.low, power.high,
                      RANGE(DENORMAL));
}

REAL_KERNEL(power_of_zero_kernel, power_of_zero(r, a, b))
REAL_KERNEL(sine_kernel, wave_function(r, a, b, M_PI_2, -M_PI_2))
REAL_KERNEL(cosine_kernel, wave_function(r, a, b, 0, M_PI))
REAL_KERNEL(exponential_kernel, exponential(r, a, b))
REAL_KERNEL(logarithm_kernel, logarithm(r, a, b))
REAL_KERNEL(arc_tangent_kernel, arc_tangent(r, a, b))
REAL_KERNEL(angle_kernel, angle(r, a, b, c.value))
REAL_KERNEL(inverse_square_root_kernel, inverse_square_root(r, a))
REAL_KERNEL(square_root_kernel, square_root(r, a))
REAL_KERNEL(power_base_kernel, power_base(r, a, b))

Column *reals_square_root(Floats f, Column *x) {
    return reals_apply(f, square_root_kernel, RESULT_BOUNDED, x, nullptr, nullptr);
}

Column *reals_inverse_square_root(Floats f, Column *x) {
    return reals_apply(f, inverse_square_root_kernel, RESULT_BOUNDED, x, nullptr, nullptr);
}

static Column *arc_tangent_of_two(Floats f, Column *y, Column *x) {
    y = reals_vet(f, y);
    x = reals_vet(f, x);
    const RealJob job = reals_job(f, y, x, truth_of(f, atan2_plane, y, x));
    angle_kernel(&job);
    return reals_finish(f, job.result, RESULT_BOUNDED);
}

static Column *exp_of(Floats f, Column *x) {
    return bound_function(f, exponential_kernel, exp_plane, x);
}

static Column *log_of(Floats f, Column *x) {
    return bound_function(f, logarithm_kernel, log_plane, x);
}

// The formulas that the rest inherit their precision from.

// sin(x) / cos(x)
static Column *tan_formula(Floats f, Column *x) {
    return reals_divide(f, bound_function(f, sine_kernel, sin_plane, x),
                        bound_function(f, cosine_kernel, cos_plane, x));
}

// sqrt(1 - x * x)
static Column *other_side(Floats f, Column *x) {
    return reals_square_root(f, reals_subtract(f, reals_constant(f, 1), reals_multiply(f, x, x)));
}

// atan2(x, sqrt(1 - x * x))
static Column *asin_formula(Floats f, Column *x) {
    return arc_tangent_of_two(f, x, other_side(f, x));
}

// atan2(sqrt(1 - x * x), x)
static Column *acos_formula(Floats f, Column *x) {
    return arc_tangent_of_two(f, other_side(f, x), x);
}

// (exp(x) - exp(-x)) * 0.5
static Column *sinh_formula(Floats f, Column *x) {
    return reals_multiply(f, reals_subtract(f, exp_of(f, x), exp_of(f, reals_negate(f, x))),
                          reals_constant(f, 0.5));
}

// (exp(x) + exp(-x)) * 0.5
static Column *cosh_formula(Floats f, Column *x) {
    return reals_multiply(f, reals_add(f, exp_of(f, x), exp_of(f, reals_negate(f, x))),
                          reals_constant(f, 0.5));
}

static Column *inherit(Floats f, Op op, Column *x);

// sinh(x) / cosh(x)
static Column *tanh_formula(Floats f, Column *x) {
    return reals_divide(f, inherit(f, OP_Sinh, x), inherit(f, OP_Cosh, x));
}

// log(x + sqrt(x * x + addend))
static Column *area_formula(Floats f, Column *x, double addend) {
    Column *const square = reals_add(f, reals_multiply(f, x, x), reals_constant(f, addend));
    return log_of(f, reals_add(f, x, reals_square_root(f, square)));
}

static Column *asinh_formula(Floats f, Column *x) {
    return area_formula(f, x, 1);
}

static Column *acosh_formula(Floats f, Column *x) {
    return area_formula(f, x, -1);
}

// log((1 + x) / (1 - x)) * 0.5
static Column *atanh_formula(Floats f, Column *x) {
    Column *const one = reals_constant(f, 1);
    Column *const ratio = reals_divide(f, reals_add(f, one, x), reals_subtract(f, one, x));
    return reals_multiply(f, log_of(f, ratio), reals_constant(f, 0.5));
}

// x * C, where C is correctly rounded.
static Column *times_constant(Floats f, Column *x, double constant) {
    return reals_multiply(f, x, reals_round(f, reals_constant(f, constant)));
}

static Column *radians_formula(Floats f, Column *x) {
    return times_constant(f, x, M_PI / 180);
}

static Column *degrees_formula(Floats f, Column *x) {
    return times_constant(f, x, 180 / M_PI);
}

// A function has a bound of its own, which is a kernel, or inherits one from a formula.
static const struct {
    PlaneFunction *truth;
    RealKernel *bound;
    Column *(*formula)(Floats f, Column *x);
} functions[OP_COUNT] = {
    [OP_Sin] = {sin_plane, sine_kernel},
    [OP_Cos] = {cos_plane, cosine_kernel},
    [OP_Atan] = {atan_plane, arc_tangent_kernel},
    [OP_Exp] = {exp_plane, exponential_kernel},
    [OP_Exp2] = {exp2_plane, exponential_kernel},
    [OP_Log] = {log_plane, logarithm_kernel},
    [OP_Log2] = {log2_plane, logarithm_kernel},
    [OP_Tan] = {tan_plane, .formula = tan_formula},
    [OP_Asin] = {asin_plane, .formula = asin_formula},
    [OP_Acos] = {acos_plane, .formula = acos_formula},
    [OP_Sinh] = {sinh_plane, .formula = sinh_formula},
    [OP_Cosh] = {cosh_plane, .formula = cosh_formula},
    [OP_Tanh] = {tanh_plane, .formula = tanh_formula},
    [OP_Asinh] = {asinh_plane, .formula = asinh_formula},
    [OP_Acosh] = {acosh_plane, .formula = acosh_formula},
    [OP_Atanh] = {atanh_plane, .formula = atanh_formula},
    [OP_Radians] = {.formula = radians_formula},
    [OP_Degrees] = {.formula = degrees_formula},
};

static Column *inherit(Floats f, Op op, Column *x) {
    Formula formula = formula_begin(f, FORMULA_SEALED);
    x = formula_operand(&formula, x);
    return formula_end(&formula, functions[op].formula(formula.steps, x),
                       functions[op].truth ? truth_of(f, functions[op].truth, x, x) : nullptr,
                       REASON_INHERITED);
}

// exp2(y * log2(x))
static Column *power(Floats whole, Column *x, Column *y) {
    Formula formula = formula_begin(whole, FORMULA_SEALED);
    const Floats f = formula.steps;
    x = formula_operand(&formula, x);
    y = formula_operand(&formula, y);
    Column *const base = reals_apply(f, power_base_kernel, RESULT_BOUNDED, x, y, nullptr);
    Column *const exponent =
        reals_multiply(f, y, bound_function(f, logarithm_kernel, log2_plane, base));
    Column *const result = bound_function(f, exponential_kernel, exp2_plane, exponent);
    return formula_end(&formula,
                       reals_apply(f, power_of_zero_kernel, RESULT_BOUNDED, result, x, nullptr),
                       truth_of(f, pow_plane, x, y), REASON_INHERITED);
}

static Column *elementary(const Wave *wave, Floats f, Op op, uint32_t component) {
    Column *const x = wave_operand(wave, 0)[component];
    switch (op) {
    case OP_Sqrt: return reals_square_root(f, x);
    case OP_InverseSqrt: return reals_inverse_square_root(f, x);
    case OP_Atan2: return arc_tangent_of_two(f, x, wave_operand(wave, 1)[component]);
    case OP_Pow: return power(f, x, wave_operand(wave, 1)[component]);
    default:
        return functions[op].bound ? bound_function(f, functions[op].bound, functions[op].truth, x)
                                   : inherit(f, op, x);
    }
}

void interpret_elementary(Wave *wave, const Action *action) {
    for (uint32_t i = 0; i < wave_result_count(wave); i++)
        wave->machine->results[i] =
            elementary(wave, wave_floats(wave, action), action->instruction->op, i);
}
