// Control flow. Each body is compiled twice, as C and as GLSL, and the two must give the same `x`.
#include "tests/jit/run.h"

typedef uint32_t uint;

#define SAME_AS_C(name, ...)                                                                       \
    static uint name##_of(uint lane, uint one) {                                                   \
        uint x = lane * one;                                                                       \
        __VA_ARGS__                                                                                \
        return x;                                                                                  \
    }                                                                                              \
    static uint name##_expected(uint lane) {                                                       \
        return name##_of(lane, 1);                                                                 \
    }                                                                                              \
    Test(control, name) {                                                                          \
        const Case kernel =                                                                        \
            test_kernel("uint f() { uint x = lane * one;" #__VA_ARGS__ "return x; }",              \
                        "words[lane] = f();", TEST_LANES);                                         \
        test_expect_words(&kernel, name##_expected);                                               \
    }

// clang-format off
SAME_AS_C(divergent_if, if (x % 3 == 0) x += 100; else if (x > 20) x *= 7;)
SAME_AS_C(uniform_if, if (one == 2) x = 5; else x += 9; if (one == 1) x ^= 3;)
SAME_AS_C(uniform_inside_divergent, if (x > 9) { if (one == 1) x += 50; else return 1; } x++;)
SAME_AS_C(uniform_return_past_waiting_lanes, if (x < 30) { if (one == 1) return 77; x = 0; } x += 2;)
SAME_AS_C(collatz, uint n = 0; for (x++; x != 1; n++) x = x % 2 == 0 ? x / 2 : 3 * x + 1; x = n;)
SAME_AS_C(counter_leaves_divergent_loop, uint i = 0; while (i * i < lane) i += one; x = i;)
SAME_AS_C(break_before_first_write, uint y = 1; for (uint i = 0;; i++) { if (i >= lane % 4) break; y = 10 + i; } x = y;)
SAME_AS_C(continue_in_uniform_loop, for (uint i = 0; i < 9 * one; i++) { if ((x + i) % 3 == 0) continue; x += i * i; })
SAME_AS_C(return_from_two_loops,
    for (uint i = 0; i < 5; i++)
        for (uint j = 0; j < lane % 7; j++) { x += i * j; if (x % 11 == 10) return 1000 + 10 * i + j; })
SAME_AS_C(uniform_break_after_divergent_continue,
    for (uint i = 0; i < 9; i++) { if (lane % 4 == i % 4) continue; if (i == 5 * one) break; x += i; })
SAME_AS_C(loop_that_idle_lanes_would_not_end, if (lane > 100) for (uint i = one; i != 0; i += 2) x++;)
SAME_AS_C(do_while, do x += 13; while (x % 5 != 0 && x < 70);)
SAME_AS_C(swapped_in_loop,
    uint y = 7; uint z = 9;
    for (uint i = 0; i < lane % 5; i++) { uint t = x; x = y; y = z; z = t; }
    x += 100 * y + 10000 * z;)
SAME_AS_C(switch_in_loop,
    for (uint i = 0; i < 6; i++) {
        switch ((x + i) % 5) { case 0: x += 3; break; case 1: continue; case 3: if (x > 40) return x; x *= 2; break; default: x++; }
        x ^= 1;
    })
SAME_AS_C(indexed_array,
    uint a[9];
    for (uint i = 0; i < 9; i++) a[i] = i * lane;
    if (lane % 2 == 0) a[lane % 9] = 5; else a[one] = 6;
    x = a[(lane * 5) % 9] + a[1];)
SAME_AS_C(more_values_than_registers,
    uint a[4]; uint b[4]; a[0] = a[1] = a[2] = a[3] = x; b[0] = b[1] = b[2] = b[3] = one;
    for (uint i = 0; i < lane % 6; i++) {
        a[i % 4] += b[(i + x) % 4]; b[x % 4] ^= a[(x + 1) % 4] * 3;
        if (a[1] % 3 == 0) continue;
        x += a[0] / (b[1] | 1) + a[2] % (b[3] | 1);
    })
SAME_AS_C(histogram,
    uint bins[6];
    for (uint i = 0; i < 6; i++) bins[i] = i;
    for (uint i = 0; i < 50; i++) { if ((i + x) % 7 != 0) bins[(x * i) % 6] += i + x; }
    uint stale = bins[x % 6]; bins[one] = 77; bins[x % 6] = stale + 1;
    for (uint i = 0; i < 6; i++) x = 31 * x + bins[i];)
SAME_AS_C(breaks_out_of_unrolled_loops,
    for (uint i = 0; i < 4; i++) {
        for (uint j = 0; j <= i; j++) { if ((x + j) % 5 == 0) break; x += 3 * i + j; }
        if (x % 7 == 3) return i;
    })
SAME_AS_C(counted_only_at_first, for (uint i = 0; i < 9; i++) { x += i; if (i == 2) i += lane % 3; })
SAME_AS_C(loop_that_never_repeats, for (uint i = 0; i < 4; i++) { x += 5; if (x > 20) break; x++; break; })
SAME_AS_C(return_from_a_loop_after_one_that_folds_away,
    if (x % 2 == 0) {
        if (x % 2 == 0) x += 3; else for (;;) return 1;
        for (uint i = 0; i < one; i += one) if (lane % 4 == 0) return 6;
    })
// clang-format on
