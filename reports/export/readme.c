// Says what a maintainer asks first: which version, how to see it, what is right, what happens
// instead, and why the shader is not to blame.
#include "reports/export/readme.h"

#include "core/process.h"
#include "reports/export/commands.h"
#include "reports/target_text.h"
#include "reports/verdict_report.h"

enum { SHOWN_LANES = 8, SHOWN_SOURCE_LINES = 150, SHOWN_LOG_LINES = 30, TITLE_MESSAGE = 100 };

typedef struct {
    Arena *arena;
    const FindingCase *found;
    const Verdict *verdict;
    Text text;
} Readme;

#define WRITE(readme, ...) text_append((readme)->arena, &(readme)->text, __VA_ARGS__)

// The program of a command, without its folder or arguments.
static const char *tool_name(Arena *arena, const FindingCase *found) {
    const uint32_t index = found->verdict.culprit_index;
    if (index >= found->target.via.count)
        return found->verdict.culprit ? found->verdict.culprit : found->target.name;
    Strings words = {};
    Error ignored;
    process_split(arena, found->target.via.items[index], &words, &ignored);
    return words.count ? basename(words.items[0]) : found->target.name;
}

const char *finding_symptom(Arena *arena, const Verdict *verdict) {
    static const char *const symptoms[VERDICT_COUNT] = {
        [VERDICT_MISMATCH] = "wrong value",
        [VERDICT_WEAKENED] = "output is less defined than its input",
        [VERDICT_INVALID] = "invalid output",
        [VERDICT_REJECTED] = "valid shader refused",
        [VERDICT_CRASH] = "crash",
        [VERDICT_TIMEOUT] = "hang",
    };
    const char *symptom =
        symptoms[verdict->kind] ? symptoms[verdict->kind] : verdict_name(verdict->kind);
    const Op op = verdict->location.op;
    if (verdict->kind != VERDICT_MISMATCH)
        return symptom;
    if (op == OP_UNKNOWN)
        return arena_printf(arena, "%s in a %s shader", symptom, stage_name(verdict->stage));
    return arena_printf(arena, "%s from %s%s", symptom, operations[op].extended ? "" : "Op",
                        operations[op].name);
}

const char *finding_title(Arena *arena, const FindingCase *found) {
    const Verdict *verdict = &found->verdict;
    const char *pass = verdict->location.pass;
    Text title = {};
    text_append(arena, &title, "%s%s%s: %s", tool_name(arena, found), pass ? " " : "",
                pass ? pass : "", finding_symptom(arena, verdict));
    if (verdict->kind != VERDICT_MISMATCH && verdict->message)
        text_append(arena, &title, ": %.*s%s", TITLE_MESSAGE, verdict->message,
                    strlen(verdict->message) > TITLE_MESSAGE ? "..." : "");
    return text_string(&title);
}

static void write_fact(Readme *readme, const char *label, const char *value) {
    if (value && *value)
        WRITE(readme, "- %s: %s\n", label, text_markdown(readme->arena, value));
}

static void write_block(Readme *readme, const char *language, const char *text) {
    WRITE(readme, "\n%s", text_markdown_block(readme->arena, language, text));
}

static void write_versions(Readme *readme, const Export *export) {
    const TargetRecord *target = &readme->found->target;
    const Shader *shader = &readme->found->test_case.shaders.items[0];
    WRITE(readme, "\n## Versions\n\n");
    write_fact(readme, "Tested", target->name);
    write_fact(readme, "Version",
               target_version_text(readme->arena, target->name, target->version));
    for (uint32_t i = 0; i < target->env.count; i++)
        write_fact(readme, "Environment", target->env.items[i]);
    write_fact(
        readme, "Shader",
        arena_printf(readme->arena, "%s, SPIR-V 1.%u, entry point %s, %s in function bodies",
                     stage_name(shader->stage), shader->module->version >> 8 & 0xff, shader->entry,
                     text_count(readme->arena, module_body_size(shader->module), "instruction")));
    if (export->needs_subgroup_size)
        WRITE(readme, "- Subgroup size: %u, on which the expected values depend\n",
              target->profile.subgroup_size);
    write_fact(readme, "Found by", "shdiff " SHDIFF_VERSION);
    write_fact(readme, "Signature", export->signature);
}

static void write_commands(Readme *readme, const AmberScript *script, const char *no_script) {
    const char *commands = commands_without_shdiff(readme->arena, readme->found, script);
    WRITE(readme, "\n## To reproduce\n");
    if (*commands)
        write_block(readme, "sh", commands);
    if (strstr(commands, "amber -d"))
        WRITE(readme, "\n`amber` is <https://github.com/google/amber>. It runs on the first Vulkan "
                      "device; `-D N` or `VK_ICD_FILENAMES` picks another.\n");
    if (no_script)
        WRITE(readme, "\nThere is no Amber script: %s.\n", text_markdown(readme->arena, no_script));
    if (script->changed)
        WRITE(readme, "\nThe script's shader, " AMBER_SHADER_FILE ", is case.spv but that it %s.\n",
              script->changed);
    if (script->text && readme->verdict->kind == VERDICT_MISMATCH && !script->rejects_actual)
        WRITE(readme, "\nAmber's comparisons cannot tell this wrong value from an allowed one, so "
                      "the script passes all the same.\n");
}

static void write_lanes(Readme *readme, const Mismatches *lanes) {
    const Table table = lanes_table(readme->arena, readme->verdict->stage, lanes, SHOWN_LANES);
    WRITE(readme, "\n%s", table_markdown(&table));
    if (lanes->count > SHOWN_LANES)
        WRITE(readme, "\nMore values are wrong than these.\n");
}

static const char *expectation_of(VerdictKind kind) {
    switch (kind) {
    case VERDICT_MISMATCH: return "every result is one that the specification allows";
    case VERDICT_WEAKENED: return "the output is defined wherever the input is";
    case VERDICT_INVALID: return "the output is a valid module";
    default: return "the shader compiles and runs";
    }
}

static void write_outcome(Readme *readme) {
    const Verdict *verdict = readme->verdict;
    const Location *location = &verdict->location;
    WRITE(readme, "\n## Expected and actual\n\n");
    write_fact(readme, "Expected", expectation_of(verdict->kind));
    write_fact(readme, "Actual", verdict_summary(readme->arena, verdict));
    write_fact(readme, "First pass at fault", location->pass);
    if (verdict->mismatches.count)
        write_lanes(readme, &verdict->mismatches);
    if (verdict->mismatches.count && verdict->culprit_index < readme->found->target.via.count)
        WRITE(readme, "\nThe actual values are those of the output on a reference interpreter. "
                      "Where the output reads an undefined value, a driver may give others.\n");
    if (location->instruction) {
        WRITE(readme, "\n%s%s%s:\n",
              verdict->kind == VERDICT_MISMATCH ? "The first wrong value" : "The instruction",
              location->source ? ", at " : "", text_markdown(readme->arena, location->source));
        write_block(readme, "text", location->instruction);
    }
    if (location->lanes.count && location->lanes.items[0].operands &&
        *location->lanes.items[0].operands)
        write_lanes(readme, &location->lanes);
    if (location->vanishes_when_probed)
        WRITE(readme, "\nThe fault vanishes when intermediate values are stored.\n");
}

static void write_value_rule(Readme *readme, const Allowed *allowed) {
    const Tolerance tolerance = readme->found->target.tolerance;
    if (tolerance.kind != TOLERANCE_VULKAN)
        WRITE(readme,
              "This was judged by a stricter tolerance than Vulkan's, which may itself allow "
              "the result. ");
    if (allowed->reason == REASON_UNWRITTEN || allowed->reason == REASON_STATED)
        WRITE(readme, "The rule: %s.", reason_text(allowed->reason));
    else if (allowed->kind == ALLOWED_EXACT)
        WRITE(readme, "On these inputs SPIR-V defines the result exactly: no rule of precision "
                      "allows another.");
    else if (allowed->reason == REASON_TEXTBOOK)
        WRITE(readme, "Vulkan gives this function no bound. The result is further off than its "
                      "textbook formula could be, at the precision that Vulkan requires of each "
                      "step.");
    else
        WRITE(readme,
              "The expected range already holds all that the Vulkan specification permits (here, "
              "%s), and the result is outside it. The bounds on arithmetic are in \"Precision and "
              "Operation of SPIR-V Instructions\".",
              reason_text(allowed->reason));
}

static void write_rule(Readme *readme) {
    const Verdict *verdict = readme->verdict;
    const Mismatches *lanes =
        verdict->location.lanes.count ? &verdict->location.lanes : &verdict->mismatches;
    WRITE(readme, "\n## The rule broken\n\n");
    if (verdict->kind == VERDICT_MISMATCH && lanes->count)
        write_value_rule(readme, &lanes->items[0].allowed);
    else if (verdict->kind == VERDICT_WEAKENED)
        WRITE(readme,
              "A translation may define what its input left undefined, but not the reverse, "
              "and must keep the guarantees of precision that a result rests on.");
    else if (verdict->kind == VERDICT_INVALID)
        WRITE(readme, "A valid shader must be translated to a valid module.");
    else
        WRITE(readme, "A valid shader must be compiled and run.");
    WRITE(readme, " The module passes spirv-val, and a reference interpreter ran it to its end on "
                  "these inputs without undefined behaviour.\n");
}

static void write_source(Readme *readme, const char *language, const char *file, const char *text) {
    const uint32_t lines = text_split_lines(readme->arena, text).count;
    WRITE(readme, "\n## %s\n", file);
    if (lines > SHOWN_SOURCE_LINES)
        WRITE(readme, "\nAttached: it has %u lines.\n", lines);
    else
        write_block(readme, language, text);
}

static void write_log(Readme *readme) {
    const Strings lines = text_split_lines(readme->arena, readme->verdict->log);
    Text end = {};
    for (uint32_t i = lines.count - MIN(lines.count, (uint32_t)SHOWN_LOG_LINES); i < lines.count;
         i++)
        text_append(readme->arena, &end, "%s\n", lines.items[i]);
    if (end.count)
        write_source(readme, "text",
                     lines.count > SHOWN_LOG_LINES ? "The end of compiler.log" : "compiler.log",
                     text_string(&end));
}

const char *readme_text(Arena *arena, const Export *export, const char *assembly,
                        const AmberScript *script, const char *no_script) {
    Readme readme = {arena, export->found, &export->found->verdict, {}};
    const Shader *shader = &export->found->test_case.shaders.items[0];
    WRITE(&readme, "# %s\n", text_markdown(arena, finding_title(arena, export->found)));
    write_versions(&readme, export);
    write_commands(&readme, script, no_script);
    if (export->inputs || script->text) {
        WRITE(&readme, "\nWith shdiff:\n");
        write_block(&readme, "sh", command_with_shdiff(arena, export->found, !export->inputs));
    }
    write_outcome(&readme);
    write_rule(&readme);
    if (shader->glsl)
        write_source(&readme, "glsl", export_glsl_name(shader->stage), shader->glsl);
    write_source(&readme, "text", "case.spvasm", assembly);
    write_log(&readme);
    return text_string(&readme.text);
}
