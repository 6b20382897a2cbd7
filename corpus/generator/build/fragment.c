// What only a fragment shader has: derivatives, interpolation, kills and demotion.
#include "corpus/generator/build/builder.h"

static const Node *gen_interpolated(Builder *builder, const Shape *shape) {
    const bool linear = chance(builder, 25) && !builder->program->es;
    Fact fact = fact_grid(-8, 8, -2);
    fact.grade = GRADE_FINE;
    return gen_stage_input(builder, shape, fact, linear ? INTERPOLATE_LINEAR : INTERPOLATE_SMOOTH);
}

// The same slope all over a quad, so that coarse and fine derivatives agree.
static const Node *gen_planar(Builder *builder, const Shape *shape) {
    const Node *position = make_builtin(builder, SpvBuiltInFragCoord);
    uint8_t components[4];
    for (uint32_t i = 0; i < shape->count; i++)
        components[i] = (uint8_t)pick(builder, 2);
    const Node *coordinates = make_swizzle(builder, position, components, shape->count);
    const Fact gentle = fact_grid(-4, 4, -2);
    const Node *slope = gen_at_level(builder, shape, &gentle, 0, LEVEL_UNIFORM);
    return make_operation(builder, OP_FMul, shape, NODES(coordinates, slope));
}

void gen_derivative(Builder *builder) {
    static const Op fine[] = {OP_DPdxFine, OP_DPdyFine, OP_FwidthFine};
    static const Op others[] = {OP_DPdx,       OP_DPdy,       OP_Fwidth,
                                OP_DPdxCoarse, OP_DPdyCoarse, OP_FwidthCoarse};
    const Shape *shape = vector_of(builder, SCALAR_F32, gen_component_count(builder));
    const bool es = builder->program->es;
    const bool is_fine = !chance(builder, 40) && !es;
    const Op op = is_fine ? CHOOSE_FROM(builder->chooser, fine) : others[pick(builder, es ? 3 : 6)];
    if (!may_use(builder, op))
        return;
    builder->relaxed = false;
    const Fact want = fact_standard(SCALAR_F32);
    const Node *operand =
        chance(builder, is_fine ? 10 : 50) ? gen_interpolated(builder, shape) : nullptr;
    if (operand)
        LIST_PUSH(builder->arena, &builder->inputs, operand->symbol);
    else
        operand = is_fine ? gen_expression(builder, shape, &want, pick(builder, 3))
                          : gen_planar(builder, shape);
    Node *derivative = make_operation(builder, op, shape, NODES(operand));
    derivative->level = LEVEL_VARYING;
    builder->frame->routine->is_collective = true;
    if (derivative->fact.grade == GRADE_EXACT)
        symbol_declare(builder, shape, derivative, false);
    else
        gen_result(builder, derivative);
}

// There is one sample, and an offset is on the coarsest grid that Vulkan allows.
void gen_interpolation(Builder *builder) {
    const Op op = OP_InterpolateAtCentroid + pick(builder, 3);
    if (!has_feature(builder, FEATURE_SAMPLE_SHADING) || !may_use(builder, op) ||
        builder->program->es || !lanes_together(builder))
        return;
    builder->relaxed = false;
    const Node *operands[2] = {
        gen_interpolated(builder, vector_of(builder, SCALAR_F32, gen_component_count(builder)))};
    if (!operands[0])
        return;
    const Fact offsets = fact_grid(-0.5, 0.4375, -4);
    if (op == OP_InterpolateAtSample)
        operands[1] = make_bits(builder, vector_of(builder, SCALAR_I32, 1), 0);
    if (op == OP_InterpolateAtOffset)
        operands[1] = gen_expression(builder, vector_of(builder, SCALAR_F32, 2), &offsets, 0);
    builder->frame->routine->is_collective = true;
    gen_result(builder,
               make_operation(builder, op, operands[0]->shape, operands, operands[1] ? 2 : 1));
}

// True in few lanes, since a killed fragment shows nothing more.
static const Node *gen_rare_condition(Builder *builder) {
    if (!chance(builder, 40))
        return gen_lottery(builder, 4);
    const Node *some = gen_lottery(builder, 2);
    return make_operation(builder, OP_LogicalAnd, some->shape,
                          NODES(some, gen_exact(builder, some->shape, 1)));
}

void gen_kill(Builder *builder) {
    Frame *frame = builder->frame;
    const bool modern = builder->program->version >= SPIRV_VERSION(1, 6);
    const uint32_t kind = pick(builder, 4);
    const Op op = kind >= 2 && has_feature(builder, FEATURE_DEMOTE) ? OP_DemoteToHelperInvocation
                  : (kind == 1 || modern) && has_feature(builder, FEATURE_TERMINATE)
                      ? OP_TerminateInvocation
                      : OP_Kill;
    const bool ends = op != OP_DemoteToHelperInvocation;
    if (!may_use(builder, op) || (ends && frame->at.keeps_lanes))
        return;
    const Position outer = frame->at;
    Statement *branch = gen_selection(builder, STATEMENT_IF, gen_rare_condition(builder));
    frame->at.block = &branch->body;
    add_statement(builder, STATEMENT_INSTRUCTION, nullptr)->op = op;
    op_set_add(&builder->program->ops, op);
    frame->at = outer;
    frame->lanes_lost |= ends;
    frame->routine->kills |= ends;
    if (ends || !chance(builder, 50))
        return;
    Node *is_helper =
        make_operation(builder, OP_IsHelperInvocationEXT, branch->value->shape, nullptr, 0);
    is_helper->level = LEVEL_VARYING;
    symbol_declare(builder, is_helper->shape, is_helper, false);
}
