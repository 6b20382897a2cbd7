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
    return (index % size + size) % size;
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
    const Texel texel = texel_offset(lookup->access->image, place, &offset)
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

// The coordinates in texels. They are worked out in floats and then snap to subTexelPrecisionBits,
// which moves all but those that are on that grid already. False if they are too wide to follow.
static bool texel_box(const Lookup *lookup, uint32_t level, double shift, Interval box[3]) {
    const Access *access = lookup->access;
    const double step = ldexp(1, -(int)access->wave->machine->options->profile->sub_texel_bits);
    bool is_narrow = true;
    for (uint32_t axis = 0; axis < 3; axis++) {
        box[axis] = interval_at(0);
        if (axis >= lookup->axes)
            continue;
        const double scale =
            access->sampler->unnormalised ? 1 : (double)extent_at(access->image, axis, level);
        Interval u = interval_scaled(lookup->coordinates[axis], scale);
        const double size = interval_size(u).high;
        if (u.low != u.high || fmod(u.low, step) != 0 || size > 0x1p12 || lookup->offsets[axis])
            u = interval_widened(u, step + (size + scale) * 0x1p-22);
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

// "Texel Linear Filtering", one axis at a time. `all` grows to hold each texel that is read.
static Texel interpolate(const Lookup *lookup, uint32_t level, const double point[3], uint32_t axes,
                         int64_t index[3], Texel *all) {
    if (axes == 0) {
        const Texel texel = tap(lookup, level, index, VK_FILTER_LINEAR);
        texel_include(lookup->access, all, &texel, REASON_FILTERING);
        return texel;
    }
    const double below = floor(point[axes - 1]);
    index[axes - 1] = (int64_t)below;
    const Texel first = interpolate(lookup, level, point, axes - 1, index, all);
    index[axes - 1]++;
    const Texel second = interpolate(lookup, level, point, axes - 1, index, all);
    return blend(&first, &second, point[axes - 1] - below);
}

// Vulkan gives the weights' precision but not the arithmetic's. Devices filter in as few bits as
// the format has, so each of `stages` blends may lose a step of it. `all` holds what was blended.
static void allow_filter_error(const Access *access, Texel *texel, const Texel *all,
                               uint32_t stages, bool is_own) {
    const Format *format = access->format;
    const bool is_float = format->numeric == NUMERIC_SFLOAT || format->numeric == NUMERIC_UFLOAT;
    for (uint32_t i = 0; i < format->channel_count; i++) {
        Value *value = &texel->channels[i];
        const Value *among = &all->channels[i];
        const double largest = fmax(-among->low.real, among->high.real);
        const int bits = format->bits[i] - (format->numeric == NUMERIC_SNORM);
        const double step = is_float ? largest * fmax(ldexp(1, 5 + (bits == 16) - bits), 0x1p-20)
                            : among->low.real == among->high.real ? 0
                                                                  : 1 / (ldexp(1, bits) - 1);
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

static void include_blend(const Access *access, Texel *texel, Texel blended) {
    for (uint32_t i = 0; i < 4; i++)
        if (cause_is_point(blended.channels[i].cause) &&
            blended.channels[i].low.real < blended.channels[i].high.real)
            blended.channels[i].cause = RANGE(FILTERING) | access->here;
    texel_include(access, texel, &blended, REASON_FILTERING);
}

static Texel filter_linear(const Lookup *lookup, uint32_t level) {
    const Access *access = lookup->access;
    Interval box[3];
    const bool is_narrow = texel_box(lookup, level, 0.5, box);
    int64_t index[3] = {};
    Texel all = pick(lookup, level, box, is_narrow, index, VK_FILTER_LINEAR);
    const double nominal[] = {box[0].nominal, box[1].nominal, box[2].nominal};
    Texel texel = interpolate(lookup, level, nominal, lookup->axes, index, &all);
    double knots[3][MOST_TEXELS_ACROSS + 1], widest = 0;
    uint32_t count[3] = {};
    for (uint32_t axis = 0; axis < 3 && is_narrow; axis++) {
        count[axis] = knots_of(box[axis], knots[axis]);
        widest = fmax(widest, box[axis].high - box[axis].low);
    }
    for (uint32_t i = 0; i < count[0] * count[1] * count[2]; i++) {
        const double point[] = {knots[0][i % count[0]], knots[1][i / count[0] % count[1]],
                                knots[2][i / count[0] / count[1]]};
        include_blend(access, &texel, interpolate(lookup, level, point, lookup->axes, index, &all));
    }
    // A device may weigh comparisons in a way of its own.
    if (lookup->reference) {
        texel_include(access, &texel, &all, REASON_FILTERING);
        return texel;
    }
    const uint32_t bits = access->wave->machine->options->profile->sub_texel_bits;
    allow_filter_error(access, &texel, &all, lookup->axes, widest < ldexp(3, -(int)bits));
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
        include_blend(access, &texel, blended);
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
