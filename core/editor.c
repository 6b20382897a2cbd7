#include "core/editor.h"

typedef LIST(uint32_t) Code;

typedef struct {
    Id id; // 0 for an empty slot
    uint32_t hash;
    uint32_t original; // its instruction in the original module, or NONE
    SpvOp opcode;
    Id type;
    Words operands;
} Interned;

typedef struct {
    Code before;
    Code interface; // ids to add to an OpEntryPoint
    bool removed;
} Edit;

struct Editor {
    Arena *arena;
    const Module *module; // empty for a new one
    uint32_t version, bound;
    Code added[SECTION_COUNT];
    Code *cursor;
    Edit **edits;     // by instruction; null where untouched
    Id *replacements; // by id of the original, once there are any
    bool *dropped;    // by id of the original: removed, and not defined again
    bool *redefined;
    Interned *interned;
    uint32_t interned_count, interned_capacity;
    Id glsl;
    LIST(SpvCapability) capabilities;
    LIST(const char *) extensions;
};

static void append(Editor *editor, Code *code, Words words) {
    if (words.count == 0)
        return;
    LIST_RESERVE(editor->arena, code, words.count);
    memcpy(code->items + code->count, words.data, words.count * sizeof(uint32_t));
    code->count += words.count;
}

static void append_code(Editor *editor, Code *code, const Code *more) {
    append(editor, code, (Words){more->items, more->count});
}

static void encode(Editor *editor, Code *code, SpvOp opcode, Words head, Words operands) {
    const uint32_t length = 1 + head.count + operands.count;
    LIST_RESERVE(editor->arena, code, length);
    uint32_t *word = code->items + code->count;
    code->count += length;
    *word++ = length << 16 | opcode;
    for (uint32_t i = 0; i < head.count; i++)
        *word++ = head.data[i];
    for (uint32_t i = 0; i < operands.count; i++)
        *word++ = operands.data[i];
}

Editor *editor_open(Arena *arena, const Module *module) {
    Editor *const editor = NEW(arena, Editor);
    editor->arena = arena;
    editor->module = module;
    editor->version = module->version;
    editor->bound = module->bound;
    editor->cursor = &editor->added[SECTION_FUNCTIONS];
    editor->edits = NEW_ARRAY(arena, Edit *, module->instruction_count);
    editor->dropped = NEW_ARRAY(arena, bool, module->bound);
    editor->redefined = NEW_ARRAY(arena, bool, module->bound);
    return editor;
}

Editor *editor_create(Arena *arena, uint32_t version) {
    static const Module empty = {.bound = 1};
    Editor *const editor = editor_open(arena, &empty);
    editor->version = version;
    editor_capability(editor, SpvCapabilityShader);
    editor_add(editor, SECTION_MEMORY_MODEL, SpvOpMemoryModel,
               WORDS(SpvAddressingModelLogical, SpvMemoryModelGLSL450));
    return editor;
}

Id editor_new_id(Editor *editor) {
    return editor->bound++;
}

static Edit *edit_of(Editor *editor, uint32_t instruction) {
    if (!editor->edits[instruction])
        editor->edits[instruction] = NEW(editor->arena, Edit);
    return editor->edits[instruction];
}

static bool is_removed(const Editor *editor, uint32_t instruction) {
    return editor->edits[instruction] && editor->edits[instruction]->removed;
}

void editor_add(Editor *editor, Section section, SpvOp opcode, Words operands) {
    encode(editor, &editor->added[section], opcode, NO_WORDS, operands);
}

void editor_add_text(Editor *editor, Section section, SpvOp opcode, Words before, const char *text,
                     Words after) {
    const size_t length = strlen(text);
    const uint32_t head_count = before.count + (uint32_t)length / 4 + 1;
    uint32_t *const head = NEW_ARRAY(editor->arena, uint32_t, head_count);
    for (uint32_t i = 0; i < before.count; i++)
        head[i] = before.data[i];
    memcpy(head + before.count, text, length + 1);
    encode(editor, &editor->added[section], opcode, (Words){head, head_count}, after);
}

void editor_capability(Editor *editor, SpvCapability capability) {
    for (uint32_t i = 0; i < editor->capabilities.count; i++)
        if (editor->capabilities.items[i] == capability)
            return;
    LIST_PUSH(editor->arena, &editor->capabilities, capability);
    if (!module_has_capability(editor->module, capability))
        editor_add(editor, SECTION_CAPABILITIES, SpvOpCapability, WORDS(capability));
}

static bool has_name(const char *const *names, uint32_t count, const char *name) {
    for (uint32_t i = 0; i < count; i++)
        if (strcmp(names[i], name) == 0)
            return true;
    return false;
}

void editor_extension(Editor *editor, const char *name) {
    if (has_name(editor->module->extensions.items, editor->module->extensions.count, name) ||
        has_name(editor->extensions.items, editor->extensions.count, name))
        return;
    LIST_PUSH(editor->arena, &editor->extensions, arena_strdup(editor->arena, name));
    editor_add_text(editor, SECTION_EXTENSIONS, SpvOpExtension, NO_WORDS, name, NO_WORDS);
}

void editor_name(Editor *editor, Id id, const char *name) {
    editor_add_text(editor, SECTION_NAMES, SpvOpName, WORDS(id), name, NO_WORDS);
}

void editor_decorate(Editor *editor, Id id, SpvDecoration kind, Words operands) {
    encode(editor, &editor->added[SECTION_DECORATIONS], SpvOpDecorate, WORDS(id, kind), operands);
}

void editor_decorate_member(Editor *editor, Id id, uint32_t member, SpvDecoration kind,
                            Words operands) {
    encode(editor, &editor->added[SECTION_DECORATIONS], SpvOpMemberDecorate,
           WORDS(id, member, kind), operands);
}

static bool has_word(Words words, uint32_t word) {
    for (uint32_t i = 0; i < words.count; i++)
        if (words.data[i] == word)
            return true;
    return false;
}

void editor_add_interface(Editor *editor, const EntryPoint *entry, Id variable,
                          SpvStorageClass storage) {
    if (editor->version < SPIRV_VERSION(1, 4) && storage != SpvStorageClassInput &&
        storage != SpvStorageClassOutput)
        return;
    Code *const added =
        &edit_of(editor, module_index_of(editor->module, entry->declaration))->interface;
    if (!has_word(entry_point_interface(entry), variable) &&
        !has_word((Words){added->items, added->count}, variable))
        LIST_PUSH(editor->arena, added, variable);
}

static Interned intern_key(SpvOp opcode, Id type, Words operands) {
    uint32_t hash = (opcode * 31 + type) * 0x9e3779b1U;
    for (uint32_t i = 0; i < operands.count; i++)
        hash = (hash ^ hash >> 15 ^ operands.data[i]) * 0x85ebca6bU;
    return (Interned){0, hash ^ hash >> 16, NONE, opcode, type, operands};
}

// The slot that holds the key, or the empty one where it belongs.
static Interned *intern_slot(const Editor *editor, const Interned *key) {
    for (uint32_t at = key->hash;; at++) {
        Interned *const slot = &editor->interned[at & (editor->interned_capacity - 1)];
        if (slot->id == 0 ||
            (slot->hash == key->hash && slot->opcode == key->opcode && slot->type == key->type &&
             words_equal(slot->operands, key->operands)))
            return slot;
    }
}

static void intern_reserve(Editor *editor) {
    if (2 * ++editor->interned_count <= editor->interned_capacity)
        return;
    const Interned *const old = editor->interned;
    const uint32_t old_capacity = editor->interned_capacity;
    editor->interned_capacity = MAX(4 * old_capacity, 256);
    editor->interned = NEW_ARRAY(editor->arena, Interned, editor->interned_capacity);
    for (uint32_t i = 0; i < old_capacity; i++)
        if (old[i].id)
            *intern_slot(editor, &old[i]) = old[i];
}

static void intern_originals(Editor *editor) {
    const Module *const module = editor->module;
    intern_reserve(editor);
    for (uint32_t i = 0; i < module->first_function; i++) {
        const Instruction *const instruction = &module->instructions[i];
        const Family family = operations[instruction->op].family;
        if ((family != FAMILY_TYPE && family != FAMILY_CONSTANT) || !instruction->result ||
            module->ids[instruction->result].decorations)
            continue;
        Interned key = intern_key((SpvOp)instruction->opcode, instruction->type,
                                  (Words){instruction->operands, instruction->operand_count});
        key.id = instruction->result;
        key.original = i;
        intern_reserve(editor);
        Interned *const slot = intern_slot(editor, &key);
        if (slot->id == 0)
            *slot = key;
    }
}

Id editor_declare(Editor *editor, SpvOp opcode, Id type, Words operands) {
    const Id id = editor_new_id(editor);
    encode(editor, &editor->added[SECTION_GLOBALS], opcode, type ? WORDS(type, id) : WORDS(id),
           operands);
    return id;
}

Id editor_intern(Editor *editor, SpvOp opcode, Id type, Words operands) {
    if (!editor->interned)
        intern_originals(editor);
    Interned key = intern_key(opcode, type, operands);
    const Interned *const found = intern_slot(editor, &key);
    if (found->id && (found->original == NONE || !is_removed(editor, found->original)))
        return found->id;
    key.id = editor_declare(editor, opcode, type, operands);
    key.operands.data = arena_copy(editor->arena, operands.data, operands.count * sizeof(uint32_t));
    intern_reserve(editor);
    *intern_slot(editor, &key) = key;
    return key.id;
}

Id editor_type(Editor *editor, Scalar scalar, uint32_t count) {
    if (count > 1)
        return editor_intern(editor, SpvOpTypeVector, 0,
                             WORDS(editor_type(editor, scalar, 1), count));
    if (scalar == SCALAR_BOOL)
        return editor_intern(editor, SpvOpTypeBool, 0, NO_WORDS);
    if (scalar_is_float(scalar))
        return editor_intern(editor, SpvOpTypeFloat, 0, WORDS(scalar_width(scalar)));
    return editor_intern(editor, SpvOpTypeInt, 0,
                         WORDS(scalar_width(scalar), scalar_is_signed(scalar)));
}

Id editor_pointer_type(Editor *editor, SpvStorageClass storage, Id pointee) {
    return editor_intern(editor, SpvOpTypePointer, 0, WORDS(storage, pointee));
}

Id editor_constant(Editor *editor, Scalar scalar, uint64_t bits) {
    const Id type = editor_type(editor, scalar, 1);
    if (scalar == SCALAR_BOOL)
        return editor_intern(editor, bits ? SpvOpConstantTrue : SpvOpConstantFalse, type, NO_WORDS);
    bits = scalar_is_signed(scalar) ? (uint64_t)scalar_sign_extend(scalar, bits)
                                    : bits & scalar_mask(scalar);
    const uint32_t halves[] = {(uint32_t)bits, (uint32_t)(bits >> 32)};
    return editor_intern(editor, SpvOpConstant, type,
                         (Words){halves, scalar_size(scalar) == 8 ? 2 : 1});
}

void editor_seek(Editor *editor, uint32_t instruction) {
    editor->cursor = instruction == NONE ? &editor->added[SECTION_FUNCTIONS]
                                         : &edit_of(editor, instruction)->before;
}

static Id glsl_import(Editor *editor) {
    static const char name[] = "GLSL.std.450";
    const Module *const module = editor->module;
    for (uint32_t i = 0; !editor->glsl && i < module->first_function; i++)
        if (module->instructions[i].op == OP_ExtInstImport && !is_removed(editor, i) &&
            strcmp((const char *)module->instructions[i].operands, name) == 0)
            editor->glsl = module->instructions[i].result;
    if (!editor->glsl) {
        editor->glsl = editor_new_id(editor);
        editor_add_text(editor, SECTION_IMPORTS, SpvOpExtInstImport, WORDS(editor->glsl), name,
                        NO_WORDS);
    }
    return editor->glsl;
}

static void emit(Editor *editor, Code *code, bool wrapped, Id result, Op op, Id type,
                 Words operands) {
    const uint32_t number = operations[op].number;
    if (result < editor->module->bound)
        editor->redefined[result] = true;
    if (operations[op].extended)
        encode(editor, code, SpvOpExtInst, WORDS(type, result, glsl_import(editor), number),
               operands);
    else if (wrapped)
        encode(editor, code, SpvOpSpecConstantOp, WORDS(type, result, number), operands);
    else if (type)
        encode(editor, code, (SpvOp)number, WORDS(type, result), operands);
    else
        encode(editor, code, (SpvOp)number, result ? WORDS(result) : NO_WORDS, operands);
}

void editor_emit_as(Editor *editor, Id result, Op op, Id type, Words operands) {
    emit(editor, editor->cursor, false, result, op, type, operands);
}

Id editor_emit(Editor *editor, Op op, Id type, Words operands) {
    const Id result = type || op == OP_Label ? editor_new_id(editor) : 0;
    editor_emit_as(editor, result, op, type, operands);
    return result;
}

void editor_remove(Editor *editor, uint32_t instruction) {
    edit_of(editor, instruction)->removed = true;
    editor->dropped[editor->module->instructions[instruction].result] = true;
}

void editor_replace(Editor *editor, uint32_t instruction, Op op, Words operands) {
    const Instruction *const old = &editor->module->instructions[instruction];
    editor_remove(editor, instruction);
    emit(editor, &edit_of(editor, instruction)->before,
         old->opcode == SpvOpSpecConstantOp && op_is_pure(op), old->result, op, old->type,
         operands);
}

void editor_replace_uses(Editor *editor, Id from, Id to) {
    if (!editor->replacements)
        editor->replacements = NEW_ARRAY(editor->arena, Id, editor->module->bound);
    editor->replacements[from] = from == to ? 0 : to;
}

// Follows a chain of replacements; the bound stops a cycle.
static Id replaced(const Editor *editor, Id id) {
    const uint32_t bound = editor->module->bound;
    for (uint32_t hops = 0; hops < bound && id < bound && editor->replacements[id]; hops++)
        id = editor->replacements[id];
    return id;
}

static bool is_gone(const Editor *editor, Id id) {
    return id < editor->module->bound && editor->dropped[id] && !editor->redefined[id];
}

static Section section_of(const Instruction *instruction) {
    switch (instruction->op) {
    case OP_Capability: return SECTION_CAPABILITIES;
    case OP_Extension: return SECTION_EXTENSIONS;
    case OP_ExtInstImport: return SECTION_IMPORTS;
    case OP_MemoryModel: return SECTION_MEMORY_MODEL;
    case OP_EntryPoint: return SECTION_ENTRY_POINTS;
    case OP_ExecutionMode:
    case OP_ExecutionModeId: return SECTION_MODES;
    case OP_String:
    case OP_Source:
    case OP_SourceContinued:
    case OP_SourceExtension: return SECTION_SOURCES;
    case OP_Name:
    case OP_MemberName: return SECTION_NAMES;
    case OP_ModuleProcessed: // after every name
    case OP_Decorate:
    case OP_DecorateId:
    case OP_DecorateString:
    case OP_MemberDecorate:
    case OP_MemberDecorateString:
    case OP_DecorationGroup:
    case OP_GroupDecorate:
    case OP_GroupMemberDecorate: return SECTION_DECORATIONS;
    case OP_Function: return SECTION_FUNCTIONS;
    default: return SECTION_GLOBALS;
    }
}

static void write_entry_point(Editor *editor, Code *out, const Instruction *instruction,
                              const Edit *edit) {
    Code operands = {};
    for (uint32_t i = 0; i < instruction->operand_count; i++)
        if (!instruction_operand_is_id(editor->module, instruction, i) ||
            !is_gone(editor, instruction->operands[i]))
            LIST_PUSH(editor->arena, &operands, instruction->operands[i]);
    if (edit)
        append_code(editor, &operands, &edit->interface);
    encode(editor, out, SpvOpEntryPoint, NO_WORDS, (Words){operands.items, operands.count});
}

static void write_original(Editor *editor, Code *out, const Instruction *instruction,
                           Section section) {
    const bool annotates = (section == SECTION_NAMES || section == SECTION_DECORATIONS) &&
                           instruction->operand_count > 0 &&
                           instruction_operand_is_id(editor->module, instruction, 0);
    if (annotates && is_gone(editor, instruction->operands[0]))
        return;
    append(editor, out, (Words){instruction->words, instruction->words[0] >> 16});
    if (!editor->replacements || section < SECTION_GLOBALS)
        return;
    uint32_t *const operands = out->items + out->count - instruction->operand_count;
    if (instruction->type)
        out->items[out->count - (instruction->words[0] >> 16) + 1] =
            replaced(editor, instruction->type);
    for (uint32_t i = 0; i < instruction->operand_count; i++)
        if (instruction_operand_is_id(editor->module, instruction, i))
            operands[i] = replaced(editor, operands[i]);
}

Words editor_write(Editor *editor) {
    const Module *const module = editor->module;
    uint32_t expected = module->words.count + 64;
    for (uint32_t section = 0; section < SECTION_COUNT; section++)
        expected += editor->added[section].count;
    Code out = {};
    LIST_RESERVE(editor->arena, &out, expected);
    const uint32_t generator = module->words.count ? module->words.data[2] : 0;
    append(editor, &out, WORDS(SpvMagicNumber, editor->version, generator, editor->bound, 0));
    uint32_t section = 0;
    for (uint32_t i = 0; i < module->instruction_count; i++) {
        const Instruction *const instruction = &module->instructions[i];
        const Edit *const edit = editor->edits[i];
        while (section < SECTION_FUNCTIONS && section < section_of(instruction))
            append_code(editor, &out, &editor->added[section++]);
        if (edit)
            append_code(editor, &out, &edit->before);
        if (edit && edit->removed)
            continue;
        if (instruction->op == OP_EntryPoint)
            write_entry_point(editor, &out, instruction, edit);
        else
            write_original(editor, &out, instruction, (Section)section);
    }
    while (section < SECTION_COUNT)
        append_code(editor, &out, &editor->added[section++]);
    return (Words){out.items, out.count};
}
