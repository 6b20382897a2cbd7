// Divergence, undecided branches, step limits, traces and cases of several steps.
#include "tests/reference/support.h"

// Whether f[0] / 41.0 is below 1 is undecided at 41.
#define UNDECIDED "(f[0] / 41.0 < 1.0)"

Test(control, lanes_leave_loops_and_functions_at_their_own_times) {
    const Run run =
        RUN_LANES(100,
                  "uint collatz(uint n) { for (uint k = 0;; k++) { if (n == 1) return k;"
                  "switch (n & 1) { case 0: n /= 2; continue; default: n = 3 * n + 1; } } }",
                  "ou[id] = collatz(id + 1);", .workgroups = 3);
    expect_no_fault(&run);
    for (uint32_t lane = 0; lane < 300; lane++) {
        uint32_t steps = 0;
        for (uint32_t n = lane + 1; n != 1; n = n % 2 ? 3 * n + 1 : n / 2)
            steps++;
        expect_exact(output(&run, lane), steps);
    }
}

Test(control, both_sides_of_an_undecided_branch_are_allowed) {
    const Run run = RUN("int a, b = 3; if " UNDECIDED " a = 10; else a = 12; oi[0] = a; oi[1] = b;"
                        "if " UNDECIDED " oi[2] = 5; of[3] = " UNDECIDED " ? 1.0 : 1.5;",
                        FLOATS(41));
    expect_no_fault(&run);
    cr_expect(allows(output(&run, 0), 10) && allows(output(&run, 0), 12) &&
              !allows(output(&run, 0), 13));
    cr_expect_eq(output(&run, 0)->nominal, 12);
    expect_exact(output(&run, 1), 3);
    cr_expect(allows(output(&run, 2), 0) && allows(output(&run, 2), 5));
    cr_expect_eq(output(&run, 2)->nominal, 0);
    cr_expect(allows(output(&run, 3), 1) && allows(output(&run, 3), 1.5) &&
              !allows(output(&run, 3), 2));
}

Test(control, an_undecided_exit_leaves_the_rest_of_the_loop_possible) {
    const Run run = RUN(
        "int n = 0; for (; n < 20; n++) if (n == 4 && " UNDECIDED ") break; oi[0] = n;"
        "switch (int(f[0] / 41.0)) { case 0: n = 7; break; case 1: n = 8; break; default: n = 99; }"
        "oi[1] = n;",
        FLOATS(41));
    expect_no_fault(&run);
    cr_expect(allows(output(&run, 0), 4) && allows(output(&run, 0), 20) &&
              !allows(output(&run, 0), 21));
    cr_expect(allows(output(&run, 1), 7) && allows(output(&run, 1), 8) &&
              !allows(output(&run, 1), 9));
}

Test(control, an_undecided_lane_does_not_disturb_the_others) {
    const Run run = RUN_LANES(3, "int pick(float x) { if (x / 41.0 < 1.0) return 1; return 2; }",
                              "oi[id] = pick(f[id]);", FLOATS(3, 41, 90));
    expect_exact(output(&run, 0), 1);
    cr_expect(allows(output(&run, 1), 1) && allows(output(&run, 1), 2));
    expect_exact(output(&run, 2), 2);
}

Test(control, the_other_side_might_be_undefined_or_endless) {
    const Run undefined = RUN("if " UNDECIDED " oi[0] = 1 / i[1];", FLOATS(41, 0));
    expect_fault(&undefined, REASON_UNTAKEN_SIDE, false);
    const Run endless = RUN("if " UNDECIDED " while (i[1] == 0) {} oi[0] = 4;", FLOATS(41, 0));
    expect_fault(&endless, REASON_UNTAKEN_SIDE, false);
    cr_expect_eq(output(&endless, 0)->nominal, 4);
}

Test(control, a_lane_that_runs_out_of_steps_is_endless) {
    const Run run = RUN_LANES(2, "", "int n = 0; while (n != i[id]) n += 2; oi[id] = n;",
                              INTS(8, 7), .options.lane_steps = 1000);
    expect_fault(&run, REASON_ENDLESS, true);
    cr_expect(run.prediction.faults.count == 1 && run.prediction.faults.items[0].endless);
    cr_expect_eq(run.prediction.faults.items[0].lane, 1);
    expect_exact(output(&run, 0), 8);
}

Test(control, blocks_that_ran_are_marked) {
    const Run run = RUN("if (i[0] > 0) oi[0] = 1; else oi[0] = 2;", INTS(1));
    cr_expect_eq(shader_count_blocks(&run.test_case.shaders.items[0], run.prediction.blocks_run[0]),
                 3);
}

Test(control, a_trace_counts_occurrences) {
    const Run run = RUN_LANES(
        2, "", "int s = 1; for (int k = 0; k < 3; k++) s *= i[id]; oi[id] = s;", INTS(2, 5),
        .options = {.trace_limit = 1000, .trace_one_lane = true, .traced_lane = 1});
    const Trace *const trace = &run.prediction.trace;
    const Module *const module = run.test_case.shaders.items[0].module;
    uint32_t seen = 0;
    for (uint32_t i = 0, power = 5; i < trace->events.count; i++) {
        const TraceEvent *const event = &trace->events.items[i];
        cr_expect_eq(event->lane, 1);
        if (module->instructions[event->instruction].op != OP_IMul)
            continue;
        cr_expect_eq(event->occurrence, seen++);
        expect_exact(&trace->values.items[event->first_value], power);
        power *= 5;
    }
    cr_expect(seen == 3 && !trace->truncated);
}

Test(control, sets_pass_from_step_to_step) {
    Case test_case = compute_case(compile_body(1, "", "of[0] = exp(f[0]);"), &(Setup){FLOATS(1)});
    const Step dispatch = test_case.steps.items[0];
    LIST_PUSH(
        test_arena(), &test_case.steps,
        (Step){.kind = STEP_COPY, .source = OUTPUT_RESOURCE, .target = INPUT_RESOURCE, .size = 4});
    LIST_PUSH(test_arena(), &test_case.steps, dispatch);
    const Run run = run_case(&test_case, (ReferenceOptions){});
    expect_no_fault(&run);
    // The first range alone moves the result by 16 ULP, and the second bound is 9.
    cr_expect(allows(output(&run, 0), 15.15426224 + 20 * 0x1p-20));
    cr_expect_not(allows(output(&run, 0), 15.1544));
}

Test(control, a_loaded_value_outlives_a_store_to_its_variable) {
    const Run run = RUN("int a = i[0]; oi[0] = a++ * 10 + a; oi[1] = a + (a = 7);", INTS(3));
    expect_exact(output(&run, 0), 34);
    expect_exact(output(&run, 1), 11);
}
