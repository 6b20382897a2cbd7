// The values of scalar constants. Integer OpSpecConstantOps are folded here only because array
// lengths and workgroup sizes must be known before any backend runs.
#include "core/module/parser.h"

bool module_constant(const Module *module, Id id, uint64_t *bits) {
    if (id >= module->bound || !(module->ids[id].flags & ID_HAS_BITS) ||
        scalar_is_float(module->ids[id].type->scalar))
        return false;
    *bits = module->ids[id].bits;
    return true;
}

static bool fold_extract(const Module *module, const Instruction *extract, uint64_t *bits) {
    Id id = extract->operands[0];
    for (uint32_t i = 1; i < extract->operand_count; i++) {
        const Instruction *const whole = id < module->bound ? module->ids[id].definition : nullptr;
        if (whole && whole->op == OP_ConstantNull) {
            *bits = 0;
            return true;
        }
        if (!whole ||
            (whole->op != OP_ConstantComposite && whole->op != OP_SpecConstantComposite) ||
            extract->operands[i] >= whole->operand_count)
            return false;
        id = whole->operands[extract->operands[i]];
    }
    return module_constant(module, id, bits);
}

// Truncating, or for SMod with the divisor's sign. What would be undefined gives 0.
static uint64_t divide_signed(Op op, int64_t dividend, int64_t divisor) {
    if (divisor == 0 || divisor == -1)
        return op == OP_SDiv && divisor ? -(uint64_t)dividend : 0;
    const int64_t remainder = dividend % divisor;
    if (op == OP_SMod && remainder != 0 && (remainder < 0) != (divisor < 0))
        return (uint64_t)(remainder + divisor);
    return (uint64_t)(op == OP_SDiv ? dividend / divisor : remainder);
}

static bool fold(const Module *module, const Instruction *instruction, uint64_t *bits) {
    if (instruction->operand_count == 0)
        return false;
    if (instruction->op == OP_CompositeExtract)
        return fold_extract(module, instruction, bits);
    uint64_t u[3] = {};
    int64_t s[3] = {};
    for (uint32_t i = 0; i < MIN(instruction->operand_count, 3U); i++) {
        if (!module_constant(module, instruction->operands[i], &u[i]))
            return false;
        s[i] = scalar_sign_extend(module->ids[instruction->operands[i]].type->scalar, u[i]);
    }
    switch (instruction->op) {
    case OP_UConvert: *bits = u[0]; break;
    case OP_SConvert: *bits = (uint64_t)s[0]; break;
    case OP_SNegate: *bits = -u[0]; break;
    case OP_Not: *bits = ~u[0]; break;
    case OP_IAdd: *bits = u[0] + u[1]; break;
    case OP_ISub: *bits = u[0] - u[1]; break;
    case OP_IMul: *bits = u[0] * u[1]; break;
    case OP_UDiv: *bits = u[1] ? u[0] / u[1] : 0; break;
    case OP_UMod: *bits = u[1] ? u[0] % u[1] : 0; break;
    case OP_SDiv:
    case OP_SRem:
    case OP_SMod: *bits = divide_signed(instruction->op, s[0], s[1]); break;
    case OP_ShiftLeftLogical: *bits = u[0] << (u[1] & 63); break;
    case OP_ShiftRightLogical: *bits = u[0] >> (u[1] & 63); break;
    case OP_ShiftRightArithmetic: *bits = (uint64_t)(s[0] >> (u[1] & 63)); break;
    case OP_LogicalOr:
    case OP_BitwiseOr: *bits = u[0] | u[1]; break;
    case OP_LogicalAnd:
    case OP_BitwiseAnd: *bits = u[0] & u[1]; break;
    case OP_BitwiseXor: *bits = u[0] ^ u[1]; break;
    case OP_LogicalNot: *bits = !u[0]; break;
    case OP_Select: *bits = u[0] ? u[1] : u[2]; break;
    case OP_LogicalEqual:
    case OP_IEqual: *bits = u[0] == u[1]; break;
    case OP_LogicalNotEqual:
    case OP_INotEqual: *bits = u[0] != u[1]; break;
    case OP_ULessThan: *bits = u[0] < u[1]; break;
    case OP_UGreaterThan: *bits = u[0] > u[1]; break;
    case OP_ULessThanEqual: *bits = u[0] <= u[1]; break;
    case OP_UGreaterThanEqual: *bits = u[0] >= u[1]; break;
    case OP_SLessThan: *bits = s[0] < s[1]; break;
    case OP_SGreaterThan: *bits = s[0] > s[1]; break;
    case OP_SLessThanEqual: *bits = s[0] <= s[1]; break;
    case OP_SGreaterThanEqual: *bits = s[0] >= s[1]; break;
    default: return false;
    }
    return true;
}

static uint64_t specialised(const Parser *parser, Id id, uint64_t default_bits) {
    const uint32_t spec_id = module_decoration(parser->module, id, NONE, SpvDecorationSpecId, NONE);
    for (uint32_t i = 0; parser->specialisations && i < parser->specialisations->count; i++)
        if (spec_id != NONE && parser->specialisations->items[i].spec_id == spec_id)
            return parser->specialisations->items[i].bits;
    return default_bits;
}

void parse_constant(Parser *parser, const Instruction *instruction) {
    IdInfo *const info = &parser->ids[instruction->result];
    if (info->type->kind != TYPE_SCALAR)
        return;
    uint64_t bits = 0;
    switch (instruction->op) {
    case OP_ConstantNull:
    case OP_ConstantFalse:
    case OP_SpecConstantFalse: break;
    case OP_ConstantTrue:
    case OP_SpecConstantTrue: bits = 1; break;
    case OP_Constant:
    case OP_SpecConstant:
        bits = parser_word(parser, instruction, 0);
        if (scalar_size(info->type->scalar) == 8)
            bits |= (uint64_t)parser_word(parser, instruction, 1) << 32;
        break;
    default:
        if (!fold(parser->module, instruction, &bits))
            return;
    }
    bits = specialised(parser, instruction->result, bits);
    info->bits =
        info->type->scalar == SCALAR_BOOL ? bits != 0 : bits & scalar_mask(info->type->scalar);
    info->flags |= ID_HAS_BITS;
}
