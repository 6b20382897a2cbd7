// Picks the handler for an image instruction, answers queries, and ends a draw. images/ has the
// rest.
#include "backends/reference/image.h"

#include "backends/reference/images/images.h"
#include "core/record.h"

// OpSampledImage puts a sampler into a handle, and OpImage takes it out.
static void combine_handles(Wave *wave) {
    const Column *images = wave_operand(wave, 0)[0];
    const Column *samplers =
        wave->instruction->op == OP_SampledImage ? wave_operand(wave, 1)[0] : nullptr;
    Column *handles = wave->machine->results[0] = column_new(wave->pool, SCALAR_U64);
    FOR_LANES (lane, wave->active) {
        const uint32_t sampler = samplers ? handle_sampler(samplers->nominal.bits[lane]) : NONE;
        const Cause cause =
            cause_join(column_cause(images, lane), samplers ? column_cause(samplers, lane) : 0);
        column_set(
            wave->pool, handles, lane,
            value_of_bits(handle_of(handle_image(images->nominal.bits[lane]), sampler), cause));
    }
}

static Texel size_at(const Access *access, const ImageOperands *operands, int64_t level) {
    const Image *image = access->image;
    const bool is_cube = image->dim == SpvDimCube;
    const uint32_t extents[] = {image->width, image->height, image->depth};
    const uint32_t axes = is_cube ? 2 : operands->axes;
    Texel size = texel_unknown(0);
    for (uint32_t axis = 0; axis < MIN(axes, COUNT_OF(extents)); axis++)
        size.channels[axis] = value_of_bits(image_level_extent(extents[axis], (uint32_t)level), 0);
    size.channels[axes] = value_of_bits(image->layers / (is_cube ? 6 : 1), 0);
    return size;
}

static Texel answer(const Access *access, const ImageOperands *operands) {
    const Op op = access->wave->instruction->op;
    if (op == OP_ImageQueryLevels || op == OP_ImageQuerySamples)
        return (Texel){{value_of_bits(
            op == OP_ImageQueryLevels ? access->image->levels : access->image->samples, 0)}};
    const Whole level = image_integer(access->wave, operands->lod, 0, access->lane);
    Texel size = size_at(access, operands, level.nominal);
    if (level.cause)
        texel_worsen(&size, cause_worsen(level.cause, LOOSE(INEXACT_INDEX) | access->here));
    else if ((uint64_t)level.nominal >= access->image->levels)
        texel_worsen(&size, POISON(UNDEFINED_OPERAND) | access->here);
    return size;
}

static void query(Wave *wave) {
    const ImageOperands operands = image_operands(wave);
    Access access = {};
    image_begin_result(wave);
    FOR_LANES (lane, wave->active) {
        Cause doubt;
        if (!image_access(wave, lane, &access, &doubt))
            continue;
        Texel result = answer(&access, &operands);
        texel_worsen(&result, doubt);
        image_set_result(wave, lane, &result);
    }
}

void interpret_image(Wave *wave, const Action *action) {
    switch (action->instruction->op) {
    case OP_SampledImage:
    case OP_Image: combine_handles(wave); break;
    case OP_ImageQuerySizeLod:
    case OP_ImageQuerySize:
    case OP_ImageQueryLevels:
    case OP_ImageQuerySamples: query(wave); break;
    case OP_ImageFetch:
    case OP_ImageRead: image_fetch(wave, action); break;
    case OP_ImageWrite: image_write(wave, action); break;
    case OP_ImageTexelPointer: image_texel_pointer(wave, action); break;
    default: image_sample(wave, action);
    }
}

// The outputs at one location of a record, and who wrote them. What was not written is undefined.
static Texel output_texel(Machine *machine, const Format *format, uint32_t at, Writer *writer) {
    Storage *records = &machine->storages[machine->step->source];
    Texel texel = texel_unknown(POISON(UNINITIALISED) | cause_at(NONE));
    for (uint32_t i = 0; i < format->channel_count; i++) {
        uint32_t covers;
        const Shadow *shadow = storage_shadow(machine->arena, records, at + 4 * i, false, &covers);
        if (!shadow->written)
            continue;
        *writer = (Writer){writer->lane, shadow->store, shadow->shader};
        const Cause here = cause_at(shadow->store);
        const Value word = storage_read(records, at + 4 * i, SCALAR_U32, here);
        texel.channels[i] = format_is_integer(format) ? word : word_to_real(SCALAR_F32, word, here);
    }
    return texel;
}

void machine_resolve(Machine *machine) {
    const Step *step = machine->step;
    const Resource *records = &machine->test_case->resources.items[step->source];
    const Image *image = &machine->test_case->resources.items[step->target].image;
    const Format *format = format_find(image->format);
    const Step draw = {.extent = {(image->width + 1) & ~1U}};
    const uint64_t location = RECORD_LOCATIONS + (uint64_t)step->location * RECORD_LOCATION_BYTES;
    Storage *target = &machine->storages[step->target];
    if (location + RECORD_LOCATION_BYTES > records->lane_stride)
        return;
    for (uint32_t pixel = 0; pixel < image->width * image->height; pixel++) {
        Writer writer = {step_pixel_lane(&draw, pixel % image->width, pixel / image->width), NONE,
                         0};
        const uint64_t record = (uint64_t)writer.lane * records->lane_stride;
        if (record + records->lane_stride > records->data.size)
            return;
        const Value kept = storage_read(&machine->storages[step->source],
                                        (uint32_t)record + RECORD_COVERED, SCALAR_U32, 0);
        if (!kept.nominal.integer && !kept.cause)
            continue;
        const Texel texel = output_texel(machine, format, (uint32_t)(record + location), &writer);
        TexelWord words[4];
        const uint32_t count = texel_encode(format, &texel, cause_at(writer.store), words);
        for (uint32_t i = 0; i < count; i++) {
            const uint32_t at = pixel * format->size + words[i].offset;
            Value word = words[i].word;
            word.nominal.integer = scalar_load(words[i].scalar, target->data + at);
            word.cause = cause_worsen(word.cause, kept.cause);
            storage_write(machine->arena, target, at, words[i].scalar, word, writer);
        }
    }
}
