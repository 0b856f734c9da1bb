// A bounded set of address ranges that do not overlap, in order. A range that has left the set
// keeps its record until it is released. Also inside hooks; the caller holds a lock.
#pragma once

#include "constants/constants.h"

// Who made a call, and where.
struct origin {
    constant_ref thread, stack;
};

struct range {
    uintptr_t start, end;
    uint32_t below, above;

    // The rest is for ledger.c.
    int64_t allocated;       // When its bytes were mapped. What is left after a split keeps this.
    int64_t began, finished; // `finished` is 0 while the range is in the set.
    uint64_t released_size;
    struct origin maker, finisher;
    constant_ref path;
    uint32_t next_changed;
    uint8_t owner, cause, finish_cause;
    bool committed, anonymous, written, changed;
};

// Zeroed, it is closed. Index 0 stands for no range.
struct ranges {
    struct range *all;
    uint32_t capacity, used, first_free, root;
};

bool ranges_open(struct ranges *ranges, uint32_t capacity);
void ranges_close(struct ranges *ranges);

// Copies `range`, which may overlap none in the set. NULL when there is no room.
struct range *ranges_add(struct ranges *ranges, const struct range *range);
// The lowest range that ends above `start` and starts below `end`, or NULL.
struct range *ranges_first(const struct ranges *ranges, uintptr_t start, uintptr_t end);
void ranges_remove(struct ranges *ranges, struct range *range);
// After ranges_remove. Zeroes the record.
void ranges_release(struct ranges *ranges, struct range *range);

static inline uint32_t ranges_index(const struct ranges *ranges, const struct range *range) {
    return (uint32_t)(range - ranges->all);
}
