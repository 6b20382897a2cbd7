// glslang through its C++ API, which is the one that its own tool uses. The C API of version 12
// runs the preprocessor twice, which hides and makes bugs, and cannot be given include folders.
#include <glslang/Public/ResourceLimits.h>
#include <glslang/Public/ShaderLang.h>
#include <glslang/SPIRV/GlslangToSpv.h>
#include <glslang/build_info.h>

#include <string>
#include <vector>

#define _Noreturn [[noreturn]] // NOLINT(bugprone-reserved-identifier): C++ lacks this C keyword
extern "C" {
#include "core/glslang.h"
}

namespace {

constexpr size_t MAX_INCLUDE_DEPTH = 64;
constexpr size_t MAX_INCLUDES = 4096; // a file that includes itself twice doubles at each level

class Includer final : public glslang::TShader::Includer {
  public:
    Includer(Arena *memory, const Strings &search) : arena(memory), folders(search) {
    }

    IncludeResult *includeLocal(const char *name, const char *includer, size_t depth) override {
        const char *slash = strrchr(includer, '/');
        const std::string folder(includer, slash && name[0] != '/' ? slash + 1 - includer : 0);
        return open(folder + name, depth);
    }

    IncludeResult *includeSystem(const char *name, const char *, size_t depth) override {
        for (uint32_t i = 0; i < folders.count; i++)
            if (IncludeResult *found = open(std::string(folders.items[i]) + "/" + name, depth))
                return found;
        return nullptr;
    }

    void releaseInclude(IncludeResult *result) override {
        delete result;
    }

  private:
    IncludeResult *open(const std::string &path, size_t depth) {
        Bytes bytes;
        Error error;
        if (depth > MAX_INCLUDE_DEPTH || ++opened > MAX_INCLUDES || !file_exists(path.c_str()) ||
            !file_read(arena, path.c_str(), &bytes, &error))
            return nullptr;
        const char *text = reinterpret_cast<const char *>(bytes.data);
        text += strncmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
        return new IncludeResult(path, text, strlen(text), nullptr);
    }

    Arena *arena;
    Strings folders;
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
        strstr(source, "include") ? "#extension GL_GOOGLE_include_directive : enable\n" : "";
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

} // namespace

bool glsl_compile(Arena *arena, const char *source, const GlslOptions *options, Words *words,
                  Error *error) {
    // Never finalised, since the tables of built-ins are most of the cost of one compilation.
    static const bool initialised = glslang::InitializeProcess();
    if (!initialised)
        return error_set(error, ERROR_REJECTED, "glslang did not start");

    const uint32_t version = options->version ? options->version : SPIRV_VERSION(1, 3);
    const EShLanguage language = language_of(options->stage);
    const char *path = options->path ? options->path : "shader";
    const std::string preamble = preamble_for(source, *options);
    const auto messages = static_cast<EShMessages>(EShMsgSpvRules | EShMsgVulkanRules);

    glslang::TShader shader(language);
    shader.setStringsWithLengthsAndNames(&source, nullptr, &path, 1);
    shader.setPreamble(preamble.c_str());
    shader.setEnvInput(glslang::EShSourceGlsl, language, glslang::EShClientVulkan, 100);
    shader.setEnvClient(glslang::EShClientVulkan, client_for(version));
    shader.setEnvTarget(glslang::EShTargetSpv,
                        static_cast<glslang::EShTargetLanguageVersion>(version));
    Includer includer(arena, options->include_folders);
    if (!shader.parse(GetDefaultResources(), 450, false, messages, includer))
        return reject(error, shader.getInfoLog());

    glslang::TProgram program;
    program.addShader(&shader);
    if (!program.link(messages))
        return reject(error, program.getInfoLog());

    glslang::TIntermediate *tree = program.getIntermediate(language);
    glslang::SpvOptions spirv_options;
    spirv_options.generateDebugInfo = options->lines;
    if (options->lines)
        tree->setSourceFile(path);
    std::vector<unsigned> spirv;
    spv::SpvBuildLogger logger;
    glslang::GlslangToSpv(*tree, spirv, &logger, &spirv_options);
    words->data =
        static_cast<uint32_t *>(arena_copy(arena, spirv.data(), spirv.size() * sizeof(uint32_t)));
    words->count = static_cast<uint32_t>(spirv.size());
    return true;
}

#define SPELL(number) #number
#define VERSION_TEXT(major, minor, patch) SPELL(major) "." SPELL(minor) "." SPELL(patch)

const char *glsl_compiler_version(void) {
    return VERSION_TEXT(GLSLANG_VERSION_MAJOR, GLSLANG_VERSION_MINOR, GLSLANG_VERSION_PATCH);
}
