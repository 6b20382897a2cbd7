// A frequent bug is steered away from, in the same way at any number of workers.
#include "tests/campaign/fixtures.h"

static const json_t *fuzz(const char *jobs, const char *last) {
    return JSON(1, "fuzz", "--via", planted("clamp-to-constants"), "--seed", "0", "--cases", "300",
                jobs, last);
}

Test(steering, gives_the_same_cases_at_any_number_of_workers) {
    const json_t *one = fuzz("-j1", "--db=one.db"), *three = fuzz("-j3", "--db=three.db");
    cr_expect_gt(json_array_size(json_object_get(one, "avoided")), 0);
    static const char *const same[] = {"avoided", "checked", "mean_instructions", "verdicts"};
    for (size_t i = 0; i < COUNT_OF(same); i++)
        cr_expect(json_equal(json_object_get(one, same[i]), json_object_get(three, same[i])), "%s",
                  same[i]);
}
