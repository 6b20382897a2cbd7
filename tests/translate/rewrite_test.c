// Rewrites that Vulkan allows are never a finding.
#include "tests/support/support.h"

#include <jansson.h>

Test(legal_rewrites, leave_no_finding_and_most_values_checked) {
    const Finished finished =
        test_run("rewrite", (const char *const[]){"fuzz", "--via", "rewrite", "--seed", "1",
                                                  "--cases", "300", "-j1", "--json", nullptr});
    cr_assert_eq(finished.status, 0, "%s%s", finished.out, finished.err);
    json_t *document = json_loads(finished.out, 0, nullptr);
    json_int_t checked = 0, unchecked = 0;
    cr_expect_eq(json_unpack(document, "{sI sI}", "checked", &checked, "unchecked", &unchecked), 0);
    cr_expect_gt(checked, 9 * unchecked);
    json_decref(document);
}

Test(legal_rewrites, do_change_results) {
    const char *path = test_file("a.comp", "#version 450\n"
                                           "layout(binding = 0) buffer B { float a, b, c; };\n"
                                           "void main() { a = b / c; }\n");
    const char *inputs = test_file("inputs.json", "{\"b\": [5], \"c\": [3]}");
    const Finished finished =
        test_run("rewrite", (const char *const[]){path, "--inputs", inputs, "--via", "reciprocal",
                                                  "--tolerance", "exact", nullptr});
    cr_expect_eq(finished.status, 1, "%s%s", finished.out, finished.err);
}
