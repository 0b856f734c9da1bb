#include "process/glibc_heap.h"

#include "base/memory.h"

// Each heap but the main one has this much address space, aligned to its size.
#define HEAP_SPACE ((uintptr_t)64 << 20)

enum {
    MOST_HEAP_HEADER = 64,
    CHUNK_IS_MAPPED = 2,
    MOST_PAGES_SEARCHED = 1 << 16
};

struct heap_header {
    uintptr_t arena;
    uintptr_t previous;
    size_t size;
    size_t accessible_size;
};

// An arena's state follows the header of its first heap.
static bool is_heap(const struct heap_header *heap, uintptr_t start) {
    uintptr_t offset = heap->arena % HEAP_SPACE;
    return offset >= sizeof *heap && offset <= MOST_HEAP_HEADER &&
           heap->previous % HEAP_SPACE == 0 &&
           (heap->previous == 0) == (heap->arena - offset == start) && heap->size > 0 &&
           heap->size <= heap->accessible_size && heap->accessible_size <= HEAP_SPACE &&
           heap->accessible_size % memory_page_size() == 0;
}

void glibc_claim_arenas(struct layout *layout, const struct pages *pages) {
    for (size_t i = 0; i < layout_count(layout); i++) {
        const struct area *area = &layout_areas(layout)[i];
        if (area->owner != OWNER_NONE || !area_is_plain(area)) {
            continue;
        }
        if ((area->flags & AREA_BREAK) != 0) {
            layout_claim(layout, area->start, area->end, OWNER_ARENA);
            continue;
        }
        for (uintptr_t at = (area->start + HEAP_SPACE - 1) & -HEAP_SPACE; at < area->end;
             at += HEAP_SPACE) {
            struct heap_header heap;
            if (pages_peek(pages, &heap, at, sizeof heap) && is_heap(&heap, at)) {
                layout_claim(layout, at, at + HEAP_SPACE, OWNER_ARENA);
            }
        }
    }
    layout_settle(layout);
}

// 0 when no such block starts there. The program may have split it by mprotect or madvise.
static size_t large_block_at(const struct layout *layout, const struct pages *pages,
                             uintptr_t start) {
    struct {
        size_t padding, size;
    } chunk;
    if (!pages_peek(pages, &chunk, start, sizeof chunk) || chunk.padding != 0 ||
        chunk.size % memory_page_size() != CHUNK_IS_MAPPED) {
        return 0;
    }
    size_t size = chunk.size - CHUNK_IS_MAPPED;
    for (uintptr_t at = start; at - start < size;) {
        const struct area *area = layout_find(layout, at);
        if (area == NULL || area->owner != OWNER_NONE || (area->flags & AREA_FILE) != 0) {
            return 0;
        }
        at = area->end;
    }
    return size;
}

uint64_t glibc_claim_large_blocks(struct layout *layout, struct pages *pages, uint64_t missing) {
    uint64_t found = 0;
    size_t searched = 0;
    uintptr_t at = 0;
    for (size_t i = 0; i < layout_count(layout); i++) {
        const struct area *area = &layout_areas(layout)[i];
        at = at > area->start ? at : area->start;
        while (area->owner == OWNER_NONE && area_is_plain(area) && at < area->end) {
            size_t size = large_block_at(layout, pages, at);
            if (size > 0) {
                layout_claim(layout, at, at + size, OWNER_LARGE_BLOCK);
                found += size;
                at += size;
            } else if (found < missing && searched++ < MOST_PAGES_SEARCHED) {
                at = pages_next_resident(pages, at + memory_page_size(), area->end);
            } else {
                break;
            }
        }
    }
    layout_settle(layout);
    return found;
}
