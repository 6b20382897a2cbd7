// Which handler runs an operation: its family's, but for a few whose operands are of another shape.
#include "backends/reference/image.h"
#include "backends/reference/instructions/instructions.h"

static Handler *const family_handlers[FAMILY_COUNT] = {
    [FAMILY_CONSTANT] = interpret_constant,     [FAMILY_CONTROL] = interpret_move,
    [FAMILY_MEMORY] = interpret_pointer,        [FAMILY_COMPOSITE] = interpret_composite,
    [FAMILY_CONVERSION] = interpret_conversion, [FAMILY_INTEGER] = interpret_integer,
    [FAMILY_BITS] = interpret_integer,          [FAMILY_LOGIC] = interpret_integer,
    [FAMILY_COMPARISON] = interpret_comparison, [FAMILY_FLOAT] = interpret_float,
    [FAMILY_ELEMENTARY] = interpret_elementary, [FAMILY_GEOMETRY] = interpret_geometry,
    [FAMILY_MATRIX] = interpret_matrix,         [FAMILY_PACK] = interpret_pack,
    [FAMILY_DERIVATIVE] = interpret_derivative, [FAMILY_IMAGE] = interpret_image,
    [FAMILY_ATOMIC] = interpret_atomic,         [FAMILY_BARRIER] = interpret_memory_barrier,
    [FAMILY_SUBGROUP] = interpret_subgroup,
};

Handler *instruction_handler(Op op) {
    switch (op) {
    case OP_Variable: return interpret_variable;
    case OP_Load: return interpret_load;
    case OP_Store: return interpret_store;
    case OP_CopyMemory: return interpret_copy;
    case OP_ConstantComposite:
    case OP_SpecConstantComposite: return interpret_composite;
    case OP_Bitcast:
    case OP_PackDouble2x32:
    case OP_UnpackDouble2x32: return interpret_bitcast;
    case OP_UConvert:
    case OP_SConvert: return interpret_integer;
    case OP_IAddCarry:
    case OP_ISubBorrow:
    case OP_UMulExtended:
    case OP_SMulExtended: return interpret_integer_pair;
    case OP_SDot:
    case OP_UDot:
    case OP_SUDot:
    case OP_SDotAccSat:
    case OP_UDotAccSat:
    case OP_SUDotAccSat: return interpret_integer_dot;
    case OP_Any:
    case OP_All: return interpret_any_all;
    case OP_Modf:
    case OP_ModfStruct:
    case OP_Frexp:
    case OP_FrexpStruct: return interpret_float_parts;
    case OP_InterpolateAtCentroid:
    case OP_InterpolateAtSample:
    case OP_InterpolateAtOffset: return interpret_interpolate;
    case OP_DemoteToHelperInvocation:
    case OP_IsHelperInvocationEXT: return interpret_helper;
    default: return family_handlers[operations[op].family];
    }
}
