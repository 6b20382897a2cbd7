// What the generator makes, over a range of seeds: sizes, speed, how many cases are defined at the
// first draw, how much of their output is checked, and why the rest is not.
//     bench_generator FIRST_SEED COUNT [glsl]
#include "backends/reference/reference.h"
#include "core/system.h"
#include "corpus/generate.h"
#include "tests/bench/bench_generator/forms.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

typedef struct {
    uint64_t count, seed; // and one case that shows it
} Sightings;

typedef struct {
    uint64_t cases, instructions, least, most, steps, blocks, blocks_run;
    double generating, predicting;   // seconds
    uint64_t scalars[2], checked[2]; // others, then floats
    Sightings faults[REASON_COUNT];
    Sightings unchecked[OP_COUNT][REASON_COUNT];
    OpSet ops;
    OpSet feeders[OP_COUNT]; // the operations whose results each has been given
    uint64_t pairs, computing;
    uint64_t computed_floats; // outputs of float arithmetic on run-time inputs
    Sightings silent;         // cases that write nothing
    Forms *forms;
} Survey;

static double cpu_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static void see(Sightings *sightings, uint64_t seed) {
    sightings->count++;
    sightings->seed = seed;
}

static bool computes(Op op) {
    return operations[op].family >= FAMILY_CONVERSION;
}

// Most compiler rules look at one operation and what feeds it, so this measures how many are met.
static void add_pairs(Survey *survey, const Module *module, const Instruction *instruction) {
    survey->computing++;
    for (uint32_t i = 0; i < instruction->operand_count; i++) {
        if (!instruction_operand_is_id(module, instruction, i))
            continue;
        const Op feeder = module->ids[instruction->operands[i]].definition->op;
        survey->pairs += !op_set_has(&survey->feeders[instruction->op], feeder);
        op_set_add(&survey->feeders[instruction->op], feeder);
    }
}

// Whether each id is known only at run time, and whether float arithmetic on such a value made it.
// What a variable holds counts as the highest of all that is stored to it.
typedef enum { SOURCE_CONSTANT, SOURCE_RUN_TIME, SOURCE_FLOAT_ARITHMETIC } Source;

static Id variable_of(const Module *module, Id pointer) {
    while (module->ids[pointer].definition->op == OP_AccessChain ||
           module->ids[pointer].definition->op == OP_InBoundsAccessChain)
        pointer = module->ids[pointer].definition->operands[0];
    return pointer;
}

static uint8_t *find_sources(Arena *arena, const Module *module) {
    uint8_t *const sources = NEW_ARRAY(arena, uint8_t, module->bound);
    for (uint32_t i = 0; i < module->variables.count; i++)
        sources[module->variables.items[i].id] =
            module->variables.items[i].kind != VARIABLE_PRIVATE;
    for (uint32_t i = module->first_function; i < module->instruction_count; i++) {
        const Instruction *const instruction = &module->instructions[i];
        const Family family = operations[instruction->op].family;
        if (instruction->op == OP_Store) {
            uint8_t *const held = &sources[variable_of(module, instruction->operands[0])];
            *held = MAX(*held, sources[instruction->operands[1]]);
        }
        uint8_t source =
            instruction->op == OP_FunctionParameter || instruction->op == OP_FunctionCall;
        for (uint32_t j = 0; j < instruction->operand_count; j++)
            if (instruction_operand_is_id(module, instruction, j))
                source = MAX(source, sources[instruction->operands[j]]);
        const bool is_float = family >= FAMILY_FLOAT && family <= FAMILY_DERIVATIVE;
        sources[instruction->result] = source && is_float ? SOURCE_FLOAT_ARITHMETIC : source;
    }
    return sources;
}

static void add_case(Survey *survey, Arena *arena, const Case *test_case,
                     const Prediction *prediction) {
    const Shader *shader = &test_case->shaders.items[0];
    const Module *module = shader->module;
    survey->cases++;
    survey->instructions += module->instruction_count;
    survey->least = MIN(survey->least, module->instruction_count);
    survey->most = MAX(survey->most, module->instruction_count);
    survey->steps += prediction->steps;
    survey->blocks += shader_count_blocks(shader, nullptr);
    survey->blocks_run += shader_count_blocks(shader, prediction->blocks_run[0]);
    for (uint32_t i = 0; i < module->instruction_count; i++) {
        op_set_add(&survey->ops, module->instructions[i].op);
        if (computes(module->instructions[i].op))
            add_pairs(survey, module, &module->instructions[i]);
    }
    if (prediction->faults.count) {
        see(&survey->faults[prediction->faults.items[0].reason], test_case->seed);
        return;
    }
    const uint8_t *const sources = find_sources(arena, module);
    const uint64_t written_before = survey->scalars[0] + survey->scalars[1];
    for (uint32_t i = 0; i < test_case->resources.count; i++)
        for (uint32_t j = 0; j < prediction->cells[i].count; j++) {
            const uint32_t store = prediction->cells[i].items[j].store;
            if (store == NONE) // the mark of a kept fragment
                continue;
            const Allowed *allowed = &prediction->cells[i].items[j].allowed;
            const bool is_float = scalar_is_float(allowed->scalar);
            const Op op =
                allowed->origin == NONE ? OP_UNKNOWN : module->instructions[allowed->origin].op;
            survey->scalars[is_float]++;
            survey->computed_floats +=
                is_float && module->instructions[store].op == OP_Store &&
                sources[module->instructions[store].operands[1]] == SOURCE_FLOAT_ARITHMETIC;
            if (allowed_is_checked(allowed))
                survey->checked[is_float]++;
            else
                see(&survey->unchecked[op][allowed->reason], test_case->seed);
        }
    if (survey->scalars[0] + survey->scalars[1] == written_before)
        see(&survey->silent, test_case->seed);
}

static double percent(uint64_t part, uint64_t whole) {
    return 100.0 * (double)part / (double)MAX(whole, 1);
}

static void print_survey(const Survey *survey) {
    const uint64_t cases = MAX(survey->cases, 1), scalars = survey->scalars[0] + survey->scalars[1];
    printf("instructions: mean %" PRIu64 ", from %" PRIu64 " to %" PRIu64
           "; the busiest lane runs %" PRIu64 "\n",
           survey->instructions / cases, survey->least, survey->most, survey->steps / cases);
    printf("microseconds a case: %.0f to generate and parse, %.0f in the reference\n",
           1e6 * survey->generating / (double)cases, 1e6 * survey->predicting / (double)cases);
    printf("operations: %" PRIu64 " a case, and %" PRIu64
           " distinct pairs of one and its operand\n",
           survey->computing / cases, survey->pairs);
    printf("blocks run: %.1f%%\n", percent(survey->blocks_run, survey->blocks));
    printf("output scalars: %" PRIu64 " a case, %.1f%% floats; checked %.1f%%, of floats %.1f%%\n",
           scalars / cases, percent(survey->scalars[1], scalars),
           percent(survey->checked[0] + survey->checked[1], scalars),
           percent(survey->checked[1], survey->scalars[1]));
    printf("float arithmetic on run-time inputs: %.1f%% of output scalars\n",
           percent(survey->computed_floats, scalars));
    if (survey->silent.count)
        printf("nothing written: %" PRIu64 " cases, as seed %" PRIu64 "\n", survey->silent.count,
               survey->silent.seed);
    forms_print(survey->forms);
    for (Reason reason = 0; reason < REASON_COUNT; reason++)
        if (survey->faults[reason].count)
            printf("undefined at the first draw: %.2f%% of cases, as seed %" PRIu64 ": %s\n",
                   percent(survey->faults[reason].count, cases), survey->faults[reason].seed,
                   reason_text(reason));
    for (Op op = 0; op < OP_COUNT; op++)
        for (Reason reason = 0; reason < REASON_COUNT; reason++) {
            const Sightings *seen = &survey->unchecked[op][reason];
            if (percent(seen->count, scalars) >= 0.04)
                printf("unchecked: %.2f%%, as seed %" PRIu64 ": %s: %s\n",
                       percent(seen->count, scalars), seen->seed, operations[op].name,
                       reason_text(reason));
        }
    printf("never generated:");
    for (Op op = OP_Undef; op < OP_COUNT; op++)
        if (!op_set_has(&survey->ops, op))
            printf(" %s", operations[op].name);
    printf("\n");
}

static bool survey_seed(Arena *arena, Survey *survey, uint64_t seed, const GenerateOptions *options,
                        Error *error) {
    Case test_case;
    Prediction prediction;
    const double start = cpu_seconds();
    if (!generate_from_seed(arena, seed, options, &test_case, error))
        return false;
    const double generated = cpu_seconds();
    if (!reference_run(arena, &test_case, &(ReferenceOptions){.profile = &options->profile},
                       &prediction, error))
        return false;
    survey->generating += generated - start;
    survey->predicting += cpu_seconds() - generated;
    add_case(survey, arena, &test_case, &prediction);
    if (!prediction.faults.count)
        forms_add(survey->forms, arena, &(Prepared){test_case, prediction}, &options->profile);
    return true;
}

int main(int count, char **arguments) {
    if (count < 3) {
        fprintf(stderr, "usage: bench_generator FIRST_SEED COUNT [glsl]\n");
        return 2;
    }
    const uint64_t first = strtoull(arguments[1], nullptr, 10),
                   seeds = strtoull(arguments[2], nullptr, 10);
    const GenerateOptions options = {.profile = profile_full(), .glsl = count > 3};
    static Survey survey = {.least = UINT64_MAX};
    Arena *const lasting = arena_create();
    Arena *const arena = arena_create();
    survey.forms = forms_create(lasting);
    for (uint64_t seed = first; seed < first + seeds; seed++) {
        Error error;
        arena_reset(arena);
        if (!survey_seed(arena, &survey, seed, &options, &error))
            printf("seed %" PRIu64 ": %s\n", seed, error.message);
    }
    arena_destroy(arena);
    print_survey(&survey);
    arena_destroy(lasting);
    return survey.cases == seeds ? 0 : 1;
}
