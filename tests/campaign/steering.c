// A frequent bug is steered away from, in the same way at any number of workers. That takes some
// hundreds of cases, so the faulty compiler is linked in, and no process starts for each.
#include "harness/shdiff.h"
#include "tests/campaign/fixtures.h"
#include "tests/tools/planted/faults/faults.h"

#include <unistd.h>

static char jobs[] = "-j?";

static int fuzz(void) {
    PlantedFaults faults = {};
    if (!faults_named(test_arena(), FREQUENT_FAULT, &faults, &(Error){}))
        return -1;
    translator_register(faults_translator(test_arena(), &faults));
    char words[][32] = {"shdiff", "fuzz", "--via=planted", SMALL_SHADERS, "--cases=300", "--json"};
    char *arguments[] = {words[0], words[1], words[2], words[3], words[4], words[5], jobs};
    unlink("shdiff.db");
    return shdiff_main(COUNT_OF(arguments), arguments);
}

static const json_t *fuzz_with(char workers) {
    jobs[2] = workers;
    return json_of(run_in_child(fuzz), 1);
}

Test(steering, gives_the_same_cases_at_any_number_of_workers) {
    const json_t *one = fuzz_with('1'), *three = fuzz_with('3');
    cr_expect_gt(json_array_size(json_object_get(one, "avoided")), 0);
    static const char *const same[] = {"avoided", "checked", "mean_instructions", "verdicts"};
    for (size_t i = 0; i < COUNT_OF(same); i++)
        cr_expect(json_equal(json_object_get(one, same[i]), json_object_get(three, same[i])), "%s",
                  same[i]);
}
