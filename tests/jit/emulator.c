// Decodes instructions, finds their operands, and does those that branch or scatter. Memory is
// reached by plain C, so that AddressSanitizer sees every access of the compiled code.
#include "tests/jit/emulator.h"

#include <fenv.h>
#include <stdlib.h>
#include <string.h>

enum { RAX = 0, RCX = 1, RDX = 2, RSI = 6, RDI = 7, R8 = 8, CACHE_SLOTS = 1 << 14 };

typedef struct {
    Row vectors[32], masks[8], generals[16];
    bool zero, less; // the flags that branches test
} Registers;

typedef struct {
    Registers registers;
    uint64_t stack[8];
    uint32_t depth;
    const uint8_t *next; // or null, after the return
} Machine;

typedef struct {
    ZydisOperandType type;
    uint16_t size;       // in bytes
    uint16_t row, index; // offsets in Registers; `row` is the base of an address
    uint8_t scale;       // or 0, if there is no index
    int64_t number;      // the displacement or immediate
} Operand;

typedef struct {
    uint8_t bytes[ZYDIS_MAX_INSTRUCTION_LENGTH], length;
    ZydisMnemonic mnemonic;
    uint8_t mask; // 0 for none
    uint8_t operand_count;
    Operand operands[4];
} Decoded;

[[noreturn]] static void refuse(ZydisMnemonic mnemonic, const char *why) {
    fprintf(stderr, "the AVX-512 emulator met %s, which %s\n", ZydisMnemonicGetString(mnemonic),
            why);
    abort();
}

static uint16_t row_of(ZydisRegister name) {
    const ZydisRegisterClass class = ZydisRegisterGetClass(name);
    if (class == ZYDIS_REGCLASS_MASK)
        return offsetof(Registers, masks) + sizeof(Row) * (name - ZYDIS_REGISTER_K0);
    const ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, name);
    const bool is_general = ZydisRegisterGetClass(whole) == ZYDIS_REGCLASS_GPR64;
    return (is_general ? offsetof(Registers, generals) : 0) +
           sizeof(Row) * (uint8_t)ZydisRegisterGetId(whole);
}

static Operand simplified(const ZydisDecodedOperand *operand) {
    Operand simple = {.type = operand->type, .size = operand->size / 8};
    if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER) {
        simple.row = row_of(operand->reg.value);
    } else if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY) {
        simple.row = row_of(operand->mem.base);
        simple.scale = operand->mem.scale;
        simple.index = simple.scale ? row_of(operand->mem.index) : 0;
        simple.number = operand->mem.disp.value;
    } else {
        simple.number = operand->imm.value.s;
    }
    return simple;
}

static void decode(const uint8_t *code, Decoded *decoded) {
    ZydisDecoder decoder;
    ZydisDecodedInstruction instruction;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    if (!ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, code, ZYDIS_MAX_INSTRUCTION_LENGTH,
                                             &instruction, operands)))
        refuse(ZYDIS_MNEMONIC_INVALID, "is no instruction");
    *decoded = (Decoded){.length = instruction.length, .mnemonic = instruction.mnemonic};
    memcpy(decoded->bytes, code, instruction.length);
    if (instruction.encoding == ZYDIS_INSTRUCTION_ENCODING_EVEX) {
        decoded->mask = instruction.raw.evex.aaa;
        if (instruction.raw.evex.b || instruction.raw.evex.z)
            refuse(instruction.mnemonic, "broadcasts, rounds or zeroes");
    }
    for (uint32_t i = 0; i < instruction.operand_count_visible; i++)
        if (operands[i].encoding != ZYDIS_OPERAND_ENCODING_MASK)
            decoded->operands[decoded->operand_count++] = simplified(&operands[i]);
}

// Code is replaced in place, so an entry holds only while its bytes are still there.
static const Decoded *fetch(const uint8_t *code) {
    static Decoded cache[CACHE_SLOTS];
    Decoded *decoded = &cache[(uintptr_t)code / 4 % CACHE_SLOTS];
    if (!decoded->length || memcmp(decoded->bytes, code, decoded->length) != 0)
        decode(code, decoded);
    return decoded;
}

static Row *row_at(Machine *machine, uint32_t offset) {
    return (Row *)((uint8_t *)&machine->registers + offset);
}

static uint8_t *address(Machine *machine, const Operand *operand, int64_t index) {
    uint8_t *base;
    memcpy((void *)&base, row_at(machine, operand->row), sizeof base);
    return base + (index * operand->scale + operand->number);
}

static uint8_t *place(Machine *machine, const Operand *operand) {
    return operand->type == ZYDIS_OPERAND_TYPE_REGISTER
               ? row_at(machine, operand->row)->bytes
               : address(machine, operand, (int64_t)row_at(machine, operand->index)->longs[0]);
}

static Row read_operand(Machine *machine, const Operand *operand) {
    Row row = {.longs = {(uint64_t)operand->number}};
    if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER ||
        operand->type == ZYDIS_OPERAND_TYPE_MEMORY) {
        row.longs[0] = 0;
        memcpy(&row, place(machine, operand), operand->size);
    }
    return row;
}

// The JIT writes no register that keeps its upper part.
static void write_operand(Machine *machine, const Operand *operand, const Row *row) {
    if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER)
        *row_at(machine, operand->row) = (Row){};
    memcpy(place(machine, operand), row, operand->size);
}

static void compute(Machine *machine, const Decoded *decoded) {
    const Operand *operands = decoded->operands;
    const Inputs inputs = {read_operand(machine, &operands[0]), read_operand(machine, &operands[1]),
                           read_operand(machine, &operands[2]),
                           (uint8_t)operands[MAX(decoded->operand_count, 1) - 1].number,
                           machine->registers.masks[decoded->mask].words[0]};
    Row result;
    if (!emulator_compute(decoded->mnemonic, &inputs, &result))
        refuse(decoded->mnemonic, "it does not know");
    if ((decoded->mask != 0) != (decoded->mnemonic == ZYDIS_MNEMONIC_VPBLENDMD))
        refuse(decoded->mnemonic, "has a write mask that it does not expect");
    write_operand(machine, &operands[0], &result);
}

static void gather_or_scatter(Machine *machine, const Decoded *decoded, bool gathers) {
    const Operand *memory = &decoded->operands[gathers], *values = &decoded->operands[!gathers];
    Row *mask = &machine->registers.masks[decoded->mask];
    for (uint32_t lane = 0; lane < 16; lane++) {
        if (!(mask->words[0] >> lane & 1))
            continue;
        void *word = &row_at(machine, values->row)->words[lane];
        void *far = address(machine, memory, row_at(machine, memory->index)->integers[lane]);
        memcpy(gathers ? word : far, gathers ? far : word, sizeof(uint32_t));
    }
    *mask = (Row){};
}

// The instructions that set flags.
static void count(Machine *machine, const Decoded *decoded) {
    const Operand *operands = decoded->operands;
    const ZydisMnemonic mnemonic = decoded->mnemonic;
    const uint64_t a = read_operand(machine, &operands[0]).longs[0];
    const uint64_t b = read_operand(machine, &operands[1]).longs[0];
    Row result = {};
    switch (mnemonic) {
    case ZYDIS_MNEMONIC_ADD: result.longs[0] = a + b; break;
    case ZYDIS_MNEMONIC_SUB: result.longs[0] = a - b; break;
    case ZYDIS_MNEMONIC_SHL: result.longs[0] = a << b % 64; break;
    case ZYDIS_MNEMONIC_BLSR: result.longs[0] = b & (b - 1); break;
    case ZYDIS_MNEMONIC_TZCNT: result.longs[0] = (uint64_t)__builtin_ctzg((uint32_t)b, 32); break;
    case ZYDIS_MNEMONIC_TEST: result.longs[0] = a & b; break;
    default: result.longs[0] = (uint16_t)(a | b);
    }
    machine->registers.zero = result.longs[0] == 0;
    machine->registers.less = mnemonic == ZYDIS_MNEMONIC_SUB && (int64_t)a < (int64_t)b;
    if (mnemonic != ZYDIS_MNEMONIC_TEST && mnemonic != ZYDIS_MNEMONIC_KORTESTW)
        write_operand(machine, &operands[0], &result);
}

// What the calling convention does not keep is made useless.
static void spoil(Registers *registers) {
    memset(registers, 1, sizeof *registers);
}

static void call_helper(Machine *machine, const Operand *callee) {
    const Row *generals = machine->registers.generals;
    struct {
        HelpFunction *help;
        Frame *frame;
        uint8_t *memory;
    } call;
    if (machine->depth % 2 == 0 || fegetround() != FE_TONEAREST)
        refuse(ZYDIS_MNEMONIC_CALL, "breaks the calling convention");
    memcpy((void *)&call.help, place(machine, callee), sizeof call.help);
    memcpy((void *)&call.frame, &generals[RDI], sizeof(void *));
    memcpy((void *)&call.memory, &generals[RSI], sizeof(void *));
    call.help(call.frame, call.memory, (Helper)generals[RDX].words[0], generals[RCX].words[0],
              generals[R8].longs[0]);
    spoil(&machine->registers);
}

static void set_rounding(uint32_t mxcsr) {
    if (mxcsr != 0x1F80 && mxcsr != 0x7F80)
        refuse(ZYDIS_MNEMONIC_VLDMXCSR, "sets a mode that it does not know");
    fesetround(mxcsr == 0x1F80 ? FE_TONEAREST : FE_TOWARDZERO);
}

static void execute(Machine *machine, const Decoded *decoded) {
    const Operand *operand = decoded->operands;
    Registers *registers = &machine->registers;
    machine->next += decoded->length;
    switch (decoded->mnemonic) {
    case ZYDIS_MNEMONIC_JMP: machine->next += operand->number; break;
    case ZYDIS_MNEMONIC_JZ: machine->next += registers->zero ? operand->number : 0; break;
    case ZYDIS_MNEMONIC_JNZ: machine->next += registers->zero ? 0 : operand->number; break;
    case ZYDIS_MNEMONIC_JNL: machine->next += registers->less ? 0 : operand->number; break;
    case ZYDIS_MNEMONIC_RET: machine->next = nullptr; break;
    case ZYDIS_MNEMONIC_CALL: call_helper(machine, operand); break;
    case ZYDIS_MNEMONIC_PUSH:
        machine->stack[machine->depth++] = row_at(machine, operand->row)->longs[0];
        break;
    case ZYDIS_MNEMONIC_POP:
        row_at(machine, operand->row)->longs[0] = machine->stack[--machine->depth];
        break;
    case ZYDIS_MNEMONIC_VZEROUPPER: memset(registers->vectors, 1, 16 * sizeof(Row)); break;
    case ZYDIS_MNEMONIC_VLDMXCSR: set_rounding(read_operand(machine, operand).words[0]); break;
    case ZYDIS_MNEMONIC_VPGATHERDD: gather_or_scatter(machine, decoded, true); break;
    case ZYDIS_MNEMONIC_VPSCATTERDD: gather_or_scatter(machine, decoded, false); break;
    case ZYDIS_MNEMONIC_ADD:
    case ZYDIS_MNEMONIC_SUB:
    case ZYDIS_MNEMONIC_SHL:
    case ZYDIS_MNEMONIC_BLSR:
    case ZYDIS_MNEMONIC_TZCNT:
    case ZYDIS_MNEMONIC_TEST:
    case ZYDIS_MNEMONIC_KORTESTW: count(machine, decoded); break;
    default: compute(machine, decoded);
    }
}

int32_t emulator_call(const uint8_t *code, Frame *frame, uint8_t *memory, const void *literals) {
    Machine machine = {.next = code};
    Row *generals = machine.registers.generals;
    spoil(&machine.registers);
    void *const arguments[] = {[RDI] = frame, [RSI] = memory, [RDX] = (void *)literals};
    for (size_t i = 0; i < COUNT_OF(arguments); i++)
        generals[i].longs[0] = (uintptr_t)arguments[i];
    while (machine.next)
        execute(&machine, fetch(machine.next));
    if (machine.depth != 0 || fegetround() != FE_TONEAREST)
        refuse(ZYDIS_MNEMONIC_RET, "breaks the calling convention");
    return generals[RAX].integers[0];
}
