// No shader makes compiled code leave its buffers or run for ever.
#include "tests/jit/run.h"

#include <string.h>

static uint32_t index_plus_one(uint32_t index) {
    return index + 1;
}

Test(safety, a_row_that_straddles_the_end_is_stored_in_part) {
    const Case kernel = test_kernel("", "words[lane] = lane + one;", 13);
    test_expect_words(&kernel, index_plus_one);
}

static uint32_t from_lane_five(uint32_t index) {
    return index + 5;
}

Test(safety, a_row_that_straddles_the_start_is_stored_in_part) {
    const Case kernel = test_kernel("", "words[lane - 5] = lane;", TEST_LANES - 5);
    test_expect_words(&kernel, from_lane_five);
}

static uint32_t own_index(uint32_t index) {
    return index;
}

// The buffer that holds `one` follows `words`, so a stray store would change the last line.
Test(safety, stores_out_of_bounds_are_dropped) {
    const Case kernel =
        test_kernel("",
                    "for (uint i = 0; i < 5; i++) words[words.length() + 5 * lane + i] = 9;"
                    "words[(lane + 1) * 0x123457] = 9;"
                    "words[lane] = lane * one;",
                    TEST_LANES);
    test_expect_words(&kernel, own_index);
}

Test(safety, loads_and_private_indices_out_of_bounds_harm_nothing) {
    const Case kernel =
        test_kernel("uint few[9], many[300];",
                    "uint wild = lane * 0x9E3779B9u;"
                    "few[wild] = words[wild]; many[wild] = words[one << 29];"
                    "words[lane] = lane + (one - 1) * (few[~wild] + many[~wild] + many[-one]);",
                    TEST_LANES);
    test_expect_words(&kernel, own_index);
}

Test(safety, an_endless_loop_runs_out_of_fuel) {
    const Case kernel = test_kernel("", "while (lane == 7 * one) words[0]++;", 1);
    FOR_EACH_JIT(jit) {
        Observation observation;
        Error error;
        cr_assert_not(jit->run(jit, test_arena(), &kernel, &(RunOptions){.lane_steps = 100},
                               &observation, &error));
        cr_assert_eq(error.kind, ERROR_TIMEOUT, "%s", error.message);
    }
}

Test(safety, no_page_is_writable_and_executable) {
    const Case kernel = test_kernel("", "words[lane] = lane;", TEST_LANES);
    test_expect_words(&kernel, own_index);
    FILE *maps = fopen("/proc/self/maps", "r");
    cr_assert(maps);
    for (char line[512]; fgets(line, sizeof line, maps);)
        cr_assert_null(strstr(line, " rwx"), "%s", line);
    fclose(maps);
}

Test(safety, a_quad_with_no_pixel_covered_does_not_run) {
    test_file("stuck.frag", "#version 450\n"
                            "layout(location = 0) out float colour;\n"
                            "void main() { while (gl_FragCoord.x < 2) {} colour = 5; }\n");
    test_file("stuck.json", "{\"@covered\": [0, 0, 0, 0, 0, 1, 0, 0]}");
    test_skip_without_jit();
    const Finished run = SHDIFF("stuck.frag", "--size", "4x2");
    cr_assert_eq(run.status, 0, "%s%s", run.out, run.err);
}
