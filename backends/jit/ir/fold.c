// Constant folding and algebra, applied to each node as it is built. Every rule keeps the value
// bit for bit, but for the fusing of products and sums that are marked as allowing it.
#include "backends/jit/ir/ir.h"

#include <math.h>
#include <string.h>

enum { LONGEST_LOOK_BACK = 32 };

static float as_float(uint32_t bits) {
    float number;
    memcpy(&number, &bits, sizeof number);
    return number;
}

static Value typed_constant(Ir *ir, const Node *node, uint32_t bits) {
    if (node->flags & NODE_MASK)
        return bits ? IR_TRUE : IR_FALSE;
    return ir_int(ir, bits);
}

#define OUTCOME(a, b) ((a) < (b) ? LESS : (a) > (b) ? GREATER : (a) == (b) ? EQUAL : UNORDERED)

static Value evaluate(Ir *ir, const Node *node, uint32_t a, uint32_t b) {
    static float (*const roundings[])(float) = {[ROUND_EVEN] = roundevenf,
                                                [ROUND_DOWN] = floorf,
                                                [ROUND_UP] = ceilf,
                                                [ROUND_ZERO] = truncf};
    const int32_t signed_a = (int32_t)a, signed_b = (int32_t)b;
    const float x = as_float(a), y = as_float(b);
    switch (node->opcode) {
    case IR_ADD: return ir_int(ir, a + b);
    case IR_SUB: return ir_int(ir, a - b);
    case IR_MUL: return ir_int(ir, a * b);
    case IR_AND: return typed_constant(ir, node, a & b);
    case IR_OR: return typed_constant(ir, node, a | b);
    case IR_XOR: return typed_constant(ir, node, a ^ b);
    case IR_CLEAR: return typed_constant(ir, node, ~a & b);
    case IR_SHL: return ir_int(ir, b < 32 ? a << b : 0);
    case IR_SHR: return ir_int(ir, b < 32 ? a >> b : 0);
    case IR_SAR: return ir_int(ir, (uint32_t)(signed_a >> MIN(b, 31U)));
    case IR_SMIN: return ir_int(ir, signed_a < signed_b ? a : b);
    case IR_SMAX: return ir_int(ir, signed_a > signed_b ? a : b);
    case IR_UMIN: return ir_int(ir, MIN(a, b));
    case IR_UMAX: return ir_int(ir, MAX(a, b));
    case IR_ABS: return ir_int(ir, signed_a < 0 ? -a : a);
    case IR_SCOMPARE: return typed_constant(ir, node, node->detail & OUTCOME(signed_a, signed_b));
    case IR_UCOMPARE: return typed_constant(ir, node, node->detail & OUTCOME(a, b));
    case IR_FCOMPARE: return typed_constant(ir, node, node->detail & OUTCOME(x, y));
    case IR_FADD: return ir_float(ir, x + y);
    case IR_FSUB: return ir_float(ir, x - y);
    case IR_FMUL: return ir_float(ir, x * y);
    case IR_FDIV: return y != 0 ? ir_float(ir, x / y) : 0;
    case IR_FMIN: return ir_int(ir, x < y ? a : b);
    case IR_FMAX: return ir_int(ir, x > y ? a : b);
    case IR_FSQRT: return ir_float(ir, sqrtf(x));
    case IR_FROUND: return ir_float(ir, roundings[node->detail](x));
    case IR_FROM_INT: return ir_float(ir, (float)signed_a);
    case IR_TO_INT: return fabsf(x) < 0x1p31F ? ir_int(ir, (uint32_t)(int32_t)x) : 0;
    default: return 0;
    }
}

static bool is_not(const Ir *ir, const Node *node) {
    return node->opcode == IR_XOR && ir_is_constant(ir, node->args[1]) &&
           ir_node(ir, node->args[1])->immediate == UINT32_MAX;
}

static Value fold_shift(Ir *ir, const Node *node, uint32_t count) {
    const Node *inner = ir_node(ir, node->args[0]);
    if (count == 0)
        return node->args[0];
    if (node->opcode == IR_SHR && ir_find_greatest(ir, node) == 0)
        return IR_ZERO;
    if (node->opcode == IR_SHR && inner->opcode == IR_SHL && inner->args[1] == node->args[1] &&
        count < 32 && ir_greatest(ir, inner->args[0]) <= UINT32_MAX >> count)
        return inner->args[0];
    if (inner->opcode != node->opcode || !ir_is_constant(ir, inner->args[1]))
        return 0;
    return ir_with(ir, node->opcode, inner->args[0],
                   MIN(count, 32U) + MIN(ir_node(ir, inner->args[1])->immediate, 32U));
}

// The outcomes that the first's range leaves open may all agree.
static Value fold_comparison(const Ir *ir, const Node *node, uint32_t bits) {
    const uint32_t greatest = ir_greatest(ir, node->args[0]);
    const uint32_t open =
        (bits > 0 ? LESS : 0) | (greatest >= bits ? EQUAL : 0) | (greatest > bits ? GREATER : 0);
    if (node->opcode == IR_SCOMPARE && MAX(greatest, bits) > INT32_MAX)
        return 0;
    return (node->detail & open) == open ? IR_TRUE : node->detail & open ? 0 : IR_FALSE;
}

// Rules for a binary node whose second argument is the constant `bits`.
static Value fold_with_constant(Ir *ir, const Node *node, uint32_t bits) {
    const Value first = node->args[0], second = node->args[1];
    const Node inner = *ir_node(ir, first);
    const bool repeats = inner.opcode == node->opcode && ir_is_constant(ir, inner.args[1]);
    switch (node->opcode) {
    case IR_SUB: return ir_with(ir, IR_ADD, first, -bits);
    case IR_SHL:
    case IR_SHR:
    case IR_SAR: return fold_shift(ir, node, bits);
    case IR_SCOMPARE:
    case IR_UCOMPARE: return fold_comparison(ir, node, bits);
    case IR_UMIN: return inner.greatest <= bits ? first : 0;
    case IR_CLEAR: return bits == 0 ? second : bits == UINT32_MAX ? ir_not(ir, first) : 0;
    case IR_FMUL: return as_float(bits) == 1 ? first : 0;
    case IR_FDIV: { // by a power of two whose reciprocal is normal too
        const uint32_t exponent = bits >> 23 & 0xFF;
        if ((bits & 0x7FFFFF) != 0 || exponent == 0 || exponent > 253)
            return 0;
        return ir_build(ir, &(Node){.opcode = IR_FMUL,
                                    .flags = node->flags,
                                    .args = {first, ir_float(ir, 1 / as_float(bits))}});
    }
    case IR_MUL:
        if ((bits & (bits - 1)) == 0)
            return bits ? ir_with(ir, IR_SHL, first, (uint32_t)__builtin_ctz(bits)) : second;
        break;
    case IR_AND:
        if (bits == 0 || (ir_possible_bits(ir, first) & ~bits) == 0)
            return bits ? first : second;
        break;
    case IR_OR:
    case IR_XOR:
    case IR_ADD:
        if (bits == 0)
            return first;
        if (node->opcode == IR_OR && bits == UINT32_MAX)
            return second;
        break;
    default: return 0;
    }
    if (!repeats)
        return 0;
    return ir_binary(ir, node->opcode, inner.args[0],
                     ir_binary(ir, node->opcode, inner.args[1], second));
}

// Whether two masks say that one value equals different constants, as the cases of a switch do.
static bool are_exclusive(const Ir *ir, const Node *a, const Node *b) {
    return a->opcode == IR_UCOMPARE && b->opcode == IR_UCOMPARE && a->detail == EQUAL &&
           b->detail == EQUAL && a->args[0] == b->args[0] && ir_is_constant(ir, a->args[1]) &&
           ir_is_constant(ir, b->args[1]) && a->args[1] != b->args[1];
}

// The mask, less any clearing of lanes that `wanted` leaves out anyway.
static Value as_seen_by(const Ir *ir, Value mask, const Node *wanted) {
    Value seen = mask;
    for (int depth = 0; depth < LONGEST_LOOK_BACK; depth++) {
        const Node *node = ir_node(ir, seen);
        const bool clears = node->opcode == IR_CLEAR || is_not(ir, node);
        if (!clears || !are_exclusive(ir, ir_node(ir, node->args[0]), wanted))
            return seen;
        seen = node->args[1];
    }
    return mask;
}

static Value fold_logic(Ir *ir, const Node *node) {
    const Value first = node->args[0], second = node->args[1];
    const Node *left = ir_node(ir, first), *right = ir_node(ir, second);
    if (first == second)
        return node->opcode == IR_AND || node->opcode == IR_OR ? first
                                                               : typed_constant(ir, node, 0);
    const Value simpler = node->opcode == IR_AND ? as_seen_by(ir, first, right) : first;
    if (simpler != first)
        return ir_and(ir, simpler, second);
    if (node->opcode == IR_AND && is_not(ir, left))
        return ir_clear(ir, left->args[0], second);
    if (node->opcode == IR_AND && is_not(ir, right))
        return ir_clear(ir, right->args[0], first);
    if (node->opcode == IR_CLEAR && is_not(ir, left))
        return ir_and(ir, left->args[0], second);
    if (node->opcode == IR_CLEAR && left->opcode == IR_CONSTANT)
        return ir_and(ir, second, typed_constant(ir, node, ~left->immediate));
    return 0;
}

static Value fold_select(Ir *ir, const Node *node) {
    const Node *mask = ir_node(ir, node->args[0]);
    if (mask->opcode == IR_CONSTANT)
        return node->args[mask->immediate ? 1 : 2];
    if (node->args[1] == node->args[2])
        return node->args[1];
    return is_not(ir, mask) ? ir_select(ir, mask->args[0], node->args[2], node->args[1]) : 0;
}

static Value fold_fma(Ir *ir, const Node *node) {
    float numbers[3];
    for (int i = 0; i < 3; i++) {
        if (!ir_is_constant(ir, node->args[i]) || (node->flags & NODE_TOWARD_ZERO))
            return 0;
        numbers[i] = as_float(ir_node(ir, node->args[i])->immediate);
    }
    return ir_float(ir, fmaf(node->detail == FUSE_SUBTRACT_FROM ? -numbers[0] : numbers[0],
                             numbers[1], node->detail == FUSE_SUBTRACT ? -numbers[2] : numbers[2]));
}

static Value fuse(Ir *ir, const Node *sum) {
    for (int side = 0; side < 2 && (sum->flags & NODE_CONTRACT); side++) {
        const Node *product = ir_node(ir, sum->args[side]);
        if (product->opcode == IR_ROUND_HALF && (sum->flags & NODE_HALF))
            product = ir_node(ir, product->args[0]);
        if (product->opcode != IR_FMUL || product->flags != sum->flags)
            continue;
        const Fusion subtraction = side == 0 ? FUSE_SUBTRACT : FUSE_SUBTRACT_FROM;
        return ir_build(ir,
                        &(Node){.opcode = IR_FMA,
                                .detail = sum->opcode == IR_FADD ? FUSE_ADD : subtraction,
                                .args = {product->args[0], product->args[1], sum->args[1 - side]}});
    }
    return 0;
}

// Zipping undoes unzipping, and the reverse. `first` and `second` are the inverse pair.
static Value fold_zip(const Ir *ir, const Node *node, Opcode first, Opcode second, int half) {
    const Node *left = ir_node(ir, node->args[0]), *right = ir_node(ir, node->args[1]);
    if (node->args[0] == node->args[1] && left->opcode == IR_CONSTANT)
        return node->args[0];
    const bool undone = left->opcode == first && right->opcode == second &&
                        left->args[0] == right->args[0] && left->args[1] == right->args[1];
    return undone ? left->args[half] : 0;
}

// Whether an f32 is known to need no rounding to be an f16, looking `depth` nodes back.
static bool is_exactly_half(const Ir *ir, Value value, int depth) {
    const Node *node = ir_node(ir, value);
    switch (node->opcode) {
    case IR_FROM_HALF:
    case IR_ROUND_HALF: return true;
    case IR_CONSTANT: {
        const float size = fabsf(as_float(node->immediate));
        return size == 0 || ((node->immediate & 0x1FFF) == 0 && size >= 0x1p-14F && size < 0x1p16F);
    }
    case IR_FMIN:
    case IR_FMAX:
        return depth > 0 && is_exactly_half(ir, node->args[0], depth - 1) &&
               is_exactly_half(ir, node->args[1], depth - 1);
    case IR_FROUND: return depth > 0 && is_exactly_half(ir, node->args[0], depth - 1);
    default: return false;
    }
}

static Value fold_from_half(Ir *ir, const Node *node) {
    const Node *half = ir_node(ir, node->args[0]);
    if (half->opcode == IR_TO_HALF)
        return is_exactly_half(ir, half->args[0], 3)
                   ? half->args[0]
                   : ir_unary(ir, IR_ROUND_HALF, half->detail, half->args[0]);
    const uint32_t bits = half->immediate, exponent = bits >> 10 & 31;
    if (half->opcode != IR_CONSTANT || exponent == 31)
        return 0;
    const uint32_t significand = (bits & 0x3FF) | (exponent ? 0x400 : 0);
    const float magnitude = ldexpf((float)significand, (int)MAX(exponent, 1U) - 25);
    return ir_float(ir, bits & 0x8000 ? -magnitude : magnitude);
}

static Value fold_constants(Ir *ir, Node *node) {
    const OpcodeInfo *info = &ir_opcodes[node->opcode];
    if (!(info->traits & TRAIT_PURE) || info->arity == 0 || info->arity > 2 ||
        (node->flags & NODE_TOWARD_ZERO))
        return 0;
    const Node *first = ir_node(ir, node->args[0]),
               *last = ir_node(ir, node->args[info->arity - 1]);
    if (first->opcode == IR_CONSTANT && last->opcode == IR_CONSTANT)
        return evaluate(ir, node, first->immediate, last->immediate);
    if (info->arity == 1)
        return 0;
    // A constant goes second; otherwise the older value goes first, so that a + b is b + a.
    if ((info->traits & TRAIT_COMMUTES) && last->opcode != IR_CONSTANT &&
        (first->opcode == IR_CONSTANT || node->args[0] > node->args[1])) {
        const Value swapped = node->args[0];
        node->args[0] = node->args[1];
        node->args[1] = swapped;
        last = first;
    }
    return last->opcode == IR_CONSTANT ? fold_with_constant(ir, node, last->immediate) : 0;
}

Value ir_fold(Ir *ir, Node *node) {
    const Value folded = fold_constants(ir, node);
    if (folded)
        return folded;
    switch (node->opcode) {
    case IR_AND:
    case IR_OR:
    case IR_XOR:
    case IR_CLEAR: return fold_logic(ir, node);
    case IR_UCOMPARE: // signed comparisons are the ones that every instruction set has
        if (node->detail != EQUAL &&
            MAX(ir_greatest(ir, node->args[0]), ir_greatest(ir, node->args[1])) <= INT32_MAX)
            node->opcode = IR_SCOMPARE;
        return 0;
    case IR_SELECT: return fold_select(ir, node);
    case IR_FADD:
    case IR_FSUB: return fuse(ir, node);
    case IR_FMA: return fold_fma(ir, node);
    case IR_ZIP_FIRST: return fold_zip(ir, node, IR_UNZIP_LOW, IR_UNZIP_HIGH, 0);
    case IR_ZIP_SECOND: return fold_zip(ir, node, IR_UNZIP_LOW, IR_UNZIP_HIGH, 1);
    case IR_UNZIP_LOW: return fold_zip(ir, node, IR_ZIP_FIRST, IR_ZIP_SECOND, 0);
    case IR_UNZIP_HIGH: return fold_zip(ir, node, IR_ZIP_FIRST, IR_ZIP_SECOND, 1);
    case IR_FROM_HALF: return fold_from_half(ir, node);
    case IR_PERMUTE: return ir_is_constant(ir, node->args[1]) ? node->args[1] : 0;
    default: return 0;
    }
}
