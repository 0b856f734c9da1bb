// Which pages are resident, from /proc/self/pagemap. The kernel answers for a few megabytes at a
// time, so the program's own mmap calls never wait long. mincore would be quicker, but systemd's
// filter kills for it. One thread at a time, not inside a hook.
#pragma once

#include "process/layout.h"

enum {
    PAGES_PER_WINDOW = 2048
};

struct pages {
    int pagemap;     // -1 where it cannot be opened, as in a process that has changed its user.
    bool lists_runs; // Linux 6.7 and later do, which is three times as quick.
    size_t first, count;
    int64_t last_break;
    uint64_t window[PAGES_PER_WINDOW];
};

// Resident bytes.
struct tally {
    uint64_t anonymous;
    uint64_t file;
    // Anonymous pages that are not this process's alone: shared with a fork, which RSS counts, or
    // the kernel's one page of zeros, which it does not.
    uint64_t doubtful;
};

// For the length of one snapshot.
void pages_open(struct pages *pages);
void pages_close(struct pages *pages);

static inline bool pages_are_known(const struct pages *pages) {
    return pages->pagemap >= 0;
}

// Quickest when areas come in order of address. Zeros when the pages are not known.
struct tally pages_count(struct pages *pages, const struct area *area);
// The same for a range of whole anonymous pages.
uint64_t pages_resident(struct pages *pages, uintptr_t start, uintptr_t end);

// These three take a page that is not known for resident. Reading one that is not costs no memory.
bool pages_has(const struct pages *pages, uintptr_t address);
// The first resident page of a range of whole pages, or `end`.
uintptr_t pages_next_resident(struct pages *pages, uintptr_t start, uintptr_t end);
// Reads from a page only if it is resident, so that looking changes nothing.
bool pages_peek(const struct pages *pages, void *out, uintptr_t address, size_t size);
