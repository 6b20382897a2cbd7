// Reads a script word by word, and says where it went wrong.
#include "core/text_file.h"
#include "corpus/amber/script.h"

#include <ctype.h>

#define SPACES " \t\f\v,()"

void script_failed(Script *script) {
    error_prefix(script->bailout.error, "line %u", script->line);
    longjmp(script->bailout.jump, 1);
}

void script_error(Script *script, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *message = arena_vprintf(script->arena, format, arguments);
    va_end(arguments);
    bail(&script->bailout, ERROR_INPUT, "line %u: %s", script->line, message);
}

void script_unsupported(Script *script, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *what = arena_vprintf(script->arena, format, arguments);
    va_end(arguments);
    bail(&script->bailout, ERROR_UNSUPPORTED, "line %u: %s is not supported", script->line, what);
}

bool line_has_more(Script *script) {
    for (;;) {
        script->at += strspn(script->at, SPACES);
        if (script->at[0] != '\\')
            break;
        char *after = script->at + 1 + strspn(script->at + 1, " \t");
        if (*after != '\n')
            break;
        script->at = after + 1;
        script->line++;
    }
    if (script->at[0] == '#')
        script->at = strchrnul(script->at, '\n');
    return script->at[0] && script->at[0] != '\n';
}

bool next_line(Script *script) {
    while (!line_has_more(script)) {
        if (!script->at[0])
            return false;
        script->at++;
        script->line++;
    }
    return true;
}

static size_t word_length(Script *script) {
    return line_has_more(script) ? strcspn(script->at, SPACES "\n#") : 0;
}

const char *take_word(Script *script, const char *what) {
    const size_t length = word_length(script);
    if (length == 0)
        script_error(script, "%s is missing", what);
    script->at += length;
    return arena_strndup(script->arena, script->at - length, length);
}

void end_line(Script *script) {
    if (line_has_more(script))
        script_error(script, "'%s' was not expected here", take_word(script, "a word"));
}

bool accept_word(Script *script, const char *word) {
    if (word_length(script) != strlen(word) || !starts_with(script->at, word))
        return false;
    script->at += strlen(word);
    return true;
}

void expect_word(Script *script, const char *word) {
    if (!accept_word(script, word))
        script_error(script, "%s was expected, not '%s'", word, take_word(script, word));
}

uint32_t word_index(const char *word, const char *words) {
    for (uint32_t index = 0; *words; index++) {
        const size_t length = strcspn(words, " ");
        if (length == strlen(word) && starts_with(words, word))
            return index;
        words += length + (words[length] == ' ');
    }
    return NONE;
}

uint32_t take_choice(Script *script, const char *words) {
    const char *word = take_word(script, "a word");
    const uint32_t index = word_index(word, words);
    if (index == NONE)
        script_error(script, "'%s' is not one of: %s", word, words);
    return index;
}

bool number_is_next(Script *script) {
    return line_has_more(script) &&
           (isdigit((unsigned char)script->at[0]) || strchr("-+.", script->at[0]) ||
            (word_length(script) == 3 && strncasecmp(script->at, "nan", 3) == 0));
}

// Data can run to millions of numbers, so each is read where it lies.
Number take_number(Script *script) {
    if (!number_is_next(script))
        script_error(script, "a number was expected, not '%s'", take_word(script, "a number"));
    char *end = script->at + strcspn(script->at, SPACES "\n#%:/");
    const char after = *end;
    *end = '\0';
    Number number;
    if (!number_parse(script->at, &number))
        script_error(script, "'%s' is not a number", script->at);
    *end = after;
    script->at = end;
    // In a script, hexadecimal is a way to write an integer and not a float's bits.
    number.kind = number.kind == NUMBER_BITS ? NUMBER_INTEGER : number.kind;
    return number;
}

double take_real(Script *script) {
    return scalar_to_double(SCALAR_F64, take_bits(script, SCALAR_F64));
}

uint32_t take_count(Script *script) {
    const Number number = take_number(script);
    if (number.kind != NUMBER_INTEGER || number.bits > INT32_MAX)
        script_error(script, "a whole number from 0 to %d was expected", INT32_MAX);
    return (uint32_t)number.bits;
}

uint64_t script_real_bits(Scalar scalar, double value) {
    enum { DROPPED_BITS = 13 };
    if (scalar == SCALAR_F16)
        value = scalar_to_double(SCALAR_F32, scalar_from_double(SCALAR_F32, value) >>
                                                 DROPPED_BITS << DROPPED_BITS);
    return scalar_from_double(scalar, value);
}

// Amber cuts an integer down to its type.
uint64_t take_bits(Script *script, Scalar scalar) {
    if (scalar == SCALAR_F16)
        return script_real_bits(scalar, take_real(script));
    const Number number = take_number(script);
    uint64_t bits;
    if (!number_to_bits(number, scalar_is_float(scalar) ? scalar : SCALAR_U64, &bits))
        script_error(script, "%s cannot hold %g", scalar_name(scalar), number.real);
    return bits & scalar_mask(scalar);
}

char *take_lines_until(Script *script, const char *end) {
    end_line(script);
    const bool is_word = isalpha((unsigned char)end[0]);
    char *start = script->at + (script->at[0] == '\n');
    while (script->at[0]) {
        char *line = script->at + 1;
        script->line++;
        script->at = line + (is_word ? strspn(line, " \t") : 0);
        // GLSL's attributes start with two brackets.
        if (starts_with(script->at, end) &&
            (is_word ? strcspn(script->at, SPACES "\n#") == strlen(end) : line[1] != '['))
            return arena_strndup(script->arena, start, (size_t)(line - start));
        script->at = strchrnul(script->at, '\n');
    }
    if (is_word)
        script_error(script, "%s is missing", end);
    return arena_strdup(script->arena, start);
}
