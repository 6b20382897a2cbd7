// From choices to a case: build the tree, print it, and draw its inputs.
#include "corpus/generator/generator.h"
#include "corpus/reorder.h"

#include <xxhash.h>

constexpr uint32_t REORDERED_PERCENT = 6;
constexpr size_t SEED_BYTES = 8; // of the streams that are hashed rather than read

static bool generate(Arena *arena, Chooser *structure, Chooser *spelling, Bytes inputs,
                     const GenerateOptions *options, Case *out, Error *error) {
    const Program *program = program_build(arena, structure, options);
    Random random = {XXH3_64bits(inputs.data, inputs.size)};
    Shader shader = {.words = program_print_spirv(arena, program, spelling),
                     .entry = "main",
                     .stage = program->stage};
    shader.specialisations = program_draw_specialisations(arena, program, &random);
    if (options->glsl)
        shader.glsl = program_print_glsl(arena, program, spelling);
    bool is_parsed = shader_parse(arena, &shader, error);
    if (is_parsed && choose_percent(spelling, REORDERED_PERCENT) && !options->glsl) {
        shader.words = reorder_blocks(arena, shader.module, &(Random){choose_bits(spelling, 2)});
        is_parsed = shader_parse(arena, &shader, error);
    }
    if (!is_parsed)
        return error_prefix(error, "a generated shader");
    *out = (Case){.name = "generated"};
    LIST_PUSH(arena, &out->shaders, shader);
    program_draw_inputs(arena, program, &random, out);
    return true;
}

static Bytes seeded_bytes(Arena *arena, uint64_t seed, Stream stream) {
    Random random = random_seeded(seed, stream);
    const uint64_t bits = random_next(&random);
    return (Bytes){arena_copy(arena, &bits, SEED_BYTES), SEED_BYTES};
}

bool generate_from_seed(Arena *arena, uint64_t seed, const GenerateOptions *options, Case *out,
                        Error *error) {
    Chooser structure = chooser_seeded(arena, seed, STREAM_STRUCTURE);
    Chooser spelling = chooser_seeded(arena, seed, STREAM_SPELLING);
    const Bytes inputs = seeded_bytes(arena, seed, STREAM_INPUTS);
    if (!generate(arena, &structure, &spelling, inputs, options, out, error))
        return false;
    out->name = arena_printf(arena, "seed %llu", (unsigned long long)seed);
    out->seed = seed;
    out->choices = (Choices){{[STREAM_STRUCTURE] = chooser_bytes(&structure),
                              [STREAM_SPELLING] = chooser_bytes(&spelling),
                              [STREAM_INPUTS] = inputs,
                              [STREAM_PASSES] = seeded_bytes(arena, seed, STREAM_PASSES)}};
    return true;
}

bool generate_from_choices(Arena *arena, const Choices *choices, const GenerateOptions *options,
                           Case *out, Spans *spans, Error *error) {
    const Choices given = *choices; // they may be those of `out`
    Chooser structure = chooser_replaying(arena, given.streams[STREAM_STRUCTURE], spans);
    Chooser spelling = chooser_replaying(arena, given.streams[STREAM_SPELLING], nullptr);
    if (!generate(arena, &structure, &spelling, given.streams[STREAM_INPUTS], options, out, error))
        return false;
    out->choices = given;
    return true;
}

// Each stream has a part of its own, so that a mutation changes one of them: first the passes and
// the inputs, then the structure, and the spelling from the last half.
Choices choices_from_bytes(Arena *arena, Bytes bytes) {
    const uint8_t *data = arena_copy(arena, bytes.data, bytes.size);
    const size_t passes = MIN(bytes.size, SEED_BYTES);
    const size_t inputs = MIN(bytes.size - passes, SEED_BYTES);
    const size_t rest = bytes.size - passes - inputs, spelling = rest / 2;
    return (Choices){{[STREAM_PASSES] = {data, passes},
                      [STREAM_INPUTS] = {data + passes, inputs},
                      [STREAM_STRUCTURE] = {data + passes + inputs, rest - spelling},
                      [STREAM_SPELLING] = {data + bytes.size - spelling, spelling}}};
}

Bytes choices_to_bytes(Arena *arena, const Choices *choices) {
    const Bytes *streams = choices->streams;
    const size_t half = MAX(streams[STREAM_STRUCTURE].size, streams[STREAM_SPELLING].size);
    const struct {
        Stream stream;
        size_t room;
    } parts[] = {{STREAM_PASSES, SEED_BYTES},
                 {STREAM_INPUTS, SEED_BYTES},
                 {STREAM_STRUCTURE, half},
                 {STREAM_SPELLING, half}};
    uint8_t *data = arena_alloc(arena, 2 * (SEED_BYTES + half));
    size_t size = 0;
    for (size_t i = 0; i < COUNT_OF(parts); size += parts[i++].room)
        if (streams[parts[i].stream].size)
            memcpy(data + size, streams[parts[i].stream].data,
                   MIN(streams[parts[i].stream].size, parts[i].room));
    return (Bytes){data, size};
}
