// What each arithmetic instruction computes, after Intel's manual. Rounding follows the C library's
// mode, which stands in for MXCSR.
#include "tests/jit/emulator.h"

#include <fenv.h>
#include <math.h>

static double round_as(double x, uint32_t immediate) {
    static double (*const roundings[])(double) = {roundeven, floor, ceil, trunc};
    return roundings[immediate % 4](x);
}

static void round_to_halves(const Inputs *inputs, Row *result) {
    static const int modes[] = {FE_TONEAREST, FE_DOWNWARD, FE_UPWARD, FE_TOWARDZERO};
    const int before = fegetround();
    fesetround(modes[inputs->immediate % 4]);
    for (int i = 0; i < 16; i++)
        result->halves[i] = (_Float16)inputs->first.singles[i];
    fesetround(before);
}

// Bit 2 of a predicate negates it. Bit 4 only says whether a quiet NaN signals.
static bool floats_relate(double x, double y, uint32_t predicate) {
    const bool unordered = isunordered(x, y), ordered[] = {x == y, x < y, x <= y, unordered};
    return (ordered[predicate % 4] != (unordered && (predicate & 8))) != ((predicate & 4) != 0);
}

static bool integers_relate(int64_t x, int64_t y, uint32_t predicate) {
    const bool holds[] = {x == y, x < y, x <= y, false};
    return holds[predicate % 4] != ((predicate & 4) != 0);
}

#define EACH(NAME, count, statement)                                                               \
    case ZYDIS_MNEMONIC_##NAME:                                                                    \
        for (uint32_t i = 0; i < (count); i++)                                                     \
            (statement);                                                                           \
        return true
#define LANES(NAME, view, count, ...) EACH(NAME, count, result->view[i] = (__VA_ARGS__))
#define WORDS(NAME, ...) LANES(NAME, words, 16, __VA_ARGS__)
#define INTEGERS(NAME, ...) LANES(NAME, integers, 16, __VA_ARGS__)
#define BITS(NAME, count, ...) EACH(NAME, count, result->words[0] |= (uint32_t)(__VA_ARGS__) << i)
#define MASK(NAME, ...) LANES(NAME, shorts, 1, (uint16_t)(__VA_ARGS__))

static bool compute_integers(ZydisMnemonic mnemonic, const Inputs *inputs, Row *result) {
    const uint32_t *a = inputs->first.words, *b = inputs->second.words;
    const int32_t *x = inputs->first.integers, *y = inputs->second.integers;
    const uint32_t immediate = inputs->immediate;
    switch (mnemonic) {
        WORDS(VPADDD, a[i] + b[i]);
        WORDS(VPSUBD, a[i] - b[i]);
        WORDS(VPMULLD, a[i] * b[i]);
        WORDS(VPANDD, a[i] & b[i]);
        WORDS(VPORD, a[i] | b[i]);
        WORDS(VPXORD, a[i] ^ b[i]);
        WORDS(VPANDND, ~a[i] & b[i]);
        WORDS(VPSLLVD, b[i] < 32 ? a[i] << b[i] : 0);
        WORDS(VPSRLVD, b[i] < 32 ? a[i] >> b[i] : 0);
        WORDS(VPSLLD, immediate < 32 ? a[i] << immediate : 0);
        WORDS(VPSRLD, immediate < 32 ? a[i] >> immediate : 0);
        WORDS(VPMINUD, MIN(a[i], b[i]));
        WORDS(VPMAXUD, MAX(a[i], b[i]));
        WORDS(VPABSD, x[i] < 0 ? -a[i] : a[i]);
        INTEGERS(VPSRAVD, x[i] >> MIN(b[i], 31U));
        INTEGERS(VPSRAD, x[i] >> MIN(immediate, 31U));
        INTEGERS(VPMINSD, MIN(x[i], y[i]));
        INTEGERS(VPMAXSD, MAX(x[i], y[i]));
        LANES(VPMULUDQ, longs, 8, (uint64_t)a[2 * i] * b[2 * i]);
        BITS(VPCMPD, 16, integers_relate(x[i], y[i], immediate));
        BITS(VPCMPUD, 16, integers_relate(a[i], b[i], immediate));
        MASK(KMOVW, a[0]);
        MASK(KNOTW, ~a[0]);
        MASK(KANDW, a[0] & b[0]);
        MASK(KANDNW, ~a[0] & b[0]);
        MASK(KORW, a[0] | b[0]);
        MASK(KXORW, a[0] ^ b[0]);
        MASK(KXNORW, ~(a[0] ^ b[0]));
    default: return false;
    }
}

static bool compute_singles(ZydisMnemonic mnemonic, const Inputs *inputs, Row *result) {
    const float *own = inputs->target.singles;
    const float *x = inputs->first.singles, *y = inputs->second.singles;
#define SINGLES(NAME, ...) LANES(NAME, singles, 16, __VA_ARGS__)
    switch (mnemonic) {
        SINGLES(VADDPS, x[i] + y[i]);
        SINGLES(VSUBPS, x[i] - y[i]);
        SINGLES(VMULPS, x[i] * y[i]);
        SINGLES(VDIVPS, x[i] / y[i]);
        SINGLES(VMINPS, x[i] < y[i] ? x[i] : y[i]);
        SINGLES(VMAXPS, x[i] > y[i] ? x[i] : y[i]);
        SINGLES(VSQRTPS, sqrtf(x[i]));
        SINGLES(VRNDSCALEPS, (float)round_as(x[i], inputs->immediate));
        SINGLES(VFMADD132PS, fmaf(own[i], y[i], x[i]));
        SINGLES(VFMADD213PS, fmaf(x[i], own[i], y[i]));
        SINGLES(VFMADD231PS, fmaf(x[i], y[i], own[i]));
        SINGLES(VFMSUB132PS, fmaf(own[i], y[i], -x[i]));
        SINGLES(VFMSUB213PS, fmaf(x[i], own[i], -y[i]));
        SINGLES(VFMSUB231PS, fmaf(x[i], y[i], -own[i]));
        SINGLES(VFNMADD132PS, fmaf(-own[i], y[i], x[i]));
        SINGLES(VFNMADD213PS, fmaf(-x[i], own[i], y[i]));
        SINGLES(VFNMADD231PS, fmaf(-x[i], y[i], own[i]));
        SINGLES(VCVTDQ2PS, (float)inputs->first.integers[i]);
        SINGLES(VCVTPH2PS, (float)inputs->first.halves[i]);
        INTEGERS(VCVTTPS2DQ, fabsf(x[i]) < 0x1p31F ? (int32_t)x[i] : INT32_MIN);
        BITS(VCMPPS, 16, floats_relate(x[i], y[i], inputs->immediate));
    case ZYDIS_MNEMONIC_VCVTPS2PH: round_to_halves(inputs, result); return true;
    default: return false;
    }
}

static bool compute_doubles(ZydisMnemonic mnemonic, const Inputs *inputs, Row *result) {
    const double *x = inputs->first.doubles, *y = inputs->second.doubles;
#define DOUBLES(NAME, ...) LANES(NAME, doubles, 8, __VA_ARGS__)
    switch (mnemonic) {
        DOUBLES(VADDPD, x[i] + y[i]);
        DOUBLES(VSUBPD, x[i] - y[i]);
        DOUBLES(VMULPD, x[i] * y[i]);
        DOUBLES(VDIVPD, x[i] / y[i]);
        DOUBLES(VMINPD, x[i] < y[i] ? x[i] : y[i]);
        DOUBLES(VMAXPD, x[i] > y[i] ? x[i] : y[i]);
        DOUBLES(VSQRTPD, sqrt(x[i]));
        DOUBLES(VRNDSCALEPD, round_as(x[i], inputs->immediate));
        DOUBLES(VCVTPS2PD, inputs->first.singles[i]);
        LANES(VCVTPD2PS, singles, 8, (float)x[i]);
        BITS(VCMPPD, 8, floats_relate(x[i], y[i], inputs->immediate));
    default: return false;
    }
}

static bool rearrange(ZydisMnemonic mnemonic, const Inputs *inputs, Row *result) {
    const uint32_t *a = inputs->first.words, *b = inputs->second.words;
    const uint32_t immediate = inputs->immediate;
    switch (mnemonic) {
    case ZYDIS_MNEMONIC_MOV:
    case ZYDIS_MNEMONIC_VMOVUPS: *result = inputs->first; return true;
    case ZYDIS_MNEMONIC_VBROADCASTSS:
        WORDS(VPBROADCASTD, a[0]);
        WORDS(VPBLENDMD, inputs->mask >> i & 1 ? b[i] : a[i]);
        WORDS(VPERMD, b[a[i] % 16]);
        WORDS(VPUNPCKLDQ, (i % 2 ? b : a)[i / 4 * 4 + i % 4 / 2]);
        WORDS(VPUNPCKHDQ, (i % 2 ? b : a)[i / 4 * 4 + i % 4 / 2 + 2]);
        WORDS(VSHUFPS, (i % 4 < 2 ? a : b)[i / 4 * 4 + (immediate >> i % 4 * 2 & 3)]);
        WORDS(VINSERTF32X4, i / 4 == immediate % 4 ? b[i % 4] : a[i]);
        WORDS(VPMOVZXWD, inputs->first.shorts[i]);
        LANES(VEXTRACTF32X4, words, 4, a[immediate % 4 * 4 + i]);
        LANES(VPINSRD, words, 4, i == immediate % 4 ? b[0] : a[i]);
        LANES(VPEXTRD, words, 1, a[immediate % 4]);
        LANES(VMOVD, words, 1, a[0]);
        LANES(VMOVQ, words, 2, a[i]);
        LANES(VPMOVQD, words, 8, a[2 * i]);
        LANES(VPMOVDW, shorts, 16, (uint16_t)a[i]);
        LANES(VPMOVZXDQ, longs, 8, a[i]);
        LANES(VPMOVM2Q, longs, 8, a[0] >> i & 1 ? UINT64_MAX : 0);
    default: return false;
    }
}

bool emulator_compute(ZydisMnemonic mnemonic, const Inputs *inputs, Row *result) {
    *result = (Row){};
    return rearrange(mnemonic, inputs, result) || compute_integers(mnemonic, inputs, result) ||
           compute_singles(mnemonic, inputs, result) || compute_doubles(mnemonic, inputs, result);
}
