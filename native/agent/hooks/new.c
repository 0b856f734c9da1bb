// Hooks for C++'s operator new. Its forms differ only in the two words after the size.
#include "hooks/forward.h"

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
    void *block = call_that_may_throw(size, second, third, real_functions[function]);
    return allocation_end(call, block, ARGUMENTS(size, second, third, 0));
}

static void *construct(size_t size, uintptr_t second, uintptr_t third, enum function function) {
    struct guard_frame before;
    if (!shortcut_begin(size, &before)) {
        return watched_new(size, second, third, function);
    }
    void *block = call_that_may_throw(size, second, third, real_functions[function]);
    guard_leave(before);
    return block;
}

// NOLINTBEGIN(bugprone-macro-parentheses): it is a definition, not an expression.
#define NEW_HOOK(id)                                                                               \
    HOOK void *hook_##id(size_t size, uintptr_t second, uintptr_t third) {                         \
        return construct(size, second, third, FUNCTION_##id);                                      \
    }
// NOLINTEND(bugprone-macro-parentheses)

NEW_HOOK(new)
NEW_HOOK(new_nothrow)
NEW_HOOK(new_aligned)
NEW_HOOK(new_aligned_nothrow)
NEW_HOOK(new_array)
NEW_HOOK(new_array_nothrow)
NEW_HOOK(new_array_aligned)
NEW_HOOK(new_array_aligned_nothrow)
