// The steps that allocation hooks take around the real function. Inside hooks only.
#pragma once

#include "calls/calls.h"
#include "sampling/countdown.h"
#include "sampling/filter.h"
#include "sampling/sampler.h"

// Hooks are only ever called through a patched slot, with the real function's own signature.
#define HOOK INTERNAL __attribute__((used))

struct allocation {
    struct new_block block;
    struct guard_frame before;
};

// What the program passed, for `trace`.
#define ARGUMENTS(a, b, c, d)                                                                      \
    (struct arguments) {                                                                           \
        {                                                                                          \
            (uint64_t)(a), (uint64_t)(b), (uint64_t)(c), (uint64_t)(d)                             \
        }                                                                                          \
    }

struct arguments {
    uint64_t values[4];
};

void forward_trace(enum function function, struct arguments arguments, size_t size, void *block,
                   int error);

static ALWAYS_INLINE bool is_traced(struct guard_frame before) {
    return unlikely(atomic_load_explicit(&sampler_is_tracing, memory_order_relaxed)) &&
           before.guard == GUARD_NONE;
}

// A product that overflows is a request that fails.
static ALWAYS_INLINE size_t total_size(size_t count, size_t size) {
    size_t total;
    return __builtin_mul_overflow(count, size, &total) ? SIZE_MAX : total;
}

static ALWAYS_INLINE struct allocation allocation_begin(enum function function, size_t size) {
    float weight = likely(this_thread.guard == GUARD_NONE) ? countdown_weigh(size) : 0;
    return (struct allocation){{.function = function, .weight = weight, .size = size},
                               guard_enter(GUARD_FORWARDING)};
}

// `error` is for a function that does not report through errno.
static ALWAYS_INLINE void *allocation_end_with(struct allocation call, void *block,
                                               struct arguments arguments, int error) {
    guard_leave(call.before);
    if (unlikely(call.block.weight > 0) && block != NULL && call.block.size > 0) {
        struct new_block sampled = call.block;
        sampled.address = (uintptr_t)block;
        sampler_allocated(&sampled);
    }
    if (is_traced(call.before)) {
        forward_trace(call.block.function, arguments, call.block.size, block, error);
    }
    return block;
}

static ALWAYS_INLINE void *allocation_end(struct allocation call, void *block,
                                          struct arguments arguments) {
    return allocation_end_with(call, block, arguments, 0);
}

struct reallocation {
    struct allocation call;
    void *old;
    struct resize resize;
};

static ALWAYS_INLINE struct reallocation reallocation_begin(enum function function, void *old,
                                                            size_t size) {
    struct resize resize = {0};
    if (unlikely(filter_may_hold((uintptr_t)old))) {
        resize = sampler_resizing((uintptr_t)old);
    }
    struct allocation call = allocation_begin(function, size);
    if (unlikely(call.block.weight > 0) && old != NULL) {
        call.block.inherited = resize.stamp ? resize.inherited : sampler_size_from_before(old);
    }
    return (struct reallocation){call, old, resize};
}

static ALWAYS_INLINE void *reallocation_end(struct reallocation call, void *block,
                                            struct arguments arguments) {
    if (unlikely(call.resize.stamp != 0)) {
        // A size of 0 frees the block, and may give NULL.
        sampler_resized((uintptr_t)call.old, call.resize, block || call.call.block.size == 0);
    }
    return allocation_end(call.call, block, arguments);
}
