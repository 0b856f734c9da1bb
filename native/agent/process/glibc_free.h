// How much of glibc's free memory is resident, found without its locks. Not for use inside a hook.
#pragma once

#include "libc/arenas.h"
#include "process/pages.h"

// Of `free_bytes`, those that are not known to be resident. The totals cannot tell: pages that are
// missing from the heaps may be free ones that were trimmed, or parts of blocks that were never
// touched.
uint64_t glibc_absent_free_bytes(struct pages *pages, struct arenas arenas, uint64_t free_bytes);
// For when there are no totals. Large free chunks are counted, and the others estimated from a
// sample of the heaps' pages. Chunks in the fast bins look as if they were in use.
uint64_t glibc_estimate_resident_free_bytes(struct pages *pages, struct arenas arenas,
                                            const struct process_layout *layout);
