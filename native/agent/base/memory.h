// The agent's own memory: private mappings that are listed, so that they can be reported.
// Any thread, also inside a hook. Mapping and unmapping cost a few system calls.
#pragma once

#include "base/failure.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Zeroed pages that become resident when they are touched. NULL when there are none to be had.
void *memory_map(size_t size);
// For a table that is read all over and written in few places. The kernel calls a page that was
// only read resident, so the owner counts the written ones with memory_count_written.
void *memory_map_sparse(size_t size);
void memory_count_written(ptrdiff_t bytes);

// For a table with a high limit that fills from its start. Space that is only reserved is not
// charged under strict overcommit, nor made resident when the program calls mlockall.
struct reserve {
    void *start; // NULL when there is none to be had.
    size_t size;
    size_t usable;
};
struct reserve memory_reserve(size_t size);
// Makes the first `size` bytes usable, or is false. One thread at a time.
bool memory_extend(struct reserve *reserve, size_t size);

// Takes the start of any of the above, or NULL.
void memory_unmap(void *start);
// Gives the whole pages in this range back to the kernel. They then read as zeros.
void memory_discard(void *start, size_t size);

// For a part that cannot start without its tables. Gives `is_there`.
bool memory_or_fail(bool is_there, struct failure *failure);

size_t memory_page_size(void);
// Asks the kernel, so not for a hook. False when that does not tell.
bool memory_resident(size_t *resident);
// The most that may be mapped or reserved at one time.
void memory_set_ceiling(size_t bytes);
// Whether a limit is so near that the 64 MiB of another malloc arena would count.
bool memory_is_scarce(void);
// `visit` may not map or unmap.
void memory_for_each(void (*visit)(uintptr_t start, size_t size, void *context), void *context);
