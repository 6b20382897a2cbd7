#include "backends/vulkan/instance.h"

#include <ctype.h>
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_DEVICES = 32 };
static const char prefix[] = "vulkan:";

// Browsers carry SwiftShader, outside the loader's search path.
static const char *const swiftshader_manifests[] = {
    "/usr/lib/chromium/vk_swiftshader_icd.json",
    "/usr/lib64/chromium-browser/vk_swiftshader_icd.json",
    "/usr/lib/chromium-browser/vk_swiftshader_icd.json",
    "/opt/google/chrome/vk_swiftshader_icd.json",
};

// A cached binary would hide the compiler. A value that the user set stays.
static const char *const environment[][2] = {
    {"MESA_SHADER_CACHE_DISABLE", "true"},
    {"VK_ENABLE_PIPELINE_CACHE", "false"},
    {"__GL_SHADER_DISK_CACHE", "0"},
    {"AMD_VK_USE_PIPELINE_CACHE", "false"},
    {"NODEVICE_SELECT", "1"}, // Mesa's layer asks the display server which device to put first
};

const char *result_name(Arena *arena, VkResult result) {
#define NAME(value)                                                                                \
    case value: return #value
    switch (result) {
        NAME(VK_ERROR_OUT_OF_HOST_MEMORY);
        NAME(VK_ERROR_OUT_OF_DEVICE_MEMORY);
        NAME(VK_ERROR_INITIALIZATION_FAILED);
        NAME(VK_ERROR_DEVICE_LOST);
        NAME(VK_ERROR_LAYER_NOT_PRESENT);
        NAME(VK_ERROR_FEATURE_NOT_PRESENT);
        NAME(VK_ERROR_INCOMPATIBLE_DRIVER);
        NAME(VK_ERROR_UNKNOWN);
        NAME(VK_ERROR_INVALID_SHADER_NV);
    default: return arena_printf(arena, "VkResult %d", result);
    }
#undef NAME
}

// Lower-case words joined by hyphens, which a shell takes without quotes.
static char *normalise(Arena *arena, const char *name) {
    char *normal = arena_alloc(arena, strlen(name) + 1), *out = normal;
    for (const char *at = name; *at; at++) {
        if (!isalnum((unsigned char)*at))
            continue;
        if (out > normal && !isalnum((unsigned char)at[-1]))
            *out++ = '-';
        *out++ = (char)tolower((unsigned char)*at);
    }
    return normal;
}

const char *device_name(Arena *arena, const VkPhysicalDeviceProperties *properties) {
    static const char *const versioned_tails[] = {"-device", "-llvm-"};
    char *name = normalise(arena, properties->deviceName);
    for (size_t i = 0; i < COUNT_OF(versioned_tails); i++) {
        char *tail = strstr(name, versioned_tails[i]);
        if (tail)
            *tail = 0;
    }
    return arena_printf(arena, "%s%s", prefix, name);
}

static VkResult create_instance(Arena *arena, PFN_vkCreateInstance create, const char *manifest,
                                VkInstance *instance) {
    static const char *const variables[] = {"VK_DRIVER_FILES", "VK_ICD_FILENAMES"};
    const char *before[COUNT_OF(variables)] = {};
    for (size_t i = 0; manifest && i < COUNT_OF(variables); i++) {
        before[i] = arena_strdup(arena, getenv(variables[i]));
        setenv(variables[i], manifest, true);
    }
    const VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                           .pApplicationName = "shdiff",
                                           .apiVersion = VK_API_VERSION_1_3};
    const VkInstanceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                       .pApplicationInfo = &application};
    const VkResult result = create(&info, nullptr, instance);
    for (size_t i = 0; manifest && i < COUNT_OF(variables); i++) {
        if (before[i])
            setenv(variables[i], before[i], true);
        else
            unsetenv(variables[i]);
    }
    return result;
}

// With a manifest, the instance has that driver alone.
static bool load(Arena *arena, const char *manifest, Vulkan *vulkan, Error *error) {
    for (size_t i = 0; i < COUNT_OF(environment); i++)
        setenv(environment[i][0], environment[i][1], false);
    void *loader = dlopen("libvulkan.so.1", RTLD_NOW); // never closed: drivers keep threads
    if (!loader)
        return fail(error, ERROR_INPUT, "no Vulkan loader (libvulkan.so.1) is installed");
    const PFN_vkGetInstanceProcAddr find = dlsym(loader, "vkGetInstanceProcAddr");
    const VkResult result =
        create_instance(arena, (PFN_vkCreateInstance)find(nullptr, "vkCreateInstance"), manifest,
                        &vulkan->instance);
    if (result != VK_SUCCESS)
        return fail(error, ERROR_INPUT, "%s%s (%s)",
                    manifest ? "cannot load the driver of " : "no Vulkan driver can be loaded",
                    manifest ? manifest : "", result_name(arena, result));
#define X(name) vulkan->name = (PFN_vk##name)find(vulkan->instance, "vk" #name);
#include "backends/vulkan/api.def"
    return true;
}

typedef struct {
    VkPhysicalDevice handle;
    VkPhysicalDeviceProperties properties;
    const char *name;
} Candidate;

typedef LIST(Candidate) Candidates;

// Of identical devices, only the first.
static Candidates list_devices(Arena *arena, const Vulkan *vulkan) {
    VkPhysicalDevice handles[MOST_DEVICES];
    uint32_t count = MOST_DEVICES;
    if (vulkan->EnumeratePhysicalDevices(vulkan->instance, &count, handles) < 0)
        count = 0;
    Candidates devices = {};
    for (uint32_t i = 0; i < count; i++) {
        Candidate device = {.handle = handles[i]};
        vulkan->GetPhysicalDeviceProperties(handles[i], &device.properties);
        device.name = device_name(arena, &device.properties);
        bool repeated = false;
        for (uint32_t j = 0; j < devices.count; j++)
            repeated |=
                strcmp(devices.items[j].name, device.name) == 0 &&
                devices.items[j].properties.driverVersion == device.properties.driverVersion;
        if (!repeated)
            LIST_PUSH(arena, &devices, device);
    }
    return devices;
}

static const char *join_names(Arena *arena, Candidates devices) {
    Text text = {};
    for (uint32_t i = 0; i < devices.count; i++)
        text_append(arena, &text, "%s%s", i ? ", " : "", devices.items[i].name);
    return devices.count ? text_string(&text) : "none";
}

static uint32_t preference(const Candidate *device) {
    switch (device->properties.deviceType) {
    case VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU: return 3;
    case VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU: return 2;
    case VK_PHYSICAL_DEVICE_TYPE_CPU: return 0;
    default: return 1;
    }
}

static bool choose(Arena *arena, Candidates devices, const char *part, VkPhysicalDevice *chosen,
                   Error *error) {
    if (devices.count == 0)
        return fail(error, ERROR_INPUT, "no Vulkan driver offers a device");
    Candidates matches = {}, exact = {};
    const Candidate *best = &devices.items[0];
    for (uint32_t i = 0; i < devices.count; i++) {
        const Candidate *device = &devices.items[i];
        if (preference(device) > preference(best))
            best = device;
        if (part && strstr(normalise(arena, device->properties.deviceName), part))
            LIST_PUSH(arena, &matches, *device);
        if (part && strcmp(device->name + strlen(prefix), part) == 0)
            LIST_PUSH(arena, &exact, *device);
    }
    if (exact.count > 0) // one device's whole name may be part of another's
        matches = exact;
    if (part && matches.count == 0)
        return fail(error, ERROR_INPUT, "no Vulkan device is named '%s'; there are: %s", part,
                    join_names(arena, devices));
    if (matches.count > 1)
        return fail(error, ERROR_INPUT, "'%s' is ambiguous: it could be %s", part,
                    join_names(arena, matches));
    *chosen = part ? matches.items[0].handle : best->handle;
    return true;
}

static bool open_device(Arena *arena, const char *manifest, const char *part, Vulkan *vulkan,
                        VkPhysicalDevice *device, Error *error) {
    if (!load(arena, manifest, vulkan, error))
        return false;
    if (choose(arena, list_devices(arena, vulkan), part, device, error))
        return true;
    vulkan->DestroyInstance(vulkan->instance, nullptr);
    return false;
}

static const char *find_swiftshader(void) {
    for (size_t i = 0; i < COUNT_OF(swiftshader_manifests); i++)
        if (file_exists(swiftshader_manifests[i]))
            return swiftshader_manifests[i];
    return nullptr;
}

bool instance_open(Arena *arena, const char *argument, Vulkan *vulkan, VkPhysicalDevice *device,
                   Error *error) {
    const char *suffix = argument ? strrchr(argument, '.') : nullptr;
    if (suffix && strcmp(suffix, ".json") == 0) {
        if (!file_exists(argument))
            return fail(error, ERROR_INPUT, "there is no driver manifest %s", argument);
        const char *path = strchr(argument, '/') ? argument : arena_printf(arena, "./%s", argument);
        return open_device(arena, path, nullptr, vulkan, device, error);
    }
    const char *part = argument && *argument ? normalise(arena, argument) : nullptr;
    if (part && strcmp(part, "lavapipe") == 0)
        part = "llvmpipe";
    if (open_device(arena, nullptr, part, vulkan, device, error))
        return true;
    return part && strncmp("swiftshader", part, MAX(strlen(part), 5)) == 0 && find_swiftshader() &&
           open_device(arena, find_swiftshader(), nullptr, vulkan, device, error);
}

void instance_list(Arena *arena, Strings *names) {
    Vulkan vulkan;
    Error ignored;
    bool has_swiftshader = false;
    if (load(arena, nullptr, &vulkan, &ignored)) {
        const Candidates devices = list_devices(arena, &vulkan);
        for (uint32_t i = 0; i < devices.count; i++) {
            LIST_PUSH(arena, names, devices.items[i].name);
            has_swiftshader |= strstr(devices.items[i].name, "swiftshader") != nullptr;
        }
        vulkan.DestroyInstance(vulkan.instance, nullptr);
    }
    if (!has_swiftshader && find_swiftshader())
        LIST_PUSH(arena, names, "vulkan:swiftshader");
    if (names->count == 0)
        LIST_PUSH(arena, names, "vulkan"); // whose error says what is missing
}
