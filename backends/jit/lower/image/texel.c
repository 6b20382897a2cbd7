// Where a texel lies, and how its format holds it.
#include "backends/jit/lower/image/texture.h"

bool texture_is_integer(const Texture *texture) {
    return texture->format->numeric == NUMERIC_UINT || texture->format->numeric == NUMERIC_SINT;
}

static Value level_start(const Texture *texture, Value level) {
    const Image *image = texture->image;
    uint32_t *starts = NEW_ARRAY(texture->ir->arena, uint32_t, image->levels);
    for (uint32_t i = 0; i < image->levels; i++)
        starts[i] = (uint32_t)image_level_offset(image, i);
    return word_from_table(texture->ir, starts, image->levels, level);
}

Level texture_level(const Texture *texture, Value level) {
    Ir *ir = texture->ir;
    const Image *image = texture->image;
    const uint32_t extents[3] = {image->width, image->height, image->depth};
    if (image->levels == 1)
        level = IR_ZERO;
    Level result = {.start = level_start(texture, level)};
    for (int axis = 0; axis < 3; axis++)
        result.extent[axis] =
            extents[axis] == 1
                ? ir_int(ir, 1)
                : ir_with(ir, IR_UMAX, ir_shr(ir, ir_int(ir, extents[axis]), level), 1);
    return result;
}

Value texture_offset(const Texture *texture, const Level *level, const TexelPlace *place) {
    Ir *ir = texture->ir;
    Value index = place->layer ? place->layer : IR_ZERO;
    for (int axis = 3; axis-- > 0;) {
        index = ir_mul(ir, index, level->extent[axis]);
        index = place->position[axis] ? ir_add(ir, index, place->position[axis]) : index;
    }
    index = ir_with(ir, IR_MUL, index, texture->image->samples);
    index = place->sample ? ir_add(ir, index, place->sample) : index;
    return ir_add(ir, ir_with(ir, IR_MUL, index, texture->format->size), level->start);
}

static Value power(Ir *ir, Value x, float exponent) {
    const Floats singles = floats_plain(ir, SCALAR_F32);
    return single_exp2(&singles, ir_fmul(ir, single_log2(&singles, x), ir_float(ir, exponent)));
}

static Value from_srgb(Ir *ir, Value x) {
    const Value base = ir_fdiv(ir, ir_fadd(ir, x, ir_float(ir, 0.055F)), ir_float(ir, 1.055F));
    const Value curve = power(ir, base, 2.4F), line = ir_fdiv(ir, x, ir_float(ir, 12.92F));
    return ir_select(ir, ir_compare(ir, IR_FCOMPARE, x, GREATER, ir_float(ir, 0.04045F)), curve,
                     line);
}

static Value to_srgb(Ir *ir, Value x) {
    const Value curve =
        ir_fma(ir, power(ir, x, 1 / 2.4F), ir_float(ir, 1.055F), ir_float(ir, -0.055F));
    const Value line = ir_fmul(ir, x, ir_float(ir, 12.92F));
    return ir_select(ir, ir_compare(ir, IR_FCOMPARE, x, GREATER, ir_float(ir, 0.0031308F)), curve,
                     line);
}

// The small unsigned floats are an f16 without its sign and its lowest bits.
static Value decode(const Texture *texture, Value word, uint32_t channel, bool whole) {
    Ir *ir = texture->ir;
    const Numeric numeric = texture->format->numeric;
    const uint32_t width = texture->format->bits[channel];
    const bool is_signed = numeric == NUMERIC_SINT || numeric == NUMERIC_SNORM;
    const Value field =
        word_field(ir, word, texture->format->shift[channel] % 32, width, is_signed);
    switch (numeric) {
    case NUMERIC_UINT:
    case NUMERIC_SINT: return field;
    case NUMERIC_SFLOAT: return width == 16 ? ir_from_half(ir, field) : field;
    case NUMERIC_UFLOAT: return ir_from_half(ir, ir_with(ir, IR_SHL, field, 15 - width));
    default: {
        if (whole)
            return ir_from_int(ir, field);
        const Value x = single_from_normalised(ir, field, width, is_signed);
        return numeric == NUMERIC_SRGB && channel < 3 ? from_srgb(ir, x) : x;
    }
    }
}

static Value encode(const Texture *texture, Value x, uint32_t channel) {
    Ir *ir = texture->ir;
    const Numeric numeric = texture->format->numeric;
    const uint32_t width = texture->format->bits[channel];
    switch (numeric) {
    case NUMERIC_UINT:
    case NUMERIC_SINT: return word_field(ir, x, 0, width, false);
    case NUMERIC_SFLOAT: return width == 16 ? ir_unary(ir, IR_TO_HALF, ROUND_EVEN, x) : x;
    case NUMERIC_UFLOAT: {
        const Value half = ir_unary(ir, IR_TO_HALF, ROUND_ZERO, ir_fmax(ir, IR_ZERO, x));
        return word_field(ir, half, 15 - width, width, false);
    }
    default:
        return single_to_normalised(ir, numeric == NUMERIC_SRGB && channel < 3 ? to_srgb(ir, x) : x,
                                    width, numeric == NUMERIC_SNORM);
    }
}

static Access access_texel(const Texture *texture, Value offset) {
    Access access =
        lower_access(texture->lowering, (Bits){offset, texture->region}, texture->format->size);
    access.flags = texture->type->storage ? 0 : NODE_READ_ONLY;
    return access;
}

Texel texture_load(const Texture *texture, Value offset, bool whole) {
    Ir *ir = texture->ir;
    const Format *format = texture->format;
    const Access access = access_texel(texture, offset);
    const Value one = texture_is_integer(texture) ? ir_int(ir, 1) : ir_float(ir, 1);
    Texel texel = {{bits_of(IR_ZERO), bits_of(IR_ZERO), bits_of(IR_ZERO), bits_of(one)}};
    for (uint32_t i = 0; i < format->channel_count; i++) {
        const Value word = lower_load_word(texture->lowering, &access, format->shift[i] / 32 * 4);
        texel.channels[i] = format->bits[i] == 64
                                ? (Bits){word, lower_load_word(texture->lowering, &access, 4)}
                                : bits_of(decode(texture, word, i, whole));
    }
    return texel;
}

void texture_store(const Texture *texture, Value offset, const Texel *texel, Value mask) {
    Ir *ir = texture->ir;
    const Format *format = texture->format;
    Value words[4] = {IR_ZERO, IR_ZERO, IR_ZERO, IR_ZERO};
    for (uint32_t i = 0; i < format->channel_count; i++) {
        const Bits channel = texel->channels[i];
        if (format->bits[i] == 64) {
            words[0] = channel.low;
            words[1] = channel.high ? channel.high : IR_ZERO;
            continue;
        }
        Value *word = &words[format->shift[i] / 32];
        *word = ir_or(ir, *word,
                      ir_with(ir, IR_SHL, encode(texture, channel.low, i), format->shift[i] % 32));
    }
    const Access access = access_texel(texture, offset);
    for (uint32_t at = 0; at < format->size; at += 4)
        lower_store_bytes(texture->lowering, &access, at, MIN(format->size - at, 4U), words[at / 4],
                          mask);
}
