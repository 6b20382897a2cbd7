// Atomics, which run in the order of the lanes. Where nothing orders them, what each one reads
// depends on the implementation, and so does what is left, unless every order leaves the same.
#include "backends/reference/instructions/instructions.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

// That an atomic is contended may show only after its result has been used. So the places where
// that happened are remembered, in a Bloom filter, and the case is run again.
enum { FILTER_BITS = 1 << 20, MOST_RUNS = 4 };

struct Contention {
    uint64_t filter[FILTER_BITS / 64];
    uint32_t runs;
    bool grew;       // in this run
    bool gave_exact; // this run gave an exact result that something uses
};

static Contention *contention_of(Machine *machine) {
    if (!machine->contention)
        machine->contention = NEW(machine->arena, Contention);
    return machine->contention;
}

// Gives whether the place was known to be contended, and if `mark`, makes it so.
static bool is_contended(const Wave *wave, uint64_t pointer, bool mark) {
    Contention *const contention = contention_of(wave->machine);
    const uint64_t key[] = {wave->machine->step_index, pointer};
    const uint64_t hash = XXH3_64bits(key, sizeof key);
    bool known = true;
    for (uint32_t i = 0; i < 2; i++) {
        const uint64_t bit = (hash >> 32 * i) % FILTER_BITS;
        known &= contention->filter[bit / 64] >> bit % 64 & 1;
        contention->filter[bit / 64] |= (uint64_t)mark << bit % 64;
    }
    contention->grew |= mark && !known;
    return known || contention->runs + 1 >= MOST_RUNS;
}

bool atomics_need_another_run(Machine *machine) {
    Contention *const contention = machine->contention;
    if (!contention || !contention->grew || !contention->gave_exact)
        return false;
    contention->grew = contention->gave_exact = false;
    contention->runs++;
    return true;
}

// The new value is the old one combined with the operand, or with 1, by `op`.
static const struct {
    AtomicClass class;
    Op op;
} atomics[OP_COUNT] = {
    [OP_AtomicLoad] = {ATOMIC_LOAD},
    [OP_AtomicStore] = {ATOMIC_STORE},
    [OP_AtomicExchange] = {ATOMIC_STORE},
    [OP_AtomicCompareExchange] = {ATOMIC_MIXED},
    [OP_AtomicIIncrement] = {ATOMIC_ADD, OP_IAdd},
    [OP_AtomicIDecrement] = {ATOMIC_ADD, OP_ISub},
    [OP_AtomicIAdd] = {ATOMIC_ADD, OP_IAdd},
    [OP_AtomicISub] = {ATOMIC_ADD, OP_ISub},
    [OP_AtomicSMin] = {ATOMIC_SMIN, OP_SMin},
    [OP_AtomicUMin] = {ATOMIC_UMIN, OP_UMin},
    [OP_AtomicSMax] = {ATOMIC_SMAX, OP_SMax},
    [OP_AtomicUMax] = {ATOMIC_UMAX, OP_UMax},
    [OP_AtomicAnd] = {ATOMIC_AND, OP_BitwiseAnd},
    [OP_AtomicOr] = {ATOMIC_OR, OP_BitwiseOr},
    [OP_AtomicXor] = {ATOMIC_XOR, OP_BitwiseXor},
};

typedef struct {
    Op op;
    Scalar scalar;
    const Column *pointers, *operands, *comparators; // as words; the last two may be null
} Atomic;

static Value updated(const Atomic *atomic, uint64_t lane, Value old, Cause here) {
    const Value operand =
        atomic->operands ? column_get(atomic->operands, lane) : value_of_bits(1, 0);
    const Op op = atomics[atomic->op].op;
    if (atomics[atomic->op].class == ATOMIC_STORE)
        return operand;
    const Cause cause = cause_join(value_scrambled(old, here), value_scrambled(operand, here));
    if (op)
        return value_of_bits(
            integer_evaluate(op, atomic->scalar, old.nominal.integer, operand.nominal.integer),
            cause);
    const Value comparator = column_get(atomic->comparators, lane);
    const Value result = comparator.nominal.integer == old.nominal.integer ? operand : old;
    return old.cause || comparator.cause
               ? value_of_bits(result.nominal.integer,
                               cause_join(cause, value_scrambled(comparator, here)))
               : result;
}

// Gives what the lane read.
static Value run_lane(Wave *wave, const Atomic *atomic, uint64_t lane, bool is_used) {
    Machine *const machine = wave->machine;
    const Cause here = wave->pool->here;
    const Cause unordered = LOOSE(ATOMIC_ORDER) | here;
    const uint64_t pointer = atomic->pointers->nominal.bits[lane];
    const uint32_t size = scalar_size(atomic->scalar);
    const AtomicClass class = atomics[atomic->op].class;
    Place place;
    if (!wave_place(wave, lane, pointer, size, &place))
        return value_of_bits(0, POISON(OUT_OF_BOUNDS) | here);
    Value old = storage_read(place.storage, place.offset, atomic->scalar, here);
    if (lanes_have(wave->helpers & ~wave->maybe_helpers, lane) && class != ATOMIC_LOAD)
        return value_of_bits(old.nominal.integer, LOOSE(IMPLEMENTATION) | here);

    uint32_t covers;
    const Shadow *const shadow =
        storage_shadow(machine->arena, place.storage, place.offset, false, &covers);
    const bool after_write = !wave_is_ordered(wave, lane, place.storage, shadow->writes);
    const bool after_read = !wave_is_ordered(wave, lane, place.storage, shadow->reads);
    // A vertex shader may run more than once for a vertex.
    const bool repeats = wave->program->entry->stage == STAGE_VERTEX && class != ATOMIC_LOAD;
    const bool contends = after_write || (after_read && class != ATOMIC_LOAD) || repeats;
    if (class == ATOMIC_LOAD) {
        wave_note_read(wave, lane, place, size, class);
    } else {
        Value value = updated(atomic, lane, old, here);
        const bool same_store = class == ATOMIC_STORE && !value.cause && !old.cause &&
                                value.nominal.integer == old.nominal.integer;
        const bool commutes = shadow->writes.atomic == class && (class >= ATOMIC_ADD || same_store);
        const bool accumulates =
            class == ATOMIC_ADD || class == ATOMIC_XOR || class == ATOMIC_MIXED;
        if ((after_write && !commutes) || (repeats && accumulates))
            value = value_of_bits(value.nominal.integer,
                                  cause_worsen(value.cause, unordered) & ~(Cause)CAUSE_FIELD);
        wave_note_write(wave, lane, place, size, class, false);
        wave_write(wave, lane, place, atomic->scalar, value);
    }
    if (is_contended(wave, pointer, contends) || contends || lanes_have(wave->maybe_helpers, lane))
        old = value_of_bits(old.nominal.integer,
                            cause_worsen(old.cause, unordered) & ~(Cause)CAUSE_FIELD);
    else
        machine->contention->gave_exact |= is_used;
    return old;
}

static const Column *word_operand(Wave *wave, uint32_t operand, Scalar scalar) {
    if (operand >= wave->instruction->operand_count)
        return nullptr;
    Column *const column = *wave_operand(wave, operand);
    return scalar_is_float(scalar)
               ? words_from_reals(wave->pool, wave_move_rules(wave, scalar), column)
               : column;
}

void interpret_atomic(Wave *wave, const Action *action) {
    const Op op = action->instruction->op;
    const Scalar scalar = wave_operand_type(wave, 0)->element->scalar;
    const bool compares = op == OP_AtomicCompareExchange;
    const Atomic atomic = {op, scalar, *wave_operand(wave, 0),
                           word_operand(wave, compares ? 4 : 3, scalar),
                           word_operand(wave, 5, scalar)};
    const bool is_used = wave->program->values[action->instruction->result].used ||
                         wave->machine->options->trace_limit;
    Column *const words = column_new(wave->pool, scalar);
    const Lanes exact = wave_check_pointers(wave, atomic.pointers, op != OP_AtomicLoad);
    wave_fence(wave, 2);
    FOR_LANES (lane, wave->active) {
        Value old = run_lane(wave, &atomic, lane, is_used);
        if (!lanes_have(exact, lane))
            old = value_of_bits(old.nominal.integer, LOOSE(INEXACT_INDEX) | wave->pool->here);
        column_set(wave->pool, words, lane, old);
    }
    wave->machine->results[0] =
        scalar_is_float(scalar) ? words_to_reals(wave->pool, scalar, words) : words;
}

void interpret_memory_barrier(Wave *wave, const Action *action) {
    (void)action;
    wave_fence(wave, 1);
}
