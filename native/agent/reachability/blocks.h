// The blocks that are left, sorted by address. Only blocks_find is safe while threads are frozen.
#pragma once

#include "constants/constants.h"

// In rising order of how well a block can be reached, the first two aside.
enum reach {
    DEFINITELY_LOST,
    INDIRECTLY_LOST,
    POSSIBLY_LOST,
    STILL_REACHABLE
};

struct block {
    uintptr_t start;
    size_t size;
    size_t indirect_size; // Of the indirectly lost blocks that a definitely lost one holds.
    constant_ref stack;
    uint8_t reach;
    bool is_pending; // It waits to be scanned.
};

struct blocks {
    struct block *all;
    size_t count;
};

// While the inventory is held. False without memory.
bool blocks_from_inventory(struct blocks *blocks, size_t count);
void blocks_free(struct blocks *blocks);

// The first block that ends above `address`, or the end of the array. An empty block counts as one
// byte long.
struct block *blocks_from(const struct blocks *blocks, uintptr_t address);

// The block that `address` points at or into.
static inline struct block *blocks_find(const struct blocks *blocks, uintptr_t address) {
    if (blocks->count == 0 || address < blocks->all->start) {
        return NULL;
    }
    struct block *block = blocks_from(blocks, address);
    return block < blocks->all + blocks->count && block->start <= address ? block : NULL;
}
