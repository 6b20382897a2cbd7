// What the files that build a Module share.
#pragma once

#include "core/module.h"

// Private bits of IdInfo.flags.
enum { ID_HAS_BITS = 1 << 30, ID_GLOBAL_VARIABLE = 1 << 29 };

typedef struct MemberName {
    const struct MemberName *next;
    uint32_t member;
    const char *text;
} MemberName;

typedef struct {
    Arena *arena;
    Bailout bailout;
    Module *module;
    IdInfo *ids;
    const MemberName **member_names; // by struct id
    const Specialisations *specialisations;
} Parser;

#define malformed(parser, ...) bail(&(parser)->bailout, ERROR_INVALID, __VA_ARGS__)

// Each of these refuses the module if the instruction has no such operand.
uint32_t parser_word(Parser *parser, const Instruction *instruction, uint32_t operand);
const char *parser_string(Parser *parser, const Instruction *instruction, uint32_t operand);
IdInfo *parser_id(Parser *parser, Id id);
const Type *parser_type(Parser *parser, Id id); // of a type or a value

uint32_t decoration_flag(SpvDecoration kind);

static inline uint32_t saturate(uint64_t value) {
    return (uint32_t)MIN(value, UINT32_MAX);
}

void parse_type(Parser *parser, const Instruction *instruction);
void parse_pointer(Parser *parser, const Instruction *instruction); // any with a pointer result
// An array, matrix or vector whose parts lie `stride` apart.
const Layout *layout_repeat(Arena *arena, const Type *type, const Layout *element, uint32_t stride);
const Layout *layout_members(Arena *arena, const Type *type, const MemberLayout *members);

void parse_constant(Parser *parser, const Instruction *instruction);
void parse_variable(Parser *parser, const Instruction *instruction);
void parse_entry_points(Parser *parser);
