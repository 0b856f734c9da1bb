// A stable sort by an integer key, in linear time. Unlike qsort it takes no memory from the
// allocator that is being measured. Pure functions, inlined so that each use gets its own copy.
#pragma once

#include "base/compiler.h"

#include <stddef.h>
#include <stdint.h>
#include <string.h>

enum {
    RADIX_BITS = 11,
    RADIX_DIGITS = 1 << RADIX_BITS
};

typedef uint64_t key_function(const void *item);

struct radix_scratch {
    size_t places[RADIX_DIGITS];
    unsigned char items[];
};

static inline size_t radix_scratch_size(size_t count, size_t item_size) {
    return sizeof(struct radix_scratch) + count * item_size;
}

// `scratch` has radix_scratch_size bytes.
static ALWAYS_INLINE void radix_sort(void *items, size_t count, size_t item_size,
                                     key_function *key_of, struct radix_scratch *scratch) {
    unsigned char *from = items;
    unsigned char *to = scratch->items;
    uint64_t varying_bits = 0;
    for (size_t i = 1; i < count; i++) {
        varying_bits |= key_of(from) ^ key_of(from + i * item_size);
    }
    while (varying_bits != 0) {
        int shift = __builtin_ctzl(varying_bits);
        varying_bits &= ~((uint64_t)(RADIX_DIGITS - 1) << shift);
        memset(scratch->places, 0, sizeof scratch->places);
        for (size_t i = 0; i < count; i++) {
            scratch->places[(key_of(from + i * item_size) >> shift) % RADIX_DIGITS]++;
        }
        for (size_t digit = 0, place = 0; digit < RADIX_DIGITS; digit++) {
            size_t of_digit = scratch->places[digit];
            scratch->places[digit] = place;
            place += of_digit;
        }
        for (size_t i = 0; i < count; i++) {
            const unsigned char *item = from + i * item_size;
            size_t place = scratch->places[(key_of(item) >> shift) % RADIX_DIGITS]++;
            memcpy(to + place * item_size, item, item_size);
        }
        unsigned char *sorted = to;
        to = from;
        from = sorted;
    }
    if (from != items) {
        memcpy(items, from, count * item_size);
    }
}
