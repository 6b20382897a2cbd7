// The JIT as a backend: picks an instruction set, and compiles and runs each step of a case.
#include "backends/jit/compile.h"
#include "backends/jit/jit.h"
#include "backends/jit/runtime/code_pages.h"
#include "backends/jit/runtime/processor.h"
#include "backends/jit/runtime/schedule.h"
#include "core/cpu_clock.h"
#include "core/limits.h"

#include <math.h>

static const InstructionSet *const instruction_sets[] = {&instruction_set_avx512,
                                                         &instruction_set_avx2}; // best first

typedef struct {
    Backend backend;
    Compiler compiler;
    CodePages pages;
    Arena *scratch; // for one step, so the compiler works in memory that is already in the cache
} Jit;

// One pass over the steps. Compiled code is kept in `codes`, so that a repeat only runs it.
typedef struct {
    Jit *jit;
    Arena *arena;
    const Case *test_case;
    const RunOptions *options;
    Space space;
    MachineCode *codes;
    const MachineCode *loaded;
    double deadline, compile_seconds, run_seconds;
} Run;

static bool prepare_step(Run *run, const Step *step, MachineCode *code, Error *error) {
    Jit *jit = run->jit;
    const bool is_new = !code->code.data;
    const double start = cpu_seconds();
    space_enter_step(run->arena, &run->space, run->test_case, step);
    if (is_new && !jit_compile(jit->scratch, run->arena, &jit->compiler, run->test_case, step,
                               &run->space, run->options, code, error))
        return false;
    if (code != run->loaded && !code_pages_load(&jit->pages, code->code, error))
        return false;
    run->loaded = code;
    run->compile_seconds += is_new ? cpu_seconds() - start : 0;
    return true;
}

static bool run_steps(Run *run, Error *error) {
    Jit *jit = run->jit;
    const RunOptions *options = run->options;
    run->run_seconds = 0;
    run->deadline = options->timeout > 0 ? clock_seconds() + options->timeout : 0;
    for (uint32_t i = 0; i < run->test_case->steps.count; i++) {
        const Step *step = &run->test_case->steps.items[i];
        if (step->kind != STEP_RUN) {
            memory_transfer(run->test_case, step, run->space.memory);
            continue;
        }
        arena_reset(jit->scratch);
        if (!prepare_step(run, step, &run->codes[i], error))
            return false;
        if (options->compile_only)
            continue;
        const Program program = {jit->compiler.set, jit->pages.start, run->codes[i],
                                 options->lane_steps ? options->lane_steps : LIMIT_LANE_STEPS,
                                 run->deadline};
        arena_reset(jit->scratch);
        const double start = cpu_seconds();
        if (!schedule_step(jit->scratch, &program, run->test_case, step, &run->space, error))
            return false;
        run->run_seconds += cpu_seconds() - start;
    }
    return true;
}

static bool run_case(Backend *backend, Arena *arena, const Case *test_case,
                     const RunOptions *options, Observation *observation, Error *error) {
    if (options->dump && strcmp(options->dump, "ir") != 0 && strcmp(options->dump, "asm") != 0)
        return fail(error, ERROR_INPUT, "the JIT can dump 'ir' or 'asm', but not '%s'",
                    options->dump);
    Run run = {(Jit *)backend, arena, test_case, options,
               .codes = NEW_ARRAY(arena, MachineCode, test_case->steps.count)};
    if (!space_create(arena, test_case, &run.space, error))
        return false;
    double fastest = INFINITY;
    for (uint64_t pass = 0; pass <= options->repeats; pass++) {
        if (pass > 0)
            space_reset(&run.space, test_case);
        if (!run_steps(&run, error))
            return false;
        fastest = MIN(fastest, run.run_seconds);
    }
    *observation = (Observation){.memory = options->compile_only ? nullptr : run.space.memory,
                                 .compile_seconds = run.compile_seconds,
                                 .run_seconds = fastest};
    return true;
}

static void close_jit(Backend *backend) {
    Jit *jit = (Jit *)backend;
    code_pages_free(&jit->pages);
    arena_destroy(jit->scratch);
}

void jit_set_checks(Backend *backend, JitChecks checks) {
    ((Jit *)backend)->compiler.checks = checks;
}

static const InstructionSet *choose_set(const char *name, Error *error) {
    for (size_t i = 0; i < COUNT_OF(instruction_sets); i++) {
        const InstructionSet *set = instruction_sets[i];
        if ((!name || strcmp(name, set->name) == 0) && processor_runs(set))
            return set;
        if (name && strcmp(name, set->name) == 0) {
            error_set(error, ERROR_INPUT, "this processor cannot run jit:%s", name);
            return nullptr;
        }
    }
    if (name)
        error_set(error, ERROR_INPUT, "there is no jit:%s; there are jit:avx512 and jit:avx2",
                  name);
    else
        error_set(error, ERROR_INPUT,
                  "the JIT needs an x86-64 processor with AVX2; choose another backend with -b");
    return nullptr;
}

static Backend *open_jit(Arena *arena, const char *argument, Error *error) {
    const InstructionSet *set = choose_set(argument, error);
    if (!set)
        return nullptr;
    Jit *jit = NEW(arena, Jit);
    *jit = (Jit){.backend = {.name = arena_printf(arena, "jit:%s", set->name),
                             .version = SHDIFF_VERSION,
                             .profile = profile_full(),
                             .run = run_case,
                             .close = close_jit},
                 .compiler = {set, set->create_encoder(arena)},
                 .scratch = arena_create()};
    jit->backend.profile.subgroup_size = set->lanes;
    for (Pass pass = 0; pass < PASS_COUNT; pass++)
        LIST_PUSH(arena, &jit->backend.passes, jit_pass_names[pass]);
    return &jit->backend;
}

static void list_jits(Arena *arena, Strings *names) {
    for (size_t i = 0; i < COUNT_OF(instruction_sets); i++)
        if (processor_runs(instruction_sets[i]))
            LIST_PUSH(arena, names, arena_printf(arena, "jit:%s", instruction_sets[i]->name));
}

const BackendKind backend_kind_jit = {.name = "jit", .open = open_jit, .list = list_jits};
