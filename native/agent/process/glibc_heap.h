// Finds the memory of glibc's malloc by its headers, without taking its locks.
// Not for use inside a hook.
#pragma once

#include "libc/arenas.h"
#include "process/pages.h"

// The heaps, and the area of brk.
void glibc_claim_arenas(struct process_layout *layout, const struct pages *pages);
// Claims the blocks that have a mapping of their own, and gives their size. It looks at the start
// of each area and after each block, and at further pages while it has found less than `missing`.
uint64_t glibc_claim_large_blocks(struct process_layout *layout, struct pages *pages,
                                  uint64_t missing);
// Where brk fails, and under glibc.malloc.hugetlb=2, the main arena maps its memory. That has no
// header, so all other owners must have come first.
void glibc_claim_main_mappings(struct process_layout *layout, struct pages *pages,
                               struct arenas arenas);
