// How often generated cases hold each form of an operation, and whether a wrong result of it shows.
// A compiler's fault is usually keyed on such a form, so the rarest ones take longest to find.
#pragma once

#include "core/profile.h"
#include "core/results.h"

typedef struct Forms Forms;

Forms *forms_create(Arena *arena);
// Counts the forms in a case, and spoils the result of one of its operations to see if that shows.
void forms_add(Forms *forms, Arena *arena, const Prepared *prepared, const Profile *profile);
void forms_print(const Forms *forms);
