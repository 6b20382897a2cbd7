// Elementary functions, expanded in line as f32. Exp2, log2, sine and arctangent are minimax
// polynomials on a reduced argument; the rest are Vulkan's own formulas of those.
#include "backends/jit/lower/lowering.h"

#include <math.h>

// Added to a small number, it leaves the nearest whole number in the lowest bits.
static const float ROUNDER = 0x1.8p23F;

static Value add_constant(Ir *ir, Value x, float constant) {
    return ir_fadd(ir, x, ir_float(ir, constant));
}

static Value times(Ir *ir, Value x, double constant) {
    return ir_fmul(ir, x, ir_float(ir, (float)constant));
}

static Value below(Ir *ir, Value x, float constant) {
    return ir_compare(ir, IR_FCOMPARE, x, LESS, ir_float(ir, constant));
}

static Value magnitude(Ir *ir, Value x) {
    return ir_with(ir, IR_AND, x, INT32_MAX);
}

static Value times_sign_of(Ir *ir, Value x, Value sign) {
    return ir_xor(ir, x, ir_with(ir, IR_AND, sign, 0x80000000));
}

// The constant term comes first.
static Value polynomial(Ir *ir, Value x, const float *coefficients, size_t count) {
    Value sum = ir_float(ir, coefficients[count - 1]);
    for (size_t i = count - 1; i-- > 0;)
        sum = ir_fma(ir, sum, x, ir_float(ir, coefficients[i]));
    return sum;
}

// x + x^3 p(x^2)
static Value odd_polynomial(Ir *ir, Value x, const float *coefficients, size_t count) {
    const Value square = ir_fmul(ir, x, x), cube = ir_fmul(ir, square, x);
    return ir_fma(ir, polynomial(ir, square, coefficients, count), cube, x);
}

// The polynomial is within 9.2e-8 of 2^x, relatively, from -0.5 to 0.5.
Value single_exp2(const Floats *floats, Value x) {
    static const float terms[] = {
        1, 0.693146978F, 0.240222421F, 0.0555073375F, 0.00967151287F, 0.00132647239F};
    Ir *ir = floats->ir;
    const Value tiny = below(ir, x, -126);
    if (floats->keeps_denormals)
        x = ir_select(ir, tiny, add_constant(ir, x, 64), x);
    const Value bounded = ir_fmin(ir, x, ir_float(ir, 128));
    const Value whole = add_constant(ir, bounded, ROUNDER);
    const Value fraction = ir_fsub(ir, bounded, add_constant(ir, whole, -ROUNDER));
    const Value significand = polynomial(ir, fraction, terms, COUNT_OF(terms));
    Value power = ir_add(ir, significand, ir_with(ir, IR_SHL, whole, 23));
    if (floats->keeps_denormals)
        power = ir_select(ir, tiny, times(ir, power, 0x1p-64), power);
    return ir_select(ir, below(ir, x, -126), IR_ZERO, power);
}

// x is 2^e (1 + f), with 1 + f between the square roots of 0.5 and 2, where the polynomial is
// within 4.9e-8 of log2(1 + f).
Value single_log2(const Floats *floats, Value x) {
    static const float terms[] = {1.44269477F,  -0.721357149F, 0.480939441F, -0.3600872F,
                                  0.286707552F, -0.250069315F, 0.236889746F, -0.145742885F};
    Ir *ir = floats->ir;
    const Value tiny = below(ir, x, 0x1p-126F);
    if (floats->keeps_denormals)
        x = ir_select(ir, tiny, times(ir, x, 0x1p64), x);
    const Value above_root = ir_sub(ir, x, ir_float(ir, (float)M_SQRT1_2));
    const Value f =
        add_constant(ir, ir_sub(ir, x, ir_with(ir, IR_AND, above_root, 0xFF800000)), -1);
    Value exponent = ir_from_int(ir, ir_with(ir, IR_SAR, above_root, 23));
    if (floats->keeps_denormals)
        exponent = ir_select(ir, tiny, add_constant(ir, exponent, -64), exponent);
    const Value logarithm = ir_fma(ir, polynomial(ir, f, terms, COUNT_OF(terms)), f, exponent);
    return ir_select(ir, below(ir, x, 0x1p-126F), ir_float(ir, -INFINITY), logarithm);
}

static Value exponential(const Floats *floats, Value x) {
    return single_exp2(floats, times(floats->ir, x, M_LOG2E));
}

static Value logarithm(const Floats *floats, Value x) {
    return times(floats->ir, single_log2(floats, x), M_LN2);
}

// Takes whole half turns off x, each of which changes the sign; a cosine's are a quarter turn on.
// The polynomial is within 6.1e-9 of the sine, relatively, up to a quarter turn.
static Value sine(Ir *ir, Value x, bool cosine) {
    static const float terms[] = {-0.166666596F, 0.00833306625F, -0.00019809603F, 2.60578074e-06F};
    const Value inverse = ir_float(ir, (float)M_1_PI);
    const Value whole = cosine
                            ? add_constant(ir, ir_fma(ir, x, inverse, ir_float(ir, 0.5F)), ROUNDER)
                            : ir_fma(ir, x, inverse, ir_float(ir, ROUNDER));
    Value turns = add_constant(ir, whole, -ROUNDER);
    if (cosine)
        turns = add_constant(ir, turns, -0.5F);
    Value rest = ir_fma(ir, turns, ir_float(ir, -(float)M_PI), x);
    rest = ir_fma(ir, turns, ir_float(ir, (float)((float)M_PI - M_PI)), rest);
    const Value result = odd_polynomial(ir, rest, terms, COUNT_OF(terms));
    return ir_xor(ir, result, ir_with(ir, IR_SHL, whole, 31));
}

// The polynomial is within 7.4e-7 of the arctangent, relatively, up to 1.
static Value arctangent(Ir *ir, Value y, Value x) {
    static const float terms[] = {-0.333284919F, 0.198978719F,   -0.135445694F,
                                  0.0848408974F, -0.0377965875F, 0.00810632201F};
    const Value rise = magnitude(ir, y), run = magnitude(ir, x);
    const Value shorter = ir_fmin(ir, rise, run);
    const Value ratio = ir_fdiv(ir, shorter, ir_fmax(ir, rise, run));
    Value angle = odd_polynomial(ir, ratio, terms, COUNT_OF(terms));
    const Value steep = ir_compare(ir, IR_FCOMPARE, rise, GREATER, run);
    angle = ir_select(ir, steep, ir_fsub(ir, ir_float(ir, (float)M_PI_2), angle), angle);
    const Value mirrored = ir_fsub(ir, ir_float(ir, (float)M_PI), angle);
    return times_sign_of(ir, ir_select(ir, ir_is_negative(ir, x), mirrored, angle), y);
}

// sqrt(1 - x^2)
static Value other_side(Ir *ir, Value x) {
    const Value negated = ir_with(ir, IR_XOR, x, 0x80000000);
    return ir_fsqrt(ir, ir_fma(ir, x, negated, ir_float(ir, 1)));
}

static Value hyperbolic(const Floats *floats, Op op, Value x) {
    Ir *ir = floats->ir;
    if (op == OP_Tanh) { // which is 1 as an f32 from 10 on
        const Value bounded = ir_fmin(ir, magnitude(ir, x), ir_float(ir, 10));
        const Value square = single_exp2(floats, times(ir, bounded, 2 * M_LOG2E));
        const Value less = add_constant(ir, square, -1);
        return times_sign_of(ir, ir_fdiv(ir, less, add_constant(ir, square, 1)), x);
    }
    const Value growing = exponential(floats, magnitude(ir, x));
    const Value shrinking = ir_fdiv(ir, ir_float(ir, 1), growing);
    if (op == OP_Cosh)
        return times(ir, ir_fadd(ir, growing, shrinking), 0.5);
    return times_sign_of(ir, times(ir, ir_fsub(ir, growing, shrinking), 0.5), x);
}

static Value inverse_hyperbolic(const Floats *floats, Op op, Value x) {
    Ir *ir = floats->ir;
    const Value size = magnitude(ir, x);
    if (op == OP_Atanh) {
        const Value more = add_constant(ir, size, 1);
        const Value ratio = ir_fdiv(ir, more, ir_fsub(ir, ir_float(ir, 1), size));
        return times_sign_of(ir, times(ir, single_log2(floats, ratio), M_LN2 / 2), x);
    }
    const Value root = ir_fsqrt(ir, ir_fma(ir, x, x, ir_float(ir, op == OP_Asinh ? 1 : -1)));
    return times_sign_of(ir, logarithm(floats, ir_fadd(ir, size, root)), x);
}

static Value transcendental(const Floats *floats, Op op, Value x, Value y) {
    Ir *ir = floats->ir;
    switch (op) {
    case OP_Sin: return sine(ir, x, false);
    case OP_Cos: return sine(ir, x, true);
    case OP_Tan: {
        const Value rise = sine(ir, x, false);
        return ir_fdiv(ir, rise, sine(ir, x, true));
    }
    case OP_Asin: return arctangent(ir, x, other_side(ir, x));
    case OP_Acos: return arctangent(ir, other_side(ir, x), x);
    case OP_Atan: return arctangent(ir, x, ir_float(ir, 1));
    case OP_Atan2: return arctangent(ir, x, y);
    case OP_Sinh:
    case OP_Cosh:
    case OP_Tanh: return hyperbolic(floats, op, x);
    case OP_Exp: return exponential(floats, x);
    case OP_Log: return logarithm(floats, x);
    case OP_Exp2: return single_exp2(floats, x);
    case OP_Log2: return single_log2(floats, x);
    case OP_Pow: return single_exp2(floats, ir_fmul(ir, y, single_log2(floats, x)));
    default: return inverse_hyperbolic(floats, op, x);
    }
}

static Real compute(Lowering *lowering, const Floats *floats, const Component *component) {
    const Real x = real_from_bits(floats, component->args[0]);
    switch (component->op) {
    case OP_Radians: return real_scale(floats, x, M_PI / 180);
    case OP_Degrees: return real_scale(floats, x, 180 / M_PI);
    case OP_Sqrt: return real_sqrt(floats, x);
    case OP_InverseSqrt: {
        const Real root = real_sqrt(floats, x);
        return real_divide(floats, real_constant(floats, 1), root);
    }
    default: break;
    }
    if (x.second)
        UNSUPPORTED(lowering, "%s is not defined for f64", operations[component->op].name);
    const Value y = component->args[1].low ? real_from_bits(floats, component->args[1]).first : 0;
    return real_of(transcendental(floats, component->op, x.first, y));
}

// A rounding mode does not apply to these, and rounding toward zero would double their errors.
static Bits elementary(Lowering *lowering, const Component *component) {
    Floats floats = component->floats;
    if (component->op != OP_Radians && component->op != OP_Degrees)
        floats.flags = 0;
    return real_to_bits(&floats, compute(lowering, &floats, component));
}

void lower_elementary(Lowering *lowering, const Instruction *instruction) {
    lower_componentwise(lowering, instruction, elementary);
}
