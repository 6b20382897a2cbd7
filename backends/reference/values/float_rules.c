// Reads execution modes and decorations as the Vulkan appendix "Precision and Operation of SPIR-V
// Instructions" says: each mode binds only the instructions that are listed for it there.
#include "backends/reference/values/float_rules.h"

#include <float.h>
#include <math.h>

enum { KEEPS_SPECIALS = 1, FLUSHES = 2, KEEPS_DENORMALS = 4, EVERY_MODE = 7 };

// From SPV_KHR_float_controls2, which is newer than the headers.
constexpr SpvCapability FLOAT_CONTROLS_2 = 6029;
enum { FAST_CONTRACT = 0x10000, FAST_REASSOCIATE = 0x20000, FAST_TRANSFORM = 0x40000 };

static uint32_t modes_that_bind(Op op) {
    switch (op) {
    case OP_FConvert:
    case OP_FNegate:
    case OP_FAdd:
    case OP_FSub:
    case OP_FMul:
    case OP_VectorTimesScalar:
    case OP_MatrixTimesScalar:
    case OP_VectorTimesMatrix:
    case OP_MatrixTimesVector:
    case OP_MatrixTimesMatrix:
    case OP_OuterProduct:
    case OP_Dot:
    case OP_GroupNonUniformFMin:
    case OP_GroupNonUniformFMax: return EVERY_MODE;
    case OP_FDiv: return KEEPS_SPECIALS | FLUSHES;
    case OP_GroupNonUniformAllEqual: return KEEPS_SPECIALS | KEEPS_DENORMALS;
    case OP_FAbs:
    case OP_Radians:
    case OP_Degrees:
    case OP_FMin:
    case OP_FMax:
    case OP_FClamp:
    case OP_NMin:
    case OP_NMax:
    case OP_NClamp:
    case OP_FMix:
    case OP_Fma:
    case OP_UnpackHalf2x16: return FLUSHES | KEEPS_DENORMALS;
    case OP_FSign:
    case OP_PackHalf2x16: return KEEPS_DENORMALS;
    case OP_Ldexp:
    case OP_Frexp:
    case OP_FrexpStruct: return 0;
    default: break;
    }
    switch (operations[op].family) {
    case FAMILY_DERIVATIVE: return operations[op].extended ? 0 : EVERY_MODE;
    case FAMILY_COMPARISON: return KEEPS_SPECIALS | KEEPS_DENORMALS;
    case FAMILY_FLOAT:
    case FAMILY_ELEMENTARY:
    case FAMILY_GEOMETRY:
    case FAMILY_MATRIX: return FLUSHES;
    default: return 0;
    }
}

// Vulkan says what these give for NaN and infinity, should a fast-math mode keep them. For the
// rest it promises no precision there.
static bool defines_specials(Op op) {
    return (modes_that_bind(op) & KEEPS_SPECIALS) || op == OP_FAbs || op == OP_NMin ||
           op == OP_NMax || op == OP_NClamp;
}

static void apply_fast_math(FloatEnvironment *environment, uint32_t mask, bool is_defined) {
    const uint32_t specials = SpvFPFastMathModeNotNaNMask | SpvFPFastMathModeNotInfMask;
    const uint32_t freedoms =
        SpvFPFastMathModeAllowRecipMask | FAST_CONTRACT | FAST_REASSOCIATE | FAST_TRANSFORM;
    if (mask & SpvFPFastMathModeFastMask)
        mask = UINT32_MAX;
    environment->specials = (mask & specials) == specials      ? SPECIALS_POISON
                            : (mask & specials) || !is_defined ? SPECIALS_LOOSE
                                                               : SPECIALS_KEPT;
    environment->keeps_zero = is_defined && !(mask & SpvFPFastMathModeNSZMask);
    environment->evaluation = mask & freedoms ? EVALUATE_FREELY : EVALUATE_AS_WRITTEN;
}

static Rounding rounding_of(const Module *module, Id result, uint32_t modes) {
    if (!(module->ids[result].flags & ID_ROUNDING_MODE))
        return modes & FLOAT_ROUND_EVEN   ? ROUND_NEAREST_EVEN
               : modes & FLOAT_ROUND_ZERO ? ROUND_TOWARD_ZERO
                                          : ROUND_EITHER_WAY;
    const uint32_t mode = module_decoration(module, result, NONE, SpvDecorationFPRoundingMode, 0);
    return mode == SpvFPRoundingModeRTE   ? ROUND_NEAREST_EVEN
           : mode == SpvFPRoundingModeRTZ ? ROUND_TOWARD_ZERO
                                          : ROUND_EITHER_WAY;
}

static bool tracks_zero(const Module *module, const EntryPoint *entry) {
    const uint32_t modes = entry->float_modes[0] | entry->float_modes[1] | entry->float_modes[2];
    return (modes & FLOAT_PRESERVE_SPECIALS) || module_has_capability(module, FLOAT_CONTROLS_2);
}

// The mode must be declared for the width of the operand as well as for that of the result.
static bool preserves_specials(const Module *module, const EntryPoint *entry,
                               const Instruction *instruction, Scalar scalar) {
    uint32_t modes = entry->float_modes[scalar - SCALAR_F16];
    if (instruction && instruction->op == OP_FConvert)
        modes = entry->float_modes[module->ids[instruction->result].type->scalar - SCALAR_F16] &
                entry->float_modes[module->ids[instruction->operands[0]].type->scalar - SCALAR_F16];
    return modes & FLOAT_PRESERVE_SPECIALS;
}

FloatEnvironment float_environment(const Module *module, const EntryPoint *entry,
                                   const Instruction *instruction, Scalar scalar) {
    const Id result = instruction ? instruction->result : 0;
    const uint32_t flags = module->ids[result].flags;
    const uint32_t modes = entry->float_modes[scalar - SCALAR_F16];
    const uint32_t bound =
        instruction ? modes_that_bind(instruction->op) : KEEPS_SPECIALS | KEEPS_DENORMALS;
    const bool preserves =
        (bound & KEEPS_SPECIALS) && preserves_specials(module, entry, instruction, scalar);
    uint32_t fast_math = entry->fast_math[scalar - SCALAR_F16];
    FloatEnvironment environment = {
        .scalar = (uint8_t)scalar,
        .rounding = (uint8_t)rounding_of(module, result, modes),
        .specials = preserves ? SPECIALS_KEPT : SPECIALS_POISON,
        .evaluation = flags & ID_NO_CONTRACTION ? EVALUATE_AS_WRITTEN : EVALUATE_FREELY,
        .relaxed = instruction && (flags & ID_RELAXED) && scalar == SCALAR_F32 &&
                   instruction->op != OP_QuantizeToF16,
        .keeps_zero = preserves,
        .tracks_zero = tracks_zero(module, entry),
    };
    if (!instruction || ((modes & FLOAT_DENORM_PRESERVE) && (bound & KEEPS_DENORMALS)))
        environment.denormals = DENORMALS_KEPT;
    else if ((modes & FLOAT_DENORM_FLUSH) && (bound & FLUSHES))
        environment.denormals = DENORMALS_FLUSHED;
    if (flags & ID_FAST_MATH_MODE)
        fast_math = module_decoration(module, result, NONE, SpvDecorationFPFastMathMode, 0);
    if (fast_math != NONE)
        apply_fast_math(&environment, fast_math, !instruction || defines_specials(instruction->op));
    return environment;
}

static void set_precision(FloatRules *rules) {
    static const struct {
        double epsilon, tiny, huge;
    } types[] = {{0x1p-10, 0x1p-14, 65504}, {0x1p-23, FLT_MIN, FLT_MAX}, {0, DBL_MIN, DBL_MAX}};
    const FloatEnvironment *const environment = &rules->environment;
    const uint32_t type = environment->scalar - SCALAR_F16;
    rules->epsilon = rules->nominal_epsilon = types[type].epsilon;
    rules->tiny = rules->nominal_tiny = types[type].tiny;
    rules->huge = rules->nominal_huge = types[type].huge;
    rules->half = environment->scalar == SCALAR_F16 || environment->relaxed;
    rules->wave_error = rules->half ? 0x1p-7 : 0x1p-11;
    rules->logarithm_error = rules->half ? 0x1p-7 : 0x1p-21;
    rules->exponential_ulps = rules->half ? 1 : 3;
    rules->arc_tangent_ulps = rules->half ? 5 : 4096;
    rules->stated_one = environment->evaluation == EVALUATE_FORMULA ? NAN : 1;
    if (environment->scalar == SCALAR_F64) {
        // Only single precision is promised. The bounds are doubles too, and need headroom.
        rules->epsilon = 0x1p-23;
        rules->huge = 0x1p980;
    } else if (environment->relaxed) {
        rules->epsilon = 0x1p-10;
        rules->tiny = 0x1p-14;
        rules->huge = 0x1p14 - 8;
    }
}

static FloatRules make_rules(FloatEnvironment environment) {
    FloatRules rules = {.environment = environment};
    set_precision(&rules);
    const bool truncates = environment.rounding == ROUND_TOWARD_ZERO;
    const bool in_formula = environment.evaluation == EVALUATE_FORMULA;
    rules.nominal_overflow = truncates ? rules.nominal_huge : INFINITY;
    rules.nominal_truncation = truncates;
    rules.nominal_flush = environment.denormals == DENORMALS_FLUSHED ? rules.nominal_tiny : 0;
    rules.special = environment.specials == SPECIALS_POISON && !in_formula ? POISON(SPECIAL)
                    : environment.specials == SPECIALS_KEPT                ? 0
                                                                           : LOOSE(OVERFLOW);
    rules.ends =
        environment.evaluation == EVALUATE_AS_WRITTEN && rules.epsilon == rules.nominal_epsilon
            ? CAUSE_ENDS
            : 0;
    rules.marks = (rules.half ? CAUSE_COARSE : 0) | (in_formula ? 0 : CAUSE_COMPUTED);
    rules.rounded = (environment.relaxed ? RANGE(RELAXED) : RANGE(ROUNDING)) | CAUSE_OWN;
    rules.zero = environment.tracks_zero && !environment.keeps_zero ? CAUSE_EITHER_ZERO : 0;
    rules.reordered_zero = environment.tracks_zero ? CAUSE_EITHER_ZERO : 0;
    rules.taint = environment.evaluation == EVALUATE_FREELY ? CAUSE_REARRANGED : 0;
    rules.operand_key = (uint8_t)(1 | environment.relaxed << 1 | environment.specials << 2 |
                                  (environment.denormals == DENORMALS_KEPT) << 4 |
                                  (environment.scalar - SCALAR_F16) << 5);
    return rules;
}

const FloatRules *float_rules(Pool *pool, FloatEnvironment environment) {
    if (environment.relaxed) { // it may run in 16 bits, whose modes are others
        environment.rounding = ROUND_EITHER_WAY;
        environment.denormals = DENORMALS_MAY_FLUSH;
        environment.specials = MIN(environment.specials, SPECIALS_LOOSE);
        environment.keeps_zero = false;
    }
    for (uint32_t i = 0; i < pool->rules.count; i++)
        if (!memcmp(&pool->rules.items[i]->environment, &environment, sizeof environment))
            return pool->rules.items[i];
    FloatRules *const rules = NEW(pool->arena, FloatRules);
    *rules = make_rules(environment);
    LIST_PUSH(pool->arena, &pool->rules, rules);
    return rules;
}
