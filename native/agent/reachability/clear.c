// Clears a new block of what its memory held before.
#include "reachability/clear.h"

#include "base/memory.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    SMALL_BLOCK = 128 << 10
};

void clear_old_contents(void *block, size_t size) {
    if (size < SMALL_BLOCK) {
        memset(block, 0, size);
        return;
    }
    int saved_errno = errno;
    size_t page = memory_page_size();
    size_t head = -(uintptr_t)block & (page - 1);
    char *pages = (char *)block + head;
    size_t whole = (size - head) & -page;
    // The kernel gives dropped pages back as zeros. It does not drop locked ones.
    bool is_dropped = syscall(SYS_madvise, pages, whole, MADV_DONTNEED) == 0;
    memset(block, 0, is_dropped ? head : head + whole);
    memset(pages + whole, 0, size - head - whole);
    errno = saved_errno;
}
