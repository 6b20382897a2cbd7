#include "harness/check/describe.h"

#include "core/spirv_tools.h"
#include "harness/check/judge.h"

#include <stdlib.h>

enum { MAX_REMARKS = 64 };

// Disassembles each shader once, and only if something is said of it.
typedef struct {
    Arena *arena;
    const Case *test_case;
    const char *const **lines; // by shader
} Listing;

// One rule at one instruction, while cells are being counted.
typedef struct {
    uint32_t shader, origin;
    const char *rule, *example;
    uint64_t count;
} Cause;

typedef LIST(Cause) Causes;

static const char *line_of(Arena *arena, const Module *module, const char *const **lines,
                           uint32_t instruction) {
    Error error;
    if (!*lines)
        *lines = spirv_disassemble_lines(arena, module->words, &error);
    return *lines && instruction < module->instruction_count ? (*lines)[instruction] : nullptr;
}

Location describe_instruction(Arena *arena, const Module *module, uint32_t instruction) {
    if (instruction >= module->instruction_count)
        return (Location){};
    return (Location){.instruction =
                          line_of(arena, module, &(const char *const *){nullptr}, instruction),
                      .source = module_source_line(arena, module, instruction),
                      .op = module->instructions[instruction].op,
                      .id = module->instructions[instruction].result};
}

// null once there are too many to show.
static Cause *count_cause(Arena *arena, Causes *causes, uint32_t shader, uint32_t origin,
                          const char *rule) {
    uint32_t i = 0;
    while (i < causes->count &&
           (causes->items[i].origin != origin || causes->items[i].rule != rule ||
            causes->items[i].shader != shader))
        i++;
    if (i == MAX_REMARKS)
        return nullptr;
    if (i == causes->count)
        LIST_PUSH(arena, causes, (Cause){.shader = shader, .origin = origin, .rule = rule});
    causes->items[i].count++;
    return &causes->items[i];
}

static bool same_text(const char *first, const char *second) {
    return first == second || (first && second && strcmp(first, second) == 0);
}

static int commonest_first(const void *first, const void *second) {
    const uint64_t left = ((const Remark *)first)->count;
    const uint64_t right = ((const Remark *)second)->count;
    return (left < right) - (left > right);
}

static void merge_causes(const Listing *listing, const Causes *causes, Remarks *remarks) {
    for (uint32_t c = 0; c < causes->count; c++) {
        const Cause *const cause = &causes->items[c];
        const Module *const module = listing->test_case->shaders.items[cause->shader].module;
        Remark remark = {.rule = cause->rule, .example = cause->example};
        if (cause->origin != NONE) {
            remark.instruction =
                line_of(listing->arena, module, &listing->lines[cause->shader], cause->origin);
            remark.source = module_source_line(listing->arena, module, cause->origin);
        }
        uint32_t i = 0;
        while (i < remarks->count &&
               !(same_text(remarks->items[i].rule, remark.rule) &&
                 same_text(remarks->items[i].instruction, remark.instruction)))
            i++;
        if (i == remarks->count)
            LIST_PUSH(listing->arena, remarks, remark);
        remarks->items[i].count += cause->count;
    }
    if (remarks->count > 1)
        qsort(remarks->items, remarks->count, sizeof(Remark), commonest_first);
}

static const char *difference_example(Arena *arena, const Target *target, const char *place,
                                      uint32_t lane, const Allowed *allowed, uint64_t actual) {
    const Scalar scalar = (Scalar)allowed->scalar;
    return arena_printf(arena, "%s, lane %u: %s on the reference, %s on %s; allowed: %s", place,
                        lane, scalar_format(arena, scalar, allowed->nominal),
                        scalar_format(arena, scalar, actual), target->name,
                        allowed_format(arena, allowed));
}

typedef struct {
    Causes unchecked, differences, unconfirmed;
} Survey;

static void survey_resource(Arena *arena, const Evidence *evidence, const Target *target,
                            uint32_t resource, Survey *survey) {
    static const char unobserved[] = "the backend cannot show this value";
    const Case *const test_case = &evidence->judged.test_case;
    const Cells *const cells = &evidence->judged.prediction.cells[resource];
    const Memory *const memory = &evidence->observation.memory[resource];
    for (uint32_t i = 0; i < cells->count; i++) {
        const Cell *const cell = &cells->items[i];
        const Allowed *const allowed = &cell->allowed;
        const char *const rule = reason_text((Reason)allowed->reason);
        if (!cell_is_observed(&test_case->resources.items[resource], memory, cells, cell)) {
            count_cause(arena, &survey->unchecked, cell->shader, NONE, unobserved);
            continue;
        }
        if (!allowed_is_checked(allowed))
            count_cause(arena, &survey->unchecked, cell->shader, allowed->origin, rule);
        const uint64_t actual = scalar_load((Scalar)allowed->scalar, memory->data + cell->offset);
        if (actual == allowed->nominal)
            continue;
        const bool holds = allowed_contains(allowed, actual);
        if (!holds && !(allowed->flags & ALLOW_REARRANGED && evidence->unconfirmed.count))
            continue;
        Cause *const cause = count_cause(arena, holds ? &survey->differences : &survey->unconfirmed,
                                         cell->shader, allowed->origin, rule);
        if (cause && !cause->example)
            cause->example = difference_example(
                arena, target, place_name(arena, test_case, resource, cell->offset), cell->lane,
                allowed, actual);
    }
}

void describe_run(Arena *arena, const Evidence *evidence, const Target *target, Verdict *verdict) {
    const Case *const test_case = &evidence->judged.test_case;
    if (!evidence->observation.memory)
        return;
    Survey survey = {};
    for (uint32_t i = 0; i < test_case->resources.count; i++)
        survey_resource(arena, evidence, target, i, &survey);
    const Listing listing = {arena, test_case,
                             NEW_ARRAY(arena, const char *const *, test_case->shaders.count)};
    merge_causes(&listing, &survey.unchecked, &verdict->unchecked);
    merge_causes(&listing, &survey.differences, &verdict->differences);
    merge_causes(&listing, &survey.unconfirmed, &verdict->unconfirmed);
}

static const char *block_name(Arena *arena, const Module *module, const Block *block) {
    const Id function = module->functions.items[block->function].id;
    const char *const name = module->ids[function].name;
    const char *const source = module_source_line(arena, module, block->last);
    // glslang appends the types of the parameters to a function's name.
    return arena_printf(arena, "%%%u in %s%s", block->label,
                        name ? arena_strndup(arena, name, strcspn(name, "("))
                             : arena_printf(arena, "%%%u", function),
                        source ? arena_printf(arena, " (%s)", source) : "");
}

void describe_blocks_not_run(Arena *arena, const Case *test_case, uint8_t *const *reached,
                             Verdict *verdict) {
    for (uint32_t s = 0; s < test_case->shaders.count; s++) {
        const Shader *const shader = &test_case->shaders.items[s];
        for (uint32_t f = 0; f < shader->entry_point->functions.count; f++) {
            const Function *const function = shader->entry_point->functions.items[f];
            for (uint32_t i = 0; i < function->block_count; i++) {
                const Block *const block = &shader->module->blocks.items[function->first_block + i];
                if (!reached[s][function->first_block + i] &&
                    !block_is_unreachable(shader->module, block))
                    LIST_PUSH(arena, &verdict->blocks_not_run,
                              block_name(arena, shader->module, block));
            }
        }
    }
}
