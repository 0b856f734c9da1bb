// Hooks for C++'s operator new. Its forms differ only in the two words after the size.
#include "hooks/forward.h"

typedef void *new_function(size_t size, uintptr_t second, uintptr_t third);

HOT_DATA atomic_bool cxx_runtime_is_hooked;

// A personality routine of the Itanium C++ ABI, which needs no C++ runtime. Without it,
// std::bad_alloc would leave the thread guarded, and so unseen, for good.
HOOK int leave_guard_on_unwind(int version, int actions) {
    enum {
        CLEANUP_PHASE = 2,
        CONTINUE_UNWINDING = 8
    };
    (void)version;
    if ((actions & CLEANUP_PHASE) && this_thread.guard == GUARD_FORWARDING) {
        this_thread.guard = GUARD_NONE;
    }
    return CONTINUE_UNWINDING;
}

static NEVER_INLINE void *watched_new(size_t size, uintptr_t second, uintptr_t third,
                                      enum function function) {
    struct allocation call = allocation_begin(function, size);
    void *block = call_that_may_throw(size, second, third, 0, call_targets[function]);
    return allocation_end(call, block, ARGUMENTS(size, second, third, 0));
}

static NEVER_INLINE void *guarded_new(size_t size, uintptr_t second, uintptr_t third,
                                      enum function function) {
    struct guard_frame before;
    if (!shortcut_begin(size, &before)) {
        return this_thread.guard != GUARD_NONE
                   ? ((new_function *)call_targets[function])(size, second, third)
                   : watched_new(size, second, third, function);
    }
    void *block = call_that_may_throw(size, second, third, 0, call_targets[function]);
    guard_leave(before);
    return block;
}

// The runtime asks malloc for the same size, unless that is 0. So when no mark lies within it,
// malloc's hook can do the counting, and this one needs no guard and no frame.
static ALWAYS_INLINE void *plain_new(size_t size, uintptr_t second, uintptr_t third,
                                     enum function function) {
    uint64_t left;
    if (likely(atomic_load_explicit(&cxx_runtime_is_hooked, memory_order_relaxed) && size != 0 &&
               countdown_would_pass(size, &countdown_settings.guarded_call_offset, &left))) {
        return ((new_function *)call_targets[function])(size, second, third);
    }
    return guarded_new(size, second, third, function);
}

// NOLINTBEGIN(bugprone-macro-parentheses): it is a definition, not an expression.
#define NEW_HOOK(id, way)                                                                          \
    HOT_CODE HOOK void *hook_##id(size_t size, uintptr_t second, uintptr_t third) {                \
        return way(size, second, third, FUNCTION_##id);                                            \
    }
// NOLINTEND(bugprone-macro-parentheses)

NEW_HOOK(new, plain_new)
NEW_HOOK(new_nothrow, plain_new)
NEW_HOOK(new_array, plain_new)
NEW_HOOK(new_array_nothrow, plain_new)
// These round the size up.
NEW_HOOK(new_aligned, guarded_new)
NEW_HOOK(new_aligned_nothrow, guarded_new)
NEW_HOOK(new_array_aligned, guarded_new)
NEW_HOOK(new_array_aligned_nothrow, guarded_new)
