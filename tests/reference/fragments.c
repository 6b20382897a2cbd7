// Quads: derivatives, helper lanes, discarding and interpolation.
#include "tests/reference/support.h"

enum { STRIDE = RECORD_LOCATIONS + RECORD_LOCATION_BYTES };

// One quad. The input `v` has the given value in each pixel, and the output is the vec4 `o`.
static Run draw(const char *body, const float v[4], uint32_t covered) {
    Arena *const arena = test_arena();
    Case test_case = test_case_of(test_compile(
        STAGE_FRAGMENT,
        arena_printf(arena,
                     "#version 450\n#extension GL_EXT_demote_to_helper_invocation : require\n"
                     "#extension GL_KHR_shader_subgroup_arithmetic : require\n"
                     "layout(location = 0) in float v; layout(location = 0) out vec4 o;"
                     "layout(binding = 0) buffer B { float total; };"
                     "void main() { vec2 p = gl_FragCoord.xy; %s }",
                     body)));
    uint8_t *const inputs = arena_alloc(arena, 4 * STRIDE);
    for (uint32_t lane = 0; lane < 4; lane++) {
        inputs[lane * STRIDE + RECORD_COVERED] = covered >> lane & 1;
        memcpy(inputs + lane * STRIDE + RECORD_LOCATIONS, &v[lane], sizeof v[lane]);
    }
    Step step = step_run(0);
    step.extent[0] = step.extent[1] = 2;
    step.inputs = case_add_resource(arena, &test_case,
                                    (Resource){.kind = RESOURCE_INPUTS,
                                               .name = "inputs",
                                               .data = {inputs, 4 * STRIDE},
                                               .lane_stride = STRIDE});
    step.outputs =
        case_add_resource(arena, &test_case,
                          (Resource){.kind = RESOURCE_OUTPUTS,
                                     .name = "outputs",
                                     .data = {arena_alloc(arena, 4 * STRIDE), 4 * STRIDE},
                                     .lane_stride = STRIDE});
    const uint32_t buffer = case_add_resource(
        arena, &test_case, (Resource){.name = "total", .data = {arena_alloc(arena, 4), 4}});
    LIST_PUSH(arena, &step.bindings, (Binding){.resource = buffer, .sampler = NONE});
    LIST_PUSH(arena, &test_case.steps, step);
    return run_case(&test_case, (ReferenceOptions){});
}

static const Allowed *colour(const Run *run, uint32_t lane, uint32_t component) {
    return allowed_at(run, lane * STRIDE + RECORD_LOCATIONS + 4 * component);
}

static const Allowed *kept(const Run *run, uint32_t lane) {
    return allowed_at(run, lane * STRIDE + RECORD_COVERED);
}

static const float plane[] = {1, 2, 3, 4};

Test(fragments, a_coarse_derivative_may_come_from_either_row) {
    const Run run =
        draw("float q = p.x * p.y; o = vec4(dFdxFine(q), dFdx(q), dFdy(p.y), fwidthFine(q));",
             plane, 15);
    expect_exact(colour(&run, 3, 0), 1.5);
    cr_expect(allows(colour(&run, 3, 1), 0.5) && allows(colour(&run, 3, 1), 1.5) &&
              !allows(colour(&run, 3, 1), 1));
    expect_exact(colour(&run, 3, 2), 1);
    expect_exact(colour(&run, 3, 3), 3);
}

Test(fragments, helpers_feed_derivatives_and_write_nothing) {
    const Run run =
        draw("if (p.y > 1.0) demote; o = vec4(dFdxFine(p.x), dFdyFine(p.y), 0, 0);", plane, 13);
    expect_exact(colour(&run, 0, 0), 1);
    expect_exact(colour(&run, 0, 1), 1);
    for (uint32_t lane = 0; lane < 4; lane++)
        expect_exact(kept(&run, lane), lane == 0);
    cr_expect_eq(run.prediction.cells[OUTPUT_RESOURCE].count, 4 + 4);
}

Test(fragments, a_derivative_after_a_discard_in_the_quad_is_loose) {
    const Run run = draw("if (p.x + p.y > 2.5) discard; o = vec4(dFdxFine(p.x));", plane, 15);
    expect_kind(colour(&run, 0, 0), ALLOWED_LOOSE, REASON_DIVERGENT_DERIVATIVE);
    expect_exact(kept(&run, 3), 0);
}

Test(fragments, an_interpolated_input_is_a_small_range) {
    const Run run =
        draw("if (v < 2.0) discard; o = vec4(v, interpolateAtOffset(v, vec2(0.25, -0.5)), 0, 0);",
             plane, 15);
    expect_kind(colour(&run, 2, 0), ALLOWED_RANGE, REASON_INTERPOLATED);
    cr_expect(allows(colour(&run, 2, 0), 3.000001) && !allows(colour(&run, 2, 0), 3.0001));
    cr_expect(allows(colour(&run, 2, 1), 2.25) && allowed_is_checked(colour(&run, 2, 1)));
    expect_exact(kept(&run, 0), 0);
    expect_kind(kept(&run, 1), ALLOWED_LOOSE, REASON_UNDECIDED_BRANCH);
}

Test(fragments, a_helper_may_read_what_a_covered_pixel_writes) {
    const Run alone = draw("total += p.x; o = vec4(total);", plane, 1);
    expect_no_fault(&alone);
    expect_exact(colour(&alone, 0, 0), 0.5);
    const Run together = draw("total += p.x;", plane, 3);
    expect_fault(&together, REASON_DATA_RACE, true);
}

Test(fragments, a_subgroup_result_is_known_only_if_its_members_do_not_matter) {
    const Run run = draw("o = vec4(subgroupMax(2.0), subgroupAdd(2.0), subgroupMax(p.x),"
                         "subgroupExclusiveMax(2));",
                         plane, 15);
    expect_exact(colour(&run, 3, 0), 2);
    for (uint32_t component = 1; component < 4; component++)
        expect_kind(colour(&run, 3, component), ALLOWED_LOOSE, REASON_SUBGROUP_LANES);
}
