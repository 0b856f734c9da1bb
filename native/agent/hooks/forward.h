// The steps that allocation hooks take around the real function. Inside hooks only.
#pragma once

#include "allocations/countdown.h"
#include "allocations/sampler.h"
#include "reachability/inventory.h"
#include "resources/filter.h"
#include "trace/trace.h"

// Hooks are only ever called through a patched slot, with the real function's own signature.
#define HOOK INTERNAL __attribute__((used))

// The C++ runtime's new and delete are known to arrive at the hooks of malloc and free.
extern INTERNAL atomic_bool cxx_runtime_is_hooked;

struct allocation {
    struct taking block;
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

// Frees a block that may be a sample, through `real`.
void forward_watched_free(void *block, uintptr_t second, uintptr_t third, enum function function,
                          uintptr_t real);
// In trampolines.S. An exception that passes through it runs leave_guard_on_unwind.
INTERNAL void *call_that_may_throw(size_t size, uintptr_t second, uintptr_t third, uintptr_t fourth,
                                   uintptr_t function);

static ALWAYS_INLINE bool is_traced(struct guard_frame before) {
    return unlikely(atomic_load_explicit(&trace_is_on, memory_order_relaxed)) &&
           before.guard == GUARD_NONE;
}

// A product that overflows is a request that fails.
static ALWAYS_INLINE size_t total_size(size_t count, size_t size) {
    size_t total;
    return __builtin_mul_overflow(count, size, &total) ? SIZE_MAX : total;
}

// For the commonest functions: true when the call is not sampled and needs only its guard. The
// caller then leaves `*before` after the real function. Under a guard the countdown passes nothing.
static ALWAYS_INLINE bool shortcut_begin(size_t size, struct guard_frame *before) {
    if (unlikely(!countdown_pass(size, &countdown_settings.guarded_call_offset))) {
        return false;
    }
    *before = (struct guard_frame){this_thread.countdown, GUARD_NONE};
    this_thread.countdown = 0;
    this_thread.guard = GUARD_FORWARDING;
    return true;
}

static ALWAYS_INLINE struct allocation allocation_begin(enum function function, size_t size) {
    float weight = likely(this_thread.guard == GUARD_NONE) ? countdown_weigh(size) : 0;
    return (struct allocation){{.function = function, .weight = weight, .size = size},
                               guard_enter(GUARD_FORWARDING)};
}

// `error` is for a function that does not report through errno.
static ALWAYS_INLINE void *allocation_end_with(struct allocation call, void *block,
                                               struct arguments arguments, int error) {
    if (inventory_is_kept() && call.before.guard == GUARD_NONE) {
        inventory_allocated(call.block.function, block, call.block.size);
    }
    guard_leave(call.before);
    if (unlikely(call.block.weight > 0) && block != NULL && call.block.size > 0) {
        struct taking sampled = call.block;
        sampled.key = (uintptr_t)block;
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
    bool is_in_inventory;
    size_t inventory_size;
};

// Only the process's own allocator can be asked for the size of a block.
static ALWAYS_INLINE struct reallocation reallocation_begin_with(enum function function, void *old,
                                                                 size_t size, bool may_measure) {
    struct resize resize = {0};
    if (unlikely(filter_may_hold((uintptr_t)old))) {
        resize = sampler_resizing((uintptr_t)old);
    }
    struct allocation call = allocation_begin(function, size);
    if (unlikely(call.block.weight > 0) && old != NULL && (resize.stamp || may_measure)) {
        call.block.inherited = resize.stamp ? resize.inherited : sampler_size_from_before(old);
    }
    bool is_in_inventory = inventory_is_kept() && call.before.guard == GUARD_NONE;
    return (struct reallocation){call, old, resize, is_in_inventory,
                                 is_in_inventory ? inventory_resizing(old) : 0};
}

static ALWAYS_INLINE struct reallocation reallocation_begin(enum function function, void *old,
                                                            size_t size) {
    return reallocation_begin_with(function, old, size, true);
}

static ALWAYS_INLINE void *reallocation_end(struct reallocation call, void *block,
                                            struct arguments arguments) {
    if (unlikely(call.resize.stamp != 0)) {
        // A size of 0 frees the block, and may give NULL.
        sampler_resized((uintptr_t)call.old, call.resize, block || call.call.block.size == 0);
    }
    if (call.is_in_inventory) {
        inventory_resized(call.old, call.inventory_size, block, call.call.block.size);
    }
    return allocation_end(call.call, block, arguments);
}
