#include "constants/table.h"

#include "base/hash.h"
#include "base/lock.h"
#include "base/memory.h"
#include "base/notice.h"
#include "options/options.h"

#include <string.h>

enum {
    WORD = sizeof(uint64_t),
    MAX_CONTENT = 1 << 20,
    BYTES_PER_BUCKET = 256,
    FIRST_SWEEP_AT = 6 << 20,
    // Free records are listed by size: to the word up to this size, then four lists a doubling.
    EXACT_WORDS = 32,
    SIZE_CLASSES = EXACT_WORDS + 4 * 16,
};

uint64_t *table_arena;

static struct {
    _Atomic(constant_ref) *buckets;
    size_t bucket_mask;
    size_t limit_words;
    _Alignas(CACHE_LINE) struct reserve arena;
    size_t end;
    constant_ref free_lists[SIZE_CLASSES];
    atomic_size_t demand; // Bytes in use, and bytes refused since the last sweep.
    size_t sweep_at;
} table;

struct fit {
    size_t words;
    size_t size_class;
};

static struct fit fit_for(size_t content_size) {
    size_t words = (sizeof(struct constant) + content_size + WORD) / WORD;
    if (words < EXACT_WORDS) {
        return (struct fit){words, words};
    }
    size_t shift = (size_t)(63 - __builtin_clzl(words)) - 2;
    size_t steps = (words >> shift) + 1;
    return (struct fit){steps << shift, EXACT_WORDS + 4 * (shift - 3) + steps - 5};
}

static void plan_next_sweep(size_t in_use) {
    size_t limit = table.limit_words * WORD;
    size_t growth = in_use > FIRST_SWEEP_AT ? in_use : FIRST_SWEEP_AT;
    size_t room = (limit - in_use) / 2 > limit / 8 ? (limit - in_use) / 2 : limit / 8;
    atomic_store(&table.demand, in_use);
    table.sweep_at = in_use + (growth < room ? growth : room);
}

bool table_open(size_t limit) {
    memset(&table, 0, sizeof table);
    size_t buckets = 1024;
    while (buckets * BYTES_PER_BUCKET < limit && buckets < 1 << 20) {
        buckets *= 2;
    }
    table.buckets = memory_map(buckets * sizeof(constant_ref));
    table.bucket_mask = buckets - 1;
    table.limit_words = limit / WORD;
    table.end = 1; // Word 0 is NO_CONSTANT.
    table.arena = memory_reserve(limit);
    table_arena = table.arena.start;
    plan_next_sweep(0);
    return table.buckets != NULL && table_arena != NULL && memory_extend(&table.arena, 1);
}

void table_close(void) {
    memory_unmap(table.buckets);
    memory_unmap(table_arena);
    table.buckets = NULL;
    table_arena = NULL;
}

static constant_ref find(constant_ref at, uint32_t hash, enum constant_kind kind,
                         const void *content, size_t size) {
    for (; at != NO_CONSTANT; at = table_at(at)->next) {
        const struct constant *found = table_at(at);
        if (found->hash == hash && found->kind == kind && found->size == size &&
            memcmp(found->content, content, size) == 0) {
            break;
        }
    }
    return at;
}

static constant_ref allocate(size_t size) {
    struct fit fit = fit_for(size);
    atomic_fetch_add_explicit(&table.demand, fit.words * WORD, memory_order_relaxed);
    constant_ref at = table.free_lists[fit.size_class];
    if (at != NO_CONSTANT) {
        table.free_lists[fit.size_class] = table_at(at)->next;
    } else if (memory_extend(&table.arena, (table.end + fit.words) * WORD)) {
        at = (constant_ref)table.end;
        table.end += fit.words;
    }
    return at;
}

constant_ref table_intern(enum constant_kind kind, const void *content, size_t size) {
    if (size > MAX_CONTENT) {
        return NO_CONSTANT;
    }
    uint32_t hash = (uint32_t)hash_bytes(kind, content, size);
    _Atomic(constant_ref) *bucket = &table.buckets[hash & table.bucket_mask];
    constant_ref seen = atomic_load_explicit(bucket, memory_order_acquire);
    constant_ref at = find(seen, hash, kind, content, size);
    if (likely(at != NO_CONSTANT)) {
        return at;
    }

    lock_acquire(LOCK_CONSTANTS);
    constant_ref first = atomic_load_explicit(bucket, memory_order_relaxed);
    at = first != seen ? find(first, hash, kind, content, size) : NO_CONSTANT;
    if (at == NO_CONSTANT && (at = allocate(size)) != NO_CONSTANT) {
        struct constant *fresh = table_at(at);
        *fresh = (struct constant){.next = first, .hash = hash, .size = size, .kind = kind};
        memcpy(fresh->content, content, size);
        ((char *)fresh->content)[size] = '\0';
        atomic_store_explicit(bucket, at, memory_order_release);
    }
    lock_release(LOCK_CONSTANTS);
    if (at == NO_CONSTANT) {
        notice_raise("stack-limit",
                     "The table of stacks and names was full, so some samples have a short stack "
                     "or none. Their bytes are still counted. Raise memlimit.");
    }
    return at;
}

bool table_wants_sweep(void) {
    return atomic_load_explicit(&table.demand, memory_order_relaxed) >= table.sweep_at;
}

static size_t reference_count(const struct constant *constant) {
    static const uint8_t fixed[KIND_COUNT] = {
        [KIND_PACKAGE] = 1, [KIND_LOADER] = 1, [KIND_CLASS] = 2,  [KIND_LIBRARY] = 4,
        [KIND_METHOD] = 3,  [KIND_FRAME] = 1,  [KIND_THREAD] = 2,
    };
    bool is_stack = constant->kind == KIND_STACK || constant->kind == KIND_TRUNCATED_STACK;
    return is_stack ? constant->size / sizeof(constant_ref) : fixed[constant->kind];
}

// NOLINTNEXTLINE(misc-no-recursion): six levels at most, from a stack down to a package's name.
void table_mark(constant_ref constant) {
    struct constant *record = table_at(constant);
    if (constant != NO_CONSTANT && !record->marked) {
        record->marked = true;
        for (size_t i = 0; i < reference_count(record); i++) {
            table_mark(record->content[i]);
        }
    }
}

static constant_ref following(constant_ref at) {
    return at + (constant_ref)fit_for(table_at(at)->size).words;
}

void table_sweep(void) {
    for (constant_ref at = 1; at < table.end; at = following(at)) {
        if (atomic_load(&table_at(at)->retained) > 0) {
            table_mark(at);
        }
    }
    memset(table.buckets, 0, (table.bucket_mask + 1) * sizeof(constant_ref));
    memset(table.free_lists, 0, sizeof table.free_lists);
    size_t in_use = 0;
    for (constant_ref at = 1; at < table.end; at = following(at)) {
        struct constant *record = table_at(at);
        struct fit fit = fit_for(record->size);
        if (record->marked) {
            record->marked = false;
            _Atomic(constant_ref) *bucket = &table.buckets[record->hash & table.bucket_mask];
            record->next = atomic_load_explicit(bucket, memory_order_relaxed);
            atomic_store_explicit(bucket, at, memory_order_relaxed);
            in_use += fit.words * WORD;
        } else {
            record->kind = KIND_UNUSED;
            record->next = table.free_lists[fit.size_class];
            table.free_lists[fit.size_class] = at;
        }
    }
    plan_next_sweep(in_use);
}

static bool start(const struct options *options, struct failure *failure) {
    return memory_or_fail(table_open(options->memory_limit / 4), failure);
}

const struct part constants_part = {.start = start, .stop = table_close};
