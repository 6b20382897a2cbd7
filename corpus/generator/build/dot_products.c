// Integer dot products, of vectors or of four bytes in a word.
#include "corpus/generator/build/builder.h"

// Only the last addition saturates, and any overflow before it is undefined. So there the factors
// are small enough for four products to fit the result.
static const Node *gen_factor(Builder *builder, const Shape *shape, const Shape *result,
                              bool saturates, uint32_t depth) {
    if (!saturates || shape->count == 1)
        return gen_exact(builder, shape, depth);
    const double most = scalar_width(result->scalar) == 8 ? 5 : 90;
    return gen_in_range(builder, shape, scalar_is_signed(shape->scalar) ? -most : 0, most, depth);
}

const Node *gen_integer_dot(Builder *builder, const Shape *shape, uint32_t depth) {
    const uint32_t width = scalar_width(shape->scalar);
    const bool saturates = chance(builder, 40);
    const Op plain = !scalar_is_signed(shape->scalar) ? OP_UDot
                     : chance(builder, 50)            ? OP_SUDot
                                                      : OP_SDot;
    const Op op = saturates ? plain + OP_SDotAccSat - OP_SDot : plain;
    if (builder->options->glsl || !has_feature(builder, FEATURE_DOT_PRODUCT) ||
        !may_use(builder, op))
        return nullptr;
    const bool is_packed = chance(builder, 40) && width >= 32;
    const uint32_t drawn = scalar_width(gen_integer_scalar(builder));
    const uint32_t factor_width = is_packed ? 32 : MIN(drawn, width);
    const uint32_t count = is_packed ? 1 : 2 + pick(builder, 3);
    const Node *operands[3];
    for (uint32_t i = 0; i < 2; i++) {
        const bool is_signed = !is_packed && (plain == OP_SDot || (plain == OP_SUDot && i == 0));
        operands[i] =
            gen_factor(builder, vector_of(builder, scalar_integer(factor_width, is_signed), count),
                       shape, saturates, i ? 0 : depth);
    }
    if (saturates)
        operands[2] = gen_exact(builder, shape, 0);
    return make_operation(builder, op, shape, operands, 2 + saturates);
}
