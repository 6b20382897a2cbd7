#include "core/editor.h"
#include "core/spirv_tools.h"
#include "tests/support/support.h"

static const char source[] = "#version 450\n"
                             "layout(binding = 0) buffer B { float a, b; };\n"
                             "void main() { precise float sum = a + 2.0; b = sum; }\n";

static const Module *module_of(Words words) {
    Error error;
    cr_assert(spirv_validate(words, &error), "%s", error.message);
    return test_case_of(words).shaders.items[0].module;
}

static const Instruction *find(const Module *module, Op op) {
    for (uint32_t i = 0; i < module->instruction_count; i++)
        if (module->instructions[i].op == op)
            return &module->instructions[i];
    return nullptr;
}

Test(editor, no_edit_changes_nothing) {
    const Module *const module = module_of(test_compile(STAGE_COMPUTE, source));
    cr_expect(words_equal(editor_write(editor_open(test_arena(), module)), module->words));
}

Test(editor, a_replacement_keeps_its_id_and_decorations) {
    const Module *const module = module_of(test_compile(STAGE_COMPUTE, source));
    const Instruction *const sum = find(module, OP_FAdd);
    Editor *const editor = editor_open(test_arena(), module);
    cr_expect_eq(editor_constant(editor, SCALAR_F32, 0x40000000), sum->operands[1]);
    editor_replace(editor, module_index_of(module, sum), OP_FMax,
                   WORDS(sum->operands[0], editor_constant(editor, SCALAR_F32, 0)));
    const Module *const edited = module_of(editor_write(editor));
    cr_expect_eq(edited->ids[sum->result].definition->op, OP_FMax);
    cr_expect(edited->ids[sum->result].flags & ID_NO_CONTRACTION);
}

Test(editor, a_removed_result_takes_its_decorations_along) {
    const Module *const module = module_of(test_compile(STAGE_COMPUTE, source));
    const Instruction *const sum = find(module, OP_FAdd);
    Editor *const editor = editor_open(test_arena(), module);
    editor_remove(editor, module_index_of(module, sum));
    editor_replace_uses(editor, sum->result, sum->operands[0]);
    const Module *const edited = module_of(editor_write(editor));
    cr_expect_null(find(edited, OP_FAdd));
    cr_expect_eq(module_body_size(edited), module_body_size(module) - 1);
}

Test(editor, narrow_signed_constants_are_sign_extended) {
    Editor *const editor =
        editor_open(test_arena(), module_of(test_compile(STAGE_COMPUTE, source)));
    editor_capability(editor, SpvCapabilityInt16);
    const Id id = editor_constant(editor, SCALAR_I16, 0xfffe);
    const Module *const edited = module_of(editor_write(editor));
    cr_expect_eq(edited->ids[id].definition->operands[0], 0xfffffffe);
    cr_expect_eq(edited->ids[id].bits, 0xfffe);
}
