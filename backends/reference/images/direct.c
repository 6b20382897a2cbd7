// The instructions that name a texel by integers: fetch, read, write and texel pointer.
#include "backends/reference/images/images.h"

enum { X, Y, Z, LAYER, SAMPLE, LEVEL, INDEX_COUNT };
enum { MOST_CANDIDATES = 16 };

typedef struct {
    Whole indices[INDEX_COUNT];
    Cause cause; // the worst of them
} TexelRange;

static Whole whole_sum(Whole a, Whole b) {
    return (Whole){a.nominal + b.nominal, a.low + b.low, a.high + b.high,
                   cause_join(a.cause, b.cause)};
}

static Whole whole_at(int64_t value) {
    return (Whole){value, value, value, 0};
}

static TexelRange find_range(const Access *access, const ImageOperands *operands) {
    const Wave *wave = access->wave;
    const uint64_t lane = access->lane;
    // A cube's third coordinate counts its faces and layers together.
    const bool is_cube = access->image->dim == SpvDimCube;
    const uint32_t axes = is_cube ? 2 : operands->axes;
    TexelRange range = {};
    for (uint32_t axis = 0; axis < axes; axis++)
        range.indices[axis] = whole_sum(image_integer(wave, 1, axis, lane),
                                        image_integer(wave, operands->offset, axis, lane));
    if (operands->is_arrayed || is_cube)
        range.indices[LAYER] = image_integer(wave, 1, axes, lane);
    if (access->image->dim == SpvDimSubpassData) {
        uint32_t x, y;
        step_lane_pixel(wave->machine->step, wave->numbers[lane], &x, &y);
        range.indices[X] = whole_sum(range.indices[X], whole_at(x));
        range.indices[Y] = whole_sum(range.indices[Y], whole_at(y));
    }
    range.indices[SAMPLE] = image_integer(wave, operands->sample, 0, lane);
    range.indices[LEVEL] = image_integer(wave, operands->lod, 0, lane);
    for (uint32_t i = 0; i < INDEX_COUNT; i++)
        range.cause = cause_join(range.cause, range.indices[i].cause);
    return range;
}

typedef enum { AT_NOMINAL, AT_LOW, AT_HIGH } End;

static bool offset_of(const Access *access, const int64_t at[INDEX_COUNT], uint32_t *offset) {
    const TexelPlace place = {{at[X], at[Y], at[Z]}, at[LAYER], at[SAMPLE], at[LEVEL]};
    return texel_offset(access, &place, offset);
}

static bool offset_at(const Access *access, const TexelRange *range, End end, uint32_t *offset) {
    int64_t at[INDEX_COUNT];
    for (uint32_t i = 0; i < INDEX_COUNT; i++) {
        const Whole *index = &range->indices[i];
        at[i] = end == AT_NOMINAL ? index->nominal : end == AT_LOW ? index->low : index->high;
    }
    return offset_of(access, at, offset);
}

// Faults unless every texel of the range is in bounds.
static bool find_texel(const Access *access, const TexelRange *range, uint32_t *offset) {
    const Lanes lane = lanes_only(access->lane);
    uint32_t ignored;
    if (cause_is_poison(range->cause)) {
        wave_fault(access->wave, lane, REASON_INDEX_POISON, true);
        return false;
    }
    const bool is_inside = offset_at(access, range, AT_NOMINAL, offset);
    if (is_inside && (!range->cause || (offset_at(access, range, AT_LOW, &ignored) &&
                                        offset_at(access, range, AT_HIGH, &ignored))))
        return true;
    wave_fault(access->wave, lane, REASON_OUT_OF_BOUNDS, !is_inside);
    return false;
}

static void include_range(const Access *access, const TexelRange *range, Texel *texel) {
    double count = 1;
    for (uint32_t i = 0; i < INDEX_COUNT; i++)
        count *= (double)(range->indices[i].high - range->indices[i].low + 1);
    if (count > MOST_CANDIDATES) {
        texel_worsen(texel, LOOSE(INEXACT_INDEX) | access->here);
        return;
    }
    for (int64_t candidate = 0; candidate < (int64_t)count; candidate++) {
        int64_t at[INDEX_COUNT], rest = candidate;
        for (uint32_t i = 0; i < INDEX_COUNT; i++) {
            const int64_t choices = range->indices[i].high - range->indices[i].low + 1;
            at[i] = range->indices[i].low + rest % choices;
            rest /= choices;
        }
        uint32_t offset;
        if (offset_of(access, at, &offset)) {
            const Texel other = texel_read(access, offset);
            texel_include(access, texel, &other, REASON_INEXACT_INDEX);
        }
    }
}

void image_fetch(Wave *wave, const Action *action) {
    const ImageOperands operands = image_operands(wave);
    Access access = {};
    image_begin_result(wave);
    FOR_LANES (lane, wave->active) {
        Texel texel = texel_unknown(POISON(OUT_OF_BOUNDS) | wave->pool->here);
        Cause doubt;
        uint32_t offset;
        if (image_access(wave, lane, &access, &doubt)) {
            const TexelRange range = find_range(&access, &operands);
            if (find_texel(&access, &range, &offset)) {
                texel = texel_read(&access, offset);
                if (range.cause)
                    include_range(&access, &range, &texel);
                texel_worsen(&texel, doubt);
            }
        }
        image_set_result(wave, lane, &texel);
    }
    image_end_result(wave, action);
}

// Where a write or an atomic goes must be beyond doubt.
static bool is_settled(const Access *access, Cause cause) {
    if (cause)
        wave_fault(access->wave, lanes_only(access->lane),
                   cause_is_poison(cause) ? REASON_INDEX_POISON : REASON_INEXACT_INDEX,
                   cause_is_poison(cause));
    return !cause_is_poison(cause);
}

static Texel texel_operand(const Access *access, const Reals *reals, uint32_t operand) {
    const Wave *wave = access->wave;
    const Type *type = wave_operand_type(wave, operand);
    Texel texel = texel_unknown(POISON(COMPONENT) | access->here);
    if (scalar_is_float(type->scalar) == format_is_integer(access->format))
        return texel;
    for (uint32_t i = 0; i < MIN(type->leaf_count, 4); i++)
        texel.channels[i] = column_get(
            reals->leaves[i] ? reals->leaves[i] : wave_operand(wave, operand)[i], access->lane);
    return texel;
}

// "If the coordinates are out of bounds, the write is discarded."
void image_write(Wave *wave, const Action *action) {
    const ImageOperands operands = image_operands(wave);
    const Reals reals = image_reals(wave, action, operands.texel);
    Access access = {};
    FOR_LANES (lane, wave->active & (~wave->helpers | wave->maybe_helpers)) {
        Cause doubt;
        uint32_t offset;
        if (!image_access(wave, lane, &access, &doubt))
            continue;
        const TexelRange range = find_range(&access, &operands);
        if (!is_settled(&access, cause_join(range.cause, doubt)) ||
            !offset_at(&access, &range, AT_NOMINAL, &offset))
            continue;
        const Texel texel = texel_operand(&access, &reals, operands.texel);
        TexelWord words[4];
        const uint32_t count = texel_encode(access.format, &texel, access.here, words);
        for (uint32_t i = 0; i < count; i++)
            wave_store_lane(
                wave, lane,
                (Place){&wave->machine->storages[access.resource], offset + words[i].offset},
                words[i].scalar, words[i].word);
    }
}

void image_texel_pointer(Wave *wave, const Action *action) {
    (void)action;
    const ImageOperands operands = image_operands(wave);
    Column *pointers = wave->machine->results[0] = column_new(wave->pool, SCALAR_U64);
    Access access = {};
    FOR_LANES (lane, wave->active) {
        Value pointer = value_of_bits(0, POISON(OUT_OF_BOUNDS) | wave->pool->here);
        Cause doubt;
        uint32_t offset;
        if (image_access(wave, lane, &access, &doubt)) {
            const TexelRange range = find_range(&access, &operands);
            if (is_settled(&access, cause_join(range.cause, doubt)) &&
                offset_at(&access, &range, AT_NOMINAL, &offset))
                pointer = value_of_bits(device_address(access.resource, offset), 0);
        }
        column_set(wave->pool, pointers, lane, pointer);
    }
}
