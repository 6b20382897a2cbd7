#include "backends/jit/x86/encode.h"

#include <string.h>

enum {
    FORM_SLOTS = 1024, // several times the forms that there are
    LONGEST = 16,
    SPARE = LONGEST,          // four bytes beyond any instruction
    SAMPLE_WORD = 0x12345678, // too large for a short displacement or immediate
    VEX2 = 0xC5,
    EVEX = 0x62,
};

typedef struct {
    uint64_t key;
    uint8_t bytes[LONGEST]; // with every vector and mask register 0
    uint8_t length;
    // Each `at` is SPARE if there is none, so that encoding need not branch.
    uint8_t displacement_at, displacement_operand;
    uint8_t byte_at, word_at, immediate_operand;
    uint8_t fourth_at; // of a register that is named in the last byte
    // For each operand and register number: what to toggle in the first eight bytes.
    uint64_t toggles[3][32];
} Form;

static OperandKind kind_of(Operand operand) {
    return (OperandKind)(operand.shape & 7);
}

static uint32_t size_of(Operand operand) {
    return 1U << (operand.shape >> 3 & 7);
}

static Index index_of(Operand operand) {
    return (Index)(operand.shape >> 10);
}

static ZydisRegister general_register(Operand operand, uint32_t size) {
    const ZydisRegister first = size == 8   ? ZYDIS_REGISTER_RAX
                                : size == 4 ? ZYDIS_REGISTER_EAX
                                : size == 2 ? ZYDIS_REGISTER_AX
                                            : ZYDIS_REGISTER_AL;
    return (ZydisRegister)(first + (operand.shape >> 6 & 15));
}

// Samples differ from each other, as a gather's must. They are high, for the longest prefix.
static uint8_t sample_number(Operand operand, uint32_t position) {
    return (uint8_t)((kind_of(operand) == OPERAND_MASK ? 2 : 8) + position);
}

static ZydisRegister vector_register(uint32_t number, uint32_t size) {
    const ZydisRegister first = size == 64   ? ZYDIS_REGISTER_ZMM0
                                : size == 32 ? ZYDIS_REGISTER_YMM0
                                             : ZYDIS_REGISTER_XMM0;
    return (ZydisRegister)(first + number);
}

static ZydisEncoderOperand sample_operand(Operand operand, uint32_t position, uint32_t row_bytes) {
    const uint32_t size = size_of(operand), number = sample_number(operand, position);
    ZydisEncoderOperand sample = {.type = ZYDIS_OPERAND_TYPE_REGISTER};
    switch (kind_of(operand)) {
    case OPERAND_GENERAL: sample.reg.value = general_register(operand, size); break;
    case OPERAND_MASK: sample.reg.value = (ZydisRegister)(ZYDIS_REGISTER_K0 + number); break;
    case OPERAND_VECTOR:
        sample.reg.value = vector_register(number, size);
        sample.reg.is4 = position == 3;
        break;
    case OPERAND_IMMEDIATE:
        sample.type = ZYDIS_OPERAND_TYPE_IMMEDIATE;
        sample.imm.u = size == 1 ? 2 : SAMPLE_WORD;
        break;
    default: {
        const ZydisRegister indices[] = {ZYDIS_REGISTER_NONE, ZYDIS_REGISTER_RAX,
                                         ZYDIS_REGISTER_RCX,  ZYDIS_REGISTER_RDI,
                                         ZYDIS_REGISTER_RSI,  vector_register(number, row_bytes)};
        sample.type = ZYDIS_OPERAND_TYPE_MEMORY;
        sample.mem.base = general_register(operand, 8);
        sample.mem.index = indices[index_of(operand)];
        sample.mem.scale =
            index_of(operand) == INDEX_RCX_WORDS ? 4 : index_of(operand) != INDEX_NONE;
        sample.mem.displacement = SAMPLE_WORD;
        sample.mem.size = (ZyanU16)size;
    }
    }
    return sample;
}

// Zydis takes a write mask as the second operand, but only if the instruction can have one.
static bool encode_sample(const X86Instruction *instruction, uint32_t lanes, bool with_mask,
                          Form *form) {
    ZydisEncoderRequest request = {.machine_mode = ZYDIS_MACHINE_MODE_LONG_64,
                                   .mnemonic = instruction->mnemonic};
    for (uint32_t i = 0; i < 4 && instruction->operands[i].shape; i++) {
        const Operand operand = instruction->operands[i];
        request.operands[request.operand_count++] = sample_operand(operand, i, 4 * lanes);
        if (with_mask && i == 0)
            request.operands[request.operand_count++] = (ZydisEncoderOperand){
                .type = ZYDIS_OPERAND_TYPE_REGISTER,
                .reg.value = instruction->write_mask ? ZYDIS_REGISTER_K1 : ZYDIS_REGISTER_K0};
        // Registers from 16 on can only be named by EVEX.
        if (kind_of(operand) == OPERAND_VECTOR && lanes == 16)
            request.allowed_encodings = ZYDIS_ENCODABLE_ENCODING_EVEX;
    }
    ZyanUSize length = sizeof form->bytes;
    const bool encoded =
        ZYAN_SUCCESS(ZydisEncoderEncodeInstruction(&request, form->bytes, &length));
    form->length = (uint8_t)length;
    return encoded;
}

// Some bits of a register's number, and where in the instruction they go.
typedef struct {
    uint8_t operand, from_bit, mask, byte, to_bit;
} Field;

// Whether a bit is stored inverted or not, toggling by the sample's number leaves register 0.
static void add_field(Form *form, Field field, uint8_t sample) {
    form->bytes[field.byte] ^= (uint8_t)((sample >> field.from_bit & field.mask) << field.to_bit);
    for (uint64_t number = 0; number < COUNT_OF(*form->toggles); number++)
        form->toggles[field.operand][number] |= (number >> field.from_bit & field.mask)
                                                << (8 * field.byte + field.to_bit);
}

static void add_register(Form *form, const ZydisDecodedInstruction *decoded,
                         ZydisOperandEncoding role, Operand operand, uint8_t position) {
    const uint8_t sample = sample_number(operand, position), modrm = decoded->raw.modrm.offset;
    const bool extends = kind_of(operand) != OPERAND_MASK, is_evex = form->bytes[0] == EVEX;
    Field low = {position, 0, 7, modrm, 0}, fourth = {position, 3, 1, 1, 5};
    Field fifth = {position, 4, 1, 1, 6};
    if (kind_of(operand) == OPERAND_MEMORY) {
        low = (Field){position, 0, 7, decoded->raw.sib.offset, 3};
        fourth.to_bit = 6;
        fifth = (Field){position, 4, 1, 3, 3};
    } else if (role == ZYDIS_OPERAND_ENCODING_MODRM_REG) {
        low.to_bit = 3;
        fourth.to_bit = 7;
        fifth.to_bit = 4;
    } else if (role == ZYDIS_OPERAND_ENCODING_NDSNDD) {
        low = (Field){position, 0, 15, form->bytes[0] == VEX2 ? 1 : 2, 3};
        fourth.mask = 0;
        fifth = (Field){position, 4, 1, 3, 3};
    } else if (role == ZYDIS_OPERAND_ENCODING_IS4) {
        form->fourth_at = form->length - 1;
        form->bytes[form->fourth_at] = 0;
        return;
    }
    add_field(form, low, sample);
    if (extends && fourth.mask)
        add_field(form, fourth, sample);
    if (extends && is_evex)
        add_field(form, fifth, sample);
}

static ZydisDecoder long_mode_decoder(void) {
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    return decoder;
}

static void learn(const Emitter *emitter, const X86Instruction *instruction, Form *form) {
    const uint32_t lanes = emitter->set->lanes;
    const bool with_mask =
        lanes == 16 && encode_sample(instruction, lanes, true, form) && form->bytes[0] == EVEX;
    const ZydisDecoder decoder = long_mode_decoder();
    ZydisDecodedInstruction decoded;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    if ((!with_mask && !encode_sample(instruction, lanes, false, form)) ||
        !ZYAN_SUCCESS(
            ZydisDecoderDecodeFull(&decoder, form->bytes, form->length, &decoded, operands)))
        bail(emitter->ir->bailout, ERROR_CRASH, "Zydis cannot encode %s",
             ZydisMnemonicGetString(instruction->mnemonic));
    for (uint8_t i = 0; i < 4; i++) {
        const Operand operand = instruction->operands[i];
        const OperandKind kind = kind_of(operand);
        if (kind == OPERAND_VECTOR || kind == OPERAND_MASK || index_of(operand) == INDEX_VECTOR)
            add_register(form, &decoded, operands[i + (with_mask && i > 0)].encoding, operand, i);
        if (kind == OPERAND_MEMORY) {
            form->displacement_at = decoded.raw.disp.offset;
            form->displacement_operand = i;
        } else if (kind == OPERAND_IMMEDIATE) {
            *(decoded.raw.imm[0].size == 8 ? &form->byte_at : &form->word_at) =
                decoded.raw.imm[0].offset;
            form->immediate_operand = i;
        }
    }
    if (instruction->write_mask)
        form->bytes[3] &= (uint8_t)~7;
}

typedef struct {
    Arena *arena;
    Form *forms[FORM_SLOTS];
} Encoder;

static const Form *find_form(const Emitter *emitter, const X86Instruction *instruction) {
    Encoder *encoder = emitter->encoder;
    const Operand *operands = instruction->operands;
    static_assert(ZYDIS_MNEMONIC_REQUIRED_BITS + 1 + 4 * SHAPE_BITS <= 64);
    uint64_t key = (uint64_t)instruction->mnemonic << 1 | (instruction->write_mask != 0);
    for (int i = 0; i < 4; i++)
        key = key << SHAPE_BITS | operands[i].shape;
    uint32_t slot = (uint32_t)(key * UINT64_C(0x9E3779B97F4A7C15) >> 40) % FORM_SLOTS;
    for (; encoder->forms[slot]; slot = (slot + 1) % FORM_SLOTS)
        if (encoder->forms[slot]->key == key)
            return encoder->forms[slot];
    Form *form = NEW(encoder->arena, Form);
    form->key = key;
    form->displacement_at = form->byte_at = form->word_at = form->fourth_at = SPARE;
    learn(emitter, instruction, form);
    return encoder->forms[slot] = form;
}

void *x86_create_encoder(Arena *arena) {
    Encoder *encoder = NEW(arena, Encoder);
    encoder->arena = arena;
    return encoder;
}

void x86_encode(Emitter *emitter, const X86Instruction *instruction) {
    const Form *form = find_form(emitter, instruction);
    const Operand *operands = instruction->operands;
    LIST_RESERVE(emitter->ir->arena, &emitter->code, SPARE + 4U);
    uint8_t *bytes = emitter->code.items + emitter->code.count;
    emitter->code.count += form->length;
    uint64_t head;
    memcpy(&head, form->bytes, sizeof head);
    for (int i = 0; i < 3; i++)
        head ^= form->toggles[i][operands[i].number];
    head |= (uint64_t)instruction->write_mask << 24;
    memcpy(bytes, form->bytes, LONGEST);
    memcpy(bytes, &head, sizeof head);
    memcpy(bytes + form->displacement_at, &operands[form->displacement_operand].value, 4);
    memcpy(bytes + form->word_at, &operands[form->immediate_operand].value, 4);
    bytes[form->byte_at] = (uint8_t)operands[form->immediate_operand].value;
    bytes[form->fourth_at] = (uint8_t)(operands[3].number << 4);
}

void x86_disassemble(Bytes code, FILE *file) {
    ZydisDisassembledInstruction instruction;
    for (size_t offset = 0;
         ZYAN_SUCCESS(ZydisDisassembleIntel(ZYDIS_MACHINE_MODE_LONG_64, offset, code.data + offset,
                                            code.size - offset, &instruction));
         offset += instruction.info.length)
        fprintf(file, "%6zX  %s\n", offset, instruction.text);
}
