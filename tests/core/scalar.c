#include "tests/support/support.h"

#include <math.h>

Test(scalar, every_half_survives_a_double) {
    for (uint64_t bits = 0; bits < 0x10000; bits++) {
        const double value = scalar_to_double(SCALAR_F16, bits);
        if (!isnan(value) && scalar_from_double(SCALAR_F16, value) != bits)
            cr_assert_fail("%#lx", bits);
    }
    cr_expect_eq(scalar_to_double(SCALAR_F16, 0x3c00), 1.0);
    cr_expect_eq(scalar_to_double(SCALAR_F16, 0x8001), -0x1p-24);
}

Test(scalar, halves_round_to_even) {
    cr_expect_eq(scalar_from_double(SCALAR_F16, 1 + 0x1p-11), 0x3c00);
    cr_expect_eq(scalar_from_double(SCALAR_F16, 1 + 0x3p-11), 0x3c02);
    cr_expect_eq(scalar_from_double(SCALAR_F16, 2 - 0x1p-12), 0x4000);
    cr_expect_eq(scalar_from_double(SCALAR_F16, 0x1p-25), 0);
    cr_expect_eq(scalar_from_double(SCALAR_F16, 65519), 0x7bff);
    cr_expect_eq(scalar_from_double(SCALAR_F16, 65520), 0x7c00);
}

Test(scalar, integers_saturate) {
    cr_expect_eq(scalar_from_double(SCALAR_I8, -1.9), 0xff);
    cr_expect_eq(scalar_from_double(SCALAR_I8, -127.5), 0x81);
    cr_expect_eq(scalar_from_double(SCALAR_I8, -300), 0x80);
    cr_expect_eq(scalar_from_double(SCALAR_U16, -3), 0);
    cr_expect_eq(scalar_from_double(SCALAR_U64, 1e30), UINT64_MAX);
    cr_expect_eq(scalar_from_double(SCALAR_I64, -1e30), UINT64_C(1) << 63);
}

Test(scalar, text_is_the_shortest_that_reads_back) {
    cr_expect_str_eq(scalar_format(test_arena(), SCALAR_F32, 0x3dcccccd), "0.1");
    cr_expect_str_eq(scalar_format(test_arena(), SCALAR_F32, 0x42c80000), "100");
    cr_expect_str_eq(scalar_format(test_arena(), SCALAR_F32, 0x80000000), "-0");
    cr_expect_str_eq(scalar_format(test_arena(), SCALAR_F16, 0xfc00), "-inf");
    cr_expect_str_eq(scalar_format(test_arena(), SCALAR_I16, 0xfffe), "-2");
}

Test(scalar, distance_crosses_zero) {
    cr_expect_eq(scalar_distance(SCALAR_F32, 0x80000002, 3), 5);
    cr_expect_eq(scalar_distance(SCALAR_I8, 0xff, 1), 2);
}
