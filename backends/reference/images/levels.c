// A sampling instruction's coordinates, and the level of detail that follows from them.
#include "backends/reference/images/images.h"

static const Interval ANYTHING = {0, -INFINITY, INFINITY};
static const double LEAST_BIAS_LIMIT = 2; // of maxSamplerLodBias

static Interval interval_of(const Column *column, uint64_t lane, Cause *worst) {
    if (!column)
        return interval_at(0);
    const Value value = column_get(column, lane);
    if (worst)
        *worst = cause_join(*worst, value.cause);
    if (!isfinite(value.nominal.real))
        return ANYTHING;
    return cause_is_bounded(value.cause)
               ? (Interval){value.nominal.real, value.low.real, value.high.real}
               : (Interval){value.nominal.real, -INFINITY, INFINITY};
}

static Coordinates coordinates_of(const ImageOperands *operands, const Reals *given,
                                  const Column *reference, uint64_t lane) {
    Coordinates found = {};
    for (uint32_t axis = 0; axis < operands->axes; axis++)
        found.axes[axis] = interval_of(given->leaves[axis], lane, &found.cause);
    found.reference = interval_of(reference, lane, &found.cause);
    if (!operands->is_arrayed && !operands->is_projective)
        return found;
    const Interval last = interval_of(given->leaves[operands->axes], lane, &found.cause);
    if (operands->is_arrayed) {
        found.layer = last;
    } else if (last.low != 1 || last.high != 1) {
        for (uint32_t axis = 0; axis < operands->axes; axis++)
            found.axes[axis] = interval_quotient(found.axes[axis], last);
        found.reference = interval_quotient(found.reference, last);
    }
    return found;
}

void sampling_begin(Sampling *sampling, Wave *wave, const Action *action) {
    const ImageOperands operands = sampling->operands = image_operands(wave);
    sampling->wave = wave;
    sampling->bias = image_reals(wave, action, operands.bias);
    sampling->lod = image_reals(wave, action, operands.lod);
    sampling->least_lod = image_reals(wave, action, operands.least_lod);
    for (uint32_t i = 0; i < 2; i++)
        sampling->gradients[i] =
            image_reals(wave, action, operands.gradients ? operands.gradients + i : 0);
    const Reals given = image_reals(wave, action, 1);
    const Reals reference = image_reals(wave, action, operands.reference);
    FOR_LANES (lane, wave->active)
        sampling->coordinates[lane] = coordinates_of(&operands, &given, reference.leaves[0], lane);
}

// How the coordinates change in x and in y, and all the places where that may be measured.
typedef struct {
    Interval changes[2][3];
    Interval around[3];
} Gradients;

// Either row or column of the quad may be used.
static bool implicit_gradients(const Sampling *sampling, uint64_t lane, Gradients *gradients) {
    const Wave *wave = sampling->wave;
    const Lanes quad = lanes_around(lane, 4);
    const Column *handles = wave_operand(wave, 0)[0];
    if (wave->program->entry->stage != STAGE_FRAGMENT || (quad & ~wave->active) ||
        (quad & (wave->forked | wave->maybe_killed)) ||
        (quad & ~column_lanes_equal(wave->pool, handles, handles->nominal.bits[lane])))
        return false;
    const Coordinates *corners = &sampling->coordinates[lane & ~UINT64_C(3)];
    for (uint32_t axis = 0; axis < 3; axis++) {
        for (uint32_t way = 0; way < 2; way++) {
            const uint32_t step = 1 + way, own = lane & 3 & ~step, other = own ^ (3 - step);
            gradients->changes[way][axis] = interval_hull(
                interval_difference(corners[own + step].axes[axis], corners[own].axes[axis]),
                interval_difference(corners[other + step].axes[axis], corners[other].axes[axis]));
        }
        for (uint32_t corner = 0; corner < 4; corner++)
            gradients->around[axis] =
                interval_hull(gradients->around[axis], corners[corner].axes[axis]);
    }
    return true;
}

// "Scale Factor Operation": the length of a change may be put anywhere from its largest component
// to √2 times the sum of them.
static Interval scale_factor(const Image *image, const Interval change[3]) {
    const uint32_t extents[] = {image->width, image->height, image->depth};
    Interval scale = {};
    for (uint32_t axis = 0; axis < 3; axis++) {
        const Interval size = interval_scaled(interval_size(change[axis]), extents[axis]);
        scale = (Interval){hypot(scale.nominal, size.nominal), fmax(scale.low, size.low),
                           scale.high + M_SQRT2 * size.high};
    }
    return scale;
}

static Interval greater_of(Interval a, Interval b) {
    return (Interval){fmax(a.nominal, b.nominal), fmax(a.low, b.low), fmax(a.high, b.high)};
}

static Interval cube_scale_factor(const Image *image, const Gradients *gradients) {
    FacePlace faces[6];
    const uint32_t count = cube_faces(gradients->around, faces);
    Interval scale = {};
    for (uint32_t i = 0; i < count; i++) {
        Interval changes[2][3] = {};
        for (uint32_t way = 0; way < 2; way++)
            cube_gradients(faces[i].face, gradients->around, gradients->changes[way], changes[way]);
        const Interval own =
            greater_of(scale_factor(image, changes[0]), scale_factor(image, changes[1]));
        scale = i ? interval_hull(scale, own) : own;
    }
    return scale;
}

static Interval base_level(const Sampling *sampling, const Access *access) {
    const uint64_t lane = access->lane;
    if (sampling->operands.lod)
        return interval_of(sampling->lod.leaves[0], lane, nullptr);
    Gradients gradients;
    memcpy(gradients.around, sampling->coordinates[lane].axes, sizeof gradients.around);
    for (uint32_t i = 0; i < 6; i++)
        gradients.changes[i / 3][i % 3] =
            interval_of(sampling->gradients[i / 3].leaves[i % 3], lane, nullptr);
    if (!sampling->operands.gradients && !implicit_gradients(sampling, lane, &gradients))
        return ANYTHING;
    const Interval scale = access->image->dim == SpvDimCube
                               ? cube_scale_factor(access->image, &gradients)
                               : greater_of(scale_factor(access->image, gradients.changes[0]),
                                            scale_factor(access->image, gradients.changes[1]));
    if (isnan(scale.nominal + scale.low + scale.high))
        return ANYTHING;
    return (Interval){log2(scale.nominal), log2(scale.low), log2(scale.high)};
}

// "The LOD must be computed with mipmapPrecisionBits of accuracy."
Interval level_of_detail(const Sampling *sampling, const Access *access) {
    const Interval bias = interval_of(sampling->bias.leaves[0], access->lane, nullptr);
    const Interval lod = interval_sum(
        base_level(sampling, access),
        interval_hull(bias, interval_clamped(bias, -LEAST_BIAS_LIMIT, LEAST_BIAS_LIMIT)));
    if (isnan(lod.low + lod.high))
        return (Interval){isnan(lod.nominal) ? 0 : lod.nominal, -INFINITY, INFINITY};
    const double step = ldexp(1, -(int)sampling->wave->machine->options->profile->mipmap_bits);
    const bool is_on_grid =
        sampling->operands.lod && lod.low == lod.high && fmod(lod.low, step) == 0;
    return is_on_grid ? lod : interval_widened(lod, step);
}

Interval level_clamped(const Sampling *sampling, const Access *access, Interval lod) {
    const Interval least =
        greater_of(interval_of(sampling->least_lod.leaves[0], access->lane, nullptr),
                   interval_at(access->sampler->min_lod));
    // A least level above the greatest is undefined.
    if (least.high > access->sampler->max_lod)
        return (Interval){access->sampler->max_lod, -INFINITY, INFINITY};
    return interval_clamped(greater_of(lod, least), -INFINITY, access->sampler->max_lod);
}
