// Decides what a successful call to mmap, munmap, mremap or mprotect means for the ledger.
// Inside hooks. All keep errno.
#pragma once

#include "base/part.h"
#include "functions/functions.h"

struct mapping_call {
    enum function function;
    uintptr_t caller;
    int64_t ticket;
};

// What the ledger knew of a range before mremap moved it.
struct remapping {
    uint64_t recorded_size;
    bool committed, anonymous;
};

void mappings_mapped(struct mapping_call call, uintptr_t start, size_t size, int protection,
                     int flags, int fd);
void mappings_unmapped(struct mapping_call call, uintptr_t start, size_t size);
void mappings_protected(struct mapping_call call, uintptr_t start, size_t size, int protection);
struct remapping mappings_remapping(uintptr_t start, size_t size);
// `old_size` is 0 when the old range stays.
void mappings_remapped(struct mapping_call call, struct remapping before, uintptr_t old_start,
                       size_t old_size, uintptr_t start, size_t size);

// Writes profiler.Mapping and Unmapping.
extern const struct part mappings_part;
