// Loops. Each has a counter that its body may read but not write, so it ends within a known number
// of trips whatever else it does.
#include "corpus/generator/build/builder.h"

#include <math.h>

// The counter goes from `first` towards `end`, and is compared with a bound no further than that.
typedef struct {
    const Shape *shape;
    double first, step, end;
    uint32_t trips;
    Op stepping;   // an addition, or a shift
    Level level;   // of the bound
    bool together; // all lanes make the same trips, so they may do collective work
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
                     .stepping = scalar_is_float(scalar) ? OP_FAdd : OP_IAdd,
                     .together = together};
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
static const Node *gen_bound(Builder *builder, const Course *course, Symbol *counter, double last) {
    if (course->level == LEVEL_LITERAL)
        return make_number(builder, course->shape, last);
    const bool may_stay =
        chance(builder, course->level == LEVEL_VARYING ? 70 : 15) || last == course->first;
    const double nearest = course->first + (may_stay ? 0 : course->step > 0 ? 1 : -1);
    const Fact want = fact_range(MIN(nearest, last), MAX(nearest, last));
    counter->hidden = true;
    builder->is_bare = chance(builder, 50);
    const Node *bound =
        gen_at_level(builder, course->shape, &want, chance(builder, 15), course->level);
    counter->hidden = builder->is_bare = false;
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
    const Node *bound =
        gen_bound(builder, course, counter, course->end + (or_equal ? (up ? -1 : 1) : 0));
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
    add_store(builder, place, next);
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

// Adds a loop, and moves into it. The caller puts the position back at its end.
static Statement *open_loop(Builder *builder, Symbol *counter, uint32_t trips, bool together) {
    Frame *frame = builder->frame;
    Statement *loop = add_statement(builder, STATEMENT_LOOP, nullptr);
    loop->symbol = counter;
    if (counter)
        LIST_PUSH(builder->arena, &loop->written, counter);
    builder->size += 9;
    frame->loops[frame->at.loop_depth++] = (OpenLoop){loop, ++builder->loop_serial, trips};
    frame->at.block = &loop->body;
    frame->at.repeats *= trips;
    frame->at.can_break = frame->at.can_continue = !together;
    frame->at.keeps_lanes |= together;
    frame->at.divergent |= !together;
    return loop;
}

// do { ... } while (false), which people and compilers write in order to jump out of it.
static void gen_one_trip_loop(Builder *builder) {
    Statement *loop = open_loop(builder, nullptr, 1, false);
    loop->tests_last = true;
    loop->value = make_bits(builder, vector_of(builder, SCALAR_BOOL, 1), false);
    Frame *frame = builder->frame;
    const uint32_t symbol_count = frame->scope.count, recent_count = frame->recent.count;
    gen_block(builder, &loop->body, false);
    gen_conditional_jump(builder); // a call in its condition may declare variables
    gen_block(builder, &loop->body, gen_wish_to_jump(builder, 30));
    frame->scope.count = symbol_count;
    frame->recent.count = recent_count;
}

// More trips than a narrow counter or an unroller's budget holds, so the body is only a hash.
static void gen_long_loop(Builder *builder) {
    static const uint8_t powers[] = {5, 6, 7, 8, 8, 10, 16};
    static const uint8_t weights[] = {12, 12, 10, 10, 10, 3, 1};
    const uint32_t trips =
        (1U << powers[choose_weighted(builder->chooser, weights, COUNT_OF(weights))]) +
        pick(builder, 4);
    const Shape *shape = vector_of(builder, gen_word_scalar(builder), 1);
    const Course course = {.shape = shape,
                           .step = 1,
                           .end = trips,
                           .trips = trips,
                           .stepping = OP_IAdd,
                           .level = chance(builder, 50) ? LEVEL_VARYING : LEVEL_LITERAL};
    Symbol *hash = symbol_declare(builder, shape, gen_exact(builder, shape, 0), true);
    Symbol *counter = gen_counter(builder, &course, true);
    Statement *loop = open_loop(builder, counter, trips, false);
    loop->value = gen_test(builder, &course, counter, true);
    loop->control = trips < 100 ? gen_loop_control(builder) : 0;
    const Node *place = symbol_read(builder, hash);
    gen_fitted_store(builder, place,
                     make_operation(builder, OP_IAdd, shape,
                                    NODES(make_with_number(builder, OP_IMul, place, 3),
                                          make_symbol(builder, counter))));
    builder->frame->at.block = &loop->other;
    add_step(builder, &course, counter);
    counter->unread = counter->is_hot = false;
}

// An array that the counter can index, with an element to spare; or null.
static Symbol *gen_swept_array(Builder *builder, const Course *course) {
    const Fact indices = course_in_body(course);
    const Scalar scalar = course->shape->scalar;
    const Shape *element = gen_plain_shape(builder);
    if (!habit_chance(builder, HABIT_ARRAYS, 50) || indices.low < 0 || indices.high > 6 ||
        element->scalar == SCALAR_BOOL || !scalar_is_integer(scalar) ||
        (builder->options->glsl && scalar_width(scalar) != 32))
        return nullptr;
    const Shape *shape =
        shape_array(&builder->program->shapes, element, (uint32_t)indices.high + 2);
    const Fact standard = fact_standard(element->scalar);
    return symbol_declare(builder, shape, gen_expression(builder, shape, &standard, 0), true);
}

// One element from itself or its neighbour: what the analysis of dependences is for.
static void gen_sweep(Builder *builder, Symbol *array, Symbol *counter) {
    const Node *whole = symbol_read(builder, array);
    const Node *index = make_symbol(builder, counter);
    const Node *places[2];
    for (uint32_t i = 0; i < 2; i++)
        places[i] = make_element(builder, whole,
                                 chance(builder, 35) ? make_with_number(builder, OP_IAdd, index, 1)
                                                     : index);
    const Shape *shape = places[0]->shape;
    const Fact want = fact_any(shape->scalar, GRADE_EXACT);
    const Node *sum = gen_application(builder, scalar_is_float(shape->scalar) ? OP_FAdd : OP_IAdd,
                                      shape, &want, places[1], 1);
    gen_fitted_store(builder, places[0], sum ? sum : places[1]);
}

// The start of `for (;;) { ...; if (!test) break; ... }`. A continue there would skip the test.
static void gen_test_within(Builder *builder, Statement *loop, const Node *test) {
    Position *at = &builder->frame->at;
    const Position inside = *at;
    at->can_continue = false;
    if (chance(builder, 70))
        gen_block(builder, &loop->body, false);
    Statement *branch = gen_selection(
        builder, STATEMENT_IF, make_operation(builder, OP_LogicalNot, test->shape, NODES(test)));
    at->block = &branch->body;
    add_statement(builder, STATEMENT_BREAK, nullptr);
    *at = inside;
}

// GLSL has room only for expressions beside the step; SPIR-V for all that does not jump.
static void gen_continuing(Builder *builder, Statement *loop) {
    Position *at = &builder->frame->at;
    at->can_break = at->can_continue = false;
    at->keeps_lanes = at->is_continuing = true;
    if (chance(builder, 30) && !builder->options->glsl) {
        gen_block(builder, &loop->other, false);
        return;
    }
    Symbol *symbol = gen_writable_symbol(builder, nullptr);
    if (symbol)
        add_statement(builder, STATEMENT_EVALUATE, gen_assignment(builder, symbol, false, 0));
}

static void gen_counted_loop(Builder *builder, const Course *course, Symbol *array) {
    Frame *frame = builder->frame;
    const Position outer = frame->at;
    const bool exact_start = !chance(builder, 12) || course->together;
    const bool tests_within = chance(builder, 14);
    Symbol *counter = gen_counter(builder, course, exact_start);
    Statement *loop = open_loop(builder, counter, course->trips + tests_within, course->together);
    loop->control = gen_loop_control(builder);
    loop->tests_last = chance(builder, 22) && !tests_within;
    counter->level = course->together ? LEVEL_UNIFORM : LEVEL_VARYING;
    const Node *test = gen_test(builder, course, counter, exact_start);
    if (habit_chance(builder, HABIT_TERNARIES, 15) && !course->together)
        test = gen_further_test(builder, test);
    if (tests_within)
        gen_test_within(builder, loop, test);
    else
        loop->value = test;
    const Fact whole_course = counter->fact;
    counter->fact = course_in_body(course);
    if (array)
        gen_sweep(builder, array, counter);
    gen_block(builder, &loop->body, gen_wish_to_jump(builder, 6));
    frame->at.block = &loop->other;
    if (chance(builder, 20))
        gen_continuing(builder, loop);
    counter->fact = whole_course;
    add_step(builder, course, counter);
    frame->at = outer;
    // It is an ordinary value from here on, which is worth reading where lanes leave at different
    // times.
    counter->unread = chance(builder, course->level == LEVEL_VARYING ? 50 : 15);
    counter->is_hot = false;
}

void gen_loop(Builder *builder) {
    gen_something_to_write(builder);
    const Position outer = builder->frame->at;
    if (habit_chance(builder, HABIT_JUMPS, 12)) {
        gen_one_trip_loop(builder);
    } else if (chance(builder, 4) && outer.repeats == 1 && in_main(builder) &&
               !builder->has_long_loop) {
        builder->has_long_loop = true;
        gen_long_loop(builder);
    } else {
        const bool together =
            chance(builder, 50) && lanes_together(builder) && wants_lanes_together(builder);
        const Course course = gen_course(builder, together);
        Symbol *array = gen_swept_array(builder, &course);
        gen_counted_loop(builder, &course, array);
        // Two loops over one course can be fused.
        if (chance(builder, array ? 35 : 8) && (!together || lanes_together(builder)))
            gen_counted_loop(builder, &course, array);
    }
    builder->frame->at = outer;
}
