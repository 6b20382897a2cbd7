// The rules for floats beyond one instruction's precision: rearrangement, modes and special values.
#include "core/random.h"
#include "tests/reference/support.h"

#include <fenv.h>
#include <float.h>
#include <math.h>

Test(floats, a_rounded_sum_is_either_neighbour) {
    const Run run = RUN("precise float s = f[0] + f[1]; of[0] = s;", FLOATS(1, 1e-30F));
    cr_expect_eq(output(&run, 0)->low.real, 1);
    cr_expect_eq(output(&run, 0)->high.real, 1 + FLT_EPSILON);
    cr_expect_not(output(&run, 0)->flags & ALLOW_REARRANGED);
}

Test(floats, cancellation_may_be_rearranged_away_unless_precise) {
    const Run run =
        RUN("of[0] = (f[0] + f[1]) - f[1]; precise float p = (f[1] + f[2]) - f[1]; of[1] = p;",
            FLOATS(1, 0x1p30F, 128));
    cr_expect(allows(output(&run, 0), 0) && allows(output(&run, 0), 1) &&
              allows(output(&run, 0), 128));
    cr_expect(output(&run, 0)->flags & ALLOW_REARRANGED);
    cr_expect_not(allowed_is_checked(output(&run, 0)));
    expect_exact(output(&run, 1), 128);
}

Test(floats, precise_arithmetic_keeps_no_extra_precision) {
    const Run run = RUN("precise float p = (f[0] + f[1]) - f[1]; of[0] = p; precise float q = "
                        "abs(p - 64.0); of[1] = q;",
                        FLOATS(1, 0x1p30F));
    cr_expect(allows(output(&run, 0), 0) && allows(output(&run, 0), 128));
    cr_expect(!allows(output(&run, 0), 1) && allowed_is_checked(output(&run, 0)));
    cr_expect(allows(output(&run, 1), 64));
}

Test(floats, a_denormal_base_may_be_a_zero) {
    const Run run = RUN("of[0] = pow(f[0], f[1]);", FLOATS(0x1p-140F, 1e-10F));
    cr_expect(allows(output(&run, 0), 0) && allows(output(&run, 0), 1));
}

Test(floats, arithmetic_that_is_exact_in_every_order_is_exact) {
    const Run run = RUN("of[0] = (f[0] + f[1]) * f[2] - f[0] * f[1];", FLOATS(3, 0.5F, -7));
    expect_exact(output(&run, 0), -26);
}

Test(floats, some_order_may_overflow_or_underflow) {
    const Run run =
        RUN("of[0] = (f[0] * 1e20) * 1e20; of[1] = (f[1] * 1e-25) * 1e-25;", FLOATS(1e-30F, 1e30F));
    expect_kind(output(&run, 0), ALLOWED_LOOSE, REASON_OVERFLOW);
    cr_expect(allows(output(&run, 1), 0) && allows(output(&run, 1), 1e-20));
    cr_expect_not(allows(output(&run, 1), 1e-19));
}

// Forms of (a + b) * (c - d) + a * c / b.
static float rearranged(uint32_t form, const volatile float *x) {
    const float a = x[0], b = x[1], c = x[2], d = x[3];
    switch (form) {
    case 0: return (a + b) * (c - d) + a * c / b;
    case 1: return a * c - a * d + b * c - b * d + a * (c * (1 / b));
    case 2: return fmaf(a, c - d + c / b, b * (c - d));
    default: return fmaf(c, a + b + a / b, -fmaf(d, a, d * b));
    }
}

Test(floats, every_form_of_an_expression_is_allowed_in_every_rounding_mode) {
    enum { COUNT = 4096 };
    static const int modes[] = {FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO, FE_TONEAREST};
    static float x[COUNT][4];
    Random random = {7};
    for (uint32_t i = 0; i < 4 * COUNT; i++)
        x[i / 4][i % 4] = (float)ldexp(random_unit(&random) - 0.5, (int)random_below(&random, 12));
    const Run run = RUN_LANES(
        64, "",
        "float a = f[4 * id], b = f[4 * id + 1], c = f[4 * id + 2], d = f[4 * id + 3];"
        "of[id] = (a + b) * (c - d) + a * c / b;",
        .input = x, .input_size = sizeof x, .output_size = 4 * COUNT, .workgroups = COUNT / 64);
    uint32_t checked = 0;
    for (uint32_t i = 0; i < COUNT; i++) {
        checked += allowed_is_checked(output(&run, i));
        for (uint32_t variant = 0; variant < 16; variant++) {
            fesetround(modes[variant % 4]);
            const volatile float result = rearranged(variant / 4, x[i]);
            fesetround(FE_TONEAREST);
            if (!allows(output(&run, i), result))
                cr_assert_fail("lane %u, variant %u", i, variant);
        }
    }
    cr_expect_gt(checked, COUNT * 99 / 100);
}

Test(floats, inherited_bounds_cover_equivalent_formulas_even_if_precise) {
    const Run run = RUN("precise float m = mix(f[0], f[1], f[1]); of[0] = m; of[1] = tanh(f[2]);"
                        "of[2] = atanh(f[3]); of[3] = mod(f[2], f[2]);",
                        FLOATS(1e8F, 1, 100, 1e-5F));
    cr_expect(allows(output(&run, 0), 0) && allows(output(&run, 0), 1));
    cr_expect_eq(output(&run, 1)->kind, ALLOWED_LOOSE);
    cr_expect(allows(output(&run, 2), 1.001348e-5) && allows(output(&run, 2), 1e-5));
    cr_expect_not(allows(output(&run, 2), 1.2e-5));
    cr_expect(allows(output(&run, 3), 0) && allows(output(&run, 3), 100));
}

Test(floats, stated_values_hold) {
    const Run run = RUN("of[0] = sqrt(f[0]); of[1] = log(f[1]); of[2] = length(vec3(f[0]));"
                        "of[3] = pow(f[0], f[2]); of[4] = smoothstep(f[0], f[1], f[2]);",
                        FLOATS(0, 1, 8));
    expect_exact(output(&run, 0), 0);
    expect_exact(output(&run, 1), 0);
    expect_exact(output(&run, 2), 0);
    cr_expect(allows(output(&run, 3), 0) && !allows(output(&run, 3), 1e-30));
    expect_exact(output(&run, 4), 1);
}

Test(floats, operands_outside_a_function_give_poison) {
    const Run run =
        RUN("of[0] = pow(f[0], f[2]); of[1] = atan(f[1], f[1]); of[2] = clamp(f[1], f[2], f[0]);"
            "of[3] = sqrt(f[0]); of[4] = f[2] / f[1]; of[5] = sin(f[2] * 2.0);",
            FLOATS(-2, 0, 3));
    expect_kind(output(&run, 0), ALLOWED_POISON, REASON_UNDEFINED_OPERAND);
    expect_kind(output(&run, 1), ALLOWED_POISON, REASON_UNDEFINED_OPERAND);
    expect_kind(output(&run, 2), ALLOWED_POISON, REASON_BOUNDS_REVERSED);
    expect_kind(output(&run, 3), ALLOWED_POISON, REASON_SPECIAL);
    expect_kind(output(&run, 4), ALLOWED_POISON, REASON_SPECIAL);
    expect_kind(output(&run, 5), ALLOWED_LOOSE, REASON_OUTSIDE_DOMAIN);
}

Test(floats, the_sign_of_a_zero_decides_the_side_of_the_cut) {
    const Run run = RUN("of[0] = atan(f[0], f[1]);", FLOATS(-0.0F, -1));
    cr_expect(allows(output(&run, 0), M_PI) && allows(output(&run, 0), -M_PI));
}

Test(floats, a_tie_in_round_goes_either_way) {
    const Run run = RUN("of[0] = round(f[0]); of[1] = roundEven(f[0]);", FLOATS(2.5F));
    cr_expect(allows(output(&run, 0), 2) && allows(output(&run, 0), 3));
    cr_expect_not(allows(output(&run, 0), 2.5));
    expect_exact(output(&run, 1), 2);
}

Test(floats, denormals_follow_the_mode) {
    const Words words = compile_body(1, "", "of[0] = f[0] + f[0]; of[1] = f[0];");
    const Setup setup = {FLOATS(0x1p-140F)};
    const Run plain = run_words(words, &setup);
    cr_expect(allows(output(&plain, 0), 0) && allows(output(&plain, 0), 0x1p-139));
    cr_expect(allowed_is_checked(output(&plain, 0)));
    const Run kept = run_words(with_float_mode(words, "DenormPreserve", 32), &setup);
    expect_exact(output(&kept, 0), 0x1p-139);
    const Run flushed = run_words(with_float_mode(words, "DenormFlushToZero", 32), &setup);
    expect_exact(output(&flushed, 0), 0);
    expect_exact(output(&flushed, 1), 0x1p-140);
}

Test(floats, rounding_modes_leave_one_result) {
    const Words words = compile_body(1, "", "of[0] = f[0] - f[1]; of[1] = float(i[2]);");
    const Setup setup = {FLOATS(1, 1e-30F, 0x1.fffffep-1F)};
    const Run nearest = run_words(with_float_mode(words, "RoundingModeRTE", 32), &setup);
    expect_exact(output(&nearest, 0), 1);
    expect_exact(output(&nearest, 1), 0x3f800000);
    const Run truncated = run_words(with_float_mode(words, "RoundingModeRTZ", 32), &setup);
    expect_exact(output(&truncated, 0), 0x1.fffffep-1);
    expect_exact(output(&truncated, 1), 0x3f7fffc0);
}

Test(floats, specials_are_kept_only_by_the_instructions_that_the_mode_lists) {
    const Words words = compile_body(
        1, "",
        "precise vec3 p = vec3(f[0] / f[1], f[1] * f[0], f[1] / f[1]);"
        "of[0] = p.x; of[1] = p.y; of[2] = p.z; of[5] = f[0] * 0.0; of[6] = f[2] - f[2];"
        "oi[3] = int(isinf(f[2])); of[4] = floor(f[2]);");
    const Setup setup = {FLOATS(-1, 0, INFINITY)};
    const Run run = run_words(with_float_mode(words, "SignedZeroInfNanPreserve", 32), &setup);
    expect_exact(output(&run, 0), -INFINITY);
    cr_expect(allows(output(&run, 1), -0.0) && !allows(output(&run, 1), 0.0));
    cr_expect(allows(output(&run, 2), NAN) && !allows(output(&run, 2), 0));
    expect_exact(output(&run, 3), 1);
    expect_kind(output(&run, 4), ALLOWED_POISON, REASON_SPECIAL);
    // The mode "does not change which rearrangements are valid".
    cr_expect(allows(output(&run, 5), -0.0) && allows(output(&run, 5), 0.0));
    cr_expect(allows(output(&run, 6), NAN) && allows(output(&run, 6), 0.0));
    const Run plain = run_words(words, &setup);
    cr_expect(allows(output(&plain, 1), -0.0) && allows(output(&plain, 1), 0.0));
    expect_kind(output(&plain, 3), ALLOWED_POISON, REASON_SPECIAL);
}

Test(floats, relaxed_precision_allows_halves_unless_it_is_ignored) {
    const char *const body = "mediump float a = f[0]; of[0] = a; mediump float b = f[1]; of[1] = b;"
                             "mediump int c = int(f[2]); oi[2] = c;";
    const Run run = RUN(body, FLOATS(0.1F, 20000, 40000));
    cr_expect(allows(output(&run, 0), 0.0999755859375) && !allows(output(&run, 0), 0.0999));
    cr_expect(allowed_is_checked(output(&run, 0)));
    expect_kind(output(&run, 1), ALLOWED_LOOSE, REASON_RELAXED_RANGE);
    expect_kind(output(&run, 2), ALLOWED_LOOSE, REASON_RELAXED_RANGE);
    const Run strict = RUN(body, FLOATS(0.1F, 20000, 40000), .options.ignore_relaxed = true);
    expect_exact(output(&strict, 0), 0.1F);
    expect_exact(output(&strict, 2), 40000);
}

Test(floats, matrices_and_vectors) {
    const Run run = RUN(
        "mat3 m = mat3(f[0], f[1], 0, f[1], f[2], 1, 4, 0, f[0]); vec3 v = vec3(f[0], f[1], f[2]);"
        "of[0] = determinant(m); of[1] = (m * v).y; of[2] = (v * m).z; of[3] = (m * m)[2][1];"
        "of[4] = cross(v, m[2]).y; of[5] = inverse(m)[2][0]; of[6] = distance(v, vec3(1, 5, 7));",
        FLOATS(1, 2, 3));
    expect_exact(output(&run, 0), 7);
    expect_exact(output(&run, 1), 8);
    expect_exact(output(&run, 2), 7);
    expect_exact(output(&run, 3), 8);
    expect_exact(output(&run, 4), 11);
    cr_expect(allows(output(&run, 5), -12.0 / 7) && allowed_is_checked(output(&run, 5)));
    cr_expect(allows(output(&run, 6), 5) && !allows(output(&run, 6), 5.00001));
}

Test(floats, parts_of_a_float) {
    const Run run =
        RUN("int e; of[0] = frexp(f[0], e); oi[1] = e; float w; of[2] = modf(f[0], w); of[3] = w;"
            "of[4] = ldexp(f[0], e); of[5] = ldexp(f[0], e * 100);",
            FLOATS(-6.5F));
    expect_exact(output(&run, 0), -0.8125);
    expect_exact(output(&run, 1), 3);
    expect_exact(output(&run, 2), -0.5);
    expect_exact(output(&run, 3), -6);
    expect_exact(output(&run, 4), -52);
    cr_expect_eq(output(&run, 5)->kind, ALLOWED_POISON);
}

Test(floats, an_iterated_map_is_not_multiplied_out) {
    const Run run =
        RUN("float z = 0.0; for (int n = 0; n < 40; n++) z = z * z + f[0] * 0.1; of[0] = z;",
            FLOATS(2));
    cr_expect(allows(output(&run, 0), 0.27639320225) && allowed_is_checked(output(&run, 0)));
    cr_expect(output(&run, 0)->flags & ALLOW_REARRANGED);
}

Test(floats, an_exact_sum_may_still_be_rearranged_through_a_cast_or_into_a_formula) {
    const Run run = RUN("of[0] = uintBitsToFloat(floatBitsToUint(f[0] + 1024.0)) + 0.1;"
                        "of[1] = distance(f[0] + 1024.0, 0.1);",
                        FLOATS(-1023));
    cr_expect(allows(output(&run, 0), -1023 + (1024 + 0.1F)));
    cr_expect(output(&run, 1)->flags & ALLOW_REARRANGED);
}
