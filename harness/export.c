// Gives an export what reports/ cannot reach: the reference's prediction and the inputs file.
#include "harness/export.h"

#include "harness/check/prepare.h"

static bool predicts_the_same(const Prepared *first, const Prepared *second) {
    bool same = first->prediction.faults.count == second->prediction.faults.count;
    for (uint32_t i = 0; same && i < first->test_case.resources.count; i++) {
        const size_t size = first->test_case.resources.items[i].data.size;
        same = size == 0 || memcmp(first->prediction.memory[i].data,
                                   second->prediction.memory[i].data, size) == 0;
    }
    return same;
}

// Whether a sound driver with other subgroups would fail the script.
static bool depends_on_subgroup_size(Arena *arena, const Prepared *prepared,
                                     PrepareOptions options) {
    static const uint32_t extremes[] = {4, 128};
    const Case *test_case = &prepared->test_case;
    bool uses_subgroups = false;
    for (uint32_t i = 0; i < test_case->shaders.count; i++)
        uses_subgroups |=
            module_has_capability(test_case->shaders.items[i].module, SpvCapabilityGroupNonUniform);
    for (size_t i = 0; uses_subgroups && i < COUNT_OF(extremes); i++) {
        Prepared other;
        Error error;
        options.profile.subgroup_size = extremes[i];
        if (!prepare_frozen(arena, test_case, &options, &other, &error) ||
            !predicts_the_same(prepared, &other))
            return true;
    }
    return false;
}

bool export_finding_files(Arena *arena, const FindingCase *found, const char *signature,
                          ExportFiles *files, Error *error) {
    const Case *test_case = &found->test_case;
    const PrepareOptions options = {.profile = found->target.profile,
                                    .tolerance = found->target.tolerance};
    Prepared prepared;
    if (!prepare_frozen(arena, test_case, &options, &prepared, error))
        return false;
    const Export export = {
        .found = found,
        .prediction = &prepared.prediction,
        .inputs = test_case->steps.count == 1 ? inputs_write(arena, test_case) : nullptr,
        .signature = signature,
        .needs_subgroup_size = depends_on_subgroup_size(arena, &prepared, options),
    };
    return export_files(arena, &export, files, error);
}

bool export_finding(Arena *arena, const FindingCase *found, const char *signature,
                    const char *folder, Error *error) {
    ExportFiles files;
    return export_finding_files(arena, found, signature, &files, error) &&
           export_write(arena, &files, folder, error);
}
