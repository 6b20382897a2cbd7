// Interval arithmetic on facts. Exact facts must be sound, since indices and divisors rest on them.
// Errors are only estimates: they decide how much is checked, never what is defined.
#include "corpus/generator/fact.h"

#include <math.h>

enum { STEP_OF_ZERO = 64, STEP_ANY = -1000 };
static const double LARGEST_TRACKED = 0x1p52; // doubles hold every integer up to here

Fact fact_grid(double low, double high, int step) {
    return (Fact){.low = low, .high = high, .reach = MAX(-low, high), .step = (int16_t)step};
}

Fact fact_range(double low, double high) {
    return fact_grid(low, high, 0);
}

double fact_magnitude(const Fact *fact) {
    return MAX(-fact->low, fact->high);
}

static double power_of_two(int exponent) {
    const uint64_t bits = (uint64_t)(1023 + exponent) << 52;
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static int lowest_bit(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    const int exponent = (int)(bits >> 52 & 0x7ff) - 1075;
    return value == 0 ? STEP_OF_ZERO : exponent + __builtin_ctzll(bits | UINT64_C(1) << 52);
}

Fact fact_of_constant(Scalar scalar, uint64_t bits) {
    if (!scalar_is_float(scalar)) {
        const double value = (double)scalar_sign_extend(scalar, bits);
        return fact_range(value, value);
    }
    const double value = scalar_to_double(scalar, bits);
    return fact_grid(value, value, lowest_bit(value));
}

Fact fact_any(Scalar scalar, Grade grade) {
    Fact fact = fact_range(0, 1);
    if (scalar_is_float(scalar)) {
        const double limit = scalar == SCALAR_F16 ? 0x1p12 : 0x1p40;
        fact = fact_grid(-limit, limit, STEP_ANY);
    } else if (scalar != SCALAR_BOOL) {
        const double half = power_of_two((int)scalar_width(scalar) - 1);
        fact = fact_range(-half, half - 1);
    }
    fact.grade = grade;
    return fact;
}

Fact fact_standard(Scalar scalar) {
    if (!scalar_is_float(scalar))
        return fact_any(scalar, GRADE_EXACT);
    return scalar == SCALAR_F16 ? fact_grid(-8, 8, -2) : fact_grid(-64, 64, -4);
}

Fact fact_extreme(void) {
    return fact_grid(-INFINITY, INFINITY, STEP_ANY);
}

bool fact_is_extreme(const Fact *fact) {
    return isinf(fact->high);
}

Fact fact_join(Fact first, Fact second) {
    return (Fact){.low = MIN(first.low, second.low),
                  .high = MAX(first.high, second.high),
                  .reach = MAX(first.reach, second.reach),
                  .error = MAX(first.error, second.error),
                  .step = (int16_t)MIN(first.step, second.step),
                  .grade = MAX(first.grade, second.grade)};
}

bool fact_within(const Fact *fact, const Fact *want, Scalar scalar) {
    if (fact->grade > want->grade || fact->low < want->low || fact->high > want->high)
        return false;
    return !scalar_is_float(scalar) || want->grade != GRADE_EXACT || fact->step >= want->step;
}

int float_precision(Scalar scalar, bool relaxed) {
    return relaxed ? 10 : scalar == SCALAR_F16 ? 11 : 24;
}

// Arithmetic on reals, before rounding.

static Fact negated(Fact fact) {
    const double low = fact.low;
    fact.low = -fact.high;
    fact.high = -low;
    return fact;
}

static Fact sum(Fact first, Fact second) {
    const bool may_cancel =
        (first.low < 0 && second.high > 0) || (first.high > 0 && second.low < 0);
    Fact fact = fact_join(first, second);
    fact.low = first.low + second.low;
    fact.high = first.high + second.high;
    fact.reach = first.reach + second.reach;
    fact.error *= may_cancel ? 3 : 1;
    return fact;
}

static Fact product(Fact first, Fact second) {
    const double corners[] = {first.low * second.low, first.low * second.high,
                              first.high * second.low, first.high * second.high};
    const int step = first.step + second.step;
    return (Fact){.low = MIN(MIN(corners[0], corners[1]), MIN(corners[2], corners[3])),
                  .high = MAX(MAX(corners[0], corners[1]), MAX(corners[2], corners[3])),
                  // A compiler may leave a factor of zero for last.
                  .reach = MAX(first.reach * second.reach, MAX(first.reach, second.reach)),
                  .error = first.error + second.error,
                  .step = (int16_t)MAX(MIN(step, MIN(first.step, 0) + STEP_OF_ZERO), STEP_ANY),
                  .grade = MAX(first.grade, second.grade)};
}

static Fact dot(Fact first, Fact second, uint32_t count) {
    const Fact term = product(first, second);
    Fact fact = sum(term, term);
    fact.low = term.low * count;
    fact.high = term.high * count;
    fact.reach = term.reach * count;
    return fact;
}

static Fact with_range(Fact fact, double low, double high) {
    fact.low = low;
    fact.high = high;
    fact.reach = fact_magnitude(&fact);
    return fact;
}

static Fact least(Fact first, Fact second) {
    return with_range(fact_join(first, second), MIN(first.low, second.low),
                      MIN(first.high, second.high));
}

static Fact greatest(Fact first, Fact second) {
    return negated(least(negated(first), negated(second)));
}

static Fact absolute(Fact fact) {
    const double low = MAX(0, MAX(fact.low, -fact.high));
    fact.high = fact_magnitude(&fact);
    fact.low = low;
    return fact;
}

static Fact inexact(Fact operands, double low, double high, float error) {
    Fact fact = with_range(operands, low, high);
    fact.grade = MAX(fact.grade, GRADE_FINE);
    fact.error += error;
    return fact;
}

static Fact coarse(void) {
    return (Fact){.grade = GRADE_COARSE};
}

static Fact rounded(Fact fact, Scalar scalar, bool relaxed) {
    const int precision = float_precision(scalar, relaxed);
    const bool narrow = precision < 24;
    if (fact.grade == GRADE_EXACT && fact.step >= (narrow ? -13 : -60) &&
        fact.reach < power_of_two(MIN(fact.step, STEP_OF_ZERO) + precision))
        return fact;
    fact.error += 1;
    const bool too_wide = fact.error > (narrow ? 12.F : 1024.F);
    fact.grade = MAX(fact.grade, too_wide ? GRADE_COARSE : GRADE_FINE);
    return fact;
}

Fact fact_accumulated(Fact start, Fact term, uint32_t times, Scalar scalar, bool relaxed) {
    Fact fact = sum(start, product(term, fact_range(0, times)));
    fact.error += fact.grade == GRADE_EXACT ? 0 : (float)times;
    return rounded(fact, scalar, relaxed);
}

static Fact quotient(Fact dividend, Fact divisor) {
    const Fact reciprocal = inexact(divisor, 1 / divisor.high, 1 / divisor.low, 3);
    return product(dividend, reciprocal);
}

static Fact float_arithmetic(const Application *application) {
    const Fact *x = application->operands;
    const Shape *first = application->first_shape;
    switch (application->op) {
    case OP_FAdd: return sum(x[0], x[1]);
    case OP_FSub: return sum(x[0], negated(x[1]));
    case OP_FMul:
    case OP_VectorTimesScalar:
    case OP_MatrixTimesScalar:
    case OP_OuterProduct: return product(x[0], x[1]);
    case OP_Dot:
    case OP_VectorTimesMatrix:
    case OP_MatrixTimesVector:
    case OP_MatrixTimesMatrix: return dot(x[0], x[1], first->count);
    case OP_Fma: return sum(product(x[0], x[1]), x[2]);
    case OP_FMix:
        return sum(product(x[0], sum(fact_range(1, 1), negated(x[2]))), product(x[1], x[2]));
    case OP_Cross: return sum(product(x[0], x[1]), negated(product(x[0], x[1])));
    case OP_Reflect:
        return sum(x[0], product(product(dot(x[0], x[1], first->count), x[1]), fact_range(-2, -2)));
    case OP_FaceForward: {
        const Fact test = dot(x[1], x[2], first->count);
        const Grade grade = rounded(test, first->scalar, application->relaxed).grade;
        return grade == GRADE_EXACT ? fact_join(x[0], negated(x[0])) : coarse();
    }
    case OP_FDiv: return quotient(x[0], x[1]);
    case OP_Radians: return product(x[0], inexact(fact_range(0, 0), 0.017, 0.018, 1));
    case OP_Degrees: return product(x[0], inexact(fact_range(0, 0), 57, 58, 1));
    case OP_Exp: return inexact(x[0], exp(x[0].low) / 2, exp(x[0].high) * 2, 8 + 3 * x[0].error);
    case OP_Exp2: return inexact(x[0], exp2(x[0].low - 1), exp2(x[0].high + 1), 8 + 3 * x[0].error);
    case OP_Log:
    case OP_Log2: return inexact(x[0], -16, 16, 32);
    case OP_Pow: return inexact(fact_join(x[0], x[1]), 0x1p-7, 0x1p7, 64);
    case OP_Sqrt: return inexact(x[0], sqrt(x[0].low) / 2, sqrt(x[0].high) * 2, 5);
    case OP_InverseSqrt: return inexact(x[0], 0.5 / sqrt(x[0].high), 2 / sqrt(x[0].low), 2);
    case OP_Length: return inexact(x[0], 0, 3 * fact_magnitude(&x[0]), 8);
    case OP_Distance: {
        const Fact difference = sum(x[0], negated(x[1]));
        return inexact(difference, 0, 3 * difference.reach, 9);
    }
    case OP_Normalize: return inexact(x[0], -2, 2, 8);
    case OP_DPdxFine:
    case OP_DPdyFine: return sum(x[0], negated(x[0]));
    case OP_FwidthFine: return product(absolute(sum(x[0], negated(x[0]))), fact_range(0, 2));
    default: return coarse();
    }
}

static Fact unsigned_view(Fact fact, Scalar scalar) {
    return fact.low >= 0 ? fact : fact_range(0, power_of_two((int)scalar_width(scalar)));
}

static Fact float_result(const Application *application) {
    const Fact *x = application->operands;
    switch (application->op) {
    case OP_FNegate: return negated(x[0]);
    case OP_FAbs: return absolute(x[0]);
    case OP_FMin:
    case OP_NMin: return least(x[0], x[1]);
    case OP_FMax:
    case OP_NMax: return greatest(x[0], x[1]);
    case OP_FClamp:
    case OP_NClamp: return least(greatest(x[0], x[1]), x[2]);
    case OP_Round:
        if (x[0].step < 0) // a tie may go either way
            return coarse();
        return x[0];
    case OP_RoundEven:
    case OP_Trunc:
    case OP_Floor:
    case OP_Ceil: return fact_grid(floor(x[0].low), ceil(x[0].high), MAX(x[0].step, 0));
    case OP_Fract: return fact_grid(0, 1, MIN(x[0].step, 0));
    case OP_FSign: return fact_range(-1, 1);
    case OP_Step: return fact_range(0, 1);
    case OP_Ldexp: return product(x[0], fact_grid(exp2(x[1].low), exp2(x[1].high), (int)x[1].low));
    case OP_FConvert:
        if (x[0].grade != GRADE_EXACT && application->first_shape->scalar == SCALAR_F16)
            return coarse();
        return x[0];
    case OP_QuantizeToF16:
        return rounded(x[0], SCALAR_F16, false).grade == GRADE_EXACT ? x[0] : coarse();
    case OP_ConvertSToF: return fact_range(x[0].low, x[0].high);
    case OP_ConvertUToF: {
        const Fact value = unsigned_view(x[0], application->first_shape->scalar);
        return fact_range(value.low, value.high);
    }
    case OP_UnpackSnorm4x8:
    case OP_UnpackSnorm2x16:
    case OP_UnpackUnorm4x8:
    case OP_UnpackUnorm2x16: return inexact(fact_range(0, 0), -1, 1, 3);
    default: return float_arithmetic(application);
    }
}

static double all_ones_above(double value) {
    return value < 1 ? 0 : power_of_two(ilogb(value) + 1) - 1;
}

// May lie outside the type, which means that it wraps.
static Fact integer_result(const Application *application, Fact any) {
    const Fact *x = application->operands;
    const bool positive = x[0].low >= 0 && x[1].low >= 0 && x[2].low >= 0;
    switch (application->op) {
    case OP_IAdd: return sum(x[0], x[1]);
    case OP_ISub: return sum(x[0], negated(x[1]));
    case OP_IMul: return product(x[0], x[1]);
    case OP_SNegate: return negated(x[0]);
    case OP_Not: return fact_range(-x[0].high - 1, -x[0].low - 1);
    case OP_SAbs: return absolute(x[0]);
    case OP_SSign: return fact_range(-1, 1);
    case OP_SDiv: return fact_range(positive ? 0 : -fact_magnitude(&x[0]), fact_magnitude(&x[0]));
    case OP_UDiv: return x[0].low >= 0 ? fact_range(0, x[0].high) : any;
    case OP_UMod:
    case OP_SMod:
    case OP_SRem: return x[1].low > 0 ? fact_range(0, x[1].high - 1) : any;
    case OP_SMin: return least(x[0], x[1]);
    case OP_SMax: return greatest(x[0], x[1]);
    case OP_SClamp: return least(greatest(x[0], x[1]), x[2]);
    case OP_UMax: return positive ? greatest(x[0], x[1]) : fact_join(x[0], x[1]);
    case OP_UClamp: return fact_join(x[1], x[2]).low >= 0 ? fact_join(x[1], x[2]) : any;
    case OP_UMin:
    case OP_BitwiseAnd:
        if (positive)
            return fact_range(0, MIN(x[0].high, x[1].high));
        return x[0].low < 0 && x[1].low < 0 ? any : fact_range(0, x[x[0].low < 0].high);
    case OP_BitwiseOr:
    case OP_BitwiseXor:
        if (!positive)
            return any;
        return fact_range(application->op == OP_BitwiseOr ? MAX(x[0].low, x[1].low) : 0,
                          all_ones_above(MAX(x[0].high, x[1].high)));
    case OP_ShiftLeftLogical: return product(x[0], fact_range(exp2(x[1].low), exp2(x[1].high)));
    case OP_ShiftRightLogical: {
        const double high = x[0].low >= 0 ? x[0].high : 2 * any.high + 1;
        return fact_range(0, floor(high / exp2(x[1].low)));
    }
    case OP_ShiftRightArithmetic:
        return fact_range(MIN(0, floor(x[0].low / exp2(x[1].low))),
                          MAX(0, floor(x[0].high / exp2(x[1].low))));
    case OP_BitFieldUExtract: return fact_range(0, exp2(x[2].high) - 1);
    case OP_BitCount: return fact_range(0, 32);
    case OP_FindILsb:
    case OP_FindSMsb:
    case OP_FindUMsb: return fact_range(-1, 31);
    case OP_SConvert: return x[0];
    case OP_UConvert: return unsigned_view(x[0], application->first_shape->scalar);
    case OP_ConvertFToS:
    case OP_ConvertFToU: return fact_range(trunc(x[0].low), trunc(x[0].high));
    case OP_Bitcast: {
        const Shape *from = application->first_shape;
        const bool same_bits =
            scalar_is_integer(from->scalar) && from->count == application->shape->count;
        return same_bits ? x[0] : any;
    }
    default: return any;
    }
}

// Whether the rule for an integer operation would be misled by an operand that a double rounds.
static bool loses_bits(const Application *application) {
    const Op op = application->op;
    return (op == OP_IAdd || op == OP_ISub) &&
           (fact_magnitude(&application->operands[0]) > LARGEST_TRACKED ||
            fact_magnitude(&application->operands[1]) > LARGEST_TRACKED);
}

static Fact wrapped_result(const Application *application) {
    const Fact any = fact_any(application->shape->scalar, GRADE_EXACT);
    const Fact fact = integer_result(application, any);
    if (fact.low < any.low || fact.high > any.high || loses_bits(application))
        return any;
    if (fact_magnitude(&fact) <= LARGEST_TRACKED)
        return fact_range(fact.low, fact.high);
    const bool may_have_wrapped = fact.high >= any.high && application->op != OP_BitwiseAnd;
    return fact.low >= 0 && !may_have_wrapped ? fact_range(MIN(fact.low, 1), any.high) : any;
}

Fact fact_of_application(const Application *application) {
    const Scalar scalar = application->shape->scalar;
    const Fact *x = application->operands;
    switch (application->op) {
    case OP_Select: return fact_join(x[1], x[2]);
    case OP_CopyObject:
    case OP_Transpose: return x[0];
    default: break;
    }
    if (scalar == SCALAR_BOOL)
        return fact_range(0, 1);
    if (scalar_is_integer(scalar))
        return wrapped_result(application);
    if (fact_is_extreme(&x[0]) || fact_is_extreme(&x[1]) || x[0].grade == GRADE_COARSE)
        return coarse();
    Fact fact = float_result(application);
    for (uint32_t i = 0; application->relaxed && i < COUNT_OF(application->operands); i++)
        if (rounded(x[i], scalar, true).grade != GRADE_EXACT) // operands may be rounded too
            fact.grade = MAX(fact.grade, GRADE_FINE);
    return rounded(fact, scalar, application->relaxed);
}
