#include "backends/vulkan/device.h"

#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>
#include <xxhash.h>

static bool query_properties(Device *device, Error *error) {
    Properties *properties = &device->properties;
    device->vk.GetPhysicalDeviceProperties(device->physical, &properties->core.properties);
    const uint32_t version = properties->core.properties.apiVersion;
    if (version < VK_API_VERSION_1_2)
        return fail(error, ERROR_INPUT, "%s has Vulkan %u.%u, and shdiff needs 1.2",
                    properties->core.properties.deviceName, VK_API_VERSION_MAJOR(version),
                    VK_API_VERSION_MINOR(version));
    properties->core.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2;
    properties->v11.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES;
    properties->v12.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_PROPERTIES;
    properties->v13.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_PROPERTIES;
    properties->core.pNext = &properties->v11;
    properties->v11.pNext = &properties->v12;
    properties->v12.pNext = version >= VK_API_VERSION_1_3 ? &properties->v13 : nullptr;
    device->vk.GetPhysicalDeviceProperties2(device->physical, &properties->core);
    device->vk.GetPhysicalDeviceMemoryProperties(device->physical, &properties->memory);
    device->limits = &properties->core.properties.limits;
    device->has_hardware =
        properties->v12.driverID != VK_DRIVER_ID_MESA_RADV || !getenv("RADV_FORCE_FAMILY");
    return true;
}

static bool create_device(Arena *arena, Device *device, Error *error) {
    const char *name = device->properties.core.properties.deviceName;
    VkQueueFamilyProperties families[16];
    uint32_t count = COUNT_OF(families);
    device->vk.GetPhysicalDeviceQueueFamilyProperties(device->physical, &count, families);
    const VkQueueFlags wanted = VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT;
    while (device->queue_family < count &&
           (families[device->queue_family].queueFlags & wanted) != wanted)
        device->queue_family++;
    if (device->queue_family == count)
        return fail(error, ERROR_INPUT, "%s has no queue for both graphics and compute", name);

    const VkDeviceQueueCreateInfo queue = {.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                           .queueFamilyIndex = device->queue_family,
                                           .queueCount = 1,
                                           .pQueuePriorities = &(const float){1}};
    const VkDeviceCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
        .pNext = &device->features.core,
        .queueCreateInfoCount = 1,
        .pQueueCreateInfos = &queue,
        .enabledExtensionCount = device->features.extension_names.count,
        .ppEnabledExtensionNames = device->features.extension_names.items,
    };
    const VkResult result =
        device->vk.CreateDevice(device->physical, &info, nullptr, &device->handle);
    return result == VK_SUCCESS ||
           fail(error, ERROR_INPUT, "cannot open %s (%s)", name, result_name(arena, result));
}

bool device_open(Arena *arena, const char *argument, Device *device, Error *error) {
    *device = (Device){};
    if (!instance_open(arena, argument, &device->vk, &device->physical, error))
        return false;
    if (query_properties(device, error)) {
        device_query_support(arena, device);
        if (create_device(arena, device, error))
            return true;
    }
    device->vk.DestroyInstance(device->vk.instance, nullptr);
    return false;
}

static void destroy(const Device *device, Owned object) {
#define DESTROY(TYPE, Name)                                                                        \
    case VK_OBJECT_TYPE_##TYPE: device->vk.Name(device->handle, object.handle, nullptr); break
    switch (object.type) {
        DESTROY(BUFFER, DestroyBuffer);
        DESTROY(BUFFER_VIEW, DestroyBufferView);
        DESTROY(DESCRIPTOR_POOL, DestroyDescriptorPool);
        DESTROY(DESCRIPTOR_SET_LAYOUT, DestroyDescriptorSetLayout);
        DESTROY(DEVICE_MEMORY, FreeMemory);
        DESTROY(FRAMEBUFFER, DestroyFramebuffer);
        DESTROY(IMAGE, DestroyImage);
        DESTROY(IMAGE_VIEW, DestroyImageView);
        DESTROY(PIPELINE, DestroyPipeline);
        DESTROY(PIPELINE_CACHE, DestroyPipelineCache);
        DESTROY(PIPELINE_LAYOUT, DestroyPipelineLayout);
        DESTROY(RENDER_PASS, DestroyRenderPass);
        DESTROY(SAMPLER, DestroySampler);
        DESTROY(SHADER_MODULE, DestroyShaderModule);
    default: break;
    }
#undef DESTROY
}

void device_destroy(const Device *device, const Owned *objects, uint32_t count) {
    while (count > 0)
        destroy(device, objects[--count]);
}

void device_drop_pipeline(const Device *device, KeptPipeline *kept) {
    device_destroy(device, kept->objects, kept->object_count);
    free(kept->objects);
    *kept = (KeptPipeline){};
}

void device_close(Device *device) {
    if (device->lost)
        return;
    for (uint32_t i = 0; i < KEPT_PIPELINES; i++)
        device_drop_pipeline(device, &device->kept[i]);
    const Vulkan *vk = &device->vk;
    vk->DestroyBuffer(device->handle, device->scratch.buffer, nullptr);
    vk->FreeMemory(device->handle, device->scratch.memory, nullptr);
    vk->DestroyFence(device->handle, device->fence, nullptr);
    vk->DestroyCommandPool(device->handle, device->pool, nullptr);
    vk->DestroyDevice(device->handle, nullptr);
    vk->DestroyInstance(vk->instance, nullptr);
}

// SwiftShader reports the same numbers and UUIDs in every release, so its library is hashed.
static uint32_t build_identity(const Device *device) {
    const uint8_t *uuid = device->properties.core.properties.pipelineCacheUUID;
    uint64_t hash = XXH3_64bits(uuid, VK_UUID_SIZE);
    void *library = device->properties.v12.driverID == VK_DRIVER_ID_GOOGLE_SWIFTSHADER
                        ? dlopen("libvk_swiftshader.so", RTLD_NOW | RTLD_NOLOAD)
                        : nullptr;
    if (!library)
        return (uint32_t)hash;
    Arena *scratch = arena_create();
    const struct link_map *loaded;
    Bytes contents;
    if (dlinfo(library, RTLD_DI_LINKMAP, (void *)&loaded) == 0 &&
        file_read(scratch, loaded->l_name, &contents, &(Error){}))
        hash = XXH3_64bits(contents.data, contents.size);
    arena_destroy(scratch);
    dlclose(library);
    return (uint32_t)hash;
}

const char *device_version(Arena *arena, const Device *device) {
    const VkPhysicalDeviceVulkan12Properties *driver = &device->properties.v12;
    const VkPhysicalDeviceProperties *core = &device->properties.core.properties;
    if (*driver->driverInfo)
        return arena_printf(arena, "%s %s", driver->driverName, driver->driverInfo);
    return arena_printf(arena, "%s %u.%u.%u, build %08x", driver->driverName,
                        VK_API_VERSION_MAJOR(core->driverVersion),
                        VK_API_VERSION_MINOR(core->driverVersion),
                        VK_API_VERSION_PATCH(core->driverVersion), build_identity(device));
}
