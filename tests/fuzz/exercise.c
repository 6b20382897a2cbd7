// The path behind every reader.
#include "tests/fuzz/exercise.h"

#include "core/probe.h"
#include "core/spirv_tools.h"
#include "harness/check/check.h"
#include "harness/check/prepare.h"
#include "harness/gate/known.h"
#include "harness/isolation/loading.h"

#include <assert.h>
#include <sys/mman.h>
#include <unistd.h>

// Larger cases are legal, but would only make the search slow.
enum { MOST_LANES = 1 << 12, MOST_BYTES = 1 << 20, LANE_STEPS = 1 << 12 };

static Arena *lasting(void) {
    static Arena *arena;
    return arena ? arena : (arena = arena_create());
}

// Null where the JIT does not serve the CPU.
static Target *jit(void) {
    static Target *target;
    Error error;
    if (!target)
        target = target_open(lasting(), &(TargetSpec){.backend = "jit", .timeout = 10},
                             ISOLATE_NOTHING, &error);
    return target;
}

static bool refused(const Error *error) {
    assert(error->kind != ERROR_NONE && error->message[0]);
    return false;
}

static bool is_small(const Case *test_case) {
    uint64_t lanes = 0, bytes = 0;
    for (uint32_t i = 0; i < test_case->steps.count; i++)
        lanes += step_lane_count(test_case, &test_case->steps.items[i]);
    for (uint32_t i = 0; i < test_case->resources.count; i++)
        bytes += test_case->resources.items[i].data.size;
    return lanes <= MOST_LANES && bytes <= MOST_BYTES;
}

// The JIT runs undefined cases too: it must keep to its buffers whatever the shader does.
static bool run(Arena *arena, const Case *test_case) {
    Error error = {};
    Prepared prepared;
    const PrepareOptions options = {profile_full(), .lane_steps = LANE_STEPS};
    if (!is_small(test_case))
        return false;
    if (!prepare_frozen(arena, test_case, &options, &prepared, &error))
        return refused(&error);
    Observation observation;
    const RunOptions limits = {.timeout = 10, .lane_steps = LANE_STEPS};
    return !jit() ||
           jit()->backend->run(jit()->backend, arena, test_case, &limits, &observation, &error) ||
           refused(&error);
}

static bool draw_and_run(Arena *arena, const Case *loaded, const GivenInputs *given,
                         uint32_t attempt) {
    Error error = {};
    Case drawn;
    if (loaded->steps.count)
        return run(arena, loaded);
    if (!inputs_draw(arena, loaded, &(DrawOptions){given, .attempt = attempt}, &drawn, nullptr,
                     &error))
        return refused(&error);
    if (!is_small(&drawn))
        return false;
    inputs_write(arena, &drawn);
    Probes probes = {.occurrences = 2};
    Case probed;
    probes_find_unobserved(arena, &drawn.shaders.items[0], &probes);
    const bool has_probes =
        attempt % 2 && probes.list.count && probes_add(arena, &drawn, &probes, &probed, &error);
    return run(arena, has_probes ? &probed : &drawn);
}

bool exercise_file(const char *name, Bytes bytes) {
    Arena *arena = arena_create();
    Error error = {};
    LoadedList loaded = {};
    bool ran =
        load_bytes(arena, name, bytes, &(LoadOptions){.predict = load_predict}, &loaded, &error) ||
        refused(&error);
    for (uint32_t i = 0; ran && i < loaded.count; i++)
        ran = loaded.items[i].error.kind
                  ? refused(&loaded.items[i].error)
                  : draw_and_run(arena, &loaded.items[i].test_case, nullptr, bytes.size / 4 % 4);
    arena_destroy(arena);
    return ran;
}

static const char every_input[] =
    "#version 450\n"
    "#extension GL_EXT_buffer_reference : require\n"
    "layout(constant_id = 0) const int count = 2;\n"
    "layout(buffer_reference) buffer Far { float far; };\n"
    "layout(location = 0) in vec2 uv;\n"
    "layout(location = 1) flat in int id;\n"
    "layout(location = 0) out vec4 colour;\n"
    "layout(push_constant) uniform Push { mat2 turn; Far pointer; };\n"
    "layout(binding = 0) buffer Data { uint n; vec3 items[]; } data[2];\n"
    "layout(binding = 1) uniform sampler2D albedo;\n"
    "layout(binding = 2) uniform samplerCubeShadow shadow;\n"
    "layout(binding = 3, rgba8i) uniform iimage3D volume;\n"
    "void main() {\n"
    "    float list[count];\n"
    "    list[0] = pointer.far + texture(shadow, vec4(uv, 1, 0.5));\n"
    "    imageStore(volume, ivec3(gl_FragCoord), imageLoad(volume, ivec3(gl_FragCoord)) + 1);\n"
    "    colour = texture(albedo, turn * uv) + list[0] + data[1].items[id].x + data[0].n;\n"
    "}\n";

bool exercise_inputs(Bytes bytes) {
    static LoadedList loaded;
    Error error = {};
    if (loaded.count == 0 && !load_bytes(lasting(), "every.frag",
                                         (Bytes){(const uint8_t *)every_input, strlen(every_input)},
                                         &(LoadOptions){}, &loaded, &error))
        return refused(&error);
    Arena *arena = arena_create();
    const int file = memfd_create("inputs", 0);
    const GivenInputs *given =
        write(file, bytes.data, bytes.size) >= 0
            ? inputs_read(arena, arena_printf(arena, "/proc/self/fd/%d", file), nullptr, &error)
            : nullptr;
    close(file);
    inputs_unmatched(arena, given, &(Cases){&loaded.items[0].test_case, 1, 1});
    const bool ran =
        given ? draw_and_run(arena, &loaded.items[0].test_case, given, 0) : refused(&error);
    arena_destroy(arena);
    return ran;
}

static void update_known(Arena *arena, const Known *known) {
    const KnownUpdate update = {known->cases.count ? known->cases.items[0].name : "seed 1",
                                VERDICT_CRASH};
    const char *text = known_updated(arena, known, &update, 1);
    Known updated = {};
    Error error;
    const bool reads_back = known_parse(
        arena, "updated", (Bytes){(const uint8_t *)text, strlen(text)}, &updated, &error);
    const KnownCase *found = reads_back ? known_find(&updated, update.name) : nullptr;
    assert(found && found->kind == update.kind);
}

bool exercise_known(Bytes bytes) {
    Arena *arena = arena_create();
    Known known = {};
    Error error = {};
    const bool read = known_parse(arena, "known", bytes, &known, &error) || refused(&error);
    if (read)
        update_known(arena, &known);
    arena_destroy(arena);
    return read;
}

void mutate_module(Random *random, uint32_t *words, size_t count) {
    static const uint32_t telling[] = {0,       1,          2,          3,          4,         16,
                                       0x10000, 0x7fffffff, 0x80000000, 0xffffffff, 0x7f800000};
    if (count <= HEADER_WORDS)
        return;
    const uint32_t body = (uint32_t)(count - HEADER_WORDS);
    uint32_t *word = &words[HEADER_WORDS + random_below(random, body)];
    switch (random_below(random, 4)) {
    case 0: *word = telling[random_below(random, COUNT_OF(telling))]; break;
    case 1: *word += random_below(random, 7) - 3; break; // a neighbouring id or opcode
    case 2: *word = random_below(random, words[HEADER_BOUND]); break;
    default: *word = words[HEADER_WORDS + random_below(random, body)];
    }
}
