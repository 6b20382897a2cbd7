// Where a texel lies, and how it is converted on its way from and to memory.
#include "backends/reference/images/images.h"
#include "core/resolve.h"

static constexpr uint64_t TEXEL_WORK = 16; // for reading one, in Pool.work
// No bound is given for sRGB. This is what Direct3D allows, in steps of the encoded value.
static const double SRGB_ERROR = 0.6;
static const double LEAST_NORMAL_HALF = 0x1p-14, GREATEST_HALF = 65504;

bool texel_offset(const Access *access, const TexelPlace *place, uint32_t *offset) {
    const Image *image = access->image;
    if ((uint64_t)place->level >= image->levels)
        return false;
    const uint32_t level = (uint32_t)place->level;
    const int64_t indices[] = {place->layer, place->position[2], place->position[1],
                               place->position[0], place->sample};
    const uint32_t counts[] = {image->layers, image_level_extent(image->depth, level),
                               image_level_extent(image->height, level),
                               image_level_extent(image->width, level), image->samples};
    uint64_t index = 0;
    for (uint32_t i = 0; i < COUNT_OF(counts); i++) {
        if ((uint64_t)indices[i] >= counts[i])
            return false;
        index = index * counts[i] + (uint64_t)indices[i];
    }
    *offset =
        (uint32_t)((level ? image_level_offset(image, level) : 0) + index * access->format->size);
    return true;
}

Texel texel_unknown(Cause cause) {
    const Value unknown = value_of_bits(0, cause);
    return (Texel){{unknown, unknown, unknown, unknown}};
}

void texel_worsen(Texel *texel, Cause cause) {
    for (uint32_t i = 0; i < 4 && cause; i++)
        texel->channels[i].cause = cause_worsen(texel->channels[i].cause, cause);
}

void texel_include(const Access *access, Texel *into, const Texel *other, Reason reason) {
    const Scalar scalar = format_is_integer(access->format) ? SCALAR_I64 : SCALAR_F32;
    for (uint32_t i = 0; i < 4; i++)
        into->channels[i] =
            value_either(scalar, into->channels[i], other->channels[i], reason, access->here);
}

Texel texel_completed(const Format *format, Texel texel) {
    for (uint32_t i = format->channel_count; i < 4; i++)
        texel.channels[i] =
            format_is_integer(format) ? value_of_bits(i == 3, 0) : value_of_real(i == 3, 0);
    return texel;
}

static bool is_packed(const Format *format) {
    return format->bits[0] % 8 != 0;
}

static bool is_signed(const Format *format) {
    return format->numeric == NUMERIC_SNORM || format->numeric == NUMERIC_SINT;
}

static Scalar word_scalar(const Format *format) {
    return is_packed(format)                   ? scalar_integer(8U * format->size, false)
           : format->numeric == NUMERIC_SFLOAT ? scalar_float(format->bits[0])
                                               : scalar_integer(format->bits[0], is_signed(format));
}

static Value ranged(double nominal, double low, double high, Cause inherited, Cause here) {
    const Cause own = low < high ? RANGE(TEXEL_CONVERSION) | CAUSE_OWN | here : 0;
    return (Value){
        {nominal}, {low}, {high}, cause_is_point(inherited) ? own | inherited : inherited};
}

// --- "Texel Decode"

static double decoded(const Format *format, uint32_t channel, uint64_t word) {
    uint8_t texel[32];
    scalar_store(word_scalar(format), texel + (is_packed(format) ? 0 : format->shift[channel] / 8),
                 word);
    return texel_value(format, texel, channel);
}

static Value decode_integer(const Format *format, uint32_t channel, Value word, Cause here) {
    const Scalar scalar = word_scalar(format);
    if (is_packed(format))
        return value_of_bits((uint64_t)decoded(format, channel, word.nominal.integer),
                             value_scrambled(word, here));
    if (!word.cause || scalar_size(scalar) < 4)
        word = value_as_range(scalar, word);
    Bound *const ends[] = {&word.nominal, &word.low, &word.high};
    for (uint32_t i = 0; i < COUNT_OF(ends) && is_signed(format); i++)
        ends[i]->integer = (uint64_t)scalar_sign_extend(scalar, ends[i]->integer);
    return word;
}

static Value decode_real(const Format *format, uint32_t channel, Value word, Cause here) {
    const Scalar scalar = word_scalar(format);
    Value real = format->numeric == NUMERIC_SFLOAT
                     ? word_to_real(scalar, word, here)
                     : value_of_real(decoded(format, channel, word.nominal.integer),
                                     word.cause ? value_scrambled(word, here) : 0);
    const double nominal = real.nominal.real;
    if (format->numeric != NUMERIC_SFLOAT && word.cause && cause_is_bounded(word.cause) &&
        !is_packed(format)) {
        const Value range = value_as_range(scalar, word);
        const double low = decoded(format, channel, range.low.integer);
        const double high = decoded(format, channel, range.high.integer);
        if (low <= high)
            real = (Value){{nominal}, {low}, {high}, range.cause & ~(Cause)CAUSE_OWN};
    }
    double low = real.low.real, high = real.high.real;
    if (!cause_is_bounded(real.cause) || format->bits[channel] == 32)
        return real;
    if (format->numeric == NUMERIC_SFLOAT || format->numeric == NUMERIC_UFLOAT) {
        low = low > 0 && low < LEAST_NORMAL_HALF ? 0 : low;
        high = high < 0 && high > -LEAST_NORMAL_HALF ? 0 : high;
    } else if (low != high || low != rint(low)) { // 0, 1 and -1 are exact
        // Nowhere does the sRGB curve rise by more than this for one step.
        const bool is_curved = format->numeric == NUMERIC_SRGB && channel < 3;
        const double error = is_curved ? SRGB_ERROR / 255 * (0.08 + 2.2 * sqrt(high))
                                       : fmax(-low, high) * FIXED_FUNCTION_ERROR;
        low -= error;
        high += error;
    }
    return ranged(nominal, low, high, real.cause, here);
}

Texel texel_read(const Access *access, uint32_t offset) {
    const Format *format = access->format;
    const Scalar scalar = word_scalar(format);
    Storage *storage = &access->wave->machine->storages[access->resource];
    Texel texel;
    access->wave->pool->work += TEXEL_WORK;
    for (uint32_t i = 0; i < format->channel_count; i++) {
        const uint32_t at = offset + (is_packed(format) ? 0 : format->shift[i] / 8U);
        if (storage->watched)
            wave_note_read(access->wave, access->lane, (Place){storage, at}, scalar_size(scalar),
                           0);
        const Value word = storage_read(storage, at, scalar, access->here);
        texel.channels[i] = format_is_integer(format)
                                ? decode_integer(format, i, word, access->here)
                                : decode_real(format, i, word, access->here);
    }
    return texel_completed(format, texel);
}

// --- "Texel Encode"

// An integer that a channel cannot hold is cut short by some devices and clamped by others.
static Value encode_integer(const Format *format, uint32_t channel, Value value, Cause here) {
    const uint32_t width = format->bits[channel];
    const uint64_t mask = UINT64_MAX >> (64 - width);
    const uint32_t least = is_signed(format) && width < 32 ? UINT32_MAX << (width - 1) : 0;
    if (width < 32) {
        value = value_as_range(SCALAR_U32, value);
        const uint32_t low = (uint32_t)value.low.integer - least;
        const uint32_t high = (uint32_t)value.high.integer - least;
        if (low > high || high > mask)
            value.cause = cause_worsen(value.cause, LOOSE(TEXEL_CONVERSION) | here);
    }
    return (Value){{.integer = value.nominal.integer & mask},
                   {.integer = value.low.integer & mask},
                   {.integer = value.high.integer & mask},
                   value.cause};
}

static Value encode_half(Value real, uint64_t nominal, Cause here) {
    const double low = real.low.real, high = real.high.real;
    if (!(fmax(-low, high) <= GREATEST_HALF))
        return value_of_bits(nominal, LOOSE(TEXEL_CONVERSION) | here);
    const double below = low > 0 && low < LEAST_NORMAL_HALF
                             ? 0
                             : round_down(low, step_at(low, 0x1p-10, LEAST_NORMAL_HALF));
    const double above = high < 0 && high > -LEAST_NORMAL_HALF
                             ? 0
                             : round_up(high, step_at(high, 0x1p-10, LEAST_NORMAL_HALF));
    return word_from_real(SCALAR_F16, ranged(scalar_to_double(SCALAR_F16, nominal), below, above,
                                             real.cause | CAUSE_EITHER_ZERO, here));
}

// Either of the two nearest integers will do.
static Value encode_fixed(const Format *format, uint32_t channel, Value real, uint64_t nominal,
                          Cause here) {
    const uint64_t mask = UINT64_MAX >> (64 - format->bits[channel]);
    const double most = (double)(mask >> is_signed(format));
    const bool is_curved = format->numeric == NUMERIC_SRGB && channel < 3;
    double ends[] = {real.low.real, real.high.real};
    for (uint32_t i = 0; i < 2; i++) {
        ends[i] = fmin(fmax(ends[i], is_signed(format) ? -1 : 0), 1);
        const double error = is_curved && ends[i] > 0 && ends[i] < 1 ? SRGB_ERROR - 0.5 : 0;
        const double scaled = (is_curved && ends[i] < 1 ? linear_to_srgb(ends[i]) : ends[i]) * most;
        ends[i] = i ? fmin(ceil(scaled + error), most) : fmax(floor(scaled - error), -most);
    }
    const Cause cause =
        RANGE(TEXEL_CONVERSION) | CAUSE_OWN | here | (real.cause & CAUSE_REARRANGED);
    return (Value){{.integer = nominal},
                   {.integer = (uint64_t)(int64_t)ends[0] & mask},
                   {.integer = (uint64_t)(int64_t)ends[1] & mask},
                   ends[0] < ends[1] ? cause : 0};
}

static Value encode_channel(const Format *format, uint32_t channel, Value value, Cause here) {
    if (format_is_integer(format))
        return encode_integer(format, channel, value, here);
    const uint64_t nominal = resolve_channel(
        format, channel, (uint32_t)scalar_from_double(SCALAR_F32, value.nominal.real));
    if (isnan(value.nominal.real))
        value.cause = cause_worsen(value.cause, LOOSE(TEXEL_CONVERSION) | here);
    if (!cause_is_bounded(value.cause))
        return value_of_bits(nominal, value.cause);
    if (format->numeric == NUMERIC_UFLOAT) {
        const double held = scalar_to_double(SCALAR_F16, nominal << (15 - format->bits[channel]));
        const bool is_exact = value.low.real == held && value.high.real == held &&
                              (held == 0 || held >= LEAST_NORMAL_HALF);
        return value_of_bits(nominal, is_exact ? 0 : LOOSE(TEXEL_CONVERSION) | here);
    }
    if (format->numeric != NUMERIC_SFLOAT)
        return encode_fixed(format, channel, value, nominal, here);
    if (format->bits[channel] == 16)
        return encode_half(value, nominal, here);
    value.cause |= CAUSE_EITHER_ZERO;
    return word_from_real(SCALAR_F32, value);
}

uint32_t texel_encode(const Format *format, const Texel *texel, Cause here, TexelWord words[4]) {
    Value packed = {};
    bool has_defined = false;
    for (uint32_t i = 0; i < format->channel_count; i++) {
        const Value word = encode_channel(format, i, texel->channels[i], here);
        words[i] = (TexelWord){format->shift[i] / 8U, word_scalar(format), word};
        has_defined |= !cause_is_poison(word.cause);
        if (is_packed(format))
            packed =
                value_of_bits(packed.nominal.integer | word.nominal.integer << format->shift[i],
                              MAX(packed.cause, value_scrambled(word, here)));
    }
    if (!is_packed(format))
        return format->channel_count;
    // One undefined channel does not make reading the others undefined.
    if (has_defined && cause_is_poison(packed.cause))
        packed.cause = LOOSE(TEXEL_CONVERSION) | here;
    words[0] = (TexelWord){0, word_scalar(format), packed};
    return 1;
}
