// Spells a target's translators and backend as shell commands. A translator that was linked into
// shdiff becomes its project's own command-line tool. Every word that came from a user is quoted.
#include "reports/export/commands.h"

#include "core/process.h"
#include "reports/target_text.h"
#include "reports/text.h"

typedef struct {
    Arena *arena;
    const FindingCase *found;
    const Shader *shader;
    Text lines;
} Recipe;

const char *export_glsl_name(Stage stage) {
    return stage == STAGE_VERTEX     ? "case.vert"
           : stage == STAGE_FRAGMENT ? "case.frag"
                                     : "case.comp";
}

static uint32_t spirv_minor(const Shader *shader) {
    return shader->words.data[1] >> 8 & 0xff;
}

// The lowest that takes each version of SPIR-V.
static const char *vulkan_environment(uint32_t spirv_minor) {
    static const char *const names[] = {"vulkan1.0",       "vulkan1.1", "vulkan1.1", "vulkan1.1",
                                        "vulkan1.1spv1.4", "vulkan1.2", "vulkan1.3"};
    return names[MIN(spirv_minor, COUNT_OF(names) - 1)];
}

static Strings split(Arena *arena, const char *command) {
    Strings words = {};
    Error ignored;
    if (!process_split(arena, command, &words, &ignored) || words.count == 0)
        LIST_PUSH(arena, &words, command);
    return words;
}

static const char *passes_of(const Recipe *recipe) {
    return recipe->found->test_case.passes ? recipe->found->test_case.passes : "-O";
}

static void append_words(Arena *arena, Text *line, Strings words) {
    for (uint32_t i = 0; i < words.count; i++)
        text_append(arena, line, "%s%s", line->count ? " " : "",
                    text_shell_word(arena, words.items[i]));
}

// The command with the case's passes in place of {passes}.
static Strings with_passes(const Recipe *recipe, const char *command) {
    Arena *arena = recipe->arena;
    const Strings words = split(arena, command), passes = split(arena, passes_of(recipe));
    Strings out = {};
    for (uint32_t i = 0; i < words.count; i++) {
        const bool alone = strcmp(words.items[i], "{passes}") == 0;
        for (uint32_t j = 0; alone && j < passes.count; j++)
            LIST_PUSH(arena, &out, passes.items[j]);
        if (!alone)
            LIST_PUSH(arena, &out,
                      text_replace(arena, words.items[i], "{passes}", passes_of(recipe)));
    }
    return out;
}

static void add_command(Recipe *recipe, const char *command, const char *in, const char *out) {
    Arena *arena = recipe->arena;
    Strings words = with_passes(recipe, command);
    for (uint32_t i = 0; i < words.count; i++) {
        const char *word = text_replace(arena, words.items[i], "{in}", in);
        word = text_replace(arena, word, "{glsl}", export_glsl_name(recipe->shader->stage));
        words.items[i] = text_replace(arena, word, "{out}", out);
    }
    Text line = {};
    append_words(arena, &line, words);
    text_append(arena, &recipe->lines, "%s\n", text_string(&line));
}

// `options` are those given to the linked glslang, which may name an environment.
static void add_glslang(Recipe *recipe, const char *options, const char *in, const char *out) {
    const uint32_t minor = MAX(spirv_minor(recipe->shader), 3U);
    if (!strstr(options, "--target-env"))
        options = arena_printf(recipe->arena, "--target-env %.9s --target-env spirv1.%u",
                               vulkan_environment(minor), minor);
    add_command(
        recipe,
        arena_printf(recipe->arena, "glslangValidator --quiet -V %s {in} -o {out}", options), in,
        out);
}

static bool is_linked(const char *via) {
    return !strstr(via, "{out}");
}

static bool runs_tool(Arena *arena, const char *via, const char *tool) {
    return strcmp(basename(split(arena, via).items[0]), tool) == 0;
}

// A link that `dies` leaves no output.
static void add_link(Recipe *recipe, const char *via, bool dies, const char *in, const char *out) {
    Arena *arena = recipe->arena;
    const char *glsl = export_glsl_name(recipe->shader->stage);
    const char *options = via + strcspn(via, " ");
    if (runs_tool(arena, via, "spirv-cross")) {
        const char *written = text_replace(arena, glsl, "case", "cross");
        if (is_linked(via))
            via = arena_printf(arena, "spirv-cross --vulkan-semantics %s %s {in} --output {out}",
                               strstr(options, "--es") ? "--version 320" : "--no-es --version 460",
                               options);
        add_command(recipe, via, in, written);
        if (!dies)
            add_glslang(recipe, "", written, out);
    } else if (!is_linked(via)) {
        add_command(recipe, via, in, out);
    } else if (runs_tool(arena, via, "glslang")) {
        add_glslang(recipe, options, glsl, out);
    } else {
        add_command(recipe,
                    arena_printf(arena,
                                 "spirv-opt --target-env=%s --skip-validation %s {in} -o {out}",
                                 vulkan_environment(spirv_minor(recipe->shader)),
                                 *options ? options : "{passes}"),
                    in, out);
    }
}

// The links that matter: those up to the one at fault.
static uint32_t link_count(const FindingCase *found) {
    return MIN(found->verdict.culprit_index + 1, found->target.via.count);
}

static void add_chain(Recipe *recipe, const char *in) {
    const uint32_t count = link_count(recipe->found);
    for (uint32_t i = 0; i < count; i++) {
        const char *out =
            i + 1 == count ? TRANSLATED_FILE : arena_printf(recipe->arena, "step%u.spv", i + 1);
        const Verdict *verdict = &recipe->found->verdict;
        const bool dies = i == verdict->culprit_index &&
                          (verdict->kind == VERDICT_REJECTED || verdict->kind == VERDICT_CRASH ||
                           verdict->kind == VERDICT_TIMEOUT);
        add_link(recipe, recipe->found->target.via.items[i], dies, in, out);
        in = out;
    }
}

static void add_comment(Recipe *recipe, const char *comment) {
    recipe->lines.count--; // its line feed
    text_append(recipe->arena, &recipe->lines, "  # %s\n", comment);
}

static void add_validator(Recipe *recipe, const char *file, const char *comment) {
    const char *validator = recipe->found->target.validator;
    if (!validator)
        validator = arena_printf(recipe->arena, "spirv-val --target-env %s --scalar-block-layout",
                                 vulkan_environment(spirv_minor(recipe->shader)));
    add_command(
        recipe,
        arena_printf(recipe->arena, "%s%s", validator, strstr(validator, "{in}") ? "" : " {in}"),
        file, "");
    add_comment(recipe, comment);
}

// Amber takes the loader's first device, which is seldom a software driver. null for any other.
static const char *driver_selection(Arena *arena, const TargetRecord *target) {
    const char *driver = strchr(target->backend, ':');
    if (driver && strstr(driver, ".json"))
        return arena_printf(arena, "VK_ICD_FILENAMES=%s", driver + 1);
    if (strstr(target->version, "SwiftShader"))
        return "VK_ICD_FILENAMES=/usr/lib/chromium/vk_swiftshader_icd.json";
    return strstr(target->version, "llvmpipe") ? "VK_LOADER_DRIVERS_SELECT=*lvp*" : nullptr;
}

static void add_amber(Recipe *recipe, const char *script, bool on_target, const char *comment) {
    Arena *arena = recipe->arena;
    const TargetRecord *target = &recipe->found->target;
    Strings settings = {};
    const char *selection = on_target ? driver_selection(arena, target) : nullptr;
    if (selection)
        LIST_PUSH(arena, &settings, selection);
    for (uint32_t i = 0; on_target && i < target->env.count; i++)
        LIST_PUSH(arena, &settings, target->env.items[i]);
    Text line = {};
    if (settings.count)
        text_append(arena, &line, "env");
    append_words(arena, &line, settings);
    // Amber validates without the layouts that Vulkan's features allow.
    text_append(arena, &recipe->lines, "%s%samber -d -v %.3s --disable-spirv-val%s %s  # %s\n",
                text_string(&line), line.count ? " " : "",
                vulkan_environment(MAX(spirv_minor(recipe->shader), 3U)) + strlen("vulkan"),
                on_target && target->compile_only ? " -ps" : "", script, comment);
}

static bool blames_translator(const FindingCase *found) {
    return found->verdict.culprit_index < found->target.via.count;
}

static bool blames_driver(const FindingCase *found) {
    return !blames_translator(found) && strncmp(found->target.backend, "jit", 3) != 0 &&
           strncmp(found->target.backend, "ref", 3) != 0;
}

static bool starts_from_glsl(const TargetRecord *target) {
    const char *first = target->via.count ? target->via.items[0] : "";
    return strstr(first, "{glsl}") || (is_linked(first) && strncmp(first, "glslang", 7) == 0);
}

// A front end compiles the GLSL, which lacks whatever the script added to the module.
bool commands_translate_script(const FindingCase *found, const AmberScript *script) {
    return found->target.via.count && script->translated &&
           (blames_driver(found) || found->verdict.kind == VERDICT_MISMATCH) &&
           !(starts_from_glsl(&found->target) && script->changed);
}

static const char *failure_of(VerdictKind kind) {
    switch (kind) {
    case VERDICT_CRASH: return "crashes";
    case VERDICT_TIMEOUT: return "does not finish";
    case VERDICT_REJECTED: return "refuses the shader";
    default: return "fails";
    }
}

const char *commands_without_shdiff(Arena *arena, const FindingCase *found,
                                    const AmberScript *script) {
    Recipe recipe = {arena, found, &found->test_case.shaders.items[0], {}};
    const VerdictKind kind = found->verdict.kind;
    const char *message = found->verdict.message;
    const bool translates_script = commands_translate_script(found, script);
    if (!blames_translator(found) && !blames_driver(found))
        return "";
    add_validator(&recipe, "case.spv", "valid");
    add_chain(&recipe, translates_script && script->changed ? AMBER_SHADER_FILE : "case.spv");
    if (blames_driver(found)) {
        if (script->text)
            add_amber(&recipe, translates_script ? "translated.amber" : "case.amber", true,
                      failure_of(kind));
    } else if (translates_script) {
        add_amber(&recipe, "case.amber", false, "passes");
        add_amber(&recipe, "translated.amber", false, "fails");
    } else if (kind == VERDICT_INVALID && message && strstr(message, "GLSL does not compile")) {
        add_comment(&recipe, "fails");
    } else if (kind == VERDICT_INVALID) {
        const bool missed_once = message && strstr(message, "a decoration is given twice");
        add_validator(&recipe, TRANSLATED_FILE,
                      missed_once ? "invalid, though old releases of spirv-val pass it"
                                  : "invalid");
    } else if (kind == VERDICT_WEAKENED || kind == VERDICT_MISMATCH) {
        text_append(arena, &recipe.lines, "spirv-dis %s  # compare with case.spvasm\n",
                    TRANSLATED_FILE);
    } else {
        add_comment(&recipe, failure_of(kind));
    }
    return text_string(&recipe.lines);
}

const char *command_with_shdiff(Arena *arena, const FindingCase *found, bool from_script) {
    const Recipe recipe = {arena, found, &found->test_case.shaders.items[0], {}};
    const TargetRecord *target = &found->target;
    Text line = {};
    text_append(arena, &line, "shdiff %s", from_script ? "case.amber" : "case.spv");
    if (!from_script && starts_from_glsl(target))
        text_append(arena, &line, " %s", export_glsl_name(recipe.shader->stage));
    if (!from_script)
        text_append(arena, &line, " --inputs inputs.json");
    if (!from_script && recipe.shader->module->entry_points.count > 1)
        text_append(arena, &line, " --entry %s", text_shell_word(arena, recipe.shader->entry));
    TargetRecord fixed = *target;
    fixed.via = (Strings){};
    for (uint32_t i = 0; i < target->via.count; i++) {
        const char *via = target->via.items[i];
        if (strcmp(via, "spirv-opt") == 0)
            via = "spirv-opt {passes}";
        LIST_PUSH(arena, &fixed.via, text_replace(arena, via, "{passes}", passes_of(&recipe)));
    }
    return arena_printf(arena, "%s %s\n", text_string(&line), target_options_text(arena, &fixed));
}
