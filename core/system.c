#include "core/system.h"

#include "core/limits.h"

#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

static bool fail_with_errno(Error *error, const char *action, const char *path) {
    return fail(error, ERROR_INPUT, "cannot %s %s: %s", action, path, strerror(errno));
}

static bool read_all(Arena *arena, int descriptor, const char *path, Bytes *contents,
                     Error *error) {
    struct stat status = {};
    fstat(descriptor, &status);
    LIST(uint8_t) bytes = {};
    uint64_t expected = (uint64_t)status.st_size; // 0 for a pipe
    while (expected <= LIMIT_FILE_BYTES) {
        LIST_RESERVE(arena, &bytes, (uint32_t)expected - bytes.count + 2);
        const ssize_t got =
            read(descriptor, bytes.items + bytes.count, bytes.capacity - bytes.count - 1);
        if (got < 0 && errno != EINTR)
            return fail_with_errno(error, "read", path);
        if (got == 0) {
            bytes.items[bytes.count] = 0;
            *contents = (Bytes){bytes.items, bytes.count};
            return true;
        }
        bytes.count += (uint32_t)MAX(got, 0);
        expected = MAX(expected, bytes.count);
    }
    return fail(error, ERROR_UNSUPPORTED, "%s is larger than the limit of %d MiB", path,
                LIMIT_FILE_BYTES >> 20);
}

bool file_read(Arena *arena, const char *path, Bytes *contents, Error *error) {
    if (strcmp(path, "-") == 0)
        return read_all(arena, STDIN_FILENO, "standard input", contents, error);
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return fail_with_errno(error, "read", path);
    const bool done = read_all(arena, descriptor, path, contents, error);
    close(descriptor);
    return done;
}

static bool write_stream(const char *path, const char *mode, const void *data, size_t size) {
    FILE *const file = fopen(path, mode);
    if (!file)
        return false;
    const bool written = size == 0 || fwrite(data, 1, size, file) == size;
    return fclose(file) == 0 && written;
}

bool file_write(const char *path, const void *data, size_t size, Error *error) {
    // Renaming over a link or a device, such as /dev/stdout, would replace it.
    struct stat status;
    if (lstat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return write_stream(path, "wbe", data, size) || fail_with_errno(error, "write", path);
    char partial[PATH_MAX + 32];
    snprintf(partial, sizeof partial, "%s.%d.part", path, (int)getpid());
    if (write_stream(partial, "wbxe", data, size) && rename(partial, path) == 0)
        return true;
    fail_with_errno(error, "write", path);
    unlink(partial);
    return false;
}

const char *path_join(Arena *arena, const char *folder, const char *name) {
    const size_t length = strlen(folder);
    return arena_printf(arena, "%s%s%s", folder, length && folder[length - 1] != '/' ? "/" : "",
                        name);
}

bool file_exists(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && !S_ISDIR(status.st_mode);
}

bool folder_exists(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool folder_create(const char *path, Error *error) {
    char parent[PATH_MAX];
    for (const char *slash = path; *slash && (slash = strchr(slash + 1, '/'));) {
        snprintf(parent, sizeof parent, "%.*s", (int)(slash - path), path);
        mkdir(parent, 0777); // a failure shows below
    }
    if (mkdir(path, 0777) == 0 || folder_exists(path))
        return true;
    return fail_with_errno(error, "create the folder", path);
}

static int compare_names(const FTSENT **first, const FTSENT **second) {
    return strcmp((*first)->fts_name, (*second)->fts_name);
}

bool folder_list(Arena *arena, const char *folder, Strings *files, Error *error) {
    char *const roots[] = {arena_strdup(arena, folder), nullptr};
    FTS *const walk = fts_open(roots, FTS_LOGICAL | FTS_NOCHDIR, compare_names);
    if (!walk)
        return fail_with_errno(error, "read", folder);
    bool done = true;
    for (FTSENT *entry = nullptr; done && (entry = fts_read(walk));) {
        if (entry->fts_level > 0 && entry->fts_name[0] == '.') {
            fts_set(walk, entry, FTS_SKIP);
        } else if (entry->fts_errno != 0 && entry->fts_info != FTS_SLNONE) {
            errno = entry->fts_errno;
            done = fail_with_errno(error, "read", entry->fts_path);
        } else if (entry->fts_info == FTS_F && entry->fts_level > 0) {
            const char *const below = entry->fts_path + strlen(folder);
            LIST_PUSH(arena, files, arena_strdup(arena, below + strspn(below, "/")));
        }
    }
    fts_close(walk);
    return done;
}

double clock_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}
