// Finds the blocks in use, and the pointers in them, in a copy of glibc's heaps. The copy was made
// while the program ran, so any header may be wrong.
#pragma once

#include "bounds.h"
#include "list.h"

// cffi: begin
// Set in the last pointer of a block.
#define JFR_LAST_POINTER 0x8000000000000000

struct jfr_blocks {
    struct jfr_bounds heaps;
    // What glibc writes into the second word of a block that a thread keeps for reuse; or 0.
    uint64_t cache_key;

    // For each block: its address; the size of its chunk in units of 16 bytes; a hash of its
    // content; and the index of its first pointer.
    struct jfr_list starts;
    struct jfr_list units;
    struct jfr_list prints;
    struct jfr_list slots;
    struct jfr_list pointers;

    // The block that is being read. Only the header after it says whether it is in use.
    uint64_t start;
    uint64_t size;
    uint64_t print;
    size_t first_pointer;
    bool is_cached;
    // Where the next chunk's size stands, and where the heap ends.
    uint64_t size_at;
    uint64_t limit;
};

enum jfr_walk_result {
    JFR_WALK_ON,
    JFR_WALK_END,
    JFR_WALK_ASTRAY, // No sound header follows the block at `start`.
    JFR_WALK_NO_MEMORY
};

void jfr_blocks_begin_heap(struct jfr_blocks *blocks, uint64_t chunk, uint64_t limit);
// For a block with a mapping of its own. jfr_blocks_keep ends it.
void jfr_blocks_begin_mapped(struct jfr_blocks *blocks, uint64_t chunk, uint64_t size);
// Takes the words at `address`. Pages that are not resident are left out.
enum jfr_walk_result jfr_blocks_feed(struct jfr_blocks *blocks, const uint64_t *words,
                                     uint64_t address, size_t count);
bool jfr_blocks_keep(struct jfr_blocks *blocks);
// cffi: end
