// Takes the mip levels from images, and the filtering and addressing modes from samplers.
#include "reducers/passes.h"

typedef enum { ONE_LEVEL, NEAREST_LEVEL, NEAREST_TEXEL, REPEAT } Simplification;

static void find_images(Survey *survey) {
    const Case *const test_case = &survey->draft->test_case;
    for (uint32_t r = 0; r < test_case->resources.count; r++) {
        const Resource *const resource = &test_case->resources.items[r];
        if (resource->kind == RESOURCE_IMAGE && resource->image.levels > 1)
            survey_add(survey, r, ONE_LEVEL);
        for (uint32_t step = NEAREST_LEVEL; resource->kind == RESOURCE_SAMPLER && step <= REPEAT;
             step++)
            survey_add(survey, r, step);
    }
}

static void simplify(Resource *resource, Simplification step) {
    Sampler *const sampler = &resource->sampler;
    switch (step) {
    case ONE_LEVEL:
        resource->data.size = image_level_offset(&resource->image, 1);
        resource->image.levels = 1;
        break;
    case NEAREST_LEVEL: sampler->mipmap_mode = VK_SAMPLER_MIPMAP_MODE_NEAREST; break;
    case NEAREST_TEXEL: sampler->mag_filter = sampler->min_filter = VK_FILTER_NEAREST; break;
    case REPEAT:
        // Vulkan lets unnormalised coordinates only clamp.
        for (size_t axis = 0; !sampler->unnormalised && axis < COUNT_OF(sampler->address); axis++)
            sampler->address[axis] = VK_SAMPLER_ADDRESS_MODE_REPEAT;
        break;
    }
}

static void simplify_images(Rewrite *rewrite, const Site *sites, uint32_t count) {
    for (const Site *site = sites; site < sites + count; site++)
        simplify(&rewrite->draft.test_case.resources.items[site->at], (Simplification)site->detail);
}

const Pass pass_plain_images = {"simplify images", PASS_UNTIDY, find_images, simplify_images};
