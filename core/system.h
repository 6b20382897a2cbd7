// Files and the clock.
#pragma once

#include "core/error.h"

// A NUL follows the data, so text can be used as a string. The path "-" is standard input.
bool file_read(Arena *arena, const char *path, Bytes *contents, Error *error);
// Replaces the file only once all of it is written.
bool file_write(const char *path, const void *data, size_t size, Error *error);
const char *path_join(Arena *arena, const char *folder, const char *name);
bool file_exists(const char *path);
bool folder_exists(const char *path);
bool folder_create(const char *path, Error *error); // with its parents; it may exist already

typedef LIST(const char *) Strings;
// The files at any depth below a folder, sorted, relative to it. Hidden ones are left out.
bool folder_list(Arena *arena, const char *folder, Strings *files, Error *error);

double clock_seconds(void); // monotonic
