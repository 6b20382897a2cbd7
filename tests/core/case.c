#include "tests/support/support.h"

static Case bound_case(void) {
    Case test_case = test_case_of(test_compile(
        STAGE_COMPUTE, "#version 450\nlayout(binding = 3) buffer B { uint a; uvec2 b; };\n"
                       "void main() { b.y = a; }\n"));
    static const uint8_t data[16] = {7};
    Step step = step_run(0);
    const uint32_t buffer = case_add_resource(
        test_arena(), &test_case, (Resource){.name = "0:3", .data = {data, sizeof data}});
    LIST_PUSH(test_arena(), &step.bindings,
              (Binding){.binding = 3, .resource = buffer, .sampler = NONE});
    LIST_PUSH(test_arena(), &test_case.steps, step);
    test_case.passes = "--ccp";
    return test_case;
}

Test(test_case, encoding_keeps_everything) {
    const Case original = bound_case();
    const Bytes bytes = case_encode(test_arena(), &original);
    Case decoded;
    Error error;
    cr_assert(case_decode(test_arena(), bytes, &decoded, &error), "%s", error.message);
    cr_expect_str_eq(decoded.passes, "--ccp");
    cr_expect_eq(decoded.resources.items[0].data.data[0], 7);
    const Bytes again = case_encode(test_arena(), &decoded);
    cr_assert_eq(again.size, bytes.size);
    cr_expect_arr_eq(again.data, bytes.data, bytes.size);
}

Test(test_case, every_truncation_is_refused) {
    const Case original = bound_case();
    const Bytes bytes = case_encode(test_arena(), &original);
    for (size_t size = 0; size < bytes.size; size++) {
        Case decoded;
        Error error;
        if (case_decode(test_arena(), (Bytes){bytes.data, size}, &decoded, &error))
            cr_assert_fail("%zu of %zu bytes were accepted", size, bytes.size);
    }
}

Test(test_case, a_missing_binding_is_named) {
    Case test_case = bound_case();
    test_case.steps.items[0].bindings.items[0].binding = 4;
    Error error;
    cr_assert_not(case_is_bound(&test_case, &error));
    cr_expect_not_null(strstr(error.message, "set 0, binding 3"));
}

Test(test_case, places_are_named_as_in_the_source) {
    const Case test_case = bound_case();
    Leaf leaf;
    Text name = {};
    cr_assert(case_find_leaf(test_arena(), &test_case, 0, 13, &leaf, &name));
    cr_expect_str_eq(text_string(&name), "b.y");
    cr_expect_not(case_find_leaf(test_arena(), &test_case, 0, 5, &leaf, nullptr));
}

Test(test_case, fragment_lanes_go_by_quads) {
    const Step draw = {.extent = {6, 4, 1}};
    uint32_t x = 0;
    uint32_t y = 0;
    step_lane_pixel(&draw, 18, &x, &y);
    cr_expect(x == 2 && y == 3);
    cr_expect_eq(step_pixel_lane(&draw, 2, 3), 18);
}
