// Fills a database with made-up findings, for testing and timing what reads one:
//     synthetic_store DB COUNT [TEXT]
// TEXT is put into every name, message, note and log. Finding i has state i % 5, is on target i %
// 3, and is a mismatch if i is even and a crash otherwise.
#include "core/glslang.h"
#include "core/spirv_tools.h"
#include "corpus/inputs.h"
#include "reports/store/store.h"

#include <stdio.h>
#include <stdlib.h>

enum { TARGETS = 3 };

static const char shader_source[] = "#version 450\n"
                                    "layout(location = 0) out vec4 color;\n"
                                    "void main() {\n"
                                    "    color = vec4(atanh(gl_FragCoord.xy * 0.0625), 0.0, 1.0);\n"
                                    "}\n";

static bool make_case(Arena *arena, const char *text, Case *test_case, Error *error) {
    Words words;
    Case shader_only;
    bool drew;
    if (!glsl_compile(arena, shader_source, &(GlslOptions){.stage = STAGE_FRAGMENT}, &words,
                      error) ||
        !case_from_words(arena, words, nullptr, &shader_only, error) ||
        !inputs_draw(arena, &shader_only, &(DrawOptions){.size = {8, 8}}, test_case, &drew, error))
        return false;
    test_case->shaders.items[0].glsl = arena_printf(arena, "%s// %s\n", shader_source, text);
    return true;
}

static void add_wrong_pixels(Arena *arena, const Case *test_case, const char *text,
                             Verdict *verdict) {
    const Step *step = &test_case->steps.items[0];
    for (uint32_t lane = 5; lane < verdict->lanes; lane += 20) {
        Mismatch wrong = {.resource = step->outputs,
                          .offset = lane * test_case->resources.items[step->outputs].lane_stride +
                                    RECORD_LOCATIONS + 3 * sizeof(float),
                          .lane = lane,
                          .place = arena_printf(arena, "color.a%s", text),
                          .allowed = {.nominal = 0x3f800000, .scalar = SCALAR_F32, .origin = NONE},
                          .actual = 0x3f000000};
        step_lane_pixel(step, lane, &wrong.x, &wrong.y);
        LIST_PUSH(arena, &verdict->mismatches, wrong);
    }
    verdict->mismatch_count = verdict->wrong_lanes = verdict->mismatches.count;
    const Shader *shader = &test_case->shaders.items[0];
    Error error;
    const char *const *lines = spirv_disassemble_lines(arena, shader->words, &error);
    for (uint32_t i = 0; lines && i < shader->module->instruction_count; i++)
        if (shader->module->instructions[i].op == OP_Atanh)
            verdict->location =
                (Location){.instruction = lines[i], .source = "a.frag:4", .op = OP_Atanh};
}

static bool add_finding(Arena *arena, Store *store, const Run *run, FindingCase found,
                        uint32_t index, const char *text, Error *error) {
    found.target = run->targets.items[index % TARGETS].target;
    found.test_case.seed = index;
    found.test_case.name = arena_printf(arena, "seed %u%s", index, text);
    if (index % 2)
        found.verdict =
            (Verdict){.kind = VERDICT_CRASH,
                      .stage = STAGE_FRAGMENT,
                      .message = arena_printf(arena, "SIGABRT in pass %u%s", index, text),
                      .log = arena_printf(arena, "first line\n%s\n", text)};
    const Discovery discovery = {.signature = arena_printf(arena, "made-up/%u%s", index, text),
                                 .smallest = &found};
    const FindingState state = index % FINDING_STATE_COUNT;
    Finding finding;
    return store_discovery(store, run->id, &discovery, error) &&
           (state == FINDING_NEW ||
            (store_finding(store, arena, discovery.signature, &finding, error) &&
             store_change_state(store, finding.id, state, "mark", text, error)));
}

static bool fill(Arena *arena, Store *store, uint32_t count, const char *text, Error *error) {
    Run run = {.command = "fuzz", .host = text, .shdiff_version = SHDIFF_VERSION, .shards = 1};
    for (uint32_t i = 0; i < TARGETS; i++) {
        RunTarget target = {
            .target = {.name = arena_printf(arena, "compiler-%u%s", i, text),
                       .version = arena_printf(arena, "1.%u%s", i, text),
                       .backend = "ref",
                       .profile = profile_full()},
            .totals = {.verdicts = {count}, .tally = {.checked = 95, .unchecked = 5}}};
        LIST_PUSH(arena, &target.target.via,
                  arena_printf(arena, "%s {in} {out}", target.target.name));
        LIST_PUSH(arena, &run.targets, target);
    }
    FindingCase found = {
        .verdict = {.kind = VERDICT_MISMATCH, .stage = STAGE_FRAGMENT, .lanes = 64},
        .reduced = true};
    if (!make_case(arena, text, &found.test_case, error) ||
        !store_start_run(store, &run, false, error))
        return false;
    add_wrong_pixels(arena, &found.test_case, text, &found.verdict);
    store_begin(store);
    for (uint32_t i = 0; i < count; i++)
        if (!add_finding(arena, store, &run, found, i, text, error))
            return false;
    Coverage covered[] = {{"Atanh", "f32", count, count}, {"FMul", "f32", count, 0}};
    run.cases = run.sampled_cases = count;
    run.ended = true;
    return store_update_run(store, &run, &(Coverages){covered, COUNT_OF(covered), 0}, error) &&
           store_commit(store, error);
}

int main(int count, char **arguments) {
    if (count < 3) {
        fputs("usage: synthetic_store DB COUNT [TEXT]\n", stderr);
        return 2;
    }
    Arena *arena = arena_create();
    Error error;
    Store *store = store_open(arguments[1], STORE_CREATE, &error);
    const bool filled = store && fill(arena, store, (uint32_t)strtoul(arguments[2], nullptr, 10),
                                      count > 3 ? arguments[3] : "", &error);
    if (!filled)
        fprintf(stderr, "synthetic_store: %s\n", error.message);
    store_close(store);
    arena_destroy(arena);
    return filled ? 0 : 2;
}
