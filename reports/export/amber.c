// Lays out an exported script: a pipeline for each step that runs a shader, then the expectations.
#include "reports/export/amber.h"

#include "core/editor.h"
#include "core/spirv_tools.h"

#include <ctype.h>

static const char *shader_name(Script *script, uint32_t shader) {
    return script->test_case->shaders.count == 1 ? "shader"
                                                 : arena_printf(script->arena, "shader%u", shader);
}

// Amber ends a shader's text at the first "END", even within a name. The assembler drops a
// backslash from a string, and does not care what an id is called.
static const char *without_end(Arena *arena, const char *source) {
    Text safe = {};
    const char *kept = source;
    bool in_string = false;
    for (const char *at = source; *at; at++) {
        if (in_string && at[0] == '\\' && at[1]) {
            at++;
        } else if (strncmp(at, "END", 3) == 0) {
            text_append(arena, &safe, "%.*s%s", (int)(at + 1 - kept), kept,
                        in_string ? "\\" : "_0_");
            kept = at + 1;
        } else if (*at == '"') {
            in_string = !in_string;
        }
    }
    return arena_printf(arena, "%s%s", text_string(&safe), kept);
}

void amber_shader(Script *script, Text *text, const char *name, Stage stage, Words words,
                  const char *file) {
    text_append(script->arena, text, "SHADER %s %s ", stage_name(stage), name);
    if (file) {
        text_append(script->arena, text, "SPIRV-BIN FILE %s\n\n", file);
        return;
    }
    const char *source = spirv_disassemble(script->arena, words, script->bailout->error);
    if (!source)
        longjmp(script->bailout->jump, 1);
    text_append(script->arena, text, "SPIRV-ASM TARGET_ENV spv1.%u\n%sEND\n\n",
                words.data[1] >> 8 & 0xff, without_end(script->arena, source));
}

// Amber specialises 32-bit constants alone, so the others get their values as new defaults.
static const char *specialise(Script *script, uint32_t index) {
    const Shader *shader = &script->test_case->shaders.items[index];
    const Module *module = shader->module;
    Editor *editor = nullptr;
    Text clauses = {};
    for (uint32_t i = 0; i < module->first_function; i++) {
        const Instruction *constant = &module->instructions[i];
        const uint32_t spec_id =
            constant->result && operations[constant->op].family == FAMILY_CONSTANT
                ? module_decoration(module, constant->result, NONE, SpvDecorationSpecId, NONE)
                : NONE;
        bool given = false;
        for (uint32_t j = 0; j < shader->specialisations.count; j++)
            given = given || shader->specialisations.items[j].spec_id == spec_id;
        if (!given || spec_id == NONE)
            continue;
        const IdInfo *info = &module->ids[constant->result];
        const Scalar scalar = info->type->scalar;
        if (scalar_size(scalar) == 4) {
            text_append(script->arena, &clauses, " SPECIALIZE %u AS uint32 %u", spec_id,
                        (uint32_t)info->bits);
            continue;
        }
        const uint64_t bits = scalar_is_signed(scalar)
                                  ? (uint64_t)scalar_sign_extend(scalar, info->bits)
                                  : info->bits;
        const uint32_t literal[2] = {(uint32_t)bits, (uint32_t)(bits >> 32)};
        editor = editor ? editor : editor_open(script->arena, module);
        editor_replace(editor, i, OP_SpecConstant, (Words){literal, constant->operand_count});
    }
    script->modules[index] = editor ? editor_write(editor) : shader->words;
    if (editor)
        script->script->changed = "has its specialisation constants' values as their defaults";
    return text_string(&clauses);
}

static bool is_amber_name(const char *name) {
    bool plain = isalpha((uint8_t)*name) || *name == '_';
    for (; *name; name++)
        plain = plain && isgraph((uint8_t)*name) && !strchr("(),#\"\\", *name);
    return plain;
}

// So that a device with other subgroups refuses the script, and does not fail it.
static void require_subgroup_size(Script *script, uint32_t shader) {
    amber_require(script, "DEVICE_EXTENSION VK_EXT_subgroup_size_control");
    amber_require(script, "DEVICE_FEATURE SubgroupSizeControl.subgroupSizeControl");
    text_append(script->arena, &script->pipelines, "  SUBGROUP %s\n    REQUIRED_SIZE %u\n  END\n",
                shader_name(script, shader), script->export->found->target.profile.subgroup_size);
}

static void write_step(Script *script, uint32_t index, const char *specialisations) {
    Arena *arena = script->arena;
    const Step *step = &script->test_case->steps.items[index];
    const Shader *shader = &script->test_case->shaders.items[step->shader];
    const char *pipeline =
        arena_printf(arena, "%s%s", shader->stage == STAGE_COMPUTE ? "dispatch" : "draw",
                     index ? arena_printf(arena, "%u", index) : "");
    if (!is_amber_name(shader->entry))
        REFUSE(script, "it cannot name this entry point");
    text_append(arena, &script->pipelines, "PIPELINE %s %s\n  ATTACH %s ENTRY_POINT %s%s\n",
                shader->stage == STAGE_COMPUTE ? "compute" : "graphics", pipeline,
                shader_name(script, step->shader), shader->entry, specialisations);
    amber_bind_resources(script, step);
    if (script->export->needs_subgroup_size && shader->stage == STAGE_COMPUTE)
        require_subgroup_size(script, step->shader);
    if (shader->stage == STAGE_COMPUTE)
        text_append(arena, &script->commands, "RUN %s %u %u %u\n", pipeline, step->extent[0],
                    step->extent[1], step->extent[2]);
    else
        amber_draw(script, step, pipeline);
    text_append(arena, &script->pipelines, "END\n\n");
}

// The resources that shaders see. Copies and resolves are left out of the script, which is right
// only while no shader sees what they write.
static bool *find_bound(Script *script) {
    const Case *test_case = script->test_case;
    bool *bound = NEW_ARRAY(script->arena, bool, test_case->resources.count);
    for (uint32_t i = 0; i < test_case->steps.count; i++) {
        const Step *step = &test_case->steps.items[i];
        if (step->kind == STEP_RUN && step->push_constants != NONE)
            bound[step->push_constants] = true;
        for (uint32_t j = 0; j < step->bindings.count; j++) {
            const Binding *binding = &step->bindings.items[j];
            if (binding->resource != NONE)
                bound[binding->resource] = true;
            if (binding->sampler != NONE)
                bound[binding->sampler] = true;
        }
    }
    for (uint32_t i = 0; i < test_case->steps.count; i++)
        if (test_case->steps.items[i].kind != STEP_RUN && bound[test_case->steps.items[i].target])
            REFUSE(script, "this export cannot write a copy between two steps");
    return bound;
}

static const char *assemble(Script *script, const char *file) {
    Text shaders = {};
    for (uint32_t i = 0; i < script->test_case->shaders.count; i++)
        amber_shader(script, &shaders, shader_name(script, i),
                     script->test_case->shaders.items[i].stage, script->modules[i], file);
    return arena_printf(script->arena,
                        "#!amber\n"
                        "# Each expectation holds for every result that Vulkan allows.\n"
                        "# In a buffer, a float is compared by its bits.\n\n%s%s%s%s%s\n%s%s\n%s",
                        text_string(&script->features), script->features.count ? "\n" : "",
                        text_string(&shaders), text_string(&script->helpers),
                        text_string(&script->resources), text_string(&script->pipelines),
                        text_string(&script->commands), text_string(&script->expectations));
}

static void write_script(Script *script) {
    const Case *test_case = script->test_case;
    script->modules = NEW_ARRAY(script->arena, Words, test_case->shaders.count);
    const char **specialisations = NEW_ARRAY(script->arena, const char *, test_case->shaders.count);
    for (uint32_t i = 0; i < test_case->shaders.count; i++)
        specialisations[i] = specialise(script, i);
    const bool *bound = find_bound(script);
    for (uint32_t i = 0; i < test_case->resources.count; i++)
        if (bound[i])
            amber_declare_resource(script, i);
    uint32_t draws = 0;
    for (uint32_t i = 0; i < test_case->steps.count; i++) {
        const Step *step = &test_case->steps.items[i];
        if (step->kind != STEP_RUN)
            continue;
        if (test_case->shaders.items[step->shader].stage != STAGE_COMPUTE && draws++)
            REFUSE(script, "this export cannot write a case of several draws");
        write_step(script, i, specialisations[step->shader]);
    }
    for (uint32_t i = 0; i < test_case->shaders.count; i++)
        amber_require_module(script, script->modules[i]);
    script->script->module = script->modules[0];
    script->script->text = assemble(script, nullptr);
    if (test_case->shaders.count == 1)
        script->script->translated = assemble(script, TRANSLATED_FILE);
}

bool amber_script(Arena *arena, const Export *export, AmberScript *script, Error *error) {
    *script = (AmberScript){};
    Bailout bailout = {.error = error};
    if (setjmp(bailout.jump)) {
        *script = (AmberScript){};
        return false;
    }
    write_script(&(Script){.arena = arena,
                           .bailout = &bailout,
                           .export = export,
                           .test_case = &export->found->test_case,
                           .script = script});
    return true;
}
