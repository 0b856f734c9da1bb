// The agent's memory after the program has locked it, as mlockall does.
#include "base/memory.h"

#include <assert.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

int main(void) {
    size_t size = memory_page_size();
    char *page = memory_map(size);
    page[0] = 1;
    long locked = syscall(SYS_mlock, page, size); // Sanitizers turn libc's mlock into nothing.
    assert(locked == 0);
    memory_discard(page, size);
    assert(page[0] == 0);
    puts("ok");
    return 0;
}
