#include "reachability/heaps.h"

#include "base/memory.h"
#include "base/probe.h"

static void leave_out_heaps_in(struct roots *roots, const struct area *area) {
    if (area->kind == AREA_BRK_HEAP) {
        // Without address randomization, the program's zeroed data is a part of it.
        bool has_data = roots->program_end > area->start && roots->program_end <= area->end;
        words_leave_out(&roots->words,
                        (struct span){has_data ? roots->program_end : area->start, area->end});
        return;
    }
    for (uintptr_t at = area->start; at < area->end;) {
        uintptr_t end = heap_end(at);
        words_leave_out(&roots->words, (struct span){at, end});
        at = heap_next_place(at, end);
    }
}

// Where brk fails, and under glibc.malloc.hugetlb=2, the main arena maps its memory. That has no
// header, but from any chunk the sizes lead to its end. False if the block has no such chunk.
static bool leave_out_chunks_from(struct roots *roots, const struct block *block, uintptr_t top) {
    const struct area *area = areas_find(&roots->marker->areas, block->start);
    uintptr_t start = block->start - CHUNK_HEADER;
    uintptr_t end = start;
    struct chunk chunk;
    for (bool was_top = false; area && !was_top && chunk_read_main(&chunk, end, area->end);) {
        was_top = end == top;
        end += chunk_size(&chunk);
    }
    // A block's last word lies in the header of the next chunk.
    bool is_covered = end + sizeof(uintptr_t) >= block->start + block->size && end > start;
    if (is_covered) {
        words_leave_out(&roots->words, (struct span){start & -memory_page_size(), end});
    }
    return is_covered;
}

static bool has_own_mapping(const struct block *block) {
    struct chunk chunk;
    return probe_read(&chunk, block->start - CHUNK_HEADER, CHUNK_HEADER) &&
           (chunk.size & CHUNK_FLAGS) == CHUNK_IS_MAPPED && chunk_size(&chunk) >= block->size;
}

// Each block lies in a heap that was found, or has a mapping of its own. Any other shows a heap
// that was missed.
static void check_by_blocks(struct roots *roots) {
    const struct blocks *blocks = &roots->marker->blocks;
    uintptr_t top = arenas_main(roots->arenas).top;
    for (const struct block *block = blocks->all; block < blocks->all + blocks->count; block++) {
        if (words_next(&roots->words, block->start) == block->start && !has_own_mapping(block) &&
            (top == 0 || !leave_out_chunks_from(roots, block, top))) {
            roots->has_unknown_heaps = true;
        }
    }
}

void heaps_leave_out(struct roots *roots, bool holds_all_blocks) {
    const struct areas *areas = &roots->marker->areas;
    for (const struct area *area = areas->all; area < areas->all + areas->count; area++) {
        if (area_may_hold_roots(area)) {
            leave_out_heaps_in(roots, area);
        }
    }
    if (holds_all_blocks) {
        check_by_blocks(roots);
    }
}
