// Turns the gate's new failures into folders that a maintainer can run.
#include "harness/campaign/failure.h"
#include "harness/campaign/stored.h"
#include "harness/export.h"
#include "harness/gate/compare.h"

#include <ctype.h>

// For each reproducer that may be written, how many failures are looked at, and how many reduced.
enum { LOOKS_EACH = 8, REDUCTIONS_EACH = 2, LONGEST_FOLDER_NAME = 80 };

typedef struct {
    Arena *lasting;
    const Gate *gate;
    Target *const *targets;
    const char *folder;
    double seconds_each;
    Strings signatures, folders; // of the reproducers written
    uint32_t looks, reductions;
} Writer;

static const char *folder_for(const Writer *writer, const Comparison *comparison) {
    const size_t length = strlen(comparison->name);
    char *name =
        arena_strdup(writer->lasting, comparison->name + length - MIN(length, LONGEST_FOLDER_NAME));
    for (char *at = name; *at; at++)
        if (!isalnum((unsigned char)*at))
            *at = '-';
    return path_join(writer->lasting, writer->folder,
                     arena_printf(writer->lasting, "%u-%s", writer->folders.count + 1, name));
}

static bool export_new(Writer *writer, Arena *arena, Comparison *comparison,
                       const Diagnosis *diagnosis, Error *error) {
    FindingCase found;
    if (!failure_unpack(arena, diagnosis->smallest, &found, error))
        return false;
    found.reduced = diagnosis->reduced;
    found.target = target_record(arena, writer->targets[comparison->target]);
    comparison->reproducer = folder_for(writer, comparison);
    LIST_PUSH(writer->lasting, &writer->signatures, comparison->signature);
    LIST_PUSH(writer->lasting, &writer->folders, comparison->reproducer);
    return export_finding(arena, &found, comparison->signature, comparison->reproducer, error);
}

// A case can hold an old bug beside the new one, and reduction must not slip to the old.
static bool is_new_failure(void *base, const Prepared *prepared, const Verdict *verdict) {
    Arena *arena = arena_create();
    const Verdict before = check_frozen(arena, &prepared->test_case, base);
    const bool is_new = !fails_no_worse(arena, verdict, &before);
    arena_destroy(arena);
    return is_new;
}

static bool explain(Writer *writer, Arena *arena, Comparison *comparison, Error *error) {
    const Gate *gate = writer->gate;
    Target *target = writer->targets[comparison->target];
    Target *base =
        gate->bases.count ? writer->targets[gate->candidates.count + comparison->target] : nullptr;
    const Target common = common_target(target, base);
    const GenerateOptions generator = recipe_options(&gate->recipe, &common);
    const ReductionOptions options = {.generator =
                                          comparison->origin == FROM_SEED ? &generator : nullptr,
                                      .jobs = 1,
                                      .seconds = writer->seconds_each,
                                      .accepts = base ? is_new_failure : nullptr,
                                      .context = base};
    Diagnosis diagnosis;
    if (!diagnose(arena, comparison->failure, target,
                  &(KnownBugs){.signatures = writer->signatures}, &options, &diagnosis, error))
        return false;
    writer->looks++;
    writer->reductions += diagnosis.smallest.size > 0;
    comparison->signature = arena_strdup(writer->lasting, diagnosis.signature);
    for (uint32_t i = 0; i < writer->signatures.count; i++) {
        if (strcmp(writer->signatures.items[i], diagnosis.signature) == 0) {
            comparison->reproducer = writer->folders.items[i];
            return true;
        }
    }
    return export_new(writer, arena, comparison, &diagnosis, error);
}

bool gate_write_reproducers(Arena *arena, const Gate *gate, GateResult *result, const char *folder,
                            uint32_t most, double seconds_each, Error *error) {
    const TargetSpecs specs = gate_targets(arena, gate);
    Writer writer = {arena, gate, targets_open(arena, &specs, ISOLATE_ALL, error), folder,
                     .seconds_each = seconds_each};
    if (!writer.targets)
        return false;
    Arena *scratch = arena_create();
    bool done = true;
    for (uint32_t i = 0;
         done && i < result->comparisons.count && writer.folders.count < most &&
         writer.looks / LOOKS_EACH < most && writer.reductions / REDUCTIONS_EACH < most;
         i++) {
        arena_reset(scratch);
        if (result->comparisons.items[i].failure.size)
            done = explain(&writer, scratch, &result->comparisons.items[i], error);
    }
    arena_destroy(scratch);
    targets_close(writer.targets, specs.count);
    return done;
}
