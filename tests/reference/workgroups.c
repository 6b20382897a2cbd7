// Workgroup memory, barriers, races, atomics and subgroups.
#include "tests/reference/support.h"

Test(workgroups, a_reduction_with_barriers_is_exact_at_any_size) {
    static const uint32_t sizes[] = {4, 64, 256};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        const uint32_t size = sizes[i];
        const Run run = RUN_LANES(size, "shared uint s[gl_WorkGroupSize.x];",
                                  "uint l = gl_LocalInvocationIndex; s[l] = id; barrier();"
                                  "for (uint n = gl_WorkGroupSize.x / 2; n > 0; n /= 2) { if (l < "
                                  "n) s[l] += s[l + n]; barrier(); }"
                                  "if (l == 0) ou[gl_WorkGroupID.x] = s[0];",
                                  .workgroups = 20);
        expect_no_fault(&run);
        for (uint32_t group = 0; group < 20; group++)
            expect_exact(output(&run, group), group * size * size + size * (size - 1) / 2.0);
    }
}

Test(workgroups, races) {
    static const char *const bodies[] = {
        "s[id % 2] = id; ou[id] = s[1 - id % 2];",
        "ou[0] = id;",
        "ou[id] = 1; barrier(); ou[8 + id] = ou[id ^ 1];", // the barrier does not cover buffers
        "ou[id] = 1; memoryBarrierBuffer(); barrier(); ou[8 + id] = ou[id ^ 2];", // another
                                                                                  // workgroup
        "atomicAdd(ou[0], 1); ou[1 + id] = ou[0];",
    };
    for (size_t i = 0; i < COUNT_OF(bodies); i++) {
        const Run run = RUN_LANES(2, "shared uint s[2];", bodies[i], .workgroups = 2);
        expect_fault(&run, REASON_DATA_RACE, true);
    }
}

Test(workgroups, what_is_no_race) {
    const Run run = RUN_LANES(
        2, "",
        "ou[20] = 7; ou[id] = id; memoryBarrierBuffer(); barrier(); ou[8 + id] = ou[id ^ 1];",
        .workgroups = 2);
    expect_no_fault(&run);
    expect_exact(output(&run, 10), 3);
    expect_exact(output(&run, 20), 7);
}

Test(workgroups, memory_starts_undefined_in_each_workgroup) {
    const Run run = RUN_LANES(64, "shared uint s;", "if (id == 0) s = 1; barrier(); ou[id] = s;",
                              .workgroups = 2);
    expect_exact(output(&run, 63), 1);
    expect_kind(output(&run, 64), ALLOWED_POISON, REASON_UNINITIALISED);
}

Test(workgroups, a_barrier_must_be_reached_by_all) {
    const Run within = RUN_LANES(8, "", "if (id < 4) barrier();", 0);
    expect_fault(&within, REASON_DIVERGENT_BARRIER, true);
    const Run between = RUN_LANES(128, "", "if (id < 64) barrier();", 0);
    expect_fault(&between, REASON_DIVERGENT_BARRIER, true);
    const Run whole = RUN_LANES(4, "", "if (id < 4) barrier();", .workgroups = 2);
    expect_no_fault(&whole);
}

Test(workgroups, contended_atomics_leave_exact_totals_but_give_loose_results) {
    const Run run = RUN_LANES(
        64, "",
        "ou[4 + id] = atomicAdd(ou[0], id); atomicMax(ou[1], id); atomicExchange(ou[2], id);"
        "ou[200 + id] = atomicAdd(ou[400 + id], 5) + 1;",
        .workgroups = 2);
    expect_no_fault(&run);
    expect_exact(output(&run, 0), 127 * 64);
    expect_exact(output(&run, 1), 127);
    expect_kind(output(&run, 2), ALLOWED_LOOSE, REASON_ATOMIC_ORDER);
    expect_kind(output(&run, 4), ALLOWED_LOOSE, REASON_ATOMIC_ORDER);
    expect_exact(output(&run, 200), 1);
    expect_exact(output(&run, 400), 5);
}

Test(workgroups, subgroups_have_the_size_of_the_profile) {
    Profile profile = profile_full();
    profile.subgroup_size = 8;
    const Run run = RUN_LANES(
        12, "",
        "uint at = 8 * id; ou[at] = subgroupAdd(id); ou[at + 1] = subgroupExclusiveAdd(id);"
        "ou[at + 2] = subgroupBallot(id % 2 == 1).x; ou[at + 3] = subgroupShuffleDown(id, 2);"
        "of[at + 4] = subgroupClusteredMul(float(id), 2); ou[at + 5] = uint(subgroupAllEqual(id / "
        "8));"
        "if (id > 2) ou[at + 6] = subgroupBroadcastFirst(id);",
        .options.profile = &profile);
    expect_no_fault(&run);
    static const double third[] = {28, 3, 0xaa, 5, 6, 1, 3};
    for (uint32_t i = 0; i < COUNT_OF(third); i++)
        expect_exact(output(&run, 8 * 3 + i), third[i]);
    expect_exact(output(&run, 8 * 10), 38);
    expect_kind(output(&run, 8 * 10 + 3), ALLOWED_POISON, REASON_INACTIVE_LANE);
}

Test(workgroups, subgroups_are_loose_where_reconvergence_is_not_promised) {
    const Run run =
        RUN_LANES(16, "",
                  "if (id > 0) { if (id > 5) ou[32 + id] = 1; ou[id] = subgroupAdd(1); }"
                  "ou[16 + id] = subgroupAdd(1);",
                  0);
    expect_kind(output(&run, 1), ALLOWED_LOOSE, REASON_SUBGROUP_LANES);
    expect_exact(output(&run, 17), 16);
}

Test(workgroups, a_driver_may_begin_a_subgroup_at_each_row) {
    const Words words = compile_body(4, "layout(local_size_y = 4) in;",
                                     "ou[gl_LocalInvocationIndex] = subgroupAdd(1);");
    const Run linear = run_words(words, &(Setup){});
    expect_exact(output(&linear, 0), 16);
    Profile driver = profile_full();
    driver.features &= ~(uint32_t)FEATURE_LINEAR_SUBGROUPS;
    const Run unknown = run_words(words, &(Setup){.options.profile = &driver});
    expect_kind(output(&unknown, 0), ALLOWED_LOOSE, REASON_SUBGROUP_LANES);
    driver.subgroup_size = 4;
    const Run rows = run_words(words, &(Setup){.options.profile = &driver});
    expect_exact(output(&rows, 0), 4);
}

Test(workgroups, an_election_follows_the_lanes_that_are_really_there) {
    const Run run =
        RUN_LANES(4, "", "uint n = 0; do n++; while (!subgroupElect()); ou[id] = n;", 0);
    cr_expect_null(prediction_certain_fault(&run.prediction));
    for (uint32_t lane = 0; lane < 4; lane++)
        cr_expect_eq(output(&run, lane)->nominal, lane + 1);
}
