// Builds glibc's structures as its versions lay them out, and has the agent's readers read them.
#include "libc/arenas.h"
#include "process/glibc_bins.h"

#include <assert.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    HEAP_SPACE = 8 << 20,
    HEAP_SIZE = 1 << 20,
    HEAP_HEADER = 48,
    FREE_CHUNKS = 100,
    // From the top chunk's pointer, in words.
    FIRST_BIN = 2,
    NEXT_ARENA = FIRST_BIN + 2 * UNUSED_BIN + 2,
};

static _Alignas(16) uintptr_t libc_data[1024];

// The page before it cannot be read.
static uintptr_t *map_heap(void) {
    char *space = mmap(NULL, 3 * HEAP_SPACE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    uintptr_t *heap = (uintptr_t *)(((uintptr_t)space + HEAP_SPACE) & -(uintptr_t)HEAP_SPACE);
    mprotect(heap, HEAP_SIZE, PROT_READ | PROT_WRITE);
    heap[0] = (uintptr_t)heap + HEAP_HEADER;
    heap[2] = heap[3] = HEAP_SIZE;
    return heap;
}

static void make_arena(uintptr_t *top, const uintptr_t *next) {
    top[0] = (uintptr_t)top;
    for (int bin = 0; bin < UNUSED_BIN; bin++) {
        top[FIRST_BIN + 2 * bin] = top[FIRST_BIN + 2 * bin + 1] = (uintptr_t)&top[2 * bin];
    }
    top[NEXT_ARENA] = (uintptr_t)next;
}

static void free_chunks(struct chunk *bin, struct chunk *chunks) {
    for (struct chunk *chunk = chunks; chunk < chunks + FREE_CHUNKS; chunk++) {
        *chunk = (struct chunk){0, SMALLEST_CHUNK, bin->next, (uintptr_t)bin};
        ((struct chunk *)bin->next)->previous = (uintptr_t)chunk;
        bin->next = (uintptr_t)chunk;
    }
}

static void read_arenas(size_t top_offset) {
    struct span data = {(uintptr_t)libc_data, (uintptr_t)libc_data + sizeof libc_data};
    size_t words = top_offset / sizeof(uintptr_t);
    uintptr_t *heap = map_heap();
    uintptr_t *main = libc_data + 100;
    uintptr_t *other = (uintptr_t *)heap[0];
    memset(libc_data, 0, sizeof libc_data);
    assert(arenas_find(data).main == 0);

    make_arena(main + words, main);
    assert(arenas_find(data).main == (uintptr_t)main);

    make_arena(main + words, other);
    make_arena(other + words, main);
    free_chunks((struct chunk *)(other + words), (struct chunk *)(heap + 1024));
    struct arenas arenas = arenas_find(data);
    assert(arenas.main == (uintptr_t)main && arenas.top_offset == top_offset);
    assert(glibc_has_free_chunks(arenas, FREE_CHUNKS));
    assert(!glibc_has_free_chunks(arenas, FREE_CHUNKS + 1));
    assert(heap_end((uintptr_t)heap) == (uintptr_t)heap + HEAP_SIZE);

    // Layouts that no glibc has are not believed: another heap header, and a ring that has moved.
    heap[1] = 1;
    assert(!arenas_for_each(arenas, NULL, NULL) && arenas_find(data).main == 0);
    heap[1] = 0;
    main[words + NEXT_ARENA] = 0;
    assert(!arenas_for_each(arenas, NULL, NULL) && arenas_find(data).main == 0);
}

static size_t mapping_with_size_field(size_t field) {
    static _Alignas(4096) struct chunk chunk;
    chunk.size = field;
    return chunk_mapping_at((uintptr_t)&chunk);
}

int main(void) {
    read_arenas(88); // Up to glibc 2.26.
    read_arenas(96); // Up to 2.42.
    read_arenas(8);  // From 2.43 on, without fast bins.

    size_t size = 33 * (size_t)getpagesize();
    assert(mapping_with_size_field(size | CHUNK_IS_MAPPED) == size);
    assert(mapping_with_size_field((size - CHUNK_HEADER) | CHUNK_IS_MAPPED) == size);
    assert(mapping_with_size_field((size - 2 * CHUNK_HEADER) | CHUNK_IS_MAPPED) == 0);
    assert(mapping_with_size_field(size | CHUNK_FOLLOWS_USED) == 0);
    return 0;
}
