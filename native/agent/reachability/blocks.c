// The blocks that are left, sorted by address.
#include "reachability/blocks.h"

#include "base/memory.h"
#include "base/radix_sort.h"
#include "reachability/inventory.h"

static void append(uintptr_t start, size_t size, void *context) {
    struct blocks *blocks = context;
    blocks->all[blocks->count++] = (struct block){.start = start, .size = size};
}

static uint64_t start_of(const void *block) {
    return ((const struct block *)block)->start;
}

bool blocks_from_inventory(struct blocks *blocks, size_t count) {
    *blocks = (struct blocks){.all = memory_map((count + 1) * sizeof *blocks->all)};
    struct radix_scratch *scratch = memory_map(radix_scratch_size(count, sizeof *blocks->all));
    bool has_room = blocks->all && scratch;
    if (has_room) {
        inventory_for_each(append, blocks);
        radix_sort(blocks->all, count, sizeof *blocks->all, start_of, scratch);
    }
    memory_unmap(scratch);
    return has_room;
}

void blocks_free(struct blocks *blocks) {
    memory_unmap(blocks->all);
    *blocks = (struct blocks){0};
}

struct block *blocks_from(const struct blocks *blocks, uintptr_t address) {
    size_t low = 0;
    for (size_t high = blocks->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (blocks->all[middle].start <= address) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    struct block *above = blocks->all + low;
    bool is_inside =
        low > 0 && (address == above[-1].start || address - above[-1].start < above[-1].size);
    return is_inside ? above - 1 : above;
}
