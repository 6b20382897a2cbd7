// The table of operations: names and types, no semantics. Core SPIR-V and GLSL.std.450 share one
// dense enum, so backends dispatch on `Instruction.op` alone. The rows are in operations.def.
#pragma once

#include "core/arena.h"

#include <spirv/unified1/GLSL.std.450.h>
#include <spirv/unified1/spirv.h>

typedef enum {
    OP_UNKNOWN,      // valid SPIR-V that shdiff does not run
    OP_NON_SEMANTIC, // any instruction of a NonSemantic.* or debug information set
#define CORE(name, ...) OP_##name,
#define GLSL(name, ...) OP_##name,
#include "core/operations.def"
    OP_COUNT
} Op;

typedef enum {
    FAMILY_META, // modes, annotations and debug information: nothing to run
    FAMILY_TYPE,
    FAMILY_CONSTANT,
    FAMILY_CONTROL,
    FAMILY_MEMORY,
    FAMILY_COMPOSITE, // moves bits without looking at them
    FAMILY_CONVERSION,
    FAMILY_INTEGER,
    FAMILY_BITS,
    FAMILY_LOGIC,
    FAMILY_COMPARISON,
    FAMILY_FLOAT,
    FAMILY_ELEMENTARY,
    FAMILY_GEOMETRY,
    FAMILY_MATRIX,
    FAMILY_PACK,
    FAMILY_DERIVATIVE,
    FAMILY_IMAGE,
    FAMILY_ATOMIC,
    FAMILY_BARRIER,
    FAMILY_SUBGROUP,
    FAMILY_COUNT
} Family;

typedef struct {
    const char *name; // "FAdd", "Atanh"
    uint16_t number;  // the SpvOp, or the GLSLstd450 number
    bool extended;
    Family family;
    const char *operands;  // which are ids; see operations.def
    const char *signature; // result and operand types; see operations.def
    const char *glsl;      // the operator or function in GLSL, or ""
} Operation;

extern const Operation operations[OP_COUNT];

Op op_from_opcode(uint32_t opcode);
Op op_from_glsl(uint32_t number);
Op op_from_name(const char *name); // ignores case, and "Op" before the name

// Both are false for an opcode that shdiff has never heard of.
void opcode_results(uint32_t opcode, bool *has_result, bool *has_type);

// Whether the result depends on the operands alone, with no effect beside it.
bool op_is_pure(Op op);

typedef struct {
    uint64_t bits[(OP_COUNT + 63) / 64];
} OpSet;

static inline void op_set_add(OpSet *set, Op op) {
    set->bits[op / 64] |= UINT64_C(1) << (op % 64);
}

static inline bool op_set_has(const OpSet *set, Op op) {
    return (set->bits[op / 64] >> (op % 64)) & 1;
}
