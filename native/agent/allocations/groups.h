// Gives rare allocations their chance under nativemem=auto, however small they are.
//
// A group is the calls from one address for blocks of about one size. Each call costs the countdown
// its size plus a surcharge, which falls as its group gets busier. So every group has about the
// same number of extra samples. Weights follow the cost that was really charged, so neither a race
// nor two groups in one slot can bias the estimates.
//
// groups_of, groups_surcharge and groups_count run inside hooks.
#pragma once

#include "base/compiler.h"

#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>

enum {
    GROUP_BITS = 12,
    GROUPS = 1 << GROUP_BITS
};

struct groups {
    _Alignas(CACHE_LINE) _Atomic float whole_surcharge; // Shared among a group's recent calls.
    _Alignas(CACHE_LINE) _Atomic float recent_calls[GROUPS];
};

extern INTERNAL struct groups groups;

// Four classes of size to each power of two.
static ALWAYS_INLINE uint16_t groups_of(size_t size, uintptr_t caller) {
    unsigned shift = 61 - (unsigned)__builtin_clzl(size | 4);
    uint64_t size_class = 4 * (uint64_t)shift + (size >> shift);
    return (uint16_t)(((caller << 8) + size_class) * UINT64_C(0x9e3779b97f4a7c15) >>
                      (64 - GROUP_BITS));
}

static ALWAYS_INLINE uint64_t groups_surcharge(uint16_t group) {
    float calls = atomic_load_explicit(&groups.recent_calls[group], memory_order_relaxed);
    float whole = atomic_load_explicit(&groups.whole_surcharge, memory_order_relaxed);
    return (uint64_t)(int64_t)(whole / (calls + 1));
}

// For a sample, which stands for `weight` calls.
void groups_count(uint16_t group, float weight);

// The rest may not run at the same time as each other.
void groups_start(void);
// A busy group then gets about this many extra samples a second.
void groups_set_share(double samples_per_second, uint64_t interval);
// Lets the counts of calls fade, for the time that has passed.
void groups_fade(void);
