// How much of glibc's free memory is resident. Its totals cannot tell: pages that are missing from
// its heaps may be free ones that were trimmed, or parts of blocks that were never touched.
// Not for use inside a hook.
#pragma once

#include "process/glibc_heap.h"
#include "process/libraries.h"

// Of `free_bytes`, those that are not resident. Follows the lists of large free chunks without
// their locks; what a list held beyond a change or the limit on steps is estimated.
uint64_t glibc_absent_free_bytes(const struct arenas *arenas, struct span libc_data,
                                 uint64_t free_bytes);
