// The blocks that are left, sorted by address.
#include "reachability/blocks.h"

#include "base/memory.h"
#include "reachability/inventory.h"

#include <string.h>

enum {
    DIGIT_BITS = 11,
    DIGITS = 1 << DIGIT_BITS
};

struct scratch {
    size_t places[DIGITS];
    struct block blocks[];
};

static void append(uintptr_t start, size_t size, void *context) {
    struct blocks *blocks = context;
    blocks->all[blocks->count++] = (struct block){.start = start, .size = size};
}

// One pass of a radix sort, since qsort allocates. False when the digit is the same in all.
static bool sort_by_digit(const struct block *from, struct block *to, size_t count, unsigned shift,
                          size_t *places) {
    memset(places, 0, DIGITS * sizeof *places);
    for (size_t i = 0; i < count; i++) {
        places[(from[i].start >> shift) % DIGITS]++;
    }
    for (size_t digit = 0, place = 0; digit < DIGITS; digit++) {
        size_t of_digit = places[digit];
        if (of_digit == count) {
            return false;
        }
        places[digit] = place;
        place += of_digit;
    }
    for (size_t i = 0; i < count; i++) {
        to[places[(from[i].start >> shift) % DIGITS]++] = from[i];
    }
    return true;
}

bool blocks_from_inventory(struct blocks *blocks, size_t count) {
    *blocks = (struct blocks){.all = memory_map((count + 1) * sizeof *blocks->all)};
    struct scratch *scratch = memory_map(sizeof *scratch + count * sizeof *blocks->all);
    bool has_room = blocks->all && scratch;
    if (has_room) {
        inventory_for_each(append, blocks);
        struct block *sorted = blocks->all;
        for (unsigned shift = 0; shift < 64; shift += DIGIT_BITS) {
            struct block *other = sorted == blocks->all ? scratch->blocks : blocks->all;
            sorted = sort_by_digit(sorted, other, count, shift, scratch->places) ? other : sorted;
        }
        memmove(blocks->all, sorted, count * sizeof *sorted);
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
