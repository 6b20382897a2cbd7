// SPIR-V binaries in either byte order, and debug information newer than the linked SPIRV-Tools.
#include "core/spirv_tools.h"
#include "core/text_file.h"
#include "corpus/load/readers.h"

enum {
    OP_EXT_INST_WITH_FORWARD_REFS = 4433,
    // Of NonSemantic.Shader.DebugInfo.100.
    DEBUG_SOURCE = 35,
    DEBUG_LINE = 103,
};

bool is_spirv_binary(Bytes bytes) {
    uint32_t magic = 0;
    if (bytes.size >= sizeof magic)
        memcpy(&magic, bytes.data, sizeof magic);
    return magic == SpvMagicNumber || magic == __builtin_bswap32(SpvMagicNumber);
}

typedef enum { SET_OTHER, SET_DEBUG, SET_SHADER_DEBUG } SetKind;

typedef struct {
    Arena *arena;
    uint32_t bound;
    uint8_t *sets;    // SetKind, by id
    uint32_t *values; // by id: a constant's value, or the OpString that names a DebugSource's file
    LIST(uint32_t) kept;
} Stripper;

static SetKind set_kind(const char *name) {
    if (starts_with(name, "NonSemantic.Shader.DebugInfo."))
        return SET_SHADER_DEBUG;
    return starts_with(name, "NonSemantic.") || strstr(name, "DebugInfo") ? SET_DEBUG : SET_OTHER;
}

static void keep(Stripper *stripper, const uint32_t *words, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        LIST_PUSH(stripper->arena, &stripper->kept, words[i]);
}

// Source lines are worth having, so a DebugLine lives on as an OpLine.
static void convert_debug_line(Stripper *stripper, const uint32_t *words, uint32_t length) {
    if (length >= 6 && words[4] == DEBUG_SOURCE && words[2] < stripper->bound)
        stripper->values[words[2]] = words[5];
    if (length < 7 || words[4] != DEBUG_LINE || MAX(words[5], words[6]) >= stripper->bound)
        return;
    const uint32_t line[] = {4 << SpvWordCountShift | SpvOpLine, stripper->values[words[5]],
                             stripper->values[words[6]], 0};
    if (line[1])
        keep(stripper, line, COUNT_OF(line));
}

static bool is_debug(Stripper *stripper, const uint32_t *words, uint32_t length) {
    const bool ends_in_string = words[length - 1] >> 24 == 0;
    switch (words[0] & SpvOpCodeMask) {
    case SpvOpSource:
    case SpvOpSourceContinued: return true;
    case SpvOpExtension:
        return length > 1 && ends_in_string &&
               strcmp((const char *)&words[1], "SPV_KHR_relaxed_extended_instruction") == 0;
    case SpvOpExtInstImport:
        if (length < 3 || !ends_in_string || words[1] >= stripper->bound)
            return false;
        stripper->sets[words[1]] = set_kind((const char *)&words[2]);
        return stripper->sets[words[1]] != SET_OTHER;
    case SpvOpConstant:
        if (length == 4 && words[2] < stripper->bound)
            stripper->values[words[2]] = words[3];
        return false;
    case SpvOpExtInst:
    case OP_EXT_INST_WITH_FORWARD_REFS:
        if (length < 5 || words[3] >= stripper->bound)
            return false;
        if (stripper->sets[words[3]] == SET_SHADER_DEBUG)
            convert_debug_line(stripper, words, length);
        return stripper->sets[words[3]] != SET_OTHER;
    default: return false;
    }
}

static Words without_debug_information(Arena *arena, Words words) {
    const uint32_t bound = words.data[HEADER_BOUND];
    Stripper stripper = {arena, bound, NEW_ARRAY(arena, uint8_t, bound),
                         .values = NEW_ARRAY(arena, uint32_t, bound)};
    keep(&stripper, words.data, HEADER_WORDS);
    for (uint32_t at = HEADER_WORDS, length = 0; at < words.count; at += length) {
        length = words.data[at] >> SpvWordCountShift;
        if (!is_debug(&stripper, &words.data[at], length))
            keep(&stripper, &words.data[at], length);
    }
    return (Words){stripper.kept.items, stripper.kept.count};
}

// A capability that the library has never heard of is more likely new than wrong.
bool blame_module(Error *error) {
    if (strstr(error->message, "Capability Kernel") ||
        strstr(error->message, "Capability Addresses"))
        return fail(error, ERROR_UNSUPPORTED, "OpenCL kernels are not supported");
    if (!strstr(error->message, "Invalid capability"))
        return error_prefix(error, "invalid SPIR-V");
    error->kind = ERROR_UNSUPPORTED;
    return error_prefix(error, "it needs a newer SPIRV-Tools than the linked %s",
                        spirv_tools_version());
}

// No newer validator would make a ray tracing shader run, so its stage is the better reason.
static bool blame_binary(Arena *arena, Words words, Error *error) {
    blame_module(error);
    const Module *module = error->kind == ERROR_UNSUPPORTED && !strstr(error->message, "OpenCL")
                               ? module_parse(arena, words, nullptr, &(Error){})
                               : nullptr;
    if (module && module->entry_points.count == 1 &&
        module->entry_points.items[0].stage == STAGE_OTHER)
        return entry_point_supported(arena, module, &module->entry_points.items[0], error);
    if (module && module->extensions.count) {
        Text names = {};
        for (uint32_t i = 0; i < module->extensions.count; i++)
            text_append(arena, &names, "%s%s", i ? ", " : "", module->extensions.items[i]);
        error_set(error, ERROR_UNSUPPORTED, "%s (its extensions: %s)",
                  arena_strdup(arena, error->message), text_string(&names));
    }
    return false;
}

bool accept_module(Arena *arena, Words *words, Error *error) {
    if (!spirv_is_whole(*words, error))
        return false;
    if (spirv_validate(*words, error))
        return true;
    const Words stripped = without_debug_information(arena, *words);
    if (stripped.count == words->count || !spirv_validate(stripped, error))
        return blame_binary(arena, *words, error);
    *error = (Error){};
    *words = stripped;
    return true;
}

bool read_spirv_binary(const Reader *reader, Bytes bytes, Words *words) {
    if (bytes.size % sizeof(uint32_t))
        return fail(reader->error, ERROR_INVALID,
                    "the module is truncated or damaged: its %zu bytes are not whole words",
                    bytes.size);
    uint32_t *data = arena_copy(reader->arena, bytes.data, bytes.size);
    *words = (Words){data, (uint32_t)(bytes.size / sizeof(uint32_t))};
    if (data[0] != SpvMagicNumber)
        for (uint32_t i = 0; i < words->count; i++)
            data[i] = __builtin_bswap32(data[i]);
    if (!spirv_is_whole(*words, reader->error))
        return false;
    if (reader->version && data[HEADER_VERSION] > reader->version)
        return fail(reader->error, ERROR_INVALID,
                    "the module is SPIR-V 1.%u, but the target environment takes at most 1.%u",
                    data[HEADER_VERSION] >> 8 & 0xff, reader->version >> 8 & 0xff);
    return accept_module(reader->arena, words, reader->error) || reader->options->validator;
}
