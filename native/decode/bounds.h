// Tells whether a number may be a pointer into one of some ranges of addresses.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// cffi: begin
// The start and the end of each range, in rising order.
struct jfr_bounds {
    const uint64_t *all;
    size_t count;
};
// cffi: end

static inline bool bounds_hold(struct jfr_bounds bounds, uint64_t value) {
    if (bounds.count == 0 || value < bounds.all[0] || value >= bounds.all[bounds.count - 1]) {
        return false;
    }
    size_t low = 0;
    for (size_t left = bounds.count; left > 1; left -= left / 2) {
        low += bounds.all[low + left / 2] <= value ? left / 2 : 0;
    }
    return low % 2 == 0;
}
