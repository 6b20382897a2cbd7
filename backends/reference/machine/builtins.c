// Built-in inputs, as Vulkan's "Built-In Variables" defines them for the lanes of core/case.h.
#include "backends/reference/machine/machine.h"

static uint32_t along(uint32_t index, const uint32_t sizes[3], uint32_t axis) {
    for (uint32_t i = 0; i < axis; i++)
        index /= sizes[i];
    return index < sizes[axis] ? index : index % sizes[axis];
}

// Word `word` of the mask of subgroup lanes from `first` up to `end`.
static uint32_t subgroup_mask(uint32_t first, uint32_t end, uint32_t word) {
    const uint32_t low = MIN(MAX(first, 32 * word), 32 * word + 32) - 32 * word;
    const uint32_t high = MIN(MAX(end, 32 * word), 32 * word + 32) - 32 * word;
    return (uint32_t)(lanes_below(high) & ~lanes_below(low));
}

static bool subgroup_builtin(const Machine *machine, SpvBuiltIn builtin, uint32_t local,
                             uint32_t component, uint64_t *bits) {
    const uint32_t size = machine->subgroup_size;
    const uint32_t own = local % size;
    switch (builtin) {
    case SpvBuiltInNumSubgroups: *bits = (machine->workgroup_size + size - 1) / size; break;
    case SpvBuiltInSubgroupId: *bits = local / size; break;
    case SpvBuiltInSubgroupLocalInvocationId: *bits = own; break;
    case SpvBuiltInSubgroupEqMask: *bits = subgroup_mask(own, own + 1, component); break;
    case SpvBuiltInSubgroupGeMask: *bits = subgroup_mask(own, size, component); break;
    case SpvBuiltInSubgroupGtMask: *bits = subgroup_mask(own + 1, size, component); break;
    case SpvBuiltInSubgroupLeMask: *bits = subgroup_mask(0, own + 1, component); break;
    case SpvBuiltInSubgroupLtMask: *bits = subgroup_mask(0, own, component); break;
    default: return false;
    }
    return true;
}

// Gives false if the built-in is not one of those that are the same in every lane.
static bool uniform_builtin(const Machine *machine, SpvBuiltIn builtin, uint32_t component,
                            uint64_t *bits) {
    const Step *const step = machine->step;
    switch (builtin) {
    case SpvBuiltInLocalInvocationId:
    case SpvBuiltInWorkgroupId:
    case SpvBuiltInGlobalInvocationId:
        *bits = 0;
        return step->extent[component] == 1 && machine->program->entry->local_size[component] == 1;
    case SpvBuiltInNumWorkgroups: *bits = step->extent[component]; break;
    case SpvBuiltInWorkgroupSize: *bits = machine->program->entry->local_size[component]; break;
    case SpvBuiltInSubgroupSize: *bits = machine->subgroup_size; break;
    case SpvBuiltInInstanceIndex:
    case SpvBuiltInBaseInstance: *bits = step->instance_index; break;
    case SpvBuiltInViewIndex: *bits = step->view_index; break;
    case SpvBuiltInFrontFacing: *bits = 1; break;
    case SpvBuiltInSamplePosition: *bits = bits_of(0.5); break;
    case SpvBuiltInBaseVertex:
    case SpvBuiltInDrawIndex:
    case SpvBuiltInDeviceIndex:
    case SpvBuiltInPrimitiveId:
    case SpvBuiltInSampleId:
    case SpvBuiltInLayer:
    case SpvBuiltInViewportIndex:
    case SpvBuiltInShadingRateKHR: *bits = 0; break;
    default: return false;
    }
    return true;
}

static bool varying_builtin(const Wave *wave, SpvBuiltIn builtin, uint64_t lane, uint32_t component,
                            uint64_t *bits) {
    const Machine *const machine = wave->machine;
    const uint32_t *const local_size = wave->program->entry->local_size;
    const uint32_t number = wave->numbers[lane];
    const uint32_t workgroup = wave->first_workgroup + wave->workgroups[lane];
    const uint32_t local = number - workgroup * machine->workgroup_size;
    uint32_t pixel[2];
    switch (builtin) {
    case SpvBuiltInLocalInvocationIndex: *bits = local; break;
    case SpvBuiltInLocalInvocationId: *bits = along(local, local_size, component); break;
    case SpvBuiltInWorkgroupId: *bits = along(workgroup, machine->step->extent, component); break;
    case SpvBuiltInGlobalInvocationId:
        *bits = along(workgroup, machine->step->extent, component) * local_size[component] +
                along(local, local_size, component);
        break;
    case SpvBuiltInVertexIndex: *bits = number; break;
    case SpvBuiltInHelperInvocation: *bits = lanes_have(wave->helpers, lane); break;
    case SpvBuiltInSampleMask: *bits = component == 0 && !lanes_have(wave->helpers, lane); break;
    case SpvBuiltInPointCoord: *bits = bits_of(number >> component & 1 ? 0.75 : 0.25); break;
    case SpvBuiltInFragCoord:
        step_lane_pixel(machine->step, number, &pixel[0], &pixel[1]);
        *bits = bits_of(component < 2    ? pixel[component] + 0.5
                        : component == 2 ? machine->step->depth
                                         : 1);
        break;
    default:
        return subgroup_builtin(machine, builtin,
                                wave->program->entry->stage == STAGE_COMPUTE ? local : number,
                                component, bits);
    }
    return true;
}

static Column *builtin_component(Wave *wave, SpvBuiltIn builtin, Scalar scalar,
                                 uint32_t component) {
    uint64_t bits = 0;
    if (uniform_builtin(wave->machine, builtin, component, &bits))
        return column_of(wave->pool, scalar, value_of_bits(bits, 0));
    Column *const column = column_new(wave->pool, scalar);
    for (uint32_t lane = 0; lane < wave->pool->extent; lane++)
        if (!varying_builtin(wave, builtin, lane, component, &column->nominal.bits[lane]))
            return wave_unknown(wave, scalar, LOOSE(IMPLEMENTATION));
    if (builtin == SpvBuiltInPointCoord || (builtin == SpvBuiltInFragCoord && component >= 2))
        return wave_interpolated(wave, column);
    if (!wave->machine->knows_subgroups &&
        subgroup_builtin(wave->machine, builtin, 0, component, &bits))
        column_worsen(wave->pool, column, ALL_LANES, LOOSE(SUBGROUP_LANES) | wave->pool->here);
    return column;
}

void wave_load_builtin(Wave *wave, const Variable *variable, Column **cells) {
    for (uint32_t i = 0; i < variable->type->leaf_count; i++)
        column_assign(
            wave->pool, &cells[i],
            builtin_component(wave, variable->builtin, type_leaf(variable->type, i)->scalar, i));
}
