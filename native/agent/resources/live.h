// The sampled blocks that are not freed yet, and what happened to them since the last flush.
//
// All that concerns one address happens under one shard's lock, where it is also stamped, so
// stamps rise strictly for each address. Hooks call this while they hold a workspace.
#pragma once

#include "resources/samples.h"

enum {
    LIVE_SHARDS = 64
};

// Who frees a block, how many collections there have been by then, and its kind of resource.
struct release {
    constant_ref thread;
    uint16_t collections;
    uint8_t resource;
};

// Under `nofree` no table is kept, and samples only pass through.
bool live_open(bool track_frees);
void live_close(void);

// After the real allocation. Copies the fields of `sample` that describe the block.
enum shortage live_add(const struct sample *sample, uint64_t inherited);
// Before the real free, since another thread may get the address at once.
void live_remove(uintptr_t address, struct release release);

// Only until the next batch, since the writer reads the stack without a lock.
void live_replace_stack(unsigned resource, uintptr_t address, constant_ref stack);
// The stack of a live sample, retained; otherwise NO_CONSTANT. Needs no workspace.
constant_ref live_retain_stack_of(uintptr_t address);

// A realloc frees its block only if it succeeds, yet must be stamped before the call.
struct resize {
    int64_t stamp; // 0 when the block is no sample. Negative when its shard was stuck.
    uint64_t inherited;
};
struct resize live_begin_resize(uintptr_t address, struct release release);
void live_end_resize(uintptr_t address, struct resize resize, bool succeeded, uint16_t collections);

// Everything up to one moment, across all threads.
struct batch {
    int64_t time;
    sample_ref allocated[LIVE_SHARDS]; // Oldest first, linked by `next_allocated`.
    sample_ref freed[LIVE_SHARDS];     // Those from earlier batches, linked by `next`.
};

// Writer thread only.
void live_take_batch(struct batch *batch);
