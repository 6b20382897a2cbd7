// The disguises are words that only OpenCL kernels have, so no module of ours is mistaken for one.
#include "core/spirv_newer.h"

#include "core/spirv_tools.h"

#include <ctype.h>
#include <stdlib.h>

typedef struct {
    SpvOp opcode;
    uint32_t place; // of the word, in the instruction
    uint32_t number, disguise;
    const char *name, *disguise_name, *extension;
} Novelty;

enum { CAPABILITY, DEFAULT_MODE, DECORATION, RECONVERGENCE };

static const Novelty novelties[] = {
    [CAPABILITY] = {SpvOpCapability, 1, 6029, SpvCapabilityPipes, " FloatControls2", " Pipes",
                    "SPV_KHR_float_controls2"},
    [DEFAULT_MODE] = {SpvOpExecutionModeId, 2, 6028, SpvExecutionModeLocalSizeHintId,
                      " FPFastMathDefault", " LocalSizeHintId", nullptr},
    [DECORATION] = {SpvOpDecorate, 2, SpvDecorationFPFastMathMode, SpvDecorationMaxByteOffset,
                    " FPFastMathMode", " MaxByteOffset", nullptr},
    [RECONVERGENCE] = {SpvOpExecutionMode, 2, 6023, SpvExecutionModeContractionOff,
                       " MaximallyReconvergesKHR", " ContractionOff",
                       "SPV_KHR_maximal_reconvergence"},
};

static const char *const fast_math_names[] = {
    "NotNaN",       "NotInf",        "NSZ", "AllowRecip", "Fast", [16] = "AllowContract",
    "AllowReassoc", "AllowTransform"};

static const Novelty *novelty_of(const uint32_t *instruction) {
    for (const Novelty *each = novelties; each < novelties + COUNT_OF(novelties); each++)
        if ((instruction[0] & SpvOpCodeMask) == each->opcode &&
            instruction[0] >> SpvWordCountShift > each->place &&
            instruction[each->place] == each->number)
            return each;
    return nullptr;
}

// The instruction's length, or 0 if there is no whole one.
static uint32_t length_at(Words words, uint32_t at) {
    const uint32_t length = at < words.count ? words.data[at] >> SpvWordCountShift : 0;
    return length && length <= words.count - at ? length : 0;
}

const char *newer_extension(Words words) {
    for (uint32_t at = HEADER_WORDS; spirv_tools_is_old() && length_at(words, at);
         at += length_at(words, at)) {
        const Novelty *novelty = novelty_of(&words.data[at]);
        if (novelty && novelty->extension)
            return novelty->extension;
        if ((words.data[at] & SpvOpCodeMask) == SpvOpName ||
            (words.data[at] & SpvOpCodeMask) == SpvOpDecorate)
            break;
    }
    return nullptr;
}

static Words rewrite(Arena *arena, Words words, bool disguises) {
    if (!newer_extension(words))
        return words;
    uint32_t *data = NEW_ARRAY(arena, uint32_t, 2 * (size_t)words.count);
    uint32_t count = HEADER_WORDS;
    memcpy(data, words.data, HEADER_WORDS * sizeof *data);
    for (uint32_t at = HEADER_WORDS, length; (length = length_at(words, at)); at += length) {
        const Novelty *novelty = novelty_of(&words.data[at]);
        if (novelty && !disguises)
            continue;
        uint32_t *copy = memcpy(data + count, &words.data[at], length * sizeof *data);
        count += length;
        if (novelty)
            copy[novelty->place] = novelty->disguise;
        if (novelty == &novelties[DEFAULT_MODE]) { // its disguise has one more operand
            data[count++] = copy[length - 1];
            copy[0] += 1 << SpvWordCountShift;
        }
    }
    return (Words){data, count};
}

Words newer_left_out(Arena *arena, Words words) {
    return rewrite(arena, words, false);
}

Words newer_disguised(Arena *arena, Words words) {
    return rewrite(arena, words, true);
}

// The one whose name, or disguise, is the next word.
static const Novelty *novelty_at(const char *text, bool is_disguised) {
    for (const Novelty *each = novelties; *text == ' ' && each < novelties + COUNT_OF(novelties);
         each++) {
        const char *name = is_disguised ? each->disguise_name : each->name;
        if (strncmp(text, name, strlen(name)) == 0 && !isgraph((unsigned char)text[strlen(name)]))
            return each;
    }
    return nullptr;
}

// An unknown name is left for the assembler to refuse.
static const char *append_mask(Arena *arena, Text *out, const char *names) {
    uint32_t mask = 0;
    const char *at = names + strspn(names, " \t");
    for (size_t length; (length = strcspn(at, "| \t\n;")); at += length + (at[length] == '|')) {
        uint32_t bit = 0;
        while (bit < COUNT_OF(fast_math_names) &&
               !(fast_math_names[bit] && strlen(fast_math_names[bit]) == length &&
                 strncmp(at, fast_math_names[bit], length) == 0))
            bit++;
        if (bit == COUNT_OF(fast_math_names) && strncmp(at, "None", length) != 0)
            return names;
        mask |= bit < COUNT_OF(fast_math_names) ? 1U << bit : 0;
    }
    text_append(arena, out, " !%u", mask);
    return at;
}

const char *newer_as_numbers(Arena *arena, const char *text, size_t *length) {
    if (!spirv_tools_is_old() ||
        (!memmem(text, *length, novelties[CAPABILITY].name, strlen(novelties[CAPABILITY].name)) &&
         !memmem(text, *length, novelties[RECONVERGENCE].name,
                 strlen(novelties[RECONVERGENCE].name))))
        return text;
    Text out = {};
    for (const char *at = arena_strndup(arena, text, *length); *at;) {
        const Novelty *novelty = novelty_at(at, false);
        const size_t word = 1 + strcspn(at + 1, " \t\n");
        if (novelty)
            text_append(arena, &out, " !%u", novelty->number);
        else
            text_append(arena, &out, "%.*s", (int)word, at);
        at = novelty == &novelties[DECORATION] ? append_mask(arena, &out, at + word) : at + word;
    }
    *length = strlen(text_string(&out));
    return text_string(&out);
}

static void append_names(Arena *arena, Text *out, unsigned long mask) {
    const char *separator = " ";
    for (uint32_t bit = 0; bit < COUNT_OF(fast_math_names); bit++) {
        if (mask >> bit & 1 && fast_math_names[bit]) {
            text_append(arena, out, "%s%s", separator, fast_math_names[bit]);
            separator = "|";
        }
    }
    text_append(arena, out, "%s", separator[0] == ' ' ? " None" : "");
}

char *newer_revealed(Arena *arena, char *text) {
    Text out = {};
    for (char *at = text; *at;) {
        const Novelty *novelty = novelty_at(at, true);
        const size_t word = 1 + strcspn(at + 1, " \n");
        text_append(arena, &out, "%.*s", novelty ? (int)strlen(novelty->name) : (int)word,
                    novelty ? novelty->name : at);
        at += word;
        if (novelty == &novelties[DECORATION]) {
            append_names(arena, &out, strtoul(at, &at, 10));
        } else if (novelty == &novelties[DEFAULT_MODE]) {
            char *end = strchrnul(at, '\n');
            const char *extra = memrchr(at, ' ', (size_t)(end - at));
            text_append(arena, &out, "%.*s", extra ? (int)(extra - at) : 0, at);
            at = end;
        }
    }
    return arena_strdup(arena, text_string(&out));
}
