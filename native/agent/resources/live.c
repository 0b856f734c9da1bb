#include "resources/live.h"

#include "base/clock.h"
#include "base/hash.h"
#include "base/lock.h"
#include "base/memory.h"
#include "resources/filter.h"
#include "resources/late_frees.h"

#include <stdlib.h>

#include <string.h>

enum {
    FIRST_BUCKETS = 64,
    // Keeps the shards' first buckets from competing for the same sets of the cache.
    STAGGER = FIRST_BUCKETS,
};

struct shard {
    _Alignas(CACHE_LINE) struct spares spares;
    struct bare_lock lock;
    uint32_t count;
    uint32_t bucket_mask;
    sample_ref first_allocated;
    sample_ref last_allocated;
    sample_ref freed;
    struct late_frees late;
    int64_t last_stamp;
    int64_t batch_stamp;
    sample_ref *buckets;
};
_Static_assert(sizeof(struct shard) == CACHE_LINE, "a shard fills one cache line");

static struct shard shards[LIVE_SHARDS];
static sample_ref *all_buckets;
static size_t most_buckets;
static bool tracks_frees;

bool live_open(bool track_frees) {
    tracks_frees = track_frees;
    most_buckets = FIRST_BUCKETS;
    while (most_buckets * LIVE_SHARDS < samples_capacity()) {
        most_buckets *= 2;
    }
    all_buckets = memory_map(LIVE_SHARDS * (most_buckets + STAGGER) * sizeof(sample_ref));
    memset(shards, 0, sizeof shards);
    for (size_t i = 0; all_buckets != NULL && i < LIVE_SHARDS; i++) {
        shards[i].buckets = all_buckets + i * (most_buckets + STAGGER);
        shards[i].bucket_mask = FIRST_BUCKETS - 1;
    }
    return all_buckets != NULL && late_frees_open();
}

void live_close(void) {
    memory_unmap(all_buckets);
    all_buckets = NULL;
    late_frees_close();
}

// A region of the filter belongs to one shard, and the blocks that share a bit share a bucket.
static struct shard *shard_of(uintptr_t address) {
    return &shards[hash_mix(0, filter_region_of(address)) % LIVE_SHARDS];
}

static size_t bit_number(uintptr_t address) {
    return filter_word_of(address) * 64 + filter_bit_of(address);
}

static sample_ref *bucket_of(struct shard *shard, uintptr_t address) {
    return &shard->buckets[(hash_mix(0, bit_number(address)) >> 8) & shard->bucket_mask];
}

// The link that leads to the block, or the one that ends its bucket.
static sample_ref *link_to(struct shard *shard, unsigned resource, uintptr_t address) {
    sample_ref *link = bucket_of(shard, address);
    while (*link != NO_SAMPLE &&
           (sample_at(*link)->address != address || sample_at(*link)->resource != resource)) {
        link = &sample_at(*link)->next;
    }
    return link;
}

static void enter_bucket(struct shard *shard, sample_ref sample) {
    sample_ref *bucket = bucket_of(shard, sample_at(sample)->address);
    sample_at(sample)->next = *bucket;
    *bucket = sample;
}

static void double_buckets(struct shard *shard) {
    size_t old_count = (size_t)shard->bucket_mask + 1;
    shard->bucket_mask = shard->bucket_mask * 2 + 1;
    for (size_t i = 0; i < old_count; i++) {
        sample_ref at = shard->buckets[i];
        shard->buckets[i] = NO_SAMPLE;
        while (at != NO_SAMPLE) {
            sample_ref next = sample_at(at)->next;
            enter_bucket(shard, at);
            at = next;
        }
    }
}

static int64_t stamp(struct shard *shard, int64_t now) {
    shard->last_stamp = now > shard->last_stamp ? now : shard->last_stamp + 1;
    return shard->last_stamp;
}

static void note_release(struct shard *shard, struct sample *sample, struct release release) {
    sample->freed_at = stamp(shard, clock_ticks());
    sample->freeing_thread = release.thread;
    sample->outlived_collection = release.collections != sample->collections;
}

static void retire(struct shard *shard, sample_ref *link, enum sample_fate fate) {
    sample_ref retired = *link;
    struct sample *sample = sample_at(retired);
    *link = sample->next;
    sample->fate = (uint8_t)fate;
    if (sample->allocated_at > shard->batch_stamp) {
        sample->freed_in_batch = true;
    } else {
        sample->next = shard->freed;
        shard->freed = retired;
    }
    shard->count--;

    for (sample_ref at = *bucket_of(shard, sample->address); at; at = sample_at(at)->next) {
        if (bit_number(sample_at(at)->address) == bit_number(sample->address)) {
            return;
        }
    }
    filter_clear(sample->address);
}

static void remove_block(struct shard *shard, sample_ref *link, struct release release) {
    if (sample_at(*link)->fate != FATE_RESIZING) {
        note_release(shard, sample_at(*link), release);
    }
    retire(shard, link, FATE_FREED);
}

// A realloc is noted only after it has freed the address, which a younger block may have by then.
static void apply_late_free(const struct late_free *late, void *shard) {
    sample_ref *link = link_to(shard, late->resource, late->address);
    if (*link != NO_SAMPLE && sample_at(*link)->allocated_at <= late->time) {
        remove_block(shard, link, (struct release){NO_CONSTANT, late->collections, late->resource});
    }
}

static ALWAYS_INLINE void catch_up(struct shard *shard) {
    if (unlikely(late_frees_are_waiting(&shard->late))) {
        late_frees_take(&shard->late, apply_late_free, shard);
    }
}

// NULL while a suspended thread holds the shard.
static ALWAYS_INLINE struct shard *lock_shard_of(uintptr_t address) {
    struct shard *shard = shard_of(address);
    if (unlikely(!bare_lock_acquire_unless_stuck(&shard->lock, LOCK_LIVE_SHARD))) {
        return NULL;
    }
    catch_up(shard);
    return shard;
}

static NEVER_INLINE void free_later(struct late_free late) {
    late_frees_add(&shard_of(late.address)->late, late);
}

static void retire_earlier_block(struct shard *shard, struct sample *sample) {
    sample_ref *link = link_to(shard, sample->resource, sample->address);
    if (*link != NO_SAMPLE) {
        // A realloc that is still under way has succeeded, since its address is free again.
        struct sample *earlier = sample_at(*link);
        sample->shows_unseen_free = earlier->fate != FATE_RESIZING;
        if (sample->shows_unseen_free) {
            earlier->freed_at = sample->allocated_at;
        }
        retire(shard, link, sample->shows_unseen_free ? FATE_REPLACED : FATE_FREED);
    }
}

static void track(struct shard *shard, sample_ref added) {
    struct sample *sample = sample_at(added);
    if (filter_may_hold(sample->address)) {
        retire_earlier_block(shard, sample);
    }
    if (++shard->count > shard->bucket_mask / 2 && shard->bucket_mask < most_buckets - 1) {
        double_buckets(shard);
    }
    enter_bucket(shard, added);
    filter_set(sample->address);
}

static sample_ref take_spare(struct shard *shard) {
    sample_ref taken = spares_peek(shard->spares);
    shard->spares.bits &= shard->spares.bits - 1;
    if (shard->spares.bits != 0) {
        __builtin_prefetch(sample_at(spares_peek(shard->spares)), 1);
    }
    return taken;
}

// Field by field, since the processor stalls on wide loads of what was just stored in pieces. The
// writer's fields are left alone: it may be reading them, and they are false.
static void copy_into(struct sample *record, const struct sample *sample) {
    record->address = sample->address;
    record->size = sample->size;
    record->weight = sample->weight;
    record->stack = sample->stack;
    record->thread = sample->thread;
    record->next_allocated = NO_SAMPLE;
    record->collections = sample->collections;
    record->shows_unseen_free = record->inherits = record->freed_in_batch = false;
    record->resource = sample->resource;
    record->freeing_thread = NO_CONSTANT;
    record->fate = FATE_LIVE;
    record->outlived_collection = false;
}

enum shortage live_add(const struct sample *sample, uint64_t inherited) {
    int64_t now = clock_ticks();
    struct shard *shard = lock_shard_of(sample->address);
    if (shard == NULL) {
        return SHORTAGE_STUCK;
    }
    enum shortage shortage = shard->spares.bits ? SHORTAGE_NONE : samples_take(&shard->spares);
    if (shortage == SHORTAGE_NONE) {
        sample_ref added = take_spare(shard);
        struct sample *record = sample_at(added);
        copy_into(record, sample);
        record->allocated_at = stamp(shard, now);
        if (unlikely(inherited > 0)) {
            record->inherits = true;
            sample_inheritances[added] = inherited;
        }
        if (shard->first_allocated == NO_SAMPLE) {
            shard->first_allocated = added;
        } else {
            sample_at(shard->last_allocated)->next_allocated = added;
        }
        shard->last_allocated = added;
        if (tracks_frees) {
            track(shard, added);
        }
    }
    bare_lock_release(&shard->lock, LOCK_LIVE_SHARD);
    return shortage;
}

void live_remove(uintptr_t address, struct release release) {
    struct shard *shard = lock_shard_of(address);
    if (shard == NULL) {
        free_later((struct late_free){address, INT64_MAX, release.collections, release.resource});
        return;
    }
    sample_ref *link = link_to(shard, release.resource, address);
    if (*link != NO_SAMPLE) {
        remove_block(shard, link, release);
    }
    bare_lock_release(&shard->lock, LOCK_LIVE_SHARD);
}

void live_replace_stack(unsigned resource, uintptr_t address, constant_ref stack) {
    struct shard *shard = lock_shard_of(address);
    if (shard == NULL) {
        return;
    }
    sample_ref sample = *link_to(shard, resource, address);
    if (sample != NO_SAMPLE && sample_at(sample)->allocated_at > shard->batch_stamp) {
        sample_at(sample)->stack = stack;
    }
    bare_lock_release(&shard->lock, LOCK_LIVE_SHARD);
}

constant_ref live_retain_stack_of(uintptr_t address) {
    struct shard *shard = lock_shard_of(address);
    if (shard == NULL) {
        return NO_CONSTANT;
    }
    sample_ref sample = *link_to(shard, RESOURCE_MALLOC, address);
    constant_ref stack = sample != NO_SAMPLE ? sample_at(sample)->stack : NO_CONSTANT;
    constants_retain(stack);
    bare_lock_release(&shard->lock, LOCK_LIVE_SHARD);
    return stack;
}

struct resize live_begin_resize(uintptr_t address, struct release release) {
    struct resize resize = {0};
    struct shard *shard = lock_shard_of(address);
    if (shard == NULL) {
        return (struct resize){.stamp = -clock_ticks()};
    }
    sample_ref *link = link_to(shard, RESOURCE_MALLOC, address);
    if (*link != NO_SAMPLE && sample_at(*link)->fate == FATE_RESIZING) {
        // Another thread's realloc gave the address to this block. This thread's own has only
        // called the next function down, as reallocarray does.
        if (sample_at(*link)->freeing_thread != release.thread || release.thread == NO_CONSTANT) {
            retire(shard, link, FATE_FREED);
        }
    } else if (*link != NO_SAMPLE) {
        struct sample *sample = sample_at(*link);
        note_release(shard, sample, release);
        sample->fate = FATE_RESIZING;
        resize = (struct resize){sample->freed_at, sample_inherited(sample)};
    }
    bare_lock_release(&shard->lock, LOCK_LIVE_SHARD);
    return resize;
}

void live_end_resize(uintptr_t address, struct resize resize, bool succeeded,
                     uint16_t collections) {
    struct shard *shard = resize.stamp > 0 ? lock_shard_of(address) : NULL;
    if (shard == NULL) {
        if (succeeded) {
            free_later(
                (struct late_free){address, llabs(resize.stamp), collections, RESOURCE_MALLOC});
        }
        return;
    }
    sample_ref *link = link_to(shard, RESOURCE_MALLOC, address);
    struct sample *sample = sample_at(*link);
    if (*link != NO_SAMPLE && sample->fate == FATE_RESIZING && sample->freed_at == resize.stamp) {
        if (succeeded) {
            retire(shard, link, FATE_FREED);
        } else {
            sample->fate = FATE_LIVE;
        }
    }
    bare_lock_release(&shard->lock, LOCK_LIVE_SHARD);
}

void live_take_batch(struct batch *batch) {
    for (size_t i = 0; i < LIVE_SHARDS; i++) {
        bare_lock_acquire(&shards[i].lock, LOCK_LIVE_SHARD);
        catch_up(&shards[i]);
    }
    batch->time = clock_ticks();
    samples_clear_backlog();
    for (size_t i = 0; i < LIVE_SHARDS; i++) {
        struct shard *shard = &shards[i];
        batch->allocated[i] = shard->first_allocated;
        batch->freed[i] = shard->freed;
        shard->first_allocated = NO_SAMPLE;
        shard->freed = NO_SAMPLE;
        shard->batch_stamp = stamp(shard, batch->time);
        bare_lock_release(&shard->lock, LOCK_LIVE_SHARD);
    }
}
