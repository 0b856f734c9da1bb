#include "blocks.h"

#include "graph.h"
#include "libc/chunks.h"

enum {
    WORD = sizeof(uint64_t),
    LINK_SHIFT = 12, // glibc mixes a free list's link with its own address, shifted by this.
};

static void begin_block(struct jfr_blocks *blocks, uint64_t chunk, uint64_t size) {
    blocks->pointers.count = blocks->first_pointer;
    blocks->start = chunk + CHUNK_HEADER;
    blocks->size = size;
    blocks->size_at = chunk + size + WORD;
    blocks->print = 0;
    blocks->is_cached = false;
}

void jfr_blocks_begin_heap(struct jfr_blocks *blocks, uint64_t chunk, uint64_t limit) {
    begin_block(blocks, chunk, 0);
    blocks->limit = limit;
}

void jfr_blocks_begin_mapped(struct jfr_blocks *blocks, uint64_t chunk, uint64_t size) {
    begin_block(blocks, chunk, size);
    blocks->size_at = UINT64_MAX;
}

bool jfr_blocks_keep(struct jfr_blocks *blocks) {
    size_t first = blocks->first_pointer;
    size_t end = blocks->pointers.count;
    if (end > first) {
        ((uint64_t *)blocks->pointers.items)[end - 1] |= JFR_LAST_POINTER;
    }
    blocks->first_pointer = end;
    uint64_t units = blocks->size / CHUNK_ALIGNMENT;
    return end < JFR_NO_EDGES && blocks->starts.count < JFR_BARRED &&
           list_add_64(&blocks->starts, blocks->start) &&
           list_add_32(&blocks->units, units < UINT32_MAX ? (uint32_t)units : UINT32_MAX) &&
           list_add_32(&blocks->prints, (uint32_t)(blocks->print ^ blocks->print >> 32)) &&
           list_add_32(&blocks->slots, end > first ? (uint32_t)first : JFR_NO_EDGES);
}

// A block in use may still hold the key, but hardly a link as well.
static void look_for_key(struct jfr_blocks *blocks, const uint64_t *words, uint64_t address,
                         size_t count) {
    if (blocks->cache_key == 0 || address > blocks->start ||
        blocks->start + CHUNK_ALIGNMENT > address + count * WORD) {
        return;
    }
    const uint64_t *first = &words[(blocks->start - address) / WORD];
    uint64_t link = first[0] ^ blocks->start >> LINK_SHIFT;
    blocks->is_cached = first[1] == blocks->cache_key && link % CHUNK_ALIGNMENT == 0 &&
                        (link == 0 || bounds_hold(blocks->heaps, link));
}

static bool take_content(struct jfr_blocks *blocks, const uint64_t *words, size_t count) {
    const struct jfr_bounds heaps = blocks->heaps;
    const uint64_t lowest = heaps.all[0];
    const uint64_t extent = heaps.all[heaps.count - 1] - lowest;
    uint64_t print = blocks->print;
    uint64_t last = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t word = words[i];
        print = (print << 7 | print >> 57) + word;
        if (word - lowest < extent && word != last &&
            word - blocks->start >= blocks->size - CHUNK_HEADER && bounds_hold(heaps, word) &&
            !list_add_64(&blocks->pointers, last = word)) {
            return false;
        }
    }
    blocks->print = print;
    return true;
}

static enum jfr_walk_result take_header(struct jfr_blocks *blocks, uint64_t word) {
    uint64_t chunk = blocks->size_at - WORD;
    uint64_t size = word & ~(uint64_t)CHUNK_FLAGS;
    uint64_t room = blocks->limit - chunk;
    // A heap that the arena has left behind ends in one or two headers without a block.
    bool is_fence = size < SMALLEST_CHUNK && room <= SMALLEST_CHUNK + CHUNK_HEADER;
    if ((word & CHUNK_IS_MAPPED) != 0 || size % CHUNK_ALIGNMENT != 0 || size > room ||
        (size < SMALLEST_CHUNK && !is_fence)) {
        return JFR_WALK_ASTRAY;
    }
    if (blocks->size > 0 && (word & CHUNK_FOLLOWS_USED) != 0 && !blocks->is_cached &&
        !jfr_blocks_keep(blocks)) {
        return JFR_WALK_NO_MEMORY;
    }
    begin_block(blocks, chunk, size);
    return is_fence || size == room ? JFR_WALK_END : JFR_WALK_ON;
}

enum jfr_walk_result jfr_blocks_feed(struct jfr_blocks *blocks, const uint64_t *words,
                                     uint64_t address, size_t count) {
    if (blocks->size_at < address) {
        return JFR_WALK_ASTRAY;
    }
    for (size_t at = 0;;) {
        uint64_t header = (blocks->size_at - address) / WORD;
        size_t stop = header < count ? header : count;
        look_for_key(blocks, words, address, count);
        if (blocks->size > 0 && !take_content(blocks, &words[at], stop - at)) {
            return JFR_WALK_NO_MEMORY;
        }
        if (stop == count) {
            return JFR_WALK_ON;
        }
        enum jfr_walk_result result = take_header(blocks, words[stop]);
        if (result != JFR_WALK_ON) {
            return result;
        }
        at = stop + 1;
    }
}
