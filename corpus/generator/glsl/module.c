#include "corpus/generator/generator.h"
const char *program_print_glsl(Arena *arena, const Program *program, Chooser *spelling) {
    (void)arena;
    (void)program;
    (void)spelling;
    return NULL;
}
