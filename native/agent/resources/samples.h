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

// A sample's kind of resource, by resource_declare's number.
enum {
    RESOURCE_MALLOC = 0,
    RESOURCE_KINDS = 16
};

enum sample_fate {
    FATE_LIVE,
    FATE_RESIZING, // Inside realloc. `freed_at` holds if that succeeds.
    FATE_FREED,
    FATE_REPLACED, // Its address was handed out again, so its free went unseen.
};

// One cache line.
struct sample {
    // Fixed once the sample is in the table.
    uintptr_t address; // Or whatever key its kind of resource has.
    uint64_t size;
    int64_t allocated_at;
    float weight;
    constant_ref stack;
    constant_ref thread;
    sample_ref next_allocated;
    uint16_t collections; // The low bits of the JVM's count, at the allocation.
    bool shows_unseen_free : 1;
    bool inherits : 1;
    unsigned resource : 4;
    bool freed_in_batch; // In the same batch as its allocation. Final once that batch is taken.

    // Hooks change these under the shard's lock. The writer reads them once a batch has the free.
    sample_ref next; // In its bucket, or among the freed.
    int64_t freed_at;
    constant_ref freeing_thread;
    uint8_t fate;
    bool outlived_collection;

    // The writer's own.
    bool written_as_live;
    bool in_history;
};
_Static_assert(sizeof(struct sample) == CACHE_LINE, "a sample fills one cache line");

extern INTERNAL struct sample *sample_records;
// Beside the records, since it is rare: the bytes that a block had before the recording began.
extern INTERNAL uint64_t *sample_inheritances;

static inline struct sample *sample_at(sample_ref sample) {
    return &sample_records[sample];
}

static inline uint64_t sample_inherited(const struct sample *sample) {
    return sample->inherits ? sample_inheritances[sample - sample_records] : 0;
}

static inline int64_t weighted_bytes(uint64_t size, float weight) {
    return (int64_t)((double)size * weight + 0.5);
}

// The bytes that a sample stands for.
static inline int64_t sample_bytes(const struct sample *sample) {
    return weighted_bytes(sample->size, sample->weight);
}

// Its share of the peak, and of the live bytes.
static inline int64_t sample_malloc_bytes(const struct sample *sample) {
    return sample->resource == RESOURCE_MALLOC ? sample_bytes(sample) : 0;
}

enum shortage {
    SHORTAGE_NONE,
    SHORTAGE_BACKLOG, // A flush will make room.
    SHORTAGE_LIMIT,   // Live samples fill the store.
    SHORTAGE_STUCK,   // A thread that is suspended holds a lock.
};

bool samples_open(size_t limit);
void samples_close(void);
size_t samples_capacity(void);
// Records from 1 up to this one have been handed out at some time.
sample_ref samples_end(void);

// Spare records among 64 neighbours. Taking them in order keeps hooks and the writer on runs of
// memory that the processor can fetch ahead. Packed, so that a shard fits in one cache line.
struct __attribute__((packed, aligned(4))) spares {
    uint64_t bits;
    sample_ref first;
};

static inline sample_ref spares_peek(struct spares spares) {
    return spares.first + (sample_ref)__builtin_ctzl(spares.bits);
}

enum shortage samples_take(struct spares *spares);
// At a batch: what was taken so far is now the writer's to deal with.
void samples_clear_backlog(void);
// The records that a flush is done with become spare together, at its end.
void samples_give_back(sample_ref sample);
void samples_end_flush(void);
