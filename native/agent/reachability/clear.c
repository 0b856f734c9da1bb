// Clears a new block of what its memory held before.
#include "reachability/clear.h"

#include "base/memory.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>

enum {
    SMALL_BLOCK = 128 << 10,
    PAGES_PER_QUERY = 1024
};

static void clear_resident_pages(char *start, size_t count) {
    size_t page = memory_page_size();
    unsigned char is_resident[PAGES_PER_QUERY];
    if (mincore(start, count * page, is_resident) != 0) {
        return;
    }
    for (size_t i = 0; i < count; i++) {
        if (is_resident[i] & 1) {
            memset(start + i * page, 0, page);
        }
    }
}

void clear_old_contents(void *block, size_t size) {
    if (size < SMALL_BLOCK) {
        memset(block, 0, size);
        return;
    }
    int saved_errno = errno;
    size_t page = memory_page_size();
    char *end = (char *)block + size;
    char *at = (char *)block + (-(uintptr_t)block & (page - 1));
    memset(block, 0, (size_t)(at - (char *)block));
    for (size_t left = (size_t)(end - at) / page; left > 0;) {
        size_t count = left < PAGES_PER_QUERY ? left : PAGES_PER_QUERY;
        clear_resident_pages(at, count);
        at += count * page;
        left -= count;
    }
    memset(at, 0, (size_t)(end - at));
    errno = saved_errno;
}
