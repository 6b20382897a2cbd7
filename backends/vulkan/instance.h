// Opens the Vulkan loader, and finds the device that a -b argument names.
#pragma once

#include "core/system.h"

#include <vulkan/vulkan_core.h>

typedef struct {
    VkInstance instance;
#define X(name) PFN_vk##name name;
#include "backends/vulkan/api.def"
} Vulkan;

// `argument` is part of a device's name, a manifest's path, or null for the best device.
bool instance_open(Arena *arena, const char *argument, Vulkan *vulkan, VkPhysicalDevice *device,
                   Error *error);
// Adds a -b value for each device.
void instance_list(Arena *arena, Strings *names);
// "vulkan:llvmpipe": a -b value with no version in it.
const char *device_name(Arena *arena, const VkPhysicalDeviceProperties *properties);
const char *result_name(Arena *arena, VkResult result);
