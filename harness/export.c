// Gives an export what reports/ cannot reach: the reference's prediction and the inputs file.
#include "harness/export.h"

#include "harness/check/prepare.h"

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
    };
    return export_files(arena, &export, files, error);
}

bool export_finding(Arena *arena, const FindingCase *found, const char *signature,
                    const char *folder, Error *error) {
    ExportFiles files;
    return export_finding_files(arena, found, signature, &files, error) &&
           export_write(arena, &files, folder, error);
}
