// SPIRV-Tools through its C API. Its diagnostics run over several lines, and become one here.
#include "core/spirv_tools.h"

#include "core/dead_continues.h"
#include "core/limits.h"
#include "core/spirv_newer.h"

#include <ctype.h>
#include <spirv-tools/libspirv.h>

// Text is read and written with the newest grammar; what a version allows is the validator's job.
#define GRAMMAR SPV_ENV_UNIVERSAL_1_6

// Joins the lines of a diagnostic with ": ", as in "what is wrong: %5 = OpFoo".
static void one_line(char *line, size_t size, const char *text) {
    size_t length = 0;
    while (*text && length + 3 < size) {
        if (*text != '\n') {
            line[length++] = *text++;
            continue;
        }
        while (isspace((unsigned char)*text))
            text++;
        while (length && strchr(".: ", line[length - 1]))
            length--;
        if (*text) {
            line[length++] = ':';
            line[length++] = ' ';
        }
    }
    if (length && line[length - 1] == '.')
        length--;
    line[length] = '\0';
}

// Consumes the diagnostic.
static bool fail_with(Error *error, spv_diagnostic diagnostic) {
    char line[sizeof error->message];
    one_line(line, sizeof line, diagnostic ? diagnostic->error : "SPIRV-Tools gave no reason");
    error_set(error, ERROR_INVALID, "%s", line);
    if (diagnostic && diagnostic->isTextSource)
        error_prefix(error, "line %zu", diagnostic->position.line + 1);
    spvDiagnosticDestroy(diagnostic);
    return false;
}

bool spirv_assemble(Arena *arena, const char *text, size_t length, uint32_t version, Words *words,
                    Error *error) {
    spv_context context = spvContextCreate(GRAMMAR);
    spv_binary binary = nullptr;
    text = newer_as_numbers(arena, text, &length);
    spv_diagnostic diagnostic = nullptr;
    const spv_result_t result = spvTextToBinaryWithOptions(
        context, text, length, SPV_TEXT_TO_BINARY_OPTION_PRESERVE_NUMERIC_IDS, &binary,
        &diagnostic);
    spvContextDestroy(context);
    if (result != SPV_SUCCESS)
        return fail_with(error, diagnostic);

    uint32_t *data = arena_copy(arena, binary->code, binary->wordCount * sizeof(uint32_t));
    data[HEADER_VERSION] = version;
    *words = (Words){data, (uint32_t)binary->wordCount};
    spvBinaryDestroy(binary);
    spvDiagnosticDestroy(diagnostic);
    return true;
}

static char *disassemble(Arena *arena, Words words, uint32_t options, Error *error) {
    spv_context context = spvContextCreate(GRAMMAR);
    const Words readable = newer_disguised(arena, words);
    spv_text text = nullptr;
    spv_diagnostic diagnostic = nullptr;
    const spv_result_t result =
        spvBinaryToText(context, readable.data, readable.count,
                        options | SPV_BINARY_TO_TEXT_OPTION_FRIENDLY_NAMES, &text, &diagnostic);
    spvContextDestroy(context);
    if (result != SPV_SUCCESS) {
        fail_with(error, diagnostic);
        return nullptr;
    }
    char *copy = arena_strndup(arena, text->str, text->length);
    spvTextDestroy(text);
    spvDiagnosticDestroy(diagnostic);
    return readable.data == words.data ? copy : newer_revealed(arena, copy);
}

const char *spirv_disassemble(Arena *arena, Words words, Error *error) {
    return disassemble(arena, words, SPV_BINARY_TO_TEXT_OPTION_INDENT, error);
}

const char *const *spirv_disassemble_lines(Arena *arena, Words words, Error *error) {
    char *text = disassemble(arena, words, SPV_BINARY_TO_TEXT_OPTION_NO_HEADER, error);
    if (!text)
        return nullptr;
    LIST(const char *) lines = {};
    LIST_PUSH(arena, &lines, text);
    bool quoted = false;
    for (char *at = text; *at; at++) {
        if (*at == '\\' && at[1]) {
            at++;
        } else if (*at == '"') {
            quoted = !quoted;
        } else if (*at == '\n' && quoted) {
            *at = ' ';
        } else if (*at == '\n') {
            *at = '\0';
            LIST_PUSH(arena, &lines, at + 1);
        }
    }
    return lines.items;
}

bool spirv_is_whole(Words words, Error *error) {
    if (words.count < HEADER_WORDS)
        return fail(error, ERROR_INVALID, "the module is truncated within its header");
    if (words.data[0] != SpvMagicNumber)
        return fail(error, ERROR_INVALID, "the module does not start with SPIR-V's magic number");
    const uint32_t version = words.data[HEADER_VERSION];
    if (version < SPIRV_VERSION(1, 0) || version > SPIRV_VERSION(1, 6) || (version & 0xff))
        return fail(error, ERROR_INVALID, "the header's version, 0x%08x, is not SPIR-V 1.0 to 1.6",
                    version);
    if (words.data[HEADER_BOUND] >= LIMIT_ID_BOUND)
        return fail(error, ERROR_INVALID, "the id bound, %u, is past SPIR-V's limit of %u",
                    words.data[HEADER_BOUND], LIMIT_ID_BOUND - 1);
    for (uint32_t at = HEADER_WORDS, length = 0; at < words.count; at += length) {
        length = words.data[at] >> SpvWordCountShift;
        if (length == 0)
            return fail(error, ERROR_INVALID, "the instruction at word %u has a length of 0", at);
        if (length > words.count - at)
            return fail(
                error, ERROR_INVALID,
                "the module is truncated: the instruction at word %u has %u of its %u words", at,
                words.count - at, length);
    }
    return true;
}

static spv_target_env environment_for(uint32_t version) {
    switch (version) {
    case SPIRV_VERSION(1, 0): return SPV_ENV_VULKAN_1_0;
    case SPIRV_VERSION(1, 4): return SPV_ENV_VULKAN_1_1_SPIRV_1_4;
    case SPIRV_VERSION(1, 5): return SPV_ENV_VULKAN_1_2;
    case SPIRV_VERSION(1, 6): return SPV_ENV_VULKAN_1_3;
    default: return SPV_ENV_VULKAN_1_1;
    }
}

static bool validate(Words words, bool friendly_names, spv_diagnostic *diagnostic) {
    spv_context context = spvContextCreate(environment_for(words.data[HEADER_VERSION]));
    spv_validator_options options = spvValidatorOptionsCreate();
    spvValidatorOptionsSetScalarBlockLayout(options, true);
    spvValidatorOptionsSetWorkgroupScalarBlockLayout(options, true);
    spvValidatorOptionsSetAllowLocalSizeId(options, true);
    spvValidatorOptionsSetFriendlyNames(options, friendly_names);
    spv_const_binary_t binary = {words.data, words.count};
    const spv_result_t result = spvValidateWithOptions(context, options, &binary, diagnostic);
    spvValidatorOptionsDestroy(options);
    spvContextDestroy(context);
    return result == SPV_SUCCESS;
}

static bool validate_known(Words words, Error *error) {
    // Naming every id costs a pass of its own, which only a message needs.
    if (validate(words, false, nullptr))
        return true;
    spv_diagnostic diagnostic = nullptr;
    validate(words, true, &diagnostic);
    Error refusal;
    fail_with(&refusal, diagnostic);
    if (spirv_tools_is_old() && strstr(refusal.message, "branches to the loop continue target")) {
        Arena *arena = arena_create();
        const bool is_excused = validate(without_dead_continues(arena, words), false, nullptr);
        arena_destroy(arena);
        if (is_excused)
            return true;
    }
    *error = refusal;
    return false;
}

bool spirv_validate(Words words, Error *error) {
    if (!spirv_is_whole(words, error))
        return false;
    if (!newer_extension(words))
        return validate_known(words, error);
    Arena *arena = arena_create();
    const bool valid = validate_known(newer_left_out(arena, words), error);
    arena_destroy(arena);
    return valid;
}

const char *spirv_tools_version(void) {
    return spvSoftwareVersionString();
}

bool spirv_tools_is_old(void) {
    return SPV_ENV_MAX == SPV_ENV_VULKAN_1_3 + 1;
}
