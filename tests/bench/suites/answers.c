// Runs a shader straight on a backend, with no reference to excuse it, and reads what it gave.
#include "tests/bench/suites/answers.h"

#include "core/probe.h"
#include "core/record.h"

#include <math.h>

static bool first_draw(Arena *arena, const Loaded *loaded, const GivenInputs *given, Case *drawn,
                       Error *error) {
    *error = loaded->error;
    return error->kind == ERROR_NONE &&
           inputs_draw(arena, &loaded->test_case, &(DrawOptions){.given = given}, drawn, nullptr,
                       error);
}

static const uint8_t *run(Arena *arena, const Case *test_case, Target *target, uint32_t resource,
                          Error *error) {
    Observation observation = {};
    const RunOptions options = {.timeout = target->spec.timeout};
    return target->backend->run(target->backend, arena, test_case, &options, &observation, error)
               ? observation.memory[resource].data
               : nullptr;
}

bool answer_is_green(Arena *arena, const char *path, const char *uniforms, Target *target,
                     Error *error) {
    LoadedList loaded;
    Case drawn;
    const GivenInputs *given = inputs_read(arena, uniforms, nullptr, error);
    if (!given || !load_file(arena, path, &(LoadOptions){}, &loaded, error) ||
        !first_draw(arena, &loaded.items[0], given, &drawn, error))
        return false;
    const Step *step = &drawn.steps.items[0];
    const uint8_t *records = run(arena, &drawn, target, step->outputs, error);
    for (uint32_t lane = 0; records && lane < step_lane_count(&drawn, step); lane++) {
        const uint8_t *record = records + lane * drawn.resources.items[step->outputs].lane_stride;
        float colour[4];
        memcpy(colour, record + RECORD_LOCATIONS, sizeof colour);
        if (!record[RECORD_COVERED] || colour[0] != 0 || colour[1] != 1 || colour[2] != 0 ||
            colour[3] != 1)
            return fail(error, ERROR_INPUT, "lane %u is (%g, %g, %g, %g), not green", lane,
                        colour[0], colour[1], colour[2], colour[3]);
    }
    return records != nullptr;
}

// A probe holds an f16 as an f32, and an integer as its bits.
static double probed_value(Scalar scalar, const uint8_t *memory) {
    const Scalar held = scalar == SCALAR_F16 ? SCALAR_F32 : scalar;
    return scalar_to_double(held, scalar_load(held, memory));
}

static bool is_near(Scalar scalar, double value, double answer) {
    const double share = scalar == SCALAR_F16 ? 0x1p-7 : scalar_is_float(scalar) ? 0x1p-11 : 0;
    return fabs(value - answer) <= share * fmax(fabs(answer), 1);
}

// The true value, or one of its two neighbours, must be among those that the reference allows.
static bool is_allowed(const Prediction *prediction, uint32_t resource, uint32_t offset,
                       double answer) {
    const Cell *cell = cells_find(&prediction->cells[resource], offset);
    if (!cell || cell->allowed.kind != ALLOWED_RANGE || cell->allowed.scalar != SCALAR_F32)
        return true;
    return allowed_contains(&cell->allowed, scalar_from_double(SCALAR_F32, answer));
}

static bool entry_is_right(Arena *arena, const Loaded *loaded, const json_t *values, Target *target,
                           Error *error) {
    Case drawn, probed;
    Probes probes = {.occurrences = 1};
    if (!first_draw(arena, loaded, nullptr, &drawn, error))
        return false;
    probes_find_named(arena, &drawn.shaders.items[0], "res", &probes);
    if (probes.list.count == 0)
        return fail(error, ERROR_INPUT, "nothing is stored to %%res");
    Prepared prepared;
    const PrepareOptions options = prepare_options_for(target);
    if (!probes_add(arena, &drawn, &probes, &probed, error) ||
        !prepare_frozen(arena, &probed, &options, &prepared, error))
        return false;
    const uint8_t *memory = run(arena, &probed, target, probes.resource, error);
    const Probe *probe = &probes.list.items[0];
    if (memory && probe->type->leaf_count != json_array_size(values))
        return fail(error, ERROR_INPUT, "%%res has %u scalars", probe->type->leaf_count);
    for (uint32_t leaf = 0; memory && leaf < probe->type->leaf_count; leaf++) {
        const json_t *stated = json_array_get(values, leaf);
        const double answer = json_is_true(stated) ? 1 : json_number_value(stated);
        const Scalar scalar = type_leaf(probe->type, leaf)->scalar;
        const uint32_t offset = probe_offset(&probed, &probes, probe, 0, 0, leaf);
        const double value = probed_value(scalar, memory + offset);
        if (!is_near(scalar, value, answer))
            return fail(error, ERROR_INPUT, "scalar %u is %.9g, not %.9g", leaf, value, answer);
        if (!is_allowed(&prepared.prediction, probes.resource, offset, answer))
            return fail(error, ERROR_INPUT, "the reference does not allow %.9g", answer);
    }
    return memory != nullptr;
}

bool answer_is_right(Arena *arena, const char *path, const json_t *answer, Target *target,
                     Error *error) {
    LoadedList loaded;
    if (!load_file(arena, path, &(LoadOptions){}, &loaded, error))
        return false;
    for (uint32_t i = 0; i < loaded.count; i++)
        if (!entry_is_right(arena, &loaded.items[i], json_object_get(answer, "values"), target,
                            error))
            return error_prefix(error, "%s", loaded.items[i].test_case.shaders.items[0].entry);
    return true;
}
