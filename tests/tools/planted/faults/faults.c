#include "tests/tools/planted/faults/faults.h"

#include <assert.h>

static void add_swap(Arena *arena, const char *name, PlantedFaults *faults) {
    const char *const equals = strchr(name, '=');
    if (!equals)
        return;
    const PlantedFault swap = {
        .name = name,
        .op = op_from_name(arena_strndup(arena, name, (size_t)(equals - name))),
        .swap = op_from_name(equals + 1)};
    if (swap.op != OP_UNKNOWN && swap.swap != OP_UNKNOWN)
        LIST_PUSH(arena, faults, arena_copy(arena, &swap, sizeof swap));
}

bool faults_named(Arena *arena, const char *names, PlantedFaults *faults, Error *error) {
    const PlantedFault *const tables[] = {invented_faults, reported_faults};
    char *rest = arena_strdup(arena, names);
    for (const char *name; (name = strsep(&rest, ","));) {
        const uint32_t before = faults->count;
        for (size_t t = 0; t < COUNT_OF(tables); t++)
            for (const PlantedFault *fault = tables[t]; fault->name; fault++)
                if (strcmp(name, "all") == 0 || strcmp(name, fault->name) == 0)
                    LIST_PUSH(arena, faults, fault);
        add_swap(arena, name, faults);
        if (faults->count == before && strcmp(name, "none") != 0)
            return fail(error, ERROR_INPUT, "there is no fault named '%s'", name);
    }
    return true;
}

bool faults_plant(Arena *arena, const Module *module, const PlantedFaults *faults, Words *words,
                  Struck *struck, Error *error) {
    Spot spot = {.arena = arena,
                 .module = module,
                 .flow = flow_analyse(arena, module),
                 .editor = editor_open(arena, module),
                 .error = error};
    error->kind = ERROR_NONE;
    for (spot.index = 0; spot.index < module->instruction_count; spot.index++) {
        spot.at = &module->instructions[spot.index];
        spot.operands = spot.at->operands;
        spot.type = module->ids[spot.at->result].type;
        for (uint32_t f = 0; f < faults->count; f++) {
            const PlantedFault *const fault = faults->items[f];
            if (fault->op != spot.at->op ||
                fault->in_declarations != (spot.index < module->first_function))
                continue;
            editor_seek(spot.editor, spot.index);
            if (!(fault->strike ? fault->strike(&spot) : rename_to(&spot, fault->swap)))
                continue;
            if (error->kind != ERROR_NONE)
                return false;
            if (struck)
                LIST_PUSH(arena, struck, spot.index);
            break;
        }
    }
    *words = editor_write(spot.editor);
    return true;
}

typedef struct {
    Translator translator;
    PlantedFaults faults;
} Planter;

static bool translate(Translator *translator, Arena *arena, const TranslateRequest *request,
                      Translation *translation, Error *error) {
    if (faults_plant(arena, request->shader->module, &((Planter *)translator)->faults,
                     &translation->words, nullptr, error))
        return true;
    if (error->kind == ERROR_CRASH)
        error_prefix(error, "SIGABRT");
    return false;
}

Translator *faults_translator(Arena *arena, const PlantedFaults *faults) {
    Planter *const planter = NEW(arena, Planter);
    *planter = (Planter){
        {.name = "planted", .version = "1", .profile = profile_full(), .translate = translate},
        *faults};
    return &planter->translator;
}

Target *faults_target(Arena *arena, const PlantedFaults *faults) {
    Error error;
    const TargetSpec spec = {.backend = "ref", .timeout = 10};
    Target *const target = target_open(arena, &spec, ISOLATE_NOTHING, &error);
    assert(target);
    LIST_PUSH(arena, &target->translators, faults_translator(arena, faults));
    target->name = "planted | ref";
    return target;
}

const Instruction *source(const Spot *spot, Id id, Op op) {
    const Instruction *const definition = spot->module->ids[id].definition;
    return definition->op == op ? definition : nullptr;
}

bool constant_bits(const Spot *spot, Id id, uint64_t *bits) {
    const Instruction *const composite = source(spot, id, OP_ConstantComposite);
    for (uint32_t k = 1; composite && k < composite->operand_count; k++)
        if (composite->operands[k] != composite->operands[0])
            return false;
    if (composite)
        return constant_bits(spot, composite->operands[0], bits);
    *bits = spot->module->ids[id].bits;
    return source(spot, id, OP_Constant) || source(spot, id, OP_ConstantNull);
}

bool is_constant(const Spot *spot, Id id) {
    const Op op = spot->module->ids[id].definition->op;
    return (op >= OP_ConstantTrue && op <= OP_ConstantNull) || op == OP_ConstantComposite;
}

Id splat(const Spot *spot, const Type *type, uint64_t bits) {
    const Id scalar = editor_constant(spot->editor, type->scalar, bits);
    const Id components[] = {scalar, scalar, scalar, scalar};
    return type->kind == TYPE_SCALAR ? scalar
                                     : editor_intern(spot->editor, SpvOpConstantComposite, type->id,
                                                     (Words){components, type->count});
}

Id emit(const Spot *spot, Op op, Words operands) {
    return editor_emit(spot->editor, op, spot->at->type, operands);
}

const Block *spot_block(const Spot *spot) {
    return module_block_at(spot->module, spot->index);
}

uint32_t enclosing_loop(const Spot *spot, uint32_t block) {
    while (block != NONE && !spot->module->blocks.items[block].continue_target)
        block = spot->flow[block].header;
    return block;
}

void undecorate(const Spot *spot) {
    for (uint32_t i = 0; i < spot->module->first_function; i++) {
        const Instruction *const decoration = &spot->module->instructions[i];
        if (decoration->op == OP_Decorate && decoration->operands[0] == spot->at->result)
            editor_remove(spot->editor, i);
    }
}

bool become(const Spot *spot, Op op, Words operands) {
    // These are valid on few operations.
    if (spot->module->ids[spot->at->result].flags & (ID_NO_SIGNED_WRAP | ID_NO_UNSIGNED_WRAP))
        undecorate(spot);
    editor_replace(spot->editor, spot->index, op, operands);
    return true;
}

bool rename_to(const Spot *spot, Op op) {
    return become(spot, op, (Words){spot->operands, spot->at->operand_count});
}

bool with_operand(const Spot *spot, uint32_t operand, uint32_t word) {
    uint32_t *const operands =
        arena_copy(spot->arena, spot->operands, spot->at->operand_count * sizeof(uint32_t));
    operands[operand] = word;
    return become(spot, spot->at->op, (Words){operands, spot->at->operand_count});
}

bool give_up(const Spot *spot, ErrorKind kind, const char *message) {
    error_set(spot->error, kind, "%s", message);
    return true;
}
