#include "detour/stubs.h"

#include "base/memory.h"
#include "process/lines.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    ATTEMPTS = 8, // Another thread may take the gap first.
    LOWEST_ADDRESS = 64 << 10
};

struct search {
    struct span code;
    size_t size;
    uintptr_t gap_start;
    uintptr_t best, best_distance;
};

static void consider_gap_before(char *line, void *context) {
    struct search *search = context;
    char *rest = NULL;
    uintptr_t start = search->gap_start;
    uintptr_t end = strtoull(line, &rest, 16);
    search->gap_start = strtoull(rest + 1, NULL, 16);
    bool is_below = end <= search->code.start;
    // The main thread's stack grows into the gap below it, and the program's break into a wide one.
    if (end < start + search->size || strstr(rest, "[stack]") != NULL ||
        (!is_below && end - start > STUB_REACH)) {
        return;
    }
    uintptr_t place = is_below ? end - search->size : start;
    uintptr_t distance =
        is_below ? search->code.end - place : place + search->size - search->code.start;
    if (distance < search->best_distance) {
        search->best = place;
        search->best_distance = distance;
    }
}

struct stub *stubs_map(struct span code, size_t count) {
    size_t size = (count * sizeof(struct stub) + memory_page_size() - 1) & -memory_page_size();
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        struct search search = {code, size, LOWEST_ADDRESS, 0, STUB_REACH};
        lines_read("/proc/self/maps", consider_gap_before, &search);
        if (search.best == 0) {
            return NULL;
        }
        long got = syscall(SYS_mmap, search.best, size, PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS, -1, 0L);
        if (got == (long)search.best) {
            return (struct stub *)got;
        }
        if (got != -1) {
            syscall(SYS_munmap, got, size);
        }
    }
    return NULL;
}

bool stubs_make_executable(struct stub *stubs, size_t count) {
    __builtin___clear_cache((char *)stubs, (char *)(stubs + count));
    return syscall(SYS_mprotect, stubs, count * sizeof *stubs, PROT_READ | PROT_EXEC) == 0;
}

void stubs_unmap(struct stub *stubs, size_t count) {
    syscall(SYS_munmap, stubs, count * sizeof *stubs);
}
