#include "process/glibc_heap.h"

#include "base/memory.h"

enum {
    MOST_PAGES_SEARCHED = 1 << 16,
    CHUNKS_TO_CHECK = 4
};

void glibc_claim_arenas(struct process_layout *layout, const struct pages *pages) {
    for (size_t i = 0; i < layout_count(layout); i++) {
        const struct area *area = &layout_areas(layout)[i];
        if (area->owner != OWNER_NONE || !area_is_plain(area)) {
            continue;
        }
        if ((area->flags & AREA_BREAK) != 0) {
            layout_claim(layout, area->start, area->end, OWNER_ARENA);
            continue;
        }
        for (uintptr_t at = area->start; at < area->end;) {
            uintptr_t end = pages_has(pages, at) ? heap_end(at) : 0;
            if (end != 0) {
                layout_claim(layout, at, end, OWNER_ARENA);
            }
            at = heap_next_place(at, end);
        }
    }
    layout_settle(layout);
}

// 0 when no such block starts there. The program may have split it by mprotect or madvise.
static size_t large_block_at(const struct process_layout *layout, const struct pages *pages,
                             uintptr_t start) {
    size_t size = pages_has(pages, start) ? chunk_mapping_at(start) : 0;
    for (uintptr_t at = start; at - start < size;) {
        const struct area *area = layout_find(layout, at);
        if (area == NULL || area->owner != OWNER_NONE || (area->flags & AREA_FILE) != 0) {
            return 0;
        }
        at = area->end;
    }
    return size;
}

uint64_t glibc_claim_large_blocks(struct process_layout *layout, struct pages *pages,
                                  uint64_t missing) {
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

static bool starts_chunks(uintptr_t at, uintptr_t limit, uintptr_t top) {
    struct chunk chunk;
    int count = 0;
    for (; count < CHUNKS_TO_CHECK && at != top && chunk_read_main(&chunk, at, limit); count++) {
        at += chunk_size(&chunk);
    }
    // A mapping that the arena has left behind ends in two headers without a block.
    return count == CHUNKS_TO_CHECK || at == top ||
           (count > 0 && (at + SMALLEST_CHUNK) % memory_page_size() == 0);
}

void glibc_claim_main_mappings(struct process_layout *layout, struct pages *pages,
                               struct arenas arenas) {
    struct main_arena main = arenas_main(arenas);
    uintptr_t top = main.top;
    const struct area *newest = layout_find(layout, top);
    if (newest == NULL || newest->owner != OWNER_NONE || !area_is_plain(newest)) {
        return;
    }
    size_t searched = 0;
    uint64_t missing = main.size & -memory_page_size();
    for (size_t i = 0; i < layout_count(layout); i++) {
        const struct area *area = &layout_areas(layout)[i];
        uint64_t in_break = (area->flags & AREA_BREAK) != 0 ? area->end - area->start : 0;
        missing -= in_break < missing ? in_break : missing;
    }
    for (size_t i = 0; i < layout_count(layout) && missing > 0; i++) {
        const struct area *area = &layout_areas(layout)[i];
        if (area->owner != OWNER_NONE || !area_is_plain(area)) {
            continue;
        }
        uintptr_t at = pages_next_resident(pages, area->start, area->end);
        while (at < area->end && !starts_chunks(at, area->end, top)) {
            at = searched++ < MOST_PAGES_SEARCHED
                     ? pages_next_resident(pages, at + memory_page_size(), area->end)
                     : area->end;
        }
        uint64_t size = area->end - at < missing ? area->end - at : missing;
        layout_claim(layout, at, at + size, OWNER_ARENA);
        missing -= size;
    }
    layout_settle(layout);
}
