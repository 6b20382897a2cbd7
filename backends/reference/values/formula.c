// "Inherited from a formula": the result may be as far from the true value, on either side, as any
// equivalent formula could be. If one of them could give a NaN, it may be anything.
#include "backends/reference/values/real.h"

Formula formula_begin(Floats f, FormulaKind kind) {
    Formula formula = {.steps = f, .whole = f};
    FloatEnvironment environment = f.rules->environment;
    formula.is_open = kind == FORMULA_ALGEBRAIC && environment.evaluation == EVALUATE_FREELY;
    if (formula.is_open)
        return formula;
    environment.evaluation = EVALUATE_FORMULA;
    environment.rounding = ROUND_EITHER_WAY; // some other order of the steps may go the other way
    if (environment.denormals == DENORMALS_FLUSHED) // only the final result must be
        environment.denormals = DENORMALS_MAY_FLUSH;
    formula.steps.rules = float_rules(f.pool, environment);
    return formula;
}

Column *formula_operand(Formula *formula, Column *operand) {
    formula->pending |= operand->pending;
    if (!formula->is_open)
        operand = reals_vet(formula->whole, operand);
    formula->inexact |= operand->inexact;
    return operand;
}

// `centre` is the true value, or the formula's nominal one where that is as good.
VECTORISED static void mirror(const RealJob *job, Lanes inexact, Lanes pending, Cause own) {
    const RealJob copy = *job;
    const FloatRules rules = rules_here(copy.f), *const r = &rules;
    const Bounds *const given = copy.operands[0]->bounds;
    Bounds *const bounds = copy.result->bounds;
    const Cause special = r->special ? r->special : LOOSE(OVERFLOW);
    FOR_EXTENT (lane, copy.extent) {
        const Real x = real_load(copy.operands[0], given, lane);
        const double centre = copy.operands[1]->nominal.real[lane];
        const double error = greater(centre - x.low, x.high - centre);
        const Cause derived = cause_passed_on(r, x.cause);
        const Cause cause =
            (lanes_have_each(inexact, lane) ? derived : own | (x.cause & CAUSE_STICKY)) |
            (lanes_have_each(pending, lane) ? r->taint : 0);
        const bool is_range = (error > 0) & cause_is_bounded(x.cause);
        const Real y = {centre, centre - error, centre + error, is_range ? cause : x.cause};
        real_store(copy.result, bounds, lane,
                   real_worsen(r, y, !(fabs(centre) <= r->nominal_huge), special));
    }
}

Column *formula_end(const Formula *formula, Column *result, const Column *truth, Reason reason) {
    const Floats f = formula->whole;
    if (formula->is_open) // the error that settling adds is the same on both sides
        return result;
    const RealJob job = reals_job(f, reals_vet(formula->steps, result), truth, nullptr);
    mirror(&job, formula->inexact, formula->pending,
           CAUSE(ALLOWED_RANGE, reason) | CAUSE_OWN | f.pool->here);
    return reals_finish(f, job.result, RESULT_BOUNDED);
}
