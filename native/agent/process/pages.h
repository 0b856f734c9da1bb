// Which pages are resident. The kernel answers for a few megabytes at a time, so the program's own
// mmap calls never wait long. One thread at a time, not inside a hook.
#pragma once

#include "process/layout.h"

enum {
    PAGES_PER_WINDOW = 2048
};

struct pages {
    int pagemap; // -1 where it cannot be opened, as in a process that has changed its user.
    size_t first, count;
    uint64_t window[PAGES_PER_WINDOW];
};

// Resident bytes.
struct tally {
    uint64_t anonymous;
    uint64_t file;
    // By mincore, which is several times as quick, but counts the page of zeros and the swap cache.
    // Only for owners that write a page before they read it.
    uint64_t likely;
    // Anonymous pages that are not this process's alone: shared with a fork, which RSS counts, or
    // the kernel's one page of zeros, which it does not. Without pagemap, all anonymous pages.
    uint64_t doubtful;
};

void pages_open(struct pages *pages);
void pages_close(struct pages *pages);
// Quickest when areas come in order of address.
struct tally pages_count(struct pages *pages, const struct area *area);

// The resident bytes among the whole anonymous pages of a range.
uint64_t pages_resident(uintptr_t start, uintptr_t end);
// The first resident page of a range of whole pages, or `end`.
uintptr_t pages_next_resident(uintptr_t start, uintptr_t end);
// Reads from a page only if it is resident, so that looking changes nothing.
bool pages_peek(void *out, uintptr_t address, size_t size);
