// One dispatch of a sweep: its inputs as a case, through `check`, and each result into the figures.
#include "harness/check/check.h"
#include "harness/check/judge.h"
#include "harness/check/prepare.h"
#include "harness/sweep/sweep.h"

static uint8_t *add_buffer(Arena *arena, Case *batch, Shape shape, uint32_t lanes) {
    const uint32_t binding = batch->resources.count;
    const uint32_t stride = shape_scalars(shape) * scalar_size(shape.scalar);
    uint8_t *data = arena_alloc(arena, (size_t)lanes * stride);
    case_add_resource(arena, batch,
                      (Resource){.kind = RESOURCE_BUFFER,
                                 .name = arena_printf(arena, "0:%u", binding),
                                 .data = {data, (size_t)lanes * stride},
                                 .lane_stride = stride,
                                 .given = true});
    LIST_PUSH(arena, &batch->steps.items[0].bindings,
              (Binding){.binding = binding, .resource = binding, .sampler = NONE});
    return data;
}

// `inputs` has SWEEP_MAX_OPERANDS values for each lane.
static bool build_batch(Arena *arena, const Builtin *builtin, const uint64_t *inputs,
                        uint32_t lanes, Case *batch, Error *error) {
    if (!case_from_words(arena, builtin_kernel(arena, builtin), nullptr, batch, error))
        return false;
    batch->name = operations[builtin->op].name;
    LIST_PUSH(arena, &batch->steps, step_run(0));
    batch->steps.items[0].extent[0] = lanes / KERNEL_GROUP_LANES;
    uint8_t *next[COUNT_OF(builtin->operands)] = {};
    for (uint32_t i = 0; i < builtin->operand_count; i++)
        next[i] = add_buffer(arena, batch, builtin->operands[i], lanes);
    for (uint32_t i = 0; i < builtin->result_count; i++)
        add_buffer(arena, batch, builtin->results[i], lanes);
    for (uint32_t lane = 0; lane < lanes; lane++) {
        const uint64_t *values = inputs + (size_t)lane * SWEEP_MAX_OPERANDS;
        for (uint32_t i = 0; i < builtin->operand_count; i++) {
            const Shape shape = builtin->operands[i];
            for (uint32_t j = 0; j < shape_scalars(shape); j++) {
                scalar_store(shape.scalar, next[i], *values++);
                next[i] += scalar_size(shape.scalar);
            }
        }
    }
    return true;
}

bool sweep_batch(Arena *arena, const Builtin *builtin, Target *target, uint64_t seed,
                 uint64_t first, uint32_t lanes, SweepResult *result, Error *error) {
    uint64_t *inputs = NEW_ARRAY(arena, uint64_t, (size_t)lanes *SWEEP_MAX_OPERANDS);
    for (size_t lane = 0; lane < lanes; lane++)
        builtin_inputs(builtin, seed, first + lane, result->exhaustive,
                       inputs + lane * SWEEP_MAX_OPERANDS);
    const PrepareOptions options = prepare_options_for(target);
    Case batch;
    Prepared prepared;
    if (!build_batch(arena, builtin, inputs, lanes, &batch, error) ||
        !prepare_frozen(arena, &batch, &options, &prepared, error))
        return false;
    Evidence evidence = {};
    const Verdict verdict = check(arena, &prepared, target, &evidence);
    result->verdict = verdict.kind;
    result->message = verdict.message;
    const Memory *memory = evidence.observation.memory;
    for (uint32_t resource = 0; memory && resource < batch.resources.count; resource++) {
        const Cells *cells = &prepared.prediction.cells[resource];
        for (uint32_t i = 0; i < cells->count; i++) {
            const Cell *cell = &cells->items[i];
            const Allowed allowed = judge_allowed(&cell->allowed, target->spec.tolerance);
            sweep_add_sample(result, &allowed,
                             scalar_load(allowed.scalar, memory[resource].data + cell->offset),
                             inputs + (size_t)cell->lane * SWEEP_MAX_OPERANDS);
        }
    }
    return true;
}
