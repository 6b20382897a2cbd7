#define SPV_ENABLE_UTILITY_CODE
#include "core/operation.h"

#include <strings.h>

// The header defines it inline only; this is the one external definition.
// NOLINTNEXTLINE(readability-redundant-declaration)
extern void SpvHasResultAndType(SpvOp opcode, bool *hasResult, bool *hasResultType);

const Operation operations[OP_COUNT] = {
    [OP_UNKNOWN] = {"Unknown", 0, false, FAMILY_META, "l*", "", ""},
    [OP_NON_SEMANTIC] = {"NonSemantic", SpvOpExtInst, false, FAMILY_META, "i*", "", ""},
#define CORE(name, family, ...)                                                                    \
    [OP_##name] = {#name, SpvOp##name, false, FAMILY_##family, __VA_ARGS__},
#define GLSL(name, family, ...)                                                                    \
    [OP_##name] = {#name, GLSLstd450##name, true, FAMILY_##family, __VA_ARGS__},
#include "core/operations.def"
};

static const uint16_t core_ops[] = {
#define CORE(name, ...) [SpvOp##name] = OP_##name,
#define GLSL(...)
#include "core/operations.def"
};

static const uint16_t glsl_ops[] = {
#define CORE(...)
#define GLSL(name, ...) [GLSLstd450##name] = OP_##name,
#include "core/operations.def"
};

Op op_from_opcode(uint32_t opcode) {
    return opcode < COUNT_OF(core_ops) ? (Op)core_ops[opcode] : OP_UNKNOWN;
}

Op op_from_glsl(uint32_t number) {
    return number < COUNT_OF(glsl_ops) ? (Op)glsl_ops[number] : OP_UNKNOWN;
}

Op op_from_name(const char *name) {
    if (strncasecmp(name, "Op", 2) == 0)
        name += 2;
    for (uint32_t op = OP_NON_SEMANTIC + 1; op < OP_COUNT; op++)
        if (strcasecmp(name, operations[op].name) == 0)
            return (Op)op;
    return OP_UNKNOWN;
}

void opcode_results(uint32_t opcode, bool *has_result, bool *has_type) {
    SpvHasResultAndType((SpvOp)opcode, has_result, has_type);
    // A row newer than the installed headers is one that computes a value.
    const Family family = operations[op_from_opcode(opcode)].family;
    if (!*has_result && family >= FAMILY_COMPOSITE && family <= FAMILY_PACK)
        *has_result = *has_type = true;
}

bool op_is_pure(Op op) {
    const Family family = operations[op].family;
    return family >= FAMILY_COMPOSITE && family <= FAMILY_PACK && op != OP_Modf && op != OP_Frexp;
}
