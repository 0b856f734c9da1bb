// Clears a new block of what its memory held before. Any thread, inside a hook. Keeps errno.
#pragma once

#include <stddef.h>

// Pages that were never touched stay so.
void clear_old_contents(void *block, size_t size);
