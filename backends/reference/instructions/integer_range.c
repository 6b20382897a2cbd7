// Bounds for an integer operation on inexact operands.
#include "backends/reference/instructions/integer.h"

enum { MOST_TRIED = 16 };

typedef struct {
    const IntegerOperation *operation;
    uint32_t arity;
    Value operands[INTEGER_MAX_OPERANDS]; // as plain ranges
    uint64_t spans[INTEGER_MAX_OPERANDS]; // one less than the number of members
    uint64_t nominal, mask;
} Problem;

typedef struct {
    uint64_t low, high;
    Reason trap; // that some operands in the ranges meet
    bool always; // they all do
} Answer;

typedef struct {
    uint64_t operands[INTEGER_MAX_OPERANDS][MOST_TRIED];
    uint64_t results[MOST_TRIED];
    uint32_t count;
} Trials;

// The least range that holds the results. Each result is placed by its distance above `origin`.
static Answer try_all(const Problem *problem, Trials *trials, uint64_t origin) {
    uint64_t traps[MOST_TRIED];
    IntegerJob job = {.results = trials->results,
                      .traps = traps,
                      .extent = trials->count > VECTOR_LANES ? MOST_TRIED : VECTOR_LANES};
    for (uint32_t i = 0; i < problem->arity; i++)
        job.operands[i] = trials->operands[i];
    const Lanes trapped = integer_run(problem->operation, &job) & lanes_below(trials->count);
    uint64_t least = UINT64_MAX;
    uint64_t most = 0;
    for (uint32_t t = 0; t < trials->count; t++) {
        least = MIN(least, (trials->results[t] - origin) & problem->mask);
        most = MAX(most, (trials->results[t] - origin) & problem->mask);
    }
    return (Answer){(origin + least) & problem->mask, (origin + most) & problem->mask,
                    trapped ? (Reason)traps[lanes_first(trapped)] : REASON_NONE,
                    trapped == lanes_below(trials->count)};
}

static uint32_t count_members(const Problem *problem) {
    uint64_t count = 1;
    for (uint32_t i = 0; i < problem->arity; i++)
        count *= MIN(problem->spans[i], MOST_TRIED) + 1;
    return (uint32_t)count;
}

static Answer every_member(const Problem *problem) {
    Trials trials = {.count = count_members(problem)};
    for (uint32_t t = 0; t < trials.count; t++) {
        uint32_t rest = t;
        for (uint32_t i = 0; i < problem->arity; i++) {
            const uint32_t members = (uint32_t)problem->spans[i] + 1;
            trials.operands[i][t] = (problem->operands[i].low.integer + rest % members) &
                                    value_mask(problem->operation->scalars[i]);
            rest /= members;
        }
    }
    return try_all(problem, &trials, problem->mask == 1 ? 0 : problem->nominal - problem->mask / 2);
}

// An operand's ends in signed or unsigned order: those of the type, if its range wraps there.
static void ordered_ends(const Problem *problem, uint32_t i, bool is_signed, uint64_t ends[2]) {
    const uint64_t mask = value_mask(problem->operation->scalars[i]);
    const uint64_t least = is_signed ? mask / 2 + 1 : 0;
    const Value *const range = &problem->operands[i];
    const bool wraps = (range->low.integer ^ least) > (range->high.integer ^ least);
    ends[0] = wraps ? least : range->low.integer;
    ends[1] = wraps ? (least - 1) & mask : range->high.integer;
}

static Answer every_corner(const Problem *problem, bool is_signed) {
    Trials trials = {.count = 1U << problem->arity};
    for (uint32_t i = 0; i < problem->arity; i++) {
        uint64_t ends[2];
        ordered_ends(problem, i, is_signed, ends);
        for (uint32_t t = 0; t < trials.count; t++)
            trials.operands[i][t] = ends[t >> i & 1];
    }
    Answer answer =
        try_all(problem, &trials, is_signed && problem->mask != 1 ? problem->mask / 2 + 1 : 0);
    answer.always = false;
    return answer;
}

static bool holds(const Problem *problem, uint32_t i, uint64_t bits) {
    return ((bits - problem->operands[i].low.integer) &
            value_mask(problem->operation->scalars[i])) <= problem->spans[i];
}

static Answer anything(const Problem *problem) {
    return (Answer){.high = problem->mask};
}

// A sum, a difference, a product with an exact number, or a conversion to fewer bits.
static Answer linear(const Problem *problem) {
    const Op op = problem->operation->op;
    const Value *const a = &problem->operands[0];
    const Value *const b = &problem->operands[1];
    unsigned __int128 span = problem->spans[0];
    uint64_t low = a->low.integer;
    if (op == OP_IAdd || op == OP_ISub) {
        span += problem->spans[1];
        low += op == OP_IAdd ? b->low.integer : -b->high.integer;
    } else if (op == OP_SNegate || op == OP_Not) {
        low = op == OP_Not ? ~a->high.integer : -a->high.integer;
    } else if (op == OP_IMul) {
        if (problem->spans[0] && problem->spans[1])
            return anything(problem);
        const Value *const range = problem->spans[0] ? a : b;
        const uint64_t factor = (problem->spans[0] ? b : a)->low.integer;
        const bool is_negative = factor > problem->mask / 2;
        span = (span + problem->spans[1]) * (is_negative ? -factor & problem->mask : factor);
        low = (is_negative ? range->high : range->low).integer * factor;
    }
    if (span >= problem->mask || problem->operation->no_wrap)
        return anything(problem);
    return (Answer){.low = low & problem->mask, .high = (low + (uint64_t)span) & problem->mask};
}

static Answer equality(const Problem *problem) {
    if (holds(problem, 0, problem->operands[1].low.integer) ||
        holds(problem, 1, problem->operands[0].low.integer))
        return anything(problem);
    return (Answer){.low = problem->nominal, .high = problem->nominal};
}

// Masking and taking a remainder bound even a loose value, which is how shaders guard an index.
static Answer masked(const Problem *problem, IntegerBounds bounds) {
    uint64_t a[2];
    uint64_t b[2];
    ordered_ends(problem, 0, false, a);
    ordered_ends(problem, 1, false, b);
    if (bounds == BOUNDS_AND)
        return (Answer){.high = MIN(a[1], b[1])};
    if (bounds == BOUNDS_OR)
        return (Answer){.low = MAX(a[0], b[0]),
                        .high = UINT64_MAX >> __builtin_clzll(a[1] | b[1] | 1)};
    const bool may_be_negative =
        problem->operation->op != OP_UMod && MAX(a[1], b[1]) > problem->mask / 2;
    return may_be_negative ? anything(problem) : (Answer){.high = MIN(a[1], b[1] - 1)};
}

static Reason division_trap(const Problem *problem) {
    const bool is_signed = problem->operation->op != OP_UDiv && problem->operation->op != OP_UMod;
    if (holds(problem, 1, 0))
        return REASON_DIVISION_BY_ZERO;
    return is_signed && holds(problem, 1, problem->mask) && holds(problem, 0, problem->mask / 2 + 1)
               ? REASON_DIVISION_OVERFLOW
               : REASON_NONE;
}

static Answer solve(const Problem *problem) {
    const IntegerOperation *const operation = problem->operation;
    const IntegerBounds bounds = operation->rule->bounds;
    if (count_members(problem) <= MOST_TRIED)
        return every_member(problem);
    if (operation->rule->divides && division_trap(problem) != REASON_NONE)
        return (Answer){.trap = division_trap(problem)};
    if ((operation->op == OP_UConvert || operation->op == OP_SConvert) &&
        scalar_size(operation->result) < scalar_size(operation->scalars[0]))
        return linear(problem);
    switch (bounds) {
    case BOUNDS_UNSIGNED:
    case BOUNDS_SIGNED: return every_corner(problem, bounds == BOUNDS_SIGNED);
    case BOUNDS_LINEAR: return linear(problem);
    case BOUNDS_EQUALITY: return equality(problem);
    case BOUNDS_AND:
    case BOUNDS_OR:
    case BOUNDS_REMAINDER: return masked(problem, bounds);
    case BOUNDS_NONE: break;
    }
    return anything(problem);
}

Value integer_bounds(Wave *wave, const IntegerOperation *operation, uint64_t lane,
                     const Value *operands, uint64_t nominal) {
    const Cause here = wave->pool->here;
    Problem problem = {operation, operation->rule->arity, .nominal = nominal,
                       .mask = value_mask(operation->result)};
    Cause cause = 0;
    for (uint32_t i = 0; i < problem.arity; i++) {
        const Value range = value_as_range(operation->scalars[i], operands[i]);
        problem.operands[i] = range;
        problem.spans[i] =
            (range.high.integer - range.low.integer) & value_mask(operation->scalars[i]);
        cause = cause_join(cause, range.cause);
    }
    if (operation->rule->divides) {
        const Cause divisor = operands[1].cause;
        if (cause_is_undefined(divisor) || (!divisor && !operands[1].nominal.integer))
            wave_fault(wave, lanes_only(lane), REASON_DIVISION_BY_ZERO,
                       !divisor || !cause_is_bounded(divisor));
    }
    if (cause_is_poison(cause))
        return value_of_bits(nominal, cause);

    const Answer answer = solve(&problem);
    if (is_undefined_behaviour(answer.trap))
        wave_fault(wave, lanes_only(lane), answer.trap, answer.always);
    if (answer.trap != REASON_NONE)
        return value_of_bits(
            nominal, CAUSE(answer.always ? ALLOWED_POISON : ALLOWED_LOOSE, answer.trap) | here);
    if (answer.low == answer.high)
        return value_of_bits(nominal, 0);
    if (((answer.high - answer.low) & problem.mask) == problem.mask)
        return value_of_bits(nominal, cause_worsen(cause, LOOSE(INEXACT_BITS) | here));
    return (Value){{.integer = nominal},
                   {.integer = answer.low},
                   {.integer = answer.high},
                   RANGE(NONE) | (cause & (RANGE(NONE) - 1))};
}
