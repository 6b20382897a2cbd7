// A form is an operation with its type and whether that is a vector; or an operation with its type
// and one kind of constant in one place among its operands.
#include "tests/bench/bench_generator/forms.h"

#include "backends/reference/reference.h"
#include "core/editor.h"
#include "core/random.h"

#include <stdio.h>
#include <stdlib.h>

typedef enum {
    KIND_SCALAR,
    KIND_VECTOR,
    KIND_ZERO, // the rest are constants
    KIND_ONE,
    KIND_MINUS_ONE,
    KIND_POWER_OF_TWO,
    KIND_OTHER,
    KIND_COUNT
} Kind;

enum { PLACES = 3, SHOWN = 12 };

typedef struct {
    uint32_t cases; // that hold it
    uint32_t last;  // the latest of them
    uint16_t op;
    uint8_t scalar, kind, place;
} Form;

struct Forms {
    uint32_t cases;
    Form all[OP_COUNT][SCALAR_COUNT][KIND_COUNT][PLACES];
    uint32_t spoilt[FAMILY_COUNT], shown[FAMILY_COUNT];
};

Forms *forms_create(Arena *arena) {
    return NEW(arena, Forms);
}

static bool is_operation(const Module *module, const Instruction *instruction) {
    const Type *const type = instruction->type ? module->ids[instruction->type].type : nullptr;
    return operations[instruction->op].family >= FAMILY_CONVERSION &&
           instruction->opcode != SpvOpSpecConstantOp && type &&
           (type->kind == TYPE_SCALAR || type->kind == TYPE_VECTOR);
}

// A vector counts as its first component. KIND_COUNT for what is no constant.
static Kind constant_kind(const Module *module, Id id) {
    const IdInfo *const info = &module->ids[id];
    switch (info->definition->op) {
    case OP_ConstantComposite: return constant_kind(module, info->definition->operands[0]);
    case OP_ConstantNull:
    case OP_ConstantFalse: return KIND_ZERO;
    case OP_ConstantTrue: return KIND_ONE;
    case OP_Constant: break;
    default: return KIND_COUNT;
    }
    const Scalar scalar = info->type->scalar;
    const double value = scalar_is_float(scalar) ? scalar_to_double(scalar, info->bits)
                                                 : (double)scalar_sign_extend(scalar, info->bits);
    int exponent;
    if (value == 0 || value == 1 || value == -1)
        return value == 0 ? KIND_ZERO : value == 1 ? KIND_ONE : KIND_MINUS_ONE;
    return __builtin_frexp(value, &exponent) == 0.5 ? KIND_POWER_OF_TWO : KIND_OTHER;
}

static void count_form(Forms *forms, Form key) {
    Form *const form = &forms->all[key.op][key.scalar][key.kind][key.place];
    key.cases = form->cases + (form->last != forms->cases);
    key.last = forms->cases;
    *form = key;
}

static void count_forms(Forms *forms, const Module *module, const Instruction *instruction) {
    const Type *type = module->ids[instruction->type].type;
    if (operations[instruction->op].family == FAMILY_COMPARISON)
        type = module->ids[instruction->operands[0]].type;
    Form key = {.op = instruction->op,
                .scalar = type->scalar,
                .kind = type->count > 1 ? KIND_VECTOR : KIND_SCALAR};
    count_form(forms, key);
    if (!operations[instruction->op].signature[0])
        return;
    for (uint32_t i = 0; i < MIN(instruction->operand_count, PLACES); i++) {
        key.place = (uint8_t)i;
        key.kind = constant_kind(module, instruction->operands[key.place]);
        if (key.kind != KIND_COUNT)
            count_form(forms, key);
    }
}

// Adds one to a result, or negates it if it is a bool.
static Words spoil(Arena *arena, const Module *module, uint32_t index) {
    const Instruction *const instruction = &module->instructions[index];
    const Type *const type = module->ids[instruction->type].type;
    Editor *const editor = editor_open(arena, module);
    Id one = editor_constant(editor, type->scalar, scalar_from_double(type->scalar, 1));
    if (type->count > 1)
        one = editor_intern(editor, SpvOpConstantComposite, type->id,
                            (Words){(const Id[]){one, one, one, one}, type->count});
    editor_seek(editor, index);
    const Id sound = editor_emit(editor, instruction->op, instruction->type,
                                 (Words){instruction->operands, instruction->operand_count});
    editor_replace(editor, index,
                   type->scalar == SCALAR_BOOL     ? OP_LogicalNotEqual
                   : scalar_is_float(type->scalar) ? OP_FAdd
                                                   : OP_IAdd,
                   WORDS(sound, one));
    return editor_write(editor);
}

static bool differs(const Prepared *prepared, const Prediction *other) {
    for (uint32_t i = 0; i < prepared->test_case.resources.count; i++) {
        const Cells *const cells = &prepared->prediction.cells[i];
        for (const Cell *cell = cells->items; cell < cells->items + cells->count; cell++)
            if (!allowed_contains(
                    &cell->allowed,
                    scalar_load(cell->allowed.scalar, other->memory[i].data + cell->offset)))
                return true;
        if (cells->count != other->cells[i].count)
            return true;
    }
    return other->faults.count;
}

void forms_add(Forms *forms, Arena *arena, const Prepared *prepared, const Profile *profile) {
    const Module *const module = prepared->test_case.shaders.items[0].module;
    Random random = random_seeded(++forms->cases, 0);
    uint32_t seen = 0, chosen = NONE;
    for (uint32_t i = module->first_function; i < module->instruction_count; i++) {
        if (!is_operation(module, &module->instructions[i]))
            continue;
        count_forms(forms, module, &module->instructions[i]);
        chosen = random_below(&random, ++seen) ? chosen : i;
    }
    Case spoilt;
    Prediction prediction;
    Error error;
    if (chosen == NONE ||
        !case_with_words(arena, &prepared->test_case, 0, spoil(arena, module, chosen), &spoilt,
                         &error) ||
        !reference_run(arena, &spoilt,
                       &(ReferenceOptions){.profile = profile, .lane_steps = 1 << 16}, &prediction,
                       &error))
        return;
    const Family family = operations[module->instructions[chosen].op].family;
    forms->spoilt[family]++;
    forms->shown[family] += differs(prepared, &prediction);
}

static int rarest_first(const void *first, const void *second) {
    return (int)((const Form *)first)->cases - (int)((const Form *)second)->cases;
}

static void print_rarity(const Forms *forms, const char *title, Kind first, Kind last) {
    static const char *const kinds[] = {"scalar", "vector", "0", "1", "-1", "2^n", "constant"};
    constexpr size_t total = sizeof forms->all / sizeof(Form);
    Arena *const arena = arena_create();
    const Form *const all = arena_copy(arena, forms->all, sizeof forms->all);
    LIST(Form) met = {};
    for (const Form *form = all; form < all + total; form++)
        if (form->cases && form->kind >= first && form->kind <= last &&
            operations[form->op].signature[0])
            LIST_PUSH(arena, &met, *form);
    if (met.count) {
        qsort(met.items, met.count, sizeof(Form), rarest_first);
        printf("%s: %u met; the median in one case of %u, the rarest tenth in one of %u; rarest:",
               title, met.count, forms->cases / met.items[met.count / 2].cases,
               forms->cases / met.items[met.count / 10].cases);
        for (const Form *form = met.items; form < met.items + MIN(met.count, SHOWN); form++)
            printf(" %s/%s/%s (%u)", operations[form->op].name, scalar_name(form->scalar),
                   kinds[form->kind], form->cases);
        putchar('\n');
    }
    arena_destroy(arena);
}

void forms_print(const Forms *forms) {
    print_rarity(forms, "operation and type", KIND_SCALAR, KIND_VECTOR);
    print_rarity(forms, "operation, type and constant operand", KIND_ZERO, KIND_OTHER);
    uint32_t spoilt = 0, shown = 0;
    for (Family family = 0; family < FAMILY_COUNT; family++) {
        spoilt += forms->spoilt[family];
        shown += forms->shown[family];
    }
    printf("spoilt results that show in an output: %u of %u\n", shown, spoilt);
}
