// Every live block, in hash tables with open addressing.
#include "reachability/inventory.h"

#include "base/clock.h"
#include "base/hash.h"
#include "base/lock.h"
#include "base/memory.h"
#include "reachability/clear.h"

#include <errno.h>
#include <sched.h>

enum {
    SHARDS = 64,
    FIRST_CAPACITY = 256
};

struct entry {
    uintptr_t start; // 0 for a free place.
    size_t size;
};

struct shard {
    _Alignas(CACHE_LINE) struct bare_lock lock;
    struct entry *entries;
    size_t capacity, count;
    uint64_t allocated_bytes, allocations, frees;
};

atomic_bool inventory_is_open;

static struct shard shards[SHARDS];
static bool clears;
static atomic_bool is_incomplete;
static atomic_int resizes_under_way;
static atomic_bool is_held;
static struct bare_lock holder_lock;
static size_t held_shards;

// Neighbours in memory stay neighbours in the table, and share its cache lines.
static uint64_t hash_of(uintptr_t start) {
    return hash_mix(0, start >> 8);
}

static size_t home_of(const struct shard *shard, uintptr_t start) {
    return (hash_of(start) / SHARDS + (start >> 5 & 7)) & (shard->capacity - 1);
}

static struct entry *place_of(struct shard *shard, uintptr_t start) {
    size_t at = home_of(shard, start);
    while (shard->entries[at].start != 0 && shard->entries[at].start != start) {
        at = (at + 1) & (shard->capacity - 1);
    }
    return &shard->entries[at];
}

static NEVER_INLINE bool grow(struct shard *shard) {
    int saved_errno = errno;
    size_t old_capacity = shard->capacity;
    size_t capacity = old_capacity ? 2 * old_capacity : FIRST_CAPACITY;
    struct entry *old = shard->entries;
    struct entry *entries = memory_map(capacity * sizeof *entries);
    if (entries) {
        shard->entries = entries;
        shard->capacity = capacity;
        for (size_t i = 0; i < old_capacity; i++) {
            if (old[i].start != 0) {
                *place_of(shard, old[i].start) = old[i];
            }
        }
        memory_unmap(old);
    }
    errno = saved_errno;
    return entries != NULL;
}

// NULL when the inventory was closed meanwhile, or a suspended thread has the shard.
static struct shard *lock_shard_of(const void *block) {
    struct shard *shard = &shards[hash_of((uintptr_t)block) % SHARDS];
    if (!bare_lock_acquire_unless_stuck(&shard->lock, LOCK_INVENTORY_SHARD)) {
        if (!atomic_load(&is_held)) {
            atomic_store(&is_incomplete, true);
            return NULL;
        }
        bare_lock_acquire(&shard->lock, LOCK_INVENTORY_SHARD); // The count at exit takes long.
    }
    if (!inventory_is_kept()) {
        bare_lock_release(&shard->lock, LOCK_INVENTORY_SHARD);
        return NULL;
    }
    return shard;
}

static void enter(struct shard *shard, void *block, size_t size) {
    if (shard->count >= shard->capacity / 2 && !grow(shard)) {
        atomic_store(&is_incomplete, true);
        return;
    }
    struct entry *entry = place_of(shard, (uintptr_t)block);
    if (entry->start == 0) {
        shard->count++;
    } else {
        shard->frees++; // The address is handed out again, so it was freed unseen.
    }
    *entry = (struct entry){(uintptr_t)block, size};
}

static void add(void *block, size_t size) {
    struct shard *shard = lock_shard_of(block);
    if (shard) {
        enter(shard, block, size);
        shard->allocations++;
        shard->allocated_bytes += size;
        bare_lock_release(&shard->lock, LOCK_INVENTORY_SHARD);
    }
}

// Moves later entries back into the gap, so that a search may end at the first free place.
static void close_gap(struct shard *shard, size_t gap) {
    size_t mask = shard->capacity - 1;
    for (size_t at = (gap + 1) & mask; shard->entries[at].start != 0; at = (at + 1) & mask) {
        size_t from_home = (at - home_of(shard, shard->entries[at].start)) & mask;
        if (from_home >= ((at - gap) & mask)) {
            shard->entries[gap] = shard->entries[at];
            gap = at;
        }
    }
    shard->entries[gap].start = 0;
}

static size_t take(void *block) {
    size_t size = INVENTORY_UNKNOWN;
    struct shard *shard = block ? lock_shard_of(block) : NULL;
    if (!shard) {
        return size;
    }
    struct entry *entry = shard->count > 0 ? place_of(shard, (uintptr_t)block) : NULL;
    if (entry && entry->start != 0) {
        size = entry->size;
        close_gap(shard, (size_t)(entry - shard->entries));
        shard->count--;
        shard->frees++;
    }
    bare_lock_release(&shard->lock, LOCK_INVENTORY_SHARD);
    return size;
}

void inventory_allocated(enum function function, void *block, size_t size) {
    if (hooked_functions[function].role == ROLE_RESIZES) {
        return;
    }
    // mallocx may have been asked for zeros, and clearing those does no harm.
    bool is_filled = function == FUNCTION_calloc || function == FUNCTION_strdup ||
                     function == FUNCTION_strndup || function == FUNCTION_mi_strdup ||
                     function == FUNCTION_mi_strndup;
    if (block && clears && !is_filled) {
        clear_old_contents(block, size);
    }
    if (block) {
        add(block, size);
    }
}

void inventory_freeing(void *block) {
    take(block);
}

size_t inventory_resizing(void *old) {
    for (atomic_fetch_add(&resizes_under_way, 1); atomic_load(&is_held);) {
        atomic_fetch_sub(&resizes_under_way, 1);
        bare_lock_acquire(&holder_lock, LOCK_INVENTORY_HOLD);
        atomic_fetch_add(&resizes_under_way, 1);
        bare_lock_release(&holder_lock, LOCK_INVENTORY_HOLD);
    }
    return take(old);
}

void inventory_resized(void *old, size_t old_size, void *block, size_t size) {
    bool is_known = old_size != INVENTORY_UNKNOWN;
    size_t kept = old ? old_size : 0;
    if (block) {
        if (clears && kept < size) {
            clear_old_contents((char *)block + kept, size - kept);
        }
        add(block, size);
    } else if (is_known && size > 0) {
        struct shard *shard = lock_shard_of(old);
        if (shard) {
            enter(shard, old, old_size);
            shard->frees--;
            bare_lock_release(&shard->lock, LOCK_INVENTORY_SHARD);
        }
    }
    atomic_fetch_sub(&resizes_under_way, 1);
}

void inventory_hold(void) {
    bare_lock_acquire(&holder_lock, LOCK_INVENTORY_HOLD);
    atomic_store(&is_held, true);
    // The limit is for a thread that a signal handler took out of realloc, never to return.
    int64_t deadline = clock_monotonic() + 2 * SECOND;
    while (atomic_load(&resizes_under_way) > 0 && clock_monotonic() < deadline) {
        sched_yield();
    }
    while (held_shards < SHARDS &&
           bare_lock_acquire_unless_stuck(&shards[held_shards].lock, LOCK_INVENTORY_SHARD)) {
        held_shards++;
    }
    if (held_shards < SHARDS) {
        atomic_store(&is_incomplete, true);
    }
}

void inventory_let_go(void) {
    while (held_shards > 0) {
        bare_lock_release(&shards[--held_shards].lock, LOCK_INVENTORY_SHARD);
    }
    atomic_store(&is_held, false);
    bare_lock_release(&holder_lock, LOCK_INVENTORY_HOLD);
}

void inventory_for_each(void (*visit)(uintptr_t start, size_t size, void *context), void *context) {
    for (const struct shard *shard = shards; shard < shards + SHARDS; shard++) {
        for (size_t i = 0; i < shard->capacity; i++) {
            if (shard->entries[i].start != 0) {
                visit(shard->entries[i].start, shard->entries[i].size, context);
            }
        }
    }
}

static void add_live_bytes(uintptr_t start, size_t size, void *sum) {
    (void)start;
    *(uint64_t *)sum += size;
}

struct inventory_totals inventory_totals(void) {
    struct inventory_totals totals = {.is_incomplete = atomic_load(&is_incomplete)};
    if (totals.is_incomplete) {
        return totals;
    }
    for (const struct shard *shard = shards; shard < shards + SHARDS; shard++) {
        totals.allocated_bytes += shard->allocated_bytes;
        totals.allocations += shard->allocations;
        totals.frees += shard->frees;
        totals.live_blocks += shard->count;
    }
    inventory_for_each(add_live_bytes, &totals.live_bytes);
    return totals;
}

void inventory_open(bool clears_blocks) {
    clears = clears_blocks;
    atomic_store(&is_incomplete, false);
    atomic_store(&inventory_is_open, true);
}

void inventory_close(void) {
    atomic_store(&inventory_is_open, false);
    for (struct shard *shard = shards; shard < shards + SHARDS; shard++) {
        bare_lock_acquire(&shard->lock, LOCK_INVENTORY_SHARD);
        memory_unmap(shard->entries);
        shard->entries = NULL;
        shard->capacity = shard->count = 0;
        shard->allocated_bytes = shard->allocations = shard->frees = 0;
        bare_lock_release(&shard->lock, LOCK_INVENTORY_SHARD);
    }
}

void inventory_after_fork(void) {
    atomic_store(&inventory_is_open, false);
    atomic_store(&resizes_under_way, 0);
    atomic_store(&is_held, false);
    held_shards = 0;
    bare_lock_reset(&holder_lock);
    for (size_t i = 0; i < SHARDS; i++) {
        bare_lock_reset(&shards[i].lock);
    }
}
