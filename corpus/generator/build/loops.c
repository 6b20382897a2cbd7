// Loops. Each has a counter that its body may read but not write, so it ends within a known number
// of trips whatever else it does.
#include "corpus/generator/build/builder.h"

#include <math.h>

// The counter goes from `first` towards `end`, and is compared with a bound no further than that.
typedef struct {
    const Shape *shape;
    double first, step, end;
    uint32_t trips;
    Op stepping; // an addition, or a shift
    Level level; // of the bound
} Course;

static uint32_t gen_trips(Builder *builder) {
    static const uint8_t trips[] = {1, 1, 2, 2, 2, 2, 3, 3, 3, 3, 4, 4, 4, 5, 6, 8};
    const uint32_t count =
        chance(builder, 2) ? 9 + pick(builder, 24) : CHOOSE_FROM(builder->chooser, trips);
    return MAX(1, MIN(count, MAX_REPEATS / builder->frame->at.repeats));
}

static Course gen_course(Builder *builder, bool together) {
    static const int8_t steps[] = {1, 1, 1, 1, 1, -1, -1, 2, 3, -2};
    static const Level levels[] = {LEVEL_LITERAL, LEVEL_LITERAL, LEVEL_LITERAL,
                                   LEVEL_UNIFORM, LEVEL_VARYING, LEVEL_VARYING};
    const uint32_t kind = pick(builder, 12);
    const Scalar scalar = kind < 8    ? gen_word_scalar(builder)
                          : kind < 11 ? gen_integer_scalar(builder)
                                      : gen_float_scalar(builder);
    Course course = {.shape = vector_of(builder, scalar, 1),
                     .stepping = scalar_is_float(scalar) ? OP_FAdd : OP_IAdd};
    course.trips = gen_trips(builder);
    course.step = CHOOSE_FROM(builder->chooser, steps);
    course.level = CHOOSE_FROM(builder->chooser, levels);
    if (course.level == LEVEL_VARYING && together)
        course.level = LEVEL_UNIFORM;
    if (habit_chance(builder, HABIT_SPECIALISATION, 30))
        course.level = LEVEL_SPECIALISED;
    // The least value is 2 or more where a step of -2 could wrap an unsigned counter.
    const bool may_be_negative = scalar_is_signed(scalar) || scalar_is_float(scalar);
    double least = chance(builder, 35) ? (double)pick(builder, 8) - (may_be_negative ? 4 : 0) : 0;
    if (course.step < 0 && !may_be_negative)
        least += -course.step - 1;
    const double greatest = least + fabs(course.step) * course.trips;
    course.first = course.step > 0 ? least : greatest;
    course.end = course.step > 0 ? greatest : least;
    if (chance(builder, 8) && scalar_is_integer(scalar) && course.trips <= 5) {
        const bool up = course.step > 0;
        course.stepping = up                         ? OP_ShiftLeftLogical
                          : scalar_is_signed(scalar) ? OP_ShiftRightArithmetic
                                                     : OP_ShiftRightLogical;
        course.first = up ? 1 : exp2(course.trips) - 1;
        course.end = up ? exp2(course.trips) : 0;
        course.step = up ? 1 : -1;
    }
    return course;
}

static Op comparison_for(Scalar scalar, bool less, bool or_equal) {
    static const Op comparisons[3][4] = {
        {OP_UGreaterThan, OP_UGreaterThanEqual, OP_ULessThan, OP_ULessThanEqual},
        {OP_SGreaterThan, OP_SGreaterThanEqual, OP_SLessThan, OP_SLessThanEqual},
        {OP_FOrdGreaterThan, OP_FOrdGreaterThanEqual, OP_FOrdLessThan, OP_FOrdLessThanEqual},
    };
    return comparisons[scalar_is_float(scalar) ? 2 : scalar_is_signed(scalar)][2 * less + or_equal];
}

// A bound that is no constant may leave the loop no trips at all.
static const Node *gen_bound(Builder *builder, const Course *course, double last) {
    if (course->level == LEVEL_LITERAL)
        return make_number(builder, course->shape, last);
    const Fact want = fact_range(MIN(course->first, last), MAX(course->first, last));
    builder->level_limit = course->level;
    const Node *bound = gen_expression(builder, course->shape, &want, chance(builder, 20));
    builder->level_limit = LEVEL_VARYING;
    return bound;
}

static const Node *gen_test(Builder *builder, const Course *course, Symbol *counter,
                            bool exact_start) {
    const Shape *truth = vector_of(builder, SCALAR_BOOL, 1);
    const Scalar scalar = course->shape->scalar;
    const bool up = course->step > 0;
    const Node *value = make_symbol(builder, counter);
    if (chance(builder, 12) && exact_start && course->level == LEVEL_LITERAL &&
        scalar_is_integer(scalar))
        return make_operation(builder, OP_INotEqual, truth,
                              NODES(value, make_number(builder, course->shape, course->end)));
    const bool or_equal = chance(builder, 30);
    const Node *bound = gen_bound(builder, course, course->end + (or_equal ? (up ? -1 : 1) : 0));
    if (chance(builder, 15))
        return make_operation(builder, comparison_for(scalar, !up, or_equal), truth,
                              NODES(bound, value));
    return make_operation(builder, comparison_for(scalar, up, or_equal), truth,
                          NODES(value, bound));
}

static void add_step(Builder *builder, const Course *course, Symbol *counter) {
    const Node *place = make_symbol(builder, counter);
    const bool adds = course->stepping == OP_IAdd || course->stepping == OP_FAdd;
    const bool subtracts = adds && course->step < 0 && !chance(builder, 30);
    const Op op = !subtracts ? course->stepping : course->stepping == OP_FAdd ? OP_FSub : OP_ISub;
    const Node *next = make_with_number(builder, op, place,
                                        !adds       ? 1
                                        : subtracts ? -course->step
                                                    : course->step);
    add_statement(builder, STATEMENT_EVALUATE, make_assignment(builder, place, next));
}

static Fact course_in_body(const Course *course) {
    const double last = course->end + (course->step > 0 ? -1 : 1);
    return fact_range(MIN(course->first, last), MAX(course->first, last));
}

static Symbol *gen_counter(Builder *builder, const Course *course, bool exact_start) {
    const Node *start = make_number(builder, course->shape, course->first);
    if (!exact_start) {
        const Fact want = course_in_body(course);
        start = gen_expression(builder, course->shape, &want, 0);
    }
    Symbol *counter = symbol_declare(builder, course->shape, start, true);
    // It may overshoot a bound that it does not meet exactly.
    const bool doubles = course->stepping == OP_ShiftLeftLogical;
    const double beyond =
        doubles ? 2 * course->end : course->end + course->step - (course->step > 0 ? 1 : -1);
    counter->fact = fact_range(MIN(course->first, beyond), MAX(course->first, beyond));
    counter->fixed = counter->locked = counter->is_hot = true;
    counter->relaxed =
        builder->relaxed && scalar_width(course->shape->scalar) == 32 && !builder->options->glsl;
    return counter;
}

static uint32_t gen_loop_control(Builder *builder) {
    const uint32_t control =
        chance(builder, 12) ? SpvLoopControlDontUnrollMask : SpvLoopControlUnrollMask;
    return habit_chance(builder, HABIT_HINTS, 75) ? control : 0;
}

static bool wants_lanes_together(const Builder *builder) {
    return has_habit(builder, HABIT_DERIVATIVES) || has_habit(builder, HABIT_WORKGROUP) ||
           has_habit(builder, HABIT_SUBGROUPS);
}

static const Node *gen_further_test(Builder *builder, const Node *test) {
    const Node *further = gen_exact(builder, test->shape, 1);
    Node *both = make_node(builder, NODE_AND, test->shape, NODES(test, further));
    both->fact = test->fact;
    both->has_branches = true;
    return both;
}

void gen_loop(Builder *builder) {
    Frame *frame = builder->frame;
    gen_something_to_write(builder);
    const Position outer = frame->at;
    const bool together =
        chance(builder, 50) && lanes_together(builder) && wants_lanes_together(builder);
    const Course course = gen_course(builder, together);
    const bool exact_start = !chance(builder, 12) || together;
    Symbol *counter = gen_counter(builder, &course, exact_start);
    Statement *loop = add_statement(builder, STATEMENT_LOOP, nullptr);
    loop->symbol = counter;
    loop->control = gen_loop_control(builder);
    loop->tests_last = chance(builder, 20);
    LIST_PUSH(builder->arena, &loop->written, counter);
    builder->size += 9;

    frame->loops[outer.loop_depth] = (OpenLoop){loop, ++builder->loop_serial, course.trips};
    frame->at.loop_depth++;
    frame->at.repeats *= course.trips;
    frame->at.can_break = frame->at.can_continue = !together;
    frame->at.keeps_lanes |= together;
    frame->at.divergent |= !together;
    counter->level = together ? LEVEL_UNIFORM : LEVEL_VARYING;
    loop->value = gen_test(builder, &course, counter, exact_start);
    if (habit_chance(builder, HABIT_TERNARIES, 15) && !together)
        loop->value = gen_further_test(builder, loop->value);
    const Fact whole_course = counter->fact;
    counter->fact = course_in_body(&course);
    gen_block(builder, &loop->body, gen_wish_to_jump(builder, 6));
    counter->fact = whole_course;
    frame->at.block = &loop->other;
    add_step(builder, &course, counter);
    frame->at = outer;
    // It is an ordinary value from here on, which is worth reading where lanes leave at different
    // times.
    counter->unread = course.level == LEVEL_VARYING && chance(builder, 50);
    counter->is_hot = false;
}
