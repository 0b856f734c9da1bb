// Feeds jemalloc through a hook of its own, which maps memory from within malloc.
#include "scenario.h"

#include <jemalloc/jemalloc.h>
#include <stdint.h>
#include <sys/mman.h>

void *volatile kept;
static volatile int hook_calls;

static void *map(size_t size) {
    return mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

static void *feed(extent_hooks_t *hooks, void *wanted, size_t size, size_t alignment, bool *zero,
                  bool *commit, unsigned arena) {
    if (wanted != NULL) {
        return NULL;
    }
    hook_calls++;
    *zero = *commit = true;
    return (void *)(((uintptr_t)map(size + alignment) + alignment - 1) & -alignment);
}

int main(int argc, char **argv) {
    static extent_hooks_t hooks = {.alloc = feed};
    extent_hooks_t *chosen = &hooks;
    unsigned arena;
    size_t size = sizeof arena;
    CHECK(mallctl("arenas.create", &arena, &size, &chosen, sizeof chosen) == 0);
    CHECK(mallctl("thread.arena", NULL, NULL, &arena, sizeof arena) == 0);
    start_recording();
    hook_calls = 0;
    for (int i = 0; i < 100000; i++) {
        kept = malloc(1000);
    }
    CHECK(hook_calls > 0);
    kept = map(atol(argv[1]));
    stop_recording();
}
