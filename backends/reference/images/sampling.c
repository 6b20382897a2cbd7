// Sampling and gathering: wrapping, borders, depth comparison, and filtering in and across levels.
#include "backends/reference/images/images.h"

enum { MOST_TEXELS_ACROSS = 4, MOST_LEVELS = 32 };
static const double FARTHEST = 0x1p30; // texel, beyond which nothing is worked out

// One lane's lookup in one layer or face.
typedef struct {
    const Access *access;
    uint32_t axes;
    Interval coordinates[3]; // normalised, unless the sampler says otherwise
    int64_t layer, offsets[3];
    const Interval *reference; // to compare depths with, or null
} Lookup;

// --- One texel

static int64_t mirror(int64_t index) {
    return index >= 0 ? index : -(1 + index);
}

static int64_t modulo(int64_t index, int64_t size) {
    return (uint64_t)index < (uint64_t)size ? index : (index % size + size) % size;
}

// "Wrapping Operation". A border texel is left out of bounds.
static int64_t wrap(VkSamplerAddressMode mode, int64_t index, int64_t size) {
    switch (mode) {
    case VK_SAMPLER_ADDRESS_MODE_REPEAT: return modulo(index, size);
    case VK_SAMPLER_ADDRESS_MODE_MIRRORED_REPEAT:
        return size - 1 - mirror(modulo(index, 2 * size) - size);
    case VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER: return index;
    case VK_SAMPLER_ADDRESS_MODE_MIRROR_CLAMP_TO_EDGE: return MIN(mirror(index), size - 1);
    default: return MIN(MAX(index, 0), size - 1);
    }
}

static Texel border_texel(const Access *access) {
    const VkBorderColor border = access->sampler->border;
    Texel texel;
    for (uint32_t i = 0; i < 4; i++) {
        const bool is_one = border >= (i == 3 ? VK_BORDER_COLOR_FLOAT_OPAQUE_BLACK
                                              : VK_BORDER_COLOR_FLOAT_OPAQUE_WHITE);
        texel.channels[i] =
            format_is_integer(access->format) ? value_of_bits(is_one, 0) : value_of_real(is_one, 0);
    }
    texel = texel_completed(access->format, texel);
    // An integer border with a float format is undefined, and so is the reverse.
    if (border % 2 != format_is_integer(access->format))
        texel_worsen(&texel, POISON(UNDEFINED_OPERAND) | access->here);
    return texel;
}

// "Depth Compare Operation". VkCompareOp has one bit each for less, equal and greater.
static Texel compare_depth(const Lookup *lookup, Value depth) {
    const Access *access = lookup->access;
    const bool is_fixed = access->format->numeric == NUMERIC_UNORM;
    const Interval reference = is_fixed
                                   ? interval_widened(interval_clamped(*lookup->reference, 0, 1),
                                                      ldexp(1, -access->format->bits[0]))
                                   : *lookup->reference;
    const uint32_t nominal = reference.nominal < depth.nominal.real    ? 1
                             : reference.nominal == depth.nominal.real ? 2
                                                                       : 4;
    const uint32_t possible =
        !cause_is_bounded(depth.cause)
            ? 7
            : (reference.low < depth.high.real) + 4U * (reference.high > depth.low.real) +
                  2U * (reference.low <= depth.high.real && reference.high >= depth.low.real);
    const uint32_t passes = access->sampler->compare;
    const double low = !(possible & ~passes), high = (possible & passes) != 0;
    const Value result = {
        {(nominal & passes) != 0}, {low}, {high}, low < high ? RANGE(UNDECIDED) | access->here : 0};
    return (Texel){{result, result, result, result}};
}

static Texel read_place(const Lookup *lookup, const TexelPlace *place) {
    uint32_t offset;
    const Texel texel = texel_offset(lookup->access, place, &offset)
                            ? texel_read(lookup->access, offset)
                            : border_texel(lookup->access);
    return lookup->reference ? compare_depth(lookup, texel.channels[0]) : texel;
}

static int64_t extent_at(const Image *image, uint32_t axis, uint32_t level) {
    const uint32_t extents[] = {image->width, image->height, image->depth};
    return image_level_extent(extents[axis], level);
}

// Beyond a corner there is no texel; it should be the mean of the three that meet there.
static Texel cube_texel(const Lookup *lookup, TexelPlace place, int64_t side) {
    TexelPlace inside = place;
    for (uint32_t axis = 0; axis < 2; axis++) {
        place.position[axis] = MIN(MAX(place.position[axis], -1), side);
        inside.position[axis] = MIN(MAX(place.position[axis], 0), side - 1);
    }
    Texel found[3] = {read_place(lookup, &inside)};
    uint32_t count = 1;
    for (uint32_t axis = 0; axis < 2; axis++) {
        TexelPlace beyond = inside;
        beyond.position[axis] = place.position[axis];
        if (beyond.position[axis] != inside.position[axis]) {
            cube_neighbour_texel(&beyond, side);
            found[count++] = read_place(lookup, &beyond);
        }
    }
    if (count < 3)
        return found[count - 1];
    for (uint32_t other = 1; other < 3; other++)
        texel_include(lookup->access, &found[0], &found[other], REASON_TEXEL_CHOICE);
    for (uint32_t i = 0; i < 4 && !format_is_integer(lookup->access->format); i++) {
        Value *mean = &found[0].channels[i];
        if (mean->cause)
            mean->nominal.real = (mean->nominal.real + found[1].channels[i].nominal.real +
                                  found[2].channels[i].nominal.real) /
                                 3;
    }
    return found[0];
}

static Texel tap(const Lookup *lookup, uint32_t level, const int64_t index[3], VkFilter filter) {
    const Image *image = lookup->access->image;
    const bool is_cube = image->dim == SpvDimCube;
    TexelPlace place = {{index[0], index[1], index[2]}, lookup->layer, .level = level};
    if (is_cube && filter == VK_FILTER_LINEAR)
        return cube_texel(lookup, place, extent_at(image, 0, level));
    for (uint32_t axis = 0; axis < lookup->axes; axis++)
        place.position[axis] = wrap(is_cube ? VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE
                                            : lookup->access->sampler->address[axis],
                                    index[axis], extent_at(image, axis, level));
    return read_place(lookup, &place);
}

// --- One level

// Devices mirror a coordinate before it is rounded down, so one on an edge may fall to either side.
static bool is_mirrored(VkSamplerAddressMode mode) {
    return mode == VK_SAMPLER_ADDRESS_MODE_MIRRORED_REPEAT ||
           mode == VK_SAMPLER_ADDRESS_MODE_MIRROR_CLAMP_TO_EDGE;
}

// The coordinates in texels. They are worked out in floats and then snap to subTexelPrecisionBits,
// which moves all but those that are on that grid already. False if they are too wide to follow.
static bool texel_box(const Lookup *lookup, uint32_t level, double shift, Interval box[3]) {
    const Access *access = lookup->access;
    const double steps = 1 << access->wave->machine->options->profile->sub_texel_bits;
    bool is_narrow = true;
    for (uint32_t axis = 0; axis < 3; axis++) {
        box[axis] = interval_at(0);
        if (axis >= lookup->axes)
            continue;
        const double scale =
            access->sampler->unnormalised ? 1 : (double)extent_at(access->image, axis, level);
        Interval u = interval_scaled(lookup->coordinates[axis], scale);
        const double size = interval_size(u).high;
        const bool is_exact = u.low == u.high && u.low * steps == floor(u.low * steps) &&
                              size <= 0x1p12 && !lookup->offsets[axis];
        if (!is_exact ||
            (is_mirrored(access->sampler->address[axis]) && (u.low < 0 || u.low >= scale)))
            u = interval_widened(u, 1 / steps + (size + scale) * 0x1p-22);
        u = interval_sum(u, interval_at((double)lookup->offsets[axis] - shift));
        is_narrow &= u.high - u.low < MOST_TEXELS_ACROSS - 1 && size < FARTHEST;
        box[axis] = interval_clamped(u, -FARTHEST, FARTHEST);
    }
    return is_narrow;
}

// The texel that the box's nominal point is in, moved by `shift`, and any that the rest is in.
static Texel pick(const Lookup *lookup, uint32_t level, const Interval box[3], bool is_narrow,
                  const int64_t shift[3], VkFilter filter) {
    int64_t index[3], first[3], count[3];
    for (uint32_t axis = 0; axis < 3; axis++) {
        index[axis] = (int64_t)floor(box[axis].nominal) + shift[axis];
        first[axis] = (int64_t)floor(box[axis].low) + shift[axis];
        count[axis] = (int64_t)floor(box[axis].high) + shift[axis] - first[axis] + 1;
    }
    Texel texel = tap(lookup, level, index, filter);
    if (!is_narrow) {
        texel_worsen(&texel, LOOSE(TEXEL_CHOICE) | lookup->access->here);
        return texel;
    }
    const int64_t total = count[0] * count[1] * count[2];
    for (int64_t i = 0; i < total && total > 1; i++) {
        const int64_t at[] = {first[0] + i % count[0], first[1] + i / count[0] % count[1],
                              first[2] + i / count[0] / count[1]};
        const Texel other = tap(lookup, level, at, filter);
        texel_include(lookup->access, &texel, &other, REASON_TEXEL_CHOICE);
    }
    return texel;
}

static Texel blend(const Texel *first, const Texel *second, double weight) {
    Texel result = *first;
    for (uint32_t i = 0; i < 4; i++) {
        Value *a = &result.channels[i];
        const Value *b = &second->channels[i];
        a->nominal.real += (b->nominal.real - a->nominal.real) * weight;
        a->low.real += (b->low.real - a->low.real) * weight;
        a->high.real += (b->high.real - a->high.real) * weight;
        a->cause = cause_join(a->cause, b->cause);
    }
    return result;
}

// For float channels, where a cause is settled afterwards.
static void stretch(Texel *into, const Texel *other) {
    for (uint32_t i = 0; i < 4; i++) {
        Value *value = &into->channels[i];
        const Value *more = &other->channels[i];
        value->low.real = MIN(value->low.real, more->low.real);
        value->high.real = isnan(more->low.real + more->high.real)
                               ? INFINITY
                               : MAX(value->high.real, more->high.real);
        value->cause = cause_join(value->cause, more->cause);
    }
}

// The texels that any point of a box is blended from, each read once.
typedef struct {
    int64_t first[3], count[3];
    Texel texels[(MOST_TEXELS_ACROSS + 1) * (MOST_TEXELS_ACROSS + 1) * (MOST_TEXELS_ACROSS + 1)];
} Patch;

// Gives their number.
static int64_t read_patch(const Lookup *lookup, uint32_t level, const Interval box[3],
                          Patch *patch) {
    for (uint32_t axis = 0; axis < 3; axis++) {
        patch->first[axis] = (int64_t)floor(box[axis].low);
        patch->count[axis] =
            (int64_t)floor(box[axis].high) - patch->first[axis] + 1 + (axis < lookup->axes);
    }
    const int64_t *first = patch->first, *count = patch->count;
    int64_t next = 0;
    for (int64_t z = first[2]; z < first[2] + count[2]; z++)
        for (int64_t y = first[1]; y < first[1] + count[1]; y++)
            for (int64_t x = first[0]; x < first[0] + count[0]; x++)
                patch->texels[next++] = tap(lookup, level, (int64_t[]){x, y, z}, VK_FILTER_LINEAR);
    return next;
}

// "Texel Linear Filtering", one axis at a time. `row` counts through the axes already taken.
static Texel interpolate(const Patch *patch, const double point[3], uint32_t axes, int64_t row) {
    const uint32_t axis = axes - 1;
    const double below = floor(point[axis]), weight = point[axis] - below;
    row = row * patch->count[axis] + (int64_t)below - patch->first[axis];
    if (axis == 0)
        return blend(&patch->texels[row], &patch->texels[row + 1], weight);
    const Texel first = interpolate(patch, point, axis, row);
    const Texel second = interpolate(patch, point, axis, row + 1);
    return blend(&first, &second, weight);
}

static bool is_floating(const Format *format) {
    return format->numeric == NUMERIC_SFLOAT || format->numeric == NUMERIC_UFLOAT;
}

// The distance between a format's values, near the largest that was blended.
static double filter_step(const Format *format, uint32_t channel, double largest) {
    const uint32_t bits = format->bits[channel] - (format->numeric == NUMERIC_SNORM);
    if (!is_floating(format))
        return 1 / (double)((UINT64_C(1) << bits) - 1);
    const uint32_t fraction_bits = MIN(bits - 5 - (bits == 16), 20U);
    return largest / (double)(1U << fraction_bits);
}

// Vulkan gives the weights' precision but not the arithmetic's. Devices filter in as few bits as
// the format has, so each of `stages` blends may lose a step of it. `all` holds what was blended.
static void allow_filter_error(const Access *access, Texel *texel, const Texel *all,
                               uint32_t stages, bool is_own) {
    const Format *format = access->format;
    for (uint32_t i = 0; i < 4; i++) {
        Value *value = &texel->channels[i];
        const Value *among = &all->channels[i];
        const double largest = MAX(-among->low.real, among->high.real);
        const bool varies = among->low.real != among->high.real;
        // Even equal texels are scaled by the sum of the weights, which is 1 only nearly.
        const double step = i < format->channel_count && (is_floating(format) || varies)
                                ? filter_step(format, i, largest)
                                : largest * FIXED_FUNCTION_ERROR;
        value->cause = cause_join(value->cause, among->cause);
        if (!isfinite(largest + value->nominal.real))
            value->cause = cause_worsen(value->cause, LOOSE(FILTERING) | access->here);
        if (!cause_is_bounded(value->cause) || step == 0)
            continue;
        value->low.real -= stages * step;
        value->high.real += stages * step;
        value->cause = RANGE(FILTERING) | access->here | (value->cause & CAUSE_STICKY) |
                       (is_own ? CAUSE_OWN : 0);
    }
}

// The points of an interval between which a blend is linear: its ends, and each whole number.
static uint32_t knots_of(Interval interval, double *knots) {
    uint32_t count = 0;
    knots[count++] = interval.low;
    for (int64_t whole = (int64_t)floor(interval.low) + 1; (double)whole < interval.high; whole++)
        knots[count++] = (double)whole;
    if (interval.high > interval.low)
        knots[count++] = interval.high;
    return count;
}

static Texel filter_linear(const Lookup *lookup, uint32_t level) {
    const Access *access = lookup->access;
    Interval box[3];
    const bool is_narrow = texel_box(lookup, level, 0.5, box);
    double knots[3][MOST_TEXELS_ACROSS + 1], widest = 0;
    uint32_t count[3];
    for (uint32_t axis = 0; axis < 3; axis++) {
        box[axis] = is_narrow ? interval_hull(box[axis], interval_at(box[axis].nominal))
                              : interval_at(box[axis].nominal);
        count[axis] = knots_of(box[axis], knots[axis]);
        widest = MAX(widest, box[axis].high - box[axis].low);
    }
    Patch patch;
    const int64_t texels = read_patch(lookup, level, box, &patch);
    Texel texel = interpolate(&patch, (double[]){box[0].nominal, box[1].nominal, box[2].nominal},
                              lookup->axes, 0);
    texel_worsen(&texel, is_narrow ? 0 : LOOSE(TEXEL_CHOICE) | access->here);
    // A device may weigh comparisons in a way of its own.
    for (int64_t i = 0; lookup->reference && i < texels; i++)
        texel_include(access, &texel, &patch.texels[i], REASON_FILTERING);
    if (lookup->reference)
        return texel;

    Texel all = patch.texels[0];
    for (int64_t i = 0; i < texels; i++)
        stretch(&all, &patch.texels[i]);
    for (uint32_t i = 0; i < count[0] * count[1] * count[2]; i++) {
        const double point[] = {knots[0][i % count[0]], knots[1][i / count[0] % count[1]],
                                knots[2][i / count[0] / count[1]]};
        const Texel blended = interpolate(&patch, point, lookup->axes, 0);
        stretch(&texel, &blended);
    }
    const uint32_t bits = access->wave->machine->options->profile->sub_texel_bits;
    allow_filter_error(access, &texel, &all, lookup->axes, widest * (1 << bits) < 3);
    return texel;
}

static Texel filter_level(const Lookup *lookup, uint32_t level, VkFilter filter) {
    if (filter == VK_FILTER_LINEAR && !format_is_integer(lookup->access->format))
        return filter_linear(lookup, level);
    Interval box[3];
    const bool is_narrow = texel_box(lookup, level, 0, box);
    Texel texel = pick(lookup, level, box, is_narrow, (int64_t[3]){}, VK_FILTER_NEAREST);
    if (filter == VK_FILTER_LINEAR)
        texel_worsen(&texel, POISON(UNDEFINED_OPERAND) | lookup->access->here);
    return texel;
}

// --- Across levels

// "Image Level(s) Selection" and "Texel Mipmap Filtering", for one filter.
static Texel filter_levels(const Lookup *lookup, Interval lod, VkFilter filter) {
    const Access *access = lookup->access;
    const Interval depth = interval_clamped(lod, 0, access->image->levels - 1);
    if (access->sampler->mipmap_mode == VK_SAMPLER_MIPMAP_MODE_NEAREST ||
        format_is_integer(access->format) || depth.high == 0) {
        const uint32_t nominal = (uint32_t)(ceil(depth.nominal + 0.5) - 1);
        Texel texel = filter_level(lookup, nominal, filter);
        for (uint32_t level = (uint32_t)(ceil(depth.low + 0.5) - 1); level <= depth.high + 0.5;
             level++) {
            if (level == nominal)
                continue;
            const Texel other = filter_level(lookup, level, filter);
            texel_include(access, &texel, &other, REASON_LEVEL_OF_DETAIL);
        }
        return texel;
    }
    Texel levels[MOST_LEVELS + 1];
    const uint32_t first = (uint32_t)depth.low, last = (uint32_t)ceil(depth.high);
    Texel all = levels[first] = filter_level(lookup, first, filter);
    for (uint32_t level = first + 1; level <= last; level++) {
        levels[level] = filter_level(lookup, level, filter);
        texel_include(access, &all, &levels[level], REASON_LEVEL_OF_DETAIL);
    }
    if (first == last)
        return all;
    levels[last + 1] = levels[last];
    double knots[MOST_LEVELS + 2] = {depth.nominal};
    const uint32_t count = 1 + knots_of(depth, knots + 1);
    Texel texel = all;
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t level = (uint32_t)knots[i];
        const Texel blended = blend(&levels[level], &levels[level + 1], knots[i] - level);
        if (i == 0)
            texel = blended;
        stretch(&texel, &blended);
    }
    allow_filter_error(access, &texel, &all, 1, depth.low == depth.high);
    return texel;
}

static Texel filter(const Lookup *lookup, Interval lod) {
    const Sampler *sampler = lookup->access->sampler;
    if (sampler->mag_filter == sampler->min_filter)
        return filter_levels(lookup, lod, sampler->mag_filter);
    const bool magnifies = lod.nominal <= 0;
    Texel texel = filter_levels(lookup, lod, magnifies ? sampler->mag_filter : sampler->min_filter);
    // With depths to compare, either filter being linear frees the device to blend.
    if ((lod.low <= 0 && lod.high > 0) || lookup->reference) {
        const Texel other =
            filter_levels(lookup, lod, magnifies ? sampler->min_filter : sampler->mag_filter);
        texel_include(lookup->access, &texel, &other, REASON_LEVEL_OF_DETAIL);
    }
    return texel;
}

// "Texel Gathering"
static Texel gather(const Lookup *lookup, const ImageOperands *operands) {
    static const int64_t corners[4][3] = {{0, 1}, {1, 1}, {1, 0}, {0, 0}};
    const Access *access = lookup->access;
    const Whole component = image_integer(access->wave, operands->component, 0, access->lane);
    Texel result;
    for (uint32_t i = 0; i < 4; i++) {
        Lookup moved = *lookup;
        for (uint32_t axis = 0; operands->offsets && axis < 2; axis++)
            moved.offsets[axis] =
                image_integer(access->wave, operands->offsets, 2 * i + axis, access->lane).nominal;
        Interval box[3];
        const bool is_narrow = texel_box(&moved, 0, 0.5, box);
        result.channels[i] =
            pick(&moved, 0, box, is_narrow, corners[operands->offsets ? 3 : i], VK_FILTER_LINEAR)
                .channels[component.nominal & 3];
    }
    if (component.cause || (uint64_t)component.nominal > 3)
        texel_worsen(&result, POISON(COMPONENT) | access->here);
    return result;
}

// --- The instructions

// Devices need only take offsets from -8 to 7.
static Cause read_offsets(const Sampling *sampling, Lookup *lookup) {
    Cause cause = 0;
    for (uint32_t axis = 0; axis < lookup->axes; axis++) {
        const Whole offset =
            image_integer(sampling->wave, sampling->operands.offset, axis, lookup->access->lane);
        lookup->offsets[axis] = offset.nominal;
        if (offset.cause || offset.nominal < -8 || offset.nominal > 7)
            cause = cause_worsen(MAX(cause, offset.cause),
                                 LOOSE(IMPLEMENTATION) | lookup->access->here);
    }
    return cause;
}

static Texel sample_lane(const Sampling *sampling, const Access *access) {
    const Coordinates *given = &sampling->coordinates[access->lane];
    const Op op = sampling->wave->instruction->op;
    const bool gathers = op == OP_ImageGather || op == OP_ImageDrefGather;
    const bool is_cube = access->image->dim == SpvDimCube && sampling->operands.axes == 3;
    const Sampler *sampler = access->sampler;
    const bool ignores_lod =
        gathers || sampler->max_lod == 0 ||
        (access->image->levels == 1 && sampler->mag_filter == sampler->min_filter);
    const Interval lod = ignores_lod
                             ? interval_at(0)
                             : level_clamped(sampling, access, level_of_detail(sampling, access));
    Lookup lookup = {access,
                     is_cube ? 2 : sampling->operands.axes,
                     {given->axes[0], given->axes[1], given->axes[2]},
                     .reference = sampling->operands.reference ? &given->reference : nullptr};
    Cause worst =
        MAX(read_offsets(sampling, &lookup), cause_is_bounded(given->cause) ? 0 : given->cause);
    FacePlace faces[6];
    const uint32_t face_count = is_cube ? cube_faces(given->axes, faces) : 1;
    const uint32_t per_layer = is_cube ? 6 : 1;
    const Interval layer =
        interval_clamped(given->layer, 0, MAX(access->image->layers / per_layer, 1) - 1);
    // A half may round either way.
    const int64_t first = (int64_t)ceil(layer.low - 0.5), last = (int64_t)floor(layer.high + 0.5);
    const bool is_wild = face_count > 3 || last - first >= MOST_TEXELS_ACROSS;
    if (is_wild)
        worst = cause_worsen(worst, LOOSE(TEXEL_CHOICE) | access->here);
    const int64_t layers = is_wild ? 1 : last - first + 1;
    Texel texel = {};
    for (int64_t i = 0; i < (is_wild ? 1 : layers * face_count); i++) {
        lookup.layer = (is_wild ? (int64_t)rint(layer.nominal)
                                : first + ((int64_t)rint(layer.nominal) - first + i) % layers) *
                       per_layer;
        if (is_cube) {
            lookup.layer += faces[i / layers].face;
            lookup.coordinates[0] = faces[i / layers].s;
            lookup.coordinates[1] = faces[i / layers].t;
        }
        const Texel own = gathers ? gather(&lookup, &sampling->operands) : filter(&lookup, lod);
        if (i == 0)
            texel = own;
        texel_include(access, &texel, &own, REASON_TEXEL_CHOICE);
    }
    for (uint32_t i = 0; i < 4; i++) {
        Cause *cause = &texel.channels[i].cause;
        *cause = worst ? worst : *cause;
        // Which texels are read may rest on arithmetic that a compiler can rearrange.
        *cause |= *cause ? given->cause & CAUSE_REARRANGED : 0;
    }
    return texel;
}

// The level that would be read, and the level of detail before it is clamped.
static Texel query_lane(const Sampling *sampling, const Access *access) {
    const Interval lod = level_of_detail(sampling, access);
    Interval level =
        interval_clamped(level_clamped(sampling, access, lod), 0, access->image->levels - 1);
    if (access->sampler->mipmap_mode == VK_SAMPLER_MIPMAP_MODE_NEAREST)
        level = interval_hull((Interval){ceil(level.nominal + 0.5) - 1, ceil(level.low + 0.5) - 1,
                                         floor(level.high + 0.5)},
                              level);
    const Cause range = RANGE(LEVEL_OF_DETAIL) | access->here;
    // Very large values "may be subject to implementation-specific maxima and minima".
    const bool is_vast = !(interval_size(lod).high < 15);
    return (Texel){
        {{{level.nominal}, {level.low}, {level.high}, level.low < level.high ? range : 0},
         is_vast
             ? value_of_real(fmax(lod.nominal, -FARTHEST), LOOSE(LEVEL_OF_DETAIL) | access->here)
             : (Value){{lod.nominal}, {lod.low}, {lod.high}, range | CAUSE_OWN}}};
}

void image_sample(Wave *wave, const Action *action) {
    Sampling sampling;
    sampling_begin(&sampling, wave, action);
    Access access = {};
    image_begin_result(wave);
    FOR_LANES (lane, wave->active) {
        Texel texel = texel_unknown(POISON(OUT_OF_BOUNDS) | wave->pool->here);
        Cause doubt;
        if (image_access(wave, lane, &access, &doubt)) {
            texel = wave->instruction->op == OP_ImageQueryLod ? query_lane(&sampling, &access)
                                                              : sample_lane(&sampling, &access);
            texel_worsen(&texel, doubt);
        }
        image_set_result(wave, lane, &texel);
    }
    image_end_result(wave, action);
}
