// Writes into each chunk which libraries hold an allocator other than the process's.
#pragma once

#include <stdbool.h>

struct buffer;

// One thread at a time, and not inside a hook. `path` is the loader's.
void roster_add(const char *path, bool is_patched);
// Before a recording.
void roster_clear(void);

// On the writer thread, which they never make wait.
void roster_begin_chunk(struct buffer *out);
void roster_flush(struct buffer *out, bool last);
