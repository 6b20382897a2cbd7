// What an AmberScript has declared so far, and the readers of each kind of declaration.
#pragma once

#include "corpus/amber/script.h"

typedef enum {
    NAME_SHADER,
    NAME_BUFFER,
    NAME_SAMPLER,
    NAME_PIPELINE,
    NAME_STRUCTURE,
    NAME_FILE,
} NameKind;

typedef struct {
    NameKind kind;
    const char *name;
    void *thing;
} Named;

typedef struct {
    Script *script;
    LIST(Named) list;
} Names;

void names_add(Names *names, NameKind kind, const char *name, void *thing);
void *names_find(const Names *names, NameKind kind, const char *name); // or null
void *names_take(const Names *names, NameKind kind);                   // reads the name

// Each starts after its keyword.
void declare_shader(Names *names);
void declare_file(Names *names);
void declare_structure(Names *names);
void declare_buffer(Names *names, bool is_image);
void declare_sampler(Names *names);
void declare_pipeline(Names *names, bool is_derived);
