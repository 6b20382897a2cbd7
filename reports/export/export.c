// Makes every file of an export in memory, then writes them together.
#include "reports/export/export.h"

#include "core/spirv_tools.h"
#include "reports/export/commands.h"
#include "reports/export/readme.h"

#include <unistd.h>

static void add_text(Arena *arena, ExportFiles *files, const char *name, const char *text) {
    if (text)
        LIST_PUSH(arena, &files->list, (ExportFile){name, {(const uint8_t *)text, strlen(text)}});
}

static void add_module(Arena *arena, ExportFiles *files, const char *name, Words words) {
    LIST_PUSH(arena, &files->list,
              (ExportFile){name, {(const uint8_t *)words.data, words.count * sizeof(uint32_t)}});
}

bool export_files(Arena *arena, const Export *export, ExportFiles *files, Error *error) {
    const FindingCase *found = export->found;
    const Shader *shader = &found->test_case.shaders.items[0];
    const char *assembly = spirv_disassemble(arena, shader->words, error);
    if (!assembly)
        return false;
    AmberScript script;
    Error refusal;
    const bool scripted = amber_script(arena, export, &script, &refusal);
    *files = (ExportFiles){.commands = commands_without_shdiff(arena, found, &script)};
    if (!*files->commands)
        files->commands = command_with_shdiff(arena, found, !export->inputs);
    add_text(arena, files, "README.md",
             readme_text(arena, export, assembly, &script, scripted ? nullptr : refusal.message));
    add_module(arena, files, "case.spv", shader->words);
    add_text(arena, files, "case.spvasm", assembly);
    add_text(arena, files, export_glsl_name(shader->stage), shader->glsl);
    add_text(arena, files, "inputs.json", export->inputs);
    add_text(arena, files, "case.amber", script.text);
    if (script.changed)
        add_module(arena, files, AMBER_SHADER_FILE, script.module);
    if (commands_translate_script(found, &script))
        add_text(arena, files, "translated.amber", script.translated);
    add_text(arena, files, "compiler.log", found->verdict.log ? found->verdict.log : "");
    for (uint32_t i = 1; i < found->test_case.shaders.count; i++)
        add_module(arena, files, arena_printf(arena, "shader%u.spv", i),
                   found->test_case.shaders.items[i].words);
    return true;
}

// An earlier export is known by its README. Any other is someone's own, and is not replaced.
static bool clear_earlier_export(Arena *arena, const char *folder, Error *error) {
    static const char *const optional[] = {"case.comp",      "case.vert",        "case.frag",
                                           "case.amber",     "translated.amber", "inputs.json",
                                           AMBER_SHADER_FILE};
    const char *path = arena_printf(arena, "%s/README.md", folder);
    Bytes readme;
    if (!file_exists(path))
        return true;
    if (!file_read(arena, path, &readme, error))
        return false;
    if (!strstr((const char *)readme.data, "\n- Found by: shdiff "))
        return fail(error, ERROR_INPUT, "%s is not from an export, and would be lost", path);
    for (size_t i = 0; i < COUNT_OF(optional); i++)
        unlink(arena_printf(arena, "%s/%s", folder, optional[i]));
    return true;
}

bool export_write(Arena *arena, const ExportFiles *files, const char *folder, Error *error) {
    if (!folder_create(folder, error) || !clear_earlier_export(arena, folder, error))
        return false;
    for (uint32_t i = 0; i < files->list.count; i++) {
        const ExportFile *file = &files->list.items[i];
        if (!file_write(arena_printf(arena, "%s/%s", folder, file->name), file->contents.data,
                        file->contents.size, error))
            return false;
    }
    return true;
}
