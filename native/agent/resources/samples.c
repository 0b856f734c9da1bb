#include "resources/samples.h"

#include "base/lock.h"
#include "base/memory.h"
#include "base/part.h"
#include "output/writer.h"

enum {
    GROUP = 64,
    // Early flushes keep the records in the processor's cache.
    FLUSH_BACKLOG = 1 << 13,
    FULL_BACKLOG = 1 << 17,
};

struct sample *sample_records;
uint64_t *sample_inheritances;

static struct {
    size_t group_count;
    _Alignas(CACHE_LINE) struct bare_lock lock;
    uint64_t *in_use; // A word for each group, and a bit for each record.
    struct reserve records;
    struct reserve inheritances;
    size_t in_use_count;
    size_t first_with_spares; // No group before this one has any.
    _Atomic(sample_ref) end;
    size_t backlog;
    bool at_limit;
} store;

// The writer's own: what it has given back in this flush.
static struct {
    _Alignas(CACHE_LINE) uint64_t *bits;
    size_t first_group;
    size_t end_group;
} returned;

static bool make_usable(size_t group) {
    size_t count = (group + 1) * GROUP;
    return memory_extend(&store.records, count * sizeof(struct sample)) &&
           memory_extend(&store.inheritances, count * sizeof(uint64_t));
}

bool samples_open(size_t limit) {
    store.group_count = limit / sizeof(struct sample) / GROUP;
    store.in_use = memory_map(store.group_count * sizeof(uint64_t));
    returned.bits = memory_map(store.group_count * sizeof(uint64_t));
    store.records = memory_reserve(samples_capacity() * sizeof(struct sample));
    store.inheritances = memory_reserve(samples_capacity() * sizeof(uint64_t));
    sample_records = store.records.start;
    sample_inheritances = store.inheritances.start;
    if (!store.in_use || !returned.bits || !sample_records || !sample_inheritances ||
        !make_usable(0)) {
        return false;
    }
    store.in_use[0] = 1; // NO_SAMPLE
    store.in_use_count = 1;
    store.first_with_spares = 0;
    store.backlog = 0;
    store.at_limit = false;
    returned.first_group = store.group_count;
    returned.end_group = 0;
    atomic_store(&store.end, 1);
    bare_lock_reset(&store.lock);
    return true;
}

void samples_close(void) {
    memory_unmap(store.in_use);
    memory_unmap(returned.bits);
    memory_unmap(sample_records);
    memory_unmap(sample_inheritances);
    store.in_use = returned.bits = sample_inheritances = NULL;
    sample_records = NULL;
}

size_t samples_capacity(void) {
    return store.group_count * GROUP;
}

sample_ref samples_end(void) {
    return atomic_load(&store.end);
}

static bool find_spares(void) {
    if (store.in_use_count == samples_capacity()) {
        return false;
    }
    while (store.in_use[store.first_with_spares] == UINT64_MAX) {
        store.first_with_spares++;
    }
    bool is_usable = make_usable(store.first_with_spares);
    store.at_limit |= !is_usable;
    return is_usable;
}

static struct spares take_lowest_spares(void) {
    size_t group = store.first_with_spares++;
    struct spares spares = {~store.in_use[group], (sample_ref)(group * GROUP)};
    store.in_use[group] = UINT64_MAX;
    store.in_use_count += (size_t)__builtin_popcountl(spares.bits);
    store.backlog += (size_t)__builtin_popcountl(spares.bits);
    if (spares.first + GROUP > samples_end()) {
        atomic_store(&store.end, spares.first + GROUP);
    }
    return spares;
}

enum shortage samples_take(struct spares *spares) {
    enum shortage shortage = SHORTAGE_NONE;
    if (!bare_lock_acquire_unless_stuck(&store.lock, LOCK_SAMPLE_STORE)) {
        return SHORTAGE_STUCK;
    }
    bool was_calm = store.backlog < FLUSH_BACKLOG;
    if (!find_spares()) {
        shortage = store.at_limit ? SHORTAGE_LIMIT : SHORTAGE_BACKLOG;
    } else if (store.backlog >= FULL_BACKLOG) {
        shortage = SHORTAGE_BACKLOG;
    } else {
        *spares = take_lowest_spares();
    }
    bool wants_flush = shortage == SHORTAGE_BACKLOG || (was_calm && store.backlog >= FLUSH_BACKLOG);
    bare_lock_release(&store.lock, LOCK_SAMPLE_STORE);
    if (wants_flush) {
        writer_wake();
    }
    return shortage;
}

void samples_clear_backlog(void) {
    bare_lock_acquire(&store.lock, LOCK_SAMPLE_STORE);
    store.backlog = 0;
    bare_lock_release(&store.lock, LOCK_SAMPLE_STORE);
}

void samples_give_back(sample_ref sample) {
    size_t group = sample / GROUP;
    returned.bits[group] |= UINT64_C(1) << sample % GROUP;
    returned.first_group = group < returned.first_group ? group : returned.first_group;
    returned.end_group = group < returned.end_group ? returned.end_group : group + 1;
}

void samples_end_flush(void) {
    bare_lock_acquire(&store.lock, LOCK_SAMPLE_STORE);
    for (size_t group = returned.first_group; group < returned.end_group; group++) {
        if (returned.bits[group] != 0) {
            store.in_use[group] &= ~returned.bits[group];
            store.in_use_count -= (size_t)__builtin_popcountl(returned.bits[group]);
            returned.bits[group] = 0;
        }
    }
    if (returned.first_group < store.first_with_spares) {
        store.first_with_spares = returned.first_group;
    }
    // With so little left, waiting for flushes would slow the program to a crawl.
    store.at_limit = store.in_use_count - store.backlog > samples_capacity() / 16 * 15;
    bare_lock_release(&store.lock, LOCK_SAMPLE_STORE);
    returned.first_group = store.group_count;
    returned.end_group = 0;
}
