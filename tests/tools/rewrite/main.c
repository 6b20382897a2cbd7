// shdiff, with linked translators that make only the rewrites which Vulkan allows. Any finding
// through them is a false alarm:  rewrite fuzz --via rewrite
// `--via` also takes one kind alone: commute, reassociate, distribute, fuse, reciprocal or flush.
#include "backends/translate/translator.h"
#include "core/editor.h"
#include "harness/shdiff.h"

#include <xxhash.h>

typedef struct {
    const Module *module;
    Editor *editor;
    Random random;
    uint8_t float_modes[3]; // of every entry point together
    const Instruction *at;
} Rewriter;

static const IdInfo *info(const Rewriter *rewriter, Id id) {
    return &rewriter->module->ids[id];
}

static bool may_rearrange(const Rewriter *rewriter, const Instruction *instruction) {
    return !(info(rewriter, instruction->result)->flags & (ID_NO_CONTRACTION | ID_FAST_MATH_MODE));
}

// The instruction that gives an operand, if it is one of two operations that may merge into this.
static const Instruction *inner(const Rewriter *rewriter, uint32_t operand, Op op, Op other) {
    const Instruction *found = info(rewriter, rewriter->at->operands[operand])->definition;
    const uint32_t differing =
        info(rewriter, found->result)->flags ^ info(rewriter, rewriter->at->result)->flags;
    return (found->op == op || found->op == other) && may_rearrange(rewriter, found) &&
                   may_rearrange(rewriter, rewriter->at) && !(differing & ID_RELAXED)
               ? found
               : nullptr;
}

static Id emit(const Rewriter *rewriter, Op op, Words operands) {
    return editor_emit(rewriter->editor, op, rewriter->at->type, operands);
}

static bool become(const Rewriter *rewriter, Op op, Words operands) {
    editor_replace(rewriter->editor, module_index_of(rewriter->module, rewriter->at), op, operands);
    return true;
}

static Id splat(const Rewriter *rewriter, double value) {
    const Type *type = info(rewriter, rewriter->at->type)->type;
    const Id scalar =
        editor_constant(rewriter->editor, type->scalar, scalar_from_double(type->scalar, value));
    const uint32_t components[] = {scalar, scalar, scalar, scalar};
    return type->count == 1 ? scalar
                            : editor_intern(rewriter->editor, SpvOpConstantComposite, type->id,
                                            (Words){components, type->count});
}

static bool commute(Rewriter *rewriter) {
    static const Op commutative[] = {OP_FAdd,      OP_FMul,      OP_Dot,        OP_IAdd,
                                     OP_IMul,      OP_BitwiseOr, OP_BitwiseAnd, OP_BitwiseXor,
                                     OP_FOrdEqual, OP_IEqual,    OP_FMin,       OP_FMax};
    const Instruction *at = rewriter->at;
    for (size_t i = 0; i < COUNT_OF(commutative); i++)
        if (at->op == commutative[i])
            return become(rewriter, at->op, WORDS(at->operands[1], at->operands[0]));
    return false;
}

// (a + b) + c becomes a + (b + c), or (a + c) + b; likewise with minus signs, and for products.
static bool reassociate(Rewriter *rewriter) {
    const Op op = rewriter->at->op;
    const Instruction *left = op == OP_FMul ? inner(rewriter, 0, op, op)
                              : op == OP_FAdd || op == OP_FSub
                                  ? inner(rewriter, 0, OP_FAdd, OP_FSub)
                                  : nullptr;
    if (!left)
        return false;
    const Id a = left->operands[0], b = left->operands[1], c = rewriter->at->operands[1];
    if (random_chance(&rewriter->random, 1, 2))
        return become(rewriter, left->op, WORDS(emit(rewriter, op, WORDS(a, c)), b));
    const Op joined = op == OP_FMul ? op : op == left->op ? OP_FAdd : OP_FSub;
    return become(rewriter, left->op, WORDS(a, emit(rewriter, joined, WORDS(b, c))));
}

static bool distribute(Rewriter *rewriter) {
    const uint32_t side = random_below(&rewriter->random, 2);
    const Instruction *sum =
        rewriter->at->op == OP_FMul ? inner(rewriter, side, OP_FAdd, OP_FSub) : nullptr;
    if (!sum)
        return false;
    const Id factor = rewriter->at->operands[!side];
    const Id first = emit(rewriter, OP_FMul, WORDS(sum->operands[0], factor));
    return become(rewriter, sum->op,
                  WORDS(first, emit(rewriter, OP_FMul, WORDS(sum->operands[1], factor))));
}

static bool fuse(Rewriter *rewriter) {
    const Op op = rewriter->at->op;
    for (uint32_t side = 0; side < 2 && (op == OP_FAdd || op == OP_FSub); side++) {
        const Instruction *product = inner(rewriter, side, OP_FMul, OP_FMul);
        if (!product)
            continue;
        uint32_t terms[] = {product->operands[0], product->operands[1],
                            rewriter->at->operands[!side]};
        uint32_t *subtracted = &terms[side == 0 ? 2 : 0];
        if (op == OP_FSub)
            *subtracted = emit(rewriter, OP_FNegate, WORDS(*subtracted));
        return become(rewriter, OP_Fma, (Words){terms, 3});
    }
    return false;
}

static bool reciprocal(Rewriter *rewriter) {
    const Instruction *at = rewriter->at;
    if (at->op != OP_FDiv || !may_rearrange(rewriter, at))
        return false;
    const Id inverse = emit(rewriter, OP_FDiv, WORDS(splat(rewriter, 1), at->operands[1]));
    return become(rewriter, OP_FMul, WORDS(at->operands[0], inverse));
}

// The operands of a select that turns a denormal into the zero of its sign.
static void flushing_select(const Rewriter *rewriter, Id value, uint32_t operands[3]) {
    static const double least_normal[] = {0x1p-14, 0x1p-126, 0x1p-1022};
    const Type *type = info(rewriter, rewriter->at->type)->type;
    const Id truth = editor_type(rewriter->editor, SCALAR_BOOL, type->count);
    const double least = least_normal[type->scalar - SCALAR_F16];
    // Not FAbs, which SignedZeroInfNanPreserve does not cover.
    const Id below =
        editor_emit(rewriter->editor, OP_FOrdLessThan, truth, WORDS(value, splat(rewriter, least)));
    const Id above = editor_emit(rewriter->editor, OP_FOrdGreaterThan, truth,
                                 WORDS(value, splat(rewriter, -least)));
    operands[0] = editor_emit(rewriter->editor, OP_LogicalAnd, truth, WORDS(below, above));
    operands[1] = emit(rewriter, OP_FMul, WORDS(value, splat(rewriter, 0)));
    operands[2] = value;
}

static bool flush(Rewriter *rewriter) {
    const Instruction *at = rewriter->at;
    if (at->op != OP_FAdd && at->op != OP_FSub && at->op != OP_FMul && at->op != OP_FDiv)
        return false;
    const Scalar scalar = info(rewriter, at->type)->type->scalar;
    if (rewriter->float_modes[scalar - SCALAR_F16] & FLOAT_DENORM_PRESERVE)
        return false;
    uint32_t select[3], flushed[2];
    for (uint32_t i = 0; i < 2; i++) {
        flushing_select(rewriter, at->operands[i], select);
        flushed[i] = emit(rewriter, OP_Select, (Words){select, 3});
    }
    // A decoration stays with the result's id, so only an undecorated operation can move.
    if (info(rewriter, at->result)->decorations)
        return become(rewriter, at->op, (Words){flushed, 2});
    flushing_select(rewriter, emit(rewriter, at->op, (Words){flushed, 2}), select);
    return become(rewriter, OP_Select, (Words){select, 3});
}

typedef struct {
    const char *name;
    bool (*apply)(Rewriter *rewriter);
} Rewrite;

static const Rewrite rewrites[] = {
    {"reassociate", reassociate}, {"distribute", distribute}, {"fuse", fuse},
    {"reciprocal", reciprocal},   {"flush", flush},           {"commute", commute},
};

// Each instruction gets the first rewrite that fits, starting from a random one.
static void rewrite_module(Rewriter *rewriter, uint32_t enabled) {
    const Module *module = rewriter->module;
    for (uint32_t i = 0; i < module->entry_points.count; i++) {
        for (uint32_t width = 0; width < 3; width++) {
            rewriter->float_modes[width] |= module->entry_points.items[i].float_modes[width];
            if (module->entry_points.items[i].fast_math[width] != NONE)
                return;
        }
    }
    for (uint32_t i = module->first_function; i < module->instruction_count; i++) {
        rewriter->at = &module->instructions[i];
        editor_seek(rewriter->editor, i);
        const uint32_t first = random_below(&rewriter->random, COUNT_OF(rewrites));
        for (uint32_t tried = 0; tried < COUNT_OF(rewrites); tried++) {
            const uint32_t kind = (first + tried) % COUNT_OF(rewrites);
            if (enabled >> kind & 1 && rewrites[kind].apply(rewriter))
                break;
        }
    }
}

typedef struct {
    Translator base;
    uint32_t enabled; // 1 << an index of `rewrites`
} RewritingTranslator;

static bool translate(Translator *translator, Arena *arena, const TranslateRequest *request,
                      Translation *translation, [[maybe_unused]] Error *error) {
    const Shader *shader = request->shader;
    Rewriter rewriter = {
        .module = shader->module,
        .editor = editor_open(arena, shader->module),
        .random = {XXH3_64bits(shader->words.data, shader->words.count * sizeof(uint32_t))}};
    rewrite_module(&rewriter, ((RewritingTranslator *)translator)->enabled);
    *translation = (Translation){.words = editor_write(rewriter.editor)};
    return true;
}

int main(int count, char **arguments) {
    static RewritingTranslator translators[COUNT_OF(rewrites) + 1];
    for (uint32_t i = 0; i < COUNT_OF(translators); i++) {
        const bool all = i == COUNT_OF(rewrites);
        translators[i] = (RewritingTranslator){{.name = all ? "rewrite" : rewrites[i].name,
                                                .version = SHDIFF_VERSION,
                                                .profile = profile_full(),
                                                .translate = translate},
                                               all ? UINT32_MAX : 1U << i};
        translator_register(&translators[i].base);
    }
    return shdiff_main(count, arguments);
}
