// The values that inputs are drawn from.
#include "corpus/inputs/dice.h"

#include <math.h>

static uint32_t below(Dice *dice, uint32_t bound) {
    return random_below(&dice->random, bound);
}

static bool one_in(Dice *dice, uint32_t count) {
    return below(dice, count) == 0;
}

static void set_style(Dice *dice, Style style, bool strays) {
    const bool too_wild = (style == STYLE_EDGES && dice->tameness > TAME_NOT) ||
                          (style == STYLE_AIMED && dice->tameness > TAME_SOME);
    dice->style = too_wild ? STYLE_ORDINARY : style;
    dice->keeps_to_domains = dice->tameness > TAME_NOT || !strays;
}

static Style shared_style(const Dice *dice) {
    return (Style)(dice->attempt % STYLE_COUNT);
}

bool dice_is_uniform(const Dice *dice) {
    return dice->tameness == TAME_FULLY && dice->attempt % 4 >= 2;
}

void dice_start_shared(Dice *dice) {
    dice->row = NONE;
    set_style(dice, shared_style(dice), shared_style(dice) == STYLE_EDGES);
}

void dice_start_row(Dice *dice, uint32_t row) {
    static const Style styles[] = {STYLE_ORDINARY, STYLE_ORDINARY, STYLE_ORDINARY, STYLE_SHORT,
                                   STYLE_SHORT,    STYLE_AIMED,    STYLE_AIMED,    STYLE_EDGES};
    dice->row = row;
    const Style own = styles[below(dice, COUNT_OF(styles))];
    set_style(dice, shared_style(dice) == STYLE_SHORT ? STYLE_SHORT : own, own == STYLE_EDGES);
}

static uint64_t convert(Constant constant, Scalar scalar) {
    if (scalar_is_float(constant.scalar) || scalar_is_float(scalar))
        return scalar_from_double(scalar, scalar_to_double(constant.scalar, constant.bits));
    return (uint64_t)scalar_sign_extend(constant.scalar, constant.bits) & scalar_mask(scalar);
}

// A constant that the value is compared with, or a neighbour, which takes the other side.
static bool draw_constant(Dice *dice, Scalar scalar, const Hints *hints, uint64_t *bits) {
    if (dice->tameness > TAME_SOME)
        return false;
    const bool aimed = dice->style == STYLE_AIMED;
    if (hints->constant_count && (aimed || one_in(dice, scalar_is_float(scalar) ? 6 : 2))) {
        *bits = convert(hints->constants[below(dice, hints->constant_count)], scalar);
    } else if (dice->uses->constants.count && aimed && one_in(dice, 3)) {
        *bits =
            convert(dice->uses->constants.items[below(dice, dice->uses->constants.count)], scalar);
    } else {
        return false;
    }
    // The first aimed draw hits every constant.
    if (aimed && (dice->row == NONE ? dice->attempt < STYLE_COUNT : !one_in(dice, 4)))
        return true;
    const int step = (int)below(dice, 3) - 1;
    if (scalar_is_float(scalar))
        *bits = scalar_from_double(scalar, scalar_to_double(scalar, *bits) + step * 0.125);
    else
        *bits = (*bits + (uint64_t)step) & scalar_mask(scalar);
    return true;
}

// --- Integers

static uint64_t edge_integer(Dice *dice, Scalar scalar) {
    const uint64_t all = scalar_mask(scalar), top = all / 2 + 1;
    const uint64_t power = UINT64_C(1) << below(dice, scalar_width(scalar));
    const uint64_t edges[] = {0, 1, 2, all, all - 1, top, top - 1, top + 1, power, power - 1};
    return edges[below(dice, COUNT_OF(edges))];
}

static uint64_t free_integer(Dice *dice, Scalar scalar, const Hints *hints) {
    const bool wild = dice->tameness == TAME_NOT && !(hints->flags & (USE_DOMAIN | USE_CONVERTED));
    if (wild && one_in(dice, dice->style == STYLE_EDGES ? 2 : 8))
        return edge_integer(dice, scalar);
    if (wild && dice->style != STYLE_SHORT && one_in(dice, 4))
        return random_next(&dice->random);
    const uint64_t size = below(dice, one_in(dice, 3) ? 120 : 10);
    const bool negative =
        scalar_is_signed(scalar) && !(hints->flags & USE_DOMAIN) && one_in(dice, 3);
    return negative ? -size : size;
}

// The least that is safe, and one past the most.
static void safe_integers(const Dice *dice, const Hints *hints, uint64_t *low, uint64_t *high) {
    *low = (hints->flags & (USE_DIVISOR | USE_STEP)) != 0;
    *high = hints->limit ? hints->limit : UINT64_MAX;
    if (hints->flags & USE_LOOP)
        *high = MIN(*high, dice->tameness == TAME_NOT ? 12U : 5U);
    if (hints->flags & USE_PITCH && hints->limit)
        *high = MIN(*high, 5);
    *low = MIN(*low, *high - 1);
}

// An index that a loop follows until it has all bits set, as in a linked list.
static bool is_link(const Hints *hints, Scalar scalar) {
    bool has_end = false;
    for (uint32_t i = 0; i < hints->constant_count; i++)
        has_end |= convert(hints->constants[i], scalar) == scalar_mask(scalar);
    return has_end && hints->limit && (hints->flags & USE_LOOP);
}

static uint64_t draw_integer(Dice *dice, Scalar scalar, const Hints *hints) {
    const bool shared = dice->row == NONE;
    if (shared && (hints->flags & USE_PITCH) && dice->down > 1)
        return dice->across;
    if (shared && (hints->flags & USE_COUNT) && !(hints->flags & USE_PITCH))
        return dice->across - (dice->attempt % 2 ? below(dice, dice->across / 4 + 1) : 0);

    if (!shared && is_link(hints, scalar) && one_in(dice, 2))
        return scalar_mask(scalar);

    uint64_t low, high, bits;
    safe_integers(dice, hints, &low, &high);
    // As an index, a row's own number keeps lanes from writing to one place.
    const bool is_index = hints->limit && !(hints->flags & USE_LOOP);
    if (!shared && is_index &&
        (dice->tameness == TAME_VERY || (dice->tameness == TAME_FULLY && dice->attempt % 4 == 1)))
        return MAX(dice->row % high, low);
    if (dice->tameness == TAME_FULLY)
        return MIN(MAX(low, dice->attempt % 2), high - 1);
    if (dice->tameness == TAME_VERY)
        return MIN(1 + below(dice, 4), high - 1);

    if (draw_constant(dice, scalar, hints, &bits) && bits >= low &&
        (bits < high || (dice->tameness == TAME_NOT && !(hints->flags & USE_LOOP))))
        return bits;
    if (high != UINT64_MAX && !(is_index && dice->ignores_bounds && one_in(dice, 2)))
        return low + below(dice, (uint32_t)(one_in(dice, 2) ? high - low : MIN(high - low, 4)));
    bits = free_integer(dice, scalar, hints) & scalar_mask(scalar);
    const bool breaks_division = bits == 0 || bits == scalar_mask(scalar);
    return low && breaks_division ? 3 : bits;
}

// --- Floats

static uint64_t edge_float(Dice *dice, Scalar scalar) {
    const uint64_t infinity = scalar_from_double(scalar, INFINITY);
    const uint64_t least_normal = infinity & -infinity, one = scalar_from_double(scalar, 1);
    const uint64_t edges[] = {
        0,
        0,
        1,
        least_normal - 1,
        least_normal,
        one - 1,
        one,
        one + 1,
        infinity - 1,
        infinity,
        infinity | least_normal / 2, // NaN
        scalar_from_double(scalar, 0.5),
        scalar_from_double(scalar, 2.5),
        scalar_from_double(scalar, M_PI),
        scalar_from_double(scalar, 65504),
        random_next(&dice->random) % infinity,
    };
    const uint64_t sign = one_in(dice, 3) ? scalar_mask(scalar) / 2 + 1 : 0;
    return edges[below(dice, COUNT_OF(edges))] | sign;
}

// Unless the shader keeps them, a NaN, an infinity or an overflow leaves nothing to check. So they
// are rare in a lane's own data, and absent from what all lanes share.
static uint64_t useful_edge(Dice *dice, Scalar scalar) {
    const double most = scalar == SCALAR_F16 ? 0x1p7 : 0x1p17;
    for (;;) {
        const uint64_t bits = edge_float(dice, scalar);
        if (dice->keeps_specials || fabs(scalar_to_double(scalar, bits)) < most ||
            (dice->row != NONE && one_in(dice, 2)))
            return bits;
    }
}

static double ordinary_float(Dice *dice, const Hints *hints) {
    static const double plain[] = {1, -1, 0.5, 2, 0};
    const bool positive =
        dice->tameness >= TAME_VERY || (dice->keeps_to_domains && (hints->flags & USE_DOMAIN));
    const bool is_short = dice->style == STYLE_SHORT || dice->tameness == TAME_FULLY;
    if (dice_is_uniform(dice))
        return dice->attempt % 2 || (hints->flags & (USE_DIVISOR | USE_DOMAIN | USE_LOOP))
                   ? (hints->limit ? 0.5 : 1)
                   : 0;
    const double unit =
        is_short ? (1 + below(dice, 7)) / 8.0 : 0.02 + 0.96 * random_unit(&dice->random);
    if (hints->limit)
        return unit * MIN(hints->limit, dice->tameness >= TAME_VERY ? 1U : 8U);
    if (hints->flags & USE_LOOP)
        return 0.5 + unit * 2;
    if (positive)
        return unit;
    if (dice->tameness == TAME_NOT && one_in(dice, 12))
        return plain[below(dice, COUNT_OF(plain) - ((hints->flags & USE_DIVISOR) != 0))];
    const double scale = one_in(dice, 2) ? 1 : !one_in(dice, 4) ? 2 : !one_in(dice, 4) ? 8 : 64;
    return (one_in(dice, 3) ? -unit : unit) * scale;
}

static bool must_be_ordinary(const Hints *hints) {
    return hints->limit || (hints->flags & (USE_LOOP | USE_CONVERTED));
}

static uint64_t draw_float(Dice *dice, Scalar scalar, const Hints *hints) {
    uint64_t bits;
    if (!(hints->flags & USE_STEP) && !hints->limit && draw_constant(dice, scalar, hints, &bits) &&
        (!must_be_ordinary(hints) || fabs(scalar_to_double(scalar, bits)) <= 16))
        return bits;
    // Every lane reads what is shared, so there one edge value goes a long way.
    if (dice->style == STYLE_EDGES && !must_be_ordinary(hints) &&
        one_in(dice, dice->row == NONE ? 6 : 2))
        return useful_edge(dice, scalar);
    return scalar_from_double(scalar, ordinary_float(dice, hints));
}

// A pair of halves is a tolerable float too, so it serves a word that may be either.
static uint64_t draw_float_bits(Dice *dice, Scalar scalar, const Hints *hints) {
    const uint32_t width = hints->flags & USE_AS_HALVES ? 16 : MAX(scalar_width(scalar), 16);
    const Hints own = {.flags = hints->flags};
    uint64_t bits = 0;
    for (uint32_t shift = 0; shift < scalar_width(scalar); shift += width)
        bits |= draw_float(dice, scalar_float(width), &own) << shift;
    return bits & scalar_mask(scalar);
}

uint64_t dice_scalar(Dice *dice, Scalar scalar, const Hints *hints) {
    if (scalar == SCALAR_BOOL)
        return below(dice, 2);
    if (scalar_is_float(scalar))
        return draw_float(dice, scalar, hints);
    if ((hints->flags & (USE_AS_FLOAT | USE_AS_HALVES)) && !hints->limit &&
        !(hints->flags & USE_LOOP))
        return draw_float_bits(dice, scalar, hints);
    return draw_integer(dice, scalar, hints) & scalar_mask(scalar);
}

void dice_plane(Dice *dice, Scalar scalar, const Hints *hints, uint64_t values[4]) {
    enum { GRID = 128, MOST = 8 };
    const double drawn = scalar_to_double(scalar, draw_float(dice, scalar, hints));
    double corner = isfinite(drawn) ? fmin(fmax(drawn * GRID, -MOST * GRID), MOST * GRID) : 0;
    double across = 0, down = 0;
    if (!dice_is_uniform(dice) &&
        (dice->style != STYLE_AIMED || corner != rint(corner) || one_in(dice, 2))) {
        // Odd numbers, with even slopes, never lie on the edge of a texel.
        corner = 2 * floor(corner / 2) + 1;
        const uint32_t steepest = dice->style == STYLE_EDGES ? 16 : 4;
        const double room = fmin(fabs(corner), fabs(corner) < GRID ? GRID - fabs(corner) : GRID);
        const uint32_t reach = MIN(steepest, (uint32_t)(room / 4));
        across = 2.0 * below(dice, 2 * reach + 1) - 2.0 * reach;
        down = 2.0 * below(dice, 2 * reach + 1) - 2.0 * reach;
    }
    for (uint32_t lane = 0; lane < 4; lane++)
        values[lane] =
            scalar_from_double(scalar, (corner + (lane & 1) * across + (lane >> 1) * down) / GRID);
}
