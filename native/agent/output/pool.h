// Writes the constants that events have referred to, as checkpoints. Writer thread only.
#pragma once

#include "constants/constants.h"
#include "output/buffer.h"

// The key by which an event refers to a constant. The flush then writes the constant, if this
// chunk lacks it. 0 for NO_CONSTANT.
uint64_t pool_key(constant_ref constant);

// Every chunk repeats the constants that it needs.
void pool_begin_chunk(void);
// Writes one checkpoint and gives its place in `out`. `previous` is the place of the one before,
// counted from the start of `out` too, or POOL_FIRST_CHECKPOINT.
int64_t pool_write_checkpoint(struct buffer *out, int64_t previous);
bool pool_has_unwritten(void);
bool pool_overflowed(void);
void pool_close(void);

#define POOL_FIRST_CHECKPOINT INT64_MIN
