// Reads an image instruction's operands, and builds its result.
#include "backends/reference/images/images.h"

static constexpr uint64_t ACCESS_WORK = 16; // for one lane, in Pool.work

// Where the Image Operands mask lies, if the instruction can have one.
static uint32_t name_fixed_operands(Op op, ImageOperands *operands) {
    switch (op) {
    case OP_ImageSampleProjDrefImplicitLod:
    case OP_ImageSampleProjDrefExplicitLod: operands->is_projective = true; // fall through
    case OP_ImageSampleDrefImplicitLod:
    case OP_ImageSampleDrefExplicitLod:
    case OP_ImageDrefGather: operands->reference = 2; return 3;
    case OP_ImageSampleProjImplicitLod:
    case OP_ImageSampleProjExplicitLod: operands->is_projective = true; return 2;
    case OP_ImageGather: operands->component = 2; return 3;
    case OP_ImageWrite: operands->texel = 2; return 3;
    case OP_ImageTexelPointer: operands->sample = 2; return NONE;
    case OP_ImageQuerySizeLod: operands->lod = 1; return NONE;
    default: return 2;
    }
}

ImageOperands image_operands(const Wave *wave) {
    const Instruction *instruction = wave->instruction;
    const Type *type = wave_operand_type(wave, 0);
    const ImageType *image = type->kind == TYPE_POINTER ? &type->element->image : &type->image;
    ImageOperands found = {.axes = image->dim == SpvDim1D || image->dim == SpvDimBuffer ? 1
                                   : image->dim == SpvDim3D || image->dim == SpvDimCube ? 3
                                                                                        : 2,
                           .is_arrayed = image->arrayed};
    uint32_t next = name_fixed_operands(instruction->op, &found);
    const uint32_t mask = next < instruction->operand_count ? instruction->operands[next++] : 0;
    // In the order of the mask's bits: Bias, Lod, Grad, ConstOffset, Offset, and so on.
    uint32_t *const places[] = {&found.bias,   &found.lod,     &found.gradients, &found.offset,
                                &found.offset, &found.offsets, &found.sample,    &found.least_lod};
    for (uint32_t bit = 0; bit < COUNT_OF(places); bit++) {
        if (!(mask >> bit & 1))
            continue;
        *places[bit] = next;
        next += places[bit] == &found.gradients ? 2 : 1;
    }
    if (mask & SpvImageOperandsOffsetsMask)
        found.offsets = instruction->operand_count - 1U;
    return found;
}

bool image_access(Wave *wave, uint64_t lane, Access *access, Cause *doubt) {
    const Case *test_case = wave->machine->test_case;
    const Column *handles = wave_operand(wave, 0)[0];
    if (wave->instruction->op == OP_ImageTexelPointer) {
        const uint64_t region = handles->nominal.bits[lane] >> 32;
        const bool is_there = region < wave->machine->regions.count;
        access->resource =
            is_there ? handle_image(wave->machine->regions.items[region].handle) : NONE;
    } else {
        access->resource = handle_image(handles->nominal.bits[lane]);
    }
    const uint32_t sampler = handle_sampler(handles->nominal.bits[lane]);
    const Cause cause = column_cause(handles, lane);
    *doubt = cause ? cause_worsen(cause, LOOSE(INEXACT_INDEX) | wave->pool->here) : 0;
    if (cause_is_poison(cause) || access->resource >= test_case->resources.count ||
        test_case->resources.items[access->resource].kind != RESOURCE_IMAGE) {
        wave_fault(wave, lanes_only(lane), cause ? REASON_INDEX_POISON : REASON_OUT_OF_BOUNDS,
                   true);
        return false;
    }
    wave->pool->work += ACCESS_WORK;
    static const Sampler nearest = {};
    const Image *image = &test_case->resources.items[access->resource].image;
    *access =
        (Access){wave,
                 lane,
                 access->resource,
                 image,
                 access->image == image ? access->format : format_find(image->format),
                 sampler < test_case->resources.count ? &test_case->resources.items[sampler].sampler
                                                      : &nearest,
                 wave->pool->here};
    return true;
}

Reals image_reals(Wave *wave, const Action *action, uint32_t operand) {
    Reals reals = {};
    const Type *type = wave_operand_type(wave, operand);
    if (operand == 0 || !scalar_is_float(type->scalar))
        return reals;
    const bool same_type = action->rules && action->rules->environment.scalar == type->scalar;
    const Floats floats = {wave->pool,
                           same_type ? action->rules : wave_move_rules(wave, type->scalar)};
    for (uint32_t i = 0; i < MIN(type->leaf_count, 4); i++)
        reals.leaves[i] = reals_vet(floats, wave_operand(wave, operand)[i]);
    return reals;
}

Whole image_integer(const Wave *wave, uint32_t operand, uint32_t leaf, uint64_t lane) {
    const Type *type = wave_operand_type(wave, operand);
    if (operand == 0 || leaf >= type->leaf_count)
        return (Whole){};
    const Scalar scalar = type_leaf(type, leaf)->scalar;
    const Value value = column_get(wave_operand(wave, operand)[leaf], lane);
    const Value range = value_as_range(scalar, value);
    // Far beyond any image, and small enough to add.
    const int64_t far = INT64_C(1) << 40;
    int64_t ends[] = {scalar_sign_extend(scalar, value.nominal.integer),
                      scalar_sign_extend(scalar, range.low.integer),
                      scalar_sign_extend(scalar, range.high.integer)};
    for (uint32_t i = 0; i < COUNT_OF(ends); i++)
        ends[i] = MIN(MAX(ends[i], -far), far);
    const bool wraps = ends[1] > ends[2];
    return (Whole){ends[0], wraps ? -far : ends[1], wraps ? far : ends[2], value.cause};
}

void image_begin_result(Wave *wave) {
    const Type *type = wave_result_type(wave);
    for (uint32_t i = 0; i < type->leaf_count; i++) {
        wave->machine->results[i] = column_new(wave->pool, type->scalar);
        memset(&wave->machine->results[i]->nominal, 0, sizeof(Plane));
    }
}

void image_set_result(Wave *wave, uint64_t lane, const Texel *texel) {
    const Type *type = wave_result_type(wave);
    const uint64_t mask = scalar_is_float(type->scalar) ? UINT64_MAX : scalar_mask(type->scalar);
    for (uint32_t i = 0; i < MIN(type->leaf_count, 4); i++) {
        Value value = texel->channels[i];
        if (!scalar_is_float(type->scalar) && value.high.integer - value.low.integer > mask)
            value.cause = cause_worsen(value.cause, LOOSE(TEXEL_CHOICE) | wave->pool->here);
        value.nominal.integer &= mask;
        value.low.integer &= mask;
        value.high.integer &= mask;
        column_set(wave->pool, wave->machine->results[i], lane, value);
    }
}

void image_end_result(Wave *wave, const Action *action) {
    const Type *type = wave_result_type(wave);
    Column **results = wave->machine->results;
    for (uint32_t i = 0; scalar_is_float(type->scalar) && i < type->leaf_count; i++)
        results[i] = reals_round(wave_floats(wave, action), results[i]);
}
