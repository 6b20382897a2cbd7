// Writes SPIR-V: a new module, or a parsed one with changes. Edits name instructions by their index
// in the original, which stays untouched; ids keep their numbers. Nothing here validates.
#pragma once

#include "core/module.h"

typedef struct Editor Editor;

typedef enum {
    SECTION_CAPABILITIES,
    SECTION_EXTENSIONS,
    SECTION_IMPORTS,
    SECTION_MEMORY_MODEL,
    SECTION_ENTRY_POINTS,
    SECTION_MODES,
    SECTION_SOURCES,
    SECTION_NAMES,
    SECTION_DECORATIONS,
    SECTION_GLOBALS, // types, constants and variables
    SECTION_FUNCTIONS,
    SECTION_COUNT
} Section;

#define WORDS(...)                                                                                 \
    ((Words){(const uint32_t[]){__VA_ARGS__},                                                      \
             sizeof((const uint32_t[]){__VA_ARGS__}) / sizeof(uint32_t)})
#define NO_WORDS ((Words){nullptr, 0})

// A new module starts with the Shader capability and the Logical GLSL450 memory model.
Editor *editor_create(Arena *arena, uint32_t version);
Editor *editor_open(Arena *arena, const Module *module);
Words editor_write(Editor *editor);

Id editor_new_id(Editor *editor);

// Adds to the end of a section. `operands` is every word after the opcode.
void editor_add(Editor *editor, Section section, SpvOp opcode, Words operands);
// Likewise, with a literal string among the operands.
void editor_add_text(Editor *editor, Section section, SpvOp opcode, Words before, const char *text,
                     Words after);
void editor_capability(Editor *editor, SpvCapability capability); // once, however often called
void editor_extension(Editor *editor, const char *name);          // likewise
void editor_name(Editor *editor, Id id, const char *name);
void editor_decorate(Editor *editor, Id id, SpvDecoration kind, Words operands);
void editor_decorate_member(Editor *editor, Id id, uint32_t member, SpvDecoration kind,
                            Words operands);
// Lists a global variable in an entry point of the original, if this SPIR-V version wants it there.
void editor_add_interface(Editor *editor, const EntryPoint *entry, Id variable,
                          SpvStorageClass storage);

// A type (`type` is 0) or constant: an equal one without decorations if there is one, else new.
Id editor_intern(Editor *editor, SpvOp opcode, Id type, Words operands);
// Always new: for variables, specialisation constants and types that will be decorated.
Id editor_declare(Editor *editor, SpvOp opcode, Id type, Words operands);
// A count of 1 gives the scalar type. The capability for its width is the caller's to add.
Id editor_type(Editor *editor, Scalar scalar, uint32_t count);
Id editor_pointer_type(Editor *editor, SpvStorageClass storage, Id pointee);
Id editor_constant(Editor *editor, Scalar scalar, uint64_t bits);

// Where editor_emit puts code: before an instruction of the original, after what was put there
// earlier; or, with NONE, at the end of the module, which is the default.
void editor_seek(Editor *editor, uint32_t instruction);
// Returns the result id, or 0 if the operation has none. `type` is 0 if it has no result type.
Id editor_emit(Editor *editor, Op op, Id type, Words operands);
// With a given result id: for labels, forward references and replacements.
void editor_emit_as(Editor *editor, Id result, Op op, Id type, Words operands);

// Names and decorations of a removed result go with it, unless its id is defined again.
void editor_remove(Editor *editor, uint32_t instruction);
// Keeps the result id and type.
void editor_replace(Editor *editor, uint32_t instruction, Op op, Words operands);
// In the original's functions and global declarations; not in names, decorations or added code.
void editor_replace_uses(Editor *editor, Id from, Id to);
