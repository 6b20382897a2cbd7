// A Vulkan device that lives across many cases, and what it can do.
#pragma once

#include "backends/vulkan/instance.h"
#include "core/case.h"
#include "core/profile.h"

#include <xxhash.h>

// Every extension's feature struct has this shape, also those newer than the installed headers.
typedef struct {
    VkStructureType sType;
    void *pNext;
    VkBool32 flags[16];
} ExtensionFeatures;

enum { MOST_EXTENSIONS = 48 };

// Each that the device has is enabled, but for robustness, which changes the compiled code.
typedef struct {
    VkPhysicalDeviceFeatures2 core;
    VkPhysicalDeviceVulkan11Features v11;
    VkPhysicalDeviceVulkan12Features v12;
    VkPhysicalDeviceVulkan13Features v13;
    ExtensionFeatures extensions[MOST_EXTENSIONS]; // by the rows of support.c
    Strings extension_names;
} Features;

typedef struct {
    VkPhysicalDeviceProperties2 core;
    VkPhysicalDeviceVulkan11Properties v11;
    VkPhysicalDeviceVulkan12Properties v12;
    VkPhysicalDeviceVulkan13Properties v13;
    VkPhysicalDeviceMemoryProperties memory;
} Properties;

// A buffer of any use, which the host can read and write.
typedef struct {
    VkBuffer buffer;
    VkDeviceMemory memory;
    uint8_t *data;
    VkDeviceAddress address;
    VkDeviceSize size;
} HostBuffer;

typedef struct {
    VkObjectType type;
    void *handle;
} Owned;

// A pipeline that outlives its job, for other inputs to the same shader, and what it was made from.
typedef struct {
    XXH128_hash_t key;
    VkPipeline pipeline;
    Owned *objects; // from malloc
    uint32_t object_count;
} KeptPipeline;

enum { KEPT_PIPELINES = 4 };

typedef enum { PHASE_UPLOAD, PHASE_WORK, PHASE_DOWNLOAD, PHASE_COUNT } Phase;

typedef struct {
    Vulkan vk;
    VkPhysicalDevice physical;
    VkDevice handle;
    uint32_t queue_family;
    Features features;
    Properties properties;
    const VkPhysicalDeviceLimits *limits;
    Profile profile;
    bool has_hardware; // or else it only compiles
    bool lost;         // its work never finished, so nothing of it may be destroyed
    // Made by the first step that runs.
    VkQueue queue;
    VkCommandPool pool;
    VkCommandBuffer commands[PHASE_COUNT];
    VkFence fence;
    HostBuffer scratch;
    KeptPipeline kept[KEPT_PIPELINES]; // the latest first
} Device;

// The device must stay where it is. The arena outlives it.
bool device_open(Arena *arena, const char *argument, Device *device, Error *error);
void device_close(Device *device);
// In the reverse of their order.
void device_destroy(const Device *device, const Owned *objects, uint32_t count);
void device_drop_pipeline(const Device *device, KeptPipeline *kept);
const char *device_version(Arena *arena, const Device *device);

// support.c
// Fills in the features, as one chain from `core`, and the profile.
void device_query_support(Arena *arena, Device *device);
// Fails with ERROR_UNSUPPORTED, naming the capability, extension or mode that the device lacks.
bool device_supports(const Device *device, const Shader *shader, Error *error);
bool device_supports_capability(const Device *device, SpvCapability capability, Error *error);
bool shader_uses_subgroups(const Shader *shader);

// idle_capabilities.c
// The shader itself, unless each capability of it that the device lacks can be left out.
const Shader *without_idle_capabilities(Arena *arena, const Device *device, const Shader *shader);
