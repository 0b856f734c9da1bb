// libc keeps a thread's descriptor at the top of its stack. That tells stacks apart where the list
// of mappings cannot: guards that are set by madvise, as since glibc 2.42, leave no gap in it.
// Takes no lock, and is safe while other threads are frozen.
#pragma once

#include "base/span.h"

#include <stddef.h>

enum {
    THREAD_DESCRIPTOR_SIZE = 2560 // At most.
};

// A descriptor has its stack's start and size side by side. Looks from `address` on for such a pair
// that describes the very range in which it lies. Zeros for none, as in the main thread's.
struct span thread_stack_described_at(uintptr_t address);
struct span thread_stack_of_pointer(uintptr_t thread_pointer);

// The kernel's id of the thread whose pthread_t this is. Not above 0 once it has ended.
int32_t thread_id_described_at(uintptr_t address);

// What every one of glibc's descriptors holds: an empty list of robust mutexes, which is a word
// that points to itself, followed by a constant.
struct descriptor_mark {
    size_t offset; // 0 when the mark is not known.
    uintptr_t constant;
};

// Learns it from the calling thread's own descriptor.
struct descriptor_mark thread_descriptor_mark(void);
// For a word that points to itself: the descriptor whose mark it is, or 0.
uintptr_t thread_descriptor_marked_at(struct descriptor_mark mark, uintptr_t address);
