// Each command on an input and on one ten times as large, which should cost at most ten times more.
#include "core/process.h"
#include "tests/bench/speed/speed.h"

enum { FAULTY_SEEDS = 50 };

static const char *planted_option(const Bench *bench) {
    const char *program = path_join(bench->arena, bench->programs, "planted");
    return text_shell_word(bench->arena, arena_printf(bench->arena, "%s all {in} {out}",
                                                      text_shell_word(bench->arena, program)));
}

static void make_nested_shader(Bench *bench, uint32_t depth) {
    Text source = {};
    text_append(bench->arena, &source,
                "#version 450\nlayout(local_size_x = 64) in;\n"
                "layout(binding = 0) buffer B { uint value[]; };\n"
                "void main() {\nuint v = value[gl_GlobalInvocationID.x];\n");
    for (uint32_t i = 0; i < depth; i++)
        text_append(bench->arena, &source, "v = v * 5u + 1u; if (v %% 509u != %uu) {\n", i);
    for (uint32_t i = 0; i < depth; i++)
        text_append(bench->arena, &source, "v ^= %uu; }\n", i);
    text_append(bench->arena, &source, "value[gl_GlobalInvocationID.x] = v;\n}\n");
    Error error;
    if (!file_write(path_join(bench->arena, bench->scratch, "nested.comp"), source.items,
                    source.count, &error))
        complain(bench, "%s", error.message);
    spawn(bench, "glslangValidator -V nested.comp -o nested.spv");
}

static void make_shallow_shader(Bench *bench, uint32_t) {
    make_nested_shader(bench, 10);
}

// The first generated shader that a planted fault miscompiles.
static void make_faulty_shader(Bench *bench, uint32_t instructions) {
    for (uint32_t seed = 0; seed < FAULTY_SEEDS; seed++) {
        spawn(bench, "shdiff gen --seed %u --instructions %u -o faulty", seed, instructions);
        spawn(bench, "cp faulty/%u.spv faulty.spv", seed);
        spawn(bench, "cp faulty/%u.json faulty.json", seed);
        if (strstr(spawn(bench, "shdiff faulty.spv --via %s", planted_option(bench)).output,
                   "MISMATCH"))
            return;
    }
    complain(bench, "no planted fault showed in %d shaders", FAULTY_SEEDS);
}

static void make_database(Bench *bench, uint32_t findings) {
    spawn(bench, "synthetic_store %u.db %u", findings, findings);
}

// In each command, @ is the size.
static const struct {
    const char *what;
    void (*prepare)(Bench *bench, uint32_t size);
    const char *command;
    uint32_t small;
} scalings[] = {
    {"gen, cases", nullptr, "shdiff gen --seed 0 --count @ --instructions 300 -o gen", 200},
    {"gen, instructions", nullptr, "shdiff gen --seed 0 --count 200 --instructions @ -o gen", 300},
    {"fuzz, instructions", nullptr,
     "shdiff fuzz -j 1 --seed 0 --cases 300 --instructions @ --db scaling.db", 300},
    {"triage, workgroups", make_shallow_shader, "shdiff nested.spv --groups @", 100},
    {"triage, nesting", make_nested_shader, "shdiff nested.spv", 50},
    {"  spirv-val alone", make_nested_shader, "spirv-val nested.spv", 50},
    {"reduce, instructions", make_faulty_shader,
     "shdiff reduce faulty.spv -j 1 -o reduced --via {planted}", 300},
    {"sweep, samples", nullptr, "shdiff sweep atanh --type f32 -j 1 --samples @", 200000},
    {"findings, findings", make_database, "shdiff findings --db @.db", 1000},
    {"merge, findings", nullptr, "shdiff merge @.db -o merged-@.db", 1000},
    {"report, findings", nullptr, "shdiff report --db @.db -o report-@", 1000},
};

void time_scaling(Bench *bench) {
    Arena *arena = bench->arena;
    Table table = {.arena = arena, .right_aligned = ~1U};
    table_headings(&table, "command, and what grows|size|time|MB|size|time|MB|time grew");
    for (size_t i = 0; i < COUNT_OF(scalings); i++) {
        table_row(&table);
        table_cell(&table, "%s", scalings[i].what);
        Cost costs[2];
        for (uint32_t large = 0; large < 2; large++) {
            const uint32_t size = scalings[i].small * (large ? 10 : 1);
            if (scalings[i].prepare)
                scalings[i].prepare(bench, size);
            const char *line =
                text_replace(arena, scalings[i].command, "@", arena_printf(arena, "%u", size));
            costs[large] =
                spawn(bench, "%s", text_replace(arena, line, "{planted}", planted_option(bench)));
            table_cell(&table, "%u", size);
            table_cell(&table, "%s", seconds_text(arena, costs[large].cpu));
            table_cell(&table, "%.0f", costs[large].megabytes);
        }
        table_cell(&table, "%.1fx", costs[1].cpu / costs[0].cpu);
    }
    table_print(&table, stdout, 2);
}
