#include "backends/jit/runtime/code_pages.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>

enum { SMALLEST_MAPPING = 64 << 10 }; // a whole number of pages everywhere

void code_pages_free(CodePages *pages) {
    if (pages->start)
        munmap(pages->start, pages->size);
    *pages = (CodePages){};
}

static bool make_writable(CodePages *pages, size_t needed) {
    size_t size = SMALLEST_MAPPING;
    while (size < needed)
        size *= 2;
    // Changing protection takes time for each page, so a much larger mapping is not kept.
    if (size <= pages->size && pages->size <= 4 * size)
        return mprotect(pages->start, pages->size, PROT_READ | PROT_WRITE) == 0;
    code_pages_free(pages);
    void *start = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start != MAP_FAILED)
        *pages = (CodePages){start, size};
    return start != MAP_FAILED;
}

bool code_pages_load(CodePages *pages, Bytes code, Error *error) {
    if (make_writable(pages, code.size)) {
        memcpy(pages->start, code.data, code.size);
        __builtin___clear_cache((char *)pages->start, (char *)pages->start + code.size);
        if (mprotect(pages->start, pages->size, PROT_READ | PROT_EXEC) == 0)
            return true;
    }
    return fail(error, ERROR_INPUT, "the JIT cannot get executable memory: %s", strerror(errno));
}
