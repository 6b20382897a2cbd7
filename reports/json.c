// JSON values for what Jansson does not take as it is: any bytes, and any scalar.
#include "reports/text.h"
#include "reports/verdict_report.h"

#include <inttypes.h>
#include <math.h>

json_t *real_json(double value) {
    if (isfinite(value))
        return json_real(value);
    return json_string(isnan(value) ? "nan" : value < 0 ? "-inf" : "inf");
}

json_t *scalar_json(Scalar scalar, uint64_t bits) {
    if (scalar == SCALAR_BOOL)
        return json_boolean(bits);
    if (scalar_is_float(scalar))
        return real_json(scalar_to_double(scalar, bits));
    if (scalar_is_signed(scalar))
        return json_integer(scalar_sign_extend(scalar, bits));
    return bits <= INT64_MAX ? json_integer((json_int_t)bits) : json_sprintf("%" PRIu64, bits);
}

json_t *text_json(const char *text) {
    if (!text)
        return json_null();
    json_t *string = json_string(text);
    if (string)
        return string;
    Arena *arena = arena_create();
    Text valid = {};
    while (*text) {
        const uint32_t size = utf8_character_size(text);
        text_append(arena, &valid, "%.*s", size ? (int)size : 3, size ? text : "\xef\xbf\xbd");
        text += MAX(size, 1U);
    }
    string = json_string(text_string(&valid));
    arena_destroy(arena);
    return string;
}

void json_set_count(json_t *object, const char *key, uint64_t count) {
    json_object_set_new(object, key, json_integer((json_int_t)count));
}

// ASCII, because JSON lets a string hold the C1 controls that a terminal obeys.
void json_print(FILE *out, json_t *document) {
    json_dumpf(document, out, JSON_ENSURE_ASCII | JSON_ENCODE_ANY);
    fputc('\n', out);
    json_decref(document);
}
