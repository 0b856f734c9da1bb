// Sorts in place, for code that may not call qsort: that takes memory from the allocator which is
// being measured. Pure functions, inlined so that each use is compiled for its own type.
#pragma once

#include "base/compiler.h"

#include <stdbool.h>
#include <stddef.h>

typedef bool comes_before(const void *first, const void *second);

struct heap_order {
    unsigned char *items;
    size_t item_size;
    comes_before *is_before;
};

static ALWAYS_INLINE bool heap_is_before(struct heap_order heap, size_t first, size_t second) {
    return heap.is_before(heap.items + first * heap.item_size,
                          heap.items + second * heap.item_size);
}

static ALWAYS_INLINE void heap_swap(struct heap_order heap, size_t first, size_t second) {
    unsigned char *restrict one = heap.items + first * heap.item_size;
    unsigned char *restrict other = heap.items + second * heap.item_size;
    for (size_t i = 0; i < heap.item_size; i++) {
        unsigned char byte = one[i];
        one[i] = other[i];
        other[i] = byte;
    }
}

static ALWAYS_INLINE void heap_sift_down(struct heap_order heap, size_t at, size_t count) {
    for (size_t child = 2 * at + 1; child < count; at = child, child = 2 * at + 1) {
        child += child + 1 < count && heap_is_before(heap, child, child + 1);
        if (!heap_is_before(heap, at, child)) {
            return;
        }
        heap_swap(heap, at, child);
    }
}

static ALWAYS_INLINE void heap_sort(void *items, size_t count, size_t item_size,
                                    comes_before *is_before) {
    struct heap_order heap = {items, item_size, is_before};
    for (size_t at = count / 2; at-- > 0;) {
        heap_sift_down(heap, at, count);
    }
    while (count-- > 1) {
        heap_swap(heap, 0, count);
        heap_sift_down(heap, 0, count);
    }
}
