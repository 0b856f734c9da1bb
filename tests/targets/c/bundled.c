// A library with an allocator of its own. That has jemalloc's names behind a prefix, is not
// exported, and cuts its blocks from one large mapping, which its constructor makes.
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>

#define PRIVATE __attribute__((noinline, noclone, visibility("hidden")))

enum {
    ARENA_SIZE = 256 << 20
};

const char *shop_malloc_conf;
static char *arena;
static atomic_size_t used;
static atomic_size_t frees;
static void *volatile kept;

PRIVATE void *shop_malloc(size_t size) {
    if (arena == NULL) {
        arena = mmap(NULL, ARENA_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    }
    return arena + atomic_fetch_add(&used, (size + 15) & ~(size_t)15);
}

PRIVATE void *shop_calloc(size_t count, size_t size) {
    return memset(shop_malloc(count * size), 0, count * size);
}

#ifdef UNMOVABLE
PRIVATE void shop_free(void *block);
__asm__(".text\n.type shop_free, %function\nshop_free:\n" UNMOVABLE "\n"
        ".size shop_free, . - shop_free");
#else
PRIVATE void shop_free(void *block) {
    frees += block != NULL;
}
#endif

__attribute__((constructor)) static void open_shop(void) {
    kept = shop_malloc(3001);
}

__attribute__((destructor)) static void close_shop(void) {
    madvise(arena, ARENA_SIZE, MADV_DONTNEED);
    munmap(arena, ARENA_SIZE);
}

void shop_leak(size_t size) {
    shop_free(shop_malloc(size + 1));
    kept = shop_calloc(1, size);
}
