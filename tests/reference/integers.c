// Integers: poison, undefined behaviour, ranges, and sets that travel as bits.
#include "tests/reference/support.h"

#include <math.h>

Test(integers, poison_spreads_but_not_from_the_unselected_side) {
    const Run run =
        RUN("int p = i[0] << i[1]; oi[0] = p + 1; oi[1] = mix(7, p, i[0] < 0); oi[2] = -i[0] % 3;"
            "int unset; oi[3] = unset;",
            INTS(5, 32));
    expect_no_fault(&run);
    expect_kind(output(&run, 0), ALLOWED_POISON, REASON_SHIFT);
    expect_exact(output(&run, 1), 7);
    expect_kind(output(&run, 2), ALLOWED_POISON, REASON_NEGATIVE_REMAINDER);
    expect_kind(output(&run, 3), ALLOWED_POISON, REASON_UNINITIALISED);
}

Test(integers, undefined_behaviour) {
    static const struct {
        const char *body;
        Reason reason;
    } cases[] = {
        {"oi[0] = 1 / i[0];", REASON_DIVISION_BY_ZERO},
        {"oi[0] = i[1] / i[2];", REASON_DIVISION_OVERFLOW},
        {"int unset; oi[0] = 1 / unset;", REASON_DIVISION_BY_ZERO},
        {"ou[0] = uint(float(i[2]));", REASON_CONVERSION_RANGE},
        {"oi[0] = i[3];", REASON_OUT_OF_BOUNDS},
        {"int a[2] = {1, 2}; oi[0] = a[i[2]];", REASON_OUT_OF_BOUNDS},
        {"int unset; oi[unset] = 1;", REASON_INDEX_POISON},
        {"int unset; if (unset > 0) oi[0] = 1;", REASON_BRANCH_ON_POISON},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const Run run = RUN(cases[i].body, INTS(0, INT32_MIN, -1));
        expect_fault(&run, cases[i].reason, true);
    }
}

Test(integers, only_the_lanes_at_fault_are_listed) {
    const Run run = RUN_LANES(4, "", "oi[id] = 12 / i[id];", INTS(3, 0, 4, 0));
    cr_assert_eq(run.prediction.faults.count, 2);
    cr_expect_eq(run.prediction.faults.items[0].lane, 1);
    cr_expect_eq(run.prediction.faults.items[1].lane, 3);
    expect_exact(output(&run, 2), 3);
}

Test(integers, ranges_pass_through_arithmetic) {
    const Run run =
        RUN("int n = int(f[0] / 41.0); oi[0] = n; oi[1] = n * -3 + 1; oi[2] = int(n < 2);"
            "oi[3] = (n + 4) >> 1;",
            FLOATS(41));
    expect_no_fault(&run);
    cr_expect(allows(output(&run, 0), 0) && allows(output(&run, 0), 1) &&
              !allows(output(&run, 0), 2));
    cr_expect(allows(output(&run, 1), -2) && allows(output(&run, 1), 1) &&
              !allows(output(&run, 1), -3));
    expect_exact(output(&run, 2), 1);
    expect_exact(output(&run, 3), 2);
}

Test(integers, what_only_might_be_undefined_is_an_uncertain_fault) {
    const Run divided = RUN("oi[0] = 5 / int(f[0] / 41.0);", FLOATS(41));
    expect_fault(&divided, REASON_DIVISION_BY_ZERO, false);
    const Run indexed = RUN("int a[1] = {1}; oi[0] = a[1 - int(f[0] / 41.0)];", FLOATS(41));
    expect_fault(&indexed, REASON_OUT_OF_BOUNDS, false);
}

Test(integers, a_guard_bounds_a_loose_index) {
    const Run run =
        RUN("int a[4] = {1, 2, 3, 4}; uint n = floatBitsToUint(sin(f[0])) & 3u; ou[0] = n;"
            "oi[1] = a[n];",
            FLOATS(100));
    expect_no_fault(&run);
    cr_expect(allows(output(&run, 0), 3) && !allows(output(&run, 0), 4));
    expect_kind(output(&run, 1), ALLOWED_LOOSE, REASON_INEXACT_INDEX);
}

Test(integers, every_width_wraps) {
    const Run run = RUN(
        "oi[0] = int(int8_t(i[0]) * int8_t(3)); ou[1] = uint(uint16_t(i[0]) << 10);"
        "oi[2] = int((int64_t(i[1]) * 3) >> 32); uint c; ou[3] = uaddCarry(u[1], 9u, c); ou[4] = c;"
        "oi[5] = bitfieldExtract(i[0], 2, 4); oi[6] = findMSB(i[1]);",
        INTS(100, -5));
    static const double expected[] = {44, 36864, -1, 4, 1, -7, 2};
    for (uint32_t i = 0; i < COUNT_OF(expected); i++)
        expect_exact(output(&run, i), expected[i]);
}

Test(integers, a_float_stored_as_bits_is_still_a_range_of_floats) {
    const Run run = RUN("ou[0] = floatBitsToUint(exp(f[0])); of[1] = uintBitsToFloat(ou[0]) * 2.0;"
                        "ou[2] = ou[0] * ou[0];",
                        FLOATS(1));
    cr_expect_eq(output(&run, 0)->scalar, SCALAR_F32);
    cr_expect(allows(output(&run, 0), M_E) && !allows(output(&run, 0), 2.71829));
    cr_expect(allows(output(&run, 1), 2 * M_E) && allowed_is_checked(output(&run, 1)));
    expect_kind(output(&run, 2), ALLOWED_LOOSE, REASON_INEXACT_BITS);
}

Test(integers, a_packed_word_is_compared_field_by_field) {
    const Run run = RUN(
        "ou[0] = packHalf2x16(vec2(f[0], f[1])); ou[1] = packUnorm4x8(vec4(f[1], 0, 1, sin(f[2])));"
        "of[2] = unpackHalf2x16(ou[0]).y;",
        FLOATS(0.1F, 0.5F, 100));
    expect_no_fault(&run);
    cr_expect_eq(allowed_at(&run, 0)->scalar, SCALAR_F16);
    cr_expect(allows(allowed_at(&run, 0), 0.09998) && allows(allowed_at(&run, 0), 0.10004));
    expect_exact(allowed_at(&run, 2), 0.5);
    cr_expect(allows(allowed_at(&run, 4), 127) && allows(allowed_at(&run, 4), 128) &&
              !allows(allowed_at(&run, 4), 126));
    expect_exact(allowed_at(&run, 6), 255);
    cr_expect_not(allowed_is_checked(allowed_at(&run, 7)));
    expect_exact(output(&run, 2), 0.5);
}

Test(integers, memory_may_be_read_and_overwritten_in_parts) {
    const Run run =
        RUN_LANES(1, "layout(binding = 1) buffer B { uint8_t ob[]; };",
                  "ou[0] = 0x11223344u; ob[1] = uint8_t(0xff); ou[1] = ou[0]; of[2] = exp(f[0]);"
                  "ou[3] = uint(ob[8]);",
                  FLOATS(1));
    expect_exact(allowed_at(&run, 1), 0xff);
    expect_exact(allowed_at(&run, 2), 0x22);
    expect_exact(output(&run, 1), 0x1122ff44);
    cr_expect_not(allowed_is_checked(output(&run, 3)));
}
