#include "libc/chunks.h"

#include "base/memory.h"
#include "base/probe.h"

#define USUAL_HEAP_SPACE ((uintptr_t)64 << 20)

enum {
    LEAST_HEAP_SPACE = 256 << 10,
    MOST_HEAP_HEADER = 64
};

struct heap_header {
    uintptr_t arena;
    uintptr_t previous;
    size_t size;
    size_t accessible_size;
};

bool chunk_read_main(struct chunk *chunk, uintptr_t address, uintptr_t limit) {
    return address < limit && probe_read(chunk, address, CHUNK_HEADER) &&
           (chunk->size & ~(size_t)CHUNK_FOLLOWS_USED) % CHUNK_ALIGNMENT == 0 &&
           chunk_size(chunk) >= SMALLEST_CHUNK && chunk_size(chunk) <= limit - address;
}

size_t chunk_mapping_at(uintptr_t page) {
    struct chunk chunk;
    if (!probe_read(&chunk, page, CHUNK_HEADER) || chunk.previous_size != 0 ||
        (chunk.size & CHUNK_FLAGS) != CHUNK_IS_MAPPED) {
        return 0;
    }
    // Since glibc 2.43 the size leaves the header out.
    size_t size = chunk_size(&chunk);
    size += size % memory_page_size() == 0 ? 0 : CHUNK_HEADER;
    return size % memory_page_size() == 0 ? size : 0;
}

uintptr_t heap_end(uintptr_t page) {
    struct heap_header heap;
    if (page % LEAST_HEAP_SPACE != 0 || !probe_read(&heap, page, sizeof heap)) {
        return 0;
    }
    // An arena follows the header of its first heap, which points to it too.
    uintptr_t offset = heap.arena % LEAST_HEAP_SPACE;
    uintptr_t first_heap = heap.arena - offset;
    uintptr_t arena_of_first = 0;
    uintptr_t alignment = page & -page;
    bool is_heap =
        offset >= sizeof heap && offset <= MOST_HEAP_HEADER &&
        heap.previous % LEAST_HEAP_SPACE == 0 && (heap.previous == 0) == (first_heap == page) &&
        heap.size > 0 && heap.size <= alignment && heap.accessible_size > 0 &&
        heap.accessible_size <= alignment && heap.accessible_size % memory_page_size() == 0 &&
        probe_read(&arena_of_first, first_heap, sizeof arena_of_first) &&
        arena_of_first == heap.arena;
    return is_heap ? page + heap.accessible_size : 0;
}

uintptr_t heap_next_place(uintptr_t page, uintptr_t end_of_heap_there) {
    return end_of_heap_there != 0 ? end_of_heap_there : (page | (USUAL_HEAP_SPACE - 1)) + 1;
}
