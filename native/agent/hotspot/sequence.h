// A sequence lock, by which all threads share a cache entry and none ever waits. Inside a hook.
// A reader copies what it needs, and uses the copy only if sequence_unchanged then says so.
#pragma once

#include <stdatomic.h>
#include <stdbool.h>

// Odd while the entry is being written.
typedef atomic_uint sequence;

static inline unsigned sequence_read(sequence *lock) {
    return atomic_load_explicit(lock, memory_order_acquire) & ~1U;
}

static inline bool sequence_unchanged(sequence *lock, unsigned seen) {
    atomic_thread_fence(memory_order_acquire);
    return atomic_load_explicit(lock, memory_order_relaxed) == seen;
}

// False when another thread is writing: the entry is then left to it.
static inline bool sequence_begin_write(sequence *lock) {
    unsigned seen = sequence_read(lock);
    if (!atomic_compare_exchange_strong(lock, &seen, seen + 1)) {
        return false;
    }
    atomic_thread_fence(memory_order_release);
    return true;
}

static inline void sequence_end_write(sequence *lock) {
    atomic_store_explicit(lock, atomic_load_explicit(lock, memory_order_relaxed) + 1,
                          memory_order_release);
}
