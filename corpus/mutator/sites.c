// What the mutations share: finding a site, and making constants and inputs there.
#include "corpus/mutator/mutation.h"

#include "core/lane_index.h"
#include "core/stage_io.h"

constexpr uint32_t LANE_WORDS = 64; // in the added buffer; lanes beyond these share them

const Instruction *pick_site(const Mutation *mutation, const Shader *shader, Id end,
                             SiteTest *suits) {
    const Instruction *chosen = nullptr;
    uint32_t seen = 0;
    for (uint32_t i = 0; i < shader->entry_point->functions.count; i++) {
        const Function *const function = shader->entry_point->functions.items[i];
        for (uint32_t at = function->first; at < function->last; at++) {
            const Instruction *const instruction = &shader->module->instructions[at];
            if (instruction->result < end && suits(shader->module, instruction) &&
                random_below(mutation->random, ++seen) == 0)
                chosen = instruction;
        }
    }
    return chosen;
}

const Instruction *seek_site(const Mutation *mutation, SiteTest *suits) {
    const Instruction *const site =
        pick_site(mutation, &mutation->parent->shaders.items[0], mutation->first_added, suits);
    if (site)
        editor_seek(mutation->editor, module_index_of(mutation->module, site));
    return site;
}

bool is_number_type(const Module *module, Id type) {
    const Type *const held = type ? module->ids[type].type : nullptr;
    if (!held || (held->kind != TYPE_SCALAR && held->kind != TYPE_VECTOR))
        return false;
    return scalar_width(held->scalar) >= 32 ||
           module_has_capability(module, held->scalar == SCALAR_F16         ? SpvCapabilityFloat16
                                         : scalar_width(held->scalar) == 16 ? SpvCapabilityInt16
                                                                            : SpvCapabilityInt8);
}

bool is_plain_operation(const Module *module, const Instruction *instruction) {
    return operations[instruction->op].signature[0] &&
           operations[instruction->op].family != FAMILY_DERIVATIVE &&
           is_number_type(module, instruction->type) &&
           is_number_type(module, type_of_id(module, instruction->operands[0])->id) &&
           !(module->ids[instruction->result].flags & ~(uint32_t)ID_RELAXED);
}

Id emit_copy(const Mutation *mutation, const Instruction *instruction, const Id *operands) {
    return editor_emit(
        mutation->editor, instruction->op, instruction->type,
        (Words){operands ? operands : instruction->operands, instruction->operand_count});
}

void redefine(const Mutation *mutation, const Instruction *site, Op op, Words operands) {
    editor_replace(mutation->editor, module_index_of(mutation->module, site), op, operands);
}

static Id constant_of(const Mutation *mutation, Scalar scalar, uint32_t count, double value) {
    const uint64_t bits =
        scalar_is_float(scalar) ? scalar_from_double(scalar, value) : (uint64_t)(int64_t)value;
    const Id part = editor_constant(mutation->editor, scalar, bits);
    if (count == 1)
        return part;
    return editor_intern(mutation->editor, SpvOpConstantComposite,
                         editor_type(mutation->editor, scalar, count),
                         (Words){(const Id[]){part, part, part, part}, count});
}

Id notable_constant(const Mutation *mutation, Scalar scalar, uint32_t count) {
    static const double floats[] = {0, 1, 1, -1, 2, 0.5, 0.25, 3, -2.5, 16};
    static const double integers[] = {0, 1, 1, -1, 2, 3, 4, 7, 31, INT32_MIN};
    const uint32_t row = random_below(mutation->random, COUNT_OF(floats));
    return constant_of(mutation, scalar, count,
                       scalar == SCALAR_BOOL     ? row % 2
                       : scalar_is_float(scalar) ? floats[row]
                                                 : integers[row]);
}

static Id declare_variable(const Mutation *mutation, SpvStorageClass storage, Id type,
                           const char *name) {
    Editor *const editor = mutation->editor;
    const Id variable = editor_declare(editor, SpvOpVariable,
                                       editor_pointer_type(editor, storage, type), WORDS(storage));
    editor_name(editor, variable, name);
    // Other entry points may share the mutated functions.
    for (uint32_t i = 0; i < mutation->module->entry_points.count; i++)
        editor_add_interface(editor, &mutation->module->entry_points.items[i], variable, storage);
    return variable;
}

static Id declare_buffer(const Mutation *mutation, SpvStorageClass storage) {
    Editor *const editor = mutation->editor;
    const Id words = editor_declare(
        editor, SpvOpTypeArray, 0,
        WORDS(editor_type(editor, SCALAR_U32, 1), editor_constant(editor, SCALAR_U32, LANE_WORDS)));
    editor_decorate(editor, words, SpvDecorationArrayStride, WORDS(4));
    const Id block = editor_declare(editor, SpvOpTypeStruct, 0, WORDS(words));
    editor_decorate(editor, block,
                    storage == SpvStorageClassUniform ? SpvDecorationBufferBlock
                                                      : SpvDecorationBlock,
                    NO_WORDS);
    editor_decorate_member(editor, block, 0, SpvDecorationOffset, WORDS(0));
    editor_decorate_member(editor, block, 0, SpvDecorationNonWritable, NO_WORDS);
    const Id buffer = declare_variable(mutation, storage, block, "lane_words");
    editor_decorate(editor, buffer, SpvDecorationDescriptorSet, WORDS(0));
    editor_decorate(editor, buffer, SpvDecorationBinding,
                    WORDS(stage_spare_binding(mutation->module)));
    return buffer;
}

static Id emit_on_word(const Mutation *mutation, Op op, Id value, uint32_t number) {
    Editor *const editor = mutation->editor;
    return editor_emit(editor, op, editor_type(editor, SCALAR_U32, 1),
                       WORDS(value, editor_constant(editor, SCALAR_U32, number)));
}

// At the start of the entry point, by the built-ins that tell lanes apart in any extent.
static Id load_lane_word(const Mutation *mutation) {
    Editor *const editor = mutation->editor;
    Case drawn = case_copy(mutation->arena, mutation->parent);
    LIST_PUSH(mutation->arena, &drawn.steps, (Step){.extent = {2, 2, 1}});
    const LaneIndex lane = lane_index_emit(editor, &drawn, false);
    const Id word = editor_type(editor, SCALAR_U32, 1);
    Id index = lane.axes[0].value;
    for (uint32_t axis = 1; axis < lane.axis_count; axis++)
        index =
            editor_emit(editor, OP_IAdd, word,
                        WORDS(emit_on_word(mutation, OP_IMul, index, 9), lane.axes[axis].value));
    const SpvStorageClass storage = mutation->module->version >= SPIRV_VERSION(1, 3)
                                        ? SpvStorageClassStorageBuffer
                                        : SpvStorageClassUniform;
    index = emit_on_word(mutation, OP_BitwiseAnd, index, LANE_WORDS - 1);
    const Id buffer = declare_buffer(mutation, storage);
    const Id first = editor_constant(editor, SCALAR_U32, 0);
    const Id pointer =
        editor_emit(editor, OP_AccessChain, editor_pointer_type(editor, storage, word),
                    WORDS(buffer, first, index));
    const Id variable = declare_variable(mutation, SpvStorageClassPrivate, word, "lane_word");
    editor_emit(editor, OP_Store, 0,
                WORDS(variable, editor_emit(editor, OP_Load, word, WORDS(pointer))));
    return variable;
}

Id emit_lane_bits(const Mutation *mutation, const Instruction *site, uint32_t bit_count) {
    Editor *const editor = mutation->editor;
    if (!*mutation->lane_word)
        *mutation->lane_word = load_lane_word(mutation);
    editor_seek(editor, module_index_of(mutation->module, site));
    const Id word = editor_emit(editor, OP_Load, editor_type(editor, SCALAR_U32, 1),
                                WORDS(*mutation->lane_word));
    // Drawn words are often small, so they are hashed.
    const Id hash =
        emit_on_word(mutation, OP_IMul, word, (uint32_t)random_next(mutation->random) | 1);
    return emit_on_word(mutation, OP_ShiftRightLogical, hash, 32 - bit_count);
}
