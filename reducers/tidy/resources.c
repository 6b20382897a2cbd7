// Drops the bindings, resources and specialisations that a case's shaders no longer declare.
#include "reducers/rewrite.h"

static bool declares(const Module *module, const Binding *binding) {
    for (uint32_t i = 0; i < module->variables.count; i++) {
        const Variable *const variable = &module->variables.items[i];
        if (binding ? variable->set == binding->set && variable->binding == binding->binding
                    : variable->kind == VARIABLE_PUSH_CONSTANTS)
            return true;
    }
    return false;
}

static void drop_bindings(Arena *arena, const Module *module, Step *step) {
    const Step old = *step;
    step->bindings = (typeof(step->bindings)){};
    for (uint32_t i = 0; i < old.bindings.count; i++)
        if (declares(module, &old.bindings.items[i]))
            LIST_PUSH(arena, &step->bindings, old.bindings.items[i]);
    if (!declares(module, nullptr))
        step->push_constants = NONE;
}

static void drop_specialisations(Shader *shader) {
    const Module *const module = shader->module;
    uint32_t kept = 0;
    for (uint32_t s = 0; s < shader->specialisations.count; s++) {
        const Specialisation each = shader->specialisations.items[s];
        bool declared = false;
        for (uint32_t i = 0; !declared && i < module->first_function; i++)
            declared = module_decoration(module, module->instructions[i].result, NONE,
                                         SpvDecorationSpecId, NONE) == each.spec_id;
        if (declared)
            shader->specialisations.items[kept++] = each;
    }
    shader->specialisations.count = kept;
}

typedef LIST(uint32_t *) References;

static References resource_references(Arena *arena, Case *test_case) {
    References references = {};
    for (uint32_t s = 0; s < test_case->steps.count; s++) {
        Step *const step = &test_case->steps.items[s];
        if (step->kind != STEP_RUN) {
            LIST_PUSH(arena, &references, &step->source);
            LIST_PUSH(arena, &references, &step->target);
            continue;
        }
        LIST_PUSH(arena, &references, &step->push_constants);
        LIST_PUSH(arena, &references, &step->inputs);
        LIST_PUSH(arena, &references, &step->outputs);
        for (uint32_t b = 0; b < step->bindings.count; b++) {
            LIST_PUSH(arena, &references, &step->bindings.items[b].resource);
            LIST_PUSH(arena, &references, &step->bindings.items[b].sampler);
        }
    }
    return references;
}

// A device address holds its resource's index, so while one can be read no resource may move.
static bool reads_addresses(const Case *test_case, References references) {
    for (uint32_t i = 0; i < references.count; i++)
        if (*references.items[i] != NONE &&
            test_case->resources.items[*references.items[i]].addresses.count)
            return true;
    return false;
}

void drop_unused_resources(Arena *arena, Case *test_case) {
    for (uint32_t s = 0; s < test_case->steps.count; s++) {
        Step *const step = &test_case->steps.items[s];
        if (step->kind == STEP_RUN)
            drop_bindings(arena, test_case->shaders.items[step->shader].module, step);
    }
    for (uint32_t s = 0; s < test_case->shaders.count; s++)
        drop_specialisations(&test_case->shaders.items[s]);
    const References references = resource_references(arena, test_case);
    if (reads_addresses(test_case, references))
        return;
    const Case old = *test_case;
    uint32_t *const moved = NEW_ARRAY(arena, uint32_t, old.resources.count); // new index + 1
    test_case->resources = (typeof(test_case->resources)){};
    for (uint32_t i = 0; i < references.count; i++) {
        uint32_t *const reference = references.items[i];
        if (*reference == NONE)
            continue;
        if (!moved[*reference])
            moved[*reference] =
                1 + case_add_resource(arena, test_case, old.resources.items[*reference]);
        *reference = moved[*reference] - 1;
    }
}
