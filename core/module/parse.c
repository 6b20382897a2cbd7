// The pass over a module's words: splits them into instructions and files each under its id.
#include "core/limits.h"
#include "core/module/parser.h"
#include "core/spirv_tools.h"

enum { OPCODE_EXT_INST_WITH_FORWARD_REFS = 4433 };

uint32_t parser_word(Parser *parser, const Instruction *instruction, uint32_t operand) {
    if (operand >= instruction->operand_count)
        malformed(parser, "Op%s has too few operands", operations[instruction->op].name);
    return instruction->operands[operand];
}

const char *parser_string(Parser *parser, const Instruction *instruction, uint32_t operand) {
    parser_word(parser, instruction, operand);
    const char *const text = (const char *)&instruction->operands[operand];
    if (!memchr(text, 0, sizeof(uint32_t) * (instruction->operand_count - operand)))
        malformed(parser, "a string in Op%s has no end", operations[instruction->op].name);
    return text;
}

IdInfo *parser_id(Parser *parser, Id id) {
    if (id == 0 || id >= parser->module->bound)
        malformed(parser, "id %u is outside the module's bound of %u", id, parser->module->bound);
    return &parser->ids[id];
}

const Type *parser_type(Parser *parser, Id id) {
    const Type *const type = parser_id(parser, id)->type;
    if (!type)
        malformed(parser, "id %u is used before it is defined, or has no type", id);
    return type;
}

uint32_t decoration_flag(SpvDecoration kind) {
    switch (kind) {
    case SpvDecorationRelaxedPrecision: return ID_RELAXED;
    case SpvDecorationNoContraction: return ID_NO_CONTRACTION;
    case SpvDecorationNoSignedWrap: return ID_NO_SIGNED_WRAP;
    case SpvDecorationNoUnsignedWrap: return ID_NO_UNSIGNED_WRAP;
    case SpvDecorationFlat: return ID_FLAT;
    case SpvDecorationNonWritable: return ID_NON_WRITABLE;
    case SpvDecorationBlock: return ID_BLOCK;
    case SpvDecorationBufferBlock: return ID_BUFFER_BLOCK;
    case SpvDecorationRowMajor: return ID_ROW_MAJOR;
    case SpvDecorationFPFastMathMode: return ID_FAST_MATH_MODE;
    case SpvDecorationFPRoundingMode: return ID_ROUNDING_MODE;
    default: return 0;
    }
}

static void decorate(Parser *parser, Id id, uint32_t member, SpvDecoration kind, uint32_t value) {
    IdInfo *const info = parser_id(parser, id);
    const Decoration decoration = {info->decorations, member, kind, value};
    info->decorations = arena_copy(parser->arena, &decoration, sizeof decoration);
    if (member == NONE)
        info->flags |= decoration_flag(kind);
}

static void parse_decoration(Parser *parser, const Instruction *instruction) {
    const bool of_member = instruction->op == OP_MemberDecorate;
    const uint32_t at = of_member ? 2 : 1;
    const SpvDecoration kind = (SpvDecoration)parser_word(parser, instruction, at);
    decorate(parser, instruction->operands[0], of_member ? instruction->operands[1] : NONE, kind,
             at + 1 < instruction->operand_count ? instruction->operands[at + 1] : 0);
}

static void parse_group_decoration(Parser *parser, const Instruction *instruction) {
    const bool of_members = instruction->op == OP_GroupMemberDecorate;
    const Decoration *const group =
        parser_id(parser, parser_word(parser, instruction, 0))->decorations;
    for (uint32_t i = 1; i < instruction->operand_count; i += of_members ? 2 : 1)
        for (const Decoration *each = group; each; each = each->next)
            decorate(parser, instruction->operands[i],
                     of_members ? parser_word(parser, instruction, i + 1) : NONE, each->kind,
                     each->value);
}

static void parse_member_name(Parser *parser, const Instruction *instruction) {
    const char *const text = parser_string(parser, instruction, 2);
    const Id id = instruction->operands[0];
    parser_id(parser, id);
    const MemberName name = {parser->member_names[id], instruction->operands[1], text};
    parser->member_names[id] = arena_copy(parser->arena, &name, sizeof name);
}

static void skip_operands(Parser *parser, Instruction *instruction, uint16_t count) {
    parser_word(parser, instruction, count - 1U);
    instruction->operands += count;
    instruction->operand_count -= count;
}

static Op extended_op(Parser *parser, const Instruction *instruction) {
    const uint32_t number = parser_word(parser, instruction, 1);
    const Instruction *const import = parser_id(parser, instruction->operands[0])->definition;
    if (!import || import->op != OP_ExtInstImport)
        malformed(parser, "OpExtInst names no imported instruction set");
    const char *const set = parser_string(parser, import, 0);
    if (strcmp(set, "GLSL.std.450") == 0)
        return op_from_glsl(number);
    return strncmp(set, "NonSemantic.", 12) == 0 || strstr(set, "DebugInfo") ? OP_NON_SEMANTIC
                                                                             : OP_UNKNOWN;
}

static void decode(Parser *parser, const uint32_t *words, Instruction *instruction) {
    const uint16_t opcode = (uint16_t)words[0];
    *instruction = (Instruction){.op = op_from_opcode(opcode),
                                 .opcode = opcode,
                                 .operand_count = (uint16_t)((words[0] >> 16) - 1),
                                 .operands = words + 1,
                                 .words = words};
    const bool extended = opcode == SpvOpExtInst || opcode == OPCODE_EXT_INST_WITH_FORWARD_REFS;
    bool has_result = true;
    bool has_type = true;
    if (!extended)
        opcode_results(opcode, &has_result, &has_type);
    if (has_result) {
        skip_operands(parser, instruction, has_type ? 2 : 1);
        instruction->type = has_type ? words[1] : 0;
        instruction->result = instruction->operands[-1];
        IdInfo *const info = parser_id(parser, instruction->result);
        if (info->definition)
            malformed(parser, "id %u is defined twice", instruction->result);
        if (has_type)
            info->type = parser_type(parser, instruction->type);
        info->definition = instruction;
    }
    if (extended) {
        instruction->op = extended_op(parser, instruction);
        skip_operands(parser, instruction, 2);
    } else if (opcode == SpvOpSpecConstantOp) {
        const Op wrapped = op_from_opcode(parser_word(parser, instruction, 0));
        instruction->op = op_is_pure(wrapped) ? wrapped : OP_UNKNOWN;
        skip_operands(parser, instruction, 1);
    }
}

static void parse_global(Parser *parser, const Instruction *instruction) {
    Module *const module = parser->module;
    switch (instruction->op) {
    case OP_Capability:
        LIST_PUSH(parser->arena, &module->capabilities,
                  (SpvCapability)parser_word(parser, instruction, 0));
        return;
    case OP_Extension:
        LIST_PUSH(parser->arena, &module->extensions, parser_string(parser, instruction, 0));
        return;
    case OP_String: parser_string(parser, instruction, 0); return;
    case OP_Name:
        parser_id(parser, parser_word(parser, instruction, 0))->name =
            parser_string(parser, instruction, 1);
        return;
    case OP_MemberName: parse_member_name(parser, instruction); return;
    case OP_Decorate:
    case OP_DecorateId:
    case OP_MemberDecorate: parse_decoration(parser, instruction); return;
    case OP_GroupDecorate:
    case OP_GroupMemberDecorate: parse_group_decoration(parser, instruction); return;
    case OP_Variable: parse_variable(parser, instruction); return;
    default: break;
    }
    const bool unknown_type =
        instruction->op == OP_UNKNOWN && instruction->result && !instruction->type;
    if (operations[instruction->op].family == FAMILY_TYPE || unknown_type)
        parse_type(parser, instruction);
    else if (instruction->type)
        parse_constant(parser, instruction);
}

static void start_function(Parser *parser, const Instruction *instruction, uint32_t index) {
    Module *const module = parser->module;
    if (module->functions.count == 0)
        module->first_function = index;
    parser->ids[instruction->result].index = module->functions.count;
    LIST_PUSH(
        parser->arena, &module->functions,
        (Function){.id = instruction->result, .first = index, .first_block = module->blocks.count});
}

static void end_function(Parser *parser, Function *function, uint32_t index) {
    const Instruction *const instructions = parser->module->instructions;
    LIST(Id) parameters = {};
    for (uint32_t i = function->first; i < index && instructions[i].op != OP_Label; i++)
        if (instructions[i].op == OP_FunctionParameter)
            LIST_PUSH(parser->arena, &parameters, instructions[i].result);
    function->parameters = parameters.items;
    function->parameter_count = parameters.count;
    function->last = index;
}

// Returns whether the function goes on.
static bool parse_in_function(Parser *parser, const Instruction *instruction, uint32_t index) {
    Module *const module = parser->module;
    Function *const function = &module->functions.items[module->functions.count - 1];
    Block *const block =
        function->block_count ? &module->blocks.items[module->blocks.count - 1] : nullptr;
    if (instruction->op == OP_FunctionEnd) {
        end_function(parser, function, index);
        return false;
    }
    if (instruction->op == OP_Label) {
        parser->ids[instruction->result].index = module->blocks.count;
        function->block_count++;
        LIST_PUSH(parser->arena, &module->blocks,
                  (Block){.label = instruction->result,
                          .first = index,
                          .last = index,
                          .function = module->functions.count - 1});
    } else if (block && (instruction->op == OP_UNKNOWN ||
                         operations[instruction->op].family != FAMILY_META)) {
        block->last = index; // a debug line may follow the terminator
        if (instruction->op == OP_SelectionMerge || instruction->op == OP_LoopMerge)
            block->merge = parser_word(parser, instruction, 0);
        if (instruction->op == OP_LoopMerge)
            block->continue_target = parser_word(parser, instruction, 1);
    }
    return true;
}

static uint32_t count_instructions(Parser *parser, Words words) {
    uint32_t count = 0;
    for (uint32_t at = HEADER_WORDS; at < words.count; count++) {
        const uint32_t length = words.data[at] >> 16;
        if (length == 0 || length > words.count - at)
            malformed(parser, "the module is cut short or damaged at word %u", at);
        at += length;
    }
    return count;
}

static void parse_instructions(Parser *parser) {
    Module *const module = parser->module;
    const uint32_t count = count_instructions(parser, module->words);
    Instruction *const instructions = arena_alloc_raw(parser->arena, count * sizeof *instructions);
    module->instructions = instructions;
    module->instruction_count = module->first_function = count;
    const uint32_t *words = module->words.data + HEADER_WORDS;
    bool in_function = false;
    for (uint32_t i = 0; i < count; i++, words += words[0] >> 16) {
        Instruction *const instruction = &instructions[i];
        decode(parser, words, instruction);
        if (instruction->type && parser->ids[instruction->result].type->kind == TYPE_POINTER)
            parse_pointer(parser, instruction);
        if (in_function)
            in_function = parse_in_function(parser, instruction, i);
        else if ((in_function = instruction->op == OP_Function))
            start_function(parser, instruction, i);
        else
            parse_global(parser, instruction);
    }
    if (in_function)
        malformed(parser, "the module is cut short inside a function");
}

static void parse(Parser *parser, Words words) {
    if (words.count < HEADER_WORDS || words.data[0] != SpvMagicNumber)
        malformed(parser, "this is not a SPIR-V module");
    const uint32_t bound = words.data[HEADER_BOUND];
    if (bound > LIMIT_ID_BOUND)
        bail(&parser->bailout, ERROR_UNSUPPORTED, "the id bound of %u is past the limit of %d",
             bound, LIMIT_ID_BOUND);
    parser->ids = NEW_ARRAY(parser->arena, IdInfo, bound);
    parser->member_names = NEW_ARRAY(parser->arena, const MemberName *, bound);
    *parser->module = (Module){
        .words = words, .version = words.data[HEADER_VERSION], .bound = bound, .ids = parser->ids};
    parse_instructions(parser);
    parse_entry_points(parser);
}

const Module *module_parse(Arena *arena, Words words, const Specialisations *specialisations,
                           Error *error) {
    Parser parser = {.arena = arena,
                     .bailout.error = error,
                     .module = NEW(arena, Module),
                     .specialisations = specialisations};
    if (setjmp(parser.bailout.jump))
        return nullptr;
    parse(&parser, words);
    return parser.module;
}
