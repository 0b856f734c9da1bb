// The process's mappings, from /proc. Safe while other threads are frozen, except as marked.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum area_kind {
    AREA_ANONYMOUS,
    AREA_FILE,
    AREA_DEVICE,
    AREA_BRK_HEAP,
    AREA_MAIN_STACK
};

struct area {
    uintptr_t start, end;
    enum area_kind kind;
    bool is_readable, is_writable, is_executable;
};

struct areas {
    struct area *all; // By rising address.
    size_t count, capacity;
};

static inline bool area_may_hold_roots(const struct area *area) {
    return area->is_readable && area->is_writable && area->kind != AREA_DEVICE;
}

// These two map and unmap, so not while threads are frozen.
bool areas_open(struct areas *areas);
void areas_close(struct areas *areas);

bool areas_read(struct areas *areas);
// NULL for an address that is not mapped.
const struct area *areas_find(const struct areas *areas, uintptr_t address);
// How many of these bytes, from the first on, can be read, unless madvise has set a guard there.
size_t areas_readable(const struct areas *areas, uintptr_t start, size_t size);
