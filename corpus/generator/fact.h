// What the generator knows of a value before it runs. Facts keep programs defined without blanket
// guards, and keep floats where the oracle can check them. The same struct says what is wanted of a
// value that is still to be made.
#pragma once

#include "core/operation.h"
#include "corpus/generator/shape.h"

// When a value is known, and whether lanes agree on it.
typedef enum { LEVEL_LITERAL, LEVEL_SPECIALISED, LEVEL_UNIFORM, LEVEL_VARYING } Level;

typedef enum {
    GRADE_EXACT,  // one result in any order of evaluation, so it may decide a branch or an index
    GRADE_FINE,   // a few ULP wide: fit for more arithmetic
    GRADE_COARSE, // any more arithmetic would leave it unchecked, so it goes straight to an output
    GRADE_COUNT
} Grade;

// One fact covers every scalar of a value. Those inside a struct always have fact_standard.
typedef struct {
    double low, high; // an integer's bits are read as signed, whatever its type
    double reach;     // of a float: the most that its terms add up to, in any order
    float error;      // an estimate, in ULP
    int16_t step;     // an exact float is a multiple of 2^step
    uint8_t grade;
} Fact;

Fact fact_range(double low, double high);          // exact, and whole numbers
Fact fact_grid(double low, double high, int step); // exact
Fact fact_of_constant(Scalar scalar, uint64_t bits);
// Any integer; any float that is far from overflow.
Fact fact_any(Scalar scalar, Grade grade);
// Any integer; small floats with few bits, so that sums and products of them stay exact.
Fact fact_standard(Scalar scalar);
// Floats of every size, for one operation whose result goes straight to an output.
Fact fact_extreme(void);
bool fact_is_extreme(const Fact *fact);

Fact fact_join(Fact first, Fact second);
bool fact_within(const Fact *fact, const Fact *want, Scalar scalar);
double fact_magnitude(const Fact *fact);
// How many significant bits every order of evaluation keeps. Doubles are promised no more than 24.
int float_precision(Scalar scalar, bool relaxed);

typedef struct {
    Op op;
    const Shape *shape, *first_shape; // of the result, and of the first operand
    Fact operands[4];
    bool relaxed;
} Application;

// The operands must be in the operation's domain.
Fact fact_of_application(const Application *application);
// After up to `times` additions of `term`.
Fact fact_accumulated(Fact start, Fact term, uint32_t times, Scalar scalar, bool relaxed);
