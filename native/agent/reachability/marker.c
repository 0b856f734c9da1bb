// Follows pointers from block to block.
#include "reachability/marker.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/probe.h"
#include "reachability/interior.h"

enum {
    WORD = sizeof(uintptr_t),
    PAGES_PER_QUERY = 512,
    SMALL_RANGE = 64 << 10
};

void marker_touched_parts(const struct marker *marker, uintptr_t start, uintptr_t end,
                          void (*visit)(uintptr_t start, uintptr_t end, void *context),
                          void *context) {
    const uint64_t present_or_swapped = UINT64_C(3) << 62;
    size_t page = memory_page_size();
    while (start < end) {
        uint64_t states[PAGES_PER_QUERY];
        ssize_t size =
            end - start <= SMALL_RANGE
                ? 0
                : file_read_at(marker->page_map, states, sizeof states, start / page * WORD);
        if (size < WORD) {
            visit(start, end, context);
            return;
        }
        for (size_t i = 0; i < (size_t)size / WORD && start < end; i++) {
            uintptr_t next = (start / page + 1) * page;
            if (states[i] & present_or_swapped) {
                visit(start, next < end ? next : end, context);
            }
            start = next;
        }
    }
}

static void push(struct marker *marker, struct block *block) {
    if (!block->is_pending) {
        block->is_pending = true;
        marker->pending[marker->pending_count++] = block;
    }
}

// A block is still reachable only by a chain in which every pointer is to a block's start.
static void follow(struct marker *marker, uintptr_t word, enum reach from) {
    struct block *block = blocks_find(&marker->blocks, word);
    if (!block || block->reach >= from) {
        return;
    }
    bool is_to_start = word == block->start || interior_is_usual(&marker->areas, block, word);
    enum reach reach = is_to_start ? from : POSSIBLY_LOST;
    if (block->reach < reach) {
        block->reach = (uint8_t)reach;
        push(marker, block);
    }
}

// The leader of a group of lost blocks takes on all that it leads to, earlier leaders too.
static void adopt(struct marker *marker, uintptr_t word, struct block *leader) {
    struct block *block = blocks_find(&marker->blocks, word);
    if (block && block != leader && block->reach == DEFINITELY_LOST) {
        block->reach = INDIRECTLY_LOST;
        leader->indirect_size += block->size + block->indirect_size;
        block->indirect_size = 0;
        if (block > leader) {
            push(marker, block);
        }
    }
}

struct visit {
    struct marker *marker;
    struct block *leader;
    enum reach from;
};

static void scan_words(uintptr_t start, uintptr_t end, void *context) {
    const struct visit *visit = context;
    for (uintptr_t at = (start + WORD - 1) & -(uintptr_t)WORD; at + WORD <= end; at += WORD) {
        uintptr_t word = *(const uintptr_t *)at;
        if (visit->leader) {
            adopt(visit->marker, word, visit->leader);
        } else {
            follow(visit->marker, word, visit->from);
        }
    }
}

// A guard that madvise has set does not show in the list of mappings. It is a whole page.
static void scan_unguarded(uintptr_t start, uintptr_t end, void *context) {
    size_t page = memory_page_size();
    while (start < end) {
        uintptr_t next = (start | (page - 1)) + 1 < end ? (start | (page - 1)) + 1 : end;
        if (next - start < page || probe_readable(start, WORD)) {
            scan_words(start, next, context);
        }
        start = next;
    }
}

static void scan_pending(struct marker *marker, struct block *leader) {
    while (marker->pending_count > 0) {
        struct block *block = marker->pending[--marker->pending_count];
        struct visit visit = {marker, leader, (enum reach)block->reach};
        block->is_pending = false;
        // The program may have protected a part of it, as a guard page of a stack.
        uintptr_t end = block->start + block->size;
        for (uintptr_t at = block->start; at < end;) {
            uintptr_t stop = at + areas_readable(&marker->areas, at, end - at);
            marker_touched_parts(marker, at, stop, scan_unguarded, &visit);
            at = (stop | (memory_page_size() - 1)) + 1;
        }
    }
}

void marker_root(struct marker *marker, uintptr_t word) {
    follow(marker, word, STILL_REACHABLE);
}

void marker_finish(struct marker *marker) {
    scan_pending(marker, NULL);
    for (size_t i = 0; i < marker->blocks.count; i++) {
        struct block *block = &marker->blocks.all[i];
        if (block->reach == DEFINITELY_LOST) {
            push(marker, block);
            scan_pending(marker, block);
        }
    }
}
