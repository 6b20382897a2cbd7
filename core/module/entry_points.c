// Each entry point's modes, and the functions and variables that it uses.
#include "core/limits.h"
#include "core/module/parser.h"
#include "core/record.h"

enum { MODE_FP_FAST_MATH_DEFAULT = 6028 }; // newer than Debian's headers

typedef enum { UNSEEN, ENTERED, SEEN } Visit;

typedef struct {
    Parser *parser;
    EntryPoint *entry;
    uint8_t *functions; // Visit
    bool *variables;
} Walk;

static const Function *function_named(Parser *parser, Id id) {
    const IdInfo *const info = parser_id(parser, id);
    const Module *const module = parser->module;
    if (info->index >= module->functions.count || module_function(module, id)->id != id ||
        module_function(module, id)->block_count == 0)
        malformed(parser, "%%%u is not a function with a body", id);
    return module_function(module, id);
}

static void use_variable(Walk *walk, Id id) {
    const Module *const module = walk->parser->module;
    for (const Variable *variable = nullptr;
         (variable = module_variable(module, id)) && !walk->variables[module->ids[id].index];
         id = variable->initialiser)
        walk->variables[module->ids[id].index] = true;
}

static void use_function(Walk *walk, const Function *function, uint32_t depth) {
    Parser *const parser = walk->parser;
    const Module *const module = parser->module;
    uint8_t *const visit = &walk->functions[function - module->functions.items];
    if (*visit == ENTERED)
        malformed(parser, "function %%%u is recursive, which Vulkan forbids", function->id);
    if (*visit == SEEN)
        return;
    if (depth > LIMIT_CALL_DEPTH)
        bail(&parser->bailout, ERROR_UNSUPPORTED, "calls nest deeper than the limit of %d",
             LIMIT_CALL_DEPTH);
    *visit = ENTERED;
    for (uint32_t i = function->first; i < function->last; i++) {
        const Instruction *const instruction = &module->instructions[i];
        op_set_add(&walk->entry->ops, instruction->op);
        if (instruction->op == OP_NON_SEMANTIC)
            continue;
        if (instruction->op == OP_FunctionCall)
            use_function(walk, function_named(parser, parser_word(parser, instruction, 0)),
                         depth + 1);
        for (uint32_t k = 0; k < instruction->operand_count; k++) {
            const Id id = instruction->operands[k];
            if (id < module->bound && module->ids[id].flags & ID_GLOBAL_VARIABLE &&
                instruction_operand_is_id(module, instruction, k))
                use_variable(walk, id);
        }
    }
    *visit = SEEN;
    LIST_PUSH(parser->arena, &walk->entry->functions, function);
}

static void grow_record(uint32_t *size, const Variable *variable) {
    const uint32_t end = variable->record_offset + variable->layout->size;
    *size = MAX(*size, (end + RECORD_LOCATION_BYTES - 1) & -(uint32_t)RECORD_LOCATION_BYTES);
}

static void find_uses(Parser *parser, EntryPoint *entry) {
    const Module *const module = parser->module;
    Walk walk = {parser, entry, NEW_ARRAY(parser->arena, uint8_t, module->functions.count),
                 NEW_ARRAY(parser->arena, bool, module->variables.count)};
    use_function(&walk, entry->function, 1);
    // An output's initialiser writes it, even if no instruction does.
    const Words interface = entry_point_interface(entry);
    for (uint32_t i = 0; i < interface.count; i++) {
        const Variable *const variable = module_variable(module, interface.data[i]);
        if (variable && variable->kind == VARIABLE_OUTPUT && variable->initialiser)
            use_variable(&walk, variable->id);
    }
    if (entry->stage != STAGE_COMPUTE)
        entry->input_record_size = entry->output_record_size = RECORD_LOCATIONS;
    for (uint32_t i = 0; i < module->variables.count; i++) {
        const Variable *const variable = &module->variables.items[i];
        if (!walk.variables[i])
            continue;
        LIST_PUSH(parser->arena, &entry->variables, variable);
        if (variable->kind == VARIABLE_INPUT)
            grow_record(&entry->input_record_size, variable);
        if (variable->kind == VARIABLE_OUTPUT)
            grow_record(&entry->output_record_size, variable);
    }
}

static uint32_t constant_operand(Parser *parser, const Instruction *instruction, uint32_t operand) {
    uint64_t bits = 0;
    const Id id = parser_word(parser, instruction, operand);
    if (!module_constant(parser->module, id, &bits))
        bail(&parser->bailout, ERROR_UNSUPPORTED, "cannot work out the constant %%%u", id);
    return saturate(bits);
}

static void add_float_mode(Parser *parser, EntryPoint *entry, const Instruction *mode,
                           FloatMode flag) {
    const uint32_t width = parser_word(parser, mode, 2);
    if (width == 16 || width == 32 || width == 64)
        entry->float_modes[scalar_float(width) - SCALAR_F16] |= flag;
}

static void apply_mode(Parser *parser, EntryPoint *entry, const Instruction *mode) {
    switch (parser_word(parser, mode, 1)) {
    case SpvExecutionModeLocalSize:
        for (uint32_t i = 0; i < 3; i++)
            entry->local_size[i] = parser_word(parser, mode, 2 + i);
        break;
    case SpvExecutionModeLocalSizeId:
        for (uint32_t i = 0; i < 3; i++)
            entry->local_size[i] = constant_operand(parser, mode, 2 + i);
        break;
    case SpvExecutionModeDenormPreserve:
        add_float_mode(parser, entry, mode, FLOAT_DENORM_PRESERVE);
        break;
    case SpvExecutionModeDenormFlushToZero:
        add_float_mode(parser, entry, mode, FLOAT_DENORM_FLUSH);
        break;
    case SpvExecutionModeSignedZeroInfNanPreserve:
        add_float_mode(parser, entry, mode, FLOAT_PRESERVE_SPECIALS);
        break;
    case SpvExecutionModeRoundingModeRTE:
        add_float_mode(parser, entry, mode, FLOAT_ROUND_EVEN);
        break;
    case SpvExecutionModeRoundingModeRTZ:
        add_float_mode(parser, entry, mode, FLOAT_ROUND_ZERO);
        break;
    case MODE_FP_FAST_MATH_DEFAULT: {
        const Scalar scalar = parser_type(parser, parser_word(parser, mode, 2))->scalar;
        if (scalar_is_float(scalar))
            entry->fast_math[scalar - SCALAR_F16] = constant_operand(parser, mode, 3);
        break;
    }
    default: break;
    }
}

static bool is_mode_of(const Instruction *instruction, const EntryPoint *entry) {
    return (instruction->op == OP_ExecutionMode || instruction->op == OP_ExecutionModeId) &&
           instruction->operand_count >= 2 && instruction->operands[0] == entry->function->id;
}

// A constant decorated WorkgroupSize comes after the modes, and wins over them.
static void find_modes(Parser *parser, EntryPoint *entry) {
    const Module *const module = parser->module;
    for (uint32_t i = 0; i < module->first_function; i++) {
        const Instruction *const instruction = &module->instructions[i];
        if (is_mode_of(instruction, entry))
            apply_mode(parser, entry, instruction);
        const bool is_composite =
            instruction->op == OP_ConstantComposite || instruction->op == OP_SpecConstantComposite;
        if (is_composite && entry->stage == STAGE_COMPUTE &&
            module_decoration(module, instruction->result, NONE, SpvDecorationBuiltIn, NONE) ==
                SpvBuiltInWorkgroupSize)
            for (uint32_t axis = 0; axis < 3; axis++)
                entry->local_size[axis] = constant_operand(parser, instruction, axis);
    }
}

static Stage stage_of(SpvExecutionModel model) {
    switch (model) {
    case SpvExecutionModelGLCompute: return STAGE_COMPUTE;
    case SpvExecutionModelVertex: return STAGE_VERTEX;
    case SpvExecutionModelFragment: return STAGE_FRAGMENT;
    default: return STAGE_OTHER;
    }
}

void parse_entry_points(Parser *parser) {
    Module *const module = parser->module;
    for (uint32_t i = 0; i < module->first_function; i++) {
        const Instruction *const declaration = &module->instructions[i];
        if (declaration->op != OP_EntryPoint)
            continue;
        const char *const name = parser_string(parser, declaration, 2);
        const SpvExecutionModel model = (SpvExecutionModel)declaration->operands[0];
        EntryPoint entry = {.name = name,
                            .stage = stage_of(model),
                            .model = model,
                            .function = function_named(parser, declaration->operands[1]),
                            .declaration = declaration,
                            .local_size = {1, 1, 1},
                            .fast_math = {NONE, NONE, NONE}};
        find_modes(parser, &entry);
        find_uses(parser, &entry);
        LIST_PUSH(parser->arena, &module->entry_points, entry);
    }
}

const EntryPoint *module_entry_point(const Module *module, const char *name, Stage stage) {
    for (uint32_t i = 0; i < module->entry_points.count; i++) {
        const EntryPoint *const entry = &module->entry_points.items[i];
        if ((!name || strcmp(name, entry->name) == 0) &&
            (stage == STAGE_OTHER || stage == entry->stage))
            return entry;
    }
    return nullptr;
}

Words entry_point_interface(const EntryPoint *entry) {
    const uint32_t first = 3 + (uint32_t)strlen(entry->name) / 4;
    return (Words){entry->declaration->operands + first, entry->declaration->operand_count - first};
}

bool entry_point_has_mode(const Module *module, const EntryPoint *entry, SpvExecutionMode mode) {
    for (uint32_t i = 0; i < module->first_function; i++)
        if (is_mode_of(&module->instructions[i], entry) &&
            module->instructions[i].operands[1] == (uint32_t)mode)
            return true;
    return false;
}

const Variable *entry_point_builtin(const EntryPoint *entry, SpvBuiltIn builtin) {
    for (uint32_t i = 0; i < entry->variables.count; i++)
        if (entry->variables.items[i]->builtin == builtin)
            return entry->variables.items[i];
    return nullptr;
}

const char *stage_name(Stage stage) {
    static const char *const names[] = {"compute", "vertex", "fragment", "other"};
    return names[stage];
}
