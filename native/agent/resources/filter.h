// One bit for each 16 bytes of address, modulo 1 GiB: set while a live sample maps to it.
// It lets free pass over a block that was not sampled, without a lock or a write.
// filter_may_hold runs inside hooks, also long after a recording, so the bits are never unmapped.
//
// In a real program those bits are seldom in the processor's cache. So free first asks a summary
// with one bit for each of their words, in which one cache line covers 512 KiB.
#pragma once

#include "base/compiler.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    FILTER_WORDS = 1 << 20,
    // With larger regions, a dense heap at nativemem=0 crowds a few shards of the live table.
    FILTER_REGION_WORDS = 1 << 8
};

struct filter {
    _Alignas(CACHE_LINE) atomic_uint_fast64_t summary[FILTER_WORDS / 64];
    atomic_uint_fast64_t *words;
    atomic_bool matches_all;
};

extern INTERNAL struct filter filter;

static ALWAYS_INLINE size_t filter_word_of(uintptr_t address) {
    return (address >> 10) % FILTER_WORDS;
}

// 256 KiB of addresses, which shares no word of the filter or its summary with another region.
static ALWAYS_INLINE size_t filter_region_of(uintptr_t address) {
    return filter_word_of(address) / FILTER_REGION_WORDS;
}

static ALWAYS_INLINE unsigned filter_bit_of(uintptr_t address) {
    return (address >> 4) % 64;
}

static ALWAYS_INLINE bool filter_has_bit(const atomic_uint_fast64_t *word, unsigned bit) {
    return (atomic_load_explicit(word, memory_order_relaxed) >> bit) & 1;
}

static ALWAYS_INLINE bool filter_may_hold(uintptr_t address) {
    size_t word = filter_word_of(address);
    return unlikely(filter_has_bit(&filter.summary[word / 64], word % 64)) &&
           (atomic_load_explicit(&filter.matches_all, memory_order_relaxed) ||
            filter_has_bit(&filter.words[word], filter_bit_of(address)));
}

// Before any slot is patched. `match_all` sends every free down the slow path.
bool filter_open(bool match_all);
void filter_close(void);
// The caller holds the lock that covers the address's region.
void filter_set(uintptr_t address);
void filter_clear(uintptr_t address);
