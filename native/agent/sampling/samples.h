// The store of samples. A sample's record serves first as its entry in the live table and then
// as its unwritten Free event, so a free needs no memory and cannot be lost.
// samples_take runs inside hooks; the rest belongs to the writer.
#pragma once

#include "base/compiler.h"
#include "constants/constants.h"

typedef uint32_t sample_ref;
enum {
    NO_SAMPLE = 0
};

enum sample_fate {
    FATE_LIVE,
    FATE_RESIZING, // Inside realloc. `freed_at` holds if that succeeds.
    FATE_FREED,
    FATE_REPLACED, // Its address was handed out again, so its free went unseen.
};

struct sample {
    // Fixed once the sample is in the table.
    uintptr_t address;
    uint64_t size;
    uint64_t inherited; // Bytes that the block had before the recording began.
    int64_t allocated_at;
    float weight;
    constant_ref stack;
    constant_ref thread;
    sample_ref next_allocated;
    uint16_t collections; // The low bits of the JVM's count, at the allocation.
    bool shows_unseen_free;

    // Hooks change these under the shard's lock. The writer reads them once a cut has the free.
    uint8_t fate;
    sample_ref next; // In its bucket, among the freed, or among the spare records.
    int64_t freed_at;
    constant_ref freeing_thread;
    bool outlived_collection;

    // The writer's own.
    bool freed_in_cut;
    bool written_as_live;
    bool in_history;
};

extern INTERNAL struct sample *sample_records;

static inline struct sample *sample_at(sample_ref sample) {
    return &sample_records[sample];
}

static inline int64_t weighted_bytes(uint64_t size, float weight) {
    return (int64_t)((double)size * weight + 0.5);
}

// The bytes that a sample stands for.
static inline int64_t sample_bytes(const struct sample *sample) {
    return weighted_bytes(sample->size, sample->weight);
}

enum shortage {
    SHORTAGE_NONE,
    SHORTAGE_BACKLOG, // A flush will make room.
    SHORTAGE_LIMIT,   // Live samples fill the store.
};

bool samples_open(size_t limit);
void samples_close(void);
size_t samples_capacity(void);
// Records from 1 up to this one have been handed out at some time.
sample_ref samples_end(void);

// A short list of spare records, linked by `next`.
enum shortage samples_take(sample_ref *spare);
// At a cut: what was taken so far is now the writer's to deal with.
void samples_clear_backlog(void);
// After a flush: a list of `count` records, linked by `next`.
void samples_give_back(sample_ref first, sample_ref last, size_t count);
