// The headers that glibc's malloc puts before its blocks and heaps. They are private to glibc and
// change between versions, so each is checked before it is believed. Takes no lock.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    CHUNK_FOLLOWS_USED = 1,
    CHUNK_IS_MAPPED = 2,
    CHUNK_OF_OTHER_ARENA = 4,
    CHUNK_FLAGS = 7,
    CHUNK_ALIGNMENT = 16,
    CHUNK_HEADER = 16,
    SMALLEST_CHUNK = 32,
};

// A chunk in use has only the first two. A bin has only the last two, but is pointed to as if it
// were a whole chunk.
struct chunk {
    size_t previous_size, size;
    uintptr_t next, previous;
};

static inline size_t chunk_size(const struct chunk *chunk) {
    return chunk->size & ~(size_t)CHUNK_FLAGS;
}

// Reads the header of a chunk of the main arena that ends by `limit`; false for anything else.
bool chunk_read_main(struct chunk *chunk, uintptr_t address, uintptr_t limit);
// The size of the mapping that malloc made for one block at this page; 0 when there is none.
size_t chunk_mapping_at(uintptr_t page);

// Every arena but the main one cuts its blocks from heaps. Gives the end of the accessible part of
// the heap at this page; 0 when there is none.
uintptr_t heap_end(uintptr_t page);
// The next page at which to look for one. A heap is aligned to its largest size, which is 64 MiB,
// or four huge pages under glibc.malloc.hugetlb=2. The smaller ones are found where a mapping
// starts, or the heap before them ends.
uintptr_t heap_next_place(uintptr_t page, uintptr_t end_of_heap_there);
