// glslang through its C++ API, which is the one that its own tool uses. The C API of version 12
// runs the preprocessor twice, which hides and makes bugs, and cannot be given include folders.
#include <glslang/Public/ResourceLimits.h>
#include <glslang/Public/ShaderLang.h>
#include <glslang/SPIRV/GlslangToSpv.h>
#include <glslang/build_info.h>

#include <climits>
#include <string>
#include <vector>

extern "C" {
#include "core/glslang.h"
#include "core/text_file.h"
}

namespace {

constexpr int DEFAULT_VERSION = 450;
const auto RULES = static_cast<EShMessages>(EShMsgSpvRules | EShMsgVulkanRules);
constexpr size_t MAX_INCLUDE_DEPTH = 64;
constexpr size_t MAX_INCLUDES = 4096; // a file that includes itself twice doubles at each level

// Files are named relative to the shader's folder, so a module does not depend on where it lies.
class Includer final : public glslang::TShader::Includer {
  public:
    Includer(Arena *memory, const GlslOptions &given) : arena(memory), options(given) {
    }

    IncludeResult *includeLocal(const char *name, const char *includer, size_t depth) override {
        const char *relative = path_beside(arena, includer, name);
        return open(relative, path_beside(arena, options.path, relative), depth);
    }

    IncludeResult *includeSystem(const char *name, const char *, size_t depth) override {
        for (uint32_t i = 0; i < options.include_folders.count; i++) {
            char path[PATH_MAX];
            if (realpath(arena_printf(arena, "%s/%s", options.include_folders.items[i], name),
                         path))
                return open(path, path, depth);
        }
        return nullptr;
    }

    void releaseInclude(IncludeResult *result) override {
        delete result;
    }

  private:
    IncludeResult *open(const char *name, const char *path, size_t depth) {
        Bytes bytes;
        char *text = nullptr;
        Error error;
        if (depth > MAX_INCLUDE_DEPTH || ++opened > MAX_INCLUDES || !file_exists(path) ||
            !file_read(arena, path, &bytes, &error) || !text_decode(arena, bytes, &text, &error))
            return nullptr;
        return new IncludeResult(name, text, strlen(text), nullptr);
    }

    Arena *arena;
    const GlslOptions &options;
    size_t opened = 0;
};

EShLanguage language_of(Stage stage) {
    return stage == STAGE_VERTEX     ? EShLangVertex
           : stage == STAGE_FRAGMENT ? EShLangFragment
                                     : EShLangCompute;
}

glslang::EShTargetClientVersion client_for(uint32_t version) {
    return version >= SPIRV_VERSION(1, 6)   ? glslang::EShTargetVulkan_1_3
           : version >= SPIRV_VERSION(1, 5) ? glslang::EShTargetVulkan_1_2
           : version >= SPIRV_VERSION(1, 1) ? glslang::EShTargetVulkan_1_1
                                            : glslang::EShTargetVulkan_1_0;
}

std::string preamble_for(const char *source, const GlslOptions &options) {
    // As in glslc, #include needs no #extension line.
    std::string preamble =
        glsl_has_include(source) ? "#extension GL_GOOGLE_include_directive : enable\n" : "";
    for (uint32_t i = 0; i < options.defines.count; i++) {
        std::string define = options.defines.items[i];
        const size_t equals = define.find('=');
        if (equals == std::string::npos)
            define += " 1";
        else
            define[equals] = ' ';
        preamble += "#define " + define + "\n";
    }
    return preamble;
}

// The first error is the cause; the rest mostly follow from it.
bool reject(Error *error, const char *log) {
    const char *first = strstr(log, "ERROR: ");
    first = first ? first + strlen("ERROR: ") : log;
    size_t length = strcspn(first, "\n");
    while (length && strchr(". ", first[length - 1]))
        length--;
    return error_set(error, ERROR_REJECTED, "%.*s", static_cast<int>(length), first);
}

// A shader set up for Vulkan, with the strings that glslang keeps pointers to.
struct Unit {
    Unit(Arena *arena, const char *text, const GlslOptions &options)
        : source(text), name(options.path ? basename(options.path) : "shader"),
          preamble(preamble_for(text, options)), includer(arena, options),
          shader(language_of(options.stage)) {
        const uint32_t version = options.version ? options.version : SPIRV_VERSION(1, 3);
        shader.setStringsWithLengthsAndNames(&source, nullptr, &name, 1);
        shader.setPreamble(preamble.c_str());
        shader.setEnvInput(glslang::EShSourceGlsl, shader.getStage(), glslang::EShClientVulkan,
                           100);
        shader.setEnvClient(glslang::EShClientVulkan, client_for(version));
        shader.setEnvTarget(glslang::EShTargetSpv,
                            static_cast<glslang::EShTargetLanguageVersion>(version));
    }

    const char *source, *name;
    std::string preamble;
    Includer includer;
    glslang::TShader shader;
};

// Never finalised, since the tables of built-ins are most of the cost of one compilation.
bool start(Error *error) {
    static const bool started = glslang::InitializeProcess();
    return started || error_set(error, ERROR_REJECTED, "glslang did not start");
}

} // namespace

bool glsl_compile(Arena *arena, const char *source, const GlslOptions *options, Words *words,
                  Error *error) {
    if (!start(error))
        return false;
    Unit unit(arena, source, *options);
    if (!unit.shader.parse(GetDefaultResources(), DEFAULT_VERSION, false, RULES, unit.includer))
        return reject(error, unit.shader.getInfoLog());

    glslang::TProgram program;
    program.addShader(&unit.shader);
    if (!program.link(RULES))
        return reject(error, program.getInfoLog());

    glslang::TIntermediate *tree = program.getIntermediate(unit.shader.getStage());
    glslang::SpvOptions spirv_options;
    spirv_options.generateDebugInfo = options->lines;
    std::vector<unsigned> spirv;
    spv::SpvBuildLogger logger;
    glslang::GlslangToSpv(*tree, spirv, &logger, &spirv_options);
    words->data =
        static_cast<uint32_t *>(arena_copy(arena, spirv.data(), spirv.size() * sizeof(uint32_t)));
    words->count = static_cast<uint32_t>(spirv.size());
    return true;
}

const char *glsl_expand(Arena *arena, const char *source, const GlslOptions *options,
                        Error *error) {
    if (!start(error))
        return nullptr;
    Unit unit(arena, source, *options);
    std::string expanded;
    if (!unit.shader.preprocess(GetDefaultResources(), DEFAULT_VERSION, ENoProfile, false, false,
                                RULES, &expanded, unit.includer)) {
        reject(error, unit.shader.getInfoLog());
        return nullptr;
    }
    // The preamble's #extension comes out first, where only #version may stand.
    const size_t version = expanded.find("#version");
    if (version != std::string::npos) {
        const size_t length = expanded.find('\n', version) + 1 - version;
        const std::string line = expanded.substr(version, length);
        expanded.erase(version, length).insert(0, line);
    }
    return arena_strdup(arena, expanded.c_str());
}

bool glsl_has_include(const char *source) {
    for (const char *at = strchr(source, '#'); at; at = strchr(at + 1, '#'))
        if (starts_with(at + 1 + strspn(at + 1, " \t"), "include"))
            return true;
    return false;
}

#define SPELL(number) #number
#define VERSION_TEXT(major, minor, patch) SPELL(major) "." SPELL(minor) "." SPELL(patch)

const char *glsl_compiler_version(void) {
    return VERSION_TEXT(GLSLANG_VERSION_MAJOR, GLSLANG_VERSION_MINOR, GLSLANG_VERSION_PATCH);
}
