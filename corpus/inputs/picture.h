// PNG files, through libpng.
#pragma once

#include "core/error.h"

bool is_picture(Bytes file);
// Replaces the file's bytes by its texels, as R8G8B8A8.
bool picture_decode(Arena *arena, Bytes *bytes, uint32_t *width, uint32_t *height, Error *error);
