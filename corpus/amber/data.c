// The types of a script's data, laid out as Amber does, and the numbers that fill them.
#include "core/limits.h"
#include "core/text_file.h"
#include "corpus/amber/script.h"

#include <stdio.h>

enum { MAX_SCRIPT_BYTES = 2 * LIMIT_RESOURCE_BYTES, MAX_FIELDS = 1 << 12 };

// In the order of Scalar.
#define AMBERSCRIPT_SCALARS                                                                        \
    "- int8 uint8 int16 uint16 int32 uint32 int64 uint64 float16 float double"
#define VKSCRIPT_SCALARS                                                                           \
    "- int8_t uint8_t int16_t uint16_t int uint int64_t uint64_t - float double"
#define VKSCRIPT_PREFIXES "- i8 u8 i16 u16 i u i64 u64 - - d"

uint8_t *script_memory(Script *script, uint64_t size) {
    script->bytes += size;
    if (size > LIMIT_RESOURCE_BYTES || script->bytes > MAX_SCRIPT_BYTES)
        script_unsupported(script, "more than %d bytes in one buffer or draw, or %d in all,",
                           LIMIT_RESOURCE_BYTES, MAX_SCRIPT_BYTES);
    return arena_alloc(script->arena, size);
}

static uint32_t round_up(uint32_t size, uint32_t alignment) {
    return (size + alignment - 1) / alignment * alignment;
}

static const Format *format_of(Arena *arena, Scalar scalar, uint32_t components) {
    Text name = {};
    for (uint32_t i = 0; i < components; i++)
        text_append(arena, &name, "%c%u", "RGBA"[i], scalar_width(scalar));
    text_append(arena, &name, "_%s",
                scalar_is_float(scalar)    ? "SFLOAT"
                : scalar_is_signed(scalar) ? "SINT"
                                           : "UINT");
    return format_named(text_string(&name));
}

// A column of three takes the room of four; in std140, so does any matrix column or array element.
static DataType numeric_type(Script *script, const char *name, Scalar scalar, uint32_t columns,
                             uint32_t rows, bool is_padded) {
    const uint32_t column = scalar_size(scalar) * (is_padded || rows == 3 ? 4 : rows);
    DataType type = {name, .size = columns * column, .alignment = column};
    for (uint32_t i = 0; i < columns * rows; i++)
        LIST_PUSH(script->arena, &type.fields,
                  (DataField){i / rows * column + i % rows * scalar_size(scalar), scalar});
    type.format = columns == 1 ? format_of(script->arena, scalar, rows) : nullptr;
    return type;
}

static bool is_scalar_index(uint32_t index, const char *word) {
    return index != NONE && word[0] != '-';
}

bool type_of_amberscript(Script *script, const char *name, bool std140, DataType *type) {
    const bool is_array = strstr(name, "[]") != nullptr;
    char inner[16] = "", columns = '1', rows = '1';
    if (starts_with(name, "mat"))
        sscanf(name, "mat%cx%c<%15[a-z0-9]>", &columns, &rows, inner);
    else if (starts_with(name, "vec"))
        sscanf(name, "vec%c<%15[a-z0-9]>", &rows, inner);
    else
        sscanf(name, "%15[a-z0-9_]", inner);
    const uint32_t scalar = word_index(inner, AMBERSCRIPT_SCALARS);
    if (scalar == NONE || columns < '1' || columns > '4' || rows < '1' || rows > '4')
        return false;
    *type = numeric_type(script, name, (Scalar)scalar, (uint32_t)(columns - '0'),
                         (uint32_t)(rows - '0'), std140 && (is_array || columns > '1'));
    return true;
}

DataType type_of_vkscript(Script *script, const char *name, bool std140) {
    uint32_t scalar = word_index(name, VKSCRIPT_SCALARS);
    if (is_scalar_index(scalar, name))
        return numeric_type(script, name, (Scalar)scalar, 1, 1, false);
    const char *shape = strstr(name, "vec") ? strstr(name, "vec") : strstr(name, "mat");
    if (shape) {
        const char *prefix = arena_strndup(script->arena, name, (size_t)(shape - name));
        scalar = prefix[0] ? word_index(prefix, VKSCRIPT_PREFIXES) : SCALAR_F32;
        const uint32_t first = shape[3] ? (uint32_t)(shape[3] - '0') : 4;
        const uint32_t second = shape[3] && shape[4] == 'x' ? (uint32_t)(shape[5] - '0') : first;
        const bool is_matrix = shape[0] == 'm';
        if (is_scalar_index(scalar, name) && first - 2 <= 2 && second - 2 <= 2)
            return numeric_type(script, name, (Scalar)scalar, is_matrix ? first : 1, second,
                                std140 && is_matrix);
    }
    script_error(script, "'%s' is not a type", name);
}

// The numbers are the channels' own bits, in the order that they lie; a packed texel takes one.
DataType type_of_format(Script *script, const char *name) {
    const Format *format = format_named(name);
    if (!format)
        script_unsupported(script, "the format %s", name);
    const bool is_signed = format->numeric == NUMERIC_SNORM || format->numeric == NUMERIC_SINT;
    const bool is_packed = strstr(format->name, "PACK") != nullptr;
    const Scalar scalar = is_packed ? scalar_integer(8U * format->size, false)
                          : format->numeric == NUMERIC_SFLOAT
                              ? scalar_float(format->bits[0])
                              : scalar_integer(format->bits[0], is_signed);
    DataType type =
        numeric_type(script, name, scalar, 1, is_packed ? 1 : format->channel_count, false);
    type.format = format;
    return type;
}

void type_add_member(Script *script, DataType *whole, const DataType *member, uint32_t offset) {
    uint32_t end = 0;
    if (whole->fields.count) {
        const DataField last = whole->fields.items[whole->fields.count - 1];
        end = last.offset + scalar_size(last.scalar);
    }
    if (offset == NONE)
        offset = round_up(MAX(end, whole->size), member->alignment);
    if (offset < end || offset > LIMIT_VARIABLE_BYTES ||
        whole->fields.count + member->fields.count > MAX_FIELDS)
        script_error(script, "the member overlaps another, or the structure is too large");
    for (uint32_t i = 0; i < member->fields.count; i++)
        LIST_PUSH(
            script->arena, &whole->fields,
            (DataField){offset + member->fields.items[i].offset, member->fields.items[i].scalar});
    // What follows a vec3 may lie in its fourth place.
    const bool is_vec3 = member->fields.count == 3 && starts_with(member->name, "vec3");
    whole->size = offset + (is_vec3 ? member->size / 4 * 3 : member->size);
    whole->alignment = MAX(whole->alignment, member->alignment);
}

uint64_t type_field_offset(const DataType *type, uint64_t index) {
    return index / type->fields.count * type->size +
           type->fields.items[index % type->fields.count].offset;
}

Scalar type_field_scalar(const DataType *type, uint64_t index) {
    return type->fields.items[index % type->fields.count].scalar;
}

Bytes take_data(Script *script, const DataType *type, bool until_end) {
    LIST(uint64_t) values = {};
    while (until_end ? next_line(script) && !accept_word(script, "END") : line_has_more(script))
        LIST_PUSH(script->arena, &values, take_bits(script, type_field_scalar(type, values.count)));
    const uint64_t size =
        (uint64_t)(values.count + type->fields.count - 1) / type->fields.count * type->size;
    uint8_t *memory = script_memory(script, size);
    for (uint32_t i = 0; i < values.count; i++)
        scalar_store(type_field_scalar(type, i), memory + type_field_offset(type, i),
                     values.items[i]);
    return (Bytes){memory, size};
}

// Takes the first value and, if it `rises`, INC_BY and the step.
Bytes make_series(Script *script, const DataType *type, uint64_t elements, bool rises) {
    uint8_t *memory = script_memory(script, elements * type->size);
    const Scalar wide = scalar_is_float(type_field_scalar(type, 0)) ? SCALAR_F64 : SCALAR_I64;
    Number number = take_number(script);
    uint64_t value = 0, step = 0;
    if (!number_to_bits(number, wide, &value))
        value = scalar_from_double(wide, number.real);
    if (rises) {
        expect_word(script, "INC_BY");
        step = take_bits(script, wide);
    }
    for (uint64_t i = 0; i < elements * type->fields.count; i++) {
        const Scalar scalar = type_field_scalar(type, i);
        const double real = scalar_to_double(wide, value);
        const bool converts = scalar_is_float(scalar) || wide == SCALAR_F64;
        scalar_store(scalar, memory + type_field_offset(type, i),
                     converts ? script_real_bits(scalar, real) : value);
        if (rises)
            value = wide == SCALAR_F64
                        ? scalar_from_double(wide, real + scalar_to_double(wide, step))
                        : value + step;
    }
    return (Bytes){memory, elements * type->size};
}
