// Hooks for all that frees. The functions differ only in the two words after the block.
#include "hooks/forward.h"

typedef void free_function(void *block, uintptr_t second, uintptr_t third);

NEVER_INLINE void forward_watched_free(void *block, uintptr_t second, uintptr_t third,
                                       enum function function, uintptr_t real) {
    sampler_freeing((uintptr_t)block);
    struct guard_frame before = guard_enter(GUARD_FORWARDING);
    if (inventory_is_kept() && before.guard != GUARD_AGENT) {
        inventory_freeing(block);
    }
    if (is_traced(before)) {
        forward_trace(function, ARGUMENTS(block, second, third, 0), 0, NULL, 0);
    }
    ((free_function *)real)(block, second, third);
    guard_leave(before);
}

// The hot path: no frame, and a jump to the real function.
#define FREE_HOOK(id)                                                                              \
    HOT_CODE HOOK void hook_##id(void *block, uintptr_t second, uintptr_t third) {                 \
        if (unlikely(filter_may_hold((uintptr_t)block))) {                                         \
            forward_watched_free(block, second, third, FUNCTION_##id,                              \
                                 call_targets[FUNCTION_##id]);                                     \
        } else {                                                                                   \
            REAL(id, free_function)(block, second, third);                                         \
        }                                                                                          \
    }

FREE_HOOK(free)
FREE_HOOK(free_sized)
FREE_HOOK(free_aligned_sized)
FREE_HOOK(dallocx)
FREE_HOOK(sdallocx)
FREE_HOOK(delete)
FREE_HOOK(delete_sized)
FREE_HOOK(delete_nothrow)
FREE_HOOK(delete_aligned)
FREE_HOOK(delete_sized_aligned)
FREE_HOOK(delete_aligned_nothrow)
FREE_HOOK(delete_array)
FREE_HOOK(delete_array_sized)
FREE_HOOK(delete_array_nothrow)
FREE_HOOK(delete_array_aligned)
FREE_HOOK(delete_array_sized_aligned)
FREE_HOOK(delete_array_aligned_nothrow)
